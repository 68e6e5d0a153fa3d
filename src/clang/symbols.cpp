// Functions and variables as the IR names them.
#include "front.h"

#include <clang/AST/Attr.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/Basic/SourceManager.h>

using namespace clang;

namespace
{

// The declaration whose text has the body: the definition, or the template that would give it. Null if none does.
const FunctionDecl *textOf(const FunctionDecl *function)
{
    const FunctionDecl *definition = nullptr;
    const FunctionDecl *pattern = function->getTemplateInstantiationPattern();
    if (!pattern)
        return function->isDefined(definition) ? definition : nullptr;
    if (!pattern->isDefined(definition))
        return function->isDefined(definition) ? definition : nullptr;
    const bool elsewhere = function->getTemplateSpecializationKind() == TSK_ExplicitInstantiationDeclaration;
    return elsewhere && !definition->isInlined() ? nullptr : definition;
}

const FunctionDecl *enclosingFunction(const Decl *declaration)
{
    return dyn_cast_or_null<FunctionDecl>(declaration->getParentFunctionOrMethod());
}

unsigned flag(bool condition, unsigned bit)
{
    return condition ? bit : 0;
}

} // namespace

namespace tt
{

const CXXMethodDecl *lambdaOperator(const FunctionDecl *function)
{
    const auto *method = dyn_cast<CXXMethodDecl>(function);
    return method && method->getParent()->isLambda() && method->getOverloadedOperator() == OO_Call ? method : nullptr;
}

Symbols::Symbols(ASTContext &context, tt_arena *arena, tt_unit *unit, Places &places, Types &types)
    : context(context), arena(arena), unit(unit), places(places), types(types), policy(context.getLangOpts())
{
}

StringRef Symbols::identifier(const FunctionDecl *declaration)
{
    if (declaration->getIdentifier())
        return declaration->getName();
    if (const auto *constructor = dyn_cast<CXXConstructorDecl>(declaration))
        if (constructor->getParent()->getIdentifier())
            return constructor->getParent()->getName();
    return isa<CXXDestructorDecl>(declaration) ? "~" : "operator";
}

// Not the mangled name: that of a local function depends on the order in which names were mangled.
const char *Symbols::key(const FunctionDecl *declaration)
{
    if (!context.getLangOpts().CPlusPlus || declaration->isExternC())
        return types.name(declaration);
    std::string text;
    llvm::raw_string_ostream out(text);
    declaration->getNameForDiagnostic(out, policy, /*Qualified=*/true);
    for (const ParmVarDecl *parameter : declaration->parameters())
        out << '|' << types.spelling(parameter->getType().getCanonicalType().getUnqualifiedType());
    if (const auto *method = dyn_cast<CXXMethodDecl>(declaration))
        out << '|' << method->getMethodQualifiers().getCVRQualifiers() << static_cast<int>(method->getRefQualifier());
    if (enclosingFunction(declaration) || lambdaOperator(declaration))
        out << '@' << tt_place_span(places.place(declaration->getLocation())).begin;
    return places.intern(text);
}

unsigned Symbols::flagsOf(const FunctionDecl *declaration)
{
    const auto *method = dyn_cast<CXXMethodDecl>(declaration);
    const auto *constructor = dyn_cast<CXXConstructorDecl>(declaration);
    const bool lambda = lambdaOperator(declaration);
    const FunctionDecl *text = textOf(declaration);
    return flag(declaration->isExternallyVisible() && !lambda && !enclosingFunction(declaration),
                TT_FUNCTION_EXTERNAL) |
           flag(text, TT_FUNCTION_DEFINED) | flag(lambda, TT_FUNCTION_LAMBDA) |
           flag(method && method->isImplicitObjectMemberFunction() && !lambda, TT_FUNCTION_METHOD) |
           flag(constructor, TT_FUNCTION_CONSTRUCTOR) | flag(text && text->hasAttr<WeakAttr>(), TT_FUNCTION_WEAK) |
           flag(isa<CXXDestructorDecl>(declaration), TT_FUNCTION_DESTRUCTOR) |
           flag(declaration->getOverloadedOperator() == OO_Equal, TT_FUNCTION_ASSIGNMENT) |
           flag(declaration->getTemplateInstantiationPattern(), TT_FUNCTION_TEMPLATE) |
           flag(constructor ? constructor->isCopyConstructor() : method && method->isCopyAssignmentOperator(),
                TT_FUNCTION_COPY) |
           flag(text && text->isInlined(), TT_FUNCTION_INLINE) | flag(declaration->isPureVirtual(), TT_FUNCTION_PURE) |
           flag(isa<CXXMethodDecl>(declaration) && cast<CXXMethodDecl>(declaration)->isConst(), TT_FUNCTION_CONST) |
           flag(constructor ? constructor->isMoveConstructor() : method && method->isMoveAssignmentOperator(),
                TT_FUNCTION_MOVE) |
           flag(context.getLangOpts().CPlusPlus && !declaration->isExternC(), TT_FUNCTION_CXX) |
           flag(method ? method->isImplicit() || method->isDefaulted()
                       : !context.getLangOpts().CPlusPlus && declaration->isImplicit(),
                TT_FUNCTION_IMPLICIT);
}

void Symbols::describeOverrides(tt_function *function, const CXXMethodDecl *method)
{
    function->record = types.record(method->getParent());
    SmallVector<const CXXMethodDecl *> methods(method->overridden_methods());
    while (!methods.empty()) {
        const CXXMethodDecl *base = methods.pop_back_val();
        TT_PUSH(arena, function->overrides, key(base));
        llvm::append_range(methods, base->overridden_methods());
    }
}

void Symbols::locate(tt_function *function)
{
    const FunctionDecl *first = declaration(function);
    const FunctionDecl *text = textOf(first);
    const FunctionDecl *shown = text ? text : first;
    // The compiler declares a library function where it is first used, and a project may declare one itself.
    const bool builtin = first->getBuiltinID() != 0 || first->isReplaceableGlobalAllocationFunction();
    function->origin = builtin && !text ? TT_FROM_LIBRARY : places.origin(shown->getLocation());
    function->declared = builtin && !text ? TT_FROM_LIBRARY : places.origin(first->getLocation());
    if (first->getTemplateSpecializationKind() == TSK_ExplicitSpecialization)
        function->declared = function->origin;
    if (function->origin != TT_FROM_PROJECT)
        return;
    const CXXMethodDecl *lambda = lambdaOperator(shown);
    function->place = places.place(lambda ? lambda->getParent()->getLocation() : shown->getLocation());
    function->extent = places.extent(shown->getSourceRange());
    function->prototypes.count = 0;
    for (const FunctionDecl *other : shown->redecls())
        if (other != shown && !other->isImplicit() && places.origin(other->getLocation()) == TT_FROM_PROJECT)
            TT_PUSH(arena, function->prototypes, places.extent(other->getSourceRange()));
}

tt_function *Symbols::known(const FunctionDecl *declaration) const
{
    return functions.lookup(declaration->getCanonicalDecl());
}

tt_function *Symbols::function(const FunctionDecl *declaration) // NOLINT(misc-no-recursion): as deep as lambdas nest
{
    if (tt_function *found = known(declaration))
        return found;
    declaration = declaration->getCanonicalDecl();
    auto *added = TT_NEW(arena, tt_function);
    const auto *method = dyn_cast<CXXMethodDecl>(declaration);
    if (const FunctionDecl *parent = enclosingFunction(declaration); method && parent && !parent->isTemplated())
        added->parent = function(parent);
    added->index = unit->functions.count;
    added->unit = unit;
    added->name = types.name(declaration);
    added->identifier = places.intern(identifier(declaration));
    added->key = key(declaration);
    added->flags = flagsOf(declaration);
    added->type = types.type(declaration->getMostRecentDecl()->getType());
    TT_PUSH(arena, unit->functions, added);
    declarations.push_back(declaration);
    functions[declaration] = added;
    locate(added);
    if (method)
        describeOverrides(added, method);
    return added;
}

tt_variable *Symbols::addVariable()
{
    auto *added = TT_NEW(arena, tt_variable);
    added->index = unit->variables.count;
    added->unit = unit;
    TT_PUSH(arena, unit->variables, added);
    return added;
}

unsigned Symbols::flagsOf(const VarDecl *declaration)
{
    const QualType type = declaration->getType();
    const bool destroyed = declaration->hasAttr<CleanupAttr>() || type.isDestructedType() != QualType::DK_none;
    return flag(isa<ParmVarDecl>(declaration), TT_VARIABLE_PARAMETER) |
           flag(declaration->hasGlobalStorage(), TT_VARIABLE_STATIC) |
           flag(declaration->hasGlobalStorage() && declaration->isExternallyVisible(), TT_VARIABLE_EXTERNAL) |
           flag(context.getBaseElementType(type).isConstQualified(), TT_VARIABLE_CONST) |
           flag(type->isReferenceType(), TT_VARIABLE_REFERENCE) |
           flag(declaration->isImplicit(), TT_VARIABLE_IMPLICIT) |
           flag(declaration->isCXXForRangeDecl(), TT_VARIABLE_LOOP) | flag(destroyed, TT_VARIABLE_CLEANUP) |
           flag(declaration->getTLSKind() == VarDecl::TLS_Dynamic && !declaration->hasConstantInitialization(),
                TT_VARIABLE_THREAD);
}

tt_variable *Symbols::variable(const ValueDecl *declaration)
{
    const Decl *first = declaration->getCanonicalDecl();
    if (tt_variable *found = variables.lookup(first))
        return found;
    tt_variable *added = variables[first] = addVariable();
    if (const auto *object = dyn_cast<VarDecl>(declaration)) {
        const VarDecl *initialized = nullptr;
        if (object->getAnyInitializer(initialized))
            declaration = object = initialized;
        added->flags = flagsOf(object);
    }
    added->name = added->key = places.intern(declaration->getNameAsString());
    if (added->flags & TT_VARIABLE_EXTERNAL && context.getLangOpts().CPlusPlus) {
        std::string text;
        llvm::raw_string_ostream out(text);
        declaration->getNameForDiagnostic(out, policy, /*Qualified=*/true);
        added->key = places.intern(text);
    }
    added->type = types.type(declaration->getType());
    added->origin = places.origin(declaration->getLocation());
    if (added->origin == TT_FROM_PROJECT) {
        added->spelling = types.spelling(declaration->getType());
        added->place = places.place(declaration->getLocation());
        added->extent = places.extent(declaration->getSourceRange());
    }
    if (const FunctionDecl *owner = enclosingFunction(declaration); owner && !owner->isTemplated())
        added->function = function(owner);
    return added;
}

tt_variable *Symbols::self(tt_function *method)
{
    while (method && method->flags & TT_FUNCTION_LAMBDA)
        method = method->parent;
    tt_variable *&found = variables[method];
    if (!found) {
        found = addVariable();
        found->name = found->key = "this";
        const auto *owner = method ? dyn_cast<CXXMethodDecl>(declaration(method)) : nullptr;
        found->type = owner && owner->isImplicitObjectMemberFunction() ? types.type(owner->getThisType()) : nullptr;
        found->flags = TT_VARIABLE_PARAMETER | TT_VARIABLE_IMPLICIT;
        found->origin = method ? method->origin : TT_FROM_PROJECT;
        found->function = method;
    }
    return found;
}

} // namespace tt
