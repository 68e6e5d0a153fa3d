/* The rules: each reads the model and the solver's results, and reports diagnostics. */
#ifndef TRAVERSE_TIDY_CHECKS_H
#define TRAVERSE_TIDY_CHECKS_H

#include "traverse_tidy/flow.h"
#include "traverse_tidy/nolint.h"
#include "traverse_tidy/project.h"

TT_BEGIN_DECLS

/* What a rule reports. It needs `rule`, `message` and one of `place`, `trace` and `node`; the rest may be zero. */
typedef struct {
    tt_rule_id rule;
    const char *message; /* "{root}" in it stands for the root's name. */
    const char *callee;  /* What it is about, for baselines: the function that is called, or a member. */
    tt_place place;      /* By default that of the node, as the user wrote it. */
    const tt_node *node; /* By default the last of the trace that lies in the project's own code. */
    tt_steps notes;

    /* What gives the chain of calls to it. A NOLINT comment on any of those silences it. */
    const tt_context *context;           /* The shortest from a root to this. */
    const tt_registration *registration; /* Only this. */
    tt_trace trace;                      /* The calls around its last event. */
    const tt_class *owner; /* The class that it is about. Its slot `role` ends the chain, if it has one. */
    tt_slot_role role;
    const tt_function *function; /* Where it is, if nothing above says so. */

    /* For the fixes. */
    tt_sites sites;         /* For the rules that judge calls: every site with this rule at this position. */
    tt_members members;     /* Those that it is about. */
    const tt_node *related; /* A second node, such as the call that comes too late. */
    int variant;            /* Which of its rule's faults it is. */

    /* These are filled when it is reported. */
    tt_finding finding;
    size_t depth;    /* Of its chain. */
    bool suppressed; /* Every way to it has a NOLINT comment. */
    bool in_scope;   /* A way to it touches a PATH. */
} tt_diagnostic;

typedef struct {
    tt_arena *arena;
    tt_program *program;
    const tt_model *model;
    tt_flow *flow;
    const tt_settings *settings;
    tt_project *project;
    tt_nolint *nolint;
    bool whole_program;                  /* False for the plugin, which sees one unit. */
    bool free_threaded;                  /* The build is known to have no GIL. */
    TT_VEC(tt_diagnostic *) diagnostics; /* In the end sorted, and without the suppressed and those out of scope. */
    size_t suppressed;
    tt_errors errors;   /* Roots that could not be checked. */
    tt_strings changed; /* Files whose text is no longer what was parsed. */
    struct tt_routes *routes[TT_RULE_COUNT];
    tt_map positions, hidden, variant_files;
} tt_check;

/* A position has one diagnostic for each rule: the first with the shortest chain. */
void tt_report(tt_check *check, const tt_diagnostic *diagnostic);
/* Adds a note at a node as the user wrote it. One outside the project's code, or at NULL, is left out. */
TT_PRINTF(4) void tt_add_note(tt_check *check, tt_steps *notes, const tt_node *node, const char *format, ...);
/* The node of a frame, or of its nearest caller, at which a finding can stand. NULL if there is none. */
const tt_node *tt_visible_node(tt_check *check, const tt_frame *frame);
/* The function or macro at a node, as the user wrote it: "Py_CLEAR". */
const char *tt_written_name(const tt_node *node);
/* Says that the diagnostic's rule gave up there, under traverse-unchecked-code. Its message is the reason. */
void tt_give_up(tt_check *check, const tt_diagnostic *diagnostic);

/* The `variant` of traverse-cleared-type and gc-use-after-clear. For the first, `related` empties the member. */
enum { TT_CLEARED_MEMBER, TT_CLEARED_CRASH, TT_CLEARED_LOOKUP };

/* For traverse-missing-type-visit and traverse-missing-managed-dict: whether a root must make that visit, and whether
 * a context does or may. */
tt_answer tt_requires_visit(tt_check *check, tt_rule_id rule, const tt_registration *registration);
bool tt_makes_visit(tt_check *check, tt_rule_id rule, const tt_context *context);
/* Whether the function's text has a word that matches the glob, in a branch of an #if inside the function. */
bool tt_has_conditional_word(tt_check *check, const tt_function *function, const char *pattern);

/* The name of the _DuringGC function whose definition by the project, as a function or a macro, holds the node. Else
 * NULL. `definition` becomes a place in it. */
const char *tt_enclosing_fallback(tt_span *definition, const tt_node *node);
/* Whether the node is an ordinary call, or the release that goes with one, which the user's own #if keeps for the
 * Pythons that lack the _DuringGC variant. */
bool tt_is_version_guarded(tt_check *check, const tt_node *node);

/* Runs the enabled rules. A host then calls tt_fix_attach. */
void tt_check_program(tt_check *check);
/* Adds one build's roots, findings and calls to the result; `build` is its label, or NULL if it is the only one. */
void tt_check_collect(tt_result *result, tt_check *check, const char *build);

TT_END_DECLS

#endif
