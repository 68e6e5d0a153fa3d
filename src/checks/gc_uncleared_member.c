/* gc-uncleared-member: a member that can be set to close a cycle in which no tp_clear cuts any reference. */
#include "gc_dealloc.h"
#include "gc_members.h"

/* A member that is not visited is another rule's, and a dictionary clears itself. */
static bool survives_clearing(tt_check *check, const tt_class *cls, const tt_member *member)
{
    return !member->is_dict && tt_member_visited(check->flow, cls, member).done == TT_YES &&
           tt_member_cleared(check->flow, cls, member).done == TT_NO &&
           tt_facts_of_member(check->flow, cls, member)->ownership == TT_OWNED;
}

/* Whether an instance of `held` can refer to one of `cls` by a member that is not cleared either. */
static bool leads_back(tt_check *check, const tt_class *held, const tt_class *cls)
{
    TT_EACH (member, held->members) {
        if (!survives_clearing(check, held, *member))
            continue;
        const tt_member_facts *facts = tt_facts_of_member(check->flow, held, *member);
        if (facts->holds == TT_HOLDS_ANY ||
            (facts->holds == TT_HOLDS_INSTANCE && tt_class_derives(cls, facts->instance)))
            return true;
    }
    return false;
}

/* Values are soon lost in a library's templates. So a container of wrappers counts as holding what its class takes. */
static bool is_refilled_for_users(tt_check *check, const tt_class *cls, const tt_member *member)
{
    const tt_member_facts *facts = tt_facts_of_member(check->flow, cls, member);
    if (!facts->refilled || !member->owning || facts->holds != TT_HOLDS_UNKNOWN)
        return false;
    TT_EACH (other, cls->members)
        if (tt_facts_of_member(check->flow, cls, *other)->holds == TT_HOLDS_ANY)
            return true;
    return false;
}

static bool closes_cycle(tt_check *check, const tt_class *cls, const tt_member *member)
{
    if (!survives_clearing(check, cls, member))
        return false;
    const tt_member_facts *facts = tt_facts_of_member(check->flow, cls, member);
    if (is_refilled_for_users(check, cls, member))
        return true;
    /* One type's links to its own kind are a list or a tree more often than a ring. */
    return facts->set_to_any || (facts->set_again && facts->holds == TT_HOLDS_INSTANCE &&
                                 !tt_class_derives(cls, facts->instance) && leads_back(check, facts->instance, cls));
}

/* Attributes may be stored inline, with no dictionary object that would clear itself. */
static void check_managed_dict(tt_check *check, const tt_class *cls)
{
    tt_dealloc clear =
        tt_other_slot(&(tt_dealloc){.check = check, .rule = TT_RULE_GC_UNCLEARED_MEMBER, .cls = cls}, TT_SLOT_CLEAR);
    if (tt_class_adds_dict(cls) != TT_YES || !(cls->own_flags.every & TT_FLAG_MANAGED_DICT))
        return;
    const tt_event *visit = tt_managed_dict_visit(&clear);
    if (!visit || (!clear.context && tt_slot_provider(cls, TT_SLOT_CLEAR)) || tt_find_act(&clear, TT_ACT_CLEAR_DICT) ||
        tt_find_act(&clear, TT_ACT_ESCAPE))
        return;
    tt_diagnostic diagnostic = {.variant = TT_UNCLEARED_DICT, .callee = "PyObject_ClearManagedDict"};
    diagnostic.message = tt_format(check->arena,
                                   clear.context ? "the tp_clear of '%s' does not clear the managed dictionary"
                                                 : "'%s' has no tp_clear to clear the managed dictionary",
                                   cls->name);
    tt_add_note(check, &diagnostic.notes, visit->node, "it is visited here");
    tt_report_dealloc(&clear, NULL, diagnostic);
}

static void check_class(tt_check *check, const tt_class *cls)
{
    tt_members members = {0};
    TT_EACH (member, cls->members) {
        const tt_member *inherited = cls->base ? tt_class_member(cls->base, (*member)->field) : NULL;
        if (closes_cycle(check, cls, *member) &&
            !(inherited && (closes_cycle(check, cls->base, inherited) || tt_breaks_chain(check, cls, TT_SLOT_CLEAR))))
            TT_PUSH(check->arena, members, *member);
    }
    if (!members.count) {
        check_managed_dict(check, cls);
        return;
    }
    const tt_function *clear = cls->slots[TT_SLOT_CLEAR].function;
    const char *names = tt_member_list(check, &members, "or");
    tt_diagnostic diagnostic = {
        .rule = TT_RULE_GC_UNCLEARED_MEMBER, .owner = cls, .role = TT_SLOT_CLEAR, .function = clear};
    diagnostic.place = clear ? clear->place : cls->place;
    if (tt_slot_provider(cls, TT_SLOT_CLEAR))
        diagnostic.message = tt_format(check->arena, "the %s of '%s' does not clear %s, which can close a cycle",
                                       tt_slot_name(cls, TT_SLOT_CLEAR), cls->name, names);
    else
        diagnostic.message = tt_format(check->arena, "'%s' has no %s, so a cycle through %s is never broken", cls->name,
                                       tt_slot_name(cls, TT_SLOT_CLEAR), names);
    tt_report_members(check, diagnostic, &members);
}

void tt_check_gc_uncleared_member(tt_check *check)
{
    TT_EACH (cls, check->model->classes)
        if (tt_class_is_checkable(*cls) &&
            ((*cls)->kind == TT_CLASS_MODULE || tt_class_has(*cls, TT_FLAG_GC) == TT_YES))
            check_class(check, *cls);
}
