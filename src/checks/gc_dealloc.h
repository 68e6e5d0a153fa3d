/* What the rules about tp_dealloc share: its paths, and what each event on them does to the dying object. */
#ifndef TRAVERSE_TIDY_CHECKS_GC_DEALLOC_H
#define TRAVERSE_TIDY_CHECKS_GC_DEALLOC_H

#include "internal.h"

#include "traverse_tidy/gc_variants.h"
#include "traverse_tidy/ownership.h"

/* One rule's view of one class. */
typedef struct {
    tt_check *check;
    tt_rule_id rule;
    const tt_class *cls;
    tt_slot_role role;
    const tt_context *context; /* Of the function in that slot. NULL if the project has none. */
    const tt_term *self;
    const void *data; /* The rule's own. */
    bool *reported;   /* While its paths are followed. */
} tt_dealloc;

/* Calls `check_one` for the deallocator of each type that can be checked. `rule` gives the check, the rule and the
 * data. */
void tt_each_dealloc(tt_dealloc rule, void (*check_one)(tt_dealloc *));
/* False if the project makes every instance untracked, and neither a function that makes one nor one that sets a member
 * tracks anything. */
bool tt_may_be_tracked(tt_check *check, const tt_class *cls);
/* The same view of another slot. */
tt_dealloc tt_other_slot(const tt_dealloc *dealloc, tt_slot_role role);

typedef tt_state tt_dealloc_step(const tt_dealloc *, tt_state, const tt_event *, const tt_path *);
/* As tt_follow from state 0, without the paths that the class's flags rule out. It ends at the first report,
 * since the other paths mostly show the same fault, and says so when it gives up. */
void tt_follow_dealloc(const tt_dealloc *dealloc, tt_dealloc_step *step);

/* What an event does to the dying object itself. */
typedef enum {
    TT_ACT_NONE,
    TT_ACT_TRACK,
    TT_ACT_UNTRACK,
    TT_ACT_CLEAR_WEAKREFS,
    TT_ACT_CLEAR_DICT,
    TT_ACT_FINALIZE, /* Python calls its finalizer. */
    TT_ACT_ACQUIRE,
    TT_ACT_RELEASE,
    TT_ACT_SET_COUNT,
    TT_ACT_FREE,
    TT_ACT_CHAIN,  /* A base's deallocator that is not entered takes over. */
    TT_ACT_STORE,  /* It is put in memory that outlives the call, such as a free list. */
    TT_ACT_ESCAPE, /* Code that cannot be followed is given it. */
} tt_act;
tt_act tt_act_of(const tt_dealloc *dealloc, const tt_event *event);
/* The first event of the slot's function, or below it, that does this. NULL if there is none. */
const tt_event *tt_find_act(const tt_dealloc *dealloc, tt_act act);
/* Where the class's traverse function calls PyObject_VisitManagedDict, or NULL. */
const tt_event *tt_managed_dict_visit(const tt_dealloc *dealloc);
/* Whether a TT_ACT_CHAIN surely goes to one of Python's own types. */
bool tt_chains_to_builtin(const tt_dealloc *dealloc, const tt_event *event);
/* Whether the branch is an `if` whose body starts with the call, which may be NULL. */
bool tt_only_guards(const tt_event *branch, const tt_event *call);

/* Whether the event is a call, not entered, of a function in the list. */
bool tt_calls_listed(const tt_event *event, tt_list_id list);
/* Whether the event drops references, other than to the object and its type, that may be the last of any object. */
bool tt_drops_references(const tt_dealloc *dealloc, const tt_event *event);
/* Whether the event lets Python take a reference to the object. */
bool tt_exposes_self(const tt_dealloc *dealloc, const tt_event *event);
/* Such an event in the class's finalizer, or one that keeps the object. NULL if there is none. */
const tt_event *tt_finalizer_exposure(const tt_dealloc *dealloc);
/* Whether the event hands the value to code that cannot be followed. */
bool tt_escapes(const tt_event *event, const tt_term *value);

/* The node at which the path's present event is shown, and that of the last event before it that changed the state. */
const tt_node *tt_present_node(const tt_dealloc *dealloc, const tt_path *path);
const tt_node *tt_last_change(const tt_dealloc *dealloc, const tt_path *path);
/* The same for the last such event that does `act`. NULL if there is none. */
const tt_node *tt_last_act(const tt_dealloc *dealloc, const tt_path *path, tt_act act);
/* Completes the diagnostic and reports it: at the path's present event, or without a path at the function's name. */
void tt_report_dealloc(const tt_dealloc *dealloc, const tt_path *path, tt_diagnostic diagnostic);

#endif
