/* gc-trashcan: the trashcan is misused, or with --strict is missing. It may put the object aside at its beginning, go
 * on after its end, and call the deallocator again later. From 3.14 its macros are empty, so they are found as text. */
#include "gc_dealloc.h"

typedef struct {
    const tt_function *function;
    tt_macro_use begin, end;
    const tt_event *untrack;
} trashcan;

enum { UNTRACKED = 1, RELEASED = 2, INSIDE = 4, AFTER = 8 };

static tt_state report(const tt_dealloc *dealloc, const tt_path *path, tt_diagnostic diagnostic)
{
    static const char *const messages[] = {
        [TT_TRASHCAN_NOT_GC] = "uses the trashcan, which needs Py_TPFLAGS_HAVE_GC",
        [TT_TRASHCAN_TRACKED] = "enters the trashcan without untracking the object",
        [TT_TRASHCAN_WRONG_NAME] = "names another function to the trashcan, which then does nothing",
        [TT_TRASHCAN_BEFORE] = "releases a reference before the trashcan, and again if the object is put aside",
        [TT_TRASHCAN_RETURN] = "returns from inside the trashcan",
        [TT_TRASHCAN_AFTER] = "goes on after the trashcan, even if the object was put aside",
    };
    const trashcan *can = dealloc->data;
    bool after = diagnostic.variant == TT_TRASHCAN_AFTER || diagnostic.variant == TT_TRASHCAN_RETURN;
    diagnostic.message = tt_format(dealloc->check->arena, "'%s' %s", can->function->name, messages[diagnostic.variant]);
    diagnostic.callee = "Py_TRASHCAN_BEGIN";
    if (path || diagnostic.node)
        TT_PUSH(dealloc->check->arena, diagnostic.notes,
                (tt_step){.function = can->function->name,
                          .span = after ? can->end.name : can->begin.name,
                          .message = after ? "the trashcan ends here" : "the trashcan begins here"});
    else
        diagnostic.place.spelled = can->begin.name;
    tt_report_dealloc(dealloc, path, diagnostic);
    return TT_STOP;
}

/* Where the event lies. What a macro of the trashcan writes, or a callee does, leaves that as it was. */
static tt_state stage_of(const trashcan *can, tt_state state, const tt_event *event)
{
    tt_span span =
        event->node && event->node->body == can->function->body ? tt_place_span(event->node->place) : (tt_span){0};
    if (span.file && span.begin >= can->end.end && state & INSIDE)
        return AFTER;
    return span.file && span.begin >= can->begin.end && span.begin < can->end.name.begin ? INSIDE : state;
}

/* A release of what a member still holds cannot be repeated. */
static bool is_final_release(const tt_dealloc *dealloc, const tt_event *event)
{
    if (!tt_event_does(event, TT_EFFECT_RELEASE) || !event->node->place.macro)
        return false;
    return tt_term_is_own_type(event->object) || (tt_member_of(dealloc->cls, event->object) &&
                                                  tt_list_has(TT_LIST_BARE_RELEASES, tt_written_name(event->node)));
}

static tt_state step(const tt_dealloc *dealloc, tt_state state, const tt_event *event, const tt_path *path)
{
    tt_act act = tt_act_of(dealloc, event);
    tt_state stage = stage_of(dealloc->data, state, event);
    if (stage == INSIDE && state < INSIDE && state != UNTRACKED) {
        bool is_gc = tt_class_has(dealloc->cls, TT_FLAG_GC) != TT_NO;
        if (state & UNTRACKED)
            return report(
                dealloc, NULL,
                (tt_diagnostic){.variant = TT_TRASHCAN_BEFORE, .node = tt_last_act(dealloc, path, TT_ACT_NONE)});
        return report(dealloc, NULL, (tt_diagnostic){.variant = is_gc ? TT_TRASHCAN_TRACKED : TT_TRASHCAN_NOT_GC});
    }
    const trashcan *can = dealloc->data;
    if (stage == INSIDE && event->kind == TT_EVENT_RETURN && event->node && event->node->body == can->function->body)
        return report(dealloc, path, (tt_diagnostic){.variant = TT_TRASHCAN_RETURN});
    if (stage == AFTER &&
        (act == TT_ACT_FREE || act == TT_ACT_CHAIN || act == TT_ACT_STORE || is_final_release(dealloc, event)))
        return report(dealloc, path, (tt_diagnostic){.variant = TT_TRASHCAN_AFTER});
    if (stage >= INSIDE)
        return stage;
    if (act == TT_ACT_UNTRACK || act == TT_ACT_ESCAPE || tt_only_guards(event, can->untrack))
        return state | UNTRACKED;
    if (event->kind == TT_EVENT_STORE && tt_term_is_zero(event->object))
        return state & ~(tt_state)RELEASED;
    return is_final_release(dealloc, event) ? state | RELEASED : state;
}

