/* Splits a file into tokens, links the directives of each conditional, and notes what braces each token is in. */
#include "traverse_tidy/tokens.h"

#include <ctype.h>
#include <string.h>

static bool is_word_byte(char byte)
{
    return isalnum((unsigned char)byte) || byte == '_' || byte == '$' || (unsigned char)byte >= 0x80;
}

/* The length of the backslash and line end at `at`, or zero. */
static size_t splice_length(const char *at)
{
    if (*at != '\\')
        return 0;
    size_t length = 1 + strspn(at + 1, " \t");
    if (at[length] == '\r' && at[length + 1] == '\n')
        return length + 2;
    return at[length] == '\r' || at[length] == '\n' ? length + 1 : 0;
}

/* Where the logical line ends, or where `quote` closes before that. */
static const char *skip_line(const char *at, char quote)
{
    while (*at && *at != '\n' && *at != '\r') {
        if (*at == quote)
            return at + 1;
        size_t splice = splice_length(at);
        at += splice ? splice : 1U + (quote && *at == '\\' && at[1]);
    }
    return at;
}

static const char *skip_past(const char *at, const char *closing, size_t length)
{
    size_t rest = 0;
    while (at[rest] && strncmp(at + rest, closing, length) != 0)
        rest++;
    return at + rest + (at[rest] ? length : 0);
}

static const char *skip_raw_string(tt_arena *arena, const char *quote)
{
    const char *closing = tt_format(arena, ")%.*s\"", (int)strcspn(quote + 1, "(\n"), quote + 1);
    return skip_past(quote, closing, strlen(closing));
}

static const char *skip_token(tt_token_kind *kind, tt_arena *arena, const char *start)
{
    static const char pairs[] = "->::##==!=<=>=&&||++--+=-=*=/=%=&=|=^=";
    const char *at = start;
    if (isdigit((unsigned char)*at)) {
        *kind = TT_TOKEN_NUMBER;
        while (is_word_byte(*at) || *at == '.' || (*at == '\'' && is_word_byte(at[1])))
            at++;
        return at;
    }
    while (is_word_byte(*at))
        at++;
    *kind = TT_TOKEN_LITERAL;
    if (at > start && *at == '"' && at[-1] == 'R' && strspn(start, "uUL8") == (size_t)(at - start - 1))
        return skip_raw_string(arena, at);
    if (at == start && (*at == '"' || *at == '\''))
        return skip_line(at + 1, *at);
    *kind = at > start ? TT_TOKEN_WORD : TT_TOKEN_PUNCTUATION;
    for (const char *pair = pairs; at == start && *pair; pair += 2)
        if (pair[0] == at[0] && pair[1] == at[1])
            return at + 2;
    return at + (at == start);
}

static void read_tokens(tt_text *text)
{
    tt_source *source = text->source;
    const char *at = source->text + (tt_starts_with(source->text, "\xEF\xBB\xBF") ? 3 : 0);
    tt_directive *directive = NULL;
    bool line_start = true;
    TT_PUSH(source->arena, text->tokens, (tt_token){0});
    while (at < source->text + source->size) {
        if (*at == '\n' || *at == '\r') {
            directive = NULL;
            line_start = true;
        }
        if (isspace((unsigned char)*at) || !*at) {
            at++;
        } else if (splice_length(at)) {
            at += splice_length(at);
        } else if (at[0] == '/' && (at[1] == '/' || at[1] == '*')) {
            at = at[1] == '/' ? skip_line(at, '\0') : skip_past(at + 2, "*/", 2);
        } else {
            uint32_t begin = (uint32_t)(at - source->text);
            if (line_start && *at == '#') {
                directive = TT_NEW(source->arena, tt_directive);
                directive->span = (tt_span){source->path, begin};
                TT_PUSH(source->arena, text->directives, directive);
            }
            tt_token_kind kind;
            at = skip_token(&kind, source->arena, at);
            tt_token token = {begin, (uint32_t)(at - source->text), .kind = kind, .in_directive = directive != NULL};
            TT_PUSH(source->arena, text->tokens, token);
            if (directive)
                directive->span.end = token.end;
            line_start = false;
        }
    }
    TT_PUSH(source->arena, text->tokens, (tt_token){(uint32_t)source->size, (uint32_t)source->size});
}

static tt_directive_kind kind_of(const tt_text *text, const tt_directive *directive)
{
    static const char *const names[TT_DIRECTIVE_OTHER][5] = {
        [TT_DIRECTIVE_IF] = {"if", "ifdef", "ifndef"},
        [TT_DIRECTIVE_ELSE] = {"else", "elif", "elifdef", "elifndef"},
        [TT_DIRECTIVE_ENDIF] = {"endif"},
        [TT_DIRECTIVE_DEFINE] = {"define"},
        [TT_DIRECTIVE_UNDEF] = {"undef"},
        [TT_DIRECTIVE_INCLUDE] = {"include", "include_next", "import"},
    };
    const tt_token *name = tt_token_at(text, directive->span.begin) + 1;
    for (int kind = 0; kind < TT_DIRECTIVE_OTHER && name->end <= directive->span.end; kind++)
        if (tt_token_among(text, name, names[kind]))
            return (tt_directive_kind)kind;
    return TT_DIRECTIVE_OTHER;
}

