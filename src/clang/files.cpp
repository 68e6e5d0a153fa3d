// Serves the overlays to the parser, and lists the files that a parse depends on.
#include "files.h"

#include "traverse_tidy/hash.h"
#include "traverse_tidy/os.h"

#include <clang/Basic/FileManager.h>
#include <llvm/Support/Path.h>

using namespace clang;

namespace tt
{

WatchedFiles::WatchedFiles(const tt_parse &parse, tt_arena *arena)
    : ProxyFileSystem(llvm::vfs::createPhysicalFileSystem()), parse(parse), arena(arena)
{
    TT_EACH (each, parse.overlays->overlays) {
        const tt_source *overlay = *each;
        overlays.addFile(overlay->path, 0, llvm::MemoryBuffer::getMemBuffer(StringRef(overlay->text, overlay->size)));
        if (const auto file = ProxyFileSystem::status(overlay->path))
            saved[file->getUniqueID()] = overlay->path;
    }
}

const char *WatchedFiles::overlayAt(const Twine &path)
{
    const std::string name = path.str();
    TT_EACH (each, parse.overlays->overlays)
        if (llvm::sys::path::filename(name) == tt_path_name((*each)->path) &&
            tt_equal(tt_path_real(arena, tt_path_join(arena, parse.folder, name.c_str())), (*each)->path))
            return (*each)->path;
    if (saved.empty())
        return nullptr;
    const auto file = ProxyFileSystem::status(path);
    return file ? saved.lookup(file->getUniqueID()) : nullptr;
}

llvm::ErrorOr<llvm::vfs::Status> WatchedFiles::status(const Twine &path)
{
    const char *overlay = overlayAt(path);
    auto file = overlay ? overlays.status(overlay) : ProxyFileSystem::status(path);
    if (const auto folder = file ? file : overlays.status(path); !file && folder)
        return folder; // It holds only overlays, so nothing on disk matters.
    found[path.str()] |= static_cast<bool>(file);
    return overlay && file ? llvm::vfs::Status::copyWithNewName(*file, path) : file;
}

llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>> WatchedFiles::openFileForRead(const Twine &path)
{
    const char *overlay = overlayAt(path);
    auto file = overlay ? llvm::vfs::File::getWithPath(overlays.openFileForRead(overlay), path)
                        : ProxyFileSystem::openFileForRead(path);
    found[path.str()] |= static_cast<bool>(file);
    return file;
}

tt_dependencies WatchedFiles::dependencies(const SourceManager &sources)
{
    llvm::DenseMap<const FileEntry *, StringRef> texts;
    for (auto each = sources.fileinfo_begin(); each != sources.fileinfo_end(); ++each)
        if (const auto text = each->second->getBufferDataIfLoaded())
            texts[&each->first.getFileEntry()] = *text;
    tt_dependencies list = {};
    const llvm::StringMap<bool> probes = found; // The look-ups below may add to it.
    for (const auto &probe : probes) {
        const char *path = tt_strndup(arena, probe.getKeyData(), probe.getKeyLength());
        // A preamble has a list of its own.
        if (tt_starts_with(path, "/proc/") || tt_equal(tt_path_name(path), TT_PREAMBLE_SOURCE))
            continue;
        tt_dependency dependency = {tt_path_join(arena, parse.folder, path),
                                    probe.second ? TT_DEPENDS_ON_PRESENCE : TT_DEPENDS_ON_ABSENCE, 0};
        const auto entry = probe.second ? sources.getFileManager().getOptionalFileRef(path) : std::nullopt;
        if (const auto text = texts.find(entry ? &entry->getFileEntry() : nullptr); text != texts.end())
            dependency = {dependency.path, TT_DEPENDS_ON_CONTENT, tt_hash(text->second.begin(), text->second.size())};
        TT_PUSH(arena, list, dependency);
    }
    return list;
}

} // namespace tt
