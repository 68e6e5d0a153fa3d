/* Evaluates one node in one store. A node that names storage gives a location unless it is loaded; any other a value.
 */
#include "internal.h"

static bool gives_location(const tt_node *node)
{
    return node->flags & TT_NODE_LVALUE && !(node->flags & TT_NODE_LOADED) && node->kind != TT_NODE_STRING &&
           !tt_type_is(node->type, TT_TYPE_FUNCTION);
}

static bool is_constant(const tt_node *node)
{
    return node->flags & TT_NODE_KNOWN && !gives_location(node);
}

const tt_term *tt_result_of(tt_solver *solver, const tt_node *node, const tt_term *base, int64_t number)
{
    return tt_intern(solver->flow, (tt_term){.kind = TT_TERM_RESULT,
                                             .number = number,
                                             .base = base && base->depth < TT_BUDGET_TERM_DEPTH - 1 ? base : NULL,
                                             .node = node,
                                             .identity = solver->context});
}

static const tt_term *step_to_base(tt_flow *flow, const tt_term *location, const tt_cast *cast)
{
    if (!cast->down)
        return tt_member_location(flow, location, cast->base);
    return location->field && tt_equal(location->field->key, cast->base->key) ? location->base : location;
}

static const tt_term *with_casts(tt_flow *flow, const tt_node *node, const tt_term *term)
{
    const tt_type *from = node->type;
    TT_EACH (cast, node->casts) {
        if (cast->base && tt_is_location(term))
            term = step_to_base(flow, term, cast);
        else if (cast->base && tt_type_is(cast->type, TT_TYPE_POINTER) && !tt_term_is_zero(term))
            term = tt_address(flow, step_to_base(flow, tt_pointee(flow, term), cast));
        else if (!tt_is_location(term))
            term = tt_converted(flow, term, from, cast->type);
        from = cast->type;
    }
    return term;
}

/* NULL when this path has not evaluated the node. */
static const tt_term *term_of(tt_solver *solver, const tt_store *store, const tt_node *node)
{
    if (node && is_constant(node))
        return with_casts(solver->flow, node, tt_constant(solver->flow, node->value));
    for (size_t i = store->operands.count; i--;)
        if (store->operands.items[i].node == node)
            return store->operands.items[i].term;
    return NULL;
}

const tt_term *tt_load(tt_solver *solver, tt_store *store, const tt_node *node, const tt_term *location,
                       const tt_type *type)
{
    tt_flow *flow = solver->flow;
    if (tt_type_is(type, TT_TYPE_ARRAY))
        return tt_address(flow, tt_element(flow, location, flow->zero));
    const tt_term *value =
        tt_type_is(type, TT_TYPE_RECORD) ? tt_read_whole(solver, store, location) : tt_read(solver, store, location);
    const tt_term *source = tt_term_source(value);
    const tt_field *field = tt_term_is(source, TT_TERM_MEMBER) ? source->field : NULL;
    if (field && field->origin == TT_FROM_PYTHON && tt_type_is(type, TT_TYPE_POINTER)) {
        const tt_term *holder = tt_address(flow, source->base);
        const char *name = tt_field_name(solver->arena, field);
        if (tt_list_has(TT_LIST_TYPE_GETTERS, name))
            value = tt_intern(flow, (tt_term){.kind = TT_TERM_TYPE, .base = holder});
        else if (tt_type_has(type, TT_TYPE_CALLABLE) || tt_list_has(TT_LIST_BASE_GETTERS, name))
            value = tt_slot_term(flow, field, holder, NULL);
    }
    if (!tt_term_is_local(location))
        tt_emit(solver, store, (tt_event){.kind = TT_EVENT_LOAD, .node = node, .object = value, .location = location});
    return value;
}

void tt_assign(tt_solver *solver, tt_store *store, const tt_node *node, const tt_term *location, const tt_term *value)
{
    bool local = tt_term_is_local(location);
    if (location->field && location->field->bits && tt_type_is(location->field->type, TT_TYPE_INTEGER)) {
        tt_type narrow = *location->field->type;
        narrow.size = location->field->bits;
        value = tt_converted(solver->flow, value, location->field->type, &narrow);
    }
    bool first = local || node->kind == TT_NODE_NEW || node->flags & TT_NODE_INITIALIZES;
    tt_emit(solver, store,
            (tt_event){.kind = local ? TT_EVENT_ASSIGN : TT_EVENT_STORE,
                       .node = node,
                       .object = value,
                       .location = location,
                       .old = first ? NULL : tt_read(solver, store, location)});
    tt_write(solver, store, location, value);
}

