/* Links units by name, indexes who uses and stores what, and records what each question needs lowered. */
#include "internal.h"

#include <string.h>

void *tt_attached(tt_program *program, tt_map *map, const void *pointer, size_t size)
{
    return tt_map_object(program->arena, map, (const void *)&pointer, sizeof pointer, size);
}

static void *named(tt_program *program, tt_map *map, const char *key, size_t size)
{
    return tt_map_object(program->arena, map, key, strlen(key), size);
}

static void add_node(tt_program *program, tt_map *map, const char *key, tt_node *node)
{
    tt_nodes *nodes = named(program, map, key, sizeof *nodes);
    TT_PUSH(program->arena, *nodes, node);
}

static void add_function(tt_program *program, tt_map *map, const char *key, tt_function *function)
{
    tt_functions *functions = named(program, map, key, sizeof *functions);
    TT_PUSH(program->arena, *functions, function);
}

static tt_nodes nodes_at(const tt_map *map, const char *key)
{
    const tt_nodes *nodes = tt_map_get(map, key);
    return nodes ? *nodes : (tt_nodes){0};
}

static void record_need(tt_program *program, tt_need need)
{
    const char *parts[] = {need.name, need.key, need.file, need.kind == TT_NEED_BODY ? NULL : need.name};
    /* Equal needs mostly share their strings, which spares the text of the key. */
    void **seen = tt_map_slot(program->arena, &program->index->needed, (const void *)parts, sizeof parts);
    if (*seen)
        return;
    *seen = program;
    if (tt_map_add(program->arena, &program->index->needed,
                   tt_format(program->arena, "%d\n%s\n%s\n%s", need.kind, need.name, need.key ? need.key : "",
                             need.file ? need.file : "")))
        TT_PUSH(program->arena, program->needs, need);
}

void tt_program_need(tt_program *program, tt_need_kind kind, const char *name, const tt_unit *unit)
{
    record_need(program, (tt_need){kind, name, NULL, unit ? unit->file : NULL});
}

const char *tt_function_identity(tt_program *program, const tt_function *function)
{
    if (function->flags & TT_FUNCTION_EXTERNAL)
        return function->key;
    const char **identity = tt_attached(program, &program->index->identities, function, sizeof *identity);
    if (!*identity)
        *identity = tt_format(program->arena, "%p", (const void *)function);
    return *identity;
}

static const char *variable_identity(tt_program *program, const tt_variable *variable)
{
    const char **identity = tt_attached(program, &program->index->identities, variable, sizeof *identity);
    if (!*identity && variable->flags & TT_VARIABLE_EXTERNAL)
        *identity = tt_format(program->arena, "=%s", variable->key);
    else if (!*identity)
        *identity = tt_format(program->arena, "%p", (const void *)variable);
    return *identity;
}

const tt_node *tt_storage(const tt_node *node)
{
    while (tt_node_is(node, TT_NODE_INDEX, TT_OP_NONE) || tt_node_is(node, TT_NODE_UNARY, TT_OP_NONE))
        node = tt_operand(node, 0);
    return node;
}

tt_node *tt_stored_value(const tt_node *store)
{
    return tt_operand(store, store->kind == TT_NODE_ASSIGN || store->kind == TT_NODE_CALL ? 1 : 0);
}

/* The node that names what `node` stores into, or NULL if it is no store. */
static const tt_node *destination_of(const tt_node *node)
{
    if (node->kind == TT_NODE_ASSIGN ||
        (node->kind == TT_NODE_CALL && node->function && node->function->flags & TT_FUNCTION_ASSIGNMENT &&
         tt_list_has(TT_LIST_WRAPPER_ASSIGNMENTS, node->function->name)))
        return tt_storage(tt_operand(node, 0));
    return (node->kind == TT_NODE_DECLARE || node->kind == TT_NODE_ENTRY) && tt_operand(node, 0) ? node : NULL;
}

