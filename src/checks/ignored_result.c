/* traverse-ignored-result: a path on which a visit gives a result that is not zero, and the function returns something
 * else. A result that is stored elsewhere, or handed to a function, may still be returned later. */
#include "internal.h"

/* The state says what the result may still be, and what has been done with it. */
enum { POSITIVE = 1 << 0, NEGATIVE = 1 << 1, TESTED = 1 << 2, GATHERED = 1 << 3 };

typedef struct {
    const tt_event *call;
    bool lost;
} search;

static tt_state signs_of(tt_range range)
{
    return (range.high > 0 ? POSITIVE : 0) | (range.low < 0 ? NEGATIVE : 0);
}

static bool is_plain_local(const tt_event *event)
{
    return event->location->kind == TT_TERM_VARIABLE && event->location->variable->function == event->context->function;
}

static bool escapes(const tt_event *event, const tt_term *status)
{
    if (event->kind == TT_EVENT_STORE || (event->kind == TT_EVENT_ASSIGN && !is_plain_local(event)))
        return tt_term_mentions(event->object, status);
    if (event->kind != TT_EVENT_ENTER && !(event->kind == TT_EVENT_CALL && event->opaque))
        return false;
    TT_EACH (each, event->arguments) {
        const tt_term *local =
            (*each)->kind == TT_TERM_ADDRESS && tt_term_is_local((*each)->base) ? (*each)->origin : NULL;
        if (tt_term_mentions(*each, status) ||
            (local && (!local->variable || tt_type_is(local->variable->type, TT_TYPE_INTEGER))))
            return true;
    }
    return false;
}

static bool returns_result(const tt_event *event, tt_state state, const tt_term *status)
{
    const tt_term *value = event->object;
    /* Only the function's caller knows what a truth value means. */
    if (tt_type_is(event->context->function->type->target, TT_TYPE_BOOL))
        return state & TESTED || tt_term_mentions(value, status);
    if (tt_term_is(value, TT_TERM_CONSTANT))
        return (state & (POSITIVE | NEGATIVE)) ==
               (value->number == 1 ? POSITIVE : 0) + (value->number == -1 ? NEGATIVE : 0);
    return value && event->nullness != TT_ZERO &&
           (tt_term_mentions(value, status) || value->vague || value->origin->kind == TT_TERM_MERGED);
}

static tt_state step(void *data, tt_state state, const tt_event *event, const tt_path *path)
{
    (void)path;
    search *self = data;
    const tt_term *status = self->call->result;
    if (self->lost || escapes(event, status) || event->kind == TT_EVENT_THROW)
        return TT_STOP;
    if (event->kind == TT_EVENT_RETURN || (event->result == status && event->kind != TT_EVENT_EFFECT)) {
        self->lost =
            event->kind == TT_EVENT_RETURN ? !returns_result(event, state, status) : !(state & (TESTED | GATHERED));
        return TT_STOP;
    }
    bool about = tt_term_mentions(event->object, status) ||
                 (event->object && event->object->kind == TT_TERM_MERGED && tt_is_status(event->object));
    if (event->kind == TT_EVENT_ASSIGN && about && event->object->kind == TT_TERM_OPERATION)
        return state | GATHERED;
    if (event->kind != TT_EVENT_ASSUME || !about)
        return state;
    state &= event->object->kind == TT_TERM_OPERATION && event->nullness != TT_ZERO
                 ? state
                 : signs_of(event->range) | TESTED | GATHERED;
    return state & (POSITIVE | NEGATIVE) ? state | TESTED : TT_STOP;
}

static bool loses(const tt_event *call)
{
    const tt_node *node = call->node;
    if (!node->parent && node != node->block->condition && node != node->block->subject)
        return true;
    search self = {.call = call};
    tt_state signs = call->kind == TT_EVENT_LEAVE ? signs_of(call->range) : POSITIVE | NEGATIVE;
    tt_follow(call->context,
              &(tt_automaton){.step = step, .data = &self, .start = signs, .after = call, .shallow = true});
    return self.lost;
}

static void report(tt_check *check, const tt_event *call)
{
    const tt_node *node = call->node;
    const char *name = node->function ? node->function->name : tt_pointer_name(node->target);
    tt_report(check,
              &(tt_diagnostic){
                  .rule = TT_RULE_IGNORED_RESULT,
                  .message = tt_format(
                      check->arena, "a non-zero result of '%s' is not returned during GC traversal of '{root}'", name),
                  .callee = name,
                  .place = node->place,
                  .node = node,
                  .context = call->context});
}

void tt_check_ignored_result(tt_check *check)
{
    TT_EACH (context, tt_traversed_contexts(check->flow))
        if ((*context)->visits && !tt_is_hidden(check, (*context)->function))
            TT_EACH (event, (*context)->events)
                if (tt_gives_status(*event) && loses(*event))
                    report(check, *event);
}
