/* Finds what a function may do in other builds: under an #if that is off, in dead code, in an `assert`, and in the
 * other definitions of itself and of its macros. All that has text but no node. It serves only to veto a fix. */
#include "internal.h"
#include "traverse_tidy/hash.h"

#include <string.h>

#define IN_PLACE UINT32_MAX

/* What this build made of a token. */
typedef enum { NOTHING, NODE, OWN_MACRO } trace;

/* Text that is yet to be read. */
typedef struct {
    const tt_text *text;
    tt_span span;
    tt_span parameters; /* Of a macro. */
    uint32_t position;  /* As in tt_word, but IN_PLACE for the function's own body. */
    bool called;        /* It is a macro without parameters, and arguments follow its use. */
} passage;

typedef struct {
    tt_fixer *fixer;
    const tt_function *function;
    tt_arena *scratch;
    tt_map traces, expanded, locals;
    TT_VEC(passage) passages;
    TT_VEC(tt_span) lambdas;
    tt_words *words;
} reading;

static trace *trace_at(reading *state, tt_span span)
{
    uint64_t key[] = {span.file ? tt_hash(span.file, strlen(span.file)) : 0, span.begin};
    return tt_map_object(state->scratch, &state->traces, key, sizeof key, sizeof(trace));
}

static void note_nodes(reading *state)
{
    if (!state->function->body)
        return;
    TT_EACH (each, state->function->body->nodes) {
        const tt_node *node = *each;
        *trace_at(state, node->place.spelled) = NODE;
        for (const tt_macro *macro = node->place.macro; macro; macro = macro->place.macro)
            *trace_at(state, macro->place.spelled) = macro->origin == TT_FROM_PROJECT ? OWN_MACRO : NODE;
        if (tt_is_local(node->variable))
            tt_map_add(state->scratch, &state->locals, node->variable->name);
        if (node->kind == TT_NODE_FUNCTION && node->function->flags & TT_FUNCTION_LAMBDA)
            TT_PUSH(state->scratch, state->lambdas, node->function->extent);
    }
}

/* Queues what a definition stands for: a function's body, or a macro's replacement. */
static void add_definition(reading *state, const tt_mention *definition, uint32_t position, bool called)
{
    const tt_text *text = definition->text;
    const tt_token *name = definition->token;
    passage next = {.text = text, .span = definition->extent, .position = position};
    bool has_parameters = !name->in_directive || name[1].begin == name->end;
    tt_span head = has_parameters ? tt_call_span(text, tt_token_span(text, name)) : (tt_span){0};
    next.parameters = name->in_directive ? head : (tt_span){0};
    next.span.begin = head.file ? head.end : name->end;
    next.called = called && !head.file;
    TT_PUSH(state->scratch, state->passages, next);
}

/* Returns whether the name is that of a macro of the project's. */
static bool expand(reading *state, const char *name, uint32_t position, bool called)
{
    tt_strings files = tt_files_with_macro(state->fixer, state->function->unit->file, name);
    if (!files.count ||
        !tt_map_add(state->scratch, &state->expanded, tt_format(state->scratch, "%u %s", position, name)))
        return files.count != 0;
    TT_EACH (path, files) {
        tt_mentions mentions = tt_mentions_in(state->fixer, *path, name);
        TT_EACH (mention, mentions)
            if (mention->kind == TT_MENTION_DEFINITION)
                add_definition(state, mention, position, called);
    }
    return true;
}

static bool only_reads(const char *name)
{
    const tt_api *api = tt_api_find(&(tt_api_query){.name = name, .origin = TT_FROM_PYTHON});
    const tt_replacement *replacement = tt_replacement_find(name);
    return tt_list_matches(TT_LIST_INERT_WORDS, name) || (replacement && !replacement->borrows) ||
           (api && api->verdict != TT_API_UNSAFE && api->verdict != TT_API_QUIET);
}

/* Whether the operator initializes a variable, or changes a local. */
static bool stores_locally(reading *state, const tt_text *text, const tt_token *op)
{
    const tt_token *target = op[-1].kind == TT_TOKEN_WORD || !TT_TOKEN_IN(text, op, "++", "--") ? op - 1 : op + 1;
    if (target->kind != TT_TOKEN_WORD || TT_TOKEN_IN(text, target - 1, ".", "->") ||
        TT_TOKEN_IN(text, target + 1, ".", "->", "["))
        return false;
    const tt_token *before = target - 1;
    while (TT_TOKEN_IN(text, before, "*", "&"))
        before--;
    const char *name = tt_token_text(state->scratch, text, target);
    if (before->kind == TT_TOKEN_WORD && before->in_directive == op->in_directive &&
        !TT_TOKEN_IN(text, before, "else", "do", "return") && !tt_token_is(text, before - 1, "define"))
        tt_map_add(state->scratch, &state->locals, name);
    else if (before != target - 1)
        return false;
    return tt_map_get(&state->locals, name);
}

