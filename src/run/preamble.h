/* Precompiled starts of files. Those that C files share end with the run; those of C++ files are kept in the cache. */
#ifndef TRAVERSE_TIDY_RUN_PREAMBLE_H
#define TRAVERSE_TIDY_RUN_PREAMBLE_H

#include "units.h"

typedef enum {
    TT_PREAMBLE_UNTRIED,
    TT_PREAMBLE_CHOSEN, /* For the time being. */
    TT_PREAMBLE_ORDERED,
    TT_PREAMBLE_BUILDING,
    TT_PREAMBLE_READY,
    TT_PREAMBLE_FAILED
} tt_preamble_state;

struct tt_preamble {
    tt_preamble_state state;
    tt_job job;        /* The flags of its users. */
    tt_overlay source; /* Its directives, as a file. */
    bool speculative;  /* As in tt_parse_preamble. */
    uint32_t exact;    /* The size of the directives that its users start with. */
    tt_bytes survey;
    int file;
    const char *path; /* Of that file. */
    tt_bytes dependencies;
    tt_unit_files files;
};

/* Gives the queued entries the preambles that the cache has or that are worth building, and adds their other headers
 * to their weights. */
void tt_preambles_choose(tt_runner *runner);
/* Has a worker build the next that was ordered. False when there is none. */
bool tt_preambles_submit(tt_runner *runner);
/* False when the reply is not about a preamble. */
bool tt_preambles_receive(tt_runner *runner, tt_reply *reply);
/* Lets the request start from the entry's preamble, if that is ready. */
void tt_preambles_apply(tt_request *request, tt_arena *arena, const tt_entry *entry);
void tt_preambles_close(tt_runner *runner);

/* These two are for the choice. */
/* A preamble of these directives in that folder, for files with the job's flags. It is ready if the cache has it. */
tt_preamble *tt_preamble_find(tt_runner *runner, const tt_job *job, const char *folder, const tt_buffer *directives);
/* Has it built. It fails when the run has too many. */
void tt_preamble_order(tt_runner *runner, tt_preamble *preamble);

#endif
