/* Looks for a header among what is installed, as a build would. */
#ifndef TRAVERSE_TIDY_PROJECT_INSTALLED_H
#define TRAVERSE_TIDY_PROJECT_INSTALLED_H

#include "traverse_tidy/project.h"

/* An include folder that has the header. */
typedef struct {
    const char *folder;
    const char *package; /* What it belongs to. */
} tt_provider;
typedef TT_VEC(tt_provider) tt_providers;

/* The flags that lead to the header, or none. A remark says what was chosen. */
tt_strings tt_installed_flags(tt_project *project, const tt_job *job, const char *header);
/* Whether the C library's include folders have it. */
bool tt_is_system_header(tt_project *project, const char *header);
/* The include folders of all that pkg-config knows. */
const tt_providers *tt_pkg_config_folders(tt_project *project);
/* The words that a program prints. None if it fails, or is not on PATH outside the project. */
tt_strings tt_installed_ask(tt_project *project, const char *program, const char *first, const char *second);

#endif
