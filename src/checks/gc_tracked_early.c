/* gc-tracked-early: the collector can see an object that is not ready. Here are an object that is tracked twice or
 * resized while tracked, and a bound C++ object that is read before its construction; unset_fields.c has the rest. */
#include "instances.h"

enum { NOT_MADE, UNTRACKED, TRACKED };

typedef struct {
    tt_check *check;
    const tt_class *cls;
    const tt_instance *instance;
    tt_slot_role role;
    tt_terms readiness; /* The results of tests of whether the C++ object is constructed. */
} search;

static void report_tracked(const search *self, const tt_path *path, int variant)
{
    tt_check *check = self->check;
    tt_diagnostic diagnostic = {.rule = TT_RULE_GC_TRACKED_EARLY,
                                .message =
                                    tt_format(check->arena, "a '%s' is %s", self->cls->name,
                                              variant == TT_EARLY_RESIZE ? "resized while it is tracked"
                                                                         : "tracked twice, which aborts the process"),
                                .callee = self->cls->name,
                                .trace = tt_path_trace(check->arena, path),
                                .owner = self->cls,
                                .role = self->role,
                                .variant = variant};
    const tt_frame *first = diagnostic.trace.count > 1 ? diagnostic.trace.items[diagnostic.trace.count - 2] : NULL;
    diagnostic.related = first ? tt_visible_node(check, first) : NULL;
    if (diagnostic.related)
        tt_add_note(check, &diagnostic.notes, diagnostic.related, "'%s' tracks it here",
                    tt_written_name(first->event->node));
    else
        tt_add_note(check, &diagnostic.notes, tt_class_slot(self->cls, TT_SLOT_INIT).named,
                    "tp_init can be called again");
    tt_report(check, &diagnostic);
}

static tt_state step_instance(void *data, tt_state state, const tt_event *event, const tt_path *path)
{
    const search *self = data;
    const tt_instance *instance = self->instance;
    if (tt_allocates(event, instance))
        return instance->tracked == TT_YES ? TRACKED : UNTRACKED;
    if (state == NOT_MADE)
        return state;
    if (tt_finds_null(event, instance) || tt_affects(event, TT_EFFECT_IS_TRACKED, instance))
        return TT_STOP;
    if (tt_loses_sight(event, instance) || tt_event_does(event, TT_EFFECT_UNTRACK))
        return UNTRACKED;
    bool tracks = tt_affects(event, TT_EFFECT_TRACK, instance);
    /* Where paths have joined, a flag that tells their objects apart is lost. */
    if (state == TRACKED && event->object == instance->object &&
        (tracks || tt_affects(event, TT_EFFECT_RESIZE, instance)))
        report_tracked(self, path, tracks ? TT_EARLY_TWICE : TT_EARLY_RESIZE);
    return tracks && event->object == instance->object ? TRACKED : state;
}

/* Any test of the object may keep tp_init from tracking it again. */
static tt_state step_init(void *data, tt_state state, const tt_event *event, const tt_path *path)
{
    if (!event->object || event->object->origin->kind != TT_TERM_SELF)
        return state;
    if (event->kind == TT_EVENT_ASSUME && !tt_macro_named(event->node, "Py_CLEAR"))
        return TT_STOP;
    if (event->kind != TT_EVENT_EFFECT || event->object->kind != TT_TERM_SELF)
        return state;
    if (event->effect->kind == TT_EFFECT_TRACK)
        report_tracked(data, path, TT_EARLY_TWICE);
    return event->effect->kind == TT_EFFECT_UNTRACK || event->effect->kind == TT_EFFECT_IS_TRACKED ? TT_STOP : state;
}

/* Whether the term is the C++ object of the slot's instance, or is reached through it. */
static bool is_in_cxx_object(const search *self, const tt_term *term)
{
    for (; term; term = term->base) {
        if (term->kind == TT_TERM_ACCESSOR && tt_equal(term->name, "instance"))
            return term->origin->kind == TT_TERM_SELF || term->origin->kind == TT_TERM_TEMPORARY ||
                   term->origin->kind == TT_TERM_VARIABLE;
        if (term->kind == TT_TERM_MEMBER && tt_record_derives(self->cls->record, term->field->record))
            return true;
    }
    return false;
}

