/* Indexes who uses and stores what, and records what each question needs lowered. */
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

static tt_nodes nodes_at(const tt_map *map, const char *key)
{
    const tt_nodes *nodes = tt_map_get(map, key);
    return nodes ? *nodes : (tt_nodes){0};
}

static const char *text_of(const tt_program *program, tt_need need)
{
    return tt_format(program->arena, "%s\n%s", tt_need_text(program->arena, &need), need.file ? need.file : "");
}

bool tt_was_asked(const tt_program *program, tt_need need)
{
    return tt_map_get(&program->index->needed, text_of(program, need)) != NULL;
}

bool tt_ask(tt_program *program, tt_need need)
{
    struct tt_index *index = program->index;
    /* Equal needs mostly share their strings, which spares the text of the key. */
    const uintptr_t parts[] = {need.kind, need.shallow, (uintptr_t)need.name, (uintptr_t)need.key,
                               (uintptr_t)need.file};
    enum {
        NEW,
        IN_TIME,
        LATE,
        RECORDED
    } *state = tt_map_object(program->arena, &index->asked, parts, sizeof parts, sizeof *state);
    if (*state == NEW && index->sealed) {
        *state = tt_was_asked(program, need) ? IN_TIME : LATE;
    } else if (*state == NEW) {
        *state = IN_TIME;
        if (tt_map_add(program->arena, &index->needed, text_of(program, need)))
            TT_PUSH(program->arena, program->needs, need);
    }
    if (*state != IN_TIME && index->cautious) {
        index->refusals++;
        return false;
    }
    if (*state == LATE) {
        *state = RECORDED;
        TT_PUSH(program->arena, program->late_needs, need);
    }
    return true;
}

void tt_seal(tt_program *program)
{
    program->index->sealed = true;
}

static bool ask_for_uses(tt_program *program, const char *name, const tt_unit *unit)
{
    return tt_ask(program, (tt_need){.kind = TT_NEED_USES, .name = name, .file = unit ? unit->file : NULL});
}

void tt_program_need(tt_program *program, tt_need_kind kind, const char *name, const tt_unit *unit)
{
    tt_ask(program, (tt_need){.kind = kind, .name = name, .file = unit ? unit->file : NULL});
}

void tt_need_field_uses(tt_program *program, const tt_field *field)
{
    tt_ask(program, (tt_need){.kind = TT_NEED_USES, .name = field->name, .file = tt_place_span(field->place).file});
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

const char *tt_variable_identity(tt_program *program, const tt_variable *variable)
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

/* The class that a library's template is to construct from a function, as the catalog of a unit sees it. */
static const tt_record *constructed_by(const tt_node *call)
{
    bool passes_function = false;
    TT_EACH (argument, call->operands)
        passes_function |= tt_is_callable(*argument);
    const tt_node *holder = call->function->flags & TT_FUNCTION_METHOD ? tt_operand(call, 0) : call;
    const tt_record *container = holder && passes_function ? tt_record_of(holder->type) : NULL;
    return container && tt_is_container(container) && container->arguments.count ? container->arguments.items[0]->record
                                                                                 : NULL;
}

/* In C only its own function can name a local, so that is indexed when the first of them is asked for. */
static bool is_c_local(const tt_variable *variable)
{
    return variable->function && !variable->unit->cxx && !(variable->flags & TT_VARIABLE_STATIC);
}

static void index_variable(tt_program *program, tt_node *node, bool in_project, bool c_locals)
{
    const tt_node *destination = destination_of(node);
    const tt_variable *stored = destination ? destination->variable : NULL;
    const tt_variable *used = node->kind == TT_NODE_VARIABLE ? node->variable : NULL;
    if (stored && is_c_local(stored) == c_locals && (in_project || !(stored->flags & TT_VARIABLE_STATIC)))
        add_node(program, &program->index->stores, tt_variable_identity(program, stored), node);
    if (used && is_c_local(used) == c_locals && (in_project || !(used->flags & TT_VARIABLE_STATIC)))
        add_node(program, &program->index->uses, tt_variable_identity(program, used), node);
}

static void index_locals(tt_program *program, const tt_body *body)
{
    bool *done = tt_attached(program, &program->index->with_locals, body, sizeof *done);
    for (size_t i = 0; !*done && i < body->nodes.count; i++)
        index_variable(program, body->nodes.items[i], true, true);
    *done = true;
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
        index_variable(program, node, in_project, false);
        if (destination && destination->field && in_project)
            add_node(program, &index->stores, destination->field->key, node);
        if (node->function && in_project)
            add_node(program, &index->uses, tt_function_identity(program, node->function), node);
        if (node->function && in_project &&
            !tt_equal(node->function->name, tt_function_identity(program, node->function)) &&
            node->function->declared != TT_FROM_PROJECT)
            add_node(program, &index->uses, node->function->name, node);
        if (in_project && node->kind == TT_NODE_CALL && node->function && constructed_by(node))
            add_node(program, &index->uses, constructed_by(node)->key, node);
        if (node->kind == TT_NODE_FIELD && in_project && node->field->origin != TT_FROM_PYTHON)
            add_node(program, &index->uses, node->field->key, node);
    }
}

static tt_field_list *twins_of(tt_program *program, const tt_field *field)
{
    const char *key = tt_format(program->arena, "%s:%u:%u:%s", field->place.spelled.file, field->place.spelled.begin,
                                field->offset, field->name);
    return named(program, &program->index->twins, key, sizeof(tt_field_list));
}

