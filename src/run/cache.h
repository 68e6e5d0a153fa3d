/* Workers' responses, kept on disk between runs. Any failure is only a miss. */
#ifndef TRAVERSE_TIDY_RUN_CACHE_H
#define TRAVERSE_TIDY_RUN_CACHE_H

#include "protocol.h"

typedef struct tt_cache tt_cache;

/* NULL when the options turn it off; the other functions accept that. It adds the outlines of the last run to the
 * project's, so open it before the plan. */
tt_cache *tt_cache_open(tt_project *project, long mebibytes);
/* Finds the response to an equal request, whatever its needs, if all that it was made from is unchanged. */
bool tt_cache_load(tt_response *response, tt_arena *arena, tt_cache *cache, const tt_request *request);
/* False when it is not stored, or the files are no longer as the worker saw them. */
bool tt_cache_store(tt_cache *cache, const tt_request *request, tt_response *response);
/* A reader of the key's value, in the key's arena. It has failed if there is none. These two need a cache. */
tt_codec tt_cache_read(const tt_cache *cache, const tt_buffer *key);
void tt_cache_write(tt_cache *cache, const tt_buffer *key, const tt_buffer *value);
/* Whether a change to the file, as a command names it, has made an entry stale in this run. */
bool tt_cache_saw_change(const tt_cache *cache, const char *path);
/* Removes the entries that were used least recently, while they are over the limit. */
void tt_cache_close(tt_cache *cache);

#endif
