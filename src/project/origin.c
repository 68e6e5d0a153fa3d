/* Tells Python's headers, the project's files and other libraries' apart. */
#include "traverse_tidy/os.h"
#include "traverse_tidy/project.h"

/* Packages install headers into folders below Python's too, so only its own subfolders count. */
static bool is_pythons(tt_origins *origins, const char *folder)
{
    tt_arena *arena = origins->arena;
    for (int up = 0; up < 3 && tt_list_has(TT_LIST_PYTHON_HEADER_FOLDERS, tt_path_name(folder)); up++)
        folder = tt_path_parent(arena, folder);
    return tt_is_file(tt_path_join(arena, folder, "Python.h")) &&
           tt_is_file(tt_path_join(arena, folder, "patchlevel.h"));
}

tt_origin tt_origin_of(void *origins, const char *path)
{
    tt_origins *known = origins;
    const char *folder = tt_path_parent(known->arena, path);
    /* A file can be adopted by itself, from a folder that is not the project's. */
    bool adopted = tt_strings_contain(&known->ownership->owned, path);
    const char *key = adopted ? path : folder;
    tt_origin *origin = tt_map_get(&known->folders, key);
    if (!origin) {
        origin = TT_NEW(known->arena, tt_origin);
        if (is_pythons(known, folder))
            *origin = TT_FROM_PYTHON;
        else
            *origin = tt_owns(known->ownership, path) ? TT_FROM_PROJECT : TT_FROM_LIBRARY;
        tt_map_set(known->arena, &known->folders, key, origin);
    }
    return *origin;
}
