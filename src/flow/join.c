/* Keeps the set of stores at a point small. Two stores stay apart only while later code can tell them apart, and the
 * graph keeps the paths of both in any case. */
#include "internal.h"

static bool is_own(const tt_solver *solver, const tt_term *origin)
{
    if (origin->kind == TT_TERM_TEMPORARY)
        return origin->node && origin->node->body == solver->body;
    return origin->kind == TT_TERM_VARIABLE && origin->variable->function == solver->context->function &&
           !(origin->variable->flags & TT_VARIABLE_STATIC);
}

static bool is_dead(const tt_solver *solver, const tt_term *origin, uint32_t block)
{
    const tt_term_record *record = tt_record_of_term(origin);
    return is_own(solver, origin) && (block == UINT32_MAX || (!record->captured && record->last_block < block));
}

void tt_prune(tt_solver *solver, tt_store *store, uint32_t block, const tt_term *result)
{
    TT_KEEP(operand, store->operands, operand->node->parent && operand->node->parent->block->index >= block);
    bool any = false;
    TT_EACH (binding, store->bindings)
        any |= is_dead(solver, binding->location->origin, block);
    if (!any)
        return;
    tt_terms live = {0};
    TT_PUSH(solver->arena, live, result);
    TT_EACH (operand, store->operands)
        TT_PUSH(solver->arena, live, operand->term);
    TT_EACH (binding, store->bindings)
        if (tt_is_location(binding->value->origin) && !is_dead(solver, binding->location->origin, block))
            TT_PUSH(solver->arena, live, binding->value);
    uint64_t mark = tt_mark_reachable(solver->flow, store, &live, false);
    TT_KEEP(binding, store->bindings,
            !is_dead(solver, binding->location->origin, block) || tt_is_marked(binding->location, mark));
}

static bool is_read_later(const tt_solver *solver, const tt_term *term, uint32_t block)
{
    const tt_field *field = tt_term_field(term);
    if (!field)
        return term->origin->kind == TT_TERM_VARIABLE;
    const uint32_t *last = tt_map_get(&solver->shape->last_reads, field->name);
    return last && *last >= block;
}

static bool fact_matters(const tt_solver *solver, const tt_store *store, const tt_term *term, uint32_t block)
{
    const tt_term *subject = term;
    while (subject->kind == TT_TERM_OPERATION)
        subject = subject->base->kind == TT_TERM_CONSTANT && subject->index ? subject->index : subject->base;
    TT_EACH (operand, store->operands)
        if (operand->term == subject || tt_tested(operand->term) == tt_tested(term))
            return true;
    TT_EACH (binding, store->bindings)
        if (tt_term_is_local(binding->location) &&
            (binding->value == subject || tt_tested(binding->value) == tt_tested(term)))
            return true;
    return subject->kind == TT_TERM_ACCESSOR ? !solver->shape->is_head[block] && subject->base->kind == TT_TERM_SELF
                                             : is_read_later(solver, subject, block);
}

static bool same_range(tt_range left, tt_range right)
{
    return left.low == right.low && left.high == right.high && left.not_zero == right.not_zero;
}

static const tt_term *operand_of(const tt_store *store, const tt_node *node)
{
    TT_EACH (operand, store->operands)
        if (operand->node == node)
            return operand->term;
    return NULL;
}

/* How much of what `store` holds, and later code may ask, `other` does not share. A local weighs most. */
static size_t lost_values(const tt_solver *solver, const tt_store *store, const tt_store *other, uint32_t block)
{
    enum { LOCAL = 16 };
    size_t lost = 0;
    TT_EACH (operand, store->operands)
        lost += operand_of(other, operand->node) != operand->term ? LOCAL : 0;
    size_t at = 0;
    TT_EACH (binding, store->bindings) {
        const tt_binding *theirs = other->bindings.items;
        while (at < other->bindings.count && theirs[at].location != binding->location &&
               theirs[at].location->id < binding->location->id)
            at++;
        bool is_bound = at < other->bindings.count && theirs[at].location == binding->location;
        if (!is_bound || theirs[at].value != binding->value)
            lost += tt_term_is_local(binding->location) ? LOCAL : is_read_later(solver, binding->location, block);
        at += is_bound;
    }
    return lost;
}

static size_t lost_facts(const tt_solver *solver, const tt_store *store, const tt_store *other, uint32_t block)
{
    size_t lost = 0;
    TT_EACH (fact, store->facts)
        lost +=
            !same_range(fact->range, tt_range_of(other, fact->term)) && fact_matters(solver, store, fact->term, block);
    return lost;
}

