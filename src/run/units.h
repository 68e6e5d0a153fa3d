/* The translation units of one build, and how each is got from the cache or a worker. */
#ifndef TRAVERSE_TIDY_RUN_UNITS_H
#define TRAVERSE_TIDY_RUN_UNITS_H

#include "cache.h"
#include "pool.h"
#include "traverse_tidy/journal.h"

typedef struct tt_preamble tt_preamble;

typedef struct {
    tt_job *job;
    tt_arena *arena; /* Of `unit`, so that a fuller unit can replace it. */
    tt_unit *unit;   /* NULL until it is parsed. */
    tt_needs needs;  /* What the next parse is asked for. */
    int64_t weight;  /* A guess at the bytes that its parse reads, less those of its preamble. */
    tt_preamble *preamble;
    uint32_t preamble_end; /* In its file. */
    tt_strings absent;     /* As in tt_prefix. */
    unsigned failed_preambles;
    struct tt_job_text *text;
    bool queued, failed;
    bool misfit;         /* A speculative preamble did not fit it. */
    bool parsed;         /* In this run. */
    bool eager;          /* Nothing is put off in its parse. */
    bool everything;     /* All its code is lowered. */
    bool tolerant;       /* Its parse goes on after errors. */
    bool postponed;      /* It misses a header, so it is parsed again only if its text names what is needed. */
    bool is_fragment;    /* It does not parse by itself, and need not. */
    bool failed_in_body; /* Its lazy parse went well, until a body was asked for. */
    struct tt_problem *problem;
} tt_entry;
typedef TT_VEC(tt_entry *) tt_entry_list;

typedef struct {
    tt_project *project;
    tt_result *result;
    const tt_observer *observer;
    tt_pool *pool;
    tt_cache *cache;
    tt_journal journal;
    const char *resource_folder;
    bool changed;           /* A unit came or went. */
    size_t done, total;     /* Parses, for the progress line. */
    tt_entry_list troubled; /* The entries of all builds that have a problem. */
    TT_VEC(tt_entry) entries;
    tt_entry_list queue;
    tt_entry_list batch; /* Taken from the queue, and waiting for a worker. The last goes first. */
    TT_VEC(tt_preamble *) preambles;
    tt_map preamble_of;
} tt_runner;

/* A request to parse `input` with the job's flags. */
tt_request tt_runner_request(tt_arena *arena, const tt_runner *runner, const tt_job *job, const char *input);
/* Gives the entry its unit if the cache has one. */
void tt_runner_recall(tt_runner *runner, tt_entry *entry);
void tt_runner_queue(tt_runner *runner, tt_entry *entry);
/* Empties the queue. A unit that cannot be had is left to tt_problems_report. False when it is cancelled. */
bool tt_runner_parse(tt_runner *runner);

#endif
