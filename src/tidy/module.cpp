// The clang-tidy module: a check for each rule. The first enabled one analyses the unit and reports for all.
#include "../clang/front.h"
#include "adapter.h"
#include "traverse_tidy/os.h"

#include <clang-tidy/ClangTidyCheck.h>
#include <clang-tidy/ClangTidyModule.h>
#if TT_LLVM_VERSION < 22
#include <clang-tidy/ClangTidyModuleRegistry.h>
#endif

using namespace clang;
using namespace clang::tidy;

namespace
{

// clang-tidy later changes to the folder of each compile command.
const char *const startFolder = tt_path_real(tt_arena_new(), "."); // NOLINT(bugprone-throwing-*,cert-err58-cpp)

// Hands a unit's result to clang-tidy.
class Reporter
{
  public:
    Reporter(ClangTidyContext &tidy, SourceManager &manager, tt_sources &sources, const char *mainFile)
        : tidy(tidy), manager(manager), sources(sources), mainFile(mainFile)
    {
    }

    void report(const tt_tidy_diagnostic &said)
    {
        // An error makes clang-tidy fail, and editors show it only if it lies in the open file.
        if (!said.rule) {
            const SourceLocation start = manager.getLocForStartOfFile(manager.getMainFileID());
            tidy.diag("clang-tidy-config", start, "traverse-tidy: %0", DiagnosticIDs::Error) << said.message;
            return;
        }
        // Every finding is a warning: after an error clang-tidy refuses to fix anything.
        const DiagnosticIDs::Level level = said.note ? DiagnosticIDs::Note : DiagnosticIDs::Warning;
        const tt_span span = said.span;
        if (!span.file) {
            tidy.diag(said.rule, "%0", level) << said.message;
            return;
        }
        SmallVector<FixItHint> hints;
        TT_EACH (edit, said.edits)
            hints.push_back(FixItHint::CreateReplacement(range(edit->span, copy(edit->span.file)), edit->text));
        const CharSourceRange where =
            range(span, tt_equal(span.file, mainFile) ? manager.getMainFileID() : copy(span.file));
        tidy.diag(said.rule, where.getBegin(), "%0", level) << said.message << where << ArrayRef(hints);
    }

  private:
    CharSourceRange range(tt_span span, FileID file) const
    {
        return CharSourceRange::getCharRange(manager.getComposedLoc(file, span.begin),
                                             manager.getComposedLoc(file, span.end));
    }

    // The file again, under its real path and included from nowhere. So it passes the header filter, every unit
    // names it alike, and a fix goes to the target of a symlink.
    FileID copy(const char *path)
    {
        FileID &id = copies[path];
        if (id.isInvalid()) {
            const tt_source *source = tt_sources_get(&sources, path);
            FileManager &files = manager.getFileManager();
            const FileEntryRef shared = files.getVirtualFileRef(path, static_cast<off_t>(source->size), 0);
            const FileEntryRef own = files.getBypassFile(shared).value_or(shared);
            manager.overrideFileContents(own, llvm::MemoryBuffer::getMemBufferCopy({source->text, source->size}, path));
            id = manager.createFileID(own, SourceLocation(), SrcMgr::C_User);
        }
        return id;
    }

    ClangTidyContext &tidy;
    SourceManager &manager;
    tt_sources &sources;
    const char *mainFile;
    llvm::StringMap<FileID> copies;
};

class Check : public ClangTidyCheck
{
  public:
    Check(StringRef name, ClangTidyContext *context)
        : ClangTidyCheck(name, context), tidy(*context), rule(name),
          shared(TT_TIDY_SECTION, context->getOptions().CheckOptions, context)
    {
        // Reading an option here is what makes --verify-config accept it.
        for (const char *const *option = tt_tidy_option_names; *option; option++)
            values.emplace_back(*option, shared.get(*option, ""));
    }

    void storeOptions(ClangTidyOptions::OptionMap &options) override
    {
        for (const auto &[name, value] : values)
            shared.store(options, name, value);
    }

    void registerMatchers(ast_matchers::MatchFinder *finder) override
    {
        size_t first = 0;
        while (tt_tidy_rule(first) && !tidy.isCheckEnabled(tt_tidy_rule(first)))
            first++;
        if (tt_equal(tt_tidy_rule(first), rule.c_str()))
            finder->addMatcher(ast_matchers::translationUnitDecl(), this);
    }

    void check(const ast_matchers::MatchFinder::MatchResult &match) override
    {
        // clang-tidy reports the error and fails; the tree may have holes.
        if (match.Context->getDiagnostics().hasUnrecoverableErrorOccurred())
            return;
        tt_sources sources = {tt_arena_new()};
        analyse(*match.Context, sources);
        tt_arena_free(sources.arena);
    }

  private:
    tt_tidy_request request(tt_arena *arena, const SourceManager &manager) const
    {
        SmallString<256> file(manager.getFilename(manager.getLocForStartOfFile(manager.getMainFileID())));
        manager.getFileManager().makeAbsolutePath(file);
        const ClangTidyOptions &options = tidy.getOptions();
        tt_tidy_request asked = {tt_strdup(arena, file.c_str()), startFolder,
                                 tt_strdup(arena, options.Checks.value_or("").c_str())};
        for (size_t each = 0; tt_tidy_rule(each); each++)
            if (tidy.isCheckEnabled(tt_tidy_rule(each)))
                // NOLINTNEXTLINE(misc-const-correctness): the variable is the macro's
                TT_PUSH(arena, asked.enabled, tt_tidy_rule(each));
        for (const auto &option : options.CheckOptions)
            // NOLINTNEXTLINE(misc-const-correctness): the variable is the macro's
            TT_PUSH(arena, asked.options, tt_tidy_option{option.getKeyData(), option.getValue().Value.c_str()});
        return asked;
    }

    void analyse(ASTContext &ast, tt_sources &sources)
    {
        tt_arena *arena = sources.arena;
        const tt_tidy_request asked = request(arena, ast.getSourceManager());
        tt_tidy_session *session = tt_tidy_begin(&asked, &sources);
        tt::Deferred nothing;
        tt_front front(ast, arena, tt_tidy_classifier(session), nothing);
        front.places.overlay(&sources);
        const tt_tidy_diagnostics diagnostics = tt_tidy_finish(session, &front);
        Reporter reporter(tidy, ast.getSourceManager(), sources, tt_path_real(arena, asked.file));
        TT_EACH (diagnostic, diagnostics)
            reporter.report(*diagnostic);
    }

    ClangTidyContext &tidy;
    std::string rule;
    OptionsView shared;
    SmallVector<std::pair<StringRef, std::string>> values;
};

class Module : public ClangTidyModule
{
  public:
    void addCheckFactories(ClangTidyCheckFactories &factories) override
    {
        for (size_t each = 0; tt_tidy_rule(each); each++)
            factories.registerCheck<Check>(tt_tidy_rule(each));
    }
};

// NOLINTNEXTLINE(bugprone-throwing-static-initialization,cert-err58-cpp): LLVM has no exceptions
ClangTidyModuleRegistry::Add<Module> registration("traverse-module", "Checks what tp_traverse reaches.");

} // namespace
