/* Guesses the macros that a build script computes, or may define. */
#include "scripts.h"
#include "state.h"

#include <string.h>

static void note_guess(tt_project *project, const char *macro)
{
    if (!tt_strings_contain(&project->state->guesses.macros, macro))
        TT_PUSH(project->arena, project->state->guesses.macros, macro);
}

const char *tt_with_placeholder(tt_project *project, const char *flag)
{
    if (!strstr(flag, TT_COMPUTED))
        return flag;
    const char *name = tt_strndup(project->arena, flag + 2, strcspn(flag + 2, "="));
    if (*name == '_' || tt_starts_with(name, "Py_") || tt_starts_with(name, "NPY_"))
        return NULL;
    note_guess(project, name);
    return tt_format(project->arena, "-D%s=%s", name, strchr(flag, '"') ? "\"1\"" : "1");
}

static const char **find_definition(tt_arena *arena, tt_job *job, const char *name)
{
    const char *flag = tt_format(arena, "-D%s", name);
    TT_EACH (argument, job->arguments)
        if (tt_starts_with(*argument, flag) && strchr("=", (*argument)[strlen(flag)]))
            return argument;
    return NULL;
}

bool tt_project_supply_macro(tt_project *project, tt_job *job, const char *name, bool may_be_text)
{
    tt_arena *arena = project->arena;
    if (project->state->has_database || tt_strings_contain(&job->arguments, tt_format(arena, "-U%s", name)))
        return false;
    const char **defined = find_definition(arena, job, name);
    if (defined) {
        if (!may_be_text || !tt_strings_contain(&project->state->guesses.macros, name) || !tt_ends_with(*defined, "=1"))
            return false;
        *defined = tt_format(arena, "-D%s=\"1\"", name);
        return true;
    }
    const char *flag = tt_scripts_macro(project, job->file, name);
    if (!flag && tt_map_get(&project->state->undecided_macros, name))
        flag = tt_format(arena, "-D%s=" TT_COMPUTED, name);
    flag = flag ? tt_with_placeholder(project, flag) : NULL;
    if (flag) {
        note_guess(project, name);
        TT_PUSH(arena, job->arguments, flag);
    }
    return flag;
}

bool tt_project_assume_feature(tt_project *project, tt_job *job, const char *name)
{
    tt_map_add(project->arena, &project->state->undecided_macros, name);
    return tt_project_supply_macro(project, job, name, false);
}

bool tt_project_withdraw_macro(tt_project *project, tt_job *job, const char *name)
{
    const char **defined = find_definition(project->arena, job, name);
    if (!defined || !tt_strings_contain(&project->state->guesses.macros, name) || !tt_ends_with(*defined, "=1"))
        return false;
    *defined = tt_format(project->arena, "-U%s", name);
    return true;
}

tt_guesses tt_project_guesses(const tt_project *project)
{
    return project->state->guesses;
}
