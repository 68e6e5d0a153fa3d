/* Finds the base of a type, and what the type inherits from it. */
#include "internal.h"

const tt_builtin *tt_builtin_named(const tt_model *model, const char *name)
{
    tt_builtin *builtin = tt_map_get(&model->index->builtins, name);
    if (builtin)
        return builtin;
    builtin = TT_NEW(model->program->arena, tt_builtin);
    *builtin = (tt_builtin){.name = name,
                            .is_object = tt_equal(name, "PyBaseObject_Type"),
                            .gc = tt_list_matches(TT_LIST_BUILTIN_GC, name) ? TT_YES : TT_MAYBE,
                            .clears = tt_list_matches(TT_LIST_BUILTIN_CLEARS, name),
                            .has_dict = tt_list_matches(TT_LIST_BUILTIN_DICT, name),
                            .has_weak_list = tt_list_has(TT_LIST_BUILTIN_WEAK_LIST, name),
                            .dealloc_tracked = tt_list_has(TT_LIST_BUILTIN_DEALLOC_TRACKED, name)};
    if (tt_list_has(TT_LIST_BUILTIN_PLAIN, name))
        builtin->gc = TT_NO;
    tt_map_set(model->program->arena, &model->index->builtins, name, builtin);
    return builtin;
}

const tt_builtin *tt_builtin_in_variable(const tt_model *model, const tt_variable *variable)
{
    if (!variable || variable->origin != TT_FROM_PYTHON || !(variable->flags & TT_VARIABLE_STATIC))
        return NULL;
    /* Python exports its exceptions as pointers. */
    bool is_type = tt_record_is(variable->type->record, "_typeobject") || tt_starts_with(variable->name, "PyExc_");
    return is_type ? tt_builtin_named(model, variable->name) : NULL;
}

static const tt_class *add_declared(tt_builder *builder, const tt_node *named)
{
    tt_class_draft *draft = tt_add_class(builder, TT_CLASS_STATIC, TT_FORM_STRUCT, named);
    tt_class *cls = &draft->cls;
    cls->variable = named->variable;
    cls->name = cls->identifier = named->variable->name;
    cls->open = cls->declared_only = draft->kept = true;
    tt_add_holder(builder, named, draft);
    return cls;
}

/* Sets the base that a source stands for. False if that is not known, or differs from one that is set. */
static bool set_base(tt_builder *builder, tt_class *cls, const tt_node *source)
{
    if (tt_calls_one_of(TT_LIST_BASE_TUPLES, source) && source->operands.count == 2)
        source = tt_source_of(builder, tt_operand(source, 1));
    if (!source)
        return false;
    const tt_builtin *builtin = tt_builtin_in_variable(builder->model, source->variable);
    const tt_class *base = tt_class_named_by(builder, source);
    /* Where CPython is the project, its types are what the lists say, unless they lie beside their subclass. */
    if (builtin && (!base || base->unit != cls->unit || builtin->is_object || base->open))
        base = NULL;
    else
        builtin = NULL;
    if (!base && !builtin && source->variable && tt_record_is(source->variable->type->record, "_typeobject"))
        base = add_declared(builder, source);
    if ((!base && !builtin) || (base && tt_class_derives(base, cls)) ||
        ((cls->base || cls->builtin) && (cls->base != base || cls->builtin != builtin)))
        return false;
    cls->base = base;
    cls->builtin = builtin;
    return true;
}

static void find_bound_base(tt_builder *builder, tt_class_draft *draft)
{
    tt_classes bases = tt_classes_with_record(builder->model, draft->bound_base);
    TT_EACH (base, bases)
        if ((*base)->form == draft->cls.form && !tt_class_derives(*base, &draft->cls) &&
            (builder->program->options.types || (*base)->unit == draft->cls.unit))
            draft->cls.base = *base;
    draft->cls.unknown_base |= !draft->cls.base;
}

