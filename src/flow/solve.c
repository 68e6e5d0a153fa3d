/* Runs a context's blocks in reverse postorder until no store is left waiting. A call of a context that is not solved
 * yet suspends its caller, so a chain of calls may be of any length. */
#include "internal.h"

static void arrive(tt_solver *solver, tt_store *store, const tt_block *block)
{
    tt_prune(solver, store, block->index, NULL);
    tt_stores *waiting = &solver->arrived[block->index];
    if (solver->shape->is_head[block->index] && block->index <= solver->block->index) {
        store = tt_widen(solver, block, store, true);
        waiting = &solver->returning[block->index];
        if (store)
            TT_PUSH(solver->arena, *waiting, store);
    } else if (block == solver->body->exit) {
        tt_add_exit(solver, store, false);
        return;
    } else {
        tt_gather(solver, waiting, store, block, block->index);
    }
    solver->lowest = block->index < solver->lowest ? block->index : solver->lowest;
}

static void end_path(tt_solver *solver, tt_store *store, uint8_t end)
{
    tt_add_vertex(solver, store->vertex)->ends = end;
}

void tt_abort(tt_solver *solver, tt_store *store, const tt_node *node)
{
    end_path(solver, store, tt_is_asserted(node) ? TT_END_ASSERTION : TT_END_ABORT);
}

void tt_throw(tt_solver *solver, tt_store *store, const tt_node *node)
{
    const tt_function *function = solver->context->function;
    /* A library's handlers undo what it did, after an exception that is reported where it is thrown. */
    if (node->handler && function->origin == TT_FROM_PROJECT) {
        store->operands.count = 0;
        arrive(solver, store, node->handler);
    } else if (node->kind == TT_NODE_THROW && tt_list_matches(TT_LIST_QUIET_THROWERS, function->name)) {
        tt_abort(solver, store, node);
    } else {
        tt_emit(solver, store, (tt_event){.kind = TT_EVENT_THROW, .node = node});
        tt_add_exit(solver, store, true);
    }
}

/* An assertion is taken to hold whatever it tests, and to tell nothing. */
static void branch(tt_solver *solver, tt_store *store, const tt_term *condition, bool holds, const tt_block *next)
{
    const tt_block *block = solver->block;
    const tt_node *node = block->condition ? block->condition : block->subject;
    if (!next)
        return;
    if (tt_is_asserted(node) && !(node->flags & TT_NODE_KNOWN)) {
        arrive(solver, store, next);
        return;
    }
    if (!tt_assume(solver, store, condition, holds))
        return;
    if (condition->kind != TT_TERM_CONSTANT) {
        const tt_term *tested = tt_tested(condition);
        tt_emit(solver, store,
                (tt_event){.kind = TT_EVENT_ASSUME,
                           .node = node,
                           .object = tested,
                           .loop = solver->shape->is_loop_test[block->index]});
        /* No fact is kept about it, but this branch knows. */
        if (tested->vague && tt_truth(solver->flow, tested) == tt_truth(solver->flow, condition))
            store->vertex->event->nullness = holds ? TT_NOT_ZERO : TT_ZERO;
        else if (tested->vague && tt_operation(solver->flow, TT_OP_NOT, tested, NULL, NULL) == condition)
            store->vertex->event->nullness = holds ? TT_ZERO : TT_NOT_ZERO;
    }
    arrive(solver, store, next);
}

/* The last successor is the default, unless the cases leave none. */
static void leave_switch(tt_solver *solver, tt_store *store)
{
    const tt_block *block = solver->block;
    const tt_term *subject = tt_value_of(solver, store, block->subject);
    tt_store *rest = tt_store_copy(solver->arena, store);
    for (size_t i = 0; rest && i < block->successors.count; i++) {
        const tt_block *next = block->successors.items[i];
        bool last = i + 1 == block->successors.count;
        if (last || !next->label) {
            arrive(solver, tt_store_copy(solver->arena, last ? rest : store), next);
            continue;
        }
        const tt_term *equal =
            tt_operation(solver->flow, TT_OP_EQUAL, subject, tt_value_of(solver, store, next->label), NULL);
        branch(solver, tt_store_copy(solver->arena, store), equal, true, next);
        if (!tt_assume(solver, rest, equal, false))
            rest = NULL;
    }
}

static void leave_block(tt_solver *solver, tt_store *store)
{
    const tt_block *block = solver->block;
    if (block->condition) {
        const tt_term *condition = tt_value_of(solver, store, block->condition);
        branch(solver, tt_store_copy(solver->arena, store), condition, true, block->successors.items[0]);
        branch(solver, store, condition, false, block->successors.items[1]);
    } else if (block->subject) {
        leave_switch(solver, store);
    } else if (!block->successors.count) {
        end_path(solver, store, TT_END_NORMAL);
    } else {
        for (size_t i = 0; i < block->successors.count; i++) {
            bool last = i + 1 == block->successors.count;
            arrive(solver, last ? store : tt_store_copy(solver->arena, store), block->successors.items[i]);
        }
    }
}

