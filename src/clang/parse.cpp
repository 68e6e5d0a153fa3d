// Runs Clang's parser on one file, and reports its first error and the files that it depends on.
#include "lazy.h"

#include "traverse_tidy/os.h"

#include <clang/Basic/DiagnosticLex.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendActions.h>
#include <clang/Frontend/MultiplexConsumer.h>
#include <clang/Frontend/Utils.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <clang/Sema/SemaConsumer.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/Support/VirtualFileSystem.h>
#if LLVM_VERSION_MAJOR >= 22
#include <clang/Driver/CreateInvocationFromArgs.h>
#endif

using namespace clang;

namespace
{

// Notes each path that was looked for in vain, since a file that appears there would change the parse.
class WatchedFiles : public llvm::vfs::ProxyFileSystem
{
  public:
    using ProxyFileSystem::ProxyFileSystem;

    llvm::ErrorOr<llvm::vfs::Status> status(const Twine &path) override
    {
        return noted(path, ProxyFileSystem::status(path));
    }

    llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>> openFileForRead(const Twine &path) override
    {
        return noted(path, ProxyFileSystem::openFileForRead(path));
    }

    llvm::StringMap<bool> found;

  private:
    template <class Result> Result noted(const Twine &path, Result result)
    {
        found[path.str()] |= static_cast<bool>(result);
        return result;
    }
};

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
    std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance & /*compiler*/, StringRef /*file*/) override
    {
        return std::make_unique<Consumer>(parse, arena);
    }

  private:
    const tt_parse &parse;
    tt_arena *arena;
};

// Runs before the preamble is written.
class PreambleGuard : public SemaConsumer
{
  public:
    PreambleGuard(const tt_parse &parse, tt_arena *arena) : parse(parse), arena(arena) {}

    void InitializeSema(Sema &initialized) override { sema = &initialized; }

    void HandleTranslationUnit(ASTContext &context) override
    {
        // Else each user would instantiate them at its end; it instantiates what it reaches.
        sema->PendingInstantiations.clear();
        sema->VTableUses.clear();
        tt_unit unit = {};
        tt::Places places(context, arena, &unit, parse.classifier);
        if (llvm::any_of(context.getTranslationUnitDecl()->decls(),
                         [&](const Decl *each) { return places.origin(each->getLocation()) == TT_FROM_PROJECT; }))
            refuse(context, "the preamble holds code of the project");
    }

  private:
    const tt_parse &parse;
    tt_arena *arena;
    Sema *sema = nullptr;
};

class PreambleAction : public GeneratePCHAction
{
  public:
    PreambleAction(const tt_parse &parse, tt_arena *arena) : parse(parse), arena(arena) {}

  protected:
    std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &compiler, StringRef file) override
    {
        std::vector<std::unique_ptr<ASTConsumer>> consumers;
        consumers.push_back(std::make_unique<PreambleGuard>(parse, arena));
        consumers.push_back(GeneratePCHAction::CreateASTConsumer(compiler, file));
        return consumers.back() ? std::make_unique<MultiplexConsumer>(std::move(consumers)) : nullptr;
    }

    bool shouldEraseOutputFiles() override { return false; }

  private:
    const tt_parse &parse;
    tt_arena *arena;
};

std::unique_ptr<CompilerInstance> createCompiler(const tt_parse &parse, const IntrusiveRefCntPtr<WatchedFiles> &files,
                                                 DiagnosticConsumer &errors)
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
    PreprocessorOptions &preprocessor = compiler.getPreprocessorOpts();
    if (parse.makes_preamble) {
        compiler.getFrontendOpts().OutputFile = parse.preamble;
        compiler.getFrontendOpts().UseTemporary = false;
        compiler.getLangOpts().PCHInstantiateTemplates = false;
    } else if (parse.preamble) {
        preprocessor.ImplicitPCHInclude = parse.preamble;
        preprocessor.DisablePCHOrModuleValidation = DisableValidationForModuleKind::PCH;
    }
    TT_EACH (overlay, parse.overlays->overlays) {
        const StringRef text((*overlay)->text, (*overlay)->size);
        preprocessor.addRemappedFile((*overlay)->path,
                                     llvm::MemoryBuffer::getMemBuffer(text, (*overlay)->path).release());
    }
}

void listDependencies(tt_parse_outcome &outcome, tt_arena *arena, const tt_parse &parse, CompilerInstance &compiler,
                      WatchedFiles &files)
{
    llvm::DenseMap<const FileEntry *, StringRef> texts;
    const SourceManager &sources = compiler.getSourceManager();
    for (auto each = sources.fileinfo_begin(); each != sources.fileinfo_end(); ++each)
        if (const auto text = each->second->getBufferDataIfLoaded())
            texts[&each->first.getFileEntry()] = *text;
    const llvm::StringMap<bool> probes = std::move(files.found); // The look-ups below add to it.
    for (const auto &probe : probes) {
        const char *path = tt_strndup(arena, probe.getKeyData(), probe.getKeyLength());
        if (tt_starts_with(path, "/proc/")) // The preamble, whose own list the caller has.
            continue;
        tt_dependency dependency = {tt_path_join(arena, parse.folder, path),
                                    probe.second ? TT_DEPENDS_ON_PRESENCE : TT_DEPENDS_ON_ABSENCE, 0};
        const auto entry = probe.second ? compiler.getFileManager().getOptionalFileRef(path) : std::nullopt;
        if (const auto text = texts.find(entry ? &entry->getFileEntry() : nullptr); text != texts.end())
            dependency = {dependency.path, TT_DEPENDS_ON_CONTENT, tt_hash(text->second.begin(), text->second.size())};
        TT_PUSH(arena, outcome.dependencies, dependency);
    }
}

} // namespace

void tt_front_parse(tt_parse_outcome *outcome, tt_arena *arena, const tt_parse *parse)
{
    *outcome = {};
    const auto files = llvm::makeIntrusiveRefCnt<WatchedFiles>(llvm::vfs::createPhysicalFileSystem());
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
    files->found.clear(); // The driver's search for a compiler installation is in the arguments by now.
    if (parse->makes_preamble) {
        PreambleAction action(*parse, arena);
        compiler->ExecuteAction(action);
    } else {
        Action action(*parse, arena);
        compiler->ExecuteAction(action);
    }
    outcome->certain &= !parse->preamble;
    if (compiler->hasSourceManager())
        listDependencies(*outcome, arena, *parse, *compiler, *files);
}
