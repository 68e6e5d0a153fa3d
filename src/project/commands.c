/* Finds the compilation database and turns its entries, and the user's own flags, into cleaned flags. */
#include "plan.h"
#include "state.h"
#include "traverse_tidy/database.h"
#include "traverse_tidy/os.h"

#include <errno.h>
#include <jansson.h>
#include <string.h>
#include <sys/stat.h>

static const char database_name[] = "compile_commands.json";

static const char *escape_glob(tt_arena *arena, const char *path)
{
    tt_buffer escaped = {.arena = arena};
    for (; *path; path++)
        tt_buffer_printf(&escaped, "%s%c", strchr("*?[\\", *path) ? "\\" : "", *path);
    return tt_buffer_text(&escaped);
}

static const char *newest_match(tt_arena *arena, const char *pattern)
{
    const char *newest = NULL;
    time_t latest = 0;
    TT_EACH (match, tt_paths_matching(arena, pattern)) {
        struct stat status;
        if (stat(*match, &status) == 0 && (!newest || status.st_mtime > latest)) {
            newest = *match;
            latest = status.st_mtime;
        }
    }
    return newest;
}

static const char *find_database(const tt_project *project)
{
    static const char *const places[] = {".",
                                         "build",
                                         "builddir",
                                         "_build",
                                         "build/*",
                                         "build[-_.]*",
                                         "cmake-build-*",
                                         "out/build/*",
                                         "_skbuild/*/cmake-build"};
    tt_arena *arena = project->arena;
    const tt_options *options = project->options;
    if (options->database_folder) {
        const char *path = tt_path_join(arena, options->folder, options->database_folder);
        return tt_is_file(path) ? path : tt_path_join(arena, path, database_name);
    }
    for (const char *folder = options->folder;; folder = tt_path_parent(arena, folder)) {
        const char *escaped = escape_glob(arena, folder);
        for (size_t i = 0; i < TT_COUNT(places); i++) {
            const char *found = newest_match(arena, tt_format(arena, "%s/%s/%s", escaped, places[i], database_name));
            if (found)
                return found;
        }
        if (tt_equal(folder, project->root))
            return NULL;
    }
}

/* Clang reads the database as YAML, which accepts some broken JSON and gives no position for the rest. */
static bool check_json(tt_project *project, const char *path, const char *text, size_t size)
{
    if (memchr(text, '\0', size)) {
        TT_PLAN_ERROR(project, path, "it holds NUL bytes, as UTF-16 does; JSON must be saved as UTF-8");
        return false;
    }
    json_error_t error;
    json_t *json = json_loadb(text, size, 0, &error);
    if (!json)
        TT_PLAN_ERROR(project, path, "line %d, column %d: invalid JSON: %s", error.line, error.column, error.text);
    bool valid = json != NULL;
    json_decref(json);
    return valid;
}

static bool read_entries(tt_database_entries *entries, tt_project *project, const char *path)
{
    static const char bom[] = "\xEF\xBB\xBF";
    size_t size = 0;
    const char *text = tt_file_read(&size, project->arena, path);
    if (!text) {
        TT_PLAN_ERROR(project, path, "cannot be read: %s", strerror(errno));
        return false;
    }
    size_t skipped = tt_starts_with(text, bom) ? strlen(bom) : 0;
    if (!check_json(project, path, text + skipped, size - skipped))
        return false;
    const char *error = NULL;
    if (!tt_database_parse(entries, &error, project->arena, text + skipped))
        TT_PLAN_ERROR(project, path, "not a compilation database: %s", error);
    return !error;
}

static const char *response_file(const tt_strings *words)
{
    TT_EACH (word, *words)
        if (**word == '@')
            return *word + 1;
    return NULL;
}

/* Returns what went wrong, or NULL. */
static const char *expand(tt_strings *words, tt_arena *arena, const char *folder)
{
    const char *error = NULL;
    if (!response_file(words) || !tt_expand_response_files(words, &error, arena, folder))
        return error;
    const char *missing = response_file(words);
    return missing ? tt_format(arena, "the response file '%s' does not exist", missing) : NULL;
}

