/* Chooses which starts of files are worth precompiling: those that enough queued files share, and those of C++ files
 * that someone is editing. */
#include "preamble.h"
#include "prefix.h"
#include "relevance.h"
#include "traverse_tidy/hash.h"
#include "traverse_tidy/os.h"

#include <string.h>

enum {
    COST_IN_PARSES = 2, /* Of making a preamble and loading it. */
    MOST_FOR_EDITS = 2, /* New preambles in a round that only one file may use. */
};

/* A start that files may have in common. It lasts through the build. */
typedef struct {
    tt_preamble *preamble; /* NULL until it is looked for. */
    int64_t saving;        /* Of weight, were it built. */
    size_t users;          /* Of one that is chosen. One that is to last counts double. */
} start;

/* One of them as a file has it. */
typedef struct {
    start *start;
    tt_prefix_end end;
    bool speculative;
} candidate;

typedef struct {
    tt_entry *entry;
    tt_prefix prefix;
    TT_VEC(candidate) candidates; /* The exact ones by their length, and then any speculative one. */
} user;

typedef struct {
    tt_runner *runner;
    tt_arena *scratch;
    TT_VEC(user) users;
} chooser;

static const char *folder_of(chooser *self, const tt_job *job, const candidate *wanted)
{
    if (wanted->end.portable)
        return job->folder;
    return tt_path_parent(self->scratch, tt_path_join(self->scratch, job->folder, job->spelling));
}

static void add_candidate(chooser *self, user *file, candidate next, uint64_t hash)
{
    tt_runner *runner = self->runner;
    const char *folder = folder_of(self, file->entry->job, &next);
    const uint64_t key[] = {hash, tt_hash(folder, strlen(folder)), next.speculative};
    next.start = tt_map_object(runner->project->arena, &runner->preamble_of, key, sizeof key, sizeof(start));
    TT_PUSH(self->scratch, file->candidates, next);
}

static void find_candidates(chooser *self, user *file)
{
    const tt_job *job = file->entry->job;
    tt_buffer key = {.arena = self->scratch};
    tt_buffer_add(&key, job->folder, strlen(job->folder) + 1);
    TT_EACH (argument, job->arguments)
        tt_buffer_add(&key, *argument, strlen(*argument) + 1);
    size_t flags = key.size;
    tt_buffer_add(&key, file->prefix.text.data, file->prefix.text.size);
    /* A tolerant parse says what is wrong with a file, so it takes only a preamble that is checked. */
    TT_EACH (end, file->prefix.ends)
        if (!file->entry->tolerant)
            add_candidate(self, file, (candidate){.end = *end}, tt_hash(key.data, flags + end->size));
    const tt_prefix_end *end = &file->prefix.before_python;
    if (end->weight && !file->entry->misfit)
        add_candidate(self, file, (candidate){.end = *end, .speculative = true}, tt_hash(key.data, flags + end->size));
}

static bool speculates_with(const user *file, const start *shared)
{
    return file->candidates.count && file->candidates.items[file->candidates.count - 1].start == shared;
}

/* A file that is not built may name a header that does not work with these flags. So where most files are known to be
 * built, only those count. */
static void add_speculative_includes(tt_buffer *text, const chooser *self, const start *shared)
{
    long majority = 0;
    TT_EACH (file, self->users)
        majority += file->entry->job->required ? 1 : -1;
    tt_buffer_puts(text, "#include <Python.h>\n");
    tt_map taken = {0};
    TT_EACH (file, self->users) {
        if (!speculates_with(file, shared) || (majority > 0 && !file->entry->job->required))
            continue;
        TT_EACH (path, file->prefix.pythons)
            if (tt_map_add(self->scratch, &taken, *path))
                tt_buffer_printf(text, "#include \"%s\"\n", *path);
    }
}

static tt_preamble *preamble_of(chooser *self, const user *file, const candidate *wanted)
{
    if (wanted->start->preamble)
        return wanted->start->preamble;
    const tt_job *job = file->entry->job;
    tt_buffer directives = {.arena = self->scratch};
    tt_buffer_add(&directives, file->prefix.text.data, wanted->end.size);
    if (wanted->speculative)
        add_speculative_includes(&directives, self, wanted->start);
    tt_preamble *preamble = tt_preamble_find(self->runner, job, folder_of(self, job, wanted), &directives);
    preamble->speculative = wanted->speculative;
    preamble->exact = (uint32_t)wanted->end.size;
    wanted->start->preamble = preamble;
    return preamble;
}

static tt_preamble_state state_of(const candidate *each)
{
    return each->start->preamble ? each->start->preamble->state : TT_PREAMBLE_UNTRIED;
}

/* The file's heaviest candidate that is built or is about to be, or NULL. */
static const candidate *current_of(const user *file)
{
    const candidate *current = NULL;
    TT_EACH (each, file->candidates)
        if (state_of(each) != TT_PREAMBLE_UNTRIED && state_of(each) != TT_PREAMBLE_FAILED &&
            (!current || each->end.weight > current->end.weight))
            current = each;
    return current;
}