static void link_directives(tt_text *text)
{
    TT_VEC(tt_directive *) open = {0};
    TT_EACH (each, text->directives) {
        tt_directive *directive = *each;
        directive->kind = kind_of(text, directive);
        if (directive->kind == TT_DIRECTIVE_IF) {
            directive->first = directive;
        } else if (directive->kind <= TT_DIRECTIVE_ENDIF && open.count) {
            tt_directive *before = open.items[--open.count];
            before->next = directive;
            directive->first = before->first;
        } else if (directive->kind <= TT_DIRECTIVE_ENDIF) {
            directive->kind = TT_DIRECTIVE_OTHER;
        }
        directive->parent = open.count ? open.items[open.count - 1] : NULL;
        if (directive->kind <= TT_DIRECTIVE_ELSE)
            TT_PUSH(text->source->arena, open, directive);
    }
}

/* An include guard opens the file, closes it, and defines its own macro next. */
static void mark_include_guard(tt_text *text)
{
    tt_directive *opening = text->directives.count > 2 ? text->directives.items[0] : NULL;
    if (!opening || opening->span.begin != text->tokens.items[1].begin || !opening->next ||
        opening->next->kind != TT_DIRECTIVE_ENDIF || tt_token_at(text, opening->next->span.end)->kind != TT_TOKEN_END)
        return;
    const tt_directive *second = text->directives.items[1];
    if (second->kind == TT_DIRECTIVE_DEFINE) {
        const char *macro = tt_token_text(text->source->arena, text, tt_token_at(text, second->span.begin) + 2);
        opening->include_guard = tt_token_find(text, opening->span, macro) != NULL;
    }
}

typedef struct level {
    const struct level *outer;
    uint16_t depth;
    tt_scope scope;
} level;

static level level_inside(const tt_text *text, const tt_token *brace, const level *outer)
{
    level inner = {outer, (uint16_t)(outer->depth + 1), TT_SCOPE_CODE};
    if (outer->scope == TT_SCOPE_CODE)
        return inner;
    if (brace[-1].kind == TT_TOKEN_LITERAL)
        return (level){outer, outer->depth, outer->scope};
    for (const tt_token *token = tt_item_start(text, brace); token < brace; token++) {
        if (tt_token_is(text, token, "namespace"))
            inner.scope = TT_SCOPE_FILE;
        else if (TT_TOKEN_IN(text, token, "struct", "class", "union"))
            inner.scope = TT_SCOPE_RECORD;
        else if (TT_TOKEN_IN(text, token, "(", "="))
            inner.scope = TT_SCOPE_CODE;
    }
    return inner;
}

/* Each branch of a conditional starts in the braces that the first one did. */
static void mark_scopes(tt_text *text)
{
    static const level top = {0};
    tt_arena *scratch = tt_arena_new();
    TT_VEC(const level *) at_if = {0};
    const level *current = &top;
    size_t next = 0;
    TT_EACH (token, text->tokens) {
        if (next < text->directives.count && token->kind && text->directives.items[next]->span.begin == token->begin) {
            tt_directive_kind kind = text->directives.items[next++]->kind;
            if (kind == TT_DIRECTIVE_IF)
                TT_PUSH(scratch, at_if, current);
            else if (kind == TT_DIRECTIVE_ELSE && at_if.count)
                current = at_if.items[at_if.count - 1];
            else if (kind == TT_DIRECTIVE_ENDIF)
                at_if.count--;
        }
        bool is_code = token->kind == TT_TOKEN_PUNCTUATION && !token->in_directive;
        if (is_code && text->source->text[token->begin] == '}' && current->outer)
            current = current->outer;
        token->depth = current->depth;
        token->scope = current->scope;
        if (is_code && text->source->text[token->begin] == '{') {
            level *inner = TT_NEW(scratch, level);
            *inner = level_inside(text, token, current);
            current = inner;
        }
    }
    tt_arena_free(scratch);
}

const tt_text *tt_text_of(tt_sources *sources, const char *path)
{
    tt_source *source = path ? tt_sources_get(sources, path) : NULL;
    if (!source || source->lexed)
        return source ? source->lexed : NULL;
    tt_text *text = source->lexed = TT_NEW(source->arena, tt_text);
    const char *ending = source->text + strcspn(source->text, "\r\n");
    *text = (tt_text){.source = source, .newline = "\n"};
    if (*ending == '\r')
        text->newline = ending[1] == '\n' ? "\r\n" : "\r";
    read_tokens(text);
    link_directives(text);
    mark_include_guard(text);
    mark_scopes(text);
    return text;
}
