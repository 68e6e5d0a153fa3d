/* traverse-duringgc-misuse: searches the callers of each _DuringGC call, upwards, for a way in that is no
 * root. A root ends the search even where ordinary code calls it too, as gc.get_referents does with every root. */
#include "internal.h"

enum { LONGEST_EXPLANATION = 8 };

typedef struct caller_node caller_node;
struct caller_node {
    const tt_function *function;
    tt_nodes uses;
    TT_VEC(caller_node *) callees;
    bool ordinary;
    const tt_node *entry; /* The use that makes it ordinary, if there is one. */
};

typedef struct {
    tt_check *check;
    tt_map known; /* By identity. */
    TT_VEC(caller_node *) all, ordinary;
} search;

static caller_node *caller_of(search *state, const tt_function *function)
{
    const char *identity = tt_function_identity(state->check->program, function);
    caller_node *found = tt_map_get(&state->known, identity);
    if (!found) {
        found = TT_NEW(state->check->arena, caller_node);
        found->function = function;
        tt_map_set(state->check->arena, &state->known, identity, found);
        TT_PUSH(state->check->arena, state->all, found);
    }
    return found;
}

static void mark(search *state, caller_node *which, const tt_node *entry)
{
    if (which->ordinary)
        return;
    which->ordinary = true;
    which->entry = entry;
    TT_PUSH(state->check->arena, state->ordinary, which);
}

static bool is_traversed(const tt_check *check, const tt_function *function)
{
    return tt_contexts_of(check->flow, function).count > 0;
}

/* Whether it may be meant for traversal, though none is seen to reach it. */
static bool looks_like_traversal(const tt_function *function)
{
    return tt_takes_visitproc(function) || tt_ends_with(function->name, "_DuringGC");
}

/* Whether a function that nothing uses is there to be called from outside. */
static bool is_entry_point(const tt_check *check, const tt_function *function)
{
    if (is_traversed(check, function) || looks_like_traversal(function) ||
        function->flags & (TT_FUNCTION_INLINE | TT_FUNCTION_TEMPLATE | TT_FUNCTION_LAMBDA))
        return false;
    if (!(function->flags & TT_FUNCTION_EXTERNAL)) /* A header's function may serve another unit. */
        return tt_equal(tt_place_span(function->place).file, function->unit->file);
    return check->whole_program || tt_starts_with(function->name, "PyInit_");
}

/* Whether the function's address goes into one of Python's structs, or into a table that traversal does not call. */
static bool is_published(const tt_check *check, const tt_function *function, const tt_node *use)
{
    const tt_node *store = use->parent;
    if (tt_node_is(store, TT_NODE_UNARY, TT_OP_ADDRESS))
        store = store->parent;
    const tt_node *written = tt_node_is(store, TT_NODE_ASSIGN, TT_OP_NONE) ? tt_operand(store, 0) : store;
    if (use->kind != TT_NODE_FUNCTION || looks_like_traversal(function))
        return false;
    return (written && written->field && written->field->origin == TT_FROM_PYTHON) ||
           (!use->body->function && !is_traversed(check, function));
}

/* The function that runs the used one. Taking an address runs nothing where traversal may be what calls it. */
static const tt_function *user_of(const tt_check *check, const tt_function *function, const tt_node *use)
{
    bool runs = use->kind == TT_NODE_CALL || !(is_traversed(check, function) || looks_like_traversal(function));
    return runs ? use->body->function : NULL;
}

static void find_users(search *state, caller_node *at)
{
    const tt_check *check = state->check;
    const tt_function *function = at->function;
    bool unseen_root =
        !check->whole_program && function->flags & TT_FUNCTION_EXTERNAL && looks_like_traversal(function);
    /* Python builds its ordinary functions on the variants. */
    if (unseen_root || tt_registrations_of(check->flow, function).count || tt_function_api(function))
        return;
    at->uses = tt_function_uses(check->program, function);
    if (!at->uses.count && is_entry_point(check, function))
        mark(state, at, NULL);
    TT_EACH (use, at->uses)
        if (is_published(check, function, *use))
            mark(state, at, *use);
    for (size_t i = 0; !at->ordinary && i < at->uses.count; i++) {
        const tt_function *user = user_of(check, function, at->uses.items[i]);
        caller_node *caller = user ? caller_of(state, user) : NULL;
        if (caller)
            TT_PUSH(check->arena, caller->callees, at);
    }
}

