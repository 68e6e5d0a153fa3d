/* The fixes of gc-unsafe-clear: tp_clear empties before it releases. */
#include "gc.h"

#include <string.h>

/* The statement after this one, if it only sets the same thing to NULL. */
static const tt_statement *emptying_after(tt_draft *draft, const tt_body *body, const tt_statement *statement,
                                          const char *released)
{
    const tt_statement *next = tt_next_statement(body, statement);
    TT_EACH (node, body->nodes) {
        const tt_node *value = tt_node_is(*node, TT_NODE_ASSIGN, TT_OP_ASSIGN) ? tt_operand(*node, 1) : NULL;
        if (value && next && (*node)->statement == next && !(*node)->parent && value->flags & TT_NODE_KNOWN &&
            !value->value && tt_operand(*node, 0)->extent.file &&
            tt_equal(tt_span_text(draft, tt_operand(*node, 0)->extent), released))
            return next;
    }
    return NULL;
}

static bool releases_storage(const tt_node *release)
{
    const tt_node *object = tt_operand(release, release->operands.count - 1);
    bool written = false;
    for (size_t i = 0; object && i < object->casts.count; i++)
        written |= object->casts.items[i].written && object->casts.items[i].extent.file &&
                   object->casts.items[i].extent.begin != object->extent.begin &&
                   tt_span_compare(object->casts.items[i].extent, release->extent);
    return object && !written &&
           (object->kind == TT_NODE_FIELD || object->kind == TT_NODE_INDEX || object->op == TT_OP_DEREFERENCE);
}

void tt_release_by_clearing(tt_draft *draft, const tt_node *release)
{
    const tt_statement *statement = tt_sole_statement(release);
    tt_span name = release->kind == TT_NODE_CALL && !release->parent ? tt_local_callee_span(release) : TT_NOWHERE;
    const char *callee = tt_span_text(draft, name);
    draft->title = "Use 'Py_CLEAR'";
    if (statement && tt_equal(callee, "dec_ref")) {
        draft->title = "Empty the wrapper before the release";
        tt_draft_replace(draft, name, "release().dec_ref");
        return;
    }
    if (!tt_list_has(TT_LIST_BARE_RELEASES, callee) || !releases_storage(release)) {
        tt_draft_decline(draft, TT_NOWHERE, "the statement does not release the member itself");
        return;
    }
    tt_draft_replace(draft, name, "Py_CLEAR");
    tt_doubt_left_out(draft, release->body->function, name.end);
    if (!statement) {
        tt_draft_doubt(draft, name, "the macro may go on to use what is then NULL");
        return;
    }
    const char *released = tt_argument_text(draft, name, 0);
    const tt_statement *emptying = emptying_after(draft, release->body, statement, released);
    if (emptying)
        tt_move_out(draft, emptying);
    tt_span rest = {name.file, (emptying ? emptying : statement)->extent.end, release->body->function->extent.end};
    if (strstr(tt_span_text(draft, rest), released) || strstr(released, "++") || strstr(released, "--"))
        tt_draft_doubt(draft, TT_NOWHERE, "the function goes on to use what is then NULL");
}

/* The location as an earlier statement in the same braces spells it when it takes a copy. Else NULL. */
static const char *spell_copied(tt_draft *draft, const tt_event *use, const tt_term *location)
{
    const tt_statement *statement = tt_written_statement(use->node);
    TT_EACH (event, use->context->events) {
        const tt_node *node = (*event)->kind == TT_EVENT_LOAD && (*event)->location == location ? (*event)->node : NULL;
        if (statement && node && node->statement && node->statement->parent == statement->parent &&
            node->statement->index < statement->index && node->extent.file && !node->place.macro &&
            tt_node_same(node, node))
            return tt_span_text(draft, node->extent);
    }
    return NULL;
}

/* The length of the array, unless tp_clear stores into that already. */
static const tt_field *count_to_reset(tt_draft *draft, const tt_class *cls, const tt_field *array)
{
    const tt_field *count = tt_count_field(draft, cls, array);
    tt_events events = tt_slot_events(draft->fixer, cls, TT_SLOT_CLEAR);
    TT_EACH (event, events)
        if ((*event)->kind == TT_EVENT_STORE && (*event)->location->field == count)
            return NULL;
    return count;
}

