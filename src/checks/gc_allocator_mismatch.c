/* gc-allocator-mismatch: an object is allocated, freed or tracked in a way that does not fit its type's flag, or that
 * of a subclass. A GC object has a header in front of it, and every class statement makes a GC type. */
#include "instances.h"

enum { MADE = 1, RAW_MEMORY = 2, IN_SLOT = 4 };

typedef struct {
    tt_check *check;
    const tt_class *cls;
    tt_answer gc;
    const tt_instance *instance; /* NULL in a slot's function. */
} search;

static void report(const search *self, tt_diagnostic diagnostic, const char *name, const char *harm)
{
    tt_check *check = self->check;
    const tt_class *cls = self->cls;
    bool subclass =
        diagnostic.variant == TT_MISMATCH_SUBCLASS_ALLOCATOR || diagnostic.variant == TT_MISMATCH_SUBCLASS_FREE;
    const char *has = self->gc == TT_YES ? "has" : "lacks";
    /* Adding the flag mends that. */
    if (!subclass && tt_lacks_flag(check, cls))
        return;
    diagnostic.rule = TT_RULE_GC_ALLOCATOR_MISMATCH;
    diagnostic.message =
        subclass
            ? tt_format(check->arena, "'%s' cannot %s an instance of a subclass of '%s'", name, harm, cls->name)
            : tt_format(check->arena, "'%s' cannot %s a '%s', which %s Py_TPFLAGS_HAVE_GC", name, harm, cls->name, has);
    diagnostic.callee = name;
    diagnostic.owner = cls;
    const tt_class *flagged = cls;
    while (!subclass && self->gc == TT_YES && !(flagged->own_flags.every & TT_FLAG_GC) && flagged->base)
        flagged = flagged->base;
    if (subclass)
        tt_add_note(check, &diagnostic.notes, cls->nodes.flags,
                    "Py_TPFLAGS_BASETYPE allows subclasses, which have a layout of their own");
    else
        tt_add_note(check, &diagnostic.notes, flagged->nodes.flags, "the flags of '%s' are set here", flagged->name);
    tt_report(check, &diagnostic);
}

static void report_event(const search *self, const tt_path *path, int variant, const char *harm)
{
    tt_trace trace = tt_path_trace(self->check->arena, path);
    const tt_frame *frame = trace.items[trace.count - 1];
    tt_diagnostic diagnostic = {
        .trace = trace, .variant = variant, .role = self->instance ? TT_SLOT_COUNT : TT_SLOT_DEALLOC};
    report(self, diagnostic, tt_written_name(frame->event->node), harm);
}

/* The variant for an allocator or a free that suits only the other kind of object, or else zero. */
static int misfit(tt_answer gc, const tt_effect *effect)
{
    bool frees = effect->kind == TT_EFFECT_FREE;
    if (gc == TT_NO && effect->flags & TT_EFFECT_GC)
        return frees ? TT_MISMATCH_GC_FREE : TT_MISMATCH_GC_ALLOCATOR;
    if (gc != TT_YES || effect->flags & TT_EFFECT_GC || !(effect->flags & (TT_EFFECT_PLAIN | TT_EFFECT_RAW)))
        return 0;
    return frees ? TT_MISMATCH_PLAIN_FREE : TT_MISMATCH_PLAIN_ALLOCATOR;
}

/* Checks a free, a track or an untrack of the object. */
static void check_use(const search *self, const tt_event *event, const tt_path *path)
{
    const tt_effect *effect = event->effect;
    /* A call through tp_free is right; the slot's value is checked by itself. */
    if (effect->kind == TT_EFFECT_FREE && misfit(self->gc, effect))
        report_event(self, path, misfit(self->gc, effect), "free");
    else if ((effect->kind == TT_EFFECT_TRACK || effect->kind == TT_EFFECT_UNTRACK) && self->gc == TT_NO)
        report_event(self, path, TT_MISMATCH_TRACKING, effect->kind == TT_EFFECT_TRACK ? "track" : "untrack");
}

static bool makes_subclasses(const search *self)
{
    const tt_instance *instance = self->instance;
    const tt_context *start = instance->start;
    return start->function == tt_class_slot(self->cls, TT_SLOT_NEW).function && start->arguments.count &&
           instance->type == start->arguments.items[0] && tt_has_subclass_instances(self->cls);
}

/* Whether the event tests the type that the allocator is given. */
static bool tests_given_type(const tt_event *event, const tt_instance *instance)
{
    const tt_node *type = instance->allocation->type;
    bool local = type && type->variable && !(type->variable->flags & TT_VARIABLE_STATIC);
    return (local || !instance->exact) && event->kind == TT_EVENT_ASSUME &&
           tt_term_mentions(event->object, instance->type) &&
           (tt_tests_type(event) || event->object->kind == TT_TERM_OPERATION);
}

