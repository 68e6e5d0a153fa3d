/* Whether a member is sure to be owned, by every object and in every build. Only then is a new visit or release safe.
 */
#include "gc.h"
#include "internal.h"

/* A search for a path through a slot that leaves the member out. */
typedef struct {
    tt_fixer *fixer;
    const tt_class *cls;
    const tt_member *member;
    tt_slot_role role;
    const tt_function *fixed; /* The function that gets the new code. */
    bool handled, skipped;
    tt_span reason; /* The test or the #if that leaves it out. */
} proof;

/* The member's own #if does not count, since the new code gets that too. */
static tt_span unshared_condition(const proof *self, tt_place place)
{
    tt_span span = tt_conditional_span(self->fixer, place, self->fixed);
    tt_span field = tt_place_span(self->member->field->place);
    const tt_text *text = tt_equal(span.file, field.file) ? tt_text_of(self->fixer->sources, span.file) : NULL;
    if (!text || tt_span_compare(span, tt_place_span(place)))
        return span;
    const tt_directive *used = tt_branch_at(text, span.begin);
    for (const tt_directive *declared = tt_branch_at(text, field.begin); tt_same_condition(text, used, declared);
         declared = declared->parent) {
        used = used ? used->parent : NULL;
        if (!used || !declared || used == tt_branch_at(text, self->fixed->extent.begin))
            return TT_NOWHERE;
    }
    return span;
}

static bool is_in_every_build(proof *self, const tt_path *path)
{
    tt_trace trace = tt_path_trace(self->fixer->arena, path);
    for (const tt_frame *frame = trace.items[trace.count - 1]; frame; frame = frame->caller) {
        bool is_projects = frame->event->context->function->origin == TT_FROM_PROJECT;
        tt_span span = is_projects ? unshared_condition(self, frame->event->node->place) : TT_NOWHERE;
        if (span.file) {
            self->reason = span;
            return false;
        }
    }
    return true;
}

/* Without its state, or before its C++ object is constructed, there is no member. */
static bool finds_no_data(const proof *self, const tt_event *test)
{
    const tt_field *field = tt_term_field(test->object);
    return (self->cls->kind == TT_CLASS_MODULE || tt_class_is_bound(self->cls)) &&
           (!field || field->origin != TT_FROM_PROJECT) && test->nullness == TT_ZERO;
}

static tt_state step(void *data, tt_state state, const tt_event *event, const tt_path *path)
{
    proof *self = data;
    if (tt_handled_member(self->cls, event, self->role) == self->member) {
        self->handled = true;
        self->skipped |= !is_in_every_build(self, path);
        return TT_STOP;
    }
    if (event->kind == TT_EVENT_ASSUME &&
        (tt_is_failed_visit(event) || finds_no_data(self, event) ||
         (event->nullness == TT_ZERO && tt_member_of(self->cls, event->object) == self->member)))
        return TT_STOP;
    /* A deallocator that returns before the free leaves the object alive, or to the trashcan. */
    bool frees = (tt_event_does(event, TT_EFFECT_FREE) && tt_term_is(event->object, TT_TERM_SELF)) ||
                 (event->kind == TT_EVENT_CALL && tt_equal(event->slot, "tp_dealloc"));
    bool lasts = self->role == TT_SLOT_DEALLOC && self->cls->kind != TT_CLASS_MODULE;
    self->skipped |= lasts ? frees : event->kind == TT_EVENT_END;
    return state;
}

static void doubt_member(tt_draft *draft, const tt_diagnostic *diagnostic, const tt_member *member)
{
    const tt_class *cls = diagnostic->owner;
    const tt_function *fixed = tt_class_slot(cls, diagnostic->role).function;
    tt_span place = tt_place_span(member->field->place);
    const char *doubt = "no other slot treats this member as owned";
    proof blank = {.fixer = draft->fixer, .cls = cls, .member = member, .fixed = fixed};
    if (fixed && member->writable && !unshared_condition(&blank, member->descriptor->place).file)
        return;
    for (tt_slot_role role = TT_SLOT_TRAVERSE; fixed && role <= TT_SLOT_DEALLOC; role++) {
        proof self = blank;
        self.role = role;
        const tt_context *context = tt_slot_context(draft->fixer->check->flow, cls, role);
        bool complete = role != diagnostic->role && tt_follow(context, &(tt_automaton){.step = step, .data = &self});
        if (complete && self.handled && !self.skipped)
            return;
        if (self.handled) {
            doubt = self.reason.file ? "in other builds the member may be borrowed, or missing"
                                     : "the other slots treat this member as owned only at times";
            place = self.reason.file ? self.reason : place;
        }
    }
    tt_draft_doubt(draft, place, doubt);
}

void tt_doubt_ownership(tt_draft *draft, const tt_diagnostic *diagnostic)
{
    const tt_class *cls = diagnostic->owner;
    TT_EACH (member, diagnostic->members) {
        if (!(*member)->owning && tt_is_plain_member(*member))
            doubt_member(draft, diagnostic, *member);
        tt_veto_repetition(draft, cls, diagnostic->role, *member);
    }
    tt_classes family = tt_family_of(draft->fixer->arena, cls);
    TT_EACH (each, family)
        TT_EACH (allocation, (*each)->allocations)
            if (!((*allocation)->effect->flags & TT_EFFECT_ZEROED))
                tt_draft_doubt(draft, tt_place_span((*allocation)->call->place),
                               "this allocation leaves the members unset at first");
}

/* Whether the argument of the call is the member, or with no member whether it may be the object's type. */
static bool names_target(const tt_word *callee, tt_span call, const tt_member *member)
{
    if (member)
        return tt_token_find(callee->text, call, member->field->name);
    const tt_token *first = callee->token + 2;
    return tt_token_find(callee->text, call, "Py_TYPE") ||
           (first[1].end == call.end && TT_TOKEN_IN(callee->text, first, "tp", "type", "cls"));
}

static void weigh_repetition(tt_draft *draft, const tt_word *word, tt_slot_role role, const tt_member *member)
{
    bool visits = role == TT_SLOT_TRAVERSE;
    bool repeats = visits ? TT_TOKEN_IN(word->text, word->token, "Py_VISIT", "visit")
                          : tt_token_among(word->text, word->token, tt_list(TT_LIST_PLAIN_RELEASES));
    tt_span call = repeats && word->left_out ? tt_call_span(word->text, word->span) : TT_NOWHERE;
    if (!call.file)
        return;
    if (names_target(word, call, member))
        tt_draft_decline(draft, word->span,
                         visits ? "other builds visit it here, and would do so twice"
                                : "other builds release it here, and would do so twice");
    else if (visits && !tt_token_find(word->text, call, "->") && !tt_token_find(word->text, call, ".") &&
             !names_target(word, call, NULL))
        tt_draft_doubt(draft, word->span, "other builds may visit the member here already");
}

void tt_veto_repetition(tt_draft *draft, const tt_class *cls, tt_slot_role role, const tt_member *member)
{
    tt_map seen = {0};
    TT_EACH (event, tt_slot_events(draft->fixer, cls, role)) {
        const tt_function *function = (*event)->context->function;
        if (tt_map_add(draft->fixer->arena, &seen, function->key))
            TT_EACH (word, tt_words_after(draft->fixer, function, 0))
                weigh_repetition(draft, word, role, member);
    }
}
