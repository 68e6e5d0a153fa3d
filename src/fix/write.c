/* Writes a change. One of several files goes into a journal first, from which the next run finishes it if this one is
 * killed half-way. */
#include "traverse_tidy/change.h"
#include "traverse_tidy/codec.h"
#include "traverse_tidy/hash.h"
#include "traverse_tidy/os.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define JOURNAL ".traverse-tidy-journal"

typedef struct {
    const char *path; /* From the project's root. */
    uint64_t hash;    /* Of the original. */
    const char *text;
    size_t size;
} entry;
typedef TT_VEC(entry) journal;

static void code_journal(tt_codec *codec, journal *entries)
{
    TT_CODE_VEC(codec, *entries);
    TT_EACH (each, *entries) {
        tt_codec_string(codec, &each->path);
        TT_CODE(codec, each->hash, UINT64_MAX);
        tt_codec_bytes(codec, &each->text, &each->size);
    }
}

/* Where the root cannot be written, the change is made without one. */
static bool write_journal(const tt_change *change, const char *root)
{
    tt_arena *arena = change->arena;
    journal entries = {0};
    TT_EACH (file, change->files)
        TT_PUSH(arena, entries,
                (entry){.path = tt_path_relative(arena, file->original->path, root),
                        .hash = tt_hash(file->original->text, file->original->size),
                        .text = file->text.data,
                        .size = file->text.size});
    tt_buffer bytes = {.arena = arena};
    tt_codec writer = tt_codec_writer(&bytes);
    code_journal(&writer, &entries);
    return tt_file_replace(tt_path_join(arena, root, JOURNAL), bytes.data, bytes.size);
}

/* A journal may have come with a checkout, so it reaches only what a fix could, and nothing hidden such as .git. */
static void finish_entry(tt_errors *errors, tt_project *project, const entry *pending)
{
    tt_arena *arena = project->arena;
    const char *path = tt_path_real(arena, tt_path_join(arena, project->root, pending->path));
    const char *below = tt_path_within(path, project->root) ? path + strlen(project->root) : path;
    size_t size = 0;
    const char *text = tt_file_read(&size, arena, path);
    if (text && size == pending->size && memcmp(text, pending->text, size) == 0)
        return;
    tt_remove_abandoned(tt_path_parent(arena, path));
    if (!text || tt_hash(text, size) != pending->hash || !tt_project_may_edit(project, path) || strstr(below, "/.") ||
        !tt_file_replace(path, pending->text, pending->size))
        TT_PUSH(arena, *errors, (tt_error){.file = path, .message = "lacks its part of a --fix that was killed"});
}

bool tt_change_resume(tt_errors *errors, tt_project *project)
{
    tt_arena *arena = project->arena;
    tt_map swept = {0};
    tt_remove_abandoned(project->root);
    tt_strings files = project->builds.count ? tt_project_files(project) : (tt_strings){0};
    TT_EACH (file, files)
        if (tt_map_add(arena, &swept, tt_path_parent(arena, *file)))
            tt_remove_abandoned(tt_path_parent(arena, *file));

    const char *path = tt_path_join(arena, project->root, JOURNAL);
    size_t size = 0;
    const char *bytes = tt_file_read(&size, arena, path);
    if (!bytes)
        return false;
    journal entries = {0};
    tt_codec reader = tt_codec_reader(arena, bytes, size);
    code_journal(&reader, &entries);
    for (size_t i = 0; !reader.failed && i < entries.count; i++)
        finish_entry(errors, project, &entries.items[i]);
    unlink(path);
    return true;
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

bool tt_change_write(tt_errors *errors, const tt_change *change, const char *root)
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
    bool journaled = change->files.count > 1 && write_journal(change, root);
    bool done = replace_all(errors, change);
    if (journaled)
        unlink(tt_path_join(change->arena, root, JOURNAL));
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return done;
}
