/* gc-null-visit: `visit` is called for a member that may be NULL, with no test of it. */
#include "gc_cleared.h"

typedef struct {
    tt_check *check;
    const tt_class *cls;
} search;

static const char *harm_of(const tt_event *event, const tt_term *value)
{
    return event->kind == TT_EVENT_VISIT && event->object == value ? "is given to 'visit' with no NULL test" : NULL;
}

/* Notes why the member may be NULL. False when nothing shows that. */
static bool explain(tt_steps *notes, const search *self, const tt_member *member)
{
    const tt_class *cls = self->cls;
    const tt_node *emptied = tt_facts_of_member(self->check->flow, cls, member)->emptied;
    tt_slot_value constructor = tt_class_slot(cls, TT_SLOT_NEW);
    bool generic = constructor.function
                       ? !constructor.function->body && constructor.function->declared == TT_FROM_PYTHON
                       : cls->kind == TT_CLASS_HEAP && !constructor.unknown && !cls->allocations.count &&
                             tt_class_has(cls, TT_FLAG_NO_INSTANTIATION) == TT_NO;
    if (emptied)
        tt_add_note(self->check, notes, emptied, "'%s' can be emptied here", member->name);
    else if (generic && !tt_class_is_bound(cls))
        tt_add_note(self->check, notes, constructor.named ? constructor.named : cls->nodes.definition,
                    "a new '%s' is tracked with '%s' still NULL", cls->name, member->name);
    return notes->count;
}

/* A test of another member may stand for a test of this one. So a path ends at any test, unless it finds an object
 * member NULL, as Py_VISIT may. */
static tt_state step(void *data, tt_state state, const tt_event *event, const tt_path *path)
{
    const search *self = data;
    if (event->kind == TT_EVENT_ASSUME && !tt_is_status(event->object))
        return event->nullness == TT_ZERO && tt_member_of(self->cls, event->object) ? state : TT_STOP;
    bool untested = event->kind == TT_EVENT_VISIT && event->nullness != TT_NOT_ZERO && tt_term_source(event->object);
    const tt_member *member = untested ? tt_member_of(self->cls, event->object) : NULL;
    tt_diagnostic diagnostic = {.rule = TT_RULE_GC_NULL_VISIT, .owner = self->cls, .role = TT_SLOT_TRAVERSE};
    if (!member || member->many || member->indirect || !explain(&diagnostic.notes, self, member))
        return state;
    diagnostic.trace = tt_path_trace(self->check->arena, path);
    diagnostic.callee = member->name;
    diagnostic.message =
        tt_format(self->check->arena, "'%s' is given to 'visit' with no NULL test in the tp_traverse of '%s'",
                  member->name, self->cls->name);
    TT_PUSH(self->check->arena, diagnostic.members, member);
    tt_report(self->check, &diagnostic);
    return state;
}

void tt_check_gc_null_visit(tt_check *check)
{
    TT_EACH (cls, check->model->classes) {
        if (!tt_class_is_checkable(*cls))
            continue;
        if (tt_can_be_cleared(check, *cls))
            tt_report_cleared_uses(
                check, (tt_diagnostic){.rule = TT_RULE_GC_NULL_VISIT, .owner = *cls, .role = TT_SLOT_TRAVERSE},
                harm_of);
        search self = {check, *cls};
        if ((*cls)->kind != TT_CLASS_MODULE)
            tt_follow(tt_slot_context(check->flow, *cls, TT_SLOT_TRAVERSE),
                      &(tt_automaton){.step = step, .data = &self});
    }
}
