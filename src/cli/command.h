/* The parts of the command, which share the parsed command line. */
#ifndef TRAVERSE_TIDY_CLI_COMMAND_H
#define TRAVERSE_TIDY_CLI_COMMAND_H

#include "option_table.h"
#include "traverse_tidy/report.h"
#include "traverse_tidy/run.h"

#include <stdio.h>

typedef struct {
    tt_arena *arena;
    tt_options options;
    /* Each option's last value: "" for one that takes none, NULL when it was not given. */
    const char *given[TT_OPTION_COUNT];
} tt_command;

/* arguments.c */

/* Fills `command`, whose arena is set. On failure `problem` says what to change. */
bool tt_command_parse(tt_command *command, const char **problem, int argc, char *const *argv);

/* Each of these does what the command line asks, and prints the outcome. */
tt_exit_status tt_command_check(const tt_command *command);
tt_exit_status tt_command_explain(const tt_command *command);
tt_exit_status tt_command_list_checks(const tt_command *command);
tt_exit_status tt_command_help(const tt_command *command);
tt_exit_status tt_command_version(const tt_command *command);

/* fix.c */

/* Makes the fixes of `result`. For --diff they go to `patch`. Otherwise they are written, and `result` and `project`
 * become those of the fixed code. What goes wrong is added to the result's errors. */
void tt_command_fix(tt_buffer *patch, tt_result *result, tt_project **project, const tt_command *command);

/* output.c */

/* Whether --color, NO_COLOR and the stream allow colour. NULL stands for a file. */
bool tt_command_colors(const tt_command *command, FILE *stream);
/* The stream that --output names; NULL when it names a file. */
FILE *tt_command_stream(const tt_command *command);
/* Writes the command's whole output where --output says. Gives `status`, or trouble after a write error. */
tt_exit_status tt_command_deliver(const tt_command *command, const tt_buffer *output, tt_exit_status status);
/* Adds the report to the summary of the GitHub job, if this is one. Returns what went wrong, or NULL. */
const char *tt_command_summarize_job(const tt_report_data *report);
/* Prints a report on standard error. */
void tt_command_tell(const tt_command *command, tt_reporter *reporter, const tt_result *result);
/* Prints one error, and gives trouble. `file` may be NULL. */
tt_exit_status tt_command_fail(const tt_command *command, const char *file, const char *message);

/* watch.c */

/* tt_run with a progress line on a terminal. A signal to stop ends the workers and then this process. */
void tt_command_run(tt_result *result, tt_project *project);

#endif
