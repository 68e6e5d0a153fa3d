/* Sums up what the model believes of each type and module, for --show-types and the JSON report. */
#include "internal.h"
#include "traverse_tidy/ownership.h"

#include <string.h>

static const char *const answers[] = {[TT_MAYBE] = "unknown", [TT_NO] = "no", [TT_YES] = "yes"};

static const char *duty(tt_handling handling, bool needed)
{
    return handling.done == TT_YES || needed ? answers[handling.done] : "not needed";
}

static void add_member(tt_check *check, tt_type_summary *type, const tt_class *cls, const tt_member *member)
{
    static const char *const ownerships[] = {
        [TT_OWNERSHIP_UNKNOWN] = "unknown", [TT_OWNED] = "owned", [TT_BORROWED] = "borrowed"};
    if (!tt_may_own(check->flow, cls, member))
        return;
    const tt_member_facts *facts = tt_facts_of_member(check->flow, cls, member);
    tt_handling visited = tt_member_visited(check->flow, cls, member);
    bool owned = facts->ownership == TT_OWNED;
    if (member->indirect && !owned && visited.done != TT_YES)
        return;
    bool shows_store = facts->holds_node && facts->ownership != TT_BORROWED && facts->holds >= TT_HOLDS_SUBCLASS;
    tt_member_summary summary = {
        .name = member->name,
        .ownership = ownerships[facts->ownership],
        .holds = tt_holding_text(check->arena, facts),
        .span = tt_place_span(member->field->place),
        .evidence = shows_store ? tt_place_span(facts->holds_node->place) : (tt_span){0},
        .visited = duty(visited, owned && facts->holds > TT_HOLDS_INERT),
        .cleared = duty(tt_member_cleared(check->flow, cls, member), owned && facts->set_again && !member->is_dict),
        .released = duty(tt_member_released(check->flow, cls, member), owned)};
    if (facts->ownership == TT_OWNERSHIP_UNKNOWN && facts->holds > TT_HOLDS_INERT &&
        tt_equal(summary.released, "not needed"))
        summary.released = answers[TT_MAYBE];
    TT_PUSH(check->arena, type->members, summary);
}

static const char *base_name(const tt_class *cls)
{
    if (!cls->builtin)
        return cls->base ? cls->base->name : answers[TT_MAYBE];
    const char *name = cls->builtin->name;
    if (cls->builtin->is_object)
        return "object";
    return tt_starts_with(name, "PyExc_") ? name + strlen("PyExc_") : name;
}

static const char *why_unchecked(const tt_class *cls)
{
    if (cls->generated)
        return "Cython generated it";
    if (cls->partial)
        return "some of its code did not parse";
    return cls->open ? "its definition could not be read in full" : NULL;
}

static tt_type_summary summary_of(tt_check *check, const tt_class *cls)
{
    static const char *const kinds[] = {[TT_CLASS_STATIC] = "static",
                                        [TT_CLASS_HEAP] = "heap",
                                        [TT_CLASS_EITHER] = "unknown",
                                        [TT_CLASS_MODULE] = "module"};
    bool is_module = cls->kind == TT_CLASS_MODULE;
    tt_answer traversed = cls->slots[TT_SLOT_TRAVERSE].store ? TT_YES : TT_NO;
    tt_type_summary type = {.name = cls->name,
                            .kind = kinds[cls->kind],
                            .span = tt_place_span(cls->place),
                            .record = cls->record ? cls->record->name : NULL,
                            .base = is_module ? NULL : base_name(cls),
                            .gc = answers[is_module ? traversed : tt_class_has(cls, TT_FLAG_GC)],
                            .subclassable = answers[is_module ? TT_NO : tt_class_has(cls, TT_FLAG_BASE_TYPE)],
                            .unchecked = why_unchecked(cls)};
    TT_EACH (member, cls->members)
        add_member(check, &type, cls, *member);
    return type;
}

static bool has_gc_rule(const tt_settings *settings)
{
    for (int rule = 0; rule < TT_RULE_COUNT; rule++)
        if (settings->enabled[rule] && tt_starts_with(tt_rules[rule].name, "gc-"))
            return true;
    return false;
}

void tt_collect_types(tt_result *result, tt_check *check)
{
    const tt_options *options = check->project->options;
    result->lists_types = check->program->options.types && (options->show_types || options->types_if_known);
    bool has_types = check->model->has_types;
    TT_EACH (each, check->model->classes) {
        const tt_class *cls = *each;
        const char *file = tt_place_span(cls->place).file;
        if (cls->declared_only || !file || !tt_class_in_scope(check, cls) || tt_project_excludes(check->project, file))
            continue;
        has_types |= !cls->generated && cls->kind != TT_CLASS_MODULE;
        if (result->lists_types)
            TT_PUSH(check->arena, result->types, summary_of(check, cls));
    }
    result->suggests_gc_rules |= has_types && !has_gc_rule(check->settings);
}
