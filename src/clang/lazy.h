// Puts off most of a parse: the bodies of C functions, and the instantiation of C++ templates.
#ifndef TRAVERSE_TIDY_CLANG_LAZY_H
#define TRAVERSE_TIDY_CLANG_LAZY_H

#include "front.h"
#include "speculation.h"

#include <clang/Sema/Sema.h>

namespace tt
{

class Lazy : public Deferred
{
  public:
    // `speculation`, which may be null, is shown the tokens that the parser gets.
    Lazy(clang::Sema &sema, Speculation *speculation);

    // While parsing: keeps the tokens of the body that starts here. False if it must be parsed now.
    bool skip(const clang::FunctionDecl *function);
    // Whether a skipped body has unmatched brackets, or is one that Clang may not survive.
    bool isDoubtful() const { return doubtful || depth; }
    // While parsing, between declarations: takes Sema's list of what to instantiate at the end.
    void holdInstantiations();

    llvm::ArrayRef<clang::Token> tokens(const clang::FunctionDecl *function) override;
    clang::QualType typeNamed(const clang::IdentifierInfo *name) override;
    void complete(const clang::FunctionDecl *function) override;
    llvm::ArrayRef<clang::Decl *> precompiled() override;
    bool instantiateAll() override;

  private:
    void watch(const clang::Token &token);
    void resumePreamble();

    clang::Sema &sema;
    Speculation *speculation;
    clang::Token last = {};
    unsigned depth = 0; // Of braces in the body that is being recorded.
    int brackets = 0;
    unsigned branches = 0;
    bool doubtful = false;
    bool instantiating = false;
    bool resumed = false; // What the preamble left to instantiate has been taken over.
    const clang::FunctionDecl *recording = nullptr;
    std::vector<clang::Token> recorded;
    llvm::DenseMap<const clang::FunctionDecl *, std::pair<size_t, size_t>> bodies; // Ranges of `recorded`.
    llvm::DenseMap<const clang::IdentifierInfo *, clang::QualType> types;
    std::vector<clang::Sema::PendingImplicitInstantiation> instantiations;
    std::vector<clang::Sema::VTableUse> tables;
};

} // namespace tt

#endif
