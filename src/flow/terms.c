/* Symbolic values and access paths: one object for each, in its simplest form. */
#include "internal.h"

#include <string.h>

static uint32_t depth_below(const tt_term *term)
{
    uint32_t base = term->base ? term->base->depth : 0;
    return term->index && term->index->depth > base ? term->index->depth : base;
}

static const tt_term *outermost(const tt_term *location)
{
    while (tt_enclosing(location))
        location = location->base;
    return location;
}

static const tt_term *origin_of(const tt_term *term)
{
    bool derived = term->kind >= TT_TERM_CONTENT && term->kind != TT_TERM_VARIABLE && term->kind != TT_TERM_TEMPORARY;
    if (!derived || !term->base)
        return term;
    return term->base->kind == TT_TERM_CONSTANT && term->index ? term->index->origin : term->base->origin;
}

/* Of a path that is too long, only the start is kept. */
static tt_term shortened(tt_term term)
{
    const tt_term *start = term.base;
    while (start && (start->depth > TT_BUDGET_TERM_DEPTH / 2 || start->vague))
        start = start->base;
    return (tt_term){.kind = TT_TERM_UNKNOWN, .base = start};
}

static const tt_term *fill(tt_flow *flow, tt_term_record *record, tt_term term)
{
    term.id = ++flow->term_count;
    term.depth = depth_below(&term) + 1;
    record->term = term;
    record->term.origin = origin_of(&record->term);
    record->term.vague = term.kind == TT_TERM_UNKNOWN || (record->term.origin != &record->term &&
                                                          (term.base->vague || (term.index && term.index->vague)));
    const tt_term *whole = tt_is_location(&term) ? outermost(&record->term) : NULL;
    record->is_local = tt_term_is(whole, TT_TERM_TEMPORARY) ||
                       (tt_term_is(whole, TT_TERM_VARIABLE) && !(whole->variable->flags & TT_VARIABLE_STATIC));
    return &record->term;
}

const tt_term *tt_intern(tt_flow *flow, tt_term term)
{
    if (depth_below(&term) >= TT_BUDGET_TERM_DEPTH && !tt_is_location(&term) && term.kind != TT_TERM_ADDRESS)
        term = shortened(term);
    if (term.kind == TT_TERM_CONTENT && !term.number) { /* The most frequent kind needs no table. */
        const tt_term **content = &tt_record_of_term(term.base)->content;
        return *content = *content ? *content : fill(flow, TT_NEW(flow->arena, tt_term_record), term);
    }
    const uint64_t key[] = {term.kind | (uint64_t)term.op << 8,
                            (uint64_t)term.number,
                            (uintptr_t)term.base,
                            (uintptr_t)term.index,
                            (uintptr_t)term.node ^ (uintptr_t)term.variable ^ (uintptr_t)term.field,
                            (uintptr_t)term.name ^ (uintptr_t)term.owner ^ (uintptr_t)term.identity};
    tt_term_record *record = tt_map_object(flow->arena, &flow->terms, key, sizeof key, sizeof *record);
    return record->term.id ? &record->term : fill(flow, record, term);
}

/* The first thing that was seen under a key. */
static const void *canonical(tt_flow *flow, const char *key, const void *thing)
{
    void **first = tt_map_slot(flow->arena, &flow->names, key, strlen(key));
    if (!*first)
        *first = (void *)thing;
    return *first;
}

const char *tt_intern_name(tt_flow *flow, const char *name)
{
    return canonical(flow, name, name);
}

const tt_term *tt_constant(tt_flow *flow, int64_t number)
{
    return tt_intern(flow, (tt_term){.kind = TT_TERM_CONSTANT, .number = number});
}

const tt_term *tt_variable_location(tt_flow *flow, const tt_variable *variable)
{
    if (variable->flags & TT_VARIABLE_EXTERNAL) {
        const tt_variable **same = tt_kept(flow, &flow->fields, variable, sizeof *same);
        if (!*same)
            *same = canonical(flow, tt_format(flow->arena, "=%s", variable->key), variable);
        variable = *same;
    }
    return tt_intern(flow, (tt_term){.kind = TT_TERM_VARIABLE, .variable = variable});
}

const tt_term *tt_temporary(tt_flow *flow, const tt_node *node)
{
    return tt_intern(flow, (tt_term){.kind = TT_TERM_TEMPORARY, .node = node});
}

/* Whether a field is its record under another name, so that casts between the two change no path. */
static bool is_no_step(tt_flow *flow, const tt_field *field)
{
    if (field->offset || field->flags & TT_FIELD_VIRTUAL)
        return false;
    return field->flags & TT_FIELD_BASE || tt_is_object_record(field->type->record) ||
           tt_list_has(TT_LIST_WRAPPED_POINTERS, tt_field_name(flow->arena, field));
}

