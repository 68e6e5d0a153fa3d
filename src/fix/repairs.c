/* Gives each diagnostic of a call its fix: the repair in place or in twins, with the fallbacks that it needs. */
#include "events.h"
#include "fixes.h"
#include "internal.h"

/* A name that is pasted together has no place, and so no repair. */
static tt_repair *known_repair(tt_fixer *fixer, const tt_site *site)
{
    tt_span span = site->judged.place.spelled;
    return span.file ? tt_map_get(&fixer->plan->repairs, tt_span_key(fixer->arena, span)) : NULL;
}

static tt_repair *find_repair(tt_fixer *fixer, const tt_site *site)
{
    static tt_repair *(*const kinds[])(tt_fixer *, const tt_site *) = {
        tt_repair_fallback, tt_repair_call, tt_repair_reference, tt_repair_copy, tt_repair_exception,
    };
    tt_repair *repair = known_repair(fixer, site);
    /* A macro's call is safe to rename only if that is so at each of its uses. */
    const tt_repair *again =
        repair && !repair->anywhere && site->judged.place.macro ? tt_repair_call(fixer, site) : NULL;
    if (again && again->draft.doubt)
        tt_draft_doubt(&repair->draft, again->draft.doubt_span, again->draft.doubt);
    for (size_t i = 0; !repair && i < TT_COUNT(kinds); i++)
        repair = kinds[i](fixer, site);
    tt_map_set(fixer->arena, &fixer->plan->repairs, tt_span_key(fixer->arena, site->judged.place.spelled), repair);
    return known_repair(fixer, site);
}

static void enter_repair(tt_fixer *fixer, tt_repair *repair)
{
    if (repair->holder || repair->anywhere || repair->draft.obstacle)
        return;
    repair->holder = tt_holder_of(fixer, repair->span);
    if (!repair->holder) {
        tt_draft_decline(&repair->draft, (tt_span){0}, "it cannot be told what else runs this code");
        return;
    }
    if (!repair->in_place_only)
        TT_PUSH(fixer->arena, repair->holder->repairs, repair);
    TT_EACH (use, repair->variants)
        TT_PUSH(fixer->arena, fixer->plan->variants, *use);
}

void tt_plan_repairs(tt_fixer *fixer, const tt_diagnostic *const *diagnostics, size_t count)
{
    fixer->plan = TT_NEW(fixer->arena, struct tt_plan);
    for (size_t i = 0; i < count; i++) {
        /* Its fix asks whether the function is shared. */
        if (diagnostics[i]->rule == TT_RULE_IGNORED_RESULT)
            tt_holder_of(fixer, diagnostics[i]->node->extent);
        bool all = true;
        TT_EACH (site, diagnostics[i]->sites)
            all &= find_repair(fixer, *site) != NULL;
        for (size_t j = 0; all && j < diagnostics[i]->sites.count; j++)
            enter_repair(fixer, known_repair(fixer, diagnostics[i]->sites.items[j]));
    }
    tt_decide_sharing(fixer);
    tt_plan_twins(fixer);
}

static void include_repair(tt_draft *draft, const tt_repair *repair)
{
    tt_arena *arena = draft->fixer->arena;
    const tt_symbol *holder = repair->holder;
    bool in_twin = !repair->draft.obstacle && holder && holder->shared;
    if (in_twin && repair->in_place_only) {
        tt_draft_decline(draft, (tt_span){0}, tt_format(arena, "code outside traversal may use '%s'", holder->name));
        return;
    }
    if (!draft->title)
        draft->title = in_twin ? tt_format(arena, "%s in '%s" TT_TWIN_SUFFIX "', a twin for traversal",
                                           repair->draft.title, holder->name)
                               : repair->draft.title;
    tt_draft_include(draft, in_twin ? &holder->family->draft : &repair->draft);
    const tt_variant_uses *variants = in_twin ? &holder->family->variants : &repair->variants;
    for (size_t i = 0; !draft->obstacle && i < variants->count; i++)
        tt_add_fallback(draft, &variants->items[i]);
}

static const char *why_no_repair(const tt_site *site)
{
    if (site->target)
        return "the side effect lies in the code that this calls";
    if (site->judged.api->rule == TT_RULE_EXCEPTION)
        return "only a statement that sets an exception on a failure path can be removed";
    if (tt_has_effect(site->node, TT_EFFECT_RELEASE))
        return "the reference that this releases was not taken in this function";
    return "no borrowed reference can stand for this one";
}

/* The diagnostic's position may be a macro's, and so have several calls. */
void tt_fix_call(tt_draft *draft, const tt_diagnostic *diagnostic)
{
    const tt_repair *last = NULL;
    TT_EACH (site, diagnostic->sites)
        if (!known_repair(draft->fixer, *site))
            tt_draft_decline(draft, (tt_span){0}, why_no_repair(*site));
    for (size_t i = 0; !draft->obstacle && i < diagnostic->sites.count; i++) {
        const tt_repair *repair = known_repair(draft->fixer, diagnostic->sites.items[i]);
        if (repair != last)
            include_repair(draft, repair);
        last = repair;
    }
}
