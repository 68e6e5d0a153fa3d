/* gc-never-tracked: a new object that can be part of a cycle is handed out untracked. Code that tracks it on some
 * paths, or when a member changes, is taken to know when that is needed. */
#include "instances.h"

enum { MADE = 1, UNTRACKED = 2, BY_CHOICE = 4, FILLED = 8, HANDED_OUT = 16 };
enum { DEEPEST_TRACKER = 2 };

/* The paths of one instance through one function. */
typedef struct {
    tt_check *check;
    const tt_instance *instance;
    const tt_node *track;          /* Where some path tracks the object, or hands it to what may. */
    bool leaves_tracked;           /* Some path hands it out tracked. */
    tt_node_list tracked_returns;  /* The returns of a tracked object. */
    TT_VEC(tt_trace) open_returns; /* The paths that return it untracked, with no sign of a purpose. */
    bool leaves_untracked;
    bool given_to_python, left_to_caller;
    tt_trace escape; /* A path that does so while it holds, or can come to hold, something that matters. */
} search;

static bool is_inert(const tt_term *value)
{
    const tt_function *maker = value->kind == TT_TERM_RESULT ? value->node->function : NULL;
    const tt_effect *made = maker ? tt_effect_among(tt_function_effects(maker), TT_EFFECT_NEW_REFERENCE) : NULL;
    return value->kind == TT_TERM_CONSTANT || value->kind == TT_TERM_ADDRESS || (made && made->flags & TT_EFFECT_NO_GC);
}

/* Every function that tracks is among the makers. So one that lies too deep to be read needs one of those. */
static bool callee_may_track(const tt_check *check, const tt_function *callee, const tt_class *cls)
{
    if (!tt_may_track(check->model, callee, DEEPEST_TRACKER))
        return false;
    if (!check->whole_program || !callee || !(callee->flags & TT_FUNCTION_DEFINED) ||
        callee->origin != TT_FROM_PROJECT || callee->flags & TT_FUNCTION_INVALID || callee->unit->cxx)
        return true;
    return tt_tracks_others(check->model, NULL, cls);
}

/* A value that is no parameter and no other call's result may be the object under another name. */
static bool may_track(const tt_check *check, const tt_event *event, const tt_instance *instance)
{
    bool other = tt_term_is(event->object, TT_TERM_RESULT) || tt_term_is(event->object, TT_TERM_PARAMETER);
    return tt_affects(event, TT_EFFECT_TRACK, instance) ||
           (tt_loses_sight(event, instance) && callee_may_track(check, event->function, instance->cls)) ||
           (tt_event_does(event, TT_EFFECT_TRACK) && !other);
}

static bool hands_out(const tt_event *event, const tt_instance *instance)
{
    if (event->kind == TT_EVENT_STORE || (event->kind == TT_EVENT_RETURN && event->context == instance->start))
        return tt_is_instance(instance, event->object);
    if (tt_event_does(event, TT_EFFECT_NEW_REFERENCE))
        TT_EACH (argument, event->arguments)
            if (tt_is_instance(instance, *argument))
                return true;
    return tt_affects(event, TT_EFFECT_KEEP, instance) || tt_affects(event, TT_EFFECT_STEAL, instance);
}

/* What a global or a module holds lives as long as they do, tracked or not. */
static bool keeps_for_good(const tt_event *event)
{
    if (event->kind == TT_EVENT_STORE)
        return event->location->kind == TT_TERM_VARIABLE;
    return event->function && tt_list_matches(TT_LIST_MODULE_ADDERS, event->function->name);
}

static void leave(search *self, tt_state state, const tt_event *event, const tt_path *path)
{
    tt_arena *arena = self->check->arena;
    /* What the members may hold is dear to infer, so it is asked last. */
    bool matters = state & UNTRACKED && (state & FILLED || tt_cycle_edge_of(self->check, self->instance->cls).changes);
    if (event->kind == TT_EVENT_RETURN && !(state & UNTRACKED))
        TT_PUSH(arena, self->tracked_returns, event->node);
    else if (event->kind == TT_EVENT_RETURN && matters && !(state & BY_CHOICE))
        TT_PUSH(arena, self->open_returns, tt_path_trace(arena, path));
    else if (event->kind == TT_EVENT_END && matters && !self->escape.count)
        self->escape = tt_path_trace(arena, path);
    self->leaves_untracked |= event->kind == TT_EVENT_END && state & UNTRACKED;
    self->leaves_tracked |= event->kind == TT_EVENT_END && !(state & UNTRACKED);
}

