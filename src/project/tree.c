/* Lists the project's files, and finds them by the names that #include uses. */
#include "tree.h"
#include "flags.h"
#include "plan.h"
#include "python.h"
#include "roles.h"
#include "state.h"
#include "traverse_tidy/os.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <string.h>

static tt_tree_file *add_file(tt_tree *tree, const char *spelling, const char *path)
{
    tt_arena *arena = tree->project->arena;
    tt_tree_file *file = tt_map_get(&tree->by_path, path);
    if (!file) {
        file = TT_NEW(arena, tt_tree_file);
        *file = (tt_tree_file){.path = path, .spelling = spelling};
        tt_map_set(arena, &tree->by_path, path, file);
        TT_PUSH(arena, tree->files, file);
    }
    if (spelling != path)
        tt_map_set(arena, &tree->by_path, spelling, file);
    return file;
}

tt_tree_file *tt_tree_add(tt_tree *tree, const char *spelling)
{
    tt_tree_file *file = tt_map_get(&tree->by_path, spelling);
    return file ? file : add_file(tree, spelling, tt_path_real(tree->project->arena, spelling));
}

static void list_file(tt_tree *tree, const char *spelling, bool link)
{
    tt_arena *arena = tree->project->arena;
    const char *name = tt_path_name(spelling);
    tt_tree_file *file = add_file(tree, spelling, link ? tt_path_real(arena, spelling) : spelling);
    file->linked |= link;
    /* Of several names for one file the real one is used, else the first by alphabet. */
    if (!link || (!tt_equal(file->spelling, file->path) && strcmp(spelling, file->spelling) < 0))
        file->spelling = spelling;
    if (tt_language_of(name) != TT_LANGUAGE_OTHER && *name != '.' && !tt_map_get(&tree->ignored, spelling)) {
        file->wanted = true;
        if (link && !tree->with_skipped)
            tt_project_follow(tree->project, spelling, file->path);
    }
    tt_tree_entries **entries = (tt_tree_entries **)tt_map_slot(arena, &tree->by_name, name, strlen(name));
    if (!*entries)
        *entries = TT_NEW(arena, tt_tree_entries);
    TT_PUSH(arena, **entries, (tt_tree_entry){spelling, file});
}

/* Only Git knows all of its ignore rules, and which files are tracked in spite of them. Where it gives no answer,
 * nothing is ignored. */
static void ask_git(tt_tree *tree, const char *top)
{
    tt_arena *arena = tree->project->arena;
    const char *const command[] = {"git",      "-C",        top,           "-c", "core.fsmonitor=false", "ls-files",
                                   "--others", "--ignored", "--directory", "-z", "--exclude-standard",   NULL};
    tt_strings names = {0};
    const char *error = NULL;
    if (tree->with_skipped || !tt_process_ask(&names, &error, arena, command))
        return;
    TT_EACH (name, names) {
        size_t length = strlen(*name) - tt_ends_with(*name, "/");
        tt_map_add(arena, &tree->ignored, tt_path_join(arena, top, tt_strndup(arena, *name, length)));
    }
}

/* The folder is a whole checkout, or only the one that holds the headers. */
static void add_binding(tt_tree *tree, const char *folder)
{
    tt_arena *arena = tree->project->arena;
    const char *parent = tt_path_parent(arena, folder);
    if (tt_is_folder(tt_path_join(arena, folder, "include")))
        tt_binding_folders(&tree->binding_folders, arena, folder);
    else if (tt_equal(tt_path_name(parent), "include"))
        tt_binding_folders(&tree->binding_folders, arena, tt_path_parent(arena, parent));
    else
        TT_PUSH(arena, tree->binding_folders, parent);
}

static bool should_enter(tt_tree *tree, const char *folder)
{
    tt_arena *arena = tree->project->arena;
    if (tt_path_name(folder)[0] == '.' || tt_equal(tt_path_name(folder), "__pycache__"))
        return false;
    tt_folder_kind kind = tt_folder_classify(arena, folder);
    if (kind == TT_FOLDER_BINDING)
        add_binding(tree, folder);
    if (tree->with_skipped)
        return kind == TT_FOLDER_PLAIN || kind == TT_FOLDER_BUILD || tt_equal(tt_path_name(folder), "_deps");
    return kind == TT_FOLDER_PLAIN && !tt_map_get(&tree->ignored, folder);
}

