/* Follows the paths of a type's deallocator for a rule, and tells what each event does to the dying object. */
#include "gc_dealloc.h"

#include <string.h>

tt_dealloc tt_other_slot(const tt_dealloc *dealloc, tt_slot_role role)
{
    tt_dealloc other = *dealloc;
    other.role = role;
    other.context = tt_slot_context(other.check->flow, other.cls, role);
    other.self = other.context && other.context->arguments.count ? other.context->arguments.items[0] : NULL;
    return other;
}

/* A base that has no constructor and that nothing allocates leaves the work to its subclasses. */
static bool is_abstract(const tt_class *cls)
{
    TT_EACH (allocation, cls->allocations)
        if ((*allocation)->exact)
            return false;
    bool has_no_new =
        cls->kind == TT_CLASS_STATIC && cls->builtin && cls->builtin->is_object && !cls->slots[TT_SLOT_NEW].store;
    return cls->subclasses.count && (has_no_new || tt_class_has(cls, TT_FLAG_NO_INSTANTIATION) == TT_YES);
}

void tt_each_dealloc(tt_dealloc rule, void (*check_one)(tt_dealloc *))
{
    TT_EACH (cls, rule.check->model->classes) {
        if (!tt_class_is_checkable(*cls) || (*cls)->kind == TT_CLASS_MODULE)
            continue;
        rule.cls = *cls;
        tt_dealloc dealloc = tt_other_slot(&rule, TT_SLOT_DEALLOC);
        if (dealloc.context || !is_abstract(*cls))
            check_one(&dealloc);
    }
}

static bool tracks(tt_check *check, const tt_function *function)
{
    tt_events events = tt_events_below(check->flow, tt_entry_context(check->flow, function));
    TT_EACH (event, events)
        if (tt_event_does(*event, TT_EFFECT_TRACK))
            return true;
    return false;
}

bool tt_may_be_tracked(tt_check *check, const tt_class *cls)
{
    const tt_function *constructor = tt_class_slot(cls, TT_SLOT_NEW).function;
    if (!cls->allocations.count || tt_class_has(cls, TT_FLAG_BASE_TYPE) != TT_NO ||
        (constructor && !constructor->body) || tt_is_unread(check->model, cls, "PyObject_GC_Track"))
        return true;
    TT_EACH (allocation, cls->allocations) {
        const tt_function *maker = (*allocation)->call->body->function;
        if ((*allocation)->effect->flags & TT_EFFECT_TRACKED || tracks(check, maker))
            return true;
        tt_node_list calls;
        tt_linked_calls(&calls, check->model, maker);
        TT_EACH (call, calls)
            if (tracks(check, (*call)->body->function))
                return true;
    }
    TT_EACH (writer, cls->writers)
        if (tracks(check, *writer))
            return true;
    return false;
}

/* The flag of the object's own type that a branch tests, or zero. */
static uint64_t tested_flag(const tt_term *test)
{
    bool masks = tt_term_is(test, TT_TERM_OPERATION) && test->op == TT_OP_AND;
    bool asks = tt_term_is(test, TT_TERM_ACCESSOR) && tt_equal(test->name, "PyType_HasFeature");
    if (!(masks || asks) || !tt_term_is(test->index, TT_TERM_CONSTANT))
        return 0;
    const tt_term *type = test->base;
    if (masks && tt_term_is(type, TT_TERM_ACCESSOR) && tt_equal(type->name, "PyType_GetFlags"))
        type = type->base;
    else if (masks)
        type = tt_term_field(type) && tt_equal(tt_term_field(type)->name, "tp_flags")
                   ? tt_term_pointer(tt_term_source(type))
                   : NULL;
    return tt_term_is_own_type(type) ? (uint64_t)test->index->number : 0;
}

