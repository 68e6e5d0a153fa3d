/* Turns what the rules report into findings: one for each position and rule, with its shortest chain. */
#include "internal.h"

#include <stdarg.h>
#include <string.h>

/* A longer chain shows this many calls and then the registration. */
enum { LONGEST_CHAIN = 100 };

static bool is_projects(tt_check *check, const tt_node *node)
{
    const tt_function *function = node ? node->body->function : NULL;
    const char *file = node ? tt_place_span(node->place).file : NULL;
    return file && (!function || function->origin == TT_FROM_PROJECT) && !tt_project_excludes(check->project, file);
}

const tt_node *tt_visible_node(tt_check *check, const tt_frame *frame)
{
    for (; frame; frame = frame->caller) {
        const tt_node *node = frame->event->node;
        if (is_projects(check, node) && !(node->body->function->flags & TT_FUNCTION_IMPLICIT))
            return node;
    }
    return NULL;
}

/* The outermost macro that is not the project's, if one wrote the node. */
static const tt_macro *foreign_macro(const tt_node *node)
{
    const tt_macro *found = NULL;
    for (const tt_macro *macro = node->place.macro; macro; macro = macro->place.macro)
        found = macro->origin == TT_FROM_PROJECT ? found : macro;
    return found;
}

const char *tt_written_name(const tt_node *node)
{
    if (foreign_macro(node))
        return foreign_macro(node)->name;
    return node->function ? node->function->name : tt_pointer_name(node->target ? node->target : node);
}

void tt_add_note(tt_check *check, tt_steps *notes, const tt_node *node, const char *format, ...)
{
    if (!is_projects(check, node))
        return;
    va_list arguments;
    va_start(arguments, format);
    const char *message = tt_vformat(check->arena, format, arguments);
    va_end(arguments);
    const tt_function *function = node->body->function;
    TT_PUSH(
        check->arena, *notes,
        (tt_step){.function = function ? function->name : "", .span = tt_place_span(node->place), .message = message});
}

static const char *with_root(tt_arena *arena, const char *message, const char *root)
{
    const char *mark = strstr(message, "{root}");
    if (!mark || !root)
        return message;
    return tt_format(arena, "%.*s%s%s", (int)(mark - message), message, root, mark + strlen("{root}"));
}

static tt_step registration_step(tt_arena *arena, const char *name, const tt_node *named, const char *slot)
{
    return (tt_step){.function = name,
                     .span = tt_place_span(named->place),
                     .message = tt_format(arena, "'%s' is registered as %s here", name, slot),
                     .registration = true};
}

static tt_step root_step(tt_arena *arena, const tt_registration *registration)
{
    const char *name = registration->function->name;
    if (!registration->named)
        return (tt_step){name, tt_place_span(registration->function->place),
                         tt_format(arena, "'%s' is named in the roots setting", name), true};
    const char *slot = tt_equal(registration->slot, "capsule") ? "a capsule's traverse function" : registration->slot;
    return registration_step(arena, name, registration->named, slot);
}

static tt_step call_step(tt_arena *arena, const tt_function *callee, const tt_node *call, tt_place place)
{
    const char *caller = call->body->function->name;
    return (tt_step){.function = caller,
                     .span = tt_place_span(place),
                     .message = tt_format(arena, "'%s' is called from '%s' here", callee->name, caller)};
}

static tt_steps chain_from_root(tt_check *check, const tt_diagnostic *diagnostic, const tt_registration *registration)
{
    tt_steps chain = {0};
    const tt_context *context = diagnostic->registration ? NULL : diagnostic->context;
    for (const tt_route *route; context && (route = tt_route_to(check, diagnostic->rule, context))->site;
         context = route->site->caller) {
        const tt_site *site = route->site;
        tt_step step = call_step(check->arena, context->function, site->node, site->judged.place);
        if (site->target != context)
            step.message = tt_format(check->arena, "%s, through '%s'", step.message, site->judged.name);
        bool cut = chain.count + 1 == LONGEST_CHAIN && route->depth > 1;
        if (cut)
            step.message = tt_format(check->arena, "%s, %zu calls below the root", step.message, route->depth - 1);
        TT_PUSH(check->arena, chain, step);
        if (cut)
            break;
    }
    TT_PUSH(check->arena, chain, root_step(check->arena, registration));
    return chain;
}

