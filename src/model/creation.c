/* Follows a specification to the call that makes its type, which may name a base, and the result of that call to the
 * variables and fields that hold it. */
#include "internal.h"

enum { DEEPEST_HELPER = 3 };

/* What a call does with a specification. */
typedef struct {
    bool makes;
    const tt_node *base;
} creation;

/* The call that is given the address of the node, or NULL. `*argument` is then its operand. */
static const tt_node *receiving_call(const tt_node **argument)
{
    while (tt_node_is((*argument)->parent, TT_NODE_UNARY, TT_OP_ADDRESS))
        *argument = (*argument)->parent;
    return tt_node_is((*argument)->parent, TT_NODE_CALL, TT_OP_NONE) ? (*argument)->parent : NULL;
}

/* NOLINTNEXTLINE(misc-no-recursion): bounded by DEEPEST_HELPER */
static creation creation_at(tt_builder *builder, const tt_node *argument, int depth)
{
    const tt_node *call = receiving_call(&argument);
    if (!call || !call->function)
        return (creation){0};
    const tt_node *last = tt_operand(call, call->operands.count - 1);
    if (tt_calls_one_of(TT_LIST_HEAP_TYPE_MAKERS, call))
        return (creation){.makes = true, .base = last == argument ? NULL : last};
    bool follows = depth < DEEPEST_HELPER && call->function->declared == TT_FROM_PROJECT &&
                   (builder->program->options.types || call->function->flags & TT_FUNCTION_DEFINED);
    tt_functions bodies = follows ? tt_link_function(builder->program, call->function, 0) : (tt_functions){0};
    for (size_t i = 0; bodies.count == 1 && i < bodies.items[0]->body->parameters.count; i++) {
        if (tt_operand(call, i) != argument)
            continue;
        tt_nodes uses = tt_variable_uses(builder->program, bodies.items[0]->body->parameters.items[i]);
        TT_EACH (use, uses) {
            creation inner = creation_at(builder, *use, depth + 1);
            int position = inner.base && inner.base->variable ? tt_parameter_index(inner.base->variable) : -1;
            if (inner.makes)
                return (creation){.makes = true,
                                  .base = position < 0 ? inner.base : tt_operand(call, (size_t)position)};
        }
    }
    return (creation){0};
}

static bool is_lasting(const tt_node *place)
{
    return tt_node_is(place, TT_NODE_FIELD, TT_OP_NONE) ||
           (place && place->variable && place->variable->flags & TT_VARIABLE_STATIC);
}

static bool comes_from(tt_builder *builder, const tt_node *value, const tt_node *call)
{
    return tt_type_is(tt_converted_type(value), TT_TYPE_POINTER) && tt_source_of(builder, value) == call;
}

/* NOLINTNEXTLINE(misc-no-recursion): bounded by DEEPEST_HELPER */
static void find_holders(tt_builder *builder, tt_class_draft *draft, const tt_node *call, int depth)
{
    tt_add_holder(builder, call, draft);
    TT_EACH (argument, call->operands) {
        const tt_node *place = tt_node_is(*argument, TT_NODE_UNARY, TT_OP_ADDRESS) ? tt_operand(*argument, 0) : NULL;
        if (is_lasting(place) && tt_type_is(place->type, TT_TYPE_POINTER))
            tt_add_holder(builder, place, draft);
    }
    bool returned = false;
    for (size_t i = call->index + 1; i < call->body->nodes.count; i++) {
        const tt_node *node = call->body->nodes.items[i];
        const tt_node *place = tt_written(node);
        if (is_lasting(place) && comes_from(builder, tt_stored_value(node), call))
            tt_add_holder(builder, place, draft);
        returned |= node->kind == TT_NODE_RETURN && comes_from(builder, tt_operand(node, 0), call);
    }
    if (!returned || depth == DEEPEST_HELPER || !builder->program->options.types)
        return;
    tt_nodes uses = tt_function_uses(builder->program, call->body->function);
    TT_EACH (use, uses)
        if ((*use)->kind == TT_NODE_CALL)
            find_holders(builder, draft, *use, depth + 1);
}

static void follow_use(tt_builder *builder, tt_class_draft *draft, const tt_node *use)
{
    creation found = creation_at(builder, use, 0);
    const tt_node *call = receiving_call(&use);
    if (!found.makes || !call)
        return;
    draft->made = true;
    tt_add_setting(builder, draft, TT_PROPERTY_BASE, (tt_setting){.store = call, .value = found.base});
    find_holders(builder, draft, call, 0);
}

void tt_find_creation(tt_builder *builder, tt_class_draft *draft)
{
    const tt_variable *variable = draft->cls.variable;
    if (!variable) {
        follow_use(builder, draft, draft->origin);
        return;
    }
    tt_program *program = builder->program;
    tt_nodes uses =
        program->options.types ? tt_variable_uses(program, variable) : tt_variable_uses_nearby(program, variable);
    TT_EACH (use, uses)
        if ((*use)->variable == variable || !(*use)->variable->initializer)
            follow_use(builder, draft, *use);
}