static bool reads_cxx_object(const search *self, const tt_event *event)
{
    if (event->kind == TT_EVENT_CALL)
        TT_EACH (argument, event->arguments)
            if (tt_term_is(*argument, TT_TERM_ADDRESS) && is_in_cxx_object(self, *argument))
                return true;
    return event->kind == TT_EVENT_LOAD && is_in_cxx_object(self, event->location);
}

static tt_state step_bound(void *data, tt_state state, const tt_event *event, const tt_path *path)
{
    search *self = data;
    tt_check *check = self->check;
    if (tt_event_does(event, TT_EFFECT_IS_READY))
        TT_PUSH(check->arena, self->readiness, event->result);
    if (event->kind == TT_EVENT_ASSUME) {
        TT_EACH (test, self->readiness)
            if (event->object == *test)
                return event->nullness == TT_ZERO ? state : TT_STOP;
        /* Any other test of the instance may be one of the library's state. */
        const tt_term *origin = event->object->origin;
        return tt_term_is(event->object, TT_TERM_TYPE) || origin->kind == TT_TERM_STATUS ? state : TT_STOP;
    }
    if (!reads_cxx_object(self, event))
        return state;
    bool nanobind = self->cls->form == TT_FORM_NANOBIND;
    tt_diagnostic diagnostic = {
        .rule = TT_RULE_GC_TRACKED_EARLY,
        .message =
            tt_format(check->arena, "%s of '%s' reads the C++ object, which may not be constructed yet; test %s first",
                      tt_slot_name(self->cls, self->role), self->cls->name,
                      nanobind ? "nb::inst_ready" : "py::detail::is_holder_constructed"),
        .callee = self->cls->name,
        .trace = tt_path_trace(check->arena, path),
        .owner = self->cls,
        .role = self->role,
        .variant = TT_EARLY_UNCONSTRUCTED};
    tt_add_note(check, &diagnostic.notes, self->cls->nodes.definition,
                "%s tracks each instance before its constructor runs", nanobind ? "nanobind" : "pybind11");
    tt_report(check, &diagnostic);
    return TT_STOP;
}

static void follow_slot(tt_check *check, const tt_class *cls, tt_slot_role role, tt_automaton automaton)
{
    search self = {.check = check, .cls = cls, .role = role};
    automaton.data = &self;
    if (cls->slots[role].store)
        tt_follow(tt_slot_context(check->flow, cls, role), &automaton);
}

void tt_check_gc_tracked_early(tt_check *check)
{
    TT_EACH (cls, check->model->classes) {
        if (!tt_class_is_checkable(*cls) || tt_class_has(*cls, TT_FLAG_GC) != TT_YES)
            continue;
        if (tt_class_is_bound(*cls)) {
            follow_slot(check, *cls, TT_SLOT_TRAVERSE, (tt_automaton){.step = step_bound});
            follow_slot(check, *cls, TT_SLOT_CLEAR, (tt_automaton){.step = step_bound});
        } else {
            if (tt_may_track(check->model, (*cls)->slots[TT_SLOT_INIT].function, 1))
                follow_slot(check, *cls, TT_SLOT_INIT, (tt_automaton){.step = step_init});
            tt_check_zeroed_fields(check, *cls);
        }
    }
}

void tt_check_readiness_of(tt_check *check, const tt_instance *instance)
{
    search self = {.check = check, .cls = instance->cls, .instance = instance, .role = TT_SLOT_COUNT};
    /* The deallocator of any type can meet a field that is not set. */
    if (instance->gc == TT_NO && instance->tracked == TT_NO)
        tt_check_unset_fields(check, instance);
    if (instance->gc != TT_YES || instance->tracked == TT_MAYBE)
        return;
    tt_follow_instance(check, TT_RULE_GC_TRACKED_EARLY, instance,
                       &(tt_automaton){.step = step_instance, .data = &self});
    tt_check_unset_fields(check, instance);
}
