/* Tells what kind of object a value is, from where it comes from and how its type was tested. */
#include "internal.h"
#include "members.h"

#include <string.h>

enum { DEEPEST_VALUE = 4 };
/* The bits of tp_flags for a subclass of int, bytes and str. They are part of the ABI. */
enum { SUBCLASS_OF_INT = 1 << 24, SUBCLASS_OF_BYTES = 1 << 27, SUBCLASS_OF_STR = 1 << 28 };

static const tt_held any = {.holds = TT_HOLDS_ANY};
static const tt_held unknown = {.holds = TT_HOLDS_UNKNOWN};
static const tt_held inert = {.holds = TT_HOLDS_INERT};

tt_held tt_held_either(tt_held left, tt_held right)
{
    if (left.holds != right.holds)
        return left.holds > right.holds ? left : right;
    /* None beside a str is still called a str. */
    bool alike = !left.type || !right.type || tt_equal(left.type, right.type);
    left.type = left.type ? left.type : right.type;
    left.type = alike ? left.type : NULL;
    left.filled |= right.filled;
    left.points_back |= right.points_back;
    return left;
}

static tt_held instance_of(const tt_class *cls, bool exact)
{
    if (tt_class_has(cls, TT_FLAG_GC) == TT_NO &&
        (exact || (tt_class_has(cls, TT_FLAG_BASE_TYPE) == TT_NO && !tt_family_has_gc(cls))))
        return (tt_held){.holds = TT_HOLDS_INERT, .type = cls->name};
    return (tt_held){.holds = TT_HOLDS_INSTANCE, .instance = cls};
}

/* `name` is a key of the list of plain types, whose entries are "KEY=type". */
static const char *plain_type(const char *name)
{
    for (const char *const *entry = tt_list(TT_LIST_PLAIN_TYPES); name && *entry; entry++)
        if (tt_starts_with(*entry, name) && (*entry)[strlen(name)] == '=')
            return *entry + strlen(name) + 1;
    return NULL;
}

/* Whether it is inert and no instance of the project's, whose type and attributes may lead anywhere. */
static bool is_plain(tt_held held)
{
    bool plain = !held.type;
    for (const char *const *entry = tt_list(TT_LIST_PLAIN_TYPES); !plain && *entry; entry++)
        plain = tt_equal(strchr(*entry, '=') + 1, held.type);
    return plain && held.holds == TT_HOLDS_INERT;
}

/* A user's object that has passed a test for the type. */
static tt_held of_type(const tt_flow *flow, const tt_term *type, bool exact)
{
    const tt_term *named = tt_term_is(type, TT_TERM_ADDRESS) ? type->base : tt_term_source(type);
    const tt_builtin *builtin = tt_builtin_in_variable(flow->model, named ? named->variable : NULL);
    const tt_class *cls = tt_class_of_type(flow, type);
    if (builtin && plain_type(builtin->name))
        return (tt_held){.holds = exact ? TT_HOLDS_INERT : TT_HOLDS_SUBCLASS, .type = plain_type(builtin->name)};
    if (builtin && builtin->gc == TT_YES)
        return any;
    return cls ? instance_of(cls, exact) : unknown;
}

static tt_held of_subclass_flag(const tt_term *flag)
{
    int64_t bits = tt_term_is(flag, TT_TERM_CONSTANT) ? flag->number : 0;
    if (bits == SUBCLASS_OF_INT)
        return (tt_held){.holds = TT_HOLDS_SUBCLASS, .type = "int"};
    if (bits == SUBCLASS_OF_BYTES || bits == SUBCLASS_OF_STR)
        return (tt_held){.holds = TT_HOLDS_SUBCLASS, .type = bits == SUBCLASS_OF_STR ? "str" : "bytes"};
    return any;
}

static bool is_type_of(const tt_term *term, const tt_term *value)
{
    return tt_term_is(term, TT_TERM_TYPE) && term->base == value;
}

static bool after_comparison(tt_held *held, const tt_flow *flow, const tt_term *test, const tt_term *value)
{
    const tt_term *other = test->base == value || is_type_of(test->base, value) ? test->index : test->base;
    const tt_term *own = other == test->base ? test->index : test->base;
    if (own == value && (tt_term_is(other, TT_TERM_ADDRESS) || tt_term_is(other, TT_TERM_ACCESSOR)))
        *held = inert;
    else if (is_type_of(own, value))
        *held = of_type(flow, other, true);
    else
        return false;
    return true;
}

