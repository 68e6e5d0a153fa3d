/* Access paths for the points-to search, and what it needs to know about types. */
#include "internal.h"

#include <string.h>

static const void *first_of(tt_program *program, const char *key, const void *thing)
{
    void **first = tt_map_slot(program->arena, &program->index->firsts, key, strlen(key));
    *first = *first ? *first : (void *)thing;
    return *first;
}

/* The instances of a template share their keys, but not their types. */
const tt_field *tt_first_field(tt_program *program, const tt_field *field)
{
    return field && !field->record->arguments.count ? first_of(program, field->key, field) : field;
}

const tt_variable *tt_first_variable(tt_program *program, const tt_variable *variable)
{
    bool external = variable && variable->flags & TT_VARIABLE_EXTERNAL && !variable->function;
    return external ? first_of(program, tt_variable_identity(program, variable), variable) : variable;
}

const tt_access *tt_access_new(tt_program *program, const tt_field *field, const tt_access *rest, bool indirect)
{
    const tt_access wanted = {.field = tt_first_field(program, field), .rest = rest, .indirect = indirect};
    tt_access *path = tt_map_object(program->arena, &program->index->paths, &wanted, sizeof wanted, sizeof wanted);
    *path = wanted;
    return path;
}

const tt_access *tt_access_indirect(tt_program *program, const tt_access *path)
{
    return tt_access_new(program, path->field, path->rest, true);
}

bool tt_is_container(const tt_record *record)
{
    return record && record->origin == TT_FROM_LIBRARY && record->arguments.count;
}

bool tt_is_container_call(const tt_node *call)
{
    const tt_function *callee = call->function;
    const tt_node *first = tt_operand(call, 0);
    if (!callee || callee->origin != TT_FROM_LIBRARY || !first || callee->flags & TT_FUNCTION_CONSTRUCTOR)
        return false;
    return (callee->flags & TT_FUNCTION_METHOD || call->operands.count == 1) &&
           tt_is_container(tt_record_of(first->type));
}

bool tt_points_to_void(const tt_type *type)
{
    return tt_type_is(type, TT_TYPE_POINTER) && tt_type_is(type->target, TT_TYPE_VOID);
}

bool tt_may_hold_code(const tt_type *type) /* NOLINT(misc-no-recursion): as template arguments nest */
{
    const tt_type *inner = tt_innermost_type(type);
    if (tt_type_has(type, TT_TYPE_CALLABLE | TT_TYPE_TABLE) || (inner != type && tt_type_is(inner, TT_TYPE_VOID)))
        return true;
    if (inner && tt_is_container(inner->record))
        TT_EACH (argument, inner->record->arguments)
            if (tt_may_hold_code(*argument))
                return true;
    return false;
}

bool tt_is_python_object(const tt_record *record)
{
    while (record && record->origin == TT_FROM_PROJECT && (record->bases.count || record->fields.count))
        record = (record->bases.count ? record->bases.items[0] : record->fields.items[0])->type->record;
    return record && record->origin == TT_FROM_PYTHON;
}

static const tt_record *embedded_record(const tt_field *field)
{
    const tt_type *type = field->type;
    while (tt_type_is(type, TT_TYPE_ARRAY))
        type = type->target;
    return type->record;
}

static bool embeds(const tt_record *outer, const tt_record *inner) /* NOLINT(misc-no-recursion): as structs nest */
{
    if (!outer || tt_record_derives(outer, inner))
        return outer != NULL;
    TT_EACH (field, outer->fields)
        if (embeds(embedded_record(*field), inner))
            return true;
    return false;
}

/* An object that is read as another struct is matched by offset, and so are the members of a union. */
const tt_access *tt_access_into(tt_program *program, const tt_access *path, const tt_field *field)
{
    const tt_field *wanted = path->field;
    if (tt_is_container(field->record))
        return tt_may_hold_code(field->type) ? path : NULL;
    if (!wanted)
        return !field->offset && tt_may_hold_code(field->type) ? path : NULL;
    if (tt_equal(wanted->key, field->key))
        return path->rest;
    bool overlaps = wanted->offset == field->offset;
    if (tt_record_derives(field->record, wanted->record) || tt_record_derives(wanted->record, field->record)) {
        bool shared =
            wanted->flags & field->flags & TT_FIELD_SHARED && tt_equal(wanted->record->key, field->record->key);
        return shared && overlaps ? path->rest : NULL;
    }
    const tt_record *embedded = embedded_record(field);
    if (embeds(embedded, wanted->record))
        return tt_access_indirect(program, path);
    if (embedded && !embedded_record(wanted) && !tt_type_has(field->type, TT_TYPE_CALLABLE))
        return field->offset ? NULL : path;
    return overlaps && tt_may_hold_code(field->type) ? path->rest : NULL;
}
