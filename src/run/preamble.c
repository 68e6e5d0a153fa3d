/* Chooses which starts of units are worth precompiling, and has the workers do it. A preamble is keyed on the
 * flags and on every directive before it, since Clang accepts one that was made for other macros in silence. */
#include "preamble.h"

#include "prefix.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    COST_IN_PARSES = 3,         /* Of making a preamble and loading it. */
    INCLUDE_WEIGHT = 512 << 10, /* What an #include of a library is taken to read, in bytes. */
    MOST_PREAMBLES = 32,
};

typedef TT_VEC(tt_preamble *) candidates;

typedef struct {
    tt_runner *runner;
    tt_arena *scratch;
    tt_map popularity; /* For each of Python's headers, how many units include it. */
} chooser;

static size_t *popularity_of(chooser *self, const char *path)
{
    return tt_map_object(self->scratch, &self->popularity, path, strlen(path), sizeof(size_t));
}

static int highest_first(const void *left, const void *right)
{
    size_t first = ((const tt_ranked_header *)left)->rank;
    size_t second = ((const tt_ranked_header *)right)->rank;
    return (first < second) - (first > second);
}

static void add_candidate(chooser *self, candidates *found, uint64_t key, tt_preamble model)
{
    tt_runner *runner = self->runner;
    tt_preamble *preamble =
        tt_map_object(runner->project->arena, &runner->preamble_of, &key, sizeof key, sizeof *preamble);
    if (!preamble->tried)
        *preamble = model;
    TT_PUSH(self->scratch, *found, preamble);
}

/* Each is the one before and one more header. Python's come by popularity, so that units share the most of them. */
static candidates candidates_of(chooser *self, const tt_job *job, tt_prefix *prefix)
{
    tt_buffer key = {.arena = self->scratch};
    tt_buffer_add(&key, job->folder, strlen(job->folder) + 1);
    TT_EACH (argument, job->arguments)
        tt_buffer_add(&key, *argument, strlen(*argument) + 1);
    size_t flags = key.size;
    tt_buffer_add(&key, prefix->text.data, prefix->text.size);
    candidates found = {0};
    tt_preamble model = {.text = prefix->text.data, .job = job};
    TT_EACH (end, prefix->ends) {
        model.size = *end;
        model.weight += INCLUDE_WEIGHT;
        add_candidate(self, &found, tt_hash(key.data, flags + *end), model);
    }
    TT_EACH (path, prefix->pythons)
        TT_PUSH(self->scratch, model.headers, (tt_ranked_header){*path, *popularity_of(self, *path)});
    TT_SORT(model.headers, highest_first);
    size_t header_count = model.headers.count;
    for (size_t i = 0; i < header_count; i++) {
        const tt_source *source = tt_sources_get(self->runner->project->sources, model.headers.items[i].path);
        tt_buffer_puts(&key, model.headers.items[i].path);
        model.headers.count = i + 1;
        model.weight += source ? (int64_t)source->size * 4 : 0; /* With what it includes under conditions. */
        add_candidate(self, &found, tt_hash(key.data, key.size), model);
    }
    return found;
}

/* The candidate that would save the most, over the preambles that its users have so far; NULL if none pays. */
static tt_preamble *best_addition(const tt_runner *runner, const candidates *found)
{
    for (size_t i = 0; i < runner->queue.count; i++)
        TT_EACH (each, found[i])
            (*each)->saving = -COST_IN_PARSES * (*each)->weight;
    tt_preamble *best = NULL;
    for (size_t i = 0; i < runner->queue.count; i++) {
        const tt_preamble *current = runner->queue.items[i]->preamble;
        TT_EACH (each, found[i]) {
            int64_t gain = (*each)->weight - (current ? current->weight : 0);
            if ((*each)->tried || gain <= 0)
                continue;
            (*each)->saving += gain;
            if ((*each)->saving > (best ? best->saving : 0))
                best = *each;
        }
    }
    return best;
}

/* Gives each unit the longest of its candidates that is built, or is about to be. */
static void hand_out(tt_runner *runner, const candidates *found)
{
    for (size_t i = 0; i < runner->queue.count; i++) {
        runner->queue.items[i]->preamble = NULL;
        TT_EACH (each, found[i])
            if ((*each)->tried && !(*each)->failed)
                runner->queue.items[i]->preamble = *each;
    }
}

