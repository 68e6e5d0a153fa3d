/* The start of a main file that a preamble can stand for. */
#ifndef TRAVERSE_TIDY_RUN_PREFIX_H
#define TRAVERSE_TIDY_RUN_PREFIX_H

#include "traverse_tidy/project.h"

/* A place after an #include, outside any #if. */
typedef struct {
    size_t size;     /* Of the prefix's text up to there. */
    uint32_t offset; /* In the file. */
} tt_prefix_end;

typedef struct {
    tt_buffer text; /* The directives as they are written, without what lies between them. */
    TT_VEC(tt_prefix_end) ends;
    /* In C: the real paths of Python's other headers that the file includes directly after the last end, and of those
     * that they surely include. Each stands alone once Python.h is read, so a preamble may take any, in any order. */
    tt_strings pythons;
} tt_prefix;

tt_prefix tt_prefix_of(tt_arena *arena, tt_project *project, tt_origins *origins, const tt_job *job);

#endif
