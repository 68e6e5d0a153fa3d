/* Hands the entries of a compilation database, and the words of response files, over to C. */
#include "traverse_tidy/database.h"

#include <clang/Tooling/JSONCompilationDatabase.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/Support/Allocator.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/Error.h>

#include <string>
#include <utility>

bool tt_database_parse(tt_database_entries *entries, const char **error, tt_arena *arena, const char *json)
{
    using namespace clang::tooling;
    std::string message;
    const auto database = JSONCompilationDatabase::loadFromBuffer(json, message, JSONCommandLineSyntax::Gnu);
    if (!database) {
        *error = tt_strdup(arena, message.c_str());
        return false;
    }
    const auto commands = database->getAllCompileCommands();
    *entries = {TT_ARRAY(arena, tt_database_entry, commands.size()), 0, static_cast<uint32_t>(commands.size())};
    for (const CompileCommand &command : commands) {
        tt_database_entry &entry = entries->items[entries->count++];
        entry.folder = tt_strdup(arena, command.Directory.c_str());
        entry.file = tt_strdup(arena, command.Filename.c_str());
        for (const std::string &word : command.CommandLine)
            TT_PUSH(arena, entry.words, tt_strdup(arena, word.c_str()));
    }
    return true;
}

bool tt_expand_response_files(tt_strings *words, const char **error, tt_arena *arena, const char *folder)
{
    llvm::SmallVector<const char *> expanded(words->items, words->items + words->count);
    llvm::BumpPtrAllocator memory;
    llvm::cl::ExpansionContext context(memory, llvm::cl::TokenizeGNUCommandLine);
    if (llvm::Error failure = context.setCurrentDir(folder).expandResponseFiles(expanded)) {
        *error = tt_strdup(arena, llvm::toString(std::move(failure)).c_str());
        return false;
    }
    *words = {};
    for (const char *word : expanded)
        TT_PUSH(arena, *words, tt_strdup(arena, word));
    return true;
}
