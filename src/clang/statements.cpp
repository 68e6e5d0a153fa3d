// The tree of statements, and what in a body is never evaluated.
#include "body.h"

using namespace clang;

namespace
{

tt_statement_kind kindOf(const Stmt *source)
{
    if (isa<Expr>(source))
        return TT_STATEMENT_EXPRESSION;
    if (isa<CompoundStmt>(source))
        return TT_STATEMENT_BLOCK;
    if (isa<IfStmt>(source))
        return TT_STATEMENT_IF;
    if (isa<ForStmt, WhileStmt, DoStmt, CXXForRangeStmt>(source))
        return TT_STATEMENT_LOOP;
    if (isa<SwitchStmt>(source))
        return TT_STATEMENT_SWITCH;
    if (isa<LabelStmt, SwitchCase>(source))
        return TT_STATEMENT_LABEL;
    if (isa<GotoStmt, IndirectGotoStmt, BreakStmt, ContinueStmt>(source))
        return TT_STATEMENT_JUMP;
    if (isa<ReturnStmt>(source))
        return TT_STATEMENT_RETURN;
    if (isa<DeclStmt>(source))
        return TT_STATEMENT_DECLARATION;
    return isa<NullStmt>(source) ? TT_STATEMENT_EMPTY : TT_STATEMENT_OTHER;
}

template <class Loop> bool isBodyOf(const Stmt *parent, const Stmt *child)
{
    return isa<Loop>(parent) && cast<Loop>(parent)->getBody() == child;
}

// TT_ROLE_COUNT for a child that is no statement.
tt_role roleOf(const Stmt *parent, const Stmt *child)
{
    if (const auto *choice = dyn_cast<IfStmt>(parent); choice && child == choice->getThen())
        return TT_ROLE_THEN;
    if (const auto *choice = dyn_cast<IfStmt>(parent); choice && child == choice->getElse())
        return TT_ROLE_ELSE;
    if (isBodyOf<ForStmt>(parent, child) || isBodyOf<WhileStmt>(parent, child) || isBodyOf<DoStmt>(parent, child) ||
        isBodyOf<CXXForRangeStmt>(parent, child) || isBodyOf<SwitchStmt>(parent, child))
        return TT_ROLE_BODY;
    if (const auto *loop = dyn_cast<ForStmt>(parent); loop && child != loop->getCond())
        return TT_ROLE_HEADER;
    if (const auto *label = dyn_cast<SwitchCase>(parent))
        return child == label->getSubStmt() ? TT_ROLE_ITEM : TT_ROLE_COUNT;
    if (isa<CompoundStmt, LabelStmt, AttributedStmt>(parent))
        return TT_ROLE_ITEM;
    if (isa<Expr>(child))
        return TT_ROLE_COUNT;
    return isa<DeclStmt>(child) ? TT_ROLE_HEADER : TT_ROLE_BODY;
}

bool hasUnevaluatedOperands(const Stmt *source, const ASTContext &context)
{
    if (const auto *call = dyn_cast<CallExpr>(source))
        return call->isUnevaluatedBuiltinCall(context);
    if (const auto *typeId = dyn_cast<CXXTypeidExpr>(source))
        return !typeId->isPotentiallyEvaluated();
    if (const auto *constant = dyn_cast<ConstantExpr>(source))
        return constant->isImmediateInvocation();
    return isa<CXXNoexceptExpr>(source);
}

// What the compiler evaluates in place of the program: the condition of `if constexpr`, and a constant's value.
bool isCompileTime(const Stmt *parent, const Stmt *child)
{
    if (const auto *choice = dyn_cast<IfStmt>(parent))
        return choice->isConstexpr() && child == choice->getCond();
    const auto *declarations = dyn_cast<DeclStmt>(parent);
    return declarations && llvm::all_of(declarations->decls(), [](const Decl *declaration) {
               const auto *variable = dyn_cast<VarDecl>(declaration);
               return variable && variable->isConstexpr() && variable->getType()->isArithmeticType();
           });
}

} // namespace

