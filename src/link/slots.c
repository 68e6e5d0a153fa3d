/* Reads slots, the pairs of an id and a value, however they are filled. */
#include "internal.h"

#include <string.h>

typedef TT_VEC(const tt_block *) blocks;

/* A search from the assignment of a slot's value to that of its id, in one direction. */
typedef struct {
    tt_program *program;
    const tt_node *store, *slot;
    bool forwards;
    bool loose; /* Any element of the same array will do. */
    blocks work;
    bool *seen;
    tt_const_nodes *ids;
} search;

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

static bool is_step(const tt_node *node)
{
    return tt_node_is(node, TT_NODE_UNARY, TT_OP_INCREMENT) || tt_node_is(node, TT_NODE_UNARY, TT_OP_DECREMENT);
}

/* The array, pointer or container that a slot lies in. */
static const tt_node *array_of(const tt_node *slot)
{
    slot = tt_storage(slot);
    return tt_node_is(slot, TT_NODE_CALL, TT_OP_NONE) ? tt_storage(tt_operand(slot, 0)) : slot;
}

static const tt_node *index_of(const tt_node *slot)
{
    const tt_node *index = slot->kind == TT_NODE_INDEX || slot->kind == TT_NODE_CALL ? tt_operand(slot, 1) : NULL;
    return is_step(index) ? tt_operand(index, 0) : index;
}

/* Whether the node is the id of the slot, as `s[n].slot` is for `s[n++].pfunc`. */
static bool is_own_id(const search *state, const tt_node *node)
{
    const tt_node *slot = tt_operand(node, 0);
    if (!slot || !is_field_in(state->program->arena, TT_LIST_SLOT_ID_FIELDS, node->field) ||
        !tt_node_same(array_of(slot), array_of(state->slot)))
        return false;
    const tt_node *left = index_of(slot);
    const tt_node *right = index_of(state->slot);
    return left == right || tt_node_same(left, right) ||
           (state->loose && !(left && right && left->flags & right->flags & TT_NODE_KNOWN));
}

/* Whether the node makes the same expression name another slot. */
static bool moves_cursor(const search *state, const tt_node *node)
{
    const tt_node *changed = node->op == TT_OP_ADDRESS ? tt_operand(node, 0) : tt_written(node);
    const tt_node *array = array_of(state->slot);
    const tt_node *index = tt_storage(index_of(state->slot));
    if (node->kind == TT_NODE_CALL)
        return !(node->flags & TT_NODE_LVALUE && tt_node_is(node->parent, TT_NODE_FIELD, TT_OP_NONE)) &&
               tt_is_container_call(node) && !(node->function->flags & TT_FUNCTION_CONST) &&
               tt_node_same(tt_operand(node, 0), array);
    if (changed && changed->kind == TT_NODE_DECLARE)
        return (array && changed->variable == array->variable) || (index && changed->variable == index->variable);
    if (is_step(node))
        changed = tt_storage(changed);
    return tt_node_same(changed, array) || tt_node_same(changed, index);
}

/* The assignment whose left side holds the node, or NULL. */
static const tt_node *assignment_around(const tt_node *node)
{
    while (node->parent && node->parent->kind != TT_NODE_ASSIGN)
        node = node->parent;
    return tt_operand(node->parent, 0) == node ? node->parent : NULL;
}

/* Whether an assignment's own left side moves the cursor, after or before it names its slot. */
static bool steps_itself(const search *state, const tt_node *store, bool after)
{
    for (const tt_node *part = tt_operand(store, 0); part; part = tt_operand(part, 0)) {
        const tt_node *step = is_step(part) ? part : tt_operand(part, 1);
        if (is_step(step) && moves_cursor(state, step) && after == ((step->flags & TT_NODE_POSTFIX) != 0))
            return true;
    }
    return false;
}

/* Looks at a block's nodes from a position on, which may lie outside it. False if the path ends there. */
static bool scan_block(search *state, const tt_block *block, size_t start)
{
    for (size_t i = start; i < block->nodes.count; i += state->forwards ? 1 : SIZE_MAX) {
        const tt_node *node = block->nodes.items[i];
        bool assigns = node->kind == TT_NODE_ASSIGN;
        if (!state->loose && assigns && steps_itself(state, node, !state->forwards))
            return false;
        if (assigns && is_own_id(state, tt_operand(node, 0))) {
            TT_PUSH(state->program->arena, *state->ids, tt_operand(node, 1));
            return false;
        }
        if (!state->loose && assigns && steps_itself(state, node, state->forwards))
            return false;
        if (!state->loose && moves_cursor(state, node) && !(is_step(node) && assignment_around(node)))
            return false;
    }
    return true;
}

