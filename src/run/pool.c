/* Starts copies of this program as workers, hands them requests, and watches their time and memory. A worker
 * holds on to its last parse, and is asked again when more of that unit is needed. */
#include "pool.h"

#include "traverse_tidy/hash.h"
#include "traverse_tidy/os.h"

#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_WORKERS = 256, POLL_MILLISECONDS = 50 };
/* A longer gap between two looks at the clock is taken for a suspension, in which the workers did not run either. */
enum { LONGEST_GAP = 4 * POLL_MILLISECONDS };

/* Beyond the number of jobs, some workers may idle with a parse that would be slow to repeat, while all such parses
 * together are not too large. */
enum { SPARE_WORKERS = 16, SLOW_MILLISECONDS = 400, HELD_MEBIBYTES = 2048 };

typedef struct {
    pid_t pid; /* Zero when it is not running. */
    int socket;
    void *tag;     /* NULL when it is idle. */
    int64_t spent; /* Milliseconds on its request. */
    bool past_clang;
    int start_error;
    uint64_t holds; /* The hash of its last request's key, unless that failed. */
    int64_t worth;  /* The milliseconds that holding it may save, or zero. */
} worker;

struct tt_pool {
    TT_VEC(worker) workers;
    size_t jobs;
    tt_limits limits;
    int64_t timed, measured; /* When the workers' time and memory were last looked at. */
};

tt_pool *tt_pool_new(tt_arena *arena, unsigned size, const tt_limits *limits)
{
    size = tt_job_count(size);
    tt_pool *pool = TT_NEW(arena, tt_pool);
    pool->limits = *limits;
    pool->jobs = size < MOST_WORKERS - SPARE_WORKERS ? size : MOST_WORKERS - SPARE_WORKERS;
    pool->workers.count = pool->jobs + SPARE_WORKERS;
    pool->workers.items = TT_ARRAY(arena, worker, pool->workers.count);
    return pool;
}

/* Returns an errno value, or zero. */
static int start(worker *child)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return errno;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    char *arguments[] = {"traverse-tidy", TT_WORKER_FLAG, NULL};
    int error = posix_spawn(&child->pid, "/proc/self/exe", &actions, NULL, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    child->socket = ends[0];
    if (error) {
        close(ends[0]);
        child->pid = 0;
    }
    return error;
}

/* Returns its wait status. */
static int stop(worker *child)
{
    int status = 0;
    if (!child->pid)
        return status;
    kill(child->pid, SIGKILL);
    close(child->socket);
    while (waitpid(child->pid, &status, 0) < 0 && errno == EINTR)
        continue;
    child->pid = 0;
    return status;
}

void tt_pool_stop(tt_pool *pool)
{
    TT_EACH (child, pool->workers)
        stop(child);
}

static size_t count_busy(const tt_pool *pool)
{
    size_t busy = 0;
    TT_EACH (child, pool->workers)
        busy += child->tag != NULL;
    return busy;
}

bool tt_pool_has_room(const tt_pool *pool)
{
    return count_busy(pool) < pool->jobs;
}

bool tt_pool_is_busy(const tt_pool *pool)
{
    return count_busy(pool) != 0;
}

/* The idle worker that holds the parse, or else the one with the least to lose. */
static worker *choose(const tt_pool *pool, uint64_t key)
{
    worker *best = NULL;
    TT_EACH (child, pool->workers) {
        if (child->tag)
            continue;
        if (child->holds == key)
            return child;
        if (!best || child->worth < best->worth || (child->worth == best->worth && child->pid && !best->pid))
            best = child;
    }
    assert(best);
    return best;
}

void tt_pool_submit(tt_pool *pool, void *tag, tt_request *request)
{
    tt_buffer message = {.arena = tt_arena_new()};
    tt_buffer key = tt_request_key(message.arena, request);
    uint64_t hash = tt_hash(key.data, key.size);
    worker *child = choose(pool, hash);
    request->resumes = child->holds == hash;
    *child = (worker){.pid = child->pid,
                      .socket = child->socket,
                      .tag = tag,
                      .holds = hash,
                      .worth = request->resumes ? child->worth : 0};
    child->start_error = child->pid ? 0 : start(child);
    tt_codec writer = tt_codec_writer(&message);
    tt_code_request(&writer, request);
    if (child->pid) /* If this fails the worker is gone, which the wait will find. */
        tt_message_send(child->socket, &message);
    tt_arena_free(message.arena);
}

static long resident_mebibytes(pid_t pid)
{
    char text[128] = "";
    snprintf(text, sizeof text, "/proc/%d/statm", (int)pid);
    FILE *file = fopen(text, "re");
    if (!file)
        return 0;
    const char *second = fgets(text, sizeof text, file) ? strchr(text, ' ') : NULL;
    fclose(file);
    return second ? strtol(second, NULL, 10) * sysconf(_SC_PAGESIZE) >> 20 : 0;
}

