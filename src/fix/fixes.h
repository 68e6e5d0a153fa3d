/* The function that drafts each rule's fix and gives it a title. The table in attach.c calls it for each diagnostic. */
#ifndef TRAVERSE_TIDY_FIX_FIXES_H
#define TRAVERSE_TIDY_FIX_FIXES_H

#include "draft.h"

/* The fixes of calls depend on each other, so they are planned together before the first is drafted. */
void tt_plan_repairs(tt_fixer *fixer, const tt_diagnostic *const *diagnostics, size_t count);
void tt_fix_call(tt_draft *draft, const tt_diagnostic *diagnostic);

void tt_fix_duringgc_misuse(tt_draft *draft, const tt_diagnostic *diagnostic);
void tt_fix_ignored_result(tt_draft *draft, const tt_diagnostic *diagnostic);
void tt_fix_managed_dict(tt_draft *draft, const tt_diagnostic *diagnostic);
void tt_fix_type_visit(tt_draft *draft, const tt_diagnostic *diagnostic);

#endif
