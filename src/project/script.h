/* What the readers of build scripts share. A script is never run: only its literals are followed, through its
 * variables and into its targets. */
#ifndef TRAVERSE_TIDY_PROJECT_SCRIPT_H
#define TRAVERSE_TIDY_PROJECT_SCRIPT_H

#include "traverse_tidy/project.h"

/* Stands in a text for a part that the script computes. */
#define TT_COMPUTED "\1"

typedef enum { TT_SCRIPT_PYTHON, TT_SCRIPT_MESON, TT_SCRIPT_CMAKE, TT_SCRIPT_AUTOCONF } tt_script_language;

typedef struct {
    enum { TT_SCRIPT_END, TT_SCRIPT_LINE, TT_SCRIPT_WORD, TT_SCRIPT_STRING, TT_SCRIPT_MARK } kind;
    const char *text;
    size_t indent; /* Of the line that a TT_SCRIPT_LINE starts. Lines in brackets have no such token. */
} tt_script_token;

typedef struct {
    const char *text;
    const char *folder; /* Where a relative path in it starts. */
    /* The branches that it depends on and that may not be taken, outermost first, as in "3/7/". */
    const char *guard;
    bool is_pair; /* A Python tuple that may be a macro; `text` is the flag that it would be. */
    bool *taken;  /* Set for a compiler flag: whether a target has it. */
} tt_script_value;
typedef TT_VEC(tt_script_value) tt_script_values;

typedef struct {
    const char *guard;
    bool is_test;
    tt_strings sources; /* Real paths. */
    tt_script_values flags;
} tt_script_target;

typedef enum { TT_NEVER, TT_MAYBE, TT_ALWAYS } tt_certainty;

typedef struct {
    const char *guard;    /* As a value's, and NULL in a branch that is never taken. */
    tt_certainty earlier; /* That this branch or one before it is taken. */
    size_t indent;
    const char *function; /* The name of the Python function that it is the body of. */
} tt_script_branch;

/* A file that the build writes when it is configured. */
typedef struct {
    const struct tt_script *script;
    const char *guard;
    const char *path;     /* As if the build ran in the source's folders. */
    const char *template; /* A real path, or NULL. */
    const char *text;     /* Serves as the template where there is none. */
    bool fills_undef;     /* An #undef in the template stands for a definition, as with Autoconf. */
} tt_script_output;
typedef TT_VEC(tt_script_output) tt_script_outputs;

/* A top script with those that it brings in. */
typedef struct tt_script {
    tt_project *project;
    tt_arena *arena;
    const char *path;
    tt_script_language language;
    bool is_stray; /* A script of its kind lies above it, and does not bring it in. */
    TT_VEC(tt_script_target *) targets;
    tt_script_values common; /* Flags for the sources below their folders, unless a target has taken them. */
    tt_map macros;           /* By name, the -D flag of each macro that some branch may define. */
    tt_map words;            /* Its strings, which name the packages that it looks for. */
    tt_script_outputs outputs;
    /* While it is read. */
    const char *folder;
    tt_map variables, options;
    TT_VEC(tt_script_branch) branches;
    unsigned guards, commands, depth;
} tt_script;

/* The tokens end in TT_SCRIPT_END. NULL when the file cannot be read. */
const tt_script_token *tt_script_lex(tt_script *script, const char *path, tt_script_language language);
bool tt_script_is(const tt_script_token *token, const char *text);

/* Each reads a file, of the script's current folder. */
void tt_script_read_calls(tt_script *script, const char *path);
void tt_script_read_cmake(tt_script *script, const char *path);
void tt_script_read_meson_options(tt_script *script, const char *path);
/* The options that the project's pyproject.toml gives to scikit-build-core or meson-python. */
void tt_script_read_backend_options(tt_script *script);
/* The default of a Meson option, or what pyproject.toml sets an option to. Else TT_COMPUTED. */
const char *tt_script_option(const tt_script *script, const char *name);
void tt_script_read_setup_cfg(tt_script *script, const char *path);
void tt_script_read_pyproject(tt_script *script, const char *path);
void tt_script_read_autoconf(tt_script *script, const char *path);
/* Notes a word that may name a package or a macro. */
void tt_script_note_word(tt_script *script, const tt_script_token *token);
/* Reads the Meson or CMake script of a folder, once. */
void tt_script_enter(tt_script *script, const char *folder);

/* The guard of the current statement, or NULL if it never runs. */
const char *tt_script_guard(const tt_script *script);
/* Whether the text is a literal for on or for off. */
tt_certainty tt_script_truth(const char *text);
/* Judges the condition in [begin, end). Only platforms and literal switches are known. */
tt_certainty tt_script_condition(tt_script *script, const tt_script_token *begin, const tt_script_token *end);
tt_script_branch *tt_script_if(tt_script *script, tt_certainty condition);
void tt_script_else_if(tt_script *script, tt_certainty condition);
void tt_script_end_if(tt_script *script);

tt_script_values tt_script_text(tt_script *script, const char *text);
/* Copies values, which then depend on the current branch too. */
void tt_script_append(tt_script_values *values, tt_script *script, const tt_script_values *more);
/* NULL when it was never set. */
tt_script_values *tt_script_variable(const tt_script *script, const char *name);
void tt_script_assign(tt_script *script, const char *name, const tt_script_values *values, bool append);
/* Makes compiler flags of the texts, each after `prefix`. With no prefix, a text may hold several. */
tt_script_values tt_script_flags(tt_script *script, const char *prefix, const tt_script_values *values);
/* One of `template` and `text` is NULL. A template that does not exist adds nothing. */
void tt_script_add_output(tt_script *script, const char *path, const char *template, const char *text);
tt_script_target *tt_script_new_target(tt_script *script);
/* Gives the target the flags among the values, and the sources that the others name. */
void tt_script_give(tt_script_target *target, tt_script *script, const tt_script_values *values);

#endif
