/* Lists what each reach visits, in terms of its own parameters. Callees come first, so that a caller takes over
 * their lists and nothing is walked twice. */
#include "facts.h"

/* A caller takes over this many members that its callee visits itself, and this many from further down. That keeps
 * the work linear in a long chain of helpers. */
enum { MOST_OWN_MEMBERS = 512, MOST_INHERITED_MEMBERS = 32 };

typedef struct {
    tt_program *program;
    const tt_reach *reach;
    tt_visits *visits;
    bool untraced; /* It visits something that may be any value that the function reads. */
} listing;

static bool is_untraced(const tt_object *object)
{
    while (object->kind == TT_OBJECT_ELEMENT)
        object = object->base;
    return object->kind == TT_OBJECT_UNTRACED || (object->kind == TT_OBJECT_RESULT && !tt_object_member(object->base));
}

static void add(listing *state, tt_visit visit)
{
    visit.guard = tt_guard_of(state->program, visit.node, visit.object);
    state->untraced |= is_untraced(visit.object);
    if (visit.object->kind != TT_OBJECT_NUMBER)
        TT_PUSH(state->program->arena, state->visits->all, visit);
}

static void add_operand(listing *state, tt_visit_kind kind, const tt_node *call, size_t position, bool certain)
{
    const tt_node *operand = tt_operand(call, position);
    if (operand && !(tt_is_callable(operand)))
        add(state, (tt_visit){kind, tt_object_of(state->program, operand), .node = call, .certain = certain});
}

static void add_unknown(listing *state, const tt_node *call)
{
    for (size_t i = 0; i < call->operands.count; i++)
        add_operand(state, TT_VISIT_UNKNOWN, call, i, false);
}

/* Returns whether the callee visits anything. */
static bool take_over(listing *state, const tt_call *call, const tt_reach *callee)
{
    tt_program *program = state->program;
    const tt_reach_facts *facts = tt_reach_facts_of(program, callee);
    if (!facts->visits) { /* A cycle leads back to it. */
        add_unknown(state, call->node);
        state->visits->partial = true;
        return tt_takes_visitproc(callee->function);
    }
    bool is_root = tt_registrations_of(program, callee->function).count;
    bool alone = call->targets.count == 1 && !call->hands_over;
    if (is_root)
        add(state,
            (tt_visit){TT_VISIT_ROOT, tt_object_of(program, tt_operand(call->node, 0)), callee->function, call->node});
    TT_EACH (inner, facts->exports)
        if (!is_root || inner->kind != TT_VISIT_ROOT)
            add(state,
                (tt_visit){inner->kind, tt_object_in_caller(program, inner->object, callee->function, call->node),
                           inner->root, call->node, inner, .certain = alone && inner->certain});
    state->visits->partial |= facts->exports_partial;
    return facts->visits->calls.count > 0;
}

static void add_call(listing *state, tt_call *call)
{
    const tt_node *node = call->node;
    bool alone = !call->targets.count;
    if (call->visits)
        add_operand(state, TT_VISIT_OBJECT, node, 0, alone);
    if (call->hands_over && call->other == TT_VISIT_UNKNOWN && !(tt_calls_traverseproc(node)))
        add_unknown(state, node);
    else if (call->hands_over)
        add_operand(state, call->other, node, 0, alone && call->other == TT_VISIT_DICT);
    call->yields = call->visits || call->given;
    TT_EACH (target, call->targets)
        call->yields |= take_over(state, call, *target);
    if (call->yields)
        TT_PUSH(state->program->arena, state->visits->calls, (tt_node *)node);
}

/* What the function may visit without that being seen at any call. */
static void add_guesses(listing *state)
{
    tt_program *program = state->program;
    TT_EACH (each, state->reach->function->body->nodes) {
        const tt_node *node = *each;
        const char *callee = node->kind == TT_NODE_CALL && node->function ? node->function->name : NULL;
        if (callee && tt_list_has(TT_LIST_MANAGED_DICT_GETTERS, callee))
            add_operand(state, TT_VISIT_DICT, node, 0, false);
        if (!state->untraced ||
            !(callee ? tt_list_has(TT_LIST_TYPE_GETTERS, callee)
                     : node->kind == TT_NODE_FIELD && tt_field_is_in(program, TT_LIST_TYPE_GETTERS, node->field)))
            continue;
        /* A type that is only read from goes nowhere. */
        const tt_node *user = tt_parent(program, node);
        if (user && user->kind != TT_NODE_FIELD && !(user->function && tt_function_api(user->function)))
            add(state, (tt_visit){TT_VISIT_OBJECT, tt_object_of(program, node), .node = node});
    }
    state->visits->partial |= state->untraced;
}

/* Whether a caller may see its own object or its type in this one. */
static bool may_be_self(const tt_object *object)
{
    if (object->kind == TT_OBJECT_TYPE)
        object = object->base;
    return object->kind == TT_OBJECT_PARAMETER || object->kind == TT_OBJECT_ADDRESS ||
           tt_object_origin(object)->kind == TT_OBJECT_UNTRACED;
}

static void export_visits(tt_program *program, const tt_reach *reach, tt_reach_facts *facts)
{
    tt_arena *scratch = tt_arena_new();
    const bool *unavoidable = tt_unavoidable_blocks(program, reach);
    tt_map positions = {0};
    size_t room[] = {MOST_OWN_MEMBERS, MOST_INHERITED_MEMBERS, MOST_OWN_MEMBERS};
    facts->exports_partial = facts->visits->partial;
    TT_EACH (each, facts->visits->all) {
        tt_visit visit = *each;
        visit.certain &= unavoidable[visit.guard->index];
        /* Untraced values tell a caller only that they are there. */
        bool anonymous = tt_object_origin(visit.object)->kind == TT_OBJECT_UNTRACED;
        const void *identity = anonymous ? (const void *)tt_object_member(visit.object) : visit.object;
        uintptr_t key[] = {visit.kind, visit.object->kind, (uintptr_t)identity, (uintptr_t)visit.root};
        size_t **position = (size_t **)tt_map_slot(scratch, &positions, key, sizeof key);
        if (*position) {
            facts->exports.items[**position].certain |= visit.certain && !anonymous;
            continue;
        }
        size_t *left = &room[may_be_self(visit.object) ? 2 : visit.inner != NULL];
        facts->exports_partial |= !*left;
        if (!*left)
            continue;
        --*left;
        *position = TT_NEW(scratch, size_t);
        **position = facts->exports.count;
        TT_PUSH(program->arena, facts->exports, visit);
    }
    tt_arena_free(scratch);
}

static void list_visits(tt_program *program, const tt_reach *reach)
{
    tt_reach_facts *facts = tt_reach_facts_of(program, reach);
    listing state = {program, reach, TT_NEW(program->arena, tt_visits)};
    TT_EACH (call, facts->calls)
        add_call(&state, call);
    add_guesses(&state);
    facts->visits = state.visits;
    if (facts->callers.count && state.visits->all.count)
        export_visits(program, reach, facts);
}

const tt_visits *tt_visits_of(tt_program *program, const tt_reach *reach)
{
    const tt_reach_facts *facts = tt_reach_facts_of(program, reach);
    tt_reaches order = facts->visits ? (tt_reaches){0} : tt_callees_first(program);
    TT_EACH (each, order)
        list_visits(program, *each);
    return facts->visits;
}
