/* The command's options as data. The parser, --help, the man page and the shell completions all read this. */
#ifndef TRAVERSE_TIDY_CLI_OPTION_TABLE_H
#define TRAVERSE_TIDY_CLI_OPTION_TABLE_H

#include "traverse_tidy/base.h"

#define TT_PROGRAM "traverse-tidy"
#define TT_SYNOPSIS "[OPTIONS] [PATH...] [-- COMPILER-FLAGS]"

typedef enum { TT_EXIT_CLEAN, TT_EXIT_FINDINGS, TT_EXIT_TROUBLE, TT_EXIT_COUNT } tt_exit_status;

typedef enum {
    TT_OPTION_DATABASE,
    TT_OPTION_PYTHON,
    TT_OPTION_FREE_THREADED,
    TT_OPTION_CHECKS,
    TT_OPTION_STRICT,
    TT_OPTION_FAIL_ON,
    TT_OPTION_EXIT_ZERO,
    TT_OPTION_BASELINE,
    TT_OPTION_WRITE_BASELINE,
    TT_OPTION_FORMAT,
    TT_OPTION_OUTPUT,
    TT_OPTION_COLOR,
    TT_OPTION_SHOW_TYPES,
    TT_OPTION_FIX,
    TT_OPTION_UNSAFE_FIXES,
    TT_OPTION_DIFF,
    TT_OPTION_MIN_PYTHON,
    TT_OPTION_JOBS,
    TT_OPTION_NO_CACHE,
    TT_OPTION_CACHE_DIR,
    TT_OPTION_EXHAUSTIVE,
    TT_OPTION_EXPLAIN,
    TT_OPTION_LIST_CHECKS,
    TT_OPTION_DUMP_IR,
    TT_OPTION_LSP,
    TT_OPTION_VERSION,
    TT_OPTION_HELP,
    TT_OPTION_COUNT,
} tt_option_id;

/* What a shell offers for an option's value. */
typedef enum {
    TT_OFFER_NOTHING,
    TT_OFFER_FILES,
    TT_OFFER_FOLDERS,
    TT_OFFER_PROGRAMS,
    TT_OFFER_RULES,
    TT_OFFER_COUNT,
} tt_offer;

typedef struct {
    const char *heading;        /* Set on the first option of a group. */
    const char *name;           /* With its dashes. */
    const char *alias;          /* Another name, or NULL. */
    const char *value;          /* What the manual calls its value; NULL when it takes none. */
    const char *help;           /* One short line. */
    const char *const *choices; /* Where only some values are valid: those, ending in NULL. */
    tt_offer offer;
} tt_option;

extern const tt_option tt_option_table[TT_OPTION_COUNT];
/* What the command does, and what each exit status means. */
extern const char tt_command_description[];
extern const char *const tt_exit_meanings[TT_EXIT_COUNT];

/* "-j, --jobs N" */
const char *tt_option_usage(tt_arena *arena, const tt_option *option);
/* The choices, joined by `separator`. */
const char *tt_option_choices(tt_arena *arena, const tt_option *option, const char *separator);

#endif
