/* Reads and writes memory. A location without a binding holds its part of what the nearest enclosing location is bound
 * to, or else what it held at the start. */
#include "internal.h"

#include <string.h>

/* In the `number` of a TT_TERM_CONTENT that stands for a record with all the bindings of its parts. */
enum { WITH_PARTS = 1 };

#define COPY(arena, to, from)                                                      \
    do {                                                                           \
        (to).count = (from).count;                                                 \
        (to).capacity = (from).count + 2;                                          \
        (to).items = tt_alloc(arena, (to).capacity * sizeof *(to).items);          \
        if ((from).count)                                                          \
            memcpy((to).items, (from).items, (from).count * sizeof *(from).items); \
    } while (0)

tt_store *tt_store_copy(tt_arena *arena, const tt_store *store)
{
    tt_store *copy = TT_NEW(arena, tt_store);
    COPY(arena, copy->bindings, store->bindings);
    COPY(arena, copy->facts, store->facts);
    COPY(arena, copy->operands, store->operands);
    copy->vertex = store->vertex;
    return copy;
}

/* The first binding whose location does not come before this one. */
static size_t position_of(const tt_store *store, const tt_term *location)
{
    size_t low = 0;
    for (size_t high = store->bindings.count; low < high;) {
        size_t middle = low + ((high - low) / 2);
        if (store->bindings.items[middle].location->id < location->id)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const tt_term *tt_bound(const tt_store *store, const tt_term *location)
{
    size_t at = position_of(store, location);
    bool found = at < store->bindings.count && store->bindings.items[at].location == location;
    return found ? store->bindings.items[at].value : NULL;
}

void tt_bind(tt_solver *solver, tt_store *store, const tt_term *location, const tt_term *value)
{
    size_t at = position_of(store, location);
    if (!tt_bound(store, location)) {
        TT_PUSH(solver->arena, store->bindings, (tt_binding){0});
        memmove(&store->bindings.items[at + 1], &store->bindings.items[at],
                (store->bindings.count - at - 1) * sizeof(tt_binding));
    }
    store->bindings.items[at] = (tt_binding){location, value};
}

static bool lies_in(const tt_term *location, const tt_term *whole)
{
    while (location && location != whole)
        location = tt_enclosing(location);
    return location != NULL;
}

/* The part of `to` that lies where `location` does in `from`. */
/* NOLINTNEXTLINE(misc-no-recursion): as deep as a term */
static const tt_term *rebased(tt_flow *flow, const tt_term *location, const tt_term *from, const tt_term *to)
{
    if (location == from)
        return to;
    tt_term part = *location;
    part.base = rebased(flow, location->base, from, to);
    return tt_intern(flow, part);
}

static bool has_open_index(const tt_term *location)
{
    return location->kind == TT_TERM_ELEMENT && location->index->kind != TT_TERM_CONSTANT;
}

static const tt_term *read_part(tt_flow *flow, const tt_term *location, const tt_term *whole, const tt_term *value)
{
    /* Python fills an object's header, however its memory was zeroed. */
    if (tt_term_is_zero(value))
        return location->field && location->field->origin == TT_FROM_PYTHON && !tt_term_is_local(location)
                   ? tt_content(flow, location)
                   : value;
    const tt_term *source = value->kind == TT_TERM_CONTENT ? value->base : tt_pointee(flow, value);
    return tt_content(flow, rebased(flow, location, whole, source));
}

const tt_term *tt_read(tt_solver *solver, const tt_store *store, const tt_term *location)
{
    tt_flow *flow = solver->flow;
    bool open = false;
    for (const tt_term *whole = location; whole; whole = tt_enclosing(whole)) {
        const tt_term *value = tt_bound(store, whole);
        if (value && whole == location)
            return value;
        if (value && !open)
            return read_part(flow, location, whole, value);
        open |= has_open_index(whole);
    }
    if (open && tt_term_is_local(location))
        return flow->unknown;
    const tt_term *constant = open ? NULL : tt_read_constant(flow, location);
    return constant ? constant : tt_content(flow, location);
}

const tt_term *tt_read_whole(tt_solver *solver, const tt_store *store, const tt_term *location)
{
    TT_EACH (binding, store->bindings)
        if (binding->location != location && lies_in(binding->location, location))
            return tt_intern(solver->flow, (tt_term){.kind = TT_TERM_CONTENT, .number = WITH_PARTS, .base = location});
    return tt_read(solver, store, location);
}

/* Whether two different locations may be the same memory. */
static bool may_alias(const tt_term *left, const tt_term *right)
{
    if (left == right || left->kind != right->kind || left->field != right->field || !left->base)
        return false;
    if (tt_term_pointer(left) != tt_term_pointer(right))
        return left->kind == TT_TERM_MEMBER && !tt_term_is_local(left) && !tt_term_is_local(right);
    bool open = false;
    for (; left != right; left = left->base, right = right->base) {
        if (left->kind != right->kind || left->field != right->field || !left->base)
            return false;
        open |= has_open_index(left) || has_open_index(right);
    }
    return open;
}

static bool reads_alias(const tt_term *term, const tt_term *location) /* NOLINT(misc-no-recursion): as deep as a term */
{
    if (tt_term_is(term, TT_TERM_OPERATION))
        return reads_alias(term->base, location) || reads_alias(term->index, location);
    return tt_term_is(term, TT_TERM_CONTENT) && may_alias(term->base, location);
}

/* Some value that the location has come to hold. */
static const tt_term *changed_value(tt_flow *flow, const tt_term *location, const void *cause)
{
    return tt_intern(flow, (tt_term){.kind = TT_TERM_MERGED,
                                     .base = tt_term_is_local(location) ? NULL : tt_content(flow, location),
                                     .index = location,
                                     .identity = cause});
}

/* Whether a part of the record that has the union lies in another of the union's members. */
static bool shares_storage(const tt_term *location, const tt_term *member)
{
    while (location && location->base != member->base)
        location = tt_enclosing(location);
    return location && location != member && location->field && location->field->flags & TT_FIELD_SHARED;
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as a term */
static void overwrite_unions(tt_solver *solver, tt_store *store, const tt_term *location, const tt_term *member)
{
    if (member->field && member->field->flags & TT_FIELD_SHARED) {
        TT_EACH (binding, store->bindings)
            if (shares_storage(binding->location, member) || binding->location == member->base)
                binding->value = changed_value(solver->flow, binding->location, location);
        TT_KEEP(fact, store->facts, !shares_storage(tt_term_source(tt_tested(fact->term)), member));
    }
    if (tt_enclosing(member))
        overwrite_unions(solver, store, location, tt_enclosing(member));
}

static void write_one(tt_solver *solver, tt_store *store, const tt_term *location, const tt_term *value)
{
    overwrite_unions(solver, store, location, location);
    TT_KEEP(binding, store->bindings, binding->location == location || !lies_in(binding->location, location));
    if (location->base) {
        TT_EACH (binding, store->bindings)
            if (may_alias(binding->location, location))
                binding->value = changed_value(solver->flow, binding->location, location);
        TT_KEEP(fact, store->facts, !reads_alias(fact->term, location));
    }
    /* The zeroes around an element that is not known are no longer to be trusted. */
    bool open = false;
    for (const tt_term *whole = location; whole; whole = tt_enclosing(whole)) {
        if (open && tt_bound(store, whole))
            tt_bind(solver, store, whole, changed_value(solver->flow, whole, location));
        open |= has_open_index(whole);
    }
    if (!location->vague)
        tt_bind(solver, store, location, value);
}

void tt_write(tt_solver *solver, tt_store *store, const tt_term *location, const tt_term *value)
{
    if (value->kind != TT_TERM_CONTENT || value->number != WITH_PARTS) {
        write_one(solver, store, location, value);
        return;
    }
    const tt_store *before = tt_store_copy(solver->arena, store);
    write_one(solver, store, location, tt_read(solver, before, value->base));
    TT_EACH (binding, before->bindings)
        if (!location->vague && binding->location != value->base && lies_in(binding->location, value->base))
            tt_bind(solver, store, rebased(solver->flow, binding->location, value->base, location), binding->value);
}

uint64_t tt_mark_reachable(tt_flow *flow, const tt_store *store, const tt_terms *values, bool shared)
{
    uint64_t mark = ++flow->searches;
    TT_EACH (value, *values)
        if (*value)
            tt_record_of_term((*value)->origin)->mark = mark;
    for (bool grew = true; grew;) {
        grew = false;
        TT_EACH (binding, store->bindings) {
            if (shared && tt_is_shared(binding->location->origin))
                tt_record_of_term(binding->location->origin)->mark = mark;
            if (tt_is_marked(binding->location, mark) && !tt_is_marked(binding->value, mark)) {
                tt_record_of_term(binding->value->origin)->mark = mark;
                grew = true;
            }
        }
    }
    return mark;
}

static bool is_static(const tt_term *term)
{
    return term->origin->kind == TT_TERM_VARIABLE && term->origin->variable->flags & TT_VARIABLE_STATIC;
}

/* Whether a fact is about memory at or behind `target`, and not about the pointer to it. */
static bool is_behind(const tt_term *term, const tt_term *target)
{
    return target ? term != target && tt_term_mentions(term, target) : is_static(term);
}

void tt_clobber(tt_solver *solver, tt_store *store, const tt_term *pointer, const tt_node *call)
{
    tt_flow *flow = solver->flow;
    tt_terms work = {0};
    TT_PUSH(solver->arena, work, pointer);
    solver->context->summary->clobbers = true;
    for (size_t i = 0; i < work.count; i++) {
        const tt_term *target = work.items[i] ? tt_pointee(flow, work.items[i]) : NULL;
        if (tt_term_is(target, TT_TERM_ELEMENT) && tt_enclosing(target))
            target = target->base;
        TT_KEEP(fact, store->facts, !is_behind(fact->term, target));
        if (target && tt_term_is_local(target) && !tt_bound(store, target))
            tt_bind(solver, store, target, flow->unknown);
        TT_EACH (binding, store->bindings) {
            if (binding->location != target && !is_behind(binding->location, target))
                continue;
            if (binding->value->kind == TT_TERM_ADDRESS)
                TT_PUSH(solver->arena, work, binding->value);
            binding->value = changed_value(flow, binding->location, call);
        }
    }
}