static void report_unreadable(tt_tree *tree, const char *folder)
{
    tt_project *project = tree->project;
    const char *cause = tt_format(project->arena, "cannot be listed: %s", strerror(errno));
    if (!tree->with_skipped && tt_project_names(project, folder) && !tt_project_excludes(project, folder))
        TT_PUSH(project->arena, project->state->result->errors, (tt_error){folder, cause});
}

/* A source that should be there, as when a submodule is not checked out. Editors' lock files are hidden links. */
static bool is_lost_source(const tt_tree *tree, const char *link)
{
    tt_language language = tt_language_of(link);
    return !tree->with_skipped && tt_project_names(tree->project, link) && !tt_project_excludes(tree->project, link) &&
           (language == TT_LANGUAGE_C || language == TT_LANGUAGE_CXX) && *tt_path_name(link) != '.' &&
           !tt_map_get(&tree->ignored, link) && !tt_exists(link);
}

static void leave_out_link(tt_project *project, const char *link)
{
    TT_PLAN_REMARK(project, "left out %s, a symlink that leads nowhere", tt_plan_show(project, link));
    tt_plan_leave_out(project, link, "it is a symlink that leads nowhere");
}

/* A symlink to a folder is followed when it stays in or beside the project, as "src -> ../src" does in a repository
 * with bindings for several languages. One that leads further away is taken for a library. */
static void follow_folder_link(tt_tree *tree, const char *link, tt_strings *pending)
{
    tt_project *project = tree->project;
    const char *target = tt_path_real(project->arena, link);
    const char *above = tt_path_parent(project->arena, project->root);
    bool near = tt_path_within(target, strlen(above) > 1 ? above : project->root);
    if (!near || tt_path_within(link, target) || !tt_is_folder(target) || !should_enter(tree, link) ||
        !should_enter(tree, target) || tt_project_excludes(project, link))
        return;
    if (!tree->with_skipped)
        tt_project_follow(project, link, target);
    if (tt_project_owns(project, target))
        TT_PUSH(project->arena, *pending, target);
}

/* Adds the folders in it to `pending`, if that is given. */
static void list_folder(tt_tree *tree, const char *folder, tt_strings *pending)
{
    tt_arena *arena = tree->project->arena;
    if (!tt_map_add(arena, &tree->folders, folder))
        return;
    tt_folder_entries entries = {0};
    if (!tt_folder_list(&entries, arena, folder)) {
        report_unreadable(tree, folder);
        return;
    }
    TT_EACH (entry, entries) {
        if (tt_ends_with(entry->name, ".py") || tt_ends_with(entry->name, ".rst"))
            continue; /* Most of a Python project, and never included. */
        const char *path = tt_path_join(arena, folder, entry->name);
        unsigned type = entry->type;
        if (type == DT_REG || (type == DT_LNK && tt_is_file(path)))
            list_file(tree, path, type == DT_LNK);
        else if (type == DT_DIR && pending && should_enter(tree, path))
            TT_PUSH(arena, *pending, path);
        else if (type == DT_LNK && is_lost_source(tree, path))
            leave_out_link(tree->project, path);
        else if (type == DT_LNK && pending)
            follow_folder_link(tree, path, pending);
    }
}

static void list_below(tt_tree *tree, const char *top)
{
    tt_strings pending = {0};
    TT_PUSH(tree->project->arena, pending, top);
    while (pending.count) {
        const char *folder = pending.items[--pending.count];
        list_folder(tree, folder, &pending);
    }
}

static void list_project(tt_tree *tree, const char *root)
{
    if (tt_map_get(&tree->folders, root))
        return;
    ask_git(tree, root);
    list_below(tree, root);
}

/* An editor's buffer counts before it is first saved. */
static void list_unsaved(tt_tree *tree)
{
    TT_EACH (overlay, tree->project->sources->overlays) {
        const char *path = (*overlay)->path;
        if (!tt_map_get(&tree->by_path, path) && tt_map_get(&tree->folders, tt_path_parent(tree->project->arena, path)))
            list_file(tree, path, false);
    }
}

static int compare_files(const void *left, const void *right)
{
    return strcmp((*(tt_tree_file *const *)left)->path, (*(tt_tree_file *const *)right)->path);
}

