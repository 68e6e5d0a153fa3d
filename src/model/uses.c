/* Finds a use of each member that no string or number would bear: it is called, or handled as a dict or a list. That
 * tells something of a member whose stores cannot be traced. */
#include "internal.h"

#include <string.h>

/* The node that gets the value, past the choices that it is a branch of. */
static const tt_node *outermost(const tt_node *value)
{
    while (tt_node_is(value->parent, TT_NODE_CHOICE, TT_OP_NONE) && tt_operand(value->parent, 0) != value)
        value = value->parent;
    return value;
}

static const tt_node *call_that_tells(const tt_node *value)
{
    value = outermost(value);
    const tt_node *call = tt_operand(value->parent, 0) == value ? value->parent : NULL;
    const tt_function *callee = tt_node_is(call, TT_NODE_CALL, TT_OP_NONE) ? call->function : NULL;
    return callee && tt_list_matches(TT_LIST_COLLECTED_OPERANDS, callee->name) ? call : NULL;
}

/* The value may pass through a local that gets no other. */
static const tt_node *use_that_tells(tt_arena *arena, const tt_node *value)
{
    const tt_node *store = outermost(value)->parent;
    const tt_node *written = store ? tt_written(store) : NULL;
    const tt_variable *local = written ? written->variable : NULL;
    if (!local || !local->function || local->flags & (TT_VARIABLE_STATIC | TT_VARIABLE_PARAMETER))
        return call_that_tells(value);
    tt_nodes values;
    if (!tt_assigned_values(&values, arena, written))
        return NULL;
    TT_EACH (other, values)
        if (*other != outermost(value) && (*other)->kind != TT_NODE_CONSTANT)
            return NULL;
    TT_EACH (node, value->body->nodes)
        if ((*node)->kind == TT_NODE_VARIABLE && (*node)->variable == local && call_that_tells(*node))
            return call_that_tells(*node);
    return NULL;
}

static void scan_function(tt_arena *arena, const tt_map *fields, const tt_body *body)
{
    TT_EACH (node, body->nodes) {
        const tt_node **first = (*node)->kind == TT_NODE_FIELD ? tt_map_get(fields, (*node)->field->key) : NULL;
        const tt_node *use = first && (*node)->flags & TT_NODE_LOADED ? use_that_tells(arena, *node) : NULL;
        if (use && (!*first || tt_span_compare(tt_place_span(use->place), tt_place_span((*first)->place)) < 0))
            *first = use;
    }
}

/* tt_find_code has asked for all the uses of these fields. */
void tt_find_telling_uses(tt_builder *builder)
{
    tt_map fields = {0};
    TT_EACH (cls, builder->model->classes)
        TT_EACH (member, (*cls)->members) {
            const tt_field *field = (*member)->field;
            if (field->origin == TT_FROM_PROJECT && (*cls)->record->origin == TT_FROM_PROJECT && !(*member)->in_union)
                tt_map_object(builder->arena, &fields, field->key, strlen(field->key), sizeof(const tt_node *));
        }
    TT_EACH (body, builder->bodies)
        if ((*body)->function && (*body)->function->origin == TT_FROM_PROJECT)
            scan_function(builder->arena, &fields, *body);
    TT_EACH (cls, builder->model->classes)
        TT_EACH (member, (*cls)->members) {
            const tt_node **first = tt_map_get(&fields, (*member)->field->key);
            ((tt_member *)*member)->telling_use = first ? *first : NULL;
        }
}
