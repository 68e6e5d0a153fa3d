/* The fixes of the rules about the traverse contract. Each gives the fault a fix, or a note that says why not. */
#ifndef TRAVERSE_TIDY_CONTRACT_FIXES_H
#define TRAVERSE_TIDY_CONTRACT_FIXES_H

#include "traverse_tidy/contract.h"
#include "traverse_tidy/fix.h"

TT_BEGIN_DECLS

/* What else runs a root that lacks a visit, and so decides how the visit may be added. */
typedef struct {
    const tt_registration *registration;
    const tt_function *visitor; /* A caller that makes the visit itself, or NULL. */
    bool shared;                /* A type that must not have the visit runs it too. */
    bool doubtful;              /* The visit could turn out to be a second one. */
} tt_omission;

void tt_fix_type_visit(tt_check *check, tt_fault *fault, const tt_omission *omission);
void tt_fix_managed_dict(tt_check *check, tt_fault *fault, const tt_omission *omission);
/* The fault's node is the call. */
void tt_fix_ignored_result(tt_check *check, tt_fault *fault);
void tt_fix_duringgc_misuse(tt_check *check, tt_fault *fault);

/* Whether the function's text has a word that matches the glob, in a branch of an #if inside the function. */
bool tt_has_conditional_word(tt_check *check, const tt_function *function, const char *pattern);

TT_END_DECLS

#endif