const tt_term *tt_value_of(tt_solver *solver, tt_store *store, const tt_node *node)
{
    const tt_term *term = term_of(solver, store, node);
    if (!term)
        return solver->flow->unknown;
    return tt_is_location(term) ? tt_load(solver, store, node, term, node->type) : term;
}

const tt_term *tt_location_of(tt_solver *solver, tt_store *store, const tt_node *node)
{
    const tt_term *term = term_of(solver, store, node);
    if (!term)
        return tt_pointee(solver->flow, solver->flow->unknown);
    if (tt_is_location(term))
        return term;
    const tt_term *temporary = tt_temporary(solver->flow, node);
    if (tt_term_source(term) != temporary)
        tt_write(solver, store, temporary, term);
    return temporary;
}

/* The call that the compiler adds to destroy an object is not that object's parent. */
static bool is_used(const tt_node *node)
{
    const tt_nodes *nodes = &node->body->nodes;
    const tt_node *next = node->index + 1 < nodes->count ? nodes->items[node->index + 1] : NULL;
    return node->parent || node == node->block->condition || node == node->block->subject ||
           (next && next->flags & TT_NODE_CLEANUP && tt_operand(next, 0) == node);
}

void tt_yield(tt_solver *solver, tt_store *store, const tt_node *node, const tt_term *term)
{
    if (term && tt_is_location(term) && !gives_location(node))
        term = tt_type_is(node->type, TT_TYPE_FUNCTION) ? tt_address(solver->flow, term)
                                                        : tt_load(solver, store, node, term, node->type);
    TT_KEEP(operand, store->operands, operand->node->parent != node && operand->node != node);
    if (term && is_used(node))
        TT_PUSH(solver->arena, store->operands, (tt_operand_value){node, with_casts(solver->flow, node, term)});
    TT_PUSH(solver->arena, solver->after, store);
}

/* What a variable, a member or a parameter of this type is initialized with. */
static const tt_term *initial_value(tt_solver *solver, tt_store *store, const tt_node *node, const tt_type *type)
{
    if (tt_type_is(type, TT_TYPE_REFERENCE) && !tt_type_is(type->target, TT_TYPE_FUNCTION))
        return tt_address(solver->flow, tt_location_of(solver, store, node));
    return tt_value_of(solver, store, node);
}

/* A reference is a pointer that every use follows. */
static const tt_term *referent(tt_solver *solver, const tt_store *store, const tt_term *location, const tt_type *type)
{
    return tt_type_is(type, TT_TYPE_REFERENCE) ? tt_pointee(solver->flow, tt_read(solver, store, location)) : location;
}

/* A lambda names the variable that it has a copy of, and the two differ once either is written. */
static const tt_term *evaluate_variable(tt_solver *solver, const tt_store *store, const tt_node *node)
{
    const tt_term *location = tt_variable_location(solver->flow, node->variable);
    const tt_term_record *record = tt_record_of_term(location);
    if (record->copied && record->changes && node->variable->function != node->body->function)
        return tt_pointee(solver->flow, solver->flow->unknown);
    return referent(solver, store, location, node->variable->type);
}

static const tt_term *evaluate_field(tt_solver *solver, tt_store *store, const tt_node *node)
{
    tt_flow *flow = solver->flow;
    const tt_node *holder = tt_operand(node, 0);
    const tt_term *whole = node->flags & TT_NODE_ARROW ? tt_pointee(flow, tt_value_of(solver, store, holder))
                                                       : tt_location_of(solver, store, holder);
    const tt_term *location = tt_member_location(flow, whole, node->field);
    bool initialized = node->parent && node->parent->flags & TT_NODE_INITIALIZES && tt_written(node->parent) == node;
    return initialized ? location : referent(solver, store, location, node->field->type);
}

static const tt_term *arithmetic(tt_flow *flow, tt_operator op, const tt_term *left, const tt_term *right,
                                 const tt_type *type)
{
    if (tt_type_is(type, TT_TYPE_POINTER) && (op == TT_OP_ADD || op == TT_OP_SUBTRACT))
        return tt_address(
            flow,
            tt_element(flow, left, op == TT_OP_ADD ? right : tt_operation(flow, TT_OP_NEGATE, right, NULL, NULL)));
    return tt_operation(flow, op, left, right, type);
}

