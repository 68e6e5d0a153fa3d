/* For gc-tracked-early: follows which fields of a new object are set, and tries tp_traverse or tp_dealloc on the object
 * as it is wherever they could run. */
#include "instances.h"

/* A state has these bits, then one for each field that is set, then one for each that is known to be zero. Further
 * fields count as set. */
enum { MADE = 1, TRACKED = 2, SHARED = 4, SET_SHIFT = 4, MOST_FIELDS = 30, ZERO_SHIFT = SET_SHIFT + MOST_FIELDS };
static const uint64_t all_fields = (UINT64_C(1) << MOST_FIELDS) - 1;

/* A place where a slot's function could run on the object. */
typedef struct {
    tt_trace trace;
    tt_state state;
    tt_slot_role role;
} occasion;

typedef struct {
    tt_check *check;
    const tt_class *cls;
    const tt_instance *instance;
    tt_terms fields; /* The locations in SELF that traverse and dealloc read, one for each offset. */
    uint64_t arrays; /* Those of them that lie in arrays. */
    bool follows;    /* Traverse reads through one of them. */
    TT_VEC(occasion) occasions;
} search;

/* The offset of a location in what its pointer points to, with every index taken as zero. */
static uint32_t offset_of(const tt_term *location)
{
    uint32_t offset = 0;
    for (const tt_term *pointer = tt_term_pointer(location); location && location != pointer; location = location->base)
        offset += location->field ? location->field->offset : 0;
    return offset;
}

static bool is_in_array(const tt_term *location)
{
    for (const tt_term *pointer = tt_term_pointer(location); location->base != pointer; location = location->base)
        if (location->kind == TT_TERM_ELEMENT)
            return true;
    return false;
}

static bool is_header(const tt_term *location)
{
    const tt_field *field = tt_term_field(location);
    return field && (tt_equal(field->record->name, "_object") || tt_equal(field->record->name, "PyVarObject"));
}

/* The bit of a location in SELF, or zero. `location` may be NULL. */
static uint64_t bit_of(const search *self, const tt_term *location)
{
    for (size_t i = 0; tt_term_is(tt_term_pointer(location), TT_TERM_SELF) && i < self->fields.count; i++)
        if (offset_of(self->fields.items[i]) == offset_of(location))
            return UINT64_C(1) << i;
    return 0;
}

/* The fields that a write to the location may set. One that names no field may set any. */
static uint64_t bits_under(const search *self, const tt_term *location)
{
    if (!offset_of(location))
        return is_header(location) ? 0 : all_fields;
    uint64_t bits = 0;
    for (size_t i = 0; i < self->fields.count; i++)
        if (offset_of(self->fields.items[i]) == offset_of(location) ||
            tt_term_passes(self->fields.items[i], tt_term_field(location)))
            bits |= UINT64_C(1) << i;
    return bits;
}

static tt_events events_of(const search *self, tt_slot_role role)
{
    return tt_events_below(self->check->flow, tt_slot_context(self->check->flow, self->cls, role));
}

static void add_fields(search *self, tt_slot_role role)
{
    tt_events events = events_of(self, role);
    TT_EACH (event, events) {
        const tt_term *location = (*event)->kind == TT_EVENT_LOAD ? (*event)->location : NULL;
        const tt_term *pointer = tt_term_pointer(location);
        self->follows |= role == TT_SLOT_TRAVERSE && tt_term_is(tt_term_pointer(tt_term_source(pointer)), TT_TERM_SELF);
        if (!tt_term_is(pointer, TT_TERM_SELF) || !offset_of(location) || is_header(location) ||
            bit_of(self, location) || self->fields.count == MOST_FIELDS)
            continue;
        self->arrays |= is_in_array(location) ? UINT64_C(1) << self->fields.count : 0;
        TT_PUSH(self->check->arena, self->fields, location);
    }
}

/* A run of a slot's function on an object in one state. */
typedef struct {
    const search *search;
    uint64_t unset, zero;
    tt_slot_role role;
    const tt_node *read; /* The first read that goes wrong. */
    const tt_term *field;
    bool null;    /* It reads through that field, which is NULL. */
    bool boldly;  /* It takes both ways of a test that it cannot decide. */
    bool avoided; /* Such a way ends without a read that goes wrong. */
} trial;

