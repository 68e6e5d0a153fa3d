/* Small questions about the IR. */
#include "traverse_tidy/ir.h"

#include "traverse_tidy/hash.h"

#include <stdlib.h>
#include <string.h>

enum { DEEPEST_COMPARISON = 32 };

tt_node *tt_operand(const tt_node *node, size_t index)
{
    return node && index < node->operands.count ? node->operands.items[index] : NULL;
}

/* NOLINTNEXTLINE(misc-no-recursion): bounded by DEEPEST_COMPARISON */
static bool same_within(const tt_node *left, const tt_node *right, int depth)
{
    if (!left || !right || !depth)
        return false;
    if (left->flags & right->flags & TT_NODE_KNOWN)
        return left->value == right->value;
    if (left->kind != right->kind || left->kind == TT_NODE_CALL || left->kind == TT_NODE_OTHER ||
        left->variable != right->variable || left->field != right->field || left->function != right->function ||
        !tt_equal(left->text, right->text) || left->operands.count != right->operands.count)
        return false;
    for (size_t i = 0; i < left->operands.count; i++)
        if (!same_within(left->operands.items[i], right->operands.items[i], depth - 1))
            return false;
    return true;
}

bool tt_node_same(const tt_node *left, const tt_node *right)
{
    return same_within(left, right, DEEPEST_COMPARISON);
}

tt_node *tt_aggregate_field(const tt_node *aggregate, const char *field)
{
    if (!tt_node_is(aggregate, TT_NODE_AGGREGATE, NULL))
        return NULL;
    TT_EACH (entry, aggregate->operands)
        if (*entry && (*entry)->field && tt_equal((*entry)->field->name, field))
            return tt_operand(*entry, 0);
    return NULL;
}

tt_span tt_place_span(tt_place place)
{
    while (place.macro)
        place = place.macro->place;
    return place.spelled;
}

int tt_parameter_index(const tt_variable *variable)
{
    const tt_body *body = variable->function ? variable->function->body : NULL;
    for (size_t i = 0; body && i < body->parameters.count; i++)
        if (body->parameters.items[i] == variable)
            return (int)i;
    return -1;
}

/* Two names with one hash cost a needless parse, no more. */
uint32_t tt_name_hash(const char *name)
{
    return (uint32_t)tt_hash(name, strlen(name));
}

const char *tt_need_text(tt_arena *arena, const tt_need *need)
{
    return tt_format(arena, "%d\n%s\n%s", need->kind, need->name, need->key ? need->key : "");
}

tt_need tt_need_copy(tt_arena *arena, const tt_need *need)
{
    return (tt_need){need->kind, tt_strdup(arena, need->name), need->key ? tt_strdup(arena, need->key) : NULL};
}

static int compare_hashes(const void *left, const void *right)
{
    return (*(const uint32_t *)left > *(const uint32_t *)right) - (*(const uint32_t *)left < *(const uint32_t *)right);
}

void tt_hashes_sort(tt_hashes *hashes)
{
    TT_SORT_UNIQUE(*hashes, compare_hashes);
}

bool tt_hashes_have(const tt_hashes *hashes, uint32_t hash)
{
    return hashes->count && bsearch(&hash, hashes->items, hashes->count, sizeof hash, compare_hashes);
}