/* Counting may stop at `enough`. */
static size_t distance(const tt_solver *solver, const tt_store *left, const tt_store *right, uint32_t block,
                       size_t enough)
{
    size_t lost = lost_values(solver, left, right, block);
    lost += lost < enough ? lost_values(solver, right, left, block) : 0;
    lost += lost < enough ? lost_facts(solver, left, right, block) : 0;
    return lost + (lost < enough ? lost_facts(solver, right, left, block) : 0);
}

static tt_range hull(tt_range left, tt_range right)
{
    return (tt_range){.low = left.low < right.low ? left.low : right.low,
                      .high = left.high > right.high ? left.high : right.high,
                      .not_zero = left.not_zero && right.not_zero};
}

/* A value as a part of the merged one: what it derives from, and its flags. */
static tt_term part_of(const tt_term *merged, const tt_term *value)
{
    int64_t status = tt_is_status(value) ? TT_MERGED_STATUS : 0;
    for (const tt_term *each = value; each; each = each->base)
        if (each->kind == TT_TERM_MERGED && each->identity == merged->identity && each->index == merged->index &&
            each->node == merged->node)
            return (tt_term){.number = each->number | status, .base = each->base};
    bool constant = tt_term_is(value, TT_TERM_CONSTANT) ||
                    (tt_term_is(value, TT_TERM_MERGED) && value->number & TT_MERGED_CONSTANTS);
    return constant ? (tt_term){.number = TT_MERGED_CONSTANTS | status} : (tt_term){.number = status, .base = value};
}

/* `merged` gives the identity of the result. */
static const tt_term *merge(tt_flow *flow, tt_term merged, const tt_term *left, const tt_term *right)
{
    tt_term first = part_of(&merged, left);
    tt_term second = part_of(&merged, right);
    merged.number =
        (first.number & second.number & TT_MERGED_CONSTANTS) | ((first.number | second.number) & TT_MERGED_STATUS);
    merged.base = first.number & TT_MERGED_CONSTANTS ? second.base : first.base;
    while (!((first.number | second.number) & TT_MERGED_CONSTANTS) && merged.base &&
           !tt_term_derives(second.base, merged.base))
        merged.base = merged.base->base;
    /* A member is still that member, whatever was stored in it. */
    if (merged.index && !tt_term_is_local(merged.index))
        merged.base = tt_content(flow, merged.index);
    return tt_intern(flow, merged);
}

typedef struct {
    tt_solver *solver;
    const tt_store *left, *right;
    tt_store joined;
    const void *point;
    bool widens; /* Bounds are dropped, so that a loop's values settle. */
} joining;

static void add_fact(joining *state, const tt_term *term, tt_range range)
{
    if (!term->vague && !tt_range_is_any(range) && state->joined.facts.count < TT_BUDGET_FACTS)
        TT_PUSH(state->solver->arena, state->joined.facts, (tt_fact){term, range});
}

static const tt_term *join_values(joining *state, tt_term merged, const tt_term *left, const tt_term *right)
{
    tt_range range = hull(tt_range_of(state->left, left), tt_range_of(state->right, right));
    if (left == right)
        return left;
    if (range.low == range.high && !tt_is_status(left) && !tt_is_status(right))
        return tt_constant(state->solver->flow, range.low);
    merged.kind = TT_TERM_MERGED;
    merged.identity = state->point;
    const tt_term *value = merge(state->solver->flow, merged, left, right);
    if (state->widens && tt_nullness_of(range) != TT_ZERO)
        range = (tt_range){.low = INT64_MIN, .high = INT64_MAX, .not_zero = range.not_zero};
    add_fact(state, value, range);
    return value;
}

static void join_binding(joining *state, const tt_term *location)
{
    tt_solver *solver = state->solver;
    const tt_term *left = tt_read(solver, state->left, location);
    const tt_term *right = tt_read(solver, state->right, location);
    /* A local that one path has not set is not read after that path. */
    bool local = tt_term_is_local(location);
    if (local && tt_term_source(left) == location)
        left = right;
    else if (local && tt_term_source(right) == location)
        right = left;
    TT_PUSH(solver->arena, state->joined.bindings,
            (tt_binding){location, join_values(state, (tt_term){.index = location}, left, right)});
}

static void join_operands(joining *state)
{
    TT_EACH (operand, state->left->operands) {
        const tt_term *other = operand_of(state->right, operand->node);
        const tt_term *term = operand->term;
        if (other && other != term && tt_is_location(term))
            term = tt_pointee(state->solver->flow, state->solver->flow->unknown);
        else if (other)
            term = join_values(state, (tt_term){.node = operand->node}, term, other);
        if (other)
            TT_PUSH(state->solver->arena, state->joined.operands, (tt_operand_value){operand->node, term});
    }
}

