/* Finds a member that a slot handles only under a test of some other field. Mostly that field says whether the member
 * is set. It cannot, if it is still zero in a new object whose user has set the member. Nor can another field
 * say that this one is not set, if some function sets both. */
#include "gc_dealloc.h"
#include "gc_members.h"
#include "instances.h"

typedef struct {
    tt_check *check;
    const tt_class *cls;
    const tt_member *member;
    bool exact; /* Without it any field counts as zero, which spares the inference for nearly all members. */
    const tt_node *skip;
} search;

/* The field of the slot's object that a value was read from, if the project declares it. */
static const tt_field *own_field(const tt_term *value)
{
    const tt_term *source = tt_term_source(value);
    bool is_own = tt_term_is(source, TT_TERM_MEMBER) && tt_term_is(tt_term_pointer(source), TT_TERM_SELF);
    return is_own && source->field->origin == TT_FROM_PROJECT ? source->field : NULL;
}

/* Whether the context, which may be NULL, leaves the field alone. */
static bool ignores(tt_check *check, const tt_context *context, const tt_field *field)
{
    bool ignored = !context || !context->incomplete;
    TT_EACH (each, tt_events_below(check->flow, context)) {
        const tt_event *event = *each;
        bool zeroes = event->kind == TT_EVENT_STORE && tt_term_is_zero(event->object);
        ignored &= !event->opaque && !event->widened && (zeroes || !tt_term_passes(event->location, field));
    }
    return ignored;
}

static bool stays_zero(const search *self, const tt_field *field)
{
    tt_flow *flow = self->check->flow;
    const tt_function *setter = tt_facts_of_member(flow, self->cls, self->member)->setter;
    return ignores(self->check, tt_slot_context(flow, self->cls, TT_SLOT_NEW), field) &&
           ignores(self->check, tt_entry_context(flow, setter), field);
}

/* The state is the last test. The path takes every field of the object for zero, but the member. */
static tt_state step(void *data, tt_state test, const tt_event *event, const tt_path *path)
{
    (void)path;
    search *self = data;
    if (self->skip || event->opaque || event->widened || tt_member_of(self->cls, event->object) == self->member)
        return TT_STOP;
    if (event->kind == TT_EVENT_END && test)
        self->skip = tt_state_event(test)->node;
    if (event->kind != TT_EVENT_ASSUME || tt_term_is_own_type(event->object))
        return test;
    if (event->nullness != TT_ZERO || tt_is_status(event->object))
        return event->nullness == TT_ZERO ? test : TT_STOP;
    const tt_field *field = own_field(event->object);
    if (!field || (self->exact && !stays_zero(self, field)))
        return TT_STOP;
    return test && event->node->place.macro ? test : tt_event_state(event);
}

static bool is_zeroed_by_constructor(const tt_class *cls)
{
    const tt_function *constructor = tt_class_slot(cls, TT_SLOT_NEW).function;
    if (!constructor || !tt_has_instances(cls) || !tt_class_builtin(cls) || !tt_class_builtin(cls)->is_object)
        return false;
    bool zeroed = tt_effect_among(tt_function_effects(constructor), TT_EFFECT_ALLOCATE);
    TT_EACH (allocation, cls->allocations)
        zeroed |= (*allocation)->call->body->function == constructor && (*allocation)->effect->flags & TT_EFFECT_ZEROED;
    return zeroed;
}

const tt_node *tt_skipping_test(tt_check *check, const tt_class *cls, const tt_member *member, tt_slot_role role)
{
    tt_handling handling =
        (role == TT_SLOT_TRAVERSE ? tt_member_visited : tt_member_released)(check->flow, cls, member);
    if (handling.done != TT_YES || member->many || member->indirect || member->in_union ||
        member->kind != TT_MEMBER_POINTER || !is_zeroed_by_constructor(cls) ||
        (role == TT_SLOT_DEALLOC && !tt_release_in_slot(check->flow, cls, member, role)) ||
        (role == TT_SLOT_DEALLOC && tt_class_slot(cls, TT_SLOT_FINALIZE).store))
        return NULL;
    search self = {.check = check, .cls = cls, .member = member};
    const tt_automaton automaton = {.step = step, .data = &self};
    tt_follow(tt_slot_context(check->flow, cls, role), &automaton);
    if (!self.skip || !tt_facts_of_member(check->flow, cls, member)->set_to_any)
        return NULL;
    self.skip = NULL;
    self.exact = true;
    tt_follow(tt_slot_context(check->flow, cls, role), &automaton);
    return self.skip;
}

typedef struct {
    const tt_class *cls;
    const tt_member *member;
    const tt_field *field;  /* The one that is tested. */
    const tt_member *other; /* That field, if it is a member. */
    const tt_node *test;
    bool together;
    bool freed[2]; /* Whether the deallocator frees the object without releasing the member, and after releasing it. */
} rivals;

