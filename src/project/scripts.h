/* What the build scripts say about the sources of a project that has no compilation database. */
#ifndef TRAVERSE_TIDY_PROJECT_SCRIPTS_H
#define TRAVERSE_TIDY_PROJECT_SCRIPTS_H

#include "flags.h"
#include "script.h"

typedef struct {
    TT_VEC(tt_flags) variants; /* One for each target that compiles it, and at least one. */
    bool listed;               /* A target compiles it. */
    bool optional;             /* Only targets that may not be built do. */
    bool omitted;              /* The scripts list sources, and not this one. */
} tt_scripted_source;

tt_scripted_source tt_scripts_describe(tt_project *project, const char *source);
/* The sources that the root's scripts list, and the include folders that they name. */
tt_strings tt_scripts_paths(tt_project *project);
/* The files that the scripts above the source configure. */
tt_script_outputs tt_scripts_outputs(tt_project *project, const char *source);
/* Whether a script above the source names the package. */
bool tt_scripts_name(tt_project *project, const char *source, const char *package);

#endif
