/* Gets preambles from the cache or the workers. Each lies in memory, where the workers open it through /proc. Clang
 * accepts one that was made for other flags or headers in silence, so it is keyed and validated as a unit is. */
#include "preamble.h"

#include "relevance.h"
#include "traverse_tidy/os.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MOST_PREAMBLES = 32 };

static tt_request request_for(tt_arena *arena, const tt_runner *runner, const tt_preamble *preamble)
{
    tt_request request = tt_runner_request(arena, runner, &preamble->job, preamble->source.path);
    TT_PUSH(arena, request.overlays, preamble->source);
    request.preamble = (tt_parse_preamble){
        .path = preamble->path, .skipped = preamble->exact, .to_make = true, .speculative = preamble->speculative};
    request.directives = preamble->source.text;
    request.roots = request.allow = (tt_strings){0};
    request.types = false;
    return request;
}

static bool open_file(tt_runner *runner, tt_preamble *preamble)
{
    preamble->file =
        runner->preambles.count < MOST_PREAMBLES ? memfd_create("traverse-tidy-preamble", MFD_CLOEXEC) : -1;
    if (preamble->file < 0)
        return false;
    preamble->path = tt_format(runner->project->arena, "/proc/%d/fd/%d", (int)getpid(), preamble->file);
    TT_PUSH(runner->project->arena, runner->preambles, preamble);
    return true;
}

static tt_bytes copy_of(tt_arena *arena, tt_bytes bytes)
{
    return (tt_bytes){.data = tt_strndup(arena, bytes.data, bytes.size), .size = bytes.size};
}

static void settle(tt_runner *runner, tt_preamble *preamble, const tt_response *response)
{
    tt_arena *arena = runner->project->arena;
    preamble->state = response->outcome.error ? TT_PREAMBLE_FAILED : TT_PREAMBLE_READY;
    if (response->outcome.error)
        return;
    preamble->dependencies = copy_of(arena, response->dependencies);
    preamble->survey = copy_of(arena, response->outcome.survey);
    TT_EACH (file, response->files)
        TT_PUSH(arena, preamble->files, (tt_file){.path = tt_strdup(arena, file->path), .hash = file->hash});
}

static void recall(tt_runner *runner, tt_preamble *preamble)
{
    tt_arena *scratch = tt_arena_new();
    tt_request request = request_for(scratch, runner, preamble);
    tt_response response;
    if (tt_cache_load(&response, scratch, runner->cache, &request) &&
        (response.outcome.error || open_file(runner, preamble))) {
        settle(runner, preamble, &response);
        if (preamble->path &&
            write(preamble->file, response.unit.data, response.unit.size) != (ssize_t)response.unit.size)
            preamble->state = TT_PREAMBLE_FAILED;
    }
    tt_arena_free(scratch);
}

tt_preamble *tt_preamble_find(tt_runner *runner, const tt_job *job, const char *folder, const tt_buffer *directives)
{
    tt_arena *arena = runner->project->arena;
    tt_preamble *preamble = TT_NEW(arena, tt_preamble);
    *preamble = (tt_preamble){.job = {.folder = job->folder},
                              .source = {.path = tt_path_join(arena, tt_path_real(arena, folder), TT_PREAMBLE_SOURCE),
                                         .text = tt_strndup(arena, directives->data, directives->size),
                                         .size = directives->size}};
    TT_EACH (argument, job->arguments)
        TT_PUSH(arena, preamble->job.arguments, *argument);
    if (tt_job_is_cxx(job))
        recall(runner, preamble);
    return preamble;
}

void tt_preamble_order(tt_runner *runner, tt_preamble *preamble)
{
    preamble->state = open_file(runner, preamble) ? TT_PREAMBLE_ORDERED : TT_PREAMBLE_FAILED;
}

bool tt_preambles_submit(tt_runner *runner)
{
    TT_EACH (each, runner->preambles) {
        if ((*each)->state != TT_PREAMBLE_ORDERED)
            continue;
        (*each)->state = TT_PREAMBLE_BUILDING;
        tt_arena *scratch = tt_arena_new();
        tt_request request = request_for(scratch, runner, *each);
        tt_pool_submit(runner->pool, *each, &request);
        tt_arena_free(scratch);
        return true;
    }
    return false;
}

static void keep(tt_runner *runner, const tt_preamble *preamble, tt_response *response)
{
    tt_arena *scratch = tt_arena_new();
    tt_request request = request_for(scratch, runner, preamble);
    tt_journal *journal = tt_journal_switch(NULL);
    if (!response->outcome.error)
        response->unit.data = tt_file_read(&response->unit.size, scratch, preamble->path);
    tt_journal_switch(journal);
    if (response->unit.data)
        tt_cache_store(runner->cache, &request, response);
    tt_arena_free(scratch);
}

bool tt_preambles_receive(tt_runner *runner, tt_reply *reply)
{
    TT_EACH (each, runner->preambles) {
        if (*each != reply->tag)
            continue;
        settle(runner, *each, &reply->response);
        if (runner->cache && !reply->died && tt_job_is_cxx(&(*each)->job))
            keep(runner, *each, &reply->response);
        return true;
    }
    return false;
}

void tt_preambles_apply(tt_request *request, tt_arena *arena, const tt_entry *entry)
{
    const tt_preamble *preamble = entry->preamble;
    if (!preamble || preamble->state != TT_PREAMBLE_READY)
        return;
    request->preamble = (tt_parse_preamble){.path = preamble->path,
                                            .skipped = entry->preamble_end,
                                            .speculative = preamble->speculative,
                                            .survey = preamble->survey};
    request->preamble_dependencies = preamble->dependencies;
    request->absent = entry->absent;
    request->preamble_files = preamble->files;
    TT_PUSH(arena, request->overlays, preamble->source);
}

void tt_preambles_close(tt_runner *runner)
{
    TT_EACH (preamble, runner->preambles)
        close((*preamble)->file);
    runner->preambles.count = 0;
    runner->preamble_of = (tt_map){0};
}
