/* What the files of the solver share. */
#ifndef TRAVERSE_TIDY_FLOW_INTERNAL_H
#define TRAVERSE_TIDY_FLOW_INTERNAL_H

#include "traverse_tidy/flow.h"

/* The budget. Past any of its parts values become unknown, and only those of passes and steps leave paths out. */
enum {
    TT_BUDGET_TERM_DEPTH = 24,     /* Steps in an access path. */
    TT_BUDGET_FACTS = 48,          /* In one state. */
    TT_BUDGET_BINDINGS = 64,       /* Of memory that a context and its callees have written. */
    TT_BUDGET_STATES = 8,          /* At one block, and among the exits of one context. */
    TT_BUDGET_TARGETS = 8,         /* Of one call, if they are to be entered. */
    TT_BUDGET_CONTEXTS = 8,        /* Of each function. Further ones draw on the next. */
    TT_BUDGET_NODES = 200000,      /* Of such further contexts, below one entry. */
    TT_BUDGET_CALLBACKS = 4096,    /* Contexts of one function that differ only in the functions that it is given. */
    TT_BUDGET_PASSES = 512,        /* How often a context may evaluate its average node. */
    TT_BUDGET_SMALL_BODY = 64,     /* Nodes of a function that is entered up to twice the next. */
    TT_BUDGET_ENTRY_STEPS = 5000,  /* Nodes evaluated below a writer or constructor, before calls go unentered. */
    TT_BUDGET_SLOT_STEPS = 20000,  /* The same below a clear, dealloc or finalize function. */
    TT_BUDGET_ENTRIES = 500,       /* Writers and constructors. Each further such number makes their share smaller. */
    TT_BUDGET_SLOT_ENTRIES = 2000, /* The same for the share of clear, dealloc and finalize functions. */
    TT_BUDGET_KEPT_TERMS = 25000,  /* Of the solved writers and constructors that are not in use. */
    TT_BUDGET_FOLLOW = 4000000,    /* Steps of one automaton. */
};

/* The graph of events. */
typedef struct tt_vertex tt_vertex;
struct tt_vertex {
    tt_event *event; /* NULL where paths only join. */
    TT_VEC(tt_vertex *) successors;
    tt_vertex *first_successor; /* Room for them while there is one. */
    /* One more than the position of an exit: of the callee's for TT_EVENT_LEAVE, and without an event of the exit that
     * this is. Else zero. */
    uint16_t exit;
    uint8_t ends;   /* The kinds of end that it leads to. */
    bool doomed;    /* It leads only to an abort. */
    uint32_t index; /* In its context. */
};
typedef struct {
    tt_event event;
    tt_vertex vertex;
} tt_event_vertex;
enum { TT_END_NORMAL = 1 << 0, TT_END_ABORT = 1 << 1, TT_END_ASSERTION = 1 << 2 };

typedef struct {
    const tt_term *location, *value;
} tt_binding;

typedef struct {
    const tt_term *term;
    tt_range range;
} tt_fact;

/* A result whose user has not run yet. */
typedef struct {
    const tt_node *node;
    const tt_term *term;
} tt_operand_value;

/* What is known at one point of some paths. */
typedef struct {
    TT_VEC(tt_binding) bindings; /* By the location's id. */
    TT_VEC(tt_fact) facts;       /* The oldest first. */
    TT_VEC(tt_operand_value) operands;
    tt_vertex *vertex; /* The last of those paths. */
} tt_store;
typedef TT_VEC(tt_store *) tt_stores;

typedef struct {
    tt_store *store;
    const tt_term *result; /* NULL without a value. */
    bool thrown;
} tt_exit;

struct tt_summary {
    enum { TT_UNSOLVED, TT_SOLVING, TT_SOLVED } stage;
    tt_store *entry;
    tt_vertex *start;
    uint32_t vertex_count;
    TT_VEC(tt_exit) exits;
    bool clobbers; /* It hands memory to unknown code. */
    tt_contexts callers;
    tt_events visiting; /* Its visits, and its calls that lead to visits. */
    tt_visits *visits;
    tt_events below; /* For tt_events_below, in the arena of its solver. */
    tt_arena *arena;
    /* Of the last search that saw it. */
    uint64_t mark;
    const tt_event *entered_at;
    bool repeated;
};

/* What holds for a body in every context. */
typedef struct {
    const tt_judgement **judged;  /* For each node; NULL unless a macro of the tables or the settings decides it. */
    bool *is_head, *is_loop_test; /* For each block. */
    tt_map last_reads;            /* By a field: the last block from which a read of it can be reached. */
} tt_shape;

