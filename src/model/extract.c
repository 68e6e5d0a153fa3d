/* Decides how much of a unit is lowered: it links and models the unit alone, lowers what that needs, and repeats until
 * nothing new is needed. */
#include "traverse_tidy/extract.h"

#include "traverse_tidy/model.h"

#include <string.h>

typedef struct {
    tt_arena *arena;
    tt_front *front;
    tt_unit *unit;
    tt_map answered;
    tt_map by_key;  /* tt_functions */
    size_t indexed; /* How many of the unit's functions are in it. */
} extraction;

/* Lowers the functions, and all that they name and that the tables do not decide. Empties the list. */
static void complete(extraction *state, tt_functions *work)
{
    while (work->count) {
        tt_function *function = work->items[--work->count];
        if (function->flags & TT_FUNCTION_COMPLETE)
            continue;
        tt_front_lower(state->front, function);
        if (!function->body)
            continue;
        function->flags |= TT_FUNCTION_COMPLETE;
        TT_EACH (node, function->body->nodes)
            if ((*node)->function && (*node)->function->flags & TT_FUNCTION_DEFINED && !tt_judge(*node).api)
                TT_PUSH(state->arena, *work, (*node)->function);
    }
}

static tt_functions subjects_of(extraction *state, const tt_need *need)
{
    for (; state->indexed < state->unit->functions.count; state->indexed++) {
        tt_function *function = state->unit->functions.items[state->indexed];
        tt_functions *same =
            tt_map_object(state->arena, &state->by_key, function->key, strlen(function->key), sizeof *same);
        TT_PUSH(state->arena, *same, function);
    }
    tt_functions found = {0};
    const tt_functions *known = need->key ? tt_map_get(&state->by_key, need->key) : NULL;
    if (known) {
        TT_EACH (function, *known)
            TT_PUSH(state->arena, found, *function);
        return found;
    }
    bool pasted = need->kind == TT_NEED_USES && need->shallow;
    tt_front_find(&found, state->front, need->kind, pasted ? tt_format(state->arena, "%s##", need->name) : need->name);
    size_t kept = 0;
    TT_EACH (function, found)
        if (!need->key || tt_equal(need->key, (*function)->key))
            found.items[kept++] = *function;
    found.count = kept;
    return found;
}

/* Returns whether anything was new. */
static bool answer(extraction *state, const tt_needs *needs)
{
    bool progressed = false;
    TT_EACH (need, *needs) {
        const char *text = tt_need_text(state->arena, need);
        if (!tt_map_add(state->arena, &state->answered, text))
            continue;
        progressed = true;
        TT_PUSH(state->arena, state->unit->answered, tt_need_copy(state->arena, need));
        tt_functions subjects = subjects_of(state, need);
        if (need->kind == TT_NEED_BODY && !need->shallow)
            complete(state, &subjects);
        TT_EACH (function, subjects)
            tt_front_lower(state->front, *function);
    }
    return progressed;
}

static void list_pending(extraction *state)
{
    tt_unit *unit = state->unit;
    tt_front_list_pending(state->front);
    TT_EACH (function, unit->functions)
        if (((*function)->flags & (TT_FUNCTION_DEFINED | TT_FUNCTION_COMPLETE)) == TT_FUNCTION_DEFINED)
            TT_PUSH(state->arena, unit->pending[TT_NEED_BODY], tt_name_hash((*function)->identifier));
    for (int kind = 0; kind < TT_NEED_KIND_COUNT; kind++)
        tt_hashes_sort(&unit->pending[kind]);
}

static bool is_excluded(void *project, const char *path)
{
    return tt_project_excludes(project, path);
}

tt_link_options tt_link_options_of(tt_project *project)
{
    return (tt_link_options){.roots = &project->settings.roots,
                             .allow = &project->settings.allow,
                             .types = tt_settings_need_types(&project->settings),
                             .context = project,
                             .excluded = is_excluded};
}

tt_unit *tt_extract(tt_arena *arena, tt_front *front, const tt_link_options *options, const tt_needs *needs,
                    bool everything)
{
    extraction state = {.arena = arena, .front = front, .unit = tt_front_unit(front)};
    tt_functions first = {0};
    /* Another unit is likely to ask for what takes a visitor, and that would cost a second parse. */
    tt_functions all = {0};
    tt_front_find(&all, front, TT_NEED_USES, everything ? NULL : "visitproc");
    TT_EACH (function, all)
        if (everything || tt_takes_visitproc(*function))
            TT_PUSH(arena, first, *function);
    complete(&state, &first);

    tt_units units = {&state.unit, 1};
    tt_link_options alone = *options;
    alone.asked = needs;
    for (bool progressed = true; progressed;) {
        tt_arena *scratch = tt_arena_new();
        const tt_model *model = tt_model_build(tt_link(scratch, &units, &alone));
        progressed = answer(&state, &model->program->needs);
        /* Others' needs come last, since they may name a template's instance that only lowering brings forth. */
        progressed = progressed || answer(&state, needs);
        tt_arena_free(scratch);
    }
    list_pending(&state);
    return state.unit;
}
