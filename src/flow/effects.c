/* A call that is not entered: the tables' effects on the store, and what is forgotten where they say nothing. */
#include "internal.h"

static bool constructs(const tt_call *call)
{
    return call->event.function && call->event.function->flags & TT_FUNCTION_CONSTRUCTOR;
}

/* The position of an effect's argument, or SIZE_MAX. */
static size_t position_of(const tt_call *call, const tt_effect *effect)
{
    size_t position =
        effect->argument == TT_LAST_ARGUMENT ? call->arguments.count - 1 : (size_t)effect->argument + constructs(call);
    return effect->argument != TT_RESULT && effect->argument != TT_NO_ARGUMENT && position < call->arguments.count
               ? position
               : SIZE_MAX;
}

static const tt_term *accessor(const tt_call *call, const tt_terms *values, const char *shared_name)
{
    tt_flow *flow = call->solver->flow;
    const char *name = call->event.function->name;
    const tt_replacement *replaced = tt_replacement_find(name);
    name = replaced ? replaced->replacement : name;
    /* A method's object is a place, whatever it holds. */
    bool method = call->event.function->flags & TT_FUNCTION_METHOD;
    return tt_intern(flow, (tt_term){.kind = TT_TERM_ACCESSOR,
                                     .base = method ? call->arguments.items[0] : values->items[0],
                                     .index = values->count > 1 ? values->items[1] : NULL,
                                     .name = tt_intern_name(flow, shared_name ? shared_name : name)});
}

/* Where the solver keeps what Py_SET_SIZE has stored. No C expression names this place. */
static const tt_term *size_location(tt_flow *flow, const tt_term *object)
{
    return tt_intern(
        flow, (tt_term){.kind = TT_TERM_ELEMENT, .base = tt_pointee(flow, object), .index = tt_constant(flow, -1)});
}

static const tt_term *pure_result(const tt_call *call, const tt_effect *effect, const tt_terms *values)
{
    bool is_size = tt_equal(effect->type, "Py_SIZE");
    const tt_term *set = is_size ? tt_bound(call->store, size_location(call->solver->flow, values->items[0])) : NULL;
    return set ? set : accessor(call, values, effect->type);
}

static bool is_accessor(const tt_call *call)
{
    const tt_api *api = call->event.function ? tt_function_api(call->event.function) : NULL;
    return api && (api->verdict == TT_API_ALLOWED || api->verdict == TT_API_TOLERATED) && !call->event.with_visitor;
}

static const tt_term *known_result(const tt_call *call, const tt_effect *effects, const tt_terms *values)
{
    tt_flow *flow = call->solver->flow;
    const tt_function *function = call->event.function;
    if (!function || !values->count)
        return NULL;
    if (tt_list_has(TT_LIST_SLOT_GETTERS, function->name) && values->count == 2)
        return tt_slot_by_id(flow, call->node, values->items[0], values->items[1]);
    if (tt_list_has(TT_LIST_WRAPPER_CONSTRUCTORS, function->name) && values->count == 2)
        return values->items[1];
    for (const tt_effect *effect = effects; effect->kind; effect++) {
        size_t position = position_of(call, effect);
        if (effect->kind == TT_EFFECT_ALIAS && position != SIZE_MAX)
            return call->node->flags & TT_NODE_LVALUE ? call->arguments.items[position] : values->items[position];
        if (effect->kind == TT_EFFECT_TYPE_OF && position != SIZE_MAX)
            return tt_intern(flow, (tt_term){.kind = TT_TERM_TYPE, .base = values->items[position]});
        if (effect->kind == TT_EFFECT_PURE)
            return pure_result(call, effect, values);
        if ((effect->kind == TT_EFFECT_TEST_TYPE || effect->kind == TT_EFFECT_IS_READY) && values->count <= 2)
            return accessor(call, values, NULL);
    }
    bool changes = tt_effect_among(effects, TT_EFFECT_IS_TRACKED);
    return is_accessor(call) && values->count <= 2 && !changes ? accessor(call, values, NULL) : NULL;
}

