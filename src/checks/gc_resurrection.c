/* gc-resurrection: a deallocator hands the dying object to Python, mishandles the finalizer, or spoils an exception. */
#include "gc_dealloc.h"

static tt_state report(const tt_dealloc *dealloc, const tt_path *path, tt_diagnostic diagnostic, const char *note)
{
    tt_add_note(dealloc->check, &diagnostic.notes, diagnostic.related, "%s", note);
    tt_report_dealloc(dealloc, diagnostic.node ? NULL : path, diagnostic);
    return TT_STOP;
}

static const char *present_name(const tt_dealloc *dealloc, const tt_path *path)
{
    const tt_node *node = tt_present_node(dealloc, path);
    return node ? tt_written_name(node) : "this";
}

enum { DEAD, ACQUIRED, DEAD_AGAIN };

/* A helper that serves living objects too tells them by their count. */
static bool finds_alive(const tt_dealloc *dealloc, const tt_event *event)
{
    const tt_term *count = event->kind == TT_EVENT_ASSUME && event->nullness == TT_NOT_ZERO ? event->object : NULL;
    return tt_term_is(count, TT_TERM_ACCESSOR) && count->base == dealloc->self &&
           tt_ends_with(count->name, "Py_REFCNT");
}

static tt_state step_for_count(const tt_dealloc *dealloc, tt_state state, const tt_event *event, const tt_path *path)
{
    tt_arena *arena = dealloc->check->arena;
    const char *name = dealloc->cls->name;
    tt_act act = tt_act_of(dealloc, event);
    /* One that returns instead may have meant the second call to finish the job. */
    if (state == DEAD_AGAIN && (act == TT_ACT_FREE || act == TT_ACT_CHAIN))
        return report(
            dealloc, path,
            (tt_diagnostic){.variant = TT_RESURRECTION_RELEASED,
                            .node = tt_last_change(dealloc, path),
                            .related = tt_last_act(dealloc, path, TT_ACT_ACQUIRE),
                            .message = tt_format(arena, "releasing the dying '%s' deallocates it a second time", name)},
            "its only reference is taken here");
    if (act == TT_ACT_ACQUIRE || act == TT_ACT_RELEASE)
        return state == (act == TT_ACT_ACQUIRE ? DEAD : ACQUIRED) ? state + 1 : TT_STOP;
    if (act == TT_ACT_SET_COUNT || act == TT_ACT_ESCAPE || act == TT_ACT_FREE || act == TT_ACT_CHAIN ||
        (state == DEAD && finds_alive(dealloc, event)))
        return TT_STOP;
    bool finalizes = act == TT_ACT_FINALIZE && !(event->effect->flags & TT_EFFECT_FROM_DEALLOC);
    const tt_event *exposure = finalizes ? tt_finalizer_exposure(dealloc) : NULL;
    if (state != DEAD || !(exposure || tt_exposes_self(dealloc, event)))
        return state;
    return report(dealloc, path,
                  (tt_diagnostic){.variant = TT_RESURRECTION_EXPOSED,
                                  .related = exposure ? exposure->node : NULL,
                                  .message = tt_format(arena, "'%s' hands Python a dying '%s', which has no references",
                                                       present_name(dealloc, path), name)},
                  "the finalizer passes it on here");
}

enum { TRACKED, UNTRACKED, MAYBE_ALIVE };

static bool rules_out_resurrection(const tt_event *event)
{
    const tt_term *tested = event->kind == TT_EVENT_ASSUME ? event->object : NULL;
    if (!tested || !tt_term_is(tested, TT_TERM_RESULT) || !tested->node->function ||
        !tt_effect_among(tt_function_effects(tested->node->function), TT_EFFECT_FINALIZE))
        return tested && !tt_term_is(tested, TT_TERM_CONTENT) && !tt_term_is(tested, TT_TERM_SLOT);
    /* It gives 0 or -1, and a range cannot say "not -1". */
    return event->range.high >= 0 && event->nullness != TT_NOT_ZERO;
}

