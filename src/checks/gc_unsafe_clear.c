/* gc-unsafe-clear: tp_clear leaves a pointer to what it has released or freed, releases before it empties, empties
 * without releasing, or gives up the object itself. */
#include "gc_cleared.h"

typedef struct {
    tt_check *check;
    const tt_class *cls;
    tt_events events;        /* All of tp_clear's. */
    const tt_term *value;    /* What one location held. */
    const tt_member *member; /* That location's, or NULL. */
    const tt_event *again;   /* Where it is used once tp_clear has run, or NULL. */
    tt_slot_role again_in;
    bool detaches; /* Some path takes a whole table away first. One that does not is taken to find it empty. */
} search;

enum { HELD, EMPTIED, SETTLED };

static bool drops(const tt_event *event, const tt_term *value)
{
    return event->kind == TT_EVENT_EFFECT && event->object == value &&
           (event->effect->kind == TT_EFFECT_RELEASE || event->effect->kind == TT_EFFECT_FREE);
}

static void report(const search *self, const tt_path *path, tt_diagnostic diagnostic, const char *fault)
{
    tt_check *check = self->check;
    const tt_field *field = tt_term_field(self->value);
    diagnostic.rule = TT_RULE_GC_UNSAFE_CLEAR;
    diagnostic.owner = self->cls;
    diagnostic.role = TT_SLOT_CLEAR;
    diagnostic.trace = tt_path_trace(check->arena, path);
    diagnostic.callee = field ? field->name : "self";
    diagnostic.callee = self->member ? self->member->name : diagnostic.callee;
    diagnostic.message =
        tt_format(check->arena, "the %s of '%s' %s", tt_slot_name(self->cls, TT_SLOT_CLEAR), self->cls->name, fault);
    if (self->member)
        TT_PUSH(check->arena, diagnostic.members, self->member);
    tt_report(check, &diagnostic);
}

static void report_release(const search *self, const tt_event *event, const tt_path *path)
{
    tt_check *check = self->check;
    const char *name = self->member ? self->member->name : tt_term_field(self->value)->name;
    const char *verb = event->effect->kind == TT_EFFECT_FREE ? "frees" : "releases";
    const tt_member_facts *facts = self->member ? tt_facts_of_member(check->flow, self->cls, self->member) : NULL;
    tt_diagnostic diagnostic = {.variant = self->again ? TT_CLEAR_DANGLING : TT_CLEAR_ORDER};
    if (self->again) {
        diagnostic.related = self->again->node;
        tt_add_note(check, &diagnostic.notes, diagnostic.related, "%s then %s it here",
                    tt_slot_name(self->cls, self->again_in),
                    self->again->kind == TT_EVENT_VISIT
                        ? "visits"
                        : tt_format(check->arena, "%s%s", self->again_in == TT_SLOT_CLEAR ? "again " : "", verb));
        report(self, path, diagnostic, tt_format(check->arena, "%s '%s' and leaves the pointer in place", verb, name));
    } else if (facts && facts->cyclic && self->member->kind == TT_MEMBER_POINTER && !self->member->many &&
               event->effect->kind == TT_EFFECT_RELEASE) {
        tt_add_note(check, &diagnostic.notes, facts->cyclic, "'%s' gets an object whose end may run any code here",
                    name);
        report(self, path, diagnostic, tt_format(check->arena, "releases '%s' before it empties it", name));
    }
}

/* Whether the value goes on to something else that may release it. A wrapper's release() only gives it up. */
static bool hands_on(const tt_event *event, const tt_term *value)
{
    if (event->kind == TT_EVENT_STORE || event->kind == TT_EVENT_END || event->kind == TT_EVENT_ASSIGN)
        return event->object == value && (event->kind != TT_EVENT_ASSIGN || event->location->kind != TT_TERM_VARIABLE ||
                                          event->location->variable->flags & TT_VARIABLE_CLEANUP);
    if (event->kind == TT_EVENT_EFFECT)
        return event->object == value && event->effect->kind != TT_EFFECT_ALIAS &&
               event->effect->kind != TT_EFFECT_EMPTY;
    bool unseen = event->kind == TT_EVENT_CALL ? event->opaque : event->widened;
    TT_EACH (argument, event->arguments)
        if (unseen && (*argument == value || tt_term_is_local((*argument)->base)))
            return true;
    return event->kind == TT_EVENT_CALL && event->result == value && event->function &&
           event->function->flags & TT_FUNCTION_CONSTRUCTOR;
}

