/* A child process that parses one file after another, so that a crash in Clang costs only that file. Its standard
 * input is a socket to the command. */
#include "protocol.h"
#include "traverse_tidy/extract.h"
#include "traverse_tidy/os.h"
#include "traverse_tidy/run.h"

#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

/* A parse and the requests for it. */
typedef struct {
    tt_arena *arena;
    tt_request first, latest;
    tt_origins origins;
    tt_buffer unit;
    bool replied;   /* To the latest. */
    tt_arena *next; /* Of a request for another parse that has come, in `upcoming`. */
    tt_request upcoming;
} task;

/* The parser has seen only some of a preamble's files, and its directives as a file of their own. */
static void add_preamble_files(tt_arena *arena, tt_unit *unit, const tt_unit_files *precompiled)
{
    tt_map listed = {0};
    size_t kept = 0;
    TT_EACH (file, *precompiled)
        TT_PUSH(arena, unit->files, *file);
    TT_EACH (file, unit->files)
        if (!tt_ends_with(file->path, TT_PREAMBLE_SOURCE) && tt_map_add(arena, &listed, file->path))
            unit->files.items[kept++] = *file;
    unit->files.count = kept;
}

static tt_unit_files project_files(tt_origins *origins, const tt_dependencies *dependencies)
{
    tt_unit_files files = {0};
    TT_EACH (each, *dependencies) {
        const char *path = each->kind == TT_DEPENDS_ON_CONTENT ? tt_path_real(origins->arena, each->path) : NULL;
        if (path && tt_origin_of(origins, path) == TT_FROM_PROJECT)
            TT_PUSH(origins->arena, files, (tt_file){.path = path, .hash = each->hash});
    }
    return files;
}

static void extract(void *context, tt_front *front)
{
    task *work = context;
    const tt_request *request = &work->latest;
    tt_message_send(STDIN_FILENO, &(tt_buffer){0});
    tt_unit *unit = tt_front_unit(front);
    unit->answered.count = 0;
    for (int kind = 0; kind < TT_NEED_KIND_COUNT; kind++)
        unit->pending[kind].count = 0;
    tt_link_options options = {.roots = &request->roots, .allow = &request->allow, .types = request->types};
    tt_extract(work->arena, front, &options, &request->needs, request->everything);
    add_preamble_files(work->arena, unit, &work->first.preamble_files);
    work->unit = (tt_buffer){.arena = work->arena};
    tt_unit_write(&work->unit, unit);
}

/* Returns whether the parse is worth holding. */
static bool reply(task *work, const tt_parse_outcome *outcome, bool can_resume)
{
    tt_arena *arena = work->arena;
    tt_response response = {.outcome = *outcome,
                            .shared_dependencies = work->first.preamble_dependencies,
                            .unit = {.data = work->unit.data, .size = work->unit.size}};
    tt_dependencies *dependencies = &response.outcome.dependencies;
    TT_EACH (path, work->first.absent)
        TT_PUSH(arena, *dependencies, (tt_dependency){.path = *path, .kind = TT_DEPENDS_ON_ABSENCE});
    if (work->first.preamble.to_make)
        response.files = project_files(&work->origins, dependencies);
    if (work->unit.size && memmem(work->unit.data, work->unit.size, TT_PREAMBLE_SOURCE, strlen(TT_PREAMBLE_SOURCE))) {
        response.outcome.error = "a macro that the preamble moved needs a plain parse";
        response.outcome.misfit |= work->first.preamble.speculative;
    }
    response.is_held = can_resume && !response.outcome.misfit && (!response.outcome.error || work->first.tolerant);
    tt_buffer list = {.arena = arena};
    tt_codec writer = tt_codec_writer(&list);
    if (dependencies->count)
        tt_code_dependencies(&writer, dependencies);
    response.dependencies = (tt_bytes){.data = list.data, .size = list.size};
    tt_buffer message = {.arena = arena};
    writer = tt_codec_writer(&message);
    tt_code_response(&writer, &response);
    work->replied = true;
    return tt_message_send(STDIN_FILENO, &message) && response.is_held;
}

/* The arena that the request lives in, or NULL when the command is gone. */
static tt_arena *receive(tt_request *request)
{
    tt_buffer message = {.arena = tt_arena_new()};
    bool received = tt_message_receive(&message, STDIN_FILENO);
    tt_codec reader = tt_codec_reader(message.arena, tt_buffer_text(&message), message.size);
    *request = (tt_request){0};
    tt_code_request(&reader, request);
    if (received && !reader.failed)
        return message.arena;
    tt_arena_free(message.arena);
    return NULL;
}

static bool reply_and_wait(void *context, const tt_parse_outcome *outcome)
{
    task *work = context;
    work->next = reply(work, outcome, true) ? receive(&work->upcoming) : NULL;
    if (!work->next || !work->upcoming.resumes)
        return false;
    tt_arena_adopt(work->arena, work->next);
    work->next = NULL;
    work->latest = work->upcoming;
    work->replied = false;
    return true;
}

static void serve(task *work)
{
    const tt_request *request = &work->first;
    tt_sources overlays = {.arena = work->arena};
    TT_EACH (overlay, request->overlays)
        tt_sources_overlay(&overlays, overlay->path, overlay->text, overlay->size);
    work->origins = (tt_origins){.arena = work->arena, .ownership = &request->ownership};
    tt_parse parse = {.folder = request->folder,
                      .arguments = request->arguments,
                      .overlays = &overlays,
                      .classifier = {&work->origins, tt_origin_of},
                      .lazy = request->lazy,
                      .whole_main_file = request->whole_main_file,
                      .preamble = request->preamble,
                      .tolerant = request->tolerant,
                      .registering = tt_list(TT_LIST_ROOT_MENTIONS),
                      .settled = tt_list(TT_LIST_SETTLED_MACROS),
                      .parsed = extract,
                      .reply = reply_and_wait,
                      .context = work};
    tt_parse_outcome outcome;
    tt_front_parse(&outcome, work->arena, &parse);
    if (!work->replied)
        reply(work, &outcome, false);
}

int tt_worker_main(void)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0}); /* A crash must leave no file in the user's project. */
    tt_reserve_heap();
    tt_request request;
    for (tt_arena *arena = receive(&request); arena;) {
        task work = {.arena = arena, .first = request, .latest = request};
        serve(&work);
        tt_arena_free(arena);
        request = work.upcoming;
        arena = work.next ? work.next : receive(&request);
    }
    return 0;
}
