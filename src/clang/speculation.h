// Lets a file use a preamble that has included more than the file's first directives do.
#ifndef TRAVERSE_TIDY_CLANG_SPECULATION_H
#define TRAVERSE_TIDY_CLANG_SPECULATION_H

#include "traverse_tidy/front.h"

#include <clang/Lex/PPCallbacks.h>
#include <clang/Sema/Sema.h>

namespace tt
{

// Watches the making of such a preamble, and describes it for its users.
class Survey : public clang::PPCallbacks
{
  public:
    // The speculative includes start at that offset of the main file.
    Survey(const clang::SourceManager &sources, unsigned start) : sources(sources), start(start) {}

    void LexedFileChanged(clang::FileID file, LexedFileChangeReason reason, clang::SrcMgr::CharacteristicKind kind,
                          clang::FileID previous, clang::SourceLocation location) override;
    void FileSkipped(const clang::FileEntryRef &file, const clang::Token &name,
                     clang::SrcMgr::CharacteristicKind kind) override;
    tt_bytes describe(clang::Sema &sema, tt_arena *arena);

  private:
    void include(clang::SourceLocation directive, clang::FileEntryRef file);
    uint32_t headerAt(clang::SourceLocation location) const;

    const clang::SourceManager &sources;
    unsigned start;
    uint32_t first = 0;
    llvm::DenseMap<const clang::FileEntry *, uint32_t> numbers;
    std::vector<uint64_t> identities = {0}, inclusions;
};

// Watches a user's parse. It fails if the parse could tell that the headers were read early, or without being asked
// for.
class Speculation : public clang::PPCallbacks
{
  public:
    Speculation(clang::Sema &sema, tt_bytes survey, bool &failed);

    // The parser gets this token next. After a failure it becomes the end of the file.
    void watch(clang::Token &token);

    void LexedFileChanged(clang::FileID file, LexedFileChangeReason reason, clang::SrcMgr::CharacteristicKind kind,
                          clang::FileID previous, clang::SourceLocation location) override;
    void FileSkipped(const clang::FileEntryRef &file, const clang::Token &name,
                     clang::SrcMgr::CharacteristicKind kind) override;
    void MacroDefined(const clang::Token &macro, const clang::MacroDirective *directive) override;
    void MacroUndefined(const clang::Token &macro, const clang::MacroDefinition & /*definition*/,
                        const clang::MacroDirective * /*directive*/) override
    {
        change(macro);
    }
    void MacroExpands(const clang::Token &macro, const clang::MacroDefinition & /*definition*/,
                      clang::SourceRange /*range*/, const clang::MacroArgs * /*arguments*/) override
    {
        name(macro.getIdentifierInfo());
    }
    void Defined(const clang::Token &macro, const clang::MacroDefinition & /*definition*/,
                 clang::SourceRange /*range*/) override
    {
        name(macro.getIdentifierInfo());
    }
#define TT_TESTS_MACRO(directive)                                                 \
    void directive(clang::SourceLocation /*location*/, const clang::Token &macro, \
                   const clang::MacroDefinition & /*definition*/) override        \
    {                                                                             \
        name(macro.getIdentifierInfo());                                          \
    }
    TT_TESTS_MACRO(Ifdef)
    TT_TESTS_MACRO(Ifndef)
    TT_TESTS_MACRO(Elifdef)
    TT_TESTS_MACRO(Elifndef)
    using PPCallbacks::Elifdef;
    using PPCallbacks::Elifndef;

  private:
    enum class State : unsigned char { Unreached, Reached, Hidden };

    bool isPrecompiledMacro(const clang::IdentifierInfo *identifier) const;
    void name(clang::IdentifierInfo *identifier);
    void include(clang::FileEntryRef file);
    void reach(uint32_t header);
    void change(const clang::Token &macro);
    void fail();

    clang::Sema &sema;
    clang::Preprocessor &preprocessor;
    bool &failed;
    std::vector<uint64_t> words;
    llvm::ArrayRef<uint64_t> identities, inclusions, names;
    uint32_t first;
    std::vector<State> states;
    int depth = 0;        // Of braces.
    bool changed = false; // A macro that the preamble mentions.
    llvm::DenseSet<const clang::IdentifierInfo *> met;
};

} // namespace tt

#endif
