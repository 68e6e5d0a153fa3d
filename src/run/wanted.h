/* One round's needs, arranged so that matching them against every unit takes linear time. */
#ifndef TRAVERSE_TIDY_RUN_WANTED_H
#define TRAVERSE_TIDY_RUN_WANTED_H

#include "traverse_tidy/ir.h"

typedef TT_VEC(const tt_need *) tt_need_list;

/* A map from tt_name_hash values that answers most misses from a bit. Start with `{.arena = arena}`. */
typedef struct {
    tt_arena *arena;
    unsigned char *bits;
    tt_map map;
} tt_name_table;
void *tt_name_table_find(const tt_name_table *table, uint32_t hash);
/* The entry's object, zeroed when it is new. */
void *tt_name_table_add(tt_name_table *table, uint32_t hash, size_t size);

typedef struct {
    const tt_needs *all;
    tt_name_table anywhere; /* The tt_need_list of each name that any unit may answer. */
    tt_map in_file;         /* The tt_need_list that concerns each main file alone. */
} tt_wanted;

tt_wanted tt_wanted_from(tt_arena *arena, const tt_needs *needs);
/* The needs that lowering more of the unit could meet. */
tt_need_list tt_wanted_of(tt_arena *arena, const tt_wanted *wanted, const tt_unit *unit);

#endif
