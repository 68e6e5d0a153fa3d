// Turns expressions into nodes. The control-flow graph offers operands before what uses them; whatever it leaves
// out is lowered on the way.
#include "body.h"

#include <llvm/Support/SaveAndRestore.h>

using namespace clang;

namespace
{

constexpr size_t LongestString = 80;

const Stmt *withoutParentheses(const Stmt *source)
{
    return isa_and_nonnull<Expr>(source) ? cast<Expr>(source)->IgnoreParens() : source;
}

// What a wrapper that leaves no node stands for; null for anything else.
const Expr *wrapped(const Stmt *source)
{
    if (const auto *opaque = dyn_cast<OpaqueValueExpr>(source))
        return opaque->getSourceExpr();
    if (const auto *loop = dyn_cast<ArrayInitLoopExpr>(source))
        return loop->getSubExpr();
    if (const auto *list = dyn_cast<InitListExpr>(source))
        return list->getNumInits() == 1 && list->getInit(0) && list->isTransparent() ? list->getInit(0) : nullptr;
    if (isa<CastExpr, FullExpr, MaterializeTemporaryExpr, CXXBindTemporaryExpr, CompoundLiteralExpr,
            SubstNonTypeTemplateParmExpr, CXXStdInitializerListExpr, CXXRewrittenBinaryOperator>(source))
        return cast<Expr>(*source->child_begin());
    return nullptr;
}

tt_node *markIfDiscarded(tt_node *node, const Stmt *wrapper)
{
    if (node && isa<CastExpr>(wrapper) && cast<CastExpr>(wrapper)->getCastKind() == CK_ToVoid)
        node->flags |= TT_NODE_DISCARDED;
    return node;
}

} // namespace

