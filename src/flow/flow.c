/* The entries of the solver, and the graph of the contexts that traversal reaches. */
#include "internal.h"

/* A traverse function's `arg` is the same for every root, so that they share the contexts of their helpers. */
tt_context *tt_solve_entry(tt_flow *flow, const tt_function *function, const tt_term *self, tt_effort effort,
                           const tt_store *entry)
{
    if (!function || !function->body)
        return NULL;
    const tt_term *passed[] = {self, flow->visitor, tt_intern(flow, (tt_term){.kind = TT_TERM_PARAMETER})};
    tt_terms arguments = {.items = passed, .count = effort == TT_FOR_TRAVERSAL ? TT_COUNT(passed) : 1};
    tt_context *context = tt_context_of(flow, function, &arguments, entry);
    tt_solve(flow, context, effort);
    return context;
}

static void mark_traversed(tt_flow *flow, tt_context *context, bool is_root)
{
    if (!context || context->traversed)
        return;
    context->traversed = true;
    context->index = flow->traversed.count;
    TT_PUSH(flow->arena, flow->traversed, context);
    TT_PUSH(flow->arena, tt_facts_of(flow, context->function)->traversed, context);
    if (context->detached || is_root)
        TT_PUSH(flow->arena, flow->entries, context);
}

void *tt_kept(tt_flow *flow, tt_map *map, const void *pointer, size_t size)
{
    return tt_map_object(flow->arena, map, (const void *)&pointer, sizeof pointer, size);
}

static tt_flow *empty_flow(tt_arena *arena, const tt_model *model)
{
    tt_flow *flow = TT_NEW(arena, tt_flow);
    *flow = (tt_flow){.arena = arena, .model = model, .program = model->program, .key.arena = arena};
    flow->unknown = tt_intern(flow, (tt_term){.kind = TT_TERM_UNKNOWN});
    flow->zero = tt_constant(flow, 0);
    flow->self = tt_intern(flow, (tt_term){.kind = TT_TERM_SELF});
    flow->visitor = tt_intern(flow, (tt_term){.kind = TT_TERM_VISITOR});
    return flow;
}

tt_flow *tt_flow_beside(tt_arena *arena, const tt_flow *other)
{
    tt_flow *flow = empty_flow(arena, other->model);
    flow->entry_steps = other->entry_steps;
    return flow;
}

/* A large project has thousands of writers and slots, so each gets a smaller share. */
static void share_budget(tt_flow *flow)
{
    int64_t entries = flow->model->makers.count;
    TT_EACH (cls, flow->model->classes)
        entries += (*cls)->writers.count;
    flow->entry_steps = TT_BUDGET_ENTRY_STEPS / (1 + (entries / TT_BUDGET_ENTRIES));
    flow->slot_steps = TT_BUDGET_SLOT_STEPS / (1 + (entries / TT_BUDGET_SLOT_ENTRIES));
}

tt_flow *tt_flow_new(const tt_model *model)
{
    tt_program *program = model->program;
    tt_flow *flow = empty_flow(program->arena, model);
    share_budget(flow);
    TT_EACH (registration, program->registrations)
        TT_PUSH(flow->arena, tt_facts_of(flow, registration->function)->registrations, registration);
    TT_EACH (registration, program->registrations)
        TT_PUSH(flow->arena, flow->roots,
                tt_solve_entry(flow, registration->function, flow->self, TT_FOR_TRAVERSAL, &(tt_store){0}));
    TT_EACH (root, flow->roots)
        mark_traversed(flow, *root, true);
    for (size_t i = 0; i < flow->traversed.count; i++) {
        tt_context *caller = flow->traversed.items[i];
        TT_EACH (site, caller->sites) {
            tt_contexts *callers = (*site)->target ? &(*site)->target->summary->callers : NULL;
            mark_traversed(flow, (*site)->target, false);
            if (callers && (!callers->count || callers->items[callers->count - 1] != caller))
                TT_PUSH(flow->arena, *callers, caller);
        }
    }
    return flow;
}

tt_context *tt_root_context(const tt_flow *flow, const tt_registration *registration)
{
    return flow->roots.items[registration - flow->program->registrations.items];
}

tt_registrations tt_registrations_of(const tt_flow *flow, const tt_function *function)
{
    const tt_function_facts *facts = tt_map_find(&flow->functions, (const void *)&function, sizeof(void *));
    return facts ? facts->registrations : (tt_registrations){0};
}

tt_contexts tt_entries(const tt_flow *flow)
{
    return flow->entries;
}

tt_contexts tt_traversed_contexts(const tt_flow *flow)
{
    return flow->traversed;
}

tt_contexts tt_contexts_of(const tt_flow *flow, const tt_function *function)
{
    const tt_function_facts *facts = tt_map_find(&flow->functions, (const void *)&function, sizeof(void *));
    return facts ? facts->traversed : (tt_contexts){0};
}

tt_contexts tt_callers(const tt_context *context)
{
    return context->summary->callers;
}