/* A subclass may add a flag, but it loses none that matters here. */
static bool is_ruled_out(const tt_class *cls, const tt_event *event)
{
    uint64_t flag = event->kind == TT_EVENT_ASSUME ? tested_flag(event->object) : 0;
    if (!(flag & (TT_FLAG_GC | TT_FLAG_HEAP_TYPE | TT_FLAG_MANAGED_DICT | TT_FLAG_MANAGED_WEAKREF)))
        return false;
    if (event->nullness == TT_ZERO)
        return tt_class_has(cls, flag) == TT_YES;
    return tt_class_has(cls, flag) == TT_NO && tt_class_has(cls, TT_FLAG_BASE_TYPE) != TT_YES;
}

typedef struct {
    tt_dealloc dealloc;
    tt_dealloc_step *step;
} follower;

static tt_state step_if_possible(void *data, tt_state state, const tt_event *event, const tt_path *path)
{
    const follower *self = data;
    if (*self->dealloc.reported || is_ruled_out(self->dealloc.cls, event))
        return TT_STOP;
    return self->step(&self->dealloc, state, event, path);
}

static tt_diagnostic completed(const tt_dealloc *dealloc, const tt_path *path, tt_diagnostic diagnostic)
{
    diagnostic.rule = dealloc->rule;
    diagnostic.owner = dealloc->cls;
    diagnostic.role = dealloc->role;
    if (path) {
        diagnostic.trace = tt_path_trace(dealloc->check->arena, path);
        const tt_node *node = tt_present_node(dealloc, path);
        diagnostic.callee = diagnostic.callee || !node ? diagnostic.callee : tt_written_name(node);
    } else if (!diagnostic.node && !diagnostic.place.spelled.file) {
        diagnostic.function = dealloc->context ? dealloc->context->function : NULL;
        diagnostic.place = dealloc->context ? dealloc->context->function->place : dealloc->cls->place;
    }
    return diagnostic;
}

void tt_report_dealloc(const tt_dealloc *dealloc, const tt_path *path, tt_diagnostic diagnostic)
{
    diagnostic = completed(dealloc, path, diagnostic);
    tt_report(dealloc->check, &diagnostic);
    if (dealloc->reported)
        *dealloc->reported = true;
}

void tt_follow_dealloc(const tt_dealloc *dealloc, tt_dealloc_step *step)
{
    bool reported = false;
    follower self = {.dealloc = *dealloc, .step = step};
    self.dealloc.reported = &reported;
    if (!dealloc->self || tt_follow(dealloc->context, &(tt_automaton){.step = step_if_possible, .data = &self}))
        return;
    tt_diagnostic diagnostic = completed(dealloc, NULL, (tt_diagnostic){.message = "it has too many paths"});
    tt_give_up(dealloc->check, &diagnostic);
}

bool tt_calls_listed(const tt_event *event, tt_list_id list)
{
    return event->kind == TT_EVENT_CALL && event->function && tt_list_matches(list, event->function->name);
}

static size_t position_among(const tt_terms *terms, const tt_term *term)
{
    for (size_t i = 0; i < terms->count; i++)
        if (terms->items[i] == term)
            return i;
    return SIZE_MAX;
}

static tt_act act_of_effect(const tt_effect *effect)
{
    static const struct {
        tt_effect_kind kind;
        tt_act act;
    } acts[] = {
        {TT_EFFECT_TRACK, TT_ACT_TRACK},           {TT_EFFECT_UNTRACK, TT_ACT_UNTRACK},
        {TT_EFFECT_CLEAR_DICT, TT_ACT_CLEAR_DICT}, {TT_EFFECT_CLEAR_WEAKREFS, TT_ACT_CLEAR_WEAKREFS},
        {TT_EFFECT_FINALIZE, TT_ACT_FINALIZE},     {TT_EFFECT_ACQUIRE, TT_ACT_ACQUIRE},
        {TT_EFFECT_RELEASE, TT_ACT_RELEASE},       {TT_EFFECT_FREE, TT_ACT_FREE},
    };
    for (size_t i = 0; i < TT_COUNT(acts); i++)
        if (acts[i].kind == effect->kind)
            return acts[i].act;
    return TT_ACT_NONE;
}

