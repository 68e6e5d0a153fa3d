/* Runs the rules over a program, and collects what they found. */
#include "internal.h"

/* Each looks itself at which of its rules are enabled. */
static void (*const checks[])(tt_check *) = {
    tt_check_calls,
    tt_check_duringgc_misuse,
    tt_check_cleared_type,
    tt_check_missing_type_visit,
    tt_check_missing_managed_dict,
    tt_check_ignored_result,
    tt_check_duplicate_visit,
    tt_check_weaklist_visit,
    tt_check_missing_member,
};

void tt_check_program(tt_check *check)
{
    for (size_t i = 0; i < TT_COUNT(checks); i++)
        checks[i](check);
    tt_settle_faults(check);
}

static void collect_calls(tt_result *result, tt_check *check, const tt_reach *reach)
{
    const tt_function *caller = reach->function;
    TT_EACH (site, reach->sites) {
        tt_reaches targets = tt_next_visible(check, *site);
        TT_EACH (target, targets) {
            const tt_function *callee = (*target)->function;
            TT_PUSH(
                check->arena, result->calls,
                (tt_call_edge){caller->name, callee->name, tt_place_span(caller->place), tt_place_span(callee->place)});
        }
    }
}

static void collect_undeclared(tt_result *result, tt_check *check, const tt_reach *reach)
{
    TT_EACH (site, reach->sites) {
        const tt_function *callee = (*site)->node->function;
        if (callee && callee->flags & TT_FUNCTION_IMPLICIT && tt_ends_with(callee->name, "_DuringGC"))
            TT_PUSH(check->arena, result->undeclared,
                    (tt_error){tt_place_span((*site)->node->place).file,
                               tt_format(check->arena, "'%s' is not declared", callee->name)});
    }
}

void tt_check_collect(tt_result *result, tt_check *check, const char *build)
{
    TT_EACH (registration, check->program->registrations) {
        if (!registration->reach || !tt_registration_in_scope(check, registration))
            continue;
        tt_span span = tt_place_span(registration->function->place);
        TT_PUSH(check->arena, result->roots,
                (tt_root){registration->function->name, registration->slot, span,
                          registration->named ? tt_place_span(registration->named->place) : span});
    }
    TT_EACH (reach, check->program->reaches) {
        collect_undeclared(result, check, *reach);
        const tt_route *route = tt_route_to(check, TT_RULE_REFCOUNT, *reach);
        if (route->registration && route->in_scope)
            collect_calls(result, check, *reach);
    }
    TT_EACH (fault, check->faults) {
        if (build)
            TT_PUSH(check->arena, (*fault)->finding.builds, build);
        TT_PUSH(check->arena, result->findings, (*fault)->finding);
    }
    TT_EACH (path, check->changed)
        TT_PUSH(check->arena, result->errors, (tt_error){*path, "changed while it was being checked"});
    /* Builds share most comments, so a sum would count them twice. */
    if (check->suppressed > result->suppressed)
        result->suppressed = check->suppressed;
}
