/* gc-weak-references: an object is freed with weak references to it, or they are cleared at the wrong time. */
#include "gc_dealloc.h"

enum { PENDING, CLEARED, FINALIZED_SINCE };

/* The class, among this one and the project's bases, that adds weak references. NULL if none does. */
static const tt_class *introducer_of(const tt_class *cls)
{
    while (cls && tt_class_adds_weak_list(cls) != TT_YES)
        cls = cls->base;
    return cls;
}

/* Whether a branch around the call has found NULL in a member that only a failed constructor leaves so. */
static bool finds_unfinished(const tt_dealloc *dealloc, const tt_event *event)
{
    const tt_event *clearing = dealloc->data;
    const tt_member *member = event->nullness == TT_ZERO ? tt_member_of(dealloc->cls, event->object) : NULL;
    const tt_statement *around = member && clearing ? clearing->node->statement : NULL;
    while (around && around != event->node->statement)
        around = around->parent;
    const tt_member_facts *facts = around ? tt_facts_of_member(dealloc->check->flow, dealloc->cls, member) : NULL;
    return facts && !facts->emptied && !facts->set_again;
}

/* Whether a branch has found that there are none. A managed list has no field to tell it by, so any test that the call
 * alone depends on counts, unless it is of a member or a flag of the project's. */
static bool finds_none(const tt_dealloc *dealloc, const tt_event *event)
{
    const tt_field *list = introducer_of(dealloc->cls)->weak_list;
    if (event->kind != TT_EVENT_ASSUME)
        return false;
    if (tt_term_passes(event->object, list))
        return event->nullness == TT_ZERO;
    if (finds_unfinished(dealloc, event))
        return true;
    const tt_event *clearing = dealloc->data;
    const tt_field *tested = tt_term_field(event->object);
    bool is_flag = tested && tested->origin == TT_FROM_PROJECT && !tt_type_is(tested->type, TT_TYPE_POINTER);
    return !is_flag && !tt_member_of(dealloc->cls, event->object) && tt_only_guards(event, clearing);
}

static void report(const tt_dealloc *dealloc, const tt_path *path, tt_diagnostic diagnostic)
{
    const tt_class *introducer = introducer_of(dealloc->cls);
    tt_add_note(dealloc->check, &diagnostic.notes,
                introducer->nodes.weak_list ? introducer->nodes.weak_list : introducer->nodes.flags,
                "'%s' supports weak references", introducer->name);
    diagnostic.callee = "PyObject_ClearWeakRefs";
    tt_report_dealloc(dealloc, path, diagnostic);
}

static void report_dangling(const tt_dealloc *dealloc, tt_state state, const tt_path *path)
{
    tt_check *check = dealloc->check;
    const char *name = dealloc->cls->name;
    tt_diagnostic diagnostic = {.variant = TT_WEAK_NOT_CLEARED, .related = tt_present_node(dealloc, path)};
    tt_add_note(check, &diagnostic.notes, diagnostic.related, "the object is freed here");
    diagnostic.message = tt_format(check->arena, "a '%s' is freed without clearing the weak references to it", name);
    if (state == FINALIZED_SINCE) {
        diagnostic.variant = TT_WEAK_AFTER_FINALIZER;
        diagnostic.node = tt_last_change(dealloc, path);
        diagnostic.related = ((const tt_event *)dealloc->data)->node;
        diagnostic.message =
            tt_format(check->arena, "weak references that the finalizer makes to a '%s' are never cleared", name);
        tt_add_note(check, &diagnostic.notes, diagnostic.related, "they are cleared only before it, here");
    }
    report(dealloc, NULL, diagnostic);
}

static void report_late(const tt_dealloc *dealloc, const tt_path *path)
{
    tt_diagnostic diagnostic = {.variant = TT_WEAK_LATE, .related = ((const tt_event *)dealloc->data)->node};
    diagnostic.message = tt_format(dealloc->check->arena,
                                   "a member of '%s' is released before the weak references to the object are cleared",
                                   dealloc->cls->name);
    tt_add_note(dealloc->check, &diagnostic.notes, diagnostic.related, "they are cleared here");
    report(dealloc, path, diagnostic);
}

