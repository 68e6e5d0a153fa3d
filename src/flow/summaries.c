/* Calling contexts and their summaries: what a callee is told, what its exits say, and how a caller takes that over. */
#include "internal.h"

tt_context *tt_new_context(tt_flow *flow, const tt_function *function)
{
    tt_context *context = TT_NEW(flow->arena, tt_context);
    *context = (tt_context){.function = function, .summary = TT_NEW(flow->arena, struct tt_summary)};
    context->summary->arena = flow->arena;
    return context;
}

static const tt_term *parameter(tt_flow *flow, const tt_variable *variable)
{
    return tt_intern(flow, (tt_term){.kind = TT_TERM_PARAMETER, .variable = variable});
}

static const tt_term *argument_at(tt_flow *flow, const tt_function *function, const tt_terms *arguments,
                                  size_t position)
{
    const tt_term *given = position < arguments->count ? arguments->items[position] : NULL;
    return given && !given->vague ? given : parameter(flow, function->body->parameters.items[position]);
}

static tt_context **slot_of(tt_flow *flow, const tt_function *function, const tt_terms *arguments,
                            const tt_store *entry)
{
    tt_buffer *key = &flow->key;
    key->size = 0;
    tt_buffer_add(key, (const void *)&function, sizeof(void *));
    for (size_t i = 0; i < function->body->parameters.count; i++)
        tt_buffer_add(key, &argument_at(flow, function, arguments, i)->id, sizeof(uint32_t));
    TT_EACH (binding, entry->bindings)
        tt_buffer_add(key, binding, sizeof *binding);
    TT_EACH (fact, entry->facts) {
        const int64_t parts[] = {-(int64_t)fact->term->id, fact->range.low, fact->range.high, fact->range.not_zero};
        tt_buffer_add(key, parts, sizeof parts);
    }
    return (tt_context **)tt_map_slot(flow->arena, &flow->known, key->data, key->size);
}

tt_context *tt_context_of(tt_flow *flow, const tt_function *function, const tt_terms *arguments, const tt_store *entry)
{
    tt_context **slot = slot_of(flow, function, arguments, entry);
    if (*slot)
        return *slot;
    tt_context *context = *slot = tt_new_context(flow, function);
    for (size_t i = 0; i < function->body->parameters.count; i++)
        TT_PUSH(flow->arena, context->arguments, argument_at(flow, function, arguments, i));
    context->summary->entry = tt_store_copy(flow->arena, entry);
    tt_facts_of(flow, function)->contexts++;
    return context;
}

const tt_term *tt_generalized(tt_flow *flow, const tt_term *value, bool functions)
{
    if (tt_term_is(value, TT_TERM_SELF))
        return flow->self;
    bool kept = tt_term_is(value, TT_TERM_VISITOR) || (functions && tt_term_is(value, TT_TERM_FUNCTION));
    return kept ? value : NULL;
}

/* A constant that the caller was given and passes on is kept. Recursion makes no new one of these. */
static bool is_passed_on(const tt_context *caller, const tt_term *value)
{
    for (size_t i = 0; caller && tt_term_is(value, TT_TERM_CONSTANT) && i < caller->arguments.count; i++)
        if (caller->arguments.items[i] == value)
            return true;
    return false;
}

static tt_context *general_context(tt_flow *flow, const tt_function *function, const tt_terms *arguments,
                                   const tt_store *store, const tt_context *caller)
{
    tt_arena *scratch = tt_arena_new();
    bool functions = tt_facts_of(flow, function)->contexts < TT_BUDGET_CALLBACKS;
    tt_terms kept = {0};
    TT_EACH (argument, *arguments)
        TT_PUSH(scratch, kept,
                functions && is_passed_on(caller, *argument) ? *argument : tt_generalized(flow, *argument, functions));
    tt_store entry = {0};
    for (size_t i = 0; store && i < store->bindings.count; i++) {
        tt_binding binding = store->bindings.items[i];
        binding.value = tt_generalized(flow, binding.value, functions);
        if (binding.value && tt_is_shared(binding.location))
            TT_PUSH(scratch, entry.bindings, binding);
    }
    tt_context *context = tt_context_of(flow, function, &kept, &entry);
    tt_arena_free(scratch);
    return context;
}

