/* traverse-unchecked-code, and the errors for roots that could not be checked. Code that the preprocessor leaves out
 * has only its text, so a name there counts for what the tables say of it, or for what its own definition names. */
#include "internal.h"

#include "traverse_tidy/tokens.h"

#include <string.h>

typedef struct {
    tt_check *check;
    const tt_context *context;
    tt_map followed; /* The names whose definitions were read. */
} search;

static const tt_text *text_of(const tt_check *check, const char *path)
{
    return path ? tt_text_of(check->project->sources, path) : NULL;
}

bool tt_has_conditional_word(tt_check *check, const tt_function *function, const char *pattern)
{
    tt_span extent = function->extent;
    const tt_text *text = text_of(check, extent.file);
    if (!text)
        return false;
    const tt_directive *own = tt_branch_at(text, extent.begin);
    for (const tt_token *token = tt_token_at(text, extent.begin); token->kind && token->begin < extent.end; token++)
        if (token->kind == TT_TOKEN_WORD && tt_glob(pattern, tt_token_text(check->arena, text, token)) &&
            tt_branch_at(text, token->begin) != own)
            return true;
    return false;
}

/* What follows the name of a macro or a function that is defined at this token. It has no file for any other token. */
static tt_span definition_at(const tt_text *text, const tt_token *name)
{
    const tt_directive *directive = name->in_directive ? tt_directive_at(text, name->begin) : NULL;
    if (directive)
        return directive->kind == TT_DIRECTIVE_DEFINE && name == tt_token_at(text, directive->span.begin) + 2
                   ? (tt_span){text->source->path, name->end, directive->span.end}
                   : (tt_span){0};
    const tt_token *closing =
        name->scope != TT_SCOPE_CODE && tt_token_is(text, name + 1, "(") ? tt_token_partner(text, name + 1) : NULL;
    const tt_token *end = closing && tt_token_is(text, closing + 1, "{") ? tt_token_partner(text, closing + 1) : NULL;
    return end ? (tt_span){text->source->path, closing->end, end->end} : (tt_span){0};
}

static bool is_never_built(const tt_text *text, const tt_directive *branch)
{
    for (; branch; branch = branch->parent) {
        const tt_token *condition = tt_token_at(text, branch->span.begin) + 2;
        if (tt_token_is(text, condition, "0") && condition->end == branch->span.end)
            return true;
    }
    return false;
}

/* It spares making tokens of every file that uses the name. */
static bool may_define(tt_check *check, tt_source *source, const char *name)
{
    if (!strstr(source->text, name))
        return false;
    TT_EACH (macro, tt_outline_of(&check->project->outlines, source)->macros)
        if (tt_equal(macro->name, name))
            return true;
    return tt_project_defines(check->project, source->path, name);
}

/* NOLINTBEGIN(misc-no-recursion): each name is followed once */

static const char *unsafe_name_in(search *self, const tt_text *text, tt_span span);

/* Looks into the unit's definitions of a name, but for the one that holds `used`. */
static const char *unsafe_name_behind(search *self, const char *name, tt_span used)
{
    if (!tt_map_add(self->check->arena, &self->followed, name))
        return NULL;
    TT_EACH (file, self->context->function->unit->files) {
        tt_source *source = tt_sources_get(self->check->project->sources, file->path);
        const tt_text *text = source && may_define(self->check, source, name) ? text_of(self->check, file->path) : NULL;
        tt_span rest = {file->path, 0, text ? (uint32_t)source->size : 0};
        for (const tt_token *token; text && (token = tt_token_find(text, rest, name)); rest.begin = token->end) {
            tt_span definition = definition_at(text, token);
            bool other = definition.file &&
                         !(used.file && tt_span_within(used, (tt_span){file->path, token->begin, definition.end}));
            const char *found = other ? unsafe_name_in(self, text, definition) : NULL;
            if (found)
                return found;
        }
    }
    return NULL;
}

static const char *unsafe_name_at(search *self, const tt_text *text, const tt_token *token)
{
    tt_check *check = self->check;
    if (token->kind != TT_TOKEN_WORD || TT_TOKEN_IN(text, token - 1, ".", "->", "#") ||
        tt_token_is_asserted(text, token) || is_never_built(text, tt_branch_at(text, token->begin)))
        return NULL;
    const char *name = tt_token_text(check->arena, text, token);
    bool called = tt_token_is(text, token + 1, "(");
    const tt_api *api = called || tt_starts_with(name, "Py_BEGIN_")
                            ? tt_api_find(&(tt_api_query){.name = name, .origin = TT_FROM_PYTHON})
                            : NULL;
    if (tt_is_allowed(check->program, name) || (!api && !called))
        return NULL;
    if (!api)
        return tt_list_matches(TT_LIST_ASSERTION_MACROS, name) ? NULL : unsafe_name_behind(self, name, (tt_span){0});
    /* An ordinary lookup in a branch for other Pythons is how its variant is done without. */
    bool harmful =
        api->verdict == TT_API_UNSAFE && api->rule != TT_RULE_PREFER_DURINGGC && api->rule != TT_RULE_UNLISTED_API;
    return harmful && check->settings->enabled[api->rule] ? name : NULL;
}