static tt_events calls_giving(const tt_scope *scope, const tt_term *result)
{
    struct {
        bool listed;
        tt_events calls;
    } *known = tt_map_object(scope->arena, scope->results, (const void *)&result, sizeof(void *), sizeof *known);
    for (size_t i = 0; !known->listed && i < scope->events.count; i++)
        if (scope->events.items[i]->kind == TT_EVENT_CALL && scope->events.items[i]->result == result)
            TT_PUSH(scope->arena, known->calls, scope->events.items[i]);
    known->listed = true;
    return known->calls;
}

/* Whether it is the number that a function of the project's, which was not entered, gave for the value. */
static bool is_verdict_on(const tt_scope *scope, const tt_term *test, const tt_term *value)
{
    const tt_node *call = test->kind == TT_TERM_RESULT && !test->number ? test->node : NULL;
    if (!call || !call->function || call->function->declared != TT_FROM_PROJECT ||
        tt_type_is(call->type, TT_TYPE_POINTER))
        return false;
    TT_EACH (call_event, calls_giving(scope, test))
        TT_EACH (argument, (*call_event)->arguments)
            if (*argument == value)
                return true;
    return false;
}

/* Whether the branch has found that a function of the list gives other than zero for the value. */
static bool passes(tt_list_id list, const tt_event *event, const tt_term *value)
{
    const tt_term *test = event->kind == TT_EVENT_ASSUME && event->nullness == TT_NOT_ZERO ? event->object : NULL;
    if (!test || test->base != value)
        return false;
    const tt_function *called = test->kind == TT_TERM_RESULT && !test->number ? test->node->function : NULL;
    const char *name = called ? called->name : test->name;
    return name && tt_list_has(list, name);
}

static bool is_new_container(const tt_term *value)
{
    const tt_function *maker = value->kind == TT_TERM_RESULT && !value->number ? value->node->function : NULL;
    const tt_effect *made = maker ? tt_effect_among(tt_function_effects(maker), TT_EFFECT_NEW_REFERENCE) : NULL;
    return made && made->type && tt_list_has(TT_LIST_CONTAINER_TYPES, made->type);
}

bool tt_held_after_test(tt_held *held, const tt_scope *scope, const tt_event *event, const tt_term *value)
{
    const tt_term *test = event->object;
    if (event->kind != TT_EVENT_ASSUME || !test)
        return false;
    if (passes(TT_LIST_TEXT_READERS, event, value)) {
        *held = (tt_held){.holds = TT_HOLDS_SUBCLASS, .type = "str"};
        return true;
    }
    /* No verdict changes what a container is that the project has made. */
    bool is_judged = is_verdict_on(scope, test, value) && !is_new_container(value);
    if (passes(TT_LIST_PROTOCOL_TESTS, event, value) || is_judged) {
        *held = passes(TT_LIST_PROTOCOL_TESTS, event, value) ? any : unknown;
        return true;
    }
    if (test->kind == TT_TERM_OPERATION && (test->op == TT_OP_EQUAL || test->op == TT_OP_NOT_EQUAL))
        return (test->op == TT_OP_EQUAL) == (event->nullness == TT_NOT_ZERO) &&
               after_comparison(held, scope->flow, test, value);
    if (test->kind != TT_TERM_ACCESSOR || event->nullness != TT_NOT_ZERO)
        return false;
    if (is_type_of(test->base, value) && tt_equal(test->name, "PyType_HasFeature"))
        *held = of_subclass_flag(test->index);
    else if (is_type_of(test->base, value) && tt_equal(test->name, "PyType_IsSubtype"))
        *held = of_type(scope->flow, test->index, false);
    else if (test->base == value && test->index && tt_list_has(TT_LIST_TYPE_TESTS, test->name))
        *held = of_type(scope->flow, test->index, strstr(test->name, "IS_TYPE") != NULL);
    else
        return false;
    return true;
}

