/* Finds the roots: the functions that the project registers for traversal, in the ways of rules/roots.toml. */
#include "internal.h"

#include <inttypes.h>
#include <string.h>

/* The slot that this way of registering fills, or NULL. */
static const char *slot_of(const char *way)
{
    static const tt_list_id slots[] = {TT_LIST_TP_TRAVERSE, TT_LIST_M_TRAVERSE, TT_LIST_CAPSULE};
    for (size_t i = 0; i < TT_COUNT(slots); i++)
        if (tt_list_has(slots[i], way))
            return tt_list_name(slots[i]);
    return NULL;
}

static const char *slot_of_field(tt_program *program, const tt_field *field)
{
    if (!field || field->origin != TT_FROM_PYTHON || !tt_list_has(TT_LIST_ROOT_MENTIONS, field->name))
        return NULL;
    return slot_of(tt_field_name(program->arena, field));
}

/* The slot that a constant stands for: the macro of its id, or the offset of its field. */
static const char *slot_of_constant(tt_program *program, const tt_node *id)
{
    if (tt_node_is(id, TT_NODE_OFFSET, TT_OP_NONE))
        return slot_of_field(program, id->field);
    return tt_node_is(id, TT_NODE_CONSTANT, TT_OP_NONE) && id->place.macro ? slot_of(id->place.macro->name) : NULL;
}

static bool is_first(tt_program *program, const void *first, const void *second, const void *third)
{
    const void *key[] = {first, second, third};
    void **seen = tt_map_slot(program->arena, &program->index->registered, (const void *)key, sizeof key);
    bool fresh = !*seen;
    *seen = program;
    return fresh;
}

static bool is_checked(const tt_program *program, tt_place place)
{
    const char *file = tt_place_span(place).file;
    return file && !(program->options.excluded && program->options.excluded(program->options.context, file));
}

static void add_root(tt_program *program, tt_registration registration)
{
    /* A call of a helper is seen both as a pair of arguments and from inside the helper. */
    if (is_first(program, registration.function, registration.named, registration.store) &&
        registration.function->origin == TT_FROM_PROJECT && is_checked(program, registration.function->place))
        TT_PUSH(program->arena, program->registrations, registration);
}

static void add_unknown(tt_program *program, const char *slot, const tt_node *store, const tt_node *value)
{
    if (is_first(program, NULL, NULL, store) && is_checked(program, store->place))
        TT_PUSH(program->arena, program->unknown_registrations,
                (tt_registration){.slot = slot, .named = value, .store = store});
}

static void register_function(tt_program *program, const char *slot, const tt_node *store, const tt_node *named)
{
    tt_review_definition(program, named->function);
    /* An unknown macro may stand for several slots, and so shift the others. */
    bool may_be_shifted = store->kind == TT_NODE_ENTRY && named->function->unit->partial;
    if (tt_function_api(named->function) || (may_be_shifted && !tt_takes_visitproc(named->function)))
        return;
    tt_registration registration = {.function = named->function, .slot = slot, .named = named, .store = store};
    tt_functions bodies = tt_definitions(program, named->function);
    if (!bodies.count)
        add_root(program, registration);
    TT_EACH (function, bodies) {
        registration.function = *function;
        add_root(program, registration);
    }
}

static void register_value(tt_program *program, const char *slot, const tt_node *store, const tt_node *value)
{
    tt_values values = slot && value ? tt_resolve(program, value) : (tt_values){0};
    TT_EACH (each, values) {
        if (each->kind == TT_VALUE_FUNCTION)
            register_function(program, slot, store, each->node);
        else if (each->kind == TT_VALUE_UNKNOWN)
            add_unknown(program, slot, store, value);
    }
}

/* What is stored through an lvalue that is a root's field, or through a pointer to one. */
static void register_writes(tt_program *program, const char *slot, const tt_node *node)
{
    tt_writes found = {0};
    tt_find_writes(&found, program, (tt_nodes){.items = (tt_node **)&node, .count = 1},
                   tt_access_new(program, NULL, NULL, false));
    TT_EACH (write, found.writes)
        register_value(program, slot, write->store, write->value);
    if (found.escape)
        add_unknown(program, slot, found.escape, found.escape);
}

