/* The worker processes, and the limits on each file. */
#ifndef TRAVERSE_TIDY_RUN_POOL_H
#define TRAVERSE_TIDY_RUN_POOL_H

#include "bounds.h"
#include "protocol.h"
#include "traverse_tidy/run.h"

typedef struct tt_pool tt_pool;

typedef struct {
    void *tag;
    tt_response response; /* A crash or an exceeded limit is its outcome's error. */
    bool died;            /* It was one of those. */
    bool crashed;
} tt_reply;

/* Workers are started as they are needed. A `size` of zero means one a core. */
tt_pool *tt_pool_new(tt_arena *arena, unsigned size, const tt_limits *limits);
void tt_pool_stop(tt_pool *pool);
bool tt_pool_has_room(const tt_pool *pool);
bool tt_pool_is_busy(const tt_pool *pool);
void tt_pool_submit(tt_pool *pool, void *tag, tt_request *request);
/* Waits until a busy worker replies, into `arena`. False when the observer cancels first. */
bool tt_pool_wait(tt_reply *reply, tt_arena *arena, tt_pool *pool, const tt_observer *observer);

#endif
