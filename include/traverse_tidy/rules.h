/* The tables of rules/, embedded at build time: the rules, and what is known about functions and macros. */
#ifndef TRAVERSE_TIDY_RULES_H
#define TRAVERSE_TIDY_RULES_H

#include "traverse_tidy/base.h"
/* Generated from rules/. In tt_rule_id, which ends in TT_RULE_COUNT, traverse-refcount is TT_RULE_REFCOUNT and
 * gc-late-untrack is TT_RULE_GC_LATE_UNTRACK. In tt_list_id, [lists.type-flags] is TT_LIST_TYPE_FLAGS. */
#include "traverse_tidy/rule_ids.h"

TT_BEGIN_DECLS

typedef enum { TT_NOTE, TT_WARNING, TT_ERROR } tt_severity;

typedef struct {
    const char *name; /* "traverse-refcount" */
    tt_severity severity;
    bool on_by_default;
    const char *summary;     /* One line. */
    const char *description; /* A paragraph: what it reports and why that matters. */
    const char *advice;      /* What to do instead. */
} tt_rule;

extern const tt_rule tt_rules[TT_RULE_COUNT];

/* TT_RULE_COUNT for an unknown name. */
tt_rule_id tt_rule_find(const char *name);
const char *tt_severity_name(tt_severity severity);

/* Where a declaration or a macro definition stands. */
typedef enum {
    TT_FROM_PROJECT,
    TT_FROM_PYTHON, /* Python's own headers, also when the project is CPython. */
    TT_FROM_LIBRARY,
} tt_origin;

typedef enum {
    TT_API_ALLOWED,   /* The manual guarantees it. */
    TT_API_TOLERATED, /* A plain accessor that the manual omits; traverse-unlisted-api under --strict. */
    TT_API_QUIET,     /* No effect that matters: pure libc, unlocks, throws inside the standard library. */
    TT_API_FATAL,     /* Ends the process, so the path that leads only there is quiet too. */
    TT_API_UNSAFE,    /* Reported under `rule`. */
} tt_verdict;

/* Further facts about a name. rules/ spells them in lower case with dashes. */
enum {
    TT_TRAIT_ACQUIRES = 1 << 0,    /* Adds a reference to its first argument. */
    TT_TRAIT_RELEASES = 1 << 1,    /* Drops a reference to its first argument. */
    TT_TRAIT_RETURNS_ARG = 1 << 2, /* Its value is its first argument, or the object that it is called on. */
    TT_TRAIT_DURING_GC = 1 << 3,   /* For use in traversal only. */
    TT_TRAIT_CALLS_BACK = 1 << 4,  /* Calls the functions that it is given, as qsort does. */
    TT_TRAIT_BINDING = 1 << 5,     /* Creates or destroys a binding library's owning wrapper. */
};

typedef struct {
    tt_verdict verdict;
    tt_rule_id rule;
    unsigned traits;
    const char *harm;   /* Completes "'NAME' ... during GC traversal": "takes a new reference". */
    const char *source; /* Where the table's facts come from. */
} tt_api;

/* A function or macro to look up. C++ names are qualified, without template arguments or inline namespaces:
 * "std::mutex::lock", "pybind11::object::~object", "pybind11::object::operator=", "operator new". */
typedef struct {
    const char *name;
    tt_origin origin;
    const char *returns;    /* Canonical C++ types, such as "Holder &". NULL for C functions and macros. */
    const char *parameters; /* The same, joined by ", ". */
    bool bodiless;          /* A function with no body to walk. */
} tt_api_query;

/* NULL when no table covers it. */
const tt_api *tt_api_find(const tt_api_query *query);

/* An ordinary function and what traversal calls in its place. */
typedef struct {
    const char *name;
    const char *replacement;
    bool borrows;         /* The ordinary one gives a strong reference and the replacement does not. */
    int result_argument;  /* The index of the argument that receives the reference, or -1 for the return value. */
    const char *fallback; /* C source that defines the replacement where Python lacks it; NULL if none is needed. */
    int since;            /* The minor version that added a function which borrows; zero if all have it. */
    bool unstable;        /* No version of the limited API has the replacement. */
} tt_replacement;

extern const tt_replacement tt_replacements[];
extern const size_t tt_replacement_count;

const tt_replacement *tt_replacement_find(const char *name);

/* The strings of a [lists.NAME] table in rules/, ending in NULL. */
const char *const *tt_list(tt_list_id list);
const char *tt_list_name(tt_list_id list);
/* False for a NULL name. */
bool tt_list_has(tt_list_id list, const char *name);
/* The same for a list of globs. */
bool tt_list_matches(tt_list_id list, const char *name);

TT_END_DECLS

#endif
