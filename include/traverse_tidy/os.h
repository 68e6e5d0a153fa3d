/* Files, paths, other programs and time. On failure these functions leave the cause in errno. Whatever decides a result
 * must look at the outside world through them, since they keep the journal. */
#ifndef TRAVERSE_TIDY_OS_H
#define TRAVERSE_TIDY_OS_H

#include "traverse_tidy/base.h"

TT_BEGIN_DECLS

/* Reads a whole regular file and adds a NUL. NULL on failure. */
char *tt_file_read(size_t *size, tt_arena *arena, const char *path);
/* Replaces a file atomically, or creates it. A symlink and the file's mode survive, and a signal leaves no
 * partial file. */
bool tt_file_replace(const char *path, const void *bytes, size_t size);
/* Removes what tt_file_replace left in the folder when its process was killed. */
void tt_remove_abandoned(const char *folder);
/* These follow symlinks. */
bool tt_exists(const char *path);
bool tt_is_file(const char *path);
bool tt_is_folder(const char *path);
bool tt_is_program(const char *path);

typedef struct {
    const char *name;
    unsigned char type; /* A DT_ value of dirent.h. */
} tt_folder_entry;
typedef TT_VEC(tt_folder_entry) tt_folder_entries;
bool tt_folder_list(tt_folder_entries *entries, tt_arena *arena, const char *folder);
/* The paths that match a shell's pattern, sorted. A pattern that ends in a slash matches only folders. */
tt_strings tt_paths_matching(tt_arena *arena, const char *pattern);
/* Creates a folder and its parents. */
bool tt_make_folders(const char *path);

/* `path` itself when it is absolute. */
const char *tt_path_join(tt_arena *arena, const char *folder, const char *path);
/* Absolute with symlinks resolved. A path that does not exist is resolved as far as it does. */
__attribute__((returns_nonnull)) const char *tt_path_real(tt_arena *arena, const char *path);
__attribute__((returns_nonnull)) const char *tt_path_parent(tt_arena *arena, const char *path);
const char *tt_path_name(const char *path);
/* Whether `path` is `folder` or lies below it. Both are real paths, here and in tt_path_relative. */
bool tt_path_within(const char *path, const char *folder);
const char *tt_path_relative(tt_arena *arena, const char *path, const char *folder);

/* NULL when it is not set. */
const char *tt_environment(const char *variable);
/* Runs a command, which ends in NULL, and adds the NUL-terminated strings that it prints to `answers`. */
bool tt_process_ask(tt_strings *answers, const char **error, tt_arena *arena, const char *const *command);

/* A clock that never goes back. */
int64_t tt_milliseconds(void);
/* The number that was asked for, or for zero that of the cores. */
unsigned tt_job_count(unsigned asked);

TT_END_DECLS

#endif
