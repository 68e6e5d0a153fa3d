/* Sums up the visits below a context: what they are of, and where the visitor goes out of sight. */
#include "internal.h"

bool tt_is_visit(const tt_event *event)
{
    return event->kind == TT_EVENT_VISIT ||
           (tt_event_does(event, TT_EFFECT_VISIT_DICT) && event->with_visitor && event->object);
}

bool tt_is_failed_visit(const tt_event *event)
{
    return event->kind == TT_EVENT_ASSUME && event->nullness == TT_NOT_ZERO && tt_is_status(event->object);
}

bool tt_gives_status(const tt_event *event)
{
    return event->kind != TT_EVENT_EFFECT && tt_term_is(event->result, TT_TERM_STATUS) &&
           event->result->node == event->node;
}

bool tt_term_is_untraced(const tt_term *value)
{
    if (tt_term_is(value, TT_TERM_CONTENT))
        return tt_term_is_local(value->base);
    if (tt_term_is(value, TT_TERM_MERGED) && value->number & TT_MERGED_CONSTANTS)
        return false;
    bool open =
        tt_term_is(value, TT_TERM_UNKNOWN) || tt_term_is(value, TT_TERM_MERGED) || tt_term_is(value, TT_TERM_RESULT);
    if (!open)
        return false;
    /* What derives from a member is neither the object nor its type. */
    while (value && value->kind != TT_TERM_MEMBER)
        value = value->base;
    return !value;
}

static bool may_be_self(const tt_term *value)
{
    return tt_term_is(value, TT_TERM_SELF) || tt_term_is_untraced(value);
}

typedef TT_VEC(const tt_context *) context_list;

/* The contexts with visits that a context enters, itself first. */
static context_list visiting_below(tt_flow *flow, tt_arena *arena, const tt_context *context)
{
    uint64_t mark = ++flow->searches;
    context_list found = {0};
    TT_PUSH(arena, found, context);
    context->summary->entered_at = NULL;
    context->summary->repeated = false;
    for (size_t i = 0; i < found.count; i++) {
        TT_EACH (each, found.items[i]->summary->visiting) {
            const tt_event *event = *each;
            struct tt_summary *callee = event->kind == TT_EVENT_ENTER ? event->callee->summary : NULL;
            if (!callee)
                continue;
            callee->repeated = callee->mark == mark && (callee->repeated || callee->entered_at->node != event->node ||
                                                        callee->entered_at->context != event->context);
            if (callee->mark != mark)
                TT_PUSH(arena, found, event->callee);
            callee->entered_at = event;
            callee->mark = mark;
        }
    }
    return found;
}

static void spread_repetition(tt_arena *arena, const context_list *contexts)
{
    context_list work = {0};
    TT_EACH (context, *contexts)
        if ((*context)->summary->repeated)
            TT_PUSH(arena, work, *context);
    for (size_t i = 0; i < work.count; i++) {
        TT_EACH (event, work.items[i]->summary->visiting) {
            if ((*event)->kind == TT_EVENT_ENTER && !(*event)->callee->summary->repeated) {
                (*event)->callee->summary->repeated = true;
                TT_PUSH(arena, work, (*event)->callee);
            }
        }
    }
}

/* Whether it names the same object wherever it stands. */
/* NOLINTNEXTLINE(misc-no-recursion): as deep as a term */
static bool is_definite(const tt_term *term, const tt_context *entry)
{
    if (!term || term->kind == TT_TERM_RESULT)
        return true;
    if (term->kind == TT_TERM_PARAMETER)
        return term->variable && term->variable->function == entry->function;
    return !term->vague && term->kind != TT_TERM_MERGED && is_definite(term->base, entry) &&
           is_definite(term->index, entry);
}

