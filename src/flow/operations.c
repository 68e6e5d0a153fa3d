/* Arithmetic on terms, and the ranges that tests give them. Every comparison is brought to `==` or `<`, so that a test
 * and its opposite are about the same term. */
#include "internal.h"

/* In the `number` of a comparison whose operands are unsigned, so that their ranges do not decide it. */
enum { UNSIGNED = 1 };

const tt_range tt_any_range = {.low = INT64_MIN, .high = INT64_MAX};
static const tt_range not_zero = {.low = INT64_MIN, .high = INT64_MAX, .not_zero = true};

static bool is_constant(const tt_term *term)
{
    return tt_term_is(term, TT_TERM_CONSTANT);
}

static bool is_comparison(const tt_term *term)
{
    return term->op == TT_OP_EQUAL || term->op == TT_OP_LESS;
}

static bool fold(int64_t *result, tt_operator op, int64_t left, int64_t right, bool is_unsigned)
{
    uint64_t a = (uint64_t)left;
    uint64_t b = (uint64_t)right;
    bool divides = left >= 0 && right > 0;
    bool shifts = left >= 0 && b < 64;
    const struct {
        tt_operator op;
        bool defined;
        uint64_t value;
    } results[] = {
        {TT_OP_ADD, true, a + b},
        {TT_OP_SUBTRACT, true, a - b},
        {TT_OP_MULTIPLY, true, a * b},
        {TT_OP_DIVIDE, divides, divides ? a / b : 0},
        {TT_OP_REMAINDER, divides, divides ? a % b : 0},
        {TT_OP_SHIFT_LEFT, shifts, shifts ? a << b : 0},
        {TT_OP_SHIFT_RIGHT, shifts, shifts ? a >> b : 0},
        {TT_OP_AND, true, a & b},
        {TT_OP_OR, true, a | b},
        {TT_OP_XOR, true, a ^ b},
        {TT_OP_EQUAL, true, a == b},
        {TT_OP_LESS, true, is_unsigned ? a < b : left < right},
    };
    for (size_t i = 0; i < TT_COUNT(results); i++) {
        if (results[i].op == op) {
            *result = (int64_t)results[i].value;
            return results[i].defined;
        }
    }
    return false;
}

static bool are_distinct(const tt_term *left, const tt_term *right)
{
    return left != right && left->kind == TT_TERM_ADDRESS && right->kind == TT_TERM_ADDRESS &&
           left->base->kind == TT_TERM_VARIABLE && right->base->kind == TT_TERM_VARIABLE;
}

static const tt_term *binary(tt_flow *flow, tt_operator op, const tt_term *left, const tt_term *right,
                             const tt_type *type)
{
    bool is_unsigned = op == TT_OP_LESS && !tt_type_has(type, TT_TYPE_SIGNED);
    int64_t result = 0;
    if (is_constant(left) && is_constant(right) && fold(&result, op, left->number, right->number, is_unsigned))
        return tt_constant(flow, op >= TT_OP_EQUAL ? result : tt_convert(result, type));
    bool commutes = op == TT_OP_ADD || op == TT_OP_AND || op == TT_OP_OR || op == TT_OP_EQUAL;
    if (commutes && is_constant(left)) {
        const tt_term *constant = left;
        left = right;
        right = constant;
    }
    if (tt_term_is_zero(right) && (op == TT_OP_ADD || op == TT_OP_SUBTRACT || op == TT_OP_OR))
        return left;
    if (tt_term_is_zero(right) && op == TT_OP_EQUAL && left->op == TT_OP_EQUAL && tt_term_is_zero(left->index) &&
        is_comparison(left->base))
        return left->base;
    if (op == TT_OP_EQUAL && left->kind == TT_TERM_FUNCTION && right->kind == TT_TERM_FUNCTION)
        return tt_constant(flow, tt_equal(left->node->function->key, right->node->function->key));
    if (op == TT_OP_EQUAL && ((left == right && !left->vague) || are_distinct(left, right)))
        return tt_constant(flow, left == right);
    return tt_intern(
        flow,
        (tt_term){
            .kind = TT_TERM_OPERATION, .op = op, .number = is_unsigned ? UNSIGNED : 0, .base = left, .index = right});
}

