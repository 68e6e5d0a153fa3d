/* Hash maps: uthash, with its memory taken from an arena. */
#include "traverse_tidy/hash.h"

#include <string.h>

#define HASH_FUNCTION(key, size, hash) ((hash) = (unsigned)tt_hash(key, size))
#define uthash_malloc(size) tt_alloc(arena, size)
#define uthash_free(memory, size) ((void)0)
#include <uthash.h>

/* Most maps are small, and in a large one each step along a chain misses the processor's cache. */
#undef HASH_INITIAL_NUM_BUCKETS
#undef HASH_INITIAL_NUM_BUCKETS_LOG2
#undef HASH_BKT_CAPACITY_THRESH
#define HASH_INITIAL_NUM_BUCKETS 8U
#define HASH_INITIAL_NUM_BUCKETS_LOG2 3U
#define HASH_BKT_CAPACITY_THRESH 6U

struct tt_map_entry {
    UT_hash_handle hh;
    void *value;
    char key[];
};

void *tt_map_find(const tt_map *map, const void *key, size_t size)
{
    struct tt_map_entry *entry = NULL;
    HASH_FIND(hh, map->entries, key, size, entry);
    return entry ? entry->value : NULL;
}

void **tt_map_slot(tt_arena *arena, tt_map *map, const void *key, size_t size)
{
    struct tt_map_entry *entry = NULL;
    unsigned hash = 0;
    HASH_VALUE(key, size, hash);
    HASH_FIND_BYHASHVALUE(hh, map->entries, key, size, hash, entry);
    if (!entry) {
        entry = tt_alloc(arena, sizeof *entry + size);
        memcpy(entry->key, key, size);
        HASH_ADD_KEYPTR_BYHASHVALUE(hh, map->entries, entry->key, size, hash, entry);
    }
    return &entry->value;
}

void *tt_map_object(tt_arena *arena, tt_map *map, const void *key, size_t size, size_t object_size)
{
    void **slot = tt_map_slot(arena, map, key, size);
    if (!*slot)
        *slot = tt_alloc(arena, object_size);
    return *slot;
}

void *tt_map_get(const tt_map *map, const char *key)
{
    return tt_map_find(map, key, strlen(key));
}

void tt_map_set(tt_arena *arena, tt_map *map, const char *key, const void *value)
{
    *tt_map_slot(arena, map, key, strlen(key)) = (void *)value;
}

bool tt_map_add(tt_arena *arena, tt_map *map, const char *key)
{
    void **slot = tt_map_slot(arena, map, key, strlen(key));
    if (*slot)
        return false;
    *slot = (void *)slot;
    return true;
}
