/* Answers what the rules ask about the type that a root is registered for. */
#include "type_parts.h"

enum { MOST_FLAG_TERMS = 64 };

/* Adds the bits that an expression may have. False when it may have others. */
static bool add_bits(uint64_t *bits, tt_program *program, const tt_node *value)
{
    tt_node_list work = {0};
    bool complete = true;
    TT_PUSH(program->arena, work, value);
    for (size_t i = 0; i < work.count && i < MOST_FLAG_TERMS; i++) {
        const tt_node *node = work.items[i];
        tt_nodes stores = {0};
        if (node && node->flags & TT_NODE_KNOWN)
            *bits |= (uint64_t)node->value;
        else if (tt_node_is(node, TT_NODE_BINARY, TT_OP_OR))
            TT_EACH (operand, node->operands)
                TT_PUSH(program->arena, work, *operand);
        else
            complete = false;
        if (node && tt_names_local(node))
            stores = tt_variable_stores(program, node->variable);
        TT_EACH (store, stores)
            if (tt_written_value(*store) || (*store)->op == TT_OP_OR)
                TT_PUSH(program->arena, work, tt_stored_value(*store));
    }
    return complete && work.count <= MOST_FLAG_TERMS;
}

tt_type_flags tt_type_flags_of(tt_program *program, const tt_registration *registration)
{
    tt_type_settings all = tt_type_values(program, registration, TT_LIST_TYPE_FLAGS);
    tt_type_flags flags = {.every = UINT64_MAX, .complete = true};
    uint64_t added = 0;
    bool set = false;
    TT_EACH (each, all) {
        uint64_t bits = 0;
        bool adds = each->store->op == TT_OP_OR;
        if (each->store->kind == TT_NODE_ASSIGN && !adds && !tt_written_value(each->store))
            return (tt_type_flags){0};
        flags.complete &= add_bits(&bits, program, each->value);
        flags.some |= bits;
        flags.every &= adds ? UINT64_MAX : bits;
        added |= adds ? bits : 0;
        set |= !adds;
    }
    return (tt_type_flags){flags.some, (set ? flags.every : 0) | added, set && flags.complete};
}

bool tt_is_static_type(bool *builtin, const tt_object *object)
{
    const tt_object *named = object->kind == TT_OBJECT_ADDRESS ? object->base : object;
    *builtin = named->kind == TT_OBJECT_GLOBAL && named->variable->origin == TT_FROM_PYTHON;
    /* Python exports its exceptions as pointers. */
    return *builtin || (named != object && named->kind == TT_OBJECT_GLOBAL);
}

/* The call whose result a local holds, or else the node itself. */
static const tt_node *definition_of(tt_program *program, const tt_node *node)
{
    const tt_node *value = tt_names_local(node) ? tt_written_value(tt_writes_seen(program, node).only) : NULL;
    return value ? value : node;
}

static bool calls_one_of(tt_list_id list, const tt_node *node)
{
    return tt_node_is(node, TT_NODE_CALL, TT_OP_NONE) && node->function && tt_list_has(list, node->function->name);
}

tt_type_storage tt_type_kind_of(tt_program *program, const tt_registration *registration)
{
    if (!tt_equal(registration->slot, "tp_traverse"))
        return registration->store ? TT_TYPE_NONE : TT_TYPE_UNKNOWN;
    const tt_node *store = registration->store;
    const tt_node *written = store->kind == TT_NODE_ASSIGN ? tt_operand(store, 0) : store;
    if (!tt_field_is_in(program, TT_LIST_TP_TRAVERSE, written->field))
        return TT_TYPE_HEAP;
    const tt_object *object = tt_type_parts_of(program, registration)->object;
    bool builtin = false;
    if (!object)
        return TT_TYPE_UNKNOWN;
    if (tt_is_static_type(&builtin, object))
        return TT_TYPE_STATIC;
    bool heap =
        (object->kind == TT_OBJECT_ADDRESS && tt_field_is_in(program, TT_LIST_HEAP_TYPE_FIELDS, object->base->field)) ||
        calls_one_of(TT_LIST_HEAP_TYPE_MAKERS, definition_of(program, tt_operand(written, 0))) ||
        tt_type_flags_of(program, registration).every & TT_FLAG_HEAP_TYPE;
    return heap ? TT_TYPE_HEAP : TT_TYPE_UNKNOWN;
}

