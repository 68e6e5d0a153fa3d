/* --fix and --diff: makes the fixes in memory and checks again until none is left, and only then writes. */
#include "traverse_tidy/fix.h"
#include "command.h"
#include "traverse_tidy/baseline.h"
#include "traverse_tidy/change.h"
#include "traverse_tidy/os.h"

/* A fix can uncover another, as in a new twin, or overlap one. Real projects are done after two rounds. */
enum { MOST_ROUNDS = 10 };

/* A change, and what a check finds after it. */
typedef struct {
    tt_change change;
    tt_project *project;
    tt_result result;
} version;

typedef struct {
    const tt_command *command;
    version original, current;
    tt_errors errors;
    tt_map refused; /* The files that `errors` says cannot be written. */
    size_t fixed;
    tt_map tried, futile; /* By key_of: the findings whose fix was chosen, and those that it does not remove. */
    /* Of this round. */
    version base;
    tt_edits accepted;
    tt_strings remarks;
} fixing;

static bool can_write(fixing *state, const tt_fix *fix)
{
    tt_arena *arena = state->command->arena;
    const char *asked = NULL;
    TT_EACH (edit, fix->edits) {
        const char *path = edit->span.file;
        const char *obstacle = tt_equal(path, asked) ? NULL : tt_write_obstacle(arena, path);
        if (obstacle && tt_map_add(arena, &state->refused, path))
            TT_PUSH(arena, state->errors,
                    (tt_error){.file = path, .message = tt_format(arena, "cannot be fixed: %s", obstacle)});
        if (obstacle)
            return false;
        asked = path;
    }
    return true;
}

/* Positions in messages move with the edits, so errors are told apart by their files. */
static const tt_error *new_error(const tt_errors *before, const tt_errors *after)
{
    TT_EACH (error, *after) {
        bool is_old = false;
        TT_EACH (old, *before)
            is_old |= tt_equal(old->file, error->file) &&
                      (after->count <= before->count || tt_equal(old->message, error->message));
        if (!is_old)
            return error;
    }
    return NULL;
}

static version check_change(const tt_command *command, tt_change change)
{
    version checked = {.change = change};
    tt_sources *sources = TT_NEW(command->arena, tt_sources);
    sources->arena = command->arena;
    tt_change_overlay(&change, sources);
    checked.project = tt_project_open(&checked.result.errors, command->arena, &command->options, sources);
    if (!checked.project)
        return checked;
    tt_command_run(&checked.result, checked.project);
    if (!command->given[TT_OPTION_WRITE_BASELINE])
        tt_baseline_apply(&checked.result, checked.project);
    return checked;
}

/* Makes the edits the current version, unless that has a new error. */
static const tt_error *try_edits(fixing *state, const tt_edits *edits)
{
    version next =
        check_change(state->command, tt_change_edit(&state->base.change, state->base.project->sources, edits));
    const tt_result *before = &state->original.result;
    const tt_error *error = next.project ? new_error(&before->errors, &next.result.errors) : next.result.errors.items;
    error = error ? error : new_error(&before->undeclared, &next.result.undeclared);
    if (!error) {
        state->accepted = *edits;
        state->current = next;
    }
    return error;
}

static void drop_fix(fixing *state, tt_finding *finding, const char *why)
{
    tt_arena *arena = state->command->arena;
    finding->fix = NULL;
    TT_PUSH(arena, finding->notes,
            (tt_step){.function = finding->function,
                      .span = finding->span,
                      .message = tt_format(arena, TT_NO_FIX "%s", why)});
    TT_PUSH(arena, state->remarks, tt_format(arena, "left out a fix in '%s', because %s", finding->function, why));
}

/* Adds the findings' fixes to the accepted ones. Halves them until those that fail are found.
 * NOLINTNEXTLINE(misc-no-recursion): as deep as the halving */