tt_context *tt_detached_context(tt_flow *flow, const tt_function *function, const tt_terms *arguments,
                                const tt_store *store)
{
    tt_context *context = general_context(flow, function, arguments, store, NULL);
    if (context->summary->stage == TT_UNSOLVED && !context->detached)
        TT_PUSH(flow->arena, flow->waiting, context);
    context->detached = true;
    return context;
}

static bool is_passed(const tt_call *call, const tt_function *function, const tt_term *term, uint64_t mark)
{
    const tt_term *subject = tt_tested(term);
    TT_EACH (argument, call->arguments)
        if (tt_tested(*argument) == subject)
            return true;
    if (!tt_is_marked(term, mark) && !tt_is_shared(term->origin))
        return false;
    while (subject->kind == TT_TERM_OPERATION)
        subject = subject->base;
    TT_EACH (binding, call->store->bindings)
        if (binding->value == subject && tt_is_marked(binding->location, mark))
            return true;
    const tt_field *field = tt_term_field(subject);
    return !field || tt_may_read(call->solver->flow, function, field);
}

static int compare_facts(const void *left, const void *right)
{
    uint32_t first = ((const tt_fact *)left)->term->id;
    uint32_t second = ((const tt_fact *)right)->term->id;
    return (first > second) - (first < second);
}

/* The part of the caller's store that the callee can see. */
static tt_store projection(const tt_call *call, const tt_function *function)
{
    tt_arena *arena = call->solver->arena;
    uint64_t mark = tt_mark_reachable(call->solver->flow, call->store, &call->arguments, true);
    tt_store entry = {0};
    TT_EACH (binding, call->store->bindings)
        if (tt_is_marked(binding->location, mark))
            TT_PUSH(arena, entry.bindings, *binding);
    TT_EACH (fact, call->store->facts)
        if (is_passed(call, function, fact->term, mark))
            TT_PUSH(arena, entry.facts, *fact);
    TT_SORT(entry.facts, compare_facts);
    return entry;
}

tt_context *tt_context_for(bool *widened, const tt_call *call, const tt_function *function)
{
    tt_flow *flow = call->solver->flow;
    tt_function_facts *facts = tt_facts_of(flow, function);
    /* A recursive call would have the variables of its caller. */
    *widened = facts->active > 0;
    if (*widened)
        return general_context(flow, function, &call->arguments, call->store, call->solver->context);
    tt_store entry = projection(call, function);
    tt_context *known = *slot_of(flow, function, &call->arguments, &entry);
    if (!known && facts->contexts >= TT_BUDGET_CONTEXTS) {
        flow->spare_nodes -= (int64_t)(function->body->nodes.count + entry.bindings.count);
        *widened = flow->spare_nodes < 0;
    }
    if (*widened)
        return general_context(flow, function, &call->arguments, call->store, NULL);
    TT_EACH (argument, call->arguments)
        *widened |= (*argument)->vague && (*argument)->origin != flow->unknown;
    return known ? known : tt_context_of(flow, function, &call->arguments, &entry);
}

const tt_term *tt_return_slot(tt_flow *flow, const tt_function *function)
{
    return tt_intern(flow, (tt_term){.kind = TT_TERM_TEMPORARY, .identity = function});
}

const tt_term *tt_exit_result(tt_solver *solver, const tt_store *store)
{
    bool has_value =
        tt_bound(store, solver->returned) && !tt_type_is(solver->context->function->type->target, TT_TYPE_VOID);
    return has_value ? tt_read_whole(solver, store, solver->returned) : NULL;
}

/* Exits of one class are joined: a visit's result counts only by whether it is zero. */
static const tt_term *class_of(tt_solver *solver, const tt_store *store)
{
    const tt_term *result = tt_exit_result(solver, store);
    if (!result || !tt_is_status(result))
        return result;
    tt_nullness nullness = tt_nullness_of(tt_range_of(store, result));
    return nullness == TT_ZERO ? solver->flow->zero
                               : tt_intern(solver->flow, (tt_term){.kind = TT_TERM_STATUS, .number = nullness});
}

static tt_nullness nullness_of_exit(tt_solver *solver, const tt_store *store)
{
    const tt_term *result = tt_exit_result(solver, store);
    return result ? tt_nullness_of(tt_range_of(store, result)) : TT_MAYBE_ZERO;
}

