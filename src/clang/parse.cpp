// Runs Clang's parser on one file, and reports its errors and the files that it depends on.
#include "files.h"
#include "lazy.h"
#include "preamble.h"
#include "recovery.h"

#include "traverse_tidy/os.h"

#include <clang/Basic/DiagnosticLex.h>
#include <clang/Basic/DiagnosticSema.h>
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

constexpr size_t MostErrors = 50;
constexpr int MostPasses = 4;

class Errors : public DiagnosticConsumer
{
  public:
    Errors(tt_parse_outcome &outcome, tt_arena *arena, const tt_parse &parse, tt::Recovery &recovery)
        : outcome(outcome), arena(arena), folder(parse.folder), recovery(recovery),
          speculates(parse.preamble.speculative && parse.lazy)
    {
    }

    void HandleDiagnostic(DiagnosticsEngine::Level level, const Diagnostic &diagnostic) override
    {
        recovery.diagnosed(level, diagnostic);
        const unsigned id = diagnostic.getID();
        const bool missing =
            id == diag::err_pp_file_not_found || id == diag::err_pp_file_not_found_angled_include_not_fatal;
        if (level < DiagnosticsEngine::Error || id == diag::fatal_too_many_errors ||
            (outcome.errors.count >= MostErrors && !missing))
            return;
        SmallString<128> text;
        diagnostic.FormatDiagnostic(text);
        tt_parse_error error = {tt_strdup(arena, text.c_str())};
        // Each of these quotes its subject first.
        const std::string subject = text.str().split('\'').second.split('\'').first.str();
        if (missing || id == diag::err_undeclared_var_use || id == diag::err_unknown_typename)
            (missing ? error.missing_header : error.name) = tt_strdup(arena, subject.c_str());
        if (diagnostic.hasSourceManager() && diagnostic.getLocation().isValid())
            locate(error, diagnostic.getSourceManager(), diagnostic.getLocation());
        // Only the preprocessor's errors are surely not the preamble's doing.
        outcome.misfit |= speculates && !outcome.error && id >= diag::DIAG_START_PARSE;
        outcome.error = outcome.error ? outcome.error : error.message;
        TT_PUSH(arena, outcome.errors, error);
    }

  private:
    void locate(tt_parse_error &error, const SourceManager &sources, SourceLocation location)
    {
        const PresumedLoc where = sources.getPresumedLoc(sources.getFileLoc(location), false);
        if (where.isValid() && sources.getFileEntryRefForID(where.getFileID())) {
            error.file = tt_path_real(arena, tt_path_join(arena, folder, where.getFilename()));
            error.position = {where.getLine(), where.getColumn()};
        }
    }

    tt_parse_outcome &outcome;
    tt_arena *arena;
    const char *folder;
    tt::Recovery &recovery;
    bool speculates;
};

// One parse of the file. A tolerant one may ask for another.
struct Pass {
    const tt_parse &parse;
    tt_arena *arena;
    tt::Recovery recovery;
    bool isLast;
    bool again = false;
    tt_parse_outcome *outcome = nullptr;
    tt::WatchedFiles *files = nullptr;
};

void refuse(ASTContext &context, StringRef cause)
{
    DiagnosticsEngine &diagnostics = context.getDiagnostics();
    diagnostics.Report(diagnostics.getCustomDiagID(DiagnosticsEngine::Error, "%0")) << cause;
}

class Consumer : public SemaConsumer
{
  public:
    explicit Consumer(Pass &pass) : pass(pass), parse(pass.parse) {}

    void InitializeSema(Sema &sema) override
    {
        sources = &sema.getSourceManager();
        std::unique_ptr<tt::Speculation> speculation;
        if (parse.preamble.speculative)
            speculation = std::make_unique<tt::Speculation>(sema, parse.preamble.survey, pass.outcome->misfit);
        if (parse.lazy)
            lazy.emplace(sema, speculation.get());
        if (!speculation)
            return;
        pass.recovery.speculate(*speculation, sema);
        sema.PP.addPPCallbacks(std::move(speculation));
    }

