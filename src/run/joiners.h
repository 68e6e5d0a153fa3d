/* A joiner is a macro that only pastes its arguments together, as CAT(a, b) does. It could form any name, but the
 * macros that use one mostly give a part of the name themselves. */
#ifndef TRAVERSE_TIDY_RUN_JOINERS_H
#define TRAVERSE_TIDY_RUN_JOINERS_H

#include "traverse_tidy/tokens.h"

/* Whether each definition of the macro in the text pastes all its parameters in their order, or hands them so to one of
 * the `joiners`. */
bool tt_is_joiner(tt_arena *arena, const tt_text *text, const char *macro, const tt_map *joiners);
/* A glob for each name that `joiner` forms in the text's definitions of `macro`. `macros` has the names that may expand
 * to something else first. */
tt_strings tt_joined_names(tt_arena *arena, const tt_text *text, const char *macro, const char *joiner,
                           const tt_map *macros);

#endif
