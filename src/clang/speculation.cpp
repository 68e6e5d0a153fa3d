// The preamble's headers are numbered, with 0 for all that a user has in any case. A header is reached once the user
// includes it, or one that includes it. Until then the user must not use its macros, nor change a macro that the
// preamble mentions. If the user names one of its declarations, that is hidden, and the header must stay unreached.
// The first speculative header, Python.h, must be reached before the others.
//
// A survey is 64-bit words: the number of that first header, two counts, each header's identity, the pairs of includer
// and included, and the pairs of a name's hash and a header that it comes from. The pairs are sorted.
#include "speculation.h"

#include "traverse_tidy/hash.h"

#include <clang/Lex/Preprocessor.h>

using namespace clang;

namespace
{

enum : unsigned char { First, HeaderCount, InclusionCount, HeadWords };

uint64_t pairOf(uint32_t key, uint32_t value)
{
    return uint64_t{key} << 32 | value;
}

ArrayRef<uint64_t> pairsWith(ArrayRef<uint64_t> pairs, uint32_t key)
{
    return {llvm::lower_bound(pairs, pairOf(key, 0)), llvm::upper_bound(pairs, pairOf(key, UINT32_MAX))};
}

uint32_t hashOf(const IdentifierInfo *name)
{
    return static_cast<uint32_t>(tt_hash(name->getNameStart(), name->getLength()));
}

uint64_t identityOf(FileEntryRef file)
{
    const uint64_t parts[] = {file.getUniqueID().getDevice(), file.getUniqueID().getFile()};
    return tt_hash(parts, sizeof parts);
}

} // namespace

