/* Answers what the rules ask about the types that a root is registered for. */
#include "facts.h"

static tt_classes classes_of(tt_program *program, const tt_registration *registration)
{
    struct tt_facts *facts = tt_facts_of(program);
    if (!facts->model)
        facts->model = tt_model_build(program);
    return tt_classes_of(facts->model, registration);
}

tt_flags tt_type_flags_of(tt_program *program, const tt_registration *registration)
{
    tt_classes classes = classes_of(program, registration);
    tt_flags flags = {.every = classes.count ? UINT64_MAX : 0, .complete = classes.count > 0};
    TT_EACH (cls, classes) {
        flags.some |= (*cls)->own_flags.some;
        flags.every &= (*cls)->own_flags.every;
        flags.complete &= (*cls)->own_flags.complete;
    }
    return flags;
}

bool tt_is_static_type(bool *builtin, const tt_object *object)
{
    const tt_object *named = object->kind == TT_OBJECT_ADDRESS ? object->base : object;
    *builtin = named->kind == TT_OBJECT_GLOBAL && named->variable->origin == TT_FROM_PYTHON;
    /* Python exports its exceptions as pointers. */
    return *builtin || (named != object && named->kind == TT_OBJECT_GLOBAL);
}

tt_type_storage tt_type_kind_of(tt_program *program, const tt_registration *registration)
{
    if (!tt_equal(registration->slot, "tp_traverse"))
        return registration->store ? TT_TYPE_NONE : TT_TYPE_UNKNOWN;
    tt_classes classes = classes_of(program, registration);
    TT_EACH (cls, classes)
        if ((*cls)->kind != classes.items[0]->kind || (*cls)->kind == TT_CLASS_EITHER)
            return TT_TYPE_UNKNOWN;
    if (!classes.count)
        return TT_TYPE_UNKNOWN;
    return classes.items[0]->kind == TT_CLASS_HEAP ? TT_TYPE_HEAP : TT_TYPE_STATIC;
}

const tt_object *tt_type_object(tt_program *program, const tt_registration *registration)
{
    if (tt_type_kind_of(program, registration) != TT_TYPE_STATIC)
        return NULL;
    const tt_node *store = registration->store;
    if (store->kind == TT_NODE_ASSIGN)
        return tt_object_holding(program, tt_operand(store, 0));
    return tt_object_address(program, tt_object_of(program, store->parent->parent));
}

bool tt_type_has_static_base(tt_program *program, const tt_registration *registration)
{
    tt_classes classes = classes_of(program, registration);
    TT_EACH (each, classes) {
        const tt_class *cls = *each;
        if (!cls->nodes.base || !(cls->builtin || (cls->base && cls->base->kind == TT_CLASS_STATIC)))
            return false;
    }
    return classes.count > 0;
}

tt_fields tt_type_weak_lists(tt_program *program, const tt_registration *registration)
{
    tt_fields fields = {0};
    tt_classes classes = classes_of(program, registration);
    TT_EACH (cls, classes)
        if ((*cls)->weak_list)
            TT_PUSH(program->arena, fields, (*cls)->weak_list);
    return fields;
}

tt_functions tt_type_clear(tt_program *program, const tt_registration *registration)
{
    tt_functions found = {0};
    tt_classes classes = classes_of(program, registration);
    TT_EACH (cls, classes)
        TT_EACH (clear, (*cls)->slots[TT_SLOT_CLEAR].candidates)
            if ((*clear)->body)
                TT_PUSH(program->arena, found, (*clear)->body->function);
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
