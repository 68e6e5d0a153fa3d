/* The fixes of the rules about the traverse contract. Each gives the diagnostic a fix, or a note that says why not. */
#ifndef TRAVERSE_TIDY_FIX_CONTRACT_H
#define TRAVERSE_TIDY_FIX_CONTRACT_H

#include "traverse_tidy/fix.h"

/* What else runs a root that lacks a visit, and so decides how the visit may be added. */
typedef struct {
    const tt_registration *registration;
    const tt_function *visitor; /* A caller that makes the visit itself, or NULL. */
    bool shared;                /* A type that must not have the visit runs it too. */
    bool doubtful;              /* The visit could turn out to be a second one. */
} tt_omission;
tt_omission tt_weigh_omission(tt_check *check, const tt_diagnostic *diagnostic);

void tt_fix_type_visit(tt_check *check, tt_diagnostic *diagnostic);
void tt_fix_managed_dict(tt_check *check, tt_diagnostic *diagnostic);
/* The diagnostic's node is the call. */
void tt_fix_ignored_result(tt_check *check, tt_diagnostic *diagnostic);
void tt_fix_duringgc_misuse(tt_check *check, tt_diagnostic *diagnostic);

#endif