namespace tt
{

uint32_t Survey::headerAt(SourceLocation location) const
{
    return numbers.lookup(sources.getFileEntryForID(sources.getFileID(sources.getExpansionLoc(location))));
}

void Survey::include(SourceLocation directive, FileEntryRef file)
{
    const auto [known, added] = numbers.try_emplace(&file.getFileEntry(), identities.size());
    if (added)
        identities.push_back(identityOf(file));
    if (!sources.isWrittenInMainFile(directive) || sources.getFileOffset(directive) < start)
        inclusions.push_back(pairOf(headerAt(directive), known->second));
    else if (!first)
        first = known->second;
}

void Survey::LexedFileChanged(FileID file, LexedFileChangeReason reason, SrcMgr::CharacteristicKind /*kind*/,
                              FileID /*previous*/, SourceLocation /*location*/)
{
    const OptionalFileEntryRef entry = sources.getFileEntryRefForID(file);
    if (reason == LexedFileChangeReason::EnterFile && entry && file != sources.getMainFileID())
        include(sources.getIncludeLoc(file), *entry);
}

void Survey::FileSkipped(const FileEntryRef &file, const Token &name, SrcMgr::CharacteristicKind /*kind*/)
{
    include(name.getLocation(), file);
}

tt_bytes Survey::describe(Sema &sema, tt_arena *arena)
{
    std::vector<uint64_t> names;
    for (const auto &entry : sema.Context.Idents) {
        const IdentifierInfo *name = entry.second;
        const MacroDirective *macro = sema.PP.getLocalMacroDirectiveHistory(name);
        const size_t before = names.size();
        if (macro)
            names.push_back(pairOf(hashOf(name), headerAt(macro->getLocation())));
        for (const NamedDecl *declaration : sema.IdResolver.decls(name))
            for (const Decl *each : declaration->redecls())
                if (!each->isImplicit() && (!isa<TagDecl>(each) || each->isFirstDecl()))
                    names.push_back(pairOf(hashOf(name), headerAt(each->getLocation())));
        if (names.size() == before)
            names.push_back(pairOf(hashOf(name), 0));
    }
    llvm::sort(names);
    llvm::sort(inclusions);
    const uint64_t head[HeadWords] = {first, identities.size(), inclusions.size()};
    tt_buffer survey = {arena};
    for (const ArrayRef<uint64_t> part : {ArrayRef(head), ArrayRef(identities), ArrayRef(inclusions), ArrayRef(names)})
        tt_buffer_add(&survey, part.data(), part.size() * sizeof(uint64_t));
    return {survey.data, survey.size};
}

Speculation::Speculation(Sema &sema, tt_bytes survey, bool &failed)
    : sema(sema), preprocessor(sema.PP), failed(failed), words(survey.size / sizeof(uint64_t))
{
    memcpy(words.data(), survey.data, survey.size);
    first = words[First];
    identities = ArrayRef(words).slice(HeadWords, words[HeaderCount]);
    inclusions = ArrayRef(words).slice(HeadWords + identities.size(), words[InclusionCount]);
    names = ArrayRef(words).drop_front(HeadWords + identities.size() + inclusions.size());
    states.resize(identities.size());
    reach(0);
}

void Speculation::fail()
{
    DiagnosticsEngine &diagnostics = preprocessor.getDiagnostics();
    if (!std::exchange(failed, true))
        diagnostics.Report(diagnostics.getCustomDiagID(DiagnosticsEngine::Error, "its preamble does not fit"));
}

void Speculation::reach(uint32_t header)
{
    for (SmallVector<uint32_t> work = {header}; !work.empty();) {
        const uint32_t next = work.pop_back_val();
        const State before = std::exchange(states[next], State::Reached);
        if (before == State::Reached)
            continue;
        if (before == State::Hidden)
            fail();
        for (const uint64_t inclusion : pairsWith(inclusions, next))
            work.push_back(static_cast<uint32_t>(inclusion));
    }
}

void Speculation::include(FileEntryRef file)
{
    const size_t header = llvm::find(identities, identityOf(file)) - identities.begin();
    if (header == identities.size() || states[header] == State::Reached)
        return;
    if (changed || sema.AlignPackStack.hasValue() || (states[first] != State::Reached && header != first))
        fail();
    reach(header);
}

void Speculation::LexedFileChanged(FileID file, LexedFileChangeReason reason, SrcMgr::CharacteristicKind /*kind*/,
                                   FileID /*previous*/, SourceLocation /*location*/)
{
    const OptionalFileEntryRef entry = preprocessor.getSourceManager().getFileEntryRefForID(file);
    if (reason == LexedFileChangeReason::EnterFile && entry)
        include(*entry);
}

void Speculation::FileSkipped(const FileEntryRef &file, const Token & /*name*/, SrcMgr::CharacteristicKind /*kind*/)
{
    include(file);
}

bool Speculation::isPrecompiledMacro(const IdentifierInfo *identifier) const
{
    const MacroDirective *directive = preprocessor.getLocalMacroDirectiveHistory(identifier);
    while (directive && !sema.SourceMgr.isLoadedSourceLocation(directive->getLocation()))
        directive = directive->getPrevious();
    return directive != nullptr;
}

void Speculation::name(IdentifierInfo *identifier)
{
    if (!identifier->isFromAST() || !met.insert(identifier).second)
        return;
    const ArrayRef<uint64_t> sources = pairsWith(names, hashOf(identifier));
    const auto isReached = [&](uint64_t source) { return states[static_cast<uint32_t>(source)] == State::Reached; };
    if (llvm::all_of(sources, isReached))
        return;
    // A reached header may have left the declaration to an earlier one. Then its use is an error, but for a call.
    const bool mayBeCalled = depth && llvm::any_of(sema.IdResolver.decls(identifier), llvm::IsaPred<FunctionDecl>);
    if (llvm::any_of(sources, isReached) || isPrecompiledMacro(identifier) || mayBeCalled) {
        fail();
        return;
    }
    for (const uint64_t source : sources)
        states[static_cast<uint32_t>(source)] = State::Hidden;
    for (NamedDecl *declaration : llvm::to_vector(sema.IdResolver.decls(identifier)))
        sema.IdResolver.RemoveDecl(declaration);
}

void Speculation::watch(Token &token)
{
    depth += token.is(tok::l_brace) - token.is(tok::r_brace);
    if (token.is(tok::identifier))
        name(token.getIdentifierInfo());
    if (failed)
        token.setKind(tok::eof);
}

void Speculation::MacroDefined(const Token &macro, const MacroDirective *directive)
{
    const MacroDirective *before = directive->getPrevious();
    const bool repeats = before && before->isDefined() &&
                         before->getMacroInfo()->isIdenticalTo(*directive->getMacroInfo(), preprocessor, true);
    if (repeats)
        name(macro.getIdentifierInfo());
    else
        change(macro);
}

// The system's headers signal to each other with macros, and Python's work in any order with them.
void Speculation::change(const Token &macro)
{
    name(macro.getIdentifierInfo());
    if (states[first] != State::Reached || !preprocessor.getSourceManager().isInSystemHeader(macro.getLocation()))
        changed |= !pairsWith(names, hashOf(macro.getIdentifierInfo())).empty();
}

} // namespace tt
