/* Checks each build of a project: parses and links until the program lacks nothing, and then runs the rules. */
#include "preamble.h"
#include "problems.h"
#include "replay.h"
#include "schedule.h"
#include "traverse_tidy/checks.h"
#include "traverse_tidy/extract.h"
#include "traverse_tidy/fix.h"
#include "traverse_tidy/os.h"

#include <assert.h>

static tt_model *link_units(tt_runner *runner, tt_arena *arena)
{
    tt_units units = {0};
    TT_EACH (entry, runner->entries)
        if (entry->unit)
            TT_PUSH(arena, units, entry->unit);
    tt_link_options options = tt_link_options_of(runner->project);
    options.doubted = tt_project_doubts;
    return tt_model_build(tt_link(arena, &units, &options));
}

/* Parses until no unit could answer a need. The model lives in the project's arena. NULL when the run is cancelled. */
static tt_model *link_all(tt_runner *runner, tt_relevance *relevance)
{
    bool going = tt_runner_parse(runner);
    for (int round = 0; going; round++) {
        tt_arena *arena = tt_arena_new();
        tt_model *model = link_units(runner, arena);
        runner->changed = false;
        tt_schedule(runner, relevance, &model->program->needs, round);
        going = tt_runner_parse(runner);
        if (going && !runner->changed) {
            tt_arena_adopt(runner->project->arena, arena);
            tt_model_seal(model);
            return model;
        }
        tt_arena_free(arena);
    }
    return NULL;
}

/* What tells which files can matter is freed before the rules run, as they need the most memory. */
static tt_model *link_build(tt_runner *runner)
{
    tt_arena *scratch = tt_arena_new();
    tt_model *model = link_all(runner, tt_relevance_new(scratch, runner->project));
    TT_EACH (entry, runner->entries)
        entry->text = NULL;
    tt_arena_free(scratch);
    return model;
}

#ifndef NDEBUG
/* Whether the closure held all that the rules and the fixes asked for. */
static bool was_enough(tt_runner *runner, const tt_program *program)
{
    if (program->late_needs.count)
        tt_schedule(runner, tt_relevance_new(program->arena, runner->project), &program->late_needs, 1);
    return !runner->queue.count;
}
#endif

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
    const tt_model *model = link_build(runner);
    if (model) {
        tt_check check = {.arena = model->program->arena,
                          .program = model->program,
                          .model = model,
                          .settings = &project->settings,
                          .project = project,
                          .nolint = nolint,
                          .whole_program = true,
                          .free_threaded = tt_ends_with(build->label, "t")};
        tt_check_program(&check);
        tt_fix_attach(&check);
        assert(was_enough(runner, model->program));
        conclude(runner, &check, build->label);
    }
    TT_EACH (entry, runner->entries)
        tt_arena_adopt(project->arena, entry->arena);
    tt_preambles_close(runner);
    return model != NULL;
}

static bool check_builds(tt_runner *runner, const tt_limits *limits)
{
    tt_project *project = runner->project;
    tt_nolint nolint = {.sources = project->sources, .errors = &runner->result->errors};
    runner->pool = tt_pool_new(project->arena, project->options->jobs, limits);
    bool going = true;
    for (size_t i = 0; going && i < project->builds.count; i++)
        going = check_build(runner, &project->builds.items[i], &nolint);
    tt_pool_stop(runner->pool);
    if (going)
        tt_problems_report(runner);
    return going;
}

static bool replay_or_check(tt_runner *runner, const tt_limits *limits)
{
    if (runner->journal.spoiled)
        return check_builds(runner, limits);
    tt_replay replay = tt_replay_prepare(runner->cache, &runner->journal, runner->project);
    if (tt_replay_load(runner->result, &replay))
        return true;
    bool going = check_builds(runner, limits);
    if (going && !runner->journal.spoiled)
        tt_replay_store(&replay, runner->result);
    return going;
}

bool tt_run(tt_result *result, tt_project *project, const tt_observer *observer)
{
    tt_arena *arena = project->arena;
    tt_runner runner = {.project = project, .result = result, .observer = observer, .journal.arena = arena};
    runner.resource_folder = tt_path_real(arena, "/proc/self/exe/../../lib/traverse-tidy");
    tt_limits limits;
    bool going = true;
    if (tt_limits_read(&limits, &result->errors, arena)) {
        runner.cache = tt_cache_open(project, limits.cache_mebibytes);
        /* The journal would miss a buffer, and a file that was read before. */
        runner.journal.spoiled = !runner.cache || project->sources->files.entries;
        tt_journal_switch(runner.journal.spoiled ? NULL : &runner.journal);
        going = !tt_project_plan(result, project) || replay_or_check(&runner, &limits);
        tt_journal_switch(NULL);
        tt_cache_close(runner.cache);
    }
    tt_result_finish(result, arena);
    return going;
}
