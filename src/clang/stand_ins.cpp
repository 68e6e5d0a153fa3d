// Chooses the tokens that stand in for code with errors. Clang drops a whole initializer for one element that it cannot
// understand, and with it a type's slots.
#include "recovery.h"

#include <clang/Basic/DiagnosticSema.h>

using namespace clang;

namespace tt
{

// `index` is that of a name, with at least two tokens on either side.
void Recovery::addStandIn(size_t index, unsigned error)
{
    const tok::TokenKind next = tokens[index + 1].kind;
    const tok::TokenKind second = tokens[index + 2].kind;
    const bool undeclared = error == diag::err_undeclared_var_use;
    if ((undeclared && next == tok::string_literal) ||
        (tokens[index - 1].kind == tok::string_literal && tokens[index - 2].kind != tok::kw_extern &&
         tokens[index - 2].kind != tok::kw_operator)) {
        standIns.try_emplace(index, tok::string_literal);
    } else if (error == diag::err_unknown_typename) {
        // Before another type it is a macro for an attribute, and a calling convention is as good as nothing.
        const bool beforeType = next == tok::identifier ? second == tok::identifier || second == tok::star
                                                        : tok::getKeywordSpelling(next) != nullptr;
        standIns.try_emplace(index, beforeType ? tok::kw___cdecl : tok::kw_int);
    } else if (undeclared && next == tok::l_paren) {
        // A macro's use becomes a row of empty strings, unless it holds a lambda.
        size_t end = index + 2;
        for (int depth = 1; depth && end < tokens.size(); end++) {
            if (tokens[end].kind == tok::l_brace || tokens[end].kind == tok::semi || tokens[end].kind == tok::eof ||
                tok::isAnnotation(tokens[end].kind))
                return;
            depth += (tokens[end].kind == tok::l_paren) - (tokens[end].kind == tok::r_paren);
        }
        for (; index < end; index++)
            standIns[index] = tok::string_literal;
    } else if (undeclared && next != tok::coloncolon && next != tok::identifier) {
        standIns.try_emplace(index, tok::numeric_constant);
    }
}

void Recovery::noteValidity(const Decl *declaration)
{
    const auto *named = dyn_cast<NamedDecl>(declaration);
    const IdentifierInfo *name = named && !named->isImplicit() ? named->getIdentifier() : nullptr;
    if (name && isa<FunctionDecl>(named))
        functionNames[name] |= !named->isInvalidDecl();
    else if (name && isa<VarDecl>(named) && named->isInvalidDecl())
        invalidVariables.insert(name);
}

// Tokens cannot be taken out, so the zero fills them all: ((0)), {(0),} or {}.
void Recovery::replaceByZero(size_t begin, size_t end)
{
    if ((end - begin) % 2 == 0) {
        standIns[begin++] = tok::l_brace;
        standIns[--end] = tok::r_brace;
        if (begin == end)
            return;
        standIns[--end] = tok::comma;
    }
    for (; end - begin > 1; begin++) {
        standIns[begin] = tok::l_paren;
        standIns[--end] = tok::r_paren;
    }
    standIns[begin] = tok::numeric_constant;
}

// An element that names a function may register a root. It is given up only when no stand-in can mend the function.
bool Recovery::isBeyondRepair(size_t begin, size_t end, bool isSettled) const
{
    bool broken = false;
    for (size_t index = begin; index < end; index++) {
        const Seen &token = tokens[index];
        const auto function = functionNames.find(token.name);
        const bool isFunction = function != functionNames.end();
        if (tok::isAnnotation(token.kind) || (isFunction && (function->second || !isSettled)))
            return false;
        broken |= isFunction || errors.lookup(token.location) || invalidVariables.contains(token.name);
    }
    return broken;
}

// `open` is a brace. Returns the index of its mate.
size_t Recovery::mendInitializer(size_t open, bool isSettled)
{
    size_t begin = open + 1;
    size_t index = begin;
    for (int braces = 1, brackets = 0; braces && tokens[index].kind != tok::eof; index++) {
        const tok::TokenKind kind = tokens[index].kind;
        brackets += (kind == tok::l_paren || kind == tok::l_square) - (kind == tok::r_paren || kind == tok::r_square);
        braces += (kind == tok::l_brace) - (kind == tok::r_brace);
        if (kind == tok::semi || (kind == tok::l_brace && index > begin))
            break; // A lambda or a compound literal, or the braces do not match.
        if (brackets || !llvm::is_contained({tok::comma, tok::equal, tok::l_brace, tok::r_brace}, kind))
            continue;
        if ((kind == tok::comma || kind == tok::r_brace) && isBeyondRepair(begin, index, isSettled))
            replaceByZero(begin, index);
        begin = index + 1;
    }
    return index - 1;
}

void Recovery::mendInitializers(bool isSettled)
{
    for (size_t index = 1; index < tokens.size(); index++)
        if (tokens[index].kind == tok::l_brace && tokens[index - 1].kind == tok::equal &&
            !isInFunction(tokens[index].location))
            index = mendInitializer(index, isSettled);
}

} // namespace tt
