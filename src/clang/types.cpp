// What the IR says about types.
#include "front.h"

using namespace clang;

namespace
{

// How many pointers and members may lie between a table and its function pointers.
constexpr int DeepestTable = 3;

// The type under all pointers, references and arrays.
const Type *innermost(QualType type)
{
    const Type *inner = type.getCanonicalType().getTypePtr();
    while (inner->isArrayType() || !inner->getPointeeType().isNull())
        inner = inner->isArrayType() ? inner->getArrayElementTypeNoTypeQual() : inner->getPointeeType().getTypePtr();
    return inner;
}

bool isCallable(const Type *type, ASTContext &context)
{
    const CXXRecordDecl *record = type->getAsCXXRecordDecl();
    return type->isFunctionType() || (record && record->hasDefinition() &&
                                      !record->lookup(context.DeclarationNames.getCXXOperatorName(OO_Call)).empty());
}

// The prototype, if the type is `int (*)(T *, ..., void *)` with this many parameters.
const FunctionProtoType *callback(QualType type, unsigned parameters)
{
    const auto *prototype = innermost(type)->getAs<FunctionProtoType>();
    if (prototype && prototype->getNumParams() == parameters && prototype->getReturnType()->isIntegerType() &&
        prototype->getParamType(0)->isPointerType() && prototype->getParamType(parameters - 1)->isVoidPointerType())
        return prototype;
    return nullptr;
}

} // namespace

namespace tt
{

const char *Symbols::typeName(QualType type)
{
    const char *&name = typeNames[type.getAsOpaquePtr()];
    if (!name)
        name = places.intern(type.getAsString(policy));
    return name;
}

bool Symbols::holdsCode(QualType type, int depth) // NOLINT(misc-no-recursion): bounded by `depth`
{
    const Type *inner = innermost(type);
    if (isCallable(inner, context))
        return true;
    const RecordDecl *record = inner->getAsRecordDecl();
    record = record ? record->getDefinition() : nullptr;
    if (!depth || !record || places.origin(record->getLocation()) == TT_FROM_PYTHON)
        return false;
    for (const FieldDecl *member : record->fields()) // NOLINT(readability-use-anyofallof): it would hide the recursion
        if (holdsCode(member->getType(), depth - 1))
            return true;
    return false;
}

unsigned Symbols::typeFlags(QualType type)
{
    auto [found, added] = flagsOfTypes.try_emplace(type.getCanonicalType().getTypePtr(), 0);
    if (added) {
        if (holdsCode(type, 0))
            found->second = TT_NODE_CALLABLE;
        else if (holdsCode(type, DeepestTable))
            found->second = TT_NODE_TABLE;
        if (type->isPointerType())
            found->second |= TT_NODE_POINTER;
    }
    return found->second;
}

bool Symbols::isVisitor(QualType type)
{
    const FunctionProtoType *prototype = callback(type, 2);
    const RecordDecl *object = prototype ? prototype->getParamType(0)->getPointeeType()->getAsRecordDecl() : nullptr;
    return object && places.origin(object->getFirstDecl()->getLocation()) == TT_FROM_PYTHON;
}

bool Symbols::isTraverser(QualType type)
{
    const FunctionProtoType *prototype = callback(type, 3);
    return prototype && isVisitor(prototype->getParamType(1));
}

bool Symbols::takesVisitor(const FunctionDecl *declaration)
{
    return llvm::any_of(declaration->parameters(),
                        [&](const ParmVarDecl *parameter) { return isVisitor(parameter->getType()); });
}

} // namespace tt
