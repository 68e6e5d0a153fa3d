/* Finds the diagnostic whose fix mends another too. The other's own fix would repeat that work, or undo it. */
#include "gc.h"

static bool has_same_members(const tt_diagnostic *left, const tt_diagnostic *right)
{
    bool same = left->members.count == right->members.count;
    TT_EACH (member, left->members)
        same &= tt_members_have(&right->members, *member);
    return same;
}

bool tt_slot_runs(tt_fixer *fixer, const tt_class *cls, tt_slot_role role, const tt_function *function)
{
    tt_events events = tt_slot_events(fixer, cls, role);
    TT_EACH (event, events)
        if ((*event)->context->function == function)
            return true;
    return false;
}

/* The deallocator calls its base's, which has the same fault. Two fixes would do the work twice. The rules report a
 * member only for the class that has to release it, but the base's finding about one hides that about the dictionary.
 */
static bool is_work_of_base(tt_fixer *fixer, const tt_diagnostic *effect, const tt_diagnostic *cause)
{
    return cause->owner != effect->owner && cause->rule == effect->rule && !effect->members.count &&
           (cause->variant == effect->variant || cause->members.count) &&
           tt_slot_runs(fixer, effect->owner, TT_SLOT_DEALLOC, cause->owner->slots[TT_SLOT_DEALLOC].function);
}

/* The deallocator does not call its base's. */
static bool is_missing_chain(const tt_diagnostic *effect, const tt_diagnostic *cause)
{
    return cause->owner == effect->owner && cause->rule == TT_RULE_GC_BASE_CHAIN &&
           cause->variant == TT_CHAIN_NOT_CALLED && cause->role == TT_SLOT_DEALLOC;
}

/* The deallocator calls a tp_clear that is told to clear the same members. */
static bool is_work_of_clear(tt_fixer *fixer, const tt_diagnostic *effect, const tt_diagnostic *cause)
{
    return cause->rule == TT_RULE_GC_UNCLEARED_MEMBER && cause->owner == effect->owner && effect->members.count &&
           has_same_members(effect, cause) &&
           tt_slot_runs(fixer, cause->owner, TT_SLOT_DEALLOC, cause->owner->slots[TT_SLOT_CLEAR].function);
}

/* The fix that visits a managed dictionary releases it too, in a deallocator that untracks and frees once. */
static bool is_work_of_visit(tt_fixer *fixer, const tt_diagnostic *effect, const tt_diagnostic *cause)
{
    const tt_class *cls = effect->owner;
    if (cause->rule != TT_RULE_MISSING_MANAGED_DICT || effect->rule != TT_RULE_GC_UNRELEASED_MEMBER ||
        effect->variant != TT_UNRELEASED_DICT || !(cls->own_flags.some & TT_FLAG_MANAGED_DICT) ||
        cause->registration->function != cls->slots[TT_SLOT_TRAVERSE].function || !cls->slots[TT_SLOT_DEALLOC].store)
        return false;
    tt_draft trial = {.fixer = fixer};
    tt_survey dealloc;
    return tt_survey_slot(&dealloc, &trial, cls, TT_SLOT_DEALLOC) && tt_first_doing(&dealloc, TT_UNTRACKS) &&
           tt_all_doing(&dealloc, TT_FREES).count == 1;
}

bool tt_takes_for_gc(const tt_diagnostic *mismatch)
{
    return mismatch->variant == TT_MISMATCH_GC_ALLOCATOR || mismatch->variant == TT_MISMATCH_GC_FREE ||
           mismatch->variant == TT_MISMATCH_TRACKING;
}

static bool causes(tt_fixer *fixer, const tt_diagnostic *effect, const tt_diagnostic *cause)
{
    switch (effect->rule) {
    case TT_RULE_GC_TYPE_REFERENCE:
        return effect->variant == TT_TYPE_NOT_RELEASED && is_work_of_base(fixer, effect, cause);
    case TT_RULE_GC_WEAK_REFERENCES:
        return effect->variant == TT_WEAK_NOT_CLEARED &&
               (is_work_of_base(fixer, effect, cause) ||
                (is_missing_chain(effect, cause) && tt_class_adds_weak_list(effect->owner) == TT_NO));
    case TT_RULE_GC_UNRELEASED_MEMBER:
        return is_work_of_base(fixer, effect, cause) || is_work_of_clear(fixer, effect, cause) ||
               (is_missing_chain(effect, cause) && !effect->members.count &&
                tt_class_adds_dict(effect->owner) == TT_NO);
    case TT_RULE_GC_ALLOCATOR_MISMATCH:
        return tt_takes_for_gc(effect) &&
               (cause->rule == TT_RULE_GC_NO_SUPPORT || cause->rule == TT_RULE_GC_MISSING_FLAG);
    default:
        return false;
    }
}

/* NOLINTNEXTLINE(misc-no-recursion): up the bases */
const tt_diagnostic *tt_root_cause(tt_fixer *fixer, const tt_diagnostic *diagnostic)
{
    TT_EACH (other, fixer->check->diagnostics)
        if (diagnostic->owner && (*other)->owner && tt_class_derives(diagnostic->owner, (*other)->owner) &&
            causes(fixer, diagnostic, *other))
            return tt_root_cause(fixer, *other);
    TT_EACH (other, fixer->check->diagnostics)
        if (diagnostic->owner && is_work_of_visit(fixer, diagnostic, *other))
            return *other;
    return diagnostic;
}
