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

static void check_class(tt_check *check, const tt_class *cls)
{
    tt_members members = {0};
    TT_EACH (member, cls->members) {
        bool is_own = (*member)->introducer == cls || leaves_stores_to_others(check, (*member)->introducer);
        if (is_own && can_close_cycle(check, tt_facts_of_member(check->flow, cls, *member)) &&
            !is_visited_by_holder(check, *member))
            TT_PUSH(check->arena, members, *member);
    }
    if (!members.count)
        return;
    const char *message =
        tt_format(check->arena, "'%s' has no %s, so a cycle through %s is never collected", cls->name,
                  cls->kind == TT_CLASS_MODULE ? "m_traverse" : "GC support", tt_member_list(check, &members, "or"));
    tt_report_members(
        check, (tt_diagnostic){.rule = TT_RULE_GC_NO_SUPPORT, .message = message, .place = cls->place, .owner = cls},
        &members);
}

void tt_check_gc_no_support(tt_check *check)
{
    TT_EACH (cls, check->model->classes)
        if (tt_class_is_checkable(*cls) && lacks_support(*cls) && !leaves_stores_to_others(check, *cls))
            check_class(check, *cls);
}
