/* Reads constant variables, such as tables of functions, from their initializers. */
#include "internal.h"

static const tt_node *initial_value(tt_flow *flow, const tt_variable *variable)
{
    if (!(variable->flags & TT_VARIABLE_STATIC) || !(variable->flags & TT_VARIABLE_CONST) ||
        variable->origin != TT_FROM_PROJECT || !tt_type_has(variable->type, TT_TYPE_CALLABLE | TT_TYPE_TABLE))
        return NULL;
    const tt_body *body = variable->function ? NULL : tt_initializer_of(flow->program, variable);
    return body ? tt_stored_value(body->nodes.items[body->nodes.count - 1]) : NULL;
}

static bool initializes(const tt_node *entry, const tt_term *part)
{
    if (part->kind == TT_TERM_MEMBER)
        return entry->field && tt_equal(entry->field->key, part->field->key);
    return !entry->field && entry->value == part->index->number;
}

/* The node that initializes the location. `*omitted` tells whether there is none because it is left zero. */
/* NOLINTNEXTLINE(misc-no-recursion): as deep as a term */
static const tt_node *initializer_at(bool *omitted, tt_flow *flow, const tt_term *location)
{
    if (!tt_enclosing(location))
        return location->kind == TT_TERM_VARIABLE ? initial_value(flow, location->variable) : NULL;
    const tt_node *whole = initializer_at(omitted, flow, location->base);
    if (!tt_node_is(whole, TT_NODE_AGGREGATE, TT_OP_NONE))
        return NULL;
    const tt_record *record = whole->type->record;
    if (location->kind == TT_TERM_MEMBER ? !tt_record_derives(record, location->field->record) : record != NULL)
        return NULL;
    /* An array's entries are mostly at their own positions. */
    const tt_node *likely = record ? NULL : tt_operand(whole, (size_t)location->index->number);
    if (likely && initializes(likely, location))
        return tt_operand(likely, 0);
    TT_EACH (entry, whole->operands)
        if (*entry && initializes(*entry, location))
            return tt_operand(*entry, 0);
    *omitted = record && !(record->flags & TT_RECORD_UNION) && !(location->field->flags & TT_FIELD_SHARED);
    return NULL;
}

const tt_term *tt_read_constant(tt_flow *flow, const tt_term *location)
{
    bool omitted = false;
    const tt_node *value = location->origin->kind == TT_TERM_VARIABLE ? initializer_at(&omitted, flow, location) : NULL;
    if (!value)
        return omitted ? flow->zero : NULL;
    if (value->flags & TT_NODE_KNOWN)
        return tt_constant(flow, tt_convert(value->value, tt_converted_type(value)));
    bool addressed = value->op == TT_OP_ADDRESS;
    value = addressed ? tt_operand(value, 0) : value;
    if (tt_node_is(value, TT_NODE_FUNCTION, TT_OP_NONE))
        return tt_function_term(flow, value);
    if (addressed && tt_node_is(value, TT_NODE_VARIABLE, TT_OP_NONE))
        return tt_address(flow, tt_variable_location(flow, value->variable));
    return NULL;
}
