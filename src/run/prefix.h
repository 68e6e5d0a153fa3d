/* The start of a translation unit that other units may share. */
#ifndef TRAVERSE_TIDY_RUN_PREFIX_H
#define TRAVERSE_TIDY_RUN_PREFIX_H

#include "traverse_tidy/project.h"

typedef struct {
    tt_buffer text;      /* Directives, one a line. */
    TT_VEC(size_t) ends; /* The lengths of it that end in an #include and can stand alone. */
    /* The real paths of Python's other headers that the unit surely includes next. They are not in `text`: each
     * stands alone, so a preamble may take any of them, in any order. */
    tt_strings pythons;
} tt_prefix;

tt_prefix tt_prefix_of(tt_arena *arena, tt_project *project, tt_origins *origins, const tt_job *job);

#endif