/* Whether the object surely takes this branch, or does with some members NULL and some arrays not empty. */
static bool takes_branch(const trial *self, const tt_event *event)
{
    const tt_term *source = tt_term_source(event->object);
    if (bit_of(self->search, source) & self->zero)
        return event->nullness != TT_NOT_ZERO;
    bool about_self = event->object->origin->kind == TT_TERM_SELF;
    TT_EACH (field, self->search->fields) {
        if (!tt_term_mentions(event->object, *field))
            continue;
        if (bit_of(self->search, *field) & self->zero)
            return false;
        about_self = true;
    }
    const tt_field *field = tt_term_field(source);
    bool pointer =
        field && !tt_type_is(tt_innermost_type(field->type), TT_TYPE_INTEGER) && !tt_type_is(field->type, TT_TYPE_BOOL);
    return !about_self || event->loop || event->object->kind == TT_TERM_SELF || event->object->kind == TT_TERM_TYPE ||
           (pointer && event->nullness == TT_ZERO);
}

/* The count of a loop may well be zero while the pointer to its items is NULL. */
enum { MET_LOOP = 1, UNDECIDED = 2, IN_LOOP = 4 };

static tt_state after_branch(const trial *self, tt_state state, const tt_event *event)
{
    bool is_zero = bit_of(self->search, tt_term_source(event->object)) & self->zero;
    if (!takes_branch(self, event))
        return self->boldly && !is_zero ? state | UNDECIDED : TT_STOP;
    if (!event->loop || is_zero)
        return self->boldly && tt_is_failed_visit(event) ? TT_STOP : state;
    /* Its arrays are not empty. */
    if (self->boldly && !(state & IN_LOOP) && event->nullness != TT_NOT_ZERO)
        return TT_STOP;
    return state | MET_LOOP | (self->boldly ? IN_LOOP : 0);
}

static tt_state step_trial(void *data, tt_state state, const tt_event *event, const tt_path *path)
{
    trial *self = data;
    if (self->read && !self->boldly)
        return TT_STOP;
    self->avoided |= event->kind == TT_EVENT_END && state & UNDECIDED;
    if (event->kind != TT_EVENT_LOAD)
        return event->kind == TT_EVENT_ASSUME ? after_branch(self, state, event) : state;
    const tt_term *through = tt_term_source(tt_term_pointer(event->location));
    bool null = !(state & MET_LOOP) && self->role == TT_SLOT_TRAVERSE && bit_of(self->search, through) & self->zero;
    /* What dealloc has stored itself is not read from the object. */
    if (!null &&
        !(bit_of(self->search, event->location) & self->unset && tt_term_source(event->object) == event->location))
        return state;
    if (self->read)
        return TT_STOP;
    self->null = null;
    tt_trace trace = tt_path_trace(self->search->check->arena, path);
    self->read = tt_visible_node(self->search->check, trace.items[trace.count - 1]);
    self->field = self->null ? through : event->location;
    return TT_STOP;
}

static void try_slot(trial *self, tt_diagnostic diagnostic, const char *action)
{
    tt_check *check = self->search->check;
    const tt_class *cls = self->search->cls;
    const tt_context *context = tt_slot_context(check->flow, cls, self->role);
    const tt_automaton automaton = {.step = step_trial, .data = self};
    tt_follow(context, &automaton);
    /* A test that cannot be decided does not matter if all its ways go wrong. */
    self->boldly = !self->read && self->unset;
    if (self->boldly && (!tt_follow(context, &automaton) || self->avoided))
        self->read = NULL;
    if (!self->read)
        return;
    const tt_member *member = tt_member_of(cls, self->field);
    const char *name = member ? member->name : tt_term_field(self->field)->name;
    diagnostic.rule = TT_RULE_GC_TRACKED_EARLY;
    diagnostic.message =
        tt_format(check->arena, "a new '%s' %s while '%s' is %s, and %s reads %s", cls->name, action, name,
                  self->null ? "NULL" : "not set", tt_slot_name(cls, self->role), self->null ? "through it" : "it");
    diagnostic.callee = name;
    diagnostic.owner = cls;
    diagnostic.role = TT_SLOT_COUNT;
    diagnostic.related = self->read;
    diagnostic.variant = self->role == TT_SLOT_DEALLOC ? TT_EARLY_RELEASE : TT_EARLY_TRACK;
    if (self->null)
        diagnostic.variant = TT_EARLY_NULL_FIELD;
    if (member)
        TT_PUSH(check->arena, diagnostic.members, member);
    tt_add_note(check, &diagnostic.notes, self->read, "%s reads %s'%s' here", tt_slot_name(cls, self->role),
                self->null ? "through " : "", name);
    tt_report(check, &diagnostic);
}