bool tt_escapes(const tt_event *event, const tt_term *value)
{
    size_t position = position_among(&event->arguments, value);
    if (position != SIZE_MAX && event->kind == TT_EVENT_ENTER)
        return position_among(&event->callee->arguments, value) == SIZE_MAX;
    if (position == SIZE_MAX || event->kind != TT_EVENT_CALL || !event->opaque || event->slot)
        return false;
    /* The tables have all that Python does to an object's life, and a library does nothing to a mere pointer's. */
    tt_origin origin = event->function && !event->callee ? event->function->declared : TT_FROM_PROJECT;
    const tt_record *passed = tt_record_of(tt_converted_type(tt_operand(event->node, position)));
    return origin == TT_FROM_PROJECT || (origin != TT_FROM_PYTHON && tt_is_object_record(passed));
}

static tt_act act_of_call(const tt_event *event)
{
    tt_slot_role role = event->slot ? tt_slot_role_named(event->slot) : TT_SLOT_COUNT;
    if (role == TT_SLOT_DEALLOC)
        return TT_ACT_CHAIN;
    return role == TT_SLOT_DEL || tt_calls_listed(event, TT_LIST_COUNT_SETTERS) ? TT_ACT_SET_COUNT : TT_ACT_NONE;
}

static bool stores_count(const tt_dealloc *dealloc, const tt_event *event)
{
    const tt_field *field = tt_term_pointer(event->location) == dealloc->self ? tt_term_field(event->location) : NULL;
    return field && tt_list_has(TT_LIST_COUNT_FIELDS, tt_field_name(dealloc->check->arena, field));
}

tt_act tt_act_of(const tt_dealloc *dealloc, const tt_event *event)
{
    const tt_term *self = dealloc->self;
    if (tt_escapes(event, self))
        return TT_ACT_ESCAPE;
    if (event->kind == TT_EVENT_EFFECT && event->object == self)
        return act_of_effect(event->effect);
    if (event->kind == TT_EVENT_CALL && position_among(&event->arguments, self) != SIZE_MAX)
        return act_of_call(event);
    if (event->kind == TT_EVENT_STORE && stores_count(dealloc, event))
        return TT_ACT_SET_COUNT;
    bool stores = event->kind == TT_EVENT_STORE && event->object == self && !tt_term_derives(event->location, self);
    return stores ? TT_ACT_STORE : TT_ACT_NONE;
}

bool tt_chains_to_builtin(const tt_dealloc *dealloc, const tt_event *event)
{
    const tt_term *holder = tt_term_is(event->type, TT_TERM_ADDRESS) ? event->type->base : tt_term_source(event->type);
    return dealloc->cls->builtin ||
           (tt_term_is(holder, TT_TERM_VARIABLE) && tt_builtin_in_variable(dealloc->check->model, holder->variable));
}

bool tt_only_guards(const tt_event *branch, const tt_event *call)
{
    const tt_statement *guard = branch->kind == TT_EVENT_ASSUME ? branch->node->statement : NULL;
    const tt_statement *guarded =
        call && guard && call->node->body == branch->node->body ? call->node->statement : NULL;
    if (!guarded || guard->kind != TT_STATEMENT_IF || !guarded->parent)
        return false;
    return guarded->parent == guard || (guarded->parent->parent == guard && guarded->index == guard->index + 2);
}

const tt_event *tt_find_act(const tt_dealloc *dealloc, tt_act act)
{
    tt_events events = tt_events_below(dealloc->check->flow, dealloc->context);
    TT_EACH (event, events)
        if (dealloc->self && tt_act_of(dealloc, *event) == act)
            return *event;
    return NULL;
}

const tt_event *tt_managed_dict_visit(const tt_dealloc *dealloc)
{
    tt_dealloc traverse = tt_other_slot(dealloc, TT_SLOT_TRAVERSE);
    TT_EACH (event, tt_events_below(dealloc->check->flow, traverse.context))
        if ((*event)->kind == TT_EVENT_EFFECT && tt_is_visit(*event))
            return *event;
    return NULL;
}

