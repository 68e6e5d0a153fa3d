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

tt_operator operatorOf(const UnaryOperator *source)
{
    if (source->isIncrementDecrementOp())
        return source->isIncrementOp() ? TT_OP_INCREMENT : TT_OP_DECREMENT;
    const std::pair<UnaryOperatorKind, tt_operator> known[] = {
        {UO_Deref, TT_OP_DEREFERENCE}, {UO_AddrOf, TT_OP_ADDRESS}, {UO_LNot, TT_OP_NOT},
        {UO_Plus, TT_OP_PLUS},         {UO_Minus, TT_OP_NEGATE},   {UO_Not, TT_OP_COMPLEMENT}};
    const auto *found = llvm::find_if(known, [&](const auto &each) { return each.first == source->getOpcode(); });
    return found == std::end(known) ? TT_OP_OTHER : found->second;
}

tt_operator operatorOf(const BinaryOperator *source)
{
    const BinaryOperatorKind kind = source->isCompoundAssignmentOp()
                                        ? BinaryOperator::getOpForCompoundAssignment(source->getOpcode())
                                        : source->getOpcode();
    const std::pair<BinaryOperatorKind, tt_operator> known[] = {
        {BO_Assign, TT_OP_ASSIGN},  {BO_Add, TT_OP_ADD},          {BO_Sub, TT_OP_SUBTRACT},
        {BO_Mul, TT_OP_MULTIPLY},   {BO_Div, TT_OP_DIVIDE},       {BO_Rem, TT_OP_REMAINDER},
        {BO_Shl, TT_OP_SHIFT_LEFT}, {BO_Shr, TT_OP_SHIFT_RIGHT},  {BO_And, TT_OP_AND},
        {BO_Or, TT_OP_OR},          {BO_Xor, TT_OP_XOR},          {BO_EQ, TT_OP_EQUAL},
        {BO_NE, TT_OP_NOT_EQUAL},   {BO_LT, TT_OP_LESS},          {BO_LE, TT_OP_LESS_EQUAL},
        {BO_GT, TT_OP_GREATER},     {BO_GE, TT_OP_GREATER_EQUAL}, {BO_LAnd, TT_OP_LOGICAL_AND},
        {BO_LOr, TT_OP_LOGICAL_OR}, {BO_Comma, TT_OP_COMMA}};
    const auto *found = llvm::find_if(known, [&](const auto &each) { return each.first == kind; });
    return found == std::end(known) ? TT_OP_OTHER : found->second;
}

const CXXRecordDecl *classOf(QualType type)
{
    return type->isPointerType() ? type->getPointeeCXXRecordDecl() : type->getAsCXXRecordDecl();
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
        return isa<CastExpr>(source) ? convert(of(inner), cast<CastExpr>(source)) : of(inner);
    if (const auto *reference = dyn_cast<DeclRefExpr>(source))
        return name(reference->getDecl(), reference->getLocation(), source);
    if (const auto *access = dyn_cast<MemberExpr>(source))
        return member(access);
    if (const auto *invocation = dyn_cast<CallExpr>(source))
        return invocation->getDirectCallee() ? call(invocation) : indirectCall(invocation);
    if (const auto *unary = dyn_cast<UnaryOperator>(source))
        return operation(TT_NODE_UNARY, unary, operatorOf(unary));
    if (const auto *binary = dyn_cast<BinaryOperator>(source))
        return operation(binary->isAssignmentOp() ? TT_NODE_ASSIGN : TT_NODE_BINARY, binary, operatorOf(binary));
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
        node->type = front.types.type(expression->getType());
        node->flags = expression->isGLValue() && kind != TT_NODE_FUNCTION ? TT_NODE_LVALUE : 0;
    }
    if (kind == TT_NODE_CALL || kind == TT_NODE_THROW)
        node->handler = handlerOf.lookup(tryOf.lookup(source));
    TT_PUSH(arena, body->nodes, node);
    TT_PUSH(arena, block->nodes, node);
    return node;
}

