/* The repairs of a single call: its _DuringGC variant in its place, or no call where it sets an exception. */
#include "events.h"
#include "internal.h"
#include "layout.h"

#include <string.h>

tt_repair *tt_repair_new(tt_fixer *fixer, tt_span span, const char *title)
{
    tt_repair *repair = TT_NEW(fixer->arena, tt_repair);
    *repair = (tt_repair){.draft = {.fixer = fixer, .title = title}, .span = span};
    return repair;
}

tt_span tt_call_span(const tt_text *text, tt_span name)
{
    const tt_token *opening = tt_token_at(text, name.end);
    const tt_token *closing = tt_token_is(text, opening, "(") ? tt_token_partner(text, opening) : NULL;
    return closing ? (tt_span){name.file, name.begin, closing->end} : (tt_span){NULL, name.begin, name.end};
}

const tt_statement *tt_statement_of(const tt_body *body, tt_span span)
{
    TT_EACH (statement, body->statements)
        if (!tt_span_compare((*statement)->extent, span) && (*statement)->extent.end == span.end)
            return *statement;
    return NULL;
}

void tt_draft_rename(tt_draft *draft, tt_span span, const char *name)
{
    const tt_text *text = tt_draft_text(draft, span);
    if (!text)
        return;
    tt_draft_replace(draft, span, name);
    int growth = (int)strlen(name) - (int)(span.end - span.begin);
    tt_span call = tt_call_span(text, span);
    const tt_token *first = tt_token_at(text, span.end) + 1;
    if (!call.file || growth <= 0 || tt_starts_line(text, first->begin))
        return;
    uint32_t column = tt_source_position(text->source, first->begin).column;
    for (const tt_token *token = first; token->end < call.end; token++)
        if (tt_starts_line(text, token->begin) && tt_source_position(text->source, token->begin).column == column)
            tt_draft_replace(draft, (tt_span){span.file, token->begin, token->begin},
                             tt_format(draft->fixer->arena, "%*s", growth, ""));
}

/* `assert(!PyErr_Occurred())` does not need an exception to be set. */
static void doubt_readers(tt_draft *draft, const tt_function *function, uint32_t from)
{
    tt_words words = tt_words_after(draft->fixer, function, from);
    TT_EACH (word, words)
        if (tt_list_has(TT_LIST_EXCEPTION_READERS, word->name) &&
            !(tt_token_is(word->text, word->token - 1, "!") && tt_token_is(word->text, word->token - 3, "assert")))
            tt_draft_doubt(draft, word->span, "this expects an exception, and the variant sets none");
}

static void see_helper(tt_watch *watch, const tt_event *event, tt_span span)
{
    (void)span;
    if (tt_entered(event))
        doubt_readers(watch->draft, tt_entered(event), 0);
}

static void see_rest(tt_watch *watch, const tt_node *call)
{
    doubt_readers(watch->draft, call->body->function, tt_place_span(call->place).begin);
    tt_watch_after(watch, call);
}

void tt_use_variant(tt_repair *repair, const tt_node *call, tt_variant_use use)
{
    tt_draft_rename(&repair->draft, use.span, use.replacement->replacement);
    TT_PUSH(repair->draft.fixer->arena, repair->variants, use);
    tt_draft rest = {.fixer = repair->draft.fixer};
    tt_watch watch = {.draft = &rest, .see = see_helper};
    tt_nodes calls = tt_calls_up_from(rest.fixer, call, NULL);
    TT_EACH (each, calls)
        see_rest(&watch, *each);
    tt_draft_include_doubts(&repair->draft, &rest);
}

tt_repair *tt_repair_call(tt_fixer *fixer, const tt_site *site)
{
    const tt_replacement *replacement = site->target ? NULL : tt_replacement_find(site->judged.name);
    if (!replacement)
        return NULL;
    const tt_node *result =
        replacement->result_argument < 0 ? NULL : tt_operand(site->node, (size_t)replacement->result_argument);
    if (replacement->borrows && !(result && result->flags & TT_NODE_KNOWN))
        return NULL;
    tt_span span = site->judged.place.spelled;
    tt_repair *repair = tt_repair_new(fixer, span, tt_format(fixer->arena, "Use '%s'", replacement->replacement));
    const tt_text *text = tt_draft_text(&repair->draft, span);
    if (text && !tt_token_is(text, tt_token_at(text, span.begin), replacement->name))
        tt_draft_decline(&repair->draft, span, "the function is called through a pointer");
    else if (text)
        tt_use_variant(repair, site->node, (tt_variant_use){replacement, span});
    return repair;
}

/* Whether the statement is under a condition or a label, or the function returns next. */
static bool is_on_failure_path(const tt_body *body, const tt_statement *statement)
{
    TT_EACH (other, body->statements)
        if ((*other)->index > statement->index && (*other)->parent == statement->parent)
            return statement->parent->parent || (*other)->kind == TT_STATEMENT_RETURN;
    return statement->parent->parent != NULL;
}

tt_repair *tt_repair_exception(tt_fixer *fixer, const tt_site *site)
{
    if (site->target || !tt_list_has(TT_LIST_EXCEPTION_SETTERS, site->judged.name) || site->judged.place.macro)
        return NULL;
    tt_span span = site->judged.place.spelled;
    tt_repair *repair = tt_repair_new(fixer, span, tt_format(fixer->arena, "Remove '%s'", site->judged.name));
    repair->in_place_only = true;
    tt_draft_doubt(&repair->draft, (tt_span){0}, "the callers no longer get this exception");
    const tt_text *text = tt_draft_text(&repair->draft, span);
    if (!text)
        return repair;
    const tt_body *body = site->node->body;
    tt_span call = tt_call_span(text, span);
    const tt_statement *statement = tt_statement_of(body, call);
    if (statement && is_on_failure_path(body, statement))
        tt_draft_remove(&repair->draft, body, &(tt_statements){&statement, 1});
    else if (tt_node_is(site->node->parent, TT_NODE_RETURN, TT_OP_NONE) &&
             tt_type_is(site->node->type, TT_TYPE_POINTER))
        tt_draft_replace(&repair->draft, call, "NULL");
    else
        return NULL;
    return repair;
}