tt_held tt_held_as_declared(const tt_flow *flow, const tt_member *member, tt_held held)
{
    const char *plain = member->target ? plain_type(member->target->name) : NULL;
    if (plain && held.holds >= TT_HOLDS_UNKNOWN)
        return (tt_held){.holds = TT_HOLDS_SUBCLASS, .type = plain};
    bool is_projects = member->target && member->target->origin == TT_FROM_PROJECT && !member->owning;
    tt_classes classes = tt_classes_with_record(flow->model, is_projects ? member->target : NULL);
    if (!classes.count ||
        (held.holds != TT_HOLDS_UNKNOWN && held.holds != TT_HOLDS_RESULT && held.holds != TT_HOLDS_ANY))
        return held;
    held = instance_of(classes.items[0], false);
    TT_EACH (cls, classes)
        held = tt_held_either(held, instance_of(*cls, false));
    return held;
}

tt_scope tt_scope_of(tt_arena *arena, tt_flow *flow, const tt_function *function)
{
    const tt_context *context = tt_entry_context(flow, function);
    return (tt_scope){.flow = flow,
                      .context = context,
                      .events = tt_events_below(flow, context),
                      .arena = arena,
                      .values = TT_NEW(arena, tt_map),
                      .results = TT_NEW(arena, tt_map)};
}

/* The string that an expression is, itself or as the only value of one of its function's variables. Else NULL. */
static const char *string_in(const tt_scope *scope, const tt_node *node)
{
    tt_nodes values;
    if (tt_node_is(node, TT_NODE_VARIABLE, TT_OP_NONE) && node->variable->function &&
        !(node->variable->flags & TT_VARIABLE_PARAMETER) && tt_assigned_values(&values, scope->arena, node) &&
        values.count == 1)
        node = values.items[0];
    return tt_node_is(node, TT_NODE_STRING, TT_OP_NONE) ? node->text : NULL;
}

/* What one of the project's "O&" converters stores through its second parameter.
 * NOLINTNEXTLINE(misc-no-recursion): a converter's own converters are not read */
static tt_held converted(const tt_scope *outer, const tt_node *named)
{
    const tt_function *converter = tt_node_is(named, TT_NODE_FUNCTION, TT_OP_NONE) ? named->function : NULL;
    if (outer->converts || !converter || converter->origin != TT_FROM_PROJECT || !converter->body ||
        !tt_is_linked(outer->flow->program, converter))
        return unknown;
    tt_scope scope = tt_scope_of(outer->arena, outer->flow, converter);
    scope.converts = true;
    if (!scope.context || scope.context->arguments.count != 2)
        return unknown;
    /* It may store in ways that are not seen, so it proves only what it lets in. */
    tt_held held = unknown;
    TT_EACH (event, scope.events)
        if ((*event)->kind == TT_EVENT_STORE && (*event)->location->kind == TT_TERM_ELEMENT &&
            (*event)->location->base == scope.context->arguments.items[1])
            held = tt_held_either(held, tt_trace_store(&scope, *event, true).held);
    return held;
}

/* What a PyArg_Parse format puts where the argument at `position` points. */
static tt_held parsed(const tt_scope *scope, const tt_event *call, const tt_effect *effect, size_t position)
{
    const char *format = string_in(scope, tt_operand(call->node, (size_t)effect->argument));
    size_t at = (size_t)effect->argument + (effect->flags & TT_EFFECT_KEYWORDS ? 2 : 1);
    if (!format)
        return unknown;
    for (const char *unit = format; *unit && !strchr(":;", *unit); unit++) {
        if (strchr("|$()*", *unit) || at++ != position)
            continue;
        if (*unit == '&')
            return converted(scope, tt_operand(call->node, position - 1));
        if (*unit == '!')
            return of_type(scope->flow, call->arguments.items[position - 1], false);
        if (*unit == 'U' || *unit == 'S' || *unit == 'Y')
            return (tt_held){.holds = TT_HOLDS_SUBCLASS, .type = *unit == 'U' ? "str" : "bytes"};
        return *unit == 'O' ? any : unknown;
    }
    return unknown;
}

static tt_held allocated(const tt_flow *flow, const tt_event *call, const tt_effect *effect)
{
    const tt_class *cls = effect->argument >= 0 && (size_t)effect->argument < call->arguments.count
                              ? tt_class_of_type(flow, call->arguments.items[effect->argument])
                              : NULL;
    if (cls)
        return instance_of(cls, true);
    TT_EACH (allocation, flow->model->allocations)
        if ((*allocation)->call == call->node && (*allocation)->classes.count)
            return instance_of((*allocation)->classes.items[0], (*allocation)->exact);
    return unknown;
}

