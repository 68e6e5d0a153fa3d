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
/* The -D flag with which a script above the source may define the macro, or NULL. */
const char *tt_scripts_macro(tt_project *project, const char *source, const char *name);
/* The flag with a placeholder for what the script computes, or NULL where none is safe: the macros of Python and of
 * the system choose an API by their values. */
const char *tt_with_placeholder(tt_project *project, const char *flag);
/* Whether a script above the source names the package. */
bool tt_scripts_name(tt_project *project, const char *source, const char *package);

#endif
