/* The worker processes, and the limits on each file. */
#ifndef TRAVERSE_TIDY_RUN_POOL_H
#define TRAVERSE_TIDY_RUN_POOL_H

#include "protocol.h"
#include "traverse_tidy/run.h"

typedef struct tt_pool tt_pool;

typedef struct {
    void *tag;
    tt_response response; /* A crash or an exceeded limit is its outcome's error. */
    bool died;            /* It was one of those. */
} tt_reply;

/* Workers are started as they are needed. NULL after a bad limit in the environment, which is added to `errors`. */
tt_pool *tt_pool_new(tt_errors *errors, tt_arena *arena, unsigned size);
void tt_pool_stop(tt_pool *pool);
bool tt_pool_has_room(const tt_pool *pool);
bool tt_pool_is_busy(const tt_pool *pool);
void tt_pool_submit(tt_pool *pool, void *tag, tt_request *request);
/* Waits until a busy worker replies, into `arena`. False when the observer cancels first. */
bool tt_pool_wait(tt_reply *reply, tt_arena *arena, tt_pool *pool, const tt_observer *observer);

#endif
