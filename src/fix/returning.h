/* The code that makes a call and returns its result when that is not zero. */
#ifndef TRAVERSE_TIDY_FIX_RETURNING_H
#define TRAVERSE_TIDY_FIX_RETURNING_H

#include "draft.h"

/* The result is held in a variable called `name`, or as near to that as the function allows. With a `head`, which may
 * be empty, the code is a block after it. */
const char *tt_returning_code(tt_fixer *fixer, const tt_function *function, const char *name, const char *call,
                              const char *head);
/* The `return 0;` that ends a function in every build, or NULL. */
const tt_statement *tt_final_return(tt_fixer *fixer, const tt_function *function);

#endif
