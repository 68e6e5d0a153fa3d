/* What the rules share that look for a visit which a root fails to make. */
#ifndef TRAVERSE_TIDY_CHECKS_OMISSIONS_H
#define TRAVERSE_TIDY_CHECKS_OMISSIONS_H

#include "internal.h"
#include "traverse_tidy/contract_fixes.h"

/* A visit that some types owe. */
typedef struct {
    tt_rule_id rule;
    const char *message;
    bool (*owed)(tt_program *program, const tt_registration *registration);
    bool (*pays)(const tt_visit *visit, const tt_function *root);
    void (*fix)(tt_check *check, tt_fault *fault, const tt_omission *omission);
    /* A glob for a function that some Pythons lack. A root that calls it under an #if has done what it can. */
    const char *excuse;
} tt_duty;

/* Reports each root that owes the visit and surely does not make it. */
void tt_check_duty(tt_check *check, const tt_duty *duty);
/* Whether the object is the root's own, or cannot be told from it. */
bool tt_may_be_self(const tt_object *object, const tt_function *root);

#endif
