/* Decides which files are translation units, and gives flags to those that no database lists. */
#include "planner.h"
#include "roles.h"
#include "scripts.h"
#include "state.h"
#include "traverse_tidy/os.h"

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
    if (tt_is_source(file))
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

static tt_scripted_source describe(const planner *self, const tt_tree_file *file)
{
    if (!self->listed)
        return tt_scripts_describe(self->project, file->path);
    tt_language language = language_of(self, file);
    const tt_planned_unit *model = nearest_listed(self, file->path, language);
    tt_flags flags = model->flags;
    if (model->language != language)
        flags.forced = (tt_strings){0};
    tt_scripted_source borrowed = {0};
    TT_PUSH(self->project->arena, borrowed.variants, flags);
    return borrowed;
}

static void add_unit(planner *self, tt_tree_file *file, bool required)
{
    tt_project *project = self->project;
    tt_scripted_source scripted = describe(self, file);
    tt_language language = language_of(self, file);
    bool is_doubtful = scripted.omitted || scripted.optional ||
                       tt_is_test_path(project, tt_path_parent(project->arena, file->path), "");
    TT_EACH (flags, scripted.variants) {
        tt_planned_unit unit = {.file = file,
                                .spelling = file->spelling,
                                .folder = project->root,
                                .language = language,
                                .required = required && !is_doubtful,
                                .optional = file->included};
        tt_flags_merge(&unit.flags, project->arena, flags);
        if (!tt_is_source(file) && !tt_includes_python(self->tree, file))
            TT_PUSH(project->arena, unit.flags.forced, "Python.h");
        TT_PUSH(project->arena, *self->units, unit);
    }
    file->compiled = true;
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
            forced->included = forced->always_included = forced->included_by_product = true;
            TT_PUSH(arena, files, forced);
        }
    }
    return files;
}

static bool is_test(const planner *self, const tt_tree_file *file)
{
    tt_project *project = self->project;
    return tt_is_test_path(project, tt_path_parent(project->arena, file->path), tt_path_name(file->path)) ||
           tt_project_defines(project, file->path, "main");
}

static void mark_included(const planner *self, const tt_tree_files *candidates)
{
    tt_tree_files files = starting_files(self, candidates);
    tt_includes_close(&files, self->project->arena, self->tree, TT_REACH_LIKELY);
    tt_plan_adopt_included(self->project, &files);
    TT_EACH (file, files) {
        TT_EACH (include, (*file)->includes) {
            tt_tree_file *target = tt_include_target(include, *file);
            if (target && target != *file) {
                target->included = true;
                target->always_included |= !include->conditional;
                target->included_by_product |= tt_is_source(target) && !is_test(self, *file);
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
    return tt_project_defines(self->project, file->path, "main") && !tt_includes_python(self->tree, file);
}

/* An included source may be compiled by itself too: a script says so, or the #include is that of an optional unity
 * build or of a test, with macros that do not ship. */
static bool may_stand_alone(const planner *self, tt_tree_file *file)
{
    return describe(self, file).listed ||
           ((!file->always_included || !file->included_by_product) && tt_includes_python(self->tree, file));
}

static void add_sources(planner *self, const tt_tree_files *candidates)
{
    tt_arena *arena = self->project->arena;
    TT_EACH (file, *candidates) {
        if (!(*file)->included)
            add_unit(self, *file, !left_out_of_build(self, *file) && !is_plain_program(self, *file));
        else if (may_stand_alone(self, *file))
            add_unit(self, *file, describe(self, *file).listed);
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
        if (tt_path_within(unit->file->path, folder) && tt_is_source(unit->file))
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

static void note_skipped(const planner *self, const tt_tree_file *file)
{
    tt_project *project = self->project;
    if (!tt_is_source(file) || !tt_project_names(project, file->path))
        return;
    if (tt_project_excludes(project, file->path))
        tt_plan_leave_out(project, file->path, "the 'exclude' setting covers it");
    else if (!file->wanted && tt_map_get(&self->tree->ignored, file->spelling))
        tt_plan_leave_out(project, file->path, "Git ignores it");
}

void tt_plan_sources(tt_planned_units *units, tt_project *project, const tt_flags *user)
{
    planner self = {.project = project, .tree = project->state->tree, .units = units, .user = user};
    drop_excluded(&self);
    tt_strings paths = want_named(&self);
    tt_tree_files candidates = {0};
    bool unplaced = false;
    TT_EACH (file, self.tree->files) {
        if ((*file)->compiled)
            continue;
        note_skipped(&self, *file);
        if (!(*file)->wanted)
            continue;
        if (tt_is_source(*file) && !tt_project_excludes(project, (*file)->path))
            TT_PUSH(project->arena, candidates, *file);
        unplaced = unplaced || is_named(&self, *file);
    }
    /* With a complete database, no header named and nothing of the project's above the root, no file is read here. */
    if (candidates.count || unplaced || !tt_equal(tt_plan_repository(project), project->root)) {
        mark_included(&self, &candidates);
        add_sources(&self, &candidates);
    }
    TT_EACH (path, paths) {
        if (tt_is_folder(*path))
            add_named_folder(&self, *path);
        else
            add_named_file(&self, tt_tree_add(self.tree, *path));
    }
    tt_plan_complete(&self);
}