static tt_store joined(joining state)
{
    const tt_binding *left = state.left->bindings.items;
    const tt_binding *right = state.right->bindings.items;
    for (size_t i = 0, j = 0; i < state.left->bindings.count || j < state.right->bindings.count;) {
        uint32_t first = i < state.left->bindings.count ? left[i].location->id : UINT32_MAX;
        uint32_t second = j < state.right->bindings.count ? right[j].location->id : UINT32_MAX;
        if (first == second && left[i].value == right[j].value)
            TT_PUSH(state.solver->arena, state.joined.bindings, left[i]);
        else
            join_binding(&state, first < second ? left[i].location : right[j].location);
        i += first <= second;
        j += second <= first;
    }
    join_operands(&state);
    size_t merged = state.joined.facts.count;
    TT_EACH (fact, state.left->facts) {
        tt_range range = hull(fact->range, tt_range_of(state.right, fact->term));
        bool renewed = false;
        for (size_t i = 0; i < merged; i++)
            renewed |= state.joined.facts.items[i].term == fact->term;
        if (state.widens && !same_range(range, fact->range))
            range = (tt_range){.low = INT64_MIN, .high = INT64_MAX, .not_zero = range.not_zero};
        if (!renewed && !(fact->term->op >= TT_OP_EQUAL && range.low != range.high && !range.not_zero))
            add_fact(&state, fact->term, range);
    }
    return state.joined;
}

void tt_join(tt_solver *solver, tt_store *into, const tt_store *other, const void *point)
{
    tt_vertex *vertex = tt_add_vertex(solver, into->vertex);
    tt_add_edge(solver, other->vertex, vertex);
    *into = joined((joining){.solver = solver, .left = into, .right = other, .point = point});
    into->vertex = vertex;
}

/* The store of the set that is most like this one, among those whose distance is below the limit, or NULL. */
static tt_store *nearest(const tt_solver *solver, const tt_stores *set, const tt_store *store, uint32_t block,
                         size_t limit)
{
    tt_store *found = NULL;
    for (size_t i = set->count; i-- && limit;) {
        size_t apart = distance(solver, set->items[i], store, block, limit);
        found = apart < limit ? set->items[i] : found;
        limit = apart < limit ? apart : limit;
    }
    return found;
}

void tt_gather(tt_solver *solver, tt_stores *set, tt_store *store, const void *point, uint32_t block)
{
    tt_store *similar = nearest(solver, set, store, block, set->count >= TT_BUDGET_STATES ? SIZE_MAX : 1);
    if (similar)
        tt_join(solver, similar, store, point);
    else
        TT_PUSH(solver->arena, *set, store);
}

static bool knows_as_much(const tt_store *store, const tt_store *other)
{
    if (store->bindings.count != other->bindings.count || store->operands.count != other->operands.count)
        return false;
    TT_EACH (binding, other->bindings)
        if (tt_bound(store, binding->location) != binding->value)
            return false;
    TT_EACH (fact, other->facts)
        if (!same_range(tt_range_of(store, fact->term), fact->range))
            return false;
    return true;
}

/* False when a join would surely give `known` another location or another value. */
static bool may_cover(const tt_store *known, const tt_store *store)
{
    TT_EACH (binding, store->bindings) {
        const tt_term *value = tt_bound(known, binding->location);
        if (!value || (value != binding->value && value->kind != TT_TERM_MERGED && value->kind != TT_TERM_CONSTANT &&
                       value->kind != TT_TERM_UNKNOWN && tt_term_source(binding->value) != binding->location))
            return false;
    }
    return true;
}

tt_store *tt_widen(tt_solver *solver, const tt_block *head, tt_store *store, bool again)
{
    tt_stores *seen = &solver->seen[head->index];
    joining state = {.solver = solver, .right = store, .point = head, .widens = true};
    TT_EACH (each, *seen) {
        if (!may_cover(*each, store))
            continue;
        state.left = *each;
        tt_store both = joined(state);
        if (knows_as_much(&both, *each)) {
            tt_add_edge(solver, store->vertex, (*each)->vertex);
            return NULL;
        }
    }
    tt_store *similar =
        again || seen->count >= TT_BUDGET_STATES ? nearest(solver, seen, store, head->index, SIZE_MAX) : NULL;
    tt_vertex *vertex = tt_add_vertex(solver, store->vertex);
    state.left = similar;
    if (similar)
        *store = joined(state);
    store->vertex = vertex;
    /* What was widened gives way, or it would be widened again and again. */
    if (similar)
        *similar = *tt_store_copy(solver->arena, store);
    else
        TT_PUSH(solver->arena, *seen, tt_store_copy(solver->arena, store));
    return store;
}
