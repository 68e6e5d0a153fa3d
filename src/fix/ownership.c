/* Decides whether a reference can be borrowed: each release is of a reference that the function took, the pointer goes
 * nowhere, and nothing can free the object meanwhile. */
#include "ownership.h"

#include "events.h"

/* A state is what the subject holds, in the low bits, and the id of its value. */
typedef enum { BORROWED, IS_NULL, OWNED, OWNED_TWICE, HOLDING_COUNT } holding;

typedef struct {
    const tt_ownership_survey *survey;
    const tt_reference *reference;
    tt_draft *draft;
    tt_arena *arena;
    bool holds;    /* It takes a reference to an object that it already has, so a caller could drop that. */
    bool released; /* What looks like a leak may be released under another name. */
    tt_map watches;
} borrowing;

typedef struct {
    tt_watch watch;
    const borrowing *state;
    uint32_t value;
} held_watch;

static const char kept[] = "the reference is not released on every path, so other code may count on it";

bool tt_count_acquires(const tt_count *count)
{
    return count->kind < TT_COUNT_DROP;
}

bool tt_same_subject(const tt_node *left, const tt_node *right)
{
    if (!left || !right || left->variable || right->variable)
        return left && right && left->variable == right->variable;
    if (left->kind != TT_NODE_CALL || left == right)
        return left == right || tt_node_same(left, right);
    const tt_api *api = tt_judge(left).api;
    return api && api->verdict == TT_API_ALLOWED && left->function == right->function && left->operands.count == 1 &&
           tt_node_same(tt_operand(left, 0), tt_operand(right, 0));
}

static tt_state state_of(holding held, const tt_term *value)
{
    return held + (held >= OWNED && value ? (tt_state)value->id * HOLDING_COUNT : 0);
}

static bool may_be(const tt_term *term, uint32_t value)
{
    return term && (term->id == value || term->kind == TT_TERM_UNKNOWN || term->kind == TT_TERM_MERGED);
}

static bool is_passed(const held_watch *held, const tt_event *call)
{
    TT_EACH (argument, call->arguments)
        if (may_be(*argument, held->value) ||
            (tt_term_is(*argument, TT_TERM_ADDRESS) && (*argument)->base->variable &&
             (*argument)->base->variable == held->state->reference->subject->variable))
            return true;
    return false;
}

static void see_while_held(tt_watch *watch, const tt_event *event, tt_span span)
{
    const held_watch *held = watch->data;
    const borrowing *state = held->state;
    bool may_free = tt_may_free(event);
    if (tt_entered(event))
        tt_vet_while_held(watch->draft, tt_entered(event), 0);
    if (tt_stores_pointer(event) && (may_be(event->object, held->value) || !tt_written(event->node) ||
                                     tt_type_is(tt_written(event->node)->type, TT_TYPE_RECORD)))
        tt_draft_decline(watch->draft, span, "the reference escapes: it is stored here");
    else if (!state->reference->subject->variable && event->old && event->old->id == held->value)
        tt_draft_decline(watch->draft, span, "the pointer changes here while the reference is held");
    else if ((event->kind == TT_EVENT_CALL ? may_free || event->callee : event->widened) && is_passed(held, event))
        tt_draft_decline(watch->draft, span,
                         tt_format(state->arena, "the reference escapes: it is passed to %s here",
                                   tt_quoted_callee(state->arena, event)));
    else if (may_free && (state->holds || !state->released || may_be(event->object, held->value)))
        tt_draft_decline(watch->draft, span,
                         tt_format(state->arena, "%s may free the object while the reference is held",
                                   tt_quoted_callee(state->arena, event)));
}

static void watch_held(borrowing *state, uint32_t value, const tt_event *event)
{
    held_watch *held = tt_map_object(state->arena, &state->watches, &value, sizeof value, sizeof *held);
    if (!held->state)
        *held = (held_watch){
            .watch = {.draft = state->draft, .see = see_while_held, .data = held}, .state = state, .value = value};
    tt_watch_event(&held->watch, event);
}

