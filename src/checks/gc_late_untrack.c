/* gc-late-untrack: a deallocator may start a collection while the collector still tracks the dying object. */
#include "gc_dealloc.h"

enum { TRACKED, UNTRACKED };

/* Whether a branch only decides if there is anything to untrack, as in `if (is_tracked(self)) untrack(self);`. A test
 * of a pointer decides something else. */
static bool guards_untrack(const tt_dealloc *dealloc, const tt_event *branch)
{
    const tt_field *tested = tt_term_field(branch->object);
    return tt_only_guards(branch, dealloc->data) && !(tested && tt_type_is(tested->type, TT_TYPE_POINTER));
}

/* How the event lets the collector meet the object, or NULL. */
static const char *danger_of(const tt_dealloc *dealloc, const tt_event *event, tt_act act)
{
    if (tt_drops_references(dealloc, event))
        return "releases a reference";
    if (act == TT_ACT_STORE)
        return "keeps the object";
    if (act == TT_ACT_CLEAR_WEAKREFS && !(event->effect->flags & TT_EFFECT_NO_CALLBACKS))
        return "runs the callbacks of weak references";
    /* What Python does to the object itself, such as finalizing it, is an act of its own. */
    if (!tt_event_does(event, TT_EFFECT_RUN_PYTHON) ||
        (event->arguments.count && event->arguments.items[0] == dealloc->self) ||
        (event->function && (tt_list_matches(TT_LIST_EXCEPTION_SAVERS, event->function->name) ||
                             tt_list_has(TT_LIST_EXCEPTION_SETTERS, event->function->name))))
        return NULL;
    if (event->effect->flags & TT_EFFECT_BY_ALLOCATION)
        return dealloc->check->settings->min_python < 12 ? "may start a collection" : NULL;
    return "may let Python code run";
}

/* The call in the deallocator itself, before which the object must be untracked. A helper may serve other types too. */
static const tt_node *outermost_node(const tt_dealloc *dealloc, const tt_path *path)
{
    tt_trace trace = tt_path_trace(dealloc->check->arena, path);
    const tt_frame *frame = trace.items[trace.count - 1];
    while (frame->caller)
        frame = frame->caller;
    return frame->event->node;
}

/* A `void *` outside the object, or an item of a library's container that is no part of it, is most often a name or a
 * helper that the type keeps on the side. Nothing is known of it. */
static bool is_in_side_table(const tt_dealloc *dealloc, const tt_event *release, const tt_path *path)
{
    const tt_field *field = tt_term_field(release->object);
    if (field && tt_type_is(field->type, TT_TYPE_POINTER) && tt_type_is(field->type->target, TT_TYPE_VOID) &&
        tt_term_pointer(tt_term_source(release->object)) != dealloc->self)
        return true;
    tt_trace trace = tt_path_trace(dealloc->check->arena, path);
    const tt_event *entry = NULL;
    for (const tt_frame *frame = trace.items[trace.count - 1]->caller; frame && !entry; frame = frame->caller)
        entry = frame->event->context->function->origin == TT_FROM_PROJECT ? frame->event : NULL;
    const tt_function *method = entry && entry->arguments.count ? entry->function : NULL;
    if (!method || !method->record || !tt_list_matches(TT_LIST_CONTAINERS, method->record->name))
        return false;
    const tt_term *table = entry->arguments.items[0]->origin;
    return table->kind != TT_TERM_SELF && !tt_term_is_local(table);
}

static void report(const tt_dealloc *dealloc, const tt_event *event, const tt_path *path, const char *danger)
{
    tt_check *check = dealloc->check;
    const tt_event *untrack = dealloc->data;
    const tt_node *cause = tt_present_node(dealloc, path);
    const tt_node *tracked = tt_last_act(dealloc, path, TT_ACT_TRACK);
    const tt_node *node = tracked && cause ? cause : outermost_node(dealloc, path);
    tt_diagnostic diagnostic = {.variant = TT_UNTRACK_MISSING, .node = node, .callee = tt_written_name(node)};
    if (cause && cause != node)
        tt_add_note(check, &diagnostic.notes, cause, "'%s' %s here", tt_written_name(cause), danger);
    if (tracked || untrack) {
        diagnostic.variant = tracked ? TT_UNTRACK_UNDONE : TT_UNTRACK_LATE;
        diagnostic.related = tracked ? tracked : untrack->node;
        tt_add_note(check, &diagnostic.notes, diagnostic.related, "it is %s here",
                    tracked ? "tracked again" : "untracked only");
    }
    const tt_member *member = tt_member_of(dealloc->cls, event->object);
    if (member)
        tt_add_note(check, &diagnostic.notes, tt_facts_of_member(check->flow, dealloc->cls, member)->holds_node,
                    "'%s' gets its object here", member->name);
    tt_add_note(check, &diagnostic.notes, dealloc->cls->nodes.flags, "'%s' takes part in garbage collection",
                dealloc->cls->name);
    if (event->kind == TT_EVENT_STORE && node == cause)
        diagnostic.message =
            tt_format(check->arena, "a dead '%s' is kept while it is still tracked", dealloc->cls->name);
    else
        diagnostic.message = tt_format(check->arena, "'%s' %s while the dying '%s' is still tracked", diagnostic.callee,
                                       danger, dealloc->cls->name);
    tt_report_dealloc(dealloc, NULL, diagnostic);
}

static tt_state step(const tt_dealloc *dealloc, tt_state state, const tt_event *event, const tt_path *path)
{
    tt_act act = tt_act_of(dealloc, event);
    if (act == TT_ACT_UNTRACK || guards_untrack(dealloc, event))
        return UNTRACKED;
    if (act == TT_ACT_TRACK)
        return TRACKED;
    /* An object that has a reference again is no garbage. */
    if (act == TT_ACT_FREE || act == TT_ACT_CHAIN || act == TT_ACT_ESCAPE || act == TT_ACT_ACQUIRE ||
        act == TT_ACT_SET_COUNT)
        return TT_STOP;
    const char *danger = state == TRACKED ? danger_of(dealloc, event, act) : NULL;
    if (!danger || (tt_event_does(event, TT_EFFECT_RELEASE) && is_in_side_table(dealloc, event, path)))
        return state;
    if (tt_may_be_tracked(dealloc->check, dealloc->cls))
        report(dealloc, event, path, danger);
    return TT_STOP;
}

static void check_one(tt_dealloc *dealloc)
{
    if (tt_class_has(dealloc->cls, TT_FLAG_GC) != TT_YES)
        return;
    dealloc->data = tt_find_act(dealloc, TT_ACT_UNTRACK);
    tt_follow_dealloc(dealloc, step);
}

void tt_check_gc_late_untrack(tt_check *check)
{
    tt_each_dealloc((tt_dealloc){.check = check, .rule = TT_RULE_GC_LATE_UNTRACK}, check_one);
}
