/* Finds the name that a user most likely meant. */
#include "traverse_tidy/base.h"

#include <string.h>

static size_t least(size_t left, size_t right)
{
    return left < right ? left : right;
}

/* The fewest insertions, deletions, replacements and swaps of neighbours that turn one into the other. */
static size_t distance(tt_arena *arena, const char *left, const char *right)
{
    size_t rows = strlen(left) + 1;
    size_t columns = strlen(right) + 1;
    size_t *table = TT_ARRAY(arena, size_t, rows *columns);
    for (size_t row = 0; row < rows; row++) {
        for (size_t column = 0; column < columns; column++) {
            size_t *cell = &table[(row * columns) + column];
            if (!row || !column) {
                *cell = row + column;
                continue;
            }
            const size_t *above = cell - columns;
            *cell = least(least(above[0], cell[-1]) + 1, above[-1] + (left[row - 1] != right[column - 1]));
            if (row > 1 && column > 1 && left[row - 1] == right[column - 2] && left[row - 2] == right[column - 1])
                *cell = least(*cell, *(above - columns - 2) + 1);
        }
    }
    return table[(rows * columns) - 1];
}

const char *tt_nearest(tt_arena *arena, const char *word, const tt_strings *names)
{
    const char *nearest = NULL;
    size_t best = (strlen(word) / 3) + 2;
    TT_EACH (name, *names) {
        size_t edits = strlen(word) < strlen(*name) + best ? distance(arena, word, *name) : best;
        if (edits < best) {
            best = edits;
            nearest = *name;
        }
    }
    return nearest;
}
