/* Completes the planned units: lays the user's flags over them, adds those for NDEBUG, and marks what the PATHs depend
 * on. */
#include "planner.h"
#include "roles.h"
#include "state.h"

static bool touches_paths(const planner *self, const tt_planned_unit *unit)
{
    tt_project *project = self->project;
    if (tt_project_names(project, unit->file->path) || tt_project_names(project, unit->file->spelling))
        return true;
    tt_arena *scratch = tt_arena_new();
    tt_tree_files files = tt_closure_of(scratch, self->tree, unit->file);
    bool touches = false;
    TT_EACH (file, files)
        touches = touches || (tt_project_names(project, (*file)->path) && !tt_project_excludes(project, (*file)->path));
    tt_arena_free(scratch);
    return touches;
}

static void complete(const planner *self, tt_planned_unit *unit)
{
    tt_project *project = self->project;
    unit->in_paths = is_named(self, unit->file) || touches_paths(self, unit);
    unit->required = is_named(self, unit->file) || ((unit->required || unit->listed) && unit->in_paths);
    tt_flags_merge(&unit->flags, project->arena, self->user);
    if (self->user->language != TT_LANGUAGE_UNSET)
        unit->language = self->user->language;
    if (unit->listed)
        return;
    tt_plan_header_folders(unit, project);
    bool is_sure = self->listed ? unit->flags.cxx_standard : self->user->cxx_standard; /* A script's is not. */
    unit->guessed_standard = unit->language == TT_LANGUAGE_CXX && !is_sure;
    if (unit->guessed_standard && !unit->flags.cxx_standard)
        unit->flags.cxx_standard = tt_plan_standard(project, unit->file->path);
}

static bool decides_ndebug(const tt_flags *flags)
{
    TT_EACH (argument, flags->arguments)
        if (tt_glob("-DNDEBUG*", *argument) || tt_equal(*argument, "-UNDEBUG"))
            return true;
    return false;
}

/* Extensions ship with NDEBUG and are debugged without it, so code that tests it is checked both ways. */
static void add_release_units(const planner *self)
{
    tt_arena *arena = self->project->arena;
    for (size_t i = 0, count = self->units->count; i < count && !self->listed; i++) {
        tt_planned_unit unit = self->units->items[i];
        if (decides_ndebug(&unit.flags) || !tt_tests_ndebug(self->tree, unit.file))
            continue;
        unit.flags = (tt_flags){0};
        tt_flags_merge(&unit.flags, arena, &self->units->items[i].flags);
        TT_PUSH(arena, unit.flags.arguments, "-DNDEBUG");
        TT_PUSH(arena, *self->units, unit);
    }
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

void tt_plan_complete(const planner *self)
{
    TT_EACH (unit, *self->units)
        complete(self, unit);
    add_release_units(self);
    name_private_parts(self);
}
