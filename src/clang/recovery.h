// Lets a parse go on after errors, and knows which code was understood in spite of them.
#ifndef TRAVERSE_TIDY_CLANG_RECOVERY_H
#define TRAVERSE_TIDY_CLANG_RECOVERY_H

#include "front.h"
#include "speculation.h"

#include <clang/Lex/Preprocessor.h>

#include <set>

namespace tt
{

// By its number in the preprocessor's output, each token that is replaced, and the kind of its stand-in.
using StandIns = llvm::DenseMap<size_t, clang::tok::TokenKind>;

// The places where the code may not mean what Clang made of it, as positions in files.
class Faults
{
  public:
    void add(const clang::SourceManager &sources, clang::SourceLocation location);
    bool any(const clang::SourceManager &sources, clang::SourceRange range) const;

  private:
    std::set<clang::SourceLocation::UIntTy> places;
};

class Recovery : public Deferred
{
  public:
    Recovery(const tt_parse &parse, tt_arena *arena, StandIns &standIns)
        : parse(parse), arena(arena), standIns(standIns)
    {
    }

    void attach(clang::Preprocessor &attached);
    void diagnosed(clang::DiagnosticsEngine::Level level, const clang::Diagnostic &diagnostic);
    // After the parse. True when it has added stand-ins, with which another parse would understand more.
    bool conclude(clang::ASTContext &context);

    // Before the parse: it starts from a speculative preamble.
    void speculate(Speculation &checker, clang::Sema &with)
    {
        speculation = &checker;
        sema = &with;
    }

    llvm::ArrayRef<clang::Decl *> precompiled() override;
    bool isPartial() const override { return !errors.empty(); }
    bool isFaulty(const clang::Decl *declaration) const override;
    bool registersRoot(const clang::FunctionDecl *function) const override;
    void listUnread(llvm::function_ref<void(const llvm::Twine &)> add) const override;

  private:
    class Directives;
    struct Seen {
        clang::SourceLocation location;
        clang::tok::TokenKind kind;
        const clang::IdentifierInfo *name;
    };

    void watch(clang::Token &token);
    bool registers(const clang::IdentifierInfo *name) const;
    bool isFaulty(const clang::Stmt *body) const;
    void survey(const clang::DeclContext *scope);
    bool isUnreliable(const clang::NamedDecl *declaration) const;
    const clang::FunctionDecl *functionBefore(clang::SourceLocation location) const;
    void addStandIn(size_t index, unsigned error);
    bool isInFunction(clang::SourceLocation location) const;
    void judge(size_t index);
    void noteValidity(const clang::Decl *declaration);
    // `isSettled` says that this parse has led to no other stand-in.
    void mendInitializers(bool isSettled);
    size_t mendInitializer(size_t open, bool isSettled);
    bool isBeyondRepair(size_t begin, size_t end, bool isSettled) const;
    void replaceByZero(size_t begin, size_t end);

    const tt_parse &parse;
    tt_arena *arena;
    StandIns &standIns;
    clang::Preprocessor *preprocessor = nullptr;
    Directives *directives = nullptr; // The preprocessor owns it.
    Speculation *speculation = nullptr;
    clang::Sema *sema = nullptr;
    bool missesHeader = false;
    std::vector<Seen> tokens;
    llvm::DenseMap<clang::SourceLocation, unsigned> errors; // The first at each place.
    Faults faults, registrations;
    llvm::DenseSet<const clang::IdentifierInfo *> unreliable, unreliableFields, invalidVariables;
    llvm::DenseMap<const clang::IdentifierInfo *, bool> functionNames; // Whether one of that name is valid.
    std::map<clang::SourceLocation::UIntTy, const clang::FunctionDecl *> functions; // By where they start.
};

} // namespace tt

#endif
