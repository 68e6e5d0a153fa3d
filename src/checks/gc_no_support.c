/* gc-no-support: a type or a module that keeps objects which its users choose, and that the collector cannot see. */
#include "gc_members.h"

/* One with a traverse function but no flag is left to gc-missing-flag, and so is one that loses its base's flag. */
static bool lacks_support(const tt_class *cls)
{
    if (cls->slots[TT_SLOT_TRAVERSE].store)
        return false;
    bool base_has_flag =
        cls->base ? tt_class_has(cls->base, TT_FLAG_GC) != TT_NO : !cls->builtin || cls->builtin->gc != TT_NO;
    return cls->kind == TT_CLASS_MODULE ||
           (tt_class_has(cls, TT_FLAG_GC) == TT_NO && !(cls->slots[TT_SLOT_CLEAR].store && base_has_flag));
}

/* Where types with and without the flag share a struct, its stores may all be meant for those with it. */
static bool leaves_stores_to_others(const tt_check *check, const tt_class *cls)
{
    tt_classes others = tt_classes_with_record(check->model, cls->record);
    TT_EACH (other, others)
        if (!lacks_support(*other) && !tt_class_derives(*other, cls))
            return true;
    bool abstract = !tt_class_is_bound(cls) && !cls->slots[TT_SLOT_NEW].store;
    TT_EACH (allocation, cls->allocations)
        abstract &= !(*allocation)->exact;
    TT_EACH (subclass, cls->subclasses)
        if (abstract && !lacks_support(*subclass))
            return true;
    return false;
}

static bool keeps_users_objects(tt_check *check, const tt_class *cls)
{
    TT_EACH (member, cls->members) {
        const tt_member_facts *facts = tt_facts_of_member(check->flow, cls, *member);
        if (facts->cyclic && facts->holds != TT_HOLDS_INSTANCE)
            return true;
    }
    return false;
}

/* A subclass of str, of int or of another plain type that leads back to its holder is too far-fetched to ask for GC
 * support. */
static bool can_close_cycle(tt_check *check, const tt_member_facts *facts)
{
    if (facts->holds == TT_HOLDS_INSTANCE && tt_class_has(facts->instance, TT_FLAG_GC) == TT_NO &&
        !keeps_users_objects(check, facts->instance))
        return false;
    return facts->ownership == TT_OWNED && facts->cyclic && facts->holds != TT_HOLDS_SUBCLASS;
}

/* A container may visit the members of its private nodes in their stead. */
static bool is_visited_by_holder(tt_check *check, const tt_member *member)
{
    TT_EACH (context, tt_traversed_contexts(check->flow))
        TT_EACH (event, (*context)->events) {
            const tt_term *object = (*event)->kind == TT_EVENT_VISIT ? (*event)->object : NULL;
            const tt_field *field = tt_term_field(object);
            if (field && tt_equal(field->key, member->field->key) &&
                !tt_term_is(tt_term_pointer(tt_term_source(object)), TT_TERM_SELF) &&
                tt_is_object_record(field->record))
                return true;
        }
    return false;
}

/* Whether nothing but the deallocator lets go of what the function has stored in the member. */
static bool keeps_for_life(tt_check *check, const tt_class *cls, const tt_member *member, const tt_function *function)
{
    const tt_function *dealloc = tt_class_slot(cls, TT_SLOT_DEALLOC).function;
    const tt_member_facts *facts = tt_facts_of_member(check->flow, cls, member);
    if (facts->ownership != TT_OWNED || !facts->complete || member->indirect || member->many)
        return false;
    TT_EACH (release, member->releases)
        if ((*release)->body->function != dealloc)
            return false;
    size_t own_writes = 0;
    TT_EACH (write, member->writes) {
        const tt_function *writer = (*write)->body->function;
        bool makes = writer == tt_class_slot(cls, TT_SLOT_INIT).function;
        TT_EACH (allocation, cls->allocations)
            makes |= (*allocation)->call->body->function == writer;
        /* Another branch may store None in place of the object. */
        const tt_node *value = tt_operand((*write)->parent, 1);
        own_writes += writer == function && !(value && tt_macro_named(value, "Py_None"));
        if (writer != dealloc && writer != function && !makes)
            return false;
    }
    return own_writes <= 1;
}

/* The store by which the object that `store` puts into `holder` comes to own that in turn, or NULL. */
static const tt_node *store_back(tt_check *check, const tt_events *events, const tt_event *store, const tt_term *holder)
{
    /* What is read from memory twice has one term, though a call in between may have changed it. */
    if (holder == store->object || (holder->kind != TT_TERM_RESULT && store->object->kind != TT_TERM_RESULT))
        return NULL;
    TT_EACH (each, *events) {
        const tt_event *back = *each;
        if (back->kind != TT_EVENT_STORE || back->object != holder || !back->location->field ||
            tt_term_pointer(back->location) != store->object)
            continue;
        TT_EACH (other, tt_classes_with_record(check->model, back->location->field->record)) {
            const tt_member *member = tt_class_member(*other, back->location->field);
            if (member && keeps_for_life(check, *other, member, back->node->body->function))
                return back->node;
        }
    }
    return NULL;
}

/* Where the project itself closes a cycle through the member for good, as when a parent caches a child. Else NULL. */
static const tt_node *own_cycle(tt_check *check, const tt_class *cls, const tt_member *member)
{
    TT_EACH (write, member->writes) {
        const tt_function *function = (*write)->body->function;
        if (!keeps_for_life(check, cls, member, function))
            continue;
        tt_events events = tt_events_below(check->flow, tt_entry_context(check->flow, function));
        TT_EACH (event, events) {
            const tt_term *holder = NULL;
            bool stores = (*event)->kind == TT_EVENT_STORE && (*event)->node->body->function == function &&
                          tt_member_in(&holder, cls, (*event)->location) == member && !(*event)->object->vague;
            const tt_node *back = stores ? store_back(check, &events, *event, holder) : NULL;
            if (back)
                return back;
        }
    }
    return NULL;
}

static void check_class(tt_check *check, const tt_class *cls)
{
    tt_members members = {0};
    tt_diagnostic diagnostic = {.rule = TT_RULE_GC_NO_SUPPORT, .place = cls->place, .owner = cls};
    TT_EACH (member, cls->members) {
        if ((*member)->introducer != cls && !leaves_stores_to_others(check, (*member)->introducer))
            continue;
        bool is_open = can_close_cycle(check, tt_facts_of_member(check->flow, cls, *member));
        const tt_node *back = is_open ? NULL : own_cycle(check, cls, *member);
        if ((!is_open && !back) || is_visited_by_holder(check, *member))
            continue;
        TT_PUSH(check->arena, members, *member);
        diagnostic.variant = back ? TT_UNSUPPORTED_OWN_CYCLE : diagnostic.variant;
        tt_add_note(check, &diagnostic.notes, back, "what '%s' is given comes to own its holder here", (*member)->name);
    }
    if (!members.count)
        return;
    diagnostic.message =
        tt_format(check->arena, "'%s' has no %s, so a cycle through %s is never collected", cls->name,
                  cls->kind == TT_CLASS_MODULE ? "m_traverse" : "GC support", tt_member_list(check, &members, "or"));
    tt_report_members(check, diagnostic, &members);
}

void tt_check_gc_no_support(tt_check *check)
{
    TT_EACH (cls, check->model->classes)
        if (tt_class_is_checkable(*cls) && lacks_support(*cls) && !leaves_stores_to_others(check, *cls))
            check_class(check, *cls);
}
