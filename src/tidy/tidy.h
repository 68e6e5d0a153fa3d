/* The clang-tidy module's own logic. The C++ beside it only carries data between this and clang-tidy. */
#ifndef TRAVERSE_TIDY_TIDY_H
#define TRAVERSE_TIDY_TIDY_H

#include "traverse_tidy/front.h"
#include "traverse_tidy/project.h"

TT_BEGIN_DECLS

/* The keys of CheckOptions are this, a dot, and one of the names, which end in NULL. */
#define TT_TIDY_SECTION "traverse-tidy"
extern const char *const tt_tidy_option_names[];

typedef struct {
    const char *key, *value;
} tt_tidy_option;

/* What clang-tidy asks for one translation unit. */
typedef struct {
    const char *file;         /* The main file: absolute, but as it was named. */
    const char *start_folder; /* Where clang-tidy was started, as a real path. */
    const char *checks;       /* Its list of globs. */
    bool enabled[TT_RULE_COUNT];
    TT_VEC(tt_tidy_option) options; /* Those of all checks. */
} tt_tidy_request;

typedef struct {
    tt_project *project; /* NULL after a bad setting or option. */
    bool unsafe_fixes;
} tt_tidy_setup;

/* What earlier units of this process gave clang-tidy, which applies all fixes together at the end. Start with
 * `{.arena = arena}`. */
typedef struct {
    tt_arena *arena;
    tt_edits edits;
    tt_map findings;
} tt_tidy_ledger;

/* setup.c */
tt_tidy_setup tt_tidy_open(tt_errors *errors, const tt_tidy_request *request, tt_sources *sources);

/* unit.c */
void tt_tidy_check(tt_result *result, tt_project *project, tt_front *front);

/* fixes.c: leaves fixes that clang-tidy can apply one at a time or all together, and notes in place of the rest. */
void tt_tidy_arrange_fixes(tt_findings *findings, tt_tidy_ledger *ledger, const tt_tidy_setup *setup, const char *unit);

TT_END_DECLS

#endif
