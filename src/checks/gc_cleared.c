/* Follows a slot's function from the state that tp_clear leaves, so that the counts and flags which it resets count. */
#include "gc_cleared.h"

typedef struct {
    tt_check *check;
    tt_diagnostic diagnostic;
    const char *(*harm_of)(const tt_event *event, const tt_term *value);
    tt_events stores;   /* Those of NULL into the object, by tp_clear. */
    tt_events reported; /* Those of them that have a finding. */
} search;

bool tt_can_be_cleared(tt_check *check, const tt_class *cls)
{
    return tt_class_is_checkable(cls) && (cls->kind == TT_CLASS_MODULE || tt_class_has(cls, TT_FLAG_GC) == TT_YES) &&
           tt_slot_context(check->flow, cls, TT_SLOT_CLEAR);
}

/* Where tp_clear empties what the event loads. An element counts for its whole array. */
static const tt_event *emptying(const search *self, const tt_event *load)
{
    const tt_class *cls = self->diagnostic.owner;
    const tt_member *member = tt_member_of(cls, load->location);
    bool element = member && member->many && load->nullness == TT_MAYBE_ZERO && load->node &&
                   tt_is_object_record(tt_record_of(load->node->type)) &&
                   tt_term_field(load->location) == tt_term_field(load->object);
    if (!tt_type_is(load->node ? load->node->type : NULL, TT_TYPE_POINTER) && !member)
        return NULL;
    TT_EACH (store, self->stores)
        if (element
                ? tt_member_of(cls, (*store)->location) == member && (*store)->location->kind == load->location->kind &&
                      tt_term_field((*store)->location) == tt_term_field(load->location)
                : (*store)->location == load->location && tt_term_is_zero(load->object))
            return *store;
    return NULL;
}

static void report(search *self, const tt_event *load, const tt_path *path, const char *harm)
{
    tt_check *check = self->check;
    const tt_event *store = emptying(self, load);
    TT_EACH (earlier, self->reported)
        if (*earlier == store)
            return;
    TT_PUSH(check->arena, self->reported, store);
    tt_diagnostic diagnostic = self->diagnostic;
    const tt_class *cls = diagnostic.owner;
    const tt_member *member = tt_member_of(cls, load->location);
    diagnostic.callee = member ? member->name : tt_term_field(load->location)->name;
    diagnostic.related = store->node;
    diagnostic.trace = tt_path_trace(check->arena, path);
    diagnostic.message =
        tt_format(check->arena, "'%s' %s in the %s of '%s', but is NULL once %s has run", diagnostic.callee, harm,
                  tt_slot_name(cls, diagnostic.role), cls->name, tt_slot_name(cls, TT_SLOT_CLEAR));
    if (member)
        TT_PUSH(check->arena, diagnostic.members, member);
    tt_add_note(check, &diagnostic.notes, diagnostic.related, "'%s' is emptied here", diagnostic.callee);
    tt_report(check, &diagnostic);
}

/* Whether the term has a count that tp_clear resets on some of its paths, and may find zero on the others.
 * NOLINTNEXTLINE(misc-no-recursion): as deep as a term */
static bool has_reset_count(const tt_term *term)
{
    if (tt_term_is(term, TT_TERM_OPERATION))
        return has_reset_count(term->base) || has_reset_count(term->index);
    return tt_term_is(term, TT_TERM_MERGED) && term->index && term->index->origin->kind == TT_TERM_SELF;
}

/* The state is the last load of something that was emptied. */
static tt_state step(void *data, tt_state state, const tt_event *event, const tt_path *path)
{
    search *self = data;
    if (event->kind == TT_EVENT_ASSUME && event->loop && has_reset_count(event->object))
        return TT_STOP;
    const tt_event *load = tt_state_event(state);
    const char *harm = load ? self->harm_of(event, load->object) : NULL;
    if (harm)
        report(self, load, path, harm);
    if (harm || (load && event->kind == TT_EVENT_ASSUME && event->object == load->object))
        return 0;
    return event->kind == TT_EVENT_LOAD && emptying(self, event) ? tt_event_state(event) : state;
}

void tt_report_cleared_uses(tt_check *check, tt_diagnostic diagnostic,
                            const char *(*harm_of)(const tt_event *event, const tt_term *value))
{
    search self = {.check = check, .diagnostic = diagnostic, .harm_of = harm_of};
    tt_arena *scratch = tt_arena_new();
    /* What a destructor empties is gone, as an element of a cleared vector is. */
    TT_EACH (event, tt_events_below(check->flow, tt_slot_context(check->flow, diagnostic.owner, TT_SLOT_CLEAR)))
        if ((*event)->kind == TT_EVENT_STORE && tt_term_is_zero((*event)->object) &&
            !((*event)->context->function->flags & TT_FUNCTION_DESTRUCTOR) && tt_term_field((*event)->location) &&
            (*event)->location->origin->kind == TT_TERM_SELF)
            TT_PUSH(scratch, self.stores, *event);
    if (self.stores.count)
        tt_follow(tt_cleared_context(check->flow, diagnostic.owner, diagnostic.role),
                  &(tt_automaton){.step = step, .data = &self});
    tt_arena_free(scratch);
}
