/* The units of one build as one program: its roots, who uses and stores what, and what a pointer to a function may be.
 * Nothing here depends on the order of execution, or knows a rule.
 *
 * Units hold only what was asked for. Each question also records a need, and a host lowers more and links again until
 * no unit could answer one. So a question must go through these functions, and never scan the units itself. The last
 * program is sealed, and from then on only what lies in its closure may be asked about. */
#ifndef TRAVERSE_TIDY_LINK_H
#define TRAVERSE_TIDY_LINK_H

#include "traverse_tidy/ir.h"
#include "traverse_tidy/rules.h"

TT_BEGIN_DECLS

typedef TT_VEC(tt_unit *) tt_units;

typedef struct {
    const tt_function *function; /* Without a body when none was found. NULL among the unknown registrations. */
    const char *slot;            /* As in tt_root. */
    const tt_node *named;        /* Where the function is named. NULL, as `store`, for the `roots` setting. */
    /* What registers it: a field's entry or assignment, a slot's aggregate or assignment, or a call. */
    const tt_node *store;
} tt_registration;

typedef struct {
    const tt_strings *roots, *allow; /* The settings. */
    bool types;                      /* The closure also holds each type's life cycle, as the model asks for it. */
    bool one_unit;                   /* The project may have other units, which the host cannot see. */
    void *context;
    bool (*excluded)(void *context, const char *path); /* Roots in such files are left out. May be NULL. */
    /* Whether a file that does not parse names this variable, or the struct with this extent. May be NULL. */
    bool (*doubted)(void *context, const char *name, tt_span extent);
    /* While one unit is lowered: what the whole program has asked of it, or NULL. It only adds to the needs. */
    const tt_needs *asked;
} tt_link_options;

typedef struct {
    tt_arena *arena;
    tt_units units;
    tt_link_options options;
    tt_needs needs;
    tt_needs late_needs; /* Those that came after the seal. It is a bug if a unit could answer one. */
    /* The project's lowered bodies. A scan may act only on nodes that hold a name whose uses were asked for. */
    TT_VEC(const tt_body *) bodies;
    TT_VEC(tt_registration) registrations; /* By the root's position. A root may have several. */
    /* The stores of a value that is not known into a root's slot. `named` is that value. */
    TT_VEC(tt_registration) unknown_registrations;
    tt_strings unknown_roots; /* The entries of the `roots` setting that name no function. */
    struct tt_index *index;
} tt_program;

/* Finds the roots, and links all that they may call. The units must be sorted by file. */
tt_program *tt_link(tt_arena *arena, const tt_units *units, const tt_link_options *options);

/* Ends the closure. Afterwards a function outside it has no definitions, a variable outside it no initializer, and a
 * pointer whose stores were not asked for is unknown. A parameter then has only what the closure's calls pass. */
void tt_seal(tt_program *program);

#define TT_ANY_DEPTH INT32_MAX
/* Any depth, but not through pointers, nor into another unit through a function that Python declares. Where CPython is
 * the project, either leads to all of it. */
#define TT_PROJECT_DEPTH (TT_ANY_DEPTH - 1)
/* Puts a function in the closure, with what it calls down to `depth`, and returns its definitions. A limited depth
 * takes in only direct calls within the function's own unit, so that it makes no other file be parsed. */
tt_functions tt_link_function(tt_program *program, const tt_function *function, int depth);
/* Lets a call in another unit lead to a definition that is in the closure already. It makes no file be parsed. */
void tt_link_call(tt_program *program, const tt_node *call, const tt_function *definition);
/* Whether this definition is in the closure. Other bodies may be there or not, and must not affect a result. */
bool tt_is_linked(const tt_program *program, const tt_function *function);
/* Whether the `allow` setting vouches for the name, which may be NULL. */
bool tt_is_allowed(const tt_program *program, const char *name);
/* Records a need directly. `unit` is the only one that it concerns, or NULL. */
void tt_program_need(tt_program *program, tt_need_kind kind, const char *name, const tt_unit *unit);
/* Records a need for the uses of a field, in the units that read the file which declares it. */
void tt_need_field_uses(tt_program *program, const tt_field *field);

/* What the rule tables say about a node. */
typedef struct {
    const tt_api *api;     /* NULL when they say nothing. */
    const char *name;      /* As the user wrote it: the deciding macro, else the callee; else NULL. */
    const tt_macro *macro; /* The deciding expansion, which all its nodes share. */
    tt_place place;        /* Of that name. */
} tt_judgement;

