/* Queues the parsed units that have something wanted left to lower, and the others whose text could matter. */
#include "schedule.h"

enum {
    /* After this many rounds all units are lowered whole, so that a long chain of calls across files costs one
     * more round, not one for each file. */
    PATIENT_ROUNDS = 8,
    /* So few files that cannot matter are parsed all the same, since that finds their errors. */
    HANDFUL = 8,
    NAMED_HANDFUL = 32, /* The same among those that were named, or that lack a header. */
    CXX_COST = 4,       /* A C++ file counts as this many. */
};

static void ask(tt_runner *runner, tt_entry *entry, const tt_need_list *needs)
{
    tt_arena *arena = runner->project->arena;
    entry->needs = (tt_needs){0};
    for (size_t i = 0; entry->unit && i < entry->unit->answered.count; i++)
        TT_PUSH(arena, entry->needs, tt_need_copy(arena, &entry->unit->answered.items[i]));
    TT_EACH (need, *needs)
        TT_PUSH(arena, entry->needs, tt_need_copy(arena, *need));
    tt_runner_queue(runner, entry);
}

static bool is_unparsed(const tt_entry *entry)
{
    return !entry->unit && !entry->failed && !entry->queued;
}

static void ask_if_relevant(tt_runner *runner, tt_entry *entry, tt_relevance *relevance)
{
    tt_need_list named = {0};
    if (tt_relevance_test(&named, relevance, entry->text) && (named.count || !entry->postponed))
        ask(runner, entry, &named);
}

static void ask_for_more(tt_runner *runner, tt_entry *entry, tt_arena *scratch, const tt_wanted *wanted)
{
    tt_need_list open = tt_wanted_of(scratch, wanted, entry->unit);
    if (open.count)
        ask(runner, entry, &open);
}

static bool is_named(const tt_entry *entry)
{
    return entry->job->named;
}

static bool lacks_header(const tt_entry *entry)
{
    return tt_relevance_lacks_header(entry->text);
}

static bool is_only_built(const tt_entry *entry)
{
    return entry->job->required && !entry->job->named;
}

/* Queues the files of one kind that cannot matter, for their errors, unless they cost more than `most`. */
static void queue_if_few(tt_runner *runner, bool (*is_of_kind)(const tt_entry *entry), size_t most)
{
    size_t cost = 0;
    TT_EACH (entry, runner->entries)
        if (is_unparsed(entry) && is_of_kind(entry))
            cost += tt_job_is_cxx(entry->job) ? CXX_COST : 1;
    TT_EACH (entry, runner->entries)
        if (is_unparsed(entry) && is_of_kind(entry) && cost <= most)
            tt_runner_queue(runner, entry);
}

void tt_schedule(tt_runner *runner, tt_relevance *relevance, const tt_needs *needs, int round)
{
    tt_arena *scratch = tt_arena_new();
    tt_wanted wanted = tt_wanted_from(scratch, needs);
    TT_EACH (entry, runner->entries)
        if (is_unparsed(entry) && !entry->text)
            entry->text = tt_relevance_read(relevance, entry->job);
    tt_relevance_aim(relevance, scratch, &wanted);
    TT_EACH (entry, runner->entries) {
        if (is_unparsed(entry))
            ask_if_relevant(runner, entry, relevance);
        else if (entry->unit && !entry->everything)
            ask_for_more(runner, entry, scratch, &wanted);
    }
    if (round == 0) {
        queue_if_few(runner, lacks_header, NAMED_HANDFUL);
        queue_if_few(runner, is_named, NAMED_HANDFUL);
        queue_if_few(runner, is_only_built, HANDFUL);
    }
    TT_EACH (entry, runner->entries) {
        if (round >= PATIENT_ROUNDS && runner->queue.count && !entry->everything) {
            entry->everything = true;
            tt_runner_queue(runner, entry);
        }
    }
    tt_arena_free(scratch);
}
