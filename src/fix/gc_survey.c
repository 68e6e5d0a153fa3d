/* Sums up the solver's events for each statement of a function, so that a fix can choose its place. */
#include "gc.h"

tt_events tt_with_callees(tt_fixer *fixer, const tt_event *event)
{
    tt_events events = {0};
    if (event->kind == TT_EVENT_ENTER)
        events = tt_events_below(fixer->check->flow, event->callee);
    TT_PUSH(fixer->arena, events, event);
    return events;
}

tt_events tt_slot_events(tt_fixer *fixer, const tt_class *cls, tt_slot_role role)
{
    return tt_events_below(fixer->check->flow, tt_slot_context(fixer->check->flow, cls, role));
}

static unsigned deeds_of_effect(const tt_event *event, const tt_term *object)
{
    static const unsigned on_object[] = {
        [TT_EFFECT_ACQUIRE] = TT_REVIVES,        [TT_EFFECT_STEAL] = TT_HANDS_OUT,
        [TT_EFFECT_KEEP] = TT_HANDS_OUT,         [TT_EFFECT_FREE] = TT_FREES,
        [TT_EFFECT_TRACK] = TT_TRACKS,           [TT_EFFECT_UNTRACK] = TT_UNTRACKS,
        [TT_EFFECT_FINALIZE] = TT_FINALIZES,     [TT_EFFECT_CLEAR_WEAKREFS] = TT_CLEARS_WEAK,
        [TT_EFFECT_CLEAR_DICT] = TT_CLEARS_DICT,
    };
    tt_effect_kind kind = event->effect->kind;
    unsigned deeds = event->object == object && kind < TT_COUNT(on_object) ? on_object[kind] : 0;
    if (kind == TT_EFFECT_RELEASE && tt_term_is_own_type(event->object))
        deeds |= TT_RELEASES_TYPE;
    if (kind == TT_EFFECT_FREE && event->object != object && tt_term_derives(event->object, object))
        deeds |= TT_FREES_PART;
    if ((kind == TT_EFFECT_ZERO_MEMORY || kind == TT_EFFECT_COPY_MEMORY) && tt_term_derives(event->object, object))
        deeds |= TT_FILLS;
    return deeds || kind == TT_EFFECT_RELEASE || kind == TT_EFFECT_RUN_PYTHON || kind == TT_EFFECT_CLEAR_DICT
               ? deeds | TT_ACTS
               : 0;
}

static unsigned deeds_of_call(const tt_event *event, const tt_term *object)
{
    unsigned deeds = event->opaque || event->slot ? TT_ACTS : 0;
    TT_EACH (argument, event->arguments) {
        if (tt_term_is(*argument, TT_TERM_ADDRESS) && tt_term_derives((*argument)->base, object))
            deeds |= TT_FILLS;
        if (*argument != object)
            continue;
        if (tt_equal(event->slot, "tp_dealloc"))
            deeds |= TT_FREES;
        else if (tt_equal(event->slot, "tp_del") || (event->function && tt_glob("*SET_REFCNT", event->function->name)))
            deeds |= TT_REVIVES;
        else if (event->opaque)
            deeds |= TT_HANDS_OUT;
    }
    return deeds;
}

static unsigned deeds_of(const tt_survey *survey, const tt_event *event)
{
    const tt_term *object = survey->object;
    if (tt_equal(event->slot, "tp_finalize") && event->arguments.count && event->arguments.items[0] == object)
        return TT_ACTS | TT_FINALIZES;
    switch (event->kind) {
    case TT_EVENT_EFFECT:
        return deeds_of_effect(event, object);
    case TT_EVENT_CALL:
        return deeds_of_call(event, object);
    case TT_EVENT_VISIT:
        return TT_ACTS | (tt_term_is_own_type(event->object) ? TT_VISITS_TYPE : 0);
    case TT_EVENT_STORE:
        if (tt_term_derives(event->location, object))
            return TT_ACTS | TT_FILLS;
        return TT_ACTS | (event->object == object ? TT_HANDS_OUT : 0);
    case TT_EVENT_ASSUME:
        return event->object == object && event->context == survey->context ? TT_TESTS : 0;
    case TT_EVENT_RETURN:
        return event->object == object && event->context == survey->context ? TT_HANDS_OUT : 0;
    default:
        return 0;
    }
}

