/* Gives each diagnostic the fix of its rule, or a note that says why there is none. */
#include "fixes.h"
#include "traverse_tidy/hash.h"

static const struct {
    void (*draft)(tt_draft *draft, const tt_diagnostic *diagnostic);
    const char *why_none; /* For a rule without a function. */
    bool ordered;         /* See tt_keep_order. */
} fixes[TT_RULE_COUNT] = {
    [TT_RULE_REFCOUNT] = {.draft = tt_fix_call},
    [TT_RULE_TEMPORARY_REFERENCE] = {.draft = tt_fix_call},
    [TT_RULE_PREFER_DURINGGC] = {.draft = tt_fix_call},
    [TT_RULE_EXCEPTION] = {.draft = tt_fix_call},
    [TT_RULE_DURINGGC_MISUSE] = {.draft = tt_fix_duringgc_misuse},
    [TT_RULE_IGNORED_RESULT] = {.draft = tt_fix_ignored_result},
    [TT_RULE_MISSING_MANAGED_DICT] = {.draft = tt_fix_managed_dict},
    [TT_RULE_MISSING_TYPE_VISIT] = {.draft = tt_fix_type_visit},
    [TT_RULE_DUPLICATE_VISIT] = {.draft = tt_fix_duplicate_visit},
    [TT_RULE_WEAKLIST_VISIT] = {.draft = tt_fix_weaklist_visit},
    [TT_RULE_GC_ALLOCATOR_MISMATCH] = {.draft = tt_fix_allocator_mismatch, .ordered = true},
    [TT_RULE_GC_BASE_CHAIN] = {.draft = tt_fix_base_chain, .ordered = true},
    [TT_RULE_GC_LATE_UNTRACK] = {.draft = tt_fix_late_untrack, .ordered = true},
    [TT_RULE_GC_MISSING_FLAG] = {.draft = tt_fix_missing_flag, .ordered = true},
    [TT_RULE_GC_NEVER_TRACKED] = {.draft = tt_fix_never_tracked, .ordered = true},
    [TT_RULE_GC_NO_SUPPORT] = {.draft = tt_fix_no_support, .ordered = true},
    [TT_RULE_GC_NULL_VISIT] = {.draft = tt_fix_null_visit, .ordered = true},
    [TT_RULE_GC_RESURRECTION] = {.draft = tt_fix_resurrection, .ordered = true},
    [TT_RULE_GC_TRACKED_EARLY] = {.draft = tt_fix_tracked_early, .ordered = true},
    [TT_RULE_GC_TRASHCAN] = {.draft = tt_fix_trashcan, .ordered = true},
    [TT_RULE_GC_TYPE_REFERENCE] = {.draft = tt_fix_type_reference, .ordered = true},
    [TT_RULE_GC_UNCLEARED_MEMBER] = {.draft = tt_fix_uncleared_member, .ordered = true},
    [TT_RULE_GC_UNOWNED_VISIT] = {.draft = tt_fix_unowned_visit, .ordered = true},
    [TT_RULE_GC_UNRELEASED_MEMBER] = {.draft = tt_fix_unreleased_member, .ordered = true},
    [TT_RULE_GC_UNSAFE_CLEAR] = {.draft = tt_fix_unsafe_clear, .ordered = true},
    [TT_RULE_GC_UNVISITED_MEMBER] = {.draft = tt_fix_unvisited_member, .ordered = true},
    [TT_RULE_GC_USE_AFTER_CLEAR] = {.draft = tt_fix_use_after_clear, .ordered = true},
    [TT_RULE_GC_WEAK_REFERENCES] = {.draft = tt_fix_weak_references, .ordered = true},
    [TT_RULE_ALLOCATION] = {.why_none = "traversal must be written so that it needs no new object"},
    [TT_RULE_NATIVE_ALLOCATION] = {.why_none = "traversal must be written so that it needs no new memory"},
    [TT_RULE_PYTHON_CALL] = {.why_none = "what Python computes here must be stored beforehand"},
    [TT_RULE_LOCK] = {.why_none = "only the author knows what the lock protects"},
    [TT_RULE_UNLISTED_API] = {.why_none = "the function has no variant for traversal"},
    [TT_RULE_UNRESOLVED_CALL] = {.why_none = "the code is not known to be wrong"},
    [TT_RULE_UNCHECKED_CODE] = {.why_none = "the code is not known to be wrong"},
    [TT_RULE_CLEARED_TYPE] = {.why_none = "only the author knows what to visit when the type is cleared"},
};

static void add_note(tt_arena *arena, tt_finding *finding, tt_span span, const char *message)
{
    TT_PUSH(arena, finding->notes,
            (tt_step){.function = finding->function, .span = span.file ? span : finding->span, .message = message});
}

static void conclude(tt_draft *draft, tt_finding *finding)
{
    tt_arena *arena = draft->fixer->arena;
    tt_fix *fix = TT_NEW(arena, tt_fix);
    *fix = (tt_fix){.safe = !draft->doubt, .title = draft->title};
    if (!tt_fix_merge(&fix->edits, arena, &(tt_fix){.edits = draft->edits}))
        tt_draft_decline(draft, (tt_span){0}, "its changes overlap");
    if (draft->obstacle)
        add_note(arena, finding, draft->obstacle_span, tt_format(arena, TT_NO_FIX "%s", draft->obstacle));
    else if (fix->edits.count)
        finding->fix = fix;
    if (finding->fix && draft->doubt)
        add_note(arena, finding, draft->doubt_span, tt_format(arena, "the fix is unsafe: %s", draft->doubt));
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

const tt_unit *tt_unit_of(const tt_diagnostic *diagnostic)
{
    if (diagnostic->function)
        return diagnostic->function->unit;
    if (diagnostic->node)
        return diagnostic->node->body->unit;
    if (diagnostic->registration)
        return diagnostic->registration->function->unit;
    return diagnostic->owner ? diagnostic->owner->unit : NULL;
}

void tt_fix_attach(tt_check *check)
{
    tt_fixer fixer = {.check = check, .arena = check->arena, .sources = check->project->sources};
    TT_VEC(tt_diagnostic *) fixable = {0};
    tt_map compared = {0};
    TT_EACH (diagnostic, check->diagnostics) {
        const tt_unit *unit = tt_unit_of(*diagnostic);
        if (fixes[(*diagnostic)->rule].draft && (!unit || is_as_parsed(check, &compared, unit)))
            TT_PUSH(check->arena, fixable, *diagnostic);
    }
    tt_plan_repairs(&fixer, (const tt_diagnostic *const *)fixable.items, fixable.count);
    TT_EACH (diagnostic, fixable) {
        tt_draft draft = {.fixer = &fixer};
        const tt_diagnostic *cause = tt_root_cause(&fixer, *diagnostic);
        fixes[cause->rule].draft(&draft, cause);
        if (fixes[cause->rule].ordered)
            tt_keep_order(&draft);
        conclude(&draft, &(*diagnostic)->finding);
    }
}

void tt_explain_unfixed(tt_arena *arena, tt_finding *finding)
{
    bool explained = finding->fix;
    TT_EACH (note, finding->notes)
        explained |= tt_starts_with(note->message, TT_NO_FIX);
    const char *why = fixes[finding->rule].why_none;
    if (!explained)
        add_note(arena, finding, finding->span,
                 tt_format(arena, TT_NO_FIX "%s", why ? why : "the remedy depends on what the code is meant to do"));
}
