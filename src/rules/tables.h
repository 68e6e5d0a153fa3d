/* The shape of the tables that the generator writes and lookup.c reads. */
#ifndef TRAVERSE_TIDY_RULES_TABLES_H
#define TRAVERSE_TIDY_RULES_TABLES_H

#include "traverse_tidy/rules.h"

typedef enum {
    TT_SCOPE_PYTHON,  /* Python's headers. A name also covers a project's polyfill, but never vouches for it. */
    TT_SCOPE_LIBRARY, /* All but what the project itself declares. */
} tt_api_scope;

/* One [[api]] or [[effect]] table. */
typedef struct {
    bool has_verdict;
    tt_api api;
    tt_api_scope scope;
    unsigned when;
    /* Of each, one must match, with `target` as a glob. They end in TT_PASS_NOTHING, and NULL allows any type. */
    const tt_api_type *types[TT_API_TYPE_COUNT];
} tt_api_table;

typedef struct {
    const char *text;
    const tt_effect *effects; /* Of all tables that have this text under the same conditions. */
    unsigned table;           /* An index into tt_api_tables. */
    unsigned prefix;          /* How many bytes of `text` come before its first wildcard. */
} tt_api_entry;

typedef struct {
    const char *name;
    const char *const *names;
} tt_named_list;

extern const tt_api_table tt_api_tables[];
/* Sorted bytewise. Among equal names, tables with conditions come first. */
extern const tt_api_entry tt_api_names[];
extern const size_t tt_api_name_count;
/* The most specific comes first. */
extern const tt_api_entry tt_api_patterns[];
extern const size_t tt_api_pattern_count;
/* Indexed by tt_list_id. */
extern const tt_named_list tt_lists[];

#endif
