/* Runs a short command and collects its output. */
#include "traverse_tidy/journal.h"
#include "traverse_tidy/os.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PATIENCE_SECONDS = 30, MILLISECONDS = 1000, MOST_OUTPUT = 64 << 20 };

/* Returns an errno value. */
static int start(pid_t *child, const char *const *command, int output)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    int cause = posix_spawnp(child, command[0], &actions, NULL, (char *const *)command, environ);
    posix_spawn_file_actions_destroy(&actions);
    return cause;
}

/* False when the output does not end. */
static bool drain(tt_buffer *output, int input)
{
    while (output->size < MOST_OUTPUT) {
        struct pollfd readable = {.fd = input, .events = POLLIN};
        char bytes[BUFSIZ];
        int ready = poll(&readable, 1, PATIENCE_SECONDS * MILLISECONDS);
        ssize_t got = ready > 0 ? read(input, bytes, sizeof bytes) : -1;
        if (got == 0)
            return true;
        if (got > 0)
            tt_buffer_add(output, bytes, (size_t)got);
        else if (ready == 0 || errno != EINTR)
            return false;
    }
    return false;
}

/* Returns what went wrong, or NULL. */
static const char *finish(tt_buffer *output, pid_t child, int input)
{
    bool ended = drain(output, input);
    if (!ended)
        kill(child, SIGKILL);
    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR)
        ;
    if (!ended)
        return "it did not finish";
    if (WIFSIGNALED(status))
        return strsignal(WTERMSIG(status));
    return status ? tt_format(output->arena, "it ended with status %d", WEXITSTATUS(status)) : NULL;
}

bool tt_process_ask(tt_strings *answers, const char **error, tt_arena *arena, const char *const *command)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) {
        *error = strerror(errno);
        return false;
    }
    pid_t child = 0;
    int cause = start(&child, command, ends[1]);
    close(ends[1]);
    tt_buffer output = {.arena = arena};
    *error = cause ? strerror(cause) : finish(&output, child, ends[0]);
    close(ends[0]);
    tt_journal_note_command(command, *error ? NULL : tt_buffer_text(&output), output.size);
    for (size_t at = 0; !*error && at < output.size; at += strlen(output.data + at) + 1)
        TT_PUSH(arena, *answers, output.data + at);
    return !*error;
}

unsigned tt_job_count(unsigned asked)
{
    cpu_set_t cores;
    if (asked)
        return asked;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? (unsigned)CPU_COUNT(&cores) : 1;
}
