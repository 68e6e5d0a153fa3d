/* Returns the result of a visit that was dropped, or that was only tested for failure. */
#include "returning.h"

#include "events.h"
#include "fixes.h"
#include "internal.h"

#include <assert.h>
#include <string.h>

static bool has_word(const tt_words *words, const char *name)
{
    TT_EACH (word, *words)
        if (tt_equal(word->name, name))
            return true;
    return false;
}

const char *tt_returning_code(tt_fixer *fixer, const tt_function *function, const char *name, const char *call,
                              const char *head)
{
    tt_arena *arena = fixer->arena;
    tt_words words = tt_words_after(fixer, function, 0);
    for (bool taken = true; taken;) {
        taken = has_word(&words, name);
        TT_EACH (parameter, function->body->parameters)
            taken |= tt_equal((*parameter)->name, name);
        name = taken ? tt_format(arena, "%s_", name) : name;
    }
    if (!head)
        return tt_format(arena, "int %s = %s;\nif (%s)\n\treturn %s;", name, call, name, name);
    return tt_format(arena, "%s%s{\n\tint %s = %s;\n\tif (%s)\n\t\treturn %s;\n}", head, *head ? " " : "", name, call,
                     name, name);
}

const tt_statement *tt_final_return(tt_fixer *fixer, const tt_function *function)
{
    const tt_body *body = function->body;
    const tt_statement *last = body->statements.count ? body->statements.items[body->statements.count - 1] : NULL;
    if (!last || last->kind != TT_STATEMENT_RETURN || last->parent != body->statements.items[0] || last->place.macro)
        return NULL;
    const tt_text *text = tt_text_of(fixer->sources, last->extent.file);
    const tt_token *token = text ? tt_token_at(text, last->extent.begin) : NULL;
    return token && tt_token_is(text, token + 1, "0") && tt_token_is(text, token + 2, ";") &&
                   token[3].end == last->parent->extent.end
               ? last
               : NULL;
}

/* Whether the comparison holds for some non-zero results, and not for zero. */
static bool picks_failures(const tt_node *test)
{
    const tt_node *bound = tt_node_is(test, TT_NODE_BINARY, TT_OP_NONE) ? tt_operand(test, 1) : NULL;
    if (!bound || !(bound->flags & TT_NODE_KNOWN))
        return false;
    if (bound->value)
        return test->op == TT_OP_EQUAL;
    return test->op == TT_OP_LESS || test->op == TT_OP_GREATER || test->op == TT_OP_NOT_EQUAL;
}

/* Whether the statement is `if (CALL < 0) return -1;`, or one of its kind. */
static bool only_tests(const tt_node *call)
{
    const tt_node *test = call->parent;
    const tt_block *block = call->block;
    if (call->statement->kind != TT_STATEMENT_IF || block->condition != (picks_failures(test) ? test : call) ||
        block->condition->parent)
        return false;
    size_t returns = 0;
    TT_EACH (each, call->body->statements) {
        const tt_statement *parent = (*each)->parent;
        if (parent != call->statement && (!parent || parent->parent != call->statement))
            continue;
        if ((*each)->role == TT_ROLE_ELSE ||
            ((*each)->kind != TT_STATEMENT_RETURN && (*each)->kind != TT_STATEMENT_BLOCK))
            return false;
        returns += (*each)->kind == TT_STATEMENT_RETURN;
    }
    const tt_block *then = block->successors.items[0];
    const tt_node *value = then && then->nodes.count ? tt_operand(then->nodes.items[then->nodes.count - 1], 0) : NULL;
    return returns == 1 && value && value->flags & TT_NODE_KNOWN && value->value;
}

/* Whether nothing but a cast to void or parentheses lies between the statement's start and the call. */
static bool opens_statement(const tt_text *text, const tt_node *call)
{
    const tt_token *token = tt_token_at(text, call->statement->extent.begin);
    while (token->begin < call->extent.begin && TT_TOKEN_IN(text, token, "if", "(", "void", ")"))
        token++;
    if (token->begin != call->extent.begin)
        return false;
    for (token = tt_token_at(text, call->extent.end); token->kind && token->begin < call->statement->extent.end;
         token++)
        if (token->in_directive || TT_TOKEN_IN(text, token, "&&", "||", "?", ","))
            return false;
    return true;
}

