/* Joins fixes into one change, and applies it to text. */
#include "traverse_tidy/fix.h"

#include <string.h>

/* An insertion comes before a replacement that starts at its place. */
static int compare_edits(const void *left_pointer, const void *right_pointer)
{
    const tt_edit *left = left_pointer;
    const tt_edit *right = right_pointer;
    int order = tt_span_compare(left->span, right->span);
    order = order ? order : (left->span.end > right->span.end) - (left->span.end < right->span.end);
    return order ? order : strcmp(left->text, right->text);
}

static bool overlap(const tt_edit *left, const tt_edit *right)
{
    return left->span.begin < right->span.end && right->span.begin < left->span.end &&
           tt_equal(left->span.file, right->span.file);
}

/* The position of the first edit that does not come before this one. */
static size_t position_of(const tt_edits *edits, const tt_edit *edit)
{
    size_t low = 0;
    size_t high = edits->count;
    while (low < high) {
        size_t middle = low + ((high - low) / 2);
        if (compare_edits(&edits->items[middle], edit) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool tt_fix_merge(tt_edits *edits, tt_arena *arena, const tt_fix *fix)
{
    tt_edits added = {0};
    TT_EACH (edit, fix->edits) {
        size_t at = position_of(edits, edit);
        if (at < edits->count && !compare_edits(&edits->items[at], edit))
            continue;
        if ((at < edits->count && overlap(&edits->items[at], edit)) || (at && overlap(&edits->items[at - 1], edit)))
            return false;
        TT_PUSH(arena, added, *edit);
    }
    if (!added.count)
        return true;
    TT_SORT_UNIQUE(added, compare_edits);
    for (size_t i = 1; i < added.count; i++)
        if (overlap(&added.items[i - 1], &added.items[i]))
            return false;
    TT_EACH (edit, added) {
        size_t at = position_of(edits, edit);
        TT_PUSH(arena, *edits, *edit);
        memmove(&edits->items[at + 1], &edits->items[at], (edits->count - 1 - at) * sizeof *edit);
        edits->items[at] = *edit;
    }
    return true;
}

tt_buffer tt_edits_apply(tt_arena *arena, const tt_edits *edits, const tt_source *source, tt_span span)
{
    tt_buffer result = {.arena = arena};
    uint32_t done = span.begin;
    TT_EACH (edit, *edits) {
        if (!tt_span_within(edit->span, span))
            continue;
        tt_buffer_add(&result, source->text + done, edit->span.begin - done);
        tt_buffer_puts(&result, edit->text);
        done = edit->span.end;
    }
    tt_buffer_add(&result, source->text + done, span.end - done);
    return result;
}
