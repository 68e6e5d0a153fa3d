/* Tells the project's own folders from environments, libraries and build output. */
#include "state.h"
#include "traverse_tidy/os.h"

#include <string.h>

/* A folder is known by its name, by something in it, or by both. The first match decides. */
static const struct {
    const char *name, *holds;
    tt_folder_kind kind;
} signs[] = {
    {"pybind11", "pybind11.h", TT_FOLDER_BINDING},
    {"nanobind", "nanobind.h", TT_FOLDER_BINDING},
    {"*pybind*", "include/pybind11/pybind11.h", TT_FOLDER_BINDING},
    {"*nanobind*", "include/nanobind/nanobind.h", TT_FOLDER_BINDING},
    {"*", "pyvenv.cfg", TT_FOLDER_LIBRARY},
    {"*", "conda-meta", TT_FOLDER_LIBRARY},
    {"site-packages", NULL, TT_FOLDER_LIBRARY},
    {"dist-packages", NULL, TT_FOLDER_LIBRARY},
    {"node_modules", NULL, TT_FOLDER_LIBRARY},
    {"vcpkg_installed", NULL, TT_FOLDER_LIBRARY},
    {".eggs", NULL, TT_FOLDER_LIBRARY},
    {"_deps", "../CMakeCache.txt", TT_FOLDER_LIBRARY},
    {"python3.*", "Python.h", TT_FOLDER_LIBRARY},
    {"*", "meson-private", TT_FOLDER_BUILD},
    {"_skbuild", NULL, TT_FOLDER_BUILD},
    {"cmake-build-*", NULL, TT_FOLDER_BUILD},
    {"CMakeFiles", NULL, TT_FOLDER_BUILD},
};

static bool holds(tt_arena *arena, const char *folder, const char *name)
{
    return tt_exists(tt_path_join(arena, folder, name));
}

/* Deeper in the tree, "build" is as likely to name a part of the source. */
static bool has_build_name(tt_arena *arena, const char *folder)
{
    static const char *const names[] = {"build", "_build", "builddir", "dist"};
    for (size_t i = 0; i < TT_COUNT(names); i++) {
        if (!tt_equal(tt_path_name(folder), names[i]))
            continue;
        const char *parent = tt_path_parent(arena, folder);
        const char *root = tt_find_root(arena, parent);
        return !root || tt_equal(root, parent) || holds(arena, parent, "setup.py");
    }
    return false;
}

tt_folder_kind tt_folder_classify(tt_arena *arena, const char *folder)
{
    for (size_t i = 0; i < TT_COUNT(signs); i++)
        if (tt_glob(signs[i].name, tt_path_name(folder)) && (!signs[i].holds || holds(arena, folder, signs[i].holds)))
            return signs[i].kind;
    if (holds(arena, folder, "CMakeCache.txt"))
        return holds(arena, folder, "CMakeLists.txt") ? TT_FOLDER_PLAIN : TT_FOLDER_BUILD;
    return has_build_name(arena, folder) ? TT_FOLDER_BUILD : TT_FOLDER_PLAIN;
}

/* The length of the longest of `folders` that covers the path, or zero. */
static size_t longest_cover(const tt_strings *folders, const char *path)
{
    size_t longest = 0;
    TT_EACH (folder, *folders)
        if (tt_path_within(path, *folder) && strlen(*folder) > longest)
            longest = strlen(*folder);
    return longest;
}

bool tt_owns(const tt_ownership *ownership, const char *path)
{
    size_t top = longest_cover(&ownership->owned, path);
    if (top <= longest_cover(&ownership->libraries, path))
        return false;
    tt_arena *arena = tt_arena_new();
    bool owned = true;
    for (const char *folder = tt_is_folder(path) ? path : tt_path_parent(arena, path); owned && strlen(folder) > top;
         folder = tt_path_parent(arena, folder)) {
        tt_folder_kind kind = tt_folder_classify(arena, folder);
        owned = kind == TT_FOLDER_PLAIN || kind == TT_FOLDER_BUILD;
    }
    tt_arena_free(arena);
    return owned;
}
