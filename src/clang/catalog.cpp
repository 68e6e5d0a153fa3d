// Lists the project's definitions and indexes them by the names that they mention, from the AST or, for a body
// that was skipped, from its tokens. An object of a struct type mentions the struct's pointer fields, because a
// positional initializer fills them without naming them.
#include "front.h"

#include <clang/AST/DeclFriend.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/ExprCXX.h>
#include <clang/Basic/OperatorPrecedence.h>
#include <clang/Basic/SourceManager.h>

using namespace clang;

namespace
{

constexpr size_t LongestPlainList = 5; // Too short to give a type or a module its root.

// Whether the tokens after a name assign to it.
bool isAssigned(ArrayRef<Token> following)
{
    following = following.drop_while([](const Token &token) { return token.is(tok::r_paren); });
    return !following.empty() && getBinOpPrecedence(following.front().getKind(), true, true) == prec::Assignment;
}

// The class that a call such as std::make_unique<T>(f) or emplace_back(f) may construct out of sight, or null.
const CXXRecordDecl *constructedBy(const CallExpr *call)
{
    const auto *method = dyn_cast_or_null<CXXMethodDecl>(call->getDirectCallee());
    const auto *container = dyn_cast_or_null<ClassTemplateSpecializationDecl>(
        method ? method->getParent() : call->getType()->getAsCXXRecordDecl());
    if (!container || !container->getTemplateArgs().size() || !call->getNumArgs())
        return nullptr;
    const TemplateArgument &first = container->getTemplateArgs()[0];
    return first.getKind() == TemplateArgument::Type ? first.getAsType()->getAsCXXRecordDecl() : nullptr;
}

} // namespace

