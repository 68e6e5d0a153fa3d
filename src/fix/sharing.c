/* Decides which functions and macros only traversal uses. Any mention of a name counts, also under an #if that is off
 * and in a file that was not parsed, so the answer holds for every build. */
#include "internal.h"

#include <string.h>

/* How many tokens may lie between a slot's name and the function that fills it. */
enum { LONGEST_SLOT_CAST = 24 };

typedef TT_VEC(const tt_function *) function_list;

struct tt_symbol_index {
    tt_map by_file;       /* The reached functions, sorted by position. */
    tt_map by_name;       /* A reached function for each key of a symbol. */
    tt_map entries;       /* A set of the same keys. */
    tt_map registrations; /* A set of the places that name a root. */
    tt_map symbols;
};

const char *tt_span_key(tt_arena *arena, tt_span span)
{
    return tt_format(arena, "%u:%s", span.begin, span.file ? span.file : "");
}

static const char *name_key(tt_fixer *fixer, const char *name, const char *file)
{
    return tt_format(fixer->arena, "%s\n%s", name, file ? file : "");
}

static const char *function_key(tt_fixer *fixer, const tt_function *function)
{
    tt_span span = tt_place_span(function->place);
    return function->flags & TT_FUNCTION_LAMBDA ? tt_span_key(fixer->arena, span)
                                                : name_key(fixer, function->identifier, span.file);
}

static void *slot_for(tt_fixer *fixer, tt_map *map, const char *key, size_t size)
{
    void **slot = tt_map_slot(fixer->arena, map, key, strlen(key));
    return *slot = *slot ? *slot : tt_alloc(fixer->arena, size);
}

static int compare_functions(const void *left, const void *right)
{
    return tt_span_compare((*(const tt_function *const *)left)->extent, (*(const tt_function *const *)right)->extent);
}

static void index_calls(tt_fixer *fixer, const tt_context *context)
{
    TT_EACH (site, context->sites) {
        const tt_function *callee = (*site)->target ? (*site)->target->function : NULL;
        if (!callee || callee->origin != TT_FROM_PROJECT)
            continue;
        tt_sites *callers = slot_for(fixer, &fixer->plan->callers, function_key(fixer, callee), sizeof *callers);
        TT_PUSH(fixer->arena, *callers, *site);
        if (!(*site)->node->function && tt_takes_visitproc(callee) && !(callee->flags & TT_FUNCTION_LAMBDA))
            tt_map_add(fixer->arena, &fixer->plan->index->entries, function_key(fixer, callee));
    }
}

static struct tt_symbol_index *symbol_index(tt_fixer *fixer)
{
    if (fixer->plan->index)
        return fixer->plan->index;
    struct tt_symbol_index *index = fixer->plan->index = TT_NEW(fixer->arena, struct tt_symbol_index);
    function_list all = {0};
    TT_EACH (context, tt_traversed_contexts(fixer->check->flow)) {
        const tt_function *function = (*context)->function;
        index_calls(fixer, *context);
        if (function->origin == TT_FROM_PROJECT && function->extent.file && !(function->flags & TT_FUNCTION_IMPLICIT))
            TT_PUSH(fixer->arena, all, function);
    }
    TT_SORT_UNIQUE(all, compare_functions);
    TT_EACH (function, all) {
        function_list *own = slot_for(fixer, &index->by_file, (*function)->extent.file, sizeof *own);
        TT_PUSH(fixer->arena, *own, *function);
        tt_map_set(fixer->arena, &index->by_name, function_key(fixer, *function), *function);
    }
    TT_EACH (registration, fixer->check->program->registrations) {
        tt_map_add(fixer->arena, &index->entries, function_key(fixer, registration->function));
        if (registration->named)
            tt_map_add(fixer->arena, &index->registrations,
                       tt_span_key(fixer->arena, registration->named->place.spelled));
    }
    return index;
}

tt_sites tt_sites_calling(tt_fixer *fixer, const tt_function *function)
{
    symbol_index(fixer);
    const tt_sites *sites = tt_map_get(&fixer->plan->callers, function_key(fixer, function));
    return sites ? *sites : (tt_sites){0};
}

static tt_symbol *symbol_for(tt_fixer *fixer, const char *key, const char *name, const char *file)
{
    tt_symbol *symbol = slot_for(fixer, &fixer->plan->index->symbols, key, sizeof *symbol);
    if (!symbol->name) {
        *symbol = (tt_symbol){name, file, tt_map_get(&fixer->plan->index->by_name, key),
                              .entry = tt_map_get(&fixer->plan->index->entries, key) != NULL};
        TT_PUSH(fixer->arena, fixer->plan->symbols, symbol);
    }
    return symbol;
}

