// Turns clang::CFG into the IR's blocks, with the destructor and cleanup calls that the compiler adds.
#include "body.h"

using namespace clang;

namespace
{

bool isHandler(const CFGBlock *block)
{
    return isa_and_nonnull<CXXTryStmt>(block->getTerminatorStmt());
}

// The blocks that can run, in reverse postorder. `handlersOf` gives those that a block's exceptions lead to.
std::vector<const CFGBlock *> liveBlocks(const CFG &graph,
                                         llvm::function_ref<SmallVector<const CFGBlock *>(const CFGBlock *)> handlersOf)
{
    std::vector<const CFGBlock *> order;
    std::vector<bool> seen(graph.getNumBlockIDs());
    SmallVector<std::pair<const CFGBlock *, SmallVector<const CFGBlock *>>, 0> stack;
    const auto visit = [&](const CFGBlock *block) {
        if (!block || seen[block->getBlockID()])
            return;
        seen[block->getBlockID()] = true;
        SmallVector<const CFGBlock *> next;
        if (!block->hasNoReturnElement())
            for (const CFGBlock::AdjacentBlock &successor : block->succs())
                next.push_back(successor.getReachableBlock());
        // An arm of `?:` that does not return must be lowered before the join, which would else take its call.
        if (next.size() == 2 && next[1] && next[1]->hasNoReturnElement())
            std::swap(next[0], next[1]);
        llvm::append_range(next, handlersOf(block));
        stack.emplace_back(block, std::move(next));
    };
    for (visit(&graph.getEntry()); !stack.empty();) {
        if (stack.back().second.empty())
            order.push_back(stack.pop_back_val().first);
        else
            visit(stack.back().second.pop_back_val());
    }
    std::reverse(order.begin(), order.end());
    return order;
}

const CXXDestructorDecl *destructorOf(QualType type)
{
    const CXXRecordDecl *record = type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
    return record ? record->getDestructor() : nullptr;
}

} // namespace

