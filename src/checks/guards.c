/* Accepts an ordinary call in the branch for old Pythons of an #if whose other branch calls the _DuringGC variant, and
 * a harmless one in the project's own definition of a variant. */
#include "internal.h"
#include "traverse_tidy/tokens.h"

#include <string.h>

/* Whether a word of the condition is a macro of this unit's that is defined by the version, or under a test of it. */
static bool tests_own_macro(tt_check *check, const tt_unit *unit, const tt_text *text, const tt_directive *branch)
{
    TT_EACH (file, unit->files) {
        const tt_source *source = tt_sources_get(check->project->sources, file->path);
        const tt_text *other =
            source && strstr(source->text, "PY_VERSION_HEX") ? tt_text_of(check->project->sources, file->path) : NULL;
        for (size_t i = 0; other && i < other->directives.count; i++) {
            const tt_directive *define = other->directives.items[i];
            if (define->kind != TT_DIRECTIVE_DEFINE ||
                !(tt_token_find(other, define->span, "PY_VERSION_HEX") ||
                  tt_branch_tests(other, define->parent, tt_list(TT_LIST_VERSION_MACROS))))
                continue;
            const char *name = tt_token_text(check->arena, other, tt_token_at(other, define->span.begin) + 2);
            if (tt_token_find(text, branch->first->span, name))
                return true;
        }
    }
    return false;
}

/* The end of every variant's name, and of every twin's. As `variant` it stands for any of them. */
static const char any_variant[] = "_DuringGC";

/* Asked for every call, so the answer is kept. Most files need not be split into tokens at all. */
static bool names_a_variant(tt_check *check, const tt_source *source)
{
    enum {
        UNASKED,
        NO,
        YES
    } *answer =
        tt_map_object(check->arena, &check->variant_files, (const void *)&source, sizeof(void *), sizeof *answer);
    if (*answer == UNASKED)
        *answer = strstr(source->text, any_variant) ? YES : NO;
    return *answer == YES;
}

static bool branch_has(const tt_text *text, const tt_directive *branch, const char *variant)
{
    tt_span span = tt_branch_span(text, branch);
    size_t length = strlen(variant);
    for (const tt_token *token = tt_token_at(text, span.begin); token->kind != TT_TOKEN_END && token->end <= span.end;
         token++)
        if (token->end - token->begin >= length && !memcmp(text->source->text + token->end - length, variant, length))
            return true;
    return false;
}

static bool has_sibling_with(const tt_text *text, const tt_directive *branch, const char *variant)
{
    if (variant == any_variant && branch_has(text, branch, variant))
        return false;
    for (const tt_directive *other = branch->first; other && other->kind != TT_DIRECTIVE_ENDIF; other = other->next)
        if (other != branch && branch_has(text, other, variant))
            return true;
    return false;
}

/* Whether the place, or a macro that wrote it, is under a test of the version. Unless `variant` is NULL, another
 * branch must have that name. */
static bool is_guarded(tt_check *check, const tt_unit *unit, tt_place place, const char *variant)
{
    tt_sources *sources = check->project->sources;
    for (;; place = place.macro->place) {
        const tt_source *source = place.spelled.file ? tt_sources_get(sources, place.spelled.file) : NULL;
        const tt_text *text =
            source && (!variant || names_a_variant(check, source)) ? tt_text_of(sources, source->path) : NULL;
        for (const tt_directive *branch = text ? tt_branch_at(text, place.spelled.begin) : NULL; branch;
             branch = branch->parent)
            if ((!variant || has_sibling_with(text, branch, variant)) &&
                (tt_branch_tests(text, branch, tt_list(TT_LIST_VERSION_MACROS)) ||
                 tests_own_macro(check, unit, text, branch)))
                return true;
        if (!place.macro)
            return false;
    }
}

/* Whether an earlier branch of the function, with no #else, returns with the variant on new Pythons. */
static bool follows_guarded_return(tt_check *check, const tt_body *body, tt_place place, const char *variant)
{
    tt_span call = tt_place_span(place);
    const tt_source *source = call.file ? tt_sources_get(check->project->sources, call.file) : NULL;
    if (!source || !names_a_variant(check, source))
        return false;
    const tt_text *text = tt_text_of(check->project->sources, call.file);
    TT_EACH (each, text->directives) {
        const tt_directive *branch = *each;
        const tt_directive *end = branch->kind == TT_DIRECTIVE_IF ? branch->next : NULL;
        if (!end || end->kind != TT_DIRECTIVE_ENDIF || end->span.end > call.begin ||
            !tt_span_within(branch->span, body->function->extent) || !branch_has(text, branch, variant))
            continue;
        /* The branch's last statement is the return. */
        const tt_token *last = tt_token_at(text, end->span.begin) - 1;
        if (tt_token_is(text, tt_item_start(text, last), "return") &&
            (tt_branch_tests(text, branch, tt_list(TT_LIST_VERSION_MACROS)) ||
             tests_own_macro(check, body->unit, text, branch)))
            return true;
    }
    return false;
}