/* A library's body tells only about its own locals: which of its functions are lowered must not matter. */
static void index_body(tt_program *program, const tt_body *body, bool in_project)
{
    struct tt_index *index = program->index;
    if (in_project)
        TT_PUSH(program->arena, program->bodies, body);
    TT_EACH (each, body->nodes) {
        tt_node *node = *each;
        const tt_node *destination = destination_of(node);
        if (destination && destination->variable &&
            (in_project || !(destination->variable->flags & TT_VARIABLE_STATIC)))
            add_node(program, &index->stores, variable_identity(program, destination->variable), node);
        else if (destination && destination->field && in_project)
            add_node(program, &index->stores, destination->field->key, node);
        if (node->function && in_project)
            add_node(program, &index->uses, tt_function_identity(program, node->function), node);
        if (node->function && in_project &&
            !tt_equal(node->function->name, tt_function_identity(program, node->function)) &&
            node->function->declared != TT_FROM_PROJECT)
            add_node(program, &index->uses, node->function->name, node);
        if (node->kind == TT_NODE_VARIABLE && (in_project || !(node->variable->flags & TT_VARIABLE_STATIC)))
            add_node(program, &index->uses, variable_identity(program, node->variable), node);
    }
}

static void index_function(tt_program *program, tt_function *function)
{
    index_body(program, function->body, function->origin == TT_FROM_PROJECT);
    if (function->origin != TT_FROM_PROJECT)
        return;
    if (function->flags & TT_FUNCTION_EXTERNAL)
        add_function(program, &program->index->definitions, function->key, function);
    TT_EACH (key, function->overrides)
        add_function(program, &program->index->overriders, *key, function);
}

