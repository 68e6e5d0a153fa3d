/* What the files of the analysis share. */
#ifndef TRAVERSE_TIDY_ANALYSIS_INTERNAL_H
#define TRAVERSE_TIDY_ANALYSIS_INTERNAL_H

#include "traverse_tidy/analysis.h"

struct tt_walk {
    tt_map paths;           /* tt_body *: tt_paths */
    tt_map reaches;         /* tt_function *: tt_reaches */
    tt_map instances;       /* A function with its bindings: tt_reach */
    tt_map fixed;           /* tt_variable *: whether a parameter keeps its value */
    struct tt_facts *facts; /* See facts.h. */
};

/* values.c: as tt_resolve, but it looks into no field of an unknown object and at no caller. */
tt_values tt_resolve_nearby_in(tt_program *program, const tt_reach *reach, const tt_node *node);

/* aliases.c */
typedef struct {
    const tt_node *store; /* The assignment, or the call that leads to it. */
    const tt_node *value;
} tt_write;
typedef TT_VEC(tt_write) tt_writes;
/* What is stored through the address or the reference that is taken of this variable or field here. */
tt_writes tt_writes_through(tt_program *program, const tt_node *storage);

/* paths.c */
const bool *tt_live_blocks(tt_program *program, const tt_reach *reach);
/* The node with the expression's constant value, given the reach's bindings; NULL if it has none. */
const tt_node *tt_constant_of(const tt_reach *reach, const tt_node *node);
/* Whether the parameter holds its argument throughout. */
bool tt_parameter_is_fixed(tt_program *program, const tt_variable *parameter);

#endif
