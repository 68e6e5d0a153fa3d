/* Returns the result of a visit that was dropped, or that was only tested for failure. */
#include "returning.h"

#include "contract.h"
#include "internal.h"

#include <assert.h>
#include <string.h>

const char *tt_returning_code(tt_check *check, const tt_function *function, const char *name, const char *call,
                              const char *head)
{
    tt_arena *arena = check->arena;
    const tt_text *text = function->extent.file ? tt_text_of(check->project->sources, function->extent.file) : NULL;
    while (text && tt_token_find(text, function->extent, name))
        name = tt_format(arena, "%s_", name);
    if (!head)
        return tt_format(arena, "int %s = %s;\nif (%s)\n\treturn %s;", name, call, name, name);
    return tt_format(arena, "%s%s{\n\tint %s = %s;\n\tif (%s)\n\t\treturn %s;\n}", head, *head ? " " : "", name, call,
                     name, name);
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

/* Whether code after the call does more than read and visit, so that an early return could skip a clean-up. */
static tt_state note_effect(void *found, tt_state state, const tt_event *event, const tt_path *path)
{
    (void)path;
    const tt_api *api = event->kind == TT_EVENT_CALL ? tt_judge(event->node).api : NULL;
    bool reads = api && (api->verdict == TT_API_ALLOWED || api->verdict == TT_API_TOLERATED ||
                         (api->verdict == TT_API_QUIET && tt_has_effect(event->node, TT_EFFECT_ALIAS)));
    bool destroys = event->node && event->node->flags & TT_NODE_CLEANUP;
    *(bool *)found |= event->kind == TT_EVENT_STORE ||
                      (event->kind == TT_EVENT_CALL && !reads && !destroys && !tt_gives_status(event));
    return state;
}

static bool has_later_effect(const tt_context *context, const tt_node *call)
{
    bool found = false;
    TT_EACH (event, context->events)
        if ((*event)->node == call && tt_gives_status(*event))
            found |= !tt_follow(context, &(tt_automaton){.step = note_effect, .data = &found, .after = *event});
    return found;
}

/* The text of a span, with a space for each line break. */
static const char *one_line(tt_draft *draft, const tt_text *text, tt_span span)
{
    tt_buffer line = {.arena = draft->check->arena};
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
    if (!tt_token_is(text, first, "visit") || !tt_token_is(text, first + 1, "(") || last - first < 5 ||
        !tt_token_is(text, last - 2, ",") || !tt_token_is(text, last - 1, "arg") || !tt_node_same(object, object))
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
static const char *name_for(tt_check *check, const tt_context *context, const tt_node *call)
{
    size_t earlier = 0;
    bool *visits = TT_ARRAY(check->arena, bool, call->index + 1);
    TT_EACH (event, context->events) {
        const tt_node *other = (*event)->node;
        if (tt_gives_status(*event) && other->index < call->index && !visits[other->index]) {
            visits[other->index] = true;
            earlier += !other->place.macro && !other->target == !call->target;
        }
    }
    const char *stem = call->target ? "status" : "result";
    return earlier ? tt_format(check->arena, "%s%zu", stem, earlier + 1) : stem;
}

static void draft_return(tt_draft *draft, const tt_context *context, const tt_node *call)
{
    tt_check *check = draft->check;
    const tt_statement *statement = call->statement;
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
    draft->unsafe = has_later_effect(context, call);
    const char *object = visit_argument(draft, text, call);
    const char *head = has_labels(call->body) && statement->role == TT_ROLE_ITEM ? "" : NULL;
    tt_draft_replace_statement(draft, statement,
                               object ? tt_format(check->arena, "Py_VISIT(%s);", object)
                                      : tt_returning_code(check, context->function, name_for(check, context, call),
                                                          one_line(draft, text, call->extent), head));
}

void tt_fix_ignored_result(tt_check *check, tt_diagnostic *diagnostic)
{
    tt_draft draft = {.check = check};
    draft_return(&draft, diagnostic->context, diagnostic->node);
    tt_draft_attach(&draft, diagnostic, "Return a non-zero result");
}