/* The calls around the diagnostic's node, and the slot of its class. */
static tt_steps chain_from_slot(tt_check *check, const tt_diagnostic *diagnostic)
{
    tt_steps chain = {0};
    const tt_frame *frame = diagnostic->trace.count ? diagnostic->trace.items[diagnostic->trace.count - 1] : NULL;
    const tt_function *function = diagnostic->node ? diagnostic->node->body->function : diagnostic->function;
    while (frame && frame->event->context->function != function)
        frame = frame->caller;
    for (; frame && frame->caller && chain.count < LONGEST_CHAIN; frame = frame->caller) {
        const tt_node *call = frame->caller->event->node;
        if (is_projects(check, call))
            TT_PUSH(check->arena, chain, call_step(check->arena, frame->event->context->function, call, call->place));
    }
    function = frame ? frame->event->context->function : function;
    const tt_class *owner = diagnostic->owner;
    tt_slot_value slot =
        owner && diagnostic->role < TT_SLOT_COUNT ? tt_class_slot(owner, diagnostic->role) : (tt_slot_value){0};
    if (slot.function && slot.function == function && is_projects(check, slot.named))
        TT_PUSH(check->arena, chain,
                registration_step(check->arena, function->name, slot.named, tt_slot_name(owner, diagnostic->role)));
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

static bool any_is_named(tt_check *check, const tt_steps *steps)
{
    TT_EACH (step, *steps)
        if (step->span.file && tt_project_names(check->project, step->span.file))
            return true;
    return false;
}

static bool touches_scope(tt_check *check, const tt_diagnostic *diagnostic)
{
    TT_EACH (site, diagnostic->sites)
        if ((*site)->target)
            TT_EACH (file, tt_behind(check, (*site)->target)->files)
                if (tt_project_names(check->project, *file))
                    return true;
    return any_is_named(check, &diagnostic->notes) || tt_in_scope(check, diagnostic->place) ||
           (diagnostic->owner && tt_class_in_scope(check, diagnostic->owner));
}

static void describe(tt_check *check, tt_diagnostic *diagnostic, const tt_route *route, tt_steps chain)
{
    const char *root = route->registration ? route->registration->function->name : NULL;
    const char *function = diagnostic->function ? diagnostic->function->name : root;
    function = function || !diagnostic->owner ? function : diagnostic->owner->identifier;
    diagnostic->finding = (tt_finding){.rule = diagnostic->rule,
                                       .message = with_root(check->arena, diagnostic->message, root),
                                       .callee = diagnostic->callee ? diagnostic->callee : "",
                                       .function = function ? function : "",
                                       .root = root,
                                       .span = tt_place_span(diagnostic->place),
                                       .chain = root ? chain_from_root(check, diagnostic, route->registration) : chain};
    add_macro_notes(check, &diagnostic->finding, diagnostic->place);
    TT_EACH (note, diagnostic->notes)
        TT_PUSH(check->arena, diagnostic->finding.notes, *note);
    diagnostic->depth = route->depth;
}

/* Fills in what the rule has left to its defaults. */
static tt_diagnostic completed(tt_check *check, tt_diagnostic diagnostic)
{
    bool placed = tt_place_span(diagnostic.place).file;
    const tt_frame *last = diagnostic.trace.count ? diagnostic.trace.items[diagnostic.trace.count - 1] : NULL;
    if (!diagnostic.node && !placed)
        diagnostic.node = tt_visible_node(check, last);
    if (!diagnostic.function && diagnostic.context)
        diagnostic.function = diagnostic.context->function;
    if (!diagnostic.function && diagnostic.node)
        diagnostic.function = diagnostic.node->body->function;
    if (!diagnostic.function && last)
        diagnostic.function = last->event->context->function;
    if (!placed && diagnostic.node)
        diagnostic.place =
            foreign_macro(diagnostic.node) ? foreign_macro(diagnostic.node)->place : diagnostic.node->place;
    else if (!placed && diagnostic.function)
        diagnostic.place = diagnostic.function->place;
    return diagnostic;
}

static tt_route route_to(tt_check *check, const tt_diagnostic *diagnostic, const tt_steps *chain)
{
    if (diagnostic->context && !diagnostic->registration)
        return *tt_route_to(check, diagnostic->rule, diagnostic->context);
    tt_route route = {.registration = diagnostic->registration, .depth = chain->count, .open = true};
    route.in_scope =
        route.registration ? tt_registration_in_scope(check, route.registration) : any_is_named(check, chain);
    TT_EACH (step, *chain)
        route.open &= step->registration || !tt_nolint_covers(check->nolint, step->span, diagnostic->rule);
    return route;
}

void tt_report(tt_check *check, const tt_diagnostic *diagnostic)
{
    tt_diagnostic made = completed(check, *diagnostic);
    tt_span span = tt_place_span(made.place);
    if (!check->settings->enabled[made.rule] || !span.file || tt_project_excludes(check->project, span.file))
        return;
    made.context = made.context && made.context->traversed ? made.context : NULL;
    tt_steps chain = made.context || made.registration ? (tt_steps){0} : chain_from_slot(check, &made);
    tt_route route = route_to(check, &made, &chain);
    if (made.context && !route.registration)
        return;

    const char *key = tt_format(check->arena, "%d:%u:%s", made.rule, span.begin, span.file);
    tt_diagnostic *kept = tt_map_get(&check->positions, key);
    if (!kept) {
        kept = TT_NEW(check->arena, tt_diagnostic);
        kept->suppressed = true;
        tt_map_set(check->arena, &check->positions, key, kept);
        TT_PUSH(check->arena, check->diagnostics, kept);
    }
    bool in_scope = route.in_scope || touches_scope(check, &made);
    if (!route.open || tt_nolint_covers(check->nolint, span, made.rule)) {
        kept->in_scope |= kept->suppressed && in_scope;
        return;
    }
    tt_sites sites = kept->sites;
    TT_EACH (site, made.sites)
        TT_PUSH(check->arena, sites, *site);
    in_scope |= kept->in_scope && !kept->suppressed;
    if (kept->suppressed || route.depth < kept->depth) {
        *kept = made;
        /* Only a slot's events last. */
        kept->trace = made.owner && made.role == TT_SLOT_COUNT ? (tt_trace){0} : made.trace;
        describe(check, kept, &route, chain);
    }
    kept->sites = sites;
    kept->in_scope = in_scope;
    kept->suppressed = false;
}

void tt_give_up(tt_check *check, const tt_diagnostic *diagnostic)
{
    tt_diagnostic note = *diagnostic;
    note.rule = TT_RULE_UNCHECKED_CODE;
    note.callee = tt_rules[diagnostic->rule].name;
    note.message = tt_format(check->arena, "%s gave up: %s", note.callee, diagnostic->message);
    if (check->settings->enabled[diagnostic->rule])
        tt_report(check, &note);
}

static int compare_diagnostics(const void *left, const void *right)
{
    return tt_finding_compare(&(*(tt_diagnostic *const *)left)->finding, &(*(tt_diagnostic *const *)right)->finding);
}

void tt_settle_diagnostics(tt_check *check)
{
    size_t kept = 0;
    TT_EACH (diagnostic, check->diagnostics) {
        check->suppressed += (*diagnostic)->in_scope && (*diagnostic)->suppressed;
        if ((*diagnostic)->in_scope && !(*diagnostic)->suppressed)
            check->diagnostics.items[kept++] = *diagnostic;
    }
    check->diagnostics.count = kept;
    TT_SORT(check->diagnostics, compare_diagnostics);
}
