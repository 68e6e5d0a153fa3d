/* Names the value of an expression by the way to it, so that two expressions can be told to mean the same object,
 * also in different functions. What cannot be traced equals only itself. */
#include "facts.h"

#include <string.h>

enum { DEEPEST_EXPRESSION = 48, DEEPEST_OBJECT = 12 };

/* `identity` tells untraced values apart. */
static const tt_object *intern(tt_program *program, tt_object object, const void *identity)
{
    int base = object.base ? object.base->depth : 0;
    int index = object.index ? object.index->depth : 0;
    uint64_t key[] = {object.kind,
                      (uintptr_t)object.base,
                      (uintptr_t)object.index,
                      (uintptr_t)object.variable,
                      (uintptr_t)object.field,
                      (uintptr_t)object.name,
                      (uint64_t)object.number,
                      (uintptr_t)identity};
    tt_object **known = (tt_object **)tt_map_slot(program->arena, &tt_facts_of(program)->objects, key, sizeof key);
    if (!*known) {
        object.depth = 1 + (base > index ? base : index);
        *known = TT_NEW(program->arena, tt_object);
        **known = object.kind != TT_OBJECT_UNTRACED ? object : (tt_object){TT_OBJECT_UNTRACED, .depth = 1};
    }
    return *known;
}

static const tt_object *untraced(tt_program *program, const void *identity)
{
    return intern(program, (tt_object){TT_OBJECT_UNTRACED}, identity);
}

/* The first thing that was seen under a key. */
static const void *canonical(tt_program *program, const char *key, const void *thing)
{
    void **first = tt_map_slot(program->arena, &tt_facts_of(program)->names, key, strlen(key));
    if (!*first)
        *first = (void *)thing;
    return *first;
}

static const tt_object *number(tt_program *program, int64_t value)
{
    return intern(program, (tt_object){TT_OBJECT_NUMBER, .number = value}, NULL);
}

static bool is_zero(const tt_object *object)
{
    return object->kind == TT_OBJECT_NUMBER && !object->number;
}

/* The pointer to the outermost struct that an address lies in. */
static const tt_object *outermost(const tt_object *pointer)
{
    if (pointer->kind != TT_OBJECT_ADDRESS)
        return pointer;
    const tt_object *whole = pointer->base;
    while (whole->kind == TT_OBJECT_MEMBER)
        whole = whole->base;
    return whole->kind == TT_OBJECT_ELEMENT && is_zero(whole->index) ? whole->base : pointer;
}

/* Builds an object in its simplest form. */
static const tt_object *make(tt_program *program, tt_object object)
{
    const tt_object *base = object.base;
    if (object.kind == TT_OBJECT_ELEMENT && is_zero(object.index) && base->kind == TT_OBJECT_ADDRESS)
        return base->base;
    if (object.kind == TT_OBJECT_ADDRESS && base->kind == TT_OBJECT_ELEMENT && is_zero(base->index))
        return base->base;
    if (object.kind == TT_OBJECT_TYPE)
        object.base = outermost(base);
    const tt_object *made = intern(program, object, NULL);
    /* Of a way that is too long, only its start is kept. */
    return made->depth <= DEEPEST_OBJECT
               ? made
               : intern(program, (tt_object){TT_OBJECT_ELEMENT, tt_object_origin(made), untraced(program, made)}, NULL);
}

static const tt_object *pointee(tt_program *program, const tt_object *pointer)
{
    return make(program, (tt_object){TT_OBJECT_ELEMENT, pointer, number(program, 0)});
}

const tt_object *tt_object_address(tt_program *program, const tt_object *object)
{
    return make(program, (tt_object){TT_OBJECT_ADDRESS, object});
}

static const tt_object *global(tt_program *program, const tt_variable *variable)
{
    if (variable->flags & TT_VARIABLE_EXTERNAL)
        variable = canonical(program, tt_format(program->arena, "=%s", variable->key), variable);
    return intern(program, (tt_object){TT_OBJECT_GLOBAL, .variable = variable}, NULL);
}

bool tt_field_is_in(tt_program *program, tt_list_id list, const tt_field *field)
{
    return field && field->origin == TT_FROM_PYTHON && tt_list_has(list, tt_field_name(program->arena, field));
}

/* NOLINTBEGIN(misc-no-recursion): bounded by DEEPEST_EXPRESSION and DEEPEST_OBJECT */

static const tt_object *trace(tt_program *program, const tt_node *node, int depth);

