/* What a function does with a pointer, and whether anything in it may free an object. */
#include "internal.h"

/* Each reference is followed afresh, so a longer search gives up and there is no fix. That keeps a run linear. */
enum { MOST_USES = 4096, MOST_CALLS = 2048 };

typedef struct {
    tt_fixer *fixer;
    TT_VEC(const tt_node *) values;
    tt_map seen; /* The variables that hold the pointer. */
} chase;

static bool is_new(tt_arena *arena, tt_map *set, const void *pointer)
{
    void **slot = tt_map_slot(arena, set, (const void *)&pointer, sizeof pointer);
    bool fresh = !*slot;
    *slot = set;
    return fresh;
}

bool tt_has_effect(const tt_node *node, tt_effect_kind kind)
{
    const tt_macro *macro = tt_judge(node).macro;
    if (macro)
        return tt_effect_among(tt_effects_find(&(tt_api_query){.name = macro->name, .origin = macro->origin}), kind);
    return node->kind == TT_NODE_CALL && node->function && tt_effect_among(tt_function_effects(node->function), kind);
}

bool tt_is_local(const tt_variable *variable)
{
    return variable && !(variable->flags & (TT_VARIABLE_STATIC | TT_VARIABLE_REFERENCE | TT_VARIABLE_CLEANUP));
}

static void follow_variable(chase *state, const tt_variable *variable)
{
    if (!is_new(state->fixer->arena, &state->seen, variable))
        return;
    tt_nodes uses = tt_variable_uses(state->fixer->check->program, variable);
    TT_EACH (use, uses)
        TT_PUSH(state->fixer->arena, state->values, *use);
}

static const char *follow_argument(chase *state, const tt_node *call, const tt_node *argument)
{
    tt_judgement judged = tt_judge(call);
    if ((tt_calls_visitproc(call) || tt_calls_traverseproc(call)) ||
        (judged.api && judged.api->verdict != TT_API_UNSAFE) || (judged.name && tt_replacement_find(judged.name)))
        return NULL;
    if (!judged.name)
        return "is passed to an unknown function";
    const char *passed = tt_format(state->fixer->arena, "is passed to '%s'", judged.name);
    tt_functions callees = judged.api ? (tt_functions){0} : tt_callees(state->fixer->check->program, call);
    size_t position = 0;
    while (position < call->operands.count && tt_operand(call, position) != argument)
        position++;
    TT_EACH (callee, callees) {
        const tt_body *body = (*callee)->body;
        if (position >= body->parameters.count || !tt_is_local(body->parameters.items[position]))
            return passed;
        follow_variable(state, body->parameters.items[position]);
    }
    return callees.count ? NULL : passed;
}

static const char *follow_store(chase *state, const tt_node *store)
{
    const tt_node *destination = store->kind == TT_NODE_DECLARE ? store : tt_operand(store, 0);
    if (!destination || !tt_is_local(destination->variable))
        return "is stored";
    follow_variable(state, destination->variable);
    TT_PUSH(state->fixer->arena, state->values, store);
    return NULL;
}

/* The words for how `parent` lets the value go, or NULL. */
static const char *follow(chase *state, const tt_node *parent, const tt_node *value)
{
    bool is_first = tt_operand(parent, 0) == value;
    switch (parent->kind) {
    case TT_NODE_FIELD:
    case TT_NODE_INDEX:
        return NULL;
    case TT_NODE_UNARY:
        return parent->op == TT_OP_ADDRESS ? "has its address taken" : NULL;
    case TT_NODE_BINARY:
    case TT_NODE_CHOICE:
        if (!is_first && (parent->kind == TT_NODE_CHOICE || parent->op == TT_OP_COMMA))
            TT_PUSH(state->fixer->arena, state->values, parent);
        return NULL;
    case TT_NODE_ASSIGN:
        return is_first ? NULL : follow_store(state, parent);
    case TT_NODE_DECLARE:
        return follow_store(state, parent);
    case TT_NODE_CALL:
        return follow_argument(state, parent, value);
    case TT_NODE_RETURN:
        return "is returned";
    default:
        return "is stored";
    }
}

const tt_node *tt_find_escape(const char **how, tt_fixer *fixer, const tt_escape_query *query)
{
    chase state = {fixer};
    TT_EACH (start, query->starts)
        TT_PUSH(fixer->arena, state.values, *start);
    for (size_t i = 0; i < state.values.count; i++) {
        const tt_node *value = state.values.items[i];
        const tt_node *parent = value->parent;
        if (!parent || (value->body == query->body && (query->settled[value->index] || query->settled[parent->index])))
            continue;
        *how = i < MOST_USES ? follow(&state, parent, value) : "is passed on too far to follow";
        if (*how)
            return parent;
    }
    return NULL;
}

static bool may_free(const tt_site *site)
{
    const tt_api *api = site->judged.api;
    return api && api->verdict == TT_API_UNSAFE && api->rule != TT_RULE_PREFER_DURINGGC &&
           api->rule != TT_RULE_EXCEPTION &&
           (!tt_has_effect(site->node, TT_EFFECT_ACQUIRE) || tt_has_effect(site->node, TT_EFFECT_RELEASE)) &&
           !tt_replacement_find(site->judged.name);
}

/* `seen` holds the reaches that were searched in vain. */
static bool leads_to_free(tt_arena *arena, tt_map *seen, const tt_site *start)
{
    TT_VEC(const tt_site *) work = {0};
    TT_PUSH(arena, work, start);
    for (size_t calls = 0; work.count; calls++) {
        const tt_site *site = work.items[--work.count];
        if (may_free(site) || calls == MOST_CALLS)
            return true;
        if (site->target && is_new(arena, seen, site->target))
            TT_EACH (next, site->target->sites)
                TT_PUSH(arena, work, *next);
    }
    return false;
}

const tt_site *tt_find_hazard(tt_fixer *fixer, const tt_function *function, const bool *watched)
{
    tt_arena *scratch = tt_arena_new();
    tt_map seen = {0};
    const tt_site *hazard = NULL;
    tt_contexts contexts = tt_contexts_of(fixer->check->flow, function);
    TT_EACH (context, contexts)
        is_new(scratch, &seen, *context);
    TT_EACH (context, contexts)
        TT_EACH (site, (*context)->sites)
            if (!hazard && watched[(*site)->node->index] && leads_to_free(scratch, &seen, *site))
                hazard = *site;
    tt_arena_free(scratch);
    return hazard;
}
