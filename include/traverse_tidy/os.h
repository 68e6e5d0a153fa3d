/* Files, paths and time. On failure these functions leave the cause in errno. */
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
bool tt_is_file(const char *path);
bool tt_is_folder(const char *path);
/* Creates a folder and its parents. */
bool tt_make_folders(const char *path);

/* `path` itself when it is absolute. */
const char *tt_path_join(tt_arena *arena, const char *folder, const char *path);
/* Absolute with symlinks resolved. A path that does not exist is resolved as far as it does. */
const char *tt_path_real(tt_arena *arena, const char *path);
const char *tt_path_parent(tt_arena *arena, const char *path);
const char *tt_path_name(const char *path);
/* Whether `path` is `folder` or lies below it. Both are real paths, here and in tt_path_relative. */
bool tt_path_within(const char *path, const char *folder);
const char *tt_path_relative(tt_arena *arena, const char *path, const char *folder);

/* A clock that never goes back. */
int64_t tt_milliseconds(void);

TT_END_DECLS

#endif