/* A slot's constant with a function after it, in a call or in any braces, is a slot in the making. */
static void scan_pairs(tt_program *program, const tt_node *node)
{
    bool braces = node->kind == TT_NODE_AGGREGATE;
    for (size_t i = 0; i + 1 < node->operands.count; i++) {
        const tt_node *id = braces ? tt_operand(tt_operand(node, i), 0) : tt_operand(node, i);
        const tt_node *value = braces ? tt_operand(tt_operand(node, i + 1), 0) : tt_operand(node, i + 1);
        const char *slot = value && tt_may_hold_code(value->type) ? slot_of_constant(program, id) : NULL;
        tt_values values = slot ? tt_resolve(program, value) : (tt_values){0};
        TT_EACH (each, values)
            if (each->kind == TT_VALUE_FUNCTION)
                register_function(program, slot, node, each->node);
    }
}

typedef struct {
    tt_slot slot;
    const tt_node *store;
} filling;
typedef TT_VEC(filling) fillings;

static void add_filling(tt_program *program, fillings *work, filling from, const tt_node *id, const tt_node *value)
{
    from.slot.id = id;
    from.slot.value = value;
    if (id && value && is_first(program, id, value, from.store))
        TT_PUSH(program->arena, *work, from);
}

/* What a call of the node's function passes for it, if it is a parameter; else the node. */
static const tt_node *passed_for(const tt_node *node, const tt_node *call)
{
    int position = node->kind == TT_NODE_VARIABLE ? tt_parameter_index(node->variable) : -1;
    return position < 0 ? node : tt_operand(call, (size_t)position);
}

/* Only a traverse function takes a visitor, so such a value is a root even where its id cannot be told. */
static void register_by_type(tt_program *program, filling at)
{
    const char *slot =
        tt_list_name(tt_starts_with(at.slot.record, "PyModuleDef") ? TT_LIST_M_TRAVERSE : TT_LIST_TP_TRAVERSE);
    tt_values values = tt_resolve_nearby(program, at.slot.value);
    if (tt_is_traverseproc(at.slot.value->type))
        register_value(program, slot, at.store, at.slot.value);
    TT_EACH (each, values)
        if (each->kind == TT_VALUE_FUNCTION && tt_takes_visitproc(each->node->function))
            register_function(program, slot, at.store, each->node);
}

/* An id that is a helper's parameter is paired with the value call by call. False if nothing gives the id. */
static bool follow_id(tt_program *program, fillings *work, filling at)
{
    const tt_node *id = at.slot.id;
    const tt_node *value = at.slot.value;
    if (id->kind == TT_NODE_CHOICE) {
        bool alike = value->kind == TT_NODE_CHOICE && tt_node_same(tt_operand(id, 0), tt_operand(value, 0));
        for (size_t arm = 1; arm <= 2; arm++)
            add_filling(program, work, at, tt_operand(id, arm), alike ? tt_operand(value, arm) : value);
        return true;
    }
    if (id->kind != TT_NODE_VARIABLE)
        return false;
    if (tt_parameter_index(id->variable) < 0) {
        tt_nodes stores = tt_variable_stores(program, id->variable);
        if (stores.count == 1)
            add_filling(program, work, at, tt_stored_value(stores.items[0]), value);
        return stores.count == 1;
    }
    tt_nodes uses = tt_function_uses(program, id->variable->function);
    TT_EACH (use, uses) {
        at.store = *use;
        if ((*use)->kind == TT_NODE_CALL)
            add_filling(program, work, at, passed_for(id, *use), passed_for(value, *use));
    }
    return true;
}