/* A C function that first takes another library's struct is for other extensions, and Python cannot call it. */
static bool serves_only_c(const tt_function *function)
{
    const tt_body *body = function->body;
    const tt_record *first = body->parameters.count ? tt_record_of(body->parameters.items[0]->type) : NULL;
    return first && !body->unit->cxx && first->origin != TT_FROM_PROJECT && first->origin != TT_FROM_PYTHON;
}

static tt_held of_parameter(const tt_scope *scope, const tt_variable *parameter)
{
    const tt_model *model = scope->flow->model;
    const tt_function *function = scope->context->function;
    tt_node_list calls;
    if (scope->converts && parameter && parameter->function == function)
        return tt_parameter_index(parameter) ? unknown : any;
    /* A binding library calls the constructors and methods that the project does not. */
    bool is_called = tt_is_entry_point(model, function) || (tt_linked_calls(&calls, model, function) && !calls.count &&
                                                            function->flags & TT_FUNCTION_EXTERNAL);
    if (!parameter || parameter->function != function || !is_called || serves_only_c(function))
        return unknown;
    const tt_record *record = tt_record_of(parameter->type);
    record = !tt_parameter_index(parameter) && tt_record_of_self(function) ? tt_record_of_self(function) : record;
    tt_classes classes = tt_classes_with_record(model, record && record->origin == TT_FROM_PROJECT ? record : NULL);
    if (classes.count)
        return instance_of(classes.items[0], false);
    const char *plain = record ? plain_type(record->name) : NULL;
    if (plain)
        return (tt_held){.holds = TT_HOLDS_SUBCLASS, .type = plain};
    bool is_self = !tt_parameter_index(parameter) && function->declared != TT_FROM_PYTHON &&
                   tt_type_is(parameter->type, TT_TYPE_POINTER);
    return is_self || (record && tt_equal(record->name, "_typeobject")) ? unknown : any;
}

/* NOLINTBEGIN(misc-no-recursion): bounded by DEEPEST_VALUE, and by the members that are being inferred */

static tt_held held_in(const tt_scope *scope, const tt_term *value, int depth);

static bool is_given_any(const tt_scope *scope, const tt_event *call, int depth)
{
    for (size_t i = 0; i < call->arguments.count; i++) {
        const tt_node *operand = tt_operand(call->node, i);
        const tt_type *type = operand ? tt_innermost_type(operand->type) : NULL;
        if (type && type->record && held_in(scope, call->arguments.items[i], depth + 1).holds == TT_HOLDS_ANY)
            return true;
    }
    return false;
}

static tt_held of_result(const tt_scope *scope, const tt_event *call, const tt_term *value, int depth)
{
    const tt_function *function = call->function;
    const tt_effect *effects = function ? tt_function_effects(function) : &(tt_effect){0};
    const tt_effect *parse = tt_effect_among(effects, TT_EFFECT_PARSE);
    const tt_effect *made = tt_effect_among(effects, TT_EFFECT_NEW_REFERENCE);
    if (value->number && (parse || tt_effect_among(effects, TT_EFFECT_UNPACK)))
        return parse ? parsed(scope, call, parse, (size_t)value->number - 1) : any;
    /* A weak reference owns only its callback. */
    bool is_bare = made && tt_equal(made->type, "weakref") && call->arguments.count == 2 &&
                   held_in(scope, call->arguments.items[1], depth + 1).holds <= TT_HOLDS_INERT;
    if (is_bare || (made && made->flags & TT_EFFECT_NO_GC))
        return (tt_held){.holds = TT_HOLDS_INERT, .type = made->type};
    if (!function || function->declared == TT_FROM_PROJECT)
        return unknown;
    bool is_part = tt_list_has(TT_LIST_PART_GETTERS, function->name) && call->arguments.count &&
                   is_plain(held_in(scope, call->arguments.items[0], depth + 1));
    if (is_part || tt_list_matches(TT_LIST_PLAIN_RESULTS, function->name))
        return inert;
    bool given = is_given_any(scope, call, depth);
    if (made && made->type)
        return (tt_held){.holds = TT_HOLDS_CONTAINER,
                         .type = made->type,
                         .filled = given && tt_list_has(TT_LIST_CONTAINER_TYPES, made->type),
                         .points_back = tt_list_has(TT_LIST_MODULE_TYPE_MAKERS, function->name)};
    if (!given && tt_list_has(TT_LIST_ITERATOR_MAKERS, function->name))
        return (tt_held){.holds = TT_HOLDS_CONTAINER, .type = "iterator"};
    bool computed =
        tt_list_matches(TT_LIST_OBJECT_CALLS, function->name) || tt_list_matches(TT_LIST_LOOKUPS, function->name);
    return given ? any : (tt_held){.holds = computed ? TT_HOLDS_RESULT : TT_HOLDS_UNKNOWN};
}

