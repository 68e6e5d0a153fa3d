/* The fixes of a visit that is one too many, and of gc-null-visit. */
#include "gc.h"
#include "internal.h"

/* The `return` whose whole value the node is, or NULL. */
static const tt_statement *returning(const tt_node *node)
{
    return tt_node_is(node->parent, TT_NODE_RETURN, TT_OP_NONE) && !node->parent->place.macro ? node->statement : NULL;
}

/* Whether the call also visits what the object owns, for this class or for another that runs it. */
static bool visits_owned(tt_fixer *fixer, const tt_diagnostic *diagnostic)
{
    const tt_node *node = diagnostic->node;
    tt_classes runners = tt_classes_running(fixer, node->body->function);
    TT_EACH (cls, runners) {
        if (diagnostic->variant >= TT_UNOWNED_TYPE && (*cls)->kind != diagnostic->owner->kind &&
            !tt_class_derives(*cls, diagnostic->owner))
            return true;
        tt_events events = tt_slot_events(fixer, *cls, TT_SLOT_TRAVERSE);
        TT_EACH (event, events) {
            tt_events below = (*event)->node == node ? tt_with_callees(fixer, *event) : (tt_events){0};
            TT_EACH (each, below) {
                const tt_member *member = tt_handled_member(*cls, *each, TT_SLOT_TRAVERSE);
                if (member && tt_facts_of_member(fixer->check->flow, *cls, member)->ownership == TT_OWNED)
                    return true;
            }
        }
    }
    return false;
}

static bool visits_once(const tt_node *visit, const tt_statement *statement)
{
    TT_EACH (each, visit->body->nodes) {
        const tt_node *node = *each;
        if (node != visit && node->kind == TT_NODE_CALL && tt_statement_within(node->statement, statement) &&
            (node->function ? tt_takes_visitproc(node->function)
                            : tt_calls_visitproc(node) || tt_calls_traverseproc(node)))
            return false;
    }
    return true;
}

static void remove_visit(tt_draft *draft, const tt_node *node, const char *doubt)
{
    const tt_statement *statement = tt_written_statement(node);
    draft->title = "Remove the visit";
    tt_draft_doubt(draft, TT_NOWHERE, doubt);
    if (tt_sole_statement(node) || (statement && statement->place.macro && visits_once(node, statement)))
        tt_take_out(draft, node->body, statement);
    else if (node->kind == TT_NODE_CALL && node->parent && !node->place.macro)
        tt_draft_replace(draft, node->extent, "0");
    else
        tt_draft_decline(draft, TT_NOWHERE, "the visit is written by a macro");
}

void tt_fix_unowned_visit(tt_draft *draft, const tt_diagnostic *diagnostic)
{
    if (diagnostic->variant == TT_UNOWNED_ALIAS)
        tt_draft_decline(draft, TT_NOWHERE, "the visit is still needed when the two differ");
    else if (visits_owned(draft->fixer, diagnostic))
        tt_draft_decline(draft, TT_NOWHERE, "the same code also visits what is owned");
    remove_visit(draft, diagnostic->node,
                 diagnostic->variant == TT_UNOWNED_BORROWED ? "the member may be meant to own its reference"
                                                            : "a subtype may rely on this visit");
}

void tt_fix_duplicate_visit(tt_draft *draft, const tt_diagnostic *diagnostic)
{
    if (diagnostic->related)
        remove_visit(draft, diagnostic->related, "one of the visits may be meant for another member");
    else
        tt_draft_decline(draft, TT_NOWHERE, "other paths or other callers may need each of the visits");
}

void tt_fix_weaklist_visit(tt_draft *draft, const tt_diagnostic *diagnostic)
{
    const tt_node *node = diagnostic->node;
    if (node->function && node->operands.count > 3)
        tt_draft_decline(draft, TT_NOWHERE, "the same call may also visit what is owned");
    remove_visit(draft, node, "the visit may be meant for another member");
}

void tt_fix_null_visit(tt_draft *draft, const tt_diagnostic *diagnostic)
{
    tt_arena *arena = draft->fixer->arena;
    const tt_node *call = diagnostic->node;
    tt_span name = tt_calls_visitproc(call) && call->target->variable ? call->target->place.spelled : TT_NOWHERE;
    const char *object = tt_argument_text(draft, name, 0);
    const tt_node *operand = tt_operand(call, 0);
    if (draft->obstacle)
        return;
    if (call->target->place.macro)
        tt_draft_doubt(draft, name, "the macro then evaluates its argument twice");
    TT_EACH (node, call->body->nodes)
        if (tt_span_within((*node)->place.spelled, operand->extent) &&
            ((*node)->kind == TT_NODE_CALL || tt_written(*node)))
            tt_draft_doubt(draft, TT_NOWHERE, "the argument is then evaluated twice");
    bool usual = !call->target->place.macro && tt_equal(tt_span_text(draft, name), "visit") &&
                 tt_equal(tt_argument_text(draft, name, 1), "arg") &&
                 tt_type_is(call->body->function->type->target, TT_TYPE_INTEGER);
    const char *code =
        tt_format(arena, "Py_VISIT(%s);", operand->extent.file ? tt_span_text(draft, operand->extent) : object);
    draft->title = "Use 'Py_VISIT'";
    if (usual && returning(call)) {
        tt_put_instead(draft, returning(call), tt_format(arena, "%s\nreturn 0;", code));
    } else if (usual && tt_sole_statement(call)) {
        tt_put_instead(draft, tt_sole_statement(call), code);
    } else {
        bool bare = returning(call) ||
                    (call->parent && (call->parent->kind == TT_NODE_DECLARE || call->parent->op == TT_OP_ASSIGN));
        draft->title = "Test the member for NULL";
        tt_span span = tt_call_span(tt_draft_text(draft, name), name);
        tt_draft_replace(draft, span,
                         tt_format(arena, bare ? "%s ? %s : 0" : "(%s ? %s : 0)", object, tt_span_text(draft, span)));
    }
}
