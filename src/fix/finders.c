/* Replaces `nb::find` of what is already an object with that object's own pointer. */
#include "internal.h"

bool tt_is_lvalue(const tt_node *node)
{
    while (tt_node_is(node, TT_NODE_FIELD, TT_OP_NONE) && !(node->flags & TT_NODE_ARROW))
        node = tt_operand(node, 0);
    return node && node->flags & TT_NODE_LVALUE;
}

static bool is_handle(const tt_record *record, bool or_derived)
{
    while (record && or_derived && record->bases.count && !tt_list_has(TT_LIST_HANDLE_RECORDS, record->name))
        record = record->bases.items[0]->type->record;
    return record && tt_list_has(TT_LIST_HANDLE_RECORDS, record->name);
}

bool tt_finds_object(const tt_node *call)
{
    const tt_node *object = tt_operand(call, 0);
    return tt_list_has(TT_LIST_OBJECT_FINDERS, call->function->name) && tt_is_lvalue(object) &&
           is_handle(object->type->record, true);
}

tt_repair *tt_repair_finder(tt_fixer *fixer, const tt_node *call)
{
    const tt_node *user = call->parent;
    const tt_node *object = tt_operand(call, 0);
    bool asks = user && user->function && tt_list_has(TT_LIST_HANDLE_METHODS, user->function->name);
    if (!asks && !(tt_node_is(user, TT_NODE_DECLARE, TT_OP_NONE) && is_handle(user->variable->type->record, false)))
        return NULL;
    tt_repair *repair = tt_repair_new(fixer, call->place.spelled, "Use the object's own pointer");
    bool written = !call->place.macro && tt_span_within(object->extent, call->extent);
    if (!tt_draft_text(&repair->draft, written ? call->extent : (tt_span){0}))
        return repair;
    bool wrapped = object->kind == TT_NODE_UNARY || object->kind == TT_NODE_CHOICE;
    const tt_source *source = tt_sources_get(fixer->sources, call->extent.file);
    tt_draft_replace(&repair->draft, call->extent,
                     tt_format(fixer->arena, wrapped ? "(%.*s)%s" : "%.*s%s",
                               (int)(object->extent.end - object->extent.begin), source->text + object->extent.begin,
                               asks ? "" : ".ptr()"));
    return repair;
}