static void read_token(reading *state, const passage *from, const tt_token *token)
{
    const tt_text *text = from->text;
    trace made = *trace_at(state, tt_token_span(text, token));
    tt_word word = {.text = text, .token = token, .span = tt_token_span(text, token), .left_out = made == NOTHING};
    word.position = from->position == IN_PLACE ? token->begin : from->position;
    if (token->kind == TT_TOKEN_WORD) {
        const char *name = word.name = tt_token_text(state->fixer->arena, text, token);
        if (from->parameters.file && tt_token_find(text, from->parameters, name))
            return;
        bool called = token->end == from->span.end ? from->called : tt_token_is(text, token + 1, "(");
        bool known = tt_api_find(&(tt_api_query){.name = name, .origin = TT_FROM_PYTHON});
        bool is_macro = made != NODE && !known && expand(state, name, word.position, called);
        word.acts = word.left_out && called && !is_macro && !only_reads(name) && !tt_token_is_asserted(text, token);
    } else if (word.left_out && TT_TOKEN_IN(text, token, "=", "++", "--",
                                            "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>=")) {
        word.acts = !stores_locally(state, text, token);
    }
    if (word.name || word.acts)
        TT_PUSH(state->fixer->arena, *state->words, word);
}

/* A lambda is a function of its own. */
static bool is_in_lambda(const reading *state, tt_span span)
{
    TT_EACH (lambda, state->lambdas)
        if (tt_span_within(span, *lambda))
            return true;
    return false;
}

/* Overloads and the members of other classes share a name in one build, so C++ needs an #if to show. */
static void add_other_definitions(reading *state, const tt_text *text)
{
    const tt_function *function = state->function;
    bool conditional = tt_branch_at(text, function->extent.begin);
    if (function->flags & (TT_FUNCTION_LAMBDA | TT_FUNCTION_CONSTRUCTOR | TT_FUNCTION_DESTRUCTOR) ||
        (!conditional && function->flags & TT_FUNCTION_CXX))
        return;
    const tt_strings *files = tt_files_near(state->fixer, function->unit->file);
    tt_mentions mentions = tt_mentions_among(state->fixer, files, function->identifier);
    TT_EACH (mention, mentions)
        if (mention->kind == TT_MENTION_DEFINITION &&
            !tt_span_within(tt_token_span(mention->text, mention->token), function->extent) &&
            tt_span_compare(tt_token_span(mention->text, mention->token), function->place.spelled))
            add_definition(state, mention, 0, false);
}

static const tt_words *words_of(tt_fixer *fixer, const tt_function *function)
{
    tt_words **words =
        (tt_words **)tt_map_slot(fixer->arena, &fixer->words_of, (const void *)&function, sizeof(void *));
    if (*words)
        return *words;
    *words = TT_NEW(fixer->arena, tt_words);
    bool has_text = function->origin == TT_FROM_PROJECT && function->body && function->body->statements.count;
    tt_span body = has_text ? function->body->statements.items[0]->extent : (tt_span){0};
    const tt_text *text = tt_text_of(fixer->sources, body.file);
    if (!text)
        return *words;
    reading state = {.fixer = fixer, .function = function, .scratch = tt_arena_new(), .words = *words};
    note_nodes(&state);
    TT_PUSH(state.scratch, state.passages, (passage){.text = text, .span = body, .position = IN_PLACE});
    add_other_definitions(&state, text);
    for (size_t i = 0; i < state.passages.count; i++) {
        passage from = state.passages.items[i];
        bool in_macro = tt_directive_at(from.text, from.span.end - 1);
        for (const tt_token *token = tt_token_at(from.text, from.span.begin);
             token->kind && token->end <= from.span.end; token++)
            if (token->in_directive == in_macro && !is_in_lambda(&state, tt_token_span(from.text, token)))
                read_token(&state, &from, token);
    }
    tt_arena_free(state.scratch);
    return *words;
}

/* Whether no build has both offsets. */
static bool exclude_each_other(const tt_text *text, uint32_t left, uint32_t right)
{
    for (const tt_directive *one = tt_branch_at(text, left); one; one = one->parent)
        for (const tt_directive *other = tt_branch_at(text, right); other; other = other->parent)
            if (one != other && one->first == other->first)
                return true;
    return false;
}

tt_words tt_words_after(tt_fixer *fixer, const tt_function *function, uint32_t from)
{
    const tt_words *all = words_of(fixer, function);
    if (!from || !all->count)
        return *all;
    const tt_text *text = tt_text_of(fixer->sources, function->body->statements.items[0]->extent.file);
    tt_words after = {0};
    TT_EACH (word, *all)
        if (word->position >= from && !exclude_each_other(text, from, word->position))
            TT_PUSH(fixer->arena, after, *word);
    return after;
}

void tt_doubt_left_out(tt_draft *draft, const tt_function *function, uint32_t from)
{
    tt_words words = tt_words_after(draft->fixer, function, from);
    TT_EACH (word, words)
        if (word->acts)
            tt_draft_doubt(draft, word->span, "other builds run this code, which may change what the fix relies on");
}

bool tt_same_condition(const tt_text *text, const tt_directive *left, const tt_directive *right)
{
    if (left == right || !left || !right)
        return left == right;
    size_t length = left->span.end - left->span.begin;
    return left->kind == TT_DIRECTIVE_IF && right->span.end - right->span.begin == length &&
           memcmp(text->source->text + left->span.begin, text->source->text + right->span.begin, length) == 0;
}