typedef struct {
    tt_registrations registrations;
    tt_contexts traversed;
    size_t contexts, active; /* How many it has, and how many of them are being solved. */
    tt_shape *shape;
    uint64_t reads[4]; /* A bit for each field that it reads, with its callees down to each depth. */
    unsigned reads_known;
} tt_function_facts;

/* What is being solved: a traverse function, another slot's function, or a writer or constructor. */
typedef enum { TT_FOR_TRAVERSAL, TT_FOR_SLOT, TT_FOR_ENTRY } tt_effort;

typedef struct tt_solved tt_solved;

struct tt_flow {
    tt_arena *arena;
    const tt_model *model;
    tt_program *program;
    tt_map terms, names, fields;
    tt_map functions; /* tt_function *: tt_function_facts */
    tt_map known;     /* The contexts, by function, arguments and store. */
    tt_map dispatches;
    tt_map members; /* For ownership.h: the facts of each tt_member. */
    tt_buffer key;
    uint32_t term_count;
    const tt_term *unknown, *zero, *self, *visitor;
    tt_contexts roots; /* For each registration. */
    tt_contexts traversed, entries;
    tt_contexts waiting; /* Detached, and not solved yet. */
    int64_t spare_nodes;
    tt_effort effort; /* Of the present entry, as are the next two. */
    int64_t allowed_steps, spare_steps;
    int64_t entry_steps, slot_steps; /* What is allowed for TT_FOR_ENTRY and for TT_FOR_SLOT. */
    tt_map solved;                   /* For tt_entry_context. tt_function *: tt_solved */
    TT_VEC(tt_solved *) kept, in_use;
    size_t kept_terms;
    uint64_t searches;
};

typedef struct {
    tt_site site;
    const tt_vertex *vertex;
} tt_placed_site;

/* The solving of one context. It is suspended while a callee is solved. */
typedef struct {
    tt_flow *flow;
    tt_arena *arena; /* Dropped when it is solved. */
    tt_context *context;
    const tt_body *body;
    const tt_shape *shape;
    const tt_term *returned;     /* Where the result waits. */
    tt_stores *arrived;          /* For each block: what waits there. */
    tt_stores *returning, *seen; /* For a loop's head: what waits after an edge back, and what has been run. */
    uint32_t lowest;             /* No earlier block has anything waiting. */
    const tt_block *block;
    size_t position, next; /* The node of that block, and the store of `before` that meets it next. */
    tt_stores before, after;
    TT_VEC(tt_vertex *) vertices;
    TT_VEC(tt_placed_site) sites;
    tt_context *wanted; /* The callee that must be solved first. */
    int64_t steps;
} tt_solver;

/* In the `number` of a TT_TERM_MERGED. */
enum { TT_MERGED_CONSTANTS = 1 << 0, TT_MERGED_STATUS = 1 << 1 };

/* flow.c */
/* An empty solver with the same program and budget. */
tt_flow *tt_flow_beside(tt_arena *arena, const tt_flow *other);
/* NULL without a body. */
tt_context *tt_solve_entry(tt_flow *flow, const tt_function *function, const tt_term *self, tt_effort effort,
                           const tt_store *entry);
/* The object under a pointer's own address as a key, made of zeroes on first use. */
void *tt_kept(tt_flow *flow, tt_map *map, const void *pointer, size_t size);

/* entries.c: like tt_drop_entries, but the first `left` of `in_use` stay in use. */
void tt_release_entries(tt_flow *flow, size_t left);

/* terms.c */
typedef struct {
    tt_term term;
    /* For a local or a temporary. */
    uint32_t last_block; /* From later blocks nothing reads it. */
    bool captured;       /* A lambda names it. */
    bool copied;         /* A lambda has a copy of it. */
    bool changes;        /* It may be written after its initialization. */
    bool is_local;       /* For any location. */
    uint64_t mark;
    const tt_term *content; /* For a location: its TT_TERM_CONTENT, once that is made. */
} tt_term_record;
static inline tt_term_record *tt_record_of_term(const tt_term *term)
{
    return (tt_term_record *)term;
}
const tt_term *tt_intern(tt_flow *flow, tt_term term);
const char *tt_intern_name(tt_flow *flow, const char *name);
const tt_term *tt_constant(tt_flow *flow, int64_t number);
const tt_term *tt_variable_location(tt_flow *flow, const tt_variable *variable);
const tt_term *tt_temporary(tt_flow *flow, const tt_node *node);
const tt_term *tt_member_location(tt_flow *flow, const tt_term *location, const tt_field *field);
/* Of a pointer, or of the location of an array. */
const tt_term *tt_element(tt_flow *flow, const tt_term *base, const tt_term *index);
const tt_term *tt_pointee(tt_flow *flow, const tt_term *pointer);
const tt_term *tt_address(tt_flow *flow, const tt_term *location);
const tt_term *tt_content(tt_flow *flow, const tt_term *location);
const tt_term *tt_function_term(tt_flow *flow, const tt_node *named);
bool tt_is_location(const tt_term *term);
/* The location that this one is a part of, or NULL. */
const tt_term *tt_enclosing(const tt_term *location);
/* Whether every function sees the variable: it is static, or a lambda has captured it. */
bool tt_is_shared(const tt_term *origin);

