/* The command's main job: checks the project, reports, and decides the exit status. */
#include "command.h"
#include "traverse_tidy/baseline.h"
#include "traverse_tidy/os.h"

static tt_reporter *reporter_for(const char *format)
{
    static const struct {
        const char *format;
        tt_reporter *reporter;
    } reporters[] = {
        {"json", tt_report_json},     {"sarif", tt_report_sarif}, {"github", tt_report_github},
        {"gitlab", tt_report_gitlab}, {"dot", tt_report_dot},
    };
    for (size_t index = 0; index < TT_COUNT(reporters); index++)
        if (tt_equal(reporters[index].format, format))
            return reporters[index].reporter;
    return tt_report_text;
}

/* `project` is NULL only after an error. */
static tt_exit_status status_of(const tt_command *command, const tt_project *project, const tt_result *result)
{
    if (!project || result->errors.count)
        return TT_EXIT_TROUBLE;
    if (command->given[TT_OPTION_EXIT_ZERO])
        return TT_EXIT_CLEAN;
    TT_EACH (finding, result->findings)
        if (tt_rules[finding->rule].severity >= project->settings.fail_on)
            return TT_EXIT_FINDINGS;
    return TT_EXIT_CLEAN;
}

/* A baseline that is read hides findings from the fixes. One that is written records what they leave. */
static void check_and_fix(tt_buffer *patch, tt_result *result, tt_project **project, const tt_command *command)
{
    const char *new_baseline = command->given[TT_OPTION_WRITE_BASELINE];
    tt_command_run(result, *project);
    if (!new_baseline)
        tt_baseline_apply(result, *project);
    if (command->given[TT_OPTION_FIX] || command->given[TT_OPTION_DIFF])
        tt_command_fix(patch, result, project, command);
    if (new_baseline)
        tt_baseline_write(result, *project, tt_path_real(command->arena, new_baseline));
}

static bool output_is_baseline(const tt_command *command, const tt_project *project)
{
    const char *output = command->given[TT_OPTION_OUTPUT];
    const char *written = command->given[TT_OPTION_WRITE_BASELINE];
    const char *baseline = written ? written : project->settings.baseline;
    return output && baseline && tt_equal(tt_path_real(command->arena, output), tt_path_real(command->arena, baseline));
}

tt_exit_status tt_command_check(const tt_command *command)
{
    tt_arena *arena = command->arena;
    tt_sources sources = {.arena = arena};
    tt_result result = {0};
    tt_project *project = tt_project_open(&result.errors, arena, &command->options, &sources);
    if (project && output_is_baseline(command, project))
        return tt_command_fail(command, NULL, "--output would overwrite the baseline");
    tt_buffer output = {.arena = arena};
    if (project)
        check_and_fix(&output, &result, &project, command);

    tt_report_data report = {.arena = arena,
                             .result = &result,
                             .sources = project ? project->sources : &sources,
                             .folder = command->options.folder,
                             .color = tt_command_colors(command, tt_command_stream(command))};
    const char *format = command->given[TT_OPTION_FORMAT];
    if (command->given[TT_OPTION_SHOW_TYPES] && (!format || tt_equal(format, "text")))
        tt_report_types(&output, &report);
    if (result.listing)
        tt_buffer_puts(&output, result.listing);
    else if (!command->given[TT_OPTION_DIFF])
        reporter_for(command->given[TT_OPTION_FORMAT])(&output, &report);
    tt_exit_status status = tt_command_deliver(command, &output, status_of(command, project, &result));
    const char *problem =
        tt_equal(command->given[TT_OPTION_FORMAT], "github") ? tt_command_summarize_job(&report) : NULL;
    if (problem)
        TT_PUSH(arena, result.remarks, problem);
    tt_command_tell(command, tt_report_errors, &result);
    if (project)
        tt_command_tell(command, tt_report_summary, &result);
    return status;
}