static tt_state step(void *data, tt_state state, const tt_event *event, const tt_path *path)
{
    search *self = data;
    const tt_instance *instance = self->instance;
    if (tt_allocates(event, instance))
        return MADE | (state & BY_CHOICE) | (instance->tracked == TT_NO ? UNTRACKED : 0);
    if (tt_tests_type(event))
        return state | BY_CHOICE;
    if (!(state & MADE))
        return state;
    if (tt_finds_null(event, instance) || tt_affects(event, TT_EFFECT_FREE, instance))
        return TT_STOP;
    if (may_track(self->check, event, instance)) {
        self->track = state & UNTRACKED ? event->node : self->track;
        return state & ~(tt_state)UNTRACKED;
    }
    if (tt_affects(event, TT_EFFECT_UNTRACK, instance))
        return state | UNTRACKED | BY_CHOICE;
    if (tt_event_does(event, TT_EFFECT_IS_TRACKED))
        return state | BY_CHOICE;
    bool handed = hands_out(event, instance);
    if (handed && keeps_for_good(event))
        return TT_STOP;
    self->given_to_python |= handed && event->kind == TT_EVENT_EFFECT;
    self->left_to_caller |= handed && event->kind != TT_EVENT_EFFECT;
    if (event->kind == TT_EVENT_RETURN ? handed : state & HANDED_OUT && event->kind == TT_EVENT_END)
        leave(self, state, event, path);
    if (event->kind == TT_EVENT_STORE && tt_term_derives(event->location, instance->object) &&
        !tt_type_is(event->node->type, TT_TYPE_INTEGER) && !is_inert(event->object))
        state |= FILLED;
    return handed ? state | HANDED_OUT : state;
}

/* Whether the event makes the object, or untracks it. */
static bool renews(const tt_event *event, const tt_term *object)
{
    if (event->kind != TT_EVENT_EFFECT)
        return false;
    if (event->effect->kind == TT_EFFECT_ALLOCATE)
        return tt_term_derives(object, tt_object_made_by(event));
    return event->effect->kind == TT_EFFECT_UNTRACK && event->object == object;
}

/* Whether a function tracks an object that it is given, and reads or sets a field of the class in it. */
static bool tracks_later(tt_check *check, const tt_class *cls, const tt_function *function)
{
    tt_events events = tt_events_below(check->flow, tt_entry_context(check->flow, function));
    TT_EACH (track, events) {
        if ((*track)->kind != TT_EVENT_EFFECT || (*track)->effect->kind != TT_EFFECT_TRACK)
            continue;
        bool member = false;
        bool renewed = false;
        TT_EACH (other, events) {
            const tt_term *object = NULL;
            const tt_term *location = (*other)->location;
            const tt_field *field = tt_term_pointer(location) == (*track)->object ? tt_term_field(location) : NULL;
            member |= location && tt_member_in(&object, cls, location) && object == (*track)->object;
            member |= field && cls->record && tt_equal(field->record->key, cls->record->key);
            renewed |= renews(*other, (*track)->object);
        }
        if (member && !renewed && !tt_term_is((*track)->object, TT_TERM_MERGED))
            return true;
    }
    return false;
}

static bool is_tracked_on_demand(tt_check *check, const tt_class *cls)
{
    if (tt_is_unread(check->model, cls, "PyObject_GC_Track"))
        return true;
    TT_EACH (writer, cls->writers)
        if (tracks_later(check, cls, *writer))
            return true;
    TT_EACH (maker, check->model->makers)
        if ((*maker)->unit == cls->unit && tracks_later(check, cls, *maker))
            return true;
    return false;
}

/* The finding stands at the allocation, unless other callers of its function do track the object. */
static void report(const search *found, tt_trace trace, int variant, const tt_node *track)
{
    tt_check *check = found->check;
    const tt_instance *instance = found->instance;
    tt_cycle_edge edge = tt_cycle_edge_of(check, instance->cls);
    if (!edge.visit || is_tracked_on_demand(check, instance->cls))
        return;
    const tt_node *node = instance->allocation->call;
    const tt_node *handed = NULL;
    TT_EACH (each, trace) {
        for (const tt_frame *frame = *each; track && frame && tt_allocates((*each)->event, instance);
             frame = frame->caller)
            node = frame->event->node;
        handed = hands_out((*each)->event, instance) ? tt_visible_node(check, *each) : handed;
    }
    tt_diagnostic diagnostic = {
        .rule = TT_RULE_GC_NEVER_TRACKED,
        .message =
            tt_format(check->arena, "a new '%s' is handed out untracked%s, so a cycle through it is never collected",
                      instance->cls->name, variant == TT_UNTRACKED_ON_ONE_PATH ? " on one path" : ""),
        .callee = instance->cls->name,
        .node = node,
        .function = node->body->function,
        .owner = instance->cls,
        .role = TT_SLOT_COUNT,
        .related = handed,
        .variant = variant};
    tt_add_note(check, &diagnostic.notes, handed, "it is handed out here");
    tt_add_note(check, &diagnostic.notes, track, "other paths track it here");
    tt_note_cycle_edge(check, &diagnostic.notes, &edge);
    tt_report(check, &diagnostic);
}

