// The files as the parser sees them.
#ifndef TRAVERSE_TIDY_CLANG_FILES_H
#define TRAVERSE_TIDY_CLANG_FILES_H

#include "traverse_tidy/front.h"

#include <clang/Basic/SourceManager.h>
#include <llvm/Support/VirtualFileSystem.h>

namespace tt
{

// The disk with the overlays on top. It notes each path that is looked for, also in vain, since a file that appears
// there would change the parse.
class WatchedFiles : public llvm::vfs::ProxyFileSystem
{
  public:
    WatchedFiles(const tt_parse &parse, tt_arena *arena);

    llvm::ErrorOr<llvm::vfs::Status> status(const llvm::Twine &path) override;
    llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>> openFileForRead(const llvm::Twine &path) override;

    void forget() { found.clear(); }
    tt_dependencies dependencies(const clang::SourceManager &sources);

  private:
    // The real path of the overlay that stands for the file, or null.
    const char *overlayAt(const llvm::Twine &path);

    const tt_parse &parse;
    tt_arena *arena;
    llvm::vfs::InMemoryFileSystem overlays;
    llvm::DenseMap<llvm::sys::fs::UniqueID, const char *> saved; // The overlays that have a file on the disk.
    llvm::StringMap<bool> found;
};

} // namespace tt

#endif