namespace tt
{

Catalog::Catalog(ASTContext &context, Places &places, Deferred &deferred)
    : context(context), places(places), deferred(deferred)
{
    collect();
}

void Catalog::collect()
{
    llvm::append_range(work, deferred.precompiled());
    llvm::append_range(work, context.getTranslationUnitDecl()->noload_decls());
    llvm::append_range(work, locals);
    llvm::DenseSet<const Decl *> entered;
    for (size_t i = 0; i < work.size(); i++) // NOLINT(modernize-loop-convert): it grows
        if (places.origin(work[i]->getLocation()) == TT_FROM_PROJECT && entered.insert(work[i]).second)
            enter(work[i]);
    work.clear();
}

void Catalog::enter(const Decl *declaration)
{
    if (const auto *function = dyn_cast<FunctionDecl>(declaration)) {
        if (function->doesThisDeclarationHaveABody() || function->hasSkippedBody())
            define(function, Symbols::identifier(function));
    } else if (const auto *variable = dyn_cast<VarDecl>(declaration)) {
        // A number matters only in C++, where its initializer may run code.
        if (variable->hasInit() && variable->getIdentifier() &&
            (!context.getBaseElementType(variable->getType())->isArithmeticType() ||
             (context.getLangOpts().CPlusPlus && !variable->isConstexpr() && !variable->hasConstantInitialization())))
            define(variable, variable->getName());
    } else if (const auto *functions = dyn_cast<FunctionTemplateDecl>(declaration)) {
        work.push_back(functions->getTemplatedDecl());
        llvm::append_range(work, functions->specializations());
    } else if (const auto *classes = dyn_cast<ClassTemplateDecl>(declaration)) {
        work.push_back(classes->getTemplatedDecl());
        llvm::append_range(work, classes->specializations());
    } else if (const auto *variables = dyn_cast<VarTemplateDecl>(declaration)) {
        work.push_back(variables->getTemplatedDecl());
        llvm::append_range(work, variables->specializations());
    } else if (const auto *ally = dyn_cast<FriendDecl>(declaration)) {
        if (ally->getFriendDecl())
            work.push_back(ally->getFriendDecl());
    } else if (isa<NamespaceDecl, LinkageSpecDecl, CXXRecordDecl, ExportDecl>(declaration)) {
        llvm::append_range(work, cast<DeclContext>(declaration)->decls());
    }
    // The definition of an instantiated static member is listed nowhere but in its chain of declarations.
    if (const auto *member = dyn_cast<VarDecl>(declaration); member && member->isStaticDataMember())
        llvm::append_range(work, member->redecls());
}

void Catalog::define(const ValueDecl *declaration, StringRef name)
{
    if (!defined.insert(declaration).second)
        return;
    definitions.push_back(declaration);
    mentionedRecords.clear();
    if (const auto *variable = dyn_cast<VarDecl>(declaration)) {
        mention(variable->getIdentifier());
        mentionFields(variable->getType());
        scan(variable->getInit());
        return;
    }
    const auto *function = cast<FunctionDecl>(declaration);
    index[TT_NEED_BODY][&context.Idents.get(name)].push_back(definitions.size() - 1);
    for (const ParmVarDecl *parameter : function->parameters())
        if (const auto *alias = parameter->getType()->getAs<TypedefType>(); alias && !function->isTemplated())
            mention(alias->getDecl()->getIdentifier());
    if (const auto *constructor = dyn_cast<CXXConstructorDecl>(function)) {
        for (const CXXCtorInitializer *initializer : constructor->inits()) {
            if (initializer->isAnyMemberInitializer())
                mention(initializer->getAnyMember()->getIdentifier());
            scan(initializer->getInit());
        }
    }
    scan(deferred.tokens(function));
    scan(function->getBody());
}

void Catalog::mention(Name name)
{
    if (!name)
        return;
    auto &users = index[TT_NEED_USES][name];
    if (users.empty() || users.back() != definitions.size() - 1)
        users.push_back(definitions.size() - 1);
}

void Catalog::mentionStore(Name field)
{
    SmallString<64> name;
    if (field)
        mention(&context.Idents.get((field->getName() + TT_STORE_SUFFIX).toStringRef(name)));
}

void Catalog::mentionFields(QualType type)
{
    SmallVector<QualType> types = {type};
    while (!types.empty()) {
        const QualType next = types.pop_back_val();
        const RecordDecl *record = next.isNull() ? nullptr : next->getBaseElementTypeUnsafe()->getAsRecordDecl();
        record = record ? record->getDefinition() : nullptr;
        const auto *object = dyn_cast_or_null<CXXRecordDecl>(record);
        if (!record || (object && !object->isAggregate()) || !mentionedRecords.insert(record).second)
            continue;
        for (const FieldDecl *field : record->fields()) {
            if (!field->getType()->isArithmeticType())
                mention(field->getIdentifier());
            types.push_back(field->getType());
        }
        if (object)
            for (const CXXBaseSpecifier &base : object->bases())
                types.push_back(base.getType());
    }
}

namespace
{

const IdentifierInfo *fieldOf(const OffsetOfExpr *offset)
{
    const OffsetOfNode &last = offset->getComponent(offset->getNumComponents() - 1);
    return last.getKind() == OffsetOfNode::Field ? last.getFieldName() : nullptr;
}

const IdentifierInfo *nameOf(ASTContext &context, const ValueDecl *declaration)
{
    const auto *function = dyn_cast<FunctionDecl>(declaration);
    return function && !function->getIdentifier() ? &context.Idents.get(Symbols::identifier(function))
                                                  : declaration->getIdentifier();
}

} // namespace

void Catalog::scanOne(const Stmt *statement)
{
    if (const auto *reference = dyn_cast<DeclRefExpr>(statement)) {
        mention(nameOf(context, reference->getDecl()));
    } else if (const auto *member = dyn_cast<MemberExpr>(statement)) {
        mention(member->getMemberDecl()->getIdentifier());
    } else if (const auto *binary = dyn_cast<BinaryOperator>(statement); binary && binary->isAssignmentOp()) {
        if (const auto *written = dyn_cast<MemberExpr>(binary->getLHS()->IgnoreParens()))
            mentionStore(written->getMemberDecl()->getIdentifier());
    } else if (const auto *literal = dyn_cast<IntegerLiteral>(statement)) {
        mention(places.macroName(literal->getLocation()));
    } else if (const auto *call = dyn_cast<CallExpr>(statement); call && constructedBy(call)) {
        mention(constructedBy(call)->getIdentifier());
    } else if (const auto *offset = dyn_cast<OffsetOfExpr>(statement)) {
        mention(fieldOf(offset));
    } else if (isa<InitListExpr, CXXParenListInitExpr>(statement)) {
        const QualType type = cast<Expr>(statement)->getType();
        mentionFields(type);
        hasUntypedList |= type->isVoidType() && llvm::range_size(statement->children()) > LongestPlainList;
    } else if (const auto *construction = dyn_cast<CXXConstructExpr>(statement)) {
        mention(construction->getConstructor()->getParent()->getIdentifier());
    } else if (const auto *dependent = dyn_cast<CXXDependentScopeMemberExpr>(statement)) {
        mention(dependent->getMember().getAsIdentifierInfo());
    } else if (const auto *scoped = dyn_cast<DependentScopeDeclRefExpr>(statement)) {
        mention(scoped->getDeclName().getAsIdentifierInfo());
    } else if (const auto *overloads = dyn_cast<OverloadExpr>(statement)) {
        mention(overloads->getName().getAsIdentifierInfo());
    } else if (const auto *unresolved = dyn_cast<CXXUnresolvedConstructExpr>(statement)) {
        mentionFields(unresolved->getTypeAsWritten());
    } else if (const auto *declarations = dyn_cast<DeclStmt>(statement)) {
        for (const Decl *declaration : declarations->decls()) {
            if (const auto *variable = dyn_cast<VarDecl>(declaration))
                mentionFields(variable->getType());
            else if (isa<CXXRecordDecl>(declaration))
                work.push_back(locals.emplace_back(declaration));
        }
    }
}

void Catalog::scan(const Stmt *root)
{
    SmallVector<const Stmt *, 64> stack = {root};
    while (!stack.empty()) {
        const Stmt *statement = stack.pop_back_val();
        if (!statement)
            continue;
        scanOne(statement);
        if (const auto *lambda = dyn_cast<LambdaExpr>(statement)) {
            work.push_back(locals.emplace_back(lambda->getLambdaClass()));
            llvm::append_range(stack, lambda->capture_inits());
        } else if (const auto *initializer = dyn_cast<CXXDefaultInitExpr>(statement)) {
            stack.push_back(initializer->getExpr());
        } else if (const auto *argument = dyn_cast<CXXDefaultArgExpr>(statement)) {
            stack.push_back(argument->getExpr());
        } else {
            llvm::append_range(stack, statement->children());
        }
    }
}

void Catalog::scan(ArrayRef<Token> tokens)
{
    for (size_t i = 1; i + 1 < tokens.size(); i++) {
        if (tokens[i].is(tok::numeric_constant)) {
            mention(places.macroName(tokens[i].getLocation()));
        } else if (tokens[i].is(tok::identifier)) {
            mention(tokens[i].getIdentifierInfo());
            if (tokens[i - 1].isOneOf(tok::arrow, tok::period) && isAssigned(tokens.drop_front(i + 1)))
                mentionStore(tokens[i].getIdentifierInfo());
            if (tokens[i + 1].isOneOf(tok::identifier, tok::kw_const, tok::kw___attribute, tok::r_paren, tok::l_square))
                mentionFields(deferred.typeNamed(tokens[i].getIdentifierInfo()));
        }
    }
}

// NOLINTNEXTLINE(misc-no-recursion): once, for the name without its suffix
std::vector<const ValueDecl *> Catalog::find(tt_need_kind kind, const char *name)
{
    // Only the bodies whose tokens are still there can be told not to paste the name.
    if (StringRef stem = name ? name : ""; stem.consume_back("##")) {
        std::vector<const ValueDecl *> found = find(kind, stem.str().c_str());
        const SourceManager &sources = context.getSourceManager();
        const auto pastes = [&](const Token &token) {
            return token.is(tok::identifier) && token.getIdentifierInfo()->getName() == stem &&
                   sources.isWrittenInScratchSpace(sources.getSpellingLoc(token.getLocation()));
        };
        llvm::erase_if(found, [&](const ValueDecl *user) {
            const auto *function = dyn_cast<FunctionDecl>(user);
            return function && !deferred.tokens(function).empty() && llvm::none_of(deferred.tokens(function), pastes);
        });
        return found;
    }
    const auto matches = [&] {
        std::vector<const ValueDecl *> found;
        if (!name)
            return definitions;
        for (const unsigned position : index[kind].lookup(&context.Idents.get(name)))
            found.push_back(definitions[position]);
        return found;
    };
    const auto isTemplate = [](const ValueDecl *declaration) { return declaration->isTemplated(); };
    // Destructors that the compiler writes have no text to match, and a list in a template may fill any struct.
    if (!instantiated && (hasUntypedList || tt_equal(name, "~") || llvm::any_of(matches(), isTemplate))) {
        instantiated = true;
        if (deferred.instantiateAll())
            collect();
    }
    std::vector<const ValueDecl *> found = matches();
    llvm::erase_if(found, isTemplate);
    return found;
}

void Catalog::pending(tt_need_kind kind, llvm::function_ref<bool(const ValueDecl *)> done,
                      llvm::function_ref<void(StringRef)> add) const
{
    std::vector<bool> open;
    open.reserve(definitions.size());
    for (const ValueDecl *declaration : definitions)
        open.push_back(declaration->isTemplated() ? !instantiated : !done(declaration));
    for (const auto &[name, positions] : index[kind])
        if (llvm::any_of(positions, [&](unsigned position) { return open[position]; }))
            add(name->getName());
    if (kind == TT_NEED_BODY && !instantiated && context.getLangOpts().CPlusPlus)
        add("~");
}

} // namespace tt
