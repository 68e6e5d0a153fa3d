/* Finds, for one rule, the shortest chain of calls from a root to each function. A NOLINT comment on a call closes
 * that way, and so may a version guard, so the chains differ from rule to rule. */
#include "internal.h"

struct tt_routes {
    tt_route *to; /* For each context. */
};

bool tt_in_scope(tt_check *check, tt_place place)
{
    for (;; place = place.macro->place) {
        if (place.spelled.file && tt_project_names(check->project, place.spelled.file) &&
            (!place.macro || place.macro->origin == TT_FROM_PROJECT))
            return true;
        if (!place.macro)
            return false;
    }
}

bool tt_registration_in_scope(tt_check *check, const tt_registration *registration)
{
    return tt_in_scope(check, registration->function->place) ||
           (registration->named && (tt_in_scope(check, registration->named->place) ||
                                    tt_project_instantiates(check->project, registration->named->body->unit->file,
                                                            tt_place_span(registration->named->place).file)));
}

bool tt_class_in_scope(tt_check *check, const tt_class *cls)
{
    return tt_in_scope(check, cls->place) ||
           tt_project_instantiates(check->project, cls->unit->file, tt_place_span(cls->place).file);
}

tt_contexts tt_next_visible(tt_check *check, tt_site *site)
{
    if (site->target && tt_is_hidden(check, site->target->function))
        return tt_behind(check, site->target)->callbacks;
    return (tt_contexts){&site->target, site->target != NULL};
}

/* A breadth-first search. It revisits a function only to pass on that a longer way to it touches a PATH. */
static void spread(tt_check *check, tt_rule_id rule, tt_route *routes, tt_contexts *work, bool open)
{
    for (size_t i = 0; i < work->count; i++) {
        const tt_route from = routes[work->items[i]->index];
        TT_EACH (site, work->items[i]->sites) {
            tt_contexts targets = tt_next_visible(check, *site);
            if (!targets.count || (open && tt_nolint_covers(check->nolint, tt_place_span((*site)->judged.place), rule)))
                continue;
            if (rule == TT_RULE_PREFER_DURINGGC && tt_is_fallback_call(check, *site))
                continue;
            bool in_scope = from.in_scope || tt_in_scope(check, (*site)->judged.place);
            /* Hidden code leads to the same functions for every call of it. */
            tt_route *hidden = targets.items != &(*site)->target ? &routes[(*site)->target->index] : NULL;
            if (hidden && hidden->depth && (hidden->open != open || hidden->in_scope || !in_scope))
                continue;
            if (hidden)
                *hidden = (tt_route){.depth = from.depth + 1, .open = open, .in_scope = in_scope};
            TT_EACH (target, targets) {
                tt_route *route = &routes[(*target)->index];
                if (route->registration && (route->open != open || route->in_scope || !in_scope))
                    continue;
                if (!route->registration)
                    *route = (tt_route){from.registration, *site, from.depth + 1, open};
                route->in_scope = in_scope;
                TT_PUSH(check->arena, *work, *target);
            }
        }
    }
}

static tt_route *find_routes(tt_check *check, tt_rule_id rule)
{
    tt_route *routes = TT_ARRAY(check->arena, tt_route, tt_traversed_contexts(check->flow).count);
    tt_contexts work = {0};
    TT_EACH (registration, check->program->registrations) {
        tt_context *root = tt_root_context(check->flow, registration);
        if (!root)
            continue;
        tt_route *route = &routes[root->index];
        if (!route->registration) {
            *route = (tt_route){.registration = registration, .open = true};
            TT_PUSH(check->arena, work, root);
        }
        route->in_scope |= tt_registration_in_scope(check, registration);
    }
    spread(check, rule, routes, &work, true);
    /* What lies only behind comments is found too, to be counted as suppressed. */
    spread(check, rule, routes, &work, false);
    return routes;
}

const tt_route *tt_route_to(tt_check *check, tt_rule_id rule, const tt_context *context)
{
    if (!check->routes[rule]) {
        check->routes[rule] = TT_NEW(check->arena, struct tt_routes);
        check->routes[rule]->to = find_routes(check, rule);
    }
    return &check->routes[rule]->to[context->index];
}
