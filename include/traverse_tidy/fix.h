/* Fixes: how diagnostics get theirs, and how several become one change. */
#ifndef TRAVERSE_TIDY_FIX_H
#define TRAVERSE_TIDY_FIX_H

#include "traverse_tidy/checks.h"

TT_BEGIN_DECLS

/* The start of the note that says why a finding has no fix. */
#define TT_NO_FIX "no fix: "

/* Gives each settled diagnostic of a rule with fixes its fix, or such a note. */
void tt_fix_attach(tt_check *check);
/* Adds the note to a finding that has neither. */
void tt_explain_unfixed(tt_arena *arena, tt_finding *finding);

/* Adds those edits of the fix that `edits` lacks, and keeps it sorted by position. When one of them overlaps an edit
 * that is there, adds none and returns false. */
bool tt_fix_merge(tt_edits *edits, tt_arena *arena, const tt_fix *fix);
/* The bytes of `span` after those of the merged edits that lie in it. */
tt_buffer tt_edits_apply(tt_arena *arena, const tt_edits *edits, const tt_source *source, tt_span span);

TT_END_DECLS

#endif