const tt_term *tt_member_location(tt_flow *flow, const tt_term *location, const tt_field *field)
{
    struct {
        const tt_field *same;
        bool skipped;
    } *known = tt_kept(flow, &flow->fields, field, sizeof *known);
    if (!known->same) {
        known->same = canonical(flow, field->key, field);
        known->skipped = is_no_step(flow, field);
    }
    return known->skipped ? location
                          : tt_intern(flow, (tt_term){.kind = TT_TERM_MEMBER, .base = location, .field = known->same});
}

const tt_term *tt_element(tt_flow *flow, const tt_term *base, const tt_term *index)
{
    if (base->kind == TT_TERM_ADDRESS && tt_term_is_zero(index))
        return base->base;
    if (base->kind == TT_TERM_ADDRESS && base->base->kind == TT_TERM_ELEMENT) {
        index = tt_operation(flow, TT_OP_ADD, base->base->index, index, NULL);
        base = base->base->base;
    }
    return tt_intern(flow, (tt_term){.kind = TT_TERM_ELEMENT, .base = base, .index = index});
}

const tt_term *tt_pointee(tt_flow *flow, const tt_term *pointer)
{
    return tt_element(flow, pointer, flow->zero);
}

const tt_term *tt_address(tt_flow *flow, const tt_term *location)
{
    if (location->kind == TT_TERM_ELEMENT && !tt_is_location(location->base) && tt_term_is_zero(location->index))
        return location->base;
    return tt_intern(flow, (tt_term){.kind = TT_TERM_ADDRESS, .base = location});
}

const tt_term *tt_content(tt_flow *flow, const tt_term *location)
{
    return tt_intern(flow, (tt_term){.kind = TT_TERM_CONTENT, .base = location});
}

const tt_term *tt_function_term(tt_flow *flow, const tt_node *named)
{
    return tt_intern(flow, (tt_term){.kind = TT_TERM_FUNCTION, .node = named});
}

bool tt_is_location(const tt_term *term)
{
    return term->kind >= TT_TERM_VARIABLE;
}

const tt_term *tt_enclosing(const tt_term *location)
{
    return location->base && tt_is_location(location->base) ? location->base : NULL;
}

bool tt_is_shared(const tt_term *origin)
{
    return origin->kind == TT_TERM_VARIABLE &&
           (origin->variable->flags & TT_VARIABLE_STATIC || tt_record_of_term(origin)->captured);
}

bool tt_is_status(const tt_term *term) /* NOLINT(misc-no-recursion): as deep as a term */
{
    if (tt_term_is(term, TT_TERM_OPERATION))
        return tt_is_status(term->base) || tt_is_status(term->index);
    return tt_term_is(term, TT_TERM_STATUS) || (tt_term_is(term, TT_TERM_MERGED) && term->number & TT_MERGED_STATUS);
}

bool tt_term_is_zero(const tt_term *term)
{
    return tt_term_is(term, TT_TERM_CONSTANT) && !term->number;
}

bool tt_term_derives(const tt_term *term, const tt_term *ancestor)
{
    while (term && term != ancestor)
        term = term->base;
    return term != NULL;
}

bool tt_term_mentions(const tt_term *term, const tt_term *part) /* NOLINT(misc-no-recursion): as deep as a term */
{
    for (; term && part && term->id >= part->id; term = term->base)
        if (term == part || (term->kind != TT_TERM_MERGED && tt_term_mentions(term->index, part)))
            return true;
    return false;
}

const tt_term *tt_term_source(const tt_term *value)
{
    return tt_term_is(value, TT_TERM_CONTENT) ? value->base : NULL;
}

const tt_term *tt_term_pointer(const tt_term *location)
{
    return location ? outermost(location)->base : NULL;
}

const tt_term *tt_term_whole(const tt_term *location)
{
    return location->kind == TT_TERM_ELEMENT ? location->base : location;
}

bool tt_term_is_local(const tt_term *location)
{
    return location && tt_record_of_term(location)->is_local;
}

const tt_field *tt_term_field(const tt_term *term)
{
    while (tt_term_is(term, TT_TERM_CONTENT) || tt_term_is(term, TT_TERM_ELEMENT))
        term = term->base;
    return tt_term_is(term, TT_TERM_MEMBER) ? term->field : NULL;
}

bool tt_term_passes(const tt_term *term, const tt_field *field)
{
    for (; term && field; term = term->base)
        if (term->kind == TT_TERM_MEMBER && tt_equal(term->field->key, field->key))
            return true;
    return false;
}

bool tt_term_is_own_type(const tt_term *term)
{
    return tt_term_is(term, TT_TERM_TYPE) && term->base->kind == TT_TERM_SELF;
}
