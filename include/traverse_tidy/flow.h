/* The flow solver, and how its results are read.
 *
 * The solver runs a function forwards on symbolic values, once for each calling context, with a bounded set of states
 * at each block. The result is a graph of events: what is loaded, stored, tested, visited and called, in the terms of
 * the function that it all started from. A rule is a small automaton that tt_follow runs over that graph. */
#ifndef TRAVERSE_TIDY_FLOW_H
#define TRAVERSE_TIDY_FLOW_H

#include "traverse_tidy/model.h"

TT_BEGIN_DECLS

typedef struct tt_flow tt_flow;
typedef struct tt_context tt_context;
typedef struct tt_term tt_term;
typedef struct tt_event tt_event;
typedef TT_VEC(const tt_term *) tt_terms;
typedef TT_VEC(tt_context *) tt_contexts;
typedef TT_VEC(const tt_event *) tt_events;

typedef enum {
    /* Values. */
    TT_TERM_UNKNOWN,   /* Anything, so it does not even equal itself. It may derive from `base`. */
    TT_TERM_CONSTANT,  /* `number` */
    TT_TERM_FUNCTION,  /* The address of the function that `node` names. */
    TT_TERM_SELF,      /* The object that a slot's function is called for. `owner` may be its class. */
    TT_TERM_VISITOR,   /* The collector's `visit`. */
    TT_TERM_PARAMETER, /* What `variable` was passed, where no caller says more. */
    TT_TERM_RESULT,    /* What `node` gave, or put where its argument `number` - 1 points. It may derive from `base`. */
    TT_TERM_STATUS,    /* The result of the call `node`, which is not zero when a visit asks to stop. */
    TT_TERM_MERGED,    /* One of several values, where paths join. All but constants derive from `base`, if any. */
    TT_TERM_CONTENT,   /* What the location `base` held before anything was stored there. */
    TT_TERM_ADDRESS,   /* Of the location `base`. */
    TT_TERM_TYPE,      /* The Python type of `base`. */
    TT_TERM_SLOT,      /* What the type `base` has in its slot `name`: a function, or its "tp_base". */
    TT_TERM_ACCESSOR,  /* What the pure function `name` gives for `base` and `index`. */
    TT_TERM_OPERATION, /* `base`, then `op`, then `index` if the operator has two operands. */
    /* Locations, or access paths. */
    TT_TERM_VARIABLE,  /* `variable` */
    TT_TERM_TEMPORARY, /* The storage of `node`'s result. */
    TT_TERM_MEMBER,    /* `field` of the location `base`. An object's header and a first base class are no step. */
    TT_TERM_ELEMENT,   /* Element `index` of what the value `base` points to, and so `*base` too. */
} tt_term_kind;

/* Equal terms have the same address. A C++ wrapper of a reference counts as the pointer that it holds. */
struct tt_term {
    tt_term_kind kind;
    tt_operator op;
    int64_t number;
    const tt_term *base, *index;
    const tt_node *node;
    const tt_variable *variable;
    const tt_field *field; /* The same one for all units. */
    const char *name;
    const tt_class *owner;
    const void *identity; /* What else tells it from others. */

    uint32_t id, depth;
    const tt_term *origin; /* The value or variable that its path starts from. */
    bool vague;            /* A part of it is TT_TERM_UNKNOWN. */
};

/* Each of these accepts NULL. */
static inline bool tt_term_is(const tt_term *term, tt_term_kind kind)
{
    return term && term->kind == kind;
}
bool tt_term_is_zero(const tt_term *term);
/* Whether the term is `ancestor` or is reached from it: a member, an element, a loop's cursor, an iterator. */
bool tt_term_derives(const tt_term *term, const tt_term *ancestor);
/* The location that a value was loaded from, or NULL. */
const tt_term *tt_term_source(const tt_term *value);
/* The pointer that a location is reached through, or NULL for a variable's or temporary's own storage. */
const tt_term *tt_term_pointer(const tt_term *location);
/* The array, or the pointer, that a location is an element of, or else the location itself. */
const tt_term *tt_term_whole(const tt_term *location);
/* Whether the location lies in a function's own variable or temporary. */
bool tt_term_is_local(const tt_term *location);
/* Whether `part` is the term or any of its parts, an index or an operand too. */
bool tt_term_mentions(const tt_term *term, const tt_term *part);
/* The field that a value was loaded from or that a location is, past any elements. Else NULL. */
const tt_field *tt_term_field(const tt_term *term);
/* Whether the field, by its key, lies anywhere on the way to the term. */
bool tt_term_passes(const tt_term *term, const tt_field *field);
/* Whether it may be the result of a visit, or is computed from one. */
bool tt_is_status(const tt_term *term);
/* Whether nothing is known of where a value comes from, so that it may be SELF or its type. */
bool tt_term_is_untraced(const tt_term *value);
/* Whether the term is the Python type of SELF. */
bool tt_term_is_own_type(const tt_term *term);