static tt_state decline_at(const borrowing *state, const tt_node *node, const char *why)
{
    tt_draft_decline(state->draft, node ? tt_place_span(node->place) : state->reference->counts.items[0]->span, why);
    return TT_STOP;
}

static tt_state after_release(const borrowing *state, const tt_count *count, tt_state before, const tt_event *event)
{
    holding held = before % HOLDING_COUNT;
    if (held == IS_NULL || event->nullness == TT_ZERO)
        return IS_NULL;
    if (held == BORROWED)
        return decline_at(state, event->node, "this may release a reference that other code took");
    if (count->kind == TT_COUNT_CLEAR)
        return held == OWNED ? IS_NULL : decline_at(state, event->node, kept);
    return held == OWNED ? BORROWED : before - 1;
}

/* An event of the function or macro that changes the count. */
static tt_state after_count(const borrowing *state, const tt_count *count, tt_state before, const tt_event *event)
{
    holding held = before % HOLDING_COUNT;
    if (count->kind == TT_COUNT_LOOK_UP && event->kind == (count->argument ? TT_EVENT_ASSIGN : TT_EVENT_CALL))
        return state_of(OWNED, count->argument ? event->object : event->result);
    if (event->kind != TT_EVENT_EFFECT || count->kind == TT_COUNT_LOOK_UP)
        return before;
    if (event->effect->kind == TT_EFFECT_ACQUIRE) {
        if (held == OWNED_TWICE || (held == OWNED && count->kind == TT_COUNT_NEW && state->holds))
            return decline_at(state, event->node, kept);
        if (event->nullness == TT_ZERO || (held == IS_NULL && count->kind == TT_COUNT_TAKE))
            return IS_NULL;
        return state_of(held == OWNED && count->kind == TT_COUNT_TAKE ? OWNED_TWICE : OWNED, event->object);
    }
    return event->effect->kind == TT_EFFECT_RELEASE ? after_release(state, count, before, event) : before;
}

/* Whether the node stores into the subject, or into what its expression is made of. */
static bool changes_subject(const tt_node *node, const tt_node *subject)
{
    const tt_node *written = tt_written(node);
    for (; written && subject; subject = subject->variable ? NULL : tt_operand(subject, 0))
        if (tt_same_subject(written, subject) || tt_same_subject(written, tt_operand(subject, 1)))
            return true;
    return false;
}

/* Py_VISIT and its kind return without a release. That leak is part of the bug. */
static tt_state after_return(const borrowing *state, tt_state before, const tt_event *event)
{
    const tt_type *type = event->context->function->type->target;
    if (tt_type_is(type, TT_TYPE_RECORD) ||
        (tt_type_is(type, TT_TYPE_POINTER) && may_be(event->object, before / HOLDING_COUNT)))
        return decline_at(state, event->node, "the reference escapes: it is returned here");
    bool passes_on = tt_takes_visitproc(event->context->function) && event->object && event->nullness != TT_ZERO;
    return state->holds && !passes_on ? decline_at(state, event->node, kept) : before;
}

