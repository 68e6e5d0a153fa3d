/* The fixes of gc-use-after-clear: what runs after tp_clear allows for an empty member. */
#include "gc.h"
#include "internal.h"
#include "layout.h"

#include <string.h>

/* The statement as a draft takes code: without its own indentation, and with plain line ends. */
static const char *code_of(tt_draft *draft, const tt_text *text, const tt_statement *statement)
{
    const char *indentation = tt_indentation(draft->fixer->arena, text, statement->extent.begin);
    tt_buffer code = {.arena = draft->fixer->arena};
    for (const char *at = tt_span_text(draft, tt_statement_span(text, statement)); *at; at++) {
        tt_buffer_add(&code, at, *at != '\r');
        at += *at == '\n' && tt_starts_with(at + 1, indentation) ? strlen(indentation) : 0;
    }
    return tt_buffer_text(&code);
}

/* The pointer in the object that the statement loads, with that name if one is given. */
static const tt_term *pointer_used(const tt_survey *survey, const tt_statement *statement, const char *name)
{
    TT_EACH (each, survey->context->events) {
        const tt_event *event = *each;
        const tt_field *field = event->kind == TT_EVENT_LOAD && event->node->statement ? event->location->field : NULL;
        if (field && tt_statement_within(event->node->statement, statement) &&
            tt_type_is(field->type, TT_TYPE_POINTER) && field->origin == TT_FROM_PROJECT &&
            tt_ends_with(name, field->name) && event->location->origin == survey->object)
            return event->location;
    }
    return NULL;
}

/* The statement, with those right after it that use the pointer too. */
static tt_statement with_next_uses(const tt_survey *survey, const tt_statement *statement, const char *name)
{
    const tt_text *text = tt_text_of(survey->draft->fixer->sources, statement->extent.file);
    tt_statement run = *statement;
    const tt_statement *next = statement;
    while ((next = tt_next_statement(survey->function->body, next)) && next->extent.file &&
           (next->kind == TT_STATEMENT_EXPRESSION || next->place.macro) && pointer_used(survey, next, name) &&
           !tt_does(survey, next, TT_FREES | TT_FILLS) &&
           tt_token_at(text, tt_statement_span(text, &run).end)->begin == next->extent.begin)
        run.extent.end = next->extent.end;
    return run;
}

/* Later code would find the variable without a value. */
static bool sets_local(const tt_body *body, const tt_statement *statement)
{
    TT_EACH (node, body->nodes) {
        const tt_node *target = tt_node_is(*node, TT_NODE_ASSIGN, TT_OP_ASSIGN) ? tt_operand(*node, 0) : NULL;
        if (target && (*node)->statement == statement && tt_is_local(target->variable))
            return true;
    }
    return false;
}

void tt_guard_use(tt_draft *draft, const tt_diagnostic *diagnostic, tt_slot_role role, const tt_node *use)
{
    const tt_statement *statement = tt_written_statement(use);
    tt_survey survey;
    draft->title = "Test the member for NULL";
    tt_draft_doubt(draft, TT_NOWHERE, "what the statement does is then left out for such an object");
    const tt_text *text = tt_draft_text(draft, statement ? statement->extent : TT_NOWHERE);
    if (!text || !statement || !tt_survey_body(&survey, draft, diagnostic->owner, role, use->body))
        return;
    const char *pointer = tt_spell_location(&survey, pointer_used(&survey, statement, diagnostic->callee), statement);
    tt_statement run = with_next_uses(&survey, statement, diagnostic->callee);
    bool may_return = survey.function != tt_class_slot(survey.cls, role).function &&
                      tt_type_is(survey.function->type->target, TT_TYPE_VOID);
    if (!pointer || sets_local(use->body, statement) || tt_does(&survey, statement, TT_FREES) ||
        statement->kind == TT_STATEMENT_RETURN || (statement->kind == TT_STATEMENT_DECLARATION && !may_return))
        tt_draft_decline(draft, TT_NOWHERE, "only the author knows what to do without the member");
    else if (statement->kind == TT_STATEMENT_DECLARATION)
        tt_put_before(draft, statement,
                      tt_under(draft, survey.cls, tt_format(survey.arena, "if (%s == NULL)", pointer), "return;"));
    else
        tt_put_instead(draft, &run,
                       tt_under(draft, survey.cls, tt_format(survey.arena, "if (%s != NULL)", pointer),
                                code_of(draft, text, &run)));
}

void tt_fix_use_after_clear(tt_draft *draft, const tt_diagnostic *diagnostic)
{
    tt_span name = diagnostic->node ? tt_local_callee_span(diagnostic->node) : TT_NOWHERE;
    if (diagnostic->variant == TT_USED_AFTER_FREE) {
        tt_draft_decline(draft, TT_NOWHERE, "only the author knows whether the use may come before the free");
    } else if (name.file && tt_equal(tt_span_text(draft, name), "Py_DECREF")) {
        draft->title = "Use 'Py_XDECREF'";
        tt_draft_replace(draft, name, "Py_XDECREF");
    } else if (diagnostic->node && diagnostic->callee) {
        tt_guard_use(draft, diagnostic, diagnostic->role, diagnostic->node);
    } else {
        tt_draft_decline(draft, TT_NOWHERE, "the instance must hold what this needs");
    }
}