static bool add_user_flags(tt_flags *flags, tt_project *project, tt_strings words, const char *folder)
{
    const char *error = expand(&words, project->arena, folder);
    if (error)
        TT_PLAN_ERROR(project, NULL, "%s", error);
    tt_flags_add(flags, project->arena, &words, folder);
    return !error;
}

bool tt_plan_user_flags(tt_flags *flags, tt_project *project)
{
    if (!add_user_flags(flags, project, project->settings.flags, project->root) ||
        !add_user_flags(flags, project, project->options->flags, project->options->folder))
        return false;
    if (flags->language == TT_LANGUAGE_OTHER) /* As "-x c-header", which a header needs no more than its name. */
        flags->language = TT_LANGUAGE_UNSET;
    return true;
}

/* pybind11's and nanobind's own sources, and fetched dependencies, are built with the project but are not its code. */
static bool is_dependency(tt_project *project, const char *path)
{
    tt_arena *arena = project->arena;
    if (tt_project_owns(project, path))
        return false;
    for (const char *folder = tt_path_parent(arena, path); !tt_path_within(project->root, folder);
         folder = tt_path_parent(arena, folder))
        if (tt_equal(tt_path_name(folder), "_deps") || tt_folder_classify(arena, folder) == TT_FOLDER_BINDING)
            return true;
    return false;
}

static tt_language entry_language(const tt_flags *flags, const char *file)
{
    tt_language language = flags->language != TT_LANGUAGE_UNSET ? flags->language : tt_language_of(file);
    return flags->language == TT_LANGUAGE_UNSET && language == TT_LANGUAGE_C && flags->cxx_driver ? TT_LANGUAGE_CXX
                                                                                                  : language;
}

typedef struct {
    const char *folder; /* Of the database. */
    size_t missing;     /* Entries whose file is gone. */
    const char *flags_error;
} database;

static void add_entry(tt_planned_units *units, tt_project *project, database *self, tt_database_entry *entry)
{
    tt_arena *arena = project->arena;
    tt_planned_unit unit = {.folder = tt_path_real(arena, tt_path_join(arena, self->folder, entry->folder)),
                            .listed = true};
    const char *error = expand(&entry->words, arena, unit.folder);
    tt_flags_add_command(&unit.flags, arena, &entry->words, unit.folder);
    unit.language = entry_language(&unit.flags, entry->file);
    /* Bear can record the driver's own child beside it. */
    if ((unit.language != TT_LANGUAGE_C && unit.language != TT_LANGUAGE_CXX) ||
        tt_strings_contain(&entry->words, "-cc1"))
        return;
    unit.spelling = tt_path_join(arena, unit.folder, entry->file);
    if (!tt_is_folder(unit.folder)) {
        unit.spelling = tt_path_real(arena, unit.spelling);
        unit.folder = project->root;
    }
    if (!tt_is_file(unit.spelling)) {
        self->missing++;
        return;
    }
    unit.file = tt_tree_add(project->state->tree, unit.spelling);
    if (!unit.file->wanted) {
        if (is_dependency(project, unit.file->path))
            return;
        tt_project_adopt(project, unit.file->path);
    }
    if (error && !self->flags_error)
        self->flags_error = error;
    TT_PUSH(arena, *units, unit);
}

bool tt_plan_database(tt_planned_units *units, tt_project *project)
{
    const char *path = find_database(project);
    if (!path)
        return true;
    path = tt_path_real(project->arena, path);
    tt_database_entries entries = {0};
    if (!read_entries(&entries, project, path))
        return false;
    database self = {.folder = tt_path_parent(project->arena, path)};
    TT_EACH (entry, entries)
        add_entry(units, project, &self, entry);
    if (self.missing)
        TT_PLAN_REMARK(project, "%s is out of date: the source is missing for %zu of its %u entries",
                       tt_plan_show(project, path), self.missing, entries.count);
    if (self.flags_error)
        TT_PLAN_REMARK(project, "%s is used without some of its flags: %s", tt_plan_show(project, path),
                       self.flags_error);
    return true;
}