/* Empties the location in the innermost function that can name it: before the statement if that works on a copy. */
static void empty_location(tt_draft *draft, const tt_diagnostic *diagnostic)
{
    const tt_frame *frame = diagnostic->trace.items[diagnostic->trace.count - 1];
    const tt_term *location = tt_term_source(frame->event->object);
    draft->title = "Empty the pointer";
    for (; frame; frame = frame->caller) {
        const tt_node *node = frame->event->node;
        const tt_statement *statement = tt_written_statement(node);
        tt_draft trial = {.fixer = draft->fixer};
        tt_survey survey;
        const char *target = statement && tt_survey_body(&survey, &trial, diagnostic->owner, TT_SLOT_CLEAR, node->body)
                                 ? tt_spell_location(&survey, location, statement)
                                 : NULL;
        target = target && !trial.obstacle ? target : spell_copied(draft, frame->event, location);
        if (!target)
            continue;
        const tt_field *count = location->field ? count_to_reset(draft, diagnostic->owner, location->field) : NULL;
        bool reads = false;
        TT_EACH (event, frame->event->context->events) {
            tt_events below = (*event)->node && tt_statement_within((*event)->node->statement, statement)
                                  ? tt_with_callees(draft->fixer, *event)
                                  : (tt_events){0};
            TT_EACH (each, below)
                reads |= (*each)->kind == TT_EVENT_LOAD &&
                         ((*each)->location == location || (count && (*each)->location->field == count));
        }
        if (statement->kind != TT_STATEMENT_EXPRESSION && !statement->place.macro)
            break;
        tt_draft_doubt(draft, TT_NOWHERE, "other fields, such as a length, may have to be reset too");
        const char *code = tt_format(draft->fixer->arena, "%s = NULL;", target);
        if (count)
            code = tt_format(draft->fixer->arena, "%s\n%.*s%s = 0;", code,
                             (int)(strlen(target) - strlen(location->field->name)), target, count->name);
        const tt_statement *late = reads ? NULL : emptying_after(draft, node->body, statement, target);
        if (late)
            tt_move_out(draft, late);
        (reads ? tt_put_after : tt_put_before)(draft, statement, code);
        return;
    }
    tt_draft_decline(draft, TT_NOWHERE, "no statement here can empty the pointer");
}

static void release_forgotten(tt_draft *draft, const tt_node *store)
{
    const tt_statement *statement = tt_sole_statement(store);
    draft->title = "Release the member";
    tt_draft_doubt(draft, TT_NOWHERE, "other code may release it");
    if (tt_type_is(store->body->function->type->target, TT_TYPE_POINTER))
        tt_draft_decline(draft, TT_NOWHERE, "this function hands the reference to its caller");
    else if (statement && store->kind == TT_NODE_CALL)
        tt_draft_replace(draft, (tt_span){store->extent.file, store->extent.end, store->extent.end}, ".dec_ref()");
    else if (statement && store->kind == TT_NODE_ASSIGN &&
             tt_node_is(tt_operand(store, 1), TT_NODE_CONSTANT, TT_OP_NONE))
        tt_put_instead(draft, statement,
                       tt_format(draft->fixer->arena, "Py_CLEAR(%s);",
                                 tt_span_text(draft, tt_written_span(tt_operand(store, 0)))));
    else if (statement && store->kind == TT_NODE_ASSIGN)
        tt_put_instead(draft, statement,
                       tt_format(draft->fixer->arena, "Py_XSETREF(%s, %s);",
                                 tt_span_text(draft, tt_written_span(tt_operand(store, 0))),
                                 tt_span_text(draft, tt_written_span(tt_operand(store, 1)))));
    else
        tt_draft_decline(draft, TT_NOWHERE, "the store is not a statement of its own");
}

static const tt_term *dropped_by(const tt_diagnostic *diagnostic)
{
    return diagnostic->trace.count ? diagnostic->trace.items[diagnostic->trace.count - 1]->event->object : NULL;
}

/* The same fault for the memory that the member lies in, or NULL. Its fix mends both. */
static const tt_diagnostic *outer_fault(const tt_check *check, const tt_diagnostic *diagnostic)
{
    TT_EACH (other, check->diagnostics)
        if ((*other)->rule == diagnostic->rule && (*other)->owner == diagnostic->owner && dropped_by(*other) &&
            dropped_by(*other) != dropped_by(diagnostic) && tt_term_derives(dropped_by(diagnostic), dropped_by(*other)))
            return *other;
    return NULL;
}

void tt_fix_unsafe_clear(tt_draft *draft, const tt_diagnostic *diagnostic)
{
    const tt_node *node = diagnostic->node;
    if (diagnostic->variant == TT_CLEAR_FORGOTTEN) {
        release_forgotten(draft, node);
    } else if (diagnostic->variant == TT_CLEAR_ENDS_OBJECT) {
        tt_draft_decline(draft, TT_NOWHERE, "this belongs in the deallocator, which may rely on it here");
    } else if (node->body->function->flags & TT_FUNCTION_DESTRUCTOR) {
        tt_draft_decline(draft, TT_NOWHERE, "the object must be moved out of the member before it is destroyed");
    } else if (outer_fault(draft->fixer->check, diagnostic)) {
        empty_location(draft, outer_fault(draft->fixer->check, diagnostic));
    } else {
        tt_draft direct = {.fixer = draft->fixer};
        tt_release_by_clearing(&direct, node);
        if (direct.obstacle) {
            empty_location(draft, diagnostic);
            return;
        }
        draft->title = direct.title;
        tt_draft_include(draft, &direct);
        if (node->body->function != tt_class_slot(diagnostic->owner, TT_SLOT_CLEAR).function)
            tt_draft_doubt(draft, tt_place_span(node->body->function->place), "other code may call this function");
        tt_allow_null(draft, diagnostic->owner, &diagnostic->members);
    }
}
