/* Reads slots, the pairs of an id and a value, however they are filled. */
#include "internal.h"

#include <string.h>

static bool is_field_in(tt_arena *arena, tt_list_id list, const tt_field *field)
{
    /* Every record of the lists has this in its name, and most fields that are asked about belong to others. */
    return field && field->origin == TT_FROM_PYTHON && strstr(field->record->name, "Slot") &&
           tt_list_has(list, tt_field_name(arena, field));
}

static const tt_node *entry_in(tt_arena *arena, tt_list_id list, const tt_node *aggregate)
{
    TT_EACH (entry, aggregate->operands)
        if (*entry && is_field_in(arena, list, (*entry)->field))
            return *entry;
    return NULL;
}

static const tt_node *constant_index(const tt_node *element)
{
    const tt_node *index = tt_node_is(element, TT_NODE_INDEX, TT_OP_NONE) ? tt_operand(element, 1) : NULL;
    return index && index->flags & TT_NODE_KNOWN ? index : NULL;
}

/* Whether two fields may belong to one slot, as those of `s[n].slot` and `s[n++].pfunc`. */
static bool share_object(const tt_node *left, const tt_node *right)
{
    const tt_node *left_index = constant_index(tt_operand(left, 0));
    const tt_node *right_index = constant_index(tt_operand(right, 0));
    if (left_index && right_index && left_index->value != right_index->value)
        return false;
    left = tt_storage(tt_operand(left, 0));
    right = tt_storage(tt_operand(right, 0));
    /* The elements of a container are the results of calls. */
    return tt_node_same(left, right) ||
           (tt_node_is(left, TT_NODE_CALL, TT_OP_NONE) && tt_node_is(right, TT_NODE_CALL, TT_OP_NONE) &&
            tt_node_same(tt_operand(left, 0), tt_operand(right, 0)));
}

/* The id that is assigned beside the value: before it, unless the function writes its values first. */
static const tt_node *assigned_id(tt_arena *arena, const tt_node *store)
{
    const tt_node *id = NULL;
    const tt_node *first = NULL;
    bool ids_lead = false;
    TT_EACH (node, store->body->nodes) {
        const tt_node *written = (*node)->kind == TT_NODE_ASSIGN ? tt_operand(*node, 0) : NULL;
        if (!tt_node_is(written, TT_NODE_FIELD, TT_OP_NONE) || written->field->origin != TT_FROM_PYTHON ||
            !share_object(written, tt_operand(store, 0)))
            continue;
        bool is_id = is_field_in(arena, TT_LIST_SLOT_ID_FIELDS, written->field);
        if (!first && (is_id || is_field_in(arena, TT_LIST_SLOT_VALUE_FIELDS, written->field))) {
            first = *node;
            ids_lead = is_id;
        }
        if (is_id && ids_lead && (*node)->index < store->index)
            id = tt_operand(*node, 1);
        if (is_id && !ids_lead && (*node)->index > store->index)
            return tt_operand(*node, 1);
    }
    return id;
}

/* The id that a test just before the store has found in the slot. */
static const tt_node *tested_id(tt_program *program, const tt_node *store)
{
    TT_VEC(tt_block *) *predecessors = tt_alloc(program->arena, sizeof *predecessors * store->body->blocks.count);
    TT_EACH (each, store->body->blocks)
        TT_EACH (next, (*each)->successors)
            if (*next)
                TT_PUSH(program->arena, predecessors[(*next)->index], *each);
    const tt_block *block = store->block;
    while (predecessors[block->index].count == 1 && predecessors[block->index].items[0]->index < block->index) {
        const tt_block *before = predecessors[block->index].items[0];
        if (before->subject && is_field_in(program->arena, TT_LIST_SLOT_ID_FIELDS, before->subject->field))
            return block->label;
        bool equal =
            before->condition && tt_node_is(before->condition, TT_NODE_BINARY,
                                            before->successors.items[0] == block ? TT_OP_EQUAL : TT_OP_NOT_EQUAL);
        for (size_t side = 0; equal && side < 2; side++) {
            const tt_node *read = tt_operand(before->condition, side);
            if (read && is_field_in(program->arena, TT_LIST_SLOT_ID_FIELDS, read->field))
                return tt_operand(before->condition, 1 - side);
        }
        block = before;
    }
    return NULL;
}

/* The id that the slot's initializer gave it, when only one initializer can be meant. */
static const tt_node *initial_id(tt_program *program, const tt_node *store)
{
    tt_values objects = tt_resolve_nearby(program, tt_operand(tt_operand(store, 0), 0));
    if (objects.count != 1 || objects.items[0].kind != TT_VALUE_OBJECT)
        return NULL;
    return tt_operand(entry_in(program->arena, TT_LIST_SLOT_ID_FIELDS, objects.items[0].node), 0);
}

bool tt_slot_at(tt_slot *slot, tt_program *program, const tt_node *node)
{
    tt_arena *arena = program->arena;
    if (node->kind == TT_NODE_AGGREGATE && node->type->record) {
        const tt_node *id = entry_in(arena, TT_LIST_SLOT_ID_FIELDS, node);
        const tt_node *value = id ? entry_in(arena, TT_LIST_SLOT_VALUE_FIELDS, node) : NULL;
        *slot = (tt_slot){node->type->record->name, tt_operand(id, 0), tt_operand(value, 0)};
        return slot->id && slot->value;
    }
    const tt_node *written = node->kind == TT_NODE_ASSIGN ? tt_operand(node, 0) : NULL;
    if (!tt_node_is(written, TT_NODE_FIELD, TT_OP_NONE) ||
        !is_field_in(arena, TT_LIST_SLOT_VALUE_FIELDS, written->field))
        return false;
    const tt_node *id = assigned_id(arena, node);
    id = id ? id : tested_id(program, node);
    id = id ? id : initial_id(program, node);
    *slot = (tt_slot){written->field->record->name, id, tt_operand(node, 1)};
    return slot->id && slot->value;
}
