/* Asks an interpreter where its headers and packages are, without running anything of the project or its packages. */
#include "python.h"
#include "traverse_tidy/os.h"

#include <stdlib.h>
#include <string.h>

/* Run under -I, which keeps the working directory off sys.path, and -S, which keeps .pth files and sitecustomize from
 * running. -S also hides a virtual environment before 3.14, so the script looks for one itself. */
static const char script[] =
    "import os, site, sys, sysconfig\n"
    "answers = ['', 'traverse-tidy', sysconfig.get_path('include'), sysconfig.get_path('platinclude')]\n"
    "answers += os.environ.get('PYTHONPATH', '').split(os.pathsep)\n"
    "prefixes, shared = [sys.base_prefix, sys.base_exec_prefix], True\n"
    "top = os.path.dirname(os.path.dirname(sys.executable))\n"
    "if os.path.isfile(top + '/pyvenv.cfg'):\n"
    "    with open(top + '/pyvenv.cfg', 'rb') as file:\n"
    "        shared = b'include-system-site-packages=true' in file.read().lower().replace(b' ', b'')\n"
    "    sys.prefix = sys.exec_prefix = top\n"
    "    answers += site.getsitepackages([top])\n"
    "if shared:\n"
    "    answers += [site.getusersitepackages()] + site.getsitepackages(prefixes)\n"
    "sys.stdout.buffer.write(b'\\0'.join(map(os.fsencode, answers)))\n";

/* The first answer is whatever a wrapper printed before the script ran. */
enum { SIGNATURE = 1, INCLUDE, PLATFORM_INCLUDE, FIRST_SITE };

/* The number that a header gives a macro at the start of a line, or -1. */
static int defined_number(tt_arena *arena, const char *folder, const char *header, const char *macro)
{
    enum { DECIMAL = 10 };
    size_t size = 0;
    const char *text = tt_file_read(&size, arena, tt_path_join(arena, folder, header));
    const char *definition = tt_format(arena, "\n#define %s", macro);
    const char *found = text ? strstr(text, definition) : NULL;
    return found ? (int)strtol(found + strlen(definition), NULL, DECIMAL) : -1;
}

tt_python *tt_python_of_headers(tt_arena *arena, const char *folder)
{
    tt_python *python = TT_NEW(arena, tt_python);
    TT_PUSH(arena, python->headers, folder);
    python->minor = defined_number(arena, folder, "patchlevel.h", "PY_MINOR_VERSION");
    /* Debian's pyconfig.h only forwards to another, so the folder's name counts too. */
    python->free_threaded = defined_number(arena, folder, "pyconfig.h", "Py_GIL_DISABLED") > 0 ||
                            tt_glob("python3.*t", tt_path_name(folder));
    return python;
}

int tt_version_of_header(tt_arena *arena, const char *header)
{
    return tt_python_of_headers(arena, tt_path_parent(arena, header))->minor;
}

static bool add_if_present(tt_strings *folders, tt_arena *arena, const char *top, const char *below)
{
    const char *folder = tt_path_join(arena, top, below);
    if (!tt_is_folder(folder))
        return false;
    TT_PUSH(arena, *folders, tt_path_real(arena, folder));
    return true;
}

void tt_binding_folders(tt_strings *folders, tt_arena *arena, const char *top)
{
    add_if_present(folders, arena, top, "include");
    add_if_present(folders, arena, top, "ext/robin_map/include");
}

static void find_packages(tt_python *python, tt_arena *arena)
{
    static const char *const packages[] = {"pybind11", "nanobind", "numpy/_core", "numpy/core"};
    for (size_t i = 0; i < TT_COUNT(packages); i++) {
        TT_EACH (site, python->sites) {
            const char *top = tt_path_join(arena, *site, packages[i]);
            if (tt_is_folder(tt_path_join(arena, top, "include"))) {
                tt_binding_folders(&python->packages, arena, top);
                break;
            }
        }
    }
}

static const char *command_for(const tt_project *project, const char *name)
{
    tt_arena *arena = project->arena;
    const char *path = tt_path_join(arena, project->options->folder, name);
    const char *inside = tt_path_join(arena, path, "bin/python");
    if (tt_is_file(inside))
        return inside;
    return strchr(name, '/') ? path : name;
}

tt_python *tt_python_ask(const char **error, tt_project *project, const char *name)
{
    tt_arena *arena = project->arena;
    const char *const command[] = {command_for(project, name), "-I", "-S", "-B", "-c", script, NULL};
    tt_strings answers = {0};
    const char *cause = "it does not answer as Python 3 does";
    const char *failure = NULL;
    if (!tt_process_ask(&answers, &failure, arena, command) || answers.count <= FIRST_SITE ||
        !tt_equal(answers.items[SIGNATURE], "traverse-tidy")) {
        *error = tt_format(arena, "cannot ask the interpreter '%s' for its headers: %s; name another with --python",
                           name, failure ? failure : cause);
        return NULL;
    }
    const char *folder = tt_path_real(arena, answers.items[INCLUDE]);
    if (!tt_is_file(tt_path_join(arena, folder, "Python.h"))) {
        *error = tt_format(arena,
                           "the interpreter '%s' has no Python.h in %s; install its development package "
                           "(python3-dev on Debian) or name another with --python",
                           name, folder);
        return NULL;
    }
    tt_python *python = tt_python_of_headers(arena, folder);
    python->command = name;
    if (!tt_is_file(tt_path_join(arena, folder, "pyconfig.h")))
        add_if_present(&python->headers, arena, answers.items[PLATFORM_INCLUDE], ".");
    for (size_t i = FIRST_SITE; i < answers.count; i++)
        if (answers.items[i][0] == '/')
            TT_PUSH(arena, python->sites, answers.items[i]);
    find_packages(python, arena);
    return python;
}

const char *tt_python_default_name(tt_arena *arena)
{
    static const char *const variables[] = {"VIRTUAL_ENV", "CONDA_PREFIX"};
    for (size_t i = 0; i < TT_COUNT(variables); i++) {
        const char *top = tt_environment(variables[i]);
        const char *command = top && *top ? tt_path_join(arena, top, "bin/python") : NULL;
        if (command && tt_is_file(command))
            return command;
    }
    return "python3";
}
