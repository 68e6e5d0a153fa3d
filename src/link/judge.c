/* Looks nodes up in the rule tables. */
#include "internal.h"

#include <string.h>

static tt_api_type api_type(const tt_type *type)
{
    if (!type)
        return (tt_api_type){0};
    tt_api_type brief = {.passing = TT_PASS_VALUE, .target = "other"};
    if (type->kind == TT_TYPE_POINTER)
        brief.passing = TT_PASS_POINTER;
    else if (type->kind == TT_TYPE_REFERENCE)
        brief.passing = type->flags & TT_TYPE_RVALUE ? TT_PASS_RVALUE : TT_PASS_REFERENCE;
    const tt_type *target = brief.passing == TT_PASS_VALUE ? type : type->target;
    if (tt_type_is(target, TT_TYPE_RECORD))
        brief.target = target->record->name;
    else if (tt_type_is(target, TT_TYPE_VOID))
        brief.target = "void";
    else if (tt_type_is(target, TT_TYPE_POINTER))
        brief.target = "pointer";
    return brief;
}

static tt_api_query query_for(const tt_function *function)
{
    tt_api_query query = {.name = function->name,
                          .origin = function->declared,
                          .when = function->flags & TT_FUNCTION_DEFINED ? 0 : TT_WHEN_BODILESS};
    const tt_type *type = function->type;
    if (!tt_type_is(type, TT_TYPE_FUNCTION))
        return query;
    query.types[TT_API_RETURNS] = api_type(type->target);
    for (size_t i = 0; i < type->parameters.count && TT_API_FIRST + i < TT_API_TYPE_COUNT; i++)
        query.types[TT_API_FIRST + i] = api_type(type->parameters.items[i]);
    return query;
}

/* Whether the operand names storage that outlives the function, also through std::move or an address. */
static bool is_outer(const tt_node *operand)
{
    while (tt_node_is(operand, TT_NODE_UNARY, TT_OP_ADDRESS) ||
           (tt_node_is(operand, TT_NODE_CALL, TT_OP_NONE) && operand->function &&
            tt_effect_among(tt_function_effects(operand->function), TT_EFFECT_ALIAS)) ||
           (tt_node_is(operand, TT_NODE_FIELD, TT_OP_NONE) && !(operand->flags & TT_NODE_ARROW)))
        operand = tt_operand(operand, 0);
    if (!tt_node_is(operand, TT_NODE_VARIABLE, TT_OP_NONE))
        return operand && operand->flags & TT_NODE_LVALUE;
    return operand->variable->flags & (TT_VARIABLE_STATIC | TT_VARIABLE_REFERENCE) ||
           tt_type_is(operand->variable->type, TT_TYPE_POINTER);
}

static bool changes_outer(const tt_node *call)
{
    unsigned flags = call->function->flags;
    for (size_t i = 0; flags & TT_FUNCTION_METHOD && i < call->operands.count; i++) {
        const tt_type *parameter = tt_parameter_type(call, i);
        bool changes = i ? tt_type_is(parameter, TT_TYPE_REFERENCE) && tt_type_lets_write(parameter)
                         : !(flags & (TT_FUNCTION_CONST | TT_FUNCTION_CONSTRUCTOR));
        if (changes && is_outer(tt_operand(call, i)))
            return true;
    }
    return false;
}

static bool is_static_object(const tt_node *operand)
{
    bool address = tt_node_is(operand, TT_NODE_UNARY, TT_OP_ADDRESS);
    const tt_node *named = address ? tt_operand(operand, 0) : operand;
    return tt_node_is(named, TT_NODE_VARIABLE, TT_OP_NONE) && named->variable->flags & TT_VARIABLE_STATIC &&
           (address || named->variable->origin == TT_FROM_PYTHON);
}

/* A call through a table of a library's functions counts as a call of the function of that name. */
static void judge_table_call(tt_judgement *judged, const tt_field *field)
{
    /* The IR holds no such name, so each is made once and kept. There are as many as the table has members. */
    static tt_arena *arena;
    static tt_map names;
    if (!field || !tt_list_has(TT_LIST_FUNCTION_TABLES, field->record->name))
        return;
    if (!arena)
        arena = tt_arena_new();
    const char *name = tt_map_get(&names, field->key);
    if (!name) {
        const char *table = field->record->name;
        name = tt_format(arena, "%.*s:%s", (int)(strrchr(table, ':') - table), table, field->name);
        tt_map_set(arena, &names, field->key, name);
    }
    judged->api = tt_api_find(&(tt_api_query){.name = name, .origin = field->origin, .when = TT_WHEN_BODILESS});
    judged->name = name;
}

/* The answers are kept in the IR, which is otherwise constant. */
static tt_lookup *look_up(const tt_function *function)
{
    tt_lookup *known = (tt_lookup *)&function->lookup;
    if (!known->done) {
        tt_api_query query = query_for(function);
        *known = (tt_lookup){.api = tt_api_find(&query), .effects = tt_effects_find(&query), .done = true};
    }
    return known;
}

static const tt_api *macro_api(const tt_macro *macro)
{
    tt_lookup *known = (tt_lookup *)&macro->lookup;
    if (!known->done)
        *known = (tt_lookup){.api = tt_api_find(&(tt_api_query){.name = macro->name, .origin = macro->origin}),
                             .done = true};
    return known->api;
}

const tt_api *tt_function_api(const tt_function *function)
{
    return look_up(function)->api;
}

const tt_effect *tt_function_effects(const tt_function *function)
{
    return look_up(function)->effects;
}

void tt_review_definition(tt_program *program, const tt_function *function)
{
    if (function->declared != TT_FROM_PROJECT || function->flags & TT_FUNCTION_DEFINED || !tt_function_api(function))
        return;
    tt_function defined = *function;
    defined.flags |= TT_FUNCTION_DEFINED;
    defined.lookup.done = false;
    if (!tt_function_api(&defined) && tt_definitions(program, function).count)
        look_up(function)->api = NULL;
}

static const tt_api *call_api(const tt_node *call)
{
    const tt_function *callee = call->function;
    unsigned when = (changes_outer(call) ? TT_WHEN_CHANGES_OUTER : 0) |
                    (is_static_object(tt_operand(call, 0)) ? TT_WHEN_STATIC_OBJECT : 0);
    if (!when || (callee->declared == TT_FROM_PROJECT && !(callee->flags & TT_FUNCTION_DEFINED)))
        return tt_function_api(callee);
    tt_api_query query = query_for(callee);
    query.when |= when;
    return tt_api_find(&query);
}

tt_judgement tt_judge(const tt_node *node)
{
    tt_judgement judged = {.place = node->place};
    /* The list runs from the inside out, so the last entry found is the outermost. */
    for (const tt_macro *macro = node->place.macro; macro; macro = macro->place.macro) {
        const tt_api *api = macro_api(macro);
        if (api)
            judged = (tt_judgement){api, macro->name, macro, macro->place};
    }
    if (judged.api || node->kind != TT_NODE_CALL)
        return judged;
    if (node->function) {
        judged.api = call_api(node);
        judged.name = node->function->name;
    } else if (node->target) {
        judge_table_call(&judged, node->target->field);
    }
    return judged;
}

const char *tt_macro_named(const tt_node *node, const char *prefix)
{
    const char *name = NULL;
    for (const tt_macro *macro = node ? node->place.macro : NULL; macro; macro = macro->place.macro)
        if (tt_starts_with(macro->name, prefix))
            name = macro->name;
    return name;
}

const char *tt_field_name(tt_arena *arena, const tt_field *field)
{
    return tt_format(arena, "%s.%s", field->record->name, field->name);
}
