/* Says which roots could not be checked, so that none passes in silence. */
#include "internal.h"

static void add_error(tt_check *check, tt_span span, const char *message)
{
    tt_source *source = span.file ? tt_sources_get(check->project->sources, span.file) : NULL;
    if (source && !tt_project_excludes(check->project, span.file))
        TT_PUSH(check->arena, check->errors,
                (tt_error){.file = span.file,
                           .message = tt_format(check->arena, "line %u: %s",
                                                tt_source_position(source, span.begin).line, message)});
}

/* The plugin sees one unit, and another may have the body. */
static void check_registration(tt_check *check, const tt_registration *registration)
{
    const char *name = registration->function->name;
    if (registration->function->body || !registration->named || tt_is_allowed(check->program, name))
        return;
    bool invalid = registration->function->flags & TT_FUNCTION_INVALID; /* Its file has an error already. */
    const char *message = tt_format(check->arena, "'%s' is registered as %s, but %s", name, registration->slot,
                                    invalid ? "cannot be checked until its file parses" : "has no body to check");
    tt_span span = tt_place_span(registration->named->place);
    tt_report(check, &(tt_diagnostic){.rule = TT_RULE_UNRESOLVED_CALL,
                                      .message = message,
                                      .callee = name,
                                      .place = registration->named->place,
                                      .registration = registration});
    if (check->whole_program && !invalid && tt_registration_in_scope(check, registration) &&
        !tt_nolint_covers(check->nolint, span, TT_RULE_UNRESOLVED_CALL))
        add_error(check, span,
                  tt_format(check->arena, "%s; add its source to the run, or name it in the allow setting", message));
}

static void check_unknown_registration(tt_check *check, const tt_registration *registration)
{
    const tt_node *value = registration->named;
    const char *name = value->kind == TT_NODE_CALL ? tt_written_name(value) : tt_pointer_name(value);
    if (!tt_is_allowed(check->program, name))
        tt_report(check, &(tt_diagnostic){
                             .rule = TT_RULE_UNRESOLVED_CALL,
                             .message = tt_format(check->arena,
                                                  "'%s' gives %s a function that is not known, and so is not checked",
                                                  name, registration->slot),
                             .callee = name,
                             .node = value});
}

void tt_check_roots(tt_check *check)
{
    TT_EACH (registration, check->program->registrations)
        check_registration(check, registration);
    TT_EACH (registration, check->program->unknown_registrations)
        check_unknown_registration(check, registration);
    TT_EACH (context, tt_traversed_contexts(check->flow)) {
        const tt_route *route = (*context)->incomplete ? tt_route_to(check, TT_RULE_UNCHECKED_CODE, *context) : NULL;
        if (route && (!route->registration || route->in_scope))
            add_error(check, tt_place_span((*context)->function->place),
                      tt_format(check->arena,
                                "'%s' has more paths than the analysis follows, and was checked in part; split it, or "
                                "name it in the allow setting",
                                (*context)->function->name));
    }
}
