/* Runs the rules over a program, and collects what they found. */
#include "internal.h"

/* A function that serves several rules has TT_RULE_COUNT, and always runs. */
static const struct {
    tt_rule_id rule;
    void (*run)(tt_check *check);
} checks[] = {
    {TT_RULE_COUNT, tt_check_roots},
    {TT_RULE_COUNT, tt_check_calls},
    {TT_RULE_UNCHECKED_CODE, tt_check_unchecked_code},
    {TT_RULE_DURINGGC_MISUSE, tt_check_duringgc_misuse},
    {TT_RULE_CLEARED_TYPE, tt_check_cleared_type},
    {TT_RULE_MISSING_TYPE_VISIT, tt_check_missing_type_visit},
    {TT_RULE_MISSING_MANAGED_DICT, tt_check_missing_managed_dict},
    {TT_RULE_IGNORED_RESULT, tt_check_ignored_result},
    {TT_RULE_DUPLICATE_VISIT, tt_check_duplicate_visit},
    {TT_RULE_WEAKLIST_VISIT, tt_check_weaklist_visit},
    {TT_RULE_GC_UNOWNED_VISIT, tt_check_gc_unowned_visit},
    {TT_RULE_GC_NULL_VISIT, tt_check_gc_null_visit},
    {TT_RULE_GC_UNSAFE_CLEAR, tt_check_gc_unsafe_clear},
    {TT_RULE_GC_USE_AFTER_CLEAR, tt_check_gc_use_after_clear},
    {TT_RULE_MISSING_MEMBER, tt_check_missing_member},
    {TT_RULE_GC_UNVISITED_MEMBER, tt_check_gc_unvisited_member},
    {TT_RULE_GC_NO_SUPPORT, tt_check_gc_no_support},
    {TT_RULE_GC_UNCLEARED_MEMBER, tt_check_gc_uncleared_member},
    {TT_RULE_GC_LATE_UNTRACK, tt_check_gc_late_untrack},
    {TT_RULE_GC_WEAK_REFERENCES, tt_check_gc_weak_references},
    {TT_RULE_GC_TYPE_REFERENCE, tt_check_gc_type_reference},
    {TT_RULE_GC_UNRELEASED_MEMBER, tt_check_gc_unreleased_member},
    {TT_RULE_GC_RESURRECTION, tt_check_gc_resurrection},
    {TT_RULE_GC_TRASHCAN, tt_check_gc_trashcan},
    {TT_RULE_GC_BASE_CHAIN, tt_check_gc_base_chain},
    {TT_RULE_GC_MISSING_FLAG, tt_check_gc_missing_flag},
    {TT_RULE_GC_TRACKED_EARLY, tt_check_gc_tracked_early},
    {TT_RULE_GC_ALLOCATOR_MISMATCH, tt_check_gc_allocator_mismatch},
    {TT_RULE_COUNT, tt_check_instances},
};

void tt_check_program(tt_check *check)
{
    check->flow = tt_flow_new(check->model);
    for (size_t i = 0; i < TT_COUNT(checks); i++) {
        if (checks[i].rule == TT_RULE_COUNT || check->settings->enabled[checks[i].rule])
            checks[i].run(check);
        tt_drop_entries(check->flow);
    }
    tt_settle_diagnostics(check);
}

static void collect_calls(tt_result *result, tt_check *check, const tt_context *context)
{
    const tt_function *caller = context->function;
    TT_EACH (site, context->sites) {
        tt_contexts targets = tt_next_visible(check, *site);
        TT_EACH (target, targets) {
            const tt_function *callee = (*target)->function;
            TT_PUSH(
                check->arena, result->calls,
                (tt_call_edge){caller->name, callee->name, tt_place_span(caller->place), tt_place_span(callee->place)});
        }
    }
}

static void collect_undeclared(tt_result *result, tt_check *check, const tt_context *context)
{
    TT_EACH (site, context->sites) {
        const tt_function *callee = (*site)->node->function;
        if ((*site)->judged.api && (*site)->judged.api->rule == TT_RULE_UNRESOLVED_CALL && (*site)->judged.name)
            TT_PUSH(check->arena, result->unresolved, (*site)->judged.name);
        if (callee && callee->flags & TT_FUNCTION_IMPLICIT && tt_ends_with(callee->name, "_DuringGC"))
            TT_PUSH(check->arena, result->undeclared,
                    (tt_error){tt_place_span((*site)->node->place).file,
                               tt_format(check->arena, "'%s' is not declared", callee->name)});
    }
}

void tt_check_collect(tt_result *result, tt_check *check, const char *build)
{
    TT_EACH (registration, check->program->registrations) {
        if (!registration->function->body)
            TT_PUSH(check->arena, result->unresolved, registration->function->name);
        if (!(registration->function->body || registration->function->flags & TT_FUNCTION_INVALID) ||
            !tt_registration_in_scope(check, registration))
            continue;
        tt_span span = tt_place_span(registration->function->place);
        TT_PUSH(check->arena, result->roots,
                (tt_root){registration->function->name, registration->slot, span,
                          registration->named ? tt_place_span(registration->named->place) : span});
    }
    bool wants_calls = check->project->options->call_graph;
    TT_EACH (unit, check->program->units)
        wants_calls |= (*unit)->partial; /* They tell whether its errors matter. */
    TT_EACH (context, tt_traversed_contexts(check->flow)) {
        collect_undeclared(result, check, *context);
        const tt_route *route = tt_route_to(check, TT_RULE_REFCOUNT, *context);
        if (route->registration && route->in_scope && wants_calls)
            collect_calls(result, check, *context);
    }
    TT_EACH (diagnostic, check->diagnostics) {
        if (build)
            TT_PUSH(check->arena, (*diagnostic)->finding.builds, build);
        TT_PUSH(check->arena, result->findings, (*diagnostic)->finding);
    }
    TT_EACH (error, check->errors)
        TT_PUSH(check->arena, result->errors, *error);
    tt_collect_types(result, check);
    TT_EACH (path, check->changed)
        TT_PUSH(check->arena, result->errors, (tt_error){*path, "changed while it was being checked"});
    /* Builds share most comments, so a sum would count them twice. */
    if (check->suppressed > result->suppressed)
        result->suppressed = check->suppressed;
}
