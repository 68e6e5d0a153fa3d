/* The user's project: its root, its settings, and the compile command of each translation unit. */
#ifndef TRAVERSE_TIDY_PROJECT_H
#define TRAVERSE_TIDY_PROJECT_H

#include "traverse_tidy/options.h"
#include "traverse_tidy/outline.h"
#include "traverse_tidy/result.h"

TT_BEGIN_DECLS

/* The settings file with the options laid over it. */
typedef struct {
    bool enabled[TT_RULE_COUNT];
    bool strict;
    tt_severity fail_on;
    int min_python;       /* The minor version of the oldest supported Python 3. */
    const char *baseline; /* An absolute path, or NULL. */
    tt_strings exclude, flags, allow, roots;
    bool show_types; /* From the command line only. */
} tt_settings;

/* Whether all types must be modelled, and not only those that have a root. */
bool tt_settings_need_types(const tt_settings *settings);

/* One translation unit. */
typedef struct {
    const char *file;   /* A real path. */
    const char *folder; /* Where the command runs. */
    /* Cleaned arguments for Clang's driver: no compiler, no input, no output, nothing that writes or loads. */
    tt_strings arguments;
    const char *spelling; /* The input as the command names it; quoted includes are looked up beside this. */
    bool named;           /* The file itself was a PATH. */
    bool in_paths;        /* It lies in a PATH, or includes a file that does. */
    /* It is also known to be built. False for a source that the database or the build scripts may leave out, for a
     * test, and for a program that does not use Python. */
    bool required;
    bool optional; /* Another file includes it, so it may be a fragment that cannot be parsed by itself. */
    bool guessed_standard;
    const char *first_standard; /* While the second guess is tried. */
} tt_job;

/* The jobs that are linked together: one interpreter, with or without the GIL. */
typedef struct {
    const char *label;   /* "3.15", "3.14t" */
    TT_VEC(tt_job) jobs; /* Sorted by file. Excluded files have none. */
} tt_build;

/* Which files are the project's own, as plain data that a worker can be sent. All are real paths of folders or
 * files, and the longest one that covers a file decides. */
typedef struct {
    tt_strings owned;     /* The root, the PATHs, and sources elsewhere that the project links to or compiles. */
    tt_strings libraries; /* Include folders of the interpreters. */
} tt_ownership;

/* Virtual environments and copies of binding libraries below an owned folder are recognized on disk, so keep the
 * answer for each file. */
bool tt_owns(const tt_ownership *ownership, const char *path);

/* The context of tt_origin_of. Start with `{.arena = arena, .ownership = ownership}`. */
typedef struct {
    tt_arena *arena;
    const tt_ownership *ownership;
    tt_map folders;
} tt_origins;
/* Whose file a real path is. */
tt_origin tt_origin_of(void *origins, const char *path);

typedef struct {
    tt_arena *arena;
    const tt_options *options;
    tt_sources *sources;
    tt_outlines outlines;
    const char *root; /* A real path. */
    tt_settings settings;
    tt_strings paths;        /* The real paths of the PATHs. */
    tt_ownership ownership;  /* Completed by tt_project_plan. */
    TT_VEC(tt_build) builds; /* Filled by tt_project_plan. */
    struct tt_project_state *state;
} tt_project;

/* Finds the root and reads the settings. It starts no process and lists no folder, so the plugin can afford it.
 * NULL after a bad setting or option, which is added to `errors`. */
tt_project *tt_project_open(tt_errors *errors, tt_arena *arena, const tt_options *options, tt_sources *sources);
/* Finds the sources of the whole project and their flags. Adds errors and remarks to `result`. False when
 * nothing can be checked. */
bool tt_project_plan(tt_result *result, tt_project *project);
/* After a parse failed for want of `header`, which `includer` asked for: adds the folder that has it,
 * in the project or among what is installed, to the job. False when there is none. */
bool tt_project_find_header(tt_project *project, tt_job *job, const char *header, const char *includer);
/* Does so for each header that the job is sure to miss next, which saves a parse for each. */
void tt_project_foresee_headers(tt_project *project, tt_job *job);
/* After any other failure: gives a job whose C++ standard was a guess a second one. The next call takes that
 * back and gives false. */
