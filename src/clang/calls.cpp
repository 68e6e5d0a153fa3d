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
    node->text = front.symbols.name(record);
}

// A wrapper such as std::function hides the type of the object that it is given, and so which function that is.
tt_node *Body::passed(const FunctionDecl *callee, const Stmt *source)
{
    tt_node *value = of(source);
    const CXXRecordDecl *record = value ? cast<Expr>(source)->getType()->getAsCXXRecordDecl() : nullptr;
    if (!record || !(value->flags & TT_NODE_CALLABLE) || value->kind == TT_NODE_FUNCTION ||
        !isa<CXXMethodDecl>(callee) || declaresSameEntity(record, cast<CXXMethodDecl>(callee)->getParent()))
        return value;
    const char *receiver = front.symbols.function(callee)->name;
    if (!tt_list_has(TT_LIST_WRAPPER_CONSTRUCTORS, receiver) && !tt_list_has(TT_LIST_WRAPPER_ASSIGNMENTS, receiver))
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
    if (method && method->isTrivial() && method->getOverloadedOperator() == OO_Equal)
        return addWithParts(TT_NODE_ASSIGN, source, "=");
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
    while (tt_node_is(named, TT_NODE_UNARY, "*") || tt_node_is(named, TT_NODE_INDEX, nullptr))
        named = tt_operand(named, 0);
    if (named && named->kind != TT_NODE_CALL)
        node->place = named->place;
    if (front.symbols.isVisitor(callee->getType()))
        node->flags |= TT_NODE_VISITOR;
    if (front.symbols.isTraverser(callee->getType()))
        node->flags |= TT_NODE_TRAVERSER;
    for (const Expr *argument : source->arguments())
        push(node, of(argument));
    return node;
}

tt_node *Body::construction(const CXXConstructExpr *source)
{
    const CXXConstructorDecl *constructor = source->getConstructor();
    if (constructor->isTrivial() || source->isElidable())
        if (tt_node *copied = source->getNumArgs() ? of(source->getArg(0)) : nullptr)
            return copied;
    if (constructor->isTrivial())
        return addWithParts(TT_NODE_OTHER, source);
    SmallVector<tt_node *> operands = {nullptr};
    for (const Expr *each : source->arguments())
        operands.push_back(passed(constructor, each));
    const VarDecl *variable = initialized.lookup(source);
    tt_node *node = callOf(constructor, variable ? variable->getLocation() : source->getLocation(), source);
    for (tt_node *operand : operands)
        push(node, operand);
    return node;
}

tt_node *Body::closure(const LambdaExpr *source)
{
    // `[name = function]` is the only store into that variable.
    for (const LambdaCapture &capture : source->captures()) {
        const auto *variable = source->isInitCapture(&capture) ? dyn_cast<VarDecl>(capture.getCapturedVar()) : nullptr;
        if (variable && front.symbols.typeFlags(variable->getType()) & TT_NODE_CALLABLE)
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
    if (const auto *allocation = dyn_cast<CXXNewExpr>(source)) {
        const FunctionDecl *callee = allocation->getOperatorNew();
        if (callee && !callee->isReservedGlobalPlacementOperator())
            return callOf(callee, source->getBeginLoc(), source);
    }
    if (const auto *deletion = dyn_cast<CXXDeleteExpr>(source); deletion && deletion->getOperatorDelete())
        return callOf(deletion->getOperatorDelete(), source->getBeginLoc(), source);
    if (isa<CXXThrowExpr>(source))
        return addWithParts(TT_NODE_THROW, source);
    if (const auto *lambda = dyn_cast<LambdaExpr>(source))
        return closure(lambda);
    if (isa<CXXThisExpr>(source)) {
        tt_node *node = addWithParts(TT_NODE_VARIABLE, source);
        node->variable = front.symbols.self(body->function);
        return node;
    }
    return nullptr;
}

} // namespace tt