/* The id that the slot is found to have on the way from one block to the next, or NULL. */
static const tt_node *tested_id(const search *state, const tt_block *from, const tt_block *to)
{
    tt_arena *arena = state->program->arena;
    if (from->subject && is_field_in(arena, TT_LIST_SLOT_ID_FIELDS, from->subject->field))
        return to->label;
    tt_operator equal = from->successors.items[0] == to ? TT_OP_EQUAL : TT_OP_NOT_EQUAL;
    for (size_t side = 0; side < 2 && tt_node_is(from->condition, TT_NODE_BINARY, equal); side++) {
        const tt_node *read = tt_operand(from->condition, side);
        if (read && is_field_in(arena, TT_LIST_SLOT_ID_FIELDS, read->field))
            return tt_operand(from->condition, 1 - side);
    }
    return NULL;
}

static const blocks *predecessors_of(tt_program *program, const tt_body *body)
{
    blocks **known = (blocks **)tt_attached(program, &program->index->predecessors, body, sizeof *known);
    if (!*known) {
        *known = TT_ARRAY(program->arena, blocks, body->blocks.count);
        TT_EACH (block, body->blocks)
            TT_EACH (next, (*block)->successors)
                if (*next)
                    TT_PUSH(program->arena, (*known)[(*next)->index], *block);
    }
    return *known;
}

static void enqueue(search *state, const tt_block *block)
{
    if (block && !state->seen[block->index]) {
        state->seen[block->index] = true;
        TT_PUSH(state->program->arena, state->work, block);
    }
}

static void leave_block(search *state, const tt_block *block)
{
    if (state->forwards) {
        TT_EACH (next, block->successors)
            enqueue(state, *next);
        return;
    }
    TT_EACH (before, predecessors_of(state->program, state->store->body)[block->index]) {
        const tt_node *id = tested_id(state, *before, block);
        if (id)
            TT_PUSH(state->program->arena, *state->ids, id);
        else
            enqueue(state, *before);
    }
}

static void find_ids(search state)
{
    const tt_block *first = state.store->block;
    size_t position = 0;
    while (first->nodes.items[position] != state.store)
        position++;
    if ((!state.loose && steps_itself(&state, state.store, state.forwards)) ||
        !scan_block(&state, first, state.forwards ? position + 1 : position - 1))
        return;
    state.seen = TT_ARRAY(state.program->arena, bool, state.store->body->blocks.count);
    leave_block(&state, first);
    while (state.work.count) {
        const tt_block *block = state.work.items[--state.work.count];
        if (scan_block(&state, block, state.forwards ? 0 : block->nodes.count - 1))
            leave_block(&state, block);
    }
}

/* The id that the slot's initializer gave it, when only one initializer can be meant. */
static const tt_node *initial_id(tt_program *program, const tt_node *slot)
{
    tt_values objects = tt_resolve_nearby(program, slot);
    if (objects.count != 1 || objects.items[0].kind != TT_VALUE_OBJECT)
        return NULL;
    return tt_operand(entry_in(program->arena, TT_LIST_SLOT_ID_FIELDS, objects.items[0].node), 0);
}

bool tt_slot_ids(tt_const_nodes *ids, tt_program *program, const tt_node *store)
{
    const tt_node *written = store->kind == TT_NODE_ASSIGN ? tt_operand(store, 0) : NULL;
    const tt_node *slot = tt_operand(written, 0);
    if (!written || !slot || !is_field_in(program->arena, TT_LIST_SLOT_VALUE_FIELDS, written->field))
        return false;
    find_ids((search){.program = program, .store = store, .slot = slot, .ids = ids});
    if (!ids->count)
        find_ids((search){.program = program, .store = store, .slot = slot, .ids = ids, .forwards = true});
    const tt_node *initial = ids->count ? NULL : initial_id(program, slot);
    if (initial)
        TT_PUSH(program->arena, *ids, initial);
    if (!ids->count)
        find_ids((search){.program = program, .store = store, .slot = slot, .ids = ids, .loose = true});
    return true;
}

bool tt_slot_at(tt_slot *slot, tt_program *program, const tt_node *node)
{
    tt_arena *arena = program->arena;
    if (node->kind == TT_NODE_AGGREGATE && node->type->record) {
        const tt_node *id = entry_in(arena, TT_LIST_SLOT_ID_FIELDS, node);
        const tt_node *value = id ? entry_in(arena, TT_LIST_SLOT_VALUE_FIELDS, node) : NULL;
        *slot = (tt_slot){.record = node->type->record->name, .id = tt_operand(id, 0), .value = tt_operand(value, 0)};
        return slot->id && slot->value;
    }
    tt_const_nodes ids = {0};
    if (!tt_slot_ids(&ids, program, node) || !ids.count)
        return false;
    TT_EACH (id, ids)
        if (*id != ids.items[0] && !tt_node_same(*id, ids.items[0]))
            return false;
    *slot =
        (tt_slot){.record = tt_operand(node, 0)->field->record->name, .id = ids.items[0], .value = tt_operand(node, 1)};
    return slot->id && slot->value;
}