/* What was read from memory: a global, an item of a user's object, or a member of another of the project's. */
static tt_held of_content(const tt_scope *scope, const tt_term *location, int depth)
{
    if (location->kind == TT_TERM_VARIABLE)
        return location->variable->origin == TT_FROM_PYTHON ? inert : unknown;
    const tt_field *field = tt_term_field(location);
    if (field && field->origin == TT_FROM_PROJECT) {
        tt_classes classes = tt_classes_with_record(scope->flow->model, field->record);
        const tt_member *member = classes.count ? tt_class_member(classes.items[0], field) : NULL;
        const tt_member_facts *facts = member ? tt_facts_of_member(scope->flow, classes.items[0], member) : NULL;
        if (!facts || (facts->holds == TT_HOLDS_NOTHING && facts->complete))
            return unknown;
        return (tt_held){
            .holds = facts->holds, .type = facts->type, .instance = facts->instance, .filled = facts->filled};
    }
    return held_in(scope, tt_term_pointer(location), depth + 1).holds == TT_HOLDS_ANY ? any : unknown;
}

/* Whether the location may be given the value, directly or through other locals. */
static bool is_assigned(const tt_scope *scope, const tt_term *location, const tt_term *value, int depth)
{
    if (depth > DEEPEST_VALUE || (value->kind == TT_TERM_MERGED && value->index == location) ||
        (value->kind == TT_TERM_PARAMETER && value->variable == location->variable))
        return true;
    TT_EACH (event, scope->events) {
        const tt_term *given =
            (*event)->kind == TT_EVENT_ASSIGN && (*event)->location == location ? (*event)->object : NULL;
        bool joined = tt_term_is(given, TT_TERM_MERGED) && given->index != location;
        if (given == value || (joined && (!given->index || is_assigned(scope, given->index, value, depth + 1))))
            return true;
    }
    return false;
}

static bool may_lie_in(const tt_scope *scope, const tt_term *value, const tt_term *location)
{
    bool is_variable = location->kind == TT_TERM_VARIABLE;
    if (value->kind == TT_TERM_CONTENT || (value->kind == TT_TERM_PARAMETER && !is_variable) ||
        (value->kind == TT_TERM_MERGED && !(is_variable && tt_term_is(value->index, TT_TERM_VARIABLE))))
        return !is_variable || value->kind != TT_TERM_CONTENT || value->vague || value->base == location ||
               is_assigned(scope, location, value, 0);
    if (is_assigned(scope, location, value, 0))
        return true;
    /* Two locals may have been given the same value. */
    TT_EACH (event, scope->events)
        if (value->kind == TT_TERM_MERGED && (*event)->kind == TT_EVENT_ASSIGN && (*event)->location == value->index &&
            (*event)->object && (*event)->object->kind != TT_TERM_CONSTANT &&
            (*event)->object->kind != TT_TERM_ADDRESS && is_assigned(scope, location, (*event)->object, 0))
            return true;
    return false;
}

/* Whether the type of what may be the location's value is tested. Such tests are lost in a join. */
static bool is_tested_there(const tt_scope *scope, const tt_term *location)
{
    TT_EACH (event, scope->events) {
        tt_held tested;
        const tt_term *subject = (*event)->kind == TT_EVENT_ASSUME && (*event)->object ? (*event)->object->base : NULL;
        bool by_type = tt_term_is(subject, TT_TERM_TYPE);
        subject = by_type ? subject->base : subject;
        bool is_test = subject && (by_type || (*event)->object->kind == TT_TERM_ACCESSOR) &&
                       tt_held_after_test(&tested, scope, *event, subject) && tested.holds != TT_HOLDS_ANY;
        if (is_test && may_lie_in(scope, subject, location))
            return true;
    }
    return false;
}