/* An assignment, an increment or a decrement. */
static const tt_term *evaluate_write(tt_solver *solver, tt_store *store, const tt_node *node)
{
    tt_flow *flow = solver->flow;
    const tt_node *left = tt_operand(node, 0);
    const tt_type *type = left ? left->type : NULL;
    const tt_term *location = tt_location_of(solver, store, left);
    const tt_term *old = node->op == TT_OP_ASSIGN ? NULL : tt_load(solver, store, left, location, type);
    const tt_term *value = NULL;
    if (node->kind == TT_NODE_UNARY)
        value = arithmetic(flow, TT_OP_ADD, old, tt_constant(flow, node->op == TT_OP_INCREMENT ? 1 : -1), type);
    else if (old)
        value = arithmetic(flow, node->op, old, tt_value_of(solver, store, tt_operand(node, 1)), type);
    else
        value = initial_value(solver, store, tt_operand(node, 1),
                              node->flags & TT_NODE_INITIALIZES && left ? left->field->type : NULL);
    tt_assign(solver, store, node, location, value);
    if (node->flags & TT_NODE_POSTFIX)
        return old;
    return gives_location(node) ? location : value;
}

static const tt_term *evaluate_unary(tt_solver *solver, tt_store *store, const tt_node *node)
{
    const tt_node *operand = tt_operand(node, 0);
    if (node->op == TT_OP_ADDRESS && operand && !tt_type_is(operand->type, TT_TYPE_FUNCTION))
        return tt_address(solver->flow, tt_location_of(solver, store, operand));
    const tt_term *value = tt_value_of(solver, store, operand);
    if (node->op == TT_OP_DEREFERENCE)
        return tt_pointee(solver->flow, value);
    return node->op == TT_OP_ADDRESS ? value
                                     : tt_operation(solver->flow, node->op, value, NULL, tt_converted_type(operand));
}

/* NULL on a path that has skipped the whole expression. */
static const tt_term *evaluate_logical(tt_solver *solver, const tt_store *store, const tt_node *node)
{
    const tt_term *left = term_of(solver, store, tt_operand(node, 0));
    const tt_term *right = term_of(solver, store, tt_operand(node, 1));
    tt_nullness decisive = node->op == TT_OP_LOGICAL_OR ? TT_NOT_ZERO : TT_ZERO;
    bool skipped = !right || (left && tt_nullness_of(tt_range_of(store, left)) == decisive);
    const tt_term *last = skipped ? left : right;
    return last && !tt_is_location(last) ? tt_truth(solver->flow, last) : NULL;
}

static const tt_term *evaluate_binary(tt_solver *solver, tt_store *store, const tt_node *node)
{
    if (node->op == TT_OP_COMMA)
        return term_of(solver, store, tt_operand(node, 1));
    if (node->op == TT_OP_LOGICAL_AND || node->op == TT_OP_LOGICAL_OR)
        return evaluate_logical(solver, store, node);
    const tt_term *left = tt_value_of(solver, store, tt_operand(node, 0));
    const tt_term *right = tt_value_of(solver, store, tt_operand(node, 1));
    if (!tt_type_is(node->type, TT_TYPE_POINTER))
        return tt_operation(solver->flow, node->op, left, right, tt_converted_type(tt_operand(node, 0)));
    bool reversed = tt_type_is(tt_converted_type(tt_operand(node, 0)), TT_TYPE_INTEGER);
    return arithmetic(solver->flow, node->op, reversed ? right : left, reversed ? left : right, node->type);
}

static const tt_term *evaluate_choice(tt_solver *solver, const tt_store *store, const tt_node *node)
{
    const tt_term *test = term_of(solver, store, tt_operand(node, 0));
    const tt_term *first = term_of(solver, store, tt_operand(node, 1));
    const tt_term *second = term_of(solver, store, tt_operand(node, 2));
    tt_nullness known = test && !tt_is_location(test) ? tt_nullness_of(tt_range_of(store, test)) : TT_MAYBE_ZERO;
    if (known != TT_MAYBE_ZERO)
        return known == TT_ZERO ? second : first;
    /* A constant arm leaves no trace, so the other one's tells which was taken. */
    if (first && second && is_constant(tt_operand(node, 1)) != is_constant(tt_operand(node, 2)))
        return is_constant(tt_operand(node, 1)) ? second : first;
    if (first && second)
        return tt_result_of(solver, node, NULL, 0);
    return first ? first : second;
}

