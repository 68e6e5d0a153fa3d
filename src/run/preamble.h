/* Precompiled headers that the units of one run share. They live in memory, and end with the run. */
#ifndef TRAVERSE_TIDY_RUN_PREAMBLE_H
#define TRAVERSE_TIDY_RUN_PREAMBLE_H

#include "units.h"

/* Gives the queued entries the preambles that enough of them share, and builds those. False when cancelled. */
bool tt_preambles_prepare(tt_runner *runner);
void tt_preambles_close(tt_runner *runner);

#endif
