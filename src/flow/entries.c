/* Solves the functions that make instances or write to members. Each has a solver of its own, so what is found does not
 * depend on what was asked before. They may be thousands, so only those that were used last are kept. */
#include "internal.h"

struct tt_solved {
    tt_arena *arena;
    tt_context *context; /* NULL while it is not kept. */
    uint32_t terms;
    uint32_t users; /* How often it is in `in_use`. */
    uint64_t used;  /* When it was last asked for. */
};

static void solve(tt_flow *flow, tt_solved *entry, const tt_function *function)
{
    if (!entry->arena) {
        entry->arena = tt_arena_new();
        tt_arena_adopt(flow->arena, entry->arena);
    }
    tt_flow *own = tt_flow_beside(entry->arena, flow);
    entry->context = tt_solve_entry(own, function, NULL, TT_FOR_ENTRY, &(tt_store){0});
    entry->terms = own->term_count;
    flow->kept_terms += entry->terms;
    TT_PUSH(flow->arena, flow->kept, entry);
}

tt_context *tt_entry_context(tt_flow *flow, const tt_function *function)
{
    if (!function || !function->body)
        return NULL;
    tt_solved *entry = tt_kept(flow, &flow->solved, function, sizeof *entry);
    if (!entry->context)
        solve(flow, entry, function);
    entry->used = ++flow->searches;
    entry->users++;
    TT_PUSH(flow->arena, flow->in_use, entry);
    return entry->context;
}

static int latest_first(const void *left, const void *right)
{
    uint64_t first = (*(tt_solved *const *)left)->used;
    uint64_t second = (*(tt_solved *const *)right)->used;
    return (first < second) - (first > second);
}

static void drop_oldest(tt_flow *flow)
{
    TT_SORT(flow->kept, latest_first);
    for (size_t i = flow->kept.count; i-- && flow->kept_terms > TT_BUDGET_KEPT_TERMS * 3 / 4;) {
        tt_solved *entry = flow->kept.items[i];
        if (entry->users)
            continue;
        flow->kept_terms -= entry->terms;
        entry->context = NULL;
        tt_arena_empty(entry->arena);
    }
    TT_KEEP(entry, flow->kept, (*entry)->context);
}

void tt_release_entries(tt_flow *flow, size_t left)
{
    while (flow->in_use.count > left)
        flow->in_use.items[--flow->in_use.count]->users--;
    if (flow->kept_terms > TT_BUDGET_KEPT_TERMS)
        drop_oldest(flow);
}

void tt_drop_entries(tt_flow *flow)
{
    tt_release_entries(flow, 0);
}