static tt_state with_fields(tt_state state, uint64_t bits, bool zero)
{
    state |= bits << SET_SHIFT;
    return zero ? state | bits << ZERO_SHIFT : state & ~(bits << ZERO_SHIFT);
}

/* An object from a free list keeps its numbers, and what tp_dealloc has stored in it. */
static uint64_t kept_fields(const search *self)
{
    uint64_t kept = all_fields;
    TT_EACH (field, self->fields)
        kept &= tt_member_of(self->cls, *field) ? ~bit_of(self, *field) : all_fields;
    tt_events events = events_of(self, TT_SLOT_DEALLOC);
    TT_EACH (event, events) {
        if ((*event)->kind == TT_EVENT_CALL && (*event)->opaque)
            return all_fields;
        if ((*event)->kind == TT_EVENT_STORE && tt_term_is(tt_term_pointer((*event)->location), TT_TERM_SELF))
            kept |= bits_under(self, (*event)->location);
    }
    return events.count ? kept : all_fields;
}

static tt_state first_state(const search *self, const tt_event *event)
{
    tt_state state = MADE | (self->instance->tracked == TT_YES ? TRACKED : 0);
    if (event->effect->flags & TT_EFFECT_ZEROED)
        return with_fields(state, all_fields, true);
    if (event->effect->flags & TT_EFFECT_IN_PLACE)
        return with_fields(state, kept_fields(self), false);
    return with_fields(state, tt_term_is_zero(event->arguments.items[event->arguments.count - 1]) ? self->arrays : 0,
                       false);
}

static bool lies_in_object(const search *self, const tt_term *location)
{
    const tt_term *pointer = tt_term_pointer(location);
    return tt_is_instance(self->instance, pointer) || tt_term_is(pointer, TT_TERM_MERGED) ||
           tt_term_is(pointer, TT_TERM_UNKNOWN);
}

/* A call that is not followed may set what it is given the address of. Py_SET_SIZE(object, 0) hides the items. */
static tt_state after_call(const search *self, tt_state state, const tt_event *event)
{
    const tt_term *const *arguments = event->arguments.items;
    if (event->arguments.count == 2 && tt_is_instance(self->instance, arguments[0]) && tt_term_is_zero(arguments[1]))
        return with_fields(state, self->arrays, false);
    TT_EACH (argument, event->arguments)
        if ((*argument)->kind == TT_TERM_ADDRESS && lies_in_object(self, (*argument)->base))
            state = with_fields(state, bits_under(self, (*argument)->base), false);
    return state;
}

static bool may_collect(const search *self, const tt_event *event)
{
    const tt_api *api = event->kind == TT_EVENT_CALL && event->function ? tt_function_api(event->function) : NULL;
    if (event->kind == TT_EVENT_RETURN && event->context == self->instance->start)
        return event->context->function == tt_class_slot(self->cls, TT_SLOT_NEW).function &&
               tt_is_instance(self->instance, event->object);
    if (tt_event_does(event, TT_EFFECT_RUN_PYTHON))
        return event->node != self->instance->allocation->call &&
               (!(event->effect->flags & TT_EFFECT_BY_ALLOCATION) || self->check->settings->min_python < 12);
    return api && api->verdict == TT_API_UNSAFE && api->rule == TT_RULE_PYTHON_CALL;
}

/* Raw memory may be filled before it is made an object, and through a pointer to some other part of it. */
static bool fills_memory(const tt_event *event, const tt_instance *instance)
{
    if (event->kind != TT_EVENT_EFFECT || !event->object ||
        (event->effect->kind != TT_EFFECT_ZERO_MEMORY && event->effect->kind != TT_EFFECT_COPY_MEMORY))
        return false;
    const tt_term *block = instance->object->origin;
    return tt_term_derives(event->object, instance->object) ||
           (block->kind == TT_TERM_RESULT && event->object->origin == block);
}

