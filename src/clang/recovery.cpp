// A file with errors is parsed again with a stand-in for each unknown name outside functions. Whatever holds an error
// or a stand-in, or relies on something that does, is faulty.
#include "recovery.h"

#include "preamble.h"
#include "traverse_tidy/os.h"

#include <clang/AST/DeclTemplate.h>
#include <clang/Basic/DiagnosticLex.h>
#include <clang/Basic/DiagnosticSema.h>
#include <clang/Basic/OperatorPrecedence.h>

using namespace clang;

namespace tt
{

void Faults::add(const SourceManager &sources, SourceLocation location)
{
    // A file can be included in the middle of a definition.
    for (location = sources.getExpansionLoc(location);
         location.isValid() && places.insert(location.getRawEncoding()).second;)
        location = sources.getExpansionLoc(sources.getIncludeLoc(sources.getFileID(location)));
}

bool Faults::any(const SourceManager &sources, SourceRange range) const
{
    const SourceRange written = sources.getExpansionRange(range).getAsRange();
    const auto first = places.lower_bound(written.getBegin().getRawEncoding());
    return written.isValid() && first != places.end() && *first <= written.getEnd().getRawEncoding();
}

// A missing header may define any macro. So after one, a project's conditional that tests an undefined macro may
// have gone the wrong way, and the macros that it defines may be wrong.
class Recovery::Directives : public PPCallbacks
{
  public:
    explicit Directives(Recovery &recovery) : recovery(recovery), sources(recovery.preprocessor->getSourceManager()) {}

    void test(const IdentifierInfo *name, SourceLocation location)
    {
        bool open = recovery.missesHeader && !name->hasMacroDefinition() && isProjects(location);
        for (const char *const *glob = recovery.parse.settled; open && *glob; glob++)
            open = !tt_glob(*glob, name->getNameStart());
        if (open || doubtful.contains(name))
            tested = location;
    }

    void Defined(const Token &name, const MacroDefinition & /*macro*/, SourceRange /*range*/) override
    {
        test(name.getIdentifierInfo(), name.getLocation());
    }

    void If(SourceLocation location, SourceRange /*condition*/, ConditionValueKind /*value*/) override
    {
        branches.push_back({!branches.empty() && branches.back().doubtful, nullptr});
        Elif(location, {}, CVK_True, {});
    }

    void Elif(SourceLocation /*location*/, SourceRange /*condition*/, ConditionValueKind /*value*/,
              SourceLocation /*first*/) override
    {
        if (tested.isValid() && !branches.empty()) {
            branches.back().doubtful = true;
            recovery.faults.add(sources, tested);
        }
        tested = {};
    }

    void Ifdef(SourceLocation location, const Token &name, const MacroDefinition & /*macro*/) override
    {
        test(name.getIdentifierInfo(), location);
        If(location, {}, CVK_True);
    }

    void Ifndef(SourceLocation location, const Token &name, const MacroDefinition &macro) override
    {
        Ifdef(location, name, macro);
        branches.back().guard = name.getIdentifierInfo();
    }

    void Endif(SourceLocation /*location*/, SourceLocation /*first*/) override
    {
        if (!branches.empty())
            branches.pop_back();
    }

    void MacroDefined(const Token &name, const MacroDirective *directive) override
    {
        if (branches.empty() || !branches.back().doubtful)
            return;
        // An include guard or a fallback for a function is no guess. A default value is.
        const bool fallback = branches.back().guard == name.getIdentifierInfo();
        const MacroInfo *macro = directive->getMacroInfo();
        if (fallback)
            branches.back().doubtful = branches.size() > 1 && branches[branches.size() - 2].doubtful;
        if (isProjects(name.getLocation()) && (!fallback || (macro->isObjectLike() && macro->getNumTokens())))
            doubtful.insert(name.getIdentifierInfo());
    }

    void MacroExpands(const Token &name, const MacroDefinition & /*macro*/, SourceRange /*range*/,
                      const MacroArgs * /*arguments*/) override
    {
        if (recovery.registers(name.getIdentifierInfo()))
            recovery.registrations.add(sources, name.getLocation());
        if (!doubtful.contains(name.getIdentifierInfo()))
            return;
        recovery.faults.add(sources, name.getLocation());
        if (recovery.preprocessor->isParsingIfOrElifDirective())
            tested = name.getLocation();
    }

  private:
    struct Branch {
        bool doubtful;
        const IdentifierInfo *guard;
    };

    bool isProjects(SourceLocation location)
    {
        const FileID file = sources.getFileID(sources.getExpansionLoc(location));
        auto [known, added] = owned.try_emplace(file, false);
        if (const OptionalFileEntryRef entry = added ? sources.getFileEntryRefForID(file) : std::nullopt) {
            const char *path = tt_strdup(recovery.arena, entry->getName().str().c_str());
            path = tt_path_real(recovery.arena, tt_path_join(recovery.arena, recovery.parse.folder, path));
            known->second =
                recovery.parse.classifier.origin(recovery.parse.classifier.context, path) == TT_FROM_PROJECT;
        }
        return known->second;
    }

