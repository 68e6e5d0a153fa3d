/* Sorts the slots into their arrays, and gives each class those of the arrays that it names. An array that nothing
 * names is a class of its own. */
#include "internal.h"

#include <inttypes.h>

enum { DEEPEST_NESTING = 5 }; /* Python allows no more. */

typedef struct {
    const tt_node *named;     /* Its declaration or variable; for one with no name, its aggregate or first slot. */
    const tt_node *aggregate; /* Its initializer, or NULL. */
    tt_node_list slots;
    tt_class_draft *user;
    bool nested, irregular; /* The second: something other than a slot's braces is copied into it. */
} slot_array;
typedef TT_VEC(slot_array *) slot_arrays;

static slot_array *array_at(tt_builder *builder, const tt_node *node)
{
    const tt_variable *variable = node->variable;
    const char *key = node->field ? node->field->key : tt_format(builder->arena, "%p", (const void *)node);
    if (variable)
        key = variable->flags & TT_VARIABLE_EXTERNAL && !variable->initializer
                  ? variable->key
                  : tt_format(builder->arena, "%p", (const void *)variable);
    slot_array *array = tt_map_get(&builder->arrays, key);
    if (array)
        return array;
    array = TT_NEW(builder->arena, slot_array);
    array->named = node;
    tt_map_set(builder->arena, &builder->arrays, key, array);
    if (variable && variable->flags & TT_VARIABLE_EXTERNAL && !tt_map_get(&builder->arrays, variable->key))
        tt_map_set(builder->arena, &builder->arrays, variable->key, array);
    return array;
}

static bool is_library_call(const tt_node *node, unsigned flag)
{
    return node->kind == TT_NODE_CALL && node->function && node->function->flags & flag &&
           node->function->origin != TT_FROM_PROJECT;
}

/* What a slot is put into: the declaration of an array, the expression that is assigned to, or a bare aggregate. */
static const tt_node *destination_of(const tt_node **aggregate, const tt_node *slot)
{
    if (slot->kind == TT_NODE_ASSIGN)
        return tt_operand(tt_operand(slot, 0), 0);
    for (const tt_node *user = slot->parent; user; user = user->parent) {
        if (user->kind == TT_NODE_AGGREGATE && !user->type->record && !*aggregate)
            *aggregate = user;
        if (user->kind == TT_NODE_DECLARE)
            return tt_type_is(user->variable->type, TT_TYPE_POINTER) ? *aggregate : user;
        if (user->kind == TT_NODE_ASSIGN)
            return *aggregate ? *aggregate : tt_operand(user, 0);
        if (!is_library_call(user, TT_FUNCTION_CONSTRUCTOR) && is_library_call(user, TT_FUNCTION_METHOD))
            return tt_operand(user, 0);
        bool points = user->kind == TT_NODE_ENTRY && user->field && !tt_type_is(user->field->type, TT_TYPE_ARRAY);
        if (points || (user->kind == TT_NODE_CALL &&
                       (!user->function || !user->function->record || !tt_starts_with(user->function->name, "std::"))))
            break;
    }
    return *aggregate;
}

static void sort_slot(tt_builder *builder, slot_arrays *arrays, const tt_node *slot)
{
    const tt_node *aggregate = NULL;
    const tt_node *destination = destination_of(&aggregate, slot);
    tt_node_list places = {0};
    if (destination && destination->kind != TT_NODE_DECLARE)
        places = tt_sources_of(builder, destination);
    if (!places.count)
        TT_PUSH(builder->arena, places, destination ? destination : slot);
    TT_EACH (place, places) {
        slot_array *array = array_at(builder, *place);
        if (!array->slots.count)
            TT_PUSH(builder->arena, *arrays, array);
        TT_PUSH(builder->arena, array->slots, slot);
        array->aggregate = array->aggregate ? array->aggregate : aggregate;
    }
}

static const char *way_of(tt_slot *slot, tt_builder *builder, const tt_node *node)
{
    tt_slot_at(slot, builder->program, node);
    return slot->id->flags & TT_NODE_KNOWN ? tt_format(builder->arena, "%s=%" PRId64, slot->record, slot->id->value)
                                           : NULL;
}

/* Asks for the code that may fill or name the array, and sees whether it copies slots from elsewhere. */
static void read_uses(tt_builder *builder, slot_array *array)
{
    const tt_variable *variable = array->named->variable;
    if (!variable || !tt_unit_in_scope(builder, variable->unit))
        return;
    tt_nodes uses = tt_variable_uses(builder->program, variable);
    TT_EACH (use, uses) {
        const tt_node *user = (*use)->parent;
        array->irregular |= tt_node_is(user, TT_NODE_CALL, TT_OP_NONE) && user->function &&
                            tt_operand(user, 0) == *use &&
                            tt_effect_among(tt_function_effects(user->function), TT_EFFECT_COPY_MEMORY);
    }
    tt_nodes stores = tt_variable_stores(builder->program, variable);
    TT_EACH (store, stores)
        array->irregular |= (*store)->kind == TT_NODE_ASSIGN && tt_operand(*store, 1) &&
                            tt_operand(*store, 1)->kind != TT_NODE_AGGREGATE;
}

