/* The units of one build as one program: its roots, and every call that they reach.
 *
 * Units hold only what was asked for. Whatever the analysis looks for, it also records as a need. A host lowers
 * more and analyses again until no unit could answer a need; only that last analysis is complete. So a question
 * must go through these functions, and never scan the units itself. */
#ifndef TRAVERSE_TIDY_ANALYSIS_H
#define TRAVERSE_TIDY_ANALYSIS_H

#include "traverse_tidy/ir.h"
#include "traverse_tidy/rules.h"

TT_BEGIN_DECLS

typedef struct tt_reach tt_reach;
typedef TT_VEC(tt_unit *) tt_units;

/* What the rule tables say about a node. */
typedef struct {
    const tt_api *api;     /* NULL when they say nothing. */
    const char *name;      /* As the user wrote it: the deciding macro, else the callee; else NULL. */
    const tt_macro *macro; /* The deciding expansion, which all its nodes share. */
    tt_place place;        /* Of that name. */
} tt_judgement;

/* A call, or a use of a macro that the tables know, on a live path of a reached function. An indirect call has a
 * site for each target. Calls of `visit` and of an unknown traverse function have none. */
typedef struct {
    tt_reach *caller;
    const tt_node *node; /* For a macro, the first of its nodes. */
    tt_judgement judged; /* Its `api` is never NULL without a target: unknown calls get one of their own. */
    tt_reach *target;    /* The body that is walked, or NULL. */
} tt_site;
typedef TT_VEC(tt_site *) tt_sites;

typedef enum {
    TT_VALUE_UNKNOWN,
    TT_VALUE_FUNCTION, /* `node` is the TT_NODE_FUNCTION that names it. */
    TT_VALUE_OBJECT,   /* `node` is the TT_NODE_AGGREGATE that initializes it. */
    TT_VALUE_SLOT,     /* Whatever a slot of Python's holds: `node` is the field, or the getter's call. */
    TT_VALUE_VISIT,    /* A root's `visit` parameter. */
    TT_VALUE_CONSTANT, /* `node` is the known argument. Only in a binding. */
} tt_value_kind;

typedef struct {
    tt_value_kind kind;
    const tt_node *node;
} tt_value;
typedef TT_VEC(tt_value) tt_values;

/* A function as traversal calls it. It is reached once for each different set of functions, tables and constants
 * that it is passed. */
struct tt_reach {
    size_t index;
    const tt_function *function; /* It has a body. */
    tt_values *bindings;         /* For each parameter; empty where nothing is known. */
    const bool *live;            /* For each block: it can run, and does not lead only to an abort. */
    tt_sites sites;
};

typedef struct {
    const tt_function *function; /* Without a body when none was found. */
    const char *slot;            /* As in tt_root. */
    const tt_node *named;        /* Where the function is named. NULL, as `store`, for the `roots` setting. */
    /* What registers it: a field's entry or assignment, a slot's aggregate or assignment, or a call. */
    const tt_node *store;
    tt_reach *reach; /* NULL without a body. */
} tt_registration;

typedef struct {
    tt_arena *arena;
    tt_units units;
    tt_needs needs;
    TT_VEC(tt_registration) registrations; /* By the root's position. A root may have several. */
    TT_VEC(tt_reach *) reaches;
    tt_strings unknown_roots; /* The entries of the `roots` setting that name no function. */
    struct tt_index *index;
} tt_program;

typedef struct {
    const tt_strings *roots, *allow; /* The settings. */
    void *context;
    bool (*excluded)(void *context, const char *path); /* Roots in such files are left out. May be NULL. */
} tt_analysis_options;

/* The units must be sorted by file. */
tt_program *tt_analyse(tt_arena *arena, const tt_units *units, const tt_analysis_options *options);

/* The verdict on a node by the tables alone: its macros from the outside in, then a direct callee. */
tt_judgement tt_judge(const tt_node *node);
/* The entry for a function by its name, or NULL. */
const tt_api *tt_function_api(const tt_function *function);
/* The name of the outermost macro that wrote the node and starts with `prefix`, or NULL. */
const char *tt_macro_named(const tt_node *node, const char *prefix);

/* The bodies that a name may stand for: its own unit's, else those of the nearest other units. */
tt_functions tt_definitions(tt_program *program, const tt_function *function);
/* The bodies that a direct or virtual call may run. */
tt_functions tt_callees(tt_program *program, const tt_node *call);
/* Equal for the same function, as seen from any unit. Each unit's copy of a header's static function differs. */
const char *tt_function_identity(tt_program *program, const tt_function *function);
/* The reaches of a function that has a body; empty when traversal cannot reach it. */
typedef TT_VEC(tt_reach *) tt_reaches;
tt_reaches tt_reaches_of(const tt_program *program, const tt_function *function);

/* In the project's code: the calls of a function and the nodes that take its address. Constant-dead code has none. */
tt_nodes tt_function_uses(tt_program *program, const tt_function *function);
/* The same for a function of a library or of Python, by its name. */
tt_nodes tt_name_uses(tt_program *program, const char *name);
/* The TT_NODE_VARIABLE nodes of a variable; for a local, the unit's. */
tt_nodes tt_variable_uses(tt_program *program, const tt_variable *variable);
/* The declarations and assignments that store into a variable or its elements; see tt_stored_value. */
tt_nodes tt_variable_stores(tt_program *program, const tt_variable *variable);
/* The entries and assignments that store into a field of any object, or into its elements. */
tt_nodes tt_field_stores(tt_program *program, const tt_field *field);
/* The value of such a store. */
tt_node *tt_stored_value(const tt_node *store);
/* The variable or field that an expression reads or writes, under any `*`, `&` and `[]`. Else the innermost node. */
const tt_node *tt_storage(const tt_node *node);
/* Records a need directly. `unit` is the only one that it concerns, or NULL. */
void tt_program_need(tt_program *program, tt_need_kind kind, const char *name, const tt_unit *unit);

/* What a pointer to a function or to a table may be. `reach`, which may be NULL, gives the parameters. */
tt_values tt_resolve(tt_program *program, const tt_reach *reach, const tt_node *node);

/* One element of an array of PyType_Slot, PyModuleDef_Slot or PySlot. */
typedef struct {
    const char *record;
    const tt_node *id, *value;
} tt_slot;
/* Whether the node fills a slot: as its aggregate, or as the assignment of its value. */
bool tt_slot_at(tt_slot *slot, tt_program *program, const tt_node *node);

typedef TT_VEC(tt_block *) tt_blocks;
/* The shape of a body's graph, for each block. */
typedef struct {
    tt_blocks *predecessors;
    const bool *doomed; /* Every path from it ends the process. */
} tt_paths;
const tt_paths *tt_paths_of(tt_program *program, const tt_body *body);

TT_END_DECLS

#endif