namespace tt
{

Body::Parts Body::partsOf(const Stmt *source)
{
    if (const Expr *inner = wrapped(source))
        return {inner};
    if (const auto *call = dyn_cast<CallExpr>(source); call && call->getDirectCallee()) {
        Parts parts(call->arg_begin(), call->arg_end());
        if (const auto *method = dyn_cast<CXXMemberCallExpr>(call))
            parts.insert(parts.begin(), method->getImplicitObjectArgument());
        return parts;
    }
    if (const auto *lambda = dyn_cast<LambdaExpr>(source))
        return Parts(lambda->capture_init_begin(), lambda->capture_init_end());
    if (const auto *choice = dyn_cast<AbstractConditionalOperator>(source))
        return {choice->getCond(), choice->getTrueExpr(), choice->getFalseExpr()};
    if (isa<UnaryExprOrTypeTraitExpr, OffsetOfExpr, StmtExpr, CXXNoexceptExpr, CXXCatchStmt, BlockExpr>(source))
        return {};
    return Parts(source->child_begin(), source->child_end());
}

tt_node *Body::of(const Stmt *source) const
{
    return nodes.lookup(withoutParentheses(source));
}

// NOLINTBEGIN(misc-no-recursion): only a default argument inside another goes a level deeper

tt_node *Body::lower(const Stmt *root)
{
    SmallVector<std::pair<const Stmt *, bool>, 16> stack = {{withoutParentheses(root), false}};
    while (!stack.empty()) {
        auto [source, ready] = stack.pop_back_val();
        if (!source || nodes.contains(source))
            continue;
        if (ready) {
            tt_node *node = build(source);
            nodes[source] = node;
            continue;
        }
        stack.emplace_back(source, true);
        const Parts parts = partsOf(source);
        for (const Stmt *part : llvm::reverse(parts))
            stack.emplace_back(withoutParentheses(part), false);
    }
    return of(root);
}

// A default argument or member initializer is one tree for all its uses, and is reported at each.
tt_node *Body::borrow(const Expr *source, SourceLocation use)
{
    const llvm::SaveAndRestore location(borrowedAt, borrowedAt.isValid() ? borrowedAt : use);
    decltype(nodes) outer;
    std::swap(nodes, outer);
    tt_node *node = lower(source);
    std::swap(nodes, outer);
    return node;
}

tt_node *Body::build(const Stmt *source)
{
    if (const Expr *inner = wrapped(source))
        return markIfDiscarded(of(inner), source);
    if (const auto *reference = dyn_cast<DeclRefExpr>(source))
        return name(reference->getDecl(), reference->getLocation(), source);
    if (const auto *access = dyn_cast<MemberExpr>(source))
        return member(access);
    if (const auto *invocation = dyn_cast<CallExpr>(source))
        return invocation->getDirectCallee() ? call(invocation) : indirectCall(invocation);
    if (const auto *unary = dyn_cast<UnaryOperator>(source))
        return fold(
            addWithParts(TT_NODE_UNARY, source, front.places.intern(UnaryOperator::getOpcodeStr(unary->getOpcode()))),
            unary);
    if (const auto *binary = dyn_cast<BinaryOperator>(source))
        return fold(addWithParts(binary->isAssignmentOp() ? TT_NODE_ASSIGN : TT_NODE_BINARY, source,
                                 front.places.intern(binary->getOpcodeStr())),
                    binary);
    if (const auto *choice = dyn_cast<AbstractConditionalOperator>(source))
        return fold(addWithParts(TT_NODE_CHOICE, source), choice);
    if (const auto *subscript = dyn_cast<ArraySubscriptExpr>(source)) {
        tt_node *node = add(TT_NODE_INDEX, subscript->getExprLoc(), source);
        push(node, of(subscript->getBase()));
        push(node, of(subscript->getIdx()));
        return node;
    }
    if (const auto *list = dyn_cast<InitListExpr>(source))
        return aggregate(list, Parts(list->begin(), list->end()), list->getInitializedFieldInUnion());
    if (const auto *list = dyn_cast<CXXParenListInitExpr>(source))
        return aggregate(list, partsOf(list), list->getInitializedFieldInUnion());
    if (const auto *declarations = dyn_cast<DeclStmt>(source)) {
        const auto *variable = dyn_cast<VarDecl>(*declarations->decl_begin());
        return variable ? declare(variable) : nullptr;
    }
    if (isa<ReturnStmt>(source))
        return addWithParts(TT_NODE_RETURN, source);
    if (const auto *argument = dyn_cast<CXXDefaultArgExpr>(source))
        return borrow(argument->getExpr(), argument->getUsedLocation());
    if (const auto *initializer = dyn_cast<CXXDefaultInitExpr>(source))
        return borrow(initializer->getExpr(), initializer->getUsedLocation());
    const auto *expression = dyn_cast<Expr>(source);
    if (!expression || isa<ImplicitValueInitExpr, NoInitExpr>(source))
        return nullptr;
    tt_node *node = cxxOperation(expression);
    return node ? node : leaf(expression);
}

// NOLINTEND(misc-no-recursion)

tt_node *Body::add(tt_node_kind kind, SourceLocation location, const Stmt *source)
{
    auto *node = TT_NEW(arena, tt_node);
    node->index = body->nodes.count;
    node->kind = kind;
    node->body = body;
    node->block = block;
    node->statement = statement;
    node->place = front.places.place(borrowedAt.isValid() ? borrowedAt : location);
    if (!node->place.spelled.file && !node->place.macro && body->function)
        node->place = statement ? statement->place : body->function->place;
    if (source && inProject && borrowedAt.isInvalid())
        node->extent = front.places.extent(source->getSourceRange());
    if (const auto *expression = dyn_cast_or_null<Expr>(source); expression && !expression->getType().isNull()) {
        node->type = inProject ? front.symbols.typeName(expression->getType()) : nullptr;
        node->flags = front.symbols.typeFlags(expression->getType());
    }
    TT_PUSH(arena, body->nodes, node);
    TT_PUSH(arena, block->nodes, node);
    return node;
}

void Body::push(tt_node *node, tt_node *operand) const
{
    TT_PUSH(arena, node->operands, operand);
}

tt_node *Body::addWithParts(tt_node_kind kind, const Stmt *source, const char *text)
{
    tt_node *node = add(kind, isa<Expr>(source) ? cast<Expr>(source)->getExprLoc() : source->getBeginLoc(), source);
    node->text = text;
    for (const Stmt *part : partsOf(source))
        push(node, of(part));
    return node;
}

tt_node *Body::fold(tt_node *node, const Expr *source) const
{
    TT_EACH (operand, node->operands)
        if (*operand && !((*operand)->flags & TT_NODE_KNOWN))
            return node;
    Expr::EvalResult result;
    if (source->isValueDependent() || !source->getType()->isIntegralOrEnumerationType() ||
        !source->EvaluateAsInt(result, front.context))
        return node;
    node->flags |= TT_NODE_KNOWN;
    node->value = result.Val.getInt().extOrTrunc(64).getSExtValue();
    return node;
}

tt_node *Body::name(const ValueDecl *declaration, SourceLocation location, const Stmt *source)
{
    if (const auto *function = dyn_cast<FunctionDecl>(declaration)) {
        tt_node *node = add(TT_NODE_FUNCTION, location, source);
        node->function = front.symbols.function(function);
        node->flags |= TT_NODE_CALLABLE;
        if (const auto *method = dyn_cast<CXXMethodDecl>(function); method && method->isVirtual()) {
            node->flags |= TT_NODE_VIRTUAL;
            node->text = front.symbols.name(method->getParent());
        }
        return node;
    }
    const bool stored = isa<VarDecl, BindingDecl>(declaration);
    tt_node *node = add(stored ? TT_NODE_VARIABLE : TT_NODE_CONSTANT, location, source);
    node->variable = stored ? front.symbols.variable(declaration) : nullptr;
    return source && (!stored || declaration->getType().isConstQualified()) ? fold(node, cast<Expr>(source)) : node;
}

tt_node *Body::member(const MemberExpr *source)
{
    const auto *field = dyn_cast<FieldDecl>(source->getMemberDecl());
    if (!field)
        return name(source->getMemberDecl(), source->getMemberLoc(), source);
    if (field->isAnonymousStructOrUnion())
        return of(source->getBase());
    tt_node *node = addWithParts(TT_NODE_FIELD, source);
    node->field = front.symbols.field(field);
    const MemberExpr *outermost = source;
    while (const auto *base = dyn_cast<MemberExpr>(outermost->getBase())) {
        if (base->getMemberDecl()->getIdentifier())
            break;
        outermost = base;
    }
    if (outermost->isArrow())
        node->flags |= TT_NODE_ARROW;
    return node;
}

tt_node *Body::ownField(const FieldDecl *field, SourceLocation location)
{
    tt_node *object = add(TT_NODE_VARIABLE, location);
    object->variable = front.symbols.self(body->function);
    tt_node *node = add(TT_NODE_FIELD, location);
    node->field = front.symbols.field(field);
    node->flags = TT_NODE_ARROW | front.symbols.typeFlags(field->getType());
    push(node, object);
    return node;
}

tt_node *Body::declare(const VarDecl *variable)
{
    tt_node *node = add(TT_NODE_DECLARE, variable->getLocation());
    node->variable = front.symbols.variable(variable);
    node->extent = node->variable->extent;
    node->flags = front.symbols.typeFlags(variable->getType());
    if (tt_node *value = of(variable->getInit()))
        push(node, value);
    return node;
}

tt_node *Body::aggregate(const Expr *source, ArrayRef<const Stmt *> values, const FieldDecl *unionField)
{
    const RecordDecl *record = source->getType()->getAsRecordDecl();
    // For each value its field; null for a base class or an element.
    SmallVector<const FieldDecl *> fields;
    if (const auto *object = dyn_cast_or_null<CXXRecordDecl>(record))
        fields.resize(object->getNumBases());
    if (unionField)
        fields.push_back(unionField);
    else if (record)
        llvm::copy_if(record->fields(), std::back_inserter(fields),
                      [](const FieldDecl *field) { return !field->isUnnamedBitField(); });
    fields.resize(values.size());
    tt_nodes entries = {};
    for (size_t i = 0; i < values.size(); i++) {
        tt_node *value = of(values[i]);
        if (!value)
            continue;
        if (record && value->kind == TT_NODE_AGGREGATE && (!fields[i] || fields[i]->isAnonymousStructOrUnion())) {
            TT_EACH (inherited, value->operands)
                TT_PUSH(arena, entries, *inherited);
            continue;
        }
        tt_node *entry = add(TT_NODE_ENTRY, SourceLocation());
        entry->place = value->place;
        entry->field = fields[i] ? front.symbols.field(fields[i]) : nullptr;
        entry->value = static_cast<int64_t>(i);
        push(entry, value);
        TT_PUSH(arena, entries, entry);
    }
    tt_node *node = add(TT_NODE_AGGREGATE, source->getBeginLoc(), source);
    node->text = record ? front.symbols.name(record) : nullptr;
    node->operands = entries;
    return node;
}

tt_node *Body::offset(const OffsetOfExpr *source)
{
    const OffsetOfNode &last = source->getComponent(source->getNumComponents() - 1);
    const bool named = last.getKind() == OffsetOfNode::Field;
    tt_node *node = add(named ? TT_NODE_OFFSET : TT_NODE_CONSTANT, source->getBeginLoc(), source);
    node->field = named ? front.symbols.field(last.getField()) : nullptr;
    return fold(node, source);
}

tt_node *Body::leaf(const Expr *source)
{
    if (const auto *position = dyn_cast<OffsetOfExpr>(source))
        return offset(position);
    if (const auto *compound = dyn_cast<StmtExpr>(source)) {
        const auto *last = dyn_cast_or_null<ValueStmt>(compound->getSubStmt()->body_back());
        return last ? of(last->getExprStmt()) : nullptr;
    }
    if (const auto *string = dyn_cast<StringLiteral>(source))
        return addWithParts(TT_NODE_STRING, source, front.places.intern(string->getBytes().take_front(LongestString)));
    if (const auto *size = dyn_cast<UnaryExprOrTypeTraitExpr>(source))
        return fold(addWithParts(TT_NODE_CONSTANT, source, front.symbols.typeName(size->getTypeOfArgument())), source);
    if (isa<IntegerLiteral, CharacterLiteral, CXXBoolLiteralExpr, CXXNoexceptExpr>(source))
        return fold(addWithParts(TT_NODE_CONSTANT, source), source);
    if (isa<CXXNullPtrLiteralExpr, GNUNullExpr, CXXScalarValueInitExpr>(source)) {
        tt_node *node = addWithParts(TT_NODE_CONSTANT, source);
        node->flags |= TT_NODE_KNOWN;
        return node;
    }
    return addWithParts(TT_NODE_OTHER, source);
}

} // namespace tt
