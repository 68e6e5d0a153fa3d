/* Finds the directives that a main file starts with. Nothing is assumed about what they do: a preamble runs the same
 * directives from the same folder under the same flags, and the file's parse goes on after them. */
#include "prefix.h"

#include "relevance.h"
#include "traverse_tidy/os.h"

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

static void list_pythons(tt_prefix *prefix, tt_project *project, tt_origins *origins, const tt_job *job,
                         const tt_text *text, size_t first)
{
    tt_arena *arena = prefix->text.arena;
    const char *includer = tt_path_join(arena, job->folder, job->spelling);
    for (size_t i = first; i < text->directives.count && text->directives.items[i]->kind == TT_DIRECTIVE_INCLUDE; i++) {
        const char *path =
            tt_project_resolve(project, includer, tt_directive_header(arena, text, text->directives.items[i]),
                               (tt_include_path){.arguments = &job->arguments});
        if (!path || tt_origin_of(origins, path) != TT_FROM_PYTHON)
            break;
        tt_project_sure_includes(&prefix->pythons, arena, project, path);
    }
    tt_strings_sort(&prefix->pythons);
}

tt_prefix tt_prefix_of(tt_arena *arena, tt_project *project, tt_origins *origins, const tt_job *job)
{
    tt_prefix prefix = {.text.arena = arena};
    const tt_source *source = tt_sources_get(project->sources, job->file);
    const tt_text *text = source ? leading_directives(arena, source) : NULL;
    bool has_included = false; /* Since the last end. */
    for (size_t i = 0; text && i < text->directives.count && !prefix.pythons.count; i++) {
        const tt_directive *directive = text->directives.items[i];
        if (!can_move(text, directive))
            break;
        tt_buffer_add(&prefix.text, source->text + directive->span.begin, directive->span.end - directive->span.begin);
        tt_buffer_puts(&prefix.text, "\n");
        bool includes = directive->kind == TT_DIRECTIVE_INCLUDE;
        has_included |= includes;
        if (!has_included || directive->parent || directive->kind <= TT_DIRECTIVE_ELSE)
            continue;
        has_included = false;
        TT_PUSH(arena, prefix.ends, (tt_prefix_end){.size = prefix.text.size, .offset = directive->span.end});
        if (includes && !tt_job_is_cxx(job) && tt_equal(tt_directive_header(arena, text, directive).name, "Python.h"))
            list_pythons(&prefix, project, origins, job, text, i + 1);
    }
    return prefix;
}
