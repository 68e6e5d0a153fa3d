/* Links the callers of the functions that make instances or write to members, and tells who calls those. */
#include "internal.h"

typedef struct {
    int height; /* How many more calls above it are linked, plus one. */
    bool entry_point, unknown_callers;
    bool makes; /* It was linked for the untracked object that it may give its callers. */
    tt_node_list calls;
} callers;

bool tt_call_has_effect(const tt_node *node, tt_effect_kind kind)
{
    const tt_effect *effects =
        node->kind == TT_NODE_CALL && node->function ? tt_function_effects(node->function) : NULL;
    const tt_effect *effect = effects ? tt_effect_among(effects, kind) : NULL;
    return effect && !(effect->flags & TT_EFFECT_RAW);
}

bool tt_calls_with_effect(const tt_function *function, tt_effect_kind kind)
{
    TT_EACH (node, function->body->nodes)
        if (tt_call_has_effect(*node, kind))
            return true;
    return false;
}

/* NOLINTNEXTLINE(misc-no-recursion): bounded by `depth` */
bool tt_may_track(const tt_model *model, const tt_function *function, int depth)
{
    if (!function || !function->body || !tt_is_linked(model->program, function) ||
        tt_calls_with_effect(function, TT_EFFECT_TRACK))
        return true;
    TT_EACH (node, function->body->nodes) {
        const tt_function *callee = (*node)->kind == TT_NODE_CALL ? (*node)->function : NULL;
        if (depth && callee && callee->declared == TT_FROM_PROJECT && callee != function &&
            tt_may_track(model, callee, depth - 1))
            return true;
    }
    return false;
}

static bool takes_objects(const tt_function *function)
{
    TT_EACH (parameter, function->body->parameters) {
        const tt_record *record = tt_innermost_type((*parameter)->type)->record;
        bool is_template = record && record->origin == TT_FROM_LIBRARY && record->arguments.count &&
                           tt_is_library_wrapper(record->arguments.items[0]->record);
        if (tt_is_object_record(record) || tt_is_library_wrapper(record) || is_template)
            return true;
    }
    return false;
}

/* A function that is handed to one of the project's is called by that, and not by Python. */
static bool is_projects_callback(const tt_node *use)
{
    const tt_node *call = use->kind == TT_NODE_FUNCTION ? use->parent : NULL;
    return tt_node_is(call, TT_NODE_CALL, TT_OP_NONE) && call->function && call->function->declared == TT_FROM_PROJECT;
}

/* The "O&" converters in its own unit tell what the function gets from its arguments. */
static void link_converters(tt_builder *builder, const tt_function *function)
{
    TT_EACH (node, function->body->nodes)
        if ((*node)->kind == TT_NODE_FUNCTION && !((*node)->function->flags & TT_FUNCTION_EXTERNAL) &&
            (*node)->parent && tt_call_has_effect((*node)->parent, TT_EFFECT_PARSE))
            tt_link_function(builder->program, (*node)->function, TT_ENTRY_DEPTH);
}

/* NOLINTNEXTLINE(misc-no-recursion): bounded by `height` */
void tt_link_upwards(tt_builder *builder, const tt_function *function, int height, bool makes)
{
    callers *known = tt_attached(builder->program, &builder->model->index->callers, function, sizeof *known);
    makes = makes && !tt_calls_with_effect(function, TT_EFFECT_TRACK);
    if (known->height >= height && known->makes >= makes)
        return;
    height = height > known->height ? height : known->height;
    *known = (callers){.height = height, .makes = makes};
    tt_link_function(builder->program, function, TT_ENTRY_DEPTH);
    link_converters(builder, function);
    /* Where CPython is the project, its API is called from everywhere. */
    known->entry_point = function->declared == TT_FROM_PYTHON || function->flags & TT_FUNCTION_LAMBDA;
    if (known->entry_point || (height == 1 && !makes) || !(makes || takes_objects(function))) {
        known->height = known->entry_point ? height : 1;
        return;
    }
    tt_nodes uses = tt_function_uses(builder->program, function);
    bool is_callback = false;
    TT_EACH (use, uses) {
        is_callback |= is_projects_callback(*use);
        known->entry_point |= (*use)->kind != TT_NODE_CALL && !is_projects_callback(*use);
    }
    known->unknown_callers = is_callback;
    if (known->entry_point || is_callback)
        return;
    TT_EACH (use, uses)
        if ((*use)->body->function)
            TT_PUSH(builder->arena, known->calls, *use);
    tt_node_list calls = known->calls;
    TT_EACH (call, calls) {
        tt_link_call(builder->program, *call, function);
        tt_link_upwards(builder, (*call)->body->function, height - 1, makes);
    }
}

bool tt_linked_calls(tt_node_list *calls, const tt_model *model, const tt_function *function)
{
    const callers *known = tt_map_find(&model->index->callers, (const void *)&function, sizeof(void *));
    *calls = known ? known->calls : (tt_node_list){0};
    return known && known->height > 1 && !known->entry_point && !known->unknown_callers;
}

bool tt_is_entry_point(const tt_model *model, const tt_function *function)
{
    const callers *known = tt_map_find(&model->index->callers, (const void *)&function, sizeof(void *));
    return known && known->entry_point;
}
