/* Finds the roots that leave out a visit which their type owes, and judges how safely it can be added. A second
 * visit is worse than none, so every doubt counts against the finding, and then against the fix. */
#include "omissions.h"

typedef struct {
    tt_check *check;
    const tt_duty *duty;
    enum { UNASKED, ABSENT, PRESENT } blind_payer;
} audit;

bool tt_may_be_self(const tt_object *object, const tt_function *root)
{
    return tt_object_is_self(object, root) || tt_object_origin(object)->kind == TT_OBJECT_UNTRACED;
}

static bool pays(const audit *state, const tt_reach *root)
{
    TT_EACH (visit, tt_visits_of(state->check->program, root)->all)
        if (state->duty->pays(visit, root->function))
            return true;
    return false;
}

/* Such a root is the one to report. */
static bool owes_too(const audit *state, const tt_function *root)
{
    tt_program *program = state->check->program;
    tt_registrations all = tt_registrations_of(program, root);
    TT_EACH (each, all)
        if (state->duty->owed(program, *each) || tt_type_kind_of(program, *each) == TT_TYPE_UNKNOWN)
            return true;
    return false;
}

static bool leaves_to_others(const audit *state, const tt_registration *registration)
{
    tt_program *program = state->check->program;
    TT_EACH (visit, tt_visits_of(program, registration->reach)->all) {
        const tt_object *object = visit->object->kind == TT_OBJECT_TYPE ? visit->object->base : visit->object;
        if (!tt_object_is_self(object, registration->function) && object->kind != TT_OBJECT_UNTRACED)
            continue;
        if (visit->kind == TT_VISIT_UNKNOWN || (visit->kind == TT_VISIT_ROOT && owes_too(state, visit->root)) ||
            (visit->kind == TT_VISIT_OWN_BASE && !tt_type_has_static_base(program, registration)))
            return true;
    }
    return false;
}

static size_t count_visits(tt_program *program, const tt_reach *root, tt_visit_kind kind)
{
    size_t count = 0;
    TT_EACH (visit, tt_visits_of(program, root)->all)
        count += visit->kind == kind && tt_may_be_self(visit->object, root->function);
    return count;
}

/* Whether some root owes the visit, makes it, and also calls a traverse function that could be any. */
static bool has_blind_payer(audit *state)
{
    tt_program *program = state->check->program;
    for (size_t i = 0; state->blind_payer == UNASKED && i < program->registrations.count; i++) {
        const tt_registration *other = &program->registrations.items[i];
        if (other->reach && state->duty->owed(program, other) && pays(state, other->reach) &&
            (count_visits(program, other->reach, TT_VISIT_UNKNOWN) ||
             count_visits(program, other->reach, TT_VISIT_OWN_BASE)))
            state->blind_payer = PRESENT;
    }
    state->blind_payer = state->blind_payer == PRESENT ? PRESENT : ABSENT;
    return state->blind_payer == PRESENT;
}

static bool may_have_subtypes(tt_program *program, const tt_registration *registration)
{
    tt_flags flags = tt_type_flags_of(program, registration);
    return !flags.complete || flags.some & TT_FLAG_BASE_TYPE;
}

/* Python's own traverse function for a subclass makes the visit where the base type does not owe it. */
static void weigh_root(tt_omission *omission, audit *state, const tt_registration *registration)
{
    tt_program *program = state->check->program;
    if (!state->duty->owed(program, registration)) {
        omission->shared = true;
        omission->doubtful |=
            tt_type_kind_of(program, registration) == TT_TYPE_UNKNOWN || may_have_subtypes(program, registration);
    } else if (has_blind_payer(state)) {
        omission->doubtful |= may_have_subtypes(program, registration);
    }
    if (pays(state, registration->reach))
        omission->visitor = registration->function;
    omission->doubtful |= count_visits(program, registration->reach, TT_VISIT_ROOT) > 1;
}

/* A direct call is harmless when traversal makes it for its own object. */
static bool has_odd_caller(tt_program *program, const tt_function *root)
{
    tt_nodes uses = tt_function_uses(program, root);
    TT_EACH (use, uses) {
        const tt_function *caller = (*use)->body->function;
        if ((*use)->kind == TT_NODE_CALL && (!caller || !tt_reaches_of(program, caller).count ||
                                             !tt_object_is_self(tt_object_of(program, tt_operand(*use, 0)), caller)))
            return true;
    }
    return false;
}

static tt_omission weigh(audit *state, const tt_registration *registration)
{
    tt_check *check = state->check;
    const tt_function *root = registration->function;
    tt_omission omission = {registration};
    omission.doubtful = (!check->whole_program && root->flags & TT_FUNCTION_EXTERNAL) ||
                        has_odd_caller(check->program, root) ||
                        count_visits(check->program, registration->reach, TT_VISIT_OWN_BASE);
    tt_reaches own = tt_reaches_of(check->program, root);
    tt_reaches work = {0};
    tt_map seen = {0};
    TT_EACH (reach, own)
        TT_PUSH(check->arena, work, *reach);
    for (size_t i = 0; i < work.count; i++) {
        const tt_reach *reach = work.items[i];
        void **mark = tt_map_slot(check->arena, &seen, &reach->index, sizeof reach->index);
        if (*mark)
            continue;
        *mark = check;
        tt_registrations all = tt_registrations_of(check->program, reach->function);
        TT_EACH (each, all)
            weigh_root(&omission, state, *each);
        tt_reaches callers = tt_callers(check->program, reach);
        TT_EACH (caller, callers)
            TT_PUSH(check->arena, work, *caller);
    }
    return omission;
}

static bool is_generated(const tt_function *root)
{
    for (const char *const *pattern = tt_list(TT_LIST_GENERATED_ROOTS); *pattern; pattern++)
        if (tt_glob(*pattern, root->name))
            return true;
    return false;
}

void tt_check_duty(tt_check *check, const tt_duty *duty)
{
    audit state = {check, duty};
    const tt_function *reported = NULL;
    TT_EACH (registration, check->program->registrations) {
        const tt_function *root = registration->function;
        if (!check->settings->enabled[duty->rule] || !registration->reach || is_generated(root) ||
            !duty->owed(check->program, registration) || pays(&state, registration->reach) ||
            leaves_to_others(&state, registration) ||
            (duty->excuse && check->project && tt_has_conditional_word(check, root, duty->excuse)))
            continue;
        tt_fault *fault = tt_complain(check, &(tt_complaint){.rule = duty->rule,
                                                             .place = root->place,
                                                             .callee = root->name,
                                                             .message = duty->message,
                                                             .registration = registration});
        /* A worker weighs it too, so that what the fix needs is lowered at once. */
        if (root == reported || (check->project && !fault))
            continue;
        reported = root;
        tt_omission omission = weigh(&state, registration);
        if (fault && !fault->finding.fix)
            duty->fix(check, fault, &omission);
    }
}