/* Chooses the preamble that would save the most over those that its users have so far. False if none pays. */
static bool add_most_shared(chooser *self)
{
    TT_EACH (file, self->users)
        TT_EACH (each, file->candidates)
            each->start->saving = (-COST_IN_PARSES * each->end.weight) - (TT_LIBRARY_WEIGHT / 2);
    const user *best_file = NULL;
    const candidate *best = NULL;
    TT_EACH (file, self->users) {
        const candidate *current = current_of(file);
        TT_EACH (each, file->candidates) {
            int64_t gain = each->end.weight - (current ? current->end.weight : 0);
            if (state_of(each) != TT_PREAMBLE_UNTRIED || gain <= 0)
                continue;
            each->start->saving += gain;
            if (each->start->saving > (best ? best->start->saving : 0)) {
                best_file = file;
                best = each;
            }
        }
    }
    if (best && preamble_of(self, best_file, best)->state == TT_PREAMBLE_UNTRIED)
        best->start->preamble->state = TT_PREAMBLE_CHOSEN;
    return best;
}

static bool is_being_edited(const tt_runner *runner, const tt_entry *entry)
{
    const tt_job *job = entry->job;
    return job->named || runner->entries.count == 1 || tt_sources_get(runner->project->sources, job->file)->overlay ||
           tt_cache_saw_change(runner->cache, tt_path_join(runner->project->arena, job->folder, job->spelling));
}

/* Looks in the cache for each C++ file's longest preamble, and chooses a whole one for a file that is being edited. */
static void add_lasting(chooser *self)
{
    size_t chosen = 0;
    TT_EACH (file, self->users) {
        size_t count = tt_job_is_cxx(file->entry->job) ? file->candidates.count : 0;
        for (size_t i = count; i-- > 0;)
            if (preamble_of(self, file, &file->candidates.items[i])->state == TT_PREAMBLE_READY)
                break;
        while (count && state_of(&file->candidates.items[count - 1]) == TT_PREAMBLE_FAILED)
            count--;
        const candidate *longest = count ? &file->candidates.items[count - 1] : NULL;
        if (longest && state_of(longest) == TT_PREAMBLE_UNTRIED && chosen < MOST_FOR_EDITS &&
            is_being_edited(self->runner, file->entry)) {
            longest->start->preamble->state = TT_PREAMBLE_CHOSEN;
            longest->start->users++;
            chosen++;
        }
    }
}

static bool may_have_preamble(const tt_runner *runner, const tt_entry *entry)
{
    bool is_plain = entry->eager && (!entry->tolerant || tt_job_is_cxx(entry->job));
    return !is_plain && !runner->project->options->exhaustive && entry->failed_preambles <= 1;
}

static void list_users(chooser *self)
{
    tt_project *project = self->runner->project;
    tt_origins origins = {.arena = self->scratch, .ownership = &project->ownership};
    TT_EACH (each, self->runner->queue) {
        tt_entry *entry = *each;
        entry->preamble = NULL;
        if (!may_have_preamble(self->runner, entry))
            continue;
        user file = {.entry = entry, .prefix = tt_prefix_of(self->scratch, project, &origins, entry->job)};
        find_candidates(self, &file);
        TT_PUSH(self->scratch, self->users, file);
    }
}

/* A chosen preamble may have lost its users to longer ones. */
static void order_chosen(chooser *self)
{
    TT_EACH (file, self->users)
        if (current_of(file))
            current_of(file)->start->users++;
    TT_EACH (file, self->users) {
        TT_EACH (each, file->candidates) {
            if (state_of(each) == TT_PREAMBLE_CHOSEN && each->start->users > 1)
                tt_preamble_order(self->runner, each->start->preamble);
            else if (state_of(each) == TT_PREAMBLE_CHOSEN)
                each->start->preamble->state = TT_PREAMBLE_UNTRIED;
            each->start->users = 0;
        }
    }
}

/* Of the file's headers that `covered` lacks, which may be NULL. */
static int64_t weight_past(const user *file, const candidate *covered)
{
    int64_t all = file->prefix.ends.count ? file->prefix.ends.items[file->prefix.ends.count - 1].weight : 0;
    int64_t left = all - (covered ? covered->end.weight : 0);
    return left > 0 ? left : 0;
}

void tt_preambles_choose(tt_runner *runner)
{
    chooser self = {.runner = runner, .scratch = tt_arena_new()};
    list_users(&self);
    if (runner->cache)
        add_lasting(&self);
    while (add_most_shared(&self))
        continue;
    order_chosen(&self);
    TT_EACH (file, self.users) {
        const candidate *current = current_of(file);
        file->entry->preamble = current ? current->start->preamble : NULL;
        file->entry->preamble_end = current ? current->end.offset : 0;
        file->entry->weight += weight_past(file, current);
        file->entry->absent.count = 0;
        TT_EACH (path, file->prefix.absent)
            TT_PUSH(runner->project->arena, file->entry->absent, tt_strdup(runner->project->arena, *path));
    }
    tt_arena_free(self.scratch);
}
