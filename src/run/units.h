/* The translation units of one build, and how each is got from a worker. */
#ifndef TRAVERSE_TIDY_RUN_UNITS_H
#define TRAVERSE_TIDY_RUN_UNITS_H

#include "pool.h"

typedef struct {
    tt_job *job;
    tt_arena *arena; /* Of `unit`, so that a fuller unit can replace it. */
    tt_unit *unit;   /* NULL until it is parsed. */
    tt_needs needs;  /* What the next parse is asked for. */
    bool queued, failed;
    bool eager;              /* Nothing is put off in its parse. */
    bool everything;         /* All its code is lowered. */
    const char *first_error; /* What its first guess of a C++ standard gave. */
} tt_entry;

typedef struct {
    tt_project *project;
    tt_result *result;
    const tt_observer *observer;
    tt_pool *pool;
    const char *resource_folder;
    size_t done, total; /* Parses, for the progress line. */
    TT_VEC(tt_entry) entries;
    TT_VEC(tt_entry *) queue;
} tt_runner;

void tt_runner_queue(tt_runner *runner, tt_entry *entry);
/* Empties the queue. A unit that cannot be had is an error in the result. False when it is cancelled. */
bool tt_runner_parse(tt_runner *runner);

#endif
