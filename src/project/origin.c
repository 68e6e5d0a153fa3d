/* Tells Python's headers, the project's files and other libraries' apart. */
#include "traverse_tidy/os.h"
#include "traverse_tidy/project.h"

/* Packages install headers into folders below Python's too, so only its own subfolders count. */
static bool is_pythons(tt_origins *origins, const char *folder)
{
    tt_arena *arena = origins->arena;
    for (int up = 0; up < 3 && tt_list_has("python-header-folders", tt_path_name(folder)); up++)
        folder = tt_path_parent(arena, folder);
    return tt_is_file(tt_path_join(arena, folder, "Python.h")) &&
           tt_is_file(tt_path_join(arena, folder, "patchlevel.h"));
}

tt_origin tt_origin_of(void *origins, const char *path)
{
    tt_origins *known = origins;
    const char *folder = tt_path_parent(known->arena, path);
    bool *python = tt_map_get(&known->python_folders, folder);
    if (!python) {
        python = TT_NEW(known->arena, bool);
        *python = is_pythons(known, folder);
        tt_map_set(known->arena, &known->python_folders, folder, python);
    }
    if (*python)
        return TT_FROM_PYTHON;
    return tt_owns(known->ownership, path) ? TT_FROM_PROJECT : TT_FROM_LIBRARY;
}
