// Clang's locations as files, byte offsets and macro expansions.
#include "front.h"

#include "traverse_tidy/hash.h"
#include "traverse_tidy/os.h"

#include <clang/Basic/FileManager.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Lexer.h>
#include <llvm/Support/FileSystem.h>

using namespace clang;

namespace tt
{

const char *Places::intern(StringRef text)
{
    auto found = strings.find(text);
    if (found != strings.end())
        return found->data();
    const char *copy = tt_strndup(arena, text.begin(), text.size());
    strings.insert(StringRef(copy, text.size()));
    return copy;
}

// Hundreds of headers lie in a few folders, and resolving a path costs a system call for each of its parts.
const char *Places::realPath(const char *absolute)
{
    if (llvm::sys::fs::is_symlink_file(absolute))
        return tt_path_real(arena, absolute);
    const char *parent = tt_path_parent(arena, absolute);
    const char *&folder = folders[parent];
    if (!folder)
        folder = tt_path_real(arena, parent);
    return tt_path_join(arena, folder, tt_path_name(absolute));
}

Places::File Places::file(FileEntryRef entry)
{
    File &known = entries[&entry.getFileEntry()];
    if (!known.path) {
        SmallString<256> name(entry.getName());
        sources.getFileManager().makeAbsolutePath(name);
        known.path = realPath(name.c_str());
        known.origin = classifier.origin(classifier.context, known.path);
    }
    return known;
}

Places::File Places::file(FileID id)
{
    if (id.isInvalid())
        return {};
    auto [found, added] = files.try_emplace(id);
    if (added)
        if (auto entry = sources.getFileEntryRefForID(id))
            found->second = file(*entry);
    return found->second;
}

tt_origin Places::origin(SourceLocation location)
{
    return file(sources.getFileID(sources.getExpansionLoc(location))).origin;
}

void Places::listFiles()
{
    for (auto each = sources.fileinfo_begin(); each != sources.fileinfo_end(); ++each) {
        auto text = each->second->getBufferDataIfLoaded();
        if (text && file(each->first).origin == TT_FROM_PROJECT)
            TT_PUSH(arena, unit->files, tt_file{file(each->first).path, tt_hash(text->begin(), text->size())});
    }
}

void Places::overlay(tt_sources *texts)
{
    for (auto each = sources.fileinfo_begin(); each != sources.fileinfo_end(); ++each) {
        auto text = each->second->getBufferDataIfLoaded();
        if (text && file(each->first).origin == TT_FROM_PROJECT)
            tt_sources_overlay(texts, file(each->first).path, text->begin(), text->size());
    }
}

tt_span Places::token(SourceLocation location)
{
    auto [id, offset] = sources.getDecomposedLoc(location);
    const char *name = path(id);
    if (!name)
        return {};
    return {name, offset, offset + Lexer::MeasureTokenLength(location, sources, context.getLangOpts())};
}

// Follows a token out of macros' arguments and out of pasting, to a file or to the expansion of a #define.
SourceLocation Places::written(SourceLocation location, bool &pasted) const
{
    while (location.isMacroID()) {
        const SourceLocation spelling = sources.getImmediateSpellingLoc(location);
        if (sources.isMacroArgExpansion(location)) {
            location = spelling;
        } else if (spelling.isMacroID() || sources.isWrittenInScratchSpace(spelling)) {
            pasted = true;
            location = sources.getImmediateExpansionRange(location).getBegin();
        } else {
            break;
        }
    }
    return location;
}

StringRef Places::nameOfExpansion(SourceLocation location) const
{
    const SourceLocation name = sources.getSpellingLoc(sources.getImmediateExpansionRange(location).getBegin());
    return {sources.getCharacterData(name), Lexer::MeasureTokenLength(name, sources, context.getLangOpts())};
}

// Enclosing expansions are added first.
tt_macro *Places::expansion(SourceLocation location)
{
    struct Link {
        SourceLocation inside, name;
        bool pasted;
    };
    SmallVector<Link> missing;
    tt_macro *outer = nullptr;
    while (location.isMacroID() && !(outer = expansions.lookup(sources.getFileID(location)))) {
        bool pasted = false;
        const SourceLocation name = written(sources.getImmediateExpansionRange(location).getBegin(), pasted);
        missing.push_back({location, name, pasted});
        location = name;
    }
    for (const Link &link : llvm::reverse(missing)) {
        const FileID id = sources.getFileID(link.inside);
        auto [definedIn, offset] = sources.getDecomposedLoc(sources.getSLocEntry(id).getExpansion().getSpellingLoc());
        auto *macro = TT_NEW(arena, tt_macro);
        macro->index = unit->macros.count;
        macro->name = intern(nameOfExpansion(link.inside));
        macro->origin = file(definedIn).origin;
        macro->place.macro = outer;
        if (!link.pasted || !outer)
            macro->place.spelled = token(sources.getSpellingLoc(link.name));
        if (path(definedIn))
            macro->replacement = {path(definedIn), offset, offset + sources.getFileIDSize(id)};
        if (!outer && origin(link.name) == TT_FROM_PROJECT)
            macro->extent = extent(sources.getImmediateExpansionRange(link.inside).getAsRange());
        TT_PUSH(arena, unit->macros, macro);
        expansions[id] = outer = macro;
    }
    return outer;
}

tt_place Places::place(SourceLocation location)
{
    if (location.isInvalid())
        return {};
    bool pasted = false;
    location = written(location, pasted);
    tt_place result = {{}, expansion(location)};
    if (!pasted || !result.macro)
        result.spelled = token(sources.getSpellingLoc(location));
    return result;
}

const IdentifierInfo *Places::macroName(SourceLocation location)
{
    bool pasted = false;
    location = written(location, pasted);
    if (!location.isMacroID())
        return nullptr;
    const IdentifierInfo *&name = macroNames[sources.getImmediateSpellingLoc(location)];
    if (!name)
        name = &context.Idents.get(nameOfExpansion(location));
    return name;
}

tt_span Places::extent(SourceRange range)
{
    if (range.isInvalid())
        return {};
    const CharSourceRange bytes =
        Lexer::makeFileCharRange(CharSourceRange::getTokenRange(range), sources, context.getLangOpts());
    if (bytes.isInvalid())
        return {};
    auto [id, begin] = sources.getDecomposedLoc(bytes.getBegin());
    return path(id) ? tt_span{path(id), begin, sources.getFileOffset(bytes.getEnd())} : tt_span{};
}

} // namespace tt
