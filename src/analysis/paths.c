/* Which blocks count: those that can run, given the constants that a function is passed, and that are not merely
 * on the way to an abort. */
#include "internal.h"

#include <string.h>

enum { DEEPEST_WRAPPER = 4 };

static const tt_node *last_call(const tt_block *block)
{
    const tt_node *last = block->nodes.count ? block->nodes.items[block->nodes.count - 1] : NULL;
    return tt_node_is(last, TT_NODE_CALL, TT_OP_NONE) ? last : NULL;
}

static bool throws_quietly(const tt_function *function)
{
    for (const char *const *pattern = tt_list(TT_LIST_QUIET_THROWERS); function && *pattern; pattern++)
        if (tt_glob(*pattern, function->name))
            return true;
    return false;
}

static const bool *doomed_blocks(tt_arena *arena, const tt_body *body, const tt_blocks *predecessors,
                                 bool into_callees);

static tt_blocks *predecessors_of(tt_arena *arena, const tt_body *body)
{
    tt_blocks *predecessors = TT_ARRAY(arena, tt_blocks, body->blocks.count);
    TT_EACH (block, body->blocks)
        TT_EACH (next, (*block)->successors)
            if (*next)
                TT_PUSH(arena, predecessors[(*next)->index], *block);
    return predecessors;
}

/* The call that a body with no branches ends in, or NULL. */
static const tt_node *wrapped_call(const tt_body *body)
{
    enum { ENTRY_BODY_EXIT = 3 };
    return body->blocks.count == ENTRY_BODY_EXIT ? last_call(body->blocks.items[1]) : NULL;
}

/* The body that a call runs and that never returns, past any wrappers; NULL if there is none. A complete caller has
 * its callees lowered, so the answer does not depend on what else is. */
static const tt_body *endless_body(const tt_node *call)
{
    for (int depth = 0; call && depth < DEEPEST_WRAPPER; depth++) {
        const tt_body *body = call->function && !(call->flags & TT_NODE_VIRTUAL) ? call->function->body : NULL;
        if (!body || !body->exit)
            return body;
        call = wrapped_call(body);
        call = call && !tt_judge(call).api ? call : NULL;
    }
    return NULL;
}

/* NOLINTBEGIN(misc-no-recursion): one level of callees is looked into */

/* A function that does not return may throw instead, which is no abort. */
static bool call_is_fatal(tt_arena *arena, const tt_node *call, bool into_callees)
{
    const tt_function *callee = call->function;
    bool ends_block = call->block->flags & TT_BLOCK_NO_RETURN && call == last_call(call->block);
    const tt_api *api = tt_judge(call).api;
    if (api)
        return api->verdict == TT_API_FATAL || (ends_block && api->verdict != TT_API_UNSAFE);
    if (ends_block && (!callee || !(callee->flags & TT_FUNCTION_CXX) || throws_quietly(callee)))
        return true;
    const tt_body *endless = into_callees ? endless_body(call) : NULL;
    return endless && doomed_blocks(arena, endless, predecessors_of(arena, endless), false)[0];
}

static bool block_is_fatal(tt_arena *arena, const tt_body *body, const tt_block *block, bool into_callees)
{
    TT_EACH (node, block->nodes) {
        if ((*node)->kind == TT_NODE_CALL && call_is_fatal(arena, *node, into_callees))
            return true;
        if ((*node)->kind == TT_NODE_THROW && throws_quietly(body->function))
            return true;
    }
    return false;
}

/* Marks the blocks that lead to a marked one without passing a `barrier`. */
static void spread_back(tt_arena *arena, const tt_body *body, const tt_blocks *predecessors, bool *marked,
                        const bool *barrier)
{
    tt_blocks work = {0};
    TT_EACH (block, body->blocks)
        if (marked[(*block)->index])
            TT_PUSH(arena, work, *block);
    while (work.count) {
        const tt_block *block = work.items[--work.count];
        TT_EACH (before, predecessors[block->index]) {
            if (!marked[(*before)->index] && !(barrier && barrier[(*before)->index])) {
                marked[(*before)->index] = true;
                TT_PUSH(arena, work, *before);
            }
        }
    }
}

