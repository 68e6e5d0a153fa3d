/* Which visits of a function happen together. Paths on which a visit has asked to stop do not count, and neither
 * does the test that skips a visit of NULL. */
#include "facts.h"

enum { LONGEST_GUARD = 16, LONGEST_SEARCH = 1 << 16 };

const tt_block *tt_guard_of(tt_program *program, const tt_node *call, const tt_object *object)
{
    const tt_blocks *predecessors = tt_paths_of(program, call->body)->predecessors;
    const tt_block *guard = call->block;
    const tt_block *block = guard;
    for (int i = 0; i < LONGEST_GUARD && predecessors[block->index].count == 1; i++) {
        const tt_block *before = predecessors[block->index].items[0];
        bool negated = false;
        const tt_node *tested = tt_tested(&negated, before->condition);
        if (tested && before->successors.items[negated] == block && tt_object_of(program, tested) == object)
            guard = before;
        else if (before->successors.count > 1)
            break;
        block = before;
    }
    return guard;
}

static bool is_visit_result(tt_program *program, const tt_reach *reach, const tt_node *node)
{
    if (tt_node_is(node, TT_NODE_VARIABLE, TT_OP_NONE))
        node = tt_writes_seen(program, node).last;
    if (tt_node_is(node, TT_NODE_ASSIGN, TT_OP_NONE) || tt_node_is(node, TT_NODE_DECLARE, TT_OP_NONE))
        node = tt_stored_value(node);
    const tt_call *call = tt_call_at(program, reach, node);
    return call && call->yields;
}

/* The successor, unless it is dead or is entered because a visit has asked to stop. */
static const tt_block *successor(tt_program *program, const tt_reach *reach, const tt_block *block, size_t position)
{
    const tt_block *next = block->successors.items[position];
    if (!next || !reach->live[next->index] || next->flags & TT_BLOCK_HANDLER)
        return NULL;
    bool negated = false;
    const tt_node *tested = tt_tested(&negated, block->condition);
    if (tt_node_is(tested, TT_NODE_BINARY, TT_OP_LESS) || tt_node_is(tested, TT_NODE_BINARY, TT_OP_GREATER))
        tested = tt_operand(tested, 0);
    return tested && position == negated && is_visit_result(program, reach, tested) ? NULL : next;
}

/* In reverse postorder, a path from the entry to the exit runs through every block that no edge leaps over. */
const bool *tt_unavoidable_blocks(tt_program *program, const tt_reach *reach)
{
    const tt_body *body = reach->function->body;
    bool *unavoidable = TT_ARRAY(program->arena, bool, body->blocks.count);
    bool *entered = TT_ARRAY(program->arena, bool, body->blocks.count);
    uint32_t furthest = 0;
    entered[0] = true;
    for (uint32_t i = 0; body->exit && i < body->exit->index; i++) {
        const tt_block *block = body->blocks.items[i];
        unavoidable[i] = entered[i] && furthest <= i;
        for (size_t side = 0; entered[i] && side < block->successors.count; side++) {
            const tt_block *next = successor(program, reach, block, side);
            if (next) {
                entered[next->index] = true;
                furthest = next->index > furthest ? next->index : furthest;
            }
        }
    }
    return unavoidable;
}

typedef struct {
    const tt_block *from, *to, *avoided;
    bool loops_count; /* A way back to an earlier block is as good as one to `to`. */
} question;

typedef enum { NO_PATH, A_PATH, TOO_FAR } answer;

static answer find_path(tt_program *program, const tt_reach *reach, question asked)
{
    tt_arena *scratch = tt_arena_new();
    TT_VEC(const tt_block *) work = {0};
    tt_map seen = {0};
    answer found = NO_PATH;
    if (asked.from != asked.avoided)
        TT_PUSH(scratch, work, asked.from);
    for (size_t i = 0; i < work.count && found == NO_PATH; i++) {
        const tt_block *block = work.items[i];
        if (block == asked.to || i == LONGEST_SEARCH)
            found = block == asked.to ? A_PATH : TOO_FAR;
        for (size_t side = 0; side < block->successors.count; side++) {
            const tt_block *next = successor(program, reach, block, side);
            if (!next || next == asked.avoided)
                continue;
            if (next->index <= block->index && asked.loops_count)
                found = A_PATH;
            void **mark = tt_map_slot(scratch, &seen, &next->index, sizeof next->index);
            if (!*mark && next->index > block->index && next->index <= asked.to->index)
                TT_PUSH(scratch, work, next);
            *mark = scratch;
        }
    }
    tt_arena_free(scratch);
    return found;
}

bool tt_visits_coincide(tt_program *program, const tt_reach *reach, const tt_visit *first, const tt_visit *second)
{
    const tt_body *body = reach->function->body;
    if (!first->certain || !second->certain ||
        find_path(program, reach, (question){first->node->block, second->node->block}) != A_PATH)
        return false;
    return find_path(program, reach, (question){body->blocks.items[0], second->node->block, first->guard}) == NO_PATH ||
           (body->exit &&
            find_path(program, reach, (question){first->node->block, body->exit, second->guard, true}) == NO_PATH);
}
