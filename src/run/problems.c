/* Decides which of the files that do not parse fail the run, and says each cause once. */
#include "problems.h"

#include "traverse_tidy/os.h"

#include <string.h>

enum { NAMES_SHOWN = 3 };

struct tt_problem {
    const char *message;
    const char *cause; /* Equal where one remedy would serve. */
    const char *missing_header;
    bool in_code; /* Clang could read the file, and found an error. */
};

typedef struct {
    const tt_entry *first; /* By its file's name. */
    tt_strings files, partial;
} cause;

typedef struct {
    tt_project *project;
    tt_result *result;
    tt_map by_cause;
    TT_VEC(cause *) causes;
    tt_strings left_out, unconsulted; /* Each file with its message. */
    tt_map accounted;                 /* The files with a problem or a root. */
} verdicts;

static const char *show(const tt_project *project, const char *path)
{
    return tt_path_within(path, project->root) ? tt_path_relative(project->arena, path, project->options->folder)
                                               : path;
}

void tt_problem_note(tt_runner *runner, tt_entry *entry, const char *message, const tt_parse_error *error)
{
    tt_arena *arena = runner->project->arena;
    if (!entry->problem)
        TT_PUSH(arena, runner->troubled, entry);
    struct tt_problem *problem = entry->problem = TT_NEW(arena, struct tt_problem);
    const tt_job *job = entry->job;
    if ((job->required || !job->in_paths) && !job->optional &&
        !tt_project_is_foreign(runner->project, job->file, error ? error->missing_header : NULL))
        runner->changed |= tt_project_doubt(runner->project, job->file, !entry->unit);
    if (!error) {
        problem->message = tt_strdup(arena, message);
        problem->cause = entry->job->file;
        return;
    }
    const char *place = error->file ? tt_format(arena, "%s:%u:%u: ", show(runner->project, error->file),
                                                error->position.line, error->position.column)
                                    : "";
    problem->in_code = true;
    problem->message = tt_format(arena, "does not parse: %s%s", place, message);
    problem->cause = error->missing_header || error->name ? tt_strdup(arena, message) : problem->message;
    problem->missing_header = error->missing_header ? tt_strdup(arena, error->missing_header) : NULL;
}

void tt_problems_drop_fragments(tt_runner *runner)
{
    tt_arena *scratch = tt_arena_new();
    tt_map included = {0};
    TT_EACH (entry, runner->entries)
        for (size_t i = 0; runner->troubled.count && entry->unit && i < entry->unit->files.count; i++)
            if (!tt_equal(entry->unit->files.items[i].path, entry->job->file))
                tt_map_add(scratch, &included, entry->unit->files.items[i].path);
    TT_EACH (entry, runner->entries) {
        if (!entry->problem || !entry->job->optional || !tt_map_get(&included, entry->job->file))
            continue;
        runner->changed |= entry->unit != NULL;
        entry->unit = NULL;
        entry->failed = entry->is_fragment = true;
    }
    tt_arena_free(scratch);
}

static bool is_defined_elsewhere(const tt_result *result, const tt_call_edge *call)
{
    TT_EACH (other, result->calls)
        if (tt_equal(other->callee, call->callee) && !tt_equal(other->callee_span.file, call->callee_span.file))
            return true;
    return false;
}

/* Whether traversal calls a function that only this file defines. */
static bool is_reached(const verdicts *self, const char *file)
{
    TT_EACH (call, self->result->calls)
        if (tt_equal(call->callee_span.file, file) && !is_defined_elsewhere(self->result, call))
            return true;
    TT_EACH (callee, self->result->unresolved)
        if (tt_project_defines(self->project, file, *callee))
            return true;
    return false;
}

static bool has_root(const tt_result *result, const char *file)
{
    TT_EACH (root, result->roots)
        if (tt_equal(root->span.file, file) || tt_equal(root->registration.file, file))
            return true;
    return false;
}

/* A large file's bodies are parsed on demand, so most errors in them are never seen. One that only a type's clear or
 * dealloc function leads to matters to the gc rules alone. */
static bool is_beside_traversal(const verdicts *self, const tt_entry *entry)
{
    if (!entry->failed_in_body || !entry->unit || entry->problem->missing_header || self->result->unresolved.count ||
        tt_settings_need_types(&self->project->settings))
        return false;
    TT_EACH (function, entry->unit->functions)
        if ((*function)->flags & TT_FUNCTION_INVALID && (*function)->body) /* It registers a root. */
            return false;
    return true;
}

