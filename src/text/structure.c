/* Lists a file's tokens, links the directives of each conditional, and notes what braces each token is in. */
#include "traverse_tidy/tokens.h"

#include <string.h>

/* The list of tokens grows in `scratch`. */
static void read_tokens(tt_text *text, tt_arena *scratch)
{
    tt_source *source = text->source;
    tt_lexer *lexer = tt_lexer_new(source->text, source->size);
    tt_directive *directive = NULL;
    TT_PUSH(scratch, text->tokens, (tt_token){0});
    uint32_t read = 0;
    for (tt_lexeme next; tt_lexer_next(&next, lexer);) {
        read = next.end;
        if (next.kind == TT_TOKEN_COMMENT)
            continue;
        if (next.starts_line)
            directive = source->text[next.begin] == '#' ? TT_NEW(source->arena, tt_directive) : NULL;
        if (next.starts_line && directive) {
            directive->span = (tt_span){.file = source->path, .begin = next.begin};
            TT_PUSH(source->arena, text->directives, directive);
        }
        if (directive)
            directive->span.end = next.end;
        TT_PUSH(scratch, text->tokens,
                (tt_token){.begin = next.begin,
                           .end = next.end,
                           .kind = next.kind,
                           .in_directive = directive != NULL,
                           .spliced = next.spliced && memchr(source->text + next.begin, '\\', next.end - next.begin)});
    }
    TT_PUSH(scratch, text->tokens, (tt_token){.begin = (uint32_t)source->size, .end = (uint32_t)source->size});
    tt_lexer_free(lexer);
    text->damaged = strlen(source->text) != source->size || strchr(source->text + read, '/');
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
            text->damaged = true;
        }
        directive->parent = open.count ? open.items[open.count - 1] : NULL;
        if (directive->kind <= TT_DIRECTIVE_ELSE)
            TT_PUSH(text->source->arena, open, directive);
    }
    text->damaged |= open.count != 0;
}

/* An include guard opens the file with a test that a macro is undefined, defines that macro next, and closes the
 * file. Whether something else has defined the macro, only the preprocessor knows. */
static void mark_include_guard(tt_text *text)
{
    size_t first = text->directives.count && tt_token_find(text, text->directives.items[0]->span, "once") ? 1 : 0;
    tt_directive *opening = text->directives.count > first + 2 ? text->directives.items[first] : NULL;
    if (!opening || !opening->next || opening->next->kind != TT_DIRECTIVE_ENDIF ||
        tt_token_at(text, opening->next->span.end)->kind != TT_TOKEN_END)
        return;
    const tt_token *hash = tt_token_at(text, opening->span.begin);
    const tt_directive *second = text->directives.items[first + 1];
    if ((hash[-1].kind != TT_TOKEN_END && !hash[-1].in_directive) || second->kind != TT_DIRECTIVE_DEFINE ||
        (!tt_token_is(text, hash + 1, "ifndef") && !tt_token_is(text, hash + 2, "!")))
        return;
    const char *macro = tt_token_text(text->source->arena, text, tt_token_at(text, second->span.begin) + 2);
    opening->include_guard = tt_token_find(text, opening->span, macro) != NULL;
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

static tt_text *lex(tt_source *source, tt_arena *scratch)
{
    tt_text *text = TT_NEW(source->arena, tt_text);
    const char *ending = source->text + strcspn(source->text, "\r\n");
    *text = (tt_text){.source = source, .newline = "\n"};
    if (*ending == '\r')
        text->newline = ending[1] == '\n' ? "\r\n" : "\r";
    read_tokens(text, scratch);
    link_directives(text);
    mark_include_guard(text);
    return text;
}

tt_text *tt_text_lex(tt_source *source)
{
    return lex(source, source->arena);
}

/* These tokens last for the whole run, so they get no more room than they need. */
static tt_text *lex_to_keep(tt_source *source)
{
    tt_arena *scratch = tt_arena_new();
    tt_text *text = lex(source, scratch);
    size_t size = text->tokens.count * sizeof(tt_token);
    text->tokens.items = memcpy(tt_alloc(source->arena, size), text->tokens.items, size);
    text->tokens.capacity = text->tokens.count;
    tt_arena_free(scratch);
    return text;
}

const tt_text *tt_text_of(tt_sources *sources, const char *path)
{
    tt_source *source = path ? tt_sources_get(sources, path) : NULL;
    if (source && !source->lexed) {
        source->lexed = lex_to_keep(source);
        mark_scopes(source->lexed);
    }
    return source ? source->lexed : NULL;
}