/* Moves to the first block where a store waits. False when there is none. */
static bool next_block(tt_solver *solver)
{
    for (solver->before.count = 0; !solver->before.count; solver->lowest++) {
        if (solver->lowest == solver->body->blocks.count)
            return false;
        const tt_block *block = solver->block = solver->body->blocks.items[solver->lowest];
        TT_EACH (store, solver->returning[block->index])
            TT_PUSH(solver->arena, solver->before, *store);
        TT_EACH (each, solver->arrived[block->index]) {
            tt_store *store = solver->shape->is_head[block->index] ? tt_widen(solver, block, *each, false) : *each;
            if (store)
                TT_PUSH(solver->arena, solver->before, store);
        }
        solver->arrived[block->index].count = solver->returning[block->index].count = 0;
    }
    solver->position = solver->next = 0;
    return true;
}

static void next_node(tt_solver *solver, const tt_node *node)
{
    solver->before.count = 0;
    TT_EACH (store, solver->after) {
        if (solver->after.count > TT_BUDGET_STATES)
            tt_gather(solver, &solver->before, *store, node, node->block->index);
        else
            TT_PUSH(solver->arena, solver->before, *store);
    }
    solver->after.count = solver->next = 0;
    solver->position++;
}

/* False when it is suspended. */
static bool run_block(tt_solver *solver)
{
    const tt_nodes *nodes = &solver->block->nodes;
    while (solver->position < nodes->count) {
        const tt_node *node = nodes->items[solver->position];
        for (; solver->next < solver->before.count; solver->next++) {
            solver->steps--;
            solver->flow->spare_steps--;
            tt_evaluate(solver, solver->before.items[solver->next], node);
            if (solver->wanted)
                return false;
        }
        next_node(solver, node);
    }
    TT_EACH (store, solver->before)
        leave_block(solver, *store);
    return true;
}

static int64_t allowed_steps(const tt_flow *flow)
{
    if (flow->effort == TT_FOR_TRAVERSAL)
        return INT64_MAX;
    return flow->effort == TT_FOR_SLOT ? flow->slot_steps : flow->entry_steps;
}

static tt_solver *start(tt_flow *flow, tt_context *context)
{
    tt_arena *arena = tt_arena_new();
    const tt_body *body = context->function->body;
    tt_solver *solver = TT_NEW(arena, tt_solver);
    *solver = (tt_solver){.flow = flow,
                          .arena = arena,
                          .context = context,
                          .body = body,
                          .shape = tt_shape_of(flow, context->function),
                          .arrived = TT_ARRAY(arena, tt_stores, body->blocks.count),
                          .returning = TT_ARRAY(arena, tt_stores, body->blocks.count),
                          .seen = TT_ARRAY(arena, tt_stores, body->blocks.count),
                          .returned = tt_return_slot(flow, context->function),
                          .steps = (int64_t)(body->nodes.count + body->blocks.count) * TT_BUDGET_PASSES};
    /* One body may take a few times what its entry is allowed. */
    if (flow->effort != TT_FOR_TRAVERSAL && solver->steps > 4 * flow->allowed_steps)
        solver->steps = 4 * flow->allowed_steps;
    context->summary->stage = TT_SOLVING;
    tt_facts_of(flow, context->function)->active++;
    tt_store *store = tt_store_copy(arena, context->summary->entry);
    store->vertex = context->summary->start = tt_add_vertex(solver, NULL);
    for (size_t i = 0; i < body->parameters.count; i++)
        tt_write(solver, store, tt_variable_location(flow, body->parameters.items[i]), context->arguments.items[i]);
    TT_PUSH(arena, solver->arrived[0], store);
    next_block(solver);
    return solver;
}

static void finish(tt_solver *solver)
{
    tt_context *context = solver->context;
    context->incomplete = solver->steps < 0;
    for (size_t i = 0; i < context->summary->exits.count; i++) {
        tt_exit *exit = &context->summary->exits.items[i];
        tt_vertex *vertex = tt_add_vertex(solver, exit->store->vertex);
        vertex->exit = (uint16_t)(i + 1);
        vertex->ends = TT_END_NORMAL;
        exit->result = exit->thrown ? NULL : tt_exit_result(solver, exit->store);
        exit->store = tt_store_copy(solver->flow->arena, exit->store);
    }
    if (context->incomplete)
        TT_EACH (vertex, solver->vertices)
            (*vertex)->ends = TT_END_NORMAL;
    tt_finish_graph(solver);
    context->summary->stage = TT_SOLVED;
    tt_facts_of(solver->flow, context->function)->active--;
    tt_arena_free(solver->arena);
}

void tt_solve(tt_flow *flow, tt_context *context, tt_effort effort)
{
    flow->effort = effort;
    tt_arena *scratch = tt_arena_new();
    TT_VEC(tt_solver *) stack = {0};
    flow->spare_nodes = TT_BUDGET_NODES;
    flow->spare_steps = flow->allowed_steps = allowed_steps(flow);
    while (context || stack.count || (flow->waiting.count && flow->effort == TT_FOR_TRAVERSAL)) {
        if (!context && !stack.count)
            context = flow->waiting.items[--flow->waiting.count];
        if (context && context->summary->stage == TT_UNSOLVED)
            TT_PUSH(scratch, stack, start(flow, context));
        context = NULL;
        tt_solver *solver = stack.count ? stack.items[stack.count - 1] : NULL;
        if (solver && !run_block(solver)) {
            context = solver->wanted;
            solver->wanted = NULL;
        } else if (solver && (solver->steps < 0 || !next_block(solver))) {
            finish(solver);
            stack.count--;
        }
    }
    flow->waiting.count = 0;
    tt_arena_free(scratch);
}
