/* Tells which member of a class a term is, and what the class's traverse, clear and dealloc do to each member. */
#include "members.h"
#include "internal.h"

#include <string.h>

enum { LONGEST_PATH = 16 };

/* The named fields on the way to a term, from the inside out. A library's fields and base classes are no step. */
typedef struct {
    const tt_term *steps[LONGEST_PATH];
    size_t count;
    bool computed; /* A function's result lies between the innermost field and the term. */
    bool of_type;  /* So does a Python type. */
} access_path;

static access_path path_to(const tt_term *term)
{
    access_path path = {0};
    for (; term && path.count < LONGEST_PATH; term = term->base) {
        if (term->kind == TT_TERM_MEMBER && term->field->origin != TT_FROM_LIBRARY &&
            !(term->field->flags & TT_FIELD_BASE))
            path.steps[path.count++] = term;
        path.computed |= !path.count && (term->kind == TT_TERM_RESULT || term->kind == TT_TERM_ACCESSOR);
        path.of_type |= !path.count && term->kind == TT_TERM_TYPE;
    }
    return path;
}

static bool is_step(const access_path *path, size_t step, const tt_field *field)
{
    return tt_equal(path->steps[step]->field->key, field->key);
}

/* How many steps of the path, from the inside, agree with the end of the member's. Zero if the term is not that. */
static size_t steps_matched(const access_path *path, const tt_member *member, bool whole)
{
    if (!path->count || path->of_type || (path->computed && member->kind == TT_MEMBER_POINTER))
        return 0;
    /* The pointer inside one of the project's own wrappers. */
    size_t step = member->owning && !is_step(path, 0, member->field) &&
                  path->steps[0]->field->origin == TT_FROM_PROJECT &&
                  tt_record_derives(member->target, path->steps[0]->field->record);
    size_t left = member->path.count;
    for (; left && step < path->count; left--, step++)
        if (!is_step(path, step, member->path.items[left - 1]))
            return 0;
    return left == member->path.count || (whole && left) ? 0 : step;
}

static const tt_term *object_under(const access_path *path, size_t steps)
{
    const tt_term *location = path->steps[steps - 1];
    return tt_term_pointer(location) ? tt_term_pointer(location) : location->origin;
}

const tt_member *tt_member_in(const tt_term **object, const tt_class *cls, const tt_term *term)
{
    access_path path = path_to(term);
    const tt_member *found = NULL;
    size_t most = 0;
    TT_EACH (member, cls->members) {
        size_t steps = steps_matched(&path, *member, true);
        found = steps > most ? *member : found;
        most = steps > most ? steps : most;
    }
    *object = found ? object_under(&path, most) : NULL;
    return found;
}

const tt_term *tt_object_with(const tt_member *member, const tt_term *term)
{
    access_path path = path_to(term);
    size_t steps = steps_matched(&path, member, false);
    return steps ? object_under(&path, steps) : NULL;
}

/* The way from a module to its state, or from an instance to its C++ object, is often lost in a library. */
static bool starts_at_self(const tt_class *cls, const tt_term *term)
{
    while (term && term->kind != TT_TERM_SELF && term->kind != TT_TERM_VARIABLE)
        term = term->base;
    if (term && !tt_term_is_local(term))
        return term->kind == TT_TERM_SELF;
    return cls->kind == TT_CLASS_MODULE || tt_class_is_bound(cls);
}

const tt_member *tt_member_of(const tt_class *cls, const tt_term *term)
{
    const tt_term *object = NULL;
    const tt_member *member = tt_member_in(&object, cls, term);
    return member && !path_to(object).count && starts_at_self(cls, object) ? member : NULL;
}

/* Whether one of the two lies within the other: the term is SELF, a struct on the way to the member, the member, or
 * something that the member leads to. */
static bool overlaps(const tt_class *cls, const tt_member *member, const tt_term *term)
{
    access_path path = path_to(term);
    if (!term || path.of_type || term->kind < TT_TERM_SELF || tt_is_status(term))
        return false;
    for (size_t i = 0; i < path.count && i < member->path.count; i++)
        if (!is_step(&path, path.count - 1 - i, member->path.items[i]))
            return false;
    return path.count ? starts_at_self(cls, term) : term->origin->kind == TT_TERM_SELF;
}

static bool is_given(const tt_class *cls, const tt_member *member, const tt_event *call)
{
    TT_EACH (argument, call->arguments)
        if (overlaps(cls, member, *argument))
            return true;
    return false;
}

