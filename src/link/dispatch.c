/* Finds the bodies that a name or a virtual call stands for. */
#include "internal.h"

#include <string.h>

typedef struct {
    tt_functions functions;
    bool done;
} answer;

/* What a virtual call may run: the function that it names, and that with its overriders. */
typedef struct {
    tt_functions own, bodies;
} dispatch;

static tt_functions *functions_at(tt_program *program, tt_map *map, const char *key)
{
    return tt_map_object(program->arena, map, key, strlen(key), sizeof(tt_functions));
}

static tt_functions *members_at(tt_program *program, tt_map *map, const tt_function *method, const tt_record *record)
{
    return functions_at(program, map, tt_format(program->arena, "%s\n%s", method->identifier, record->key));
}

/* NOLINTNEXTLINE(misc-no-recursion): as bases nest */
static void index_overrider(tt_program *program, tt_function *function, const tt_record *record)
{
    tt_functions *below = members_at(program, &program->index->overriding, function, record);
    if (below->count && below->items[below->count - 1] == function)
        return;
    TT_PUSH(program->arena, *below, function);
    TT_EACH (base, record->bases)
        index_overrider(program, function, (*base)->type->record);
}

void tt_index_definition(tt_program *program, tt_function *function)
{
    if (function->flags & TT_FUNCTION_EXTERNAL) {
        tt_functions *same = functions_at(program, &program->index->exported, function->key);
        TT_PUSH(program->arena, *same, function);
    }
    if (function->overrides.count) {
        tt_functions *own = members_at(program, &program->index->overriders, function, function->record);
        TT_PUSH(program->arena, *own, function);
        index_overrider(program, function, function->record);
    }
}

/* How many folders two paths share. */
static size_t closeness(const char *left, const char *right)
{
    size_t folders = 0;
    for (; *left && *left == *right; left++, right++)
        folders += *left == '/';
    return folders;
}

/* Of the copies that units have of one external function, only the first is added. */
static void add_once(tt_program *program, tt_functions *found, tt_map *texts, tt_function *function)
{
    tt_span span = tt_place_span(function->place);
    const char *text = tt_format(program->arena, "%s\n%s\n%u", function->key, span.file ? span.file : "", span.begin);
    const tt_function *first = tt_map_get(texts, text);
    if (first == function ||
        (first && function->flags & TT_FUNCTION_EXTERNAL && !tt_equal(first->unit->file, function->unit->file)))
        return;
    if (!first)
        tt_map_set(program->arena, texts, text, function);
    TT_PUSH(program->arena, *found, function);
}

/* A project can hold several extensions that define the same name, and no link command says which is meant. */
static tt_functions nearest_definitions(tt_program *program, const tt_function *function)
{
    tt_functions exported = *functions_at(program, &program->index->exported, function->key);
    tt_functions all = {0};
    TT_EACH (each, exported)
        if (!((*each)->flags & TT_FUNCTION_WEAK))
            TT_PUSH(program->arena, all, *each);
    all = all.count ? all : exported;
    size_t best = 0;
    TT_EACH (each, all) {
        size_t folders = closeness((*each)->unit->file, function->unit->file);
        best = folders > best ? folders : best;
    }
    tt_functions found = {0};
    tt_map texts = {0};
    TT_EACH (each, all)
        if (closeness((*each)->unit->file, function->unit->file) == best)
            add_once(program, &found, &texts, *each);
    return found;
}

/* A sealed program has only the bodies that were asked for, whatever else the units hold. */
static bool ask_for_body(tt_program *program, tt_need need)
{
    if (!program->index->sealed)
        return tt_ask(program, need);
    return tt_was_asked(program, need);
}

tt_functions tt_definitions(tt_program *program, const tt_function *function)
{
    answer *known = tt_attached(program, &program->index->definitions, function, sizeof *known);
    if (known->done)
        return known->functions;
    known->done = true;
    tt_need need = {.kind = TT_NEED_BODY, .name = function->identifier, .key = function->key};
    if (!(function->flags & TT_FUNCTION_DEFINED)) {
        if (function->flags & TT_FUNCTION_EXTERNAL && ask_for_body(program, need))
            known->functions = nearest_definitions(program, function);
        return known->functions;
    }
    if (function->flags & TT_FUNCTION_WEAK && ask_for_body(program, need))
        known->functions = nearest_definitions(program, function);
    if (known->functions.count)
        return known->functions;
    need.file = function->unit->file;
    if (!program->index->sealed && !(function->flags & TT_FUNCTION_COMPLETE))
        tt_ask(program, need);
    if (function->body && (!program->index->sealed || tt_is_linked(program, function)))
        TT_PUSH(program->arena, known->functions, function->body->function);
    return known->functions;
}

