/* What the fixes share that add a missing visit to a root. */
#ifndef TRAVERSE_TIDY_FIX_OMISSIONS_H
#define TRAVERSE_TIDY_FIX_OMISSIONS_H

#include "draft.h"

/* Doubts or declines where the visit could be a second one. True if a type that must not have it runs the root too. */
bool tt_weigh_omission(tt_draft *draft, const tt_diagnostic *diagnostic);

/* The name of a function's parameter. The first is cast to `PyObject *` if need be. Declines if it has none. */
const char *tt_spell_parameter(tt_draft *draft, const tt_function *function, size_t position);
/* The type of its first parameter. */
const char *tt_spell_type(tt_draft *draft, const tt_function *function);
/* Inserts the code before the root's first visit. */
void tt_insert_first_visit(tt_draft *draft, const tt_registration *registration, const char *code);

#endif
