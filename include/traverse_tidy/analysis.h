/* Every call that the roots reach. */
#ifndef TRAVERSE_TIDY_ANALYSIS_H
#define TRAVERSE_TIDY_ANALYSIS_H

#include "traverse_tidy/model.h"

TT_BEGIN_DECLS

typedef struct tt_reach tt_reach;
/* A call, or a use of a macro that the tables know, on a live path of a reached function. An indirect call has a
 * site for each target. Calls of `visit` and of an unknown traverse function have none. */
typedef struct {
    tt_reach *caller;
    const tt_node *node; /* For a macro, the first of its nodes. */
    tt_judgement judged; /* Its `api` is never NULL without a target: unknown calls get one of their own. */
    tt_reach *target;    /* The body that is walked, or NULL. */
} tt_site;
typedef TT_VEC(tt_site *) tt_sites;

/* A function as traversal calls it. It is reached once for each different set of functions, tables and constants
 * that it is passed. */
struct tt_reach {
    size_t index;
    const tt_function *function; /* It has a body. */
    tt_values *bindings;         /* For each parameter; empty where nothing is known. */
    const bool *live;            /* For each block: it can run, and does not lead only to an abort. */
    tt_sites sites;
};

tt_program *tt_analyse(const tt_model *model);

/* The reaches of a function that has a body; empty when traversal cannot reach it. */
typedef TT_VEC(tt_reach *) tt_reaches;
tt_reaches tt_reaches_of(const tt_program *program, const tt_function *function);

/* What a pointer to a function or to a table may be. `reach`, which may be NULL, gives the parameters. */
tt_values tt_resolve_in(tt_program *program, const tt_reach *reach, const tt_node *node);

typedef TT_VEC(tt_block *) tt_blocks;
/* The shape of a body's graph, for each block. */
typedef struct {
    tt_blocks *predecessors;
    const bool *doomed; /* Every path from it ends the process. */
} tt_paths;
const tt_paths *tt_paths_of(tt_program *program, const tt_body *body);

TT_END_DECLS

#endif
