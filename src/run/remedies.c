/* Tries what a build would have had, when a parse fails: a header's folder, a macro, another C++ standard. */
#include "problems.h"
#include "relevance.h"

static bool find_headers(tt_project *project, tt_job *job, const tt_parse_outcome *outcome)
{
    tt_arena *arena = project->arena;
    bool found = false;
    TT_EACH (error, outcome->errors)
        if (error->missing_header)
            found |= tt_project_find_header(project, job, tt_strdup(arena, error->missing_header),
                                            error->file ? tt_strdup(arena, error->file) : job->file);
    if (found)
        tt_project_foresee_headers(project, job);
    return found;
}

static bool lacks_python(const tt_parse_outcome *outcome)
{
    TT_EACH (error, outcome->errors)
        if (tt_equal(error->name, "PyObject") || tt_equal(error->name, "PyObject_HEAD") ||
            tt_equal(error->name, "PyTypeObject"))
            return true;
    return false;
}

/* The missing header may be the one that includes Python.h. */
static bool force_python(tt_project *project, tt_job *job)
{
    static const char *const words[] = {"-Xclang", "-include", "-Xclang", "Python.h"};
    if (tt_strings_contain(&job->arguments, "Python.h"))
        return false;
    for (size_t i = 0; i < TT_COUNT(words); i++)
        TT_PUSH(project->arena, job->arguments, words[i]);
    return true;
}

/* GCC lets some errors pass in a template that is never used, and libraries ship with them. */
static bool delay_templates(tt_project *project, tt_job *job, const tt_parse_error *error)
{
    static const char flag[] = "-fdelayed-template-parsing";
    if (!tt_job_is_cxx(job) || !error->file || tt_project_owns(project, error->file) ||
        tt_strings_contain(&job->arguments, flag))
        return false;
    TT_PUSH(project->arena, job->arguments, flag);
    return true;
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

/* A header that insists on one macro of the build's mostly insists on more. */
static bool supply_demanded(tt_project *project, tt_job *job, tt_map *tried, const tt_text *text,
                            const tt_directive *error)
{
    bool supplied = false;
    for (const tt_directive *branch = error->parent->first; branch && !supplied; branch = branch->next)
        supplied = supply_named(project, job, tried, text, branch->span);
    TT_EACH (each, text->directives) {
        const tt_directive *test = (*each)->parent;
        if (supplied && test && test->parent == error->parent->parent && tt_token_find(text, test->span, "ifndef") &&
            tt_token_is(text, tt_token_at(text, (*each)->span.begin) + 1, "error"))
            supply_named(project, job, tried, text, test->span);
    }
    return supplied;
}

/* A fallback for what the system has, under `#ifndef HAVE_NAME`, clashes with the real thing. */
static bool assume_feature(tt_project *project, tt_job *job, const tt_text *text, const tt_directive *branch)
{
    for (const tt_token *token = tt_token_at(text, branch->first->span.begin);
         token->kind != TT_TOKEN_END && token->begin < branch->first->span.end; token++) {
        const char *name = tt_token_text(project->arena, text, token);
        if (tt_glob("*HAVE_*", name) && tt_project_assume_feature(project, job, name))
            return true;
    }
    return false;
}

static bool is_clash(const char *message)
{
    return tt_starts_with(message, "redefinition") || tt_starts_with(message, "typedef redefinition") ||
           tt_starts_with(message, "conflicting types") || tt_starts_with(message, "static declaration");
}

/* A library that rejects a placeholder mostly has a default. */
static bool withdraw_rejected(tt_project *project, tt_job *job, const tt_text *text, const tt_directive *branch)
{
    bool withdrawn = false;
    for (const tt_token *token = tt_token_at(text, branch->span.begin);
         token->kind != TT_TOKEN_END && token->begin < branch->span.end; token++)
        withdrawn |= tt_project_withdraw_macro(project, job, tt_token_text(project->arena, text, token));
    return withdrawn;
}

/* The macro is the error's subject, is on its line, or is tested by the conditional around an #error. */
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
    const tt_directive *branch = tt_branch_at(text, line.begin);
    if (branch && is_clash(error->message) && assume_feature(project, job, text, branch))
        return true;
    if (!directive)
        return supply_named(project, job, tried, text, line);
    if (!directive->parent)
        return false;
    return (!tt_project_owns(project, error->file) && withdraw_rejected(project, job, text, directive->parent)) ||
           supply_demanded(project, job, tried, text, directive);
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
    if (missing ? find_headers(project, job, outcome) || (lacks_python(outcome) && force_python(project, job))
                : supply_macros(project, job, outcome)) {
        if (entry->tolerant && !missing) {
            entry->tolerant = false;
            entry->eager = project->options->exhaustive;
        }
        return true;
    }
    if (entry->tolerant)
        return false;
    if (!missing && (tt_project_try_other_standard(job) || delay_templates(project, job, tt_parse_cause(outcome))))
        return true;
    /* Only a plain parse can say that a file is wrong, but for a missing header. */
    entry->tolerant = entry->eager = true;
    if (missing && tt_list_matches(TT_LIST_BINDING_HEADERS, missing))
        force_python(project, job); /* Else a slow parse would have to show that. */
    if (!missing || tt_project_may_register(project, job->file, true) ||
        tt_project_fills_by_position(project, job->file))
        return true;
    entry->postponed = !tt_project_is_foreign(project, job->file, missing);
    return entry->postponed && (entry->needs.count || entry->everything);
}