    Recovery &recovery;
    const SourceManager &sources;
    SourceLocation tested; // Of a macro in doubt, in the condition that is being read.
    std::vector<Branch> branches;
    llvm::DenseSet<const IdentifierInfo *> doubtful;
    llvm::DenseMap<FileID, bool> owned;
};

void Recovery::attach(Preprocessor &attached)
{
    preprocessor = &attached;
    auto callbacks = std::make_unique<Directives>(*this);
    directives = callbacks.get();
    attached.addPPCallbacks(std::move(callbacks));
    // The watcher is handed the very token that the parser gets next.
    attached.setTokenWatcher([this](const Token &token) { watch(const_cast<Token &>(token)); });
    DiagnosticsEngine &diagnostics = attached.getDiagnostics();
    diagnostics.setFatalsAsError(true);
    diagnostics.setErrorLimit(0);
    diagnostics.setIgnoreAllWarnings(false);
    diagnostics.setSeverity(diag::warn_pp_undef_identifier, diag::Severity::Warning, {});
}

ArrayRef<Decl *> Recovery::precompiled()
{
    return sema ? listedInPreamble(*sema, Listed::ProjectDeclarations) : ArrayRef<Decl *>();
}

void Recovery::watch(Token &token)
{
    if (speculation)
        speculation->watch(token);
    const IdentifierInfo *name = token.is(tok::identifier) ? token.getIdentifierInfo() : nullptr;
    if (token.is(tok::equal) && !tokens.empty() && registers(tokens.back().name))
        registrations.add(preprocessor->getSourceManager(), token.getLocation());
    tokens.push_back({token.getLocation(), token.getKind(), name});
    const auto standIn = standIns.find(tokens.size() - 1);
    if (standIn == standIns.end())
        return;
    errors.try_emplace(token.getLocation(), 0);
    faults.add(preprocessor->getSourceManager(), token.getLocation());
    token.setKind(standIn->second);
    token.clearFlag(Token::NeedsCleaning);
    if (!token.isLiteral()) {
        const char *keyword = tok::getKeywordSpelling(standIn->second);
        token.setIdentifierInfo(keyword ? preprocessor->getIdentifierInfo(keyword) : nullptr);
        return;
    }
    token.setLiteralData(token.is(tok::string_literal) ? "\"\"" : "0");
    token.setLength(token.is(tok::string_literal) ? 2 : 1);
}

bool Recovery::registers(const IdentifierInfo *name) const
{
    for (const char *const *each = parse.registering; name && *each; each++)
        if (name->getName() == *each)
            return true;
    return false;
}

void Recovery::diagnosed(DiagnosticsEngine::Level level, const Diagnostic &diagnostic)
{
    if (!preprocessor)
        return;
    const unsigned id = diagnostic.getID();
    if (id == diag::warn_pp_undef_identifier)
        directives->test(diagnostic.getArgIdentifier(0), diagnostic.getLocation());
    missesHeader |= id == diag::err_pp_file_not_found;
    if (level >= DiagnosticsEngine::Error)
        errors.try_emplace(diagnostic.getLocation(), id);
    if (level >= DiagnosticsEngine::Error || id == diag::note_template_class_instantiation_here)
        faults.add(preprocessor->getSourceManager(), diagnostic.getLocation());
}

bool Recovery::isFaulty(const Stmt *body) const
{
    for (SmallVector<const Stmt *, 64> stack = {body}; !stack.empty();) {
        const Stmt *statement = stack.pop_back_val();
        if (!statement)
            continue;
        const auto *reference = dyn_cast<DeclRefExpr>(statement);
        const auto *callee = reference ? dyn_cast<FunctionDecl>(reference->getDecl()) : nullptr;
        const auto *declarations = dyn_cast<DeclStmt>(statement);
        // What C takes for an undeclared function may be a macro of the missing header.
        if ((isa<Expr>(statement) && cast<Expr>(statement)->containsErrors()) ||
            (missesHeader && callee && callee->isImplicit() && !callee->getBuiltinID() &&
             !isa<CXXMethodDecl>(callee)) ||
            (declarations && llvm::any_of(declarations->decls(), std::mem_fn(&Decl::isInvalidDecl))))
            return true;
        llvm::append_range(stack, statement->children());
    }
    return false;
}

bool Recovery::isFaulty(const Decl *declaration) const
{
    if (errors.empty())
        return false;
    // What stands before a function's or a variable's name is mostly a macro for its linkage.
    const bool named =
        isa<FunctionDecl>(declaration) || (isa<VarDecl>(declaration) && cast<VarDecl>(declaration)->hasInit());
    const SourceRange range(named ? declaration->getLocation() : declaration->getBeginLoc(), declaration->getEndLoc());
    const auto *variable = dyn_cast<VarDecl>(declaration);
    return declaration->isInvalidDecl() || faults.any(preprocessor->getSourceManager(), range) ||
           isFaulty(variable ? variable->getInit() : declaration->getBody());
}

bool Recovery::registersRoot(const FunctionDecl *function) const
{
    return !function->isInvalidDecl() &&
           registrations.any(preprocessor->getSourceManager(), function->getSourceRange());
}

void Recovery::listUnread(llvm::function_ref<void(const Twine &)> add) const
{
    llvm::DenseMap<const FunctionDecl *, bool> faulty;
    for (const auto &[start, function] : functions)
        faulty[function] = isFaulty(function);
    for (size_t i = 2; !errors.empty() && i + 1 < tokens.size(); i++) {
        if (!tokens[i].name || !faulty.lookup(functionBefore(tokens[i].location)) || !isInFunction(tokens[i].location))
            continue;
        add(tokens[i].name->getName());
        const IdentifierInfo *holder = tokens[i - 1].kind == tok::period ? tokens[i - 2].name : nullptr;
        if (getBinOpPrecedence(tokens[i + 1].kind, true, true) == prec::Assignment)
            add((holder ? holder->getName() : "") + "." + tokens[i].name->getName());
    }
}

// Clang drops the uses of an invalid declaration without a word. The others would have a wrong value or type.
bool Recovery::isUnreliable(const NamedDecl *declaration) const
{
    if (isa<RecordDecl>(declaration) && !isa<CXXRecordDecl>(declaration))
        return false; // In C its other members can be used.
    const auto *alias = dyn_cast<TypedefNameDecl>(declaration);
    const auto *variable = dyn_cast<VarDecl>(declaration);
    if (isa<EnumConstantDecl>(declaration))
        return isFaulty(cast<Decl>(declaration->getDeclContext()));
    if (isa<FieldDecl>(declaration) || (alias && !alias->getUnderlyingType()->isRecordType()) ||
        (variable && variable->getType()->isArithmeticType()))
        return isFaulty(declaration);
    return declaration->isInvalidDecl();
}

void Recovery::survey(const DeclContext *scope)
{
    for (SmallVector<const DeclContext *> scopes = {scope}; !scopes.empty();) {
        for (const Decl *each : scopes.pop_back_val()->noload_decls()) {
            if (const auto *pattern = dyn_cast<TemplateDecl>(each); pattern && pattern->getTemplatedDecl())
                each = pattern->getTemplatedDecl();
            const auto *function = dyn_cast<FunctionDecl>(each);
            if (function && function->doesThisDeclarationHaveABody())
                functions[preprocessor->getSourceManager().getExpansionLoc(each->getLocation()).getRawEncoding()] =
                    function;
            if (const auto *named = dyn_cast<NamedDecl>(each); named && named->getIdentifier() && isUnreliable(named))
                (isa<FieldDecl>(each) ? unreliableFields : unreliable).insert(named->getIdentifier());
            noteValidity(each);
            if (!function && isa<DeclContext>(each))
                scopes.push_back(cast<DeclContext>(each));
        }
    }
}

const FunctionDecl *Recovery::functionBefore(SourceLocation location) const
{
    const SourceManager &sources = preprocessor->getSourceManager();
    location = sources.getExpansionLoc(location);
    const auto after = functions.upper_bound(location.getRawEncoding());
    const FunctionDecl *function = after == functions.begin() ? nullptr : std::prev(after)->second;
    return function && sources.isWrittenInSameFile(sources.getExpansionLoc(function->getEndLoc()), location) ? function
                                                                                                             : nullptr;
}

bool Recovery::isInFunction(SourceLocation location) const
{
    const SourceManager &sources = preprocessor->getSourceManager();
    const FunctionDecl *function = functionBefore(location);
    const Stmt *body = function ? function->getBody() : nullptr;
    location = sources.getExpansionLoc(location);
    return function && location <= sources.getExpansionLoc(function->getEndLoc()) &&
           (!body || location >= sources.getExpansionLoc(body->getBeginLoc()));
}

void Recovery::judge(size_t index)
{
    const SourceManager &sources = preprocessor->getSourceManager();
    const Seen &token = tokens[index];
    const tok::TokenKind before = tokens[index - 1].kind;
    const bool member = before == tok::arrow || before == tok::period || preprocessor->getLangOpts().CPlusPlus;
    if (token.name && (unreliable.contains(token.name) || (member && unreliableFields.contains(token.name))))
        faults.add(sources, token.location);
    const unsigned error = errors.lookup(token.location);
    if (!error && (!token.name || before != tok::string_literal))
        return;
    const FunctionDecl *function = functionBefore(token.location);
    const bool inside = isInFunction(token.location);
    // A statement outside a function shows that a stray brace has cut the one before it short.
    if (function && !inside && llvm::is_contained({tok::r_brace, tok::kw_return, tok::kw_if, tok::kw_do}, token.kind))
        faults.add(sources, function->getEndLoc());
    if (token.name && (!inside || registersRoot(function)))
        addStandIn(index, error);
}

bool Recovery::conclude(ASTContext &context)
{
    if (errors.empty())
        return false;
    const size_t known = standIns.size();
    survey(context.getTranslationUnitDecl());
    tokens.resize(tokens.size() + 2, {{}, tok::eof, nullptr});
    for (size_t index = 2; index + 2 < tokens.size(); index++)
        judge(index);
    mendInitializers(standIns.size() == known);
    return standIns.size() > known;
}

} // namespace tt
