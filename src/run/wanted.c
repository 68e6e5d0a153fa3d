/* Matches needs against what units have left unlowered. */
#include "wanted.h"

#include <limits.h>
#include <string.h>

enum { BITS = 1 << 19 };

void *tt_name_table_find(const tt_name_table *table, uint32_t hash)
{
    uint32_t bit = hash % BITS;
    bool maybe = table->bits && table->bits[bit / CHAR_BIT] & 1 << bit % CHAR_BIT;
    return maybe ? tt_map_find(&table->map, &hash, sizeof hash) : NULL;
}

void *tt_name_table_add(tt_name_table *table, uint32_t hash, size_t size)
{
    uint32_t bit = hash % BITS;
    if (!table->bits)
        table->bits = tt_alloc(table->arena, BITS / CHAR_BIT);
    table->bits[bit / CHAR_BIT] |= 1 << bit % CHAR_BIT;
    return tt_map_object(table->arena, &table->map, &hash, sizeof hash, size);
}

tt_wanted tt_wanted_from(tt_arena *arena, const tt_needs *needs)
{
    tt_wanted wanted = {.all = needs, .anywhere = {.arena = arena}};
    TT_EACH (need, *needs) {
        tt_need_list *list = need->file
                                 ? tt_map_object(arena, &wanted.in_file, need->file, strlen(need->file), sizeof *list)
                                 : tt_name_table_add(&wanted.anywhere, tt_name_hash(need->name), sizeof *list);
        TT_PUSH(arena, *list, need);
    }
    return wanted;
}

typedef struct {
    tt_arena *arena;
    const tt_unit *unit;
    tt_map answered;
    tt_need_list open;
} matching;

static void consider(matching *state, const tt_need_list *needs, tt_need_kind kind)
{
    for (size_t i = 0; needs && i < needs->count; i++) {
        const tt_need *need = needs->items[i];
        if (need->kind != kind || !tt_hashes_have(&state->unit->pending[kind], tt_name_hash(need->name)))
            continue;
        if (!state->answered.entries)
            TT_EACH (answered, state->unit->answered)
                tt_map_add(state->arena, &state->answered, tt_need_text(state->arena, answered));
        if (tt_map_add(state->arena, &state->answered, tt_need_text(state->arena, need)))
            TT_PUSH(state->arena, state->open, need);
    }
}

tt_need_list tt_wanted_of(tt_arena *arena, const tt_wanted *wanted, const tt_unit *unit)
{
    matching state = {arena, unit};
    for (tt_need_kind kind = 0; kind < TT_NEED_KIND_COUNT; kind++) {
        consider(&state, tt_map_get(&wanted->in_file, unit->file), kind);
        TT_EACH (file, unit->files)
            consider(&state, kind == TT_NEED_USES ? tt_map_get(&wanted->in_file, file->path) : NULL, kind);
        TT_EACH (hash, unit->pending[kind])
            consider(&state, tt_name_table_find(&wanted->anywhere, *hash), kind);
    }
    return state.open;
}