void tt_link_call(tt_program *program, const tt_node *call, const tt_function *definition)
{
    answer *known = tt_attached(program, &program->index->definitions, call->function, sizeof *known);
    if (known->done || call->function->flags & TT_FUNCTION_DEFINED)
        return;
    tt_functions nearest = nearest_definitions(program, call->function);
    if (nearest.count == 1 && nearest.items[0] == definition)
        *known = (answer){.functions = nearest, .done = true};
}

static bool overrides(const tt_function *overrider, const tt_function *callee)
{
    return (callee->flags & TT_FUNCTION_EXTERNAL || overrider->unit == callee->unit) &&
           tt_strings_contain(&overrider->overrides, callee->key);
}

/* The class below which overriders may run: the object's own, unless a virtual base lets a sibling's run too.
 * NOLINTNEXTLINE(misc-no-recursion): as bases nest */
static const tt_record *shared_base(const tt_record *record, const tt_record *declarer)
{
    TT_EACH (each, record->bases) {
        const tt_record *base = (*each)->type->record;
        if (!tt_record_derives(base, declarer))
            continue;
        const tt_record *further = shared_base(base, declarer);
        if (further || (*each)->flags & TT_FIELD_VIRTUAL)
            return further ? further : base;
    }
    return NULL;
}

/* All units share the answer for an external function, unless they link to different definitions of it. */
static const dispatch *dispatch_of(tt_program *program, const tt_function *callee, const tt_record *record)
{
    tt_functions own = tt_definitions(program, callee);
    const char *identity = tt_function_identity(program, callee);
    const void *definition = own.count && !(callee->flags & TT_FUNCTION_DEFINED) ? own.items[0] : NULL;
    const char *key = tt_format(program->arena, "%s\n%s\n%p", identity, record->key, definition);
    dispatch *found = tt_map_get(&program->index->callees, key);
    if (found)
        return found;
    found = TT_NEW(program->arena, dispatch);
    tt_map_set(program->arena, &program->index->callees, key, found);
    const char *file = callee->flags & TT_FUNCTION_EXTERNAL ? NULL : callee->unit->file;
    if (!ask_for_body(program, (tt_need){.kind = TT_NEED_BODY, .name = callee->identifier, .file = file}))
        return found;
    tt_map texts = {0};
    TT_EACH (function, own)
        add_once(program, &found->bodies, &texts, *function);
    const tt_record *shared = shared_base(record, callee->record);
    tt_functions below = *members_at(program, &program->index->overriding, callee, shared ? shared : record);
    TT_EACH (each, below)
        if (overrides(*each, callee) &&
            (!shared || tt_record_derives((*each)->record, record) || shared_base((*each)->record, callee->record)))
            add_once(program, &found->bodies, &texts, *each);
    found->own = own;
    return found;
}

/* The overrider in the most derived of the class and its bases. NOLINTNEXTLINE(misc-no-recursion): as bases nest */
static tt_function *final_overrider(tt_program *program, const tt_function *callee, const tt_record *record)
{
    tt_functions own = *members_at(program, &program->index->overriders, callee, record);
    TT_EACH (each, own)
        if (overrides(*each, callee))
            return *each;
    tt_function *best = NULL;
    TT_EACH (base, record->bases) {
        tt_function *next = final_overrider(program, callee, (*base)->type->record);
        if (next && (!best || tt_record_derives(next->record, best->record)))
            best = next;
    }
    return best;
}

tt_functions tt_overriders(tt_program *program, const tt_node *call, const tt_record *dynamic_type)
{
    const tt_function *callee = call->function;
    const tt_record *record = tt_record_of(call->subject);
    bool within_library =
        callee->declared != TT_FROM_PROJECT && call->body->function && call->body->function->origin != TT_FROM_PROJECT;
    if (!(call->flags & TT_NODE_VIRTUAL) || !record || (within_library && callee->flags & TT_FUNCTION_DESTRUCTOR))
        return tt_definitions(program, callee);
    answer *known = tt_map_object(program->arena, &program->index->callees,
                                  (const void *[]){callee, record, dynamic_type}, 3 * sizeof(void *), sizeof *known);
    if (known->done)
        return known->functions;
    known->done = true;
    const dispatch *all = dispatch_of(program, callee, record);
    tt_function *only = dynamic_type && all->bodies.count ? final_overrider(program, callee, dynamic_type) : NULL;
    if (only)
        TT_PUSH(program->arena, known->functions, only);
    else
        known->functions = dynamic_type ? all->own : all->bodies;
    return known->functions;
}

tt_functions tt_callees(tt_program *program, const tt_node *call)
{
    return tt_overriders(program, call, NULL);
}
