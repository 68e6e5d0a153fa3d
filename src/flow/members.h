/* What the files behind ownership.h share. */
#ifndef TRAVERSE_TIDY_FLOW_MEMBERS_H
#define TRAVERSE_TIDY_FLOW_MEMBERS_H

#include "traverse_tidy/ownership.h"

/* What a value may be. */
typedef struct {
    tt_holding holds;
    const char *type;
    const tt_class *instance;
    bool filled;      /* It is a container with a user's object in it. */
    bool points_back; /* It is a type that holds its module. */
} tt_held;

/* The values of one function, with all that it enters. */
typedef struct {
    tt_flow *flow;
    const tt_context *context;
    tt_events events;
    tt_arena *arena;
    tt_map *values;  /* What each is known to hold. */
    tt_map *results; /* For each result of a call, the tt_events that give it. */
    bool converts;   /* The function is an "O&" converter, whose first parameter is a user's argument. */
} tt_scope;

/* members.c */
/* The object whose member the term is, or NULL. Its path may start inside a struct on the way to the member. */
const tt_term *tt_object_with(const tt_member *member, const tt_term *term);
/* The event's node, or that of the call among `events` by which the project's code leads to it. */
const tt_node *tt_project_node(const tt_events *events, const tt_event *event);

/* stored.c */
typedef struct {
    tt_held held;
    bool owned, borrowed, doubtful; /* Each holds on some path. */
    bool complete;                  /* Every path was followed. */
} tt_stored;
/* With `is_owned`, only `held` is asked for. `store` may be a call that stores its `object`. */
tt_stored tt_trace_store(const tt_scope *scope, const tt_event *store, bool is_owned);
/* Whether some branch tests the value for a type that rules out objects. */
bool tt_is_tested(const tt_scope *scope, const tt_term *value);

/* holdings.c */
/* It has no context and no events if the function has no body. */
tt_scope tt_scope_of(tt_arena *arena, tt_flow *flow, const tt_function *function);
tt_held tt_held_in(const tt_scope *scope, const tt_term *value);
/* What a value is after a branch that has tested its type. False if the event is no such branch. */
bool tt_held_after_test(tt_held *held, const tt_scope *scope, const tt_event *event, const tt_term *value);
/* What a member of this type can hold at most. */
tt_held tt_held_as_declared(const tt_flow *flow, const tt_member *member, tt_held held);
tt_held tt_held_either(tt_held left, tt_held right);

#endif