/* Whether leaving the call out changes nothing but its result. */
static bool only_reads(const tt_event *call)
{
    tt_judgement judged = tt_judge(call->node);
    const tt_replacement *replacement = judged.api ? tt_replacement_find(judged.name) : NULL;
    if (!judged.api || judged.api->verdict == TT_API_UNSAFE)
        return replacement ? !replacement->borrows : call->callee || tt_gives_status(call);
    if (judged.api->verdict != TT_API_QUIET || !call->function)
        return true;
    /* An unlock is quiet too. */
    const tt_term *first = call->arguments.count ? call->arguments.items[0] : NULL;
    return call->function->flags & (TT_FUNCTION_CONST | TT_FUNCTION_CONSTRUCTOR) ||
           tt_has_effect(call->node, TT_EFFECT_PURE) || tt_has_effect(call->node, TT_EFFECT_ALIAS) ||
           tt_list_has(TT_LIST_CONST_OVERLOADS, call->function->identifier) ||
           (tt_term_is(first, TT_TERM_ADDRESS) && tt_term_is(first->base, TT_TERM_VARIABLE) &&
            !(first->base->variable->flags & TT_VARIABLE_STATIC));
}

static void see_skipped(tt_watch *watch, const tt_event *event, tt_span span)
{
    if (tt_entered(event))
        tt_doubt_left_out(watch->draft, tt_entered(event), 0);
    if (event->kind == TT_EVENT_STORE || (event->kind == TT_EVENT_CALL && !only_reads(event)))
        tt_draft_doubt(watch->draft, span, "the new return skips this, which may be a clean-up");
}

static bool is_cleanup(const tt_watch *watch, const tt_event *event)
{
    (void)watch;
    return event->node && event->node->flags & TT_NODE_CLEANUP;
}

/* The callers of such a function have never had to stop early. */
static bool always_succeeds(tt_fixer *fixer, const tt_function *function)
{
    tt_contexts contexts = tt_contexts_of(fixer->check->flow, function);
    TT_EACH (context, contexts)
        TT_EACH (event, (*context)->events)
            if ((*event)->kind == TT_EVENT_RETURN && (*event)->nullness != TT_ZERO)
                return false;
    return true;
}

static void doubt_skipped_code(tt_draft *draft, const tt_node *call)
{
    tt_draft skipped = {.fixer = draft->fixer};
    tt_watch watch = {.draft = &skipped, .see = see_skipped, .skips = is_cleanup};
    tt_nodes calls = tt_calls_up_from(draft->fixer, call, always_succeeds);
    TT_EACH (each, calls) {
        /* In a loop, what stands before it also follows it. */
        uint32_t from = tt_place_span((*each)->place).begin;
        for (const tt_statement *outer = (*each)->statement; outer; outer = outer->parent)
            from = outer->kind == TT_STATEMENT_LOOP ? tt_place_span(outer->place).begin : from;
        tt_doubt_left_out(&skipped, (*each)->body->function, from);
        tt_watch_after(&watch, *each);
    }
    tt_draft_include_doubts(draft, &skipped);
}

/* The text of a span, with a space for each line break. */
static const char *one_line(tt_draft *draft, const tt_text *text, tt_span span)
{
    tt_buffer line = {.arena = draft->fixer->arena};
    const char *source = text->source->text;
    for (const tt_token *token = tt_token_at(text, span.begin); token->kind && token->begin < span.end; token++) {
        uint32_t gap = line.size ? token[-1].end : token->begin;
        bool blank = strspn(source + gap, " \t\r\n") >= token->begin - gap;
        if (!blank || token->in_directive)
            tt_draft_decline(draft, span, "the call holds a comment or a directive");
        if (gap < token->begin && !tt_token_is(text, token - 1, "("))
            tt_buffer_puts(&line, " ");
        tt_buffer_add(&line, source + token->begin, token->end - token->begin);
    }
    return tt_buffer_text(&line);
}

