/* The start of a main file that a preamble can stand for. */
#ifndef TRAVERSE_TIDY_RUN_PREFIX_H
#define TRAVERSE_TIDY_RUN_PREFIX_H

#include "traverse_tidy/project.h"

/* What Python.h or a C++ library is taken to read, in bytes. */
#define TT_LIBRARY_WEIGHT (512 << 10)

/* A place after an #include, outside any #if. */
typedef struct {
    size_t size;     /* Of the prefix's text up to there. */
    uint32_t offset; /* In the file. */
    int64_t weight;  /* A guess at the bytes that are read up to there. */
    bool portable;   /* The text up to there means the same in any folder. */
} tt_prefix_end;

typedef struct {
    tt_buffer text; /* The directives, each in one spelling. */
    TT_VEC(tt_prefix_end) ends;
    tt_strings absent; /* The text holds only while there is no file at these paths. */
    /* In C: the place after the last directive that is likely to bear on Python.h, if it has a weight. A speculative
     * preamble goes on from there with Python.h and some of Python's other headers. */
    tt_prefix_end before_python;
    tt_strings pythons; /* The real paths of those that the file starts with. */
} tt_prefix;

tt_prefix tt_prefix_of(tt_arena *arena, tt_project *project, tt_origins *origins, const tt_job *job);

#endif
