/* traverse-cleared-type, and its like in gc-use-after-clear: the first use of what a lookup through a type gives, on
 * each path where no test has ruled out NULL; and a lookup that crashes on a cleared type, where no test has ruled that
 * out. */
#include "internal.h"

enum { BEFORE, LOOKED_UP, FOUND_NULL };

typedef struct {
    tt_check *check;
    tt_diagnostic diagnostic; /* Its rule, and for a gc rule its class and slot. */
    const tt_term *value;
    const tt_term *type; /* For a lookup that crashes. */
    bool no_object;      /* The value need not be NULL to do harm. */
} lookup;

static bool is_listed(tt_check *check, tt_list_id list, const tt_event *event)
{
    if (event->kind == TT_EVENT_CALL)
        return event->function && event->arguments.count && tt_list_has(list, event->function->name);
    const tt_field *field = event->kind == TT_EVENT_LOAD ? event->location->field : NULL;
    return field && field->origin == TT_FROM_PYTHON && tt_list_has(list, tt_field_name(check->arena, field));
}

static const tt_term *value_of(const tt_event *event)
{
    return event->kind == TT_EVENT_LOAD ? event->object : event->result;
}

/* NULL for one of the project's static types, which are never cleared. */
static const tt_term *type_of(const tt_event *event)
{
    const tt_term *type = event->kind == TT_EVENT_LOAD ? tt_term_pointer(event->location) : event->arguments.items[0];
    const tt_term *named = type && type->kind == TT_TERM_ADDRESS ? type->base : NULL;
    if (!type)
        return event->location->origin->variable && event->location->origin->variable->origin != TT_FROM_PROJECT
                   ? event->location
                   : NULL;
    return named && named->variable && named->variable->origin == TT_FROM_PROJECT ? NULL : type;
}

/* The position of the argument that is the value, or SIZE_MAX. */
static size_t position_of(const tt_event *event, const tt_term *value)
{
    for (size_t i = 0; i < event->arguments.count; i++)
        if (event->arguments.items[i] == value)
            return i;
    return SIZE_MAX;
}

static bool uses(const lookup *self, const tt_event *event, const tt_term *value)
{
    if (event->kind == TT_EVENT_LOAD || event->kind == TT_EVENT_STORE)
        return tt_term_pointer(event->location) == value;
    if (event->kind == TT_EVENT_VISIT)
        return event->object == value;
    const tt_function *callee = event->kind == TT_EVENT_CALL ? event->function : NULL;
    return callee && callee->declared == TT_FROM_PYTHON && position_of(event, value) != SIZE_MAX &&
           (tt_term_is_zero(value) ? !position_of(event, value) : true) &&
           (self->no_object || !tt_list_has(TT_LIST_ACCEPTS_NULL, callee->name));
}

/* The expression that gives the value to an event. */
static const tt_node *operand_of(const tt_event *event, const tt_term *value)
{
    const tt_node *node = event->node;
    if (node->kind == TT_NODE_CALL)
        return tt_operand(node, position_of(event, value)) ? tt_operand(node, position_of(event, value)) : node;
    for (node = tt_written(node) ? tt_written(node) : node; tt_operand(node, 0); node = tt_operand(node, 0))
        if (tt_type_is(tt_converted_type(tt_operand(node, 0)), TT_TYPE_POINTER))
            return tt_operand(node, 0);
    return node;
}

static const char *where(const lookup *self)
{
    const tt_class *owner = self->diagnostic.owner;
    return owner ? tt_format(self->check->arena, "in the %s of '%s'", tt_slot_name(owner, self->diagnostic.role),
                             owner->name)
                 : "during GC traversal of '{root}'";
}

