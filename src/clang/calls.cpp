// Turns calls into nodes, and with them what C++ makes into calls: constructors, new, delete and lambdas.
#include "body.h"

#include <clang/AST/DeclTemplate.h>

using namespace clang;

namespace
{

// The call operator that a lambda's conversion to a function pointer stands for; null for any other function.
const FunctionDecl *convertedLambda(const FunctionDecl *callee)
{
    const auto *conversion = dyn_cast<CXXConversionDecl>(callee);
    if (!conversion || !conversion->getParent()->isLambda())
        return nullptr;
    const CXXMethodDecl *call = conversion->getParent()->getLambdaCallOperator();
    FunctionTemplateDecl *generic = call->getDescribedFunctionTemplate();
    const TemplateArgumentList *arguments = conversion->getTemplateSpecializationArgs();
    void *unused = nullptr;
    return generic && arguments ? generic->findSpecialization(arguments->asArray(), unused) : call;
}

// The call operators of a class that calls can run: of a template, its instances.
SmallVector<const FunctionDecl *, 2> callOperators(const CXXRecordDecl *record, ASTContext &context)
{
    SmallVector<const FunctionDecl *, 2> found;
    for (const NamedDecl *member : record->lookup(context.DeclarationNames.getCXXOperatorName(OO_Call))) {
        if (const auto *generic = dyn_cast<FunctionTemplateDecl>(member->getUnderlyingDecl()))
            llvm::append_range(found, generic->specializations());
        else if (const auto *plain = dyn_cast<FunctionDecl>(member->getUnderlyingDecl()))
            found.push_back(plain);
    }
    return found;
}

// Whether it constructs or assigns an object of a class template whose argument is a function type.
bool erasesType(const CXXMethodDecl *method)
{
    const auto *instance = dyn_cast<ClassTemplateSpecializationDecl>(method->getParent());
    if (!instance || !instance->isInStdNamespace() || !instance->getTemplateArgs().size() ||
        (!isa<CXXConstructorDecl>(method) && method->getOverloadedOperator() != OO_Equal))
        return false;
    const TemplateArgument &first = instance->getTemplateArgs()[0];
    return first.getKind() == TemplateArgument::Type && first.getAsType()->isFunctionType();
}

// A trivial copy reads its source with no conversion to say so.
tt_node *loaded(tt_node *node)
{
    if (node && node->flags & TT_NODE_LVALUE)
        node->flags |= TT_NODE_LOADED;
    return node;
}

SourceLocation nameOf(const CallExpr *call)
{
    const Expr *callee = call->getCallee()->IgnoreParenImpCasts();
    if (isa<CXXOperatorCallExpr>(call) || callee->getExprLoc().isInvalid())
        return call->getExprLoc().isValid() ? call->getExprLoc() : call->getBeginLoc();
    return isa<DeclRefExpr>(callee) ? cast<DeclRefExpr>(callee)->getLocation() : callee->getExprLoc();
}

} // namespace

