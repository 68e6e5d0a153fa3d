/* Removes statements so that nothing of them remains: no empty `if` or #if, no unused variable, no blank line. */
#include "events.h"
#include "layout.h"

#include <string.h>

typedef struct {
    tt_draft *draft;
    tt_arena *arena;
    const tt_text *text;
    const tt_body *body;
    /* For each statement. */
    bool *gone;
    bool *acts; /* Its own expressions have an effect. */
    tt_statements *children;
    TT_VEC(tt_span) cuts;
} removal;

/* A new reference that nothing uses is not worth keeping. */
static bool has_effect(const tt_node *node)
{
    tt_judgement judged = node->kind == TT_NODE_CALL && node->function ? tt_judge(node) : (tt_judgement){0};
    const tt_api *api = judged.api;
    const tt_replacement *replacement = api ? tt_replacement_find(judged.name) : NULL;
    if ((replacement && !replacement->fallback) ||
        (tt_has_effect(node, TT_EFFECT_ACQUIRE) && tt_has_effect(node, TT_EFFECT_ALIAS)))
        return false;
    if (api)
        return (api->verdict != TT_API_ALLOWED && api->verdict != TT_API_TOLERATED) ||
               tt_takes_visitproc(node->function) || api->traits & TT_TRAIT_DURING_GC;
    return node->kind == TT_NODE_CALL || (node->kind != TT_NODE_DECLARE && tt_written(node));
}

static bool holds_directive(const removal *state, tt_span span)
{
    return !span.file || tt_token_find(state->text, span, "#");
}

/* A block or an `if` goes when all in it has. Children come after their parents. */
static void remove_emptied(removal *state)
{
    for (size_t i = state->body->statements.count; i--;) {
        const tt_statement *statement = state->body->statements.items[i];
        bool emptied = statement->parent && state->children[i].count && !state->acts[i] &&
                       (statement->kind == TT_STATEMENT_BLOCK || statement->kind == TT_STATEMENT_IF);
        TT_EACH (child, state->children[i])
            emptied &= state->gone[(*child)->index];
        state->gone[i] |= emptied && !holds_directive(state, statement->extent);
    }
}

static bool is_removed(const removal *state, const tt_token *token)
{
    TT_EACH (statement, state->body->statements)
        if (state->gone[(*statement)->index] && tt_span_within(tt_token_span(state->text, token), (*statement)->extent))
            return true;
    return false;
}

/* The declaration or the whole-statement assignment that names its variable at this token, or NULL. */
static const tt_node *store_at(const removal *state, const tt_token *token)
{
    TT_EACH (each, state->body->nodes) {
        const tt_node *node = *each;
        if (node->kind == TT_NODE_DECLARE && node->variable->place.spelled.begin == token->begin)
            return node;
        if (tt_node_is(node, TT_NODE_ASSIGN, TT_OP_ASSIGN) && node->statement && node->extent.begin == token->begin &&
            node->statement->extent.begin == token->begin && node->statement->extent.end == node->extent.end &&
            tt_token_is(state->text, token + 1, "="))
            return node;
    }
    return NULL;
}

static void remove_store(removal *state, const tt_node *store)
{
    const tt_statement *statement = store->statement;
    const tt_node *value = tt_stored_value(store);
    bool acts = false;
    bool alone = statement->role != TT_ROLE_HEADER;
    TT_EACH (node, state->body->nodes) {
        acts |= *node != store && (*node)->statement == statement && has_effect(*node);
        alone &= *node == store || (*node)->statement != statement || (*node)->kind != TT_NODE_DECLARE;
    }
    if (alone && !acts)
        state->gone[statement->index] = true;
    else if (alone && value && value->kind == TT_NODE_CALL && value->extent.file)
        tt_draft_replace(state->draft, (tt_span){value->extent.file, statement->extent.begin, value->extent.begin}, "");
    else
        tt_draft_decline(state->draft, statement->extent, "a variable here would be left unused");
}

/* Goes by the text, which also has the uses that this build leaves out. Returns whether the variable went. */
static bool remove_if_unused(removal *state, const tt_variable *variable)
{
    tt_span rest = {variable->place.spelled.file, variable->place.spelled.begin, state->body->function->extent.end};
    tt_words words = tt_words_after(state->draft->fixer, state->body->function, rest.begin);
    TT_EACH (word, words)
        if (word->token->in_directive && tt_equal(word->name, variable->name))
            return false;
    tt_nodes stores = {0};
    bool lost_a_use = false;
    for (const tt_token *token; (token = tt_token_find(state->text, rest, variable->name)); rest.begin = token->end) {
        if (TT_TOKEN_IN(state->text, token - 1, ".", "->"))
            continue;
        const tt_node *store = store_at(state, token);
        if (is_removed(state, token))
            lost_a_use = true;
        else if (store)
            TT_PUSH(state->arena, stores, (tt_node *)store);
        else
            return false;
    }
    if (lost_a_use)
        TT_EACH (store, stores)
            remove_store(state, *store);
    return lost_a_use;
}

static void remove_unused_variables(removal *state)
{
    for (size_t i = state->body->nodes.count; i--;) {
        const tt_node *node = state->body->nodes.items[i];
        if (node->kind == TT_NODE_DECLARE && node->statement && !node->variable->place.macro &&
            !(node->variable->flags & (TT_VARIABLE_CLEANUP | TT_VARIABLE_IMPLICIT | TT_VARIABLE_LOOP)) &&
            remove_if_unused(state, node->variable))
            remove_emptied(state);
    }
}

