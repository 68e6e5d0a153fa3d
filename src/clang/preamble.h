// Precompiles the start of a file, and lets a parse go on from there.
#ifndef TRAVERSE_TIDY_CLANG_PREAMBLE_H
#define TRAVERSE_TIDY_CLANG_PREAMBLE_H

#include "traverse_tidy/front.h"

#include <clang/Frontend/CompilerInstance.h>

namespace tt
{

// Returns the survey of a speculative one.
tt_bytes makePreamble(clang::CompilerInstance &compiler, const tt_parse &parse, tt_arena *arena);
void usePreamble(clang::CompilerInstance &compiler, const char *path);

// What a preamble lists, so that nothing else of it has to be loaded.
enum class Listed : unsigned char {
    ProjectDeclarations, // Those at file scope.
    Instantiations,      // What a compiler would instantiate at the end.
    Tables,              // The classes whose virtual tables are used.
};
// Empty without a preamble.
llvm::ArrayRef<clang::Decl *> listedInPreamble(clang::Sema &sema, Listed what);

} // namespace tt

#endif
