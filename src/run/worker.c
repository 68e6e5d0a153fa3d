/* A child process that parses one file after another, so that a crash in Clang costs only that file. Its standard
 * input is a socket to the command. */
#include "protocol.h"
#include "traverse_tidy/checks.h"
#include "traverse_tidy/run.h"

#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

typedef struct {
    tt_arena *arena;
    const tt_request *request;
    tt_buffer unit;
} task;

static void extract(void *context, tt_front *front)
{
    task *work = context;
    const tt_request *request = work->request;
    tt_message_send(STDIN_FILENO, &(tt_buffer){0});
    tt_unit_write(&work->unit,
                  tt_extract(work->arena, front, &request->settings, &request->needs, request->everything));
}

static tt_response serve(tt_arena *arena, const tt_request *request)
{
    tt_sources overlays = {.arena = arena};
    TT_EACH (overlay, request->overlays)
        tt_sources_overlay(&overlays, overlay->path, overlay->text, overlay->size);
    tt_origins origins = {.arena = arena, .ownership = &request->ownership};
    task work = {arena, request, {.arena = arena}};
    tt_parse parse = {.folder = request->folder,
                      .arguments = request->arguments,
                      .overlays = &overlays,
                      .classifier = {&origins, tt_origin_of},
                      .lazy = request->lazy,
                      .whole_main_file = request->whole_main_file,
                      .preamble = request->preamble,
                      .makes_preamble = request->makes_preamble,
                      .parsed = extract,
                      .context = &work};
    tt_response response = {0};
    tt_front_parse(&response.outcome, arena, &parse);
    response.unit = (tt_bytes){work.unit.data, work.unit.size};
    tt_buffer dependencies = {.arena = arena};
    tt_codec writer = tt_codec_writer(&dependencies);
    if (response.outcome.dependencies.count)
        tt_code_dependencies(&writer, &response.outcome.dependencies);
    response.dependencies = (tt_bytes){dependencies.data, dependencies.size};
    return response;
}

static bool serve_next(tt_arena *arena)
{
    tt_buffer message = {.arena = arena};
    if (!tt_message_receive(&message, STDIN_FILENO))
        return false;
    tt_request request = {0};
    tt_codec reader = tt_codec_reader(arena, message.data, message.size);
    tt_code_request(&reader, &request);
    if (reader.failed)
        return false;
    tt_response response = serve(arena, &request);
    tt_buffer reply = {.arena = arena};
    tt_codec writer = tt_codec_writer(&reply);
    tt_code_response(&writer, &response);
    return tt_message_send(STDIN_FILENO, &reply);
}

int tt_worker_main(void)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0}); /* A crash must leave no file in the user's project. */
    tt_reserve_heap();
    for (bool more = true; more;) {
        tt_arena *arena = tt_arena_new();
        more = serve_next(arena);
        tt_arena_free(arena);
    }
    return 0;
}