const tt_node *tt_project_node(const tt_events *events, const tt_event *event)
{
    for (size_t steps = 0; event && event->context->function->origin != TT_FROM_PROJECT; steps++) {
        const tt_context *inner = event->context;
        event = NULL;
        TT_EACH (each, *events)
            if (!event && (*each)->kind == TT_EVENT_ENTER && (*each)->callee == inner && steps < LONGEST_PATH)
                event = *each;
    }
    return event ? event->node : NULL;
}

/* A traverse function that goes through the items of a container visits those in its place. */
static bool reads_items(const tt_class *cls, const tt_member *member, const tt_event *call)
{
    return call->function && tt_list_has(TT_LIST_ITEM_ITERATORS, call->function->name) && call->arguments.count &&
           tt_member_of(cls, call->arguments.items[0]) == member;
}

/* Whether the call may do the work of the slot for the member, out of sight. A base does so only for its own. */
static bool may_handle(const tt_class *cls, const tt_member *member, tt_slot_role role, const tt_event *call)
{
    if (call->kind == TT_EVENT_ENTER ? !call->widened : call->kind != TT_EVENT_CALL)
        return false;
    /* Python's own functions, such as PyObject_VisitManagedDict, know no member but CPython's. */
    bool pythons = call->function && call->function->declared == TT_FROM_PYTHON && !call->opaque &&
                   cls->record->origin != TT_FROM_PYTHON;
    if (role == TT_SLOT_TRAVERSE && (!call->with_visitor || pythons))
        return reads_items(cls, member, call);
    bool for_self = call->arguments.count && call->arguments.items[0]->kind == TT_TERM_SELF;
    if (call->kind == TT_EVENT_CALL && call->slot && for_self) {
        bool is_own = tt_equal(member->path.items[0]->record->key, cls->record->key) && member->introducer == cls;
        /* A call of a base that the definition does not show means that the struct may be that base's. */
        bool is_unseen = cls->builtin ? cls->builtin->is_object : !is_own;
        return tt_slot_role_named(call->slot) <= TT_SLOT_DEALLOC && (tt_term_is_own_type(call->type) || is_unseen) &&
               !(call->type->origin->variable && call->type->origin->variable->origin == TT_FROM_PYTHON);
    }
    if (role != TT_SLOT_TRAVERSE && !call->opaque && !call->widened)
        return member->indirect && member->field->origin == TT_FROM_PYTHON && is_given(cls, member, call);
    return is_given(cls, member, call) || (call->with_self && !for_self);
}

/* Whether the value is what `nb::find` gives for the member. */
static bool is_found_for(const tt_member *member, const tt_term *value)
{
    const tt_function *maker = value->kind == TT_TERM_RESULT ? value->node->function : NULL;
    const tt_node *given =
        maker && tt_list_has(TT_LIST_OBJECT_FINDERS, maker->name) ? tt_operand(value->node, 0) : NULL;
    return given && given->field && tt_equal(given->field->key, member->field->key);
}

/* Whether the ways to the two part in a union, and not later in one of its structs. */
static bool may_share_storage(const tt_member *left, const tt_member *right)
{
    for (size_t i = 0; i < left->path.count && i < right->path.count; i++)
        if (!tt_equal(left->path.items[i]->key, right->path.items[i]->key))
            return left->path.items[i]->flags & right->path.items[i]->flags & TT_FIELD_SHARED;
    return left->in_union && right->in_union;
}

/* Whether a value that is no member of SELF by its path may be this one all the same. One that cannot be traced
 * may be so only if the member is `in_reach`. */
static bool may_be(const tt_class *cls, const tt_member *member, const tt_term *value, bool in_reach)
{
    access_path path = path_to(value);
    const tt_function *maker = value->kind == TT_TERM_RESULT ? value->node->function : NULL;
    if (value->kind == TT_TERM_CONSTANT || path.of_type ||
        (maker && tt_effect_among(tt_function_effects(maker), TT_EFFECT_NEW_REFERENCE)))
        return false;
    tt_term_kind origin = value->origin->kind;
    if (in_reach &&
        (tt_term_is_untraced(value) || (!path.count && (origin == TT_TERM_UNKNOWN || origin == TT_TERM_MERGED))))
        return true;
    const tt_member *other = tt_member_of(cls, value);
    const tt_term *source = tt_term_source(value);
    /* Two pointers may lead into one list, and a loop may run from one member over the next ones. */
    if (other)
        return may_share_storage(other, member) ||
               (other->field == member->field && other->indirect && member->indirect) ||
               (!other->many && source && source->kind == TT_TERM_ELEMENT && other->kind == TT_MEMBER_POINTER);
    if (!path.count && tt_term_is(tt_term_pointer(source), TT_TERM_ACCESSOR) &&
        tt_list_has(TT_LIST_MANAGED_DICT_GETTERS, tt_term_pointer(source)->name))
        return member->is_dict;
    /* The function may see the object as another struct. */
    const tt_field *first = path.count ? path.steps[path.count - 1]->field : NULL;
    if (first && value->origin->kind == TT_TERM_SELF && !tt_record_has_field(cls->record, first))
        return first->origin == TT_FROM_PROJECT || first->offset == member->path.items[0]->offset;
    return value->kind != TT_TERM_SELF && overlaps(cls, member, value);
}