tt_tree *tt_tree_list(tt_project *project, bool with_skipped)
{
    tt_arena *arena = project->arena;
    tt_tree *tree = TT_NEW(arena, tt_tree);
    *tree = (tt_tree){.project = project, .with_skipped = with_skipped};
    TT_EACH (written, project->options->paths) {
        /* A PATH that is a symlink to somewhere else still belongs to this project. */
        const char *path = tt_path_join(arena, project->options->folder, *written);
        if (!strstr(path, "/..") && tt_path_within(path, project->root))
            list_project(tree, project->root);
    }
    tt_strings lone_folders = {0};
    TT_EACH (path, project->paths) {
        bool is_folder = tt_is_folder(*path);
        const char *folder = is_folder ? *path : tt_path_parent(arena, *path);
        const char *root = tt_path_within(*path, project->root) ? project->root : tt_find_root(arena, folder);
        if (root)
            list_project(tree, root);
        if (is_folder)
            list_below(tree, folder);
        else if (!root)
            TT_PUSH(arena, lone_folders, folder);
    }
    /* A file in no project may lie in /tmp or a home folder, so only its neighbours are consulted. */
    TT_EACH (folder, lone_folders)
        list_folder(tree, *folder, NULL);
    list_unsaved(tree);
    TT_SORT(tree->files, compare_files);
    tt_strings_sort(&tree->binding_folders);
    return tree;
}

tt_tree *tt_tree_with_skipped(tt_project *project)
{
    if (!project->state->skipped_tree)
        project->state->skipped_tree = tt_tree_list(project, true);
    return project->state->skipped_tree;
}

const char *tt_tree_real_folder(tt_tree *tree, const char *folder)
{
    if (!tt_map_get(&tree->real_folders, folder))
        tt_map_set(tree->project->arena, &tree->real_folders, folder, tt_path_real(tree->project->arena, folder));
    return tt_map_get(&tree->real_folders, folder);
}

void tt_tree_search_also(tt_tree *tree, const char *folder)
{
    tt_project *project = tree->project;
    const char *real = tt_tree_real_folder(tree, folder);
    if (!tt_map_get(&tree->folders, real) && !tt_strings_contain(&tree->unlisted_folders, real) &&
        tt_project_owns(project, real))
        TT_PUSH(project->arena, tree->unlisted_folders, real);
}

static void find_matches(tt_tree_entries *matches, tt_tree *tree, const char *name)
{
    tt_arena *arena = tree->project->arena;
    const char *last_dots = name;
    for (const char *at = name; (at = strstr(at, "./")); at += 2)
        if (at == name || at[-1] == '.' || at[-1] == '/')
            last_dots = at + 2;
    for (const char *at = last_dots; (at = strstr(at, "//")); at++)
        last_dots = at + 2;
    const char *ending = tt_format(arena, "/%s", last_dots);
    const tt_tree_entries *entries = tt_map_get(&tree->by_name, tt_path_name(name));
    if (entries)
        TT_EACH (entry, *entries)
            if (tt_ends_with(entry->spelling, ending))
                TT_PUSH(arena, *matches, *entry);
    TT_EACH (folder, tree->unlisted_folders) {
        const char *path = tt_path_join(arena, *folder, name);
        if (tt_is_file(path))
            TT_PUSH(arena, *matches, (tt_tree_entry){path, tt_tree_add(tree, path)});
    }
}

tt_tree_entries tt_tree_matches(tt_tree *tree, const char *name)
{
    tt_arena *arena = tree->project->arena;
    tt_tree_entries **matches = (tt_tree_entries **)tt_map_slot(arena, &tree->matches, name, strlen(name));
    if (!*matches) {
        *matches = TT_NEW(arena, tt_tree_entries);
        find_matches(*matches, tree, name);
    }
    return **matches;
}

/* More folders in common count most, then being for this platform, then a short path. */
static long closeness(const char *path, const char *includer)
{
    size_t shared = 0;
    for (size_t i = 0; path[i] && path[i] == includer[i]; i++)
        if (path[i] == '/')
            shared = i;
    long rank = (2 * (long)shared) + !tt_has_word(path + shared, TT_LIST_OTHER_PLATFORMS);
    return (rank * PATH_MAX) - (long)strlen(path);
}

const tt_tree_entry *tt_tree_nearest(const tt_tree_entries *matches, const char *includer)
{
    const tt_tree_entry *nearest = NULL;
    TT_EACH (entry, *matches) {
        long gain = nearest ? closeness(entry->spelling, includer) - closeness(nearest->spelling, includer) : 1;
        if (gain > 0 || (gain == 0 && strcmp(entry->spelling, nearest->spelling) < 0))
            nearest = entry;
    }
    return nearest;
}
