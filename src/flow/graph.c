/* Builds a context's graph of events, and takes out of it what leads only to an abort. */
#include "internal.h"

void tt_add_edge(tt_solver *solver, tt_vertex *from, tt_vertex *to)
{
    if (!from->successors.items)
        from->successors = (__typeof__(from->successors)){.items = &from->first_successor, .capacity = 1};
    TT_PUSH(solver->flow->arena, from->successors, to);
}

tt_vertex *tt_add_vertex(tt_solver *solver, tt_vertex *from)
{
    tt_vertex *vertex = TT_NEW(solver->flow->arena, tt_vertex);
    TT_PUSH(solver->arena, solver->vertices, vertex);
    if (from)
        tt_add_edge(solver, from, vertex);
    return vertex;
}

void tt_emit(tt_solver *solver, tt_store *store, tt_event event)
{
    event.context = solver->context;
    event.range = event.object && !tt_is_location(event.object) ? tt_range_of(store, event.object) : tt_any_range;
    event.nullness = tt_nullness_of(event.range);
    tt_event_vertex *added = TT_NEW(solver->flow->arena, tt_event_vertex);
    *added = (tt_event_vertex){.event = event, .vertex.event = &added->event};
    TT_PUSH(solver->arena, solver->vertices, &added->vertex);
    tt_add_edge(solver, store->vertex, &added->vertex);
    store->vertex = &added->vertex;
}

void tt_add_site(tt_solver *solver, const tt_store *store, tt_site site)
{
    site.caller = solver->context;
    TT_PUSH(solver->arena, solver->sites, (tt_placed_site){site, store->vertex});
}

/* Only a loop's edge leads to an earlier vertex, so few passes are needed. */
static void spread_ends(const tt_solver *solver)
{
    for (bool changed = true; changed;) {
        changed = false;
        for (size_t i = solver->vertices.count; i--;) {
            tt_vertex *vertex = solver->vertices.items[i];
            uint8_t before = vertex->ends;
            TT_EACH (next, vertex->successors)
                vertex->ends |= (*next)->ends;
            changed |= vertex->ends != before;
        }
    }
}

/* A release build has no assertion, so only the assertion's own code ends with it. */
static bool is_doomed(const tt_vertex *vertex, const tt_node *node)
{
    if (vertex->ends & TT_END_NORMAL)
        return false;
    return vertex->ends & TT_END_ASSERTION ? tt_is_asserted(node) : vertex->ends & TT_END_ABORT;
}

static int compare_sites(const void *left, const void *right)
{
    uint32_t first = ((const tt_placed_site *)left)->site.node->index;
    uint32_t second = ((const tt_placed_site *)right)->site.node->index;
    return (first > second) - (first < second);
}

static void list_sites(tt_solver *solver)
{
    tt_map seen = {0};
    TT_SORT(solver->sites, compare_sites);
    TT_EACH (each, solver->sites) {
        const tt_site *site = &each->site;
        const void *subject = site->judged.macro && !site->target ? (const void *)site->judged.macro : site->node;
        const void *key[] = {subject, site->target, site->judged.api, site->judged.name, site->named};
        bool *listed = tt_map_object(solver->arena, &seen, (const void *)key, sizeof key, sizeof *listed);
        if (*listed || is_doomed(each->vertex, site->node))
            continue;
        *listed = true;
        tt_site *kept = TT_NEW(solver->flow->arena, tt_site);
        *kept = *site;
        TT_PUSH(solver->flow->arena, solver->context->sites, kept);
    }
}

void tt_finish_graph(tt_solver *solver)
{
    tt_context *context = solver->context;
    spread_ends(solver);
    TT_EACH (each, solver->vertices)
        context->events.capacity += (*each)->event != NULL;
    context->events.items = TT_ARRAY(solver->flow->arena, const tt_event *, context->events.capacity);
    TT_EACH (each, solver->vertices) {
        const tt_event *event = (*each)->event;
        (*each)->index = context->summary->vertex_count++;
        (*each)->doomed = is_doomed(*each, event ? event->node : NULL);
        if (!event || (*each)->doomed)
            continue;
        TT_PUSH(solver->flow->arena, context->events, event);
        if (tt_is_visit(event) || (event->kind == TT_EVENT_CALL && event->with_visitor) ||
            (event->kind == TT_EVENT_ENTER &&
             (event->callee->visits || tt_registrations_of(solver->flow, event->callee->function).count)))
            TT_PUSH(solver->flow->arena, context->summary->visiting, event);
        context->visits |= event->kind == TT_EVENT_ENTER
                               ? event->callee->visits
                               : tt_is_visit(event) || (event->kind == TT_EVENT_CALL && event->with_visitor);
    }
    list_sites(solver);
}
