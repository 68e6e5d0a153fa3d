/* Sorting whose result does not depend on the C library's algorithm. */
#include "traverse_tidy/base.h"

#include <stdlib.h>
#include <string.h>

typedef int comparison(const void *, const void *);

static int compare_or_keep_order(const void *left_pointer, const void *right_pointer, void *compare)
{
    const char *left = *(const char *const *)left_pointer;
    const char *right = *(const char *const *)right_pointer;
    int order = (*(comparison **)compare)(left, right);
    return order ? order : (left > right) - (left < right);
}

void tt_sort(void *items, size_t count, size_t size, comparison *compare)
{
    if (count < 2)
        return;
    tt_arena *scratch = tt_arena_new();
    char *copy = memcpy(tt_alloc(scratch, count * size), items, count * size);
    const char **order = TT_ARRAY(scratch, const char *, count);
    for (size_t i = 0; i < count; i++)
        order[i] = copy + (i * size);
    qsort_r((void *)order, count, sizeof *order, compare_or_keep_order, (void *)&compare);
    for (size_t i = 0; i < count; i++)
        memcpy((char *)items + (i * size), order[i], size);
    tt_arena_free(scratch);
}

size_t tt_sort_unique(void *items, size_t count, size_t size, comparison *compare)
{
    tt_sort(items, count, size, compare);
    char *bytes = items;
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (!kept || compare(bytes + ((kept - 1) * size), bytes + (i * size)))
            memmove(bytes + (kept++ * size), bytes + (i * size), size);
    return kept;
}
