/* Turns what the rules report into findings: one for each position and rule, with its shortest chain. */
#include "internal.h"

#include <string.h>

/* A longer chain shows this many calls and then the registration. */
enum { LONGEST_CHAIN = 100 };

static const char *with_root(tt_arena *arena, const char *message, const char *root)
{
    const char *mark = strstr(message, "{root}");
    if (!mark || !root)
        return message;
    return tt_format(arena, "%.*s%s%s", (int)(mark - message), message, root, mark + strlen("{root}"));
}

static tt_step registration_step(tt_arena *arena, const tt_registration *registration)
{
    const char *name = registration->function->name;
    if (!registration->named)
        return (tt_step){name, tt_place_span(registration->function->place),
                         tt_format(arena, "'%s' is named in the roots setting", name), true};
    const char *slot = tt_equal(registration->slot, "capsule") ? "a capsule's traverse function" : registration->slot;
    return (tt_step){name, tt_place_span(registration->named->place),
                     tt_format(arena, "'%s' is registered as %s here", name, slot), true};
}

static tt_steps chain_to(tt_check *check, tt_rule_id rule, const tt_reach *reach, const tt_registration *registration)
{
    tt_steps chain = {0};
    for (const tt_route *route; reach && (route = tt_route_to(check, rule, reach))->site; reach = route->site->caller) {
        const tt_site *site = route->site;
        const char *message = tt_format(check->arena, "'%s' is called from '%s' here", reach->function->name,
                                        site->caller->function->name);
        if (site->target != reach)
            message = tt_format(check->arena, "%s, through '%s'", message, site->judged.name);
        bool cut = chain.count + 1 == LONGEST_CHAIN && route->depth > 1;
        if (cut)
            message = tt_format(check->arena, "%s, %zu calls below the root", message, route->depth - 1);
        TT_PUSH(check->arena, chain,
                (tt_step){site->caller->function->name, tt_place_span(site->judged.place), message});
        if (cut)
            break;
    }
    if (registration)
        TT_PUSH(check->arena, chain, registration_step(check->arena, registration));
    return chain;
}

static void add_macro_notes(tt_check *check, tt_finding *finding, tt_place place)
{
    for (; place.macro; place = place.macro->place)
        if (place.macro->origin == TT_FROM_PROJECT && place.spelled.file)
            TT_PUSH(check->arena, finding->notes,
                    (tt_step){finding->function, place.spelled,
                              tt_format(check->arena, "expanded from the macro '%s'", place.macro->name)});
}

static bool touches_scope(tt_check *check, const tt_complaint *complaint)
{
    if (complaint->site && complaint->site->target)
        TT_EACH (file, tt_behind(check, complaint->site->target)->files)
            if (tt_project_names(check->project, *file))
                return true;
    TT_EACH (note, complaint->notes)
        if (note->span.file && tt_project_names(check->project, note->span.file))
            return true;
    return tt_in_scope(check, complaint->place);
}

static void describe(tt_check *check, tt_fault *fault, const tt_complaint *complaint, const tt_route *route)
{
    const tt_reach *reach = complaint->registration ? NULL : complaint->reach;
    const tt_function *function = complaint->reach ? complaint->reach->function : complaint->function;
    const char *root = route->registration ? route->registration->function->name : NULL;
    fault->finding = (tt_finding){.rule = complaint->rule,
                                  .message = with_root(check->arena, complaint->message, root),
                                  .callee = complaint->callee,
                                  .function = function ? function->name : root,
                                  .root = root,
                                  .span = tt_place_span(complaint->place),
                                  .chain = chain_to(check, complaint->rule, reach, route->registration),
                                  .fix = fault->finding.fix};
    add_macro_notes(check, &fault->finding, complaint->place);
    TT_EACH (note, complaint->notes)
        TT_PUSH(check->arena, fault->finding.notes, *note);
    fault->reach = complaint->reach;
    fault->node = complaint->node;
    fault->depth = route->depth;
}

tt_fault *tt_complain(tt_check *check, const tt_complaint *complaint)
{
    tt_span span = tt_place_span(complaint->place);
    if (!check->project || !check->settings->enabled[complaint->rule] || !span.file ||
        tt_project_excludes(check->project, span.file))
        return NULL;
    tt_route route = {.registration = complaint->registration, .open = true};
    if (complaint->registration)
        route.in_scope = tt_registration_in_scope(check, complaint->registration);
    else if (complaint->reach)
        route = *tt_route_to(check, complaint->rule, complaint->reach);
    if (complaint->reach && !route.registration)
        return NULL;

    const char *key = tt_format(check->arena, "%d:%u:%s", complaint->rule, span.begin, span.file);
    tt_fault *fault = tt_map_get(&check->positions, key);
    if (!fault) {
        fault = TT_NEW(check->arena, tt_fault);
        fault->suppressed = true;
        tt_map_set(check->arena, &check->positions, key, fault);
        TT_PUSH(check->arena, check->faults, fault);
    }
    bool in_scope = route.in_scope || touches_scope(check, complaint);
    if (!route.open || tt_nolint_covers(check->nolint, span, complaint->rule)) {
        fault->in_scope |= fault->suppressed && in_scope;
        return NULL;
    }
    if (fault->suppressed || route.depth < fault->depth)
        describe(check, fault, complaint, &route);
    fault->in_scope = in_scope || (fault->in_scope && !fault->suppressed);
    fault->suppressed = false;
    if (complaint->site)
        TT_PUSH(check->arena, fault->sites, complaint->site);
    return fault;
}

static int compare_faults(const void *left, const void *right)
{
    return tt_finding_compare(&(*(tt_fault *const *)left)->finding, &(*(tt_fault *const *)right)->finding);
}

void tt_settle_faults(tt_check *check)
{
    size_t kept = 0;
    TT_EACH (fault, check->faults) {
        check->suppressed += (*fault)->in_scope && (*fault)->suppressed;
        if ((*fault)->in_scope && !(*fault)->suppressed)
            check->faults.items[kept++] = *fault;
    }
    check->faults.count = kept;
    TT_SORT(check->faults, compare_faults);
}
