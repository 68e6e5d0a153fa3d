/* Looks nodes up in the rule tables. */
#include "internal.h"

static tt_api_query query_for(const tt_function *function)
{
    return (tt_api_query){.name = function->name,
                          .origin = function->declared,
                          .returns = function->returns,
                          .parameters = function->parameters,
                          .bodiless = !(function->flags & TT_FUNCTION_DEFINED)};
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

tt_judgement tt_judge(const tt_node *node)
{
    tt_judgement judged = {.place = node->place};
    /* The list runs from the inside out, so the last entry found is the outermost. */
    for (const tt_macro *macro = node->place.macro; macro; macro = macro->place.macro) {
        const tt_api *api = macro_api(macro);
        if (api)
            judged = (tt_judgement){api, macro->name, macro, macro->place};
    }
    if (!judged.api && node->kind == TT_NODE_CALL && node->function) {
        judged.api = tt_function_api(node->function);
        judged.name = node->function->name;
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
