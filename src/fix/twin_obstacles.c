/* Says why a shared function or macro can have no twin: the copy would differ, or traversal cannot be pointed at it. */
#include "internal.h"

void tt_decline_twin(tt_draft *draft, const tt_symbol *symbol, tt_span span, const char *why)
{
    tt_draft_decline(draft, span,
                     tt_format(draft->fixer->arena, "code outside traversal may use '%s', and %s", symbol->name, why));
}

bool tt_moves_to_twin(const tt_mention *mention)
{
    return mention->kind == TT_MENTION_REGISTRATION || (mention->holder && mention->holder->traversed);
}

static bool moves_at(const tt_symbol *symbol, tt_span span)
{
    TT_EACH (mention, symbol->mentions)
        if (mention->token && !tt_span_compare(tt_mention_span(mention), span))
            return tt_moves_to_twin(mention);
    return false;
}

static void require_named(tt_draft *draft, const tt_symbol *symbol, tt_place place)
{
    if (!moves_at(symbol, place.spelled))
        tt_decline_twin(draft, symbol, tt_place_span(place), "traversal's use of it here cannot be pointed at a twin");
}

/* A way to the original that stayed would keep the finding. */
static void check_ways(tt_draft *draft, const tt_symbol *symbol)
{
    tt_program *program = draft->fixer->check->program;
    TT_EACH (mention, symbol->mentions)
        if (mention->kind == TT_MENTION_COMPARISON)
            tt_decline_twin(draft, symbol, tt_mention_span(mention),
                            "a twin would have another address than is compared here");
    if (!symbol->traversed)
        tt_decline_twin(draft, symbol, (tt_span){0}, "traversal does not use it by name");
    if (!symbol->function)
        return;
    TT_EACH (registration, program->registrations)
        if (!tt_span_compare(tt_place_span(registration->function->place), tt_place_span(symbol->function->place)))
            require_named(draft, symbol, registration->named ? registration->named->place : (tt_place){0});
    tt_sites sites = tt_sites_calling(draft->fixer, symbol->function);
    TT_EACH (site, sites) {
        const tt_node *call = (*site)->node;
        if (call->function && tt_equal(call->function->identifier, symbol->name))
            require_named(draft, symbol, call->place);
        else if ((*site)->named && tt_equal((*site)->named->function->identifier, symbol->name))
            require_named(draft, symbol, (*site)->named->place);
    }
}

/* Whether what `static` declares here is constant: `const` follows the last `*` of its declarator. */
static bool declares_constant(const tt_text *text, const tt_token *token)
{
    bool constant = TT_TOKEN_IN(text, token - 1, "const", "constexpr");
    for (; token->kind && !TT_TOKEN_IN(text, token, "=", ";", "{", "["); token++) {
        if (tt_token_is(text, token, "constexpr"))
            return true;
        constant = tt_token_is(text, token, "const") || (constant && !tt_token_is(text, token, "*"));
    }
    return constant;
}

/* A constant whose address is taken may serve as a token. */
static void check_statics(tt_draft *draft, const tt_symbol *symbol)
{
    static const char why[] = "a twin would not share this static variable";
    const tt_function *function = symbol->function;
    TT_EACH (node, function->body->nodes) {
        const tt_variable *variable = (*node)->variable;
        if (variable && variable->function == function && variable->flags & TT_VARIABLE_STATIC &&
            (!(variable->flags & TT_VARIABLE_CONST) || tt_node_is((*node)->parent, TT_NODE_UNARY, TT_OP_ADDRESS)))
            tt_decline_twin(draft, symbol, variable->extent.file ? variable->extent : tt_place_span(variable->place),
                            why);
    }
    tt_words words = tt_words_after(draft->fixer, function, 0);
    TT_EACH (word, words)
        if (TT_TOKEN_IN(word->text, word->token, "static", "thread_local") &&
            !declares_constant(word->text, word->token))
            tt_decline_twin(draft, symbol, word->span, why);
}