static const tt_term *fresh_result(const tt_call *call, const tt_effect *effects, const tt_terms *values)
{
    tt_solver *solver = call->solver;
    const tt_term *result = NULL;
    if (call->event.with_visitor && tt_type_is(call->node->type, TT_TYPE_INTEGER))
        result = tt_status_of(solver, call->node);
    /* What a library finds in an object is a part of it. What Python makes from one is not. */
    bool made = tt_effect_among(effects, TT_EFFECT_ALLOCATE) || tt_effect_among(effects, TT_EFFECT_NEW_REFERENCE);
    size_t first = constructs(call);
    const tt_term *base = made || first >= values->count ? NULL : values->items[first];
    result = result ? result : tt_result_of(solver, call->node, base, 0);
    TT_KEEP(fact, call->store->facts, fact->term->origin != result);
    TT_KEEP(binding, call->store->bindings, binding->location->origin != result);
    return result;
}

static bool measures_whole(const tt_node *size)
{
    return tt_node_is(size, TT_NODE_SIZE, TT_OP_NONE) && !tt_type_is(size->subject, TT_TYPE_ARRAY);
}

static void fill_memory(const tt_call *call, const tt_effect *effect, size_t position)
{
    tt_solver *solver = call->solver;
    const tt_term *target = call->arguments.items[position];
    const tt_term *next =
        position + 2 < call->arguments.count ? call->arguments.items[position + 1] : solver->flow->zero;
    const tt_node *size = tt_operand(call->node, position + 2 < call->arguments.count ? position + 2 : position + 1);
    if (!measures_whole(size) || (effect->kind == TT_EFFECT_ZERO_MEMORY && !tt_term_is_zero(next)))
        tt_clobber(solver, call->store, target, call->node);
    else if (effect->kind == TT_EFFECT_ZERO_MEMORY)
        tt_assign(solver, call->store, call->node, tt_pointee(solver->flow, target), next);
    else
        tt_assign(solver, call->store, call->node, tt_pointee(solver->flow, target),
                  tt_load(solver, call->store, call->node, tt_pointee(solver->flow, next), size->subject));
}

static void apply(const tt_call *call, const tt_effect *effect, const tt_terms *values, const tt_term *result)
{
    tt_solver *solver = call->solver;
    tt_flow *flow = solver->flow;
    size_t position = position_of(call, effect);
    tt_event event = call->event;
    event.kind = TT_EVENT_EFFECT;
    event.effect = effect;
    event.object = position != SIZE_MAX ? values->items[position] : NULL;
    if (effect->argument == TT_RESULT)
        event.object = result;
    else if (event.object && (effect->kind == TT_EFFECT_NEW_REFERENCE || effect->kind == TT_EFFECT_BORROWED_REFERENCE))
        event.object = tt_read(solver, call->store, tt_pointee(flow, call->arguments.items[position]));
    if (effect->kind == TT_EFFECT_ALLOCATE && effect->flags & TT_EFFECT_ZEROED &&
        !(effect->flags & TT_EFFECT_BY_CONSTRUCTOR))
        tt_write(solver, call->store, tt_pointee(flow, result), flow->zero);
    tt_emit(solver, call->store, event);
    if (position == SIZE_MAX)
        return;
    if (effect->kind == TT_EFFECT_EMPTY)
        tt_assign(solver, call->store, call->node, tt_pointee(flow, call->arguments.items[position]), flow->zero);
    else if (effect->kind == TT_EFFECT_ASSIGN)
        tt_assign(solver, call->store, call->node, tt_pointee(flow, call->arguments.items[0]), values->items[position]);
    else if (effect->kind == TT_EFFECT_COPY_MEMORY || effect->kind == TT_EFFECT_ZERO_MEMORY)
        fill_memory(call, effect, position);
}

static bool may_write_through(const tt_call *call, size_t position)
{
    const tt_function *function = call->event.function;
    if (!position && !call->skipped && function && function->flags & TT_FUNCTION_METHOD)
        return !(function->flags & (TT_FUNCTION_CONST | TT_FUNCTION_CONSTRUCTOR));
    const tt_type *type = tt_parameter_type(call->node, position + call->skipped);
    return tt_type_lets_write(type ? type : tt_converted_type(tt_operand(call->node, position + call->skipped)));
}

