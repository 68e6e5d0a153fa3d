/* Arenas, growing arrays, maps and text buffers.
 *
 * Memory belongs to an arena and is dropped with it. Running out of memory aborts the process, so no
 * allocation returns NULL. A function that can fail returns false and says why through an output parameter. */
#ifndef TRAVERSE_TIDY_BASE_H
#define TRAVERSE_TIDY_BASE_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#ifdef __cplusplus
#define TT_BEGIN_DECLS extern "C" {
#define TT_END_DECLS }
#else
#define TT_BEGIN_DECLS
#define TT_END_DECLS
#endif

#define TT_PRINTF(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))
#define TT_COUNT(array) (sizeof(array) / sizeof(*(array)))

TT_BEGIN_DECLS

typedef struct tt_arena tt_arena;

tt_arena *tt_arena_new(void);
void tt_arena_free(tt_arena *arena);
/* Frees what was allocated in it, but not the arenas that it has adopted. */
void tt_arena_empty(tt_arena *arena);
/* Makes `child`, which may be NULL, live as long as `arena` and be freed with it. */
void tt_arena_adopt(tt_arena *arena, tt_arena *child);
/* Zeroed memory, aligned to 8 bytes. */
__attribute__((returns_nonnull)) void *tt_alloc(tt_arena *arena, size_t size);
#define TT_NEW(arena, type) ((type *)tt_alloc(arena, sizeof(type)))
#define TT_ARRAY(arena, type, count) ((type *)tt_alloc(arena, sizeof(type) * (count)))

char *tt_strdup(tt_arena *arena, const char *text);
/* Copies exactly `length` bytes and adds a NUL. */
char *tt_strndup(tt_arena *arena, const char *text, size_t length);
TT_PRINTF(2) char *tt_format(tt_arena *arena, const char *format, ...);
__attribute__((format(printf, 2, 0))) char *tt_vformat(tt_arena *arena, const char *format, va_list values);
/* Either may be NULL, which equals only NULL. */
static inline bool tt_equal(const char *left, const char *right)
{
    return left == right || (left && right && *left == *right && strcmp(left, right) == 0);
}
bool tt_starts_with(const char *text, const char *prefix);
bool tt_ends_with(const char *text, const char *suffix);
/* Matches a pattern whose only special character is `*`, as clang-tidy's globs. */
bool tt_glob(const char *pattern, const char *text);

/* A growing array; all zeroes is empty. A push may move the items. */
#define TT_VEC(type)              \
    struct {                      \
        type *items;              \
        uint32_t count, capacity; \
    }
__attribute__((returns_nonnull)) void *tt_vec_reserve(tt_arena *arena, void *items, size_t count, uint32_t *capacity,
                                                      size_t size);
#define TT_PUSH(arena, vec, ...)                                                                                 \
    do {                                                                                                         \
        const __typeof__(*(vec).items) pushed_ = __VA_ARGS__;                                                    \
        if (!(vec).items || (vec).count >= (vec).capacity)                                                       \
            (vec).items = (__typeof__((vec).items))tt_vec_reserve(arena, (void *)(vec).items, (vec).count,       \
                                                                  &(vec).capacity, sizeof(__typeof__(pushed_))); \
        (vec).items[(vec).count++] = pushed_;                                                                    \
    } while (0)
/* Loops with `item` pointing at each element. `vec` is evaluated once. The body must not push to the same array. */
#define TT_EACH(item, vec)                                                                                     \
    for (__typeof__(vec) item##_all_ = (vec), *item##_once_ = &item##_all_; item##_once_; item##_once_ = NULL) \
        for (__typeof__(item##_all_.items + 0) item = item##_all_.items;                                       \
             item && item < item##_all_.items + item##_all_.count; item++)
/* Equal items keep their order. */
void tt_sort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *));
#define TT_SORT(vec, compare) tt_sort((void *)(vec).items, (vec).count, sizeof(__typeof__(*(vec).items)), compare)
/* Sorts, and keeps the first of equal items. Returns how many are left. */
size_t tt_sort_unique(void *items, size_t count, size_t size, int (*compare)(const void *, const void *));
#define TT_SORT_UNIQUE(vec, compare) \
    ((vec).count = tt_sort_unique((void *)(vec).items, (vec).count, sizeof(__typeof__(*(vec).items)), compare))

typedef TT_VEC(const char *) tt_strings;
bool tt_strings_contain(const tt_strings *strings, const char *text);
/* Sorts bytewise and drops repeats. */
void tt_strings_sort(tt_strings *strings);
/* The name that `word` most likely misspells, or NULL when none is close. */
const char *tt_nearest(tt_arena *arena, const char *word, const tt_strings *names);

/* A hash map from bytes to pointers; all zeroes is empty. Keys are copied. */
typedef struct {
    struct tt_map_entry *entries;
} tt_map;
void *tt_map_find(const tt_map *map, const void *key, size_t size);
/* The place of the key's value, which is NULL in a new entry. It stays valid for the life of the arena. */
void **tt_map_slot(tt_arena *arena, tt_map *map, const void *key, size_t size);
/* The object that is the key's value, made of `object_size` zeroes on first use. */
void *tt_map_object(tt_arena *arena, tt_map *map, const void *key, size_t size, size_t object_size);
void *tt_map_get(const tt_map *map, const char *key);
void tt_map_set(tt_arena *arena, tt_map *map, const char *key, const void *value);
/* Uses the map as a set. True when the key was not in it. */
bool tt_map_add(tt_arena *arena, tt_map *map, const char *key);

/* Growing text; start with `{.arena = arena}`. `data` is NUL-terminated once anything was added. */
typedef struct {
    tt_arena *arena;
    char *data;
    size_t size, capacity;
} tt_buffer;
void tt_buffer_add(tt_buffer *buffer, const void *bytes, size_t size);
void tt_buffer_puts(tt_buffer *buffer, const char *text);
TT_PRINTF(2) void tt_buffer_printf(tt_buffer *buffer, const char *format, ...);
/* The text so far, never NULL. */
const char *tt_buffer_text(const tt_buffer *buffer);

TT_END_DECLS

#endif