static void report(const lookup *self, tt_diagnostic diagnostic, const tt_frame *frame)
{
    diagnostic.rule = self->diagnostic.rule;
    diagnostic.owner = self->diagnostic.owner;
    diagnostic.role = self->diagnostic.role;
    if (diagnostic.owner)
        TT_PUSH(self->check->arena, diagnostic.trace, frame);
    else
        diagnostic.context = frame->event->context;
    if (!tt_is_hidden(self->check, frame->event->context->function))
        tt_report(self->check, &diagnostic);
}

/* The finding stands in the innermost function that has both the lookup and the use. */
static void report_use(const lookup *self, const tt_term *value, const tt_path *path)
{
    tt_check *check = self->check;
    tt_trace trace = tt_path_trace(check->arena, path);
    const tt_frame *use = trace.items[trace.count - 1];
    const tt_frame *first = trace.items[0];
    for (size_t i = 0; i + 1 < trace.count; i++)
        first = value_of(trace.items[i]->event) == self->value && trace.items[i]->event->kind != TT_EVENT_ASSUME
                    ? trace.items[i]
                    : first;
    const tt_event *shown = tt_frame_beside(use, first)->event;
    const tt_event *source = tt_frame_beside(first, use)->event;
    const char *name = source->kind == TT_EVENT_LOAD ? source->location->field->name : source->function->name;
    const tt_node *operand = operand_of(shown, value);
    tt_steps notes = {0};
    if (operand->kind == TT_NODE_VARIABLE)
        tt_add_note(check, &notes, source->node, "'%s' gives the value here", name);
    const char *message =
        self->no_object
            ? tt_format(check->arena, "'%s' is used as an object %s, but may hold an index", name, where(self))
            : tt_format(check->arena, "%s'%s' is used with no NULL test %s, when the type may be cleared",
                        source->kind == TT_EVENT_LOAD ? "" : "the result of ", name, where(self));
    report(self,
           (tt_diagnostic){.message = message,
                           .callee = name,
                           .place = operand->place,
                           .node = operand,
                           .notes = notes,
                           .variant = TT_CLEARED_LOOKUP},
           tt_frame_beside(use, first));
}

static tt_state follow_value(void *data, tt_state state, const tt_event *event, const tt_path *path)
{
    const lookup *self = data;
    bool gives = (event->kind == TT_EVENT_LOAD || event->kind == TT_EVENT_CALL) && value_of(event) == self->value;
    if (state == BEFORE)
        return gives ? LOOKED_UP : BEFORE;
    if (event->kind == TT_EVENT_ASSUME && tt_term_derives(event->object, self->value) && !self->no_object &&
        (event->object == self->value || event->object->kind == TT_TERM_MERGED))
        return event->nullness == TT_NOT_ZERO ? TT_STOP : FOUND_NULL;
    /* A helper that finds NULL may return a NULL of its own. */
    const tt_term *pointer =
        event->kind == TT_EVENT_LOAD || event->kind == TT_EVENT_STORE ? tt_term_pointer(event->location) : NULL;
    pointer = !pointer && event->arguments.count ? event->arguments.items[0] : pointer;
    const tt_term *value = state == FOUND_NULL && tt_term_is_zero(pointer) ? pointer : self->value;
    if (!uses(self, event, value))
        return state;
    report_use(self, value, path);
    return TT_STOP;
}

/* Whether a value that is not NULL shows that the type which gave it has not been cleared. */
static bool shows_type_is_whole(tt_check *check, const tt_term *tested)
{
    const tt_field *field = tt_term_field(tested);
    if (field)
        return tt_list_has(TT_LIST_CLEARED_SIGNS, tt_field_name(check->arena, field));
    return tested->kind == TT_TERM_ACCESSOR && tt_list_has(TT_LIST_CLEARED_SIGNS, tested->name);
}

