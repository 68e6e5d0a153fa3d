/* Arenas, and the arrays that grow inside them. */
#include "traverse_tidy/base.h"

#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_CHUNK = 4096, LARGEST_CHUNK = 32 * 1024 };
enum { ALIGNMENT = 8 }; /* Nothing in an arena is wider than a pointer or a 64-bit number. */

/* Under AddressSanitizer a poisoned gap follows each allocation, so that an overrun inside a chunk is seen. */
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
enum { GAP = 16 };
#else
#define ASAN_POISON_MEMORY_REGION(memory, size) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(memory, size) ((void)0)
enum { GAP = 0 };
#endif

typedef struct chunk {
    struct chunk *next;
    alignas(max_align_t) char bytes[];
} chunk;

struct tt_arena {
    chunk *chunks;
    char *free;
    size_t left, next_size;
    tt_arena *next; /* The arenas that are freed with it. */
};

static void *zeroed(size_t size)
{
    void *memory = calloc(1, size);
    if (!memory)
        abort();
    return memory;
}

tt_arena *tt_arena_new(void)
{
    tt_arena *arena = zeroed(sizeof *arena);
    arena->next_size = FIRST_CHUNK;
    return arena;
}

void tt_arena_empty(tt_arena *arena)
{
    while (arena->chunks) {
        chunk *next = arena->chunks->next;
        free(arena->chunks);
        arena->chunks = next;
    }
    arena->free = NULL;
}

void tt_arena_free(tt_arena *arena)
{
    while (arena) {
        tt_arena_empty(arena);
        tt_arena *adopted = arena->next;
        free(arena);
        arena = adopted;
    }
}

void tt_arena_adopt(tt_arena *arena, tt_arena *child)
{
    if (!child)
        return;
    tt_arena *last = child;
    while (last->next)
        last = last->next;
    last->next = arena->next;
    arena->next = child;
}

static char *add_chunk(tt_arena *arena, size_t size)
{
    chunk *added = zeroed(sizeof *added + size);
    added->next = arena->chunks;
    arena->chunks = added;
    return added->bytes;
}

void *tt_alloc(tt_arena *arena, size_t size)
{
    if (size > arena->next_size / 4)
        return add_chunk(arena, size);
    size_t taken = (size + GAP + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);
    if (!arena->free || taken > arena->left) {
        arena->free = add_chunk(arena, arena->next_size);
        arena->left = arena->next_size;
        ASAN_POISON_MEMORY_REGION(arena->free, arena->left);
        if (arena->next_size < LARGEST_CHUNK)
            arena->next_size *= 2;
    }
    char *memory = arena->free;
    arena->free += taken;
    arena->left -= taken;
    ASAN_UNPOISON_MEMORY_REGION(memory, size);
    return memory;
}

void *tt_vec_reserve(tt_arena *arena, void *items, size_t count, uint32_t *capacity, size_t size)
{
    if (items && count < *capacity)
        return items;
    if (count > UINT32_MAX / 2)
        abort();
    *capacity = (uint32_t)(count < 2 ? count + 2 : count * 2);
    void *grown = tt_alloc(arena, *capacity * size);
    if (items)
        memcpy(grown, items, count * size);
    return grown;
}
