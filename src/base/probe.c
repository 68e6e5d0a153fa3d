/* Asks what a path is, what a folder holds and what the environment says, with a note in the journal. */
#include "traverse_tidy/journal.h"
#include "traverse_tidy/os.h"

#include <dirent.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* Zero when nothing is there. */
static mode_t mode_of(const char *path)
{
    struct stat status;
    mode_t mode = stat(path, &status) == 0 ? status.st_mode : 0;
    tt_journal_note(TT_ASK_MODE, path, &mode, sizeof mode);
    return mode;
}

bool tt_exists(const char *path)
{
    return mode_of(path) != 0;
}

bool tt_is_file(const char *path)
{
    return S_ISREG(mode_of(path));
}

bool tt_is_folder(const char *path)
{
    return S_ISDIR(mode_of(path));
}

bool tt_is_program(const char *path)
{
    mode_t mode = mode_of(path);
    return S_ISREG(mode) && mode & (S_IXUSR | S_IXGRP | S_IXOTH);
}

bool tt_folder_list(tt_folder_entries *entries, tt_arena *arena, const char *folder)
{
    DIR *listing = opendir(folder);
    if (!listing) {
        tt_journal_note(TT_ASK_LISTING, folder, NULL, 0);
        return false;
    }
    tt_buffer answer = {.arena = tt_arena_new()};
    for (const struct dirent *each; (each = readdir(listing));) {
        tt_folder_entry entry = {.name = tt_strdup(arena, each->d_name), .type = each->d_type};
        struct stat status;
        if (entry.type == DT_UNKNOWN && lstat(tt_path_join(answer.arena, folder, entry.name), &status) == 0)
            entry.type = IFTODT(status.st_mode);
        TT_PUSH(arena, *entries, entry);
        tt_buffer_add(&answer, &entry.type, sizeof entry.type);
        tt_buffer_add(&answer, entry.name, strlen(entry.name) + 1);
    }
    closedir(listing);
    tt_journal_note(TT_ASK_LISTING, folder, tt_buffer_text(&answer), answer.size);
    tt_arena_free(answer.arena);
    return true;
}

tt_strings tt_paths_matching(tt_arena *arena, const char *pattern)
{
    tt_strings paths = {0};
    tt_buffer answer = {.arena = arena};
    glob_t found = {0};
    bool any = glob(pattern, 0, NULL, &found) == 0;
    for (size_t i = 0; any && i < found.gl_pathc; i++) {
        TT_PUSH(arena, paths, tt_strdup(arena, found.gl_pathv[i]));
        tt_buffer_add(&answer, found.gl_pathv[i], strlen(found.gl_pathv[i]) + 1);
    }
    globfree(&found);
    tt_journal_note(TT_ASK_MATCHES, pattern, answer.data, answer.size);
    return paths;
}

const char *tt_environment(const char *variable)
{
    const char *value = getenv(variable);
    tt_journal_note(TT_ASK_VARIABLE, variable, value, value ? strlen(value) : 0);
    return value;
}