static const tt_object *trace_variable(tt_program *program, const tt_node *use, int depth)
{
    if (use->variable->flags & TT_VARIABLE_STATIC)
        return global(program, use->variable);
    tt_seen_writes seen = tt_writes_seen(program, use);
    if (seen.unknown)
        return untraced(program, use);
    if (!seen.count && tt_parameter_index(use->variable) >= 0)
        return intern(program, (tt_object){TT_OBJECT_PARAMETER, .variable = use->variable}, NULL);
    const tt_node *value = seen.initial ? NULL : tt_written_value(seen.only);
    const tt_object *object = value ? trace(program, value, depth) : NULL;
    /* The parts of a local struct or array change without a write to its name. */
    bool scalar = tt_type_is(use->type, TT_TYPE_POINTER) || use->variable->flags & TT_VARIABLE_REFERENCE;
    const tt_node *user = tt_parent(program, use);
    bool parted = user && user->kind != TT_NODE_CALL && tt_operand(user, 0) == use &&
                  (user->kind == TT_NODE_FIELD || user->kind == TT_NODE_INDEX ||
                   tt_node_is(user, TT_NODE_UNARY, TT_OP_DEREFERENCE));
    if (!scalar && (parted || !seen.count || tt_node_is(value, TT_NODE_AGGREGATE, TT_OP_NONE)))
        return untraced(program, use);
    if (object)
        return object;
    return intern(program, (tt_object){TT_OBJECT_UNTRACED, .variable = use->variable, .number = (int64_t)seen.count},
                  seen.last);
}

static const tt_object *holder(tt_program *program, const tt_node *field, int depth)
{
    const tt_object *base = trace(program, tt_operand(field, 0), depth);
    return field->flags & TT_NODE_ARROW ? base : tt_object_address(program, base);
}

static const tt_object *trace_field(tt_program *program, const tt_node *node, int depth)
{
    const tt_object *pointer = holder(program, node, depth);
    if (tt_field_is_in(program, TT_LIST_TYPE_GETTERS, node->field))
        return make(program, (tt_object){TT_OBJECT_TYPE, pointer});
    return make(program, (tt_object){TT_OBJECT_MEMBER, pointee(program, pointer),
                                     .field = canonical(program, node->field->key, node->field)});
}

/* What a function returns whenever it does not return NULL. */
static const tt_object *trace_result(tt_program *program, const tt_function *function, int depth)
{
    const tt_object **known = tt_attached(program, &tt_facts_of(program)->node_objects, function, sizeof *known);
    if (*known)
        return *known;
    *known = untraced(program, function);
    const tt_object *result = NULL;
    TT_EACH (node, function->body->nodes) {
        const tt_object *value = (*node)->kind == TT_NODE_RETURN ? trace(program, tt_operand(*node, 0), depth) : NULL;
        if (!value || (is_zero(value) && tt_operand(*node, 0)->kind == TT_NODE_CONSTANT))
            continue;
        if (result && result != value)
            return *known;
        result = value;
    }
    *known = result ? result : *known;
    return *known;
}

static const tt_object *substitute(tt_program *program, const tt_object *object, const tt_function *function,
                                   const tt_node *call, int depth)
{
    if (!object)
        return NULL;
    if (object->kind == TT_OBJECT_UNTRACED)
        return intern(program, (tt_object){TT_OBJECT_UNTRACED, object}, call);
    if (object->kind == TT_OBJECT_PARAMETER && object->variable->function == function) {
        bool wrapped = call->function && tt_list_has(TT_LIST_WRAPPER_CALLS, call->function->name);
        const tt_node *argument = tt_operand(call, (size_t)tt_parameter_index(object->variable) + wrapped);
        const tt_object *passed = argument ? trace(program, argument, depth) : untraced(program, call);
        bool is_this = object->variable->flags & TT_VARIABLE_IMPLICIT;
        return is_this && argument && !(tt_type_is(argument->type, TT_TYPE_POINTER))
                   ? tt_object_address(program, passed)
                   : passed;
    }
    if (!object->base)
        return object;
    tt_object changed = *object;
    changed.base = substitute(program, object->base, function, call, depth);
    changed.index = substitute(program, object->index, function, call, depth);
    return make(program, changed);
}

static const tt_object *trace_call(tt_program *program, const tt_node *call, int depth)
{
    const tt_function *callee = call->function;
    const tt_node *first = tt_operand(call, 0);
    const tt_node *returned = tt_returned_operand(call);
    if (returned) {
        bool through =
            returned == first && callee->flags & TT_FUNCTION_METHOD && tt_type_is(first->type, TT_TYPE_POINTER);
        return through ? pointee(program, trace(program, returned, depth)) : trace(program, returned, depth);
    }
    if (first && tt_list_has(TT_LIST_TYPE_GETTERS, callee->name))
        return make(program, (tt_object){TT_OBJECT_TYPE, trace(program, first, depth)});
    const tt_api *api = tt_function_api(callee);
    const tt_replacement *replaced = tt_replacement_find(callee->name);
    if (api && first && call->operands.count <= 2 &&
        (replaced || api->verdict == TT_API_ALLOWED || api->verdict == TT_API_TOLERATED)) {
        const char *name = replaced ? replaced->replacement : callee->name;
        const tt_node *second = tt_operand(call, 1);
        return make(program,
                    (tt_object){TT_OBJECT_RESULT, trace(program, first, depth),
                                second ? trace(program, second, depth) : NULL, .name = canonical(program, name, name)});
    }
    bool opens = !tt_judge(call).api && !(callee->flags & TT_FUNCTION_CONSTRUCTOR);
    tt_functions bodies = opens ? tt_callees(program, call) : (tt_functions){0};
    if (bodies.count != 1)
        return untraced(program, call);
    return substitute(program, trace_result(program, bodies.items[0], depth), bodies.items[0], call, depth);
}

