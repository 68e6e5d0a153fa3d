/* How a fix is drafted, in the style of the user's file. */
#ifndef TRAVERSE_TIDY_FIX_DRAFT_H
#define TRAVERSE_TIDY_FIX_DRAFT_H

#include "traverse_tidy/fix.h"
#include "traverse_tidy/tokens.h"

/* What the fixes of one check share. Its indexes are built on first use. */
typedef struct {
    tt_check *check;
    tt_arena *arena;
    tt_sources *sources;
    struct tt_file_index *files;
    struct tt_word_index *words;
    struct tt_plan *plan;
    tt_map words_of, blind_calls, runners;
} tt_fixer;

/* A fix in the making. Start with `{.fixer = fixer}`. A step that cannot be made sets `obstacle`, so only the end needs
 * a test.
 *
 * In the code that the steps take, "\n" ends a line and each leading tab is one level of indentation. Both are
 * written as the file writes them. */
typedef struct {
    tt_fixer *fixer;
    const char *title;
    tt_edits edits;
    const char *obstacle; /* Completes "no fix: ...". The first one stays. */
    const char *doubt;    /* The same for "the fix is unsafe: ...". */
    tt_span obstacle_span, doubt_span;
} tt_draft;

typedef TT_VEC(const tt_statement *) tt_statements;

/* attach.c: the unit whose code a diagnostic is about, or NULL. */
const tt_unit *tt_unit_of(const tt_diagnostic *diagnostic);

/* draft.c. The span of an obstacle or a doubt may have no file. */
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
/* Inserts where every build runs it: after a function's first declarations, but not after `before`, which may be NULL.
 */
void tt_draft_insert_at_start(tt_draft *draft, const tt_function *function, const tt_statement *before,
                              const char *code);
/* Adds a paragraph above the definition that holds the span and above its comment. */
void tt_draft_add_above(tt_draft *draft, tt_span span, const char *code);
/* Adds another draft's edits, obstacle and doubt. */
void tt_draft_include(tt_draft *draft, const tt_draft *other);
/* Makes the fix unsafe if the other has a doubt or an obstacle. */
void tt_draft_include_doubts(tt_draft *draft, const tt_draft *other);
/* Declines where other builds may join the statement to a macro or an `if` that this one leaves out. */
void tt_draft_require_alone(tt_draft *draft, const tt_text *text, const tt_statement *statement);
/* The statement with its semicolon. It has no file when the statement is only a part of a macro. */
tt_span tt_statement_span(const tt_text *text, const tt_statement *statement);

/* remove.c: removes statements of one body, and with them each `if`, #if and local variable that served only them. */
void tt_draft_remove(tt_draft *draft, const tt_body *body, const tt_statements *statements);

/* other_builds.c */
/* A word that a function has in some build, or a store that it has only in others. */
typedef struct {
    const tt_text *text;
    const tt_token *token;
    tt_span span;
    const char *name;  /* NULL for a store. */
    uint32_t position; /* Of the token or the macro's use in the function. Zero in another definition of that. */
    bool left_out;     /* This build has no node for it. */
    bool acts;         /* It is left out, and is a store outside the locals or a call that may do more than read. */
} tt_word;
typedef TT_VEC(tt_word) tt_words;
/* Those that some build has after the code at the offset, with the words of the project's macros. With zero they are
 * all, and those of the function's other definitions. There are none outside the project. */
tt_words tt_words_after(tt_fixer *fixer, const tt_function *function, uint32_t from);
/* Makes the fix unsafe if one of those words acts. */
void tt_doubt_left_out(tt_draft *draft, const tt_function *function, uint32_t from);
/* Whether two branches, which may be NULL, are on in the same builds. */
bool tt_same_condition(const tt_text *text, const tt_directive *left, const tt_directive *right);

/* clearing.c: a new visit lets the collector clear an instance, or with `type_too` its type, where it did not before.
 * Makes the fix unsafe if the code of the class or of a subclass is not ready for that. */
void tt_doubt_clearing(tt_draft *draft, const tt_class *cls, bool type_too);

#endif
