/* Collects the edited text of files over several rounds of fixes, and writes it. */
#include "traverse_tidy/change.h"

#include "traverse_tidy/fix.h"
#include "traverse_tidy/os.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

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
        for (const char *added = edit ? edit->text : ""; *added; added++)
            origins[to++] = TT_ADDED_BYTE;
        from = edit ? edit->span.end : from;
    }
    file->origins = origins;
}

void tt_change_edit(tt_change *change, tt_sources *sources, const tt_edits *edits)
{
    for (size_t first = 0, end = 0; first < edits->count; first = end) {
        const char *path = edits->items[first].span.file;
        while (end < edits->count && tt_equal(edits->items[end].span.file, path))
            end++;
        edit_file(change, tt_sources_get(sources, path), &(tt_edits){edits->items + first, end - first});
    }
    TT_SORT(change->files, compare_files);
}

void tt_change_overlay(const tt_change *change, tt_sources *sources)
{
    TT_EACH (file, change->files)
        tt_sources_overlay(sources, file->original->path, tt_buffer_text(&file->text), file->text.size);
}

const char *tt_write_obstacle(tt_arena *arena, const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return strerror(errno);
    /* The mode counts for root too, whom access() lets through. */
    if (!(status.st_mode & (S_IWUSR | S_IWGRP | S_IWOTH)) || access(path, W_OK) != 0)
        return "it is read-only";
    return access(tt_path_parent(arena, path), W_OK) == 0 ? NULL : "its folder is read-only";
}

static bool is_unchanged(tt_arena *arena, const tt_source *original)
{
    size_t size = 0;
    const char *text = tt_file_read(&size, arena, original->path);
    return text && size == original->size && memcmp(text, original->text, size) == 0;
}

static bool replace_all(tt_errors *errors, const tt_change *change)
{
    TT_EACH (file, change->files) {
        if (tt_file_replace(file->original->path, file->text.data, file->text.size))
            continue;
        TT_PUSH(change->arena, *errors,
                (tt_error){file->original->path,
                           tt_format(change->arena, "cannot be written, so nothing was fixed: %s", strerror(errno))});
        for (const tt_changed_file *done = change->files.items; done < file; done++)
            if (!tt_file_replace(done->original->path, done->original->text, done->original->size))
                TT_PUSH(change->arena, *errors,
                        (tt_error){done->original->path, "holds its part of the fixes, which could not be undone"});
        return false;
    }
    return true;
}

bool tt_change_write(tt_errors *errors, const tt_change *change)
{
    size_t known = errors->count;
    TT_EACH (file, change->files)
        if (!is_unchanged(change->arena, file->original))
            TT_PUSH(change->arena, *errors,
                    (tt_error){file->original->path, "changed since it was read, so nothing was fixed"});
    if (errors->count > known)
        return false;
    /* A fix can span files, so Ctrl-C waits for the last one. */
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    bool done = replace_all(errors, change);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return done;
}
