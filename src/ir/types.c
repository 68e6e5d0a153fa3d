/* Small questions about types. */
#include "traverse_tidy/types.h"

const tt_record *tt_record_of(const tt_type *type)
{
    if (tt_type_is(type, TT_TYPE_POINTER) || tt_type_is(type, TT_TYPE_REFERENCE))
        type = type->target;
    return type ? type->record : NULL;
}

const tt_type *tt_innermost_type(const tt_type *type)
{
    while (type && type->target && type->kind != TT_TYPE_FUNCTION)
        type = type->target;
    return type;
}

bool tt_record_derives(const tt_record *record, const tt_record *base) /* NOLINT(misc-no-recursion): as bases nest */
{
    if (!record || !base)
        return false;
    if (tt_equal(record->key, base->key))
        return true;
    TT_EACH (each, record->bases)
        if (tt_record_derives((*each)->type->record, base))
            return true;
    return false;
}

bool tt_type_lets_write(const tt_type *type)
{
    return (tt_type_is(type, TT_TYPE_POINTER) || tt_type_is(type, TT_TYPE_REFERENCE)) &&
           !tt_type_has(type->target, TT_TYPE_CONST);
}

/* The function type, if it is `int (T *, ..., void *)` with this many parameters. */
static const tt_type *callback_type(const tt_type *type, size_t parameters)
{
    type = tt_innermost_type(type);
    if (!tt_type_is(type, TT_TYPE_FUNCTION) || type->parameters.count != parameters ||
        !tt_type_is(type->target, TT_TYPE_INTEGER))
        return NULL;
    const tt_type *last = type->parameters.items[parameters - 1];
    bool fits = tt_type_is(type->parameters.items[0], TT_TYPE_POINTER) && tt_type_is(last, TT_TYPE_POINTER) &&
                tt_type_is(last->target, TT_TYPE_VOID);
    return fits ? type : NULL;
}

bool tt_is_visitproc(const tt_type *type)
{
    type = callback_type(type, 2);
    const tt_record *object = type ? tt_record_of(type->parameters.items[0]) : NULL;
    return object && object->origin == TT_FROM_PYTHON;
}

bool tt_is_traverseproc(const tt_type *type)
{
    type = callback_type(type, 3);
    return type && tt_is_visitproc(type->parameters.items[1]);
}

int64_t tt_convert(int64_t value, const tt_type *type)
{
    if (tt_type_is(type, TT_TYPE_BOOL))
        return value != 0;
    if (!tt_type_is(type, TT_TYPE_INTEGER) || !type->size || type->size >= 64)
        return value;
    uint64_t mask = (UINT64_C(1) << type->size) - 1;
    uint64_t bits = (uint64_t)value & mask;
    bool negative = type->flags & TT_TYPE_SIGNED && bits >> (type->size - 1);
    return (int64_t)(negative ? bits | ~mask : bits);
}
