/* Finds the folders of headers that a unit's flags do not lead to. */
#include "installed.h"
#include "plan.h"
#include "state.h"
#include "templates.h"
#include "traverse_tidy/os.h"

#include <string.h>

/* The include folder under which `name` leads to the entry, or NULL. */
static const char *folder_for(tt_arena *arena, const tt_tree_entry *entry, const char *name)
{
    if (!entry)
        return NULL;
    while (tt_starts_with(name, "./"))
        name += 2;
    const char *ending = tt_format(arena, "/%s", name);
    if (tt_ends_with(entry->spelling, ending))
        return tt_strndup(arena, entry->spelling, strlen(entry->spelling) - strlen(ending));
    const char *own = tt_path_parent(arena, entry->spelling); /* As for "../include/x.h". */
    return tt_is_file(tt_path_join(arena, own, name)) ? own : NULL;
}

/* A tree may hold stubs of these, or copies for another platform. */
static bool comes_with_python(const char *header)
{
    return tt_equal(header, "Python.h") || tt_equal(header, "pyconfig.h");
}

/* Waiting for a parse to fail is not enough: the project's "error.h" or "object.h" would silently be taken from the C
 * library or from Python. */
void tt_plan_header_folders(tt_planned_unit *unit, tt_project *project)
{
    tt_arena *arena = project->arena;
    tt_arena *scratch = tt_arena_new();
    tt_tree_files files = {0};
    tt_map seen = {0};
    TT_PUSH(scratch, files, unit->file);
    tt_includes_close(&files, scratch, project->state->tree, TT_REACH_CERTAIN);
    TT_EACH (file, files) {
        TT_EACH (include, (*file)->includes) {
            if (!include->matches.count || include->conditional || comes_with_python(include->name) ||
                (!include->quoted && !strchr(include->name, '/')) || !tt_map_add(scratch, &seen, include->name) ||
                tt_plan_lookup(project, &unit->flags.arguments, include->name))
                continue;
            const char *folder =
                folder_for(arena, tt_tree_nearest(&include->matches, (*file)->spelling), include->name);
            /* <sys/queue.h> may be the system's, with a stand-in in the tree; so that folder is searched last. */
            if (folder)
                TT_PUSH(arena, unit->flags.arguments,
                        tt_format(arena, "%s%s", include->quoted ? "-iquote" : "-idirafter", folder));
        }
    }
    tt_arena_free(scratch);
}

static bool add_folder(tt_project *project, tt_job *job, const char *flag, const char *folder)
{
    const char *argument = folder ? tt_format(project->arena, "%s%s", flag, folder) : NULL;
    if (!argument || tt_strings_contain(&job->arguments, argument))
        return false;
    TT_PUSH(project->arena, job->arguments, argument);
    return true;
}

/* Adds all of the folders if one has the header, as they need each other. */
static bool add_group(tt_project *project, tt_job *job, const tt_strings *folders, const char *header)
{
    bool has = false;
    TT_EACH (folder, *folders)
        has = has || tt_plan_has(project, *folder, header);
    bool added = false;
    TT_EACH (folder, *folders)
        added |= has && add_folder(project, job, "-isystem", *folder);
    return added;
}

static bool from_tree(tt_project *project, tt_job *job, tt_tree *tree, const char *header, const char *includer)
{
    if (add_group(project, job, &tree->binding_folders, header))
        return true;
    tt_tree_entries matches = tt_tree_matches(tree, header);
    const char *folder = folder_for(project->arena, tt_tree_nearest(&matches, includer), header);
    /* Searched last, so that the folder's other headers hide none of the system's. */
    return !comes_with_python(header) && add_folder(project, job, "-idirafter", folder);
}

/* The interpreter is not started while the flags lead to a Python.h, until one of its packages is missed. */
static bool from_interpreter(tt_project *project, tt_job *job, const char *header)
{
    const char *package = tt_strndup(project->arena, header, strcspn(header, "/"));
    const tt_python *python = tt_list_has(TT_LIST_PACKAGE_HEADERS, package) ? tt_plan_python_of(project, job) : NULL;
    return python && add_group(project, job, &python->packages, header);
}