static const char *unsafe_name_in(search *self, const tt_text *text, tt_span span)
{
    const char *found = NULL;
    for (const tt_token *token = tt_token_at(text, span.begin); !found && token->kind && token->end <= span.end;
         token++)
        found = unsafe_name_at(self, text, token);
    return found;
}

/* NOLINTEND(misc-no-recursion) */

static void report(const search *self, tt_span span, const char *unsafe, const char *where)
{
    if (unsafe)
        tt_report(self->check,
                  &(tt_diagnostic){
                      .rule = TT_RULE_UNCHECKED_CODE,
                      .message = tt_format(self->check->arena,
                                           "%s that this build leaves out uses '%s' during GC traversal of '{root}'",
                                           where, unsafe),
                      .callee = unsafe,
                      .place.spelled = span,
                      .context = self->context});
}

static bool is_built(const tt_body *body, tt_span span)
{
    TT_EACH (statement, body->statements)
        if (tt_span_within(tt_place_span((*statement)->place), span))
            return true;
    TT_EACH (node, body->nodes)
        if (tt_span_within(tt_place_span((*node)->place), span))
            return true;
    return false;
}

/* One note for each branch, at its first unsafe name. */
static void check_branches(search *self, const tt_text *text, const tt_function *function)
{
    uint32_t done = function->extent.begin;
    TT_EACH (each, text->directives) {
        const tt_directive *branch = *each;
        if (branch->kind > TT_DIRECTIVE_ELSE || branch->span.begin < done || branch->span.begin >= function->extent.end)
            continue;
        tt_span span = tt_branch_span(text, branch);
        if (!tt_span_within(span, function->extent) || is_built(function->body, span))
            continue;
        done = span.end;
        if (tt_is_fallback_branch(self->check, function->unit, (tt_span){span.file, span.begin + 1, span.end}))
            continue;
        const char *found = NULL;
        for (const tt_token *token = tt_token_at(text, span.begin); !found && token->kind && token->end <= span.end;
             token++)
            report(self, tt_token_span(text, token),
                   found = token->in_directive ? NULL : unsafe_name_at(self, text, token), "a branch");
    }
}

static bool may_have_alternative(const tt_check *check, tt_span span)
{
    const tt_text *text = text_of(check, span.file);
    return text && tt_branch_at(text, span.begin);
}

static void check_other_definitions(search *self, const char *name, tt_span used, tt_span shown)
{
    if (tt_ends_with(name, "_DuringGC") || tt_is_allowed(self->check->program, name) ||
        tt_list_matches(TT_LIST_ASSERTION_MACROS, name) ||
        (used.file && (!may_have_alternative(self->check, used) ||
                       tt_is_fallback_branch(self->check, self->context->function->unit, used))))
        return;
    report(self, shown, unsafe_name_behind(self, name, used),
           tt_format(self->check->arena, "a definition of '%s'", name));
}

static void check_macros(search *self, const tt_body *body)
{
    const tt_macro *last = NULL;
    TT_EACH (node, body->nodes) {
        const tt_macro *innermost = (*node)->place.macro;
        for (const tt_macro *macro = innermost == last ? NULL : innermost; macro; macro = macro->place.macro)
            if (macro->origin == TT_FROM_PROJECT && macro->replacement.file)
                check_other_definitions(self, macro->name, macro->replacement, tt_place_span(macro->place));
        last = innermost;
    }
    /* A macro that is empty in this build leaves only its semicolon. */
    TT_EACH (statement, body->statements) {
        tt_span span = (*statement)->place.spelled;
        const tt_text *text = (*statement)->kind == TT_STATEMENT_EMPTY && !(*statement)->place.macro
                                  ? text_of(self->check, span.file)
                                  : NULL;
        const tt_token *name = text ? tt_token_at(text, span.begin) - 1 : NULL;
        const tt_token *opening = name && tt_token_is(text, name, ")") ? tt_token_partner(text, name) : NULL;
        name = opening ? opening - 1 : name;
        if (name && name->kind == TT_TOKEN_WORD && !is_built(body, tt_token_span(text, name)))
            check_other_definitions(self, tt_token_text(self->check->arena, text, name), (tt_span){0},
                                    tt_token_span(text, name));
    }
}

void tt_check_unchecked_code(tt_check *check)
{
    TT_EACH (context, tt_traversed_contexts(check->flow)) {
        const tt_function *function = (*context)->function;
        const tt_source *source =
            function->extent.file ? tt_sources_get(check->project->sources, function->extent.file) : NULL;
        if (!source || function->extent.end > source->size ||
            tt_contexts_of(check->flow, function).items[0] != *context ||
            !tt_project_may_edit(check->project, source->path) || tt_ends_with(function->name, "_DuringGC"))
            continue;
        search self = {.check = check, .context = *context};
        if (memchr(source->text + function->extent.begin, '#', function->extent.end - function->extent.begin))
            check_branches(&self, text_of(check, source->path), function);
        if (!(function->flags & (TT_FUNCTION_METHOD | TT_FUNCTION_LAMBDA | TT_FUNCTION_TEMPLATE)) &&
            !function->place.macro)
            check_other_definitions(&self, function->identifier, function->place.spelled, function->place.spelled);
        check_macros(&self, function->body);
    }
}
