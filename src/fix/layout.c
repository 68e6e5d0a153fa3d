/* Reads a file's habits of layout, so that new code follows them. */
#include "layout.h"

#include <string.h>

uint32_t tt_line_start(const tt_text *text, uint32_t offset)
{
    return tt_source_line(text->source, tt_source_position(text->source, offset).line).begin;
}

uint32_t tt_next_line(const tt_text *text, uint32_t offset)
{
    return tt_source_line(text->source, tt_source_position(text->source, offset).line + 1).begin;
}

static uint32_t past_blanks(const tt_text *text, uint32_t offset)
{
    return offset + (uint32_t)strspn(text->source->text + offset, " \t");
}

bool tt_ends_line(const tt_text *text, uint32_t offset)
{
    return strchr("\r\n", text->source->text[offset]) != NULL;
}

bool tt_line_is_blank(const tt_text *text, uint32_t offset)
{
    return offset < text->source->size && tt_ends_line(text, past_blanks(text, tt_line_start(text, offset)));
}

bool tt_starts_line(const tt_text *text, uint32_t offset)
{
    return past_blanks(text, tt_line_start(text, offset)) >= offset;
}

uint32_t tt_past_comments(const tt_text *text, uint32_t offset)
{
    const char *bytes = text->source->text;
    uint32_t at = past_blanks(text, offset);
    while (tt_starts_with(bytes + at, "/*") && strstr(bytes + at + 2, "*/"))
        at = past_blanks(text, (uint32_t)(strstr(bytes + at + 2, "*/") + 2 - bytes));
    if (tt_starts_with(bytes + at, "//"))
        at += (uint32_t)strcspn(bytes + at, "\r\n");
    return tt_ends_line(text, at) ? at : offset;
}

uint32_t tt_above_comment(const tt_text *text, const tt_token *token)
{
    if (!tt_starts_line(text, token->begin))
        return token->begin;
    uint32_t line = token[-1].kind ? tt_next_line(text, tt_past_comments(text, token[-1].end)) : tt_line_start(text, 0);
    uint32_t own = tt_line_start(text, token->begin);
    /* A comment that opens the file is about the file. */
    uint32_t start = token[-1].kind ? line : own;
    while (line < own) {
        uint32_t next = tt_next_line(text, tt_past_comments(text, line));
        start = tt_line_is_blank(text, line) ? next : start;
        line = next;
    }
    return start < own ? start : own;
}

uint32_t tt_above_definition(const tt_text *text, uint32_t offset, bool in_namespace)
{
    const tt_directive *directive = tt_directive_at(text, offset);
    const tt_token *token = tt_token_at(text, directive ? directive->span.begin : offset);
    while ((in_namespace ? token->scope != TT_SCOPE_FILE : token->depth) ||
           (token->in_directive && token->begin < offset && !directive)) {
        directive = NULL;
        token--;
    }
    return tt_above_comment(text, directive ? token : tt_item_start(text, token));
}

const char *tt_indentation(tt_arena *arena, const tt_text *text, uint32_t offset)
{
    uint32_t start = tt_line_start(text, offset);
    return tt_strndup(arena, text->source->text + start, past_blanks(text, start) - start);
}

/* What the line after an opening brace adds to that brace's line, or NULL. */
static const char *step_at(tt_arena *arena, const tt_text *text, const tt_token *token)
{
    if (!tt_token_is(text, token, "{") || token->in_directive || token[1].in_directive ||
        token[1].scope != TT_SCOPE_CODE || !tt_starts_line(text, token[1].begin))
        return NULL;
    const char *outer = tt_indentation(arena, text, token->begin);
    const char *inner = tt_indentation(arena, text, token[1].begin);
    return strlen(inner) > strlen(outer) && tt_starts_with(inner, outer) ? inner + strlen(outer) : NULL;
}

static const char *indentation_step(tt_arena *arena, const tt_text *text, uint32_t offset)
{
    const char *step = NULL;
    for (const tt_token *token = tt_token_at(text, offset) - 1; !step && token->kind; token--)
        step = step_at(arena, text, token);
    for (const tt_token *token = tt_token_at(text, offset); !step && token->kind; token++)
        step = step_at(arena, text, token);
    return step ? step : "    ";
}

const char *tt_styled_code(tt_arena *arena, const tt_text *text, uint32_t offset, const char *indentation,
                           const char *code)
{
    const char *step = strchr(code, '\t') ? indentation_step(arena, text, offset) : "";
    tt_buffer styled = {.arena = arena};
    for (; *code; code++) {
        if (*code == '\n')
            tt_buffer_printf(&styled, "%s%s", text->newline, code[1] == '\n' || code[1] == '#' ? "" : indentation);
        else if (*code == '\t')
            tt_buffer_puts(&styled, step);
        else
            tt_buffer_add(&styled, code, 1);
    }
    return tt_buffer_text(&styled);
}
