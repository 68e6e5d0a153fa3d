// The clang-tidy module: a check for each rule. The first enabled one analyses the unit and reports for all.
#include "../clang/front.h"
#include "tidy.h"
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

tt_tidy_ledger ledger = {tt_arena_new()}; // NOLINT(bugprone-throwing-static-initialization,cert-err58-cpp): it is C
// clang-tidy later changes to the folder of each compile command.
const char *const startFolder = tt_path_real(ledger.arena, "."); // NOLINT(bugprone-throwing-*,cert-err58-cpp)

// Hands a unit's result to clang-tidy.
class Reporter
{
  public:
    Reporter(ClangTidyContext &tidy, SourceManager &manager, tt_sources &sources, const char *mainFile)
        : tidy(tidy), manager(manager), sources(sources), mainFile(mainFile)
    {
    }

    // An error makes clang-tidy fail, and editors show it only if it lies in the open file.
    void report(const tt_error &error)
    {
        const SourceLocation start = manager.getLocForStartOfFile(manager.getMainFileID());
        tidy.diag("clang-tidy-config", start, "traverse-tidy: %0", DiagnosticIDs::Error)
            << (error.file ? tt_format(sources.arena, "%s: %s", error.file, error.message) : error.message);
    }

    // Every finding is a warning: after an error clang-tidy refuses to fix anything.
    void report(const tt_finding &finding)
    {
        const char *rule = tt_rules[finding.rule].name;
        SmallVector<FixItHint> hints;
        if (finding.fix)
            TT_EACH (edit, finding.fix->edits)
                hints.push_back(FixItHint::CreateReplacement(range(edit->span, copy(edit->span.file)), edit->text));
        say(rule, finding.span, finding.message, DiagnosticIDs::Warning, hints);
        for (const tt_steps &steps : {finding.notes, finding.chain})
            TT_EACH (step, steps)
                say(rule, step->span, step->message, DiagnosticIDs::Note);
    }

  private:
    void say(const char *rule, tt_span span, const char *message, DiagnosticIDs::Level level,
             ArrayRef<FixItHint> hints = {})
    {
        if (!span.file) {
            tidy.diag(rule, "%0", level) << message;
            return;
        }
        const CharSourceRange where =
            range(span, tt_equal(span.file, mainFile) ? manager.getMainFileID() : copy(span.file));
        tidy.diag(rule, where.getBegin(), "%0", level) << message << where << hints;
    }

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
        : ClangTidyCheck(name, context), tidy(*context), rule(tt_rule_find(name.str().c_str())),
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
        if (std::none_of(tt_rules, tt_rules + rule,
                         [&](const tt_rule &other) { return tidy.isCheckEnabled(other.name); }))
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
        for (size_t each = 0; each < TT_RULE_COUNT; each++)
            asked.enabled[each] = tidy.isCheckEnabled(tt_rules[each].name);
        for (const auto &option : options.CheckOptions)
            // NOLINTNEXTLINE(misc-const-correctness): the variable is the macro's
            TT_PUSH(arena, asked.options, tt_tidy_option{option.getKeyData(), option.getValue().Value.c_str()});
        return asked;
    }

    void analyse(ASTContext &ast, tt_sources &sources)
    {
        tt_arena *arena = sources.arena;
        const tt_tidy_request asked = request(arena, ast.getSourceManager());
        const char *file = tt_path_real(arena, asked.file);
        tt_result result = {};
        const tt_tidy_setup setup = tt_tidy_open(&result.errors, &asked, &sources);
        if (setup.project) {
            tt_origins origins = {arena, &setup.project->ownership};
            tt::Deferred nothing;
            tt_front front(ast, arena, {&origins, tt_origin_of}, nothing);
            front.places.overlay(&sources);
            tt_tidy_check(&result, setup.project, &front);
            tt_tidy_arrange_fixes(&result.findings, &ledger, &setup, file);
        }
        Reporter reporter(tidy, ast.getSourceManager(), sources, file);
        TT_EACH (error, result.errors)
            reporter.report(*error);
        TT_EACH (finding, result.findings)
            reporter.report(*finding);
    }

    ClangTidyContext &tidy;
    tt_rule_id rule;
    OptionsView shared;
    SmallVector<std::pair<StringRef, std::string>> values;
};

class Module : public ClangTidyModule
{
  public:
    void addCheckFactories(ClangTidyCheckFactories &factories) override
    {
        for (const tt_rule &rule : tt_rules)
            factories.registerCheck<Check>(rule.name);
    }
};

// NOLINTNEXTLINE(bugprone-throwing-static-initialization,cert-err58-cpp): LLVM has no exceptions
ClangTidyModuleRegistry::Add<Module> registration("traverse-module", "Checks what tp_traverse reaches.");

} // namespace