/* Of two copies, the second would lack a macro that the first takes away. */
static void check_removed_macros(tt_draft *draft, const tt_symbol *symbol, const tt_text *text, tt_span extent)
{
    tt_map own = {0};
    TT_EACH (each, text->directives) {
        const tt_directive *directive = *each;
        bool defines = directive->kind == TT_DIRECTIVE_DEFINE;
        if ((!defines && directive->kind != TT_DIRECTIVE_UNDEF) || !tt_span_within(directive->span, extent))
            continue;
        const char *name = tt_token_text(draft->fixer->arena, text, tt_token_at(text, directive->span.begin) + 2);
        if (tt_map_add(draft->fixer->arena, &own, name) && !defines)
            tt_decline_twin(draft, symbol, directive->span, "it removes a macro that a twin would need too");
    }
}

static void check_definition(tt_draft *draft, const tt_symbol *symbol, const tt_mention *definition)
{
    const tt_text *text = definition->text;
    tt_span extent = definition->extent;
    if (tt_branch_at(text, extent.begin) != tt_branch_at(text, extent.end - 1))
        tt_decline_twin(draft, symbol, tt_mention_span(definition), "an #if cuts through its definition");
    check_removed_macros(draft, symbol, text, extent);
}

static bool is_defined_in(const tt_symbol *symbol, const tt_text *text, const tt_directive *branch)
{
    TT_EACH (mention, symbol->mentions)
        if (mention->kind == TT_MENTION_DEFINITION && mention->text == text &&
            tt_branch_within(tt_branch_at(text, mention->token->begin), branch))
            return true;
    return tt_token_find(text, tt_branch_span(text, branch), "error");
}

/* A build that gets the name in another way, from a macro's use, a variable or a header, would lack the twin. */
static void check_other_branches(tt_draft *draft, const tt_symbol *symbol, const tt_mention *definition)
{
    const tt_text *text = definition->text;
    const tt_directive *own = tt_branch_at(text, definition->token->begin);
    bool used_outside = false;
    TT_EACH (use, symbol->mentions) {
        if (!own || !use->token || use->kind != TT_MENTION_USE || !tt_moves_to_twin(use))
            continue;
        const tt_directive *branch = tt_branch_at(use->text, use->token->begin);
        used_outside |= use->text == text ? branch != own && tt_branch_within(own, branch) : !branch;
    }
    for (const tt_directive *other = used_outside ? own->first : NULL; other && other->next; other = other->next)
        if (!is_defined_in(symbol, text, other))
            tt_draft_doubt(draft, other->span, "this branch defines the name in a way that gets no twin");
}

static void check_definitions(tt_draft *draft, const tt_symbol *symbol)
{
    const tt_function *function = symbol->function;
    const tt_mention *previous = NULL;
    bool found = !function;
    TT_EACH (mention, symbol->mentions) {
        if (mention->kind != TT_MENTION_DEFINITION)
            continue;
        check_definition(draft, symbol, mention);
        check_other_branches(draft, symbol, mention);
        if (!function || mention->token->in_directive)
            continue;
        found |= !tt_span_compare(tt_mention_span(mention), function->place.spelled) &&
                 tt_span_within(function->extent, mention->extent);
        if (previous && previous->text == mention->text &&
            tt_branch_at(mention->text, mention->token->begin) == tt_branch_at(mention->text, previous->token->begin))
            tt_decline_twin(draft, symbol, tt_mention_span(mention), "an overloaded function gets no twin");
        previous = mention;
    }
    if (function && function->flags & (TT_FUNCTION_METHOD | TT_FUNCTION_TEMPLATE))
        tt_decline_twin(draft, symbol, tt_place_span(function->place), "a member function or a template gets no twin");
    else if (!found)
        tt_decline_twin(draft, symbol, tt_place_span(function->place),
                        "a macro or an #if writes a part of its definition");
    else if (function)
        check_statics(draft, symbol);
}

void tt_vet_twin(tt_draft *draft, const tt_symbol *symbol)
{
    check_definitions(draft, symbol);
    check_ways(draft, symbol);
}