static tt_state step(void *data, tt_state state, const tt_event *event, const tt_path *path)
{
    search *self = data;
    const tt_instance *instance = self->instance;
    if (tt_allocates(event, instance))
        return first_state(self, event);
    if (fills_memory(event, instance))
        return TT_STOP;
    if (!(state & MADE))
        return state;
    if (tt_finds_null(event, instance) || tt_loses_sight(event, instance) ||
        tt_affects(event, TT_EFFECT_FREE, instance))
        return TT_STOP;
    if (event->kind == TT_EVENT_STORE && lies_in_object(self, event->location)) {
        bool zero = tt_term_is_zero(event->object);
        uint64_t bits = is_header(event->location) && zero ? self->arrays : bits_under(self, event->location);
        return with_fields(with_fields(state, bits, zero), bits & self->arrays, false);
    }
    bool tracks = tt_affects(event, TT_EFFECT_TRACK, instance);
    bool dies = !(state & SHARED) && tt_affects(event, TT_EFFECT_RELEASE, instance);
    if (tracks || dies || (self->follows && state & TRACKED && may_collect(self, event)))
        TT_PUSH(self->check->arena, self->occasions,
                (occasion){.trace = tt_path_trace(self->check->arena, path),
                           .state = state,
                           .role = dies ? TT_SLOT_DEALLOC : TT_SLOT_TRAVERSE});
    if (dies || (tracks && !self->follows))
        return TT_STOP;
    if (tt_affects(event, TT_EFFECT_ACQUIRE, instance) || tt_affects(event, TT_EFFECT_KEEP, instance))
        return state | SHARED;
    if (tracks || tt_affects(event, TT_EFFECT_UNTRACK, instance))
        return tracks ? state | TRACKED : state & ~(tt_state)TRACKED;
    return event->kind == TT_EVENT_CALL ? after_call(self, state, event) : state;
}

static const tt_event *event_of(const occasion *when)
{
    return when->trace.items[when->trace.count - 1]->event;
}

/* False if nothing is reported. */
static bool try_occasion(const search *self, const occasion *when)
{
    trial run = {.search = self,
                 .role = when->role,
                 .unset = ~when->state >> SET_SHIFT & all_fields,
                 .zero = when->state >> ZERO_SHIFT};
    /* The path that skips the loop which fills an array has no items to read. */
    TT_EACH (other, self->occasions)
        if (event_of(other)->node == event_of(when)->node)
            run.unset &= ~(other->state >> SET_SHIFT & self->arrays);
    run.zero &= ~self->arrays;
    tt_diagnostic diagnostic = {.trace = when->trace};
    const tt_node *allocation = self->instance->allocation->call;
    tt_add_note(self->check, &diagnostic.notes, allocation, "'%s' %s", tt_written_name(allocation),
                self->instance->tracked == TT_YES ? "zeroes the object and tracks it at once"
                                                  : "does not set the object's fields");
    const char *action = when->state & TRACKED ? "can be traversed" : "is tracked";
    try_slot(&run, diagnostic, when->role == TT_SLOT_DEALLOC ? "is released" : action);
    return run.read;
}

void tt_check_unset_fields(tt_check *check, const tt_instance *instance)
{
    search self = {.check = check, .cls = instance->cls, .instance = instance};
    TT_EACH (cls, instance->classes)
        if (tt_class_slot(*cls, TT_SLOT_TRAVERSE).function != tt_class_slot(self.cls, TT_SLOT_TRAVERSE).function)
            return;
    add_fields(&self, TT_SLOT_TRAVERSE);
    if (!(instance->allocation->effect->flags & TT_EFFECT_ZEROED))
        add_fields(&self, TT_SLOT_DEALLOC);
    else if (!self.follows)
        return;
    if (!tt_follow_instance(check, TT_RULE_GC_TRACKED_EARLY, instance, &(tt_automaton){.step = step, .data = &self}))
        return;
    bool reported[TT_SLOT_COUNT] = {0};
    TT_EACH (when, self.occasions)
        reported[when->role] = reported[when->role] || try_occasion(&self, when);
}

void tt_check_zeroed_fields(tt_check *check, const tt_class *cls)
{
    tt_slot_value constructor = tt_class_slot(cls, TT_SLOT_NEW);
    if (!constructor.function || !tt_effect_among(tt_function_effects(constructor.function), TT_EFFECT_ALLOCATE) ||
        tt_class_slot(cls, TT_SLOT_ALLOC).store)
        return;
    search self = {.check = check, .cls = cls};
    add_fields(&self, TT_SLOT_TRAVERSE);
    trial run = {.search = &self, .role = TT_SLOT_TRAVERSE, .zero = all_fields & ~self.arrays};
    if (self.follows)
        try_slot(&run, (tt_diagnostic){.node = constructor.named}, "can be traversed");
}
