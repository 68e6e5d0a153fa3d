/* Watches over a run: shows its progress on a terminal or in a log, and stops it on Ctrl-C. */
#include "command.h"
#include "traverse_tidy/os.h"
#include "traverse_tidy/unicode.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

/* A quick run shows no progress at all. */
enum { FIRST_DRAW_MS = 400, REDRAW_MS = 100, USUAL_COLUMNS = 80, LOG_LINE_MS = 10000 };

#define ERASE_LINE "\r\033[K"

static const int STOP_SIGNALS[] = {SIGINT, SIGTERM, SIGHUP};
static volatile sig_atomic_t stop_signal, line_is_visible;

typedef struct {
    tt_arena *arena;
    bool on_terminal;
    int64_t next_draw;
    size_t done, total;
    const char *file;
} progress_line;

static size_t terminal_columns(void)
{
    struct winsize size;
    return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col : USUAL_COLUMNS;
}

/* A line that wraps cannot be erased, so the file's name is left out where it does not fit. */
static void draw(progress_line *line)
{
    int64_t now = tt_milliseconds();
    if (now < line->next_draw)
        return;
    if (!line->on_terminal) {
        (void)fprintf(stderr, "traverse-tidy: checking: %zu of %zu parses done\n", line->done, line->total);
        line->next_draw = now + LOG_LINE_MS;
        return;
    }
    const char *counts =
        line->total ? tt_format(line->arena, "Checking %zu/%zu ", line->done, line->total) : "Checking";
    tt_buffer name = {.arena = line->arena};
    bool fits =
        line->file && strlen(counts) + tt_buffer_show(&name, line->file, strlen(line->file)) < terminal_columns();
    (void)fprintf(stderr, ERASE_LINE "%s%s", counts, fits ? tt_buffer_text(&name) : "");
    line_is_visible = true;
    line->next_draw = now + REDRAW_MS;
}

static void on_progress(void *context, size_t done, size_t total, const char *file)
{
    progress_line *line = context;
    line->done = done;
    line->total = total;
    line->file = file ? tt_strdup(line->arena, tt_path_name(file)) : NULL;
    draw(line);
}

static bool is_cancelled(void *context)
{
    draw(context);
    return stop_signal != 0;
}

static void erase_line(void)
{
    if (line_is_visible && write(STDERR_FILENO, ERASE_LINE, sizeof ERASE_LINE - 1) > 0)
        line_is_visible = false;
}

static void on_alarm(int number)
{
    (void)number;
    erase_line();
    (void)raise(stop_signal);
}

/* Only the wait for workers asks whether to stop. Anything else is cut short by the alarm, and idle workers end with
 * their parent. */
static void on_stop_signal(int number)
{
    stop_signal = number;
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_alarm}, NULL);
    alarm(1);
}

void tt_command_run(tt_result *result, tt_project *project)
{
    /* A second signal acts at once. One that the caller ignores, as nohup does, stays ignored. */
    struct sigaction watching = {.sa_handler = on_stop_signal, .sa_flags = (int)(SA_RESTART | SA_RESETHAND)};
    struct sigaction before[TT_COUNT(STOP_SIGNALS)];
    for (size_t index = 0; index < TT_COUNT(STOP_SIGNALS); index++) {
        sigaction(STOP_SIGNALS[index], NULL, &before[index]);
        if (before[index].sa_handler != SIG_IGN)
            sigaction(STOP_SIGNALS[index], &watching, NULL);
    }

    bool on_terminal = isatty(STDERR_FILENO) && !tt_equal(getenv("TERM"), "dumb");
    progress_line line = {.arena = project->arena,
                          .on_terminal = on_terminal,
                          .next_draw = tt_milliseconds() + (on_terminal ? FIRST_DRAW_MS : LOG_LINE_MS)};
    tt_run(result, project, &(tt_observer){.context = &line, .progress = on_progress, .cancelled = is_cancelled});
    erase_line();

    for (size_t index = 0; index < TT_COUNT(STOP_SIGNALS); index++)
        sigaction(STOP_SIGNALS[index], &before[index], NULL);
    /* Ending by the signal, not by a status, lets a shell loop or make stop too. */
    if (stop_signal)
        (void)raise(stop_signal);
}