/* A function of the tables writes only to what it is given the address of, and to none of Python's objects. */
static void write_output(const tt_call *call, size_t position, const tt_term *old)
{
    tt_solver *solver = call->solver;
    const tt_term *argument = call->arguments.items[position];
    const tt_node *operand = tt_operand(call->node, position + call->skipped);
    bool by_address = tt_is_passed_by_address(call, position);
    if (!operand || (argument->kind != TT_TERM_ADDRESS &&
                     !tt_type_is(operand->type ? operand->type->target : NULL, TT_TYPE_POINTER)))
        return;
    const tt_term *location = tt_pointee(solver->flow, argument);
    const tt_type *type =
        by_address && !tt_type_is(operand->type, TT_TYPE_POINTER) ? operand->type : operand->type->target;
    if (!type || tt_is_object_record(type->record) || tt_term_is_zero(argument) ||
        (type->record && !tt_term_is_local(location)))
        return;
    if (tt_type_is(operand->type, TT_TYPE_ARRAY)) {
        tt_clobber(solver, call->store, argument, call->node);
        return;
    }
    const tt_term *value = tt_result_of(solver, call->node, type->record ? old : NULL, (int64_t)position + 1);
    TT_KEEP(fact, call->store->facts, fact->term->origin != value);
    tt_assign(solver, call->store, call->node, location, value);
}

static bool describes_writes(const tt_effect *effects)
{
    static const tt_effect_kind kinds[] = {TT_EFFECT_ALIAS,       TT_EFFECT_EMPTY,       TT_EFFECT_ASSIGN,
                                           TT_EFFECT_COPY_MEMORY, TT_EFFECT_ZERO_MEMORY, TT_EFFECT_FREE,
                                           TT_EFFECT_RELEASE,     TT_EFFECT_ACQUIRE};
    for (size_t i = 0; i < TT_COUNT(kinds); i++)
        if (tt_effect_among(effects, kinds[i]))
            return true;
    return false;
}

static void write_outputs(const tt_call *call, const tt_effect *effects, const tt_terms *values)
{
    const tt_function *function = call->event.function;
    if (function && tt_list_has(TT_LIST_WRAPPER_ASSIGNMENTS, function->name) && values->count == 2) {
        tt_assign(call->solver, call->store, call->node, tt_pointee(call->solver->flow, call->arguments.items[0]),
                  values->items[1]);
        return;
    }
    if (function && tt_list_has(TT_LIST_SIZE_SETTERS, function->name) && values->count == 2) {
        tt_write(call->solver, call->store, size_location(call->solver->flow, values->items[0]), values->items[1]);
        return;
    }
    for (size_t i = 0; i < call->arguments.count && !describes_writes(effects); i++) {
        if (!may_write_through(call, i))
            continue;
        /* A slot of one of Python's types knows nothing of the project's members. */
        if (call->event.opaque && !tt_is_pythons_type(call->event.type))
            tt_clobber(call->solver, call->store, call->arguments.items[i], call->node);
        write_output(call, i, values->items[i]);
    }
    if (call->event.opaque)
        tt_clobber(call->solver, call->store, NULL, call->node);
}

void tt_apply_effects(tt_call *call, const tt_effect *effects)
{
    tt_solver *solver = call->solver;
    tt_terms values = {0};
    for (size_t i = 0; i < call->arguments.count; i++)
        TT_PUSH(solver->arena, values, !i && constructs(call) ? solver->flow->unknown : tt_passed_value(call, i));
    const tt_term *result = known_result(call, effects, &values);
    result = result ? result : fresh_result(call, effects, &values);
    call->event.kind = TT_EVENT_CALL;
    call->event.result = result;
    tt_emit(solver, call->store, call->event);
    write_outputs(call, effects, &values);
    for (const tt_effect *effect = effects; effect->kind; effect++)
        apply(call, effect, &values, result);
    if (constructs(call) && call->arguments.count)
        tt_write(solver, call->store, tt_pointee(solver->flow, call->arguments.items[0]), result);
    tt_yield_result(call, call->store, result);
}