typedef enum {
    TT_EVENT_ASSUME, /* A branch tests `object`, which from here on is as `nullness` and `range` say. */
    TT_EVENT_LOAD,   /* `object` is read from `location`, which is no local. */
    TT_EVENT_STORE,  /* `object` replaces `old` in `location`, which is no local. `old` is NULL for an initializer. */
    TT_EVENT_ASSIGN, /* `object` is put in `location`, which is a local. */
    TT_EVENT_VISIT,  /* `visit` is called for `object`, and gives `result`. */
    TT_EVENT_CALL,   /* A call that is not entered. Its TT_EVENT_EFFECTs follow it. */
    TT_EVENT_EFFECT, /* The tables' `effect`, on `object`, with the call's `arguments` and `result`. */
    TT_EVENT_ENTER,  /* A call of `callee`. Its events follow, and then TT_EVENT_LEAVE. */
    TT_EVENT_LEAVE,  /* Back in the caller, with the same `arguments` and the `result`. */
    TT_EVENT_RETURN, /* A function returns `object`, which is NULL without a value. So is `node` at a body's end. */
    TT_EVENT_THROW,  /* An exception leaves a function. */
    TT_EVENT_END,    /* The function that the path started in has returned `object`. */
} tt_event_kind;

typedef enum { TT_MAYBE_ZERO, TT_ZERO, TT_NOT_ZERO } tt_nullness;

/* The values that an integer or a pointer may have. */
typedef struct {
    int64_t low, high;
    bool not_zero;
} tt_range;

struct tt_event {
    tt_event_kind kind;
    tt_nullness nullness; /* Of `object`, as is the next. */
    tt_range range;
    const tt_node *node;
    const tt_context *context;
    const tt_term *object, *location, *old, *result;
    tt_terms arguments;
    const tt_effect *effect;
    const tt_context *callee;
    /* For a call. With `slot`, such as "tp_free", it goes through that slot of the type `type`, and is entered if the
     * model knows the function. */
    const tt_function *function; /* NULL when it is not known. */
    const char *slot;
    const tt_term *type;
    bool opaque;       /* It is not entered and no table covers it, so it may do anything with its arguments. */
    bool with_visitor; /* It is given `visit`, or something that holds it. */
    bool with_self;    /* The same for SELF. */
    bool widened;      /* It is entered with parameters in place of some arguments, which are thus lost from sight. */
    bool loop;         /* For TT_EVENT_ASSUME: the test is a loop's. */
};

/* A call, or a use of a macro that the tables know, on a path that does not lead only to an abort. An indirect call
 * has a site for each target. Calls of `visit` and of an unknown traverse function have none. */
typedef struct {
    tt_context *caller;
    const tt_node *node; /* For a macro, the first of its nodes. */
    tt_judgement judged; /* Its `api` is never NULL without a target: unknown calls get one of their own. */
    tt_context *target;  /* The body that is run, or NULL. */
    const tt_node
        *named; /* Where the function is named: the call itself, or what a pointer got it from. May be NULL. */
} tt_site;
typedef TT_VEC(tt_site *) tt_sites;

/* A function with what is known of its arguments and of the memory that they lead to. */
struct tt_context {
    size_t index; /* Among the traversed. */
    /* It has a body, but for a dispatch: the choice among the many targets of a call, which counts as a library's. */
    const tt_function *function;
    tt_terms arguments;
    tt_sites sites;
    tt_events events; /* Its own, in no order that a rule may rely on. */
    bool traversed;   /* A root leads to it. */
    bool detached;    /* It is no root, but some call of it is not entered, so paths start in it too. */
    bool incomplete;  /* The budget ran out in it. */
    bool visits;      /* It calls `visit` or hands it on, itself or in what it enters. */
    struct tt_summary *summary;
};

/* Solves all that the program's roots reach. */
tt_flow *tt_flow_new(const tt_model *model);
/* The context of a registration's root, whose SELF has no class. NULL without a body. */
tt_context *tt_root_context(const tt_flow *flow, const tt_registration *registration);
typedef TT_VEC(const tt_registration *) tt_registrations;
/* Empty when the function is no root. */
tt_registrations tt_registrations_of(const tt_flow *flow, const tt_function *function);
/* Where the paths of traversal start: the roots' contexts, and the detached ones that they lead to. */
tt_contexts tt_entries(const tt_flow *flow);
/* Those that a root leads to: all, and one function's. */
tt_contexts tt_traversed_contexts(const tt_flow *flow);
tt_contexts tt_contexts_of(const tt_flow *flow, const tt_function *function);
/* The traversed contexts with a site that leads to this one. */
tt_contexts tt_callers(const tt_context *context);

/* These solve on demand. The first gives the function in a class's slot, inherited or not, with a SELF of that class,
 * so that calls through Py_TYPE(self) and its tp_base are entered. It is NULL if the project has no such body. */