/* Whether it is known to be an object whose end runs no code, such as an exact str. */
static bool is_inert(const tt_dealloc *dealloc, const tt_term *object)
{
    const tt_member *member = tt_member_of(dealloc->cls, object);
    if (member)
        return tt_facts_of_member(dealloc->check->flow, dealloc->cls, member)->holds == TT_HOLDS_INERT;
    const tt_function *maker = tt_term_is(object, TT_TERM_RESULT) ? object->node->function : NULL;
    const tt_effect *made = maker ? tt_effect_among(tt_function_effects(maker), TT_EFFECT_NEW_REFERENCE) : NULL;
    return tt_term_is(object, TT_TERM_ADDRESS) || (made && made->flags & TT_EFFECT_NO_GC);
}

bool tt_drops_references(const tt_dealloc *dealloc, const tt_event *event)
{
    if (tt_event_does(event, TT_EFFECT_RELEASE))
        return event->nullness != TT_ZERO && event->object != dealloc->self && !tt_term_is_own_type(event->object) &&
               !is_inert(dealloc, event->object);
    if (event->kind != TT_EVENT_CALL || !event->arguments.count)
        return tt_event_does(event, TT_EFFECT_CLEAR_DICT);
    if (event->slot)
        return tt_slot_role_named(event->slot) == TT_SLOT_CLEAR;
    /* A library's container of wrappers is not entered. */
    const tt_term *object = event->arguments.items[0];
    const tt_member *member = tt_term_is(object, TT_TERM_ADDRESS) ? tt_member_of(dealloc->cls, object->base) : NULL;
    return member && member->kind == TT_MEMBER_CONTAINER && member->owning && event->function &&
           (event->function->flags & TT_FUNCTION_DESTRUCTOR || tt_equal(event->function->identifier, "clear"));
}

/* A "%p" only prints an address. */
static bool prints_address(const tt_node *call)
{
    TT_EACH (operand, call->operands)
        if (tt_node_is(*operand, TT_NODE_STRING, TT_OP_NONE) && strstr((*operand)->text, "%p"))
            return true;
    return false;
}

bool tt_exposes_self(const tt_dealloc *dealloc, const tt_event *event)
{
    if (tt_event_does(event, TT_EFFECT_KEEP))
        return event->object == dealloc->self;
    size_t position = position_among(&event->arguments, dealloc->self);
    return position != SIZE_MAX && tt_record_of(tt_converted_type(tt_operand(event->node, position))) &&
           (tt_calls_listed(event, TT_LIST_OBJECT_CALLS) || tt_calls_listed(event, TT_LIST_TAKES_REFERENCES)) &&
           !prints_address(event->node);
}

const tt_event *tt_finalizer_exposure(const tt_dealloc *dealloc)
{
    tt_dealloc finalizer = tt_other_slot(dealloc, TT_SLOT_FINALIZE);
    tt_events events = tt_events_below(dealloc->check->flow, finalizer.context);
    TT_EACH (event, events)
        if (finalizer.self && (tt_exposes_self(&finalizer, *event) || tt_act_of(&finalizer, *event) == TT_ACT_ACQUIRE))
            return *event;
    return NULL;
}

const tt_node *tt_present_node(const tt_dealloc *dealloc, const tt_path *path)
{
    tt_trace trace = tt_path_trace(dealloc->check->arena, path);
    return tt_visible_node(dealloc->check, trace.items[trace.count - 1]);
}

const tt_node *tt_last_change(const tt_dealloc *dealloc, const tt_path *path)
{
    tt_trace trace = tt_path_trace(dealloc->check->arena, path);
    return trace.count > 1 ? tt_visible_node(dealloc->check, trace.items[trace.count - 2]) : NULL;
}

const tt_node *tt_last_act(const tt_dealloc *dealloc, const tt_path *path, tt_act act)
{
    tt_trace trace = tt_path_trace(dealloc->check->arena, path);
    for (size_t i = trace.count - 1; i--;)
        if (tt_act_of(dealloc, trace.items[i]->event) == act)
            return tt_visible_node(dealloc->check, trace.items[i]);
    return NULL;
}
