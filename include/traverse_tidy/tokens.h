/* A C or C++ file as written: its tokens and directives, with every branch of every #if. This is how to see
 * what the parser left out. */
#ifndef TRAVERSE_TIDY_TOKENS_H
#define TRAVERSE_TIDY_TOKENS_H

#include "traverse_tidy/lexer.h"
#include "traverse_tidy/source.h"

TT_BEGIN_DECLS

/* What the innermost braces hold. Those of a namespace leave it TT_SCOPE_FILE. */
typedef enum { TT_SCOPE_FILE, TT_SCOPE_RECORD, TT_SCOPE_CODE } tt_scope;

typedef struct {
    uint32_t begin, end;
    uint16_t depth;    /* In braces, those of `extern "C"` aside. A brace lies outside itself. */
    uint8_t kind;      /* tt_token_kind */
    uint8_t scope : 2; /* tt_scope */
    bool in_directive : 1;
    bool spliced : 1; /* A backslash and a line end lie inside it. */
} tt_token;

typedef enum {
    TT_DIRECTIVE_IF,   /* Also #ifdef and #ifndef. */
    TT_DIRECTIVE_ELSE, /* Also #elif. */
    TT_DIRECTIVE_ENDIF,
    TT_DIRECTIVE_DEFINE,
    TT_DIRECTIVE_UNDEF,
    TT_DIRECTIVE_INCLUDE,
    TT_DIRECTIVE_OTHER,
} tt_directive_kind;

/* An #if or #else also stands for the branch that it opens. */
typedef struct tt_directive {
    tt_directive_kind kind;
    tt_span span;                      /* From the `#` to the end of its last token. */
    const struct tt_directive *parent; /* The branch that it lies in, or NULL. */
    /* Of the directives of one conditional: its #if, and the one after this. */
    const struct tt_directive *first, *next;
    bool include_guard;
} tt_directive;

typedef struct tt_text {
    tt_source *source;
    TT_VEC(tt_token) tokens; /* The first and the last are TT_TOKEN_END, so every other has two neighbours. */
    TT_VEC(tt_directive *) directives;
    const char *newline; /* As its first line ends. */
    bool damaged;        /* It has a NUL, or a comment or a conditional that is not closed. */
} tt_text;

/* Lexes a file, once. NULL when it cannot be read. */
const tt_text *tt_text_of(tt_sources *sources, const char *path);
/* Lexes into the source's arena, and leaves out the tokens' depths and scopes. */
tt_text *tt_text_lex(tt_source *source);

/* The first token that ends after the offset. */
const tt_token *tt_token_at(const tt_text *text, uint32_t offset);
bool tt_token_is(const tt_text *text, const tt_token *token, const char *spelling);
/* `spellings` ends in NULL. */
bool tt_token_among(const tt_text *text, const tt_token *token, const char *const *spellings);
#define TT_TOKEN_IN(text, token, ...) tt_token_among(text, token, (const char *const[]){__VA_ARGS__, NULL})
const char *tt_token_text(tt_arena *arena, const tt_text *text, const tt_token *token);
tt_span tt_token_span(const tt_text *text, const tt_token *token);
/* The bracket that pairs with this one, in either direction. NULL when there is none. */
const tt_token *tt_token_partner(const tt_text *text, const tt_token *bracket);
/* The first token in the span with this spelling, or NULL. */
const tt_token *tt_token_find(const tt_text *text, tt_span span, const char *spelling);
/* The first token of the declaration or statement that the token is in, among those of its own braces. */
const tt_token *tt_item_start(const tt_text *text, const tt_token *token);
/* Whether the token lies in the parentheses of an `assert`. */
bool tt_token_is_asserted(const tt_text *text, const tt_token *token);

/* A file as an #include names it. */
typedef struct {
    const char *name; /* NULL where a macro gives it. */
    bool quoted;
} tt_header;
tt_header tt_directive_header(tt_arena *arena, const tt_text *text, const tt_directive *include);

/* The directive that holds the offset, or NULL. */
const tt_directive *tt_directive_at(const tt_text *text, uint32_t offset);
/* The innermost branch that holds the offset. NULL where there is none but the include guard. */
const tt_directive *tt_branch_at(const tt_text *text, uint32_t offset);
/* Whether `inner` is `outer` or lies in it. NULL stands for the whole file. */
bool tt_branch_within(const tt_directive *inner, const tt_directive *outer);
/* Whether the conditional of the branch, which may be NULL, tests one of the macros. They end in NULL. */
bool tt_branch_tests(const tt_text *text, const tt_directive *branch, const char *const *macros);
/* What lies between the branch's directive and the next. */
tt_span tt_branch_span(const tt_text *text, const tt_directive *branch);

/* Whether `inner` lies in `outer`. */
bool tt_span_within(tt_span inner, tt_span outer);

TT_END_DECLS

#endif
