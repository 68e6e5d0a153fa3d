/* Opens a project, and says which files it names, excludes and may edit. */
#include "state.h"
#include "traverse_tidy/os.h"

#include <fnmatch.h>
#include <string.h>

const char *tt_find_root(tt_arena *arena, const char *folder)
{
    static const char *const markers[] = {"traverse-tidy.toml", "pyproject.toml", ".git"};
    for (;; folder = tt_path_parent(arena, folder)) {
        for (size_t i = 0; i < TT_COUNT(markers); i++)
            if (tt_exists(tt_path_join(arena, folder, markers[i])))
                return folder;
        if (strlen(folder) <= 1)
            return NULL;
    }
}

void tt_project_adopt(tt_project *project, const char *path)
{
    if (tt_project_owns(project, path))
        return;
    TT_PUSH(project->arena, project->ownership.owned, path);
    project->state->owned = (tt_map){0};
}

void tt_project_follow(tt_project *project, const char *link, const char *target)
{
    if (!tt_path_within(target, project->root))
        tt_project_adopt(project, target);
    if (tt_project_names(project, link) && !tt_project_excludes(project, link))
        tt_map_add(project->arena, &project->state->named, target);
}

static void add_path(tt_project *project, const char *written)
{
    tt_arena *arena = project->arena;
    const char *path = tt_path_join(arena, project->options->folder, written);
    /* A settings file bears on the whole project. pre-commit names it when a commit changes it. */
    const char *name = tt_path_name(path);
    if ((tt_equal(name, "pyproject.toml") || tt_equal(name, "traverse-tidy.toml")) && tt_is_file(path))
        path = tt_path_parent(arena, path);
    path = tt_path_real(arena, path);
    TT_PUSH(arena, project->paths, path);
    tt_map_add(arena, &project->state->named, path);
    if (!tt_path_within(path, project->root)) {
        const char *folder = tt_is_folder(path) ? path : tt_path_parent(arena, path);
        const char *root = tt_find_root(arena, folder);
        tt_project_adopt(project, root ? root : folder);
    }
    tt_project_adopt(project, path);
}

tt_project *tt_project_open(tt_errors *errors, tt_arena *arena, const tt_options *options, tt_sources *sources)
{
    const char *root = tt_find_root(arena, options->folder);
    tt_project *project = TT_NEW(arena, tt_project);
    *project = (tt_project){.arena = arena,
                            .options = options,
                            .sources = sources,
                            .outlines = {.arena = arena},
                            .root = root ? root : options->folder,
                            .state = TT_NEW(arena, struct tt_project_state)};
    if (!tt_settings_read(errors, project))
        return NULL;
    TT_PUSH(arena, project->ownership.owned, project->root);
    TT_EACH (path, options->paths)
        add_path(project, *path);
    if (!options->paths.count)
        add_path(project, ".");
    tt_strings_sort(&project->paths);
    return project;
}

/* The files of one folder have the same answer, but for one that was adopted by itself. */
bool tt_project_owns(tt_project *project, const char *path)
{
    static const bool answers[] = {false, true};
    tt_map *known = &project->state->owned;
    const bool *answer = tt_map_get(known, path);
    if (answer)
        return *answer;
    bool is_alone = tt_strings_contain(&project->ownership.owned, path) || tt_is_folder(path);
    size_t shared = is_alone ? strlen(path) : (size_t)(tt_path_name(path) - path);
    void **slot = tt_map_slot(project->arena, known, path, shared);
    if (!*slot)
        *slot = (void *)&answers[tt_owns(&project->ownership, path)];
    tt_map_set(project->arena, known, path, *slot);
    return *(const bool *)*slot;
}

/* A star also matches slashes, and a match of a folder covers what is in it. */
static bool matches(tt_arena *arena, const char *pattern, const char *path)
{
    while (fnmatch(pattern, path, FNM_LEADING_DIR) != 0) {
        const char *any_folders = strstr(pattern, "**/"); /* It may stand for no folder at all. */
        if (!any_folders)
            return false;
        pattern = tt_format(arena, "%.*s%s", (int)(any_folders - pattern), pattern, any_folders + strlen("**/"));
    }
    return true;
}

bool tt_project_excludes(tt_project *project, const char *path)
{
    if (!project->settings.exclude.count)
        return false;
    tt_arena *arena = tt_arena_new();
    const char *relative = tt_path_relative(arena, path, project->root);
    bool excluded = false;
    TT_EACH (pattern, project->settings.exclude)
        excluded = excluded || tt_path_within(relative, *pattern) || matches(arena, *pattern, relative);
    tt_arena_free(arena);
    return excluded;
}

bool tt_project_names(tt_project *project, const char *path)
{
    size_t length = strlen(path);
    for (size_t end = 1; end <= length; end++)
        if ((end == 1 || end == length || path[end] == '/') && tt_map_find(&project->state->named, path, end))
            return true;
    return false;
}

/* Generators sign their output before its first #include. */
static bool says_generated(const tt_source *source)
{
    enum { HEAD = 4096 };
    static const char *const signs[] = {
        "@generated",
        "do not edit",
        "automatically generated",
        "generated automatically",
        "auto-generated",
        "autogenerated",
        "file is generated",
        "file was generated",
        "file generated",
        "generated file",
        /* Argument Clinic's own files. A hand-written one may open with a block for it too. */
        "preserve\n[clinic start generated code]",
        "preserve\r\n[clinic start generated code]",
    };
    char head[HEAD + 1] = "";
    memcpy(head, source->text, source->size < HEAD ? source->size : HEAD);
    char *code = strstr(head, "#include");
    if (code)
        *code = '\0';
    for (size_t i = 0; i < TT_COUNT(signs); i++)
        if (strcasestr(head, signs[i]))
            return true;
    return strstr(head, "Generated by") != NULL;
}

/* The next build overwrites such a file. */
static bool in_build_folder(tt_project *project, const char *path)
{
    tt_arena *arena = project->arena;
    for (const char *folder = tt_path_parent(arena, path);
         tt_path_within(folder, project->root) && !tt_equal(folder, project->root);
         folder = tt_path_parent(arena, folder)) {
        if (tt_strings_contain(&project->paths, folder))
            return false;
        if (tt_folder_classify(arena, folder) == TT_FOLDER_BUILD)
            return true;
    }
    return false;
}

bool tt_project_may_edit(tt_project *project, const char *path)
{
    if (!tt_project_owns(project, path) || tt_project_excludes(project, path) ||
        tt_map_get(&project->state->stand_ins, path))
        return false;
    const tt_source *source = tt_sources_get(project->sources, path);
    return source && !says_generated(source) &&
           (tt_strings_contain(&project->paths, path) || !in_build_folder(project, path));
}
