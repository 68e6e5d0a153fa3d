/* Decides whether a reference can be borrowed: each release is of a reference that the function took, the pointer goes
 * nowhere, and nothing can free the object meanwhile. */
#include "ownership.h"

/* What the subject may hold at a node, as a set. */
enum { IS_NULL = 1 << 0, BORROWED = 1 << 1, OWNED = 1 << 2, OWNED_TWICE = 1 << 3, HELD = OWNED | OWNED_TWICE };

typedef struct {
    const tt_ownership_survey *survey;
    const tt_reference *reference;
    tt_draft *draft;
    tt_arena *arena;
    /* For each node. */
    const tt_count **count_at;
    unsigned char *before;
    bool holds; /* It takes a reference to an object that it already has, so a caller could drop that. */
} flow;

bool tt_count_acquires(const tt_count *count)
{
    return count->kind < TT_COUNT_DROP;
}

bool tt_same_subject(const tt_node *left, const tt_node *right)
{
    if (!left || !right || left->variable || right->variable)
        return left && right && left->variable == right->variable;
    if (left->kind != TT_NODE_CALL || left == right)
        return left == right || tt_node_same(left, right);
    const tt_api *api = tt_judge(left).api;
    return api && api->verdict == TT_API_ALLOWED && left->function == right->function && left->operands.count == 1 &&
           tt_node_same(tt_operand(left, 0), tt_operand(right, 0));
}

static bool is_zero(const tt_node *node)
{
    return node && node->flags & TT_NODE_KNOWN && !node->value;
}

static bool stores_into(const tt_node *node, const tt_node *subject)
{
    return (node->kind == TT_NODE_DECLARE && node->variable == subject->variable) ||
           (node->kind == TT_NODE_ASSIGN && tt_same_subject(tt_operand(node, 0), subject));
}

static unsigned after_node(const flow *state, const tt_node *node, unsigned held)
{
    const tt_count *count = state->count_at[node->index];
    if (!count && stores_into(node, state->reference->subject))
        return !tt_stored_value(node) || is_zero(tt_stored_value(node)) ? IS_NULL : BORROWED;
    if (!count)
        return held;
    unsigned null = held & IS_NULL;
    switch (count->kind) {
    case TT_COUNT_TAKE:
        return null | (held & BORROWED ? OWNED : 0) | (held & HELD ? OWNED_TWICE : 0);
    case TT_COUNT_DROP:
        return null | (held & (BORROWED | OWNED) ? BORROWED : 0) | (held & OWNED_TWICE ? OWNED : 0);
    case TT_COUNT_CLEAR:
        return IS_NULL;
    default:
        return OWNED;
    }
}

/* What is left of `held` where the condition came out as `outcome`. */
static unsigned after_test(const flow *state, const tt_node *condition, bool outcome, unsigned held)
{
    for (;;) {
        bool negates = tt_node_is(condition, TT_NODE_UNARY, TT_OP_NOT);
        bool equals = tt_node_is(condition, TT_NODE_BINARY, TT_OP_EQUAL);
        bool compares = (equals || tt_node_is(condition, TT_NODE_BINARY, TT_OP_NOT_EQUAL)) &&
                        (is_zero(tt_operand(condition, 0)) || is_zero(tt_operand(condition, 1)));
        if (!negates && !compares && !tt_node_is(condition, TT_NODE_ASSIGN, TT_OP_ASSIGN))
            break;
        outcome ^= negates || equals;
        condition = tt_operand(condition, compares && is_zero(tt_operand(condition, 0)));
    }
    if (!tt_same_subject(condition, state->reference->subject))
        return held;
    return outcome ? held & ~IS_NULL : IS_NULL;
}

/* Returns what the subject may hold on entering each block. */
static const unsigned char *solve(flow *state)
{
    const tt_body *body = state->survey->body;
    unsigned char *entering = TT_ARRAY(state->arena, unsigned char, body->blocks.count);
    entering[0] = BORROWED;
    for (bool changed = true; changed;) {
        changed = false;
        TT_EACH (each, body->blocks) {
            const tt_block *block = *each;
            unsigned held = entering[block->index];
            for (size_t i = 0; held && i < block->nodes.count; i++) {
                state->before[block->nodes.items[i]->index] = (unsigned char)held;
                held = after_node(state, block->nodes.items[i], held);
            }
            for (size_t i = 0; held && i < block->successors.count; i++) {
                const tt_block *next = block->successors.items[i];
                unsigned passed = block->condition ? after_test(state, block->condition, i == 0, held) : held;
                if (next && passed & ~entering[next->index]) {
                    entering[next->index] |= passed;
                    changed = true;
                }
            }
        }
    }
    return entering;
}

static void decline_at(const flow *state, const tt_node *node, const char *why)
{
    tt_draft_decline(state->draft, tt_place_span(node->place), why);
}

static void check_escapes(const flow *state)
{
    const tt_body *body = state->survey->body;
    const tt_node *subject = state->reference->subject;
    bool *settled = TT_ARRAY(state->arena, bool, body->nodes.count);
    tt_escape_query query = {.body = body, .settled = settled};
    TT_EACH (each, body->nodes) {
        tt_node *node = *each;
        settled[node->index] = node->kind == TT_NODE_RETURN && !(state->before[node->index] & HELD);
        TT_EACH (count, state->reference->counts)
            settled[node->index] |= (*count)->argument && (*count)->kind != TT_COUNT_NEW &&
                                    tt_span_within(node->extent, (*count)->argument->extent);
        if (subject->variable ? state->count_at[node->index] && node->kind == TT_NODE_ASSIGN
                              : tt_same_subject(node, subject))
            TT_PUSH(state->arena, query.starts, node);
    }
    tt_nodes uses =
        subject->variable ? tt_variable_uses(state->draft->check->program, subject->variable) : (tt_nodes){0};
    TT_EACH (use, uses)
        TT_PUSH(state->arena, query.starts, *use);
    const char *how = NULL;
    const tt_node *escape = tt_find_escape(&how, state->survey->fixer, &query);
    if (escape)
        decline_at(state, escape, tt_format(state->arena, "the reference escapes: it %s here", how));
}

