/* Traces an expression in a definition back to the variables, fields and calls that it comes from. */
#include "internal.h"

enum { MOST_STEPS = 256 };

typedef struct {
    tt_builder *builder;
    tt_node_list work, found;
} search;

bool tt_is_zero(const tt_node *node)
{
    return !node || (node->flags & TT_NODE_KNOWN && !node->value && node->kind != TT_NODE_OFFSET);
}

bool tt_calls_one_of(tt_list_id list, const tt_node *node)
{
    return tt_node_is(node, TT_NODE_CALL, TT_OP_NONE) && node->function && tt_list_has(list, node->function->name);
}

bool tt_record_is(const tt_record *record, const char *name)
{
    return record && tt_equal(record->name, name);
}

bool tt_is_conditional(const tt_node *node)
{
    for (const tt_statement *each = node->statement; each; each = each->parent)
        if (each->role == TT_ROLE_THEN || each->role == TT_ROLE_ELSE || each->kind == TT_STATEMENT_SWITCH)
            return true;
    return false;
}

static void push(search *state, const tt_node *node)
{
    TT_EACH (earlier, state->work)
        if (*earlier == node)
            return;
    if (!tt_is_zero(node))
        TT_PUSH(state->builder->arena, state->work, node);
}

/* Whether the block that holds the store also holds the use. */
static bool encloses(const tt_node *store, const tt_node *use)
{
    const tt_statement *own = store->statement;
    if (!own || (own->role != TT_ROLE_ITEM && own->role != TT_ROLE_HEADER))
        return false;
    for (const tt_statement *each = use->statement; each; each = each->parent)
        if (each == own->parent)
            return true;
    return false;
}

static bool replaces_value(const tt_node *store)
{
    return store->kind == TT_NODE_DECLARE || (tt_node_is(store, TT_NODE_ASSIGN, TT_OP_ASSIGN) &&
                                              tt_node_is(tt_operand(store, 0), TT_NODE_VARIABLE, TT_OP_NONE));
}

/* A module's set-up often reuses one local for each of its types, so a store hides those before it. */
static bool push_stores(search *state, const tt_node *use)
{
    tt_nodes stores = tt_variable_stores(state->builder->program, use->variable);
    const tt_node *hiding = NULL;
    TT_EACH (store, stores)
        if (replaces_value(*store) && (*store)->body == use->body && (*store)->index < use->index &&
            encloses(*store, use))
            hiding = *store;
    bool any = false;
    TT_EACH (store, stores) {
        if (!replaces_value(*store) || (hiding && ((*store)->index < hiding->index || (*store)->index > use->index)))
            continue;
        push(state, tt_stored_value(*store));
        any = true;
    }
    return any;
}

/* Python's own functions, where CPython is the project, are given every type and define none. */
static bool push_arguments(search *state, const tt_variable *parameter)
{
    tt_program *program = state->builder->program;
    const tt_function *function = parameter->function;
    int position = tt_parameter_index(parameter);
    if (position < 0 || function->declared != TT_FROM_PROJECT || function->flags & TT_FUNCTION_LAMBDA ||
        (function->flags & TT_FUNCTION_EXTERNAL && !program->options.types))
        return false;
    tt_nodes uses = tt_function_uses(program, function);
    TT_EACH (use, uses)
        if ((*use)->kind != TT_NODE_CALL)
            return false;
    TT_EACH (use, uses)
        push(state, tt_operand(*use, (size_t)position));
    return uses.count > 0;
}

static bool follow_variable(search *state, const tt_node *node)
{
    const tt_variable *variable = node->variable;
    const tt_type *type = tt_type_is(variable->type, TT_TYPE_ARRAY) ? variable->type->target : variable->type;
    if (variable->origin != TT_FROM_PROJECT || (type->record && !tt_is_library_wrapper(type->record)) ||
        (variable->flags & (TT_VARIABLE_STATIC | TT_VARIABLE_CONST)) == TT_VARIABLE_STATIC ||
        variable->flags & TT_VARIABLE_EXTERNAL)
        return false;
    bool stored = push_stores(state, node);
    return variable->flags & TT_VARIABLE_PARAMETER ? push_arguments(state, variable) : stored;
}

