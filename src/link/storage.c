/* Takes the points-to search through variables, parameters and fields, to all that is stored in them. */
#include "search.h"

#include <string.h>

typedef struct {
    tt_writes found;
    bool done;
} known_writes;

/* `identity` stands for the storage in every unit. */
static const tt_writes *writes_to(tt_program *program, const char *identity, tt_nodes uses, const tt_access *path)
{
    struct tt_index *index = program->index;
    const void *key[] = {identity, path};
    known_writes *known = tt_map_object(program->arena, &index->writes, (const void *)key, sizeof key, sizeof *known);
    if (known->done)
        return &known->found;
    size_t refusals = index->refusals;
    tt_find_writes(&known->found, program, uses, path);
    if (index->refusals != refusals)
        known->found.escape = uses.items[0];
    known->done = true;
    return &known->found;
}

/* Returns how many there are. */
static size_t follow_writes(tt_search *search, tt_lead at, const char *identity, tt_nodes uses)
{
    const tt_writes *found = writes_to(search->program, identity, uses, at.path);
    if (found->escape)
        tt_search_yield(search, TT_VALUE_UNKNOWN, NULL);
    if (found->lost || found->escape)
        tt_search_give_up(search, at);
    TT_EACH (write, found->writes) {
        at.path = write->path;
        at.element = TT_ANY_ELEMENT;
        tt_search_node(search, at, write->value);
    }
    return found->writes.count;
}

/* The calls of a virtual function name the one that it overrides. */
static bool has_unseen_callers(const tt_function *function, tt_nodes uses)
{
    size_t calls = 0;
    TT_EACH (use, uses) {
        calls += (*use)->kind == TT_NODE_CALL;
        if ((*use)->kind != TT_NODE_CALL && !tt_type_is((*use)->type, TT_TYPE_RECORD))
            return true;
    }
    bool private = !(function->flags & (TT_FUNCTION_EXTERNAL | TT_FUNCTION_LAMBDA | TT_FUNCTION_CONSTRUCTOR));
    return function->overrides.count || (!calls && !private);
}

void tt_search_add_call(tt_search *search, const tt_node *call)
{
    const tt_leads *wanted = tt_map_get(&search->parameters, tt_function_identity(search->program, call->function));
    for (size_t i = 0; wanted && i < wanted->count; i++)
        tt_search_node(search, wanted->items[i],
                       tt_operand(call, (size_t)tt_parameter_index(wanted->items[i].variable)));
}

/* A library forwards the last arguments of such a call. */
static void follow_forwarded(tt_search *search, tt_lead at, size_t position)
{
    const tt_function *constructor = at.variable->function;
    size_t from_end = constructor->body->parameters.count - position;
    tt_nodes calls = tt_forwarding_calls(search->program, constructor);
    TT_EACH (call, calls) {
        size_t given = (*call)->operands.count - ((*call)->function->flags & TT_FUNCTION_METHOD ? 1 : 0);
        const tt_node *argument = tt_operand(*call, (*call)->operands.count - from_end);
        if (given + 1 < constructor->body->parameters.count)
            tt_search_give_up(search, at);
        else if (argument && tt_may_hold_code(argument->type))
            tt_search_node(search, at, argument);
    }
}

static void follow_callers(tt_search *search, tt_lead at, size_t position)
{
    tt_program *program = search->program;
    const tt_function *function = at.variable->function;
    bool is_object = at.path->field && (at.variable->flags & TT_VARIABLE_IMPLICIT ||
                                        tt_is_python_object(tt_record_of(at.variable->type)));
    if (search->nearby || is_object || function->origin != TT_FROM_PROJECT) {
        tt_search_give_up(search, at);
        return;
    }
    at.linked &= tt_is_linked_deeply(program, function);
    tt_nodes uses = at.linked ? tt_linked_uses(program, function) : tt_function_uses(program, function);
    /* While the closure grows, any function may yet turn out to be called through a pointer. */
    bool pointed = at.linked && (!uses.count || at.path->field ||
                                 (program->index->sealed && tt_is_pointer_target(program, function)));
    bool unseen = has_unseen_callers(function, uses);
    if (pointed || unseen)
        tt_search_give_up(search, at);
    /* Another module may pass a struct of its own to a setter. */
    if (unseen && !at.linked && !(function->flags & TT_FUNCTION_METHOD) && !tt_points_to_void(at.variable->type))
        tt_search_yield(search, TT_VALUE_UNKNOWN, NULL);
    if (function->flags & TT_FUNCTION_CONSTRUCTOR && !at.linked)
        follow_forwarded(search, at, position);
    TT_EACH (use, uses)
        if ((*use)->kind == TT_NODE_CALL)
            tt_search_node(search, at, tt_operand(*use, position));
    if (at.linked) {
        const char *identity = tt_function_identity(program, function);
        tt_leads *wanted =
            tt_map_object(search->scratch, &search->parameters, identity, strlen(identity), sizeof *wanted);
        TT_PUSH(search->scratch, *wanted, at);
    }
}

