/* The part of an outline that is about names. */
#ifndef TRAVERSE_TIDY_TEXT_NAMES_H
#define TRAVERSE_TIDY_TEXT_NAMES_H

#include "traverse_tidy/outline.h"

/* Fills all but the hash and the includes. Only `arena` has to outlive the outline. */
void tt_outline_names(tt_outline *outline, tt_arena *arena, const tt_text *text);

#endif
