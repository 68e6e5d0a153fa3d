/* What the files of the analysis share. */
#ifndef TRAVERSE_TIDY_ANALYSIS_INTERNAL_H
#define TRAVERSE_TIDY_ANALYSIS_INTERNAL_H

#include "traverse_tidy/analysis.h"

struct tt_index {
    const tt_analysis_options *options;
    tt_map needed;                  /* The needs so far. */
    tt_map definitions;             /* External key: tt_functions */
    tt_map overriders;              /* Key of the overridden function: tt_functions */
    tt_map uses;                    /* Identity of a function or variable: tt_nodes */
    tt_map stores;                  /* Identity of a variable or field: tt_nodes */
    tt_map identities;              /* tt_function *: its identity */
    tt_map paths;                   /* tt_body *: tt_paths */
    tt_map reaches;                 /* tt_function *: tt_reaches */
    tt_map instances;               /* A function with its bindings: tt_reach */
    tt_map fixed;                   /* tt_variable *: whether a parameter keeps its value */
    tt_map registered;              /* The registrations so far. */
    TT_VEC(const tt_body *) bodies; /* The project's. */
    struct tt_facts *facts;         /* See facts.h. */
};

/* The object under a pointer's own address as a key, made on first use. */
void *tt_attached(tt_program *program, tt_map *map, const void *pointer, size_t size);

/* program.c */
void tt_program_index(tt_program *program);
/* "Record.field", as the tables name it. */
const char *tt_field_name(tt_arena *arena, const tt_field *field);
/* As tt_variable_uses and tt_field_stores, in one unit. They make no other unit be parsed. */
tt_nodes tt_variable_uses_nearby(tt_program *program, const tt_variable *variable);
tt_nodes tt_field_stores_nearby(tt_program *program, const tt_unit *unit, const char *name);

/* values.c: as tt_resolve, but it looks into no field of an unknown object and at no caller. */
tt_values tt_resolve_nearby(tt_program *program, const tt_reach *reach, const tt_node *node);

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

/* roots.c */
void tt_find_roots(tt_program *program);

/* walk.c */
void tt_walk(tt_program *program);

#endif