static void follow_parameter(tt_search *search, tt_lead at)
{
    int position = tt_parameter_index(at.variable);
    const tt_call_frame *frame = at.frame;
    if (position < 0) {
        tt_search_give_up(search, at);
    } else if (frame && frame->body->function == at.variable->function) {
        at.frame = frame->caller;
        tt_search_node(search, at, tt_operand(frame->call, (size_t)position));
    } else {
        follow_callers(search, at, (size_t)position);
    }
}

/* A pointer that other modules can name, and that the project never changes, is there for them to change. */
static bool is_exported_hook(const tt_variable *variable)
{
    return (variable->flags & (TT_VARIABLE_EXTERNAL | TT_VARIABLE_CONST)) == TT_VARIABLE_EXTERNAL &&
           tt_type_is(variable->type, TT_TYPE_POINTER) && tt_type_is(variable->type->target, TT_TYPE_FUNCTION);
}

void tt_search_variable(tt_search *search, tt_lead at)
{
    tt_program *program = search->program;
    const tt_variable *variable = at.variable;
    if (variable->origin != TT_FROM_PROJECT && variable->flags & TT_VARIABLE_STATIC) {
        tt_search_give_up(search, at);
        return;
    }
    size_t known = 0;
    tt_nodes stores = tt_variable_stores(program, variable);
    TT_EACH (store, stores) {
        if (search->nearby || (*store)->kind == TT_NODE_DECLARE) {
            tt_search_node(search, at, tt_stored_value(*store));
            known++;
        }
    }
    /* The search for an object's aliases would go wherever the object does. */
    bool is_object = at.path->field && tt_is_python_object(tt_record_of(variable->type));
    bool changes = !(variable->flags & TT_VARIABLE_CONST) || tt_type_lets_write(variable->type);
    size_t writes = 0;
    if (is_object || (search->nearby && changes && at.path->field))
        tt_search_give_up(search, at);
    else if (changes && !search->nearby)
        writes =
            follow_writes(search, at, tt_variable_identity(program, variable), tt_variable_uses(program, variable));
    if (variable->flags & TT_VARIABLE_PARAMETER)
        follow_parameter(search, at);
    else if (!writes && (!known || is_exported_hook(variable)))
        tt_search_give_up(search, at);
}

static size_t follow_field_stores(tt_search *search, tt_lead at, const tt_field *field)
{
    tt_program *program = search->program;
    size_t known = follow_writes(search, at, field->key, tt_field_uses(program, field));
    tt_nodes stores = tt_field_stores(program, field);
    TT_EACH (store, stores) {
        if ((*store)->kind == TT_NODE_ENTRY) {
            tt_search_node(search, at, tt_stored_value(*store));
            known++;
        }
    }
    return known;
}

/* The other members of a union mostly serve other objects. One counts if it is untyped or has the same type, and
 * else for the functions that are cast to it. */
static size_t follow_union(tt_search *search, tt_lead at)
{
    size_t known = 0;
    TT_EACH (each, at.field->record->fields) {
        const tt_field *other = *each;
        if (other == at.field || !(other->flags & TT_FIELD_SHARED) || other->offset != at.field->offset)
            continue;
        if (other->type == at.field->type || tt_points_to_void(other->type) || tt_points_to_void(at.field->type)) {
            known += follow_field_stores(search, at, other);
            continue;
        }
        tt_nodes stores = tt_field_stores(search->program, other);
        TT_EACH (store, stores)
            if (tt_is_callable(tt_stored_value(*store)) && tt_stored_value(*store)->casts.count)
                tt_search_node(search, at, tt_stored_value(*store));
    }
    return known;
}

void tt_search_field(tt_search *search, tt_lead at)
{
    size_t known = follow_field_stores(search, at, at.field);
    if (at.field->flags & TT_FIELD_SHARED)
        known += follow_union(search, at);
    tt_field_list twins = tt_twin_fields(search->program, at.field);
    TT_EACH (twin, twins)
        if (!tt_equal((*twin)->key, at.field->key))
            known += follow_field_stores(search, at, *twin);
    if (!known || at.field->origin != TT_FROM_PROJECT)
        tt_search_give_up(search, at);
}
