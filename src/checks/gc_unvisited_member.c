/* gc-unvisited-member: an owned reference that can be part of a cycle, and that traverse leaves out on some path.
 * traverse-missing-member is its older, blunter form: any member that clear releases and traverse never visits. */
#include "gc_dealloc.h"
#include "gc_members.h"
#include "instances.h"

/* A search for a path that succeeds without visiting one member. */
typedef struct {
    tt_check *check;
    const tt_class *cls;
    const tt_member *member;
    const tt_node *failure; /* A test of a visit's result, after whose failure the member is still visited. */
    const tt_node *exit;    /* Where a path returns after that test's success. */
} search;

static bool visits_member(const search *state, const tt_event *event)
{
    bool is_empty = event->kind == TT_EVENT_ASSUME && event->nullness == TT_ZERO;
    return (event->kind == TT_EVENT_VISIT || is_empty) && tt_member_of(state->cls, event->object) == state->member;
}

/* The state is the first test that has found a visit to fail. */
static tt_state after_failure(void *data, tt_state test, const tt_event *event, const tt_path *path)
{
    (void)path;
    search *state = data;
    if (visits_member(state, event)) {
        if (test && event->kind == TT_EVENT_VISIT)
            state->failure = (const tt_node *)(uintptr_t)test; /* NOLINT(performance-no-int-to-ptr) */
        return TT_STOP;
    }
    return tt_is_failed_visit(event) ? (uintptr_t)event->node : test;
}

/* The state says whether the last branch was the success of that test. */
static tt_state after_success(void *data, tt_state passed, const tt_event *event, const tt_path *path)
{
    (void)path;
    search *state = data;
    if (visits_member(state, event) || tt_is_failed_visit(event))
        return TT_STOP;
    if (event->kind == TT_EVENT_END && passed)
        state->exit = state->failure;
    if (event->kind != TT_EVENT_ASSUME)
        return passed;
    return tt_is_status(event->object) && (passed || event->node == state->failure);
}

/* The test that lets traverse go on to the member only if a visit has failed, or NULL. */
static const tt_node *inverted_test(tt_check *check, const tt_class *cls, const tt_member *member)
{
    const tt_context *context = tt_slot_context(check->flow, cls, TT_SLOT_TRAVERSE);
    search state = {.check = check, .cls = cls, .member = member};
    tt_follow(context, &(tt_automaton){.step = after_failure, .data = &state});
    if (state.failure)
        tt_follow(context, &(tt_automaton){.step = after_success, .data = &state});
    return state.exit;
}

/* Whether an instance of the class shows the collector something that is not known to be harmless. */
static bool may_lead_on(tt_check *check, const tt_class *cls)
{
    tt_cycle_edge edge = tt_cycle_edge_of(check, cls);
    return cls->kind == TT_CLASS_HEAP || (edge.visit && (!edge.member || edge.store));
}

/* Whether the way that it is declared or used shows what its stores do not. */
static bool is_taken_for_collected(const tt_member *member)
{
    return member->telling_use || (member->target && member->target->origin == TT_FROM_PYTHON &&
                                   tt_list_has(TT_LIST_COLLECTED_STRUCTS, member->target->name));
}

/* A tp_clear that takes a reference to an item before it drops that makes up for one that the container never had. The
 * collector must not see such a container. */
static bool has_uncounted_items(tt_check *check, const tt_class *cls, const tt_member *member)
{
    bool is_iterated = false;
    bool takes = false;
    TT_EACH (each, tt_events_below(check->flow, tt_slot_context(check->flow, cls, TT_SLOT_CLEAR))) {
        const tt_event *event = *each;
        is_iterated |= event->kind == TT_EVENT_CALL && event->arguments.count && event->function &&
                       tt_list_has(TT_LIST_ITEM_ITERATORS, event->function->name) &&
                       tt_member_of(cls, event->arguments.items[0]) == member;
        takes |= tt_event_does(event, TT_EFFECT_ACQUIRE) && !tt_term_is(event->object, TT_TERM_ADDRESS) &&
                 !tt_term_is(event->object, TT_TERM_SELF) && !tt_member_of(cls, event->object);
    }
    return is_iterated && takes;
}

/* An untraced value or a private tuple is too often made of strings, unless it is one of any number of items. A
 * Py_buffer holds a user's object. Where less is known, it counts that tp_clear takes the member for part of a cycle.
 */