/* operations.c */
/* `type` is that of the operands. */
const tt_term *tt_operation(tt_flow *flow, tt_operator op, const tt_term *left, const tt_term *right,
                            const tt_type *type);
const tt_term *tt_truth(tt_flow *flow, const tt_term *value);
const tt_term *tt_converted(tt_flow *flow, const tt_term *value, const tt_type *from, const tt_type *to);
tt_range tt_range_of(const tt_store *store, const tt_term *value);
tt_nullness tt_nullness_of(tt_range range);
extern const tt_range tt_any_range;
bool tt_range_is_any(tt_range range);
/* Both return false when the store rules that out. */
bool tt_constrain(tt_solver *solver, tt_store *store, const tt_term *value, tt_range range);
bool tt_assume(tt_solver *solver, tt_store *store, const tt_term *condition, bool holds);
/* What a condition is about: the value that it compares with a constant. */
const tt_term *tt_tested(const tt_term *condition);

/* store.c */
tt_store *tt_store_copy(tt_arena *arena, const tt_store *store);
const tt_term *tt_bound(const tt_store *store, const tt_term *location);
void tt_bind(tt_solver *solver, tt_store *store, const tt_term *location, const tt_term *value);
const tt_term *tt_read(tt_solver *solver, const tt_store *store, const tt_term *location);
/* The same for a record. Writing the result elsewhere copies what is known of its parts. */
const tt_term *tt_read_whole(tt_solver *solver, const tt_store *store, const tt_term *location);
void tt_write(tt_solver *solver, tt_store *store, const tt_term *location, const tt_term *value);
/* Forgets what lies behind a pointer that `call` hands to unknown code; with NULL, what lies in static variables. */
void tt_clobber(tt_solver *solver, tt_store *store, const tt_term *pointer, const tt_node *call);
/* Marks the origins of what the values lead to. Returns the mark. */
uint64_t tt_mark_reachable(tt_flow *flow, const tt_store *store, const tt_terms *values, bool shared);
static inline bool tt_is_marked(const tt_term *term, uint64_t mark)
{
    return tt_record_of_term(term->origin)->mark == mark;
}
#define TT_KEEP(item, vec, condition)         \
    do {                                      \
        size_t kept_ = 0;                     \
        TT_EACH (item, vec)                   \
            if (condition)                    \
                (vec).items[kept_++] = *item; \
        (vec).count = kept_;                  \
    } while (0)

/* tables.c: what a constant variable has at this location, or NULL. */
const tt_term *tt_read_constant(tt_flow *flow, const tt_term *location);

/* shape.c */
tt_function_facts *tt_facts_of(tt_flow *flow, const tt_function *function);
const tt_shape *tt_shape_of(tt_flow *flow, const tt_function *function);
/* Whether the function or its near callees may read the field. */
bool tt_may_read(tt_flow *flow, const tt_function *function, const tt_field *field);
bool tt_is_asserted(const tt_node *node);

/* join.c */
/* Drops the locals that nothing reads from this block on. */
void tt_prune(tt_solver *solver, tt_store *store, uint32_t block, const tt_term *result);
/* Adds a store to a bounded set, by itself or joined with one that is there. `point` tells joins apart. */
void tt_gather(tt_solver *solver, tt_stores *set, tt_store *store, const void *point, uint32_t block);
void tt_join(tt_solver *solver, tt_store *into, const tt_store *other, const void *point);
/* The store to run a loop's head with, or NULL when one that has been run covers it. */
tt_store *tt_widen(tt_solver *solver, const tt_block *head, tt_store *store, bool again);

/* graph.c */
tt_vertex *tt_add_vertex(tt_solver *solver, tt_vertex *from);
void tt_add_edge(tt_solver *solver, tt_vertex *from, tt_vertex *to);
void tt_emit(tt_solver *solver, tt_store *store, tt_event event);
void tt_add_site(tt_solver *solver, const tt_store *store, tt_site site);
/* Leaves out what leads only to an abort, and lists the context's events and sites. */
void tt_finish_graph(tt_solver *solver);

