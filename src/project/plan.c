/* Plans a run: lists the project, reads its database, adds the other sources, and makes a build for each Python. */
#include "plan.h"
#include "scripts.h"
#include "state.h"
#include "traverse_tidy/os.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

const char *tt_plan_show(const tt_project *project, const char *path)
{
    return tt_path_within(path, project->root) ? tt_path_relative(project->arena, path, project->options->folder)
                                               : path;
}

bool tt_plan_has(tt_project *project, const char *folder, const char *name)
{
    static const bool answers[] = {false, true};
    char path[PATH_MAX];
    int length = snprintf(path, sizeof path, "%s/%s", folder, name);
    if (length < 0 || (size_t)length >= sizeof path)
        return false;
    void **answer = tt_map_slot(project->arena, &project->state->probes, path, (size_t)length);
    if (!*answer)
        *answer = (void *)&answers[tt_is_file(path)];
    return *(const bool *)*answer;
}

const char *tt_plan_lookup(tt_project *project, const tt_strings *arguments, const char *header)
{
    /* The compiler searches all -I folders before the other kinds. */
    const char *later = NULL;
    TT_EACH (argument, *arguments) {
        const char *folder = tt_flag_include_folder(*argument);
        if (!folder || !tt_plan_has(project, folder, header))
            continue;
        if (tt_starts_with(*argument, "-I"))
            return folder;
        later = later ? later : folder;
    }
    return later;
}

void tt_plan_leave_out(tt_project *project, const char *path, const char *reason)
{
    TT_PUSH(project->arena, project->state->result->left_out, (tt_error){.file = path, .message = reason});
}

/* False when no PATH is left to check. */
static bool check_paths(tt_project *project)
{
    bool any = false;
    TT_EACH (path, project->paths) {
        if (tt_is_folder(*path) || tt_sources_get(project->sources, *path)) {
            any = true;
            continue;
        }
        const char *cause = errno == EINVAL ? "it is not a regular file" : strerror(errno);
        TT_PLAN_ERROR(project, *path, "cannot be read: %s", cause);
    }
    return any;
}

/* A folder of -I in the same repository holds the project's own code, even outside its root. */
static void search_include_folders(tt_tree *tree, const tt_flags *flags, const char *repository)
{
    TT_EACH (argument, flags->arguments) {
        const char *folder = tt_flag_include_folder(*argument);
        if (!folder)
            continue;
        const char *real = tt_tree_real_folder(tree, folder);
        if (repository && tt_path_within(real, repository) && !tt_starts_with(*argument, "-isystem"))
            tt_plan_adopt(tree->project, tree->project->root, real);
        tt_tree_search_also(tree, folder);
    }
}

static void add_scripted_paths(tt_project *project)
{
    tt_strings paths = tt_scripts_paths(project);
    TT_EACH (path, paths) {
        bool adopted = tt_plan_adopt(project, project->root, *path);
        if (tt_is_folder(*path))
            tt_tree_search_also(project->state->tree, *path);
        else if (adopted || (!tt_path_within(*path, project->root) && tt_project_owns(project, *path)))
            tt_tree_add(project->state->tree, *path)->wanted = true;
    }
}

bool tt_project_plan(tt_result *result, tt_project *project)
{
    struct tt_project_state *state = project->state;
    state->result = result;
    tt_flags user = {0};
    if (!check_paths(project) || !tt_plan_user_flags(&user, project))
        return false;
    state->tree = tt_tree_list(project, false);
    tt_planned_units units = {0};
    if (!tt_plan_database(&units, project))
        return false;
    state->has_database = units.count > 0;
    if (!state->has_database)
        add_scripted_paths(project);
    const char *repository = tt_plan_repository(project);
    search_include_folders(state->tree, &user, repository);
    TT_EACH (unit, units)
        search_include_folders(state->tree, &unit->flags, repository);
    tt_plan_sources(&units, project, &user);
    return tt_plan_builds(project, &units);
}