namespace tt
{

Body::Body(tt_front &front, tt_function *function)
    : front(front), arena(front.arena), body(TT_NEW(arena, tt_body)),
      inProject(!function || function->origin == TT_FROM_PROJECT)
{
    body->unit = front.unit;
    body->function = function;
}

tt_block *Body::addBlock()
{
    auto *added = TT_NEW(arena, tt_block);
    added->index = body->blocks.count;
    TT_PUSH(arena, body->blocks, added);
    return added;
}

void Body::addCleanup(const FunctionDecl *callee, const VarDecl *variable)
{
    if (!callee)
        return;
    reach(statementOf.lookup(variable));
    tt_node *object = name(variable, variable->getLocation(), nullptr);
    tt_node *node = callOf(callee, variable->getLocation(), nullptr);
    node->flags |= TT_NODE_CLEANUP;
    push(node, object);
}

void Body::addDestructor(const CFGImplicitDtor &element)
{
    const CXXDestructorDecl *callee = nullptr;
    const CXXDeleteExpr *deletion = nullptr;
    tt_node *object = nullptr;
    unsigned flags = TT_NODE_CLEANUP;
    if (auto automatic = element.getAs<CFGAutomaticObjDtor>()) {
        // The caller destroys a parameter, though some versions of Clang list it here too.
        if (!isa<ParmVarDecl>(automatic->getVarDecl()))
            addCleanup(element.getDestructorDecl(front.context), automatic->getVarDecl());
    } else if (auto temporary = element.getAs<CFGTemporaryDtor>()) {
        object = of(temporary->getBindTemporaryExpr());
        callee = object ? temporary->getBindTemporaryExpr()->getTemporary()->getDestructor() : nullptr;
        flags |= TT_NODE_TEMPORARY;
    } else if (auto deleted = element.getAs<CFGDeleteDtor>()) {
        deletion = deleted->getDeleteExpr();
        object = of(deletion->getArgument());
        callee = deleted->getCXXRecordDecl()->getDestructor();
    } else if (auto base = element.getAs<CFGBaseDtor>()) {
        object = self(SourceLocation(), base->getBaseSpecifier()->getType().getTypePtr());
        callee = destructorOf(base->getBaseSpecifier()->getType());
    } else if (auto field = element.getAs<CFGMemberDtor>()) {
        object = ownField(field->getFieldDecl(), field->getFieldDecl()->getLocation());
        callee = destructorOf(field->getFieldDecl()->getType());
    }
    if (!callee)
        return;
    tt_node *node = callOf(callee, deletion ? deletion->getBeginLoc() : SourceLocation(), nullptr);
    node->flags |= flags;
    push(node, object);
    if (deletion)
        dispatch(node, callee, deletion->getArgument());
    else if (object)
        node->place = object->place;
}

void Body::addElement(const CFGElement &element)
{
    if (auto evaluated = element.getAs<CFGStmt>()) {
        const Stmt *source = evaluated->getStmt();
        // A declaration of several variables is split into new statements, which the outline does not have.
        const auto *declaration = dyn_cast<DeclStmt>(source);
        if (tt_statement *holder =
                declaration ? statementOf.lookup(*declaration->decl_begin()) : statementOf.lookup(source))
            reach(holder);
        lower(source);
    } else if (auto initialization = element.getAs<CFGInitializer>()) {
        const CXXCtorInitializer *initializer = initialization->getInitializer();
        tt_node *value = lower(initializer->getInit());
        if (initializer->isAnyMemberInitializer()) {
            tt_node *field = ownField(initializer->getAnyMember(), initializer->getSourceLocation());
            tt_node *node = add(TT_NODE_ASSIGN, initializer->getSourceLocation());
            node->op = TT_OP_ASSIGN;
            node->flags |= TT_NODE_INITIALIZES;
            push(node, field);
            push(node, value);
        }
    } else if (auto cleanup = element.getAs<CFGCleanupFunction>()) {
        addCleanup(cleanup->getFunctionDecl(), cleanup->getVarDecl());
    } else if (auto destructor = element.getAs<CFGImplicitDtor>()) {
        addDestructor(*destructor);
    }
}

// The graph splits `a && b` into branches, so what a block tests is the operand that it evaluated last.
tt_node *Body::conditionOf(const CFGBlock &source)
{
    const auto *condition = dyn_cast_or_null<Expr>(source.getTerminatorCondition());
    while (condition && !nodes.contains(condition)) {
        const auto *logical = dyn_cast<BinaryOperator>(condition);
        if (!logical || !logical->isLogicalOp())
            return lower(condition);
        condition = logical->getRHS()->IgnoreParens();
    }
    return of(condition);
}

void Body::link(const CFGBlock &source, tt_block *target)
{
    const bool thrown = target->nodes.count && target->nodes.items[target->nodes.count - 1]->kind == TT_NODE_THROW;
    if (thrown || source.hasNoReturnElement()) {
        target->flags |= TT_BLOCK_NO_RETURN;
        return;
    }
    if (isa_and_nonnull<SwitchStmt>(source.getTerminatorStmt()))
        target->subject = conditionOf(source);
    else if (source.getTerminator().isStmtBranch() && source.succ_size() == 2 && !isHandler(&source))
        target->condition = conditionOf(source);
    for (const CFGBlock::AdjacentBlock &successor : source.succs()) {
        tt_block *next = blocks.lookup(successor.getReachableBlock());
        const bool uncaught = isHandler(&source) && next == body->exit;
        if (target->condition || (next && !uncaught))
            TT_PUSH(arena, target->successors, next);
    }
}

void Body::addBlocks(const CFG &graph)
{
    llvm::DenseMap<const Stmt *, const CFGBlock *> dispatchers;
    for (const CFGBlock *source : graph)
        if (isHandler(source))
            dispatchers[source->getTerminatorStmt()] = source;
    const std::vector<const CFGBlock *> live = liveBlocks(graph, [&](const CFGBlock *source) {
        SmallVector<const CFGBlock *> handlers;
        for (const CFGElement &element : *source)
            if (const auto evaluated = element.getAs<CFGStmt>())
                handlers.push_back(dispatchers.lookup(tryOf.lookup(evaluated->getStmt())));
        return handlers;
    });
    for (const CFGBlock *source : live) {
        blocks[source] = addBlock();
        if (isHandler(source))
            handlerOf[source->getTerminatorStmt()] = blocks[source];
    }
    body->exit = blocks.lookup(&graph.getExit());
    for (const CFGBlock *source : graph)
        if (!blocks.contains(source))
            for (const CFGElement &element : *source)
                if (auto dead = element.getAs<CFGStmt>())
                    nodes[dead->getStmt()] = nullptr;
    for (const CFGBlock *source : live) {
        block = blocks[source];
        if (const auto *label = dyn_cast_or_null<CaseStmt>(source->getLabel()); label && !label->getRHS())
            block->label = lower(label->getLHS());
        for (const CFGElement &element : *source)
            addElement(element);
        link(*source, block);
        if (isHandler(source))
            block->flags |= TT_BLOCK_HANDLER;
    }
}

tt_body *Body::ofFunction(tt_front &front, tt_function *function, const FunctionDecl *definition)
{
    CFG::BuildOptions options;
    options.setAllAlwaysAdd();
    options.AddInitializers = options.AddImplicitDtors = options.AddTemporaryDtors = true;
    options.OmitImplicitValueInitializers = true;
    const std::unique_ptr<CFG> graph = CFG::buildCFG(definition, definition->getBody(), &front.context, options);
    if (!graph)
        return nullptr;
    Body lowering(front, function);
    if (function->flags & TT_FUNCTION_METHOD)
        TT_PUSH(front.arena, lowering.body->parameters, front.symbols.self(function));
    for (const ParmVarDecl *parameter : definition->parameters())
        TT_PUSH(front.arena, lowering.body->parameters, front.symbols.variable(parameter));
    if (const auto *constructor = dyn_cast<CXXConstructorDecl>(definition))
        for (const CXXCtorInitializer *initializer : constructor->inits())
            if (!initializer->isAnyMemberInitializer())
                lowering.delegated[initializer->getInit()->IgnoreImplicit()] = initializer;
    lowering.outline(definition->getBody());
    lowering.addBlocks(*graph);
    lowering.addEmptyBraces();
    tt_body_link(lowering.body);
    return lowering.body;
}

tt_body *Body::ofInitializer(tt_front &front, const VarDecl *variable)
{
    Body lowering(front, nullptr);
    lowering.block = lowering.addBlock();
    lowering.lower(variable->getInit());
    lowering.declare(variable);
    tt_body_link(lowering.body);
    return lowering.body;
}

} // namespace tt