/* Whether the node can run when `call`, with its constant arguments, enters the node's function. */
static bool runs_for(tt_check *check, const tt_node *node, const tt_node *call)
{
    TT_EACH (event, tt_call_context(check->flow, node->body->function, call)->events)
        if ((*event)->node == node)
            return true;
    return false;
}

/* The first use of a function from ordinary code that lets `node`, if there is one, run. */
static const tt_node *way_in(search *state, const caller_node *at, const caller_node *only, const tt_node *node)
{
    TT_EACH (use, at->uses) {
        const tt_function *user = user_of(state->check, at->function, *use);
        const caller_node *caller = user ? caller_of(state, user) : NULL;
        if (caller && caller->ordinary && (only ? caller == only : caller != at) &&
            (!node || (*use)->kind != TT_NODE_CALL || runs_for(state->check, node, *use)))
            return *use;
    }
    return NULL;
}

static tt_steps explain(search *state, const caller_node *at, const tt_node *entry)
{
    tt_arena *arena = state->check->arena;
    tt_steps notes = {0};
    for (; entry && notes.count < LONGEST_EXPLANATION; entry = at->entry) {
        const tt_function *user = entry->body->function;
        const char *name = at->function->name;
        bool called = entry->kind == TT_NODE_CALL && user;
        TT_PUSH(arena, notes,
                (tt_step){user ? user->name : name, tt_place_span(entry->place),
                          called ? tt_format(arena, "'%s' is called from '%s' here", name, user->name)
                                 : tt_format(arena, "'%s' is handed to other code here", name)});
        if (!called)
            break;
        at = caller_of(state, user);
    }
    return notes;
}

static void check_call(search *state, const tt_node *call)
{
    tt_check *check = state->check;
    const caller_node *holder = caller_of(state, call->body->function);
    const tt_node *entry = holder->entry;
    if (!holder->ordinary)
        return;
    /* A helper may choose the variant by a flag that only traversal sets. */
    if (tt_node_is(entry, TT_NODE_CALL, TT_OP_NONE)) {
        entry = way_in(state, holder, NULL, call);
        if (!entry)
            return;
    }
    const char *name = call->function->name;
    const char *message =
        tt_format(check->arena, "'%s' is for GC traversal only, but '%s' %s outside it", name, holder->function->name,
                  is_traversed(check, holder->function) ? "also runs" : "runs");
    tt_report(check, &(tt_diagnostic){.rule = TT_RULE_DURINGGC_MISUSE,
                                      .place = call->place,
                                      .callee = name,
                                      .message = message,
                                      .function = holder->function,
                                      .node = call,
                                      .notes = explain(state, holder, entry)});
}

static tt_nodes variant_calls(tt_check *check)
{
    tt_nodes calls = {0};
    tt_map asked = {0};
    for (size_t i = 0; i < tt_replacement_count; i++) {
        const char *name = tt_replacements[i].replacement;
        const tt_api *api = tt_api_find(&(tt_api_query){.name = name, .origin = TT_FROM_PYTHON});
        if (!api || !(api->traits & TT_TRAIT_DURING_GC) || !tt_map_add(check->arena, &asked, name))
            continue;
        tt_nodes uses = tt_name_uses(check->program, name);
        TT_EACH (use, uses)
            if ((*use)->kind == TT_NODE_CALL && (*use)->body->function && (*use)->function->declared == TT_FROM_PYTHON)
                TT_PUSH(check->arena, calls, *use);
    }
    return calls;
}

void tt_check_duringgc_misuse(tt_check *check)
{
    search state = {check};
    tt_nodes calls = variant_calls(check);
    TT_EACH (call, calls)
        caller_of(&state, (*call)->body->function);
    for (size_t i = 0; i < state.all.count; i++)
        find_users(&state, state.all.items[i]);
    for (size_t i = 0; i < state.ordinary.count; i++) {
        const caller_node *caller = state.ordinary.items[i];
        TT_EACH (callee, caller->callees)
            if (!(*callee)->ordinary)
                mark(&state, *callee, way_in(&state, *callee, caller, NULL));
    }
    TT_EACH (call, calls)
        check_call(&state, *call);
}