static bool is_effect(const tt_event *event, tt_effect_kind kind)
{
    return tt_event_does(event, kind) && event->object;
}

static bool releases(const tt_class *cls, const tt_member *member, const tt_event *event)
{
    if (event->kind == TT_EVENT_CALL && event->function && tt_list_has(TT_LIST_BUFFER_RELEASES, event->function->name))
        return member->field->origin == TT_FROM_PYTHON && is_given(cls, member, event);
    return is_effect(event, TT_EFFECT_RELEASE) && tt_member_of(cls, event->object) == member;
}

/* Whether it is a destructor, or another method that may empty it, of a wrapper or a container on the member's path. */
static bool destroys(const tt_class *cls, const tt_member *member, const tt_event *event)
{
    const tt_function *function = event->function;
    if ((event->kind != TT_EVENT_CALL && event->kind != TT_EVENT_ENTER) || !function ||
        !(function->flags & TT_FUNCTION_METHOD) || !event->arguments.count)
        return false;
    const tt_term *object = event->arguments.items[0];
    bool empties = function->origin != TT_FROM_PROJECT && tt_list_has(TT_LIST_EMPTYING_METHODS, function->identifier);
    if (empties && event->arguments.count > 1 && overlaps(cls, member, event->arguments.items[1]) &&
        (function->flags & TT_FUNCTION_MOVE || tt_equal(function->identifier, "swap")))
        return true;
    return (function->flags & TT_FUNCTION_DESTRUCTOR || (empties && path_to(object).count)) &&
           overlaps(cls, member, object);
}

/* Whether the member's reference may pass to other code: it is stored outside the object, given to a format with "N",
 * or handed over with a callback. */
static bool gives_away(const tt_class *cls, const tt_member *member, const tt_event *event)
{
    if (event->kind == TT_EVENT_STORE)
        return tt_member_of(cls, event->object) == member && tt_member_of(cls, event->location) != member;
    bool given = false;
    bool taken = false;
    for (size_t i = 0; event->kind == TT_EVENT_CALL && i < event->arguments.count; i++) {
        const tt_node *operand = tt_operand(event->node, i);
        given |= tt_member_of(cls, event->arguments.items[i]) == member;
        taken |= event->arguments.items[i]->kind == TT_TERM_FUNCTION ||
                 (tt_node_is(operand, TT_NODE_STRING, TT_OP_NONE) && operand->text && strchr(operand->text, 'N') &&
                  !tt_parameter_type(event->node, i + 1));
    }
    return given && taken;
}

static tt_answer answer_of(const tt_class *cls, const tt_member *member, tt_slot_role role, const tt_event *event,
                           bool in_reach)
{
    bool acts = role == TT_SLOT_TRAVERSE ? event->kind == TT_EVENT_VISIT
                                         : is_effect(event, TT_EFFECT_RELEASE) || is_effect(event, TT_EFFECT_STEAL);
    if (acts && tt_member_of(cls, event->object) == member)
        return role == TT_SLOT_TRAVERSE && event->nullness == TT_ZERO ? TT_NO : TT_YES;
    if (role != TT_SLOT_TRAVERSE && (releases(cls, member, event) || (member->owning && destroys(cls, member, event))))
        return TT_YES;
    if (event->kind == TT_EVENT_STORE && (role == TT_SLOT_CLEAR || (role == TT_SLOT_DEALLOC && member->owning)) &&
        tt_member_of(cls, event->location) == member)
        return TT_YES;
    /* Whatever empties a pointer on the way cuts the member off. */
    if (event->kind == TT_EVENT_STORE && role == TT_SLOT_CLEAR && member->indirect && path_to(event->location).count &&
        overlaps(cls, member, event->location))
        return TT_MAYBE;
    if (role == TT_SLOT_DEALLOC ? gives_away(cls, member, event) : acts && is_found_for(member, event->object))
        return TT_MAYBE;
    bool possible = acts ? may_be(cls, member, event->object, in_reach) : may_handle(cls, member, role, event);
    return possible ? TT_MAYBE : TT_NO;
}

