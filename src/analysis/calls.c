/* Sorts the calls of each reach by what they have to do with visiting, and links the reaches into a graph. A visitor
 * is known by its type and by where it comes from, never by its name. */
#include "facts.h"

#include <stdlib.h>

typedef struct {
    tt_program *program;
    const tt_reach *reach;
    const tt_map *static_roots; /* The address of a static type: tt_reaches */
    bool visitor_stored;        /* The function puts its visitor where any callee may find it. */
} sorting;

/* A visitor of the project's own is not the collector's. */
static bool may_be_visit(const tt_values *values, bool has_the_type)
{
    bool own = false;
    TT_EACH (value, *values) {
        if (value->kind == TT_VALUE_VISIT)
            return true;
        own |= value->kind == TT_VALUE_FUNCTION;
    }
    return has_the_type && !own;
}

static bool is_visitor(const sorting *state, const tt_node *node)
{
    if (!node || !(tt_is_callable(node)) || node->kind == TT_NODE_FUNCTION)
        return false;
    tt_values values = tt_resolve_nearby_in(state->program, state->reach, node);
    return may_be_visit(&values, tt_is_visitproc(node->type));
}

/* A lambda may have captured it. */
static bool passes_visitor(const sorting *state, const tt_node *call)
{
    TT_EACH (argument, call->operands)
        if (is_visitor(state, *argument) ||
            (tt_node_is(*argument, TT_NODE_FUNCTION, TT_OP_NONE) && state->visitor_stored))
            return true;
    return false;
}

static bool stores_visitor(const sorting *state)
{
    TT_EACH (each, state->reach->function->body->nodes) {
        const tt_node *node = *each;
        bool stores = node->kind == TT_NODE_ENTRY || node->kind == TT_NODE_FUNCTION ||
                      (node->kind == TT_NODE_ASSIGN && !tt_names_local(tt_operand(node, 0))) ||
                      (node->function && node->function->flags & TT_FUNCTION_CONSTRUCTOR);
        for (size_t i = 0; stores && i < node->operands.count; i++)
            if (is_visitor(state, tt_operand(node, i)))
                return true;
    }
    return false;
}

static void hand_over(tt_call *call, tt_visit_kind kind)
{
    call->other = call->hands_over && call->other != kind ? TT_VISIT_UNKNOWN : kind;
    call->hands_over = true;
}

static bool is_own_base(tt_program *program, const tt_object *type)
{
    const tt_object *holder = type->kind == TT_OBJECT_MEMBER ? type->base->base : NULL;
    return holder && holder->kind == TT_OBJECT_TYPE && tt_field_is_in(program, TT_LIST_BASE_GETTERS, type->field);
}

/* `slot` reads a type's traverse function. */
static void sort_slot(const sorting *state, tt_call *call, const tt_node *slot)
{
    tt_program *program = state->program;
    const tt_object *type = slot->field ? tt_object_holding(program, slot) : tt_object_of(program, tt_operand(slot, 0));
    const tt_reaches *roots = tt_map_find(state->static_roots, (const void *)&type, sizeof(void *));
    bool builtin = false;
    if (tt_is_static_type(&builtin, type) && builtin)
        hand_over(call, TT_VISIT_STATIC_BASE);
    else if (!roots)
        hand_over(call, is_own_base(program, type) ? TT_VISIT_OWN_BASE : TT_VISIT_UNKNOWN);
    else
        TT_EACH (root, *roots)
            TT_PUSH(program->arena, call->targets, *root);
}

static void sort_indirect(const sorting *state, tt_call *call)
{
    const tt_node *node = call->node;
    tt_values values = tt_resolve_in(state->program, state->reach, node->target);
    call->visits = may_be_visit(&values, tt_calls_visitproc(node));
    if (call->visits || !(passes_visitor(state, node) || state->visitor_stored))
        return;
    TT_EACH (value, values) {
        if (value->kind == TT_VALUE_SLOT)
            sort_slot(state, call, value->node);
        else if (value->kind != TT_VALUE_FUNCTION)
            hand_over(call, TT_VISIT_UNKNOWN);
    }
    if (!call->targets.count && !call->hands_over)
        hand_over(call, TT_VISIT_UNKNOWN);
}

