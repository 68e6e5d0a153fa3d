/* traverse-duplicate-visit: two visits of one object on a path, of which one never happens without the other. A path on
 * which the object is NULL, or on which a visit asks to stop, does not count. */
#include "internal.h"

/* A visit of the object. The state is the last one on a path, with REPEATED once there were two. */
typedef struct {
    const tt_event *event;
    bool alone; /* It is the only one on some path. */
} visit;
enum { REPEATED = 1 };

typedef struct {
    const visit *first, *second;
    tt_trace trace;
} pair;

typedef struct {
    tt_check *check;
    tt_arena *scratch;
    const tt_event *subject; /* One of its visits. */
    tt_map visits, paired;
    TT_VEC(pair) pairs;
} search;

static void add_pair(search *self, const visit *first, const visit *second, const tt_path *path)
{
    const void *key[] = {first, second};
    bool *known = tt_map_object(self->scratch, &self->paired, (const void *)key, sizeof key, sizeof *known);
    if (!*known)
        TT_PUSH(self->scratch, self->pairs, (pair){first, second, tt_path_trace(self->scratch, path)});
    *known = true;
}

static tt_state step(void *data, tt_state state, const tt_event *event, const tt_path *path)
{
    search *self = data;
    const tt_term *object = self->subject->object;
    visit *last = (visit *)(uintptr_t)(state & ~(tt_state)REPEATED); /* NOLINT(performance-no-int-to-ptr) */
    if (tt_is_failed_visit(event) ||
        (event->kind == TT_EVENT_ASSUME && event->nullness == TT_ZERO && event->object == object))
        return TT_STOP;
    bool renewed =
        event->kind == TT_EVENT_CALL && (event->result == object->origin || (event->opaque && !event->with_visitor));
    if (last && (renewed || event->kind == TT_EVENT_END))
        last->alone |= !(state & REPEATED);
    if (renewed)
        return 0;
    if (!tt_is_visit(event) || event->kind != self->subject->kind || event->object != object)
        return state;
    const void *key[] = {event->context, event->node};
    visit *this_one = tt_map_object(self->scratch, &self->visits, (const void *)key, sizeof key, sizeof *this_one);
    this_one->event = event;
    if (last)
        add_pair(self, last, this_one, path);
    return (uintptr_t)this_one | (last ? REPEATED : 0);
}

static const char *name_of(tt_arena *arena, const tt_event *event)
{
    const tt_field *member = tt_term_field(event->object);
    const tt_variable *variable = event->object->origin->variable;
    if (event->kind == TT_EVENT_EFFECT)
        return "the managed dictionary";
    if (event->object->kind == TT_TERM_TYPE)
        return "the object's type";
    if (!member && !variable)
        return "one object";
    bool element = tt_term_is(tt_term_source(event->object), TT_TERM_ELEMENT);
    return tt_format(arena, "%s'%s'", element ? "an element of " : "", member ? member->name : variable->name);
}

/* The visit that can go: it is never the only one, and lies in the function that has both. NULL if there is none. */
static const tt_node *spare_visit(const pair *found)
{
    const tt_frame *first = found->trace.items[found->trace.count - 2];
    const tt_frame *second = found->trace.items[found->trace.count - 1];
    if (first->event->node == second->event->node)
        return NULL;
    if (!found->second->alone && tt_frame_beside(second, first) == second)
        return second->event->node;
    return !found->first->alone && tt_frame_beside(first, second) == first ? first->event->node : NULL;
}

/* The finding stands in the innermost function that has both visits, at the call that leads to the second. */
static void report(tt_check *check, const pair *found)
{
    const tt_frame *second = found->trace.items[found->trace.count - 1];
    const tt_frame *shown = tt_frame_beside(second, found->trace.items[found->trace.count - 2]);
    while (shown && tt_is_hidden(check, shown->event->context->function))
        shown = shown->caller;
    if (!shown)
        return;
    const char *name = name_of(check->arena, second->event);
    const tt_field *member = tt_term_field(second->event->object);
    tt_steps notes = {0};
    tt_add_note(check, &notes, found->first->event->node, "the first visit is here");
    if (shown != second)
        tt_add_note(check, &notes, second->event->node, "the second visit is here");
    tt_report(check, &(tt_diagnostic){.rule = TT_RULE_DUPLICATE_VISIT,
                                      .message = tt_format(check->arena,
                                                           "%s is visited twice during GC traversal of '{root}'", name),
                                      .callee = member ? member->name : name,
                                      .place = shown->event->node->place,
                                      .node = shown->event->node,
                                      .related = spare_visit(found),
                                      .notes = notes,
                                      .context = shown->event->context});
}

static void check_object(tt_check *check, const tt_context *entry, const tt_event *subject)
{
    search self = {.check = check, .scratch = tt_arena_new(), .subject = subject};
    if (!tt_follow(entry, &(tt_automaton){.step = step, .data = &self})) {
        tt_give_up(check, &(tt_diagnostic){.rule = TT_RULE_DUPLICATE_VISIT,
                                           .message = "the function has too many paths",
                                           .context = entry});
        self.pairs.count = 0;
    }
    TT_EACH (each, self.pairs)
        if (!each->first->alone || !each->second->alone)
            report(check, each);
    tt_arena_free(self.scratch);
}

void tt_check_duplicate_visit(tt_check *check)
{
    TT_EACH (entry, tt_entries(check->flow)) {
        tt_arena *scratch = tt_arena_new();
        tt_events repeated = tt_repeated_visits(check->flow, scratch, *entry);
        TT_EACH (subject, repeated)
            check_object(check, *entry, *subject);
        tt_arena_free(scratch);
    }
}
