/* Finds the directives that a main file starts with. Nothing is assumed about what they do: a preamble runs the same
 * directives under the same flags, and the file's parse goes on after them. */
#include "prefix.h"

#include "relevance.h"
#include "traverse_tidy/os.h"

enum { SMALL_WEIGHT = TT_LIBRARY_WEIGHT / 16 };

typedef struct {
    tt_arena *arena;
    tt_project *project;
    tt_origins *origins;
    const tt_job *job;
    const char *path; /* Of the main file, as it is found. */
    const tt_text *text;
    tt_prefix prefix;
    tt_prefix_end end; /* So far. */
    bool has_python;   /* Python.h is likely to be included by now. */
} reading;

/* The part of a file before its first token that is in no directive. */
static const tt_text *leading_directives(tt_arena *arena, const tt_source *source)
{
    tt_lexer *lexer = tt_lexer_new(source->text, source->size);
    tt_lexeme next;
    while (tt_lexer_next(&next, lexer))
        if (next.starts_line && next.kind != TT_TOKEN_COMMENT && source->text[next.begin] != '#')
            break;
    tt_lexer_free(lexer);
    tt_source *start = TT_NEW(arena, tt_source);
    *start = (tt_source){.text = tt_strndup(arena, source->text, next.begin), .size = next.begin, .arena = arena};
    return tt_text_lex(start);
}

/* A macro of several tokens is code, which must have its place in the file. A pragma may hold for the file alone. */
static bool can_move(const tt_text *text, const tt_directive *directive)
{
    const tt_token *hash = tt_token_at(text, directive->span.begin);
    const tt_token *last = tt_token_at(text, directive->span.end - 1);
    if (directive->kind == TT_DIRECTIVE_DEFINE)
        return last - hash <= 3;
    if (directive->kind == TT_DIRECTIVE_OTHER)
        return TT_TOKEN_IN(text, hash + 1, "error", "warning");
    return !tt_token_find(text, directive->span, "__LINE__");
}

static const char *resolve(const reading *self, tt_header header, const tt_strings *arguments)
{
    return tt_project_resolve(self->project, self->path, header, (tt_include_path){.arguments = arguments});
}

/* Whether the header would be found just the same in angle brackets. */
static bool needs_no_quotes(const reading *self, tt_header header)
{
    TT_EACH (argument, self->job->arguments)
        if (tt_starts_with(*argument, "-iquote"))
            return false;
    return !resolve(self, header, NULL);
}

/* Nothing is known of a header's size, so each that a project's header includes counts as a small one. */
static int64_t weight_of(reading *self, tt_header header)
{
    if (tt_job_is_cxx(self->job))
        return TT_LIBRARY_WEIGHT;
    const char *path = resolve(self, header, &self->job->arguments);
    bool is_own = path && tt_origin_of(self->origins, path) == TT_FROM_PROJECT;
    int64_t includes = is_own ? (int64_t)tt_project_count_includes(self->project, path) : 0;
    int64_t weight = SMALL_WEIGHT * (1 + includes);
    bool is_python = tt_equal(header.name, "Python.h") || (includes && tt_project_uses_python(self->project, path));
    if (self->has_python || !is_python)
        return weight;
    self->has_python = true;
    return weight + TT_LIBRARY_WEIGHT;
}

static void copy_include(reading *self, tt_header header)
{
    if (header.quoted && needs_no_quotes(self, header)) {
        TT_PUSH(self->arena, self->prefix.absent,
                tt_path_join(self->arena, tt_path_parent(self->arena, self->path), header.name));
        header.quoted = false;
    }
    self->end.portable &= !header.quoted;
    tt_buffer_printf(&self->prefix.text, header.quoted ? "#include \"%s\"\n" : "#include <%s>\n", header.name);
    self->end.weight += weight_of(self, header);
}

