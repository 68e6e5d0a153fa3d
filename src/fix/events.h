/* What happens while a fix's change is in force, as the solver saw it. */
#ifndef TRAVERSE_TIDY_FIX_EVENTS_H
#define TRAVERSE_TIDY_FIX_EVENTS_H

#include "draft.h"

/* Start with the first three. It sees each callee once, and nothing once the draft has an obstacle. */
typedef struct tt_watch {
    tt_draft *draft;
    /* `span` is the event's place, or that of the watched call if the event lies outside the project. */
    void (*see)(struct tt_watch *watch, const tt_event *event, tt_span span);
    void *data;
    /* Whether the function's own event is passed over, and whether it ends the watch. Either may be NULL. */
    bool (*skips)(const struct tt_watch *watch, const tt_event *event);
    bool (*ends)(const struct tt_watch *watch, const tt_event *event);
    tt_map seen;
} tt_watch;

/* Sees the event, and all those of the code that it calls. */
void tt_watch_event(tt_watch *watch, const tt_event *event);
/* Sees all events of a context, which may be NULL, in the same way. */
void tt_watch_context(tt_watch *watch, const tt_context *context);
/* The same for what can follow the node in its function during traversal. */
void tt_watch_after(tt_watch *watch, const tt_node *node);
/* The node, and the calls by which traversal reaches it. With `goes_on`, only through functions for which that holds.
 */
tt_nodes tt_calls_up_from(tt_fixer *fixer, const tt_node *node, bool (*goes_on)(tt_fixer *, const tt_function *));
/* Runs a shallow automaton through each traversal of the function. The draft is declined if a path is left out. */
void tt_follow_function(tt_draft *draft, const tt_function *function, tt_automaton automaton);

/* The function with a body that the event calls, or NULL. */
const tt_function *tt_entered(const tt_event *event);
/* Whether it is a call of code that cannot be followed and is no traverse function. */
bool tt_is_unknown_call(const tt_event *event);
bool tt_may_free(const tt_event *event);
/* Whether it stores a pointer, or what may hold one, outside the locals. */
bool tt_stores_pointer(const tt_event *event);
/* For code that runs while a reference is held which a fix takes away: declines if it reads a count, and doubts if
 * other builds act otherwise. Only what follows the offset counts, unless that is zero. */
void tt_vet_while_held(tt_draft *draft, const tt_function *function, uint32_t from);

/* Whether the tables give this effect to the function or macro that was judged at the node. */
bool tt_has_effect(const tt_node *node, tt_effect_kind kind);
/* The callee as the user wrote it, in quotes. */
const char *tt_quoted_callee(tt_arena *arena, const tt_event *event);

#endif