static const tt_term *evaluate_aggregate(tt_solver *solver, tt_store *store, const tt_node *node)
{
    tt_flow *flow = solver->flow;
    const tt_term *whole = tt_temporary(flow, node);
    bool is_array = tt_type_is(node->type, TT_TYPE_ARRAY);
    if (node->operands.count > TT_BUDGET_FACTS || !(is_array || node->type->record))
        return node->operands.count == 1 ? term_of(solver, store, tt_operand(node, 0)) : NULL;
    tt_write(solver, store, whole, flow->zero);
    TT_EACH (entry, node->operands) {
        if (!*entry)
            continue;
        const tt_term *value = term_of(solver, store, *entry);
        const tt_term *part = whole;
        if ((*entry)->field)
            part = tt_member_location(flow, whole, (*entry)->field);
        else if (is_array)
            part = tt_element(flow, whole, tt_constant(flow, (*entry)->value));
        tt_write(solver, store, part, value ? value : flow->unknown);
    }
    /* A compound literal's array decays; a declaration's is copied. */
    bool copied = node->parent && (node->parent->kind == TT_NODE_DECLARE || node->parent->kind == TT_NODE_ENTRY) &&
                  !tt_type_is(node->parent->field ? node->parent->field->type : node->parent->type, TT_TYPE_POINTER);
    return is_array && !copied ? tt_load(solver, store, node, whole, node->type) : tt_read_whole(solver, store, whole);
}

static void evaluate_declaration(tt_solver *solver, tt_store *store, const tt_node *node)
{
    const tt_term *location = tt_variable_location(solver->flow, node->variable);
    if (node->variable->flags & TT_VARIABLE_STATIC)
        return;
    if (tt_operand(node, 0))
        tt_assign(solver, store, node, location,
                  initial_value(solver, store, tt_operand(node, 0), node->variable->type));
    else
        TT_KEEP(binding, store->bindings, binding->location->origin != location);
}

static const tt_term *evaluate_new(tt_solver *solver, tt_store *store, const tt_node *node)
{
    const tt_term *storage = tt_value_of(solver, store, tt_operand(node, 0));
    if (tt_operand(node, 1))
        tt_assign(solver, store, node, tt_pointee(solver->flow, storage),
                  tt_value_of(solver, store, tt_operand(node, 1)));
    return storage;
}

/* The value waits in the return's own temporary, since destructors may run before the function ends. */
static void evaluate_return(tt_solver *solver, tt_store *store, const tt_node *node)
{
    const tt_type *type = solver->context->function->type->target;
    const tt_term *value = tt_operand(node, 0) && !tt_type_is(type, TT_TYPE_VOID)
                               ? initial_value(solver, store, tt_operand(node, 0), type)
                               : NULL;
    tt_emit(solver, store, (tt_event){.kind = TT_EVENT_RETURN, .node = node, .object = value});
    tt_write(solver, store, solver->returned, value ? value : solver->flow->zero);
}

static const tt_term *term_for(tt_solver *solver, tt_store *store, const tt_node *node)
{
    tt_flow *flow = solver->flow;
    switch (node->kind) {
    case TT_NODE_VARIABLE:
        return evaluate_variable(solver, store, node);
    case TT_NODE_FUNCTION:
        return tt_function_term(flow, node);
    case TT_NODE_FIELD:
        return evaluate_field(solver, store, node);
    case TT_NODE_INDEX: {
        const tt_term *array = tt_value_of(solver, store, tt_operand(node, 0));
        return tt_element(flow, array, tt_value_of(solver, store, tt_operand(node, 1)));
    }
    case TT_NODE_UNARY:
        return tt_written(node) ? evaluate_write(solver, store, node) : evaluate_unary(solver, store, node);
    case TT_NODE_ASSIGN:
        return evaluate_write(solver, store, node);
    case TT_NODE_BINARY:
        return evaluate_binary(solver, store, node);
    case TT_NODE_CHOICE:
        return evaluate_choice(solver, store, node);
    case TT_NODE_AGGREGATE:
        return evaluate_aggregate(solver, store, node);
    case TT_NODE_ENTRY:
        return initial_value(solver, store, tt_operand(node, 0), node->field ? node->field->type : NULL);
    case TT_NODE_NEW:
        return evaluate_new(solver, store, node);
    case TT_NODE_DECLARE:
        evaluate_declaration(solver, store, node);
        return NULL;
    case TT_NODE_RETURN:
        evaluate_return(solver, store, node);
        return NULL;
    default:
        return tt_result_of(solver, node, NULL, 0);
    }
}

void tt_evaluate(tt_solver *solver, tt_store *store, const tt_node *node)
{
    tt_judge_node(solver, store, node);
    if (node->kind == TT_NODE_CALL)
        tt_evaluate_call(solver, store, node);
    else if (node->kind == TT_NODE_THROW)
        tt_throw(solver, store, node);
    else
        tt_yield(solver, store, node, is_constant(node) && !tt_written(node) ? NULL : term_for(solver, store, node));
}
