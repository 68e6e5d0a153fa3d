/* Path names. */
#include "traverse_tidy/journal.h"
#include "traverse_tidy/os.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

const char *tt_path_join(tt_arena *arena, const char *folder, const char *path)
{
    if (path[0] == '/')
        return path;
    char *joined = tt_alloc(arena, strlen(folder) + strlen(path) + 2);
    stpcpy(stpcpy(stpcpy(joined, folder), tt_ends_with(folder, "/") ? "" : "/"), path);
    return joined;
}

const char *tt_path_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *tt_path_parent(tt_arena *arena, const char *path)
{
    const char *slash = strrchr(path, '/');
    if (!slash)
        return ".";
    return slash == path ? "/" : tt_strndup(arena, path, (size_t)(slash - path));
}

static const char *resolve(tt_arena *arena, const char *path)
{
    char resolved[PATH_MAX];
    tt_strings missing = {0};
    while (!realpath(path, resolved)) {
        if (tt_equal(path, ".")) /* The working directory was deleted. */
            return path;
        TT_PUSH(arena, missing, tt_path_name(path));
        path = tt_path_parent(arena, path);
    }
    path = tt_strdup(arena, resolved);
    while (missing.count) {
        const char *name = missing.items[--missing.count];
        if (tt_equal(name, ".."))
            path = tt_path_parent(arena, path);
        else if (*name && !tt_equal(name, "."))
            path = tt_path_join(arena, path, name);
    }
    return path;
}

const char *tt_path_real(tt_arena *arena, const char *path)
{
    const char *real = resolve(arena, path);
    tt_journal_note(TT_ASK_REAL_PATH, path, real, strlen(real));
    return real;
}

bool tt_path_within(const char *path, const char *folder)
{
    size_t length = strlen(folder);
    return strncmp(path, folder, length) == 0 && (length <= 1 || path[length] == '/' || path[length] == '\0');
}

const char *tt_path_relative(tt_arena *arena, const char *path, const char *folder)
{
    if (path[0] != '/' || folder[0] != '/')
        return path;
    tt_buffer relative = {.arena = arena};
    for (; !tt_path_within(path, folder); folder = tt_path_parent(arena, folder))
        tt_buffer_puts(&relative, "../");
    const char *rest = path + strlen(folder);
    tt_buffer_puts(&relative, rest + (*rest == '/'));
    return relative.size ? relative.data : ".";
}