/* Why the file cannot matter, or NULL if it can. */
static const char *excuse_of(const verdicts *self, const tt_entry *entry)
{
    tt_project *project = self->project;
    const tt_job *job = entry->job;
    bool may_register =
        has_root(self->result, job->file) || tt_project_may_register(project, job->file, job->required || !entry->unit);
    if (!job->in_paths)
        return may_register && tt_project_calls_into_paths(project, job->file) ? NULL : "it lies outside the PATHs";
    if (may_register || is_reached(self, job->file) || (!entry->problem->in_code && job->required))
        return NULL;
    if (tt_project_is_foreign(project, job->file, entry->problem->missing_header))
        return "it is for another platform, and no root reaches it";
    if (job->named)
        return NULL;
    if (!tt_project_uses_python(project, job->file))
        return "it does not use Python, and no root reaches it";
    return job->required ? NULL : "it is not known to be built, and no root reaches it";
}

static void judge(verdicts *self, const tt_entry *entry)
{
    tt_arena *arena = self->project->arena;
    const char *file = entry->job->file;
    const struct tt_problem *problem = entry->problem;
    const char *excuse = excuse_of(self, entry);
    tt_map_add(arena, &self->accounted, file);
    if (!excuse && is_beside_traversal(self, entry)) {
        TT_PUSH(arena, self->result->remarks,
                tt_format(arena, "%s %s; no root reaches that function", show(self->project, file), problem->message));
        return;
    }
    if (excuse) {
        const char *reason = tt_format(arena, "%s; %s", problem->message, excuse);
        TT_PUSH(arena, self->result->left_out, (tt_error){.file = file, .message = reason});
        TT_PUSH(arena, *(entry->job->in_paths ? &self->left_out : &self->unconsulted), file);
        return;
    }
    cause *same = tt_map_object(arena, &self->by_cause, problem->cause, strlen(problem->cause), sizeof *same);
    if (!same->first)
        TT_PUSH(arena, self->causes, same);
    if (!same->first || strcmp(file, same->first->job->file) < 0)
        same->first = entry;
    TT_PUSH(arena, same->files, file);
    if (entry->unit)
        TT_PUSH(arena, same->partial, file);
}

static const char *some_of(tt_arena *arena, const tt_project *project, const tt_strings *names)
{
    tt_buffer text = {.arena = arena};
    for (size_t i = 0; i < names->count && i < NAMES_SHOWN; i++)
        tt_buffer_printf(&text, "%s%s", i ? ", " : "", show(project, names->items[i]));
    if (names->count > NAMES_SHOWN)
        tt_buffer_printf(&text, " and %u more", names->count - NAMES_SHOWN);
    return tt_buffer_text(&text);
}

static void add_advice(tt_buffer *text, tt_project *project, const tt_entry *entry)
{
    if (entry->problem->missing_header)
        tt_buffer_puts(text, "; add its folder with '-- -IFOLDER' or the flags setting, or choose the interpreter with "
                             "--python\nif the build makes this header, build first; else install its package");
    const char *command = entry->problem->in_code ? tt_project_database_command(project, entry->job->file) : NULL;
    if (command)
        tt_buffer_printf(text, "\nfor the build's exact flags, make a compilation database: %s", command);
}

static void report_cause(verdicts *self, cause *same)
{
    tt_arena *arena = self->project->arena;
    tt_strings_sort(&same->files);
    tt_strings_sort(&same->partial);
    tt_buffer text = {.arena = arena};
    tt_buffer_puts(&text, same->first->problem->message);
    add_advice(&text, self->project, same->first);
    if (same->files.count > 1)
        tt_buffer_printf(&text, "\n%u files have this cause: %s", same->files.count,
                         some_of(arena, self->project, &same->files));
    if (same->partial.count == same->files.count)
        tt_buffer_printf(&text, "\n%s checked in part", same->files.count > 1 ? "they were" : "the file was");
    else if (same->partial.count)
        tt_buffer_printf(&text, "\n%u of them could be checked in part", same->partial.count);
    TT_PUSH(arena, self->result->errors,
            (tt_error){.file = same->files.items[0], .message = text.data, .files = same->files});
}

static const char *reason_for(const tt_result *result, const char *file)
{
    const tt_error *entry = result->left_out.items;
    while (!tt_equal(entry->file, file))
        entry++;
    return entry->message;
}

static void remark_on(verdicts *self, tt_strings *files, const char *verb, const char *several)
{
    tt_arena *arena = self->project->arena;
    tt_strings_sort(files);
    if (files->count == 1)
        TT_PUSH(arena, self->result->remarks,
                tt_format(arena, "%s %s, which %s", verb, show(self->project, files->items[0]),
                          reason_for(self->result, files->items[0])));
    else if (files->count)
        TT_PUSH(arena, self->result->remarks,
                tt_format(arena, "%s %u %s: %s; --format json gives each reason", verb, files->count, several,
                          some_of(arena, self->project, files)));
}

