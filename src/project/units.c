/* Decides which files are translation units, gives flags to those that no database lists, and marks the units that
 * the PATHs depend on. */
#include "plan.h"
#include "state.h"
#include "traverse_tidy/os.h"

#include <string.h>

typedef struct {
    tt_project *project;
    tt_tree *tree;
    tt_planned_units *units;
    size_t listed; /* The database's units come first. */
    const tt_flags *user;
} planner;

static bool is_source(const tt_tree_file *file)
{
    tt_language language = tt_language_of(file->spelling);
    return language == TT_LANGUAGE_C || language == TT_LANGUAGE_CXX;
}

static bool is_named(const planner *self, const tt_tree_file *file)
{
    return tt_strings_contain(&self->project->paths, file->path);
}

static tt_tree_files reach_from(tt_arena *arena, tt_tree *tree, tt_tree_file *file, tt_reach reach)
{
    tt_tree_files files = {0};
    TT_PUSH(arena, files, file);
    tt_includes_close(&files, arena, tree, reach);
    return files;
}

static bool includes_python(const planner *self, tt_tree_file *start)
{
    tt_tree_files files = reach_from(self->project->arena, self->tree, start, TT_REACH_LIKELY);
    TT_EACH (file, files)
        TT_EACH (include, (*file)->includes)
            if (tt_equal(tt_path_name(include->name), "Python.h") || tt_starts_with(include->name, "pybind11/") ||
                tt_starts_with(include->name, "nanobind/"))
                return true;
    return false;
}

/* The database's entry for the nearest source, preferably of the same language. */
static const tt_planned_unit *nearest_listed(const planner *self, const char *path, tt_language language)
{
    const tt_planned_unit *nearest = NULL;
    size_t best = 0;
    for (size_t i = 0; i < self->listed; i++) {
        const tt_planned_unit *unit = &self->units->items[i];
        size_t shared = 0;
        for (size_t at = 0; path[at] && path[at] == unit->file->path[at]; at++)
            shared = path[at] == '/' ? at : shared;
        size_t score = 1 + (2 * shared) + (unit->language == language);
        if (score > best) {
            best = score;
            nearest = unit;
        }
    }
    return nearest;
}

/* A ".h" file is taken for C unless the project is all C++. */
static tt_language language_of(const planner *self, const tt_tree_file *file)
{
    if (is_source(file))
        return tt_language_of(file->spelling);
    if (!tt_ends_with(file->spelling, ".h"))
        return TT_LANGUAGE_CXX;
    bool cxx = false;
    TT_EACH (unit, *self->units) {
        if (unit->language == TT_LANGUAGE_C)
            return TT_LANGUAGE_C;
        cxx = true;
    }
    return cxx ? TT_LANGUAGE_CXX : TT_LANGUAGE_C;
}

static void add_unit(planner *self, tt_tree_file *file, bool required)
{
    tt_project *project = self->project;
    tt_planned_unit unit = {.file = file, .spelling = file->spelling, .folder = project->root, .required = required};
    unit.language = language_of(self, file);
    const tt_planned_unit *model = nearest_listed(self, file->path, unit.language);
    if (model)
        tt_flags_merge(&unit.flags, project->arena, &model->flags);
    if (model && model->language != unit.language)
        unit.flags.forced = (tt_strings){0};
    if (!is_source(file) && !includes_python(self, file))
        TT_PUSH(project->arena, unit.flags.forced, "Python.h");
    file->compiled = true;
    TT_PUSH(project->arena, *self->units, unit);
}

/* The files that are compiled or could be, with the headers that are forced on them. */
static tt_tree_files starting_files(const planner *self, const tt_tree_files *candidates)
{
    tt_arena *arena = self->project->arena;
    tt_tree_files files = {0};
    TT_EACH (file, *candidates)
        TT_PUSH(arena, files, *file);
    for (size_t i = 0; i <= self->units->count; i++) {
        const tt_planned_unit *unit = i < self->units->count ? &self->units->items[i] : NULL;
        if (unit)
            TT_PUSH(arena, files, unit->file);
        TT_EACH (name, (unit ? &unit->flags : self->user)->forced) {
            if (**name != '/')
                continue;
            tt_tree_file *forced = tt_tree_add(self->tree, *name);
            forced->included = forced->always_included = true;
            TT_PUSH(arena, files, forced);
        }
    }
    return files;
}

