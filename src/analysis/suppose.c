/* Runs a function on one supposed value and nothing else: locals and expressions that depend on it are computed,
 * branches that it decides are taken one way, and all others both ways. */
#include "facts.h"

#include <string.h>

enum { LONGEST_CONTEXT = 8 };

typedef struct {
    const tt_supposition *supposition;
    tt_arena *scratch;
    TT_VEC(tt_path) work;
    tt_map seen;
} run;

const tt_fact *tt_path_fact(const tt_path *path, const void *holder)
{
    for (uint32_t i = 0; i < path->count; i++)
        if (path->facts[i].holder == holder)
            return &path->facts[i];
    return NULL;
}

static void forget(tt_path *path, const void *holder)
{
    const tt_fact *fact = tt_path_fact(path, holder);
    if (!fact)
        return;
    size_t position = (size_t)(fact - path->facts);
    memmove(&path->facts[position], fact + 1, (--path->count - position) * sizeof *fact);
}

/* A path with no room left is ended before its next node. */
void tt_path_set(tt_path *path, tt_fact fact)
{
    forget(path, fact.holder);
    if (path->count < TT_MOST_FACTS)
        path->facts[path->count++] = fact;
}

static bool depends(const tt_fact *fact)
{
    return fact && fact->kind != TT_FACT_CONSTANT;
}

/* `holder` is NULL when the value is unknown. */
static tt_fact value_of(const tt_path *path, const tt_node *node)
{
    const tt_fact *fact = tt_path_fact(path, node);
    if (fact)
        return *fact;
    return node && node->flags & TT_NODE_KNOWN ? (tt_fact){node, node->value} : (tt_fact){0};
}

static tt_fact computed(tt_fact from, tt_fact other, int64_t value)
{
    return (tt_fact){from.holder, value, depends(&from) || depends(&other) ? TT_FACT_COMPUTED : TT_FACT_CONSTANT};
}

static tt_fact compare(tt_operator test, tt_fact left, tt_fact right)
{
    int order = (left.value > right.value) - (left.value < right.value);
    const struct {
        tt_operator op;
        bool holds;
    } results[] = {{TT_OP_EQUAL, order == 0},      {TT_OP_NOT_EQUAL, order != 0}, {TT_OP_LESS, order < 0},
                   {TT_OP_LESS_EQUAL, order <= 0}, {TT_OP_GREATER, order > 0},    {TT_OP_GREATER_EQUAL, order >= 0}};
    for (size_t i = 0; left.holder && right.holder && i < TT_COUNT(results); i++)
        if (results[i].op == test)
            return computed(left, right, results[i].holds);
    return (tt_fact){0};
}

/* `text` is the operator, also that of a compound assignment. */
static tt_fact combine(tt_operator text, tt_fact left, tt_fact right)
{
    bool either = text == TT_OP_LOGICAL_OR;
    if (text == TT_OP_COMMA || text == TT_OP_ASSIGN)
        return right;
    if (either || text == TT_OP_LOGICAL_AND) {
        if (left.holder && (left.value != 0) == either)
            return computed(left, left, either);
        return left.holder || depends(&right) ? computed(right, left, right.value != 0) : (tt_fact){0};
    }
    if (text != TT_OP_OR && text != TT_OP_ADD)
        return compare(text, left, right);
    /* Results that are gathered stay non-zero. */
    tt_fact gathered = depends(&left) ? left : right;
    return depends(&gathered) && gathered.value ? computed(gathered, gathered, gathered.value) : (tt_fact){0};
}

static tt_fact result_of(const tt_path *path, const tt_node *node)
{
    tt_fact first = value_of(path, tt_operand(node, 0));
    const tt_fact *held = node->kind == TT_NODE_VARIABLE ? tt_path_fact(path, node->variable) : NULL;
    if (held)
        return *held;
    if (tt_node_is(node, TT_NODE_UNARY, TT_OP_NOT))
        return computed(first, first, !first.value);
    if (node->kind == TT_NODE_BINARY || node->kind == TT_NODE_ASSIGN)
        return combine(node->op, first, value_of(path, tt_operand(node, 1)));
    if (node->kind == TT_NODE_CHOICE && first.holder)
        return value_of(path, tt_operand(node, first.value ? 1 : 2));
    if (node->kind == TT_NODE_CHOICE)
        held = tt_path_fact(path, tt_operand(node, 1)) ? tt_path_fact(path, tt_operand(node, 1))
                                                       : tt_path_fact(path, tt_operand(node, 2));
    else if (node->kind == TT_NODE_CALL && path->count)
        held = tt_path_fact(path, tt_returned_operand(node));
    if (node->kind == TT_NODE_DECLARE)
        return first;
    return held ? *held : (tt_fact){0};
}

/* Each constant may double the paths. Those worth it are flags that the supposed value has led to, and a few that
 * start as zero, which its test may leave so. */
static bool is_worth_holding(const tt_path *path, tt_fact value)
{
    if (depends(&value))
        return true;
    return path->decided ? path->count < TT_MOST_FACTS / 2 : !value.value && path->count < TT_MOST_FACTS / 3;
}