/* Whether it is a fixed part of the object or of a variable. */
static bool is_fixed(const tt_term *location)
{
    bool named = location->origin->kind == TT_TERM_SELF || location->origin->kind == TT_TERM_VARIABLE;
    for (; named && location; location = location->base)
        named = location->kind != TT_TERM_ELEMENT || location->index->kind == TT_TERM_CONSTANT;
    return named;
}

/* Of many writes, only those to fixed locations are kept, and those that change what the caller knows. */
static void forget_writes(tt_solver *solver, tt_store *store)
{
    struct tt_summary *summary = solver->context->summary;
    size_t before = store->bindings.count;
    if (before <= summary->entry->bindings.count + TT_BUDGET_BINDINGS)
        return;
    TT_KEEP(binding, store->bindings,
            tt_term_is_local(binding->location) || is_fixed(binding->location) ||
                tt_bound(summary->entry, binding->location));
    if (store->bindings.count == before)
        return;
    summary->clobbers = true;
    TT_KEEP(fact, store->facts, !tt_term_source(tt_tested(fact->term)));
}

void tt_add_exit(tt_solver *solver, tt_store *store, bool thrown)
{
    if (!thrown && !tt_bound(store, solver->returned)) {
        tt_emit(solver, store, (tt_event){.kind = TT_EVENT_RETURN});
        tt_write(solver, store, solver->returned, solver->flow->zero);
    }
    tt_prune(solver, store, UINT32_MAX, NULL);
    forget_writes(solver, store);
    struct tt_summary *summary = solver->context->summary;
    tt_exit *similar = NULL;
    int likeness = 0;
    TT_EACH (exit, summary->exits) {
        int alike = 1 + (nullness_of_exit(solver, exit->store) == nullness_of_exit(solver, store));
        alike += thrown || (alike == 2 && class_of(solver, exit->store) == class_of(solver, store)) ? 2 : 0;
        if (exit->thrown == thrown && alike > likeness) {
            similar = exit;
            likeness = alike;
        }
    }
    if (similar && (likeness > 2 || summary->exits.count >= TT_BUDGET_STATES)) {
        tt_join(solver, similar->store, store, solver->context);
        forget_writes(solver, similar->store);
    } else {
        TT_PUSH(solver->flow->arena, summary->exits, (tt_exit){.store = store, .thrown = thrown});
    }
}

static bool is_callees(const tt_context *callee, const tt_term *origin)
{
    if (origin->kind == TT_TERM_TEMPORARY)
        return origin->node ? origin->node->body == callee->function->body : origin->identity == callee->function;
    return origin->kind == TT_TERM_VARIABLE && origin->variable->function == callee->function &&
           !(origin->variable->flags & TT_VARIABLE_STATIC);
}

/* A value that the callee made is a new one at each call, so what the caller still has of it gets another name. */
static void retire(const tt_call *call, tt_store *store, const tt_term *value, uint64_t passed)
{
    const tt_term *origin = value ? value->origin : NULL;
    bool made = tt_term_is(origin, TT_TERM_RESULT) || tt_term_is(origin, TT_TERM_MERGED) ||
                tt_term_is(origin, TT_TERM_PARAMETER);
    if (!made || tt_is_marked(origin, passed))
        return;
    tt_term earlier = {.kind = TT_TERM_MERGED, .base = origin->base, .identity = call->node};
    TT_KEEP(fact, store->facts, fact->term->origin != origin);
    TT_KEEP(binding, store->bindings, binding->location->origin != origin);
    TT_EACH (binding, store->bindings) {
        earlier.index = binding->location;
        if (binding->value->origin == origin)
            binding->value = tt_intern(call->solver->flow, earlier);
    }
    TT_EACH (operand, store->operands)
        if (operand->term->origin == origin && operand->node->parent != call->node && !tt_is_location(operand->term))
            operand->term = tt_result_of(call->solver, operand->node, origin->base, 0);
}

static void clobber_arguments(const tt_call *call, tt_store *store)
{
    TT_EACH (argument, call->arguments)
        tt_clobber(call->solver, store, *argument, call->node);
    tt_clobber(call->solver, store, NULL, call->node);
}