static tt_state follow_type(void *data, tt_state state, const tt_event *event, const tt_path *path)
{
    const lookup *self = data;
    tt_check *check = self->check;
    if (event->kind == TT_EVENT_ASSUME && event->nullness == TT_NOT_ZERO && event->object != self->type &&
        tt_term_derives(event->object, self->type) && shows_type_is_whole(check, event->object))
        return TT_STOP;
    if (!is_listed(check, TT_LIST_CLEARED_CRASHES, event) || event->arguments.items[0] != self->type)
        return state;
    tt_trace trace = tt_path_trace(check->arena, path);
    const tt_frame *frame = trace.items[trace.count - 1];
    while (frame->caller && tt_is_hidden(check, frame->event->context->function))
        frame = frame->caller;
    const char *name = tt_written_name(event->node);
    const char *message =
        tt_format(check->arena, "'%s' crashes on a cleared type %s, and tp_mro is not tested first", name, where(self));
    report(self,
           (tt_diagnostic){.message = message, .callee = name, .node = frame->event->node, .variant = TT_CLEARED_CRASH},
           frame);
    return TT_STOP;
}

static void follow_once(tt_map *seen, tt_arena *scratch, const tt_context *entry, lookup subject)
{
    const void *key[] = {entry, subject.value, subject.type};
    bool *known = tt_map_object(scratch, seen, (const void *)key, sizeof key, sizeof *known);
    tt_automaton automaton = {.step = subject.type ? follow_type : follow_value, .data = &subject};
    if (!*known && !tt_follow(entry, &automaton))
        tt_give_up(subject.check, &(tt_diagnostic){.rule = subject.diagnostic.rule,
                                                   .message = "the function has too many paths",
                                                   .function = entry->function,
                                                   .context = entry});
    *known = true;
}

static bool is_lookup(void *check, const tt_event *event)
{
    return (is_listed(check, TT_LIST_CLEARED_LOOKUPS, event) || is_listed(check, TT_LIST_NOT_OBJECTS, event)) &&
           type_of(event) && !value_of(event)->vague && value_of(event)->kind != TT_TERM_CONSTANT;
}

static void check_lookups(tt_check *check, tt_arena *scratch, const tt_found_events *lookups, tt_diagnostic diagnostic)
{
    tt_map seen = {0};
    TT_EACH (found, *lookups) {
        lookup subject = {.check = check, .diagnostic = diagnostic, .type = type_of(found->event)};
        if (is_listed(check, TT_LIST_CLEARED_CRASHES, found->event))
            follow_once(&seen, scratch, found->entry, subject);
        subject.type = NULL;
        subject.value = value_of(found->event);
        subject.no_object = is_listed(check, TT_LIST_NOT_OBJECTS, found->event);
        /* Where such a lookup does not crash, an instance's own type has what it looks for. */
        if (!diagnostic.owner || !is_listed(check, TT_LIST_CLEARED_CRASHES, found->event))
            follow_once(&seen, scratch, found->entry, subject);
    }
}

void tt_check_cleared_type(tt_check *check)
{
    tt_arena *scratch = tt_arena_new();
    tt_found_events lookups = tt_find_events(check->flow, scratch, is_lookup, check);
    check_lookups(check, scratch, &lookups, (tt_diagnostic){.rule = TT_RULE_CLEARED_TYPE});
    tt_arena_free(scratch);
}

void tt_report_cleared_lookups(tt_check *check, tt_diagnostic diagnostic)
{
    tt_arena *scratch = tt_arena_new();
    const tt_context *entry = tt_slot_context(check->flow, diagnostic.owner, diagnostic.role);
    tt_found_events lookups = {0};
    TT_EACH (event, tt_events_below(check->flow, entry))
        if (is_lookup(check, *event) && tt_term_is_own_type(type_of(*event)) &&
            !is_listed(check, TT_LIST_NOT_OBJECTS, *event) &&
            !((*event)->kind == TT_EVENT_LOAD && !shows_type_is_whole(check, (*event)->object)))
            TT_PUSH(scratch, lookups, (tt_found_event){entry, *event});
    check_lookups(check, scratch, &lookups, diagnostic);
    tt_arena_free(scratch);
}
