/* Small questions about the IR. */
#include "traverse_tidy/ir.h"

#include "traverse_tidy/hash.h"

#include <stdlib.h>
#include <string.h>

enum { DEEPEST_COMPARISON = 32 };

/* NOLINTNEXTLINE(misc-no-recursion): bounded by DEEPEST_COMPARISON */
static bool same_within(const tt_node *left, const tt_node *right, int depth)
{
    if (!left || !right || !depth)
        return false;
    if (left->flags & right->flags & TT_NODE_KNOWN)
        return left->value == right->value;
    if (left->kind != right->kind || left->kind == TT_NODE_CALL || left->kind == TT_NODE_OTHER ||
        left->variable != right->variable || left->field != right->field || left->function != right->function ||
        left->op != right->op || !tt_equal(left->text, right->text) || left->operands.count != right->operands.count)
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

const tt_node *tt_written(const tt_node *node)
{
    if (node->kind == TT_NODE_DECLARE)
        return node;
    bool writes = node->kind == TT_NODE_ASSIGN || node->op == TT_OP_INCREMENT || node->op == TT_OP_DECREMENT;
    return writes ? tt_operand(node, 0) : NULL;
}

bool tt_assigned_values(tt_nodes *values, tt_arena *arena, const tt_node *use)
{
    *values = (tt_nodes){0};
    TT_EACH (each, use->body->nodes) {
        tt_node *node = *each;
        if (node->variable != use->variable)
            continue;
        tt_node *store = node->kind == TT_NODE_DECLARE ? node : node->parent;
        if (store && tt_written(store) == node) {
            tt_node *value = store == node || store->kind == TT_NODE_ASSIGN ? tt_operand(store, store != node) : store;
            if (value)
                TT_PUSH(arena, *values, value);
        } else if (store && !(node->flags & TT_NODE_LOADED) && !tt_type_is(node->type, TT_TYPE_ARRAY)) {
            return false;
        }
    }
    return true;
}

const tt_type *tt_converted_type(const tt_node *node)
{
    if (!node)
        return NULL;
    return node->casts.count ? node->casts.items[node->casts.count - 1].type : node->type;
}

bool tt_is_callable(const tt_node *node)
{
    return node && tt_type_has(node->type, TT_TYPE_CALLABLE);
}

bool tt_calls_visitproc(const tt_node *node)
{
    return node && tt_is_visitproc(tt_converted_type(node->target));
}

bool tt_calls_traverseproc(const tt_node *node)
{
    return node && tt_is_traverseproc(tt_converted_type(node->target));
}

bool tt_takes_visitproc(const tt_function *function)
{
    TT_EACH (parameter, function->type->parameters)
        if (tt_is_visitproc(*parameter))
            return true;
    return false;
}

const tt_type *tt_parameter_type(const tt_node *call, size_t position)
{
    const tt_type *type = call->function ? call->function->type : tt_innermost_type(tt_converted_type(call->target));
    size_t first = call->function && call->function->flags & TT_FUNCTION_METHOD;
    bool listed = type && position >= first && position - first < type->parameters.count;
    return listed ? type->parameters.items[position - first] : NULL;
}

void tt_body_link(tt_body *body)
{
    TT_EACH (node, body->nodes) {
        TT_EACH (operand, (*node)->operands)
            if (*operand && !((*node)->flags & TT_NODE_CLEANUP))
                (*operand)->parent = *node;
        if ((*node)->target)
            (*node)->target->parent = *node;
    }
}

tt_node *tt_aggregate_field(const tt_node *aggregate, const char *field)
{
    if (!tt_node_is(aggregate, TT_NODE_AGGREGATE, TT_OP_NONE))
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
    return tt_format(arena, "%d%d\n%s\n%s", need->kind, need->shallow, need->name, need->key ? need->key : "");
}

tt_need tt_need_copy(tt_arena *arena, const tt_need *need)
{
    return (tt_need){.kind = need->kind,
                     .name = tt_strdup(arena, need->name),
                     .key = need->key ? tt_strdup(arena, need->key) : NULL,
                     .shallow = need->shallow};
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
