/* Builds the model step by step, and keeps the index of what stands for which class. */
#include "internal.h"

#include <string.h>

bool tt_unit_in_scope(const tt_builder *builder, const tt_unit *unit)
{
    return builder->program->options.types || tt_map_find(&builder->root_units, (const void *)&unit, sizeof(void *));
}

tt_class_draft *tt_add_class(tt_builder *builder, tt_class_kind kind, tt_class_form form, const tt_node *origin)
{
    tt_class_draft *draft = TT_NEW(builder->arena, tt_class_draft);
    draft->cls = (tt_class){.kind = kind, .form = form, .place = origin->place, .unit = origin->body->unit};
    draft->origin = origin;
    TT_PUSH(builder->arena, builder->drafts, draft);
    return draft;
}

static void hold(tt_builder *builder, const void *key, size_t size, tt_class_draft *draft)
{
    tt_class_drafts *held = tt_map_object(builder->arena, &builder->model->index->holders, key, size, sizeof *held);
    if (!held->count || held->items[held->count - 1] != draft)
        TT_PUSH(builder->arena, *held, draft);
}

void tt_add_holder(tt_builder *builder, const tt_node *node, tt_class_draft *draft)
{
    const tt_variable *variable = node->variable;
    const void *own = variable ? (const void *)variable : node;
    if (node->kind == TT_NODE_FIELD)
        hold(builder, node->field->key, strlen(node->field->key), draft);
    else
        hold(builder, (const void *)&own, sizeof own, draft);
    if (variable && variable->flags & TT_VARIABLE_EXTERNAL)
        hold(builder, variable->key, strlen(variable->key), draft);
}

/* Several extensions of one project may define the same external name, so a unit's own comes first. */
static tt_class_drafts held_at(const tt_model *model, const void *own, const char *key)
{
    const tt_class_drafts *held = tt_map_find(&model->index->holders, (const void *)&own, sizeof own);
    held = !held && key ? tt_map_get(&model->index->holders, key) : held;
    return held ? *held : (tt_class_drafts){0};
}

static tt_class_drafts held_in_variable(const tt_model *model, const tt_variable *variable)
{
    bool shared = variable->flags & TT_VARIABLE_EXTERNAL && !(variable->initializer && variable->type->record);
    return held_at(model, variable, shared ? variable->key : NULL);
}

tt_class_drafts tt_held_by(const tt_model *model, const tt_node *node)
{
    if (node->variable)
        return held_in_variable(model, node->variable);
    return held_at(model, node, node->kind == TT_NODE_FIELD ? node->field->key : NULL);
}

static const tt_class *only(tt_class_drafts drafts)
{
    return drafts.count == 1 && drafts.items[0]->kept ? &drafts.items[0]->cls : NULL;
}

const tt_class *tt_class_in_variable(const tt_model *model, const tt_variable *variable)
{
    return variable ? only(held_in_variable(model, variable)) : NULL;
}

const tt_class *tt_class_in_field(const tt_model *model, const tt_field *field)
{
    return field ? only(held_at(model, NULL, field->key)) : NULL;
}

const tt_class *tt_class_named_by(tt_builder *builder, const tt_node *node)
{
    const tt_node *source = tt_source_of(builder, node);
    return source ? only(tt_held_by(builder->model, source)) : NULL;
}

/* Each unit has a copy of a header's inline function, and one is enough unless a root is registered in it. */
static void list_bodies(tt_builder *builder)
{
    tt_program *program = builder->program;
    tt_map inlined = {0};
    TT_EACH (registration, program->registrations) {
        if (!registration->store)
            continue;
        tt_attached(program, &builder->root_stores, registration->store, 1);
        tt_attached(program, &builder->root_stores, registration->store->body, 1);
        tt_attached(program, &builder->root_units, registration->store->body->unit, 1);
    }
    TT_EACH (unit, program->units) {
        TT_EACH (variable, (*unit)->variables)
            if ((*variable)->initializer)
                TT_PUSH(builder->arena, builder->bodies, (*variable)->initializer);
        TT_EACH (each, (*unit)->functions) {
            const tt_function *function = *each;
            if (!function->body || function->origin != TT_FROM_PROJECT)
                continue;
            bool shared = function->flags & TT_FUNCTION_INLINE && function->flags & TT_FUNCTION_EXTERNAL &&
                          tt_unit_in_scope(builder, *unit);
            if (!shared || tt_map_add(builder->arena, &inlined, function->key) ||
                tt_map_find(&builder->root_stores, (const void *)&function->body, sizeof(void *)))
                TT_PUSH(builder->arena, builder->bodies, function->body);
        }
    }
}

/* A few assignments to some type object, or a few slots, do not define a class. */
static bool is_class(const tt_builder *builder, const tt_class_draft *draft)
{
    const tt_class *cls = &draft->cls;
    if (draft->has_root || !tt_unit_in_scope(builder, cls->unit))
        return draft->has_root;
    bool named = draft->settings[TT_PROPERTY_NAME].count || draft->settings[TT_PROPERTY_SIZE].count;
    return (named && (!cls->open || cls->nodes.definition)) || draft->settings[TT_SLOT_TRAVERSE].count ||
           draft->settings[TT_SLOT_DEALLOC].count;
}