static bool may_be_in_cycle(tt_check *check, const tt_class *cls, const tt_member *member, const tt_member_facts *facts)
{
    if (facts->cyclic || member->field->origin != cls->record->origin)
        return true;
    bool is_cleared = tt_release_in_slot(check->flow, cls, member, TT_SLOT_CLEAR);
    if (facts->holds == TT_HOLDS_INSTANCE)
        return may_lead_on(check, facts->instance) || (is_cleared && tt_family_has_gc(facts->instance));
    if (member->kind == TT_MEMBER_POINTER && tt_ends_with(member->name, "[]") && member->field->type->size <= 1)
        return facts->holds != TT_HOLDS_INERT;
    if (facts->holds == TT_HOLDS_UNKNOWN)
        return is_taken_for_collected(member);
    if (facts->holds == TT_HOLDS_RESULT)
        return is_cleared;
    return facts->holds == TT_HOLDS_CONTAINER && !tt_equal(facts->type, "tuple");
}

static bool needs_visit(tt_check *check, const tt_class *cls, const tt_member *member)
{
    if (!check->settings->enabled[TT_RULE_GC_UNVISITED_MEMBER] || !tt_class_is_checkable(cls) ||
        (cls->kind != TT_CLASS_MODULE && tt_class_has(cls, TT_FLAG_GC) == TT_NO) ||
        !tt_may_own(check->flow, cls, member))
        return false;
    const tt_member_facts *facts = tt_facts_of_member(check->flow, cls, member);
    return facts->ownership == TT_OWNED && may_be_in_cycle(check, cls, member, facts) &&
           !has_uncounted_items(check, cls, member);
}

/* The base's own finding covers a subclass that inherits its function or calls it, and gc-base-chain one that
 * does neither. */
static bool is_left_to_base(tt_check *check, const tt_class *cls, const tt_member *member)
{
    if (member->introducer == cls || !cls->base)
        return false;
    const tt_member *inherited = tt_class_member(cls->base, member->field);
    bool base_traverses =
        tt_class_has(cls->base, TT_FLAG_GC) == TT_YES || tt_slot_provider(cls->base, TT_SLOT_TRAVERSE);
    return inherited && base_traverses &&
           (tt_member_visited(check->flow, cls->base, inherited).done != TT_YES ||
            tt_breaks_chain(check, cls, TT_SLOT_TRAVERSE));
}

static tt_diagnostic at_traverse(const tt_class *cls, tt_rule_id rule)
{
    const tt_function *traverse = tt_class_slot(cls, TT_SLOT_TRAVERSE).function;
    return (tt_diagnostic){.rule = rule, .owner = cls, .role = TT_SLOT_TRAVERSE, .function = traverse};
}

static void report_skipped(tt_check *check, const tt_class *cls, const tt_members *members, const tt_node *test)
{
    tt_diagnostic diagnostic = at_traverse(cls, TT_RULE_GC_UNVISITED_MEMBER);
    diagnostic.message = tt_format(check->arena, "'%s' returns when a visit succeeds, and so skips %s",
                                   diagnostic.function->name, tt_member_list(check, members, "and"));
    diagnostic.function = NULL;
    diagnostic.node = test;
    diagnostic.variant = TT_UNVISITED_SKIPPED;
    tt_report_members(check, diagnostic, members);
}

static void check_condition(tt_check *check, const tt_class *cls, const tt_member *member)
{
    tt_diagnostic diagnostic = at_traverse(cls, TT_RULE_GC_UNVISITED_MEMBER);
    const tt_node *skipping = tt_skipping_test(check, cls, member, TT_SLOT_TRAVERSE);
    diagnostic.node = skipping ? skipping : tt_excluding_test(check, cls, member);
    if (!diagnostic.node || !needs_visit(check, cls, member))
        return;
    diagnostic.message =
        tt_format(check->arena,
                  skipping ? "'%s' does not visit '%s' when this test finds zero, as in a new '%s'"
                           : "'%s' does not visit '%s' when this other field is set, though a '%s' can have both",
                  diagnostic.function->name, member->name, cls->name);
    diagnostic.function = NULL;
    diagnostic.variant = TT_UNVISITED_CONDITIONAL;
    tt_members members = {0};
    TT_PUSH(check->arena, members, member);
    tt_report_members(check, diagnostic, &members);
}

