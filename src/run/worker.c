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

typedef struct {
    tt_arena *arena;
    const tt_request *request;
    tt_buffer unit;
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
    const tt_request *request = work->request;
    tt_message_send(STDIN_FILENO, &(tt_buffer){0});
    tt_link_options options = {.roots = &request->roots, .allow = &request->allow, .types = request->types};
    tt_unit *unit = tt_extract(work->arena, front, &options, &request->needs, request->everything);
    add_preamble_files(work->arena, unit, &request->preamble_files);
    tt_unit_write(&work->unit, unit);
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
                      .tolerant = request->tolerant,
                      .registering = tt_list(TT_LIST_ROOT_MENTIONS),
                      .parsed = extract,
                      .context = &work};
    tt_response response = {0};
    tt_front_parse(&response.outcome, arena, &parse);
    TT_EACH (path, request->absent)
        TT_PUSH(arena, response.outcome.dependencies, (tt_dependency){.path = *path, .kind = TT_DEPENDS_ON_ABSENCE});
    if (request->preamble.to_make)
        response.files = project_files(&origins, &response.outcome.dependencies);
    if (work.unit.size && memmem(work.unit.data, work.unit.size, TT_PREAMBLE_SOURCE, strlen(TT_PREAMBLE_SOURCE)))
        response.outcome.error = "a macro that the preamble moved needs a plain parse";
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
