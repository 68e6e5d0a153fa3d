/* What the rules share that follow a new object from its allocation. */
#ifndef TRAVERSE_TIDY_CHECKS_INSTANCES_H
#define TRAVERSE_TIDY_CHECKS_INSTANCES_H

#include "internal.h"
#include "traverse_tidy/gc_variants.h"
#include "traverse_tidy/ownership.h"

/* The object of one allocation, on the paths through a function that makes it or that calls one which does. */
typedef struct {
    const tt_allocation *allocation;
    const tt_context *start;
    const tt_term *object;
    const tt_term *type; /* The allocator's argument, or NULL. */
    tt_classes classes;  /* It is of one of these, or with `exact` unset of a subclass. All are checkable. */
    const tt_class *cls; /* The first of them. */
    bool exact;
    tt_answer gc;      /* Whether they have the flag. */
    tt_answer tracked; /* Whether the allocator has tracked it. */
    tt_terms holders;  /* The locals that it is put in. */
} tt_instance;
typedef TT_VEC(tt_instance) tt_instances;

/* Those of a known class. `function` must be in the closure. */
tt_instances tt_instances_in(tt_check *check, const tt_function *function);
/* The rules that see each instance of every function that allocates, tracks or resizes. */
void tt_check_tracking_of(tt_check *check, const tt_instance *instance);
void tt_check_readiness_of(tt_check *check, const tt_instance *instance);
void tt_check_allocator_of(tt_check *check, const tt_instance *instance);

/* The object of a TT_EFFECT_ALLOCATE. */
const tt_term *tt_object_made_by(const tt_event *event);
bool tt_allocates(const tt_event *event, const tt_instance *instance);
/* Whether the value is the object, also after a resize or where paths have joined. `value` may be NULL. */
bool tt_is_instance(const tt_instance *instance, const tt_term *value);
/* Whether the event has this effect on the object. */
bool tt_affects(const tt_event *event, tt_effect_kind kind, const tt_instance *instance);
/* Whether the event hands the object to code that is not followed. */
bool tt_loses_sight(const tt_event *event, const tt_instance *instance);
/* Whether the event is a test that finds the object NULL. */
bool tt_finds_null(const tt_event *event, const tt_instance *instance);
/* Whether the event is a branch on a type, on its flags, or on what it has in a slot, other than a test for NULL. */
bool tt_tests_type(const tt_event *event);
/* Runs an automaton from the instance's function, and says so under `rule` if the budget runs out. */
bool tt_follow_instance(tt_check *check, tt_rule_id rule, const tt_instance *instance, const tt_automaton *automaton);

/* Whether Python code can make an object of the class itself, and one of a subclass. */
bool tt_has_instances(const tt_class *cls);
bool tt_has_subclass_instances(const tt_class *cls);

/* A reference that a class's traverse function visits, and that may be part of a cycle. */
typedef struct {
    const tt_node *visit;    /* NULL if there is none. */
    const tt_member *member; /* NULL for a dictionary, a base's references and whatever else is no member. */
    const tt_node *store;    /* What lets a user's object in, or NULL. */
    bool changes;            /* Some such reference can be set after the object is made. */
} tt_cycle_edge;
tt_cycle_edge tt_cycle_edge_of(tt_check *check, const tt_class *cls);
void tt_note_cycle_edge(tt_check *check, tt_steps *notes, const tt_cycle_edge *edge);

/* unset_fields.c: gc-tracked-early, where a slot's function would read a field that a new object has not set. */
void tt_check_unset_fields(tt_check *check, const tt_instance *instance);
void tt_check_zeroed_fields(tt_check *check, const tt_class *cls);

#endif
