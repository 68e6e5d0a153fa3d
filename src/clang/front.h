// The parts of the front end, which the command and the clang-tidy module share.
#ifndef TRAVERSE_TIDY_CLANG_FRONT_H
#define TRAVERSE_TIDY_CLANG_FRONT_H

#include "traverse_tidy/front.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclCXX.h>
#include <clang/Lex/Token.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/StringSet.h>

#include <vector>

namespace tt
{

// What a parse has left undone: put off, if it was lazy, or not understood. This base has left nothing.
class Deferred
{
  public:
    virtual ~Deferred() = default;
    // The tokens of a body that was skipped; empty for any other function.
    virtual llvm::ArrayRef<clang::Token> tokens(const clang::FunctionDecl * /*function*/) { return {}; }
    // The type that an identifier in such a body names, if any.
    virtual clang::QualType typeNamed(const clang::IdentifierInfo * /*name*/) { return {}; }
    // Parses or instantiates the body.
    virtual void complete(const clang::FunctionDecl * /*function*/) {}
    // The project's declarations at file scope that were precompiled.
    virtual llvm::ArrayRef<clang::Decl *> precompiled() { return {}; }
    // Instantiates all that a compiler would. False when nothing was left.
    virtual bool instantiateAll() { return false; }
    // Whether the unit has errors, and whether a definition is touched by them.
    virtual bool isPartial() const { return false; }
    virtual bool isFaulty(const clang::Decl * /*definition*/) const { return false; }
    virtual bool registersRoot(const clang::FunctionDecl * /*definition*/) const { return false; }
    // Gives what tt_unit.unread is to hold.
    virtual void listUnread(llvm::function_ref<void(const llvm::Twine &)> /*add*/) const {}
};

// Turns Clang's locations into spans, places and macro expansions.
class Places
{
  public:
    Places(clang::ASTContext &context, tt_arena *arena, tt_unit *unit, tt_classifier classifier)
        : context(context), sources(context.getSourceManager()), arena(arena), unit(unit), classifier(classifier)
    {
    }

    const char *intern(llvm::StringRef text);
    // The real path, or null for what is no file.
    const char *path(clang::FileID id) { return file(id).path; }
    // Whose file the location is expanded in.
    tt_origin origin(clang::SourceLocation location);
    tt_place place(clang::SourceLocation location);
    tt_span extent(clang::SourceRange range);
    // The innermost macro whose #define holds the token, or null.
    const clang::IdentifierInfo *macroName(clang::SourceLocation location);
    // Fills the unit's `files`.
    void listFiles();
    // Makes the text that was parsed stand for each of the project's files.
    void overlay(tt_sources *texts);

  private:
    struct File {
        const char *path = nullptr;
        tt_origin origin = TT_FROM_LIBRARY;
    };

    const char *realPath(const char *absolute);
    File file(clang::FileID id);
    File file(clang::FileEntryRef entry);
    tt_span token(clang::SourceLocation location);
    clang::SourceLocation written(clang::SourceLocation location, bool &pasted) const;
    llvm::StringRef nameOfExpansion(clang::SourceLocation location) const;
    tt_macro *expansion(clang::SourceLocation location);

    clang::ASTContext &context;
    clang::SourceManager &sources;
    tt_arena *arena;
    tt_unit *unit;
    tt_classifier classifier;
    llvm::DenseSet<llvm::StringRef> strings;
    llvm::StringMap<const char *> folders;
    llvm::DenseMap<clang::FileID, File> files;
    llvm::DenseMap<const clang::FileEntry *, File> entries;
    llvm::DenseMap<clang::FileID, tt_macro *> expansions;
    llvm::DenseMap<clang::SourceLocation, const clang::IdentifierInfo *> macroNames;
};

// Gives each type, record and field its one object in the unit.
class Types
{
  public:
    Types(clang::ASTContext &context, tt_arena *arena, tt_unit *unit, Places &places, const Deferred &deferred);

    tt_type *type(clang::QualType source);
    // The same, and a record of Python's gets its fields listed.
    tt_type *measured(clang::QualType source);
    tt_record *record(const clang::RecordDecl *declaration);
    tt_field *field(const clang::FieldDecl *declaration);
    // Null when the one is no direct base of the other.
    tt_field *base(const clang::CXXRecordDecl *derived, const clang::CXXRecordDecl *base);
    // Describes the records that were only named so far. That names more, so it cannot be done on the way.
    void finish();

    // Qualified, and without template arguments.
    const char *name(const clang::NamedDecl *declaration);
    const char *spelling(clang::QualType source);

