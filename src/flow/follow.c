/* Runs an automaton over the graphs of a context and of what it enters. A callee is run once for each state that it is
 * entered in, and its callers share the states that it leaves in. */
#include "internal.h"

#include <string.h>

typedef struct instance instance;

/* The steps within one instance that changed the state, the last first. */
typedef struct step {
    const tt_event *event;
    const struct step *inner; /* For a TT_EVENT_ENTER: those within the callee. */
    const struct step *before;
    bool changed;
} step;

struct tt_path {
    const tt_vertex *vertex;
    tt_state state;
    instance *within;
    const step *steps;
};
typedef TT_VEC(tt_path) paths;

/* A context in one state. */
struct instance {
    const tt_context *context;
    paths callers; /* Each at its TT_EVENT_ENTER. The first is the one that a trace shows. */
    paths exits;
    uint32_t *first; /* For each vertex: one more than the position in `work` of the first path there, or zero. */
};

typedef struct {
    tt_arena *arena;
    const tt_automaton *automaton;
    paths work;
    tt_map seen, instances;
    bool complete;
} follower;

/* Most vertices are met in one state only, which needs no table. */
static bool is_new(follower *self, const tt_path *path)
{
    instance *within = path->within;
    if (!within->first)
        within->first = TT_ARRAY(self->arena, uint32_t, within->context->summary->vertex_count);
    uint32_t *first = &within->first[path->vertex->index];
    if (!*first) {
        *first = self->work.count + 1;
        return true;
    }
    if (self->work.items[*first - 1].state == path->state)
        return false;
    const uint64_t key[] = {(uintptr_t)path->vertex, path->state, (uintptr_t)within};
    void **seen = tt_map_slot(self->arena, &self->seen, key, sizeof key);
    bool is_first = !*seen;
    *seen = self;
    return is_first;
}

static void add(follower *self, tt_path path)
{
    if (path.vertex && !path.vertex->doomed && is_new(self, &path))
        TT_PUSH(self->arena, self->work, path);
}

static const step *add_step(follower *self, step added)
{
    step *kept = TT_NEW(self->arena, step);
    *kept = added;
    return kept;
}

static void return_to(follower *self, tt_path caller, const tt_path *exit)
{
    if (exit->steps)
        caller.steps =
            add_step(self, (step){.event = caller.vertex->event, .inner = exit->steps, .before = caller.steps});
    TT_EACH (next, caller.vertex->successors)
        if ((*next)->exit == exit->vertex->exit)
            add(self, (tt_path){*next, exit->state, caller.within, caller.steps});
}

static void enter(follower *self, const tt_path *path)
{
    const tt_context *callee = path->vertex->event->callee;
    const uint64_t key[] = {(uintptr_t)callee, path->state};
    instance *inner = tt_map_object(self->arena, &self->instances, key, sizeof key, sizeof *inner);
    TT_PUSH(self->arena, inner->callers, *path);
    if (!inner->context) {
        inner->context = callee;
        add(self, (tt_path){.vertex = callee->summary->start, .state = path->state, .within = inner});
    }
    TT_EACH (exit, inner->exits)
        return_to(self, *path, exit);
}

static void leave(follower *self, const tt_path *path)
{
    instance *inner = path->within;
    const tt_exit *exit = &inner->context->summary->exits.items[path->vertex->exit - 1];
    TT_PUSH(self->arena, inner->exits, *path);
    TT_EACH (caller, inner->callers)
        return_to(self, *caller, path);
    if (inner->callers.count || exit->thrown)
        return;
    tt_vertex end = {.event = &(tt_event){.kind = TT_EVENT_END, .context = inner->context, .object = exit->result}};
    end.event->range = exit->result ? tt_range_of(exit->store, exit->result) : tt_any_range;
    end.event->nullness = tt_nullness_of(end.event->range);
    self->automaton->step(self->automaton->data, path->state, end.event,
                          &(tt_path){&end, path->state, inner, path->steps});
}

