/* Interpreters, and the include folders that they bring. */
#ifndef TRAVERSE_TIDY_PROJECT_PYTHON_H
#define TRAVERSE_TIDY_PROJECT_PYTHON_H

#include "traverse_tidy/project.h"

typedef struct tt_python {
    const char *command; /* NULL for headers that the flags lead to. */
    tt_strings headers;  /* The folder of Python.h, then that of pyconfig.h if it differs. */
    tt_strings packages; /* The include folders of pybind11, nanobind and NumPy. */
    tt_strings sites;    /* The folders that its packages are installed in. */
    int minor;           /* -1 when the headers do not say. */
    bool free_threaded;
} tt_python;

/* `name` is a command, a path or the folder of an environment. NULL on failure. */
tt_python *tt_python_ask(const char **error, tt_project *project, const char *name);
/* The active environment's interpreter, else python3. */
const char *tt_python_default_name(tt_arena *arena);
/* Describes the headers in a folder that holds Python.h. */
tt_python *tt_python_of_headers(tt_arena *arena, const char *folder);
/* Adds the include folders of a pybind11 or nanobind package or checkout. */
void tt_binding_folders(tt_strings *folders, tt_arena *arena, const char *top);

#endif