/* False when the caller knows that this exit is not taken. */
static bool take_over(const tt_call *call, tt_store *store, const tt_context *callee, const tt_exit *exit)
{
    tt_solver *solver = call->solver;
    uint64_t passed = tt_mark_reachable(solver->flow, store, &call->arguments, true);
    TT_EACH (binding, exit->store->bindings)
        retire(call, store, binding->value, passed);
    if (callee->summary->clobbers) {
        TT_KEEP(fact, store->facts, !tt_term_source(tt_tested(fact->term)) || !tt_is_marked(fact->term, passed));
        solver->context->summary->clobbers = true;
    }
    /* A location comes before its parts. */
    TT_EACH (binding, exit->store->bindings)
        if (tt_bound(store, binding->location) != binding->value)
            tt_write(solver, store, binding->location, binding->value);
    TT_EACH (fact, exit->store->facts) {
        bool seen = tt_is_marked(fact->term, passed) || tt_is_shared(fact->term->origin);
        TT_EACH (binding, exit->store->bindings)
            seen = seen || binding->value->origin == fact->term->origin;
        if (seen && !tt_is_status(fact->term) && !tt_constrain(solver, store, fact->term, fact->range) &&
            !callee->summary->clobbers && tt_is_marked(fact->term, passed))
            return false;
    }
    return true;
}

static const tt_term *result_in_caller(const tt_call *call, tt_store *store, const tt_exit *exit, bool general)
{
    tt_solver *solver = call->solver;
    const tt_term *result = exit->result;
    /* A helper may report a visit's failure by a constant of its own. */
    bool status = tt_is_status(result) ||
                  (tt_term_is(result, TT_TERM_CONSTANT) && result->number < 0 && call->event.callee->visits);
    if (!result || (result->kind == TT_TERM_CONSTANT && !status))
        return result;
    if (!status && !general && tt_type_is(call->node->type, TT_TYPE_RECORD) && !(call->node->flags & TT_NODE_LVALUE)) {
        tt_write(solver, store, tt_temporary(solver->flow, call->node), result);
        return tt_read_whole(solver, store, tt_temporary(solver->flow, call->node));
    }
    if (!status && !general)
        return result;
    const tt_term *own =
        status && tt_type_is(call->node->type, TT_TYPE_INTEGER)
            ? tt_status_of(solver, call->node)
            : tt_result_of(solver, call->node, call->arguments.count ? call->arguments.items[0] : NULL, 0);
    TT_KEEP(fact, store->facts, fact->term->origin != own);
    tt_constrain(solver, store, own, tt_range_of(exit->store, result));
    return own;
}

static bool knows_arguments(const tt_call *call, const tt_context *callee)
{
    for (size_t i = 0; i < callee->arguments.count && i < call->arguments.count; i++)
        if (callee->arguments.items[i] != call->arguments.items[i] && !call->arguments.items[i]->vague)
            return false;
    return true;
}

static void leave(const tt_call *call, const tt_context *callee, const tt_exit *exit)
{
    tt_solver *solver = call->solver;
    tt_store *store = tt_store_copy(solver->arena, call->store);
    bool general =
        call->event.widened && (!knows_arguments(call, callee) || tt_facts_of(solver->flow, callee->function)->active);
    if (general)
        clobber_arguments(call, store);
    else if (!take_over(call, store, callee, exit))
        return;
    tt_event event = call->event;
    event.kind = TT_EVENT_LEAVE;
    event.result = result_in_caller(call, store, exit, general);
    event.object = event.result;
    if (!general)
        TT_KEEP(binding, store->bindings, !is_callees(callee, binding->location->origin));
    forget_writes(solver, store);
    tt_emit(solver, store, event);
    store->vertex->exit = (uint32_t)(exit - callee->summary->exits.items) + 1;
    if (exit->thrown)
        tt_throw(solver, store, call->node);
    else
        tt_yield_result(call, store, event.result);
}

void tt_enter(tt_call *call, const tt_context *callee)
{
    call->event.kind = TT_EVENT_ENTER;
    call->event.callee = callee;
    tt_emit(call->solver, call->store, call->event);
    tt_vertex *entered = call->store->vertex;
    TT_EACH (exit, callee->summary->exits)
        leave(call, callee, exit);
    if (!entered->successors.count && callee->summary->start->doomed)
        tt_abort(call->solver, call->store, call->node);
    else if (!entered->successors.count)
        entered->ends = TT_END_NORMAL;
}