static void register_slot(tt_program *program, filling first)
{
    fillings work = {0};
    TT_PUSH(program->arena, work, first);
    while (work.count) {
        filling at = work.items[--work.count];
        const tt_node *id = at.slot.id;
        if (id && id->flags & TT_NODE_KNOWN)
            register_value(program, slot_of(tt_format(program->arena, "%s=%" PRId64, at.slot.record, id->value)),
                           at.store, at.slot.value);
        else if (!id || !follow_id(program, &work, at))
            register_by_type(program, at);
    }
}

static void scan_assignment(tt_program *program, const tt_node *store)
{
    tt_const_nodes ids = {0};
    if (!tt_operand(store, 1) || !tt_slot_ids(&ids, program, store))
        return;
    filling at = {.slot = {.record = tt_operand(store, 0)->field->record->name, .value = tt_operand(store, 1)},
                  .store = store};
    if (!ids.count)
        register_slot(program, at);
    TT_EACH (id, ids) {
        at.slot.id = *id;
        register_slot(program, at);
    }
}

static void scan_node(tt_program *program, const tt_node *node)
{
    const char *field = slot_of_field(program, node->field);
    tt_slot slot;
    if (node->kind == TT_NODE_ASSIGN) {
        scan_assignment(program, node);
    } else if (tt_slot_at(&slot, program, node)) {
        register_slot(program, (filling){.slot = slot, .store = node});
    } else if (field && node->kind == TT_NODE_ENTRY) {
        register_value(program, field, node, tt_stored_value(node));
    } else if (field && node->kind == TT_NODE_FIELD) {
        register_writes(program, field, node);
    } else if (field && tt_node_is(node->parent, TT_NODE_BINARY, TT_OP_ADD)) {
        register_writes(program, field, node->parent); /* An object's address and the offset of the field. */
    } else if (node->kind == TT_NODE_AGGREGATE || node->kind == TT_NODE_CALL) {
        scan_pairs(program, node);
        register_value(program, node->function ? slot_of(node->function->name) : NULL, node, tt_operand(node, 1));
    }
}

static void add_named_root(tt_program *program, const char *name)
{
    const char *colon = strrchr(name, ':');
    tt_program_need(program, TT_NEED_BODY, colon ? colon + 1 : name, NULL);
    bool found = false;
    TT_EACH (body, program->bodies) {
        const tt_function *function = (*body)->function;
        if (function &&
            (tt_equal(function->name, name) || tt_ends_with(function->name, tt_format(program->arena, "::%s", name)))) {
            add_root(program, (tt_registration){.function = function, .slot = "roots"});
            found = true;
        }
    }
    if (!found)
        TT_PUSH(program->arena, program->unknown_roots, name);
}

static int compare_registrations(const void *left_pointer, const void *right_pointer)
{
    const tt_registration *left = left_pointer;
    const tt_registration *right = right_pointer;
    int order = tt_span_compare(tt_place_span(left->function->place), tt_place_span(right->function->place));
    order = order ? order : strcmp(left->function->name, right->function->name);
    order = order ? order : !left->named - !right->named;
    if (!order && left->named && right->named)
        order = tt_span_compare(tt_place_span(left->named->place), tt_place_span(right->named->place));
    order = order ? order : strcmp(left->slot, right->slot);
    order = order ? order : strcmp(left->function->unit->file, right->function->unit->file);
    return order ? order : strcmp(left->function->key, right->function->key);
}

static int compare_stores(const void *left, const void *right)
{
    return tt_span_compare(tt_place_span(((const tt_registration *)left)->store->place),
                           tt_place_span(((const tt_registration *)right)->store->place));
}

void tt_find_roots(tt_program *program)
{
    for (const char *const *name = tt_list(TT_LIST_ROOT_MENTIONS); *name; name++)
        tt_program_need(program, TT_NEED_USES, *name, NULL);
    TT_EACH (body, program->bodies)
        TT_EACH (node, (*body)->nodes)
            scan_node(program, *node);
    TT_EACH (name, *program->options.roots)
        add_named_root(program, *name);
    TT_SORT(program->registrations, compare_registrations);
    TT_SORT_UNIQUE(program->unknown_registrations, compare_stores);
}