/* The macro compares its argument with the object's tp_dealloc, which may be that of a subclass. */
static bool names_another(const tt_dealloc *dealloc, const char *name)
{
    const tt_function *own = dealloc->context->function;
    const trashcan *can = dealloc->data;
    bool is_function = false;
    if (!name || tt_equal(name, own->identifier) || can->function != own)
        return false;
    TT_EACH (function, own->unit->functions)
        is_function |= tt_equal(name, (*function)->identifier);
    TT_EACH (other, dealloc->check->model->classes) {
        const tt_function *function = (*other)->slots[TT_SLOT_DEALLOC].function;
        if (function && tt_equal(name, function->identifier) && tt_class_derives(*other, dealloc->cls))
            return false;
    }
    return is_function;
}

static void check_missing(const tt_dealloc *dealloc)
{
    tt_check *check = dealloc->check;
    TT_EACH (member, dealloc->cls->members) {
        const tt_member_facts *facts = tt_facts_of_member(check->flow, dealloc->cls, *member);
        if ((facts->holds != TT_HOLDS_ANY && !(facts->holds == TT_HOLDS_INSTANCE && facts->instance == dealloc->cls)) ||
            tt_member_released(check->flow, dealloc->cls, *member).done != TT_YES)
            continue;
        tt_diagnostic diagnostic = {.variant = TT_TRASHCAN_MISSING, .callee = "Py_TRASHCAN_BEGIN"};
        diagnostic.message =
            tt_format(check->arena, "'%s' has no trashcan, so a long chain of '%s' overflows the stack",
                      dealloc->context->function->name, dealloc->cls->name);
        tt_add_note(check, &diagnostic.notes, facts->holds_node, "'%s' can hold another one", (*member)->name);
        tt_report_dealloc(dealloc, NULL, diagnostic);
        return;
    }
}

typedef struct {
    tt_strings begins, ends;
} macros;

/* The first one in the deallocator or below it. */
static trashcan find_trashcan(const tt_dealloc *dealloc, const macros *names)
{
    tt_events events = tt_events_below(dealloc->check->flow, dealloc->context);
    trashcan can = {.untrack = tt_find_act(dealloc, TT_ACT_UNTRACK)};
    TT_EACH (event, events) {
        const tt_function *function = (*event)->context->function;
        if (function == can.function || function->origin != TT_FROM_PROJECT)
            continue;
        can.function = function;
        can.end = tt_last_macro_use(dealloc->check, function, &names->ends);
        if (can.end.name.file) {
            can.begin = tt_last_macro_use(dealloc->check, function, &names->begins);
            break;
        }
    }
    return can;
}

static void check_one(tt_dealloc *rule)
{
    if (!rule->context)
        return;
    trashcan can = find_trashcan(rule, rule->data);
    tt_dealloc own = *rule;
    own.data = &can;
    const tt_dealloc *dealloc = &own;
    const tt_class *base = dealloc->cls->base;
    /* A base's trashcan does nothing when a subclass's deallocator calls it. */
    bool is_own = can.end.name.file && (can.function == dealloc->context->function || !base ||
                                        can.function != tt_class_slot(base, TT_SLOT_DEALLOC).function);
    if (is_own && names_another(dealloc, can.begin.last_argument))
        report(dealloc, NULL, (tt_diagnostic){.variant = TT_TRASHCAN_WRONG_NAME});
    else if (is_own && can.begin.name.file)
        tt_follow_dealloc(dealloc, step);
    else if (!is_own && dealloc->check->settings->strict && tt_class_has(dealloc->cls, TT_FLAG_GC) == TT_YES)
        check_missing(dealloc);
}

/* A metaclass may choose among deallocators at run time, and a trashcan can be judged without the rest of its type. */
static void check_candidates(tt_dealloc rule)
{
    TT_EACH (candidate, rule.cls->slots[TT_SLOT_DEALLOC].candidates) {
        tt_dealloc dealloc = rule;
        dealloc.context =
            tt_is_linked(rule.check->program, *candidate) ? tt_entry_context(rule.check->flow, *candidate) : NULL;
        dealloc.self = dealloc.context && dealloc.context->arguments.count ? dealloc.context->arguments.items[0] : NULL;
        check_one(&dealloc);
    }
}

void tt_check_gc_trashcan(tt_check *check)
{
    enum { AUTOMATIC_FROM = 14 };
    if (check->settings->min_python >= AUTOMATIC_FROM)
        return;
    macros names = {.begins = tt_with_wrappers(check, TT_LIST_TRASHCAN_BEGINS),
                    .ends = tt_with_wrappers(check, TT_LIST_TRASHCAN_ENDS)};
    tt_dealloc rule = {.check = check, .rule = TT_RULE_GC_TRASHCAN, .role = TT_SLOT_DEALLOC, .data = &names};
    tt_each_dealloc(rule, check_one);
    TT_EACH (cls, check->model->classes) {
        rule.cls = *cls;
        if (!rule.cls->generated && !rule.cls->partial && (rule.cls->open || rule.cls->slots[TT_SLOT_DEALLOC].unknown))
            check_candidates(rule);
    }
}