static bool names_field(const tt_function *function, const tt_field *field)
{
    TT_EACH (node, function->body->nodes)
        if ((*node)->field && tt_equal((*node)->field->key, field->key))
            return true;
    return false;
}

/* Whether the code can get at the member: by its name, by its offset, or through code that is not followed. */
static bool is_in_reach(const tt_class *cls, const tt_member *member, const tt_context *context,
                        const tt_events *events)
{
    if (names_field(context->function, member->field))
        return true;
    TT_EACH (each, *events) {
        const tt_event *event = *each;
        if (event->kind == TT_EVENT_ENTER && names_field(event->callee->function, member->field))
            return true;
        if (event->kind == TT_EVENT_LOAD && !tt_term_field(event->location) &&
            event->location->origin->kind == TT_TERM_SELF)
            return true;
        if (event->kind == TT_EVENT_LOAD && event->location->field &&
            tt_type_is(event->location->field->type, TT_TYPE_POINTER) && may_be(cls, member, event->object, false))
            return true;
        if (((event->opaque && !event->slot) || event->widened) && (event->with_self || is_given(cls, member, event)))
            return true;
    }
    return false;
}

static tt_handling handling_in(tt_flow *flow, const tt_class *cls, const tt_member *member, tt_slot_role role)
{
    const tt_context *context = tt_slot_context(flow, cls, role);
    if (!context) {
        bool inherited = !tt_class_builtin(cls) && cls->kind != TT_CLASS_MODULE;
        return (tt_handling){.done = tt_slot_provider(cls, role) || inherited || cls->open ? TT_MAYBE : TT_NO};
    }
    tt_handling handling = {.done = context->incomplete ? TT_MAYBE : TT_NO};
    tt_events events = tt_events_below(flow, context);
    tt_answer in_reach = TT_MAYBE;
    TT_EACH (event, events) {
        tt_answer answer = answer_of(cls, member, role, *event, in_reach != TT_NO);
        if (answer == TT_MAYBE && in_reach == TT_MAYBE) {
            in_reach = is_in_reach(cls, member, context, &events) ? TT_YES : TT_NO;
            answer = answer_of(cls, member, role, *event, in_reach == TT_YES);
        }
        if (answer == TT_YES || (answer == TT_MAYBE && !handling.node))
            handling = (tt_handling){.done = answer, .node = tt_project_node(&events, *event)};
        if (answer == TT_YES)
            break;
    }
    return handling;
}

tt_handling tt_member_visited(tt_flow *flow, const tt_class *cls, const tt_member *member)
{
    return handling_in(flow, cls, member, TT_SLOT_TRAVERSE);
}

tt_handling tt_member_cleared(tt_flow *flow, const tt_class *cls, const tt_member *member)
{
    return handling_in(flow, cls, member, TT_SLOT_CLEAR);
}

bool tt_member_emptied(tt_flow *flow, const tt_class *cls, const tt_member *member)
{
    const tt_context *context = tt_slot_context(flow, cls, TT_SLOT_CLEAR);
    tt_events events = tt_events_below(flow, context);
    TT_EACH (event, events)
        if (destroys(cls, member, *event) && !((*event)->function->flags & TT_FUNCTION_DESTRUCTOR))
            return true;
    return false;
}

tt_handling tt_member_released(tt_flow *flow, const tt_class *cls, const tt_member *member)
{
    if (tt_class_is_bound(cls) && member->owning)
        return (tt_handling){.done = TT_YES};
    const tt_node *finalized = tt_release_in_slot(flow, cls, member, TT_SLOT_FINALIZE);
    if (finalized)
        return (tt_handling){.done = TT_YES, .node = finalized};
    /* The default dealloc releases a little by itself, and then calls the nearest base's own. */
    while (cls->kind == TT_CLASS_HEAP && !tt_class_is_bound(cls) && !tt_slot_provider(cls, TT_SLOT_DEALLOC)) {
        if (tt_class_has(cls, TT_FLAG_GC) != TT_NO && (member->is_dict || (member->object_ex && member->writable)))
            return (tt_handling){.done = TT_YES};
        const tt_member *inherited = cls->base ? tt_class_member(cls->base, member->field) : NULL;
        if (!inherited)
            break;
        cls = cls->base;
        member = inherited;
    }
    return handling_in(flow, cls, member, TT_SLOT_DEALLOC);
}

const tt_node *tt_release_in_slot(tt_flow *flow, const tt_class *cls, const tt_member *member, tt_slot_role role)
{
    const tt_context *context = tt_slot_context(flow, cls, role);
    tt_events events = tt_events_below(flow, context);
    TT_EACH (event, events)
        if (releases(cls, member, *event))
            return tt_project_node(&events, *event);
    return NULL;
}