/* A base's deallocator that is not entered may clear them, unless it is Python's and knows nothing of them. */
static bool frees(const tt_dealloc *dealloc, const tt_event *event, tt_act act)
{
    return act == TT_ACT_FREE || (act == TT_ACT_CHAIN && tt_chains_to_builtin(dealloc, event));
}

static tt_state step(const tt_dealloc *dealloc, tt_state state, const tt_event *event, const tt_path *path)
{
    tt_act act = tt_act_of(dealloc, event);
    if (act == TT_ACT_CLEAR_WEAKREFS || finds_none(dealloc, event))
        return CLEARED;
    if (act == TT_ACT_FINALIZE && state == CLEARED && dealloc->data && tt_finalizer_exposure(dealloc))
        return FINALIZED_SINCE;
    if (state != CLEARED && frees(dealloc, event, act))
        report_dangling(dealloc, state, path);
    if (act == TT_ACT_FREE || act == TT_ACT_CHAIN || act == TT_ACT_ESCAPE || act == TT_ACT_SET_COUNT)
        return TT_STOP;
    if (state == PENDING && dealloc->data && dealloc->check->settings->strict &&
        tt_member_of(dealloc->cls, event->object) && tt_drops_references(dealloc, event)) {
        report_late(dealloc, path);
        return TT_STOP;
    }
    return state;
}

/* The collector has emptied the list before tp_clear, so a call under a test of it is never made. */
static tt_state step_in_clear(const tt_dealloc *clear, tt_state state, const tt_event *event, const tt_path *path)
{
    if (event->kind == TT_EVENT_ASSUME && (finds_none(clear, event) || tt_only_guards(event, clear->data) ||
                                           tt_term_passes(event->object, introducer_of(clear->cls)->weak_list)))
        return TT_STOP;
    if (tt_act_of(clear, event) == TT_ACT_CLEAR_WEAKREFS)
        report(
            clear, path,
            (tt_diagnostic){.variant = TT_WEAK_IN_CLEAR,
                            .message = tt_format(clear->check->arena,
                                                 "weak references are cleared in tp_clear, where a '%s' is still alive",
                                                 clear->cls->name)});
    return state;
}

/* Of Python's own deallocators only the default one of heap types clears them, and only for a GC type. */
static void check_without_dealloc(const tt_dealloc *dealloc)
{
    const tt_class *cls = dealloc->cls;
    bool is_missed =
        cls->kind == TT_CLASS_STATIC || (cls->kind == TT_CLASS_HEAP && tt_class_has(cls, TT_FLAG_GC) == TT_NO);
    if (is_missed && introducer_of(cls) == cls && cls->builtin && !cls->slots[TT_SLOT_DEALLOC].store)
        report(dealloc, NULL,
               (tt_diagnostic){.variant = TT_WEAK_NO_DEALLOC,
                               .message =
                                   tt_format(dealloc->check->arena,
                                             "'%s' has no tp_dealloc to clear the weak references to it", cls->name)});
}

static void check_one(tt_dealloc *dealloc)
{
    if (!introducer_of(dealloc->cls) || tt_class_is_bound(dealloc->cls))
        return;
    if (!dealloc->context)
        check_without_dealloc(dealloc);
    dealloc->data = tt_find_act(dealloc, TT_ACT_CLEAR_WEAKREFS);
    tt_follow_dealloc(dealloc, step);
    tt_dealloc clear = tt_other_slot(dealloc, TT_SLOT_CLEAR);
    clear.data = tt_find_act(&clear, TT_ACT_CLEAR_WEAKREFS);
    if (clear.data)
        tt_follow_dealloc(&clear, step_in_clear);
}

void tt_check_gc_weak_references(tt_check *check)
{
    tt_each_dealloc((tt_dealloc){.check = check, .rule = TT_RULE_GC_WEAK_REFERENCES}, check_one);
}
