/* traverse-duringgc-misuse: climbs from each _DuringGC call through its callers, in search of a way in that is no
 * root. A root ends the climb even where ordinary code calls it too, as gc.get_referents does with every root. */
#include "internal.h"
#include "traverse_tidy/contract_fixes.h"

enum { LONGEST_EXPLANATION = 8 };

typedef struct climber climber;
struct climber {
    const tt_function *function;
    tt_nodes uses;
    TT_VEC(climber *) callees;
    bool ordinary;
    const tt_node *entry; /* The use that makes it ordinary, if there is one. */
};

typedef struct {
    tt_check *check;
    tt_map known; /* By identity. */
    TT_VEC(climber *) all, ordinary;
} climb;

static climber *climber_of(climb *state, const tt_function *function)
{
    const char *identity = tt_function_identity(state->check->program, function);
    climber *found = tt_map_get(&state->known, identity);
    if (!found) {
        found = TT_NEW(state->check->arena, climber);
        found->function = function;
        tt_map_set(state->check->arena, &state->known, identity, found);
        TT_PUSH(state->check->arena, state->all, found);
    }
    return found;
}

static void mark(climb *state, climber *which, const tt_node *entry)
{
    if (which->ordinary)
        return;
    which->ordinary = true;
    which->entry = entry;
    TT_PUSH(state->check->arena, state->ordinary, which);
}

static bool is_traversed(const tt_check *check, const tt_function *function)
{
    return tt_reaches_of(check->program, function).count > 0;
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
    const tt_node *store = tt_parent(check->program, use);
    if (tt_node_is(store, TT_NODE_UNARY, TT_OP_ADDRESS))
        store = tt_parent(check->program, store);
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

static void find_users(climb *state, climber *at)
{
    const tt_check *check = state->check;
    const tt_function *function = at->function;
    bool unseen_root =
        !check->whole_program && function->flags & TT_FUNCTION_EXTERNAL && looks_like_traversal(function);
    /* Python builds its ordinary functions on the variants. */
    if (unseen_root || tt_registrations_of(check->program, function).count || tt_function_api(function))
        return;
    at->uses = tt_function_uses(check->program, function);
    if (!at->uses.count && is_entry_point(check, function))
        mark(state, at, NULL);
    TT_EACH (use, at->uses)
        if (is_published(check, function, *use))
            mark(state, at, *use);
    for (size_t i = 0; !at->ordinary && i < at->uses.count; i++) {
        const tt_function *user = user_of(check, function, at->uses.items[i]);
        climber *caller = user ? climber_of(state, user) : NULL;
        if (caller)
            TT_PUSH(check->arena, caller->callees, at);
    }
}

/* The first use of a function from ordinary code that lets `node`, if there is one, run. */
static const tt_node *way_in(climb *state, const climber *at, const climber *only, const tt_node *node)
{
    TT_EACH (use, at->uses) {
        const tt_function *user = user_of(state->check, at->function, *use);
        const climber *caller = user ? climber_of(state, user) : NULL;
        if (caller && caller->ordinary && (only ? caller == only : caller != at) &&
            (!node || (*use)->kind != TT_NODE_CALL || tt_runs_for(state->check->program, node, *use)))
            return *use;
    }
    return NULL;
}

static tt_steps explain(climb *state, const climber *at, const tt_node *entry)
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
        at = climber_of(state, user);
    }
    return notes;
}

static void check_call(climb *state, const tt_node *call)
{
    tt_check *check = state->check;
    const climber *holder = climber_of(state, call->body->function);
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
    tt_fault *fault = tt_complain(check, &(tt_complaint){.rule = TT_RULE_DURINGGC_MISUSE,
                                                         .place = call->place,
                                                         .callee = name,
                                                         .message = message,
                                                         .function = holder->function,
                                                         .node = call,
                                                         .notes = explain(state, holder, entry)});
    if (fault && fault->node == call)
        tt_fix_duringgc_misuse(check, fault);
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
    if (!check->settings->enabled[TT_RULE_DURINGGC_MISUSE])
        return;
    climb state = {check};
    tt_nodes calls = variant_calls(check);
    TT_EACH (call, calls)
        climber_of(&state, (*call)->body->function);
    for (size_t i = 0; i < state.all.count; i++)
        find_users(&state, state.all.items[i]);
    for (size_t i = 0; i < state.ordinary.count; i++) {
        const climber *caller = state.ordinary.items[i];
        TT_EACH (callee, caller->callees)
            if (!(*callee)->ordinary)
                mark(&state, *callee, way_in(&state, *callee, caller, NULL));
    }
    TT_EACH (call, calls)
        check_call(&state, *call);
}
