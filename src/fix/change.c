/* Collects the edited text of files over several rounds of fixes. */
#include "traverse_tidy/change.h"

#include "traverse_tidy/fix.h"

#include <string.h>

static int compare_files(const void *left, const void *right)
{
    return strcmp(((const tt_changed_file *)left)->original->path, ((const tt_changed_file *)right)->original->path);
}

static tt_changed_file *file_for(tt_change *change, const tt_source *source)
{
    TT_EACH (file, change->files)
        if (tt_equal(file->original->path, source->path))
            return file;
    TT_PUSH(change->arena, change->files, (tt_changed_file){source});
    return &change->files.items[change->files.count - 1];
}

/* The length of what an edit replaces, if it only puts text before that. Else zero. */
static size_t kept_ending(const tt_source *source, const tt_edit *edit)
{
    size_t old = edit->span.end - edit->span.begin;
    size_t new = strlen(edit->text);
    return old <= new && memcmp(edit->text + new - old, source->text + edit->span.begin, old) == 0 ? old : 0;
}

/* All the edits are of this source. */
static void edit_file(tt_change *change, const tt_source *source, const tt_edits *edits)
{
    tt_changed_file *file = file_for(change, source);
    file->text = tt_edits_apply(change->arena, edits, source, (tt_span){source->path, 0, (uint32_t)source->size});
    uint32_t *origins = TT_ARRAY(change->arena, uint32_t, file->text.size);
    uint32_t from = 0;
    size_t to = 0;
    for (size_t i = 0; i <= edits->count; i++) {
        const tt_edit *edit = i < edits->count ? &edits->items[i] : NULL;
        for (; from < (edit ? edit->span.begin : source->size); from++)
            origins[to++] = file->origins ? file->origins[from] : from;
        size_t kept = edit ? kept_ending(source, edit) : 0;
        for (size_t added = edit ? strlen(edit->text) - kept : 0; added; added--)
            origins[to++] = TT_ADDED_BYTE;
        from = edit ? edit->span.end - (uint32_t)kept : from;
    }
    file->origins = origins;
}

tt_change tt_change_edit(const tt_change *before, tt_sources *sources, const tt_edits *edits)
{
    tt_change change = {.arena = before->arena};
    TT_EACH (file, before->files)
        TT_PUSH(change.arena, change.files, *file);
    for (size_t first = 0, end = 0; first < edits->count; first = end) {
        const char *path = edits->items[first].span.file;
        while (end < edits->count && tt_equal(edits->items[end].span.file, path))
            end++;
        edit_file(&change, tt_sources_get(sources, path), &(tt_edits){edits->items + first, end - first});
    }
    TT_SORT(change.files, compare_files);
    return change;
}

void tt_change_overlay(const tt_change *change, tt_sources *sources)
{
    TT_EACH (file, change->files)
        tt_sources_overlay(sources, file->original->path, tt_buffer_text(&file->text), file->text.size);
}
