// The C interface of a parsed translation unit.
#include "body.h"

#include <clang/Basic/SourceManager.h>

using namespace clang;

tt_front::tt_front(ASTContext &ast, tt_arena *memory, tt_classifier classifier, tt::Deferred &later)
    : context(ast), arena(memory), deferred(later), unit(TT_NEW(arena, tt_unit)), places(ast, arena, unit, classifier),
      types(ast, arena, unit, places, later), symbols(ast, arena, unit, places, types), catalog(ast, places, later)
{
    const char *file = places.path(ast.getSourceManager().getMainFileID());
    unit->file = file ? file : "";
    unit->cxx = ast.getLangOpts().CPlusPlus;
    unit->partial = later.isPartial();
    later.listUnread([&](const Twine &name) { TT_PUSH(arena, unit->unread, tt_name_hash(name.str().c_str())); });
    tt_hashes_sort(&unit->unread);
    places.listFiles();
}

tt_unit *tt_front_unit(tt_front *front)
{
    return front->unit;
}

void tt_front_find(tt_functions *found, tt_front *front, tt_need_kind kind, const char *name)
{
    for (const ValueDecl *definition : front->catalog.find(kind, name)) {
        if (const auto *function = dyn_cast<FunctionDecl>(definition)) {
            TT_PUSH(front->arena, *found, front->symbols.function(function));
            continue;
        }
        tt_variable *variable = front->symbols.variable(definition);
        if (front->deferred.isFaulty(definition))
            variable->flags |= TT_VARIABLE_INCOMPLETE;
        if (!variable->initializer)
            variable->initializer = tt::Body::ofInitializer(*front, cast<VarDecl>(definition));
    }
    front->types.finish();
}

void tt_front_lower(tt_front *front, tt_function *function)
{
    if (function->body || !(function->flags & TT_FUNCTION_DEFINED))
        return;
    const FunctionDecl *declaration = front->symbols.declaration(function);
    front->deferred.complete(declaration);
    const FunctionDecl *definition = nullptr;
    if (declaration->getBody(definition) && !definition->isTemplated()) {
        front->symbols.locate(function);
        if (front->deferred.isFaulty(definition))
            function->flags |= TT_FUNCTION_INVALID;
        if (!(function->flags & TT_FUNCTION_INVALID) || front->deferred.registersRoot(definition))
            function->body = tt::Body::ofFunction(*front, function, definition);
    }
    if (!function->body)
        function->flags &= ~TT_FUNCTION_DEFINED;
    front->types.finish();
}

void tt_front_list_pending(tt_front *front)
{
    for (const tt_need_kind kind : {TT_NEED_BODY, TT_NEED_USES}) {
        const auto done = [&](const ValueDecl *definition) {
            if (!isa<FunctionDecl>(definition)) {
                const tt_variable *variable = front->symbols.known(cast<VarDecl>(definition));
                return variable && variable->initializer;
            }
            const tt_function *function = front->symbols.known(cast<FunctionDecl>(definition));
            if (function && function->flags & TT_FUNCTION_INVALID)
                return true;
            return function &&
                   (kind == TT_NEED_USES ? function->body != nullptr : (function->flags & TT_FUNCTION_COMPLETE) != 0);
        };
        // An identifier's name ends in a NUL.
        const auto add = [&](StringRef name) {
            TT_PUSH(front->arena, front->unit->pending[kind], tt_name_hash(name.begin()));
        };
        front->catalog.pending(kind, done, add);
    }
}
