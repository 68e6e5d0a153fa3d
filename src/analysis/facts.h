/* What the files behind contract.h share. All of it is computed on first use. */
#ifndef TRAVERSE_TIDY_ANALYSIS_FACTS_H
#define TRAVERSE_TIDY_ANALYSIS_FACTS_H

#include "internal.h"
#include "traverse_tidy/contract.h"

/* What a call has to do with visiting. */
typedef struct {
    const tt_node *node;
    tt_reaches targets;
    bool visits;     /* It calls `visit`. */
    bool hands_over; /* Code with no target may visit its arguments, in the way of `other`. */
    bool given;      /* The visitor is itself an argument of that code. */
    tt_visit_kind other;
    bool yields; /* Its result may be one of `visit`. Set with the visits. */
} tt_call;

typedef struct {
    TT_VEC(tt_call) calls; /* Those on live paths, in the order of their nodes. */
    tt_reaches callers;
    tt_visits *visits;
    TT_VEC(tt_visit) exports; /* The visits that callers take over, each `certain` if no path avoids it. */
    bool exports_partial;
} tt_reach_facts;

struct tt_facts {
    tt_map bodies;       /* tt_body *: see flow.c */
    tt_map objects;      /* The parts of an object: tt_object */
    tt_map node_objects; /* tt_node *, or tt_function * for its result: tt_object * */
    tt_map names;        /* The key of a field or variable, or an accessor's name: the first that was seen */
    tt_map changed;      /* The set of fields and globals that traversal writes to. */
    bool changed_known;
    const tt_model *model;
    tt_map registrations; /* tt_function *: tt_registrations */
    tt_reach_facts *reaches;
    tt_reaches order;
};
struct tt_facts *tt_facts_of(tt_program *program);

/* flow.c */
/* The writes to a local whose value a use of it may see. */
typedef struct {
    const tt_node *last; /* The last of all writes before the use, in the order of nodes. */
    const tt_node *only; /* The one that it sees, if it sees just one. */
    size_t count;
    bool initial; /* It may see the value at the function's entry. */
    bool unknown; /* The variable may change unseen. */
} tt_seen_writes;
tt_seen_writes tt_writes_seen(tt_program *program, const tt_node *use);
/* The value that a write stores, or NULL when it is no plain store. */
const tt_node *tt_written_value(const tt_node *write);
/* The expression whose truth a condition tests. `*negated` tells whether the condition holds when that is zero. */
const tt_node *tt_tested(bool *negated, const tt_node *condition);
/* The operand that a call gives back as it is, or NULL. */
const tt_node *tt_returned_operand(const tt_node *node);

/* objects.c */
const tt_object *tt_object_address(tt_program *program, const tt_object *object);
/* The address of the struct that a TT_NODE_FIELD belongs to. */
const tt_object *tt_object_holding(tt_program *program, const tt_node *field);

/* types.c */
/* The address of the static type that a registration belongs to, or NULL. */
const tt_object *tt_type_object(tt_program *program, const tt_registration *registration);
/* Whether the object is a static type; `*builtin` tells whether it is one of Python's. */
bool tt_is_static_type(bool *builtin, const tt_object *object);

/* calls.c */
tt_reach_facts *tt_reach_facts_of(tt_program *program, const tt_reach *reach);
/* NULL when the node, which may be NULL, is no such call. */
const tt_call *tt_call_at(tt_program *program, const tt_reach *reach, const tt_node *node);

/* order.c */
const tt_block *tt_guard_of(tt_program *program, const tt_node *call, const tt_object *object);
/* For each block: every path that no visit stops runs through it. */
const bool *tt_unavoidable_blocks(tt_program *program, const tt_reach *reach);

#endif
