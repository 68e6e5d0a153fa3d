/* What a file is to the project, as far as its name and its text tell. */
#ifndef TRAVERSE_TIDY_PROJECT_ROLES_H
#define TRAVERSE_TIDY_PROJECT_ROLES_H

#include "tree.h"

/* Whether one of the runs of letters and digits in the text is in the list, whatever its case. */
bool tt_has_word(const char *text, tt_list_id list);
/* Whether a file or a target of this name, in this folder, is for tests, benchmarks or examples. */
bool tt_is_test_path(tt_project *project, const char *folder, const char *name);
bool tt_is_source(const tt_tree_file *file);
/* The file, and what it most likely includes. */
tt_tree_files tt_closure_of(tt_arena *arena, tt_tree *tree, tt_tree_file *file);
bool tt_includes_python(tt_tree *tree, tt_tree_file *start);
/* Whether NDEBUG changes code that uses Python's API, in the file or in what it includes. */
bool tt_tests_ndebug(tt_tree *tree, tt_tree_file *start);
/* The words of the #if directives around the file's roots, if each of those lies under one. */
tt_strings tt_root_switches(tt_project *project, const char *path);

#endif
