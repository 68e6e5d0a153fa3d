/* What a host asks of a run. Zeroes mean "not given", so that the project's settings apply. */
#ifndef TRAVERSE_TIDY_OPTIONS_H
#define TRAVERSE_TIDY_OPTIONS_H

#include "traverse_tidy/base.h"

typedef struct {
    const char *folder; /* The real path of the working directory. Relative paths below start there. */
    tt_strings paths;   /* Empty for ".". */
    tt_strings flags;   /* What follows "--". */
    const char *database_folder;
    tt_strings pythons;
    bool free_threaded;
    tt_strings checks; /* Each a clang-tidy glob list, applied in order after the setting. */
    bool strict;
    const char *fail_on;
    const char *min_python;
    const char *baseline;
    unsigned jobs; /* Zero for one a core. */
    bool no_cache;
    const char *cache_folder;
    bool exhaustive;
    bool show_types;
    bool types_if_known; /* The result's `types` are wanted if a rule needs the model of all types anyway. */
    bool call_graph;     /* The result's `calls` are wanted. */
    bool dump_ir;        /* The result's `listing` is wanted. */
} tt_options;

#endif
