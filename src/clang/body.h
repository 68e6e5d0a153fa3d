// Lowers one function or initializer.
#ifndef TRAVERSE_TIDY_CLANG_BODY_H
#define TRAVERSE_TIDY_CLANG_BODY_H

#include "front.h"

#include <clang/AST/ExprCXX.h>
#include <clang/AST/StmtCXX.h>
#include <clang/Analysis/CFG.h>

namespace tt
{

class Body
{
  public:
    // Null when Clang cannot build the control-flow graph.
    static tt_body *ofFunction(tt_front &front, tt_function *function, const clang::FunctionDecl *definition);
    static tt_body *ofInitializer(tt_front &front, const clang::VarDecl *variable);

  private:
    using Parts = llvm::SmallVector<const clang::Stmt *, 8>;

    Body(tt_front &front, tt_function *function);

    // statements.cpp: the shape of the source.
    void outline(const clang::Stmt *root);
    void exclude(const clang::Stmt *root);
    void prepare(const clang::Stmt *source);
    void reach(tt_statement *innermost);
    void addEmptyBraces();

    // blocks.cpp: control flow, and the calls that the compiler adds.
    void addBlocks(const clang::CFG &graph);
    tt_block *addBlock();
    void addElement(const clang::CFGElement &element);
    void addDestructor(const clang::CFGImplicitDtor &element);
    void addCleanup(const clang::FunctionDecl *callee, const clang::VarDecl *variable);
    void link(const clang::CFGBlock &source, tt_block *target);
    tt_node *conditionOf(const clang::CFGBlock &source);

    // expressions.cpp and calls.cpp
    tt_node *lower(const clang::Stmt *root);
    tt_node *of(const clang::Stmt *source) const;
    static Parts partsOf(const clang::Stmt *source);
    tt_node *build(const clang::Stmt *source);
    tt_node *add(tt_node_kind kind, clang::SourceLocation location, const clang::Stmt *source = nullptr);
    tt_node *addWithParts(tt_node_kind kind, const clang::Stmt *source);
    tt_node *operation(tt_node_kind kind, const clang::Expr *source, tt_operator op);
    tt_node *convert(tt_node *node, const clang::CastExpr *source);
    tt_node *self(clang::SourceLocation location, const clang::Type *base = nullptr);
    void push(tt_node *node, tt_node *operand) const;
    tt_node *fold(tt_node *node, const clang::Expr *source) const;
    tt_node *borrow(const clang::Expr *source, clang::SourceLocation use);
    tt_node *name(const clang::ValueDecl *declaration, clang::SourceLocation location, const clang::Stmt *source);
    tt_node *member(const clang::MemberExpr *source);
    tt_node *ownField(const clang::FieldDecl *field, clang::SourceLocation location);
    tt_node *declare(const clang::VarDecl *variable);
    tt_node *aggregate(const clang::Expr *source, llvm::ArrayRef<const clang::Stmt *> values,
                       const clang::FieldDecl *unionField);
    tt_node *offset(const clang::OffsetOfExpr *source);
    tt_node *leaf(const clang::Expr *source);
    tt_node *passed(const clang::FunctionDecl *callee, const clang::Stmt *source);
    tt_node *call(const clang::CallExpr *source);
    tt_node *indirectCall(const clang::CallExpr *source);
    tt_node *callOf(const clang::FunctionDecl *callee, clang::SourceLocation location, const clang::Stmt *source);
    void dispatch(tt_node *node, const clang::CXXMethodDecl *method, const clang::Expr *object);
    tt_node *construction(const clang::CXXConstructExpr *source);
    tt_node *allocation(const clang::CXXNewExpr *source);
    tt_node *closure(const clang::LambdaExpr *source);
    tt_node *cxxOperation(const clang::Expr *source);

    tt_front &front;
    tt_arena *arena;
    tt_body *body;
    bool inProject;
    tt_block *block = nullptr;
    tt_statement *statement = nullptr;
    clang::SourceLocation borrowedAt; // Where the default argument or initializer that is being lowered is used.
    llvm::DenseMap<const clang::Stmt *, tt_node *> nodes; // Null for what is not evaluated.
    llvm::DenseMap<const void *, tt_statement *> statementOf;
    llvm::DenseMap<const clang::Expr *, const clang::VarDecl *> initialized;
    llvm::DenseMap<const clang::Expr *, const clang::CXXCtorInitializer *> delegated; // Constructors of `this`.
    llvm::DenseMap<const clang::Stmt *, const clang::CXXTryStmt *> tryOf;
    llvm::DenseMap<const clang::Stmt *, tt_block *> handlerOf;
    std::vector<const clang::Stmt *> sourceOf; // For each statement.
    std::vector<tt_block *> firstBlockOf;      // For each statement.
    llvm::DenseMap<const clang::CFGBlock *, tt_block *> blocks;
};

} // namespace tt

#endif
