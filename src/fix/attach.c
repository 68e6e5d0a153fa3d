/* Gives each diagnostic of a call its fix: the repair in place or in twins, with the fallbacks that it needs. */
#include "contract.h"
#include "internal.h"
#include "traverse_tidy/hash.h"

typedef TT_VEC(tt_repair *) repairs;

static tt_repair *find_repair(tt_fixer *fixer, const tt_site *site)
{
    static tt_repair *(*const kinds[])(tt_fixer *, const tt_site *) = {
        tt_repair_call,
        tt_repair_reference,
        tt_repair_copy,
        tt_repair_exception,
    };
    const char *key = tt_span_key(fixer->arena, site->judged.place.spelled);
    tt_repair *repair = site->judged.place.spelled.file ? tt_map_get(&fixer->repairs, key) : NULL;
    /* A macro's call is safe to rename only if that is so at each of its uses. */
    if (repair && site->judged.place.macro) {
        const tt_repair *again = tt_repair_call(fixer, site);
        repair->draft.unsafe |= again && again->draft.unsafe;
    }
    for (size_t i = 0; !repair && i < TT_COUNT(kinds); i++)
        repair = kinds[i](fixer, site);
    tt_map_set(fixer->arena, &fixer->repairs, key, repair);
    return repair;
}

static void enter_repair(tt_fixer *fixer, tt_repair *repair)
{
    if (repair->holder || repair->draft.obstacle)
        return;
    repair->holder = tt_holder_of(fixer, repair->span);
    if (!repair->holder) {
        tt_draft_decline(&repair->draft, (tt_span){0}, "it cannot be told what else runs this code");
        return;
    }
    if (!repair->in_place_only)
        TT_PUSH(fixer->arena, repair->holder->repairs, repair);
    TT_EACH (use, repair->variants)
        TT_PUSH(fixer->arena, fixer->variants, *use);
}

/* One for each different call at the diagnostic's position, which may be a macro's. None unless all calls have one. */
static repairs repairs_of(tt_fixer *fixer, const tt_diagnostic *diagnostic)
{
    repairs found = {0};
    TT_EACH (site, diagnostic->sites) {
        tt_repair *repair = find_repair(fixer, *site);
        if (!repair)
            return (repairs){0};
        if (!found.count || found.items[found.count - 1] != repair)
            TT_PUSH(fixer->arena, found, repair);
    }
    TT_EACH (repair, found)
        enter_repair(fixer, *repair);
    return found;
}

static void include_repair(tt_fixer *fixer, tt_draft *draft, const tt_repair *repair)
{
    const tt_symbol *holder = repair->holder;
    bool in_twin = !repair->draft.obstacle && holder->shared;
    if (in_twin && repair->in_place_only) {
        tt_draft_decline(draft, (tt_span){0},
                         tt_format(fixer->arena, "code outside traversal may use '%s'", holder->name));
        return;
    }
    tt_draft_include(draft, in_twin ? &holder->family->draft : &repair->draft);
    const tt_variant_uses *variants = in_twin ? &holder->family->variants : &repair->variants;
    for (size_t i = 0; !draft->obstacle && i < variants->count; i++)
        tt_add_fallback(fixer, draft, &variants->items[i]);
}

static void attach(tt_fixer *fixer, tt_diagnostic *diagnostic, const repairs *own)
{
    tt_draft draft = {.check = fixer->check};
    TT_EACH (repair, *own)
        include_repair(fixer, &draft, *repair);
    const tt_repair *first = own->items[0];
    const char *title = first->title;
    if (!draft.obstacle && first->holder->shared)
        title =
            tt_format(fixer->arena, "%s in '%s" TT_TWIN_SUFFIX "', a twin for traversal", title, first->holder->name);
    tt_draft_attach(&draft, diagnostic, title);
}

/* The offsets of a unit are of no use once a file of it has changed. */
static bool is_as_parsed(tt_check *check, tt_map *compared, const tt_unit *unit)
{
    bool same = true;
    TT_EACH (file, unit->files) {
        const char *key = tt_format(check->arena, "%llx %s", (unsigned long long)file->hash, file->path);
        const tt_source *source = tt_sources_get(check->project->sources, file->path);
        if (tt_map_add(check->arena, compared, key) && (!source || tt_hash(source->text, source->size) != file->hash))
            TT_PUSH(check->arena, check->changed, file->path);
        same &= !tt_strings_contain(&check->changed, file->path);
    }
    return same;
}

static bool may_have_fix(const tt_diagnostic *diagnostic)
{
    tt_rule_id rule = diagnostic->finding.rule;
    return diagnostic->sites.count &&
           (rule == TT_RULE_REFCOUNT || rule == TT_RULE_PREFER_DURINGGC || rule == TT_RULE_EXCEPTION);
}

/* The fixes that serve one diagnostic each. */
static void (*const fixes[TT_RULE_COUNT])(tt_check *check, tt_diagnostic *diagnostic) = {
    [TT_RULE_DURINGGC_MISUSE] = tt_fix_duringgc_misuse,
    [TT_RULE_MISSING_TYPE_VISIT] = tt_fix_type_visit,
    [TT_RULE_MISSING_MANAGED_DICT] = tt_fix_managed_dict,
    [TT_RULE_IGNORED_RESULT] = tt_fix_ignored_result,
};

static const tt_unit *unit_of(const tt_diagnostic *diagnostic)
{
    if (diagnostic->function)
        return diagnostic->function->unit;
    if (diagnostic->node)
        return diagnostic->node->body->unit;
    return diagnostic->registration ? diagnostic->registration->function->unit : diagnostic->owner->unit;
}

void tt_fix_attach(tt_check *check)
{
    tt_fixer fixer = {check, check->arena, check->project->sources};
    repairs *of_diagnostic = TT_ARRAY(check->arena, repairs, check->diagnostics.count);
    tt_map compared = {0};
    for (size_t i = 0; i < check->diagnostics.count; i++) {
        tt_diagnostic *diagnostic = check->diagnostics.items[i];
        if (fixes[diagnostic->rule] && is_as_parsed(check, &compared, unit_of(diagnostic)))
            fixes[diagnostic->rule](check, diagnostic);
        if (may_have_fix(diagnostic) && is_as_parsed(check, &compared, diagnostic->context->function->unit))
            of_diagnostic[i] = repairs_of(&fixer, diagnostic);
    }
    tt_decide_sharing(&fixer);
    tt_plan_twins(&fixer);
    for (size_t i = 0; i < check->diagnostics.count; i++)
        if (of_diagnostic[i].count)
            attach(&fixer, check->diagnostics.items[i], &of_diagnostic[i]);
}
