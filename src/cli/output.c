/* Sends the command's output to its place, and its errors to standard error. */
#include "command.h"
#include "traverse_tidy/os.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool tt_command_colors(const tt_command *command, FILE *stream)
{
    const char *when = command->given[TT_OPTION_COLOR];
    if (tt_equal(when, "always") || tt_equal(when, "never"))
        return tt_equal(when, "always");
    const char *no_color = getenv("NO_COLOR");
    return stream && isatty(fileno(stream)) && !(no_color && *no_color) && !tt_equal(getenv("TERM"), "dumb");
}

FILE *tt_command_stream(const tt_command *command)
{
    const char *path = command->given[TT_OPTION_OUTPUT];
    if (!path || tt_equal(path, "-") || tt_equal(path, "/dev/stdout"))
        return stdout;
    return tt_equal(path, "/dev/stderr") ? stderr : NULL;
}

/* A reader that has seen enough, as `head` does, is no error. */
static bool write_stream(FILE *stream, const tt_buffer *output)
{
    return (fwrite(tt_buffer_text(output), 1, output->size, stream) == output->size && fflush(stream) == 0) ||
           errno == EPIPE;
}

/* Whether the path stands for a pipe, a device or an open file, none of which can be replaced by a new file. */
static bool is_channel(const char *path)
{
    struct stat status;
    return tt_starts_with(path, "/dev/fd/") || tt_starts_with(path, "/proc/self/fd/") ||
           (stat(path, &status) == 0 && !S_ISREG(status.st_mode));
}

static bool append_to(const char *path, const tt_buffer *output)
{
    FILE *channel = fopen(path, "ae");
    if (!channel)
        return false;
    bool written = write_stream(channel, output);
    return (fclose(channel) == 0 || errno == EPIPE) && written;
}

static bool write_file(const char *path, const tt_buffer *output)
{
    return is_channel(path) ? append_to(path, output) : tt_file_replace(path, output->data, output->size);
}

const char *tt_command_summarize_job(const tt_report_data *report)
{
    const char *path = getenv("GITHUB_STEP_SUMMARY");
    if (!path || !*path)
        return NULL;
    struct stat status;
    tt_buffer summary = {.arena = report->arena};
    tt_report_job_summary(&summary, report, stat(path, &status) == 0 ? (size_t)status.st_size : 0);
    if (append_to(path, &summary))
        return NULL;
    return tt_format(report->arena, "cannot add to the job summary in %s: %s", path, strerror(errno));
}

tt_exit_status tt_command_deliver(const tt_command *command, const tt_buffer *output, tt_exit_status status)
{
    const char *path = command->given[TT_OPTION_OUTPUT];
    FILE *stream = tt_command_stream(command);
    if (stream ? write_stream(stream, output) : write_file(path, output))
        return status;
    const char *cause = strerror(errno);
    return tt_command_fail(command, NULL,
                           tt_format(command->arena, "cannot write to %s: %s", path ? path : "standard output", cause));
}

void tt_command_tell(const tt_command *command, tt_reporter *reporter, const tt_result *result)
{
    tt_arena *arena = command->arena;
    tt_buffer text = {.arena = arena};
    reporter(&text, &(tt_report_data){.arena = arena,
                                      .result = result,
                                      .sources = &(tt_sources){.arena = arena},
                                      .folder = command->options.folder,
                                      .color = tt_command_colors(command, stderr)});
    write_stream(stderr, &text);
}

tt_exit_status tt_command_fail(const tt_command *command, const char *file, const char *message)
{
    tt_result result = {0};
    TT_PUSH(command->arena, result.errors, (tt_error){.file = file, .message = message});
    tt_command_tell(command, tt_report_errors, &result);
    return TT_EXIT_TROUBLE;
}
