/* gc-missing-flag: a type's slots and flags disagree. */
#include "instances.h"

static tt_diagnostic diagnostic_for(const tt_class *cls, int variant, const char *message)
{
    return (tt_diagnostic){.rule = TT_RULE_GC_MISSING_FLAG,
                           .message = message,
                           .callee = cls->name,
                           .place = cls->nodes.flags ? cls->nodes.flags->place : cls->place,
                           .node = cls->nodes.flags ? cls->nodes.flags : cls->nodes.definition,
                           .owner = cls,
                           .role = TT_SLOT_COUNT,
                           .variant = variant};
}

/* The name of its base if that has the flag, or NULL. */
static const char *gc_base_of(const tt_class *cls)
{
    if (cls->base)
        return tt_class_has(cls->base, TT_FLAG_GC) == TT_YES ? cls->base->name : NULL;
    return cls->builtin && cls->builtin->gc == TT_YES ? cls->builtin->name : NULL;
}

/* In the plugin, another file may add to a type that it can name. */
static bool is_judged(const tt_check *check, const tt_class *cls)
{
    bool shared = cls->variable && cls->variable->flags & TT_VARIABLE_EXTERNAL;
    return cls->kind != TT_CLASS_MODULE && tt_class_is_checkable(cls) && (check->whole_program || !shared);
}

static tt_diagnostic without_flag(tt_check *check, const tt_class *cls)
{
    tt_slot_role role = cls->slots[TT_SLOT_TRAVERSE].store ? TT_SLOT_TRAVERSE : TT_SLOT_CLEAR;
    const tt_node *slot = cls->slots[role].named;
    const char *base = gc_base_of(cls);
    tt_diagnostic found = {0};
    if (cls->flags.every & (TT_FLAG_MANAGED_DICT | TT_FLAG_MANAGED_WEAKREF)) {
        found = diagnostic_for(cls, TT_FLAG_NEEDED_BY_MANAGED,
                               tt_format(check->arena, "'%s' has Py_TPFLAGS_MANAGED_%s, which needs Py_TPFLAGS_HAVE_GC",
                                         cls->name, cls->flags.every & TT_FLAG_MANAGED_DICT ? "DICT" : "WEAKREF"));
    } else if (slot && base) {
        found =
            diagnostic_for(cls, TT_FLAG_NOT_INHERITED,
                           tt_format(check->arena, "'%s' sets %s, so it does not inherit Py_TPFLAGS_HAVE_GC from '%s'",
                                     cls->name, tt_slot_name(cls, role), base));
        tt_add_note(check, &found.notes, cls->nodes.base, "the base's code takes every instance for a GC object");
    } else if (slot && role == TT_SLOT_TRAVERSE && tt_has_instances(cls)) {
        tt_cycle_edge edge = tt_cycle_edge_of(check, cls);
        if (!edge.visit)
            return found;
        found = diagnostic_for(cls, TT_FLAG_FORGOTTEN,
                               tt_format(check->arena,
                                         "'%s' has a tp_traverse but not Py_TPFLAGS_HAVE_GC, so a cycle "
                                         "through it is never collected",
                                         cls->name));
        tt_note_cycle_edge(check, &found.notes, &edge);
    }
    found.related = slot;
    tt_add_note(check, &found.notes, slot, "%s is set here", tt_slot_name(cls, role));
    return found;
}

bool tt_lacks_flag(tt_check *check, const tt_class *cls)
{
    return check->settings->enabled[TT_RULE_GC_MISSING_FLAG] && is_judged(check, cls) &&
           tt_class_has(cls, TT_FLAG_GC) == TT_NO && without_flag(check, cls).message;
}

static void check_traverse(tt_check *check, const tt_class *cls)
{
    if (!(cls->own_flags.every & TT_FLAG_GC) || cls->slots[TT_SLOT_TRAVERSE].store || tt_class_is_bound(cls))
        return;
    tt_diagnostic found =
        diagnostic_for(cls, TT_FLAG_WITHOUT_TRAVERSE,
                       tt_format(check->arena, "'%s' has Py_TPFLAGS_HAVE_GC but no tp_traverse", cls->name));
    tt_add_note(check, &found.notes, cls->nodes.base,
                "a type that sets the flag does not inherit its base's tp_traverse");
    tt_report(check, &found);
}

static void check_offset(tt_check *check, const tt_class *cls, uint64_t flag, const tt_node *offset)
{
    bool dict = flag == TT_FLAG_MANAGED_DICT;
    if (!(cls->flags.every & flag) || !offset || (offset->flags & TT_NODE_KNOWN && offset->value <= 0))
        return;
    tt_diagnostic found =
        diagnostic_for(cls, TT_FLAG_WITH_OFFSET,
                       tt_format(check->arena, "'%s' has both Py_TPFLAGS_MANAGED_%s and a %s", cls->name,
                                 dict ? "DICT" : "WEAKREF", dict ? "tp_dictoffset" : "tp_weaklistoffset"));
    found.related = offset;
    tt_add_note(check, &found.notes, offset, "the offset is set here");
    tt_report(check, &found);
}

static void check_class(tt_check *check, const tt_class *cls)
{
    tt_diagnostic found = tt_class_has(cls, TT_FLAG_GC) == TT_NO ? without_flag(check, cls) : (tt_diagnostic){0};
    if (cls->kind == TT_CLASS_STATIC && cls->own_flags.every & TT_FLAG_MANAGED_DICT)
        found = diagnostic_for(
            cls, TT_FLAG_NEEDS_HEAP_TYPE,
            tt_format(check->arena, "'%s' is a static type, so it cannot have Py_TPFLAGS_MANAGED_DICT", cls->name));
    if (found.message)
        tt_report(check, &found);
    check_traverse(check, cls);
    check_offset(check, cls, TT_FLAG_MANAGED_DICT, cls->nodes.dict);
    check_offset(check, cls, TT_FLAG_MANAGED_WEAKREF, cls->nodes.weak_list);
}

void tt_check_gc_missing_flag(tt_check *check)
{
    TT_EACH (cls, check->model->classes)
        if (is_judged(check, *cls))
            check_class(check, *cls);
}
