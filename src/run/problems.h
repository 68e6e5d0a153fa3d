/* What becomes of the files that do not parse. */
#ifndef TRAVERSE_TIDY_RUN_PROBLEMS_H
#define TRAVERSE_TIDY_RUN_PROBLEMS_H

#include "units.h"

/* Changes the job so that another parse may succeed. False when nothing can be done. */
bool tt_remedy(tt_runner *runner, tt_entry *entry, const tt_parse_outcome *outcome);
/* Notes why the entry has no unit, or only a partial one. `error` is NULL for a failure that is no parse error. */
void tt_problem_note(tt_runner *runner, tt_entry *entry, const char *message, const tt_parse_error *error);
/* Drops the units of fragments that do not parse alone, but were read as a part of another unit. */
void tt_problems_drop_fragments(tt_runner *runner);
/* After all builds: takes back the findings and fixes that rest on faulty code, and puts each file that has a problem
 * into an error or into `left_out`. */
void tt_problems_report(tt_runner *runner);

#endif
