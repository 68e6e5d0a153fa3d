/* Finds the roots: the functions that the project registers for traversal, in the ways of rules/roots.toml. */
#include "internal.h"

#include <inttypes.h>
#include <string.h>

enum { DEEPEST_HELPER = 4 };

/* The slot that this way of registering fills, or NULL. */
static const char *slot_of(const char *way)
{
    static const tt_list_id slots[] = {TT_LIST_TP_TRAVERSE, TT_LIST_M_TRAVERSE, TT_LIST_CAPSULE};
    for (size_t i = 0; i < TT_COUNT(slots); i++)
        if (tt_list_has(slots[i], way))
            return tt_list_name(slots[i]);
    return NULL;
}

static const char *slot_of_macro(const tt_node *id)
{
    if (!id || id->kind != TT_NODE_CONSTANT || !id->place.macro)
        return NULL;
    return slot_of(id->place.macro->name);
}

static void add_root(tt_program *program, tt_registration registration)
{
    const tt_link_options *options = &program->options;
    const char *file = tt_place_span(registration.function->place).file;
    /* A call of a helper is seen both as a pair of arguments and from inside the helper. */
    const void *key[] = {registration.function, registration.named, registration.store};
    void **seen = tt_map_slot(program->arena, &program->index->registered, (const void *)key, sizeof key);
    if (*seen)
        return;
    *seen = program;
    if (registration.function->origin == TT_FROM_PROJECT && file &&
        !(options->excluded && options->excluded(options->context, file)))
        TT_PUSH(program->arena, program->registrations, registration);
}

static void register_value(tt_program *program, const char *slot, const tt_node *store, const tt_node *value)
{
    if (!slot || !value)
        return;
    tt_values values = tt_resolve(program, value);
    TT_EACH (each, values) {
        if (each->kind != TT_VALUE_FUNCTION || tt_function_api(each->node->function))
            continue;
        tt_functions bodies = tt_definitions(program, each->node->function);
        TT_EACH (function, bodies)
            add_root(program, (tt_registration){*function, slot, each->node, store});
        if (!bodies.count)
            add_root(program, (tt_registration){each->node->function, slot, each->node, store});
    }
}

/* A slot's macro with a function after it, in a call or in any braces, is a slot in the making. */
static void scan_pairs(tt_program *program, const tt_node *node)
{
    bool braces = node->kind == TT_NODE_AGGREGATE;
    for (size_t i = 0; i + 1 < node->operands.count; i++) {
        const tt_node *id = tt_operand(node, i);
        const tt_node *value = tt_operand(node, i + 1);
        register_value(program, slot_of_macro(braces ? tt_operand(id, 0) : id), node,
                       braces ? tt_operand(value, 0) : value);
    }
}

/* What a call of the node's function passes for it, if it is a parameter; else the node. */
static const tt_node *passed_for(const tt_node *node, const tt_node *call)
{
    int position = node && node->kind == TT_NODE_VARIABLE ? tt_parameter_index(node->variable) : -1;
    return position < 0 ? node : tt_operand(call, (size_t)position);
}

/* An id that is a helper's parameter is paired with the value call by call. */
/* NOLINTNEXTLINE(misc-no-recursion): bounded by DEEPEST_HELPER */
static void register_slot(tt_program *program, tt_slot slot, const tt_node *store, int depth)
{
    if (!slot.id)
        return;
    if (slot.id->flags & TT_NODE_KNOWN) {
        register_value(program, slot_of(tt_format(program->arena, "%s=%" PRId64, slot.record, slot.id->value)), store,
                       slot.value);
        return;
    }
    for (size_t arm = 1; arm <= 2 && tt_node_is(slot.id, TT_NODE_CHOICE, TT_OP_NONE) && depth < DEEPEST_HELPER; arm++) {
        bool alike = tt_node_is(slot.value, TT_NODE_CHOICE, TT_OP_NONE) &&
                     tt_node_same(tt_operand(slot.id, 0), tt_operand(slot.value, 0));
        const tt_node *value = alike ? tt_operand(slot.value, arm) : slot.value;
        register_slot(program, (tt_slot){slot.record, tt_operand(slot.id, arm), value}, store, depth + 1);
    }
    if (!tt_node_is(slot.id, TT_NODE_VARIABLE, TT_OP_NONE) || depth == DEEPEST_HELPER)
        return;
    const tt_variable *id = slot.id->variable;
    if (tt_parameter_index(id) < 0) {
        tt_nodes stores = tt_variable_stores(program, id);
        if (stores.count == 1)
            register_slot(program, (tt_slot){slot.record, tt_stored_value(stores.items[0]), slot.value}, store,
                          depth + 1);
    } else if (id->function == slot.id->body->function) {
        tt_nodes uses = tt_function_uses(program, id->function);
        TT_EACH (use, uses)
            if ((*use)->kind == TT_NODE_CALL)
                register_slot(program, (tt_slot){slot.record, passed_for(slot.id, *use), passed_for(slot.value, *use)},
                              *use, depth + 1);
    }
}

static const char *slot_of_field(tt_program *program, const tt_node *node)
{
    const tt_field *field = node ? node->field : NULL;
    if (!field || field->origin != TT_FROM_PYTHON || !tt_list_has(TT_LIST_ROOT_MENTIONS, field->name))
        return NULL;
    return slot_of(tt_field_name(program->arena, field));
}

static void scan_node(tt_program *program, const tt_node *node)
{
    tt_slot slot;
    if (tt_slot_at(&slot, program, node)) {
        register_slot(program, slot, node, 0);
    } else if (node->kind == TT_NODE_ASSIGN || node->kind == TT_NODE_ENTRY) {
        const tt_node *written = node->kind == TT_NODE_ASSIGN ? tt_operand(node, 0) : node;
        register_value(program, slot_of_field(program, written), node, tt_stored_value(node));
    } else if (node->kind == TT_NODE_FIELD && slot_of_field(program, node)) {
        tt_writes writes = tt_writes_through(program, node);
        TT_EACH (write, writes)
            register_value(program, slot_of_field(program, node), write->store, write->value);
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
            add_root(program, (tt_registration){function, "roots"});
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
}