bool tt_survey_object(tt_survey *survey, tt_draft *draft, const tt_context *context, const tt_term *object)
{
    tt_arena *arena = draft->fixer->arena;
    const tt_body *body = context ? context->function->body : NULL;
    if (!body || !body->statements.count || context->incomplete) {
        tt_draft_decline(draft, TT_NOWHERE, "the function to change cannot be followed");
        return false;
    }
    *survey = (tt_survey){.draft = draft,
                          .arena = arena,
                          .context = context,
                          .function = context->function,
                          .object = object,
                          .own = TT_ARRAY(arena, unsigned, body->statements.count),
                          .within = TT_ARRAY(arena, unsigned, body->statements.count)};
    TT_EACH (event, context->events) {
        const tt_statement *statement = (*event)->node ? (*event)->node->statement : NULL;
        tt_events events = statement ? tt_with_callees(draft->fixer, *event) : (tt_events){0};
        TT_EACH (each, events)
            survey->own[statement->index] |= deeds_of(survey, *each);
    }
    TT_EACH (each, body->statements) {
        for (const tt_statement *outer = *each; outer; outer = outer->parent)
            survey->within[outer->index] |= survey->own[(*each)->index];
        if (tt_outermost(*each) == *each)
            TT_PUSH(arena, survey->top, *each);
    }
    const tt_statement *whole = body->statements.count ? body->statements.items[0] : NULL;
    return tt_draft_text(draft, !whole || whole->place.macro ? TT_NOWHERE : whole->extent);
}

bool tt_survey_slot(tt_survey *survey, tt_draft *draft, const tt_class *cls, tt_slot_role role)
{
    const tt_context *context = tt_slot_context(draft->fixer->check->flow, cls, role);
    bool done = tt_survey_object(survey, draft, context,
                                 context && context->arguments.count ? context->arguments.items[0] : NULL);
    survey->cls = cls;
    return done;
}

bool tt_survey_body(tt_survey *survey, tt_draft *draft, const tt_class *cls, tt_slot_role role, const tt_body *body)
{
    if (!tt_survey_slot(survey, draft, cls, role))
        return false;
    const tt_context *context = NULL;
    tt_events events = tt_slot_events(draft->fixer, cls, role);
    TT_EACH (event, events)
        context = (*event)->context->function->body == body ? (*event)->context : context;
    bool done = tt_survey_object(survey, draft, context, survey->object);
    survey->cls = cls;
    return done;
}

bool tt_does(const tt_survey *survey, const tt_statement *statement, unsigned deeds)
{
    return statement && survey->within[statement->index] & deeds;
}

const tt_statement *tt_first_doing(const tt_survey *survey, unsigned deeds)
{
    TT_EACH (statement, survey->top)
        if (tt_does(survey, *statement, deeds))
            return *statement;
    return NULL;
}

const tt_statement *tt_last_doing(const tt_survey *survey, unsigned deeds)
{
    const tt_statement *last = NULL;
    TT_EACH (statement, survey->top)
        last = tt_does(survey, *statement, deeds) ? *statement : last;
    return last;
}

tt_statements tt_all_doing(const tt_survey *survey, unsigned deeds)
{
    tt_statements found = {0};
    TT_EACH (each, survey->function->body->statements) {
        const tt_statement *statement = *each;
        if (!(survey->own[statement->index] & deeds))
            continue;
        while (!statement->extent.file && tt_outermost(statement) != statement && statement->parent)
            statement = statement->parent;
        if (!found.count || found.items[found.count - 1] != statement)
            TT_PUSH(survey->arena, found, statement);
    }
    return found;
}

const tt_statement *tt_with_guard(const tt_survey *survey, const tt_statement *statement)
{
    const tt_statement *outer = tt_outermost(statement);
    tt_statements acting = tt_all_doing(survey, TT_ACTS);
    TT_EACH (other, acting)
        if (*other != statement && tt_statement_within(*other, outer))
            return NULL;
    return outer;
}

static tt_classes *runners_of(tt_fixer *fixer, const tt_function *function)
{
    return tt_map_object(fixer->arena, &fixer->runners, (const void *)&function, sizeof(void *), sizeof(tt_classes));
}

tt_classes tt_classes_running(tt_fixer *fixer, const tt_function *function)
{
    if (fixer->runners.entries)
        return *runners_of(fixer, function);
    TT_EACH (cls, fixer->check->model->classes)
        for (tt_slot_role role = TT_SLOT_TRAVERSE; role <= TT_SLOT_DEALLOC && !(*cls)->generated; role++) {
            tt_events events = tt_slot_events(fixer, *cls, role);
            TT_EACH (event, events) {
                tt_classes *runners = runners_of(fixer, (*event)->context->function);
                if (!runners->count || runners->items[runners->count - 1] != *cls)
                    TT_PUSH(fixer->arena, *runners, *cls);
            }
        }
    return *runners_of(fixer, function);
}

tt_classes tt_family_of(tt_arena *arena, const tt_class *cls)
{
    tt_classes family = {0};
    TT_PUSH(arena, family, cls);
    for (size_t i = 0; i < family.count; i++)
        TT_EACH (subclass, family.items[i]->subclasses)
            TT_PUSH(arena, family, *subclass);
    return family;
}
