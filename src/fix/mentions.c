/* Finds a name in the text of files, and tells its definitions and declarations from its uses. */
#include "internal.h"

#include <ctype.h>
#include <string.h>

/* The `{` or `;` that ends the definition or declaration whose parameters open here, or NULL. */
static const tt_token *declarator_end(const tt_text *text, const tt_token *opening)
{
    const tt_token *token = opening;
    while (token && !token->in_directive && (token->kind == TT_TOKEN_WORD || TT_TOKEN_IN(text, token, "(", "&"))) {
        token = tt_token_is(text, token, "(") ? tt_token_partner(text, token) : token;
        token = token ? token + 1 : NULL;
    }
    if (token && TT_TOKEN_IN(text, token, "->", "=", ","))
        while (token->kind != TT_TOKEN_END && !TT_TOKEN_IN(text, token, "{", ";"))
            token++;
    return token && TT_TOKEN_IN(text, token, "{", ";") ? token : NULL;
}

/* Whether only specifiers and a type lie before the name, and at least one of them. */
static bool follows_type(const tt_text *text, const tt_token *start, const tt_token *name)
{
    for (const tt_token *token = start; token < name; token++) {
        if (tt_token_is(text, token, "("))
            token = tt_token_partner(text, token);
        if (!token || token > name || TT_TOKEN_IN(text, token, "=", "typedef"))
            return false;
    }
    return start < name;
}

/* A comment may stand inside the head of a definition. */
static const tt_token *head_start(const tt_text *text, const tt_token *name)
{
    const tt_token *start = tt_item_start(text, name);
    while (!start[-1].in_directive && (TT_TOKEN_IN(text, start - 1, "*", "&", "static", "inline", "extern", "const") ||
                                       (start == name && start[-1].kind == TT_TOKEN_WORD)))
        start = tt_item_start(text, start - 1);
    return start;
}

static void classify_in_code(tt_mention *mention)
{
    const tt_text *text = mention->text;
    const tt_token *name = mention->token;
    const tt_token *end = NULL;
    if (!TT_TOKEN_IN(text, name + 1, "(", ";"))
        return;
    const tt_token *start = head_start(text, name);
    if (tt_token_is(text, name + 1, ";"))
        end = tt_token_is(text, start, "using") && tt_token_is(text, name - 1, "::") ? name + 1 : NULL;
    else if (name->scope != TT_SCOPE_CODE || tt_token_is(text, start, "extern"))
        end = follows_type(text, start, name) ? declarator_end(text, name + 1) : NULL;
    bool defines = end && tt_token_is(text, end, "{");
    end = defines ? tt_token_partner(text, end) : end;
    if (end) {
        mention->kind = defines ? TT_MENTION_DEFINITION : TT_MENTION_DECLARATION;
        mention->extent = (tt_span){text->source->path, start->begin, end->end};
    }
}

static void classify_in_directive(tt_mention *mention, const tt_directive *directive)
{
    bool is_subject = mention->token == tt_token_at(mention->text, directive->span.begin) + 2;
    if (directive->kind != TT_DIRECTIVE_DEFINE)
        mention->kind = directive->kind == TT_DIRECTIVE_UNDEF ? TT_MENTION_DECLARATION : TT_MENTION_OTHER;
    else if (is_subject)
        mention->kind = TT_MENTION_DEFINITION;
    mention->extent = directive->span;
}

tt_mentions tt_mentions_in(tt_fixer *fixer, const char *path, const char *name)
{
    tt_mentions mentions = {0};
    const tt_source *source = tt_sources_get(fixer->sources, path);
    size_t length = strlen(name);
    const char *end = source ? source->text + source->size : NULL;
    for (const char *at = source ? source->text : NULL; at && (at = memmem(at, end - at, name, length)); at += length) {
        if (isalnum((unsigned char)at[length]) || at[length] == '_') /* That spares the lexing of many a file. */
            continue;
        const tt_text *text = tt_text_of(fixer->sources, path);
        const tt_token *token = tt_token_at(text, (uint32_t)(at - source->text));
        if (source->text + token->begin != at || token->end - token->begin != length)
            continue;
        tt_mention mention = {text, token, TT_MENTION_USE};
        if (token->in_directive)
            classify_in_directive(&mention, tt_directive_at(text, token->begin));
        else
            classify_in_code(&mention);
        TT_PUSH(fixer->arena, mentions, mention);
    }
    return mentions;
}

tt_mentions tt_mentions_among(tt_fixer *fixer, const tt_strings *paths, const char *name)
{
    tt_mentions all = {0};
    tt_strings candidates = tt_files_with_word(fixer, paths, name);
    TT_EACH (path, candidates) {
        tt_mentions found = tt_mentions_in(fixer, *path, name);
        TT_EACH (mention, found)
            TT_PUSH(fixer->arena, all, *mention);
    }
    return all;
}

tt_span tt_mention_span(const tt_mention *mention)
{
    return mention->token ? tt_token_span(mention->text, mention->token) : mention->extent;
}

bool tt_mention_says(const tt_mention *mention, const char *word)
{
    tt_span head = {mention->extent.file, mention->extent.begin, mention->token->begin};
    return head.file && tt_token_find(mention->text, head, word);
}

const tt_token *tt_enclosing_name(const tt_text *text, const tt_token *token)
{
    while (token->kind != TT_TOKEN_END && (token->scope == TT_SCOPE_CODE || token->in_directive))
        token--;
    if (!tt_token_is(text, token, "{") || !tt_token_is(text, token - 1, ")"))
        return NULL;
    const tt_token *opening = tt_token_partner(text, token - 1);
    return opening && opening[-1].kind == TT_TOKEN_WORD ? opening - 1 : NULL;
}