/* Whether a label would still have a statement after it, which a declaration is not. */
static bool label_keeps_statement(const removal *state, const tt_statement *label)
{
    while (label->parent->kind == TT_STATEMENT_LABEL)
        label = label->parent;
    if (label->role == TT_ROLE_ITEM)
        TT_EACH (sibling, state->children[label->parent->index])
            if ((*sibling)->index > label->index && !state->gone[(*sibling)->index])
                return (*sibling)->kind != TT_STATEMENT_DECLARATION;
    return false;
}

static void forget_edits_in(tt_edits *edits, tt_span span)
{
    size_t kept = 0;
    TT_EACH (edit, *edits)
        if (!tt_span_within(edit->span, span))
            edits->items[kept++] = *edit;
    edits->count = kept;
}

static void cut(removal *state, const tt_statement *statement)
{
    const tt_text *text = state->text;
    tt_span span = tt_statement_span(text, statement);
    if (!tt_draft_text(state->draft, span))
        return;
    tt_draft_require_alone(state->draft, text, statement);
    forget_edits_in(&state->draft->edits, span);
    const tt_token *before = tt_token_at(text, span.begin) - 1;
    if (statement->role == TT_ROLE_ELSE && tt_token_is(text, before, "else"))
        TT_PUSH(state->arena, state->cuts, (tt_span){span.file, before->begin, span.end});
    else if (statement->role == TT_ROLE_HEADER)
        tt_draft_replace(state->draft, statement->extent, statement->kind == TT_STATEMENT_DECLARATION ? ";" : "");
    else if (statement->role != TT_ROLE_ITEM)
        tt_draft_replace(state->draft, span, "{}");
    else if (statement->parent->kind == TT_STATEMENT_LABEL && !label_keeps_statement(state, statement->parent))
        tt_draft_replace(state->draft, span, ";");
    else
        TT_PUSH(state->arena, state->cuts, span);
}

/* Takes in an #if without #else that holds nothing more. */
static tt_span with_conditional(const tt_text *text, tt_span span)
{
    for (;;) {
        const tt_directive *branch = tt_branch_at(text, span.begin);
        if (!branch || branch->kind != TT_DIRECTIVE_IF || !branch->next || branch->next->kind != TT_DIRECTIVE_ENDIF ||
            tt_token_at(text, branch->span.end)->begin != span.begin ||
            tt_token_at(text, span.end)->begin != branch->next->span.begin)
            return span;
        span = (tt_span){span.file, branch->span.begin, branch->next->span.end};
    }
}

/* Takes in the blanks around the span: its whole lines if it has them to itself, and a blank line that would be
 * left doubled or next to a brace. */
static tt_span with_blanks(const tt_text *text, tt_span span)
{
    const char *bytes = text->source->text;
    uint32_t end = tt_past_comments(text, span.end);
    if (!tt_ends_line(text, end))
        return (tt_span){span.file, span.begin, span.end + (uint32_t)strspn(bytes + span.end, " \t")};
    if (!tt_starts_line(text, span.begin)) {
        while (strchr(" \t", bytes[span.begin - 1]))
            span.begin--;
        return span;
    }
    const tt_token *before = tt_token_at(text, span.begin) - 1;
    const tt_token *after = tt_token_at(text, span.end);
    span = (tt_span){span.file, tt_line_start(text, span.begin), tt_next_line(text, end)};
    bool blank_above = tt_line_is_blank(text, span.begin - 1);
    bool opens = TT_TOKEN_IN(text, before, "{", ":") && tt_next_line(text, before->begin) == span.begin;
    if ((blank_above || opens) && tt_line_is_blank(text, span.end))
        span.end = tt_next_line(text, span.end);
    else if (blank_above && tt_token_is(text, after, "}") && tt_line_start(text, after->begin) == span.end)
        span.begin = tt_line_start(text, span.begin - 1);
    return span;
}

/* Cuts with nothing but blanks and their own comments between them are made as one. */
static void make_cuts(removal *state)
{
    const tt_text *text = state->text;
    for (size_t i = 0; i < state->cuts.count; i++) {
        tt_span span = state->cuts.items[i];
        for (; i + 1 < state->cuts.count; i++) {
            uint32_t end = tt_past_comments(text, span.end);
            if (end + strspn(text->source->text + end, " \t\r\n") != state->cuts.items[i + 1].begin)
                break;
            span.end = state->cuts.items[i + 1].end;
        }
        tt_draft_replace(state->draft, with_blanks(text, with_conditional(text, span)), "");
    }
}

void tt_draft_remove(tt_draft *draft, const tt_body *body, const tt_statements *statements)
{
    tt_arena *arena = draft->fixer->arena;
    size_t count = body->statements.count;
    const tt_text *text = statements->count ? tt_draft_text(draft, body->function->extent) : NULL;
    if (!text)
        return;
    removal state = {draft,
                     arena,
                     text,
                     body,
                     TT_ARRAY(arena, bool, count),
                     TT_ARRAY(arena, bool, count),
                     TT_ARRAY(arena, tt_statements, count)};
    TT_EACH (statement, body->statements)
        if ((*statement)->parent)
            TT_PUSH(arena, state.children[(*statement)->parent->index], *statement);
    TT_EACH (node, body->nodes)
        if ((*node)->statement && has_effect(*node))
            state.acts[(*node)->statement->index] = true;
    TT_EACH (statement, *statements)
        state.gone[(*statement)->index] = true;
    remove_emptied(&state);
    remove_unused_variables(&state);
    TT_EACH (each, body->statements) {
        const tt_statement *statement = *each;
        if (statement->parent && state.gone[statement->parent->index])
            state.gone[statement->index] = true;
        else if (statement->parent && state.gone[statement->index])
            cut(&state, statement);
    }
    make_cuts(&state);
}
