/* Opens the project in the working directory, as the plugin does. Prints whether the given file may be edited, or with
 * no argument the oldest Python that the project supports. */
#include "traverse_tidy/os.h"
#include "traverse_tidy/project.h"

#include <stdio.h>

int main(int count, char **arguments)
{
    tt_arena *arena = tt_arena_new();
    tt_options options = {.folder = tt_path_real(arena, ".")};
    tt_sources sources = {.arena = arena};
    tt_errors errors = {0};
    tt_project *project = tt_project_open(&errors, arena, &options, &sources);
    if (project && count > 1)
        puts(tt_project_may_edit(project, tt_path_real(arena, arguments[1])) ? "yes" : "no");
    else if (project)
        printf("3.%d\n", project->settings.min_python);
    tt_arena_free(arena);
    return !project;
}
