/* Splits a Python, Meson or CMake script into tokens. */
#include "script.h"

#include <ctype.h>
#include <string.h>

typedef struct {
    tt_arena *arena;
    tt_script_language language;
    const char *at;
    size_t depth; /* In brackets. */
    TT_VEC(tt_script_token) tokens;
} lexer;

static bool is_word_character(char character)
{
    return isalnum((unsigned char)character) || character == '_';
}

static void skip_comment(lexer *self)
{
    const char *end =
        self->language == TT_SCRIPT_CMAKE && tt_starts_with(self->at, "#[[") ? strstr(self->at, "]]") : NULL;
    self->at = end ? end + 2 : self->at + strcspn(self->at, "\r\n");
}

/* Reads up to `end`, or for want of one up to any of `stops`. */
static const char *read_text(lexer *self, const char *end, const char *stops)
{
    tt_buffer text = {.arena = self->arena};
    for (; *self->at && !strchr(stops, *self->at) && !(*end && tt_starts_with(self->at, end)); self->at++) {
        if (self->at[0] == '\\' && self->at[1])
            self->at++;
        tt_buffer_add(&text, self->at, 1);
    }
    self->at += tt_starts_with(self->at, end) ? strlen(end) : 0;
    return tt_buffer_text(&text);
}

static tt_script_token read_string(lexer *self)
{
    bool cmake = self->language == TT_SCRIPT_CMAKE;
    bool triple = !cmake && self->at[1] == self->at[0] && self->at[2] == self->at[0];
    const char *quotes = tt_strndup(self->arena, self->at, triple ? 3 : 1);
    self->at += strlen(quotes);
    return (tt_script_token){.kind = TT_SCRIPT_STRING, .text = read_text(self, quotes, triple || cmake ? "" : "\n")};
}

/* An unquoted argument of CMake keeps the quotes within it, as in NAME="two words". */
static tt_script_token read_argument(lexer *self)
{
    static const char stops[] = " \t\f\r\n()\"";
    tt_buffer text = {.arena = self->arena};
    tt_buffer_puts(&text, read_text(self, "", stops));
    while (*self->at == '"') {
        self->at++;
        tt_buffer_puts(&text, "\"");
        if (self->at[strcspn(self->at, "\"\r\n")] == '"')
            tt_buffer_printf(&text, "%s\"", read_text(self, "\"", "\r\n"));
        tt_buffer_puts(&text, read_text(self, "", stops));
    }
    return (tt_script_token){.kind = TT_SCRIPT_WORD, .text = tt_buffer_text(&text)};
}

static tt_script_token read_mark(lexer *self)
{
    size_t length = self->at[1] == '=' && strchr("=!<>+", self->at[0]) ? 2 : 1;
    if (strchr("([{", *self->at))
        self->depth++;
    else if (strchr(")]}", *self->at) && self->depth)
        self->depth--;
    self->at += length;
    return (tt_script_token){.kind = TT_SCRIPT_MARK, .text = tt_strndup(self->arena, self->at - length, length)};
}

static tt_script_token read_token(lexer *self)
{
    bool cmake = self->language == TT_SCRIPT_CMAKE;
    if (*self->at == '"' || (!cmake && *self->at == '\''))
        return read_string(self);
    if (cmake && !strchr("()", *self->at))
        return read_argument(self);
    if (!is_word_character(*self->at))
        return read_mark(self);
    const char *start = self->at;
    while (is_word_character(*self->at))
        self->at++;
    size_t length = (size_t)(self->at - start);
    if (length <= 2 && strspn(start, "bfruBFRU") == length && (*self->at == '"' || *self->at == '\''))
        return read_string(self);
    return (tt_script_token){.kind = TT_SCRIPT_WORD, .text = tt_strndup(self->arena, start, length)};
}

static void start_line(lexer *self)
{
    size_t indent = strspn(self->at, " \t");
    self->at += indent;
    if (!self->depth && *self->at && !strchr("#\r\n", *self->at))
        TT_PUSH(self->arena, self->tokens, (tt_script_token){.kind = TT_SCRIPT_LINE, .text = "", .indent = indent});
}

const tt_script_token *tt_script_lex(tt_script *script, const char *path, tt_script_language language)
{
    tt_source *source = tt_sources_get(script->project->sources, path);
    if (!source)
        return NULL;
    lexer self = {.arena = script->arena, .language = language, .at = source->text + tt_source_line(source, 1).begin};
    for (start_line(&self); *self.at;) {
        if (*self.at == '\n' || *self.at == '\r') {
            self.at++;
            start_line(&self);
        } else if (*self.at == '#') {
            skip_comment(&self);
        } else if (self.at[0] == '\\' && (self.at[1] == '\n' || self.at[1] == '\r')) {
            self.at += 1 + strspn(self.at + 1, "\r\n");
        } else if (strchr(" \t\f", *self.at)) {
            self.at++;
        } else {
            TT_PUSH(self.arena, self.tokens, read_token(&self));
        }
    }
    TT_PUSH(self.arena, self.tokens, (tt_script_token){.kind = TT_SCRIPT_END, .text = ""});
    return self.tokens.items;
}

bool tt_script_is(const tt_script_token *token, const char *text)
{
    return token->kind != TT_SCRIPT_STRING && tt_equal(token->text, text);
}