static void mark_included(const planner *self, const tt_tree_files *candidates)
{
    tt_tree_files files = starting_files(self, candidates);
    tt_includes_close(&files, self->project->arena, self->tree, TT_REACH_LIKELY);
    TT_EACH (file, files) {
        TT_EACH (include, (*file)->includes) {
            tt_tree_file *target = tt_include_target(include, *file);
            if (target && target != *file) {
                target->included = true;
                target->always_included |= !include->conditional;
            }
        }
    }
}

/* Whether the database has a say about the PATH that covers the file. */
static bool left_out_of_build(const planner *self, const tt_tree_file *file)
{
    TT_EACH (path, self->project->paths) {
        if (!tt_path_within(file->path, *path))
            continue;
        bool covered = false;
        for (size_t i = 0; i < self->listed && !covered; i++)
            covered = tt_path_within(self->units->items[i].file->path, *path);
        if (!covered)
            return false;
    }
    return self->listed;
}

/* A benchmark or a generator is no part of an extension, and often builds only on its author's machine. */
static bool is_plain_program(const planner *self, tt_tree_file *file)
{
    const tt_source *source = tt_sources_get(self->project->sources, file->path);
    if (!source)
        return false;
    for (const char *at = source->text; (at = strstr(at, "main")); at++)
        if (at > source->text && strchr(" \t\r\n", at[-1]) && at[4 + strspn(at + 4, " ")] == '(')
            return !includes_python(self, file);
    return false;
}

static void add_sources(planner *self, const tt_tree_files *candidates)
{
    tt_arena *arena = self->project->arena;
    TT_EACH (file, *candidates) {
        if (!(*file)->included)
            add_unit(self, *file, !left_out_of_build(self, *file) && !is_plain_program(self, *file));
        else if (!(*file)->always_included && includes_python(self, *file))
            add_unit(self, *file, false); /* An optional unity build: the condition may well be false. */
    }
    /* Sources that only include each other would have no unit at all. */
    tt_tree_files reached = starting_files(self, &(tt_tree_files){0});
    tt_includes_close(&reached, arena, self->tree, TT_REACH_LIKELY);
    TT_EACH (file, *candidates)
        if ((*file)->visit != self->tree->visits)
            add_unit(self, *file, !left_out_of_build(self, *file));
}

static void add_named_file(planner *self, tt_tree_file *file)
{
    tt_project *project = self->project;
    if (file->compiled || file->included)
        return;
    if (tt_language_of(file->spelling) == TT_LANGUAGE_OTHER && self->user->language == TT_LANGUAGE_UNSET) {
        TT_PLAN_ERROR(project, file->path,
                      "not a C or C++ file by its name; if it is one, add '-- -x c' or '-- -x c++'");
        return;
    }
    if (tt_language_of(file->spelling) == TT_LANGUAGE_UNSET)
        TT_PLAN_REMARK(project, "no source includes %s, so it was checked by itself",
                       tt_plan_show(project, file->path));
    add_unit(self, file, true);
}

/* A folder with headers and no source is a header-only library, or the project's include folder. */
static void add_named_folder(planner *self, const char *folder)
{
    tt_tree_files headers = {0};
    TT_EACH (unit, *self->units)
        if (tt_path_within(unit->file->path, folder) && is_source(unit->file))
            return;
    TT_EACH (file, self->tree->files)
        if ((*file)->wanted && tt_path_within((*file)->spelling, folder) &&
            !tt_project_excludes(self->project, (*file)->path))
            TT_PUSH(self->project->arena, headers, *file);
    if (!headers.count)
        TT_PLAN_REMARK(self->project, "no C or C++ file to check in '%s'", tt_plan_show(self->project, folder));
    mark_included(self, &headers);
    TT_EACH (file, headers)
        if (!(*file)->included && !(*file)->compiled)
            add_unit(self, *file, false);
}

