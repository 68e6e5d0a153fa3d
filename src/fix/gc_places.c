/* Finds the statements that a user wrote among those that macros make, and puts code beside them. */
#include "gc.h"
#include "layout.h"

#include <string.h>

static bool is_trashcan(const tt_statement *statement)
{
    for (const tt_macro *macro = statement->place.macro; macro; macro = macro->place.macro)
        if (tt_starts_with(macro->name, "Py_TRASHCAN_"))
            return true;
    return false;
}

const tt_statement *tt_outermost(const tt_statement *statement)
{
    const tt_statement *found = NULL;
    for (; statement && statement->parent; statement = statement->parent)
        found = is_trashcan(statement) ? found : statement;
    return found;
}

const tt_statement *tt_written_statement(const tt_node *node)
{
    const tt_statement *statement = node ? node->statement : NULL;
    if (!statement || (statement->extent.file && !statement->place.macro))
        return statement;
    /* A macro's statement starts where its outermost one does. */
    tt_span start = tt_place_span(statement->place);
    while (statement->parent && !tt_span_compare(tt_place_span(statement->parent->place), start))
        statement = statement->parent;
    if (!statement->place.macro && statement->parent && statement->parent->place.macro && !statement->extent.file)
        return NULL;
    return statement->extent.file && statement->parent ? statement : NULL;
}

const tt_statement *tt_sole_statement(const tt_node *node)
{
    const tt_statement *statement = tt_written_statement(node);
    tt_span name = statement ? tt_callee_span(node) : TT_NOWHERE;
    bool alone = statement && statement->kind == TT_STATEMENT_EXPRESSION && !node->parent && !node->place.macro;
    return alone || (name.file && name.begin == statement->extent.begin && node->place.macro) ? statement : NULL;
}

bool tt_statement_within(const tt_statement *inner, const tt_statement *outer)
{
    while (inner && inner != outer)
        inner = inner->parent;
    return inner != NULL;
}

const tt_statement *tt_next_statement(const tt_body *body, const tt_statement *statement)
{
    for (size_t i = statement->index + 1; statement->role == TT_ROLE_ITEM && i < body->statements.count; i++)
        if (body->statements.items[i]->parent == statement->parent)
            return body->statements.items[i];
    return NULL;
}

bool tt_leaves_after(const tt_body *body, const tt_statement *statement)
{
    for (size_t i = statement->index; i < body->statements.count; i++) {
        const tt_statement *later = body->statements.items[i];
        if ((later->kind == TT_STATEMENT_RETURN || later->kind == TT_STATEMENT_LABEL) && !is_trashcan(later))
            return true;
    }
    return false;
}

static const tt_statement *as_written(tt_draft *draft, const tt_statement *statement)
{
    if (!statement) {
        tt_draft_decline(draft, TT_NOWHERE, "the code to change is written by a macro");
        return NULL;
    }
    if (statement->extent.file || !statement->place.macro || tt_outermost(statement) != statement)
        return statement;
    const tt_macro *macro = statement->place.macro;
    while (macro->place.macro)
        macro = macro->place.macro;
    tt_statement *use = TT_NEW(draft->fixer->arena, tt_statement);
    *use = *statement;
    use->extent = macro->extent;
    return use;
}

void tt_put_before(tt_draft *draft, const tt_statement *statement, const char *code)
{
    statement = as_written(draft, statement);
    if (statement && *code)
        tt_draft_insert_before(draft, statement, code);
}

void tt_put_after(tt_draft *draft, const tt_statement *statement, const char *code)
{
    statement = as_written(draft, statement);
    if (statement && *code)
        tt_draft_insert_after(draft, statement, code);
}

void tt_put_instead(tt_draft *draft, const tt_statement *statement, const char *code)
{
    if (as_written(draft, statement))
        tt_draft_replace_statement(draft, statement, code);
}

void tt_take_out(tt_draft *draft, const tt_body *body, const tt_statement *statement)
{
    if (!statement) {
        tt_draft_decline(draft, TT_NOWHERE, "the code to remove is not a statement of its own");
        return;
    }
    tt_statements statements = {0};
    TT_PUSH(draft->fixer->arena, statements, statement);
    tt_draft_remove(draft, body, &statements);
}

void tt_cut_text(tt_draft *draft, tt_span span)
{
    const tt_text *text = tt_draft_text(draft, span);
    if (text && tt_starts_line(text, span.begin) && tt_ends_line(text, tt_past_comments(text, span.end)))
        span =
            (tt_span){span.file, tt_line_start(text, span.begin), tt_next_line(text, tt_past_comments(text, span.end))};
    tt_draft_replace(draft, span, "");
}

void tt_move_out(tt_draft *draft, const tt_statement *statement)
{
    const tt_text *text = tt_draft_text(draft, statement ? statement->extent : TT_NOWHERE);
    if (!text || !statement)
        return;
    tt_draft_require_alone(draft, text, statement);
    if (statement->role == TT_ROLE_ITEM && statement->parent->kind == TT_STATEMENT_BLOCK)
        tt_cut_text(draft, tt_statement_span(text, statement));
    else
        tt_draft_decline(draft, statement->extent, "this statement cannot be moved alone");
}

