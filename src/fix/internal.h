/* What the fixes of the rules that judge calls share.
 *
 * A repair changes the text of one function or macro, its holder. Where only traversal uses the holder, the repair is
 * made in place. Otherwise it is made in a twin of the holder, and traversal is pointed at that. */
#ifndef TRAVERSE_TIDY_FIX_INTERNAL_H
#define TRAVERSE_TIDY_FIX_INTERNAL_H

#include "draft.h"

#define TT_TWIN_SUFFIX "_DuringGC"
#define TT_MAYBE_UNUSED "Py_GCC_ATTRIBUTE((unused))"

typedef struct tt_symbol tt_symbol;
typedef TT_VEC(tt_symbol *) tt_symbols;

/* A call that becomes one of a _DuringGC function. */
typedef struct {
    const tt_replacement *replacement;
    tt_span span;
} tt_variant_use;
typedef TT_VEC(tt_variant_use) tt_variant_uses;

typedef struct {
    tt_draft draft;
    tt_span span; /* Lies in the holder. */
    tt_variant_uses variants;
    bool in_place_only; /* It is not worth a twin. */
    bool anywhere;      /* It is right whatever else runs the code, so it has no holder. */
    tt_symbol *holder;
} tt_repair;

typedef enum {
    TT_MENTION_USE,
    TT_MENTION_REGISTRATION, /* The address of a traverse function. */
    TT_MENTION_COMPARISON,   /* Of the function's address with another. */
    TT_MENTION_DEFINITION,
    TT_MENTION_DECLARATION, /* Also an #undef. */
    TT_MENTION_OTHER,       /* In the condition of an #if, or as the name that a macro gives a function. */
} tt_mention_kind;

/* One occurrence of a name. */
typedef struct {
    const tt_text *text;
    const tt_token *token; /* NULL when the name is pasted together. */
    tt_mention_kind kind;
    tt_span extent;    /* The whole definition or declaration. */
    tt_symbol *holder; /* Of a use. NULL outside the functions that traversal reaches and outside macros. */
} tt_mention;
typedef TT_VEC(tt_mention) tt_mentions;

/* A function or macro, with all its definitions under any #if. */
struct tt_symbol {
    const char *name, *file;
    const tt_function *function; /* NULL for a macro. */
    tt_mentions mentions;
    tt_symbols used; /* The symbols that it holds uses of. */
    bool entry;      /* A root, or a function that is handed `visit` through a pointer. */
    bool traversed;  /* An entry leads to it. */
    bool shared;     /* Other code may lead to it. */
    bool twinned;
    TT_VEC(const tt_repair *) repairs;
    struct tt_family *family;
};

struct tt_plan {
    tt_symbols symbols;
    tt_variant_uses variants; /* Of all repairs. */
    struct tt_symbol_index *index;
    tt_map repairs;  /* By tt_span_key of the call. */
    tt_map surveyed; /* The functions whose references are in `repairs`. */
    tt_map callers, fallbacks;
};

const char *tt_span_key(tt_arena *arena, tt_span span);

/* files.c */
/* The project's files that share a translation unit with this one; all of them for NULL. */
const tt_strings *tt_files_near(tt_fixer *fixer, const char *path);
/* Of a list from tt_files_near: at least those that have the word; and whether any pastes tokens. */
tt_strings tt_files_with_word(tt_fixer *fixer, const tt_strings *paths, const char *word);
/* The files near this one that define the macro. */
tt_strings tt_files_with_macro(tt_fixer *fixer, const char *near, const char *name);
bool tt_files_paste(tt_fixer *fixer, const tt_strings *paths);
/* The project's file that an #include names, or NULL. */
const char *tt_included_file(tt_fixer *fixer, const tt_text *text, const tt_directive *include);
/* The files that are certain to have been read whole before this place. */
tt_strings tt_files_before(tt_fixer *fixer, tt_span span);

