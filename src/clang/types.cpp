// Types, records and fields as the IR describes them.
#include "front.h"

#include <clang/AST/DeclTemplate.h>
#include <clang/AST/RecordLayout.h>

using namespace clang;

namespace
{

// How many pointers and members may lie between a table and its function pointers.
constexpr int DeepestTable = 3;

std::string tagName(const TagDecl *tag)
{
    if (tag->getIdentifier())
        return tag->getNameAsString();
    if (const TypedefNameDecl *alias = tag->getTypedefNameForAnonDecl())
        return alias->getNameAsString();
    return isa<CXXRecordDecl>(tag) && cast<CXXRecordDecl>(tag)->isLambda() ? "(lambda)" : "(unnamed)";
}

std::string plainName(const NamedDecl *declaration)
{
    if (const auto *constructor = dyn_cast<CXXConstructorDecl>(declaration))
        return tagName(constructor->getParent());
    if (const auto *destructor = dyn_cast<CXXDestructorDecl>(declaration))
        return "~" + tagName(destructor->getParent());
    return isa<TagDecl>(declaration) ? tagName(cast<TagDecl>(declaration)) : declaration->getNameAsString();
}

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

bool hasLayout(const RecordDecl *record)
{
    return record->isCompleteDefinition() && !record->isInvalidDecl() && !record->isDependentType();
}

} // namespace

