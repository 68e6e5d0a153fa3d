/* Gets the queued units from the cache or the workers, and tries again where a failure has a remedy. */
#include "units.h"

#include "preamble.h"
#include "problems.h"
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
    TT_PUSH(runner->project->arena, runner->queue, entry);
}

/* `error` is NULL unless the code has one. */
static void fail(tt_runner *runner, tt_entry *entry, const char *message, const tt_parse_error *error)
{
    runner->changed |= entry->unit != NULL;
    entry->failed = true;
    entry->unit = NULL;
    tt_problem_note(runner, entry, message, error);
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

tt_request tt_runner_request(tt_arena *arena, const tt_runner *runner, const tt_job *job, const char *input)
{
    const tt_project *project = runner->project;
    tt_request request = {.folder = job->folder,
                          .ownership = project->ownership,
                          .roots = project->settings.roots,
                          .allow = project->settings.allow,
                          .types = tt_settings_need_types(&project->settings)};
    /* The driver looks for GCC's headers relative to the first word, which need not exist. */
    const char *first[] = {"/usr/bin/clang", "-fsyntax-only",        "-w", "-ferror-limit=1", "-fno-spell-checking",
                           "-resource-dir",  runner->resource_folder};
    for (size_t i = 0; i < TT_COUNT(first); i++)
        TT_PUSH(arena, request.arguments, first[i]);
    TT_EACH (argument, job->arguments)
        TT_PUSH(arena, request.arguments, *argument);
    TT_PUSH(arena, request.arguments, input[0] == '-' ? tt_format(arena, "./%s", input) : input);
    TT_EACH (overlay, project->sources->overlays)
        TT_PUSH(arena, request.overlays, (tt_overlay){(*overlay)->path, (*overlay)->text, (*overlay)->size});
    return request;
}

static size_t size_of(const tt_runner *runner, const tt_entry *entry)
{
    const tt_source *source = tt_sources_get(runner->project->sources, entry->job->file);
    return source ? source->size : 0;
}

static tt_request request_for(tt_arena *arena, const tt_runner *runner, const tt_entry *entry)
{
    tt_request request = tt_runner_request(arena, runner, entry->job, entry->job->spelling);
    request.needs = entry->needs;
    request.lazy = !entry->eager;
    request.tolerant = entry->tolerant;
    request.whole_main_file = size_of(runner, entry) < SMALL_FILE;
    request.everything = entry->everything;
    tt_preambles_apply(&request, arena, entry);
    return request;
}

static bool accept(tt_entry *entry, const tt_response *response)
{
    tt_arena_free(entry->arena);
    entry->arena = tt_arena_new();
    entry->unit = tt_unit_read(entry->arena, response->unit.data, response->unit.size);
    return entry->unit;
}

/* Returns whether the entry must be parsed again. */
static bool settle(tt_runner *runner, tt_entry *entry, const tt_response *response)
{
    const tt_parse_outcome *outcome = &response->outcome;
    if (!entry->eager)
        entry->failed_in_body = outcome->error && response->unit.size;
    if (outcome->error && tt_remedy(runner, entry, outcome))
        return true;
    tt_project *project = runner->project;
    const char *file = entry->job->file;
    const tt_parse_error *cause = tt_parse_cause(outcome);
    const char *message = cause->message ? cause->message : outcome->error;
    /* Another platform's functions must not pass for this one's. */
    bool usable = !message || (entry->tolerant && (!tt_project_is_foreign(project, file, cause->missing_header) ||
                                                   tt_project_may_register(project, file, true)));
    if (entry->postponed && message && !response->unit.size && !entry->needs.count && !entry->everything) {
        tt_problem_note(runner, entry, message, cause);
        return false;
    }
    if (!usable || !accept(entry, response)) {
        fail(runner, entry, message ? message : "has a compile command that parses nothing", message ? cause : NULL);
        return false;
    }
    if (message)
        tt_problem_note(runner, entry, message, cause);
    runner->changed = true;
    return false;
}

void tt_runner_recall(tt_runner *runner, tt_entry *entry)
{
    tt_arena *scratch = tt_arena_new();
    tt_request request = request_for(scratch, runner, entry);
    tt_response response;
    if (tt_cache_load(&response, scratch, runner->cache, &request) && !response.outcome.error)
        accept(entry, &response);
    tt_arena_free(scratch);
}

/* Whether a worker must parse it. Failures are cached too, and are replayed with their remedies. */
static bool is_left_to_parse(tt_runner *runner, tt_entry *entry)
{
    const tt_source *source = tt_sources_get(runner->project->sources, entry->job->file);
    const char *problem = source ? encoding_problem(source) : strerror(errno);
    if (problem) {
        fail(runner, entry, tt_format(runner->project->arena, "cannot be read: %s", problem), NULL);
        return false;
    }
    tt_arena *scratch = tt_arena_new();
    bool left = true;
    for (bool recalled = !entry->unit; recalled && left;) {
        tt_request request = request_for(scratch, runner, entry);
        tt_response response;
        recalled = tt_cache_load(&response, scratch, runner->cache, &request);
        left = !recalled || settle(runner, entry, &response);
    }
    tt_arena_free(scratch);
    return left;
}

/* A file waits for the next batch, to share a preamble. A tolerant parse is slow, and has no more to share than the
 * last try had, so without a preamble it goes first. */
static void retry(tt_runner *runner, tt_entry *entry)
{
    if (!entry->tolerant || entry->preamble) {
        tt_runner_queue(runner, entry);
    } else if (is_left_to_parse(runner, entry)) {
        TT_PUSH(runner->project->arena, runner->batch, entry);
        runner->total++;
    }
}

static void receive(tt_runner *runner, tt_arena *scratch, tt_reply *reply)
{
    tt_entry *entry = reply->tag;
    entry->parsed = true;
    if (reply->crashed && !entry->eager) {
        entry->eager = true;
        tt_runner_queue(runner, entry);
    } else if (reply->response.outcome.misfit) {
        entry->misfit = true;
        tt_runner_queue(runner, entry);
    } else if (reply->died) {
        runner->journal.spoiled = true;
        fail(runner, entry, reply->response.outcome.error, NULL);
    } else {
        tt_request request = request_for(scratch, runner, entry);
        runner->journal.spoiled |= !tt_cache_store(runner->cache, &request, &reply->response);
        if (settle(runner, entry, &reply->response))
            retry(runner, entry);
    }
    if (runner->observer && runner->observer->progress)
        runner->observer->progress(runner->observer->context, ++runner->done, runner->total + runner->queue.count,
                                   entry->job->file);
}

static int heaviest_first(const void *left, const void *right)
{
    int64_t first = (*(tt_entry *const *)left)->weight;
    int64_t second = (*(tt_entry *const *)right)->weight;
    return (first < second) - (first > second);
}

/* Has a worker parse the last entry of the batch that waits for no preamble. False when there is none. */
static bool submit_next(tt_runner *runner)
{
    tt_entry_list *batch = &runner->batch;
    for (size_t i = batch->count; i--;) {
        tt_entry *entry = batch->items[i];
        if (entry->preamble && entry->preamble->state == TT_PREAMBLE_BUILDING)
            continue;
        batch->items[i] = batch->items[--batch->count];
        if (entry->preamble && entry->preamble->state == TT_PREAMBLE_FAILED) {
            entry->failed_preambles++; /* A shorter one may do. */
            runner->total--;
            tt_runner_queue(runner, entry);
            return true;
        }
        tt_arena *scratch = tt_arena_new();
        tt_request request = request_for(scratch, runner, entry);
        tt_pool_submit(runner->pool, entry, &request);
        tt_arena_free(scratch);
        return true;
    }
    return false;
}

/* Moves the queued entries that the cache lacks to the batch, each with its preamble. */
static void take_batch(tt_runner *runner)
{
    size_t kept = 0;
    TT_EACH (entry, runner->queue) {
        (*entry)->queued = false;
        (*entry)->weight = (int64_t)size_of(runner, *entry);
        if (is_left_to_parse(runner, *entry))
            runner->queue.items[kept++] = *entry;
    }
    runner->queue.count = kept;
    runner->total += kept;
    if (kept && runner->observer && runner->observer->progress)
        runner->observer->progress(runner->observer->context, runner->done, runner->total, NULL);
    TT_SORT(runner->queue, heaviest_first); /* The largest files that are being edited get the lasting preambles. */
    tt_preambles_choose(runner);
    TT_SORT(runner->queue, heaviest_first); /* A slow parse that came last would leave the other workers idle. */
    while (runner->queue.count) {
        tt_entry *entry = runner->queue.items[--runner->queue.count];
        TT_PUSH(runner->project->arena, runner->batch, entry);
    }
}

/* False when the run is cancelled. */
static bool await_reply(tt_runner *runner)
{
    tt_arena *scratch = tt_arena_new();
    tt_reply reply;
    bool going = tt_pool_wait(&reply, scratch, runner->pool, runner->observer);
    if (going && !tt_preambles_receive(runner, &reply))
        receive(runner, scratch, &reply);
    tt_arena_free(scratch);
    return going;
}

bool tt_runner_parse(tt_runner *runner)
{
    while (runner->batch.count || runner->queue.count || tt_pool_is_busy(runner->pool)) {
        bool has_room = tt_pool_has_room(runner->pool);
        if (has_room && (tt_preambles_submit(runner) || submit_next(runner)))
            continue;
        if (has_room && !runner->batch.count && runner->queue.count)
            take_batch(runner);
        else if (!await_reply(runner))
            return false;
    }
    tt_problems_drop_fragments(runner);
    return true;
}