static void check_class(tt_check *check, const tt_class *cls)
{
    tt_members missing = {0};
    tt_members skipped = {0};
    const tt_node *test = NULL;
    TT_EACH (each, cls->members) {
        const tt_member *member = *each;
        tt_answer visited = tt_member_visited(check->flow, cls, member).done;
        const tt_node *inverted = visited == TT_YES ? inverted_test(check, cls, member) : NULL;
        if (visited == TT_YES && !inverted)
            check_condition(check, cls, member);
        if ((visited != TT_NO && !inverted) || is_left_to_base(check, cls, member) || !needs_visit(check, cls, member))
            continue;
        test = test ? test : inverted;
        TT_PUSH(check->arena, *(inverted ? &skipped : &missing), member);
    }
    if (skipped.count)
        report_skipped(check, cls, &skipped, test);
    if (!missing.count)
        return;
    tt_diagnostic diagnostic = at_traverse(cls, TT_RULE_GC_UNVISITED_MEMBER);
    const char *names = tt_member_list(check, &missing, "or");
    if (diagnostic.function) {
        diagnostic.message = tt_format(check->arena, "'%s' does not visit %s, which '%s' owns",
                                       diagnostic.function->name, names, cls->name);
    } else {
        diagnostic.message = tt_format(check->arena, "'%s' inherits the tp_traverse of '%s', which does not visit %s",
                                       cls->name, tt_class_builtin(cls)->name, names);
        diagnostic.place = cls->place;
        diagnostic.variant = TT_UNVISITED_INHERITED;
    }
    tt_report_members(check, diagnostic, &missing);
}

/* Says which owned members traverse may or may not visit. */
static void say_unchecked(tt_check *check, const tt_class *cls, tt_rule_id rule)
{
    tt_members doubtful = {0};
    tt_diagnostic diagnostic = at_traverse(cls, rule);
    TT_EACH (member, cls->members) {
        tt_handling visited = tt_member_visited(check->flow, cls, *member);
        if (visited.done != TT_MAYBE ||
            (rule == TT_RULE_MISSING_MEMBER ? !tt_release_in_slot(check->flow, cls, *member, TT_SLOT_CLEAR)
                                            : !needs_visit(check, cls, *member)))
            continue;
        TT_PUSH(check->arena, doubtful, *member);
        diagnostic.node = diagnostic.node ? diagnostic.node : visited.node;
    }
    if (!doubtful.count)
        return;
    diagnostic.function = diagnostic.node ? NULL : diagnostic.function;
    diagnostic.message =
        tt_format(check->arena, "it cannot tell whether this visits %s", tt_member_list(check, &doubtful, "or"));
    tt_give_up(check, &diagnostic);
}

/* One of Python's traverse functions knows no member of the project's. */
static bool has_pythons_traverse(const tt_class *cls)
{
    return cls->kind != TT_CLASS_MODULE && !tt_class_is_bound(cls) && !tt_slot_provider(cls, TT_SLOT_TRAVERSE) &&
           !(cls->own_flags.some & TT_FLAG_GC) && tt_class_has(cls, TT_FLAG_GC) == TT_YES && tt_class_builtin(cls) &&
           cls->record && cls->record->origin == TT_FROM_PROJECT;
}

void tt_check_gc_unvisited_member(tt_check *check)
{
    TT_EACH (cls, check->model->classes) {
        bool traverses = tt_class_is_checkable(*cls) && tt_slot_context(check->flow, *cls, TT_SLOT_TRAVERSE);
        if (traverses || (tt_class_is_checkable(*cls) && has_pythons_traverse(*cls)))
            check_class(check, *cls);
        if (traverses && check->settings->strict)
            say_unchecked(check, *cls, TT_RULE_GC_UNVISITED_MEMBER);
    }
}

static void check_registration(tt_check *check, const tt_registration *registration, const tt_class *cls)
{
    tt_diagnostic diagnostic = {
        .rule = TT_RULE_MISSING_MEMBER, .place = registration->function->place, .registration = registration};
    TT_EACH (each, cls->members) {
        const tt_member *member = *each;
        const tt_node *release = tt_release_in_slot(check->flow, cls, member, TT_SLOT_CLEAR);
        if (!release || tt_member_visited(check->flow, cls, member).done != TT_NO || needs_visit(check, cls, member))
            continue;
        TT_PUSH(check->arena, diagnostic.members, member);
        tt_add_note(check, &diagnostic.notes, release, "'%s' releases '%s' here", release->body->function->name,
                    member->field->name);
    }
    say_unchecked(check, cls, TT_RULE_MISSING_MEMBER);
    tt_strings names = {0};
    TT_EACH (member, diagnostic.members)
        TT_PUSH(check->arena, names, (*member)->field->name);
    if (!names.count)
        return;
    diagnostic.callee = names.items[0];
    diagnostic.message = tt_format(check->arena, "'{root}' does not visit %s, which %s releases",
                                   tt_quoted_list(check, &names, "or"), tt_slot_name(cls, TT_SLOT_CLEAR));
    tt_report(check, &diagnostic);
}

void tt_check_missing_member(tt_check *check)
{
    TT_EACH (registration, check->program->registrations) {
        tt_classes classes = tt_classes_of(check->model, registration);
        TT_EACH (cls, classes)
            if (!(*cls)->partial && (*cls)->slots[TT_SLOT_TRAVERSE].function == registration->function)
                check_registration(check, registration, *cls);
    }
}
