/* --fix and --diff: makes the fixes in memory and checks again until none is left, and only then writes. */
#include "traverse_tidy/fix.h"
#include "command.h"
#include "traverse_tidy/baseline.h"
#include "traverse_tidy/change.h"
#include "traverse_tidy/os.h"

/* A fix can uncover another, as in a new twin, or overlap one. Real projects are done after two rounds. */
enum { MOST_ROUNDS = 10 };

typedef struct {
    const tt_command *command;
    tt_change change;
    tt_errors errors;
    tt_map refused; /* The files that `errors` says cannot be written. */
    size_t fixed;
    /* The check of the change so far. */
    tt_project *project;
    tt_result result;
} fixing;

static bool can_write(fixing *state, const tt_fix *fix)
{
    tt_arena *arena = state->command->arena;
    const char *asked = NULL;
    TT_EACH (edit, fix->edits) {
        const char *path = edit->span.file;
        const char *obstacle = tt_equal(path, asked) ? NULL : tt_write_obstacle(arena, path);
        if (obstacle && tt_map_add(arena, &state->refused, path))
            TT_PUSH(arena, state->errors, (tt_error){path, tt_format(arena, "cannot be fixed: %s", obstacle)});
        if (obstacle)
            return false;
        asked = path;
    }
    return true;
}

static tt_edits choose_edits(fixing *state)
{
    const char *const *given = state->command->given;
    tt_edits edits = {0};
    TT_EACH (finding, state->result.findings) {
        const tt_fix *fix = finding->fix;
        if (fix && (fix->safe || given[TT_OPTION_UNSAFE_FIXES]) && (given[TT_OPTION_DIFF] || can_write(state, fix)))
            state->fixed += tt_fix_merge(&edits, state->command->arena, fix);
    }
    return edits;
}

/* Positions in messages move with the edits, so errors are told apart by their files. */
static bool has_new_errors(fixing *state, const tt_errors *before, const tt_errors *after)
{
    tt_arena *arena = state->command->arena;
    size_t known = state->errors.count;
    TT_EACH (error, *after) {
        bool is_old = false;
        TT_EACH (old, *before)
            is_old |= tt_equal(old->file, error->file) &&
                      (after->count <= before->count || tt_equal(old->message, error->message));
        if (!is_old)
            TT_PUSH(arena, state->errors,
                    (tt_error){error->file,
                               tt_format(arena, "nothing was fixed, because the fixed code has a new error: %s",
                                         error->message)});
    }
    return state->errors.count > known;
}

static void check_change(fixing *state)
{
    const tt_command *command = state->command;
    tt_sources *sources = TT_NEW(command->arena, tt_sources);
    sources->arena = command->arena;
    tt_change_overlay(&state->change, sources);
    state->result = (tt_result){0};
    state->project = tt_project_open(&state->result.errors, command->arena, &command->options, sources);
    if (!state->project)
        return;
    tt_command_run(&state->result, state->project);
    if (!command->given[TT_OPTION_WRITE_BASELINE])
        tt_baseline_apply(&state->result, state->project);
}

/* False when the fixed code does not parse. */
static bool make_fixes(fixing *state)
{
    const tt_result before = state->result;
    for (int round = 0; round < MOST_ROUNDS; round++) {
        tt_edits edits = choose_edits(state);
        if (!edits.count)
            break;
        tt_change_edit(&state->change, state->project->sources, &edits);
        check_change(state);
        if (has_new_errors(state, &before.errors, &state->result.errors) ||
            has_new_errors(state, &before.undeclared, &state->result.undeclared) || !state->project)
            return false;
    }
    return true;
}

/* A patch cannot lead out of its folder. */
static const char *patch_folder(const fixing *state)
{
    const char *folder = state->command->options.folder;
    TT_EACH (file, state->change.files)
        if (!tt_path_within(file->original->path, folder))
            return state->project->root;
    return folder;
}

void tt_command_fix(tt_buffer *patch, tt_result *result, tt_project **project, const tt_command *command)
{
    tt_arena *arena = command->arena;
    fixing state = {command, {.arena = arena}, .project = *project, .result = *result};
    bool as_patch = command->given[TT_OPTION_DIFF];
    bool done = make_fixes(&state) && (as_patch || tt_change_write(&state.errors, &state.change));
    if (done && as_patch) {
        tt_change_diff(patch, &state.change, patch_folder(&state));
    } else if (done) {
        *result = state.result;
        *project = state.project;
    }
    if (done && state.fixed)
        TT_PUSH(arena, result->remarks,
                tt_format(arena, "%s %s in %s", as_patch ? "the patch fixes" : "fixed",
                          tt_counted(arena, state.fixed, "finding"),
                          tt_counted(arena, state.change.files.count, "file")));
    TT_EACH (error, state.errors)
        TT_PUSH(arena, result->errors, *error);
}
