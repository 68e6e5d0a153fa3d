/* The fixes of gc-resurrection. Each changes when Python code runs, so none is safe. */
#include "gc.h"

static const char *finalizing_code(const tt_survey *dealloc)
{
    const char *test =
        tt_format(dealloc->arena, "if (PyObject_CallFinalizerFromDealloc(%s) < 0)", tt_spell_self(dealloc));
    return tt_under(dealloc->draft, dealloc->cls, test, "return;");
}

/* The call in the slot's own function that the diagnostic's node lies in or below. NULL if it has no trace. */
static const tt_event *own_event(const tt_diagnostic *diagnostic)
{
    const tt_frame *frame = diagnostic->trace.count ? diagnostic->trace.items[diagnostic->trace.count - 1] : NULL;
    while (frame && frame->caller)
        frame = frame->caller;
    return frame ? frame->event : NULL;
}

/* A helper that takes only the object becomes the finalizer, which Python calls with a reference. */
static void finalize_instead(const tt_survey *dealloc, const tt_event *call)
{
    tt_draft *draft = dealloc->draft;
    const tt_function *finalizer = tt_class_slot(dealloc->cls, TT_SLOT_FINALIZE).function;
    const tt_function *callee = call && call->kind == TT_EVENT_ENTER ? call->callee->function : NULL;
    const tt_statement *statement = call ? tt_sole_statement(call->node) : NULL;
    bool fits = callee && !callee->record && call->arguments.count == 1 &&
                call->arguments.items[0] == dealloc->object && tt_type_is(callee->type->target, TT_TYPE_VOID) &&
                !tt_class_slot(dealloc->cls, TT_SLOT_FINALIZE).store;
    bool finalizes = finalizer && (callee == finalizer || tt_does(dealloc, statement, TT_FINALIZES));
    statement = finalizes ? tt_with_guard(dealloc, statement) : statement;
    if (!statement || tt_outermost(statement) != statement || !(fits || finalizes) ||
        tt_does(dealloc, statement, TT_FREES | TT_UNTRACKS)) {
        tt_draft_decline(draft, TT_NOWHERE, "this code must first be moved to a function that can be the tp_finalize");
        return;
    }
    draft->title = "Do this in the finalizer";
    if (fits) {
        const tt_record *taken = tt_record_of(callee->body->parameters.items[0]->type);
        tt_change_slots(draft, dealloc->cls,
                        &(tt_slot_change){.functions[TT_SLOT_FINALIZE] = callee->identifier,
                                          .typed = !taken || !tt_list_has(TT_LIST_OBJECT_RECORDS, taken->name)});
    }
    tt_move_out(draft, statement);
    tt_put_first(dealloc, finalizing_code(dealloc));
}

/* Keeps a pending exception from the statement that calls Python until the object is freed, or else the function ends.
 */
static void keep_exception(const tt_survey *slot, const tt_event *call)
{
    const tt_statement *first = call && call->node ? tt_outermost(call->node->statement) : NULL;
    const tt_statement *end = tt_first_doing(slot, TT_FREES);
    bool leaves = first && tt_leaves_after(slot->function->body, first);
    if (!first || leaves || first == end) {
        tt_draft_decline(slot->draft, TT_NOWHERE, "the exception would have to be restored on several paths");
        return;
    }
    tt_fixer *fixer = slot->draft->fixer;
    const char *name = tt_free_name(fixer, slot->function, "exc");
    const char *save = tt_format(slot->arena, "PyObject *%s = PyErr_GetRaisedException();", name);
    const char *restore = tt_format(slot->arena, "PyErr_SetRaisedException(%s);", name);
    if (fixer->check->settings->min_python < 12) {
        const char *type = tt_free_name(fixer, slot->function, "exc_type");
        const char *traceback = tt_free_name(fixer, slot->function, "exc_tb");
        tt_declare_first(slot, tt_format(slot->arena, "PyObject *%s, *%s, *%s;", type, name, traceback));
        save = tt_format(slot->arena, "PyErr_Fetch(&%s, &%s, &%s);", type, name, traceback);
        restore = tt_format(slot->arena, "PyErr_Restore(%s, %s, %s);", type, name, traceback);
    }
    slot->draft->title = "Save and restore a pending exception";
    tt_put_before(slot->draft, first, save);
    if (end)
        tt_put_before(slot->draft, end, restore);
    else
        tt_put_last(slot, restore);
}

void tt_fix_resurrection(tt_draft *draft, const tt_diagnostic *diagnostic)
{
    tt_survey slot;
    draft->title = "Call the finalizer first, and stop if it resurrects the object";
    tt_draft_doubt(draft, TT_NOWHERE, "it changes when and how Python code runs");
    if (!tt_survey_slot(&slot, draft, diagnostic->owner, diagnostic->role))
        return;
    const tt_statement *call = tt_first_doing(&slot, TT_FINALIZES);
    switch (diagnostic->variant) {
    case TT_RESURRECTION_EXPOSED:
        finalize_instead(&slot, own_event(diagnostic));
        break;
    case TT_RESURRECTION_EXCEPTION:
        keep_exception(&slot, own_event(diagnostic));
        break;
    case TT_FINALIZER_IGNORED:
    case TT_FINALIZER_UNTRACKED:
        if (diagnostic->node->body != slot.function->body || !call || call->kind == TT_STATEMENT_DECLARATION ||
            tt_does(&slot, call, TT_FREES | TT_UNTRACKS))
            tt_draft_decline(draft, TT_NOWHERE,
                             "the call of the finalizer is not a statement of its own in the deallocator");
        tt_move_out(draft, call);
        tt_put_first(&slot, finalizing_code(&slot));
        break;
    case TT_FINALIZER_NOT_CALLED:
        tt_put_first(&slot, finalizing_code(&slot));
        break;
    default:
        tt_draft_decline(draft, TT_NOWHERE, "the code that needs the reference must be moved to a tp_finalize");
    }
}
