/* The steps that add and replace code in a draft. */
#include "draft.h"

#include "internal.h"
#include "layout.h"
#include "traverse_tidy/os.h"

#include <string.h>

void tt_draft_decline(tt_draft *draft, tt_span span, const char *obstacle)
{
    if (draft->obstacle)
        return;
    draft->obstacle = obstacle;
    draft->obstacle_span = span;
}

void tt_draft_doubt(tt_draft *draft, tt_span span, const char *doubt)
{
    if (draft->doubt)
        return;
    draft->doubt = doubt;
    draft->doubt_span = span;
}

const tt_text *tt_draft_text(tt_draft *draft, tt_span span)
{
    tt_project *project = draft->fixer->check->project;
    const tt_text *text = tt_text_of(project->sources, span.file);
    if (!span.file)
        tt_draft_decline(draft, span, "the code to change is written by a macro");
    else if (!text || span.end > text->source->size)
        tt_draft_decline(draft, (tt_span){0}, "the file changed while it was checked");
    else if (!tt_project_may_edit(project, span.file))
        tt_draft_decline(
            draft, span,
            tt_format(draft->fixer->arena, "'%s' is generated, excluded or a library's", tt_path_name(span.file)));
    else
        return text;
    return NULL;
}

void tt_draft_replace(tt_draft *draft, tt_span span, const char *text)
{
    if (tt_draft_text(draft, span))
        TT_PUSH(draft->fixer->arena, draft->edits, (tt_edit){span, text});
}

/* The `if`, `for` or other word before the parentheses that the token closes. Else the token itself. */
static const tt_token *word_before_parentheses(const tt_text *text, const tt_token *token)
{
    const tt_token *opening = tt_token_is(text, token, ")") ? tt_token_partner(text, token) : NULL;
    return opening && opening[-1].kind ? opening - 1 : token;
}

static bool ends_head(const tt_text *text, const tt_token *token)
{
    return TT_TOKEN_IN(text, word_before_parentheses(text, token), "if", "constexpr", "else", "for", "while", "do");
}

/* The name of the macro whose use ends just before the token, or NULL. */
static const tt_token *macro_before(const tt_text *text, const tt_token *token)
{
    const tt_token *name = word_before_parentheses(text, token - 1);
    return name->kind == TT_TOKEN_WORD && !name->in_directive && !ends_head(text, name) ? name : NULL;
}

tt_span tt_statement_span(const tt_text *text, const tt_statement *statement)
{
    tt_span span = statement->extent;
    const tt_token *next = tt_token_at(text, span.end);
    if (span.file && tt_token_is(text, next, ";") && !tt_token_is(text, next - 1, ";"))
        span.end = next->end;
    /* The semicolon may be all that is left of a macro's use. */
    const tt_token *macro =
        span.file && statement->kind == TT_STATEMENT_EMPTY ? macro_before(text, tt_token_at(text, span.begin)) : NULL;
    span.begin = macro ? macro->begin : span.begin;
    return span;
}

/* Whether some definition of the project's makes the macro an `if` or a loop without its statement. */
static bool may_be_head(tt_fixer *fixer, const tt_text *text, const tt_token *macro)
{
    tt_mentions mentions =
        tt_mentions_among(fixer, tt_files_near(fixer, text->source->path), tt_token_text(fixer->arena, text, macro));
    TT_EACH (mention, mentions) {
        const tt_token *last = tt_token_at(mention->text, mention->extent.end - 1);
        const tt_token *head = word_before_parentheses(mention->text, last);
        if (mention->kind == TT_MENTION_DEFINITION && ends_head(mention->text, last) &&
            !tt_token_is(mention->text, head - 1, "}"))
            return true;
    }
    return false;
}

void tt_draft_require_alone(tt_draft *draft, const tt_text *text, const tt_statement *statement)
{
    tt_span span = tt_statement_span(text, statement);
    const tt_token *first = tt_token_at(text, span.begin);
    const tt_token *macro = macro_before(text, first);
    bool joined = macro && (!tt_starts_line(text, span.begin) || may_be_head(draft->fixer, text, macro));
    const tt_directive *end = first[-1].in_directive ? tt_directive_at(text, first[-1].begin) : NULL;
    if (end && end->kind == TT_DIRECTIVE_ENDIF && statement->role == TT_ROLE_ITEM)
        for (const tt_directive *branch = end->first->next; branch; branch = branch->next)
            joined |= ends_head(text, tt_token_at(text, branch->span.begin) - 1) &&
                      !tt_token_at(text, branch->span.begin)[-1].in_directive;
    if (joined)
        tt_draft_decline(draft, span, "in other builds this may be only a part of a statement");
}

