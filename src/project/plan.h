/* The steps of tt_project_plan. */
#ifndef TRAVERSE_TIDY_PROJECT_PLAN_H
#define TRAVERSE_TIDY_PROJECT_PLAN_H

#include "flags.h"
#include "python.h"
#include "tree.h"

/* A translation unit before an interpreter is chosen for it. */
typedef struct {
    tt_tree_file *file;
    const char *spelling, *folder;
    tt_flags flags;
    tt_language language;
    bool listed;                                         /* In the database. */
    bool required, in_paths, optional, guessed_standard; /* As in tt_job. */
} tt_planned_unit;
typedef TT_VEC(tt_planned_unit) tt_planned_units;

#define TT_PLAN_ERROR(project, file, ...)                       \
    TT_PUSH((project)->arena, (project)->state->result->errors, \
            (tt_error){file, tt_format((project)->arena, __VA_ARGS__)})
#define TT_PLAN_REMARK(project, ...) \
    TT_PUSH((project)->arena, (project)->state->result->remarks, tt_format((project)->arena, __VA_ARGS__))

/* A path as the user would write it. */
const char *tt_plan_show(const tt_project *project, const char *path);
/* Whether the folder has the file. Answers are kept. */
bool tt_plan_has(tt_project *project, const char *folder, const char *name);
/* The first include folder of the arguments that has the header, or NULL. */
const char *tt_plan_lookup(tt_project *project, const tt_strings *arguments, const char *header);

/* Adds the units of the compilation database, if there is one. False when it is broken. */
bool tt_plan_database(tt_planned_units *units, tt_project *project);
/* The `flags` setting and what follows "--". */
bool tt_plan_user_flags(tt_flags *flags, tt_project *project);
/* Adds the sources that the database does not list, and lays the user's flags over all units. */
void tt_plan_sources(tt_planned_units *units, tt_project *project, const tt_flags *user);
/* Adds the folders of the project's own headers to a unit that the database does not list. */
void tt_plan_header_folders(tt_planned_unit *unit, tt_project *project);
/* The C++ standard that the build scripts around a source ask for. */
const char *tt_plan_standard(tt_project *project, const char *source);
/* Makes the project's builds from the units. */
bool tt_plan_builds(tt_project *project, const tt_planned_units *units);
/* Asks an interpreter, and notes its folders as library code. */
tt_python *tt_plan_python(const char **error, tt_project *project, const char *name);
/* The interpreter whose headers the job has, or else the default one. NULL when that cannot be asked. */
const tt_python *tt_plan_python_of(tt_project *project, const tt_job *job);
/* Notes a file that is not checked and cannot matter. */
void tt_plan_leave_out(tt_project *project, const char *path, const char *reason);

/* Makes a file or a folder outside the root a part of `user`, unless it is a library's. */
bool tt_plan_adopt(tt_project *project, const char *user, const char *path);
/* Does so with what these scanned files include by a relative path. */
void tt_plan_adopt_included(tt_project *project, const tt_tree_files *files);
/* The top of the Git repository that holds the root, or NULL. */
const char *tt_plan_repository(tt_project *project);

#endif
