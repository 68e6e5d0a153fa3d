/* Tries what a build would have had, when a parse fails: a header's folder, a macro, another C++ standard. */
#include "problems.h"

static bool find_headers(tt_project *project, tt_job *job, const tt_parse_outcome *outcome)
{
    tt_arena *arena = project->arena;
    bool found = false;
    TT_EACH (error, outcome->errors)
        if (error->missing_header)
            found |= tt_project_find_header(project, job, tt_strdup(arena, error->missing_header),
                                            error->file ? tt_strdup(arena, error->file) : job->file);
    return found;
}

/* `tried` keeps a macro from being changed twice for one parse. */
static bool supply_named(tt_project *project, tt_job *job, tt_map *tried, const tt_text *text, tt_span span)
{
    for (const tt_token *token = tt_token_at(text, span.begin); token->kind != TT_TOKEN_END && token->begin < span.end;
         token++) {
        const char *name = token->kind == TT_TOKEN_WORD ? tt_token_text(project->arena, text, token) : NULL;
        if (name && tt_map_add(project->arena, tried, name) &&
            tt_project_supply_macro(project, job, name, !token->in_directive))
            return true;
    }
    return false;
}

/* The macro is on the error's line, or is tested by the conditional around an #error. */
static bool supply_for(tt_project *project, tt_job *job, tt_map *tried, const tt_parse_error *error)
{
    if (error->name && tt_map_add(project->arena, tried, error->name) &&
        tt_project_supply_macro(project, job, tt_strdup(project->arena, error->name), false))
        return true;
    const tt_text *text = tt_text_of(project->sources, error->file);
    if (!text)
        return false;
    tt_span line = tt_source_line(text->source, error->position.line);
    const tt_directive *directive = tt_directive_at(text, line.begin + error->position.column - 1);
    if (!directive)
        return supply_named(project, job, tried, text, line);
    for (const tt_directive *branch = directive->parent ? directive->parent->first : NULL; branch;
         branch = branch->next)
        if (supply_named(project, job, tried, text, branch->span))
            return true;
    return false;
}

static bool supply_macros(tt_project *project, tt_job *job, const tt_parse_outcome *outcome)
{
    tt_map tried = {0};
    bool supplied = false;
    TT_EACH (error, outcome->errors)
        supplied |= supply_for(project, job, &tried, error);
    return supplied;
}

bool tt_remedy(tt_runner *runner, tt_entry *entry, const tt_parse_outcome *outcome)
{
    tt_project *project = runner->project;
    tt_job *job = entry->job;
    const char *missing = tt_parse_cause(outcome)->missing_header;
    bool mended = missing           ? find_headers(project, job, outcome)
                  : entry->tolerant ? supply_macros(project, job, outcome)
                                    : tt_project_try_other_standard(job);
    if (mended && entry->tolerant && !missing) {
        entry->tolerant = false;
        entry->eager = project->options->exhaustive;
    }
    if (mended || entry->tolerant)
        return mended;
    /* Only a plain parse can say that a file is wrong, but for a missing header. */
    entry->tolerant = entry->eager =
        !missing || !tt_project_is_foreign(project, job->file, missing) || tt_project_may_register(project, job->file);
    return entry->tolerant;
}
