/* What the files of this folder share about a project. */
#ifndef TRAVERSE_TIDY_PROJECT_STATE_H
#define TRAVERSE_TIDY_PROJECT_STATE_H

#include "traverse_tidy/project.h"

struct tt_project_state {
    tt_map named; /* The PATHs, what their symlinks lead to, and what only they include. */
    tt_map owned; /* Answers of tt_project_owns. */
    /* The rest is filled by tt_project_plan. */
    tt_result *result;
    struct tt_tree *tree;
    struct tt_tree *skipped_tree; /* With build folders and ignored ones; listed when a header is missing. */
    struct tt_python *default_python;
    bool asked_default_python;
    const char *python_headers; /* The folder of the first Python.h that the flags lead to. */
    tt_map standards;           /* By folder: the C++ standard that its build scripts ask for. */
    bool has_database;
    TT_VEC(struct tt_python *) pythons; /* Those that were asked. */
    tt_map scripts, read_scripts;       /* By folder and by path. */
    tt_strings doubted;                 /* Sources of which nothing could be parsed. */
    tt_guesses guesses;
    tt_map stand_ins;        /* The paths of the overlays that stand for generated headers. */
    tt_map undecided_macros; /* Those that a template may define. */
    tt_map installed;        /* By header: where it was found. */
    tt_map named_folders;    /* Those of them that a remark names. */
    void *pkg_config;        /* tt_providers */
    tt_map probes;           /* By path: whether it is a file. */
};

typedef enum {
    TT_FOLDER_PLAIN,
    TT_FOLDER_BUILD,
    TT_FOLDER_LIBRARY, /* An environment, or fetched dependencies. */
    TT_FOLDER_BINDING, /* pybind11 or nanobind: a checkout, a package or only the headers. */
} tt_folder_kind;

tt_folder_kind tt_folder_classify(tt_arena *arena, const char *folder);
/* The nearest folder from `folder` up that holds settings, a pyproject.toml or .git. NULL when there is none. */
const char *tt_find_root(tt_arena *arena, const char *folder);
/* Makes a file or a folder the project's own. */
void tt_project_adopt(tt_project *project, const char *path);

/* Notes that a symlink of the project, in a real folder, leads to `target`. */
void tt_project_follow(tt_project *project, const char *link, const char *target);

bool tt_settings_read(tt_errors *errors, tt_project *project);
/* Applies a list of globs in clang-tidy's syntax. Returns what is wrong with it, or NULL. */
const char *tt_select_checks(bool enabled[TT_RULE_COUNT], tt_arena *arena, const char *globs);

/* Each gives a minor version of Python 3, or -1. */
int tt_version_parse(const char *text);
/* The oldest that a specifier such as ">=3.9, <4" admits. */
int tt_version_oldest(const char *specifier);
/* From `python_requires` in setup.cfg or setup.py. */
int tt_version_from_setup(tt_arena *arena, const char *root);

#endif