static void evaluate(tt_path *path, const tt_node *node)
{
    tt_fact result = node->flags & TT_NODE_KNOWN ? (tt_fact){0} : result_of(path, node);
    TT_EACH (operand, node->operands)
        forget(path, *operand);
    forget(path, node);
    const tt_node *written = node->kind == TT_NODE_DECLARE ? node : NULL;
    if (node->kind == TT_NODE_ASSIGN ||
        (node->kind == TT_NODE_UNARY && (node->op == TT_OP_ADDRESS || tt_written(node))))
        written = tt_operand(node, 0);
    if (written && tt_names_local(written)) {
        forget(path, written->variable);
        if (result.holder && is_worth_holding(path, result))
            tt_path_set(path, (tt_fact){written->variable, result.value, result.kind});
    }
    if (result.holder)
        tt_path_set(path, (tt_fact){node, result.value, result.kind});
}

static bool is_assertion(const tt_block *block)
{
    TT_EACH (node, block->nodes)
        for (const tt_macro *macro = (*node)->place.macro; macro; macro = macro->place.macro)
            for (const char *const *pattern = tt_list(TT_LIST_ASSERTION_MACROS); *pattern; pattern++)
                if (tt_glob(*pattern, macro->name))
                    return true;
    return false;
}

/* The side that a branch takes because the way to the start has made the same test, or -1. */
static int side_from_context(const tt_supposition *supposition, const tt_block *branch)
{
    bool negated = false;
    const tt_node *tested = tt_tested(&negated, branch->condition);
    const tt_blocks *predecessors = tt_paths_of(supposition->program, tested->body)->predecessors;
    const tt_block *block = supposition->start->block;
    for (int i = 0; i < LONGEST_CONTEXT && predecessors[block->index].count == 1; i++) {
        const tt_block *before = predecessors[block->index].items[0];
        bool earlier_negated = false;
        if (before != branch && tt_node_same(tt_tested(&earlier_negated, before->condition), tested))
            return (before->successors.items[0] != block) != (negated != earlier_negated);
        block = before;
    }
    return -1;
}

/* The only side that a path takes at a branch, or -1. */
static int side_taken(const tt_supposition *supposition, tt_path *path)
{
    const tt_block *block = path->block;
    const tt_fact *fact = tt_path_fact(path, block->condition);
    if (!fact)
        return supposition->start ? side_from_context(supposition, block) : -1;
    const tt_block *next = block->successors.items[!fact->value];
    if (next && !supposition->reach->live[next->index] && is_assertion(next))
        return -1;
    path->decided |= depends(fact);
    return !fact->value;
}

static void enter(run *state, tt_path path, const tt_block *block)
{
    if (!block || !state->supposition->reach->live[block->index] || block->flags & TT_BLOCK_HANDLER)
        return;
    path.block = block;
    size_t size = offsetof(tt_path, facts) + path.count * sizeof(tt_fact);
    void **seen = tt_map_slot(state->scratch, &state->seen, &path, size);
    if (!*seen)
        TT_PUSH(state->scratch, state->work, path);
    *seen = state;
}

static void leave(run *state, tt_path path)
{
    const tt_supposition *supposition = state->supposition;
    const tt_block *block = path.block;
    if (depends(tt_path_fact(&path, block->subject)))
        return;
    int side = block->condition ? side_taken(supposition, &path) : -1;
    const tt_node *tested = block->condition ? block->condition : block->subject;
    if (tested && !tt_parent(supposition->program, tested))
        forget(&path, tested);
    for (size_t i = 0; i < block->successors.count; i++)
        if (side < 0 || (size_t)side == i)
            enter(state, path, block->successors.items[i]);
}

static void run_block(run *state, tt_path path, const tt_node *start)
{
    const tt_supposition *supposition = state->supposition;
    const tt_block *block = path.block;
    if (block == supposition->reach->function->body->exit) {
        supposition->before(supposition, &path, NULL);
        return;
    }
    TT_EACH (each, block->nodes) {
        const tt_node *node = *each;
        if (start && node->index < start->index)
            continue;
        if (path.count == TT_MOST_FACTS || (node != start && !supposition->before(supposition, &path, node)))
            return;
        if (node != start)
            evaluate(&path, node);
        if (supposition->after)
            supposition->after(supposition, &path, node);
        if (node != block->condition && node != block->subject && !tt_parent(supposition->program, node))
            forget(&path, node);
    }
    leave(state, path);
}

void tt_suppose(const tt_supposition *supposition, const tt_fact *known)
{
    run state = {supposition, tt_arena_new()};
    const tt_node *start = supposition->start;
    tt_path first = {start ? start->block : supposition->reach->function->body->blocks.items[0]};
    if (known)
        tt_path_set(&first, *known);
    run_block(&state, first, start);
    for (size_t i = 0; i < state.work.count && i < supposition->patience; i++)
        run_block(&state, state.work.items[i], NULL);
    tt_arena_free(state.scratch);
}
