/* Makes the project's own what it builds from beside its root, as a binding in a larger repository does. */
#include "plan.h"
#include "roles.h"
#include "state.h"
#include "traverse_tidy/os.h"

#include <string.h>

static bool is_library(tt_project *project, const char *path)
{
    for (; !tt_path_within(project->root, path); path = tt_path_parent(project->arena, path)) {
        tt_folder_kind kind = tt_folder_classify(project->arena, path);
        if (kind == TT_FOLDER_LIBRARY || kind == TT_FOLDER_BINDING)
            return true;
    }
    return strlen(path) <= 1; /* It has nothing in common with the project. */
}

bool tt_plan_adopt(tt_project *project, const char *user, const char *path)
{
    if (tt_path_within(path, project->root) || tt_project_owns(project, path) || is_library(project, path))
        return false;
    tt_project_follow(project, user, path);
    return true;
}

const char *tt_plan_repository(tt_project *project)
{
    tt_arena *arena = project->arena;
    for (const char *folder = project->root; strlen(folder) > 1; folder = tt_path_parent(arena, folder))
        if (tt_exists(tt_path_join(arena, folder, ".git")))
            return folder;
    return NULL;
}

void tt_plan_adopt_included(tt_project *project, const tt_tree_files *files)
{
    TT_EACH (file, *files) {
        if (!tt_project_owns(project, (*file)->path))
            continue;
        TT_EACH (include, (*file)->includes)
            if (include->beside && *include->name != '/')
                tt_plan_adopt(project, (*file)->path, include->beside->path);
    }
}
