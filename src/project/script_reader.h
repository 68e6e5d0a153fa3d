/* A cursor over the tokens of setup.py or meson.build. */
#ifndef TRAVERSE_TIDY_PROJECT_SCRIPT_READER_H
#define TRAVERSE_TIDY_PROJECT_SCRIPT_READER_H

#include "script.h"

typedef struct {
    tt_script *script;
    const tt_script_token *at;
    unsigned depth;
} reader;

typedef struct {
    tt_script_values values;
    bool is_list;
    const char *name, *owner; /* The last two parts of `a.b.c` or `a["b"].c`. */
} expression;

static inline bool matches(const char *name, const char *const *globs)
{
    while (name && *globs && !tt_glob(*globs, name))
        globs++;
    return name && *globs;
}
#define MATCHES(name, ...) matches(name, (const char *const[]){__VA_ARGS__, NULL})

static inline bool take(reader *self, const char *text)
{
    bool found = tt_script_is(self->at, text);
    self->at += found;
    return found;
}

static inline bool at_line_end(const reader *self)
{
    return self->at->kind == TT_SCRIPT_END || self->at->kind == TT_SCRIPT_LINE;
}

/* Whether the next token is a mark or a word among these. */
#define AT(self, ...) ((self)->at->kind != TT_SCRIPT_STRING && MATCHES((self)->at->text, __VA_ARGS__))

expression tt_script_expression(reader *self);
/* Makes flags of a value whose key takes flags. If they reach no target, they hold for all sources. */
void tt_script_store(reader *self, const char *key, expression *value);
/* Moves to `stop` outside brackets, or else to the end of the element. */
const tt_script_token *tt_script_skip_to(reader *self, const char *stop);

#endif