/* A lambda is a part of the function around it, unless it is a root. Special members run wherever an object does. */
static tt_symbol *symbol_of(tt_fixer *fixer, const tt_function *function)
{
    while (function && function->flags & TT_FUNCTION_LAMBDA &&
           !tt_map_get(&fixer->plan->index->entries, function_key(fixer, function)))
        function = function->parent;
    if (!function || function->flags & (TT_FUNCTION_CONSTRUCTOR | TT_FUNCTION_DESTRUCTOR | TT_FUNCTION_ASSIGNMENT) ||
        !tt_contexts_of(fixer->check->flow, function).count || !function->extent.file)
        return NULL;
    return symbol_for(fixer, function_key(fixer, function), function->identifier, function->extent.file);
}

static const tt_function *reached_function_at(tt_fixer *fixer, tt_span span)
{
    const function_list *functions = tt_map_get(&fixer->plan->index->by_file, span.file);
    size_t low = 0;
    size_t high = functions ? functions->count : 0;
    while (low < high) {
        size_t middle = low + ((high - low) / 2);
        if (functions->items[middle]->extent.begin <= span.begin)
            low = middle + 1;
        else
            high = middle;
    }
    const tt_function *function = low ? functions->items[low - 1] : NULL;
    while (function && !tt_span_within(span, function->extent))
        function = function->parent;
    return function;
}

/* The reached function of which the definition around the token is the form for another branch of an #if. */
static const tt_function *alternative_at(tt_fixer *fixer, const tt_text *text, const tt_token *token)
{
    const tt_token *name = tt_branch_at(text, token->begin) ? tt_enclosing_name(text, token) : NULL;
    if (!name)
        return NULL;
    const char *key = name_key(fixer, tt_token_text(fixer->arena, text, name), text->source->path);
    const tt_function *function = tt_map_get(&fixer->plan->index->by_name, key);
    return function && !(function->flags & TT_FUNCTION_METHOD) &&
                   tt_branch_at(text, name->begin) != tt_branch_at(text, function->extent.begin)
               ? function
               : NULL;
}

tt_symbol *tt_holder_of(tt_fixer *fixer, tt_span span)
{
    symbol_index(fixer);
    const tt_text *text = tt_text_of(fixer->sources, span.file);
    if (!text)
        return NULL;
    const tt_directive *directive = tt_directive_at(text, span.begin);
    if (directive) {
        const char *name = tt_token_text(fixer->arena, text, tt_token_at(text, directive->span.begin) + 2);
        return symbol_for(fixer, name_key(fixer, name, span.file), name, span.file);
    }
    const tt_function *function = reached_function_at(fixer, span);
    return symbol_of(fixer, function ? function : alternative_at(fixer, text, tt_token_at(text, span.begin)));
}

static bool is_compared(const tt_text *text, const tt_token *token)
{
    const tt_token *before = token - 1 - tt_token_is(text, token - 1, "&");
    const tt_token *cast = tt_token_is(text, before, ")") ? tt_token_partner(text, before) : NULL;
    return TT_TOKEN_IN(text, cast ? cast - 1 : before, "==", "!=") || TT_TOKEN_IN(text, token + 1, "==", "!=");
}

/* This build's registrations are known. Another build's follow a slot's name, or lie under an #if. */
static bool is_registration(tt_fixer *fixer, const tt_symbol *symbol, const tt_mention *mention)
{
    const tt_text *text = mention->text;
    const tt_token *token = mention->token;
    if (tt_map_get(&fixer->plan->index->registrations, tt_span_key(fixer->arena, tt_token_span(text, token))) ||
        tt_branch_at(text, token->begin))
        return true;
    for (int i = 1; i < LONGEST_SLOT_CAST && token[-i].kind && !tt_token_is(text, token - i, ";"); i++)
        if (tt_token_among(text, token - i, tt_list(TT_LIST_ROOT_MENTIONS)))
            return true;
    tt_sites sites = tt_sites_calling(fixer, symbol->function);
    TT_EACH (site, sites)
        if (!(*site)->node->function)
            return true;
    return false;
}

static tt_mention_kind kind_of_use(tt_fixer *fixer, const tt_symbol *symbol, const tt_mention *mention)
{
    const tt_text *text = mention->text;
    const tt_token *token = mention->token;
    const tt_function *function = symbol->function;
    if (!function)
        return TT_MENTION_USE;
    if (!tt_span_compare(tt_token_span(text, token), function->place.spelled))
        return TT_MENTION_OTHER;
    if (!function->unit->cxx && (token->scope == TT_SCOPE_RECORD || TT_TOKEN_IN(text, token - 1, ".", "->")))
        return TT_MENTION_OTHER;
    if (tt_token_is(text, token + 1, "("))
        return TT_MENTION_USE;
    if (is_compared(text, token))
        return TT_MENTION_COMPARISON;
    return symbol->entry && is_registration(fixer, symbol, mention) ? TT_MENTION_REGISTRATION : TT_MENTION_USE;
}

