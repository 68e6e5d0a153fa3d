/* Chooses the Python headers, and makes one build of the units for each choice. */
#include "plan.h"
#include "state.h"
#include "traverse_tidy/os.h"

#include <string.h>

enum { FIRST_FREE_THREADED = 13, FIRST_FREE_THREADED_STABLE_ABI = 15 };

typedef TT_VEC(tt_python) pythons;

tt_python *tt_plan_python(const char **error, tt_project *project, const char *name)
{
    tt_python *python = tt_python_ask(error, project, name);
    if (!python)
        return NULL;
    TT_EACH (folder, python->headers)
        if (tt_project_owns(project, *folder))
            TT_PUSH(project->arena, project->ownership.libraries, *folder);
    TT_EACH (folder, python->packages)
        if (tt_project_owns(project, *folder))
            TT_PUSH(project->arena, project->ownership.libraries, *folder);
    project->state->owned = (tt_map){0};
    TT_PUSH(project->arena, project->state->pythons, python);
    return python;
}

const tt_python *tt_plan_python_of(tt_project *project, const tt_job *job)
{
    struct tt_project_state *state = project->state;
    const char *headers = tt_plan_lookup(project, &job->arguments, "Python.h");
    TT_EACH (python, state->pythons)
        if (tt_equal((*python)->headers.items[0], headers))
            return *python;
    if (!state->asked_default_python && !project->options->pythons.count) {
        const char *error = NULL;
        state->asked_default_python = true;
        state->default_python = tt_plan_python(&error, project, tt_python_default_name(project->arena));
    }
    return state->default_python;
}

static bool add_interpreter(pythons *chosen, tt_project *project, const char *name)
{
    const char *error = NULL;
    const tt_python *python = tt_plan_python(&error, project, name);
    if (!python) {
        TT_PLAN_ERROR(project, NULL, "%s", error);
        return false;
    }
    TT_PUSH(project->arena, *chosen, *python);
    return true;
}

/* An include folder of the database that is gone and looks like part of a Python environment, or NULL. */
static const char *deleted_environment(tt_project *project, const tt_planned_units *units)
{
    static const char *const signs[] = {"*/python3*", "*/site-packages/*", "*/pip-build-env-*", "*/build-env-*"};
    tt_map seen = {0};
    TT_EACH (unit, *units) {
        TT_EACH (argument, unit->flags.arguments) {
            const char *folder = unit->listed ? tt_flag_include_folder(*argument) : NULL;
            if (!folder || !tt_map_add(project->arena, &seen, folder) || tt_is_folder(folder))
                continue;
            for (size_t i = 0; i < TT_COUNT(signs); i++)
                if (tt_glob(signs[i], folder) || !project->state->python_headers)
                    return folder;
        }
    }
    return NULL;
}

static const char *label_of(tt_arena *arena, const tt_python *python)
{
    const char *suffix = python->free_threaded ? "t" : "";
    return python->minor < 0 ? tt_format(arena, "3%s", suffix) : tt_format(arena, "3.%d%s", python->minor, suffix);
}

static bool defines_no_gil(const tt_strings *arguments)
{
    return tt_strings_contain(arguments, "-DPy_GIL_DISABLED") || tt_strings_contain(arguments, "-DPy_GIL_DISABLED=1");
}

/* With no --python: the headers that the flags lead to, else those of the default interpreter. */
static bool choose_default(pythons *chosen, tt_project *project, const tt_planned_units *units)
{
    struct tt_project_state *state = project->state;
    tt_arena *arena = project->arena;
    TT_EACH (unit, *units) {
        state->python_headers = tt_plan_lookup(project, &unit->flags.arguments, "Python.h");
        if (state->python_headers) {
            tt_python *python = tt_python_of_headers(arena, state->python_headers);
            python->free_threaded |= defines_no_gil(&unit->flags.arguments);
            TT_PUSH(arena, *chosen, *python);
            break;
        }
    }
    const char *deleted = deleted_environment(project, units);
    const char *name = tt_python_default_name(arena);
    if (!chosen->count) {
        state->asked_default_python = true;
        if (!add_interpreter(chosen, project, name))
            return false;
    } else if (deleted) {
        const char *error = NULL;
        state->asked_default_python = true;
        state->default_python = tt_plan_python(&error, project, name);
        if (!state->default_python)
            return true;
        chosen->items[0].packages = state->default_python->packages;
    }
    if (deleted)
        TT_PLAN_REMARK(project,
                       "the compilation database names %s, which no longer exists; the headers of the "
                       "interpreter '%s' were used instead",
                       deleted, name);
    return true;
}

static bool has_label(const pythons *chosen, tt_arena *arena, const char *label)
{
    TT_EACH (python, *chosen)
        if (tt_equal(label_of(arena, python), label))
            return true;
    return false;
}

