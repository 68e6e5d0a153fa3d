// Runs Clang's parser on one file, and reports its first error and the files that it depends on.
#include "files.h"
#include "lazy.h"
#include "preamble.h"

#include "traverse_tidy/os.h"

#include <clang/Basic/DiagnosticLex.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Frontend/Utils.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Sema/SemaConsumer.h>
#include <llvm/Config/llvm-config.h>
#if LLVM_VERSION_MAJOR >= 22
#include <clang/Driver/CreateInvocationFromArgs.h>
#endif

using namespace clang;

namespace
{

class FirstError : public DiagnosticConsumer
{
  public:
    FirstError(tt_parse_outcome &outcome, tt_arena *arena, const char *folder)
        : outcome(outcome), arena(arena), folder(folder)
    {
    }

    void HandleDiagnostic(DiagnosticsEngine::Level level, const Diagnostic &diagnostic) override
    {
        if (level < DiagnosticsEngine::Error || outcome.error)
            return;
        SmallString<128> text;
        diagnostic.FormatDiagnostic(text);
        outcome.error = tt_strdup(arena, text.c_str());
        outcome.certain = diagnostic.getID() == diag::err_pp_hash_error;
        if (diagnostic.getID() == diag::err_pp_file_not_found ||
            diagnostic.getID() == diag::err_pp_file_not_found_angled_include_not_fatal)
            outcome.missing_header = tt_strdup(arena, headerOf(diagnostic).c_str());
        if (!diagnostic.hasSourceManager() || diagnostic.getLocation().isInvalid())
            return;
        const SourceManager &sources = diagnostic.getSourceManager();
        const PresumedLoc where = sources.getPresumedLoc(sources.getFileLoc(diagnostic.getLocation()), false);
        if (where.isValid() && sources.getFileEntryRefForID(where.getFileID())) {
            outcome.error_file = tt_path_real(arena, tt_path_join(arena, folder, where.getFilename()));
            outcome.error_position = {where.getLine(), where.getColumn()};
        }
    }

  private:
    static std::string headerOf(const Diagnostic &diagnostic)
    {
        return diagnostic.getArgKind(0) == DiagnosticsEngine::ak_std_string ? diagnostic.getArgStdStr(0) : "";
    }

    tt_parse_outcome &outcome;
    tt_arena *arena;
    const char *folder;
};

void refuse(ASTContext &context, StringRef cause)
{
    DiagnosticsEngine &diagnostics = context.getDiagnostics();
    diagnostics.Report(diagnostics.getCustomDiagID(DiagnosticsEngine::Error, "%0")) << cause;
}

class Consumer : public SemaConsumer
{
  public:
    Consumer(const tt_parse &parse, tt_arena *arena) : parse(parse), arena(arena) {}

    void InitializeSema(Sema &sema) override
    {
        sources = &sema.getSourceManager();
        if (parse.lazy)
            lazy.emplace(sema);
    }

    bool shouldSkipFunctionBody(Decl *declaration) override
    {
        if (!lazy || (parse.whole_main_file && sources->isInMainFile(declaration->getLocation())))
            return false;
        return isa<FunctionDecl>(declaration) && lazy->skip(cast<FunctionDecl>(declaration));
    }

    bool HandleTopLevelDecl(DeclGroupRef /*group*/) override
    {
        if (lazy)
            lazy->holdInstantiations();
        return true;
    }

    void HandleInterestingDecl(DeclGroupRef /*group*/) override {}

    void HandleTranslationUnit(ASTContext &context) override
    {
        if (lazy && lazy->isDoubtful())
            refuse(context, "a skipped body needs a plain parse");
        if (context.getDiagnostics().hasErrorOccurred())
            return;
        tt::Deferred nothing;
        tt_front front(context, arena, parse.classifier, lazy ? *lazy : nothing);
        parse.parsed(parse.context, &front);
    }

