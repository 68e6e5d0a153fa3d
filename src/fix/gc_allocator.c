/* The fixes of gc-allocator-mismatch: the allocator and the free that suit a type and its subclasses. */
#include "gc.h"
#include "internal.h"

#include <string.h>

static bool is_macro_form(const char *name)
{
    return tt_starts_with(name, "PyObject_N") || tt_starts_with(name, "PyObject_GC_New");
}

static bool is_variable_form(const char *name)
{
    return tt_ends_with(name, "Var") || tt_ends_with(name, "VAR");
}

static void rename_allocator(tt_draft *draft, const tt_node *call, const char *stem)
{
    tt_span name = tt_callee_span(call);
    const char *old = tt_span_text(draft, name);
    if (!is_macro_form(old + (*old == '_')))
        tt_draft_decline(draft, name, "this allocator has no counterpart");
    tt_draft_rename(
        draft, name,
        tt_format(draft->fixer->arena, "%s%s%s", *old == '_' ? "_" : "", stem, is_variable_form(old) ? "Var" : ""));
}

/* The function in a type's slot "alloc" or "free". The limited API hides the fields. */
static const char *slot_of(tt_draft *draft, const tt_node *call, const char *type, const char *slot)
{
    const tt_text *text = tt_text_of(draft->fixer->sources, call->body->unit->file);
    if (text && strstr(text->source->text, "Py_LIMITED_API"))
        return tt_format(draft->fixer->arena, "((%sfunc)PyType_GetSlot(%s, Py_tp_%s))", slot, type, slot);
    return tt_format(draft->fixer->arena, "%s->tp_%s", type, slot);
}

/* tp_alloc zeroes what a subclass adds, and tracks the object. */
static void use_alloc_slot(tt_draft *draft, const tt_class *cls, const tt_node *call)
{
    tt_span name = tt_callee_span(call);
    const char *old = tt_span_text(draft, name);
    const tt_text *text = tt_draft_text(draft, name);
    if (!text || !is_macro_form(old) || !tt_node_is(tt_operand(call, 0), TT_NODE_VARIABLE, TT_OP_NONE)) {
        tt_draft_decline(draft, name, "only PyObject_New with a variable for the type can become a call of tp_alloc");
        return;
    }
    const char *type = tt_operand(call, 0)->variable->name;
    const char *made = tt_format(draft->fixer->arena, "%s(%s, %s)", slot_of(draft, call, type, "alloc"), type,
                                 is_variable_form(old) ? tt_argument_text(draft, name, 2) : "0");
    tt_draft_replace(draft, tt_call_span(text, name),
                     tt_pointer_cast(draft, cls, tt_argument_text(draft, name, 0), made));
}

static bool tracks_by_hand(tt_fixer *fixer, const tt_function *function)
{
    tt_events events = tt_events_below(fixer->check->flow, tt_entry_context(fixer->check->flow, function));
    TT_EACH (event, events)
        if (tt_event_does(*event, TT_EFFECT_TRACK))
            return true;
    return false;
}

void tt_use_gc_allocator(tt_draft *draft, const tt_class *cls, const tt_node *call)
{
    const tt_function *function = call->body->function;
    const tt_node *type = tt_operand(call, 0);
    bool for_subclasses = tt_class_has(cls, TT_FLAG_BASE_TYPE) == TT_YES &&
                          function == tt_class_slot(cls, TT_SLOT_NEW).function && type && type->variable &&
                          type->variable->flags & TT_VARIABLE_PARAMETER;
    if (for_subclasses && !tracks_by_hand(draft->fixer, function)) {
        use_alloc_slot(draft, cls, call);
        return;
    }
    rename_allocator(draft, call, "PyObject_GC_New");
    tt_track_new_object(draft, cls, call);
}

void tt_use_gc_free(tt_draft *draft, const tt_node *named)
{
    tt_draft_rename(draft, tt_callee_span(named), "PyObject_GC_Del");
}

static void use_free_slot(tt_draft *draft, const tt_class *cls, const tt_node *node)
{
    tt_span name = tt_callee_span(node);
    if (node->kind != TT_NODE_CALL || cls->slots[TT_SLOT_FREE].store) {
        tt_draft_rename(draft, name, "PyObject_Free");
        return;
    }
    const char *object = tt_argument_text(draft, name, 0);
    tt_draft_replace(draft, name, slot_of(draft, node, tt_format(draft->fixer->arena, "Py_TYPE(%s)", object), "free"));
}

static bool has_flag(const tt_class *cls)
{
    return tt_class_has(cls, TT_FLAG_GC) == TT_YES;
}

static bool lacks_flag(const tt_class *cls)
{
    return tt_class_has(cls, TT_FLAG_GC) == TT_NO;
}

static void mend_plain_free(tt_draft *draft, const tt_class *cls, const tt_node *node)
{
    const tt_function *function = node->body->function;
    const tt_function *dealloc = tt_class_slot(cls, TT_SLOT_DEALLOC).function;
    draft->title = "Use 'PyObject_GC_Del'";
    if (function)
        tt_require_of_all(draft, function, has_flag, "lacks Py_TPFLAGS_HAVE_GC");
    if (function && function == dealloc)
        tt_doubt_other_builds(draft, cls, function);
    else
        tt_draft_doubt(draft, TT_NOWHERE, "other objects may be freed by this too");
    TT_EACH (allocation, cls->allocations)
        if ((*allocation)->effect->flags & (TT_EFFECT_PLAIN | TT_EFFECT_IN_PLACE))
            tt_draft_doubt(draft, tt_place_span((*allocation)->call->place),
                           "this instance does not come from the collector's allocator");
    tt_use_gc_free(draft, node);
}

void tt_fix_allocator_mismatch(tt_draft *draft, const tt_diagnostic *diagnostic)
{
    const tt_class *cls = diagnostic->owner;
    const tt_node *node = diagnostic->node;
    int variant = diagnostic->variant;
    if (variant == TT_MISMATCH_PLAIN_FREE) {
        mend_plain_free(draft, cls, node);
        return;
    }
    bool takes_for_gc = tt_takes_for_gc(diagnostic);
    tt_draft_doubt(draft, TT_NOWHERE,
                   takes_for_gc ? "the type may be meant to have the flag"
                                : "every allocation and free of the type must agree");
    if (takes_for_gc && node->body->function)
        tt_require_of_all(draft, node->body->function, lacks_flag, "has Py_TPFLAGS_HAVE_GC");
    draft->title = "Use the allocator that suits the type";
    switch (variant) {
    case TT_MISMATCH_PLAIN_ALLOCATOR:
        tt_use_gc_allocator(draft, cls, node);
        break;
    case TT_MISMATCH_GC_ALLOCATOR:
        rename_allocator(draft, node, "PyObject_New");
        break;
    case TT_MISMATCH_SUBCLASS_ALLOCATOR:
        use_alloc_slot(draft, cls, node);
        break;
    case TT_MISMATCH_GC_FREE:
    case TT_MISMATCH_SUBCLASS_FREE:
        draft->title = "Free the object through its type";
        use_free_slot(draft, cls, node);
        break;
    case TT_MISMATCH_TRACKING:
        draft->title = "Remove the call";
        tt_take_out(draft, node->body, tt_sole_statement(node));
        break;
    default:
        tt_draft_decline(draft, TT_NOWHERE, "the memory comes from elsewhere, and must come from PyObject_GC_New");
    }
}
