/* The clang-tidy module's own logic. The C++ beside it only carries data between this and clang-tidy. */
#ifndef TRAVERSE_TIDY_TIDY_H
#define TRAVERSE_TIDY_TIDY_H

#include "adapter.h"
#include "traverse_tidy/project.h"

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

#endif