/* Where paths have joined, or where it is a wrapper, a local may have any value that is put into it. */
static tt_held of_location(const tt_scope *scope, const tt_term *location, int depth)
{
    tt_held held = {0};
    TT_EACH (each, scope->events) {
        const tt_event *event = *each;
        bool writes = (event->kind == TT_EVENT_ASSIGN || event->kind == TT_EVENT_STORE) &&
                      tt_term_derives(event->location, location);
        if (writes && !tt_term_is(event->object, TT_TERM_MERGED) &&
            tt_term_pointer(event->location) == tt_term_pointer(location))
            held = tt_held_either(held, held_in(scope, event->object, depth + 1));
        else if (event->kind == TT_EVENT_CALL && location->kind == TT_TERM_TEMPORARY && event->node == location->node &&
                 event->result)
            held = tt_held_either(held, held_in(scope, event->result, depth + 1));
    }
    if (location->kind == TT_TERM_VARIABLE && location->variable->flags & TT_VARIABLE_PARAMETER)
        held = tt_held_either(held, of_parameter(scope, location->variable));
    if (held.holds == TT_HOLDS_ANY && is_tested_there(scope, location))
        return unknown;
    return held.holds ? held : unknown;
}

static tt_held of_value(const tt_scope *scope, const tt_term *value, int depth)
{
    if (value->kind == TT_TERM_CONSTANT)
        return (tt_held){0};
    if ((value->kind == TT_TERM_ADDRESS || value->kind == TT_TERM_CONTENT) && tt_term_is_local(value->base))
        return of_location(scope, value->base, depth);
    if (value->kind == TT_TERM_ADDRESS)
        return tt_term_pointer(value->base) ? held_in(scope, tt_term_pointer(value->base), depth + 1) : inert;
    if (value->kind == TT_TERM_PARAMETER)
        return of_parameter(scope, value->variable);
    if (value->kind == TT_TERM_CONTENT)
        return of_content(scope, value->base, depth);
    if (value->kind == TT_TERM_ACCESSOR && tt_list_matches(TT_LIST_MODULE_GETTERS, value->name))
        return (tt_held){.holds = TT_HOLDS_CONTAINER, .type = "module"};
    if (value->kind == TT_TERM_TYPE && is_plain(held_in(scope, value->base, depth + 1)))
        return inert;
    if (value->kind == TT_TERM_MERGED)
        return value->index ? of_location(scope, value->index, depth) : unknown;
    const tt_event *call = NULL;
    TT_EACH (each, scope->events) {
        const tt_event *event = *each;
        if (event->kind == TT_EVENT_EFFECT && event->result == value && event->effect->kind == TT_EFFECT_ALLOCATE)
            return allocated(scope->flow, event, event->effect);
        if (event->kind == TT_EVENT_CALL && event->node == value->node && (value->number || event->result == value))
            call = event;
    }
    return call ? of_result(scope, call, value, depth) : unknown;
}

/* Code tests for a protocol only what others choose. */
static tt_held of_untraced(const tt_scope *scope, const tt_term *value)
{
    TT_EACH (event, scope->events)
        if (!value->vague && passes(TT_LIST_PROTOCOL_TESTS, *event, value))
            return any;
    return unknown;
}

static tt_held held_in(const tt_scope *scope, const tt_term *value, int depth)
{
    if (!value || depth > DEEPEST_VALUE)
        return unknown;
    const uint64_t key[] = {value->id, (uint64_t)depth};
    struct {
        bool known;
        tt_held held;
    } *memo = tt_map_object(scope->arena, scope->values, key, sizeof key, sizeof *memo);
    if (!memo->known) {
        memo->held = of_value(scope, value, depth);
        memo->held = memo->held.holds == TT_HOLDS_UNKNOWN ? of_untraced(scope, value) : memo->held;
    }
    memo->known = true;
    return memo->held;
}

/* NOLINTEND(misc-no-recursion) */

tt_held tt_held_in(const tt_scope *scope, const tt_term *value)
{
    return held_in(scope, value, 0);
}
