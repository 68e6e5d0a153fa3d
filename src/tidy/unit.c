/* Checks one translation unit on its own. */
#include "tidy.h"
#include "traverse_tidy/baseline.h"
#include "traverse_tidy/checks.h"
#include "traverse_tidy/fix.h"

static bool is_excluded(void *project, const char *path)
{
    return tt_project_excludes(project, path);
}

void tt_tidy_check(tt_result *result, tt_project *project, tt_front *front)
{
    tt_arena *arena = project->arena;
    const tt_settings *settings = &project->settings;
    tt_unit *unit = tt_extract(arena, front, settings, &(tt_needs){0}, false);
    tt_link_options options = {.roots = &settings->roots,
                               .allow = &settings->allow,
                               .types = tt_settings_need_types(settings),
                               .one_unit = true,
                               .context = project,
                               .excluded = is_excluded};
    tt_nolint nolint = {.sources = project->sources, .errors = &result->errors};
    /* A name in `roots` that this unit lacks is no error: another may have it. */
    tt_check check = {.arena = arena,
                      .program = tt_analyse(arena, &(tt_units){&unit, 1}, &options),
                      .settings = settings,
                      .project = project,
                      .nolint = &nolint,
                      .whole_program = false};
    tt_check_program(&check);
    tt_fix_attach(&check);
    tt_check_collect(result, &check, NULL);
    tt_result_finish(result, arena);
    tt_baseline_apply(result, project);
}