static bool has_memory_to_hold(const tt_pool *pool, const worker *child)
{
    long total = 0;
    TT_EACH (each, pool->workers)
        total += each == child || each->worth ? resident_mebibytes(each->pid) : 0;
    return total < HELD_MEBIBYTES;
}

/* Why a busy worker must be given up, or NULL. */
static const char *exceeded_limit(tt_arena *arena, const tt_pool *pool, const worker *child, bool measure)
{
    if (child->start_error)
        return tt_format(arena, "could not be parsed, as no process would start: %s", strerror(child->start_error));
    if (child->spent > pool->limits.seconds * 1000)
        return tt_format(arena, "could not be parsed within the time limit of %ld s; " TT_TIME_VARIABLE " sets another",
                         pool->limits.seconds);
    if (measure && resident_mebibytes(child->pid) > pool->limits.mebibytes)
        return tt_format(arena,
                         "could not be parsed within the memory limit of %ld MiB; " TT_MEMORY_VARIABLE " sets another",
                         pool->limits.mebibytes);
    return NULL;
}

static const char *describe_crash(tt_arena *arena, const worker *child, int status)
{
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL)
        return "could not be parsed, as its process was killed, perhaps for want of memory";
    const char *how =
        WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : tt_format(arena, "exit status %d", WEXITSTATUS(status));
    return child->past_clang ? tt_format(arena, "made traverse-tidy crash (%s); please report this bug", how)
                             : tt_format(arena, "made Clang crash (%s)", how);
}

/* Without a `limit` that it exceeded, the worker has crashed. */
static void give_up(tt_reply *reply, tt_arena *arena, worker *child, const char *limit)
{
    int status = stop(child);
    *reply = (tt_reply){.tag = child->tag, .died = true, .crashed = !limit};
    reply->response.outcome.error = limit ? limit : describe_crash(arena, child, status);
    *child = (worker){0};
}

/* False when the worker has only said how far it is. */
static bool receive(tt_reply *reply, tt_arena *arena, const tt_pool *pool, worker *child)
{
    tt_buffer message = {.arena = arena};
    bool received = tt_message_receive(&message, child->socket);
    if (received && !message.size) {
        child->past_clang = true;
        return false;
    }
    *reply = (tt_reply){.tag = child->tag};
    tt_codec reader = tt_codec_reader(arena, tt_buffer_text(&message), message.size);
    tt_code_response(&reader, &reply->response);
    if (!received || reader.failed)
        give_up(reply, arena, child, NULL);
    else if (!reply->response.is_held)
        child->holds = child->worth = 0;
    else if (child->spent >= SLOW_MILLISECONDS && has_memory_to_hold(pool, child))
        child->worth = child->spent;
    child->tag = NULL;
    return true;
}

/* Spares the workers whose socket has something to read. */
static bool enforce_limits(tt_reply *reply, tt_arena *arena, tt_pool *pool, const struct pollfd *sockets)
{
    int64_t now = tt_milliseconds();
    TT_EACH (child, pool->workers)
        child->spent += now - pool->timed < LONGEST_GAP ? now - pool->timed : LONGEST_GAP;
    pool->timed = now;
    bool measure = now - pool->measured >= POLL_MILLISECONDS;
    if (measure)
        pool->measured = now;
    for (size_t i = 0; i < pool->workers.count; i++) {
        worker *child = &pool->workers.items[i];
        const char *limit = child->tag && !sockets[i].revents ? exceeded_limit(arena, pool, child, measure) : NULL;
        if (limit) {
            give_up(reply, arena, child, limit);
            return true;
        }
    }
    return false;
}

bool tt_pool_wait(tt_reply *reply, tt_arena *arena, tt_pool *pool, const tt_observer *observer)
{
    struct pollfd sockets[MOST_WORKERS];
    for (;;) {
        for (size_t i = 0; i < pool->workers.count; i++) {
            const worker *child = &pool->workers.items[i];
            sockets[i] = (struct pollfd){.fd = child->tag && child->pid ? child->socket : -1, .events = POLLIN};
        }
        int ready = poll(sockets, pool->workers.count, POLL_MILLISECONDS);
        if (observer && observer->cancelled && observer->cancelled(observer->context))
            return false;
        if (enforce_limits(reply, arena, pool, sockets))
            return true;
        for (size_t i = 0; ready > 0 && i < pool->workers.count; i++)
            if (sockets[i].revents && receive(reply, arena, pool, &pool->workers.items[i]))
                return true;
    }
}