void Body::push(tt_node *node, tt_node *operand) const
{
    TT_PUSH(arena, node->operands, operand);
}

tt_node *Body::addWithParts(tt_node_kind kind, const Stmt *source)
{
    tt_node *node = add(kind, isa<Expr>(source) ? cast<Expr>(source)->getExprLoc() : source->getBeginLoc(), source);
    for (const Stmt *part : partsOf(source))
        push(node, of(part));
    return node;
}

tt_node *Body::operation(tt_node_kind kind, const Expr *source, tt_operator op)
{
    tt_node *node = addWithParts(kind, source);
    node->op = op;
    if (isa<UnaryOperator>(source) && cast<UnaryOperator>(source)->isPostfix())
        node->flags |= TT_NODE_POSTFIX;
    return fold(node, source);
}

tt_node *Body::convert(tt_node *node, const CastExpr *source)
{
    // An opaque value has several users, and they convert it differently.
    if (!node || isa<OpaqueValueExpr>(source->getSubExpr()->IgnoreParenImpCasts()))
        return node;
    const CastKind kind = source->getCastKind();
    if (kind == CK_LValueToRValue)
        node->flags |= TT_NODE_LOADED;
    tt_cast added = {front.types.type(source->getType())};
    added.written = isa<ExplicitCastExpr>(source);
    added.down = kind == CK_BaseToDerived;
    if (added.written && inProject && borrowedAt.isInvalid())
        added.extent = front.places.extent(source->getSourceRange());
    SmallVector<tt_cast> steps;
    const CXXRecordDecl *derived = classOf((added.down ? source : source->getSubExpr())->getType());
    for (const CXXBaseSpecifier *base : source->path()) {
        added.base = front.types.base(derived, base->getType()->getAsCXXRecordDecl());
        steps.insert(added.down ? steps.begin() : steps.end(), added);
        derived = base->getType()->getAsCXXRecordDecl();
    }
    if (steps.empty() && (added.written || llvm::is_contained({CK_IntegralCast, CK_IntegralToBoolean,
                                                               CK_PointerToBoolean, CK_BitCast, CK_IntegralToFloating},
                                                              kind)))
        steps.push_back(added);
    for (const tt_cast &step : steps)
        TT_PUSH(arena, node->casts, step);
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

// NOLINTNEXTLINE(misc-no-recursion): once, from a binding to the variable that it is a part of
tt_node *Body::name(const ValueDecl *declaration, SourceLocation location, const Stmt *source)
{
    if (const auto *function = dyn_cast<FunctionDecl>(declaration)) {
        tt_node *node = add(TT_NODE_FUNCTION, location, source);
        node->function = front.symbols.function(function);
        node->type = node->function->type;
        if (const auto *method = dyn_cast<CXXMethodDecl>(function); method && method->isVirtual()) {
            node->flags |= TT_NODE_VIRTUAL;
            node->subject = front.types.type(method->getFunctionObjectParameterType());
        }
        return node;
    }
    if (const auto *field = dyn_cast<FieldDecl>(declaration)) {
        tt_node *node = add(TT_NODE_OFFSET, location, source);
        node->field = front.types.field(field);
        return node;
    }
    if (const auto *binding = dyn_cast<BindingDecl>(declaration); binding && source) {
        const auto *part = dyn_cast_or_null<MemberExpr>(binding->getBinding());
        if (part && isa<FieldDecl>(part->getMemberDecl())) {
            tt_node *whole = name(binding->getDecomposedDecl(), location, nullptr);
            tt_node *node = add(TT_NODE_FIELD, location, source);
            node->field = front.types.field(cast<FieldDecl>(part->getMemberDecl()));
            push(node, whole);
            return node;
        }
    }
    const bool stored = isa<VarDecl, BindingDecl>(declaration);
    tt_node *node = add(stored ? TT_NODE_VARIABLE : TT_NODE_CONSTANT, location, source);
    node->variable = stored ? front.symbols.variable(declaration) : nullptr;
    if (!source) {
        node->type = front.types.type(declaration->getType().getNonReferenceType());
        node->flags |= TT_NODE_LVALUE;
    }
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
    node->field = front.types.field(field);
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

// `this`, converted to `base` if that is one of its direct bases.
tt_node *Body::self(SourceLocation location, const Type *base)
{
    tt_node *node = add(TT_NODE_VARIABLE, location);
    node->variable = front.symbols.self(body->function);
    node->type = node->variable->type;
    node->flags = TT_NODE_LVALUE | TT_NODE_LOADED;
    if (!base)
        return node;
    const CXXRecordDecl *own = cast<CXXMethodDecl>(front.symbols.declaration(body->function))->getParent();
    const tt_cast step = {front.types.type(front.context.getPointerType(QualType(base, 0))),
                          front.types.base(own, base->getAsCXXRecordDecl())};
    TT_PUSH(arena, node->casts, step);
    return node;
}

tt_node *Body::ownField(const FieldDecl *field, SourceLocation location)
{
    tt_node *object = self(location);
    tt_node *node = add(TT_NODE_FIELD, location);
    node->field = front.types.field(field);
    node->type = front.types.type(field->getType().getNonReferenceType());
    node->flags = TT_NODE_ARROW | TT_NODE_LVALUE;
    push(node, object);
    return node;
}

tt_node *Body::declare(const VarDecl *variable)
{
    tt_node *node = add(TT_NODE_DECLARE, variable->getLocation());
    node->variable = front.symbols.variable(variable);
    node->extent = node->variable->extent;
    node->type = front.types.type(variable->getType().getNonReferenceType());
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
        entry->field = fields[i] ? front.types.field(fields[i]) : nullptr;
        entry->value = static_cast<int64_t>(i);
        push(entry, value);
        TT_PUSH(arena, entries, entry);
    }
    tt_node *node = add(TT_NODE_AGGREGATE, source->getBeginLoc(), source);
    node->operands = entries;
    return node;
}

tt_node *Body::offset(const OffsetOfExpr *source)
{
    const OffsetOfNode &last = source->getComponent(source->getNumComponents() - 1);
    const bool named = last.getKind() == OffsetOfNode::Field;
    tt_node *node = add(named ? TT_NODE_OFFSET : TT_NODE_CONSTANT, source->getBeginLoc(), source);
    node->field = named ? front.types.field(last.getField()) : nullptr;
    node->subject = front.types.measured(source->getTypeSourceInfo()->getType());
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
    if (const auto *string = dyn_cast<StringLiteral>(source)) {
        tt_node *node = addWithParts(TT_NODE_STRING, source);
        node->text = front.places.intern(string->getBytes().take_front(LongestString));
        return node;
    }
    if (const auto *size = dyn_cast<UnaryExprOrTypeTraitExpr>(source); size && size->getKind() == UETT_SizeOf) {
        tt_node *node = addWithParts(TT_NODE_SIZE, source);
        node->subject = front.types.measured(size->getTypeOfArgument());
        node->text = inProject ? front.types.spelling(size->getTypeOfArgument()) : nullptr;
        return fold(node, source);
    }
    if (isa<IntegerLiteral, CharacterLiteral, CXXBoolLiteralExpr, CXXNoexceptExpr, UnaryExprOrTypeTraitExpr>(source))
        return fold(addWithParts(TT_NODE_CONSTANT, source), source);
    if (isa<CXXNullPtrLiteralExpr, GNUNullExpr, CXXScalarValueInitExpr>(source)) {
        tt_node *node = addWithParts(TT_NODE_CONSTANT, source);
        node->flags |= TT_NODE_KNOWN;
        return node;
    }
    return addWithParts(TT_NODE_OTHER, source);
}

} // namespace tt