static const bool *doomed_blocks(tt_arena *arena, const tt_body *body, const tt_blocks *predecessors, bool into_callees)
{
    bool *doomed = TT_ARRAY(arena, bool, body->blocks.count);
    bool *escapes = TT_ARRAY(arena, bool, body->blocks.count);
    TT_EACH (block, body->blocks) {
        doomed[(*block)->index] = block_is_fatal(arena, body, *block, into_callees);
        escapes[(*block)->index] = !doomed[(*block)->index] && !(*block)->successors.count;
    }
    spread_back(arena, body, predecessors, escapes, doomed);
    spread_back(arena, body, predecessors, doomed, escapes);
    return doomed;
}

/* NOLINTEND(misc-no-recursion) */

const tt_paths *tt_paths_of(tt_program *program, const tt_body *body)
{
    tt_paths *paths = tt_attached(program, &program->walk->paths, body, sizeof *paths);
    if (!paths->predecessors) {
        paths->predecessors = predecessors_of(program->arena, body);
        paths->doomed = doomed_blocks(program->arena, body, paths->predecessors, true);
    }
    return paths;
}

static bool takes_reference(const tt_node *call)
{
    for (size_t i = 0; i < call->operands.count; i++)
        if (tt_type_is(tt_parameter_type(call, i), TT_TYPE_REFERENCE))
            return true;
    return false;
}

static bool may_change(const tt_node *node, const tt_variable *variable)
{
    bool writes = node->kind == TT_NODE_ASSIGN || tt_node_is(node, TT_NODE_UNARY, TT_OP_ADDRESS) ||
                  tt_node_is(node, TT_NODE_UNARY, TT_OP_INCREMENT) ||
                  tt_node_is(node, TT_NODE_UNARY, TT_OP_DECREMENT) ||
                  (node->kind == TT_NODE_DECLARE && node->variable->flags & TT_VARIABLE_REFERENCE);
    bool binds = node->kind == TT_NODE_FUNCTION || (node->function && takes_reference(node));
    for (size_t i = 0; i < (binds ? node->operands.count : writes); i++)
        if (tt_node_is(tt_operand(node, i), TT_NODE_VARIABLE, TT_OP_NONE) && tt_operand(node, i)->variable == variable)
            return true;
    return false;
}

bool tt_parameter_is_fixed(tt_program *program, const tt_variable *parameter)
{
    enum { UNASKED, FIXED, CHANGES } *answer = tt_attached(program, &program->walk->fixed, parameter, sizeof *answer);
    if (*answer == UNASKED && parameter->function && parameter->function->body) {
        *answer = FIXED;
        TT_EACH (node, parameter->function->body->nodes)
            if (may_change(*node, parameter))
                *answer = CHANGES;
    }
    return *answer == FIXED;
}

const tt_node *tt_constant_of(const tt_reach *reach, const tt_node *node)
{
    if (!node || node->flags & TT_NODE_KNOWN)
        return node;
    if (!reach || node->kind != TT_NODE_VARIABLE || node->variable->function != reach->function)
        return NULL;
    int position = tt_parameter_index(node->variable);
    const tt_values *bound = position < 0 ? NULL : &reach->bindings[position];
    return bound && bound->count && bound->items[0].kind == TT_VALUE_CONSTANT ? bound->items[0].node : NULL;
}

typedef enum { IS_FALSE, IS_TRUE, IS_OPEN } truth;

/* Whether the node is the collector's `visit`, which is never NULL. */
static bool is_visit(tt_program *program, const tt_reach *reach, const tt_node *node)
{
    if (!tt_node_is(node, TT_NODE_VARIABLE, TT_OP_NONE) || node->variable->function != reach->function)
        return false;
    int position = tt_parameter_index(node->variable);
    const tt_values *bound = position < 0 ? NULL : &reach->bindings[position];
    return bound && bound->count == 1 && bound->items[0].kind == TT_VALUE_VISIT &&
           tt_parameter_is_fixed(program, node->variable);
}

/* The value of a constant, or of one masked with another. Negative when it is, or is unknown. */
static int64_t natural_of(const tt_reach *reach, const tt_node *node)
{
    bool masked = tt_node_is(node, TT_NODE_BINARY, TT_OP_AND);
    const tt_node *left = tt_constant_of(reach, masked ? tt_operand(node, 0) : node);
    const tt_node *right = masked ? tt_constant_of(reach, tt_operand(node, 1)) : left;
    return left && right ? left->value & right->value : -1;
}

