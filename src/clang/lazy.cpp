// A skipped body keeps its tokens, with macros expanded as they were at that point, and is parsed from them when
// it is wanted, the way Clang parses a delayed template. That is sound in C, where a later declaration cannot
// change what a body means. In C++ it can, so there only instantiation waits, as it does in any compiler.
#include "lazy.h"

#include "preamble.h"

#include <clang/Lex/Preprocessor.h>
#include <llvm/Support/SaveAndRestore.h>

using namespace clang;

namespace tt
{

constexpr unsigned DeepestNesting = 200;
constexpr unsigned MostBranches = 2000;

Lazy::Lazy(Sema &sema, Speculation *speculation) : sema(sema), speculation(speculation)
{
    if (!sema.getLangOpts().CPlusPlus)
        sema.getPreprocessor().setTokenWatcher([this](const Token &token) { watch(token); });
}

void Lazy::watch(const Token &token)
{
    if (speculation) // The watcher is handed the very token that the parser gets next.
        speculation->watch(const_cast<Token &>(token));
    last = token;
    if (!depth)
        return;
    recorded.push_back(token);
    depth += token.is(tok::l_brace) - token.is(tok::r_brace);
    brackets += token.isOneOf(tok::l_paren, tok::l_square) - token.isOneOf(tok::r_paren, tok::r_square);
    branches += token.is(tok::kw_else);
    doubtful |= brackets < 0 || (!depth && brackets) || depth + brackets > DeepestNesting || branches > MostBranches;
    if (!depth)
        bodies[recording].second = recorded.size();
}

bool Lazy::skip(const FunctionDecl *function)
{
    if (last.isNot(tok::l_brace) || depth)
        return false;
    recording = function;
    bodies[function] = {recorded.size(), recorded.size()};
    recorded.push_back(last);
    depth = 1;
    branches = 0;
    return true;
}

ArrayRef<Token> Lazy::tokens(const FunctionDecl *function)
{
    auto [begin, end] = bodies.lookup(function);
    return ArrayRef(recorded).slice(begin, end - begin);
}

QualType Lazy::typeNamed(const IdentifierInfo *name)
{
    auto [found, added] = types.try_emplace(name);
    if (!added)
        return found->second;
    for (NamedDecl *declaration : sema.IdResolver.decls(name)) {
        if (const auto *alias = dyn_cast<TypedefNameDecl>(declaration))
            found->second = alias->getUnderlyingType();
        else if (const auto *record = dyn_cast<RecordDecl>(declaration); record && found->second.isNull())
            found->second = sema.Context.getTypeDeclType(static_cast<const TypeDecl *>(record));
    }
    return found->second;
}

void Lazy::holdInstantiations()
{
    // Sema announces each instance as a top-level declaration, and what that one needs must follow too.
    if (instantiating)
        return;
    llvm::append_range(instantiations, sema.PendingInstantiations);
    llvm::append_range(tables, sema.VTableUses);
    sema.PendingInstantiations.clear();
    sema.VTableUses.clear();
    sema.UndefinedButUsed.clear(); // Else what is held back would be an error at the end.
}

void Lazy::complete(const FunctionDecl *function)
{
    // Sema dropped the file scope at the end of the unit, but declares builtins in it on first use.
    const llvm::SaveAndRestore scope(sema.TUScope, sema.getCurScope());
    auto *definition = const_cast<FunctionDecl *>(function->getDefinition());
    if (definition && !tokens(definition).empty()) {
        LateParsedTemplate late = {CachedTokens(tokens(definition)), definition, sema.getCurFPFeatures()};
        bodies.erase(definition);
        definition->setHasSkippedBody(false);
        definition->setLateTemplateParsed(true);
        sema.LateTemplateParser(sema.OpaqueParser, late);
    } else if (!function->hasBody() && function->getTemplateInstantiationPattern()) {
        auto *instance = const_cast<FunctionDecl *>(function);
        const SourceLocation point = instance->getPointOfInstantiation();
        sema.InstantiateFunctionDefinition(point.isValid() ? point : instance->getLocation(), instance,
                                           /*Recursive=*/false, /*DefinitionRequired=*/false, /*AtEndOfTU=*/true);
        holdInstantiations();
    }
}

ArrayRef<Decl *> Lazy::precompiled()
{
    return listedInPreamble(sema, Listed::ProjectDeclarations);
}

void Lazy::resumePreamble()
{
    std::vector<Sema::PendingImplicitInstantiation> earlier;
    for (Decl *instance : listedInPreamble(sema, Listed::Instantiations)) {
        const auto *function = dyn_cast<FunctionDecl>(instance);
        const SourceLocation point =
            function ? function->getPointOfInstantiation() : cast<VarDecl>(instance)->getPointOfInstantiation();
        earlier.emplace_back(cast<ValueDecl>(instance), point.isValid() ? point : instance->getLocation());
    }
    instantiations.insert(instantiations.begin(), earlier.begin(), earlier.end());
    for (Decl *record : listedInPreamble(sema, Listed::Tables))
        tables.emplace_back(cast<CXXRecordDecl>(record), record->getLocation());
}

bool Lazy::instantiateAll()
{
    if (!std::exchange(resumed, true))
        resumePreamble();
    if (instantiations.empty() && tables.empty())
        return false;
    const llvm::SaveAndRestore scope(sema.TUScope, sema.getCurScope());
    const llvm::SaveAndRestore active(instantiating, true);
    sema.PendingInstantiations.assign(instantiations.begin(), instantiations.end());
    llvm::append_range(sema.VTableUses, tables);
    instantiations.clear();
    tables.clear();
    sema.DefineUsedVTables();
    sema.PerformPendingInstantiations();
    return true;
}

} // namespace tt
