/* Finds the objects that a function makes, with their classes, and tells which events concern them. */
#include "instances.h"

static const tt_allocation *allocation_at(const tt_check *check, const tt_event *event)
{
    if (event->kind != TT_EVENT_EFFECT || event->effect->kind != TT_EFFECT_ALLOCATE)
        return NULL;
    return tt_allocation_at(check->model, event->node);
}

const tt_term *tt_object_made_by(const tt_event *event)
{
    return event->effect->flags & TT_EFFECT_IN_PLACE && event->arguments.count ? event->arguments.items[0]
                                                                               : event->result;
}

/* A call through tp_alloc is taken for Python's allocator, which some of Python's own types replace. */
static bool has_default_allocator(const tt_class *cls)
{
    tt_slot_value slot = tt_class_slot(cls, TT_SLOT_ALLOC);
    const tt_builtin *builtin = tt_class_builtin(cls);
    if (!slot.store)
        return builtin && builtin->is_object;
    const tt_effect *effect =
        slot.function ? tt_effect_among(tt_function_effects(slot.function), TT_EFFECT_ALLOCATE) : NULL;
    return effect && effect->flags & TT_EFFECT_TRACKED;
}

/* False if the classes are not known well enough. */
static bool describe(tt_check *check, tt_instance *instance, const tt_event *event)
{
    const tt_class *named = tt_class_of_type(check->flow, instance->type);
    instance->exact = named || instance->allocation->exact;
    if (named)
        TT_PUSH(check->arena, instance->classes, named);
    else
        instance->classes = instance->allocation->classes;
    if (!instance->classes.count)
        return false;
    instance->cls = instance->classes.items[0];
    instance->gc = tt_class_has(instance->cls, TT_FLAG_GC);
    instance->tracked = event->effect->flags & TT_EFFECT_TRACKED ? TT_YES : TT_NO;
    TT_EACH (cls, instance->classes) {
        if (!tt_class_is_checkable(*cls))
            return false;
        if (tt_class_has(*cls, TT_FLAG_GC) != instance->gc)
            instance->gc = TT_MAYBE;
        if (event->slot && (event->effect->flags & TT_EFFECT_BY_CONSTRUCTOR || !has_default_allocator(*cls)))
            instance->tracked = TT_MAYBE;
    }
    return true;
}

tt_instances tt_instances_in(tt_check *check, const tt_function *function)
{
    const tt_context *start = tt_entry_context(check->flow, function);
    tt_events events = tt_events_below(check->flow, start);
    tt_instances found = {0};
    TT_EACH (each, events) {
        const tt_event *event = *each;
        tt_instance instance = {.allocation = allocation_at(check, event), .start = start};
        bool known = !instance.allocation;
        TT_EACH (other, found)
            known = known || tt_allocates(event, other);
        if (known)
            continue;
        instance.object = tt_object_made_by(event);
        instance.type = event->effect->argument >= 0 ? event->object : NULL;
        if (!instance.object || instance.object->vague || !describe(check, &instance, event))
            continue;
        TT_EACH (other, events)
            if ((*other)->kind == TT_EVENT_ASSIGN && tt_is_instance(&instance, (*other)->object))
                TT_PUSH(check->arena, instance.holders, (*other)->location);
        TT_PUSH(check->arena, found, instance);
    }
    return found;
}

void tt_check_instances(tt_check *check)
{
    static const struct {
        tt_rule_id rule;
        void (*run)(tt_check *check, const tt_instance *instance);
    } rules[] = {{TT_RULE_GC_NEVER_TRACKED, tt_check_tracking_of},
                 {TT_RULE_GC_TRACKED_EARLY, tt_check_readiness_of},
                 {TT_RULE_GC_ALLOCATOR_MISMATCH, tt_check_allocator_of}};
    TT_EACH (function, check->model->makers) {
        for (size_t i = 0; i < TT_COUNT(rules); i++)
            if (check->settings->enabled[rules[i].rule])
                TT_EACH (instance, tt_instances_in(check, *function))
                    rules[i].run(check, instance);
        tt_drop_entries(check->flow);
    }
}

bool tt_allocates(const tt_event *event, const tt_instance *instance)
{
    return tt_event_does(event, TT_EFFECT_ALLOCATE) && event->node == instance->allocation->call &&
           tt_object_made_by(event) == instance->object;
}

static bool is_resized(const tt_term *value)
{
    const tt_function *function = value->kind == TT_TERM_RESULT ? value->node->function : NULL;
    return function && tt_effect_among(tt_function_effects(function), TT_EFFECT_RESIZE);
}

bool tt_is_instance(const tt_instance *instance, const tt_term *value)
{
    for (; value && value != instance->object; value = value->base) {
        if (value->kind != TT_TERM_MERGED && !is_resized(value))
            return false;
        TT_EACH (holder, instance->holders)
            if (*holder == value->index)
                return true;
    }
    return value != NULL;
}

bool tt_affects(const tt_event *event, tt_effect_kind kind, const tt_instance *instance)
{
    return tt_event_does(event, kind) && tt_is_instance(instance, event->object);
}

bool tt_loses_sight(const tt_event *event, const tt_instance *instance)
{
    if (!(event->kind == TT_EVENT_CALL && event->opaque) && !(event->kind == TT_EVENT_ENTER && event->widened))
        return false;
    TT_EACH (argument, event->arguments)
        if (tt_is_instance(instance, *argument))
            return true;
    return false;
}