/* Py_VISIT and its kind return without a release. That leak is part of the bug. */
static bool passes_on_result(const tt_node *node)
{
    return tt_takes_visitproc(node->body->function) && !is_zero(tt_operand(node, 0));
}

static bool changes_subject(const tt_node *node, const tt_node *subject)
{
    bool writes = node->kind != TT_NODE_DECLARE && tt_written(node);
    for (; writes && subject; subject = subject->variable ? NULL : tt_operand(subject, 0))
        if (tt_same_subject(tt_operand(node, 0), subject) ||
            tt_same_subject(tt_operand(node, 0), tt_operand(subject, 1)))
            return true;
    return false;
}

static void check_balance(const flow *state, const unsigned char *entering)
{
    const tt_body *body = state->survey->body;
    const char *kept = "the reference is not released on every path, so other code may count on it";
    TT_EACH (each, body->nodes) {
        const tt_node *node = *each;
        const tt_count *count = state->count_at[node->index];
        unsigned held = state->before[node->index];
        bool piles_up = count && count->kind == TT_COUNT_TAKE && held & OWNED_TWICE;
        bool leaves = state->holds && held & HELD && node->kind == TT_NODE_RETURN && !passes_on_result(node);
        if (count && !tt_count_acquires(count) && held & BORROWED)
            decline_at(state, node, "this may release a reference that other code took");
        else if (piles_up || leaves)
            decline_at(state, node, kept);
        else if (state->holds && held & HELD && !state->survey->paired[node->index] &&
                 changes_subject(node, state->reference->subject))
            decline_at(state, node, "the pointer changes here while the reference is held");
    }
    bool returns_value = tt_takes_visitproc(body->function);
    TT_EACH (node, body->nodes)
        returns_value &= (*node)->kind != TT_NODE_RETURN || tt_operand(*node, 0);
    if (state->holds && body->exit && entering[body->exit->index] & HELD && !returns_value)
        decline_at(state, state->reference->counts.items[0]->node, kept);
}

/* A type keeps its bases and its module alive, but a member lives only while nothing drops it. */
static void check_hazards(const flow *state)
{
    const tt_body *body = state->survey->body;
    bool *watched = TT_ARRAY(state->arena, bool, body->nodes.count);
    for (size_t i = 0; i < body->nodes.count; i++)
        watched[i] = state->before[i] & HELD && !state->survey->paired[i];
    const tt_site *hazard = tt_find_hazard(state->survey->fixer, body->function, watched);
    if (hazard)
        decline_at(
            state, hazard->node,
            tt_format(state->arena, "'%s' may free the object while the reference is held", hazard->judged.name));
}

static bool has_node_at(const tt_body *body, const tt_token *token)
{
    TT_EACH (node, body->nodes)
        if ((*node)->place.spelled.begin == token->begin)
            return true;
    return false;
}

/* Code that this build leaves out could release or keep the reference. */
static void check_hidden_uses(const flow *state)
{
    const tt_text *text = state->survey->text;
    const tt_body *body = state->survey->body;
    const tt_node *named =
        state->reference->subject->variable ? state->reference->subject : tt_storage(state->reference->subject);
    if (!named || (!named->variable && !named->field))
        return;
    const char *name = named->variable ? named->variable->name : named->field->name;
    tt_span rest = body->statements.items[0]->extent;
    for (const tt_token *token; (token = tt_token_find(text, rest, name)); rest.begin = token->end) {
        bool is_member = TT_TOKEN_IN(text, token - 1, ".", "->");
        if (is_member == !named->variable && !tt_token_is(text, token + 1, "->") &&
            !tt_token_is_asserted(text, token) && !tt_token_is(text, tt_item_start(text, token), "Py_VISIT") &&
            !has_node_at(body, token))
            tt_draft_decline(state->draft, tt_token_span(text, token),
                             tt_format(state->arena, "code that this build leaves out uses '%s' here", name));
    }
}

void tt_check_borrowable(tt_draft *draft, const tt_ownership_survey *survey, const tt_reference *reference)
{
    tt_arena *arena = survey->fixer->arena;
    size_t count = survey->body->nodes.count;
    flow state = {survey,
                  reference,
                  draft,
                  arena,
                  TT_ARRAY(arena, const tt_count *, count),
                  TT_ARRAY(arena, unsigned char, count)};
    bool is_plain = reference->subject->variable ? tt_is_local(reference->subject->variable)
                                                 : reference->subject->kind == TT_NODE_CALL;
    bool is_released = false;
    TT_EACH (each, reference->counts) {
        const tt_count *change = *each;
        is_released |= !tt_count_acquires(change);
        state.count_at[change->moment->index] = change;
        state.holds |=
            change->kind == TT_COUNT_TAKE || (change->kind == TT_COUNT_NEW && change->moment != change->node);
        if (!is_plain && change->kind != TT_COUNT_TAKE && change->kind != TT_COUNT_DROP)
            tt_draft_decline(draft, change->span,
                             tt_count_acquires(change) ? "the reference escapes: it is stored outside the function"
                                                       : "this clears a pointer that outlives the function");
    }
    const unsigned char *entering = solve(&state);
    check_escapes(&state);
    check_balance(&state, entering);
    check_hidden_uses(&state);
    /* What looks like a leak may be released under another name. */
    if (state.holds || !is_released)
        check_hazards(&state);
}
