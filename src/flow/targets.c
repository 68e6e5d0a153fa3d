/* Finds what a call may run: by the value that the solver has for its pointer or its object, and else by the link. */
#include "internal.h"

#include <inttypes.h>
#include <string.h>

const tt_term *tt_slot_term(tt_flow *flow, const tt_field *field, const tt_term *type, const char *name)
{
    name = field ? field->name : name;
    return tt_intern(flow,
                     (tt_term){.kind = TT_TERM_SLOT, .base = type, .field = field, .name = tt_intern_name(flow, name)});
}

const tt_term *tt_slot_by_id(tt_flow *flow, const tt_node *call, const tt_term *type, const tt_term *id)
{
    const char *macro = tt_macro_named(tt_operand(call, 1), "Py_");
    const char *name = macro ? macro + strlen("Py_") : "(slot)";
    const char *prefix = tt_term_is(id, TT_TERM_CONSTANT) ? tt_format(flow->arena, "%" PRId64 "=", id->number) : NULL;
    for (const char *const *each = tt_list(TT_LIST_SLOT_IDS); prefix && *each; each++)
        if (tt_starts_with(*each, prefix))
            name = *each + strlen(prefix);
    return tt_slot_term(flow, NULL, type, name);
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as a term */
const tt_class *tt_class_of_type(const tt_flow *flow, const tt_term *type)
{
    if (tt_term_is_own_type(type))
        return type->base->owner;
    if (tt_term_is(type, TT_TERM_SLOT) && tt_equal(type->name, "tp_base")) {
        const tt_class *derived = tt_class_of_type(flow, type->base);
        return derived ? derived->base : NULL;
    }
    const tt_term *holder = tt_term_is(type, TT_TERM_ADDRESS) ? type->base : tt_term_source(type);
    if (tt_term_is(holder, TT_TERM_VARIABLE))
        return tt_class_in_variable(flow->model, holder->variable);
    return tt_term_is(holder, TT_TERM_MEMBER) ? tt_class_in_field(flow->model, holder->field) : NULL;
}

static tt_target target_of(const tt_program *program, const tt_function *function)
{
    bool walked = function->body && tt_is_linked(program, function) && !tt_is_allowed(program, function->name);
    return (tt_target){.kind = walked ? TT_TARGET_BODY : TT_TARGET_NAME, .function = function};
}

/* The class of the whole object that a pointer points into, where it was made in sight. */
static const tt_record *dynamic_type(const tt_call *call)
{
    const tt_function *caller = call->solver->context->function;
    const tt_term *object = call->arguments.count ? call->arguments.items[0] : NULL;
    if (!object)
        return NULL;
    if (caller->flags & (TT_FUNCTION_CONSTRUCTOR | TT_FUNCTION_DESTRUCTOR) &&
        object == call->solver->context->arguments.items[0])
        return caller->record;
    const tt_term *whole = tt_pointee(call->solver->flow, object);
    while (whole->field && whole->field->flags & TT_FIELD_BASE)
        whole = whole->base;
    const tt_type *type = NULL;
    const tt_node *made =
        whole->kind == TT_TERM_ELEMENT && whole->base->kind == TT_TERM_RESULT ? whole->base->node : NULL;
    if (whole->kind == TT_TERM_VARIABLE)
        type = whole->variable->type;
    else if (whole->kind == TT_TERM_TEMPORARY && whole->node)
        type = whole->node->type;
    else if (whole->kind == TT_TERM_MEMBER && whole->field && !whole->field->record->arguments.count)
        type = whole->field->type;
    else if (made && tt_node_is(made->parent, TT_NODE_NEW, TT_OP_NONE))
        type = made->parent->type->target;
    return type ? type->record : NULL;
}

static tt_functions bodies_of(const tt_call *call, const tt_node *named)
{
    const tt_record *record = named->flags & TT_NODE_VIRTUAL ? dynamic_type(call) : NULL;
    bool fits = tt_record_derives(record, tt_record_of(named->subject));
    return tt_overriders(call->solver->flow->program, named, fits ? record : NULL);
}

static void add_target(const tt_call *call, tt_targets *targets, tt_target target)
{
    TT_PUSH(call->solver->arena, targets->each, target);
}

static bool is_decided(const tt_program *program, const tt_function *function)
{
    return tt_function_api(function) || tt_is_allowed(program, function->name);
}

static void add_named(const tt_call *call, tt_targets *targets, const tt_node *named)
{
    tt_program *program = call->solver->flow->program;
    tt_functions bodies = is_decided(program, named->function) ? (tt_functions){0} : bodies_of(call, named);
    TT_EACH (body, bodies) {
        tt_target target = target_of(program, *body);
        target.named = named;
        add_target(call, targets, target);
    }
    if (!bodies.count)
        add_target(call, targets, (tt_target){.kind = TT_TARGET_NAME, .function = named->function});
}

static void add_slot(const tt_call *call, tt_targets *targets, const tt_term *slot)
{
    tt_flow *flow = call->solver->flow;
    const tt_class *owner = tt_class_of_type(flow, slot->base);
    tt_slot_role role = tt_slot_role_named(slot->name);
    tt_slot_value value = owner && role != TT_SLOT_COUNT ? tt_class_slot(owner, role) : (tt_slot_value){0};
    tt_target target = {.kind = TT_TARGET_SLOT};
    if (value.function && !value.unknown && target_of(flow->program, value.function).kind == TT_TARGET_BODY)
        target = target_of(flow->program, value.function);
    target.slot = slot;
    add_target(call, targets, target);
}

static void add_value(const tt_call *call, tt_targets *targets, tt_value value)
{
    tt_flow *flow = call->solver->flow;
    if (value.kind == TT_VALUE_FUNCTION)
        add_named(call, targets, value.node);
    else if (value.kind != TT_VALUE_SLOT)
        add_target(call, targets, (tt_target){.kind = TT_TARGET_UNKNOWN});
    else if (value.node->field)
        add_slot(call, targets, tt_slot_term(flow, value.node->field, flow->unknown, NULL));
    else
        add_slot(call, targets, tt_slot_by_id(flow, value.node, flow->unknown, NULL));
}

/* The calls that have the same many targets, and that pass the same functions, share one context for the choice among
 * them. That keeps the graph linear. `*fresh` tells whether its sites are still to be added. */
static tt_context *dispatch_for(bool *fresh, const tt_call *call, const void *list)
{
    tt_flow *flow = call->solver->flow;
    tt_buffer key = {.arena = call->solver->arena};
    tt_buffer_add(&key, (const void *)&list, sizeof list);
    tt_terms kept = {0};
    TT_EACH (argument, call->arguments)
        TT_PUSH(flow->arena, kept, tt_generalized(flow, *argument, true));
    tt_buffer_add(&key, (const void *)kept.items, kept.count * sizeof(void *));
    tt_context **slot = (tt_context **)tt_map_slot(flow->arena, &flow->dispatches, key.data, key.size);
    *fresh = !*slot;
    if (*fresh) {
        static tt_type type = {.kind = TT_TYPE_FUNCTION};
        tt_function *function = TT_NEW(flow->arena, tt_function);
        *function = (tt_function){.unit = call->node->body->unit,
                                  .name = call->judged.name,
                                  .identifier = call->judged.name,
                                  .key = "(dispatch)",
                                  .type = &type,
                                  .origin = TT_FROM_LIBRARY,
                                  .declared = TT_FROM_LIBRARY};
        *slot = tt_new_context(flow, function);
        (*slot)->arguments = kept;
        (*slot)->summary->stage = TT_SOLVED;
    }
    return *slot;
}

static void fill_dispatch(const tt_call *call, tt_targets *targets)
{
    tt_flow *flow = call->solver->flow;
    tt_context *dispatch = targets->dispatch;
    TT_EACH (target, targets->each) {
        tt_site *site = TT_NEW(flow->arena, tt_site);
        *site = (tt_site){.caller = dispatch,
                          .node = call->node,
                          .judged = tt_judge_target(flow->program, call, target),
                          .named = target->named};
        if (target->kind == TT_TARGET_BODY && !site->judged.api)
            site->target = tt_detached_context(flow, target->function, &dispatch->arguments, NULL);
        if (site->target || site->judged.api)
            TT_PUSH(flow->arena, dispatch->sites, site);
    }
    targets->each.count = 0;
}

static tt_targets named_targets(const tt_call *call, const tt_node *named)
{
    tt_targets targets = {0};
    bool open = named->flags & TT_NODE_VIRTUAL && !is_decided(call->solver->flow->program, named->function);
    tt_functions bodies = open ? bodies_of(call, named) : (tt_functions){0};
    bool fresh = true;
    if (bodies.count > TT_BUDGET_TARGETS)
        targets.dispatch = dispatch_for(&fresh, call, (const void *)bodies.items);
    if (fresh)
        add_named(call, &targets, named);
    if (fresh && targets.dispatch)
        fill_dispatch(call, &targets);
    return targets;
}

tt_targets tt_direct_targets(const tt_call *call)
{
    return named_targets(call, call->node);
}

/* What the link knows of the memory that a value was read from, or else of the expression. */
static tt_values possible_values(tt_program *program, const tt_node *pointer, const tt_term *value)
{
    const tt_term *source = tt_term_source(value);
    if (!source || tt_term_is_local(source))
        return tt_resolve(program, pointer);
    const tt_term *named = source;
    while (named->kind == TT_TERM_ELEMENT && tt_enclosing(named))
        named = named->base;
    const tt_variable *variable = tt_term_pointer(source) ? NULL : source->origin->variable;
    const tt_node *storage = tt_storage(pointer);
    /* The expression itself may tell more about the object. */
    if ((!variable && storage && storage->field) || (!variable && !named->field))
        return tt_resolve(program, pointer);
    return tt_resolve_within(program, variable, named->field);
}

tt_targets tt_pointer_targets(const tt_call *call, const tt_node *pointer, const tt_term *value)
{
    tt_targets targets = {0};
    if (value->kind == TT_TERM_FUNCTION)
        return named_targets(call, value->node);
    if (value->kind == TT_TERM_VISITOR)
        add_target(call, &targets, (tt_target){.kind = TT_TARGET_VISITOR});
    else if (value->kind == TT_TERM_SLOT)
        add_slot(call, &targets, value);
    if (targets.each.count || tt_term_is_zero(value) || !pointer)
        return targets;
    /* The closure does not hold the targets of a writer's or constructor's pointers. */
    tt_values values = call->solver->flow->effort == TT_FOR_ENTRY
                           ? (tt_values){0}
                           : possible_values(call->solver->flow->program, pointer, value);
    bool fresh = true;
    if (values.count > TT_BUDGET_TARGETS)
        targets.dispatch = dispatch_for(&fresh, call, values.items);
    for (size_t i = 0; fresh && i < values.count; i++)
        add_value(call, &targets, values.items[i]);
    if (fresh && targets.dispatch)
        fill_dispatch(call, &targets);
    if (!values.count)
        add_target(call, &targets, (tt_target){.kind = TT_TARGET_UNKNOWN});
    return targets;
}