static tt_state step(void *data, tt_state before, const tt_event *event, const tt_path *path)
{
    (void)path;
    borrowing *state = data;
    const tt_node *node = event->node;
    bool is_held = before % HOLDING_COUNT >= OWNED;
    if (event->kind == TT_EVENT_ASSUME && is_held && event->object->id == before / HOLDING_COUNT)
        return event->nullness == TT_ZERO ? IS_NULL : before;
    const tt_count *count = node ? state->survey->count_at[node->index] : NULL;
    TT_EACH (own, state->reference->counts) {
        if (count && *own == count)
            return after_count(state, count, before, event);
        if (node && (*own)->moment == node)
            return before;
    }
    if (count)
        return before;
    bool stores = event->kind == TT_EVENT_ASSIGN || event->kind == TT_EVENT_STORE;
    const tt_variable *variable = state->reference->subject->variable;
    if (stores &&
        (changes_subject(node, state->reference->subject) || (variable && event->location->variable == variable))) {
        if (is_held && state->holds)
            return decline_at(state, node, "the pointer changes here while the reference is held");
        if (is_held && !state->released)
            return before;
        return event->nullness == TT_ZERO ? IS_NULL : BORROWED;
    }
    if (is_held && event->kind == TT_EVENT_RETURN)
        return after_return(state, before, event);
    if (is_held)
        watch_held(state, before / HOLDING_COUNT, event);
    return before;
}

/* Code that this build leaves out could release or keep the reference, or take it in another way. */
static void check_other_builds(const borrowing *state)
{
    const tt_text *text = state->survey->text;
    const tt_function *function = state->survey->body->function;
    const tt_node *subject = state->reference->subject;
    const tt_node *named = subject->variable ? subject : tt_storage(subject);
    const char *name = named && named->field ? named->field->name : NULL;
    name = named && named->variable ? named->variable->name : name;
    tt_words words = tt_words_after(state->draft->fixer, function, function->extent.begin + 1);
    TT_EACH (word, words)
        if (name && word->left_out && tt_equal(word->name, name) &&
            TT_TOKEN_IN(word->text, word->token - 1, ".", "->") == !named->variable &&
            !tt_token_is(word->text, word->token + 1, "->") && !tt_token_is_asserted(word->text, word->token) &&
            !tt_token_is(word->text, tt_item_start(word->text, word->token), "Py_VISIT"))
            tt_draft_decline(state->draft, word->span,
                             tt_format(state->arena, "code that this build leaves out uses '%s' here", name));
    uint32_t first = state->reference->counts.items[0]->span.begin;
    TT_EACH (count, state->reference->counts)
        if (!tt_same_condition(text, tt_branch_at(text, first), tt_branch_at(text, (*count)->span.begin)))
            tt_draft_doubt(state->draft, (*count)->span, "some builds have only a part of this reference's changes");
    tt_vet_while_held(state->draft, function, first);
}

void tt_check_borrowable(tt_draft *draft, const tt_ownership_survey *survey, const tt_reference *reference)
{
    borrowing state = {.survey = survey, .reference = reference, .draft = draft, .arena = draft->fixer->arena};
    bool is_plain = reference->subject->variable ? tt_is_local(reference->subject->variable)
                                                 : reference->subject->kind == TT_NODE_CALL;
    TT_EACH (each, reference->counts) {
        const tt_count *change = *each;
        state.released |= !tt_count_acquires(change);
        state.holds |=
            change->kind == TT_COUNT_TAKE || (change->kind == TT_COUNT_NEW && change->moment != change->node);
        if (!is_plain && change->kind != TT_COUNT_TAKE && change->kind != TT_COUNT_DROP)
            tt_draft_decline(draft, change->span,
                             tt_count_acquires(change) ? "the reference escapes: it is stored outside the function"
                                                       : "this clears a pointer that outlives the function");
    }
    const tt_function *function = survey->body->function;
    tt_automaton automaton = {.step = step, .data = &state, .shallow = true};
    tt_follow_function(draft, function, automaton);
    /* Another build's callers may open the paths that this one's rule out. A callback is known only from a caller. */
    bool takes_callback = false;
    TT_EACH (type, function->type->parameters)
        takes_callback |= tt_type_has(*type, TT_TYPE_CALLABLE | TT_TYPE_TABLE) && !tt_is_visitproc(*type) &&
                          !tt_is_object_record(tt_record_of(*type));
    if (!takes_callback && !draft->obstacle)
        tt_follow(tt_entry_context(draft->fixer->check->flow, function), &automaton);
    check_other_builds(&state);
}
