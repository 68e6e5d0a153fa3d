/* Keeps the result of a whole run in the cache, for the next run that finds nothing changed. */
#ifndef TRAVERSE_TIDY_RUN_REPLAY_H
#define TRAVERSE_TIDY_RUN_REPLAY_H

#include "cache.h"
#include "traverse_tidy/journal.h"

/* A stored result holds if the plan saw the same, and the rest of that run would get the same answers. */
typedef struct {
    tt_cache *cache;
    tt_journal *journal; /* The process's, since before the plan. */
    tt_buffer key;
    uint64_t plan;  /* A hash of what the plan saw and made. */
    size_t planned; /* The number of its observations. */
} tt_replay;

/* Call it directly after the plan. */
tt_replay tt_replay_prepare(tt_cache *cache, tt_journal *journal, tt_project *project);
/* Replaces the result, if the stored one holds. */
bool tt_replay_load(tt_result *result, const tt_replay *replay);
void tt_replay_store(const tt_replay *replay, tt_result *result);

#endif
