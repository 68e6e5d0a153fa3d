/* Finds the rest of the type that a root is registered for: the fields beside its tp_traverse, or the slots beside
 * its slot and the specifications that hold them. The properties are those of rules/contract.toml. */
#include "type_parts.h"

#include <inttypes.h>
#include <string.h>

typedef struct {
    tt_program *program;
    tt_type_parts *type;
    tt_map seen;
    tt_node_list rising; /* Nodes whose value holds the registered slot. */
    tt_node_list slots;
} survey;

static bool is_new(survey *state, const void *thing)
{
    bool *seen = tt_attached(state->program, &state->seen, thing, sizeof *seen);
    bool first = !*seen;
    *seen = true;
    return first;
}

static void add_field(tt_program *program, tt_type_settings *found, const tt_field *field, const tt_node *store)
{
    if (field && field->origin == TT_FROM_PYTHON && tt_stored_value(store))
        TT_PUSH(program->arena, *found,
                (tt_type_setting){tt_field_name(program->arena, field), store, tt_stored_value(store)});
}

static void add_entries(tt_program *program, tt_type_settings *found, const tt_node *aggregate)
{
    if (tt_node_is(aggregate, TT_NODE_AGGREGATE, TT_OP_NONE))
        TT_EACH (entry, aggregate->operands)
            if (*entry)
                add_field(program, found, (*entry)->field, *entry);
}

static bool is_spec(const tt_node *node)
{
    return tt_node_is(node, TT_NODE_AGGREGATE, TT_OP_NONE) && node->type->record &&
           tt_equal(node->type->record->name, "PyType_Spec");
}

/* Several extensions of one project may each define the same external name. */
static bool is_namesake(const tt_variable *variable, const tt_variable *other)
{
    return other != variable && variable->initializer && other->initializer;
}

/* Follows the uses of an array of slots, or of a specification. */
static void follow_variable(survey *state, const tt_variable *variable, bool spec)
{
    tt_program *program = state->program;
    if (!variable || !is_new(state, variable))
        return;
    tt_nodes uses = spec ? tt_variable_uses_nearby(program, variable) : tt_variable_uses(program, variable);
    if (!spec || !(variable->flags & TT_VARIABLE_EXTERNAL)) {
        tt_nodes stores = tt_variable_stores(program, variable);
        TT_EACH (store, stores)
            if ((*store)->kind == TT_NODE_DECLARE && !is_namesake(variable, (*store)->variable) &&
                tt_node_is(tt_stored_value(*store), TT_NODE_AGGREGATE, TT_OP_NONE))
                TT_PUSH(program->arena, state->rising, tt_stored_value(*store));
    }
    TT_EACH (use, uses) {
        if (is_namesake(variable, (*use)->variable))
            continue;
        const tt_node *whole = *use;
        const tt_node *user = tt_parent(program, whole);
        while (user && tt_operand(user, 0) == whole &&
               (user->kind == TT_NODE_FIELD || user->kind == TT_NODE_INDEX || user->kind == TT_NODE_UNARY)) {
            whole = user;
            user = tt_parent(program, whole);
        }
        bool written = tt_node_is(user, TT_NODE_ASSIGN, TT_OP_NONE) && tt_operand(user, 0) == whole;
        if (written && spec && is_new(state, user))
            add_field(program, &state->type->settings, whole->field, user);
        else if (written && !spec)
            TT_PUSH(program->arena, state->slots, whole->field ? user : tt_operand(user, 1));
        else if (!written)
            TT_PUSH(program->arena, *(spec ? &state->type->specs : &state->rising), whole);
    }
}

/* The variable that an assignment writes into. An array of specifications describes other types too. */
static const tt_variable *assigned_variable(const tt_node *assignment, bool spec)
{
    const tt_node *written = tt_operand(assignment, 0);
    written = tt_node_is(written, TT_NODE_FIELD, TT_OP_NONE) ? tt_operand(written, 0) : written;
    written = spec ? written : tt_storage(written);
    return tt_node_is(written, TT_NODE_VARIABLE, TT_OP_NONE) ? written->variable : NULL;
}

/* Takes one step from a value towards the specification that it is part of. */
static void rise(survey *state, const tt_node *node)
{
    tt_program *program = state->program;
    const tt_node *user = tt_parent(program, node);
    if (!is_new(state, node))
        return;
    if (is_spec(node)) {
        add_entries(program, &state->type->settings, node);
        if (tt_node_is(user, TT_NODE_DECLARE, TT_OP_NONE))
            follow_variable(state, user->variable, true);
        return;
    }
    if (node->kind == TT_NODE_AGGREGATE && !node->type->record)
        TT_EACH (entry, node->operands)
            TT_PUSH(program->arena, state->slots, tt_operand(*entry, 0));
    const tt_node *assignment = tt_node_is(user, TT_NODE_ASSIGN, TT_OP_NONE) ? user : node;
    if (assignment->kind == TT_NODE_ASSIGN) {
        bool spec = tt_field_is_in(program, TT_LIST_TYPE_SLOTS, tt_operand(assignment, 0)->field);
        follow_variable(state, assigned_variable(assignment, spec), spec);
    } else if (tt_node_is(user, TT_NODE_DECLARE, TT_OP_NONE)) {
        follow_variable(state, user->variable, false);
    } else if (user && (user->kind == TT_NODE_ENTRY || user->kind == TT_NODE_AGGREGATE)) {
        tt_slot slot;
        /* A record of the project's own may describe several types. */
        if (user->kind == TT_NODE_ENTRY || !user->type->record || is_spec(user) || tt_slot_at(&slot, program, user))
            TT_PUSH(program->arena, state->rising, user);
    }
}