/* The argument for a Py_VISIT that does what the call does, or NULL. The macro evaluates it twice. */
static const char *visit_argument(tt_draft *draft, const tt_text *text, const tt_node *call)
{
    const tt_token *first = tt_token_at(text, call->extent.begin);
    const tt_token *last = tt_token_at(text, call->extent.end - 1);
    const tt_node *object = tt_operand(call, 0);
    if (!tt_calls_visitproc(call) || !tt_token_is(text, first, "visit") || !tt_token_is(text, first + 1, "(") ||
        last - first < 5 || !tt_token_is(text, last - 2, ",") || !tt_token_is(text, last - 1, "arg") ||
        !tt_node_same(object, object))
        return NULL;
    tt_span inside = {call->extent.file, first[2].begin, last[-3].end};
    for (const tt_token *token = first + 2; token < last - 2; token++)
        if (TT_TOKEN_IN(text, token, "++", "--", "=", "+=", "-=", "&"))
            return NULL;
    return one_line(draft, text, inside);
}

/* A jump past a declaration, or one after a label, does not compile everywhere. */
static bool has_labels(const tt_body *body)
{
    TT_EACH (statement, body->statements)
        if ((*statement)->kind == TT_STATEMENT_LABEL)
            return true;
    return false;
}

/* Each call of a function has a name of its own, so that the fixes can be applied together. */
static const char *name_for(tt_arena *arena, const tt_context *context, const tt_node *call)
{
    size_t earlier = 0;
    bool *visits = TT_ARRAY(arena, bool, call->index + 1);
    TT_EACH (event, context->events) {
        const tt_node *other = (*event)->node;
        if (tt_gives_status(*event) && other->index < call->index && !visits[other->index]) {
            visits[other->index] = true;
            earlier += !other->place.macro && !other->target == !call->target;
        }
    }
    const char *stem = call->target ? "status" : "result";
    return earlier ? tt_format(arena, "%s%zu", stem, earlier + 1) : stem;
}

/* Makes a last call and the `return 0;` after it one statement. False if it is not the last. */
static bool return_call(tt_draft *draft, const tt_text *text, const tt_node *call)
{
    const tt_statement *statement = call->statement;
    const tt_statement *last = tt_final_return(draft->fixer, call->body->function);
    if (!last || statement->parent != last->parent ||
        tt_token_at(text, tt_statement_span(text, statement).end)->begin != last->extent.begin)
        return false;
    tt_draft_replace_statement(draft, statement,
                               tt_format(draft->fixer->arena, "return %s;", one_line(draft, text, call->extent)));
    tt_draft_remove(draft, call->body, &(tt_statements){.items = &last, .count = 1});
    return true;
}

void tt_fix_ignored_result(tt_draft *draft, const tt_diagnostic *diagnostic)
{
    tt_arena *arena = draft->fixer->arena;
    const tt_node *call = diagnostic->node;
    const tt_statement *statement = call->statement;
    draft->title = "Return a non-zero result";
    bool written = statement && statement->extent.file && !call->place.macro && !statement->place.macro;
    const tt_text *text = tt_draft_text(draft, written ? call->extent : (tt_span){0});
    if (!text)
        return;
    assert(written);
    bool dropped = statement->kind == TT_STATEMENT_EXPRESSION && !call->parent;
    if (!tt_type_is(call->body->function->type->target, TT_TYPE_INTEGER))
        tt_draft_decline(draft, call->extent, "the function cannot return the result");
    else if ((!dropped && !only_tests(call)) || !opens_statement(text, call))
        tt_draft_decline(draft, call->extent, "other code uses the result");
    doubt_skipped_code(draft, call);
    const tt_symbol *holder = tt_holder_of(draft->fixer, call->extent);
    if (holder && holder->shared && !holder->entry)
        tt_draft_doubt(draft, (tt_span){0},
                       "code outside traversal may pass a visitor whose result means something else");
    const char *object = visit_argument(draft, text, call);
    const char *head = has_labels(call->body) && statement->role == TT_ROLE_ITEM ? "" : NULL;
    if (object)
        tt_draft_replace_statement(draft, statement, tt_format(arena, "Py_VISIT(%s);", object));
    else if (!return_call(draft, text, call))
        tt_draft_replace_statement(draft, statement,
                                   tt_returning_code(draft->fixer, call->body->function,
                                                     name_for(arena, diagnostic->context, call),
                                                     one_line(draft, text, call->extent), head));
}
