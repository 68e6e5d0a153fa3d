/* Finds the definitions of classes, and gathers the entries and assignments that give each its properties. */
#include "internal.h"

#include <string.h>

static const tt_list_id property_lists[TT_PROPERTY_COUNT] = {
    [TT_SLOT_TRAVERSE] = TT_LIST_TP_TRAVERSE,
    [TT_SLOT_CLEAR] = TT_LIST_TYPE_CLEAR,
    [TT_SLOT_DEALLOC] = TT_LIST_TYPE_DEALLOC,
    [TT_SLOT_FINALIZE] = TT_LIST_TYPE_FINALIZE,
    [TT_SLOT_DEL] = TT_LIST_TYPE_DEL,
    [TT_SLOT_FREE] = TT_LIST_TYPE_FREE,
    [TT_SLOT_ALLOC] = TT_LIST_TYPE_ALLOC,
    [TT_SLOT_NEW] = TT_LIST_TYPE_NEW,
    [TT_SLOT_INIT] = TT_LIST_TYPE_INIT,
    [TT_SLOT_IS_GC] = TT_LIST_TYPE_IS_GC,
    [TT_PROPERTY_NAME] = TT_LIST_TYPE_NAME,
    [TT_PROPERTY_SIZE] = TT_LIST_TYPE_SIZE,
    [TT_PROPERTY_EXTRA_SIZE] = TT_LIST_TYPE_EXTRA_SIZE,
    [TT_PROPERTY_ITEM_SIZE] = TT_LIST_TYPE_ITEM_SIZE,
    [TT_PROPERTY_FLAGS] = TT_LIST_TYPE_FLAGS,
    [TT_PROPERTY_BASE] = TT_LIST_TYPE_BASE,
    [TT_PROPERTY_MEMBERS] = TT_LIST_TYPE_MEMBERS,
    [TT_PROPERTY_WEAK_LIST] = TT_LIST_TYPE_WEAK_LIST,
    [TT_PROPERTY_DICT] = TT_LIST_TYPE_DICT,
    [TT_PROPERTY_SLOTS] = TT_LIST_TYPE_SLOTS,
};

/* The assignments to the fields of specifications, and those to the fields of type objects and module definitions. */
typedef struct {
    tt_node_list to_specs, to_objects;
} assignments;

tt_property tt_property_of(const tt_model *model, const char *way)
{
    const tt_list_id *list = tt_map_get(&model->index->properties, way);
    return list ? (tt_property)(list - property_lists) : TT_PROPERTY_COUNT;
}

static void need_stores(tt_builder *builder, const char *field)
{
    const char *name = tt_format(builder->arena, "%s" TT_STORE_SUFFIX, field);
    if (builder->program->options.types)
        tt_program_need(builder->program, TT_NEED_USES, name, NULL);
    else
        TT_EACH (unit, builder->program->units)
            if (tt_unit_in_scope(builder, *unit))
                tt_program_need(builder->program, TT_NEED_USES, name, *unit);
}

/* A specification's fields have common names. Its assignments are found from its variable. */
static void list_property(tt_builder *builder, tt_list_id list, tt_property property)
{
    for (const char *const *way = tt_list(list); *way; way++) {
        tt_map_set(builder->arena, &builder->model->index->properties, *way, &property_lists[property]);
        const char *dot = strchr(*way, '.');
        if (dot && !tt_starts_with(*way, "PyType_Spec."))
            need_stores(builder, dot + 1);
    }
}

void tt_add_setting(tt_builder *builder, tt_class_draft *draft, tt_property property, tt_setting setting)
{
    if (property == TT_PROPERTY_COUNT)
        return;
    if (property == TT_PROPERTY_FLAGS && !draft->cls.nodes.flags)
        draft->cls.nodes.flags = setting.value;
    if (tt_is_zero(setting.value))
        return;
    TT_PUSH(builder->arena, draft->settings[property], setting);
    draft->has_root |= tt_map_find(&builder->root_stores, (const void *)&setting.store, sizeof(void *)) != NULL;
}

static tt_property property_in(tt_builder *builder, const tt_field *field)
{
    return tt_property_of(builder->model, tt_field_name(builder->arena, field));
}

/* The kind of class that one of Python's records defines; TT_CLASS_EITHER for any other record. */
static tt_class_kind kind_defined_by(const tt_record *record)
{
    if (!record || record->origin != TT_FROM_PYTHON)
        return TT_CLASS_EITHER;
    if (tt_record_is(record, "_typeobject"))
        return TT_CLASS_STATIC;
    if (tt_record_is(record, "PyType_Spec"))
        return TT_CLASS_HEAP;
    return tt_record_is(record, "PyModuleDef") ? TT_CLASS_MODULE : TT_CLASS_EITHER;
}

/* The node that names the variable which an aggregate fills as a whole, or as the first member of it; else NULL. */
static const tt_node *filled_variable(const tt_node *aggregate)
{
    const tt_node *user = aggregate->parent;
    while (tt_node_is(user, TT_NODE_ENTRY, TT_OP_NONE) && user->field && !user->field->offset && user->parent)
        user = user->parent->parent;
    while (tt_node_is(user, TT_NODE_CALL, TT_OP_NONE) && user->function && user->function->flags & TT_FUNCTION_IMPLICIT)
        user = user->function->flags & TT_FUNCTION_ASSIGNMENT ? tt_operand(user, 0) : user->parent;
    user = tt_node_is(user, TT_NODE_ASSIGN, TT_OP_ASSIGN) ? tt_operand(user, 0) : user;
    return user && user->variable ? user : NULL;
}