static void add_slot(survey *state, const tt_node *node, tt_map *added)
{
    tt_program *program = state->program;
    tt_slot slot;
    bool *seen = tt_attached(program, added, node, sizeof *seen);
    if (*seen || !node || !tt_slot_at(&slot, program, node) || !(slot.id->flags & TT_NODE_KNOWN))
        return;
    *seen = true;
    const char *way = tt_format(program->arena, "%s=%" PRId64, slot.record, slot.id->value);
    TT_PUSH(program->arena, state->type->settings, (tt_type_setting){way, node, slot.value});
    if (!tt_list_has(TT_LIST_TYPE_SLOTS, way))
        return;
    tt_values nested = tt_resolve_nearby_in(program, NULL, slot.value);
    TT_EACH (value, nested)
        if (value->kind == TT_VALUE_OBJECT)
            TT_PUSH(program->arena, state->slots, value->node);
}

/* An array or a specification that is filled again for another type mixes the settings of both. */
static bool is_reused(const tt_type_parts *found)
{
    size_t roots = 0;
    size_t arrays = 0;
    bool assigned = false;
    TT_EACH (each, found->settings) {
        if (each->value->flags & TT_NODE_KNOWN)
            continue;
        bool array = !strchr(each->way, '=') && tt_list_has(TT_LIST_TYPE_SLOTS, each->way);
        roots += tt_list_has(TT_LIST_TP_TRAVERSE, each->way);
        arrays += array;
        assigned |= array && each->store->kind == TT_NODE_ASSIGN;
    }
    return roots > 1 || (arrays > 1 && assigned);
}

static void survey_slots(tt_program *program, tt_type_parts *found, const tt_node *store)
{
    survey state = {program, found};
    TT_PUSH(program->arena, state.rising, store);
    for (size_t i = 0; i < state.rising.count; i++)
        rise(&state, state.rising.items[i]);
    tt_map added = {0};
    for (size_t i = 0; i < state.slots.count; i++)
        add_slot(&state, state.slots.items[i], &added);
    if (is_reused(found))
        found->settings.count = found->specs.count = 0;
}

static void survey_fields(tt_program *program, tt_type_parts *found, const tt_node *store)
{
    if (store->kind == TT_NODE_ASSIGN) {
        found->object = tt_object_holding(program, tt_operand(store, 0));
        const tt_node *named = tt_storage(tt_operand(tt_operand(store, 0), 0));
        const tt_body *initializer = named && named->variable ? named->variable->initializer : NULL;
        if (initializer)
            add_entries(program, &found->settings,
                        tt_stored_value(initializer->nodes.items[initializer->nodes.count - 1]));
        return;
    }
    const tt_node *aggregate = tt_parent(program, store);
    const tt_node *user = aggregate ? tt_parent(program, aggregate) : NULL;
    add_entries(program, &found->settings, aggregate);
    if (tt_node_is(user, TT_NODE_DECLARE, TT_OP_NONE) && user->variable->flags & TT_VARIABLE_STATIC)
        found->object = tt_object_address(program, tt_object_of(program, user));
}

const tt_type_parts *tt_type_parts_of(tt_program *program, const tt_registration *registration)
{
    tt_type_parts *found = tt_attached(program, &tt_facts_of(program)->types, registration, sizeof *found);
    const tt_node *store = registration->store;
    if (found->known || !store || tt_equal(registration->slot, "capsule"))
        return found;
    found->known = true;
    const tt_node *written = store->kind == TT_NODE_ASSIGN ? tt_operand(store, 0) : store;
    if (tt_field_is_in(program, TT_LIST_TP_TRAVERSE, written->field) ||
        tt_field_is_in(program, TT_LIST_M_TRAVERSE, written->field))
        survey_fields(program, found, store);
    else
        survey_slots(program, found, store);
    return found;
}

/* The assignments of a unit to a field, by the object that they write to. */
static const tt_map *assignments_in(tt_program *program, const tt_unit *unit, const char *way)
{
    const void *key[] = {unit, way};
    tt_map **known =
        (tt_map **)tt_map_slot(program->arena, &tt_facts_of(program)->unit_stores, (const void *)key, sizeof key);
    if (*known)
        return *known;
    *known = TT_NEW(program->arena, tt_map);
    tt_nodes stores = tt_field_stores_nearby(program, unit, strchr(way, '.') + 1);
    TT_EACH (store, stores) {
        const tt_node *written = tt_operand(*store, 0);
        if ((*store)->kind == TT_NODE_ASSIGN && written->field)
            add_field(program,
                      tt_attached(program, *known, tt_object_holding(program, written), sizeof(tt_type_settings)),
                      written->field, *store);
    }
    return *known;
}

static void select_settings(tt_program *program, tt_type_settings *found, const tt_type_settings *all,
                            tt_list_id property)
{
    for (size_t i = 0; all && i < all->count; i++)
        if (tt_list_has(property, all->items[i].way))
            TT_PUSH(program->arena, *found, all->items[i]);
}

tt_type_settings tt_type_values(tt_program *program, const tt_registration *registration, tt_list_id property)
{
    const tt_type_parts *described = tt_type_parts_of(program, registration);
    tt_type_settings found = {0};
    select_settings(program, &found, &described->settings, property);
    if (!described->object)
        return found;
    const tt_node *store = registration->store;
    const char *record = (store->kind == TT_NODE_ASSIGN ? tt_operand(store, 0) : store)->field->record->name;
    for (const char *const *way = tt_list(property); *way; way++)
        if (tt_starts_with(*way, record) && (*way)[strlen(record)] == '.')
            select_settings(program, &found,
                            tt_map_find(assignments_in(program, store->body->unit, *way),
                                        (const void *)&described->object, sizeof(void *)),
                            property);
    return found;
}