/* Whether an array without slots is known to have none. A module's is lowered only when this asks for it. */
static bool is_empty(tt_builder *builder, const slot_array *array)
{
    const tt_variable *variable = array->named->variable;
    if (!variable || !tt_unit_in_scope(builder, variable->unit))
        return array->named->kind == TT_NODE_AGGREGATE;
    tt_nodes stores = tt_variable_stores(builder->program, variable);
    return stores.count == 1 && variable->flags & TT_VARIABLE_STATIC &&
           tt_node_is(tt_stored_value(stores.items[0]), TT_NODE_AGGREGATE, TT_OP_NONE);
}

/* NOLINTBEGIN(misc-no-recursion): bounded by DEEPEST_NESTING */

static void take_named(tt_builder *builder, tt_class_draft *draft, const tt_node *value, int depth);

static void take_array(tt_builder *builder, tt_class_draft *draft, slot_array *array, int depth)
{
    if (array->user && array->user != draft)
        array->user->cls.nodes.shared_slots = draft->cls.nodes.shared_slots = true;
    array->user = draft;
    draft->cls.open |=
        array->irregular || (!array->slots.count && !is_empty(builder, array)) || depth > DEEPEST_NESTING;
    if (!depth && !draft->cls.nodes.slots)
        draft->cls.nodes.slots = array->aggregate;
    for (size_t i = 0; i < array->slots.count && depth <= DEEPEST_NESTING; i++) {
        tt_slot slot;
        const char *way = way_of(&slot, builder, array->slots.items[i]);
        tt_property property = way ? tt_property_of(builder->model, way) : TT_PROPERTY_COUNT;
        draft->cls.open |= !way;
        if (draft->cls.form == TT_FORM_SLOTS && tt_list_matches(TT_LIST_MODULE_SLOTS, way))
            draft->cls.kind = TT_CLASS_MODULE;
        if (property == TT_PROPERTY_SLOTS)
            take_named(builder, draft, slot.value, depth + 1);
        else
            tt_add_setting(builder, draft, property, (tt_setting){.store = array->slots.items[i], .value = slot.value});
    }
}

static void take_named(tt_builder *builder, tt_class_draft *draft, const tt_node *value, int depth)
{
    tt_node_list sources = tt_sources_of(builder, value);
    draft->cls.open |= sources.count > 1;
    TT_EACH (source, sources)
        take_array(builder, draft, array_at(builder, *source), depth);
}

/* NOLINTEND(misc-no-recursion) */

static void mark_nested(tt_builder *builder, const tt_node *node)
{
    tt_slot slot;
    const char *way = way_of(&slot, builder, node);
    if (!way || tt_property_of(builder->model, way) != TT_PROPERTY_SLOTS)
        return;
    tt_node_list sources = tt_sources_of(builder, slot.value);
    TT_EACH (source, sources)
        array_at(builder, *source)->nested = true;
}

static void add_unnamed(tt_builder *builder, slot_array *array)
{
    const tt_node *origin = array->aggregate ? array->aggregate : array->slots.items[0];
    tt_class_draft *draft = tt_add_class(builder, TT_CLASS_HEAP, TT_FORM_SLOTS, origin);
    draft->cls.variable = array->named->variable;
    draft->cls.nodes.definition = array->aggregate;
    take_array(builder, draft, array, 0);
    draft->cls.open |= draft->cls.kind != TT_CLASS_MODULE && !draft->settings[TT_PROPERTY_NAME].count;
    if (draft->cls.variable)
        tt_add_holder(builder, array->named, draft);
}

void tt_read_slot_arrays(tt_builder *builder)
{
    slot_arrays arrays = {0};
    TT_EACH (slot, builder->slots)
        sort_slot(builder, &arrays, *slot);
    TT_EACH (slot, builder->slots)
        mark_nested(builder, *slot);
    TT_EACH (array, arrays)
        read_uses(builder, *array);
    TT_EACH (draft, builder->drafts)
        TT_EACH (setting, (*draft)->settings[TT_PROPERTY_SLOTS])
            take_named(builder, *draft, setting->value, 0);
    TT_EACH (array, arrays)
        if (!(*array)->user && !(*array)->nested)
            add_unnamed(builder, *array);
}