static void add_aggregate(tt_builder *builder, const tt_node *aggregate, tt_class_kind kind)
{
    const tt_node *named = filled_variable(aggregate);
    bool is_spec = kind == TT_CLASS_HEAP;
    if (kind == TT_CLASS_STATIC && !(named && named->variable->flags & TT_VARIABLE_STATIC))
        kind = TT_CLASS_EITHER;
    tt_class_drafts earlier = named ? tt_held_by(builder->model, named) : (tt_class_drafts){0};
    bool refills = earlier.count && earlier.items[0]->cls.variable == named->variable && !is_spec;
    tt_class_draft *draft =
        refills ? earlier.items[0] : tt_add_class(builder, kind, is_spec ? TT_FORM_SPEC : TT_FORM_STRUCT, aggregate);
    draft->cls.nodes.definition = aggregate;
    draft->cls.variable = named ? named->variable : NULL;
    tt_add_holder(builder, named ? named : aggregate, draft);
    TT_EACH (entry, aggregate->operands)
        if (*entry && (*entry)->field)
            tt_add_setting(builder, draft, property_in(builder, (*entry)->field),
                           (tt_setting){.store = *entry, .value = tt_operand(*entry, 0)});
}

static void scan_node(tt_builder *builder, assignments *found, const tt_node *node)
{
    tt_slot slot;
    if (node->kind == TT_NODE_CALL) {
        if (node->function && node->function->flags & TT_FUNCTION_CONSTRUCTOR &&
            tt_unit_in_scope(builder, node->body->unit) && tt_calls_one_of(TT_LIST_BINDING_CLASSES, node))
            tt_add_bound_class(builder, node);
    } else if (tt_slot_at(&slot, builder->program, node)) {
        TT_PUSH(builder->arena, builder->slots, node);
    } else if (node->kind == TT_NODE_AGGREGATE && kind_defined_by(node->type->record) != TT_CLASS_EITHER) {
        add_aggregate(builder, node, kind_defined_by(node->type->record));
    } else if (node->kind == TT_NODE_ASSIGN && tt_node_is(tt_operand(node, 0), TT_NODE_FIELD, TT_OP_NONE)) {
        tt_class_kind kind = kind_defined_by(tt_operand(node, 0)->field->record);
        if (kind == TT_CLASS_HEAP)
            TT_PUSH(builder->arena, found->to_specs, node);
        else if (kind != TT_CLASS_EITHER && tt_unit_in_scope(builder, node->body->unit))
            TT_PUSH(builder->arena, found->to_objects, node);
    }
}

static bool is_heap_type_object(const tt_node *node)
{
    return tt_record_is(tt_record_of(node->type), "_heaptypeobject") ||
           tt_record_is(tt_record_of(tt_converted_type(node)), "_heaptypeobject") ||
           tt_calls_one_of(TT_LIST_HEAP_TYPE_MAKERS, node);
}

/* A class for an object that has no initializer in sight. */
static tt_class_draft *add_assigned(tt_builder *builder, const tt_node *store, const tt_node *object)
{
    tt_class_kind kind = kind_defined_by(tt_operand(store, 0)->field->record);
    tt_class_form form = kind == TT_CLASS_HEAP ? TT_FORM_SPEC : TT_FORM_ASSIGNED;
    const tt_variable *variable = object->variable && object->variable->type->record ? object->variable : NULL;
    if (kind == TT_CLASS_STATIC && !(variable && variable->flags & TT_VARIABLE_STATIC))
        kind = is_heap_type_object(object) ? TT_CLASS_HEAP : TT_CLASS_EITHER;
    tt_class_draft *draft = tt_add_class(builder, kind, form, store);
    bool allocated = object->target && object->target->field && tt_equal(object->target->field->name, "tp_alloc");
    draft->cls.variable = variable;
    draft->cls.open = !allocated && (!variable || variable->origin != TT_FROM_PROJECT);
    tt_add_holder(builder, object, draft);
    return draft;
}

static void add_assignment(tt_builder *builder, const tt_node *store)
{
    const tt_node *written = tt_operand(store, 0);
    tt_property property = property_in(builder, written->field);
    if (property == TT_PROPERTY_COUNT)
        return;
    tt_setting setting = {.store = store, .value = tt_operand(store, 1)};
    tt_node_list objects = tt_sources_of(builder, tt_operand(written, 0));
    TT_EACH (object, objects) {
        tt_class_drafts drafts = tt_held_by(builder->model, *object);
        if (!drafts.count)
            tt_add_setting(builder, add_assigned(builder, store, *object), property, setting);
        TT_EACH (draft, drafts) {
            tt_add_setting(builder, *draft, property, setting);
            (*draft)->cls.open |= drafts.count > 1 && !tt_class_is_bound(&(*draft)->cls);
        }
    }
}

void tt_find_definitions(tt_builder *builder)
{
    for (tt_property property = 0; property < TT_PROPERTY_COUNT; property++)
        list_property(builder, property_lists[property], property);
    list_property(builder, TT_LIST_M_TRAVERSE, (tt_property)TT_SLOT_TRAVERSE);

    assignments found = {0};
    TT_EACH (body, builder->bodies)
        TT_EACH (node, (*body)->nodes)
            if ((*node)->kind == TT_NODE_CALL || (*node)->kind == TT_NODE_AGGREGATE || (*node)->kind == TT_NODE_ASSIGN)
                scan_node(builder, &found, *node);
    TT_EACH (store, found.to_specs)
        add_assignment(builder, *store);
    tt_read_slot_arrays(builder);
    TT_EACH (draft, builder->drafts)
        if ((*draft)->cls.kind == TT_CLASS_HEAP && !tt_class_is_bound(&(*draft)->cls) &&
            ((*draft)->has_root || tt_unit_in_scope(builder, (*draft)->cls.unit)))
            tt_find_creation(builder, *draft);
    TT_EACH (store, found.to_objects)
        add_assignment(builder, *store);
}
