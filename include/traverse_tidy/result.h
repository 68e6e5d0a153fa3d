/* What a run found, as plain data for the reporters and the hosts. */
#ifndef TRAVERSE_TIDY_RESULT_H
#define TRAVERSE_TIDY_RESULT_H

#include "traverse_tidy/rules.h"
#include "traverse_tidy/source.h"

TT_BEGIN_DECLS

/* Something that could not be checked. Any error makes the exit status 2. */
typedef struct {
    const char *file; /* A real path, or NULL. */
    const char *message;
    tt_strings files; /* When several files share the cause: all of them, of which `file` is the first. */
} tt_error;
typedef TT_VEC(tt_error) tt_errors;

typedef struct {
    const char *function;
    const char *slot; /* "tp_traverse", "m_traverse", "capsule", or "roots" for the setting. */
    tt_span span;     /* The function's name in its definition. */
    tt_span registration;
} tt_root;

/* One link of a chain: a call in `function`, or the root's registration. */
typedef struct {
    const char *function;
    tt_span span;
    const char *message; /* "'find_info' is called from 'meta_traverse' here" */
    bool registration;
} tt_step;
typedef TT_VEC(tt_step) tt_steps;

/* Replaces the bytes of `span` with `text`. */
typedef struct {
    tt_span span;
    const char *text;
} tt_edit;
typedef TT_VEC(tt_edit) tt_edits;

/* A complete repair, which is right when applied alone. Two fixes may hold the same edit; it is made once. */
typedef struct {
    bool safe;
    const char *title; /* "Use 'PyModule_GetState_DuringGC'" */
    tt_edits edits;
} tt_fix;

typedef struct {
    tt_rule_id rule;
    const char *message;  /* Stands alone, and does not hold the rule's name. */
    const char *callee;   /* As the user wrote it; the member or the root for rules that judge no call. */
    const char *function; /* The function that holds `span`. */
    const char *root;     /* NULL for traverse-duringgc-misuse. */
    tt_span span;
    tt_steps chain;    /* From the call of `function` outwards. The registration, if any, is last. */
    tt_steps notes;    /* Further explanation: what a constructor does, why there is no fix. */
    tt_fix *fix;       /* NULL when there is none. */
    tt_strings builds; /* The labels of the builds that have it; empty when the run has one build. */
} tt_finding;
typedef TT_VEC(tt_finding) tt_findings;
/* By position, then by rule. */
int tt_finding_compare(const tt_finding *left, const tt_finding *right);

/* A call between two of the project's functions that traversal reaches, for the picture. */
typedef struct {
    const char *caller, *callee;
    tt_span caller_span, callee_span; /* The names in the definitions, which tell equal names apart. */
} tt_call_edge;

/* What the model believes of a member. The three answers are "yes", "no", "unknown" and "not needed". */
typedef struct {
    const char *name;
    const char *ownership; /* "owned", "borrowed" or "unknown" */
    const char *holds;
    tt_span span, evidence; /* Its declaration, and the store that `holds` comes from. */
    const char *visited, *cleared, *released;
} tt_member_summary;

typedef struct {
    const char *name;
    const char *kind; /* "static", "heap", "module" or "unknown" */
    tt_span span;
    const char *record, *base;     /* NULL where there is none, and "unknown" for a base that is not known. */
    const char *gc, *subclassable; /* "yes", "no" or "unknown" */
    const char *unchecked;         /* Why the gc rules leave it alone, or NULL. */
    TT_VEC(tt_member_summary) members;
} tt_type_summary;

/* Every array is sorted and free of repeats, so output does not depend on the order of work. */
typedef struct {
    TT_VEC(tt_root) roots;
    tt_findings findings;
    tt_errors errors;
    tt_errors left_out;    /* Files that were not checked and cannot matter, each with the reason. */
    tt_errors undeclared;  /* Calls of _DuringGC functions that the parser forgave, and a compiler would not. */
    tt_strings unresolved; /* What traversal calls and could not be followed, in no order, even if silenced. */
    TT_VEC(tt_call_edge) calls;
    TT_VEC(tt_type_summary) types; /* Only if `lists_types`. */
    bool lists_types;
    bool suggests_gc_rules; /* It has types, and no gc rule is on. */
    tt_strings remarks;     /* Said with the summary, such as which headers stood in for a deleted environment. */
    tt_strings builds;      /* The labels of all builds. */
    size_t files;           /* Translation units in the project. */
    size_t parsed, cached;
    size_t suppressed; /* By NOLINT. */
    size_t baselined;
    const char *listing; /* The IR of all units, if the options ask for it. */
} tt_result;

/* Sorts the result and merges what several builds or units share. */
void tt_result_finish(tt_result *result, tt_arena *arena);

TT_END_DECLS

#endif