static void sort_call(const sorting *state, tt_call *call)
{
    const tt_function *callee = call->node->function;
    if (!callee) {
        sort_indirect(state, call);
    } else if (tt_list_has(TT_LIST_MANAGED_DICT_VISITORS, callee->name)) {
        call->targets.count = 0;
        if (passes_visitor(state, call->node))
            hand_over(call, TT_VISIT_DICT);
    } else if (!call->targets.count &&
               (passes_visitor(state, call->node) || (state->visitor_stored && !tt_function_api(callee)))) {
        hand_over(call, TT_VISIT_UNKNOWN);
    }
}

static void sort_calls(sorting state, tt_reach_facts *facts)
{
    const tt_reach *reach = state.reach;
    tt_arena *arena = state.program->arena;
    state.visitor_stored = stores_visitor(&state);
    size_t next = 0;
    TT_EACH (node, reach->function->body->nodes) {
        tt_call call = {*node};
        for (; next < reach->sites.count && reach->sites.items[next]->node == *node; next++)
            if (reach->sites.items[next]->target)
                TT_PUSH(arena, call.targets, reach->sites.items[next]->target);
        if ((*node)->kind != TT_NODE_CALL || !reach->live[(*node)->block->index])
            continue;
        sort_call(&state, &call);
        for (size_t i = 0; call.hands_over && i < (*node)->operands.count; i++)
            call.given |= is_visitor(&state, tt_operand(*node, i));
        if (call.targets.count || call.visits || call.hands_over)
            TT_PUSH(arena, facts[reach->index].calls, call);
        TT_EACH (target, call.targets)
            TT_PUSH(arena, facts[(*target)->index].callers, state.program->reaches.items[reach->index]);
    }
}

static void order_reaches(tt_program *program, struct tt_facts *facts)
{
    typedef struct {
        tt_reach *reach;
        bool entered;
    } frame;
    TT_VEC(frame) stack = {0};
    bool *seen = TT_ARRAY(program->arena, bool, program->reaches.count);
    for (size_t i = program->reaches.count; i--;)
        TT_PUSH(program->arena, stack, (frame){program->reaches.items[i]});
    while (stack.count) {
        frame top = stack.items[--stack.count];
        if (top.entered)
            TT_PUSH(program->arena, facts->order, top.reach);
        if (seen[top.reach->index])
            continue;
        seen[top.reach->index] = true;
        TT_PUSH(program->arena, stack, (frame){top.reach, true});
        TT_EACH (call, facts->reaches[top.reach->index].calls)
            TT_EACH (target, call->targets)
                TT_PUSH(program->arena, stack, (frame){*target});
    }
}

static struct tt_facts *linked(tt_program *program)
{
    struct tt_facts *facts = tt_facts_of(program);
    if (facts->reaches)
        return facts;
    facts->reaches = TT_ARRAY(program->arena, tt_reach_facts, program->reaches.count);
    tt_map static_roots = {0};
    TT_EACH (registration, program->registrations) {
        const tt_object *type = registration->reach ? tt_type_object(program, registration) : NULL;
        tt_reaches *roots = type ? tt_attached(program, &static_roots, type, sizeof *roots) : NULL;
        if (roots)
            TT_PUSH(program->arena, *roots, registration->reach);
    }
    TT_EACH (reach, program->reaches)
        sort_calls((sorting){program, *reach, &static_roots}, facts->reaches);
    order_reaches(program, facts);
    return facts;
}

tt_reach_facts *tt_reach_facts_of(tt_program *program, const tt_reach *reach)
{
    return &linked(program)->reaches[reach->index];
}

tt_reaches tt_callees_first(tt_program *program)
{
    return linked(program)->order;
}

tt_reaches tt_callers(tt_program *program, const tt_reach *reach)
{
    return tt_reach_facts_of(program, reach)->callers;
}

static int compare_call(const void *node, const void *call)
{
    uint32_t left = ((const tt_node *)node)->index;
    uint32_t right = ((const tt_call *)call)->node->index;
    return (left > right) - (left < right);
}

const tt_call *tt_call_at(tt_program *program, const tt_reach *reach, const tt_node *node)
{
    const tt_reach_facts *facts = tt_reach_facts_of(program, reach);
    if (!tt_node_is(node, TT_NODE_CALL, TT_OP_NONE) || node->body != reach->function->body || !facts->calls.count)
        return NULL;
    return bsearch(node, facts->calls.items, facts->calls.count, sizeof(tt_call), compare_call);
}

tt_reaches tt_targets(tt_program *program, const tt_reach *reach, const tt_node *call)
{
    const tt_call *found = tt_call_at(program, reach, call);
    return found ? found->targets : (tt_reaches){0};
}