static bool needs_braces(const tt_statement *statement)
{
    while (statement->parent && statement->parent->kind == TT_STATEMENT_LABEL)
        statement = statement->parent;
    return statement->role != TT_ROLE_ITEM;
}

/* Puts `code`, which is already indented for the statement's line, in braces in its place. */
static void replace_with_block(tt_draft *draft, const tt_text *text, tt_span span, const char *code)
{
    tt_arena *arena = draft->fixer->arena;
    const tt_token *head = tt_token_at(text, span.begin) - 1;
    if (!tt_starts_line(text, span.begin) || head->in_directive) {
        tt_draft_replace(draft, span, tt_format(arena, "{ %s }", code));
        return;
    }
    const tt_token *opening = tt_token_is(text, head, ")") ? tt_token_partner(text, head) : NULL;
    const char *outer = tt_indentation(arena, text, (opening ? opening : head)->begin);
    uint32_t end = tt_past_comments(text, span.end);
    tt_draft_replace(draft, (tt_span){span.file, head->end, head->end}, " {");
    tt_draft_replace(draft, (tt_span){span.file, span.begin, end},
                     tt_format(arena, "%s%.*s%s%s}", code, (int)(end - span.end), text->source->text + span.end,
                               text->newline, outer));
}

typedef enum { BEFORE, AFTER, INSTEAD } position;

/* Directives need lines of their own. */
static void replace_with_lines(tt_draft *draft, const tt_text *text, tt_span span, const char *lines, const char *gap)
{
    bool first = tt_starts_line(text, span.begin);
    bool last = tt_ends_line(text, tt_past_comments(text, span.end));
    span.begin = first ? tt_line_start(text, span.begin) : span.begin;
    tt_draft_replace(draft, span,
                     tt_format(draft->fixer->arena, "%s%s%s", first ? "" : text->newline, lines, last ? "" : gap));
}

static const char *gap_after(const tt_text *text, uint32_t end, const char *code, const char *gap)
{
    return strchr(code, '#') && !tt_ends_line(text, end) ? gap : "";
}

static void place_code(tt_draft *draft, const tt_statement *statement, const char *code, position where)
{
    tt_arena *arena = draft->fixer->arena;
    const tt_text *text = tt_draft_text(draft, statement->extent);
    if (statement->role == TT_ROLE_HEADER || !statement->parent)
        tt_draft_decline(draft, statement->extent, "no statement can be added here");
    if (text)
        tt_draft_require_alone(draft, text, statement);
    if (!text || draft->obstacle)
        return;
    tt_span span = tt_statement_span(text, statement);
    const char *indentation = tt_indentation(arena, text, span.begin);
    bool own_line = tt_starts_line(text, span.begin) || strchr(code, '#');
    const char *gap = own_line ? tt_format(arena, "%s%s", text->newline, indentation) : " ";
    const char *lead = *code == '#' ? text->newline : gap;
    const char *old = tt_strndup(arena, text->source->text + span.begin, span.end - span.begin);
    const char *new = tt_styled_code(arena, text, span.begin, indentation, code);
    if (needs_braces(statement) && (where != INSTEAD || strchr(code, '\n'))) {
        const char *joined[] = {[BEFORE] = tt_format(arena, "%s%s%s", new, gap, old),
                                [AFTER] = tt_format(arena, "%s%s%s", old, gap, new),
                                [INSTEAD] = new};
        if (strchr(code, '#'))
            tt_draft_decline(draft, span, "the statement needs braces first");
        replace_with_block(draft, text, span, joined[where]);
    } else if (where == INSTEAD && *code == '#') {
        replace_with_lines(draft, text, span, new, gap);
    } else if (where == INSTEAD) {
        tt_draft_replace(draft, span, new);
    } else if (where == AFTER) {
        uint32_t end = own_line ? tt_past_comments(text, span.end) : span.end;
        const char *trail = gap_after(text, end, code, gap);
        tt_draft_replace(draft, (tt_span){span.file, end, end}, tt_format(arena, "%s%s%s", lead, new, trail));
    } else if (tt_starts_line(text, span.begin)) {
        uint32_t start = tt_above_comment(text, tt_token_at(text, span.begin));
        tt_draft_replace(draft, (tt_span){span.file, start, start},
                         tt_format(arena, "%s%s%s", *code == '#' ? "" : indentation, new, text->newline));
    } else {
        tt_draft_replace(draft, (tt_span){span.file, span.begin, span.begin},
                         tt_format(arena, "%s%s%s", own_line ? lead : "", new, gap));
    }
}