/* mentions.c: without holders, and with no registrations or comparisons. */
tt_mentions tt_mentions_in(tt_fixer *fixer, const char *path, const char *name);
tt_mentions tt_mentions_among(tt_fixer *fixer, const tt_strings *paths, const char *name);
/* That of its name, or its extent where the name is pasted together. */
tt_span tt_mention_span(const tt_mention *mention);
/* Whether the definition or declaration has this word before its name. */
bool tt_mention_says(const tt_mention *mention, const char *word);
/* The name of the function whose definition at file scope holds the token, or NULL. */
const tt_token *tt_enclosing_name(const tt_text *text, const tt_token *token);

/* sharing.c */
/* The symbol whose text holds the span, or NULL. */
tt_symbol *tt_holder_of(tt_fixer *fixer, tt_span span);
/* Adds all symbols that lead to those so far, and decides which are traversed and which are shared. */
void tt_decide_sharing(tt_fixer *fixer);
/* The sites that call the function, by any unit's copy of it. */
tt_sites tt_sites_calling(tt_fixer *fixer, const tt_function *function);

/* twins.c: twins that use each other come and go together. */
typedef struct tt_family {
    tt_symbols members;
    tt_draft draft;
    tt_variant_uses variants;
} tt_family;
/* Gives each shared symbol that has repairs a family. */
void tt_plan_twins(tt_fixer *fixer);

/* twin_obstacles.c */
/* Declines if the symbol can have no twin. */
void tt_vet_twin(tt_draft *draft, const tt_symbol *symbol);
void tt_decline_twin(tt_draft *draft, const tt_symbol *symbol, tt_span span, const char *why);
/* Whether the mention is traversal's, and so is to name the twin. */
bool tt_moves_to_twin(const tt_mention *mention);

/* fallbacks.c: makes the variant exist at this use on every supported Python. */
void tt_add_fallback(tt_draft *draft, const tt_variant_use *use);

/* The fallback's definitions, with the wrapper for the builds that cannot have it. */
const char *tt_fallback_definitions(tt_fixer *fixer, const tt_replacement *replacement, const char *path, bool used);

/* Each of these gives NULL for a site that is not of its kind. */
tt_repair *tt_repair_fallback(tt_fixer *fixer, const tt_site *site);  /* wrappers.c */
tt_repair *tt_repair_call(tt_fixer *fixer, const tt_site *site);      /* calls.c */
tt_repair *tt_repair_exception(tt_fixer *fixer, const tt_site *site); /* calls.c */
tt_repair *tt_repair_reference(tt_fixer *fixer, const tt_site *site); /* finders.c */
/* Whether the node is storage that outlives its expression. */
bool tt_is_lvalue(const tt_node *node);
/* Whether it is `nb::find(x)` for an `x` that is already an object. */
bool tt_finds_object(const tt_node *call);
/* For such a call. NULL unless its result only gives its pointer, or becomes a handle. */
tt_repair *tt_repair_finder(tt_fixer *fixer, const tt_node *call);

/* references.c */
tt_repair *tt_repair_copy(tt_fixer *fixer, const tt_site *site); /* copies.c */

/* calls.c */
tt_repair *tt_repair_new(tt_fixer *fixer, tt_span span, const char *title);
/* Renames a function, and keeps arguments on later lines aligned. */
void tt_draft_rename(tt_draft *draft, tt_span span, const char *name);
/* Makes a call one of its _DuringGC variant. */
void tt_use_variant(tt_repair *repair, const tt_node *call, tt_variant_use use);
/* From a function's name to its closing parenthesis. It has no file when no parenthesis follows. */
tt_span tt_call_span(const tt_text *text, tt_span name);
/* The outermost statement that consists of this text, or NULL. */
const tt_statement *tt_statement_of(const tt_body *body, tt_span span);

/* references.c */
bool tt_is_local(const tt_variable *variable);

#endif
