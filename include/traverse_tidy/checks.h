/* The rules: each reads the analysis and reports faults, which become the findings. */
#ifndef TRAVERSE_TIDY_CHECKS_H
#define TRAVERSE_TIDY_CHECKS_H

#include "traverse_tidy/analysis.h"
#include "traverse_tidy/nolint.h"
#include "traverse_tidy/project.h"

TT_BEGIN_DECLS

/* A finding with what it came from, for the fixes. */
typedef struct {
    tt_finding finding;
    tt_sites sites; /* For the rules that judge calls: every site with this rule at this position. */
    const tt_reach *reach;
    const tt_node *node;
    size_t depth;    /* Of its chain. */
    bool suppressed; /* Every way to it has a NOLINT comment. */
    bool in_scope;   /* A way to it touches a PATH. */
} tt_fault;

typedef struct {
    tt_arena *arena;
    tt_program *program;
    const tt_settings *settings;
    /* NULL while a unit is being extracted: the rules then run only so that they record their needs. */
    tt_project *project;
    tt_nolint *nolint;
    bool whole_program;        /* False for the plugin, which sees one unit. */
    TT_VEC(tt_fault *) faults; /* In the end sorted, and without the suppressed and those out of scope. */
    size_t suppressed;
    tt_strings changed; /* Files whose text is no longer what was parsed. */
    struct tt_routes *routes[TT_RULE_COUNT];
    tt_map positions, hidden, variant_files;
} tt_check;

/* What a rule reports. */
typedef struct {
    tt_rule_id rule;
    tt_place place;
    const char *callee;
    const char *message; /* "{root}" in it stands for the root's name. */
    /* Where it is, which gives the chain, and lets comments on the chain's calls silence it. */
    const tt_reach *reach;
    /* For a fault of one registration: that is the whole chain. */
    const tt_registration *registration;
    const tt_function *function; /* Where it is, with neither of those. */
    const tt_node *node;         /* May be NULL. */
    tt_site *site;               /* May be NULL. */
    tt_steps notes;
} tt_complaint;

/* Returns the fault at that position, which a fix may be attached to; NULL when it will not be reported. */
tt_fault *tt_complain(tt_check *check, const tt_complaint *complaint);

/* Whether the node is an ordinary call, or the release that goes with one, which the user's own #if keeps for the
 * Pythons that lack the _DuringGC variant. The check must have a project. */
bool tt_is_version_guarded(tt_check *check, const tt_node *node);

/* Runs the enabled rules. A host then calls tt_fix_attach. */
void tt_check_program(tt_check *check);
/* Adds one build's roots, findings and calls to the result; `build` is its label, or NULL if it is the only one. */
void tt_check_collect(tt_result *result, tt_check *check, const char *build);
/* Sorts the result and merges what several builds or units share. */
void tt_result_finish(tt_result *result, tt_arena *arena);

TT_END_DECLS

#endif
