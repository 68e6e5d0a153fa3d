/* The function that drafts each rule's fix and gives it a title. The table in attach.c calls it for each diagnostic. */
#ifndef TRAVERSE_TIDY_FIX_FIXES_H
#define TRAVERSE_TIDY_FIX_FIXES_H

#include "draft.h"

/* The fixes of calls depend on each other, so they are planned together before the first is drafted. */
void tt_plan_repairs(tt_fixer *fixer, const tt_diagnostic *const *diagnostics, size_t count);
void tt_fix_call(tt_draft *draft, const tt_diagnostic *diagnostic);

void tt_fix_duplicate_visit(tt_draft *draft, const tt_diagnostic *diagnostic);
void tt_fix_duringgc_misuse(tt_draft *draft, const tt_diagnostic *diagnostic);
void tt_fix_ignored_result(tt_draft *draft, const tt_diagnostic *diagnostic);
void tt_fix_managed_dict(tt_draft *draft, const tt_diagnostic *diagnostic);
void tt_fix_type_visit(tt_draft *draft, const tt_diagnostic *diagnostic);
void tt_fix_weaklist_visit(tt_draft *draft, const tt_diagnostic *diagnostic);

void tt_fix_allocator_mismatch(tt_draft *draft, const tt_diagnostic *diagnostic);
void tt_fix_base_chain(tt_draft *draft, const tt_diagnostic *diagnostic);
void tt_fix_late_untrack(tt_draft *draft, const tt_diagnostic *diagnostic);
void tt_fix_missing_flag(tt_draft *draft, const tt_diagnostic *diagnostic);
void tt_fix_never_tracked(tt_draft *draft, const tt_diagnostic *diagnostic);
void tt_fix_no_support(tt_draft *draft, const tt_diagnostic *diagnostic);
void tt_fix_null_visit(tt_draft *draft, const tt_diagnostic *diagnostic);
void tt_fix_resurrection(tt_draft *draft, const tt_diagnostic *diagnostic);
void tt_fix_tracked_early(tt_draft *draft, const tt_diagnostic *diagnostic);
void tt_fix_trashcan(tt_draft *draft, const tt_diagnostic *diagnostic);
void tt_fix_type_reference(tt_draft *draft, const tt_diagnostic *diagnostic);
void tt_fix_uncleared_member(tt_draft *draft, const tt_diagnostic *diagnostic);
void tt_fix_unowned_visit(tt_draft *draft, const tt_diagnostic *diagnostic);
void tt_fix_unreleased_member(tt_draft *draft, const tt_diagnostic *diagnostic);
void tt_fix_unsafe_clear(tt_draft *draft, const tt_diagnostic *diagnostic);
void tt_fix_unvisited_member(tt_draft *draft, const tt_diagnostic *diagnostic);
void tt_fix_use_after_clear(tt_draft *draft, const tt_diagnostic *diagnostic);
void tt_fix_weak_references(tt_draft *draft, const tt_diagnostic *diagnostic);
/* gc_causes.c: the diagnostic whose fix mends this one too, or else itself. */
const tt_diagnostic *tt_root_cause(tt_fixer *fixer, const tt_diagnostic *diagnostic);
/* Ends a draft whose insertions must not be mixed with those of another fix. */
void tt_keep_order(tt_draft *draft);

#endif