static const tt_object *trace_anew(tt_program *program, const tt_node *node, int depth)
{
    const tt_node *first = tt_operand(node, 0);
    const tt_node *second = tt_operand(node, 1);
    if (node->flags & TT_NODE_KNOWN)
        return number(program, node->value);
    if (node->kind == TT_NODE_VARIABLE)
        return trace_variable(program, node, depth);
    if (node->kind == TT_NODE_DECLARE && node->variable->flags & TT_VARIABLE_STATIC)
        return global(program, node->variable);
    if (node->kind == TT_NODE_FIELD && first)
        return trace_field(program, node, depth);
    if (node->kind == TT_NODE_INDEX && first && second)
        return make(program,
                    (tt_object){TT_OBJECT_ELEMENT, trace(program, first, depth), trace(program, second, depth)});
    if (tt_node_is(node, TT_NODE_UNARY, TT_OP_DEREFERENCE))
        return pointee(program, trace(program, first, depth));
    if (tt_node_is(node, TT_NODE_UNARY, TT_OP_ADDRESS))
        return tt_object_address(program, trace(program, first, depth));
    if (tt_node_is(node, TT_NODE_BINARY, TT_OP_COMMA) || tt_node_is(node, TT_NODE_ASSIGN, TT_OP_ASSIGN))
        return trace(program, second, depth);
    /* An assertion in a cast macro leaves one arm, and so does a constant condition. */
    if (node->kind == TT_NODE_CHOICE && !second != !tt_operand(node, 2))
        return trace(program, second ? second : tt_operand(node, 2), depth);
    return node->kind == TT_NODE_CALL && node->function ? trace_call(program, node, depth) : untraced(program, node);
}

static const tt_object *trace(tt_program *program, const tt_node *node, int depth)
{
    if (!node || depth >= DEEPEST_EXPRESSION)
        return untraced(program, node);
    const tt_object **known = tt_attached(program, &tt_facts_of(program)->node_objects, node, sizeof *known);
    if (!*known) {
        *known = untraced(program, node); /* What a value that depends on itself sees. */
        *known = trace_anew(program, node, depth + 1);
    }
    return *known;
}

static bool has_changing_part(const tt_map *changed, const tt_object *object)
{
    const void *part = object && object->field ? (const void *)object->field : object;
    return object && (tt_map_find(changed, (const void *)&part, sizeof part) ||
                      has_changing_part(changed, object->base) || has_changing_part(changed, object->index));
}

/* NOLINTEND(misc-no-recursion) */

const tt_object *tt_object_of(tt_program *program, const tt_node *node)
{
    return trace(program, node, 0);
}

const tt_object *tt_object_holding(tt_program *program, const tt_node *field)
{
    return holder(program, field, 0);
}

const tt_object *tt_object_in_caller(tt_program *program, const tt_object *object, const tt_function *function,
                                     const tt_node *call)
{
    return substitute(program, object, function, call, 0);
}

const tt_object *tt_object_origin(const tt_object *object)
{
    while (object->base)
        object = object->base;
    return object;
}

bool tt_object_is_self(const tt_object *object, const tt_function *function)
{
    object = outermost(object);
    return object->kind == TT_OBJECT_PARAMETER && function->body->parameters.count &&
           object->variable == function->body->parameters.items[0];
}

const tt_field *tt_object_member(const tt_object *object)
{
    while (object->kind == TT_OBJECT_ELEMENT)
        object = object->base;
    return object->field;
}

static void note_change(tt_program *program, const tt_node *node)
{
    bool steps = tt_node_is(node, TT_NODE_UNARY, TT_OP_INCREMENT) || tt_node_is(node, TT_NODE_UNARY, TT_OP_DECREMENT);
    const tt_node *written = node->kind == TT_NODE_ASSIGN || steps ? tt_operand(node, 0) : NULL;
    if (!written || tt_names_local(written))
        return;
    const tt_object *object = tt_object_of(program, written);
    while (object->kind == TT_OBJECT_ELEMENT)
        object = object->base;
    const void *part = object->field ? (const void *)object->field : object;
    *tt_map_slot(program->arena, &tt_facts_of(program)->changed, (const void *)&part, sizeof part) = program;
}

bool tt_object_may_change(tt_program *program, const tt_object *object)
{
    struct tt_facts *facts = tt_facts_of(program);
    for (size_t i = 0; !facts->changed_known && i < program->reaches.count; i++)
        TT_EACH (node, program->reaches.items[i]->function->body->nodes)
            note_change(program, *node);
    facts->changed_known = true;
    return has_changing_part(&facts->changed, object);
}