static void try_fixes(fixing *state, tt_finding **findings, size_t count)
{
    tt_arena *arena = state->command->arena;
    tt_edits edits = {0};
    TT_EACH (edit, state->accepted)
        TT_PUSH(arena, edits, *edit);
    size_t merged = 0;
    for (size_t i = 0; i < count; i++)
        merged += tt_fix_merge(&edits, arena, findings[i]->fix);
    const tt_error *error = edits.count > state->accepted.count ? try_edits(state, &edits) : NULL;
    if (!error) {
        state->fixed += merged;
    } else if (count == 1) {
        drop_fix(state, findings[0], tt_format(arena, "the fixed code has a new error: %s", error->message));
    } else {
        try_fixes(state, findings, count / 2);
        try_fixes(state, findings + (count / 2), count - (count / 2));
    }
}

/* What stays the same while edits move a finding. */
static const char *key_of(const fixing *state, const tt_finding *finding)
{
    return tt_format(state->command->arena, "%s %s %s", finding->span.file, finding->function, finding->message);
}

static bool is_wanted(const fixing *state, const tt_finding *finding)
{
    return finding->fix && (finding->fix->safe || state->command->given[TT_OPTION_UNSAFE_FIXES]);
}

/* Returns whether anything changed. */
static bool make_round(fixing *state)
{
    tt_arena *arena = state->command->arena;
    state->base = state->current;
    state->accepted = (tt_edits){0};
    state->remarks = (tt_strings){0};
    TT_VEC(tt_finding *) chosen = {0};
    TT_EACH (finding, state->base.result.findings) {
        if (!is_wanted(state, finding) || (!state->command->given[TT_OPTION_DIFF] && !can_write(state, finding->fix)))
            continue;
        tt_map_add(arena, &state->tried, key_of(state, finding));
        if (tt_map_get(&state->futile, key_of(state, finding)))
            drop_fix(state, finding, "the finding would remain");
        else
            TT_PUSH(arena, chosen, finding);
    }
    try_fixes(state, chosen.items, chosen.count);
    return state->accepted.count;
}

/* Returns false if the rounds do not end, because a fix leaves its finding or another brings that back. Those fixes are
 * left out the next time. */
static bool make_rounds(fixing *state)
{
    state->current = state->original;
    state->fixed = 0;
    for (int round = 0; round < MOST_ROUNDS; round++)
        if (!state->current.project || !make_round(state))
            return true;
    bool ended = true;
    TT_EACH (finding, state->current.result.findings)
        if (is_wanted(state, finding) && tt_map_get(&state->tried, key_of(state, finding)))
            ended &= !tt_map_add(state->command->arena, &state->futile, key_of(state, finding));
    return ended;
}

/* A patch cannot lead out of its folder. */
static const char *patch_folder(const fixing *state)
{
    const char *folder = state->command->options.folder;
    TT_EACH (file, state->current.change.files)
        if (!tt_path_within(file->original->path, folder))
            return state->current.project->root;
    return folder;
}

void tt_command_fix(tt_buffer *patch, tt_result *result, tt_project **project, const tt_command *command)
{
    tt_arena *arena = command->arena;
    bool as_patch = command->given[TT_OPTION_DIFF];
    fixing state = {.command = command, .original = {.change.arena = arena, .project = *project, .result = *result}};
    if (!as_patch && tt_change_resume(&state.errors, *project)) {
        state.original = check_change(command, state.original.change);
        *result = state.original.result;
    }
    while (!make_rounds(&state))
        continue;
    const tt_change *change = &state.current.change;
    bool done = state.current.project && (as_patch || tt_change_write(&state.errors, change, (*project)->root));
    if (done && as_patch) {
        tt_change_diff(patch, change, patch_folder(&state));
    } else if (done) {
        *result = state.current.result;
        *project = state.current.project;
    }
    if (done && state.fixed)
        TT_PUSH(arena, result->remarks,
                tt_format(arena, "%s %s in %s", as_patch ? "the patch fixes" : "fixed",
                          tt_counted(arena, state.fixed, "finding"), tt_counted(arena, change->files.count, "file")));
    TT_EACH (finding, result->findings)
        tt_explain_unfixed(arena, finding);
    TT_EACH (remark, state.remarks)
        TT_PUSH(arena, result->remarks, *remark);
    TT_EACH (error, state.errors)
        TT_PUSH(arena, result->errors, *error);
}
