/* The fixes of gc-trashcan. From 3.14 its macros leave no node, so they are placed by the diagnostic's spans. */
#include "gc.h"
#include "internal.h"

/* Moves the end of the trashcan to that of the function. */
static void end_last(const tt_survey *dealloc, tt_span name)
{
    tt_draft *draft = dealloc->draft;
    tt_span whole = dealloc->function->body->statements.items[0]->extent;
    const tt_text *text = tt_draft_text(draft, whole);
    const tt_token *token = tt_token_at(text, name.begin);
    bool movable = tt_span_within(name, whole) && token->depth == tt_token_at(text, whole.begin)->depth + 1 &&
                   tt_branch_at(text, name.begin) == tt_branch_at(text, whole.begin);
    if (!movable || tt_token_find(text, (tt_span){whole.file, name.end, whole.end}, "return")) {
        tt_draft_decline(draft, name, "the end of the trashcan cannot be moved to that of the function");
        return;
    }
    tt_span use = tt_call_span(text, name).file ? tt_call_span(text, name) : name;
    use.end = tt_token_is(text, tt_token_at(text, use.end), ";") ? tt_token_at(text, use.end)->end : use.end;
    draft->title = "End the trashcan last";
    tt_cut_text(draft, use);
    tt_put_last(dealloc, tt_span_text(draft, use));
}

static void name_own_function(const tt_survey *dealloc, tt_span name)
{
    const tt_text *text = tt_draft_text(dealloc->draft, name);
    tt_span call = text ? tt_call_span(text, name) : TT_NOWHERE;
    dealloc->draft->title = "Name this deallocator";
    tt_draft_replace(dealloc->draft, call.file ? tt_token_span(text, tt_token_at(text, call.end - 1) - 1) : call,
                     dealloc->function->identifier);
}

static void add_trashcan(const tt_survey *dealloc)
{
    const tt_statement *untrack = tt_first_doing(dealloc, TT_UNTRACKS);
    dealloc->draft->title = "Use the trashcan";
    tt_draft_doubt(dealloc->draft, TT_NOWHERE, "the limited API has no trashcan, and deep objects are freed later");
    if (!untrack || untrack != tt_first_doing(dealloc, TT_ACTS) || tt_does(dealloc, untrack, TT_FREES) ||
        tt_leaves_after(dealloc->function->body, untrack))
        tt_draft_decline(dealloc->draft, TT_NOWHERE, "the function must untrack first, and have no return after that");
    tt_put_after(
        dealloc->draft, untrack,
        tt_format(dealloc->arena, "Py_TRASHCAN_BEGIN(%s, %s)", tt_spell_self(dealloc), dealloc->function->identifier));
    tt_put_last(dealloc, "Py_TRASHCAN_END");
}

void tt_fix_trashcan(tt_draft *draft, const tt_diagnostic *diagnostic)
{
    tt_survey dealloc;
    if (!tt_survey_slot(&dealloc, draft, diagnostic->owner, TT_SLOT_DEALLOC))
        return;
    tt_doubt_other_builds(draft, dealloc.cls, dealloc.function);
    switch (diagnostic->variant) {
    case TT_TRASHCAN_MISSING:
        add_trashcan(&dealloc);
        break;
    case TT_TRASHCAN_TRACKED:
        tt_fix_late_untrack(draft, &(tt_diagnostic){.owner = dealloc.cls, .variant = TT_UNTRACK_MISSING});
        break;
    case TT_TRASHCAN_WRONG_NAME:
        tt_draft_doubt(draft, TT_NOWHERE, "deep objects are then freed later");
        name_own_function(&dealloc, diagnostic->finding.span);
        break;
    case TT_TRASHCAN_BEFORE:
        tt_release_by_clearing(draft, diagnostic->node);
        break;
    case TT_TRASHCAN_AFTER:
        tt_draft_doubt(draft, TT_NOWHERE, "all that follows the trashcan moves into it");
        end_last(&dealloc, diagnostic->notes.items[diagnostic->notes.count - 1].span);
        break;
    default:
        tt_draft_decline(draft, TT_NOWHERE, "the function must be arranged around the trashcan in another way");
    }
}