static void report_early_returns(const search *found)
{
    TT_EACH (trace, found->open_returns) {
        bool shared = false;
        TT_EACH (node, found->tracked_returns)
            shared |= *node == trace->items[trace->count - 1]->event->node;
        if (!shared && found->tracked_returns.count)
            report(found, *trace, TT_UNTRACKED_ON_ONE_PATH, found->track);
    }
}

/* Adds the same object as each caller of its function has it. False if the function's user is Python or unknown, and if
 * no caller is seen to get the object or to track what it gets. */
static bool add_callers(tt_check *check, tt_instances *work, const tt_instance *instance)
{
    tt_node_list calls = {0};
    const tt_function *function = instance->start->function;
    bool external = function->flags & TT_FUNCTION_EXTERNAL;
    /* The callers of CPython's private functions are not read. */
    if (function->declared == TT_FROM_PYTHON && function->name[0] == '_')
        return true;
    if (!tt_linked_calls(&calls, check->model, function))
        return !check->whole_program && external && !tt_is_entry_point(check->model, function);
    bool has_taker = false;
    TT_EACH (call, calls) {
        tt_instances theirs = tt_instances_in(check, (*call)->body->function);
        has_taker |= tt_may_track(check->model, (*call)->body->function, 0) &&
                     tt_tracks_others(check->model, (*call)->body->function, instance->cls);
        TT_EACH (each, theirs) {
            has_taker |= each->allocation == instance->allocation;
            bool known = each->allocation != instance->allocation;
            TT_EACH (other, *work)
                known |= other->start == each->start && other->object == each->object;
            if (!known)
                TT_PUSH(check->arena, *work, *each);
        }
    }
    return calls.count ? has_taker : !external || !check->whole_program;
}

static void check_instance(tt_check *check, const tt_instance *made)
{
    tt_instances work = {0};
    TT_VEC(search) escapes = {0};
    const tt_node *track = NULL;
    TT_PUSH(check->arena, work, *made);
    for (size_t i = 0; i < work.count; i++) {
        tt_instance *instance = TT_NEW(check->arena, tt_instance);
        *instance = work.items[i];
        search found = {.check = check, .instance = instance};
        if (instance->gc != TT_YES || !tt_follow_instance(check, TT_RULE_GC_NEVER_TRACKED, instance,
                                                          &(tt_automaton){.step = step, .data = &found}))
            continue;
        track = found.track ? found.track : track;
        if (found.track || found.leaves_tracked)
            report_early_returns(&found);
        else if (found.leaves_untracked &&
                 ((found.given_to_python && !found.left_to_caller) || !add_callers(check, &work, instance)) &&
                 found.escape.count)
            TT_PUSH(check->arena, escapes, found);
    }
    TT_EACH (found, escapes)
        report(found, found->escape, TT_UNTRACKED_ALWAYS, track);
}

/* What a tp_alloc leaves untracked, the functions that call it may track. */
static bool is_left_to_constructor(tt_check *check, const tt_instance *instance)
{
    if (instance->start->function != tt_class_slot(instance->cls, TT_SLOT_ALLOC).function)
        return false;
    TT_EACH (allocation, instance->cls->allocations) {
        const tt_context *context = tt_entry_context(check->flow, (*allocation)->call->body->function);
        tt_events events = tt_events_below(check->flow, context);
        TT_EACH (event, events)
            if ((*event)->opaque || tt_event_does(*event, TT_EFFECT_TRACK))
                return true;
    }
    return false;
}

void tt_check_tracking_of(tt_check *check, const tt_instance *instance)
{
    /* A wrong allocator is another rule's. */
    if (instance->start->function == instance->allocation->call->body->function &&
        !is_left_to_constructor(check, instance) && !(instance->allocation->effect->flags & TT_EFFECT_PLAIN))
        check_instance(check, instance);
}