/* The verdict on a node by the tables alone: its macros from the outside in, then a direct callee. */
tt_judgement tt_judge(const tt_node *node);
/* The entry for a function by its name, or NULL. */
const tt_api *tt_function_api(const tt_function *function);
/* As tt_effects_find. */
const tt_effect *tt_function_effects(const tt_function *function);
/* The name of the outermost macro that wrote the node and starts with `prefix`, or NULL. */
const char *tt_macro_named(const tt_node *node, const char *prefix);
/* "Record.field", as the tables name it. */
const char *tt_field_name(tt_arena *arena, const tt_field *field);

/* The bodies that a name may stand for: its own unit's, else those of the nearest other units. */
tt_functions tt_definitions(tt_program *program, const tt_function *function);
/* The bodies that a call, or the function that a TT_NODE_FUNCTION names, may run. */
tt_functions tt_callees(tt_program *program, const tt_node *call);
/* The same for an object whose dynamic type is known: the final overrider alone. With NULL it is tt_callees. */
tt_functions tt_overriders(tt_program *program, const tt_node *call, const tt_record *dynamic_type);
/* Equal for the same function, as seen from any unit. Each unit's copy of a header's static function differs. */
const char *tt_function_identity(tt_program *program, const tt_function *function);
/* The initializer of a variable at file scope, from whichever unit defines it. NULL if it has none. */
const tt_body *tt_initializer_of(tt_program *program, const tt_variable *variable);

/* In the project's code: the calls of a function and the nodes that take its address. Constant-dead code has none. */
tt_nodes tt_function_uses(tt_program *program, const tt_function *function);
/* Those of them whose name a macro pasted together. They are known only for a function through which traversal comes
 * to an unsafe call; false for any other. */
bool tt_pasted_uses(tt_nodes *uses, tt_program *program, const tt_function *function);
/* As tt_function_uses for a function of a library or of Python, by its name. */
tt_nodes tt_name_uses(tt_program *program, const char *name);
/* The TT_NODE_VARIABLE nodes of a variable; for a local, the unit's. */
tt_nodes tt_variable_uses(tt_program *program, const tt_variable *variable);
/* The declarations and assignments that store into a variable or its elements; see tt_stored_value. */
tt_nodes tt_variable_stores(tt_program *program, const tt_variable *variable);
/* The entries and assignments that store into a field of any object, or into its elements. */
tt_nodes tt_field_stores(tt_program *program, const tt_field *field);
/* As tt_variable_uses and tt_field_stores, in one unit. They make no other unit be parsed. */
tt_nodes tt_variable_uses_nearby(tt_program *program, const tt_variable *variable);
tt_nodes tt_field_stores_nearby(tt_program *program, const tt_unit *unit, const char *name);
/* The value of such a store. */
tt_node *tt_stored_value(const tt_node *store);
/* The variable or field that an expression reads or writes, under any `*`, `&` and `[]`. Else the innermost node. */
const tt_node *tt_storage(const tt_node *node);

typedef enum {
    TT_VALUE_UNKNOWN,
    TT_VALUE_FUNCTION, /* `node` is the TT_NODE_FUNCTION that names it. */
    TT_VALUE_OBJECT,   /* `node` is the TT_NODE_AGGREGATE that initializes it. */
    TT_VALUE_SLOT,     /* Whatever a slot of Python's holds: `node` is the field, or the getter's call. */
} tt_value_kind;

typedef struct {
    tt_value_kind kind;
    const tt_node *node;
} tt_value;
typedef TT_VEC(tt_value) tt_values;

/* What a pointer to a function may be, over the whole program. Unless every store to it is understood, one of the
 * values is TT_VALUE_UNKNOWN. Storage that nothing fills is unknown too. Reads of the same storage share their `items`.
 */
tt_values tt_resolve(tt_program *program, const tt_node *node);
/* The same for what lies in a field of a static variable or of its elements; without a field, for what lies in the
 * variable or its elements; without a variable, for that field of any object. */
tt_values tt_resolve_within(tt_program *program, const tt_variable *variable, const tt_field *field);
/* The functions, or the initializers of the objects, that an expression may stand for. It looks into no field of an
 * unknown object and at no caller, so it is cheap in needs. */
tt_values tt_resolve_nearby(tt_program *program, const tt_node *node);

/* One element of an array of PyType_Slot, PyModuleDef_Slot or PySlot. */
typedef struct {
    const char *record;
    const tt_node *id, *value;
} tt_slot;
/* Whether the node fills a slot: as its aggregate, or as the assignment of its value. */
bool tt_slot_at(tt_slot *slot, tt_program *program, const tt_node *node);

/* The object under a pointer's own address as a key, made of zeroes on first use. */
void *tt_attached(tt_program *program, tt_map *map, const void *pointer, size_t size);

TT_END_DECLS

#endif