  private:
    void describe(tt_type *added, const clang::Type *source);
    void describe(const clang::RecordDecl *definition);
    void addBases(const clang::CXXRecordDecl *definition);
    void addFields(tt_record *record, const clang::RecordDecl *definition);
    tt_field *addField(tt_record *record, const char *name, clang::QualType source, clang::SourceLocation location);
    bool holdsCode(clang::QualType source, int depth);

    clang::ASTContext &context;
    tt_arena *arena;
    tt_unit *unit;
    Places &places;
    const Deferred &deferred;
    clang::PrintingPolicy policy;
    std::vector<const clang::RecordDecl *> undescribed, unlisted;
    llvm::DenseMap<void *, tt_type *> types;
    llvm::DenseMap<const clang::Decl *, tt_record *> records;
    llvm::DenseMap<const clang::Decl *, tt_field *> fields;
    llvm::DenseMap<void *, const char *> spellings;
    llvm::DenseMap<std::pair<const clang::Type *, int>, bool> code;
};

const clang::CXXMethodDecl *lambdaOperator(const clang::FunctionDecl *function);

// Gives each function and variable its one object in the unit.
class Symbols
{
  public:
    Symbols(clang::ASTContext &context, tt_arena *arena, tt_unit *unit, Places &places, Types &types);

    tt_function *function(const clang::FunctionDecl *declaration);
    // Null if it has no object yet.
    tt_variable *known(const clang::VarDecl *declaration) const
    {
        return variables.lookup(declaration->getCanonicalDecl());
    }
    tt_function *known(const clang::FunctionDecl *declaration) const;
    const clang::FunctionDecl *declaration(const tt_function *function) const { return declarations[function->index]; }
    // Sets the function's place and extent from its definition.
    void locate(tt_function *function);
    tt_variable *variable(const clang::ValueDecl *declaration);
    tt_variable *self(tt_function *method);
    static llvm::StringRef identifier(const clang::FunctionDecl *declaration);

  private:
    unsigned flagsOf(const clang::FunctionDecl *declaration);
    void describeOverrides(tt_function *function, const clang::CXXMethodDecl *method);
    const char *key(const clang::FunctionDecl *declaration);
    tt_variable *addVariable();
    unsigned flagsOf(const clang::VarDecl *declaration);

    clang::ASTContext &context;
    tt_arena *arena;
    tt_unit *unit;
    Places &places;
    Types &types;
    clang::PrintingPolicy policy;
    std::vector<const clang::FunctionDecl *> declarations;
    llvm::DenseMap<const clang::Decl *, tt_function *> functions;
    llvm::DenseMap<const void *, tt_variable *> variables;
};

// The project's definitions in the unit, and the names that each mentions.
class Catalog
{
  public:
    Catalog(clang::ASTContext &context, Places &places, Deferred &deferred);

    // Functions and variables. Templates that match are instantiated, and their instances returned.
    std::vector<const clang::ValueDecl *> find(tt_need_kind kind, const char *name);
    // Calls `add` with each name for which `find` would give a definition that `done` rejects.
    void pending(tt_need_kind kind, llvm::function_ref<bool(const clang::ValueDecl *)> done,
                 llvm::function_ref<void(llvm::StringRef)> add) const;

  private:
    using Name = const clang::IdentifierInfo *;

    void collect();
    void enter(const clang::Decl *declaration);
    void define(const clang::ValueDecl *declaration, llvm::StringRef name);
    void mention(Name name);
    void mentionStore(Name field);
    void mentionFields(clang::QualType type);
    void scan(const clang::Stmt *root);
    void scanOne(const clang::Stmt *statement);
    void scan(llvm::ArrayRef<clang::Token> tokens);

    clang::ASTContext &context;
    Places &places;
    Deferred &deferred;
    bool hasUntypedList = false;
    bool instantiated = false;
    std::vector<const clang::Decl *> work;
    std::vector<const clang::Decl *> locals;
    std::vector<const clang::ValueDecl *> definitions;
    llvm::DenseSet<const clang::Decl *> defined;
    llvm::DenseSet<const clang::RecordDecl *> mentionedRecords;
    llvm::DenseMap<Name, llvm::SmallVector<unsigned, 2>> index[TT_NEED_KIND_COUNT];
};

} // namespace tt

struct tt_front {
    tt_front(clang::ASTContext &ast, tt_arena *memory, tt_classifier classifier, tt::Deferred &later);

    clang::ASTContext &context;
    tt_arena *arena;
    tt::Deferred &deferred;
    tt_unit *unit;
    tt::Places places;
    tt::Types types;
    tt::Symbols symbols;
    tt::Catalog catalog;
};

#endif