static void report_switched_off(verdicts *self)
{
    tt_arena *arena = self->project->arena;
    TT_EACH (root, self->result->roots) {
        tt_map_add(arena, &self->accounted, root->span.file ? root->span.file : "");
        tt_map_add(arena, &self->accounted, root->registration.file ? root->registration.file : "");
    }
    tt_strings files = tt_project_switched_off(self->project, &self->accounted);
    TT_EACH (file, files)
        TT_PUSH(arena, self->result->left_out,
                (tt_error){.file = *file, .message = "has its roots under an #if that is off with these flags"});
    remark_on(self, &files, "left out", "files whose roots are under an #if that is off");
}

static bool is_in_invalid_code(const tt_unit *unit, const tt_finding *finding)
{
    TT_EACH (each, unit->functions) {
        const tt_function *function = *each;
        if (function->flags & TT_FUNCTION_INVALID && function->body && tt_equal(function->name, finding->function) &&
            tt_span_within(finding->span, function->extent))
            return true;
    }
    return false;
}

/* A fix must know every use of what it changes. */
static bool may_hide_uses(tt_project *project, const tt_entry *entry, const tt_finding *finding)
{
    TT_EACH (edit, finding->fix->edits)
        TT_EACH (file, entry->unit->files)
            if (tt_equal(edit->span.file, file->path))
                return true;
    const tt_text *text = tt_text_of(project->sources, entry->job->file);
    return text && finding->function && !tt_project_defines(project, entry->job->file, finding->function) &&
           tt_token_find(text, (tt_span){.file = entry->job->file, .end = (uint32_t)text->source->size},
                         finding->function);
}

static void withdraw(verdicts *self, const tt_entry *entry)
{
    tt_arena *arena = self->project->arena;
    tt_findings *findings = &self->result->findings;
    size_t kept = 0;
    TT_EACH (finding, *findings) {
        if (is_in_invalid_code(entry->unit, finding))
            continue;
        if (finding->fix && may_hide_uses(self->project, entry, finding)) {
            finding->fix = NULL;
            const char *note = tt_format(arena, "no fix: %s does not parse", show(self->project, entry->job->file));
            TT_PUSH(arena, finding->notes,
                    (tt_step){.function = finding->function, .span = finding->span, .message = note});
        }
        findings->items[kept++] = *finding;
    }
    findings->count = kept;
}

static bool is_used(const tt_runner *runner, const char *macro)
{
    tt_sources *sources = runner->project->sources;
    TT_EACH (entry, runner->entries) {
        for (size_t i = 0; entry->unit && i < entry->unit->files.count; i++) {
            const tt_source *source = tt_sources_get(sources, entry->unit->files.items[i].path);
            const tt_text *text = source && strstr(source->text, macro) ? tt_text_of(sources, source->path) : NULL;
            if (text && tt_token_find(text, (tt_span){.file = source->path, .end = (uint32_t)source->size}, macro))
                return true;
        }
    }
    return false;
}

static void report_guesses(tt_runner *runner)
{
    tt_project *project = runner->project;
    tt_arena *arena = project->arena;
    tt_guesses guesses = tt_project_guesses(project);
    tt_strings macros = {0};
    TT_EACH (macro, guesses.macros)
        if (is_used(runner, *macro))
            TT_PUSH(arena, macros, *macro);
    tt_strings_sort(&macros);
    tt_strings_sort(&guesses.headers);
    if (macros.count)
        TT_PUSH(arena, runner->result->remarks,
                tt_format(arena, "guessed what the build scripts make of %s; the flags setting can define them",
                          some_of(arena, project, &macros)));
    if (guesses.headers.count)
        TT_PUSH(arena, runner->result->remarks,
                tt_format(arena, "guessed what the build writes to %s; configure the build for the exact text",
                          some_of(arena, project, &guesses.headers)));
}

static int by_file(const void *left, const void *right)
{
    return strcmp((*(tt_entry *const *)left)->job->file, (*(tt_entry *const *)right)->job->file);
}

void tt_problems_report(tt_runner *runner)
{
    tt_project *project = runner->project;
    verdicts self = {.project = project, .result = runner->result};
    TT_SORT(runner->troubled, by_file);
    TT_EACH (entry, runner->troubled) {
        if ((*entry)->is_fragment)
            continue;
        if ((*entry)->unit)
            withdraw(&self, *entry);
        judge(&self, *entry);
    }
    TT_EACH (same, self.causes)
        report_cause(&self, *same);
    remark_on(&self, &self.left_out, "left out", "files that do not parse and that no root reaches");
    remark_on(&self, &self.unconsulted, "could not consult", "other files for roots and bodies");
    report_switched_off(&self);
    report_guesses(runner);
}
