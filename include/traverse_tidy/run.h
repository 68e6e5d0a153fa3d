/* A whole check of a project, as the command and the language server run it. */
#ifndef TRAVERSE_TIDY_RUN_H
#define TRAVERSE_TIDY_RUN_H

#include "traverse_tidy/project.h"

TT_BEGIN_DECLS

/* Any member may be NULL. */
typedef struct {
    void *context;
    /* Called as files finish. `total` can grow. */
    void (*progress)(void *context, size_t done, size_t total, const char *file);
    /* Asked at least ten times a second while workers run. True ends the workers and the run. */
    bool (*cancelled)(void *context);
} tt_observer;

/* Plans the project, parses it in child processes and checks it. The overlays of the project's sources stand
 * for their files. Everything in `result` lives in the project's arena. False when it was cancelled. */
bool tt_run(tt_result *result, tt_project *project, const tt_observer *observer);

/* Makes this process keep its freed memory, in huge pages. That suits one that allocates much and ends soon. */
void tt_reserve_heap(void);

/* The command starts itself with this as its only argument, and main() must then return tt_worker_main(). */
#define TT_WORKER_FLAG "--worker"
int tt_worker_main(void);

TT_END_DECLS

#endif
