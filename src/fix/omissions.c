/* Finds what else runs a root that lacks a visit. A second visit is worse than none, so every doubt counts against the
 * fix. */
#include "contract.h"

typedef struct {
    tt_check *check;
    tt_rule_id rule;
    tt_omission omission;
} weighing;

/* Whether some root makes the visit, and also calls a traverse function that could be any. */
static bool any_root_calls_blindly(const weighing *self)
{
    tt_check *check = self->check;
    enum {
        UNASKED,
        NO,
        YES
    } *answer = tt_map_object(check->arena, &check->blind_calls, &self->rule, sizeof self->rule, sizeof *answer);
    for (size_t i = 0; *answer == UNASKED && i < check->program->registrations.count; i++) {
        const tt_registration *other = &check->program->registrations.items[i];
        const tt_context *context = tt_root_context(check->flow, other);
        if (context && tt_requires_visit(check, self->rule, other) == TT_YES &&
            tt_makes_visit(check, self->rule, context) &&
            (tt_visits_of(check->flow, context)->hands_over || tt_visits_of(check->flow, context)->own_base))
            *answer = YES;
    }
    *answer = *answer == YES ? YES : NO;
    return *answer == YES;
}

static bool may_have_subtypes(const tt_check *check, const tt_registration *registration)
{
    tt_classes classes = tt_classes_of(check->model, registration);
    TT_EACH (cls, classes)
        if (!(*cls)->own_flags.complete || (*cls)->own_flags.some & TT_FLAG_BASE_TYPE)
            return true;
    return !classes.count;
}

/* Python's own traverse function for a subclass makes the visit where the base type need not. */
static void weigh_root(weighing *self, const tt_registration *registration)
{
    tt_check *check = self->check;
    tt_omission *omission = &self->omission;
    const tt_context *context = tt_root_context(check->flow, registration);
    tt_answer required = tt_requires_visit(check, self->rule, registration);
    omission->shared |= required != TT_YES;
    if (required != TT_YES || any_root_calls_blindly(self))
        omission->doubtful |= required == TT_MAYBE || may_have_subtypes(check, registration);
    if (tt_makes_visit(check, self->rule, context))
        omission->visitor = registration->function;
    const tt_events *roots = &tt_visits_of(check->flow, context)->roots;
    TT_EACH (call, *roots)
        omission->doubtful |= (*call)->context == roots->items[0]->context && (*call)->node != roots->items[0]->node;
}

/* A direct call is harmless when traversal makes it for its own object. */
static bool has_odd_caller(const tt_check *check, const tt_function *root)
{
    tt_nodes uses = tt_function_uses(check->program, root);
    TT_EACH (use, uses) {
        const tt_function *caller = (*use)->body->function;
        if ((*use)->kind == TT_NODE_CALL && (!caller || !tt_contexts_of(check->flow, caller).count))
            return true;
    }
    TT_EACH (context, tt_contexts_of(check->flow, root))
        if ((*context)->arguments.count && (*context)->arguments.items[0]->kind != TT_TERM_SELF)
            return true;
    return false;
}

tt_omission tt_weigh_omission(tt_check *check, const tt_diagnostic *diagnostic)
{
    const tt_registration *registration = diagnostic->registration;
    const tt_function *root = registration->function;
    weighing self = {.check = check, .rule = diagnostic->rule, .omission.registration = registration};
    self.omission.doubtful = (!check->whole_program && root->flags & TT_FUNCTION_EXTERNAL) ||
                             has_odd_caller(check, root) ||
                             tt_visits_of(check->flow, tt_root_context(check->flow, registration))->own_base;
    tt_contexts work = {0};
    tt_map seen = {0};
    TT_EACH (context, tt_contexts_of(check->flow, root))
        TT_PUSH(check->arena, work, *context);
    for (size_t i = 0; i < work.count; i++) {
        const tt_context *context = work.items[i];
        void **mark = tt_map_slot(check->arena, &seen, &context->index, sizeof context->index);
        if (*mark)
            continue;
        *mark = check;
        TT_EACH (each, tt_registrations_of(check->flow, context->function))
            weigh_root(&self, *each);
        TT_EACH (caller, tt_callers(context))
            TT_PUSH(check->arena, work, *caller);
    }
    return self.omission;
}