static bool may_have_twins(const tt_field *field)
{
    return field->origin == TT_FROM_PROJECT && field->place.macro && field->place.spelled.file &&
           tt_may_hold_code(field->type);
}

static void index_unit(tt_program *program, const tt_unit *unit, tt_map *fields)
{
    TT_EACH (field, unit->fields) {
        if (may_have_twins(*field) && tt_map_add(program->arena, fields, (*field)->key)) {
            tt_field_list *twins = twins_of(program, *field);
            TT_PUSH(program->arena, *twins, *field);
        }
    }
    TT_EACH (variable, unit->variables)
        if ((*variable)->initializer)
            index_body(program, (*variable)->initializer, true);
    TT_EACH (each, unit->functions) {
        tt_function *function = *each;
        function->lookup.done = false;
        if (function->body)
            index_body(program, function->body, function->origin == TT_FROM_PROJECT);
        if (function->body && function->origin == TT_FROM_PROJECT)
            tt_index_definition(program, function);
    }
}

tt_field_list tt_twin_fields(tt_program *program, const tt_field *field)
{
    return may_have_twins(field) ? *twins_of(program, field) : (tt_field_list){0};
}

tt_nodes tt_function_uses(tt_program *program, const tt_function *function)
{
    if (function->flags & TT_FUNCTION_LAMBDA && function->parent)
        tt_definitions(program, function->parent);
    else if (!ask_for_uses(program, function->identifier,
                           function->flags & TT_FUNCTION_EXTERNAL ? NULL : function->unit))
        return (tt_nodes){0};
    return nodes_at(&program->index->uses, tt_function_identity(program, function));
}

bool tt_pasted_uses(tt_nodes *uses, tt_program *program, const tt_function *function)
{
    /* The other users are not lowered: an accessor is called by most of its file, or of the project. */
    tt_need need = {.kind = TT_NEED_USES, .name = function->identifier, .shallow = true};
    need.file = function->flags & TT_FUNCTION_EXTERNAL ? NULL : function->unit->file;
    program->index->cautious++;
    bool known = tt_ask(program, need);
    program->index->cautious--;
    tt_nodes all = known ? nodes_at(&program->index->uses, tt_function_identity(program, function)) : (tt_nodes){0};
    TT_EACH (use, all)
        if (!(*use)->place.spelled.file)
            TT_PUSH(program->arena, *uses, *use);
    return known;
}

tt_nodes tt_forwarding_calls(tt_program *program, const tt_function *constructor)
{
    const tt_unit *unit = constructor->flags & TT_FUNCTION_EXTERNAL ? NULL : constructor->unit;
    bool known = ask_for_uses(program, constructor->identifier, unit);
    return known ? nodes_at(&program->index->uses, constructor->record->key) : (tt_nodes){0};
}

tt_nodes tt_linked_uses(tt_program *program, const tt_function *function)
{
    tt_nodes linked = {0};
    tt_nodes all = nodes_at(&program->index->uses, tt_function_identity(program, function));
    TT_EACH (use, all)
        if (tt_is_linked_deeply(program, (*use)->body->function))
            TT_PUSH(program->arena, linked, *use);
    return linked;
}

tt_nodes tt_name_uses(tt_program *program, const char *name)
{
    const char *colon = strrchr(name, ':');
    tt_program_need(program, TT_NEED_USES, colon ? colon + 1 : name, NULL);
    return nodes_at(&program->index->uses, name);
}

static tt_nodes variable_nodes(tt_program *program, const tt_map *map, const tt_variable *variable)
{
    if (variable->function && !variable->function->body)
        tt_definitions(program, variable->function);
    if (is_c_local(variable) && variable->function->body)
        index_locals(program, variable->function->body);
    if (!variable->function && variable->flags & TT_VARIABLE_STATIC &&
        !ask_for_uses(program, variable->name, variable->flags & TT_VARIABLE_EXTERNAL ? NULL : variable->unit))
        return (tt_nodes){0};
    return nodes_at(map, tt_variable_identity(program, variable));
}

tt_nodes tt_variable_uses(tt_program *program, const tt_variable *variable)
{
    return variable_nodes(program, &program->index->uses, variable);
}

tt_nodes tt_variable_stores(tt_program *program, const tt_variable *variable)
{
    return variable_nodes(program, &program->index->stores, variable);
}

tt_nodes tt_field_uses(tt_program *program, const tt_field *field)
{
    return ask_for_uses(program, field->name, NULL) ? nodes_at(&program->index->uses, field->key) : (tt_nodes){0};
}

tt_nodes tt_field_stores(tt_program *program, const tt_field *field)
{
    return ask_for_uses(program, field->name, NULL) ? nodes_at(&program->index->stores, field->key) : (tt_nodes){0};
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
    add_nearby(program, &found, nodes_at(&program->index->uses, tt_variable_identity(program, variable)),
               variable->unit);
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
    program->index->cautious++;
    tt_nodes stores = tt_variable_stores(program, variable);
    program->index->cautious--;
    const tt_body *found = NULL;
    TT_EACH (store, stores)
        if ((*store)->kind == TT_NODE_DECLARE && !(*store)->body->function &&
            (!found || (*store)->body->unit == variable->unit))
            found = (*store)->body;
    return found;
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
    tt_map fields = {0};
    TT_EACH (unit, program->units)
        index_unit(program, *unit, &fields);
    tt_find_roots(program);
    tt_link_traversal(program);
    return program;
}
