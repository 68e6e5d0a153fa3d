/* The code that makes a call and returns its result when that is not zero. */
#ifndef TRAVERSE_TIDY_FIX_RETURNING_H
#define TRAVERSE_TIDY_FIX_RETURNING_H

#include "traverse_tidy/fix.h"

/* The result is held in a variable called `name`, or as near to that as the function allows. With a `head`, which may
 * be empty, the code is a block after it. */
const char *tt_returning_code(tt_check *check, const tt_function *function, const char *name, const char *call,
                              const char *head);

#endif