namespace tt
{

Types::Types(ASTContext &context, tt_arena *arena, tt_unit *unit, Places &places, const Deferred &deferred)
    : context(context), arena(arena), unit(unit), places(places), deferred(deferred), policy(context.getLangOpts())
{
}

const char *Types::name(const NamedDecl *declaration)
{
    if (const auto *function = dyn_cast<FunctionDecl>(declaration)) {
        if (lambdaOperator(function))
            return "(lambda)";
        if (function->isExternC())
            return places.intern(plainName(function));
    }
    std::string text = plainName(declaration);
    for (const DeclContext *scope = declaration->getDeclContext(); scope && !scope->isFunctionOrMethod();
         scope = scope->getParent()) {
        const auto *space = dyn_cast<NamespaceDecl>(scope);
        if (isa<CXXRecordDecl>(scope) || (space && !space->isInline() && !space->isAnonymousNamespace()))
            text.insert(0, plainName(cast<NamedDecl>(scope)) + "::");
    }
    return places.intern(text);
}

const char *Types::spelling(QualType source)
{
    const char *&text = spellings[source.getAsOpaquePtr()];
    if (!text)
        text = places.intern(source.getAsString(policy));
    return text;
}

// NOLINTBEGIN(misc-no-recursion): as deep as one type nests; records wait for finish()

bool Types::holdsCode(QualType source, int depth)
{
    const Type *inner = innermost(source);
    if (const auto known = code.find({inner, depth}); known != code.end())
        return known->second;
    bool holds = isCallable(inner, context);
    const RecordDecl *record = inner->getAsRecordDecl();
    record = record ? record->getDefinition() : nullptr;
    if (depth && record && places.origin(record->getLocation()) != TT_FROM_PYTHON)
        for (const FieldDecl *member : record->fields())
            holds = holds || holdsCode(member->getType(), depth - 1);
    return code[{inner, depth}] = holds;
}

void Types::describe(tt_type *added, const Type *source)
{
    if (source->isVoidType() || source->isBooleanType()) {
        added->kind = source->isVoidType() ? TT_TYPE_VOID : TT_TYPE_BOOL;
    } else if (source->isIntegralOrEnumerationType()) {
        added->kind = TT_TYPE_INTEGER;
        added->size = context.getIntWidth(QualType(source, 0));
        added->flags |= (source->isSignedIntegerOrEnumerationType() ? TT_TYPE_SIGNED : 0) |
                        (source->isEnumeralType() ? TT_TYPE_ENUM : 0);
    } else if (!source->getPointeeType().isNull()) {
        added->kind = source->isReferenceType() ? TT_TYPE_REFERENCE : TT_TYPE_POINTER;
        added->flags |= source->isRValueReferenceType() ? TT_TYPE_RVALUE : 0;
        added->target = type(source->getPointeeType());
    } else if (const auto *array = dyn_cast<ArrayType>(source)) {
        added->kind = TT_TYPE_ARRAY;
        added->target = type(array->getElementType());
        if (const auto *sized = dyn_cast<ConstantArrayType>(array))
            added->size = sized->getSize().getLimitedValue(UINT32_MAX);
    } else if (const auto *function = dyn_cast<FunctionType>(source)) {
        added->kind = TT_TYPE_FUNCTION;
        added->target = type(function->getReturnType());
        if (const auto *prototype = dyn_cast<FunctionProtoType>(function))
            for (const QualType parameter : prototype->getParamTypes())
                TT_PUSH(arena, added->parameters, type(parameter));
    } else if (const RecordDecl *declaration = source->getAsRecordDecl()) {
        added->kind = TT_TYPE_RECORD;
        added->record = record(declaration);
    }
}

tt_type *Types::type(QualType source)
{
    if (source.isNull())
        return nullptr;
    source = source.getCanonicalType();
    if (tt_type *known = types.lookup(source.getAsOpaquePtr()))
        return known;
    auto *added = TT_NEW(arena, tt_type);
    describe(added, source.getAtomicUnqualifiedType().getCanonicalType().getTypePtr());
    if (source.isConstQualified())
        added->flags |= TT_TYPE_CONST;
    if (holdsCode(source.getAtomicUnqualifiedType(), 0))
        added->flags |= TT_TYPE_CALLABLE;
    else if (holdsCode(source, DeepestTable))
        added->flags |= TT_TYPE_TABLE;
    added->index = unit->types.count;
    TT_PUSH(arena, unit->types, added);
    return types[source.getAsOpaquePtr()] = added;
}

// An anonymous member's fields take its place.
void Types::addFields(tt_record *record, const RecordDecl *definition)
{
    for (const FieldDecl *member : definition->fields()) {
        if (member->isAnonymousStructOrUnion()) {
            addFields(record, member->getType()->getAsRecordDecl());
        } else if (member->getIdentifier()) {
            TT_PUSH(arena, record->fields, field(member));
            measured(member->getType());
        }
    }
}

// NOLINTEND(misc-no-recursion)

tt_type *Types::measured(QualType source)
{
    const RecordDecl *record = source->getBaseElementTypeUnsafe()->getAsRecordDecl();
    if (record && hasLayout(record) && places.origin(record->getLocation()) == TT_FROM_PYTHON)
        unlisted.push_back(record);
    return type(source);
}

tt_record *Types::record(const RecordDecl *declaration)
{
    tt_record *&found = records[declaration->getCanonicalDecl()];
    if (found)
        return found;
    declaration = declaration->getDefinition() ? declaration->getDefinition() : declaration;
    found = TT_NEW(arena, tt_record);
    found->index = unit->records.count;
    found->name = found->key = name(declaration);
    found->origin = places.origin(declaration->getLocation());
    found->flags = declaration->isUnion() ? TT_RECORD_UNION : 0;
    found->flags |= deferred.isFaulty(declaration) ? TT_RECORD_INCOMPLETE : 0;
    TT_PUSH(arena, unit->records, found);
    if (found->origin == TT_FROM_PROJECT) {
        found->place = places.place(declaration->getLocation());
        found->extent = places.extent(declaration->getSourceRange());
    }
    if (isa<ClassTemplateSpecializationDecl>(declaration))
        found->key = spelling(context.getTypeDeclType(static_cast<const TypeDecl *>(declaration)).getCanonicalType());
    if (const tt_span span = tt_place_span(found->place); span.file && declaration->isCompleteDefinition())
        found->key = tt_format(arena, "%s:%u:%s", span.file, span.begin, found->key);
    undescribed.push_back(declaration);
    return found;
}

tt_field *Types::addField(tt_record *record, const char *name, QualType source, SourceLocation location)
{
    auto *added = TT_NEW(arena, tt_field);
    added->name = name;
    added->record = record;
    added->type = type(source);
    added->origin = places.origin(location);
    added->place = places.place(location);
    added->spelling = added->origin == TT_FROM_PROJECT ? spelling(source) : nullptr;
    const tt_span span = tt_place_span(added->place);
    added->key = tt_format(arena, "%s:%u:%s.%s", span.file ? span.file : "", span.begin, record->name, name);
    added->index = unit->fields.count;
    TT_PUSH(arena, unit->fields, added);
    return added;
}

tt_field *Types::field(const FieldDecl *declaration)
{
    if (tt_field *known = fields.lookup(declaration))
        return known;
    const FieldDecl *outer = declaration;
    uint64_t bits = 0;
    bool shared = false;
    for (const FieldDecl *each = declaration; each;) {
        outer = each;
        const RecordDecl *parent = outer->getParent();
        bits += hasLayout(parent) ? context.getFieldOffset(outer) : 0;
        shared |= parent->isUnion();
        each = nullptr;
        if (const auto *around = dyn_cast<RecordDecl>(parent->getParent());
            around && parent->isAnonymousStructOrUnion())
            for (const FieldDecl *member : around->fields())
                each = member->getType()->getAsRecordDecl() == parent ? member : each;
    }
    tt_field *added = addField(record(outer->getParent()), places.intern(declaration->getName()),
                               declaration->getType(), declaration->getLocation());
    added->offset = bits / context.getCharWidth();
    if (const Expr *width = declaration->getBitWidth(); width && !width->isValueDependent())
        if (const auto number = width->getIntegerConstantExpr(context))
            added->bits = number->getLimitedValue(64);
    added->flags = (shared ? TT_FIELD_SHARED : 0) |
                   (outer->getAccess() == AS_private || outer->getAccess() == AS_protected ? TT_FIELD_PRIVATE : 0);
    return fields[declaration] = added;
}

void Types::addBases(const CXXRecordDecl *definition)
{
    tt_record *derived = record(definition);
    if (derived->bases.count || !hasLayout(definition))
        return;
    for (const CXXBaseSpecifier &specifier : definition->bases()) {
        const CXXRecordDecl *base = specifier.getType()->getAsCXXRecordDecl();
        tt_field *added = addField(derived, name(base), specifier.getType(), specifier.getBeginLoc());
        added->flags = TT_FIELD_BASE | (specifier.isVirtual() ? TT_FIELD_VIRTUAL : 0);
        if (!specifier.isVirtual())
            added->offset = context.getASTRecordLayout(definition).getBaseClassOffset(base).getQuantity();
        TT_PUSH(arena, derived->bases, added);
        measured(specifier.getType());
    }
}

tt_field *Types::base(const CXXRecordDecl *derived, const CXXRecordDecl *base)
{
    if (!derived || !base || !derived->hasDefinition())
        return nullptr;
    addBases(derived->getDefinition());
    TT_EACH (each, record(derived)->bases)
        if ((*each)->type->record == record(base))
            return *each;
    return nullptr;
}

void Types::describe(const RecordDecl *definition)
{
    tt_record *described = record(definition);
    if (const auto *instance = dyn_cast<ClassTemplateSpecializationDecl>(definition))
        for (const TemplateArgument &argument : instance->getTemplateArgs().asArray())
            for (const TemplateArgument &each :
                 argument.getKind() == TemplateArgument::Pack ? argument.pack_elements() : ArrayRef(argument))
                if (each.getKind() == TemplateArgument::Type)
                    TT_PUSH(arena, described->arguments, type(each.getAsType()));
    if (!hasLayout(definition))
        return;
    if (const auto *object = dyn_cast<CXXRecordDecl>(definition)) {
        addBases(object);
        described->flags |= (object->hasNonTrivialDestructor() ? TT_RECORD_DESTRUCTOR : 0) |
                            (object->isPolymorphic() ? TT_RECORD_POLYMORPHIC : 0) |
                            (object->isEffectivelyFinal() ? TT_RECORD_FINAL : 0);
    }
    if (described->origin == TT_FROM_PROJECT)
        unlisted.push_back(definition);
}

void Types::finish()
{
    while (!undescribed.empty() || !unlisted.empty()) {
        const bool lists = undescribed.empty();
        const RecordDecl *definition = (lists ? unlisted : undescribed).back();
        (lists ? unlisted : undescribed).pop_back();
        tt_record *next = record(definition);
        if (!lists) {
            describe(definition);
        } else if (!(next->flags & TT_RECORD_LISTED)) {
            next->flags |= TT_RECORD_LISTED;
            next->size = context.getASTRecordLayout(definition).getSize().getQuantity();
            addFields(next, definition);
        }
    }
}

} // namespace tt