static bool forgets(const search *self, const tt_event *store)
{
    const tt_member *member = self->member;
    const tt_function *by = store->node->kind == TT_NODE_CALL ? store->node->function : NULL;
    return member && !member->many && !member->indirect && !member->in_union &&
           (tt_term_is_zero(store->object) || store->object->kind == TT_TERM_ADDRESS) &&
           store->context->function->origin == TT_FROM_PROJECT &&
           (!by || tt_effect_among(tt_function_effects(by), TT_EFFECT_ALIAS)) &&
           tt_release_in_slot(self->check->flow, self->cls, member, TT_SLOT_CLEAR) == NULL &&
           tt_facts_of_member(self->check->flow, self->cls, member)->ownership == TT_OWNED;
}

/* Whether tp_clear stores to the location, to a pointer on the way to it, or to the union that it lies in. */
static bool is_overwritten(const search *self)
{
    TT_EACH (event, self->events) {
        const tt_term *location = (*event)->kind == TT_EVENT_STORE ? (*event)->location : NULL;
        if (location && location->field && location->field->flags & TT_FIELD_SHARED)
            location = location->base;
        if (location && tt_term_derives(self->value, location))
            return true;
    }
    return false;
}

/* Where tp_clear never empties the location, a tag or a count of the object says what it holds. */
static bool resets_tag(const search *self, const tt_event *event)
{
    return event->kind == TT_EVENT_STORE && event->location->origin->kind == TT_TERM_SELF && event->location->field &&
           !tt_type_is(event->location->field->type, TT_TYPE_POINTER) && !is_overwritten(self);
}

static bool resets_tested_tag(const search *self, const tt_event *event)
{
    if (resets_tag(self, event))
        TT_EACH (test, self->events)
            if ((*test)->kind == TT_EVENT_ASSUME && tt_term_source((*test)->object) == event->location)
                return true;
    return false;
}

/* A memset may run over several members. */
static bool fills_self(const tt_event *event)
{
    return tt_event_does(event, TT_EFFECT_ZERO_MEMORY) && tt_term_is(event->object, TT_TERM_ADDRESS) &&
           tt_term_is(tt_term_pointer(event->object->base), TT_TERM_SELF);
}

static tt_state step(void *data, tt_state state, const tt_event *event, const tt_path *path)
{
    const search *self = data;
    if (event->kind == TT_EVENT_ASSUME && event->object == self->value && event->nullness == TT_ZERO)
        return TT_STOP;
    if (resets_tested_tag(self, event) || fills_self(event))
        return TT_STOP;
    if (drops(event, self->value) && (self->again || (state == HELD && !self->detaches)))
        report_release(self, event, path);
    if (hands_on(event, self->value))
        return TT_STOP;
    if (event->kind == TT_EVENT_STORE && state == HELD && tt_term_derives(self->value, event->location))
        return event->old == self->value && forgets(self, event) ? EMPTIED : SETTLED;
    if (state == HELD && resets_tag(self, event))
        return SETTLED;
    if (event->kind != TT_EVENT_END || state != EMPTIED)
        return state;
    tt_trace trace = tt_path_trace(self->check->arena, path);
    const tt_member_facts *facts = tt_facts_of_member(self->check->flow, self->cls, self->member);
    tt_diagnostic diagnostic = {.variant = TT_CLEAR_FORGOTTEN, .node = tt_visible_node(self->check, trace.items[0])};
    tt_add_note(self->check, &diagnostic.notes, facts->ownership_node, "'%s' %s", self->member->name,
                facts->ownership_reason);
    report(self, path, diagnostic,
           tt_format(self->check->arena, "empties '%s' and never releases it", self->member->name));
    return TT_STOP;
}

/* The state says that the memory which the value lies in is cut off from the object. */
static tt_state find_detaching(void *data, tt_state detached, const tt_event *event, const tt_path *path)
{
    (void)path;
    search *self = data;
    self->detaches |= detached && drops(event, self->value);
    return detached || (event->kind == TT_EVENT_STORE && event->location != tt_term_source(self->value) &&
                        tt_term_derives(self->value, event->location));
}

