/* What a class does with each of its members, inferred once for all rules from the solver's events. Everything is
 * computed on first use, and needs the types scope. */
#ifndef TRAVERSE_TIDY_OWNERSHIP_H
#define TRAVERSE_TIDY_OWNERSHIP_H

#include "traverse_tidy/flow.h"

TT_BEGIN_DECLS

/* The member of SELF that a location is, or that a value was loaded from, also through a container's iterator or an
 * accessor of the instance's data. NULL for anything else, such as a member of that member. `term` may be NULL. */
const tt_member *tt_member_of(const tt_class *cls, const tt_term *term);
/* The same for any object: `*object` becomes the value that the path to the member starts from. */
const tt_member *tt_member_in(const tt_term **object, const tt_class *cls, const tt_term *term);

/* Whether a slot's function, inherited or not, does something to a member on at least one path. */
typedef struct {
    tt_answer done;
    /* For TT_YES, where. For TT_MAYBE, the code that could not be followed, or NULL. It is in the project's code. */
    const tt_node *node;
} tt_handling;

/* Traverse visits it. */
tt_handling tt_member_visited(tt_flow *flow, const tt_class *cls, const tt_member *member);
/* Clear releases or overwrites it. */
tt_handling tt_member_cleared(tt_flow *flow, const tt_class *cls, const tt_member *member);
/* Whether clear calls a method such as `clear` or `swap` of the container that it lies in. */
bool tt_member_emptied(tt_flow *flow, const tt_class *cls, const tt_member *member);
/* Dealloc or m_free releases it. So may the finalizer, and with no node Python's default dealloc or a
 * binding library's. */
tt_handling tt_member_released(tt_flow *flow, const tt_class *cls, const tt_member *member);
/* Where that slot's function drops the member's reference by Py_DECREF or its like, or NULL. */
const tt_node *tt_release_in_slot(tt_flow *flow, const tt_class *cls, const tt_member *member, tt_slot_role role);

typedef enum {
    TT_OWNERSHIP_UNKNOWN,
    TT_OWNED,    /* It is released somewhere, given a new reference, writable from Python, or an owning wrapper. */
    TT_BORROWED, /* Every store is seen and takes no reference, and nothing releases it. */
} tt_member_ownership;

/* In the order of how surely it can be part of a cycle. A member has the last that any of its stores gives. */
typedef enum {
    TT_HOLDS_NOTHING,   /* No store of an object is seen. */
    TT_HOLDS_INERT,     /* What the collector ignores: an exact str or int, None, a static type. */
    TT_HOLDS_UNKNOWN,   /* A value that could not be traced. */
    TT_HOLDS_RESULT,    /* What Python code gives, where no user's object is seen to go in: an import, an attribute. */
    TT_HOLDS_CONTAINER, /* A list, dict, tuple, type or the like that the project made. */
    TT_HOLDS_INSTANCE,  /* An instance of one of the project's types, or of a subclass of that. */
    TT_HOLDS_SUBCLASS,  /* A user's object that is tested to be a str, an int or the like, subclasses included. */
    TT_HOLDS_ANY,       /* Any object that a user chooses. */
} tt_holding;

/* Each node lies in the project's code, and is the evidence for a note. */
typedef struct {
    tt_member_ownership ownership;
    const tt_node *ownership_node; /* A release, a store or a descriptor. NULL for a wrapper, whose type says it. */
    const char *ownership_reason;  /* Completes "'member' ...": "is released here". */

    tt_holding holds;
    const char *type;         /* "dict", "str": for an inert object, a container or a subclass, if it is always that. */
    const tt_class *instance; /* For TT_HOLDS_INSTANCE. */
    const tt_node *holds_node; /* The store or descriptor that lets it in. */
    const tt_node *filled;     /* For a container: where a user's object is put into it, or where it is handed out. */
    const tt_node *cyclic;     /* `holds_node` or `filled`, if a user can lead a cycle through it. Else NULL. */

    /* A store, or a descriptor, that can give an existing object a value which may be part of a cycle. tp_init counts,
     * since it can be called again. NULL if the member is only set at creation. */
    const tt_node *set_again;
    const tt_node *set_to_any; /* The same, where the value is any object that a user chooses. */
    const tt_function *setter; /* The function that Python calls to get there. NULL for a descriptor. */
    const tt_node *refilled;   /* A call that gives a C++ container of an existing object some value. */
    /* A store of NULL, or a descriptor that lets it be deleted. What an allocation leaves there does not count. */
    const tt_node *emptied;
    bool complete; /* Every store was followed. */
} tt_member_facts;

const tt_member_facts *tt_facts_of_member(tt_flow *flow, const tt_class *cls, const tt_member *member);
/* False when those facts cannot say TT_OWNED. It reads none of the stores, and so costs much less. */
bool tt_may_own(tt_flow *flow, const tt_class *cls, const tt_member *member);
/* "any object", "dict", "exact str", "borrowed": for people. */
const char *tt_holding_text(tt_arena *arena, const tt_member_facts *facts);

TT_END_DECLS

#endif