static bool touches_paths(const planner *self, const tt_planned_unit *unit)
{
    tt_project *project = self->project;
    if (tt_project_names(project, unit->file->path) || tt_project_names(project, unit->file->spelling))
        return true;
    tt_arena *scratch = tt_arena_new();
    tt_tree_files files = reach_from(scratch, self->tree, unit->file, TT_REACH_LIKELY);
    bool touches = false;
    TT_EACH (file, files)
        touches = touches || (tt_project_names(project, (*file)->path) && !tt_project_excludes(project, (*file)->path));
    tt_arena_free(scratch);
    return touches;
}

static void complete(const planner *self, tt_planned_unit *unit)
{
    tt_project *project = self->project;
    unit->required = is_named(self, unit->file) || ((unit->required || unit->listed) && touches_paths(self, unit));
    tt_flags_merge(&unit->flags, project->arena, self->user);
    if (self->user->language != TT_LANGUAGE_UNSET)
        unit->language = self->user->language;
    if (unit->listed)
        return;
    tt_plan_header_folders(unit, project);
    unit->guessed_standard = unit->language == TT_LANGUAGE_CXX && !unit->flags.cxx_standard;
    if (unit->guessed_standard)
        unit->flags.cxx_standard = tt_plan_standard(project, unit->file->path);
}

static tt_tree_files reach_from_units(const planner *self, bool named)
{
    tt_tree_files files = {0};
    TT_EACH (unit, *self->units)
        if (tt_project_names(self->project, unit->file->path) == named)
            TT_PUSH(self->project->arena, files, unit->file);
    tt_includes_close(&files, self->project->arena, self->tree, TT_REACH_LIKELY);
    return files;
}

/* What only the sources in the PATHs include is a part of them, so it counts as named. A header that other sources
 * share does not, or naming any source would bring up the findings of all. */
static void name_private_parts(const planner *self)
{
    tt_project *project = self->project;
    if (tt_project_names(project, project->root))
        return;
    tt_tree_files inside = reach_from_units(self, true);
    reach_from_units(self, false);
    TT_EACH (file, inside)
        if ((*file)->visit != self->tree->visits && tt_project_owns(project, (*file)->path))
            tt_map_add(project->arena, &project->state->named, (*file)->path);
}

static void drop_excluded(planner *self)
{
    TT_EACH (unit, *self->units) {
        if (!tt_project_excludes(self->project, unit->file->path)) {
            unit->file->compiled = true;
            self->units->items[self->listed++] = *unit;
        }
    }
    self->units->count = self->listed;
}

/* Marks the named files as wanted, and returns the PATHs that are left to check. */
static tt_strings want_named(const planner *self)
{
    tt_project *project = self->project;
    tt_strings paths = {0};
    TT_EACH (path, project->paths) {
        bool is_folder = tt_is_folder(*path);
        if (tt_project_excludes(project, *path))
            TT_PLAN_REMARK(project, "%s is not checked: the 'exclude' setting covers it", tt_plan_show(project, *path));
        else if (is_folder || tt_sources_get(project->sources, *path))
            TT_PUSH(project->arena, paths, *path);
    }
    TT_EACH (path, paths)
        if (!tt_is_folder(*path))
            tt_tree_add(self->tree, *path)->wanted = true;
    return paths;
}

void tt_plan_sources(tt_planned_units *units, tt_project *project, const tt_flags *user)
{
    planner self = {.project = project, .tree = project->state->tree, .units = units, .user = user};
    drop_excluded(&self);
    tt_strings paths = want_named(&self);
    tt_tree_files candidates = {0};
    bool unplaced = false;
    TT_EACH (file, self.tree->files) {
        if (!(*file)->wanted || (*file)->compiled)
            continue;
        if (is_source(*file) && !tt_project_excludes(project, (*file)->path))
            TT_PUSH(project->arena, candidates, *file);
        unplaced = unplaced || is_named(&self, *file);
    }
    /* With a complete database and no header named, no file needs to be read here. */
    if (candidates.count || unplaced) {
        mark_included(&self, &candidates);
        add_sources(&self, &candidates);
    }
    TT_EACH (path, paths) {
        if (tt_is_folder(*path))
            add_named_folder(&self, *path);
        else
            add_named_file(&self, tt_tree_add(self.tree, *path));
    }
    TT_EACH (unit, *units)
        complete(&self, unit);
    name_private_parts(&self);
}