tt_events tt_repeated_visits(tt_flow *flow, tt_arena *arena, const tt_context *context)
{
    context_list contexts = visiting_below(flow, arena, context);
    spread_repetition(arena, &contexts);
    tt_events repeated = {0};
    tt_map objects = {0};
    TT_EACH (each, contexts) {
        TT_EACH (visit, (*each)->summary->visiting) {
            const tt_event *event = *visit;
            if (!tt_is_visit(event) || event->object->kind == TT_TERM_CONSTANT || !is_definite(event->object, context))
                continue;
            const uint64_t key[] = {event->kind, event->object->id};
            struct {
                const tt_event *first;
                bool listed;
            } *object = tt_map_object(arena, &objects, key, sizeof key, sizeof *object);
            object->first = object->first ? object->first : event;
            bool again =
                (*each)->summary->repeated || object->first->node != event->node || object->first->context != *each;
            if (again && !object->listed)
                TT_PUSH(arena, repeated, event);
            object->listed |= again;
        }
    }
    return repeated;
}

bool tt_is_pythons_type(const tt_term *type)
{
    const tt_term *named = tt_term_is(type, TT_TERM_ADDRESS) ? type->base : tt_term_source(type);
    return tt_term_is(named, TT_TERM_VARIABLE) && named->variable->origin == TT_FROM_PYTHON;
}

static void note_hand_over(tt_visits *visits, const tt_event *event)
{
    bool untraced = false;
    TT_EACH (argument, event->arguments)
        untraced |= tt_term_is_untraced(*argument) || tt_term_is_own_type(*argument);
    if (!event->with_self && !untraced)
        return;
    if (tt_term_is(event->type, TT_TERM_SLOT) && tt_term_is_own_type(event->type->base))
        visits->own_base = true;
    else if (!tt_is_pythons_type(event->type) && (event->opaque || event->slot))
        visits->hands_over = true;
}

/* Whether a callee that gets parameters in place of arguments may be given SELF or its type under them. */
static bool loses_sight(const tt_event *call)
{
    bool direct = false;
    TT_EACH (argument, call->arguments) {
        direct |= (*argument)->kind == TT_TERM_SELF;
        if (tt_term_is_untraced(*argument) || tt_term_is_own_type(*argument))
            return true;
    }
    return call->with_self && !direct;
}

static void note_visit(tt_visits *visits, const tt_event *event)
{
    if (event->kind == TT_EVENT_EFFECT)
        visits->dict |= may_be_self(event->object);
    else if (event->object->kind == TT_TERM_TYPE)
        visits->type |= may_be_self(event->object->base);
    else
        visits->untraced |= tt_term_is_untraced(event->object);
}

/* What the code may visit without that being seen at any visit. */
static void add_guesses(tt_visits *visits, const tt_context *context)
{
    TT_EACH (each, context->events) {
        const tt_event *event = *each;
        if (event->kind == TT_EVENT_CALL && event->function &&
            tt_list_has(TT_LIST_MANAGED_DICT_GETTERS, event->function->name))
            visits->dict = true;
        bool kept = event->kind == TT_EVENT_ASSIGN || event->kind == TT_EVENT_STORE || event->kind == TT_EVENT_RETURN;
        bool listed = event->node && tt_node_is(event->node->parent, TT_NODE_ENTRY, TT_OP_NONE);
        visits->type |=
            visits->untraced && (kept || listed) && tt_term_is_own_type(event->result ? event->result : event->object);
        TT_EACH (argument, event->arguments)
            visits->type |= visits->untraced && (event->opaque || event->widened) && tt_term_is_own_type(*argument);
    }
}

const tt_visits *tt_visits_of(tt_flow *flow, const tt_context *context)
{
    if (context->summary->visits)
        return context->summary->visits;
    tt_visits *visits = context->summary->visits = TT_NEW(flow->arena, tt_visits);
    tt_arena *scratch = tt_arena_new();
    context_list contexts = visiting_below(flow, scratch, context);
    TT_EACH (each, contexts) {
        visits->hands_over |= (*each)->incomplete;
        TT_EACH (visit, (*each)->summary->visiting) {
            const tt_event *event = *visit;
            if (tt_is_visit(event))
                note_visit(visits, event);
            else if (event->kind == TT_EVENT_CALL)
                note_hand_over(visits, event);
            else if (event->widened && loses_sight(event))
                visits->hands_over = true;
            else if (event->with_self && tt_registrations_of(flow, event->callee->function).count)
                TT_PUSH(flow->arena, visits->roots, event);
        }
    }
    TT_EACH (each, contexts)
        add_guesses(visits, *each);
    tt_arena_free(scratch);
    return visits;
}
