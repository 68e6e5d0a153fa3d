/* Small questions about a lexed file. */
#include "traverse_tidy/tokens.h"

#include <string.h>

const tt_token *tt_token_at(const tt_text *text, uint32_t offset)
{
    size_t low = 1;
    size_t high = text->tokens.count - 1;
    while (low < high) {
        size_t middle = low + ((high - low) / 2);
        if (text->tokens.items[middle].end > offset)
            high = middle;
        else
            low = middle + 1;
    }
    return &text->tokens.items[low];
}

bool tt_token_is(const tt_text *text, const tt_token *token, const char *spelling)
{
    const char *bytes = text->source->text + token->begin;
    size_t length = token->end - token->begin;
    return *bytes == *spelling && strncmp(bytes, spelling, length) == 0 && !spelling[length];
}

bool tt_token_among(const tt_text *text, const tt_token *token, const char *const *spellings)
{
    while (*spellings && !tt_token_is(text, token, *spellings))
        spellings++;
    return *spellings != NULL;
}

const char *tt_token_text(tt_arena *arena, const tt_text *text, const tt_token *token)
{
    return tt_strndup(arena, text->source->text + token->begin, token->end - token->begin);
}

tt_span tt_token_span(const tt_text *text, const tt_token *token)
{
    return (tt_span){text->source->path, token->begin, token->end};
}

const tt_token *tt_token_partner(const tt_text *text, const tt_token *bracket)
{
    static const char brackets[] = "()[]{}";
    const char *bytes = text->source->text;
    const char *own = bracket->kind == TT_TOKEN_PUNCTUATION ? strchr(brackets, bytes[bracket->begin]) : NULL;
    if (!own)
        return NULL;
    int step = (own - brackets) % 2 ? -1 : 1;
    /* Depths stay right where each branch of an #if opens a brace of its own. */
    bool by_depth = strchr("{}", *own) && !bracket->in_directive && bracket[step].depth > bracket->depth;
    int open = 1;
    for (const tt_token *token = bracket + step; token->kind != TT_TOKEN_END; token += step) {
        if (token->in_directive != bracket->in_directive || token->kind != TT_TOKEN_PUNCTUATION)
            continue;
        open += (bytes[token->begin] == *own) - (bytes[token->begin] == own[step]);
        if (by_depth ? token->depth == bracket->depth && bytes[token->begin] == own[step] : !open)
            return token;
    }
    return NULL;
}

const tt_token *tt_token_find(const tt_text *text, tt_span span, const char *spelling)
{
    for (const tt_token *token = tt_token_at(text, span.begin); token->kind && token->end <= span.end; token++)
        if (tt_token_is(text, token, spelling))
            return token;
    return NULL;
}

/* Whether a blank line or a comment on a line of its own lies before the token. */
static bool starts_paragraph(const tt_text *text, const tt_token *token)
{
    int lines = 0;
    char last = text->newline[strlen(text->newline) - 1];
    for (uint32_t at = token[-1].end; at < token->begin; at++)
        lines += text->source->text[at] == last;
    return lines > 1;
}

const tt_token *tt_item_start(const tt_text *text, const tt_token *token)
{
    while (token[-1].kind != TT_TOKEN_END && !token[-1].in_directive && !TT_TOKEN_IN(text, token - 1, ";", "{", "}")) {
        const tt_token *opening = tt_token_is(text, token - 1, ")") ? tt_token_partner(text, token - 1) : NULL;
        /* A macro that stands for declarations may have no semicolon. */
        if (token->kind == TT_TOKEN_WORD && starts_paragraph(text, token))
            break;
        token = opening ? opening : token - 1;
    }
    return token;
}

bool tt_token_is_asserted(const tt_text *text, const tt_token *token)
{
    int closed = 0;
    for (; token->kind != TT_TOKEN_END && !TT_TOKEN_IN(text, token, ";", "{", "}", "#"); token--) {
        if (tt_token_is(text, token, ")"))
            closed++;
        else if (tt_token_is(text, token, "(") && closed)
            closed--;
        else if (tt_token_is(text, token, "(") && tt_token_is(text, token - 1, "assert"))
            return true;
    }
    return false;
}

tt_header tt_directive_header(tt_arena *arena, const tt_text *text, const tt_directive *include)
{
    const tt_token *operand = tt_token_at(text, include->span.begin) + 2;
    const char *opening = text->source->text + operand->begin;
    if (operand->begin >= include->span.end || (*opening != '"' && *opening != '<'))
        return (tt_header){0};
    /* The name is no token of the language: it may hold "//" or a backslash. */
    size_t length = strcspn(opening + 1, *opening == '"' ? "\"\r\n" : ">\r\n");
    return (tt_header){.name = tt_strndup(arena, opening + 1, length), .quoted = *opening == '"'};
}

static const tt_directive *last_directive(const tt_text *text, uint32_t offset)
{
    size_t low = 0;
    size_t high = text->directives.count;
    while (low < high) {
        size_t middle = low + ((high - low) / 2);
        if (text->directives.items[middle]->span.begin <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? text->directives.items[low - 1] : NULL;
}

const tt_directive *tt_directive_at(const tt_text *text, uint32_t offset)
{
    const tt_directive *directive = last_directive(text, offset);
    return directive && offset < directive->span.end ? directive : NULL;
}

const tt_directive *tt_branch_at(const tt_text *text, uint32_t offset)
{
    const tt_directive *branch = last_directive(text, offset);
    if (branch && (branch->kind > TT_DIRECTIVE_ELSE || offset < branch->span.end))
        branch = branch->parent;
    return branch && !branch->include_guard ? branch : NULL;
}

bool tt_branch_within(const tt_directive *inner, const tt_directive *outer)
{
    while (inner && inner != outer)
        inner = inner->parent;
    return inner == outer || outer->include_guard;
}

bool tt_branch_tests(const tt_text *text, const tt_directive *branch, const char *const *macros)
{
    for (const tt_directive *each = branch ? branch->first : NULL; each; each = each->next)
        for (const char *const *name = macros; *name; name++)
            if (tt_token_find(text, each->span, *name))
                return true;
    return false;
}

tt_span tt_branch_span(const tt_text *text, const tt_directive *branch)
{
    return (tt_span){branch->span.file, branch->span.end,
                     branch->next ? branch->next->span.begin : (uint32_t)text->source->size};
}

bool tt_span_within(tt_span inner, tt_span outer)
{
    return inner.file && inner.begin >= outer.begin && inner.end <= outer.end && tt_equal(inner.file, outer.file);
}