/* Whether tp_clear may change the location in a way that leaves no store. */
static bool may_change_unseen(const search *self)
{
    TT_EACH (each, self->events) {
        const tt_event *event = *each;
        bool fills = event->kind == TT_EVENT_EFFECT &&
                     (event->effect->kind == TT_EFFECT_ZERO_MEMORY || event->effect->kind == TT_EFFECT_COPY_MEMORY);
        if (!fills && !event->widened && !(event->kind == TT_EVENT_CALL && event->opaque && !event->slot))
            continue;
        TT_EACH (argument, event->arguments)
            if (*argument != self->value &&
                tt_term_derives(self->value,
                                (*argument)->kind == TT_TERM_ADDRESS ? tt_term_whole((*argument)->base) : *argument))
                return true;
    }
    return false;
}

static void find_later_use(search *self)
{
    static const tt_slot_role roles[] = {TT_SLOT_DEALLOC, TT_SLOT_CLEAR, TT_SLOT_TRAVERSE};
    for (size_t i = 0; i < TT_COUNT(roles) && !self->again && !is_overwritten(self) && !may_change_unseen(self); i++) {
        self->again_in = roles[i];
        TT_EACH (event, tt_events_below(self->check->flow, tt_cleared_context(self->check->flow, self->cls, roles[i])))
            if (!self->again &&
                (drops(*event, self->value) || ((*event)->kind == TT_EVENT_VISIT && (*event)->object == self->value)))
                self->again = *event;
    }
}

static tt_state find_own_end(void *data, tt_state state, const tt_event *event, const tt_path *path)
{
    const search *self = data;
    if (event->kind != TT_EVENT_EFFECT || !drops(event, event->object))
        return tt_event_does(event, TT_EFFECT_ACQUIRE) ? TT_STOP : state;
    if (tt_term_is_own_type(event->object) ||
        (tt_term_is(event->object, TT_TERM_SELF) && event->effect->kind == TT_EFFECT_FREE))
        report(self, path, (tt_diagnostic){.variant = TT_CLEAR_ENDS_OBJECT},
               event->effect->kind == TT_EFFECT_FREE ? "frees the object, which is still in use"
                                                     : "releases the type, as the deallocator does again");
    return state;
}

static void check_class(tt_check *check, tt_arena *scratch, const tt_class *cls)
{
    const tt_context *clear = tt_slot_context(check->flow, cls, TT_SLOT_CLEAR);
    search whole = {.check = check, .cls = cls, .events = tt_events_below(check->flow, clear)};
    tt_follow(clear, &(tt_automaton){.step = find_own_end, .data = &whole});
    tt_map seen = {0};
    TT_EACH (event, whole.events) {
        search self = whole;
        self.value = (*event)->kind == TT_EVENT_STORE ? (*event)->old : (*event)->object;
        if (((*event)->kind != TT_EVENT_STORE && !drops(*event, self.value)) || !tt_term_source(self.value) ||
            !tt_term_field(self.value) || self.value->origin->kind != TT_TERM_SELF || self.value->vague)
            continue;
        bool *known = tt_map_object(scratch, &seen, &self.value->id, sizeof self.value->id, sizeof *known);
        if (*known)
            continue;
        *known = true;
        self.member = tt_member_of(cls, self.value);
        /* What a library's container has dropped is gone, though its memory keeps the pointer. */
        if (self.member && self.member->kind == TT_MEMBER_CONTAINER && tt_member_emptied(check->flow, cls, self.member))
            continue;
        find_later_use(&self);
        if (self.member && self.member->indirect)
            tt_follow(clear, &(tt_automaton){.step = find_detaching, .data = &self});
        tt_follow(clear, &(tt_automaton){.step = step, .data = &self});
    }
}

void tt_check_gc_unsafe_clear(tt_check *check)
{
    TT_EACH (cls, check->model->classes) {
        tt_arena *scratch = tt_arena_new();
        if (tt_can_be_cleared(check, *cls))
            check_class(check, scratch, *cls);
        tt_arena_free(scratch);
    }
}