namespace tt
{

tt_node *Body::callOf(const FunctionDecl *callee, SourceLocation location, const Stmt *source)
{
    tt_node *node = add(TT_NODE_CALL, location, source);
    node->function = front.symbols.function(callee);
    return node;
}

void Body::dispatch(tt_node *node, const CXXMethodDecl *method, const Expr *object)
{
    if (!method->isVirtual() || !object)
        return;
    if (const CXXMethodDecl *only = method->getDevirtualizedMethod(object, /*IsAppleKext=*/false)) {
        node->function = front.symbols.function(only);
        return;
    }
    const CXXRecordDecl *record = object->getBestDynamicClassType();
    if (const CXXMethodDecl *nearest = method->getCorrespondingMethodInClass(record))
        node->function = front.symbols.function(nearest);
    node->flags |= TT_NODE_VIRTUAL;
    node->subject = front.types.type(front.context.getTypeDeclType(static_cast<const TypeDecl *>(record)));
}

// A wrapper such as std::function hides the type of the object that it is given, and so which function that is.
tt_node *Body::passed(const FunctionDecl *callee, const Stmt *source)
{
    tt_node *value = of(source);
    const CXXRecordDecl *record = value ? cast<Expr>(source)->getType()->getAsCXXRecordDecl() : nullptr;
    if (!record || !tt_is_callable(value) || value->kind == TT_NODE_FUNCTION || !isa<CXXMethodDecl>(callee) ||
        declaresSameEntity(record, cast<CXXMethodDecl>(callee)->getParent()))
        return value;
    if (!erasesType(cast<CXXMethodDecl>(callee)))
        return value;
    tt_node *choice = nullptr;
    for (const FunctionDecl *function : callOperators(record, front.context)) {
        tt_node *next = name(function, source->getBeginLoc(), nullptr);
        if (choice) {
            tt_node *either = add(TT_NODE_CHOICE, source->getBeginLoc());
            for (tt_node *operand : {value, choice, next})
                push(either, operand);
            next = either;
        }
        choice = next;
    }
    return choice ? choice : value;
}

tt_node *Body::call(const CallExpr *source)
{
    const FunctionDecl *callee = source->getDirectCallee();
    const auto *method = dyn_cast<CXXMethodDecl>(callee);
    const Parts parts = partsOf(source);
    if (const FunctionDecl *lambda = convertedLambda(callee))
        return name(lambda, source->getBeginLoc(), source);
    if (method && method->isTrivial() && method->getOverloadedOperator() == OO_Equal) {
        loaded(of(parts.back()));
        return operation(TT_NODE_ASSIGN, source, TT_OP_ASSIGN);
    }
    SmallVector<tt_node *> operands;
    for (const Stmt *part : parts)
        operands.push_back(passed(callee, part));
    tt_node *node = callOf(callee, nameOf(source), source);
    const bool throughObject = method && isa<CXXOperatorCallExpr, CXXMemberCallExpr>(source);
    const bool dropsObject = throughObject && (method->isStatic() || node->function->flags & TT_FUNCTION_LAMBDA);
    for (tt_node *operand : llvm::drop_begin(operands, dropsObject ? 1 : 0))
        push(node, operand);
    const auto *access = dyn_cast<MemberExpr>(source->getCallee()->IgnoreParens());
    if (throughObject && (!access || !access->hasQualifier()))
        dispatch(node, method, cast_or_null<Expr>(parts.front()));
    return node;
}

tt_node *Body::indirectCall(const CallExpr *source)
{
    const Expr *callee = source->getCallee()->IgnoreParens();
    if (isa<CXXPseudoDestructorExpr>(callee))
        return addWithParts(TT_NODE_OTHER, source);
    tt_node *node = add(TT_NODE_CALL, source->getBeginLoc(), source);
    node->target = of(callee);
    if (const auto *bound = dyn_cast<BinaryOperator>(callee); bound && bound->isPtrMemOp()) {
        node->target = of(bound->getRHS());
        push(node, of(bound->getLHS()));
    }
    const tt_node *named = node->target;
    while (tt_node_is(named, TT_NODE_UNARY, TT_OP_DEREFERENCE) || tt_node_is(named, TT_NODE_INDEX, TT_OP_NONE))
        named = tt_operand(named, 0);
    if (named && named->kind != TT_NODE_CALL)
        node->place = named->place;
    for (const Expr *argument : source->arguments())
        push(node, of(argument));
    return node;
}

tt_node *Body::construction(const CXXConstructExpr *source)
{
    const CXXConstructorDecl *constructor = source->getConstructor();
    if (constructor->isTrivial() || source->isElidable())
        if (tt_node *copied = source->getNumArgs() ? of(source->getArg(0)) : nullptr)
            return loaded(copied);
    if (constructor->isTrivial())
        return addWithParts(TT_NODE_OTHER, source);
    const CXXCtorInitializer *initializer = delegated.lookup(source);
    SmallVector<tt_node *> operands = {initializer ? self(source->getLocation(), initializer->getBaseClass())
                                                   : nullptr};
    for (const Expr *each : source->arguments())
        operands.push_back(passed(constructor, each));
    const VarDecl *variable = initialized.lookup(source);
    tt_node *node = callOf(constructor, variable ? variable->getLocation() : source->getLocation(), source);
    for (tt_node *operand : operands)
        push(node, operand);
    return node;
}

tt_node *Body::allocation(const CXXNewExpr *source)
{
    const FunctionDecl *callee = source->getOperatorNew();
    tt_node *storage = nullptr;
    if (callee && callee->isReservedGlobalPlacementOperator())
        storage = of(source->getPlacementArg(0));
    else if (callee)
        storage = callOf(callee, source->getBeginLoc(), source);
    tt_node *node = add(TT_NODE_NEW, source->getBeginLoc(), source);
    push(node, storage);
    push(node, of(source->getInitializer()));
    return node;
}

tt_node *Body::closure(const LambdaExpr *source)
{
    // `[name = value]` is the only store into that variable.
    for (const LambdaCapture &capture : source->captures()) {
        const auto *variable = source->isInitCapture(&capture) ? dyn_cast<VarDecl>(capture.getCapturedVar()) : nullptr;
        if (variable && !variable->isParameterPack())
            declare(variable);
    }
    if (source->isGenericLambda())
        return addWithParts(TT_NODE_OTHER, source);
    tt_node *node = addWithParts(TT_NODE_FUNCTION, source);
    node->function = front.symbols.function(source->getCallOperator());
    return node;
}

// Null for an expression that is none of these.
tt_node *Body::cxxOperation(const Expr *source)
{
    if (const auto *constructed = dyn_cast<CXXConstructExpr>(source))
        return construction(constructed);
    if (const auto *inherited = dyn_cast<CXXInheritedCtorInitExpr>(source))
        return callOf(inherited->getConstructor(), source->getBeginLoc(), source);
    if (const auto *made = dyn_cast<CXXNewExpr>(source))
        return allocation(made);
    if (const auto *deletion = dyn_cast<CXXDeleteExpr>(source); deletion && deletion->getOperatorDelete()) {
        tt_node *node = callOf(deletion->getOperatorDelete(), source->getBeginLoc(), source);
        push(node, of(deletion->getArgument()));
        return node;
    }
    if (isa<CXXThrowExpr>(source))
        return addWithParts(TT_NODE_THROW, source);
    if (const auto *lambda = dyn_cast<LambdaExpr>(source))
        return closure(lambda);
    if (isa<CXXThisExpr>(source)) {
        tt_node *node = addWithParts(TT_NODE_VARIABLE, source);
        node->variable = front.symbols.self(body->function);
        node->flags |= TT_NODE_LVALUE | TT_NODE_LOADED;
        return node;
    }
    return nullptr;
}

} // namespace tt