static void add_to(tt_builder *builder, tt_map *map, const void *key, size_t size, const tt_class *cls)
{
    tt_classes *same = tt_map_object(builder->arena, map, key, size, sizeof *same);
    if (!same->count || same->items[same->count - 1] != cls)
        TT_PUSH(builder->arena, *same, cls);
}

static void read_class(tt_builder *builder, tt_class_draft *draft)
{
    draft->kept = true;
    tt_read_properties(builder, draft);
    tt_read_slots(builder, draft);
    TT_EACH (setting, draft->settings[TT_SLOT_TRAVERSE])
        add_to(builder, &builder->model->index->by_store, (const void *)&setting->store, sizeof(void *), &draft->cls);
}

static void index_record(tt_builder *builder, const tt_class *cls)
{
    if (cls->record)
        add_to(builder, &builder->model->index->by_record, cls->record->key, strlen(cls->record->key), cls);
}

/* A root that a helper puts into some array of slots still has a class, of which little is known. */
static void add_unplaced(tt_builder *builder, const tt_registration *registration)
{
    if (!registration->store || tt_equal(registration->slot, "capsule") ||
        tt_classes_of(builder->model, registration).count)
        return;
    bool is_module = tt_equal(registration->slot, "m_traverse");
    const tt_node *store = registration->store;
    const tt_field *field = store->kind == TT_NODE_ASSIGN ? tt_operand(store, 0)->field : store->field;
    /* A slot array holds `void *`, and a type object a `traverseproc`. */
    bool in_object = field ? tt_equal(field->name, "tp_traverse") : tt_is_callable(tt_written(store));
    tt_class_draft *draft = tt_add_class(builder, in_object ? TT_CLASS_EITHER : TT_CLASS_HEAP, TT_FORM_SLOTS, store);
    draft->cls.kind = is_module ? TT_CLASS_MODULE : draft->cls.kind;
    draft->cls.open = true;
    tt_add_setting(builder, draft, (tt_property)TT_SLOT_TRAVERSE,
                   (tt_setting){.store = store, .value = registration->named});
    read_class(builder, draft);
}

static int compare_classes(const void *left_pointer, const void *right_pointer)
{
    const tt_class *left = *(const tt_class *const *)left_pointer;
    const tt_class *right = *(const tt_class *const *)right_pointer;
    int order = tt_span_compare(tt_place_span(left->place), tt_place_span(right->place));
    order = order ? order : strcmp(left->name, right->name);
    return order ? order : strcmp(left->unit->file, right->unit->file);
}

static void list_classes(tt_builder *builder)
{
    tt_model *model = builder->model;
    TT_EACH (draft, builder->drafts)
        if ((*draft)->kept)
            TT_PUSH(builder->arena, model->classes, &(*draft)->cls);
    TT_SORT(model->classes, compare_classes);
    model->index->by_record = (tt_map){0}; /* It was in the order of lowering, which must not affect a result. */
    for (size_t i = 0; i < model->classes.count; i++) {
        tt_class *cls = (tt_class *)model->classes.items[i];
        cls->index = i;
        tt_inherit((tt_class_draft *)cls);
        index_record(builder, cls);
        if (cls->base)
            TT_PUSH(builder->arena, ((tt_class *)cls->base)->subclasses, cls);
    }
}

tt_model *tt_model_build(tt_program *program)
{
    tt_model *model = TT_NEW(program->arena, tt_model);
    *model = (tt_model){.program = program, .index = TT_NEW(program->arena, struct tt_model_index)};
    tt_builder *builder = model->index->builder = TT_NEW(program->arena, tt_builder);
    *builder = (tt_builder){.model = model, .program = program, .arena = program->arena};
    list_bodies(builder);
    for (const char *const *name = tt_list(TT_LIST_TYPE_MENTIONS); *name && program->options.types; name++)
        tt_program_need(program, TT_NEED_USES, *name, NULL);
    TT_EACH (unit, program->units)
        if ((*unit)->cxx && !program->options.types && tt_unit_in_scope(builder, *unit))
            tt_program_need(program, TT_NEED_USES, "custom_type_setup", *unit);

    tt_find_definitions(builder);
    TT_EACH (draft, builder->drafts) {
        const tt_class *cls = &(*draft)->cls;
        model->has_types |= cls->kind != TT_CLASS_MODULE && !(*draft)->origin->body->function &&
                            !(cls->variable && tt_list_matches(TT_LIST_GENERATED_NAMES, cls->variable->name));
        if (is_class(builder, *draft))
            read_class(builder, *draft);
    }
    TT_EACH (registration, program->registrations)
        add_unplaced(builder, registration);
    TT_EACH (draft, builder->drafts)
        if ((*draft)->kept)
            index_record(builder, &(*draft)->cls);
    for (size_t i = 0; i < builder->drafts.count; i++)
        if (builder->drafts.items[i]->kept)
            tt_find_base(builder, builder->drafts.items[i]);
    list_classes(builder);

    if (program->options.types) {
        TT_EACH (cls, model->classes)
            tt_find_members(builder, (tt_class_draft *)*cls);
        tt_find_code(builder);
    }
    return model;
}

void tt_model_seal(tt_model *model)
{
    tt_builder *builder = model->index->builder;
    tt_seal(model->program);
    if (model->program->options.types) {
        tt_find_telling_uses(builder);
        tt_find_tracked(builder);
    }
    TT_EACH (cls, model->classes)
        ((tt_class *)*cls)->partial = tt_is_partial(builder, (const tt_class_draft *)*cls);
}