/* Whether a base may be given where the model does not see it. A struct that extends another is a sign of that. */
static bool may_hide_base(const tt_builder *builder, const tt_class_draft *draft)
{
    const tt_class *cls = &draft->cls;
    if (cls->open || cls->relative || tt_may_be_set_unread(builder, cls, "tp_base"))
        return true;
    if (draft->made || tt_class_is_bound(cls) || !cls->record)
        return false;
    const tt_record *record = cls->record;
    const tt_field *first = record->fields.count ? record->fields.items[0] : NULL;
    first = record->bases.count ? record->bases.items[0] : first;
    const tt_record *embedded = first ? first->type->record : NULL;
    if (!embedded || tt_record_is(embedded, "_object") || tt_record_is(embedded, "PyVarObject"))
        return false;
    bool all_seen = builder->program->options.types && !builder->program->options.one_unit;
    bool private = cls->variable && !(cls->variable->flags & TT_VARIABLE_EXTERNAL);
    return cls->kind != TT_CLASS_STATIC || embedded->origin != record->origin || !(all_seen || private);
}

/* A binding library makes its types in one function, over bases that it picks at run time. They have no deallocator of
 * their own, so each derives from the one class with their struct that has. */
static const tt_class *deallocating_base(const tt_builder *builder, const tt_class *cls)
{
    if (cls->form != TT_FORM_ASSIGNED || cls->kind != TT_CLASS_HEAP || cls->open || cls->slots[TT_SLOT_DEALLOC].store ||
        !builder->program->options.types)
        return NULL;
    const tt_class *found = NULL;
    TT_EACH (other, tt_classes_with_record(builder->model, cls->record)) {
        if (!(*other)->slots[TT_SLOT_DEALLOC].store)
            continue;
        if (found || !((*other)->own_flags.every & TT_FLAG_BASE_TYPE) || tt_class_derives(*other, cls))
            return NULL;
        found = *other;
    }
    return found;
}

void tt_find_base(tt_builder *builder, tt_class_draft *draft)
{
    tt_class *cls = &draft->cls;
    if (cls->kind == TT_CLASS_MODULE)
        return;
    if (draft->bound_base)
        find_bound_base(builder, draft);
    TT_EACH (setting, draft->settings[TT_PROPERTY_BASE]) {
        tt_node_list sources = tt_sources_of(builder, setting->value);
        cls->nodes.base = setting->value;
        TT_EACH (source, sources)
            cls->unknown_base |= !set_base(builder, cls, *source);
    }
    if (!cls->base && !cls->builtin) {
        cls->unknown_base |= may_hide_base(builder, draft);
        cls->builtin = tt_builtin_named(builder->model, "PyBaseObject_Type");
    }
    if (cls->unknown_base) {
        cls->base = deallocating_base(builder, cls);
        cls->builtin = NULL;
        cls->unknown_base = !cls->base;
    }
}

static tt_flags flags_of_base(const tt_class *cls)
{
    if (cls->base)
        return cls->base->flags;
    uint64_t gc = cls->builtin && cls->builtin->gc == TT_YES ? TT_FLAG_GC : 0;
    return (tt_flags){.some = gc, .every = gc, .complete = cls->builtin && cls->builtin->gc != TT_MAYBE};
}

/* NOLINTNEXTLINE(misc-no-recursion): bases form no cycle */
void tt_inherit(tt_class_draft *draft)
{
    tt_class *cls = &draft->cls;
    if (draft->inherited)
        return;
    draft->inherited = true;
    cls->flags = cls->own_flags;
    if (cls->kind == TT_CLASS_MODULE)
        return;
    if (cls->base)
        tt_inherit((tt_class_draft *)cls->base);
    /* The flag comes with the base's tp_traverse and tp_clear, and only to a type that sets neither. */
    bool own_slots = cls->slots[TT_SLOT_TRAVERSE].store || cls->slots[TT_SLOT_CLEAR].store;
    uint64_t passed = TT_FLAG_MANAGED_DICT | TT_FLAG_MANAGED_WEAKREF | (own_slots ? 0 : TT_FLAG_GC);
    uint64_t heap = cls->kind == TT_CLASS_HEAP ? TT_FLAG_HEAP_TYPE : 0;
    tt_flags base = flags_of_base(cls);
    cls->flags.some |= (base.some & passed) | heap;
    cls->flags.every |= (base.every & passed) | heap;
    cls->flags.complete &= base.complete;
    const tt_builtin *builtin = tt_class_builtin(cls);
    cls->is_metaclass = builtin && tt_equal(builtin->name, "PyType_Type");
    if (cls->base && !cls->nodes.size && !cls->record)
        cls->record = cls->base->record;
    cls->variable_size |= cls->base && cls->base->variable_size;
}
