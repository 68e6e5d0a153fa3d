/* The fixes of gc-no-support and gc-missing-flag. The flag changes how instances are allocated and freed, so it comes
 * with those changes, for the class and for the subclasses that inherit it. */
#include "gc.h"
#include "internal.h"

static bool is_among(const tt_classes *classes, const tt_class *cls)
{
    TT_EACH (each, *classes)
        if (*each == cls)
            return true;
    return false;
}

static void convert_allocations(tt_draft *draft, const tt_class *cls, const tt_classes *family)
{
    /* A free list of a type that is allocated for the collector already holds such memory. */
    unsigned kinds = 0;
    TT_EACH (each, cls->allocations)
        kinds |= (*each)->effect->flags & (TT_EFFECT_GC | TT_EFFECT_PLAIN);
    TT_EACH (each, cls->allocations) {
        const tt_allocation *allocation = *each;
        tt_span span = tt_place_span(allocation->call->place);
        if (allocation->effect->flags & TT_EFFECT_IN_PLACE && kinds != TT_EFFECT_GC)
            tt_draft_decline(draft, span, "this makes an instance in memory that has no room for the collector");
        if (!(allocation->effect->flags & TT_EFFECT_PLAIN))
            continue;
        TT_EACH (other, allocation->classes)
            if (!is_among(family, *other))
                tt_draft_decline(draft, span, "this also allocates other types");
        if (allocation->classes.items[0] == cls)
            tt_use_gc_allocator(draft, cls, allocation->call);
    }
}

/* An instance that is made in a way that the model has not seen would lack the collector's header. */
static void veto_unseen_instances(tt_draft *draft, const tt_class *cls)
{
    static const char *const allocators[] = {"PyObject_New", "PyObject_NEW", "PyObject_NewVar", "PyObject_NEW_VAR"};
    tt_fixer *fixer = draft->fixer;
    if (!cls->record || cls->record->origin != TT_FROM_PROJECT)
        return;
    TT_EACH (unit, fixer->check->program->units)
        TT_EACH (variable, (*unit)->variables)
            if ((*variable)->flags & TT_VARIABLE_STATIC && (*variable)->type->record &&
                tt_equal((*variable)->type->record->key, cls->record->key))
                tt_draft_decline(draft, tt_place_span((*variable)->place),
                                 "a static instance has no room for the collector");
    const char *type = tt_record_spelling(draft, cls, cls->record);
    for (size_t i = 0; i < TT_COUNT(allocators); i++) {
        tt_mentions mentions = tt_mentions_among(fixer, tt_files_near(fixer, cls->record->extent.file), allocators[i]);
        TT_EACH (mention, mentions) {
            tt_span name = tt_token_span(mention->text, mention->token);
            bool seen = !tt_equal(tt_argument_text(&(tt_draft){.fixer = fixer}, name, 0), type);
            TT_EACH (allocation, fixer->check->model->allocations)
                seen |=
                    (*allocation)->classes.count && !tt_span_compare(tt_place_span((*allocation)->call->place), name);
            if (!seen)
                tt_draft_decline(draft, name, "this allocation is not a part of the build that was checked");
        }
    }
}