static tt_state step_instance(void *data, tt_state state, const tt_event *event, const tt_path *path)
{
    const search *self = data;
    const tt_instance *instance = self->instance;
    if (tests_given_type(event, instance))
        return TT_STOP;
    if (event->kind != TT_EVENT_EFFECT)
        return state;
    const tt_effect *effect = event->effect;
    if (effect->kind == TT_EFFECT_ALLOCATE && effect->flags & TT_EFFECT_RAW && event->result == instance->object)
        return effect->flags & TT_EFFECT_GC ? state : state | RAW_MEMORY;
    if (state & MADE && tt_is_instance(instance, event->object))
        check_use(self, event, path);
    if (!tt_allocates(event, instance))
        return state;
    int variant = state & RAW_MEMORY && self->gc == TT_YES ? TT_MISMATCH_RAW_MEMORY : misfit(self->gc, effect);
    /* None of these both leaves room for what a subclass adds and zeroes it. The last is a free list. */
    bool fixed = state & RAW_MEMORY || !(effect->flags & (TT_EFFECT_ZEROED | TT_EFFECT_IN_PLACE)) ||
                 tt_term_source(instance->object);
    if (!variant && fixed && makes_subclasses(self))
        variant = TT_MISMATCH_SUBCLASS_ALLOCATOR;
    if (variant)
        report_event(self, path, variant, state & RAW_MEMORY ? "turn plain memory into" : "allocate");
    return variant ? TT_STOP : MADE;
}

static tt_state step_dealloc(void *data, tt_state state, const tt_event *event, const tt_path *path)
{
    const search *self = data;
    if (tt_tests_type(event))
        return TT_STOP;
    /* A subclass has a tp_free of its own. */
    if (event->kind == TT_EVENT_ENTER && tt_equal(event->slot, "tp_free"))
        return IN_SLOT;
    if (event->kind != TT_EVENT_EFFECT || !tt_term_is(event->object, TT_TERM_SELF))
        return state;
    check_use(self, event, path);
    const tt_effect *effect = event->effect;
    if (effect->kind == TT_EFFECT_FREE && effect->flags & TT_EFFECT_RAW && self->gc == TT_NO && state != IN_SLOT &&
        tt_has_subclass_instances(self->cls))
        report_event(self, path, TT_MISMATCH_SUBCLASS_FREE, "free");
    return state;
}

/* Whether anything calls the class's tp_free. Python's own deallocators do. */
static bool uses_free_slot(tt_check *check, const tt_context *dealloc)
{
    tt_events events = tt_events_below(check->flow, dealloc);
    TT_EACH (event, events)
        if (tt_equal((*event)->slot, "tp_free") || tt_equal((*event)->slot, "tp_dealloc"))
            return true;
    return !dealloc;
}

static void check_class(tt_check *check, const tt_class *cls)
{
    search self = {.check = check, .cls = cls, .gc = tt_class_has(cls, TT_FLAG_GC)};
    if (cls->kind == TT_CLASS_MODULE || !tt_class_is_checkable(cls) || tt_class_slot(cls, TT_SLOT_IS_GC).store ||
        (self.gc == TT_NO && !tt_has_instances(cls)))
        return;
    const tt_context *dealloc = tt_slot_context(check->flow, cls, TT_SLOT_DEALLOC);
    tt_follow(dealloc, &(tt_automaton){.step = step_dealloc, .data = &self});
    tt_slot_value slot = tt_class_slot(cls, TT_SLOT_FREE);
    const tt_effect *effect =
        slot.function ? tt_effect_among(tt_function_effects(slot.function), TT_EFFECT_FREE) : NULL;
    if (effect && misfit(self.gc, effect) && uses_free_slot(check, dealloc))
        report(&self, (tt_diagnostic){.node = slot.named, .role = TT_SLOT_COUNT, .variant = misfit(self.gc, effect)},
               tt_written_name(slot.named), "free");
}

void tt_check_gc_allocator_mismatch(tt_check *check)
{
    TT_EACH (cls, check->model->classes)
        check_class(check, *cls);
}

void tt_check_allocator_of(tt_check *check, const tt_instance *instance)
{
    search self = {.check = check, .cls = instance->cls, .gc = instance->gc, .instance = instance};
    if (!tt_class_slot(instance->cls, TT_SLOT_IS_GC).store)
        tt_follow_instance(check, TT_RULE_GC_ALLOCATOR_MISMATCH, instance,
                           &(tt_automaton){.step = step_instance, .data = &self});
}