static void copy(reading *self, const tt_directive *directive)
{
    const tt_text *text = self->text;
    const tt_token *token = tt_token_at(text, directive->span.begin);
    tt_header header = tt_directive_header(self->arena, text, directive);
    if (header.name && tt_token_is(text, token + 1, "include")) {
        copy_include(self, header);
        return;
    }
    self->end.portable &=
        directive->kind != TT_DIRECTIVE_INCLUDE && !tt_token_find(text, directive->span, "__has_include");
    tt_buffer_puts(&self->prefix.text, "#");
    for (const tt_token *name = ++token; token->kind != TT_TOKEN_END && token->end <= directive->span.end; token++) {
        tt_buffer_puts(&self->prefix.text, token > name && token->begin > token[-1].end ? " " : "");
        tt_buffer_add(&self->prefix.text, text->source->text + token->begin, token->end - token->begin);
    }
    tt_buffer_puts(&self->prefix.text, "\n");
}

/* Whether the flags define the macro that the directive starts with. */
static bool is_predefined(const reading *self, const tt_directive *directive)
{
    const char *name = tt_token_text(self->arena, self->text, tt_token_at(self->text, directive->span.begin) + 2);
    return tt_strings_contain(&self->job->arguments, tt_format(self->arena, "-D%s", name)) ||
           tt_strings_contain(&self->job->arguments, tt_format(self->arena, "-D%s=1", name));
}

/* A guess, which the parse checks. */
static bool bears_on_python(const reading *self, const tt_directive *directive)
{
    const tt_text *text = self->text;
    const tt_directive *branch = directive->parent;
    if (directive->kind == TT_DIRECTIVE_DEFINE && branch && tt_token_find(text, branch->span, "ifndef") &&
        (is_predefined(self, branch) || is_predefined(self, directive)))
        return false;
    const char *name = text->source->text + tt_token_at(text, directive->span.begin)[2].begin;
    if (directive->kind != TT_DIRECTIVE_DEFINE && directive->kind != TT_DIRECTIVE_UNDEF)
        return directive->kind == TT_DIRECTIVE_INCLUDE;
    return *name == '_' || tt_starts_with(name, "Py_") || tt_starts_with(name, "PY_") || tt_starts_with(name, "NDEBUG");
}

static void find_ends(reading *self)
{
    bool has_included = false; /* Since the last end. */
    bool bears = false;        /* The same, for the place before Python.h. */
    TT_EACH (each, self->text->directives) {
        const tt_directive *directive = *each;
        if (!can_move(self->text, directive))
            return;
        copy(self, directive);
        has_included |= directive->kind == TT_DIRECTIVE_INCLUDE;
        bears |= bears_on_python(self, directive);
        if (directive->parent || directive->kind <= TT_DIRECTIVE_ELSE)
            continue;
        self->end.size = self->prefix.text.size;
        self->end.offset = directive->span.end;
        if (has_included)
            TT_PUSH(self->arena, self->prefix.ends, self->end);
        if (bears && !self->has_python)
            self->prefix.before_python = self->end;
        has_included = bears = false;
    }
}

/* One of Python's headers that follows another library's may rely on that, as pyexpat.h does. */
static void list_pythons(reading *self)
{
    tt_prefix *prefix = &self->prefix;
    TT_EACH (each, self->text->directives) {
        if ((*each)->kind != TT_DIRECTIVE_INCLUDE || (*each)->parent)
            continue;
        const char *path = resolve(self, tt_directive_header(self->arena, self->text, *each), &self->job->arguments);
        if (path && tt_origin_of(self->origins, path) == TT_FROM_PYTHON)
            TT_PUSH(self->arena, prefix->pythons, path);
        else if (prefix->pythons.count)
            break;
    }
    prefix->before_python.weight += TT_LIBRARY_WEIGHT + (SMALL_WEIGHT * (int64_t)prefix->pythons.count);
}

tt_prefix tt_prefix_of(tt_arena *arena, tt_project *project, tt_origins *origins, const tt_job *job)
{
    const tt_source *source = tt_sources_get(project->sources, job->file);
    reading self = {.arena = arena,
                    .project = project,
                    .origins = origins,
                    .job = job,
                    .path = tt_path_join(arena, job->folder, job->spelling),
                    .text = source ? leading_directives(arena, source) : NULL,
                    .prefix = {.text.arena = arena, .before_python.portable = true},
                    .end.portable = true};
    if (!source)
        return self.prefix;
    find_ends(&self);
    if (!tt_job_is_cxx(job) && tt_project_uses_python(project, job->file))
        list_pythons(&self);
    else
        self.prefix.before_python.weight = 0;
    return self.prefix;
}
