/* Checks one translation unit on its own. */
#include "tidy.h"
#include "traverse_tidy/baseline.h"
#include "traverse_tidy/checks.h"
#include "traverse_tidy/extract.h"
#include "traverse_tidy/fix.h"

void tt_tidy_check(tt_result *result, tt_project *project, tt_front *front)
{
    tt_arena *arena = project->arena;
    const tt_settings *settings = &project->settings;
    tt_link_options options = tt_link_options_of(project);
    options.one_unit = true;
    tt_unit *unit = tt_extract(arena, front, &options, &(tt_needs){0}, false);
    tt_model *model = tt_model_build(tt_link(arena, &(tt_units){.items = &unit, .count = 1}, &options));
    tt_model_seal(model);
    tt_nolint nolint = {.sources = project->sources, .errors = &result->errors};
    /* A name in `roots` that this unit lacks is no error: another may have it. */
    tt_check check = {.arena = arena,
                      .program = model->program,
                      .model = model,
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