/* Runs along the vertices that have one successor, since only a join or a branch can meet another path. */
static int64_t run(follower *self, tt_path path)
{
    const tt_automaton *automaton = self->automaton;
    for (int64_t count = 1;; count++) {
        const tt_event *event = path.vertex->event;
        tt_state state = event ? automaton->step(automaton->data, path.state, event, &path) : path.state;
        if (state == TT_STOP)
            return count;
        if (state != path.state)
            path.steps = add_step(self, (step){.event = event, .before = path.steps, .changed = true});
        path.state = state;
        self->complete &= !(event && event->callee && event->callee->incomplete);
        if (event && event->kind == TT_EVENT_ENTER && !automaton->shallow) {
            enter(self, &path);
            return count;
        }
        if (!event && path.vertex->exit)
            leave(self, &path);
        const tt_vertex *only = path.vertex->successors.count == 1 ? path.vertex->successors.items[0] : NULL;
        if (!only || !only->event || only->doomed) {
            TT_EACH (next, path.vertex->successors)
                add(self, (tt_path){*next, state, path.within, path.steps});
            return count;
        }
        path.vertex = only;
    }
}

bool tt_follow(const tt_context *context, const tt_automaton *automaton)
{
    if (!context || !context->function->body)
        return true;
    follower self = {.arena = tt_arena_new(), .automaton = automaton, .complete = !context->incomplete};
    instance outermost = {.context = context};
    const tt_vertex *first =
        automaton->after ? &((const tt_event_vertex *)automaton->after)->vertex : context->summary->start;
    TT_EACH (next, first->successors)
        add(&self, (tt_path){.vertex = *next, .state = automaton->start, .within = &outermost});
    int64_t budget = TT_BUDGET_FOLLOW;
    for (size_t i = 0; i < self.work.count && budget >= 0; i++)
        budget -= run(&self, self.work.items[i]);
    tt_arena_free(self.arena);
    return self.complete && budget >= 0;
}

static const tt_frame *frame_of(tt_arena *arena, const tt_event *event, const tt_frame *caller)
{
    tt_frame *frame = TT_NEW(arena, tt_frame);
    *frame = (tt_frame){event, caller};
    return frame;
}

/* Adds steps in the order of the path, with those within them. */
static void add_steps(tt_arena *arena, tt_trace *trace, const step *last, const tt_frame *caller)
{
    typedef struct {
        const step *step;
        const tt_frame *caller;
    } item;
    TT_VEC(item) stack = {0};
    for (; last; last = last->before)
        TT_PUSH(arena, stack, (item){last, caller});
    while (stack.count) {
        item top = stack.items[--stack.count];
        const tt_frame *frame = frame_of(arena, top.step->event, top.caller);
        if (top.step->changed)
            TT_PUSH(arena, *trace, frame);
        for (const step *inner = top.step->inner; inner; inner = inner->before)
            TT_PUSH(arena, stack, (item){inner, frame});
    }
}

tt_trace tt_path_trace(tt_arena *arena, const tt_path *path)
{
    TT_VEC(const tt_path *) outwards = {0};
    for (const tt_path *each = path; each; each = each->within->callers.count ? each->within->callers.items : NULL)
        TT_PUSH(arena, outwards, each);
    tt_trace trace = {0};
    const tt_frame *frame = NULL;
    for (size_t i = outwards.count; i--;) {
        const tt_event *event = outwards.items[i]->vertex->event;
        if (event->kind == TT_EVENT_END) /* It lives only during the step. */
            event = memcpy(TT_NEW(arena, tt_event), event, sizeof *event);
        add_steps(arena, &trace, outwards.items[i]->steps, frame);
        frame = frame_of(arena, event, frame);
    }
    TT_PUSH(arena, trace, frame);
    return trace;
}

static size_t depth_of(const tt_frame *frame)
{
    size_t depth = 0;
    for (; frame; frame = frame->caller)
        depth++;
    return depth;
}

const tt_frame *tt_frame_beside(const tt_frame *frame, const tt_frame *other)
{
    for (size_t depth = depth_of(frame), theirs = depth_of(other); depth != theirs;) {
        frame = depth > theirs ? frame->caller : frame;
        other = depth < theirs ? other->caller : other;
        *(depth > theirs ? &depth : &theirs) -= 1;
    }
    const tt_frame *beside = frame;
    for (; frame->caller; frame = frame->caller, other = other->caller)
        if (frame->caller->event != other->caller->event)
            beside = frame->caller;
    return beside;
}

const tt_frame *tt_frame_naming(const tt_frame *frame, const tt_term *value)
{
    for (bool passed = true; passed && frame->caller;) {
        passed = false;
        TT_EACH (argument, frame->caller->event->arguments)
            passed |= *argument == value ||
                      ((*argument)->kind == TT_TERM_ADDRESS && tt_term_derives(value, (*argument)->base));
        frame = passed ? frame->caller : frame;
    }
    return frame;
}