void tt_draft_insert_before(tt_draft *draft, const tt_statement *statement, const char *code)
{
    place_code(draft, statement, code, BEFORE);
}

void tt_draft_insert_after(tt_draft *draft, const tt_statement *statement, const char *code)
{
    place_code(draft, statement, code, AFTER);
}

void tt_draft_replace_statement(tt_draft *draft, const tt_statement *statement, const char *code)
{
    place_code(draft, statement, code, INSTEAD);
}

void tt_draft_insert_at_start(tt_draft *draft, const tt_function *function, const tt_statement *before,
                              const char *code)
{
    tt_arena *arena = draft->fixer->arena;
    const tt_body *body = function->body;
    const tt_statement *whole = body->statements.count ? body->statements.items[0] : NULL;
    bool written = whole && whole->kind == TT_STATEMENT_BLOCK && !whole->place.macro && !function->place.macro;
    const tt_text *text = tt_draft_text(draft, written ? whole->extent : (tt_span){0});
    if (!text || !written)
        return;
    const tt_token *brace = tt_token_at(text, whole->extent.begin);
    const tt_statement *first = NULL;
    TT_EACH (each, body->statements)
        if (!first && (*each)->parent == whole && ((*each)->kind != TT_STATEMENT_DECLARATION || *each == before))
            first = *each;
    if (first && first->extent.file && tt_branch_at(text, first->extent.begin) == tt_branch_at(text, brace->begin) &&
        !macro_before(text, tt_token_at(text, first->extent.begin))) {
        tt_draft_insert_before(draft, first, code);
        return;
    }
    const tt_token *next = brace + 1;
    while (next->in_directive)
        next++;
    uint32_t end = tt_past_comments(text, brace->end);
    if (!tt_ends_line(text, end))
        tt_draft_decline(draft, whole->extent, "no statement can be added here");
    const char *indentation = tt_indentation(arena, text, next->begin);
    tt_draft_replace(draft, (tt_span){whole->extent.file, end, end},
                     tt_format(arena, "%s%s%s", text->newline, *code == '#' ? "" : indentation,
                               tt_styled_code(arena, text, next->begin, indentation, code)));
}

void tt_draft_add_above(tt_draft *draft, tt_span span, const char *code)
{
    tt_arena *arena = draft->fixer->arena;
    const tt_text *text = tt_draft_text(draft, span);
    if (!text)
        return;
    uint32_t at = tt_above_definition(text, span.begin, true);
    bool apart = tt_starts_line(text, at) && (!at || tt_line_is_blank(text, at - 1));
    code = tt_format(arena, "%s%s\n\n", apart ? "" : "\n", code);
    tt_draft_replace(draft, (tt_span){span.file, at, at}, tt_styled_code(arena, text, at, "", code));
}

void tt_draft_include(tt_draft *draft, const tt_draft *other)
{
    TT_EACH (edit, other->edits)
        TT_PUSH(draft->fixer->arena, draft->edits, *edit);
    if (other->doubt)
        tt_draft_doubt(draft, other->doubt_span, other->doubt);
    if (other->obstacle)
        tt_draft_decline(draft, other->obstacle_span, other->obstacle);
}

void tt_draft_include_doubts(tt_draft *draft, const tt_draft *other)
{
    if (other->doubt)
        tt_draft_doubt(draft, other->doubt_span, other->doubt);
    if (other->obstacle)
        tt_draft_doubt(draft, other->obstacle_span, other->obstacle);
}
