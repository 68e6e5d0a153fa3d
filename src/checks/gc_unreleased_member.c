/* gc-unreleased-member: tp_dealloc or m_free keeps a reference that the object owns, or its managed dictionary. */
#include "gc_dealloc.h"
#include "gc_members.h"

/* Whether some function releases it and stores nothing in its place. */
static bool is_dropped(const tt_member *member)
{
    TT_EACH (release, member->releases) {
        bool replaced = false;
        TT_EACH (write, member->writes)
            replaced |= (*write)->body == (*release)->body;
        if (!replaced)
            return true;
    }
    return false;
}

/* Owning a reference at some time does not prove that the object can die with it: a member may be set only during a
 * call, or while the object is kept alive. So it must be visited, cleared or writable, or else never be given up. */
static bool outlives_calls(const tt_dealloc *dealloc, const tt_member *member, const tt_member_facts *facts)
{
    tt_flow *flow = dealloc->check->flow;
    if (member->writable || tt_member_cleared(flow, dealloc->cls, member).done == TT_YES)
        return true;
    if (tt_member_visited(flow, dealloc->cls, member).done == TT_YES)
        return !member->in_union;
    return !member->indirect && !member->in_union &&
           (member->owning || (facts->complete && !facts->emptied && !is_dropped(member)));
}

/* A module whose state holds one of its own types dies only through the collector, which as a rule calls m_clear. */
static bool is_left_to_clear(const tt_dealloc *dealloc, const tt_member *member)
{
    tt_check *check = dealloc->check;
    if (dealloc->cls->kind != TT_CLASS_MODULE || check->settings->strict ||
        tt_member_cleared(check->flow, dealloc->cls, member).done == TT_NO)
        return false;
    TT_EACH (other, dealloc->cls->members) {
        const tt_class *held = tt_class_in_field(check->model, (*other)->field);
        if (held && held->kind == TT_CLASS_HEAP)
            return true;
    }
    return false;
}

static bool is_leaked(const tt_dealloc *dealloc, const tt_member *member)
{
    tt_flow *flow = dealloc->check->flow;
    if (tt_member_released(flow, dealloc->cls, member).done != TT_NO || is_left_to_clear(dealloc, member) ||
        !tt_may_own(flow, dealloc->cls, member))
        return false;
    const tt_member_facts *facts = tt_facts_of_member(flow, dealloc->cls, member);
    bool is_set = facts->holds != TT_HOLDS_NOTHING || member->is_dict;
    return (facts->ownership == TT_OWNED || member->is_dict) && is_set && outlives_calls(dealloc, member, facts);
}

/* Whether the finding belongs to the base that has the member, or to gc-base-chain. */
static bool is_of_base(const tt_dealloc *dealloc, const tt_member *member)
{
    const tt_class *base = dealloc->cls->base;
    const tt_member *inherited =
        member->introducer != dealloc->cls && base ? tt_class_member(base, member->field) : NULL;
    return inherited && (tt_member_released(dealloc->check->flow, base, inherited).done != TT_YES ||
                         tt_breaks_chain(dealloc->check, dealloc->cls, TT_SLOT_DEALLOC));
}

static const char *subject_of(const tt_dealloc *dealloc)
{
    tt_arena *arena = dealloc->check->arena;
    const tt_class *cls = dealloc->cls;
    if (dealloc->context && tt_slot_provider(cls, TT_SLOT_DEALLOC) == cls)
        return tt_format(arena, "'%s' does not release", dealloc->context->function->name);
    return tt_format(arena, "'%s' has no %s to release", cls->name, tt_slot_name(cls, TT_SLOT_DEALLOC));
}

static void check_members(tt_dealloc dealloc, const tt_event *end)
{
    tt_check *check = dealloc.check;
    tt_diagnostic diagnostic = {.related = end ? end->node : NULL};
    TT_EACH (member, dealloc.cls->members) {
        if (!is_leaked(&dealloc, *member) || is_of_base(&dealloc, *member))
            continue;
        const tt_member_facts *facts = tt_facts_of_member(check->flow, dealloc.cls, *member);
        TT_PUSH(check->arena, diagnostic.members, *member);
        if (facts->ownership_node)
            tt_add_note(check, &diagnostic.notes, facts->ownership_node, "'%s' %s", (*member)->name,
                        facts->ownership_reason);
        else
            tt_add_note(check, &diagnostic.notes, (*member)->is_dict ? dealloc.cls->nodes.dict : facts->holds_node,
                        "'%s' owns a reference", (*member)->name);
    }
    if (!diagnostic.members.count)
        return;
    diagnostic.callee = diagnostic.members.items[0]->name;
    diagnostic.message =
        tt_format(check->arena, "%s %s", subject_of(&dealloc), tt_member_list(check, &diagnostic.members, "or"));
    if (tt_slot_provider(dealloc.cls, TT_SLOT_DEALLOC) != dealloc.cls) {
        diagnostic.variant = TT_UNRELEASED_NO_DEALLOC;
        dealloc.context = NULL;
    }
    tt_report_dealloc(&dealloc, NULL, diagnostic);
}

