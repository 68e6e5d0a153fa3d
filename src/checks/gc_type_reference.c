/* gc-type-reference: a deallocator does not release a heap type exactly once, after it frees the instance. */
#include "gc_dealloc.h"

enum { FREED = 1, RELEASED = 2, RECYCLED = 4 };

static bool is_type(const tt_dealloc *dealloc, const tt_term *term)
{
    return tt_term_is_own_type(term) || (term && tt_class_of_type(dealloc->check->flow, term) == dealloc->cls &&
                                         !tt_member_of(dealloc->cls, term) && dealloc->cls->kind == TT_CLASS_HEAP);
}

/* Whether the count of the type can no longer be told: it gains a reference, or goes where it cannot be followed. */
static bool loses_type(const tt_dealloc *dealloc, tt_state state, const tt_event *event)
{
    if (tt_event_does(event, TT_EFFECT_RELEASE))
        return state && !(state & RELEASED) && !is_type(dealloc, event->object) &&
               event->object->kind != TT_TERM_CONTENT && event->object->kind != TT_TERM_CONSTANT &&
               event->object->kind != TT_TERM_RESULT;
    if (event->kind == TT_EVENT_STORE || tt_event_does(event, TT_EFFECT_ACQUIRE) ||
        tt_event_does(event, TT_EFFECT_STEAL) || tt_event_does(event, TT_EFFECT_NEW_REFERENCE))
        return is_type(dealloc, event->object);
    TT_EACH (argument, event->arguments)
        if (tt_term_is_own_type(*argument) && tt_escapes(event, *argument))
            return true;
    return false;
}

static bool reads_type(const tt_dealloc *dealloc, const tt_event *event)
{
    return (tt_event_does(event, TT_EFFECT_TYPE_OF) && event->object == dealloc->self) ||
           (event->kind == TT_EVENT_LOAD && tt_term_is_own_type(event->object) &&
            tt_term_pointer(event->location) == dealloc->self);
}

static tt_state report(const tt_dealloc *dealloc, const tt_path *path, tt_type_reference_variant variant)
{
    static const struct {
        const char *before, *after, *note;
    } texts[] = {
        [TT_TYPE_NOT_RELEASED] = {"the heap type", "is not released when an instance is freed",
                                  "the instance is freed here"},
        [TT_TYPE_RELEASED_EARLY] = {"the heap type", "is released before its instance is freed",
                                    "the instance is freed here"},
        [TT_TYPE_RELEASED_TWICE] = {"the heap type", "is released twice for one instance", "the first release is here"},
        [TT_TYPE_RELEASED_STATIC] = {"the static type", "is released, though its instances do not own it", NULL},
        [TT_TYPE_READ_LATE] = {"the type of a", "is read from the freed object", "the instance is freed here"},
    };
    tt_check *check = dealloc->check;
    const tt_class *cls = dealloc->cls;
    tt_diagnostic diagnostic = {.variant = (int)variant, .callee = "Py_TYPE", .related = tt_last_change(dealloc, path)};
    diagnostic.message = tt_format(check->arena, "%s '%s' %s", texts[variant].before, cls->name, texts[variant].after);
    if (variant == TT_TYPE_RELEASED_EARLY) {
        diagnostic.node = diagnostic.related;
        diagnostic.related = tt_present_node(dealloc, path);
    }
    if (texts[variant].note)
        tt_add_note(check, &diagnostic.notes, diagnostic.related, "%s", texts[variant].note);
    if (variant != TT_TYPE_READ_LATE)
        tt_add_note(check, &diagnostic.notes, cls->nodes.definition, "'%s' is defined here", cls->name);
    tt_report_dealloc(dealloc, variant == TT_TYPE_NOT_RELEASED || diagnostic.node ? NULL : path, diagnostic);
    return TT_STOP;
}

static tt_state after_release(const tt_dealloc *dealloc, tt_state state, const tt_path *path)
{
    if (dealloc->cls->kind == TT_CLASS_STATIC)
        return report(dealloc, path, TT_TYPE_RELEASED_STATIC);
    return state & RELEASED ? report(dealloc, path, TT_TYPE_RELEASED_TWICE) : state | RELEASED;
}

/* PyObject_Init takes a new reference to the type. A free list that revives in another way may keep the old one. */
static bool is_revived_with_type(const tt_class *cls)
{
    bool found = false;
    TT_EACH (allocation, cls->allocations) {
        if ((*allocation)->effect->flags & TT_EFFECT_IN_PLACE && !(*allocation)->type)
            return false;
        found |= ((*allocation)->effect->flags & TT_EFFECT_IN_PLACE) != 0;
    }
    return found;
}

static tt_state step(const tt_dealloc *dealloc, tt_state state, const tt_event *event, const tt_path *path)
{
    tt_act act = tt_act_of(dealloc, event);
    if (act == TT_ACT_FREE || (act == TT_ACT_CHAIN && tt_chains_to_builtin(dealloc, event)))
        return (state & ~RECYCLED) == RELEASED ? report(dealloc, path, TT_TYPE_RELEASED_EARLY) : state | FREED;
    if (act == TT_ACT_STORE && is_revived_with_type(dealloc->cls))
        return state | RECYCLED;
    if (act == TT_ACT_CHAIN || act == TT_ACT_STORE || act == TT_ACT_ESCAPE || loses_type(dealloc, state, event))
        return TT_STOP;
    if (state & FREED && reads_type(dealloc, event))
        return report(dealloc, path, TT_TYPE_READ_LATE);
    if (tt_event_does(event, TT_EFFECT_RELEASE) && is_type(dealloc, event->object))
        return after_release(dealloc, state, path);
    if (event->kind == TT_EVENT_ASSUME && is_type(dealloc, event->object) && event->nullness == TT_ZERO)
        return TT_STOP;
    if (event->kind == TT_EVENT_END && state && !(state & RELEASED) && dealloc->cls->kind == TT_CLASS_HEAP &&
        !tt_releases_type_at_birth(dealloc->cls))
        return report(dealloc, path, TT_TYPE_NOT_RELEASED);
    return state;
}

static void check_one(tt_dealloc *dealloc)
{
    tt_follow_dealloc(dealloc, step);
}

void tt_check_gc_type_reference(tt_check *check)
{
    tt_each_dealloc((tt_dealloc){.check = check, .rule = TT_RULE_GC_TYPE_REFERENCE}, check_one);
}
