/* Finds the directives that a unit starts with, through the project's own headers, up to anything else.
 *
 * They are precompiled, and the unit is then parsed whole on top of that: include guards skip the libraries, and the
 * #defines repeat harmlessly. So only directives that do the same the second time are taken: #define, #include of a
 * library, #ifndef without #else, and an #undef that no test precedes. */
#include "prefix.h"

#include "relevance.h"
#include "traverse_tidy/os.h"

#include <ctype.h>
#include <string.h>

enum { DEEPEST_HEADER = 8 };

typedef struct {
    tt_arena *arena;
    tt_project *project;
    tt_origins *origins;
    const tt_job *job;
    tt_prefix prefix;
    const char *at;     /* In the file that is being read. */
    const char *folder; /* Of that file, as it was found. */
    int headers;        /* How many were entered. */
    int open_tests;
    bool tested;
    bool after_python;
} reading;

static bool is_name(char c)
{
    return isalnum((unsigned char)c) || c == '_';
}

/* The next line that is not blank, with comments dropped and single spaces. NULL at the end, or in doubt. */
static const char *next_line(reading *self)
{
    tt_buffer line = {.arena = self->arena};
    bool space = false;
    for (const char *at = self->at; *at && *at != '\\'; at++) {
        bool ends = *at == '\n' || *at == '\r';
        if (ends && line.size) {
            self->at = at;
            return line.data;
        }
        if (tt_starts_with(at, "//")) {
            at += strcspn(at, "\r\n") - 1;
            if (*at == '\\')
                return NULL;
        } else if (tt_starts_with(at, "/*")) {
            at = strstr(at + 2, "*/");
            if (!at)
                return NULL;
            at++;
            space = true;
        } else if (!line.size && *at != '#' && !isspace((unsigned char)*at)) {
            return NULL;
        } else if (isspace((unsigned char)*at)) {
            space = true;
        } else {
            tt_buffer_puts(&line, space && line.size > 1 ? " " : "");
            tt_buffer_add(&line, at, 1);
            space = false;
        }
    }
    return NULL;
}

/* The name that a line tests to be undefined, and nothing else; or NULL. */
static const char *undefined_name(reading *self, const char *line)
{
    const char *forms[] = {"#ifndef ", "#if !defined(", "#if !defined "};
    for (size_t i = 0; i < TT_COUNT(forms); i++) {
        if (!tt_starts_with(line, forms[i]))
            continue;
        const char *name = line + strlen(forms[i]);
        const char *end = name;
        while (is_name(*end))
            end++;
        return !*end || tt_equal(end, ")") ? tt_strndup(self->arena, name, (size_t)(end - name)) : NULL;
    }
    return NULL;
}

/* An include guard is left out: were it defined, the second reading would skip the header. */
static void skip_guard(reading *self)
{
    const char *start = self->at;
    const char *test = next_line(self);
    const char *name = test ? undefined_name(self, test) : NULL;
    const char *define = name ? next_line(self) : NULL;
    const char *after = self->at;
    const char *third = define ? next_line(self) : NULL;
    const char *expected = name ? tt_format(self->arena, "#define %s", name) : "";
    bool guard = third && tt_starts_with(define, expected) && !is_name(define[strlen(expected)]) &&
                 !tt_starts_with(third, "#endif") && !tt_starts_with(name, "Py_") && !tt_starts_with(name, "PY_");
    self->at = guard ? after : start;
}

static bool enter(reading *self, const char *path)
{
    const tt_source *source = tt_sources_get(self->project->sources, tt_path_real(self->arena, path));
    if (!source)
        return false;
    self->at = source->text + (tt_starts_with(source->text, "\xEF\xBB\xBF") ? 3 : 0);
    self->folder = tt_path_parent(self->arena, path);
    if (self->headers++)
        skip_guard(self);
    return true;
}

/* Where the header is, if it is beside its includer or in a folder of -iquote or -I. */
static const char *find_header(reading *self, const char *name, bool quoted, bool *beside)
{
    const char *path = tt_path_join(self->arena, self->folder, name);
    *beside = quoted && tt_is_file(path);
    if (*beside)
        return path;
    const char *options[] = {"-iquote", "-I"};
    for (size_t i = quoted ? 0 : 1; i < TT_COUNT(options); i++) {
        TT_EACH (argument, self->job->arguments) {
            if (!tt_starts_with(*argument, options[i]))
                continue;
            path = tt_path_join(self->arena, *argument + strlen(options[i]), name);
            if (tt_is_file(path))
                return path;
        }
    }
    return NULL;
}

static bool take_include(reading *self, const char *line)
{
    const char *open = line + strlen("#include");
    open += *open == ' ';
    size_t length = strlen(open);
    if (length < 3 || !((*open == '"' && open[length - 1] == '"') || (*open == '<' && open[length - 1] == '>')))
        return false;
    bool beside = false;
    const char *name = tt_strndup(self->arena, open + 1, length - 2);
    const char *path = find_header(self, name, *open == '"', &beside);
    const char *real = path ? tt_path_real(self->arena, path) : NULL;
    tt_origin origin = real ? tt_origin_of(self->origins, real) : TT_FROM_LIBRARY;
    if (origin == TT_FROM_PROJECT)
        return !self->open_tests && self->headers < DEEPEST_HEADER && enter(self, path);
    if (self->after_python) {
        if (origin == TT_FROM_PYTHON && !strchr(real, '"'))
            tt_project_sure_includes(&self->prefix.pythons, self->arena, self->project, real);
        return origin == TT_FROM_PYTHON || !path;
    }
    if (beside)
        return false;
    /* In C++ the libraries that follow cost more than Python's headers. */
    self->after_python = tt_equal(name, "Python.h") && !self->open_tests && !tt_job_is_cxx(self->job);
    if (origin == TT_FROM_PYTHON && !strchr(path, '"')) /* So that both kinds of quotes share a preamble. */
        line = tt_format(self->arena, "#include \"%s\"", path);
    tt_buffer_printf(&self->prefix.text, "%s\n", line);
    if (!self->open_tests)
        TT_PUSH(self->arena, self->prefix.ends, self->prefix.text.size);
    return true;
}

static bool take(reading *self, const char *line)
{
    if (tt_starts_with(line, "#include"))
        return take_include(self, line);
    if (tt_equal(line, "#pragma once"))
        return true;
    if (self->after_python)
        return false;
    if (undefined_name(self, line)) {
        self->open_tests++;
        self->tested = true;
    } else if (tt_equal(line, "#endif") && self->open_tests) {
        self->open_tests--;
    } else if (!tt_starts_with(line, "#define ") && (!tt_starts_with(line, "#undef ") || self->tested)) {
        return false;
    }
    /* A macro with a call or a string in it could be reported or edited, so it must be read from its own file. */
    if (tt_starts_with(line, "#define ") && strpbrk(line, "(\"'"))
        return false;
    tt_buffer_printf(&self->prefix.text, "%s\n", line);
    return true;
}

tt_prefix tt_prefix_of(tt_arena *arena, tt_project *project, tt_origins *origins, const tt_job *job)
{
    reading self = {arena, project, origins, job, .prefix.text.arena = arena};
    TT_EACH (argument, job->arguments)
        if (tt_starts_with(*argument, "-include") || tt_starts_with(*argument, "-imacros"))
            return self.prefix;
    if (enter(&self, tt_path_join(arena, job->folder, job->spelling)))
        for (const char *line; (line = next_line(&self)) && take(&self, line);)
            continue;
    tt_strings_sort(&self.prefix.pythons);
    return self.prefix;
}
