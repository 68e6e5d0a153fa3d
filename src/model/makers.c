/* Tells what the functions that make instances do besides: which objects of others they track, and whether they give a
 * new instance's reference to its type back. */
#include "internal.h"

/* Whether the expression is a local that gets no object but those which its function allocates. */
static bool is_made_here(const tt_model *model, const tt_node *object)
{
    const tt_variable *local = tt_node_is(object, TT_NODE_VARIABLE, TT_OP_NONE) ? object->variable : NULL;
    tt_nodes values;
    if (!local || !local->function || local->flags & (TT_VARIABLE_STATIC | TT_VARIABLE_PARAMETER) ||
        !tt_assigned_values(&values, model->program->arena, object))
        return false;
    bool made = false;
    TT_EACH (value, values) {
        if ((*value)->kind != TT_NODE_CONSTANT && !tt_allocation_at(model, *value))
            return false;
        made |= (*value)->kind != TT_NODE_CONSTANT;
    }
    return made;
}

void tt_find_tracked(tt_builder *builder)
{
    tt_model *model = builder->model;
    TT_EACH (maker, model->makers) {
        TT_EACH (node, (*maker)->body->nodes) {
            const tt_node *object = tt_call_has_effect(*node, TT_EFFECT_TRACK) ? tt_operand(*node, 0) : NULL;
            if (object && !is_made_here(model, object))
                TT_PUSH(builder->arena, model->index->tracked, object);
        }
    }
}

bool tt_tracks_others(const tt_model *model, const tt_function *function, const tt_class *cls)
{
    TT_EACH (object, model->index->tracked) {
        if (function && (*object)->body->function != function)
            continue;
        const tt_record *record = tt_record_of((*object)->type);
        tt_classes classes = tt_classes_with_record(model, record && record->origin == TT_FROM_PROJECT ? record : NULL);
        bool fits = !classes.count;
        TT_EACH (other, classes)
            fits |= tt_class_derives(cls, *other) || tt_class_derives(*other, cls) || (*other)->record == cls->record;
        if (fits)
            return true;
    }
    return false;
}

static bool releases_type(const tt_allocation *allocation)
{
    const tt_node *made = allocation->call;
    const tt_node *type = allocation->type;
    if (!type || !type->variable || tt_parameter_index(type->variable) != 0 || !made->statement)
        return false;
    TT_EACH (each, made->body->nodes) {
        const tt_node *node = *each;
        if (tt_call_has_effect(node, TT_EFFECT_RELEASE) && node->statement &&
            node->statement->index > made->statement->index &&
            tt_node_same(tt_operand(node, node->operands.count - 1), type))
            return true;
    }
    return false;
}

bool tt_releases_type_at_birth(const tt_class *cls)
{
    TT_EACH (allocation, cls->allocations)
        if (releases_type(*allocation))
            return true;
    return false;
}
