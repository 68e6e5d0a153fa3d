/* Shows a fix the solver's events in a part of a function, and says what they may do to an object. */
#include "events.h"

#include "internal.h"

static bool is_new(tt_arena *arena, tt_map *set, const void *pointer)
{
    void **slot = tt_map_slot(arena, set, (const void *)&pointer, sizeof pointer);
    bool fresh = !*slot;
    *slot = set;
    return fresh;
}

const tt_function *tt_entered(const tt_event *event)
{
    bool calls = event->kind == TT_EVENT_ENTER || event->kind == TT_EVENT_CALL;
    return calls && event->callee ? event->callee->function : NULL;
}

static tt_span span_of(const tt_event *event, tt_span outer)
{
    bool own = event->node && event->context->function->origin == TT_FROM_PROJECT;
    return own ? tt_place_span(event->node->place) : outer;
}

/* The solver supposes a store through each address that a call is given, but Python's `void *` is only a token. */
static void show(tt_watch *watch, const tt_event *event, tt_span span)
{
    const tt_function *callee = event->kind == TT_EVENT_STORE ? event->node->function : NULL;
    const tt_type *parameter = callee && callee->declared == TT_FROM_PYTHON && tt_term_is(event->object, TT_TERM_RESULT)
                                   ? tt_parameter_type(event->node, (size_t)event->object->number - 1)
                                   : NULL;
    if (!parameter || !tt_type_is(parameter->target, TT_TYPE_VOID))
        watch->see(watch, event, span);
}

static void watch_below(tt_watch *watch, const tt_context *start, tt_span outer)
{
    tt_arena *arena = watch->draft->fixer->arena;
    TT_VEC(const tt_context *) work = {0};
    TT_PUSH(arena, work, start);
    while (work.count && !watch->draft->obstacle) {
        const tt_context *context = work.items[--work.count];
        if (!is_new(arena, &watch->seen, context))
            continue;
        if (context->incomplete)
            tt_draft_decline(watch->draft, outer, "the code that runs here is too large to follow");
        TT_EACH (event, context->events) {
            show(watch, *event, span_of(*event, outer));
            if (tt_entered(*event))
                TT_PUSH(arena, work, (*event)->callee);
        }
    }
}

void tt_watch_event(tt_watch *watch, const tt_event *event)
{
    tt_span span = span_of(event, (tt_span){0});
    show(watch, event, span);
    if (tt_entered(event))
        watch_below(watch, event->callee, span);
}

void tt_watch_context(tt_watch *watch, const tt_context *context)
{
    if (!context)
        return;
    tt_span span = tt_place_span(context->function->place);
    watch->see(watch, &(tt_event){.kind = TT_EVENT_ENTER, .context = context, .callee = context}, span);
    watch_below(watch, context, span);
}

void tt_follow_function(tt_draft *draft, const tt_function *function, tt_automaton automaton)
{
    automaton.shallow = true;
    tt_contexts contexts = tt_contexts_of(draft->fixer->check->flow, function);
    TT_EACH (context, contexts)
        if (!draft->obstacle && !tt_follow(*context, &automaton))
            tt_draft_decline(draft, tt_place_span(function->place), "this function is too large to follow");
}

typedef struct {
    tt_watch *watch;
    const tt_node *start;
} window;

static tt_state step_in_window(void *data, tt_state open, const tt_event *event, const tt_path *path)
{
    (void)path;
    const window *part = data;
    tt_watch *watch = part->watch;
    bool starts_call = event->kind == TT_EVENT_ENTER || event->kind == TT_EVENT_CALL;
    if (event->node == part->start && !(open && starts_call))
        return true;
    if (!open || (watch->ends && watch->ends(watch, event)))
        return false;
    if (!watch->skips || !watch->skips(watch, event))
        tt_watch_event(watch, event);
    return true;
}

void tt_watch_after(tt_watch *watch, const tt_node *node)
{
    window part = {.watch = watch, .start = node};
    tt_follow_function(watch->draft, node->body->function, (tt_automaton){.step = step_in_window, .data = &part});
}

tt_nodes tt_calls_up_from(tt_fixer *fixer, const tt_node *node, bool (*goes_on)(tt_fixer *, const tt_function *))
{
    tt_nodes calls = {0};
    tt_map seen = {0};
    TT_PUSH(fixer->arena, calls, (tt_node *)node);
    for (size_t i = 0; i < calls.count; i++) {
        const tt_function *function = calls.items[i]->body->function;
        if (!is_new(fixer->arena, &seen, function) || (goes_on && !goes_on(fixer, function)))
            continue;
        tt_sites sites = tt_sites_calling(fixer, function);
        TT_EACH (site, sites)
            if (is_new(fixer->arena, &seen, (*site)->node))
                TT_PUSH(fixer->arena, calls, (tt_node *)(*site)->node);
    }
    return calls;
}

bool tt_is_unknown_call(const tt_event *event)
{
    if (event->kind != TT_EVENT_CALL || event->callee)
        return false;
    const tt_api *api = event->function ? tt_function_api(event->function) : NULL;
    return api ? api->traits & TT_TRAIT_CALLS_BACK : event->opaque && !tt_calls_traverseproc(event->node);
}

bool tt_may_free(const tt_event *event)
{
    if (event->kind == TT_EVENT_EFFECT)
        return event->effect->kind == TT_EFFECT_RELEASE && event->nullness != TT_ZERO;
    tt_judgement judged = event->kind == TT_EVENT_CALL ? tt_judge(event->node) : (tt_judgement){0};
    if (!judged.api || judged.api->verdict != TT_API_UNSAFE)
        return tt_is_unknown_call(event);
    return judged.api->rule != TT_RULE_EXCEPTION && !tt_replacement_find(judged.name) &&
           !tt_has_effect(event->node, TT_EFFECT_ACQUIRE) && !tt_has_effect(event->node, TT_EFFECT_RELEASE);
}

bool tt_stores_pointer(const tt_event *event)
{
    const tt_node *written = event->kind == TT_EVENT_STORE ? tt_written(event->node) : NULL;
    return event->kind == TT_EVENT_STORE &&
           !(written && (tt_type_is(written->type, TT_TYPE_INTEGER) || tt_type_is(written->type, TT_TYPE_BOOL)));
}

void tt_vet_while_held(tt_draft *draft, const tt_function *function, uint32_t from)
{
    tt_words words = tt_words_after(draft->fixer, function, from);
    TT_EACH (word, words)
        if (tt_list_has(TT_LIST_COUNT_READERS, word->name))
            tt_draft_decline(draft, word->span, "this reads a reference count, which the fix would change");
    tt_doubt_left_out(draft, function, from);
}

bool tt_has_effect(const tt_node *node, tt_effect_kind kind)
{
    const tt_macro *macro = tt_judge(node).macro;
    if (macro)
        return tt_effect_among(tt_effects_find(&(tt_api_query){.name = macro->name, .origin = macro->origin}), kind);
    return node->kind == TT_NODE_CALL && node->function && tt_effect_among(tt_function_effects(node->function), kind);
}

const char *tt_quoted_callee(tt_arena *arena, const tt_event *event)
{
    const char *name = tt_judge(event->node).name;
    return name ? tt_format(arena, "'%s'", name) : "an unknown function";
}