/* Inserts after a brace or a semicolon, indented as the line of `model`. */
static void put_after_token(const tt_survey *survey, const tt_token *token, const tt_token *model, const char *code)
{
    const char *file = survey->function->body->statements.items[0]->extent.file;
    const tt_text *text = tt_text_of(survey->draft->fixer->sources, file);
    uint32_t end = tt_past_comments(text, token->end);
    bool is_brace =
        TT_TOKEN_IN(text, model, "{", "}") && model->depth == tt_token_at(text, survey->function->extent.begin)->depth;
    code = is_brace ? tt_indented(survey->arena, code) : code;
    const char *indentation = tt_indentation(survey->arena, text, model->begin);
    if (tt_ends_line(text, end))
        code = tt_styled_code(survey->arena, text, model->begin, indentation, tt_format(survey->arena, "\n%s", code));
    else if (strchr(code, '#'))
        tt_draft_decline(survey->draft, tt_token_span(text, token), "no directive can be added on this line");
    else
        code = tt_format(survey->arena, " %s", tt_styled_code(survey->arena, text, model->begin, indentation, code));
    tt_draft_replace(survey->draft, (tt_span){file, end, end}, code);
}

/* The opening brace, or the semicolon of the last of the first declarations that every build has and that only read. */
static const tt_token *end_of_opening(const tt_survey *survey, const tt_text *text, const tt_statement **next)
{
    const tt_token *last = tt_token_at(text, survey->function->body->statements.items[0]->extent.begin);
    TT_EACH (each, survey->top) {
        const tt_statement *statement = *each;
        if (!statement->extent.file || statement->extent.begin != last[1].begin)
            break;
        if (statement->kind != TT_STATEMENT_DECLARATION || tt_does(survey, statement, TT_ACTS)) {
            *next = statement;
            break;
        }
        last = tt_token_at(text, statement->extent.end - 1);
    }
    return last;
}

static void put_at_start(const tt_survey *survey, const char *code, bool declares)
{
    const tt_text *text =
        tt_text_of(survey->draft->fixer->sources, survey->function->body->statements.items[0]->extent.file);
    const tt_statement *next = NULL;
    const tt_token *last = end_of_opening(survey, text, &next);
    const tt_token *model = last + 1;
    while (model->in_directive)
        model++;
    if (next && !declares)
        tt_put_before(survey->draft, next, code);
    else
        put_after_token(survey, last, tt_token_is(text, last, ";") ? last : model, code);
}

void tt_put_first(const tt_survey *survey, const char *code)
{
    put_at_start(survey, code, false);
}

void tt_declare_first(const tt_survey *survey, const char *code)
{
    put_at_start(survey, code, true);
}

void tt_put_last(const tt_survey *survey, const char *code)
{
    tt_span whole = survey->function->body->statements.items[0]->extent;
    const tt_token *brace = tt_token_at(tt_text_of(survey->draft->fixer->sources, whole.file), whole.end - 1);
    put_after_token(survey, brace - 1, brace, code);
}

static int compare_starts(const void *left_pointer, const void *right_pointer)
{
    const tt_edit *left = left_pointer;
    const tt_edit *right = right_pointer;
    int order = tt_span_compare(left->span, right->span);
    return order ? order : (left->span.end > left->span.begin) - (right->span.end > right->span.begin);
}

/* Two fixes that insert at one place would be joined in no particular order. An insertion that takes in the next token
 * overlaps the other, which is then drafted again on the changed text. */
void tt_keep_order(tt_draft *draft)
{
    tt_arena *arena = draft->fixer->arena;
    tt_edits edits = draft->edits;
    TT_SORT(edits, compare_starts);
    draft->edits = (tt_edits){0};
    for (size_t i = 0; i < edits.count && !draft->obstacle;) {
        tt_span span = edits.items[i].span;
        const tt_text *text = tt_text_of(draft->fixer->sources, span.file);
        tt_buffer joined = {.arena = arena};
        uint32_t done = span.begin;
        for (size_t first = i; i < edits.count; i++) {
            const tt_edit *edit = &edits.items[i];
            if (i > first && (!tt_equal(edit->span.file, span.file) || edit->span.begin >= span.end))
                break;
            if (i > first && !compare_starts(edit, edit - 1) && tt_equal(edit->text, edit[-1].text))
                continue;
            if (edit->span.begin < done) {
                tt_draft_decline(draft, edit->span, "its changes overlap");
                return;
            }
            tt_buffer_printf(&joined, "%.*s%s", (int)(edit->span.begin - done), text->source->text + done, edit->text);
            done = edit->span.end;
            uint32_t end = done == edit->span.begin ? tt_token_at(text, done)->end : done;
            span.end = end > span.end ? end : span.end;
        }
        tt_buffer_add(&joined, text->source->text + done, span.end - done);
        TT_PUSH(arena, draft->edits, (tt_edit){span, tt_buffer_text(&joined)});
    }
}