static void convert_dealloc(tt_draft *draft, const tt_class *cls, const tt_classes *family)
{
    tt_slot_value free_slot = cls->slots[TT_SLOT_FREE];
    const tt_effect *effect =
        free_slot.function ? tt_effect_among(tt_function_effects(free_slot.function), TT_EFFECT_FREE) : NULL;
    if (effect && !(effect->flags & TT_EFFECT_GC))
        tt_use_gc_free(draft, free_slot.named);
    else if (free_slot.store && !effect)
        tt_draft_decline(draft, tt_place_span(free_slot.store->place),
                         "the type frees its instances in a way of its own");
    tt_survey dealloc;
    if (!cls->slots[TT_SLOT_DEALLOC].store || !tt_survey_slot(&dealloc, draft, cls, TT_SLOT_DEALLOC))
        return;
    bool shared = false;
    tt_events events = tt_slot_events(draft->fixer, cls, TT_SLOT_DEALLOC);
    TT_EACH (each, events) {
        const tt_event *event = *each;
        if (!tt_event_does(event, TT_EFFECT_FREE) || event->object != dealloc.object ||
            event->effect->flags & (TT_EFFECT_GC | TT_EFFECT_BY_TYPE))
            continue;
        tt_classes runners = tt_classes_running(draft->fixer, event->context->function);
        TT_EACH (other, runners)
            shared |= !is_among(family, *other);
        tt_use_gc_free(draft, event->node);
    }
    tt_classes runners = tt_classes_running(draft->fixer, dealloc.function);
    TT_EACH (other, runners)
        shared |= !is_among(family, *other) && tt_class_has(*other, TT_FLAG_GC) != TT_YES;
    if (shared)
        tt_draft_decline(draft, tt_place_span(dealloc.function->place),
                         "a type without the flag has this deallocator too");
    if (tt_conditional_use(draft->fixer, dealloc.function).file)
        tt_draft_decline(draft, tt_conditional_use(draft->fixer, dealloc.function),
                         "other builds may give this deallocator to a type without the flag");
    if (!tt_first_doing(&dealloc, TT_UNTRACKS))
        tt_untrack_first(&dealloc);
}

static void convert_instances(tt_draft *draft, const tt_class *cls)
{
    if (cls->kind == TT_CLASS_MODULE || tt_class_is_bound(cls) || tt_class_has(cls, TT_FLAG_GC) == TT_YES)
        return;
    tt_classes family = tt_family_of(draft->fixer->arena, cls);
    TT_EACH (each, family) {
        if (!tt_class_is_checkable(*each))
            tt_draft_decline(draft, tt_place_span((*each)->place), "this subclass cannot be read in full");
        if (*each != cls && tt_class_has(*each, TT_FLAG_GC) == TT_YES)
            continue;
        if (*each != cls && ((*each)->slots[TT_SLOT_TRAVERSE].store || (*each)->slots[TT_SLOT_CLEAR].store))
            tt_change_slots(draft, *each, &(tt_slot_change){.gc = true});
        convert_allocations(draft, *each, &family);
        veto_unseen_instances(draft, *each);
        convert_dealloc(draft, *each, &family);
    }
}

void tt_fix_no_support(tt_draft *draft, const tt_diagnostic *diagnostic)
{
    if (diagnostic->variant == TT_UNSUPPORTED_OWN_CYCLE)
        tt_draft_decline(draft, TT_NOWHERE, "both types need GC support, unless one of them can borrow the other");
    const tt_class *cls = diagnostic->owner;
    bool is_module = cls->kind == TT_CLASS_MODULE;
    draft->title = "Add GC support";
    tt_draft_doubt(draft, TT_NOWHERE, "the collector then clears and frees these objects, in any order");
    tt_write_slots(
        draft, cls,
        (tt_new_slots){.wanted = {[TT_SLOT_TRAVERSE] = true, [TT_SLOT_CLEAR] = true, [TT_SLOT_DEALLOC] = is_module},
                       .gc = true});
    convert_instances(draft, cls);
}

void tt_fix_missing_flag(tt_draft *draft, const tt_diagnostic *diagnostic)
{
    const tt_class *cls = diagnostic->owner;
    if (diagnostic->variant == TT_FLAG_NEEDS_HEAP_TYPE || diagnostic->variant == TT_FLAG_WITH_OFFSET) {
        tt_draft_decline(draft, TT_NOWHERE, "only the author knows whether the flag or the rest of the type is meant");
        return;
    }
    bool traverses = cls->slots[TT_SLOT_TRAVERSE].store;
    draft->title = traverses ? "Add Py_TPFLAGS_HAVE_GC" : "Add GC support";
    tt_draft_doubt(draft, TT_NOWHERE, "it changes how every instance must be allocated and freed");
    if (traverses)
        tt_change_slots(draft, cls, &(tt_slot_change){.gc = true});
    else
        tt_write_slots(draft, cls,
                       (tt_new_slots){.wanted = {[TT_SLOT_TRAVERSE] = true, [TT_SLOT_CLEAR] = true}, .gc = true});
    convert_instances(draft, cls);
}
