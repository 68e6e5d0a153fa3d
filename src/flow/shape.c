/* What the solver knows about a body before it runs it: its loops, how long each local lives, and the macros that the
 * tables decide. Blocks are in reverse postorder, so a loop lies between its head and its last edge back. */
#include "internal.h"

#include "traverse_tidy/hash.h"

#include <string.h>

typedef struct {
    uint32_t head, tail;
} loop;

typedef struct {
    tt_flow *flow;
    tt_arena *scratch;
    tt_shape *shape;
    TT_VEC(loop) loops; /* By head. */
    tt_map declared;    /* tt_variable *: its block */
} builder;

tt_function_facts *tt_facts_of(tt_flow *flow, const tt_function *function)
{
    return tt_kept(flow, &flow->functions, function, sizeof(tt_function_facts));
}

static bool is_in_assertion(tt_place place)
{
    for (const tt_macro *macro = place.macro; macro; macro = macro->place.macro)
        if (tt_list_matches(TT_LIST_ASSERTION_MACROS, macro->name))
            return true;
    return false;
}

/* A macro's argument is written outside it, but what uses the argument is not. */
bool tt_is_asserted(const tt_node *node)
{
    for (; node; node = node->parent)
        if (is_in_assertion(node->place) ||
            (!node->parent && node->statement && is_in_assertion(node->statement->place)))
            return true;
    return false;
}

static int compare_loops(const void *left, const void *right)
{
    return (int)((const loop *)left)->head - (int)((const loop *)right)->head;
}

static void find_loops(builder *state, const tt_body *body)
{
    TT_EACH (block, body->blocks) {
        TT_EACH (next, (*block)->successors) {
            if (*next && (*next)->index <= (*block)->index) {
                state->shape->is_head[(*next)->index] = true;
                TT_PUSH(state->scratch, state->loops, (loop){(*next)->index, (*block)->index});
            }
        }
    }
    TT_SORT(state->loops, compare_loops);
    /* The blocks that decide whether a loop goes on: its head, and the rest of a condition with `&&`. */
    TT_EACH (each, state->loops) {
        state->shape->is_loop_test[each->head] = true;
        for (uint32_t i = each->head; i <= each->tail; i++) {
            const tt_node *condition = body->blocks.items[i]->condition;
            state->shape->is_loop_test[i] |=
                condition && condition->statement && condition->statement->kind == TT_STATEMENT_LOOP;
        }
    }
}

/* The last block from which a use in `block` can be reached without passing the block `declared`. */
static uint32_t last_reaching(const builder *state, uint32_t declared, uint32_t block)
{
    TT_EACH (each, state->loops)
        if (declared < each->head && each->head <= block && each->tail > block)
            block = each->tail;
    return block;
}

static void keep_until(const tt_term *location, uint32_t block)
{
    tt_term_record *record = tt_record_of_term(location);
    record->last_block = block > record->last_block ? block : record->last_block;
}

/* Whether the use lets other code reach the variable's storage. */
static bool is_exposed(const tt_node *use)
{
    for (; use->parent && !(use->flags & TT_NODE_LOADED); use = use->parent) {
        const tt_node *user = use->parent;
        if (tt_written(user) == use)
            return false;
        if ((user->kind != TT_NODE_FIELD && user->kind != TT_NODE_INDEX) || tt_operand(user, 0) != use)
            return true;
    }
    return false;
}

static bool is_capture(const tt_node *node)
{
    const tt_node *user = node ? node->parent : NULL;
    if (user && user->function && user->function->flags & TT_FUNCTION_COPY)
        user = user->parent;
    return user && (user->kind == TT_NODE_FUNCTION || (user->kind == TT_NODE_OTHER && tt_is_callable(user)));
}

static void note_variable(builder *state, const tt_node *node)
{
    const tt_term *location = tt_variable_location(state->flow, node->variable);
    bool declares = node->kind == TT_NODE_DECLARE;
    uint32_t *declared = tt_map_object(state->scratch, &state->declared, (const void *)&node->variable, sizeof(void *),
                                       sizeof *declared);
    if (declares)
        *declared = node->block->index;
    tt_term_record *record = tt_record_of_term(location);
    bool captured = is_capture(declares ? tt_operand(node, 0) : node);
    record->captured |= captured;
    record->copied |= captured && !declares && node->flags & TT_NODE_LOADED;
    record->changes |= !declares && !captured && !(node->flags & TT_NODE_LOADED) && node->parent;
    bool exposed = !declares && !(node->variable->flags & TT_VARIABLE_REFERENCE) && is_exposed(node);
    keep_until(location, exposed ? UINT32_MAX : last_reaching(state, *declared, node->block->index));
}