/* The argument that a helper in the same unit always returns, as one that takes a reference to a base does. */
static const tt_node *returned_argument(tt_program *program, const tt_node *call)
{
    bool follows = program->options.types && call->function->declared == TT_FROM_PROJECT &&
                   call->function->flags & TT_FUNCTION_DEFINED && call->operands.count == 1;
    tt_functions bodies = follows ? tt_link_function(program, call->function, 0) : (tt_functions){0};
    const tt_body *body = bodies.count == 1 ? bodies.items[0]->body : NULL;
    if (!body || body->parameters.count != 1 || tt_variable_stores(program, body->parameters.items[0]).count)
        return NULL;
    TT_EACH (node, body->nodes)
        if ((*node)->kind == TT_NODE_RETURN &&
            (!tt_operand(*node, 0) || tt_operand(*node, 0)->variable != body->parameters.items[0]))
            return NULL;
    return tt_operand(call, 0);
}

/* A library's method, such as `data` or `ptr`, leads into its object. */
static const tt_node *passed_through(tt_program *program, const tt_node *call)
{
    const tt_function *callee = call->function;
    if (!callee)
        return NULL;
    if (callee->flags & TT_FUNCTION_CONSTRUCTOR)
        return tt_is_library_wrapper(callee->record) ? tt_operand(call, 1) : NULL;
    if (callee->flags & TT_FUNCTION_METHOD && callee->origin != TT_FROM_PROJECT)
        return tt_operand(call, 0);
    const tt_effect *alias = tt_effect_among(tt_function_effects(callee), TT_EFFECT_ALIAS);
    return alias ? tt_operand(call, (size_t)alias->argument) : returned_argument(program, call);
}

static const tt_node *inner_operand(tt_program *program, const tt_node *node)
{
    switch (node->kind) {
    case TT_NODE_UNARY:
        return node->op == TT_OP_NEGATE || node->op == TT_OP_COMPLEMENT ? NULL : tt_operand(node, 0);
    case TT_NODE_INDEX:
        return tt_operand(node, 0);
    case TT_NODE_ASSIGN:
        return tt_operand(node, 1);
    case TT_NODE_BINARY:
        if (node->op == TT_OP_COMMA)
            return tt_operand(node, 1);
        return tt_type_is(node->type, TT_TYPE_POINTER) ? tt_operand(node, 0) : NULL;
    case TT_NODE_FIELD:
        return tt_equal(node->field->name, "ht_type") || tt_equal(node->field->name, "ob_base") ? tt_operand(node, 0)
                                                                                                : NULL;
    case TT_NODE_CALL:
        return passed_through(program, node);
    default:
        return NULL;
    }
}

/* False if the node is itself a source. */
static bool follow(search *state, const tt_node *node)
{
    if (node->flags & TT_NODE_KNOWN && node->kind != TT_NODE_VARIABLE)
        return false;
    if (node->kind != TT_NODE_FIELD && tt_held_by(state->builder->model, node).count)
        return false;
    if (node->kind == TT_NODE_VARIABLE)
        return follow_variable(state, node);
    if (node->kind == TT_NODE_CHOICE) {
        push(state, tt_operand(node, 1));
        push(state, tt_operand(node, 2));
        return true;
    }
    if (node->kind == TT_NODE_AGGREGATE && node->type && tt_type_is(node->type->target, TT_TYPE_POINTER)) {
        TT_EACH (entry, node->operands)
            push(state, tt_operand(*entry, 0));
        return true;
    }
    const tt_node *inner = inner_operand(state->builder->program, node);
    push(state, inner);
    return inner != NULL;
}

tt_node_list tt_sources_of(tt_builder *builder, const tt_node *node)
{
    search state = {.builder = builder};
    push(&state, node);
    for (size_t i = 0; i < state.work.count; i++)
        if (i >= MOST_STEPS || !follow(&state, state.work.items[i]))
            TT_PUSH(builder->arena, state.found, state.work.items[i]);
    return state.found;
}

const tt_node *tt_source_of(tt_builder *builder, const tt_node *node)
{
    tt_node_list sources = tt_sources_of(builder, node);
    TT_EACH (source, sources)
        if (*source != sources.items[0] && !tt_node_same(*source, sources.items[0]))
            return NULL;
    return sources.count ? sources.items[0] : NULL;
}