bool tt_finds_null(const tt_event *event, const tt_instance *instance)
{
    return event->kind == TT_EVENT_ASSUME && event->nullness == TT_ZERO && tt_is_instance(instance, event->object);
}

static bool is_about_type(const tt_term *term, bool compared) /* NOLINT(misc-no-recursion): as deep as a term */
{
    if (tt_term_is(term, TT_TERM_OPERATION))
        return is_about_type(term->base, true) || is_about_type(term->index, true);
    if (tt_term_is(term, TT_TERM_ACCESSOR))
        return tt_list_matches(TT_LIST_TYPE_QUERIES, term->name);
    const tt_field *field = tt_term_field(term);
    if (field && tt_equal(field->name, "tp_flags"))
        return true;
    /* The only variables whose addresses such code compares are types. */
    return compared && (tt_term_is(term, TT_TERM_TYPE) || tt_term_is(term, TT_TERM_SLOT) ||
                        (tt_term_is(term, TT_TERM_ADDRESS) && term->base->kind == TT_TERM_VARIABLE));
}

bool tt_tests_type(const tt_event *event)
{
    return event->kind == TT_EVENT_ASSUME && is_about_type(event->object, false) &&
           !tt_macro_named(event->node, "Py_TRASHCAN_");
}

bool tt_follow_instance(tt_check *check, tt_rule_id rule, const tt_instance *instance, const tt_automaton *automaton)
{
    if (tt_follow(instance->start, automaton))
        return true;
    if (instance->allocation->call->body->function == instance->start->function)
        tt_give_up(check, &(tt_diagnostic){.rule = rule,
                                           .message = "the function that makes this object has too many paths",
                                           .node = instance->allocation->call,
                                           .function = instance->start->function});
    return false;
}

/* Without a tp_new, a heap type gets its base's, and so does a static type unless that base is `object`. */
static bool has_constructor(const tt_class *cls)
{
    if (tt_class_has(cls, TT_FLAG_NO_INSTANTIATION) != TT_NO)
        return false;
    const tt_builtin *builtin = tt_class_builtin(cls);
    return tt_class_slot(cls, TT_SLOT_NEW).store || cls->kind == TT_CLASS_HEAP || (builtin && !builtin->is_object);
}

bool tt_has_instances(const tt_class *cls)
{
    TT_EACH (allocation, cls->allocations)
        if ((*allocation)->classes.count == 1)
            return true;
    return has_constructor(cls);
}

bool tt_has_subclass_instances(const tt_class *cls)
{
    if (tt_class_has(cls, TT_FLAG_BASE_TYPE) != TT_YES || !has_constructor(cls))
        return false;
    const tt_class *provider = tt_slot_provider(cls, TT_SLOT_NEW);
    const tt_function *constructor = provider ? provider->slots[TT_SLOT_NEW].function : NULL;
    if (!provider || (constructor && tt_effect_among(tt_function_effects(constructor), TT_EFFECT_ALLOCATE)))
        return true;
    /* A tp_new may ignore the type that it is given. */
    TT_EACH (allocation, provider->allocations)
        if (!(*allocation)->exact)
            return true;
    return false;
}

static bool may_lead_back(const tt_member_facts *facts)
{
    if (facts->cyclic || !facts->complete)
        return true;
    if (facts->holds == TT_HOLDS_INSTANCE && facts->instance)
        return tt_family_has_gc(facts->instance) || tt_class_has(facts->instance, TT_FLAG_BASE_TYPE) != TT_NO;
    return facts->holds > TT_HOLDS_INERT && facts->holds != TT_HOLDS_CONTAINER;
}

tt_cycle_edge tt_cycle_edge_of(tt_check *check, const tt_class *cls)
{
    const tt_context *traverse = tt_slot_context(check->flow, cls, TT_SLOT_TRAVERSE);
    const tt_builtin *builtin = tt_class_builtin(cls);
    if (!traverse && builtin && builtin->gc == TT_YES)
        return (tt_cycle_edge){.visit = cls->nodes.base, .changes = true};
    tt_cycle_edge edge = {0};
    tt_events events = tt_events_below(check->flow, traverse);
    TT_EACH (each, events) {
        const tt_event *event = *each;
        bool visits = event->kind == TT_EVENT_VISIT && !tt_term_is(event->object, TT_TERM_TYPE);
        if (!visits && !(event->kind == TT_EVENT_CALL && event->with_visitor))
            continue;
        const tt_member *member = visits ? tt_member_of(cls, event->object) : NULL;
        const tt_member_facts *facts = member ? tt_facts_of_member(check->flow, cls, member) : NULL;
        if (facts && !member->is_dict && !may_lead_back(facts))
            continue;
        bool changes = edge.changes || !facts || member->is_dict || facts->set_again || !facts->complete;
        if (!edge.visit || (!edge.store && facts && facts->cyclic))
            edge = (tt_cycle_edge){.visit = event->node, .member = member, .store = facts ? facts->cyclic : NULL};
        edge.changes = changes;
    }
    return edge;
}

void tt_note_cycle_edge(tt_check *check, tt_steps *notes, const tt_cycle_edge *edge)
{
    if (!edge->member) {
        tt_add_note(check, notes, edge->visit, "the object has references that can be part of a cycle");
        return;
    }
    tt_add_note(check, notes, edge->visit, "tp_traverse visits '%s' here", edge->member->name);
    tt_add_note(check, notes, edge->store, "'%s' can come to lead back to the object here", edge->member->name);
}
