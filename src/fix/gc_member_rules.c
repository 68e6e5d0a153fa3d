/* The fixes of gc-unvisited-member, gc-uncleared-member and gc-unreleased-member. */
#include "gc.h"

static void mend_inverted_test(tt_draft *draft, const tt_node *test)
{
    draft->title = "Return only when the visit fails";
    tt_draft_doubt(draft, TT_NOWHERE, "the visits that follow have never run");
    while (test->parent && test->parent->kind != TT_NODE_ASSIGN && test->op != TT_OP_NOT && test->op != TT_OP_EQUAL)
        test = test->parent;
    const tt_statement *statement = test->statement;
    if (statement && statement->kind == TT_STATEMENT_IF && !test->place.macro &&
        (test->op == TT_OP_NOT || test->op == TT_OP_EQUAL))
        tt_draft_replace(draft, test->place.spelled, test->op == TT_OP_NOT ? "" : "!=");
    else
        tt_draft_decline(draft, TT_NOWHERE, "only the author knows what the test was meant to be");
}

void tt_fix_unvisited_member(tt_draft *draft, const tt_diagnostic *diagnostic)
{
    const tt_class *cls = diagnostic->owner;
    if (diagnostic->variant == TT_UNVISITED_SKIPPED) {
        mend_inverted_test(draft, diagnostic->node);
        return;
    }
    if (diagnostic->variant == TT_UNVISITED_CONDITIONAL) {
        tt_draft_decline(draft, TT_NOWHERE, "only the author knows what the test is for");
        return;
    }
    draft->title = "Visit the members";
    tt_doubt_ownership(draft, diagnostic);
    tt_doubt_collecting(draft, cls, cls->kind == TT_CLASS_MODULE);
    if (diagnostic->variant != TT_UNVISITED_INHERITED &&
        (cls->slots[TT_SLOT_TRAVERSE].store || diagnostic->members.items[0]->introducer != cls))
        tt_add_members(draft, cls, TT_SLOT_TRAVERSE, &diagnostic->members);
    else
        tt_write_slots(draft, cls,
                       (tt_new_slots){.wanted = {[TT_SLOT_TRAVERSE] = true, [TT_SLOT_CLEAR] = true}, .gc = true});
}

static bool has_managed_dict(const tt_class *cls)
{
    return tt_class_has(cls, TT_FLAG_MANAGED_DICT) == TT_YES;
}

static void clear_dict(tt_draft *draft, const tt_class *cls)
{
    tt_survey clear;
    if (!tt_survey_slot(&clear, draft, cls, TT_SLOT_CLEAR) || tt_first_doing(&clear, TT_CLEARS_DICT))
        return;
    tt_require_of_all(draft, clear.function, has_managed_dict, "has no managed dictionary");
    tt_doubt_other_builds(draft, cls, clear.function);
    tt_put_first(&clear, tt_clear_dict_code(draft->fixer, tt_spell_self(&clear)));
}

void tt_fix_uncleared_member(tt_draft *draft, const tt_diagnostic *diagnostic)
{
    const tt_class *cls = diagnostic->owner;
    if (diagnostic->variant == TT_UNCLEARED_DICT && cls->slots[TT_SLOT_CLEAR].store) {
        draft->title = "Clear the managed dictionary";
        clear_dict(draft, cls);
        return;
    }
    draft->title = "Clear the members";
    tt_draft_doubt(draft, TT_NOWHERE, "the type's other code can then meet NULL in them");
    /* A deallocator that takes the object out of another may need any member for that, such as a key. */
    TT_EACH (member, cls->members) {
        const tt_node *use = tt_needed_by_dealloc(draft->fixer, cls, *member);
        if (use && (!cls->slots[TT_SLOT_CLEAR].store || tt_members_have(&diagnostic->members, *member)))
            tt_draft_decline(draft, tt_place_span(use->place),
                             tt_format(draft->fixer->arena, "the deallocator still needs '%s' here", (*member)->name));
    }
    if (!cls->slots[TT_SLOT_CLEAR].store) {
        bool inherits = !cls->slots[TT_SLOT_TRAVERSE].store && cls->kind != TT_CLASS_MODULE;
        tt_write_slots(
            draft, cls,
            (tt_new_slots){.wanted = {[TT_SLOT_TRAVERSE] = inherits, [TT_SLOT_CLEAR] = true}, .gc = inherits});
        return;
    }
    tt_add_members(draft, cls, TT_SLOT_CLEAR, &diagnostic->members);
    tt_allow_null(draft, cls, &diagnostic->members);
}

/* A tp_clear without the call gets it too, since cycles through attributes would go on leaking. */
static void release_dict(tt_draft *draft, const tt_class *cls)
{
    tt_fixer *fixer = draft->fixer;
    const tt_function *clear = tt_class_slot(cls, TT_SLOT_CLEAR).function;
    tt_survey slot;
    draft->title = "Release the managed dictionary";
    if (clear && clear->body)
        clear_dict(draft, cls);
    if (tt_slot_runs(fixer, cls, TT_SLOT_DEALLOC, clear) || !tt_survey_slot(&slot, draft, cls, TT_SLOT_DEALLOC))
        return;
    const tt_statement *end = tt_end_of_life(&slot, 0);
    tt_require_of_all(draft, slot.function, has_managed_dict, "has no managed dictionary");
    tt_doubt_other_builds(draft, cls, slot.function);
    tt_untrack_before(&slot, end);
    tt_put_before(draft, end, tt_clear_dict_code(fixer, tt_spell_self(&slot)));
}

void tt_fix_unreleased_member(tt_draft *draft, const tt_diagnostic *diagnostic)
{
    const tt_class *cls = diagnostic->owner;
    draft->title = "Release the members";
    if (diagnostic->variant == TT_UNRELEASED_NO_DEALLOC) {
        tt_write_slots(draft, cls, (tt_new_slots){.wanted[TT_SLOT_DEALLOC] = true});
    } else if (diagnostic->variant == TT_UNRELEASED_MEMBERS) {
        tt_doubt_ownership(draft, diagnostic);
        tt_add_members(draft, cls, TT_SLOT_DEALLOC, &diagnostic->members);
    } else if (diagnostic->variant == TT_UNRELEASED_SKIPPED) {
        tt_draft_decline(draft, TT_NOWHERE, "only the author knows what the test is for");
    } else {
        release_dict(draft, cls);
    }
}
