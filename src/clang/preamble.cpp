// A preamble is a precompiled header. Each of its lists is stored as the body of a function that no program can name,
// since Clang loads a body only when it is asked for.
#include "preamble.h"

#include "front.h"
#include "speculation.h"

#include <clang/Frontend/FrontendActions.h>
#include <clang/Frontend/MultiplexConsumer.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <clang/Sema/Sema.h>
#include <clang/Sema/SemaConsumer.h>

using namespace clang;

namespace
{

IdentifierInfo *nameOf(ASTContext &context, tt::Listed what)
{
    return &context.Idents.get("traverse-tidy list " + std::to_string(static_cast<int>(what)));
}

// Runs before the preamble is written.
class Lister : public SemaConsumer
{
  public:
    Lister(const tt_parse &parse, tt_arena *arena, tt_bytes &described)
        : parse(parse), arena(arena), described(described)
    {
    }

    void InitializeSema(Sema &initialized) override
    {
        sema = &initialized;
        if (!parse.preamble.speculative)
            return;
        auto callbacks = std::make_unique<tt::Survey>(sema->getSourceManager(), parse.preamble.skipped);
        survey = callbacks.get();
        sema->PP.addPPCallbacks(std::move(callbacks));
    }

    void HandleTranslationUnit(ASTContext &context) override
    {
        if (survey)
            described = survey->describe(*sema, arena);
        tt_unit unit = {};
        tt::Places places(context, arena, &unit, parse.classifier);
        // NOLINTNEXTLINE(misc-const-correctness): the list holds mutable declarations
        for (Decl *declaration : context.getTranslationUnitDecl()->decls())
            if (places.origin(declaration->getLocation()) == TT_FROM_PROJECT)
                list.push_back(declaration);
        store(context, tt::Listed::ProjectDeclarations);
        llvm::append_range(list, llvm::make_first_range(sema->PendingInstantiations));
        store(context, tt::Listed::Instantiations);
        llvm::append_range(list, llvm::make_first_range(sema->VTableUses));
        store(context, tt::Listed::Tables);
        // Else each user would load these and work through them at its end.
        sema->PendingInstantiations.clear();
        sema->VTableUses.clear();
        sema->UndefinedButUsed.clear();
    }

  private:
    void store(ASTContext &context, tt::Listed what)
    {
        if (list.empty())
            return;
        TranslationUnitDecl *file = context.getTranslationUnitDecl();
        auto *holder = FunctionDecl::Create(context, file, {}, {}, nameOf(context, what),
                                            context.getFunctionType(context.VoidTy, {}, {}), nullptr, SC_Static);
        holder->setImplicit();
        holder->setBody(new (context) DeclStmt(DeclGroupRef::Create(context, list.data(), list.size()), {}, {}));
        file->addDecl(holder);
        sema->IdResolver.AddDecl(holder);
        list.clear();
    }

    const tt_parse &parse;
    tt_arena *arena;
    tt_bytes &described;
    tt::Survey *survey = nullptr;
    Sema *sema = nullptr;
    std::vector<Decl *> list;
};

class PreambleAction : public GeneratePCHAction
{
  public:
    PreambleAction(const tt_parse &parse, tt_arena *arena) : parse(parse), arena(arena) {}

    tt_bytes survey() const { return described; }

  protected:
    std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &compiler, StringRef file) override
    {
        std::vector<std::unique_ptr<ASTConsumer>> consumers;
        consumers.push_back(std::make_unique<Lister>(parse, arena, described));
        consumers.push_back(GeneratePCHAction::CreateASTConsumer(compiler, file));
        return consumers.back() ? std::make_unique<MultiplexConsumer>(std::move(consumers)) : nullptr;
    }

    bool shouldEraseOutputFiles() override { return false; }

  private:
    const tt_parse &parse;
    tt_arena *arena;
    tt_bytes described = {};
};

} // namespace

namespace tt
{

tt_bytes makePreamble(CompilerInstance &compiler, const tt_parse &parse, tt_arena *arena)
{
    compiler.getFrontendOpts().OutputFile = parse.preamble.path;
    compiler.getFrontendOpts().UseTemporary = false;
    compiler.getFrontendOpts().IncludeTimestamps = false; // Else `#pragma once` forgets a header that was touched.
    compiler.getLangOpts().PCHInstantiateTemplates = false;
    PreambleAction action(parse, arena);
    compiler.ExecuteAction(action);
    return action.survey();
}

void usePreamble(CompilerInstance &compiler, const char *path)
{
    PreprocessorOptions &options = compiler.getPreprocessorOpts();
    options.ImplicitPCHInclude = path;
    options.DisablePCHOrModuleValidation = DisableValidationForModuleKind::PCH;
    // The preamble has read the command line, and may have undone some of it.
    options.UsePredefines = false;
    options.Macros.clear();
    options.Includes.clear();
    options.MacroIncludes.clear();
}

ArrayRef<Decl *> listedInPreamble(Sema &sema, Listed what)
{
    for (const NamedDecl *holder : sema.IdResolver.decls(nameOf(sema.Context, what))) {
        auto *list = cast<DeclStmt>(holder->getBody());
        return {list->decl_begin(), list->decl_end()};
    }
    return {};
}

} // namespace tt
