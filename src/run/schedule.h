/* Decides which units are parsed next. */
#ifndef TRAVERSE_TIDY_RUN_SCHEDULE_H
#define TRAVERSE_TIDY_RUN_SCHEDULE_H

#include "relevance.h"
#include "units.h"

/* Queues the units that could answer a need. `round` counts from zero. */
void tt_schedule(tt_runner *runner, tt_relevance *relevance, const tt_needs *needs, int round);

#endif
