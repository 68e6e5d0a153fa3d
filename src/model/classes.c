/* Questions about a finished class. */
#include "internal.h"

#include <string.h>

static const char *const slot_names[TT_SLOT_COUNT] = {"tp_traverse", "tp_clear", "tp_dealloc", "tp_finalize",
                                                      "tp_del",      "tp_free",  "tp_alloc",   "tp_new",
                                                      "tp_init",     "tp_is_gc"};

static tt_classes classes_at(const tt_map *map, const void *key, size_t size)
{
    const tt_classes *classes = tt_map_find(map, key, size);
    return classes ? *classes : (tt_classes){0};
}

tt_classes tt_classes_of(const tt_model *model, const tt_registration *registration)
{
    return classes_at(&model->index->by_store, (const void *)&registration->store, sizeof(void *));
}

tt_classes tt_classes_with_record(const tt_model *model, const tt_record *record)
{
    return record ? classes_at(&model->index->by_record, record->key, strlen(record->key)) : (tt_classes){0};
}

static bool stops_inheritance(const tt_class *cls, tt_slot_role role)
{
    if (role == TT_SLOT_TRAVERSE || role == TT_SLOT_CLEAR)
        return cls->own_flags.some & TT_FLAG_GC || cls->slots[TT_SLOT_TRAVERSE].store ||
               cls->slots[TT_SLOT_CLEAR].store;
    if (role == TT_SLOT_DEALLOC)
        return cls->kind == TT_CLASS_HEAP && cls->form != TT_FORM_ASSIGNED;
    /* A GC type over a plain base gets PyObject_GC_Del. */
    return role == TT_SLOT_FREE && cls->base && (cls->flags.some ^ cls->base->flags.some) & TT_FLAG_GC;
}

const tt_class *tt_slot_provider(const tt_class *cls, tt_slot_role role)
{
    while (cls && !cls->slots[role].store)
        cls = stops_inheritance(cls, role) ? NULL : cls->base;
    return cls;
}

tt_slot_value tt_class_slot(const tt_class *cls, tt_slot_role role)
{
    const tt_class *provider = tt_slot_provider(cls, role);
    return provider ? provider->slots[role] : (tt_slot_value){0};
}

tt_slot_role tt_slot_role_named(const char *name)
{
    name = name && tt_starts_with(name, "Py_") ? name + strlen("Py_") : name;
    tt_slot_role role = 0;
    while (role < TT_SLOT_COUNT && !tt_equal(slot_names[role], name))
        role++;
    return role;
}

const char *tt_slot_name(const tt_class *cls, tt_slot_role role)
{
    static const char *const module_names[] = {"m_traverse", "m_clear", "m_free"};
    return cls->kind == TT_CLASS_MODULE && role <= TT_SLOT_DEALLOC ? module_names[role] : slot_names[role];
}

bool tt_class_is_checkable(const tt_class *cls)
{
    return !cls->generated && !cls->partial && !cls->open;
}

bool tt_class_is_bound(const tt_class *cls)
{
    return cls->form == TT_FORM_PYBIND11 || cls->form == TT_FORM_NANOBIND;
}

tt_answer tt_class_has(const tt_class *cls, uint64_t flag)
{
    if (cls->flags.every & flag)
        return TT_YES;
    uint64_t inheritable = TT_FLAG_MANAGED_DICT | TT_FLAG_MANAGED_WEAKREF;
    if (!cls->slots[TT_SLOT_TRAVERSE].store && !cls->slots[TT_SLOT_CLEAR].store)
        inheritable |= TT_FLAG_GC;
    bool complete = flag & inheritable ? cls->flags.complete : cls->own_flags.complete;
    return complete && !(cls->flags.some & flag) ? TT_NO : TT_MAYBE;
}

bool tt_family_has_gc(const tt_class *cls) /* NOLINT(misc-no-recursion): bases form no cycle */
{
    TT_EACH (subclass, cls->subclasses)
        if (tt_family_has_gc(*subclass))
            return true;
    return tt_class_has(cls, TT_FLAG_GC) != TT_NO;
}

const tt_builtin *tt_class_builtin(const tt_class *cls)
{
    while (cls->base)
        cls = cls->base;
    return cls->builtin;
}

bool tt_class_derives(const tt_class *cls, const tt_class *base)
{
    while (cls && cls != base)
        cls = cls->base;
    return cls != NULL;
}

static bool sets(const tt_class *cls, uint64_t flag)
{
    return cls->own_flags.some & flag || (flag == TT_FLAG_MANAGED_DICT ? cls->has_dict_offset : cls->has_weak_offset);
}

static tt_answer adds(const tt_class *cls, uint64_t flag)
{
    if (!sets(cls, flag))
        return cls->own_flags.complete ? TT_NO : TT_MAYBE;
    for (const tt_class *base = cls->base; base; base = base->base)
        if (sets(base, flag))
            return TT_NO;
    const tt_builtin *builtin = tt_class_builtin(cls);
    if (builtin && (flag == TT_FLAG_MANAGED_DICT ? builtin->has_dict : builtin->has_weak_list))
        return TT_NO;
    bool on_some_paths = cls->own_flags.some & ~cls->own_flags.every & flag;
    return builtin && builtin->gc != TT_MAYBE && !on_some_paths ? TT_YES : TT_MAYBE;
}

tt_answer tt_class_adds_weak_list(const tt_class *cls)
{
    return adds(cls, TT_FLAG_MANAGED_WEAKREF);
}

tt_answer tt_class_adds_dict(const tt_class *cls)
{
    return adds(cls, TT_FLAG_MANAGED_DICT);
}

const tt_member *tt_class_member(const tt_class *cls, const tt_field *field)
{
    TT_EACH (member, cls->members)
        if (field && tt_equal((*member)->field->key, field->key))
            return *member;
    return NULL;
}

const tt_record *tt_record_of_self(const tt_function *function)
{
    if (!function || !function->body || !function->body->parameters.count)
        return NULL;
    const tt_variable *self = function->body->parameters.items[0];
    const tt_record *record = tt_record_of(self->type);
    TT_EACH (node, function->body->nodes) {
        if (record && record->origin == TT_FROM_PROJECT)
            break;
        record = (*node)->variable == self ? tt_record_of(tt_converted_type(*node)) : NULL;
    }
    return record && record->origin == TT_FROM_PROJECT && tt_is_object_record(record) ? record : NULL;
}
