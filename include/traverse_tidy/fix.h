/* Fixes: how a rule drafts one in the style of the user's file, and how several become one change. */
#ifndef TRAVERSE_TIDY_FIX_H
#define TRAVERSE_TIDY_FIX_H

#include "traverse_tidy/checks.h"
#include "traverse_tidy/tokens.h"

TT_BEGIN_DECLS

/* A fix in the making. Start with `{.check = check}`; the check must have a project. A step that cannot be made
 * sets `obstacle`, so only the end needs a test.
 *
 * In the code that the steps take, "\n" ends a line and each leading tab is one level of indentation. Both are
 * written as the file writes them. */
typedef struct {
    tt_check *check;
    tt_edits edits;
    bool unsafe;
    const char *obstacle; /* Completes "no fix: ...". The first one stays. */
    tt_span obstacle_span;
    const char *doubt; /* Completes "the fix is unsafe: ...". The first one stays. */
    tt_span doubt_span;
} tt_draft;

typedef TT_VEC(const tt_statement *) tt_statements;

/* `span` may have no file. */
void tt_draft_decline(tt_draft *draft, tt_span span, const char *obstacle);
/* Makes the fix unsafe. */
void tt_draft_doubt(tt_draft *draft, tt_span span, const char *doubt);
/* The text of the span's file. NULL, with an obstacle, when there is none or it may not be edited. */
const tt_text *tt_draft_text(tt_draft *draft, tt_span span);
/* `text` is taken as it is. */
void tt_draft_replace(tt_draft *draft, tt_span span, const char *text);
/* `code` is one or more statements, with no line end after the last. These add braces where they are needed. */
void tt_draft_insert_before(tt_draft *draft, const tt_statement *statement, const char *code);
void tt_draft_insert_after(tt_draft *draft, const tt_statement *statement, const char *code);
void tt_draft_replace_statement(tt_draft *draft, const tt_statement *statement, const char *code);
/* Removes statements of one body, and with them each `if`, #if and local variable that served only them. */
void tt_draft_remove(tt_draft *draft, const tt_body *body, const tt_statements *statements);
/* Adds a paragraph at file scope, above the definition that holds the span and above its comment. */
void tt_draft_add_above(tt_draft *draft, tt_span span, const char *code);
/* Adds another draft's edits and obstacle. */
void tt_draft_include(tt_draft *draft, const tt_draft *other);
/* Gives the diagnostic the fix, or else a note with the obstacle. `diagnostic` may be NULL. */
void tt_draft_attach(const tt_draft *draft, tt_diagnostic *diagnostic, const char *title);

/* Declines where other builds may join the statement to a macro or an `if` that this one leaves out. */
void tt_draft_require_alone(tt_draft *draft, const tt_text *text, const tt_statement *statement);
/* The statement with its semicolon. It has no file when the statement is only a part of a macro. */
tt_span tt_statement_span(const tt_text *text, const tt_statement *statement);

/* Gives the settled diagnostics of the rules that judge calls their fixes. */
void tt_fix_attach(tt_check *check);

/* Adds those edits of the fix that `edits` lacks, and keeps it sorted by position. When one of them overlaps an edit
 * that is there, adds none and returns false. */
bool tt_fix_merge(tt_edits *edits, tt_arena *arena, const tt_fix *fix);
/* The bytes of `span` after those of the merged edits that lie in it. */
tt_buffer tt_edits_apply(tt_arena *arena, const tt_edits *edits, const tt_source *source, tt_span span);

TT_END_DECLS

#endif