static bool is_external(const tt_symbol *symbol)
{
    return symbol->function && symbol->function->flags & TT_FUNCTION_EXTERNAL;
}

/* Another file's static function hides an external one. */
static bool is_hidden_by(const tt_symbol *symbol, const tt_mentions *mentions)
{
    TT_EACH (mention, *mentions)
        if (is_external(symbol) && mention->kind == TT_MENTION_DEFINITION && tt_mention_says(mention, "static") &&
            !tt_equal(symbol->file, mention->extent.file) && !tt_mention_says(mention, "inline"))
            return true;
    return false;
}

/* Whether a library's header means a thing of its own by the name, such as a parameter. A macro or a call may still
 * mean the project's function. */
static bool is_namesake(tt_fixer *fixer, const tt_symbol *symbol, const tt_mention *mention)
{
    const tt_function *function = symbol->function;
    return function && function->declared == TT_FROM_PROJECT && !(function->flags & TT_FUNCTION_METHOD) &&
           !mention->token->in_directive &&
           (mention->kind != TT_MENTION_USE || !tt_token_is(mention->text, mention->token + 1, "(")) &&
           !tt_owns(&fixer->check->project->ownership, mention->text->source->path);
}

static void add_mention(tt_fixer *fixer, tt_symbol *symbol, tt_mention mention)
{
    if (mention.holder)
        TT_PUSH(fixer->arena, mention.holder->used, symbol);
    else if (mention.kind == TT_MENTION_USE)
        symbol->shared = true;
    TT_PUSH(fixer->arena, symbol->mentions, mention);
}

/* Only the parser knows these. */
static void add_pasted_uses(tt_fixer *fixer, tt_symbol *symbol, const tt_strings *files)
{
    tt_nodes uses = {0};
    if (tt_files_paste(fixer, files) && !tt_pasted_uses(&uses, fixer->check->program, symbol->function))
        symbol->shared = true;
    TT_EACH (use, uses)
        add_mention(
            fixer, symbol,
            (tt_mention){.extent = tt_place_span((*use)->place), .holder = symbol_of(fixer, (*use)->body->function)});
}

static void find_mentions(tt_fixer *fixer, tt_symbol *symbol)
{
    const tt_function *function = symbol->function;
    if (function && function->flags & TT_FUNCTION_LAMBDA)
        return;
    const tt_strings *files = tt_files_near(fixer, is_external(symbol) ? NULL : symbol->file);
    tt_strings candidates = tt_files_with_word(fixer, files, symbol->name);
    TT_EACH (path, candidates) {
        tt_mentions mentions = tt_mentions_in(fixer, *path, symbol->name);
        if (is_hidden_by(symbol, &mentions))
            continue;
        TT_EACH (mention, mentions) {
            if (is_namesake(fixer, symbol, mention))
                continue;
            if (function && mention->kind == TT_MENTION_DEFINITION && function->extent.begin < mention->extent.begin &&
                tt_span_within(mention->extent, function->extent))
                mention->extent.begin = function->extent.begin;
            if (mention->kind == TT_MENTION_USE)
                mention->kind = kind_of_use(fixer, symbol, mention);
            if (mention->kind == TT_MENTION_USE)
                mention->holder = tt_holder_of(fixer, tt_token_span(mention->text, mention->token));
            add_mention(fixer, symbol, *mention);
        }
    }
    if (symbol->entry)
        return;
    if (!fixer->check->whole_program)
        symbol->shared |= is_external(symbol) || !tt_equal(symbol->file, fixer->check->program->units.items[0]->file);
    if (function && !symbol->shared)
        add_pasted_uses(fixer, symbol, files);
}

/* Passes a flag of tt_symbol, given by its offset, on to all that the symbols with it use. */
static void spread(tt_fixer *fixer, size_t flag)
{
    tt_symbols work = {0};
    TT_EACH (symbol, fixer->plan->symbols)
        if (*(bool *)((char *)*symbol + flag))
            TT_PUSH(fixer->arena, work, *symbol);
    while (work.count) {
        const tt_symbol *symbol = work.items[--work.count];
        TT_EACH (used, symbol->used) {
            bool *set = (bool *)((char *)*used + flag);
            if (!*set)
                TT_PUSH(fixer->arena, work, *used);
            *set = true;
        }
    }
}

void tt_decide_sharing(tt_fixer *fixer)
{
    for (size_t i = 0; i < fixer->plan->symbols.count; i++) {
        find_mentions(fixer, fixer->plan->symbols.items[i]);
        fixer->plan->symbols.items[i]->traversed = fixer->plan->symbols.items[i]->entry;
    }
    spread(fixer, offsetof(tt_symbol, traversed));
    TT_EACH (symbol, fixer->plan->symbols)
        (*symbol)->shared |= !(*symbol)->traversed;
    spread(fixer, offsetof(tt_symbol, shared));
}
