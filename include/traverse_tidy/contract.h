/* What the rules about the traverse contract ask of a program: which object an expression stands for, which type a
 * root serves, what it visits, and what becomes of a value. As in analysis.h, each question records its needs. */
#ifndef TRAVERSE_TIDY_CONTRACT_H
#define TRAVERSE_TIDY_CONTRACT_H

#include "traverse_tidy/analysis.h"
#include "traverse_tidy/model.h"

TT_BEGIN_DECLS

/* The node that has this one as an operand or as its target, or NULL. */
const tt_node *tt_parent(tt_program *program, const tt_node *node);
/* Whether the field, which may be NULL, is one of Python's that the list names. */
bool tt_field_is_in(tt_program *program, tt_list_id list, const tt_field *field);
/* Every reach, each after those that it calls, except around a cycle. */
tt_reaches tt_callees_first(tt_program *program);
/* The bodies that a call runs, with the function in the slot of one of the project's static types. */
tt_reaches tt_targets(tt_program *program, const tt_reach *reach, const tt_node *call);
/* The reaches that call this one. */
tt_reaches tt_callers(tt_program *program, const tt_reach *reach);
/* Whether the node can run when `call`, with its constant arguments, enters the node's function. */
bool tt_runs_for(tt_program *program, const tt_node *node, const tt_node *call);

typedef enum {
    TT_OBJECT_UNTRACED,  /* Some value, of which only the identity is known. */
    TT_OBJECT_PARAMETER, /* What `variable` was passed. */
    TT_OBJECT_GLOBAL,    /* `variable` */
    TT_OBJECT_NUMBER,    /* `number` */
    TT_OBJECT_MEMBER,    /* `base`.`field` */
    TT_OBJECT_ELEMENT,   /* `base`[`index`], and so `*base` too */
    TT_OBJECT_ADDRESS,   /* &`base` */
    TT_OBJECT_TYPE,      /* The type of `base`. */
    TT_OBJECT_RESULT,    /* What the accessor `name` gives for `base` and `index`. */
} tt_object_kind;

/* A value by the way to it, past locals, casts and accessors. Equal objects have the same address. */
typedef struct tt_object tt_object;
struct tt_object {
    tt_object_kind kind;
    const tt_object *base, *index;
    const tt_variable *variable;
    const tt_field *field; /* One for all units. */
    const char *name;
    int64_t number;
    int depth;
};

const tt_object *tt_object_of(tt_program *program, const tt_node *node);
/* An object of a function as its caller sees it. */
const tt_object *tt_object_in_caller(tt_program *program, const tt_object *object, const tt_function *function,
                                     const tt_node *call);
/* What the way to the object starts from. */
const tt_object *tt_object_origin(const tt_object *object);
/* Whether the object is the first parameter of the function, or the address of a struct embedded in that. */
bool tt_object_is_self(const tt_object *object, const tt_function *function);
/* The last member on the way to the object, or NULL. */
const tt_field *tt_object_member(const tt_object *object);
/* Whether traversal itself writes to something on the way, so that the same way may lead to another value. */
bool tt_object_may_change(tt_program *program, const tt_object *object);

typedef enum { TT_TYPE_UNKNOWN, TT_TYPE_STATIC, TT_TYPE_HEAP, TT_TYPE_NONE /* A module or capsule. */ } tt_type_storage;

tt_type_storage tt_type_kind_of(tt_program *program, const tt_registration *registration);
/* One registration may serve several types, which share an array of slots. */
tt_flags tt_type_flags_of(tt_program *program, const tt_registration *registration);
/* Whether the type is seen to have a base, and every base that it may have is a static type. */
bool tt_type_has_static_base(tt_program *program, const tt_registration *registration);
tt_fields tt_type_weak_lists(tt_program *program, const tt_registration *registration);
/* The bodies of its tp_clear or m_clear. */
tt_functions tt_type_clear(tt_program *program, const tt_registration *registration);
typedef TT_VEC(const tt_registration *) tt_registrations;
/* Empty when the function is no root. */
tt_registrations tt_registrations_of(tt_program *program, const tt_function *function);

typedef enum {
    TT_VISIT_OBJECT,      /* `visit` is called for it. */
    TT_VISIT_DICT,        /* Its managed dictionary is visited. */
    TT_VISIT_ROOT,        /* It is handed to `root`, whose visits are listed too. */
    TT_VISIT_STATIC_BASE, /* It is handed to the traverse function of one of Python's static types. */
    TT_VISIT_OWN_BASE,    /* It is handed to that of the base of its type. */
    TT_VISIT_UNKNOWN,     /* It is handed, with the visitor, to code that cannot be followed. */
} tt_visit_kind;

typedef struct tt_visit tt_visit;
struct tt_visit {
    tt_visit_kind kind;
    const tt_object *object;
    const tt_function *root;
    const tt_node *node;   /* The call in this function. */
    const tt_visit *inner; /* The same visit in the callee, or NULL. */
    const tt_block *guard; /* The block of `node`, or an earlier one that only tests the object for NULL. */
    bool certain;          /* It happens whenever `guard` runs and the object is not NULL. */
};

/* What a reach visits, itself or through its callees. */
typedef struct {
    TT_VEC(tt_visit) all; /* In the order of their nodes. */
    tt_nodes calls;       /* The calls whose result may be one of `visit`. */
    bool partial;         /* It may visit members that are not listed. */
} tt_visits;
const tt_visits *tt_visits_of(tt_program *program, const tt_reach *reach);
/* Whether there is a way through the reach on which both happen: one of them happens whenever the other does. */
bool tt_visits_coincide(tt_program *program, const tt_reach *reach, const tt_visit *first, const tt_visit *second);

/* What is known about a node or a local on one path. */
typedef enum {
    TT_FACT_CONSTANT, /* It does not depend on the supposed value. */
    TT_FACT_COMPUTED, /* It is computed from that value. */
    TT_FACT_SUPPOSED, /* It is that value. */
} tt_fact_kind;

typedef struct {
    const void *holder;
    int64_t value;
    int64_t kind; /* A tt_fact_kind, widened so that facts compare as bytes. */
} tt_fact;

enum { TT_MOST_FACTS = 12 };

typedef struct {
    const tt_block *block;
    uint32_t decided; /* Whether the supposed value has decided a branch. */
    uint32_t count;
    tt_fact facts[TT_MOST_FACTS];
} tt_path;

/* Supposes that something has a certain value, and follows that value along every path that it then allows. An
 * assertion is taken to hold whatever it tests. Where a value cannot be followed, its path ends. */
typedef struct tt_supposition tt_supposition;
struct tt_supposition {
    tt_program *program;
    const tt_reach *reach;
    const tt_node *start; /* The paths start with it. NULL for the entry. */
    size_t patience;      /* How many blocks to enter at most. */
    void *context;
    /* Sees each node before it is evaluated, and NULL at the end of the function. False ends the path. */
    bool (*before)(const tt_supposition *supposition, tt_path *path, const tt_node *node);
    /* May add facts after a node is evaluated. May be NULL. */
    void (*after)(const tt_supposition *supposition, tt_path *path, const tt_node *node);
};
/* `known`, which may be NULL, holds at the start. */
void tt_suppose(const tt_supposition *supposition, const tt_fact *known);
/* `holder` is a node or a variable. NULL when nothing is known. */
const tt_fact *tt_path_fact(const tt_path *path, const void *holder);
void tt_path_set(tt_path *path, tt_fact fact);
/* Whether the node is a local or a parameter of its own function, and holds its value itself. */
bool tt_names_local(const tt_node *node);

TT_END_DECLS

#endif