namespace tt
{

void Body::exclude(const Stmt *root)
{
    Parts stack(root->child_begin(), root->child_end());
    while (!stack.empty()) {
        if (const Stmt *source = stack.pop_back_val()) {
            nodes[source] = nullptr;
            llvm::append_range(stack, source->children());
        }
    }
}

void Body::prepare(const Stmt *source)
{
    // The name in a direct call is no use of the function as a value.
    if (const auto *call = dyn_cast<CallExpr>(source); call && call->getDirectCallee()) {
        for (const Stmt *callee = call->getCallee(); callee;) {
            nodes[callee] = nullptr;
            callee = isa<MemberExpr>(callee) || callee->children().empty() ? nullptr : *callee->child_begin();
        }
    } else if (const auto *declarations = dyn_cast<DeclStmt>(source)) {
        for (const Decl *declaration : declarations->decls()) {
            statementOf[declaration] = statementOf.lookup(source);
            if (const auto *variable = dyn_cast<VarDecl>(declaration); variable && variable->hasInit())
                initialized[variable->getInit()->IgnoreImplicit()] = variable;
        }
    }
}

void Body::outline(const Stmt *root)
{
    struct Item {
        const Stmt *source;
        tt_statement *parent;
        tt_role role;
        const CXXTryStmt *guard;
    };
    SmallVector<Item, 64> stack = {{root, nullptr, TT_ROLE_BODY, nullptr}};
    while (!stack.empty()) {
        auto [source, holder, role, guard] = stack.pop_back_val();
        if (inProject && role != TT_ROLE_COUNT) {
            auto *added = TT_NEW(arena, tt_statement);
            *added = {body->statements.count,
                      kindOf(source),
                      role,
                      holder,
                      front.places.place(source->getBeginLoc()),
                      front.places.extent(source->getSourceRange())};
            TT_PUSH(arena, body->statements, added);
            sourceOf.push_back(source);
            firstBlockOf.push_back(nullptr);
            holder = added;
        }
        if (holder)
            statementOf[source] = holder;
        if (guard)
            tryOf[source] = guard;
        prepare(source);
        if (hasUnevaluatedOperands(source, front.context)) {
            exclude(source);
            continue;
        }
        const auto *lambda = dyn_cast<LambdaExpr>(source);
        const size_t first = stack.size();
        for (const Stmt *child : source->children()) {
            if (child && isCompileTime(source, child)) {
                nodes[child] = nullptr;
                exclude(child);
            } else if (child && (!lambda || child != lambda->getBody())) {
                const auto *attempt = dyn_cast<CXXTryStmt>(source);
                stack.push_back({child, holder, roleOf(source, child),
                                 attempt && child == attempt->getTryBlock() ? attempt : guard});
            }
        }
        std::reverse(stack.begin() + first, stack.end());
    }
}

// Notes that evaluation has entered a statement, and with it those around it.
void Body::reach(tt_statement *innermost)
{
    for (tt_statement *each = innermost; each && !firstBlockOf[each->index]; each = each->parent) {
        firstBlockOf[each->index] = block;
        statement = each;
        if (each->kind == TT_STATEMENT_BLOCK && each->place.macro)
            add(TT_NODE_MACRO_BRACE, sourceOf[each->index]->getBeginLoc());
    }
    statement = innermost;
}

// A macro's braces with nothing between them are as alive as the block that holds them.
void Body::addEmptyBraces()
{
    for (size_t i = 0; i < body->statements.count; i++) {
        tt_statement *each = body->statements.items[i];
        const auto *braces = dyn_cast<CompoundStmt>(sourceOf[i]);
        if (braces && each->place.macro && each->role == TT_ROLE_ITEM && firstBlockOf[each->parent->index] &&
            llvm::all_of(braces->body(), [](const Stmt *child) { return isa<NullStmt>(child); })) {
            block = firstBlockOf[each->parent->index];
            reach(each);
        }
    }
}

} // namespace tt