/* Only what holds for any integer type: the IR has no conversions. */
static truth compare(tt_program *program, const tt_reach *reach, const tt_node *test)
{
    int64_t left = natural_of(reach, tt_operand(test, 0));
    int64_t right = natural_of(reach, tt_operand(test, 1));
    bool equality = test->op == TT_OP_EQUAL || test->op == TT_OP_NOT_EQUAL;
    if (equality && (!left || !right) && is_visit(program, reach, tt_operand(test, left ? 0 : 1)))
        return test->op == TT_OP_EQUAL ? IS_FALSE : IS_TRUE;
    if (left < 0 || right < 0)
        return IS_OPEN;
    int order = (left > right) - (left < right);
    const struct {
        tt_operator op;
        bool holds;
    } results[] = {{TT_OP_EQUAL, order == 0},       {TT_OP_NOT_EQUAL, order != 0}, {TT_OP_LESS, order < 0},
                   {TT_OP_LESS_EQUAL, order <= 0},  {TT_OP_GREATER, order > 0},    {TT_OP_GREATER_EQUAL, order >= 0},
                   {TT_OP_AND, (left & right) != 0}};
    for (size_t i = 0; i < TT_COUNT(results); i++)
        if (results[i].op == test->op)
            return results[i].holds ? IS_TRUE : IS_FALSE;
    return IS_OPEN;
}

static truth evaluate(tt_program *program, const tt_reach *reach, const tt_node *test)
{
    bool negated = false;
    for (;; test = tt_operand(test, 0)) {
        const tt_api *api =
            tt_node_is(test, TT_NODE_CALL, TT_OP_NONE) && test->function ? tt_function_api(test->function) : NULL;
        if (tt_node_is(test, TT_NODE_UNARY, TT_OP_NOT))
            negated = !negated;
        else if (!api || !(api->traits & TT_TRAIT_RETURNS_ARG))
            break;
    }
    const tt_node *constant = tt_constant_of(reach, test);
    truth result = tt_node_is(test, TT_NODE_BINARY, TT_OP_NONE) ? compare(program, reach, test) : IS_OPEN;
    if (constant)
        result = constant->value ? IS_TRUE : IS_FALSE;
    else if (is_visit(program, reach, test))
        result = IS_TRUE;
    if (result == IS_OPEN)
        return result;
    return (result == IS_TRUE) != negated ? IS_TRUE : IS_FALSE;
}

/* The only successor that a constant lets a block take, or -1. */
static ptrdiff_t forced_successor(tt_program *program, const tt_reach *reach, const tt_block *block)
{
    truth known = block->condition ? evaluate(program, reach, block->condition) : IS_OPEN;
    if (known != IS_OPEN)
        return known == IS_TRUE ? 0 : 1;
    const tt_node *subject = tt_constant_of(reach, block->subject);
    if (!subject)
        return -1;
    /* A range of cases has no label either. */
    size_t unlabelled = 0;
    ptrdiff_t otherwise = -1;
    TT_EACH (next, block->successors) {
        const tt_node *label = *next ? (*next)->label : NULL;
        if (label && label->value == subject->value)
            return next - block->successors.items;
        if (!label || !(label->flags & TT_NODE_KNOWN)) {
            unlabelled++;
            otherwise = next - block->successors.items;
        }
    }
    return unlabelled == 1 && subject->value >= 0 ? otherwise : -1;
}

const bool *tt_live_blocks(tt_program *program, const tt_reach *reach)
{
    const tt_body *body = reach->function->body;
    const bool *doomed = tt_paths_of(program, body)->doomed;
    /* A library's handlers undo what it did, after an exception that is reported where it is thrown. */
    unsigned skipped = reach->function->origin == TT_FROM_PROJECT ? 0 : TT_BLOCK_HANDLER;
    bool *live = TT_ARRAY(program->arena, bool, body->blocks.count);
    tt_blocks work = {0};
    live[0] = !doomed[0];
    if (live[0])
        TT_PUSH(program->arena, work, body->blocks.items[0]);
    while (work.count) {
        const tt_block *block = work.items[--work.count];
        ptrdiff_t only = forced_successor(program, reach, block);
        TT_EACH (next, block->successors) {
            if (!*next || live[(*next)->index] || doomed[(*next)->index] || (*next)->flags & skipped ||
                (only >= 0 && next != block->successors.items + only))
                continue;
            live[(*next)->index] = true;
            TT_PUSH(program->arena, work, *next);
        }
    }
    return live;
}