static const tt_term *negation(tt_flow *flow, const tt_term *value)
{
    return binary(flow, TT_OP_EQUAL, value, flow->zero, NULL);
}

const tt_term *tt_truth(tt_flow *flow, const tt_term *value)
{
    return is_comparison(value) ? value : negation(flow, negation(flow, value));
}

static const tt_term *less(tt_flow *flow, const tt_term *left, const tt_term *right, const tt_type *type)
{
    bool tests_zero = tt_term_is_zero(left) && !tt_type_has(type, TT_TYPE_SIGNED);
    return tests_zero ? tt_truth(flow, right) : binary(flow, TT_OP_LESS, left, right, type);
}

const tt_term *tt_operation(tt_flow *flow, tt_operator op, const tt_term *left, const tt_term *right,
                            const tt_type *type)
{
    if (tt_type_is(type, TT_TYPE_OTHER))
        return flow->unknown;
    switch (op) {
    case TT_OP_PLUS:
        return left;
    case TT_OP_NOT:
        return negation(flow, left);
    case TT_OP_NEGATE:
        return binary(flow, TT_OP_SUBTRACT, flow->zero, left, type);
    case TT_OP_COMPLEMENT:
        return binary(flow, TT_OP_XOR, left, tt_constant(flow, -1), type);
    case TT_OP_NOT_EQUAL:
        return negation(flow, binary(flow, TT_OP_EQUAL, left, right, type));
    case TT_OP_LESS:
        return less(flow, left, right, type);
    case TT_OP_GREATER:
        return less(flow, right, left, type);
    case TT_OP_LESS_EQUAL:
        return negation(flow, less(flow, right, left, type));
    case TT_OP_GREATER_EQUAL:
        return negation(flow, less(flow, left, right, type));
    default:
        return right ? binary(flow, op, left, right, type) : flow->unknown;
    }
}

static uint32_t bits_of(const tt_type *type)
{
    if (tt_type_is(type, TT_TYPE_BOOL))
        return 1;
    return tt_type_is(type, TT_TYPE_INTEGER) ? type->size : 64;
}

const tt_term *tt_converted(tt_flow *flow, const tt_term *value, const tt_type *from, const tt_type *to)
{
    if (tt_type_is(to, TT_TYPE_BOOL))
        return tt_truth(flow, value);
    if (tt_type_is(to, TT_TYPE_OTHER) && tt_type_is(from, TT_TYPE_INTEGER))
        return flow->unknown;
    if (is_constant(value))
        return tt_constant(flow, tt_convert(value->number, to));
    if (bits_of(to) >= bits_of(from) || is_comparison(value))
        return value;
    return tt_intern(flow,
                     (tt_term){.kind = TT_TERM_OPERATION, .op = TT_OP_OTHER, .number = bits_of(to), .base = value});
}

static tt_range exactly(int64_t number)
{
    return (tt_range){.low = number, .high = number, .not_zero = number != 0};
}

static tt_range intersection(tt_range left, tt_range right)
{
    tt_range both = {.low = left.low > right.low ? left.low : right.low,
                     .high = left.high < right.high ? left.high : right.high,
                     .not_zero = left.not_zero || right.not_zero};
    both.low += both.not_zero && !both.low;
    both.high -= both.not_zero && !both.high;
    both.not_zero |= both.low > 0 || both.high < 0;
    return both;
}

tt_nullness tt_nullness_of(tt_range range)
{
    if (range.not_zero)
        return TT_NOT_ZERO;
    return range.low || range.high ? TT_MAYBE_ZERO : TT_ZERO;
}

bool tt_range_is_any(tt_range range)
{
    return range.low == INT64_MIN && range.high == INT64_MAX && !range.not_zero;
}

static bool is_empty(tt_range range)
{
    return range.low > range.high;
}

