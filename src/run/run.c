/* Checks each build of a project: parses, analyses, and parses again what the analysis found it lacks. */
#include "preamble.h"
#include "schedule.h"
#include "traverse_tidy/checks.h"
#include "traverse_tidy/fix.h"
#include "traverse_tidy/os.h"

static bool is_excluded(void *project, const char *path)
{
    return tt_project_excludes(project, path);
}

static tt_check check_units(tt_runner *runner, tt_arena *arena, tt_nolint *nolint)
{
    tt_project *project = runner->project;
    tt_units units = {0};
    TT_EACH (entry, runner->entries)
        if (entry->unit)
            TT_PUSH(arena, units, entry->unit);
    tt_link_options *options = TT_NEW(arena, tt_link_options);
    *options = (tt_link_options){.roots = &project->settings.roots,
                                 .allow = &project->settings.allow,
                                 .types = tt_settings_need_types(&project->settings),
                                 .context = project,
                                 .excluded = is_excluded};
    tt_check check = {.arena = arena,
                      .program = tt_analyse(arena, &units, options),
                      .settings = &project->settings,
                      .project = project,
                      .nolint = nolint,
                      .whole_program = true};
    tt_check_program(&check);
    return check;
}

static void conclude(tt_runner *runner, tt_check *check, const char *label)
{
    tt_project *project = runner->project;
    tt_result *result = runner->result;
    tt_check_collect(result, check, project->builds.count > 1 ? label : NULL);
    TT_EACH (name, check->program->unknown_roots)
        TT_PUSH(project->arena, result->errors,
                (tt_error){NULL, tt_format(project->arena,
                                           "the roots setting names '%s', which the project does not define", *name)});
    TT_PUSH(project->arena, result->builds, label);
    result->files += runner->entries.count;
    TT_EACH (entry, runner->entries) {
        result->parsed += entry->unit && entry->parsed;
        result->cached += entry->unit && !entry->parsed;
    }
    if (!project->options->dump_ir)
        return;
    tt_buffer listing = {.arena = project->arena};
    TT_EACH (unit, check->program->units)
        tt_unit_dump(&listing, *unit);
    result->listing = tt_buffer_text(&listing);
}

static bool check_build(tt_runner *runner, tt_build *build, tt_nolint *nolint)
{
    tt_project *project = runner->project;
    bool exhaustive = project->options->exhaustive;
    runner->entries = (__typeof__(runner->entries)){0};
    TT_EACH (job, build->jobs)
        TT_PUSH(project->arena, runner->entries, (tt_entry){.job = job, .eager = exhaustive, .everything = exhaustive});
    TT_EACH (entry, runner->entries)
        (exhaustive ? tt_runner_queue : tt_runner_recall)(runner, entry);
    tt_relevance *relevance = tt_relevance_new(project);
    bool going = tt_runner_parse(runner);
    for (int round = 0; going; round++) {
        tt_arena *arena = tt_arena_new();
        tt_check check = check_units(runner, arena, nolint);
        const tt_needs *needs = &check.program->needs;
        runner->changed = false;
        tt_schedule(runner, relevance, needs, round);
        going = tt_runner_parse(runner);
        if (going && !runner->changed) {
            /* Fixes are worked out only for the final findings, and can have needs of their own. */
            size_t known = needs->count;
            tt_fix_attach(&check);
            if (needs->count > known)
                tt_schedule(runner, relevance, &(tt_needs){needs->items + known, needs->count - known}, round);
            going = tt_runner_parse(runner);
        }
        if (going && !runner->changed) {
            tt_arena_adopt(project->arena, arena);
            conclude(runner, &check, build->label);
            break;
        }
        tt_arena_free(arena);
    }
    TT_EACH (entry, runner->entries)
        tt_arena_adopt(project->arena, entry->arena);
    tt_preambles_close(runner);
    return going;
}

bool tt_run(tt_result *result, tt_project *project, const tt_observer *observer)
{
    tt_arena *arena = project->arena;
    tt_runner runner = {.project = project, .result = result, .observer = observer};
    runner.resource_folder = tt_path_real(arena, "/proc/self/exe/../../lib/traverse-tidy");
    tt_limits limits;
    tt_nolint nolint = {.sources = project->sources, .errors = &result->errors};
    bool going = true;
    bool limited = tt_limits_read(&limits, &result->errors, arena);
    runner.cache = limited ? tt_cache_open(project, limits.cache_mebibytes) : NULL;
    if (limited && tt_project_plan(result, project)) {
        runner.pool = tt_pool_new(arena, project->options->jobs, &limits);
        for (size_t i = 0; going && i < project->builds.count; i++)
            going = check_build(&runner, &project->builds.items[i], &nolint);
        tt_pool_stop(runner.pool);
        tt_cache_close(runner.cache);
    }
    tt_strings_sort(&runner.unconsulted);
    if (runner.unconsulted.count)
        TT_PUSH(arena, result->remarks,
                tt_format(arena, "could not consult %zu of the other files for roots and bodies; %s",
                          runner.unconsulted.count, runner.unconsulted.items[0]));
    tt_result_finish(result, arena);
    return going;
}