/* evaluate.c: each adds the stores that it leads to to the solver's `after`. */
void tt_evaluate(tt_solver *solver, tt_store *store, const tt_node *node);
/* Ends a node: `term` is its value, or its location if it names storage. */
void tt_yield(tt_solver *solver, tt_store *store, const tt_node *node, const tt_term *term);
const tt_term *tt_value_of(tt_solver *solver, tt_store *store, const tt_node *node);
const tt_term *tt_location_of(tt_solver *solver, tt_store *store, const tt_node *node);
const tt_term *tt_result_of(tt_solver *solver, const tt_node *node, const tt_term *base, int64_t number);
/* A read and a write of the program's, with their events. */
const tt_term *tt_load(tt_solver *solver, tt_store *store, const tt_node *node, const tt_term *location,
                       const tt_type *type);
void tt_assign(tt_solver *solver, tt_store *store, const tt_node *node, const tt_term *location, const tt_term *value);

/* One call, in one store. */
typedef struct {
    tt_solver *solver;
    tt_store *store;
    const tt_node *node;
    tt_terms arguments; /* A reference and `this` are addresses. */
    size_t skipped;     /* How many of the node's operands come before them. */
    tt_judgement judged;
    bool several;   /* It has more than one target. */
    bool silent;    /* It lies in a macro that has a site of its own. */
    tt_event event; /* What its events share. */
} tt_call;

/* calls.c */
void tt_evaluate_call(tt_solver *solver, tt_store *store, const tt_node *node);
bool tt_is_passed_by_address(const tt_call *call, size_t position);
/* The value of an argument, also where it is passed by address. */
const tt_term *tt_passed_value(const tt_call *call, size_t position);
const tt_term *tt_status_of(tt_solver *solver, const tt_node *call);
/* Ends a call. `result` is a value, and for a reference an address. */
void tt_yield_result(const tt_call *call, tt_store *store, const tt_term *result);

/* targets.c */
typedef struct {
    enum { TT_TARGET_UNKNOWN, TT_TARGET_BODY, TT_TARGET_NAME, TT_TARGET_SLOT, TT_TARGET_VISITOR } kind;
    const tt_function *function; /* With a linked body for TT_TARGET_BODY. */
    const tt_node *named;
    const tt_term *slot;
} tt_target;
typedef struct {
    TT_VEC(tt_target) each;
    tt_context *dispatch; /* In place of those, where they are too many to enter. */
} tt_targets;
tt_targets tt_direct_targets(const tt_call *call);
tt_targets tt_pointer_targets(const tt_call *call, const tt_node *pointer, const tt_term *value);
/* A slot of a type: by its field or else by its name, and by a call of PyType_GetSlot, whose `id` may be NULL. */
const tt_term *tt_slot_term(tt_flow *flow, const tt_field *field, const tt_term *type, const char *name);
const tt_term *tt_slot_by_id(tt_flow *flow, const tt_node *call, const tt_term *type, const tt_term *id);

/* visits.c */
bool tt_is_pythons_type(const tt_term *type);

/* verdicts.c */
extern const tt_api tt_harmless;
/* It has no `api` for a body that is walked, and for a target that gets no site. */
tt_judgement tt_judge_target(tt_program *program, const tt_call *call, const tt_target *target);
/* Adds the sites that are no calls: macros of the tables, throws, writes to a count, and a thread-local's first use. */
/* Adds the site of a macro that may turn out to do nothing, at the call that it makes. */
void tt_judge_macro_call(const tt_call *call);
void tt_judge_node(tt_solver *solver, const tt_store *store, const tt_node *node);

/* effects.c: a call that is not entered. */
void tt_apply_effects(tt_call *call, const tt_effect *effects);

/* summaries.c */
/* The context for a call; `*widened` tells whether it knows less than the caller. */
tt_context *tt_context_for(bool *widened, const tt_call *call, const tt_function *function);
/* One that knows only the functions among the arguments, and is solved later. `store` may be NULL. */
tt_context *tt_detached_context(tt_flow *flow, const tt_function *function, const tt_terms *arguments,
                                const tt_store *store);
tt_context *tt_context_of(tt_flow *flow, const tt_function *function, const tt_terms *arguments, const tt_store *entry);
tt_context *tt_new_context(tt_flow *flow, const tt_function *function);
/* What a context that stands for many calls keeps of a value. NULL for nothing. */
const tt_term *tt_generalized(tt_flow *flow, const tt_term *value, bool functions);
const tt_term *tt_return_slot(tt_flow *flow, const tt_function *function);
const tt_term *tt_exit_result(tt_solver *solver, const tt_store *store);
void tt_add_exit(tt_solver *solver, tt_store *store, bool thrown);
void tt_enter(tt_call *call, const tt_context *callee);

/* solve.c */
void tt_solve(tt_flow *flow, tt_context *context, tt_effort effort);
/* Hands the store to the node's handler, or else makes the exception leave the function. */
void tt_throw(tt_solver *solver, tt_store *store, const tt_node *node);
void tt_abort(tt_solver *solver, tt_store *store, const tt_node *node);

#endif