static tt_range range_of_operation(const tt_term *term, tt_range left, tt_range right)
{
    int64_t result = 0;
    bool is_unsigned = term->number == UNSIGNED;
    /* Only these keep within the width of any type. */
    bool exact = is_comparison(term) || term->op == TT_OP_AND || term->op == TT_OP_OR;
    if (exact && left.low == left.high && right.low == right.high &&
        fold(&result, term->op, left.low, right.low, is_unsigned))
        return exactly(result);
    if (term->op == TT_OP_EQUAL && is_empty(intersection(left, right)))
        return exactly(0);
    if (term->op == TT_OP_LESS && !is_unsigned && (left.high < right.low || left.low >= right.high))
        return exactly(left.high < right.low);
    if (term->op == TT_OP_OR && (left.not_zero || right.not_zero))
        return not_zero;
    return is_comparison(term) ? (tt_range){.high = 1} : tt_any_range;
}

tt_range tt_range_of(const tt_store *store, const tt_term *value) /* NOLINT(misc-no-recursion): as deep as a term */
{
    switch (value->kind) {
    case TT_TERM_CONSTANT:
        return exactly(value->number);
    case TT_TERM_FUNCTION:
    case TT_TERM_SELF:
    case TT_TERM_VISITOR:
    case TT_TERM_ADDRESS:
    case TT_TERM_TYPE:
        return not_zero;
    default:
        break;
    }
    tt_range range = tt_any_range;
    if (value->kind == TT_TERM_RESULT && value->node->kind == TT_NODE_STRING)
        range = not_zero;
    if (value->kind == TT_TERM_OPERATION && value->index)
        range = range_of_operation(value, tt_range_of(store, value->base), tt_range_of(store, value->index));
    TT_EACH (fact, store->facts)
        if (fact->term == value)
            return intersection(range, fact->range);
    return range;
}

bool tt_constrain(tt_solver *solver, tt_store *store, const tt_term *value, tt_range range)
{
    tt_range before = tt_range_of(store, value);
    range = intersection(before, range);
    if (is_empty(range))
        return false;
    if (value->vague || (range.low == before.low && range.high == before.high && range.not_zero == before.not_zero))
        return true;
    const tt_term *dropped = store->facts.count < TT_BUDGET_FACTS ? value : store->facts.items[0].term;
    TT_KEEP(fact, store->facts, fact->term != value && fact->term != dropped);
    TT_PUSH(solver->arena, store->facts, (tt_fact){value, range});
    return true;
}

/* What `left < right` leaves of the side that is no constant. */
static tt_range bound_by(const tt_term *comparison, bool holds)
{
    bool below = is_constant(comparison->index);
    int64_t limit = below ? comparison->index->number : comparison->base->number;
    tt_range range = tt_any_range;
    if (limit == INT64_MIN || limit == INT64_MAX)
        return range;
    if (below == holds)
        range.high = limit - holds;
    else
        range.low = limit + holds;
    return range;
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as a term */
bool tt_assume(tt_solver *solver, tt_store *store, const tt_term *condition, bool holds)
{
    const tt_term *left = condition->base;
    const tt_term *right = condition->index;
    if (condition->op == TT_OP_EQUAL && tt_term_is_zero(right))
        return tt_assume(solver, store, left, !holds);
    if (condition->op == TT_OP_EQUAL && is_constant(right)) {
        tt_range range = tt_range_of(store, left);
        range.low += range.low == right->number && range.low < INT64_MAX;
        range.high -= range.high == right->number && range.high > INT64_MIN;
        if (!tt_constrain(solver, store, left, holds ? exactly(right->number) : range))
            return false;
    } else if (condition->op == TT_OP_LESS && !condition->number && is_constant(left) != is_constant(right)) {
        return tt_constrain(solver, store, is_constant(left) ? right : left, bound_by(condition, holds));
    } else if (condition->op == TT_OP_OR && !holds) {
        return tt_assume(solver, store, left, false) && tt_assume(solver, store, right, false);
    }
    return tt_constrain(solver, store, condition, holds ? not_zero : exactly(0));
}

const tt_term *tt_tested(const tt_term *condition)
{
    while (is_comparison(condition) && is_constant(condition->base) != is_constant(condition->index))
        condition = is_constant(condition->base) ? condition->index : condition->base;
    return condition;
}