const tt_object *tt_type_object(tt_program *program, const tt_registration *registration)
{
    return tt_type_kind_of(program, registration) == TT_TYPE_STATIC ? tt_type_parts_of(program, registration)->object
                                                                    : NULL;
}

bool tt_type_has_static_base(tt_program *program, const tt_registration *registration)
{
    tt_node_list bases = {0};
    tt_type_settings all = tt_type_values(program, registration, TT_LIST_TYPE_BASE);
    TT_EACH (each, all)
        TT_PUSH(program->arena, bases, each->value);
    TT_EACH (spec, tt_type_parts_of(program, registration)->specs) {
        const tt_node *call = tt_parent(program, *spec);
        if (!calls_one_of(TT_LIST_HEAP_TYPE_MAKERS, call))
            return false;
        if (call->operands.items[call->operands.count - 1] != *spec)
            TT_PUSH(program->arena, bases, call->operands.items[call->operands.count - 1]);
    }
    bool found = false;
    TT_EACH (each, bases) {
        const tt_node *base = definition_of(program, *each);
        base = calls_one_of(TT_LIST_BASE_TUPLES, base) && base->operands.count == 2 ? tt_operand(base, 1) : base;
        const tt_object *object = tt_object_of(program, base);
        bool builtin = false;
        if (object->kind != TT_OBJECT_NUMBER && !tt_is_static_type(&builtin, object))
            return false;
        found |= object->kind != TT_OBJECT_NUMBER;
    }
    return found;
}

static void add_offset(tt_program *program, tt_fields *fields, const tt_node *offset)
{
    if (tt_node_is(offset, TT_NODE_OFFSET, TT_OP_NONE))
        TT_PUSH(program->arena, *fields, offset->field);
}

tt_fields tt_type_weak_lists(tt_program *program, const tt_registration *registration)
{
    tt_fields fields = {0};
    tt_type_settings offsets = tt_type_values(program, registration, TT_LIST_TYPE_WEAK_LIST);
    TT_EACH (offset, offsets)
        add_offset(program, &fields, offset->value);
    tt_type_settings tables = tt_type_values(program, registration, TT_LIST_TYPE_MEMBERS);
    TT_EACH (table, tables) {
        tt_values members = tt_resolve_nearby_in(program, NULL, table->value);
        TT_EACH (member, members) {
            const tt_node *name = tt_aggregate_field(member->node, "name");
            if (tt_node_is(name, TT_NODE_STRING, TT_OP_NONE) && tt_list_has(TT_LIST_WEAK_LIST_MEMBERS, name->text))
                add_offset(program, &fields, tt_aggregate_field(member->node, "offset"));
        }
    }
    return fields;
}

tt_functions tt_type_clear(tt_program *program, const tt_registration *registration)
{
    tt_functions found = {0};
    tt_type_settings all = tt_type_values(program, registration, TT_LIST_TYPE_CLEAR);
    TT_EACH (each, all) {
        tt_values values = tt_resolve_nearby_in(program, NULL, each->value);
        TT_EACH (value, values) {
            tt_functions bodies =
                value->kind == TT_VALUE_FUNCTION ? tt_definitions(program, value->node->function) : (tt_functions){0};
            TT_EACH (body, bodies)
                TT_PUSH(program->arena, found, *body);
        }
    }
    return found;
}

tt_registrations tt_registrations_of(tt_program *program, const tt_function *function)
{
    tt_map *map = &tt_facts_of(program)->registrations;
    for (size_t i = map->entries ? program->registrations.count : 0; i < program->registrations.count; i++) {
        const tt_registration *registration = &program->registrations.items[i];
        tt_registrations *same = tt_attached(program, map, registration->function, sizeof *same);
        TT_PUSH(program->arena, *same, registration);
    }
    const tt_registrations *found = tt_map_find(map, (const void *)&function, sizeof(void *));
    return found ? *found : (tt_registrations){0};
}