tt_context *tt_slot_context(tt_flow *flow, const tt_class *cls, tt_slot_role role);
/* The same in the state that the class's tp_clear leaves. NULL also if that never returns. */
tt_context *tt_cleared_context(tt_flow *flow, const tt_class *cls, tt_slot_role role);
/* Any function with a body, with a TT_TERM_PARAMETER for each parameter. It has a solver of its own, so its terms equal
 * no other context's, and last only until tt_drop_entries. */
tt_context *tt_entry_context(tt_flow *flow, const tt_function *function);
/* Says that no context, term or event from tt_entry_context is in use. */
void tt_drop_entries(tt_flow *flow);
/* The same, but with the constants among the arguments of a call. */
tt_context *tt_call_context(tt_flow *flow, const tt_function *function, const tt_node *call);
/* The events of a context and of all that it enters, each once and in no order. */
tt_events tt_events_below(tt_flow *flow, const tt_context *context);

/* The events of traversal that `wanted` picks, with each entry that leads to them. They come in the order of entries.
 */
typedef struct {
    const tt_context *entry;
    const tt_event *event;
} tt_found_event;
typedef TT_VEC(tt_found_event) tt_found_events;
tt_found_events tt_find_events(tt_flow *flow, tt_arena *arena, bool (*wanted)(void *data, const tt_event *event),
                               void *data);

static inline bool tt_event_does(const tt_event *event, tt_effect_kind kind)
{
    return event->kind == TT_EVENT_EFFECT && event->effect->kind == kind;
}
/* Whether it visits its `object`: by TT_EVENT_VISIT, or its managed dictionary by a TT_EVENT_EFFECT. */
bool tt_is_visit(const tt_event *event);
/* Whether it is a call whose `result` is not zero when a visit asks to stop. */
bool tt_gives_status(const tt_event *event);
/* Whether it is the branch that is taken then. */
bool tt_is_failed_visit(const tt_event *event);

/* What a traverse function does for SELF on some path, itself or in what it enters. */
typedef struct {
    bool type, dict; /* It visits, or may visit, the type and the managed dictionary. */
    bool untraced;   /* It visits a value of unknown origin. */
    bool hands_over; /* It gives SELF and the visitor to code that cannot be followed. */
    bool own_base;   /* It gives them to the tp_base of SELF's type. */
    tt_events roots; /* The calls by which it gives them to other roots. */
} tt_visits;
const tt_visits *tt_visits_of(tt_flow *flow, const tt_context *context);
/* One visit of each object that more than one place visits. */
tt_events tt_repeated_visits(tt_flow *flow, tt_arena *arena, const tt_context *context);

/* The name of the variable or field that an indirect call goes through, or "(function pointer)". */
const char *tt_pointer_name(const tt_node *pointer);
/* The project's class that a type is, or NULL. */
const tt_class *tt_class_of_type(const tt_flow *flow, const tt_term *type);

/* The state of a rule's automaton. It must have few values on any graph; it may be a pointer. */
typedef uint64_t tt_state;
#define TT_STOP UINT64_MAX /* Ends a path. */

static inline tt_state tt_event_state(const tt_event *event)
{
    return (uintptr_t)event;
}
static inline const tt_event *tt_state_event(tt_state state)
{
    return (const tt_event *)(uintptr_t)state; /* NOLINT(performance-no-int-to-ptr) */
}

typedef struct tt_path tt_path;
typedef struct {
    /* Gives the state after the event. It sees each event once for each state that reaches it. */
    tt_state (*step)(void *data, tt_state state, const tt_event *event, const tt_path *path);
    void *data;
    tt_state start;
    const tt_event *after; /* If it is set, the paths start after this event of the context. */
    bool shallow;          /* TT_EVENT_LEAVE follows TT_EVENT_ENTER at once. */
} tt_automaton;
/* Runs the automaton along every path through the context, which may be NULL, and through what it enters. False when
 * some paths were left out for want of budget: what was seen holds, but an absence proves nothing. */
bool tt_follow(const tt_context *context, const tt_automaton *automaton);

/* An event on a path, with the calls that it lies in. */
typedef struct tt_frame {
    const tt_event *event;
    const struct tt_frame *caller; /* Its event is a TT_EVENT_ENTER. NULL in the function that the path started in. */
} tt_frame;
typedef TT_VEC(const tt_frame *) tt_trace;
/* The events that changed the state on the way here, and last the present one. `path` lives only during the step. */
tt_trace tt_path_trace(tt_arena *arena, const tt_path *path);
/* The frame, or the call around it, in whose function the value is no mere parameter. */
const tt_frame *tt_frame_naming(const tt_frame *frame, const tt_term *value);
/* The frame, or the call around it, that lies in the innermost function which has the other frame too. */
const tt_frame *tt_frame_beside(const tt_frame *frame, const tt_frame *other);

TT_END_DECLS

#endif