/* The pyconfig.h of a build with the GIL leaves Py_GIL_DISABLED undefined, so its headers serve both. */
static void add_free_threaded(pythons *chosen, tt_project *project)
{
    tt_arena *arena = project->arena;
    const char *too_old = NULL;
    bool any = false;
    for (size_t i = 0, count = chosen->count; i < count; i++) {
        tt_python python = chosen->items[i];
        if (python.minor >= 0 && python.minor < FIRST_FREE_THREADED) {
            too_old = label_of(arena, &python);
            continue;
        }
        any = python.free_threaded = true;
        if (!has_label(chosen, arena, label_of(arena, &python)))
            TT_PUSH(arena, *chosen, python);
    }
    if (!any)
        TT_PLAN_ERROR(project, NULL,
                      "--free-threaded needs the headers of Python 3.13 or later, and these are of %s; "
                      "name a newer interpreter with --python",
                      too_old);
    else if (too_old)
        TT_PLAN_REMARK(project, "Python %s has no free-threaded build, so it was checked only with the GIL", too_old);
}

static void add_folders(tt_flags *flags, tt_arena *arena, const char *flag, const tt_strings *folders)
{
    TT_EACH (folder, *folders)
        TT_PUSH(arena, flags->arguments, tt_format(arena, "%s%s", flag, *folder));
}

/* Takes out the folders of any other Python, so that headers of two versions are never mixed. */
static void drop_python_folders(tt_flags *flags, tt_project *project)
{
    size_t kept = 0;
    TT_EACH (argument, flags->arguments) {
        const char *folder = tt_flag_include_folder(*argument);
        bool python = folder && tt_plan_has(project, folder, "Python.h");
        bool internal = folder && tt_glob("*/python3*/internal*", folder);
        if (!python && !internal)
            flags->arguments.items[kept++] = *argument;
    }
    flags->arguments.count = kept;
}

static tt_job make_job(tt_project *project, const tt_planned_unit *unit, const tt_python *python)
{
    tt_arena *arena = project->arena;
    tt_flags flags = {0};
    tt_flags_merge(&flags, arena, &unit->flags);
    if (python->command)
        drop_python_folders(&flags, project);
    if (python->command || (!unit->listed && !tt_plan_lookup(project, &flags.arguments, "Python.h")))
        add_folders(&flags, arena, "-I", &python->headers);
    if (!unit->listed && unit->language == TT_LANGUAGE_CXX)
        add_folders(&flags, arena, "-isystem", &project->state->tree->binding_folders);
    add_folders(&flags, arena, "-isystem", &python->packages);
    if (python->free_threaded && !defines_no_gil(&flags.arguments))
        TT_PUSH(arena, flags.arguments, "-DPy_GIL_DISABLED=1");
    if (python->free_threaded && python->minor < FIRST_FREE_THREADED_STABLE_ABI)
        TT_PUSH(arena, flags.arguments, "-UPy_LIMITED_API"); /* Python.h refuses the two together. */
    return (tt_job){.file = unit->file->path,
                    .folder = unit->folder,
                    .arguments = tt_flags_render(arena, &flags, unit->language),
                    .spelling = unit->spelling,
                    .named = tt_strings_contain(&project->paths, unit->file->path),
                    .required = unit->required,
                    .in_paths = unit->in_paths,
                    .optional = unit->optional,
                    .guessed_standard = unit->guessed_standard};
}

/* Paths in the arguments are absolute, so the folder does not tell two jobs apart. */
static int compare_jobs(const void *left_job, const void *right_job)
{
    const tt_job *left = left_job;
    const tt_job *right = right_job;
    int order = strcmp(left->file, right->file);
    for (size_t i = 0; !order && i < left->arguments.count && i < right->arguments.count; i++)
        order = strcmp(left->arguments.items[i], right->arguments.items[i]);
    return order ? order
                 : (left->arguments.count > right->arguments.count) - (left->arguments.count < right->arguments.count);
}

static bool same_jobs(const tt_build *left, const tt_build *right)
{
    bool same = left->jobs.count == right->jobs.count;
    for (size_t i = 0; same && right->jobs.items && i < left->jobs.count; i++)
        same = compare_jobs(&left->jobs.items[i], &right->jobs.items[i]) == 0;
    return same;
}

static void add_build(tt_project *project, const tt_planned_units *units, const tt_python *python)
{
    tt_arena *arena = project->arena;
    tt_build build = {.label = label_of(arena, python)};
    TT_EACH (unit, *units)
        TT_PUSH(arena, build.jobs, make_job(project, unit, python));
    TT_SORT(build.jobs, compare_jobs);
    size_t kept = 0;
    TT_EACH (job, build.jobs)
        if (!kept || compare_jobs(job, &build.jobs.items[kept - 1]) != 0)
            build.jobs.items[kept++] = *job;
    build.jobs.count = kept;
    TT_EACH (other, project->builds) {
        if (same_jobs(other, &build))
            return;
        if (tt_equal(other->label, build.label))
            build.label = tt_format(arena, "%s (%s)", build.label, python->command);
    }
    TT_PUSH(arena, project->builds, build);
}

bool tt_plan_builds(tt_project *project, const tt_planned_units *units)
{
    const tt_options *options = project->options;
    pythons chosen = {0};
    TT_EACH (name, options->pythons)
        add_interpreter(&chosen, project, *name);
    if (!units->count)
        return true;
    if (options->pythons.count ? !chosen.count : !choose_default(&chosen, project, units))
        return false;
    if (options->free_threaded)
        add_free_threaded(&chosen, project);
    TT_EACH (python, chosen)
        add_build(project, units, python);
    return true;
}