static tt_context *slot_context(tt_flow *flow, const tt_class *cls, tt_slot_role role, const tt_store *entry)
{
    tt_slot_value slot = tt_class_slot(cls, role);
    bool of_instance = role != TT_SLOT_NEW && role != TT_SLOT_ALLOC;
    const tt_term *self = of_instance ? tt_intern(flow, (tt_term){.kind = TT_TERM_SELF, .owner = cls}) : NULL;
    bool linked = slot.function && !slot.unknown && tt_is_linked(flow->program, slot.function);
    tt_effort effort = role == TT_SLOT_NEW || role == TT_SLOT_INIT ? TT_FOR_ENTRY : TT_FOR_SLOT;
    effort = role == TT_SLOT_TRAVERSE ? TT_FOR_TRAVERSAL : effort;
    return linked ? tt_solve_entry(flow, slot.function, self, effort, entry) : NULL;
}

tt_context *tt_slot_context(tt_flow *flow, const tt_class *cls, tt_slot_role role)
{
    return slot_context(flow, cls, role, &(tt_store){0});
}

/* Of several exits, that which has changed the most counts. */
tt_context *tt_cleared_context(tt_flow *flow, const tt_class *cls, tt_slot_role role)
{
    const tt_context *clear = tt_slot_context(flow, cls, TT_SLOT_CLEAR);
    const tt_exit *done = NULL;
    for (size_t i = 0; clear && i < clear->summary->exits.count; i++) {
        const tt_exit *exit = &clear->summary->exits.items[i];
        if (!exit->thrown && (!done || exit->store->bindings.count > done->store->bindings.count))
            done = exit;
    }
    if (!done)
        return NULL;
    tt_store *entry = tt_store_copy(flow->arena, done->store);
    TT_KEEP(binding, entry->bindings, !tt_term_is_local(binding->location));
    TT_KEEP(fact, entry->facts, !tt_is_status(fact->term));
    return slot_context(flow, cls, role, entry);
}

tt_context *tt_call_context(tt_flow *flow, const tt_function *function, const tt_node *call)
{
    tt_terms arguments = {0};
    TT_EACH (operand, call->operands) {
        bool known = *operand && (*operand)->flags & TT_NODE_KNOWN;
        TT_PUSH(flow->arena, arguments,
                known ? tt_constant(flow, tt_convert((*operand)->value, tt_converted_type(*operand))) : NULL);
    }
    tt_context *context = tt_context_of(flow, function, &arguments, &(tt_store){0});
    tt_solve(flow, context, TT_FOR_ENTRY);
    return context;
}

/* Finds the contexts that lead to a wanted event first, so that the search from each entry stays among those. */
tt_found_events tt_find_events(tt_flow *flow, tt_arena *arena, bool (*wanted)(void *data, const tt_event *event),
                               void *data)
{
    tt_events *own = TT_ARRAY(arena, tt_events, flow->traversed.count);
    size_t *seen = TT_ARRAY(arena, size_t, flow->traversed.count); /* Zero for a context that leads to none. */
    tt_contexts work = {0};
    TT_EACH (context, flow->traversed) {
        TT_EACH (event, (*context)->events)
            if (wanted(data, *event))
                TT_PUSH(arena, own[(*context)->index], *event);
        if (own[(*context)->index].count)
            TT_PUSH(arena, work, *context);
    }
    while (work.count) {
        const tt_context *context = work.items[--work.count];
        for (size_t i = 0; !seen[context->index] && i < context->summary->callers.count; i++)
            TT_PUSH(arena, work, context->summary->callers.items[i]);
        seen[context->index] = 1;
    }
    tt_found_events found = {0};
    TT_EACH (entry, flow->entries) {
        size_t mark = (*entry)->index + 2;
        TT_PUSH(arena, work, *entry);
        while (work.count) {
            const tt_context *context = work.items[--work.count];
            if (!seen[context->index] || seen[context->index] == mark)
                continue;
            seen[context->index] = mark;
            TT_EACH (event, own[context->index])
                TT_PUSH(arena, found, (tt_found_event){*entry, *event});
            TT_EACH (site, context->sites)
                if ((*site)->target && (*site)->target->function->body)
                    TT_PUSH(arena, work, (*site)->target);
        }
    }
    return found;
}

tt_events tt_events_below(tt_flow *flow, const tt_context *context)
{
    if (!context || context->summary->below.count)
        return context ? context->summary->below : (tt_events){0};
    uint64_t mark = ++flow->searches;
    tt_arena *scratch = tt_arena_new();
    TT_VEC(const tt_context *) work = {0};
    TT_PUSH(scratch, work, context);
    tt_events *all = &context->summary->below;
    for (size_t i = 0; i < work.count; i++) {
        all->capacity += work.items[i]->events.count;
        TT_EACH (event, work.items[i]->events) {
            if ((*event)->kind == TT_EVENT_ENTER && (*event)->callee->summary->mark != mark) {
                (*event)->callee->summary->mark = mark;
                TT_PUSH(scratch, work, (*event)->callee);
            }
        }
    }
    all->items = TT_ARRAY(context->summary->arena, const tt_event *, all->capacity);
    TT_EACH (each, work)
        TT_EACH (event, (*each)->events)
            all->items[all->count++] = *event;
    tt_arena_free(scratch);
    return *all;
}
