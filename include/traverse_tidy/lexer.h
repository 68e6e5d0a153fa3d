/* The one lexer: Clang's, in raw mode. It runs no directive and expands no macro. tokens.h is built on it. */
#ifndef TRAVERSE_TIDY_LEXER_H
#define TRAVERSE_TIDY_LEXER_H

#include "traverse_tidy/base.h"

TT_BEGIN_DECLS

typedef enum {
    TT_TOKEN_END,
    TT_TOKEN_WORD,
    TT_TOKEN_NUMBER,
    TT_TOKEN_LITERAL, /* One that is not closed ends with its line, as an apostrophe in disabled text does. */
    TT_TOKEN_PUNCTUATION,
    TT_TOKEN_COMMENT, /* A tt_text has none. */
} tt_token_kind;

typedef struct {
    uint32_t begin, end;
    tt_token_kind kind;
    bool starts_line; /* Only comments precede it in its logical line. */
    bool spliced;     /* A backslash and a line end may lie inside it. */
} tt_lexeme;

typedef struct tt_lexer tt_lexer;

/* `text[size]` is a NUL. The text must outlive the lexer. */
tt_lexer *tt_lexer_new(const char *text, size_t size);
void tt_lexer_free(tt_lexer *lexer);
/* False at the end, with a TT_TOKEN_END that starts a line. A comment that is never closed gives no lexeme. */
bool tt_lexer_next(tt_lexeme *lexeme, tt_lexer *lexer);

TT_END_DECLS

#endif