static void index_program(tt_program *program)
{
    TT_EACH (unit, program->units) {
        TT_EACH (variable, (*unit)->variables)
            if ((*variable)->initializer)
                index_body(program, (*variable)->initializer, true);
        TT_EACH (function, (*unit)->functions)
            if ((*function)->body)
                index_function(program, *function);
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

static bool has_same_text(const tt_functions *functions, const tt_function *function)
{
    TT_EACH (other, *functions)
        if (tt_equal((*other)->key, function->key) &&
            !tt_span_compare(tt_place_span((*other)->place), tt_place_span(function->place)) &&
            !tt_equal((*other)->unit->file, function->unit->file))
            return true;
    return false;
}

static void need_body(tt_program *program, const tt_function *function, const char *file)
{
    record_need(program, (tt_need){TT_NEED_BODY, function->identifier, function->key, file});
}

/* A project can hold several extensions that define the same name, and no link command says which is meant. */
tt_functions tt_definitions(tt_program *program, const tt_function *function)
{
    tt_functions found = {0};
    if (function->flags & TT_FUNCTION_DEFINED) {
        if (!(function->flags & TT_FUNCTION_COMPLETE))
            need_body(program, function, function->unit->file);
        if (function->body)
            TT_PUSH(program->arena, found, function->body->function);
        return found;
    }
    if (!(function->flags & TT_FUNCTION_EXTERNAL))
        return found;
    need_body(program, function, NULL);
    const tt_functions *all = tt_map_get(&program->index->definitions, function->key);
    size_t best = 0;
    for (size_t i = 0; all && i < all->count; i++) {
        size_t folders = closeness(all->items[i]->unit->file, function->unit->file);
        if (folders > best)
            found.count = 0;
        if (folders >= best && !has_same_text(&found, all->items[i]))
            TT_PUSH(program->arena, found, all->items[i]);
        best = folders > best ? folders : best;
    }
    return found;
}

tt_functions tt_callees(tt_program *program, const tt_node *call)
{
    const tt_function *callee = call->function;
    tt_functions found = tt_definitions(program, callee);
    bool within_library =
        callee->declared != TT_FROM_PROJECT && call->body->function && call->body->function->origin != TT_FROM_PROJECT;
    if (!(call->flags & TT_NODE_VIRTUAL) || (within_library && callee->flags & TT_FUNCTION_DESTRUCTOR))
        return found;
    bool external = callee->flags & TT_FUNCTION_EXTERNAL;
    tt_program_need(program, TT_NEED_BODY, callee->identifier, external ? NULL : callee->unit);
    const tt_functions *overriders = tt_map_get(&program->index->overriders, callee->key);
    for (size_t i = 0; overriders && i < overriders->count; i++) {
        tt_function *overrider = overriders->items[i];
        if ((external || overrider->unit == callee->unit) &&
            tt_record_derives(overrider->record, tt_record_of(call->subject)) &&
            !(overrider->flags & TT_FUNCTION_EXTERNAL && has_same_text(&found, overrider)))
            TT_PUSH(program->arena, found, overrider);
    }
    return found;
}

tt_nodes tt_function_uses(tt_program *program, const tt_function *function)
{
    if (function->flags & TT_FUNCTION_LAMBDA && function->parent)
        tt_definitions(program, function->parent);
    else
        tt_program_need(program, TT_NEED_USES, function->identifier,
                        function->flags & TT_FUNCTION_EXTERNAL ? NULL : function->unit);
    return nodes_at(&program->index->uses, tt_function_identity(program, function));
}

tt_nodes tt_name_uses(tt_program *program, const char *name)
{
    const char *colon = strrchr(name, ':');
    tt_program_need(program, TT_NEED_USES, colon ? colon + 1 : name, NULL);
    return nodes_at(&program->index->uses, name);
}

static void need_variable(tt_program *program, const tt_variable *variable)
{
    if (variable->function && !variable->function->body)
        tt_definitions(program, variable->function);
    if (!variable->function && variable->flags & TT_VARIABLE_STATIC)
        tt_program_need(program, TT_NEED_USES, variable->name,
                        variable->flags & TT_VARIABLE_EXTERNAL ? NULL : variable->unit);
}

tt_nodes tt_variable_uses(tt_program *program, const tt_variable *variable)
{
    need_variable(program, variable);
    return nodes_at(&program->index->uses, variable_identity(program, variable));
}

tt_nodes tt_variable_stores(tt_program *program, const tt_variable *variable)
{
    need_variable(program, variable);
    return nodes_at(&program->index->stores, variable_identity(program, variable));
}

tt_nodes tt_field_stores(tt_program *program, const tt_field *field)
{
    tt_program_need(program, TT_NEED_USES, field->name, NULL);
    return nodes_at(&program->index->stores, field->key);
}

static void add_nearby(tt_program *program, tt_nodes *found, tt_nodes all, const tt_unit *unit)
{
    TT_EACH (node, all)
        if ((*node)->body->unit == unit)
            TT_PUSH(program->arena, *found, *node);
}

tt_nodes tt_variable_uses_nearby(tt_program *program, const tt_variable *variable)
{
    if (!(variable->flags & TT_VARIABLE_EXTERNAL))
        return tt_variable_uses(program, variable);
    tt_nodes found = {0};
    tt_program_need(program, TT_NEED_USES, variable->name, variable->unit);
    add_nearby(program, &found, nodes_at(&program->index->uses, variable_identity(program, variable)), variable->unit);
    return found;
}

tt_nodes tt_field_stores_nearby(tt_program *program, const tt_unit *unit, const char *name)
{
    tt_nodes found = {0};
    tt_program_need(program, TT_NEED_USES, tt_format(program->arena, "%s" TT_STORE_SUFFIX, name), unit);
    TT_EACH (field, unit->fields)
        if (tt_equal((*field)->name, name))
            add_nearby(program, &found, nodes_at(&program->index->stores, (*field)->key), unit);
    return found;
}

const tt_body *tt_initializer_of(tt_program *program, const tt_variable *variable)
{
    tt_nodes stores = tt_variable_stores(program, variable);
    TT_EACH (store, stores)
        if ((*store)->kind == TT_NODE_DECLARE && !(*store)->body->function)
            return (*store)->body;
    return NULL;
}

tt_functions tt_overriders(tt_program *program, const tt_node *call, const tt_record *dynamic_type)
{
    (void)dynamic_type;
    return tt_callees(program, call);
}

tt_functions tt_link_function(tt_program *program, const tt_function *function, int depth)
{
    (void)depth;
    return tt_definitions(program, function);
}

bool tt_is_linked(const tt_program *program, const tt_function *function)
{
    (void)program;
    return function->body != NULL;
}

bool tt_is_allowed(const tt_program *program, const char *name)
{
    TT_EACH (pattern, *program->options.allow)
        if (name && tt_glob(*pattern, name))
            return true;
    return false;
}

tt_program *tt_link(tt_arena *arena, const tt_units *units, const tt_link_options *options)
{
    tt_program *program = TT_NEW(arena, tt_program);
    *program =
        (tt_program){.arena = arena, .units = *units, .options = *options, .index = TT_NEW(arena, struct tt_index)};
    index_program(program);
    tt_find_roots(program);
    return program;
}