/* With `wholly`, the guard lies around every call of the node's function. */
static const tt_replacement *guarded_call(tt_check *check, const tt_node *node, bool wholly)
{
    tt_judgement judged = tt_judge(node);
    const tt_replacement *replacement = judged.api ? tt_replacement_find(judged.name) : NULL;
    /* Without the GIL, a change of a count upsets the collector however it is guarded. */
    const tt_node *result = replacement && replacement->result_argument >= 0
                                ? tt_operand(node, (size_t)replacement->result_argument)
                                : NULL;
    bool counts = replacement && replacement->borrows && !(result && result->flags & TT_NODE_KNOWN);
    if (!replacement || !replacement->fallback || (counts && check->free_threaded))
        return NULL;
    bool guarded = wholly || is_guarded(check, node->body->unit, judged.place, replacement->replacement) ||
                   follows_guarded_return(check, node->body, judged.place, replacement->replacement);
    return guarded ? replacement : NULL;
}

/* The variable that receives the call's reference, or NULL. */
static const tt_variable *receiver(const tt_node *call, const tt_replacement *replacement)
{
    const tt_node *storage = NULL;
    if (replacement->result_argument >= 0)
        storage = tt_operand(call, (size_t)replacement->result_argument);
    TT_EACH (node, call->body->nodes)
        if (!storage && ((*node)->kind == TT_NODE_DECLARE || (*node)->kind == TT_NODE_ASSIGN) &&
            tt_stored_value(*node) == call)
            storage = (*node)->kind == TT_NODE_DECLARE ? *node : tt_operand(*node, 0);
    storage = storage ? tt_storage(storage) : NULL;
    return storage ? storage->variable : NULL;
}

/* Whether the release is of a reference that a guarded call in the same function took. */
static bool releases_guarded(tt_check *check, const tt_node *release, tt_place place, bool wholly)
{
    const tt_body *body = release->body;
    TT_EACH (node, body->nodes) {
        const tt_replacement *replacement = (*node)->kind == TT_NODE_CALL ? guarded_call(check, *node, wholly) : NULL;
        const tt_variable *variable = replacement && replacement->borrows ? receiver(*node, replacement) : NULL;
        const tt_text *text = variable ? tt_text_of(check->project->sources, tt_place_span(place).file) : NULL;
        const tt_token *closing = text ? tt_token_partner(text, tt_token_at(text, tt_place_span(place).end)) : NULL;
        if (closing && tt_token_is(text, closing - 1, variable->name) && !TT_TOKEN_IN(text, closing - 2, ".", "->"))
            return wholly || is_guarded(check, body->unit, place, NULL);
    }
    return false;
}

static bool is_variant(const char *name)
{
    for (size_t i = 0; i < tt_replacement_count; i++)
        if (tt_replacements[i].fallback && tt_equal(tt_replacements[i].replacement, name))
            return true;
    return false;
}

const char *tt_enclosing_fallback(tt_span *definition, const tt_node *node)
{
    const tt_function *function = node->body->function;
    *definition = function->place.spelled;
    if (function->origin == TT_FROM_PROJECT && tt_ends_with(function->name, any_variant) && is_variant(function->name))
        return function->name;
    for (const tt_macro *macro = node->place.macro; macro; macro = macro->place.macro) {
        *definition = macro->replacement;
        if (macro->origin == TT_FROM_PROJECT && is_variant(macro->name))
            return macro->name;
    }
    return NULL;
}

static bool is_accepted(tt_check *check, const tt_node *node, bool wholly)
{
    if (!node->statement)
        return false;
    tt_judgement judged = tt_judge(node);
    tt_span definition;
    if (tt_enclosing_fallback(&definition, node))
        return tt_list_has(TT_LIST_FALLBACK_CALLS, judged.name) ||
               (judged.api && judged.api->verdict == TT_API_TOLERATED);
    tt_api_query query = {.name = judged.name, .origin = TT_FROM_PYTHON};
    if (judged.api && !(judged.api->traits & TT_TRAIT_BINDING) &&
        tt_effect_among(tt_effects_find(&query), TT_EFFECT_RELEASE))
        return releases_guarded(check, node, judged.place, wholly);
    return guarded_call(check, node, wholly) != NULL;
}

bool tt_is_version_guarded(tt_check *check, const tt_node *node)
{
    return is_accepted(check, node, false);
}

/* The routes of traverse-prefer-duringgc are those that pass no fallback call. */
bool tt_is_fallback_lookup(tt_check *check, const tt_site *site)
{
    return !tt_route_to(check, TT_RULE_PREFER_DURINGGC, site->caller)->registration &&
           is_accepted(check, site->node, true);
}

bool tt_is_fallback_call(tt_check *check, const tt_site *site)
{
    return is_guarded(check, site->node->body->unit, site->judged.place, any_variant);
}

bool tt_is_fallback_branch(tt_check *check, const tt_unit *unit, tt_span span)
{
    return is_guarded(check, unit, (tt_place){.spelled = span}, any_variant);
}
