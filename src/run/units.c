/* Gets the queued units from the workers, and tries again where a failure has a remedy. */
#include "units.h"

#include "traverse_tidy/os.h"

#include <errno.h>
#include <string.h>

/* Below this size a file's own bodies cost little beside its headers, so they are parsed and their errors found. */
enum { SMALL_FILE = 16 * 1024 };

void tt_runner_queue(tt_runner *runner, tt_entry *entry)
{
    if (entry->queued || entry->failed)
        return;
    entry->queued = true;
    runner->total++;
    TT_PUSH(runner->project->arena, runner->queue, entry);
}

static void fail(tt_runner *runner, tt_entry *entry, const char *message)
{
    tt_project *project = runner->project;
    tt_arena *arena = project->arena;
    const tt_job *job = entry->job;
    entry->failed = true;
    entry->unit = NULL;
    if (job->required)
        TT_PUSH(arena, runner->result->errors, (tt_error){job->file, tt_strdup(arena, message)});
    else
        TT_PUSH(arena, runner->result->remarks,
                tt_format(arena, "%s was not consulted: %s",
                          tt_path_relative(arena, job->file, project->options->folder), message));
}

/* Clang would read UTF-16 without a byte order mark as a file of stray NULs, which it only warns about. */
static const char *encoding_problem(const tt_source *source)
{
    size_t probed = source->size < 256 ? source->size : 256;
    size_t nuls = 0;
    for (size_t i = 0; i < probed; i++)
        nuls += !source->text[i];
    if (tt_starts_with(source->text, "\xFF\xFE") || tt_starts_with(source->text, "\xFE\xFF") || nuls * 3 > probed)
        return nuls * 3 > probed * 2 ? "it is UTF-32 or no text; save it as UTF-8" : "it is UTF-16; save it as UTF-8";
    return NULL;
}

static tt_request request_for(tt_arena *arena, const tt_runner *runner, const tt_entry *entry, size_t size)
{
    const tt_project *project = runner->project;
    const tt_job *job = entry->job;
    tt_request request = {.folder = job->folder,
                          .ownership = project->ownership,
                          .settings = project->settings,
                          .needs = entry->needs,
                          .lazy = !entry->eager,
                          .whole_main_file = size < SMALL_FILE,
                          .everything = entry->everything};
    const char *first[] = {"/usr/bin/clang", "-fsyntax-only",        "-w", "-ferror-limit=1", "-fno-spell-checking",
                           "-resource-dir",  runner->resource_folder};
    for (size_t i = 0; i < TT_COUNT(first); i++)
        TT_PUSH(arena, request.arguments, first[i]);
    TT_EACH (argument, job->arguments)
        TT_PUSH(arena, request.arguments, *argument);
    TT_PUSH(arena, request.arguments,
            job->spelling[0] == '-' ? tt_format(arena, "./%s", job->spelling) : job->spelling);
    TT_EACH (overlay, project->sources->overlays)
        TT_PUSH(arena, request.overlays, (tt_overlay){(*overlay)->path, (*overlay)->text, (*overlay)->size});
    return request;
}

static void submit(tt_runner *runner, tt_entry *entry)
{
    const tt_source *source = tt_sources_get(runner->project->sources, entry->job->file);
    const char *problem = source ? encoding_problem(source) : strerror(errno);
    if (!source || problem) {
        runner->done++;
        fail(runner, entry, tt_format(runner->project->arena, "cannot be read: %s", problem));
        return;
    }
    tt_arena *scratch = tt_arena_new();
    tt_request request = request_for(scratch, runner, entry, source->size);
    tt_pool_submit(runner->pool, entry, &request);
    tt_arena_free(scratch);
}

static const char *describe(tt_arena *arena, const tt_project *project, const tt_parse_outcome *outcome)
{
    tt_buffer text = {.arena = arena};
    tt_buffer_puts(&text, "does not parse: ");
    if (outcome->error_file)
        tt_buffer_printf(&text, "%s:%u:%u: ", tt_path_relative(arena, outcome->error_file, project->options->folder),
                         outcome->error_position.line, outcome->error_position.column);
    tt_buffer_puts(&text, outcome->error);
    if (outcome->missing_header)
        tt_buffer_puts(
            &text, "; add its folder with '-- -IFOLDER' or the flags setting, or choose the interpreter with --python");
    return text.data;
}

/* Whether the entry was changed so that another parse may succeed. */
static bool remedy(tt_runner *runner, tt_entry *entry, const tt_parse_outcome *outcome)
{
    tt_project *project = runner->project;
    if (outcome->missing_header)
        return tt_project_find_header(project, entry->job, tt_strdup(project->arena, outcome->missing_header),
                                      outcome->error_file ? tt_strdup(project->arena, outcome->error_file)
                                                          : entry->job->file);
    /* Only a plain parse can say that a file is wrong, and what is first wrong with it. */
    if (!entry->eager) {
        entry->eager = true;
        return true;
    }
    if (!entry->first_error)
        entry->first_error = describe(project->arena, project, outcome);
    return tt_project_try_other_standard(entry->job);
}

static void accept(tt_runner *runner, tt_entry *entry, const tt_response *response)
{
    runner->result->parsed += !entry->unit;
    tt_arena_free(entry->arena);
    entry->arena = tt_arena_new();
    entry->unit = tt_unit_read(entry->arena, response->unit, response->unit_size);
    if (!entry->unit)
        fail(runner, entry, "its compile command parsed nothing");
}

static void settle(tt_runner *runner, tt_arena *scratch, const tt_reply *reply)
{
    tt_entry *entry = reply->tag;
    const tt_parse_outcome *outcome = &reply->response.outcome;
    entry->queued = false;
    runner->done++;
    if (!outcome->error)
        accept(runner, entry, &reply->response);
    else if (reply->died)
        fail(runner, entry, outcome->error);
    else if (remedy(runner, entry, outcome))
        tt_runner_queue(runner, entry);
    else
        fail(runner, entry, entry->first_error ? entry->first_error : describe(scratch, runner->project, outcome));
    if (runner->observer && runner->observer->progress)
        runner->observer->progress(runner->observer->context, runner->done, runner->total, entry->job->file);
}

bool tt_runner_parse(tt_runner *runner)
{
    bool going = true;
    for (size_t next = 0; going && (next < runner->queue.count || tt_pool_is_busy(runner->pool));) {
        if (next < runner->queue.count && tt_pool_has_room(runner->pool)) {
            submit(runner, runner->queue.items[next++]);
            continue;
        }
        tt_arena *scratch = tt_arena_new();
        tt_reply reply;
        going = tt_pool_wait(&reply, scratch, runner->pool, runner->observer);
        if (going)
            settle(runner, scratch, &reply);
        tt_arena_free(scratch);
    }
    runner->queue.count = 0;
    return going;
}