  private:
    const tt_parse &parse;
    tt_arena *arena;
    const SourceManager *sources = nullptr;
    std::optional<tt::Lazy> lazy;
};

class Action : public ASTFrontendAction
{
  public:
    Action(const tt_parse &parse, tt_arena *arena) : parse(parse), arena(arena) {}

  protected:
    std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &compiler, StringRef /*file*/) override
    {
        compiler.getPreprocessor().setSkipMainFilePreamble(parse.preamble.skipped, true);
        return std::make_unique<Consumer>(parse, arena);
    }

  private:
    const tt_parse &parse;
    tt_arena *arena;
};

std::unique_ptr<CompilerInstance>
createCompiler(const tt_parse &parse, const IntrusiveRefCntPtr<tt::WatchedFiles> &files, DiagnosticConsumer &errors)
{
    CreateInvocationOptions options;
    options.VFS = files;
#if LLVM_VERSION_MAJOR >= 21
    DiagnosticOptions quiet;
    options.Diags = CompilerInstance::createDiagnostics(*files, quiet, &errors, false);
#elif LLVM_VERSION_MAJOR == 20
    options.Diags = CompilerInstance::createDiagnostics(*files, new DiagnosticOptions, &errors, false);
#else
    options.Diags = CompilerInstance::createDiagnostics(new DiagnosticOptions, &errors, false);
#endif
    const std::shared_ptr<CompilerInvocation> invocation =
        createInvocation(ArrayRef(parse.arguments.items, parse.arguments.count), options);
    if (!invocation || options.Diags->hasErrorOccurred())
        return nullptr;
#if LLVM_VERSION_MAJOR >= 21
    auto compiler = std::make_unique<CompilerInstance>(invocation);
#else
    auto compiler = std::make_unique<CompilerInstance>();
    compiler->setInvocation(invocation);
#endif
#if LLVM_VERSION_MAJOR >= 22
    compiler->setVirtualFileSystem(files);
    compiler->createDiagnostics(&errors, false);
    compiler->createFileManager();
#elif LLVM_VERSION_MAJOR >= 20
    compiler->createDiagnostics(*files, &errors, false);
    compiler->createFileManager(files);
#else
    compiler->createDiagnostics(&errors, false);
    compiler->createFileManager(files);
#endif
    return compiler;
}

void configure(CompilerInstance &compiler, const tt_parse &parse)
{
    compiler.getDiagnosticOpts().ShowCarets = false; // Else "1 error generated" is printed.
    compiler.getFrontendOpts().DisableFree = false;
    compiler.getFrontendOpts().SkipFunctionBodies = parse.lazy && !compiler.getLangOpts().CPlusPlus;
    if (parse.preamble.path && !parse.preamble.to_make)
        tt::usePreamble(compiler, parse.preamble.path);
}

} // namespace

void tt_front_parse(tt_parse_outcome *outcome, tt_arena *arena, const tt_parse *parse)
{
    *outcome = {};
    const auto files = llvm::makeIntrusiveRefCnt<tt::WatchedFiles>(*parse, arena);
    if (const std::error_code error = files->setCurrentWorkingDirectory(parse->folder)) {
        outcome->error = tt_format(arena, "its command's folder '%s': %s", parse->folder, error.message().c_str());
        return;
    }
    FirstError errors(*outcome, arena, parse->folder);
    const std::unique_ptr<CompilerInstance> compiler = createCompiler(*parse, files, errors);
    if (!compiler) {
        outcome->error = outcome->error ? outcome->error : "Clang cannot use its compile command";
        return;
    }
    configure(*compiler, *parse);
    files->forget(); // The driver's search for a compiler installation is in the arguments by now.
    if (parse->preamble.to_make) {
        tt::makePreamble(*compiler, *parse, arena);
    } else {
        Action action(*parse, arena);
        compiler->ExecuteAction(action);
    }
    outcome->certain &= !parse->preamble.path;
    if (compiler->hasSourceManager())
        outcome->dependencies = files->dependencies(compiler->getSourceManager());
}