static tt_state step_for_finalizer(const tt_dealloc *dealloc, tt_state state, const tt_event *event,
                                   const tt_path *path)
{
    tt_arena *arena = dealloc->check->arena;
    const char *name = dealloc->cls->name;
    tt_act act = tt_act_of(dealloc, event);
    if (state == MAYBE_ALIVE && (act == TT_ACT_FREE || act == TT_ACT_CHAIN))
        return report(
            dealloc, path,
            (tt_diagnostic){.variant = TT_FINALIZER_IGNORED,
                            .node = tt_last_change(dealloc, path),
                            .related = tt_present_node(dealloc, path),
                            .message = tt_format(arena, "a '%s' is freed even if its finalizer resurrects it", name)},
            "the object is freed here");
    if (state == MAYBE_ALIVE)
        return rules_out_resurrection(event) || act == TT_ACT_ESCAPE ? TT_STOP : state;
    if (act == TT_ACT_TRACK || act == TT_ACT_UNTRACK)
        return act == TT_ACT_TRACK ? TRACKED : UNTRACKED;
    if (act != TT_ACT_FINALIZE || !(event->effect->flags & TT_EFFECT_FROM_DEALLOC))
        return act == TT_ACT_ESCAPE ? TT_STOP : state;
    if (state == TRACKED || tt_class_has(dealloc->cls, TT_FLAG_GC) != TT_YES)
        return MAYBE_ALIVE;
    return report(
        dealloc, path,
        (tt_diagnostic){.variant = TT_FINALIZER_UNTRACKED,
                        .related = tt_last_change(dealloc, path),
                        .message = tt_format(arena, "the finalizer may resurrect a '%s' that is untracked", name)},
        "it is untracked here");
}

/* Whether the deallocator may run the finalizer, or does its work by a helper that the two share. */
static bool may_finalize(const tt_dealloc *dealloc, const tt_dealloc *finalizer)
{
    if (tt_find_act(dealloc, TT_ACT_FINALIZE) || tt_find_act(dealloc, TT_ACT_ESCAPE) ||
        (!tt_find_act(dealloc, TT_ACT_FREE) && !dealloc->cls->builtin))
        return true;
    tt_events events = tt_events_below(dealloc->check->flow, dealloc->context);
    TT_EACH (event, events) {
        const tt_function *callee = (*event)->kind == TT_EVENT_ENTER ? (*event)->callee->function : NULL;
        TT_EACH (own, finalizer->context->events)
            if (callee == finalizer->context->function ||
                ((*own)->kind == TT_EVENT_ENTER && callee == (*own)->callee->function))
                return true;
    }
    return false;
}

static void check_finalizer(const tt_dealloc *dealloc, const tt_dealloc *finalizer)
{
    const tt_class *cls = dealloc->cls;
    if (tt_finalizer_exposure(dealloc))
        tt_follow_dealloc(dealloc, step_for_finalizer);
    /* A subclass with a deallocator of its own may have no use for its base's finalizer. */
    if (tt_slot_provider(cls, TT_SLOT_FINALIZE) == cls && !may_finalize(dealloc, finalizer))
        report(dealloc, NULL,
               (tt_diagnostic){.variant = TT_FINALIZER_NOT_CALLED,
                               .callee = "PyObject_CallFinalizerFromDealloc",
                               .related = tt_class_slot(cls, TT_SLOT_FINALIZE).named,
                               .message = tt_format(dealloc->check->arena, "'%s' never calls the finalizer of '%s'",
                                                    dealloc->context->function->name, cls->name)},
               "the finalizer is registered here");
}

/* An object often dies while an exception unwinds the stack. */
static tt_state step_for_exception(const tt_dealloc *dealloc, tt_state state, const tt_event *event,
                                   const tt_path *path)
{
    if (tt_calls_listed(event, TT_LIST_EXCEPTION_SAVERS) || tt_calls_listed(event, TT_LIST_EXCEPTION_TESTS) ||
        (event->kind == TT_EVENT_CALL && event->opaque && !event->slot && event->function &&
         event->function->declared == TT_FROM_PROJECT))
        return TT_STOP;
    if (!tt_calls_listed(event, TT_LIST_OBJECT_CALLS) ||
        (dealloc->role == TT_SLOT_DEALLOC && tt_exposes_self(dealloc, event)))
        return state;
    return report(
        dealloc, path,
        (tt_diagnostic){.variant = TT_RESURRECTION_EXCEPTION,
                        .message = tt_format(dealloc->check->arena,
                                             "'%s' calls Python in the %s of '%s' without saving a pending exception",
                                             present_name(dealloc, path), tt_slot_name(dealloc->cls, dealloc->role),
                                             dealloc->cls->name)},
        "");
}

static void check_one(tt_dealloc *dealloc)
{
    tt_dealloc finalizer = tt_other_slot(dealloc, TT_SLOT_FINALIZE);
    tt_follow_dealloc(dealloc, step_for_count);
    tt_follow_dealloc(dealloc, step_for_exception);
    tt_follow_dealloc(&finalizer, step_for_exception);
    if (dealloc->context && finalizer.context)
        check_finalizer(dealloc, &finalizer);
}

void tt_check_gc_resurrection(tt_check *check)
{
    tt_each_dealloc((tt_dealloc){.check = check, .rule = TT_RULE_GC_RESURRECTION}, check_one);
}
