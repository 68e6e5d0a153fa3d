/* What the files of the linker share. */
#ifndef TRAVERSE_TIDY_LINK_INTERNAL_H
#define TRAVERSE_TIDY_LINK_INTERNAL_H

#include "traverse_tidy/link.h"

typedef TT_VEC(const tt_node *) tt_const_nodes;

struct tt_index {
    tt_map needed;      /* The needs so far. */
    tt_map asked;       /* The same, by the addresses of their strings. */
    tt_map identities;  /* A function or variable: its identity */
    tt_map with_locals; /* The C bodies whose locals are indexed. */
    tt_map uses;        /* Identity of a function or variable, or key of a field: tt_nodes */
    tt_map stores;      /* Identity of a variable, or key of a field: tt_nodes */
    tt_map twins;       /* The place of a field in a macro's text: a field for each expansion */
    tt_map exported;    /* External key: tt_functions */
    tt_map overriding;  /* An identifier and the key of a class: the overriders in it and below it */
    tt_map overriders;  /* The same, in that class alone */
    /* Answers that are kept. */
    tt_map definitions, callees, paths, writes, resolved, predecessors;
    tt_map firsts; /* The key of a field, or the identity of a variable: the one that stands for it in all units */
    tt_map registered;
    tt_map linked; /* A definition: how deep it is linked, plus one */
    struct tt_closure *closure;
    bool sealed;
    /* While `cautious` is not zero, a question outside the sealed closure gets an empty answer and is counted. */
    size_t cautious, refusals;
};

/* program.c */
/* Records a need. False when the question may not be answered. */
bool tt_ask(tt_program *program, tt_need need);
bool tt_was_asked(const tt_program *program, tt_need need);
const char *tt_variable_identity(tt_program *program, const tt_variable *variable);
/* The project's TT_NODE_FIELD nodes for a field. */
tt_nodes tt_field_uses(tt_program *program, const tt_field *field);
/* The calls that have a library construct an object of the class, as std::make_unique does, from some function. */
tt_nodes tt_forwarding_calls(tt_program *program, const tt_function *constructor);
/* The uses of a function in bodies that are linked to any depth. */
tt_nodes tt_linked_uses(tt_program *program, const tt_function *function);
/* The fields that other expansions of a macro declare at the same offset, as the head of a family of structs does. */
typedef TT_VEC(const tt_field *) tt_field_list;
tt_field_list tt_twin_fields(tt_program *program, const tt_field *field);

/* dispatch.c */
void tt_index_definition(tt_program *program, tt_function *function);

/* judge.c */
/* Drops an entry of the tables that is meant for a function with no body, if another unit has the body. */
void tt_review_definition(tt_program *program, const tt_function *function);

/* paths.c: the way from an expression to the pointer that is looked for. Equal paths have the same address.
 * Pointers, arrays and the containers of libraries are no step, so one stands for all that it holds. */
typedef struct tt_access {
    const tt_field *field;        /* The first step, or NULL. */
    const struct tt_access *rest; /* After that step. */
    intptr_t indirect;            /* It passes through a pointer or a container. */
} tt_access;
const tt_access *tt_access_new(tt_program *program, const tt_field *field, const tt_access *rest, bool indirect);
/* The same pointer for the field, or the variable, of any unit. */
const tt_field *tt_first_field(tt_program *program, const tt_field *field);
const tt_variable *tt_first_variable(tt_program *program, const tt_variable *variable);
const tt_access *tt_access_indirect(tt_program *program, const tt_access *path);
/* What is left of the path inside a field of the object; NULL if it leads elsewhere. */
const tt_access *tt_access_into(tt_program *program, const tt_access *path, const tt_field *field);
/* Whether it is an instance of a library's template, as std::array, std::vector and std::function are. */
bool tt_is_container(const tt_record *record);
/* Whether it is a method or a function of a library that reads or changes its first operand, a container. */
bool tt_is_container_call(const tt_node *call);
bool tt_points_to_void(const tt_type *type);
/* Whether a value of the type could be a pointer to a function, or hold one. */
bool tt_may_hold_code(const tt_type *type);
bool tt_is_python_object(const tt_record *record);

/* aliases.c */
typedef struct {
    const tt_node *store; /* The assignment, or the call that leads to it. */
    const tt_node *value;
    const tt_access *path; /* From the value. */
} tt_write;
typedef struct {
    TT_VEC(tt_write) writes;
    const tt_node *escape; /* Where code that cannot be read may write to it, or NULL. */
    bool lost;             /* An alias of the object was lost, so that any store into the path's last field counts. */
} tt_writes;
/* Adds what is stored along the path from these lvalues, or else pointers, and from all their aliases. */
void tt_find_writes(tt_writes *found, tt_program *program, tt_nodes uses, const tt_access *path);

/* values.c: a search that stays open, for all that the closure's calls may reach. */
typedef struct tt_search tt_search;
tt_search *tt_search_new(tt_program *program);
void tt_search_add(tt_search *search, const tt_node *pointer);
/* Tells it of a call that has joined the closure. */
void tt_search_add_call(tt_search *search, const tt_node *call);
/* All values so far. Earlier ones keep their position. */
tt_values tt_search_run(tt_search *search);

/* slots.c: the ids that a slot may have when `store` assigns its value. False if it assigns no slot's value. */
bool tt_slot_ids(tt_const_nodes *ids, tt_program *program, const tt_node *store);

/* roots.c */
void tt_find_roots(tt_program *program);

/* closure.c */
void tt_link_traversal(tt_program *program);
/* Whether the closure may call it through a pointer. */
bool tt_is_pointer_target(tt_program *program, const tt_function *function);
bool tt_is_linked_deeply(const tt_program *program, const tt_function *function);

#endif