/* Some of Python's headers only work inside another, so only the outermost are named. */
static tt_buffer text_of(tt_runner *runner, tt_arena *scratch, const tt_preamble *preamble)
{
    TT_VEC(tt_ranked_header) headers = {0};
    TT_EACH (header, preamble->headers) {
        tt_strings included = {0};
        tt_project_sure_includes(&included, scratch, runner->project, header->path);
        TT_PUSH(scratch, headers, (tt_ranked_header){header->path, included.count});
    }
    TT_SORT(headers, highest_first);
    tt_buffer text = {.arena = scratch};
    tt_buffer_add(&text, preamble->text, preamble->size);
    tt_strings covered = {0};
    TT_EACH (header, headers) {
        if (tt_strings_contain(&covered, header->path))
            continue;
        tt_buffer_printf(&text, "#include \"%s\"\n", header->path);
        tt_project_sure_includes(&covered, scratch, runner->project, header->path);
    }
    return text;
}

static void submit(tt_runner *runner, tt_arena *scratch, tt_preamble *preamble)
{
    tt_request request = tt_runner_request(scratch, runner, preamble->job, TT_PREAMBLE_SOURCE);
    tt_buffer text = text_of(runner, scratch, preamble);
    TT_PUSH(scratch, request.overlays, (tt_overlay){TT_PREAMBLE_SOURCE, text.data, text.size});
    request.preamble = tt_format(scratch, "/proc/%d/fd/%d", (int)getpid(), preamble->file);
    request.makes_preamble = true;
    tt_pool_submit(runner->pool, preamble, &request);
}

static void settle(tt_runner *runner, const tt_reply *reply)
{
    tt_arena *arena = runner->project->arena;
    tt_preamble *preamble = reply->tag;
    const tt_bytes *dependencies = &reply->response.dependencies;
    preamble->failed = reply->response.outcome.error;
    if (preamble->failed)
        return;
    preamble->path = tt_format(arena, "/proc/%d/fd/%d", (int)getpid(), preamble->file);
    preamble->dependencies = (tt_bytes){tt_strndup(arena, dependencies->data, dependencies->size), dependencies->size};
}

static bool build(tt_runner *runner, tt_arena *scratch, size_t next)
{
    while (next < runner->preambles.count || tt_pool_is_busy(runner->pool)) {
        tt_reply reply;
        if (next < runner->preambles.count && tt_pool_has_room(runner->pool))
            submit(runner, scratch, runner->preambles.items[next++]);
        else if (tt_pool_wait(&reply, scratch, runner->pool, runner->observer))
            settle(runner, &reply);
        else
            return false;
    }
    return true;
}

/* For each queued unit. */
static candidates *find_candidates(tt_runner *runner, tt_arena *scratch)
{
    chooser self = {runner, scratch};
    tt_origins origins = {.arena = scratch, .ownership = &runner->project->ownership};
    size_t count = runner->queue.count;
    tt_prefix *prefixes = TT_ARRAY(scratch, tt_prefix, count);
    candidates *found = TT_ARRAY(scratch, candidates, count);
    for (size_t i = 0; i < count; i++) {
        const tt_entry *entry = runner->queue.items[i];
        if (!entry->eager)
            prefixes[i] = tt_prefix_of(scratch, runner->project, &origins, entry->job);
        TT_EACH (path, prefixes[i].pythons)
            ++*popularity_of(&self, *path);
    }
    for (size_t i = 0; i < count; i++)
        found[i] = candidates_of(&self, runner->queue.items[i]->job, &prefixes[i]);
    return found;
}

/* Chooses greedily. Returns whether it added any. */
static bool choose(tt_runner *runner, const candidates *found)
{
    size_t before = runner->preambles.count;
    for (;;) {
        hand_out(runner, found);
        tt_preamble *best = runner->preambles.count < MOST_PREAMBLES ? best_addition(runner, found) : NULL;
        if (best)
            best->file = memfd_create("traverse-tidy-preamble", MFD_CLOEXEC);
        if (!best || best->file < 0)
            return runner->preambles.count > before;
        best->tried = true;
        TT_PUSH(runner->project->arena, runner->preambles, best);
    }
}

bool tt_preambles_prepare(tt_runner *runner)
{
    if (runner->queue.count <= COST_IN_PARSES && !runner->preambles.count)
        return true;
    tt_arena *scratch = tt_arena_new();
    const candidates *found = find_candidates(runner, scratch);
    bool going = true;
    /* A second attempt finds shorter preambles for the users of one that failed. */
    for (int attempt = 0; going && attempt < 2; attempt++) {
        size_t first_new = runner->preambles.count;
        if (choose(runner, found))
            going = build(runner, scratch, first_new);
    }
    hand_out(runner, found);
    tt_arena_free(scratch);
    return going;
}

void tt_preambles_close(tt_runner *runner)
{
    TT_EACH (preamble, runner->preambles)
        close((*preamble)->file);
    runner->preambles.count = 0;
    runner->preamble_of = (tt_map){0};
}
