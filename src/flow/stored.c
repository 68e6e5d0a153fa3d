/* Follows one stored value along the paths of a function: which tests of its type it passes, and whether the store gets
 * a reference of its own. */
#include "internal.h"
#include "members.h"

typedef struct {
    const tt_scope *scope;
    const tt_event *store;
    tt_held source; /* What the value is before any test of its type. */
    TT_VEC(tt_held) tests;
    tt_stored found;
    bool reached;
} value_trace;

typedef union {
    struct {
        int8_t references; /* Those that the function has taken and not given up. */
        bool stored, taken, lost;
        uint8_t test; /* The last test that it passed, plus one. */
    } is;
    tt_state bits;
} value_state;

enum { MOST_REFERENCES = 3, MOST_TESTS = 8 };

static int references_gained(const tt_event *event, const tt_term *value)
{
    if (event->kind == TT_EVENT_STORE || event->kind == TT_EVENT_END)
        return -(event->object == value);
    if (event->kind != TT_EVENT_EFFECT)
        return 0;
    tt_effect_kind kind = event->effect->kind;
    if (kind == TT_EFFECT_ALLOCATE)
        return event->result == value;
    if (event->object != value)
        return 0;
    return (kind == TT_EFFECT_ACQUIRE || kind == TT_EFFECT_NEW_REFERENCE) -
           (kind == TT_EFFECT_RELEASE || kind == TT_EFFECT_STEAL);
}

static uint8_t test_number(value_trace *trace, tt_held tested)
{
    size_t at = 0;
    while (at < trace->tests.count &&
           (trace->tests.items[at].holds != tested.holds || trace->tests.items[at].instance != tested.instance ||
            !tt_equal(trace->tests.items[at].type, tested.type)))
        at++;
    if (at == trace->tests.count && at < MOST_TESTS)
        TT_PUSH(trace->scope->arena, trace->tests, tested);
    return at < MOST_TESTS ? (uint8_t)(at + 1) : 0;
}

/* A type may be tested after the store, as when PyArg_Parse writes straight into the member. */
static void end_path(value_trace *trace, value_state state, const tt_event *end)
{
    bool fails = tt_term_is(end->object, TT_TERM_CONSTANT) &&
                 (end->object->number < 0 ||
                  (!end->object->number && tt_type_is(end->context->function->type->target, TT_TYPE_POINTER)));
    if (!state.is.stored || fails)
        return;
    trace->reached = true;
    trace->found.held =
        tt_held_either(trace->found.held, state.is.test ? trace->tests.items[state.is.test - 1] : trace->source);
    trace->found.owned |= state.is.taken && state.is.references >= 0;
    /* One reference does not serve two members. Which of them has it, the releases tell. */
    trace->found.borrowed |= (!state.is.taken || state.is.references < 0) && !state.is.lost;
    trace->found.doubtful |= (!state.is.taken || state.is.references < 0) && state.is.lost;
}

static tt_state follow_value(void *data, tt_state bits, const tt_event *event, const tt_path *path)
{
    (void)path;
    value_trace *trace = data;
    const tt_term *value = trace->store->object;
    value_state state = {.bits = bits};
    tt_held tested;
    if (event->kind == TT_EVENT_ASSUME && event->object == value && event->nullness == TT_ZERO)
        return TT_STOP;
    if (trace->source.holds >= TT_HOLDS_UNKNOWN && tt_held_after_test(&tested, trace->scope, event, value) &&
        (tested.holds != TT_HOLDS_ANY || trace->source.holds == TT_HOLDS_ANY))
        state.is.test = test_number(trace, tested);
    int gained = references_gained(event, value);
    if (state.is.references + gained >= -MOST_REFERENCES && state.is.references + gained <= MOST_REFERENCES)
        state.is.references = (int8_t)(state.is.references + gained);
    state.is.taken |= gained > 0;
    state.is.stored |= event->kind == trace->store->kind && event->node == trace->store->node &&
                       (event->kind == TT_EVENT_CALL || event->object == value);
    /* An "O&" converter may give a reference or not. */
    state.is.lost |= event->kind == TT_EVENT_CALL && value->node == event->node && value->number > 1 &&
                     tt_is_callable(tt_operand(event->node, (size_t)value->number - 2));
    if (event->kind == TT_EVENT_CALL && event->opaque) {
        state.is.lost |= event->result == value || value->node == event->node;
        TT_EACH (argument, event->arguments)
            state.is.lost |= *argument == value;
    }
    if (event->kind == TT_EVENT_END)
        end_path(trace, state, event);
    return state.bits;
}

bool tt_is_tested(const tt_scope *scope, const tt_term *value)
{
    tt_held tested;
    TT_EACH (event, scope->events)
        if (tt_held_after_test(&tested, scope, *event, value) && tested.holds != TT_HOLDS_ANY)
            return true;
    return false;
}

/* Paths are followed only where they can change an answer. */
tt_stored tt_trace_store(const tt_scope *scope, const tt_event *store, bool is_owned)
{
    value_trace trace = {.scope = scope, .store = store, .source = tt_held_in(scope, store->object)};
    if (is_owned && (trace.source.holds < TT_HOLDS_UNKNOWN || !tt_is_tested(scope, store->object)))
        return (tt_stored){.held = trace.source, .complete = true};
    trace.found.complete = tt_follow(scope->context, &(tt_automaton){.step = follow_value, .data = &trace});
    if (!trace.reached)
        trace.found.held = trace.source.holds < TT_HOLDS_UNKNOWN ? trace.source : (tt_held){.holds = TT_HOLDS_UNKNOWN};
    return trace.found;
}