    bool shouldSkipFunctionBody(Decl *declaration) override
    {
        if (!lazy || (parse.whole_main_file && sources->isInMainFile(declaration->getLocation())))
            return false;
        return isa<FunctionDecl>(declaration) && lazy->skip(cast<FunctionDecl>(declaration));
    }

    // Only a tolerant parse has a use for what follows an error.
    bool HandleTopLevelDecl(DeclGroupRef /*group*/) override
    {
        if (lazy)
            lazy->holdInstantiations();
        return parse.tolerant || !pass.outcome->error;
    }

    void HandleInterestingDecl(DeclGroupRef /*group*/) override {}

    void HandleTranslationUnit(ASTContext &context) override
    {
        if (pass.outcome->misfit)
            return;
        if (lazy && lazy->isDoubtful())
            refuse(context, "a skipped body needs a plain parse");
        pass.again = pass.recovery.conclude(context) && !pass.isLast;
        if (pass.again || (context.getDiagnostics().hasErrorOccurred() && !parse.tolerant))
            return;
        tt::Deferred &undone = lazy ? static_cast<tt::Deferred &>(*lazy) : pass.recovery;
        tt_front front(context, pass.arena, parse.classifier, undone);
        do {
            parse.parsed(parse.context, &front);
            pass.outcome->dependencies = pass.files->dependencies(*sources);
        } while (parse.reply(parse.context, pass.outcome));
    }

  private:
    Pass &pass;
    const tt_parse &parse;
    const SourceManager *sources = nullptr;
    std::optional<tt::Lazy> lazy;
};

class Action : public ASTFrontendAction
{
  public:
    explicit Action(Pass &pass) : pass(pass) {}

  protected:
    std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &compiler, StringRef /*file*/) override
    {
        compiler.getPreprocessor().setSkipMainFilePreamble(pass.parse.preamble.skipped, true);
        if (pass.parse.tolerant)
            pass.recovery.attach(compiler.getPreprocessor());
        return std::make_unique<Consumer>(pass);
    }

  private:
    Pass &pass;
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

void run(tt_parse_outcome *outcome, Pass &pass)
{
    const tt_parse *parse = &pass.parse;
    tt_arena *arena = pass.arena;
    const auto files = llvm::makeIntrusiveRefCnt<tt::WatchedFiles>(*parse, arena);
    if (const std::error_code error = files->setCurrentWorkingDirectory(parse->folder)) {
        outcome->error = tt_format(arena, "its command's folder '%s': %s", parse->folder, error.message().c_str());
        return;
    }
    Errors errors(*outcome, arena, *parse, pass.recovery);
    const std::unique_ptr<CompilerInstance> compiler = createCompiler(*parse, files, errors);
    if (!compiler) {
        outcome->error = outcome->error ? outcome->error : "Clang cannot use its compile command";
        return;
    }
    configure(*compiler, *parse);
    pass.files = files.get();
    files->forget(); // The driver's search for a compiler installation is in the arguments by now.
    if (parse->preamble.to_make) {
        outcome->survey = tt::makePreamble(*compiler, *parse, arena);
    } else {
        Action action(pass);
        compiler->ExecuteAction(action);
    }
    if (compiler->hasSourceManager() && !outcome->dependencies.count)
        outcome->dependencies = files->dependencies(compiler->getSourceManager());
}

} // namespace

void tt_front_parse(tt_parse_outcome *outcome, tt_arena *arena, const tt_parse *parse)
{
    *outcome = {};
    tt::StandIns standIns;
    for (int count = 1;; count++) {
        Pass pass = {*parse, arena, {*parse, arena, standIns}, count == MostPasses};
        pass.outcome = outcome;
        tt_parse_outcome later = {}; // The errors that count are those without stand-ins.
        run(count == 1 ? outcome : &later, pass);
        if (!pass.again)
            return;
    }
}
