/* The files of a project, and what each of them includes. */
#ifndef TRAVERSE_TIDY_PROJECT_TREE_H
#define TRAVERSE_TIDY_PROJECT_TREE_H

#include "traverse_tidy/project.h"

typedef struct tt_tree_file tt_tree_file;

/* A file under one of its names, which differs from its real path when it is a symlink. */
typedef struct {
    const char *spelling;
    tt_tree_file *file;
} tt_tree_entry;
typedef TT_VEC(tt_tree_entry) tt_tree_entries;

typedef struct {
    const char *name;
    bool quoted;
    bool conditional;        /* Under an #if other than the file's include guard. */
    tt_tree_file *beside;    /* The file that it names wherever the include path leads. */
    tt_tree_entries matches; /* Otherwise, those that it may name. */
} tt_include;

struct tt_tree_file {
    const char *path; /* A real path. */
    const char *spelling;
    bool wanted;  /* Listed, and neither hidden nor ignored. */
    bool linked;  /* A symlink leads to it. */
    bool scanned; /* The next two are filled. */
    bool computed_include;
    TT_VEC(tt_include) includes;
    unsigned visit;
    /* For the plan. */
    bool compiled, included, always_included;
    bool included_by_product; /* By a file that is no test or program. */
    bool asked_ndebug, has_release_code;
};
typedef TT_VEC(tt_tree_file *) tt_tree_files;

typedef struct tt_tree {
    tt_project *project;
    bool with_skipped; /* Also list build folders and ignored ones. */
    tt_tree_files files;
    tt_strings binding_folders;  /* The include folders of the project's copies of pybind11 and nanobind. */
    tt_strings unlisted_folders; /* Include folders of the project that were skipped. */
    tt_map by_path, by_name, folders, real_folders, ignored, matches;
    unsigned visits;
} tt_tree;

/* Lists the project's root and its PATHs. */
tt_tree *tt_tree_list(tt_project *project, bool with_skipped);
/* The list with build folders and ignored ones, made on first use. */
tt_tree *tt_tree_with_skipped(tt_project *project);
/* The file at an absolute path, which is added if it is new. */
tt_tree_file *tt_tree_add(tt_tree *tree, const char *spelling);
/* tt_path_real, remembered. */
const char *tt_tree_real_folder(tt_tree *tree, const char *folder);
/* Lets includes resolve in a folder of the include path that may not have been listed. Call before any scan. */
void tt_tree_search_also(tt_tree *tree, const char *folder);
/* The files that `#include <name>` would find if the right folder were on the include path. */
tt_tree_entries tt_tree_matches(tt_tree *tree, const char *name);
/* The match that `includer` most likely means. NULL when there is none. */
const tt_tree_entry *tt_tree_nearest(const tt_tree_entries *matches, const char *includer);

/* Fills the file's includes, once. */
void tt_includes_scan(tt_tree *tree, tt_tree_file *file);

typedef enum {
    TT_REACH_LIKELY,  /* The nearest match of every directive. */
    TT_REACH_CERTAIN, /* The nearest match of the unconditional ones. */
} tt_reach;
/* Extends `files` with all that they include, scanned. */
void tt_includes_close(tt_tree_files *files, tt_arena *arena, tt_tree *tree, tt_reach reach);
/* NULL when it is none of the project's files. */
tt_tree_file *tt_include_target(const tt_include *include, const tt_tree_file *includer);

#endif