/* The state is the test that has found the other field set. The path takes no other branch that could imply anything.
 */
static tt_state step_past_rival(void *data, tt_state test, const tt_event *event, const tt_path *path)
{
    (void)path;
    rivals *self = data;
    const tt_member *met = tt_member_of(self->cls, event->object);
    if (self->test || event->opaque || event->widened || met == self->member || tt_is_failed_visit(event))
        return TT_STOP;
    if (event->kind == TT_EVENT_END && test) {
        self->test = tt_state_event(test)->node;
        self->other = tt_member_of(self->cls, tt_state_event(test)->object);
        self->field = own_field(tt_state_event(test)->object);
    }
    if (event->kind != TT_EVENT_ASSUME || tt_is_status(event->object) || tt_term_is_own_type(event->object) ||
        (test && event->loop) || (met && tt_macro_named(event->node, "Py_VISIT")))
        return test;
    bool is_rival = met ? !met->many && !met->in_union : own_field(event->object) != NULL;
    return is_rival && !test && event->nullness == TT_NOT_ZERO ? tt_event_state(event) : TT_STOP;
}

enum { MEMBER_SET = 1, RIVAL_SET = 2 };

/* The state has a bit for each of the two that is surely set. */
static tt_state step_in_writer(void *data, tt_state set, const tt_event *event, const tt_path *path)
{
    (void)path;
    rivals *self = data;
    self->together |= event->kind == TT_EVENT_END && set == (MEMBER_SET | RIVAL_SET);
    /* A plain field may record the outcome of a test of the object's type. */
    if (tt_macro_named(event->node, "Py_XINCREF") || tt_macro_named(event->node, "Py_XNewRef") ||
        (!self->other && event->kind == TT_EVENT_ASSUME && tt_term_is(event->object, TT_TERM_ACCESSOR)))
        return TT_STOP;
    if (event->kind != TT_EVENT_STORE)
        return set;
    const tt_member *stored = tt_member_in(&(const tt_term *){NULL}, self->cls, event->location);
    bool is_rival = self->other ? stored == self->other : tt_term_passes(event->location, self->field);
    tt_state bit = (stored == self->member ? MEMBER_SET : 0) | (is_rival ? RIVAL_SET : 0);
    bool is_number = is_rival && !self->other && !tt_type_is(self->field->type, TT_TYPE_POINTER);
    bool is_set =
        is_number ? event->nullness == TT_NOT_ZERO : event->nullness != TT_ZERO && !tt_term_is_zero(event->object);
    return is_set ? set | bit : set & ~bit;
}

/* The state says whether the member is released or empty. */
static tt_state step_in_dealloc(void *data, tt_state released, const tt_event *event, const tt_path *path)
{
    (void)path;
    rivals *self = data;
    self->freed[released] |= tt_event_does(event, TT_EFFECT_FREE) && tt_term_is(event->object, TT_TERM_SELF);
    bool is_empty = event->kind == TT_EVENT_ASSUME && event->nullness == TT_ZERO;
    return released || ((is_empty || tt_event_does(event, TT_EFFECT_RELEASE)) &&
                        tt_member_of(self->cls, event->object) == self->member);
}

/* A plain field may say that the member is borrowed, unless the deallocator releases that in any case. */
static bool is_no_excuse(tt_check *check, rivals *self)
{
    if (self->other)
        return tt_facts_of_member(check->flow, self->cls, self->other)->holds > TT_HOLDS_UNKNOWN;
    return tt_follow(tt_slot_context(check->flow, self->cls, TT_SLOT_DEALLOC),
                     &(tt_automaton){.step = step_in_dealloc, .data = self}) &&
           self->freed[true] && !self->freed[false];
}

const tt_node *tt_excluding_test(tt_check *check, const tt_class *cls, const tt_member *member)
{
    rivals self = {.cls = cls, .member = member};
    if (member->many || member->indirect || member->in_union || member->kind != TT_MEMBER_POINTER)
        return NULL;
    tt_follow(tt_slot_context(check->flow, cls, TT_SLOT_TRAVERSE),
              &(tt_automaton){.step = step_past_rival, .data = &self});
    if (!self.test || !is_no_excuse(check, &self) ||
        tt_facts_of_member(check->flow, cls, member)->holds != TT_HOLDS_ANY)
        return NULL;
    /* A helper that sets two members may be one half of a move from one to the other. */
    TT_EACH (write, member->writes)
        if (!self.together && (!self.other || tt_is_entry_point(check->model, (*write)->body->function)))
            tt_follow(tt_entry_context(check->flow, (*write)->body->function),
                      &(tt_automaton){.step = step_in_writer, .data = &self});
    return self.together ? self.test : NULL;
}
