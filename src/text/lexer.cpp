// Clang's raw lexer, for C.
#include "traverse_tidy/lexer.h"

#include <clang/Basic/CharInfo.h>
#include <clang/Lex/Lexer.h>

using namespace clang;

namespace
{

// One dialect reads both languages. C23 has `::` and digit separators, and unlike C++ it leaves a macro's name apart
// from the string before it.
const LangOptions &dialect()
{
    static const LangOptions options = [] {
        LangOptions c23;
        c23.C99 = c23.C11 = c23.C17 = c23.C23 = true;
        c23.LineComment = c23.RawStringLiterals = c23.DollarIdents = true;
        return c23;
    }();
    return options;
}

tt_token_kind kindOf(const Token &token, char first)
{
    switch (token.getKind()) {
    case tok::raw_identifier:
        return TT_TOKEN_WORD;
    case tok::numeric_constant:
        return TT_TOKEN_NUMBER;
    case tok::comment:
        return TT_TOKEN_COMMENT;
    case tok::eof:
        return TT_TOKEN_END;
    case tok::unknown:
        return first == '"' || first == '\'' || isLetter(first) ? TT_TOKEN_LITERAL : TT_TOKEN_PUNCTUATION;
    default:
        return token.isLiteral() ? TT_TOKEN_LITERAL : TT_TOKEN_PUNCTUATION;
    }
}

} // namespace

struct tt_lexer {
    tt_lexer(const char *start, size_t size) : text(start), raw(SourceLocation(), dialect(), start, start, start + size)
    {
        raw.SetCommentRetentionState(true);
    }

    const char *text;
    Lexer raw;
    bool lineIsBlank = false; // But for comments.
};

tt_lexer *tt_lexer_new(const char *text, size_t size)
{
    return new tt_lexer(text, size);
}

void tt_lexer_free(tt_lexer *lexer)
{
    delete lexer;
}

bool tt_lexer_next(tt_lexeme *lexeme, tt_lexer *lexer)
{
    Token token;
    lexer->raw.LexFromRawLexer(token);
    const char *end = lexer->raw.getBufferLocation();
    const char *begin = end - token.getLength();
    // Clang counts a line splice directly before a token as part of it.
    while (token.needsCleaning() && end - begin > 1 && (*begin == '\\' || isWhitespace(*begin)))
        begin++;
    lexeme->begin = begin - lexer->text;
    lexeme->end = end - lexer->text;
    lexeme->kind = kindOf(token, *begin);
    lexeme->starts_line = lexer->lineIsBlank || token.isAtStartOfLine() || token.is(tok::eof);
    lexeme->spliced = token.needsCleaning();
    lexer->lineIsBlank = lexeme->starts_line && token.is(tok::comment);
    return token.isNot(tok::eof);
}
