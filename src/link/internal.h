/* What the files of the linker share. */
#ifndef TRAVERSE_TIDY_LINK_INTERNAL_H
#define TRAVERSE_TIDY_LINK_INTERNAL_H

#include "traverse_tidy/link.h"

struct tt_index {
    tt_map needed;      /* The needs so far. */
    tt_map definitions; /* External key: tt_functions */
    tt_map overriders;  /* Key of the overridden function: tt_functions */
    tt_map uses;        /* Identity of a function or variable: tt_nodes */
    tt_map stores;      /* Identity of a variable or field: tt_nodes */
    tt_map identities;  /* tt_function *: its identity */
    tt_map registered;  /* The registrations so far. */
};

/* aliases.c */
typedef struct {
    const tt_node *store; /* The assignment, or the call that leads to it. */
    const tt_node *value;
} tt_write;
typedef TT_VEC(tt_write) tt_writes;
/* What is stored through the address or the reference that is taken of this variable or field here. */
tt_writes tt_writes_through(tt_program *program, const tt_node *storage);

/* roots.c */
void tt_find_roots(tt_program *program);

#endif