static void check_skipped(const tt_dealloc *dealloc)
{
    tt_check *check = dealloc->check;
    TT_EACH (member, dealloc->cls->members) {
        const tt_node *test = tt_skipping_test(check, dealloc->cls, *member, TT_SLOT_DEALLOC);
        if (!test)
            continue;
        tt_diagnostic diagnostic = {.variant = TT_UNRELEASED_SKIPPED, .node = test, .callee = (*member)->name};
        diagnostic.message = tt_format(check->arena, "%s '%s' when this test finds zero, as in a new '%s'",
                                       subject_of(dealloc), (*member)->name, dealloc->cls->name);
        tt_add_note(check, &diagnostic.notes, tt_facts_of_member(check->flow, dealloc->cls, *member)->set_to_any,
                    "'%s' can be set all the same here", (*member)->name);
        tt_report_dealloc(dealloc, NULL, diagnostic);
    }
}

static tt_state step_for_dict(const tt_dealloc *dealloc, tt_state state, const tt_event *event, const tt_path *path)
{
    tt_check *check = dealloc->check;
    tt_act act = tt_act_of(dealloc, event);
    /* Where Python has functions for it, the attributes may be stored inline, and the dictionary does not own them. */
    bool uncertain = (event->kind == TT_EVENT_CALL && tt_slot_role_named(event->slot) == TT_SLOT_CLEAR &&
                      !tt_chains_to_builtin(dealloc, event)) ||
                     (tt_calls_listed(event, TT_LIST_MANAGED_DICT_GETTERS) && !tt_managed_dict_visit(dealloc));
    if (act == TT_ACT_FREE || (act == TT_ACT_CHAIN && tt_chains_to_builtin(dealloc, event))) {
        tt_diagnostic diagnostic = {.variant = TT_UNRELEASED_DICT,
                                    .callee = "PyObject_ClearManagedDict",
                                    .related = tt_present_node(dealloc, path)};
        diagnostic.message =
            tt_format(check->arena, "'%s' does not release the managed dictionary", dealloc->context->function->name);
        tt_add_note(check, &diagnostic.notes, dealloc->cls->nodes.flags, "'%s' has Py_TPFLAGS_MANAGED_DICT",
                    dealloc->cls->name);
        tt_add_note(check, &diagnostic.notes, diagnostic.related, "the object is freed here");
        tt_report_dealloc(dealloc, NULL, diagnostic);
    }
    bool ends = act == TT_ACT_CLEAR_DICT || act == TT_ACT_FREE || act == TT_ACT_CHAIN || act == TT_ACT_ESCAPE;
    return ends || uncertain || (event->kind == TT_EVENT_ASSUME && tt_only_guards(event, dealloc->data)) ? TT_STOP
                                                                                                         : state;
}

static void check_type(tt_dealloc *dealloc)
{
    const tt_event *end = tt_find_act(dealloc, TT_ACT_FREE);
    end = end ? end : tt_find_act(dealloc, TT_ACT_CHAIN);
    /* Instances that are never freed need release nothing. */
    if (tt_class_is_bound(dealloc->cls) || (dealloc->context && !end))
        return;
    check_members(*dealloc, end);
    check_skipped(dealloc);
    dealloc->data = tt_find_act(dealloc, TT_ACT_CLEAR_DICT);
    if (tt_class_has(dealloc->cls, TT_FLAG_MANAGED_DICT) == TT_YES)
        tt_follow_dealloc(dealloc, step_for_dict);
}

void tt_check_gc_unreleased_member(tt_check *check)
{
    tt_each_dealloc((tt_dealloc){.check = check, .rule = TT_RULE_GC_UNRELEASED_MEMBER}, check_type);
    TT_EACH (cls, check->model->classes) {
        /* A module with neither function is meant to last as long as the process. */
        bool ends = (*cls)->slots[TT_SLOT_CLEAR].function || (*cls)->slots[TT_SLOT_DEALLOC].function;
        tt_dealloc module = {.check = check, .rule = TT_RULE_GC_UNRELEASED_MEMBER, .cls = *cls};
        if ((*cls)->kind == TT_CLASS_MODULE && tt_class_is_checkable(*cls) && ends)
            check_members(tt_other_slot(&module, TT_SLOT_DEALLOC), NULL);
    }
}