bool tt_project_try_other_standard(tt_job *job);
/* After an error that names a macro which a build script may define: defines it for the job. With `may_be_text`, a
 * placeholder that is a number becomes a string. False when nothing changed. */
bool tt_project_supply_macro(tt_project *project, tt_job *job, const char *name, bool may_be_text);
/* Defines it even if no script names it. */
bool tt_project_assume_feature(tt_project *project, tt_job *job, const char *name);
/* Takes back the macro, if the job has a placeholder for it. */
bool tt_project_withdraw_macro(tt_project *project, tt_job *job, const char *name);
/* What had to be guessed so far. */
typedef struct {
    tt_strings macros;  /* Their values, or whether they are defined. */
    tt_strings headers; /* Those that the build would configure, and that have a stand-in. */
} tt_guesses;
tt_guesses tt_project_guesses(const tt_project *project);
/* The command that makes a compilation database for the source. NULL when there is one, or no known script. */
const char *tt_project_database_command(tt_project *project, const char *source);
/* Where a header is looked for that does not lie beside its includer. Either may be NULL. */
typedef struct {
    const tt_strings *arguments; /* The include folders among these. */
    const tt_strings *files;     /* For want of flags, the only one of these that ends in its name. */
} tt_include_path;
/* The real path of the file that an #include in `includer` names. NULL when it is the system's, or not known. */
const char *tt_project_resolve(tt_project *project, const char *includer, tt_header header, tt_include_path path);
typedef struct {
    tt_strings paths;
    bool has_computed_include; /* A macro names an included file, so there may be more. */
    bool lacks_header;         /* The job is known to be built, and a quoted #include leads nowhere. */
} tt_job_files;
/* The real paths of the job's file and of every file that it may include, under any macros, but for the system's and
 * the interpreter's. */
tt_job_files tt_project_job_files(tt_arena *arena, tt_project *project, const tt_job *job);
/* The number of a header's own #include directives, outside any #if. */
size_t tt_project_count_includes(tt_project *project, const char *header);
/* The real paths of all C and C++ files of the project, whether or not a job has them. */
tt_strings tt_project_files(tt_project *project);

/* Each takes a real path. */
/* The project's own code, as opposed to a library's or a virtual environment's. */
bool tt_project_owns(tt_project *project, const char *path);
/* Covered by the `exclude` setting: nothing in it is reported or edited. */
bool tt_project_excludes(tt_project *project, const char *path);
/* A PATH, or below one. After tt_project_plan, also a file that only the sources there include. */
bool tt_project_names(tt_project *project, const char *path);
/* Whether a source in the PATHs makes its own copy of what it includes: another source, or a header that it defines
 * macros for. */
bool tt_project_instantiates(tt_project *project, const char *source, const char *included);
/* Owned, not excluded and not generated. */
bool tt_project_may_edit(tt_project *project, const char *path);

/* The minor version of the Python in whose top include folder the header lies, or -1. */
int tt_version_of_header(tt_arena *arena, const char *header);

/* What the text of a source tells, after tt_project_plan. */
bool tt_project_uses_python(tt_project *project, const char *path);
/* Without `with_headers`, only the macros of its headers count. */
bool tt_project_may_register(tt_project *project, const char *path, bool with_headers);
/* Whether the file's own text has a type or a module that may get a root by position. */
bool tt_project_fills_by_position(tt_project *project, const char *path);
bool tt_project_defines(tt_project *project, const char *path, const char *function);
/* It names a function that a file in the PATHs defines. */
bool tt_project_calls_into_paths(tt_project *project, const char *path);
/* Notes whether nothing of a source could be parsed. False if that was known. */
bool tt_project_doubt(tt_project *project, const char *path, bool doubted);
/* Whether such a source has the name, or another that the struct with this extent is given. The extent may be empty. */
bool tt_project_doubts(void *project, const char *name, tt_span extent);
/* It is for another platform, by its path or by a header that it misses, which may be NULL. */
bool tt_project_is_foreign(tt_project *project, const char *path, const char *missing_header);
/* The sources in the PATHs, but for those in `accounted`, whose text registers a root under some condition. */
tt_strings tt_project_switched_off(tt_project *project, const tt_map *accounted);

TT_END_DECLS

#endif