static const tt_judgement *judge_macros(tt_flow *flow, const tt_node *node)
{
    tt_judgement judged = tt_judge(node);
    if (judged.macro && tt_is_allowed(flow->program, judged.name))
        judged.api = &tt_harmless;
    for (const tt_macro *macro = judged.place.macro; macro; macro = macro->place.macro)
        if (tt_is_allowed(flow->program, macro->name))
            judged = (tt_judgement){.api = &tt_harmless, .name = macro->name, .macro = macro, .place = macro->place};
    if (!judged.macro)
        return NULL;
    tt_judgement *kept = TT_NEW(flow->arena, tt_judgement);
    *kept = judged;
    return kept;
}

static void note_node(builder *state, const tt_node *node)
{
    tt_flow *flow = state->flow;
    const tt_node *before = node->index ? node->body->nodes.items[node->index - 1] : NULL;
    if (before && before->place.macro == node->place.macro)
        state->shape->judged[node->index] = state->shape->judged[before->index];
    else if (node->place.macro)
        state->shape->judged[node->index] = judge_macros(flow, node);
    if (node->variable && !(node->variable->flags & TT_VARIABLE_STATIC))
        note_variable(state, node);
    if (node->flags & TT_NODE_TEMPORARY && tt_operand(node, 0))
        keep_until(tt_temporary(flow, tt_operand(node, 0)), node->block->index);
    if (node->kind == TT_NODE_FIELD) {
        uint32_t *last = tt_map_object(flow->arena, &state->shape->last_reads, node->field->name,
                                       strlen(node->field->name), sizeof *last);
        *last = node->block->index > *last ? node->block->index : *last;
    }
}

const tt_shape *tt_shape_of(tt_flow *flow, const tt_function *function)
{
    tt_function_facts *facts = tt_facts_of(flow, function);
    if (facts->shape)
        return facts->shape;
    const tt_body *body = function->body;
    facts->shape = TT_NEW(flow->arena, tt_shape);
    *facts->shape = (tt_shape){.judged = TT_ARRAY(flow->arena, const tt_judgement *, body->nodes.count),
                               .is_head = TT_ARRAY(flow->arena, bool, body->blocks.count),
                               .is_loop_test = TT_ARRAY(flow->arena, bool, body->blocks.count)};
    builder state = {.flow = flow, .scratch = tt_arena_new(), .shape = facts->shape};
    find_loops(&state, body);
    TT_EACH (node, body->nodes)
        note_node(&state, *node);
    tt_arena_free(state.scratch);
    return facts->shape;
}

static uint64_t bit_of(const tt_field *field)
{
    return UINT64_C(1) << (tt_hash(field->name, strlen(field->name)) % 64);
}

/* NOLINTNEXTLINE(misc-no-recursion): bounded by `depth` */
static uint64_t fields_read(tt_flow *flow, const tt_function *function, size_t depth)
{
    tt_function_facts *facts = tt_facts_of(flow, function);
    if (facts->reads_known & 1U << depth)
        return facts->reads[depth];
    uint64_t bits = 0;
    TT_EACH (each, function->body->nodes) {
        const tt_node *node = *each;
        if (node->kind == TT_NODE_FIELD)
            bits |= bit_of(node->field);
        if (node->kind != TT_NODE_CALL || !depth || tt_judge(node).api || tt_calls_visitproc(node))
            continue;
        if (!node->function || node->flags & TT_NODE_VIRTUAL || !(node->function->flags & TT_FUNCTION_DEFINED))
            bits = UINT64_MAX;
        else if (node->function->body && tt_is_linked(flow->program, node->function))
            bits |= fields_read(flow, node->function, depth - 1);
    }
    facts->reads_known |= 1U << depth;
    return facts->reads[depth] = bits;
}

bool tt_may_read(tt_flow *flow, const tt_function *function, const tt_field *field)
{
    return fields_read(flow, function, TT_COUNT(tt_facts_of(flow, function)->reads) - 1) & bit_of(field);
}
