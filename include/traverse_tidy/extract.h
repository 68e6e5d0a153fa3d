/* Lowers the part of a parsed unit that lies in the closure. */
#ifndef TRAVERSE_TIDY_EXTRACT_H
#define TRAVERSE_TIDY_EXTRACT_H

#include "traverse_tidy/front.h"
#include "traverse_tidy/link.h"
#include "traverse_tidy/project.h"

TT_BEGIN_DECLS

tt_link_options tt_link_options_of(tt_project *project);

/* Lowers what the unit needs by itself, and all that `needs` ask; with `everything`, the whole project's code. */
tt_unit *tt_extract(tt_arena *arena, tt_front *front, const tt_link_options *options, const tt_needs *needs,
                    bool everything);

TT_END_DECLS

#endif