/* Python's internal headers lie below Python.h, and those of a conda environment's libraries above it. */
static bool from_environment(tt_project *project, tt_job *job, const char *header)
{
    const char *python = tt_plan_lookup(project, &job->arguments, "Python.h");
    if (!python)
        return false;
    const char *folder = tt_path_join(project->arena, python, "internal");
    if (!tt_plan_has(project, folder, header))
        folder = tt_path_parent(project->arena, python);
    return tt_plan_has(project, folder, header) && add_folder(project, job, "-idirafter", folder);
}

/* omp.h and quadmath.h come with GCC. */
static bool from_gcc(tt_project *project, tt_job *job, const char *header)
{
    tt_strings found = tt_paths_matching(project->arena, "/usr/lib/gcc/*/*/include");
    bool added = false;
    for (size_t i = found.count; i > 0 && !added; i--)
        added = tt_plan_has(project, found.items[i - 1], header) &&
                add_folder(project, job, "-idirafter", found.items[i - 1]);
    return added;
}

/* What is installed, or else a stand-in. */
static bool from_elsewhere(tt_project *project, tt_job *job, const char *header, const char *includer)
{
    tt_strings flags = tt_installed_flags(project, job, header);
    if (!flags.count)
        return add_folder(project, job, "-idirafter", tt_stand_in_folder(project, job, header, includer));
    bool added = false;
    TT_EACH (flag, flags)
        added |= add_folder(project, job, "", *flag);
    return added;
}

/* The tree's copy may be a stand-in for a platform that lacks the real one. */
static bool has_only_foreign_copy(tt_project *project, const char *header, const char *includer)
{
    tt_tree_entries matches = tt_tree_matches(project->state->tree, header);
    const tt_tree_entry *nearest = tt_tree_nearest(&matches, includer);
    return nearest && tt_project_is_foreign(project, nearest->spelling, NULL);
}

bool tt_project_find_header(tt_project *project, tt_job *job, const char *header, const char *includer)
{
    struct tt_project_state *state = project->state;
    if (tt_equal(header, "Python.h"))
        return add_folder(project, job, "-I", state->python_headers);
    if (!includer || *includer != '/')
        includer = job->file;
    if (has_only_foreign_copy(project, header, includer) && from_elsewhere(project, job, header, includer))
        return true;
    if (from_tree(project, job, state->tree, header, includer) || from_interpreter(project, job, header) ||
        from_environment(project, job, header) || from_gcc(project, job, header))
        return true;
    return from_tree(project, job, tt_tree_with_skipped(project), header, includer) ||
           from_elsewhere(project, job, header, includer);
}

bool tt_is_system_header(tt_project *project, const char *header)
{
    bool found = tt_plan_has(project, "/usr/include", header) || tt_plan_has(project, "/usr/local/include", header);
    TT_EACH (folder, found ? (tt_strings){0} : tt_paths_matching(project->arena, "/usr/include/*-linux-*"))
        found = found || tt_plan_has(project, *folder, header);
    return found;
}

/* Those of the C++ library have no suffix. */
static bool is_missing(tt_project *project, const tt_job *job, const char *header)
{
    return tt_glob("*.h*", header) && !tt_plan_lookup(project, &job->arguments, header) &&
           !tt_list_matches(TT_LIST_COMPILER_HEADERS, header) && !tt_is_system_header(project, header);
}

void tt_project_foresee_headers(tt_project *project, tt_job *job)
{
    tt_arena *scratch = tt_arena_new();
    tt_tree_files files = {0};
    tt_map seen = {0};
    TT_PUSH(scratch, files, tt_tree_add(project->state->tree, job->file));
    tt_includes_close(&files, scratch, project->state->tree, TT_REACH_CERTAIN);
    TT_EACH (file, files)
        TT_EACH (include, (*file)->includes)
            if (!include->beside && !include->conditional && tt_map_add(scratch, &seen, include->name) &&
                is_missing(project, job, include->name))
                tt_project_find_header(project, job, include->name, (*file)->path);
    tt_arena_free(scratch);
}
