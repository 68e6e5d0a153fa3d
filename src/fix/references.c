/* Makes a function borrow the references that it takes and drops. All of them are one repair, since together they can
 * leave a block empty or a label bare. */
#include "events.h"
#include "ownership.h"

typedef TT_VEC(tt_count *) counts;
typedef TT_VEC(tt_reference) references;

bool tt_is_local(const tt_variable *variable)
{
    return variable && !(variable->flags & (TT_VARIABLE_STATIC | TT_VARIABLE_REFERENCE | TT_VARIABLE_CLEANUP));
}

/* The whole expression in the call's parentheses. A macro hides it among nodes of its own. */
static const tt_node *sole_argument(const tt_ownership_survey *survey, const tt_count *count)
{
    tt_span inside = {count->call.file, tt_token_at(survey->text, count->span.end)->end, count->call.end - 1};
    const tt_node *found = NULL;
    TT_EACH (node, survey->body->nodes)
        if (tt_span_within((*node)->extent, inside) &&
            (!found || (tt_span_within(found->extent, (*node)->extent) && found->parent == *node) ||
             (*node)->extent.end - (*node)->extent.begin > found->extent.end - found->extent.begin))
            found = *node;
    return found;
}

static bool classify(tt_count *count, const tt_judgement *judged)
{
    const tt_replacement *replacement = tt_replacement_find(judged->name);
    if (replacement && replacement->borrows) {
        count->kind = TT_COUNT_LOOK_UP;
        if (replacement->result_argument >= 0)
            count->argument = tt_operand(count->node, (size_t)replacement->result_argument);
        return count->node->kind == TT_NODE_CALL && !(count->argument && count->argument->flags & TT_NODE_KNOWN);
    }
    bool acquires = tt_has_effect(count->node, TT_EFFECT_ACQUIRE);
    if (acquires)
        count->kind = tt_has_effect(count->node, TT_EFFECT_ALIAS) && !count->statement ? TT_COUNT_NEW : TT_COUNT_TAKE;
    else
        count->kind = tt_has_effect(count->node, TT_EFFECT_EMPTY) ? TT_COUNT_CLEAR : TT_COUNT_DROP;
    return (acquires || tt_has_effect(count->node, TT_EFFECT_RELEASE)) && !(judged->api->traits & TT_TRAIT_BINDING);
}

static counts find_counts(const tt_ownership_survey *survey)
{
    tt_arena *arena = survey->fixer->arena;
    counts found = {0};
    const tt_macro *last = NULL;
    TT_EACH (node, survey->body->nodes) {
        tt_judgement judged = tt_judge(*node);
        if (!judged.api || judged.api->verdict != TT_API_UNSAFE || judged.api->rule != TT_RULE_REFCOUNT ||
            judged.place.macro || (judged.macro && judged.macro == last))
            continue;
        last = judged.macro;
        tt_count *count = TT_NEW(arena, tt_count);
        *count = (tt_count){.name = judged.name, .span = judged.place.spelled, .node = *node, .moment = *node};
        count->call = tt_call_span(survey->text, count->span);
        count->statement = tt_statement_of(survey->body, count->call);
        if (!tt_span_within(count->call, survey->body->function->extent) || !classify(count, &judged))
            continue;
        if (count->kind != TT_COUNT_LOOK_UP)
            count->argument = sole_argument(survey, count);
        if (count->argument || count->kind == TT_COUNT_LOOK_UP)
            TT_PUSH(arena, found, count);
    }
    return found;
}

/* Also settles the count's moment. */
static const tt_node *subject_of(tt_count *count)
{
    if (count->kind == TT_COUNT_LOOK_UP && count->argument)
        return tt_node_is(count->argument, TT_NODE_UNARY, TT_OP_ADDRESS) ? tt_operand(count->argument, 0) : NULL;
    if (count->kind != TT_COUNT_LOOK_UP && count->kind != TT_COUNT_NEW)
        return count->argument;
    const tt_node *parent = count->node->parent;
    if (!tt_node_is(parent, TT_NODE_DECLARE, TT_OP_NONE) && !tt_node_is(parent, TT_NODE_ASSIGN, TT_OP_ASSIGN))
        return count->node;
    count->moment = parent;
    return parent->kind == TT_NODE_DECLARE ? parent : tt_operand(parent, 0);
}

static references group_counts(tt_fixer *fixer, const counts *all)
{
    references found = {0};
    TT_EACH (count, *all) {
        const tt_node *subject = subject_of(*count);
        size_t at = 0;
        while (at < found.count && !tt_same_subject(found.items[at].subject, subject))
            at++;
        if (at == found.count)
            TT_PUSH(fixer->arena, found, (tt_reference){subject});
        TT_PUSH(fixer->arena, found.items[at].counts, *count);
    }
    return found;
}

static bool is_acquired(const tt_reference *reference)
{
    TT_EACH (count, reference->counts)
        if (tt_count_acquires(*count))
            return true;
    return false;
}

/* The start of a cast to `type *` that ends just before the token, or NULL. */
static const tt_token *cast_before(const tt_text *text, const tt_token *token, const char *type)
{
    const tt_token *opening = tt_token_is(text, token - 1, ")") ? tt_token_partner(text, token - 1) : NULL;
    return opening && tt_token_is(text, token - 2, "*") && (!type || tt_token_is(text, opening + 1, type)) ? opening
                                                                                                           : NULL;
}

/* Py_NewRef() takes any object pointer and gives a PyObject *. */
static void unwrap(const tt_text *text, tt_draft *draft, const tt_count *count)
{
    const tt_token *name = tt_token_at(text, count->span.begin);
    const tt_token *closing = tt_token_at(text, count->call.end - 1);
    const tt_node *value = count->argument;
    bool is_cast = name[2].begin < value->extent.begin;
    bool is_object =
        is_cast ? tt_token_is(text, name + 3, "PyObject")
                : tt_record_of(value->type) && tt_list_has(TT_LIST_OBJECT_RECORDS, tt_record_of(value->type)->name);
    const char *cast = is_object || cast_before(text, name, NULL) ? "" : "(PyObject *)";
    if (value->kind == TT_NODE_BINARY || value->kind == TT_NODE_CHOICE || value->kind == TT_NODE_ASSIGN) {
        tt_draft_replace(draft, count->span, cast);
        return;
    }
    tt_draft_replace(draft, (tt_span){count->span.file, name->begin, name[2].begin}, cast);
    tt_draft_replace(draft, (tt_span){count->span.file, closing[-1].end, closing->end}, "");
}

/* PyObject_Type() gives a PyObject *, and Py_TYPE() a PyTypeObject *. */
static void use_type_macro(const tt_text *text, tt_draft *draft, const tt_count *count, const char *replacement)
{
    const tt_token *name = tt_token_at(text, count->span.begin);
    const tt_token *redundant = cast_before(text, name, "PyTypeObject");
    bool any_type = cast_before(text, name, NULL) || tt_token_is(text, name - 2, "Py_VISIT");
    tt_draft_replace(draft, (tt_span){count->span.file, (redundant ? redundant : name)->begin, name->end},
                     tt_format(draft->fixer->arena, "%s%s", any_type ? "" : "(PyObject *)", replacement));
}

static bool is_read_after(const tt_ownership_survey *survey, const tt_reference *reference, const tt_count *clear)
{
    tt_span rest = {clear->call.file, clear->call.end, survey->body->function->extent.end};
    for (const tt_statement *outer = clear->statement->parent; outer; outer = outer->parent)
        if (outer->kind == TT_STATEMENT_LOOP && outer->extent.begin > reference->subject->variable->place.spelled.begin)
            return true;
    for (const tt_token *token; (token = tt_token_find(survey->text, rest, reference->subject->variable->name));
         rest.begin = token->end) {
        bool released = false;
        TT_EACH (count, reference->counts)
            released |= (*count)->statement && tt_span_within(tt_token_span(survey->text, token), (*count)->call);
        if (!released)
            return true;
    }
    return false;
}

static void borrow(const tt_ownership_survey *survey, tt_repair *repair, tt_statements *removed,
                   const tt_reference *reference)
{
    tt_fixer *fixer = survey->fixer;
    TT_EACH (each, reference->counts) {
        const tt_count *count = *each;
        const tt_replacement *replacement = tt_replacement_find(count->name);
        if (replacement)
            repair->draft.title = tt_format(fixer->arena, "Borrow the reference with '%s'", replacement->replacement);
        if (replacement && replacement->fallback)
            tt_use_variant(repair, count->node, (tt_variant_use){replacement, count->span});
        else if (replacement)
            use_type_macro(survey->text, &repair->draft, count, replacement->replacement);
        else if (count->kind == TT_COUNT_NEW)
            unwrap(survey->text, &repair->draft, count);
        else if (count->kind == TT_COUNT_CLEAR && is_read_after(survey, reference, count))
            tt_draft_replace(&repair->draft, count->call,
                             tt_format(fixer->arena, "%s = NULL", reference->subject->variable->name));
        else
            TT_PUSH(fixer->arena, *removed, count->statement);
    }
}

static void check_reference(tt_draft *draft, const tt_ownership_survey *survey, const tt_reference *reference)
{
    tt_check *check = survey->fixer->check;
    TT_EACH (each, reference->counts) {
        const tt_count *count = *each;
        if (tt_nolint_covers(check->nolint, count->span, TT_RULE_REFCOUNT) || tt_is_version_guarded(check, count->node))
            tt_draft_decline(draft, count->span, "this change of the same reference's count is meant to stay");
        else if (!reference->subject)
            tt_draft_decline(draft, count->span, "the reference escapes: it is stored through a pointer");
        else if (!count->statement && count->kind != TT_COUNT_NEW && count->kind != TT_COUNT_LOOK_UP)
            tt_draft_decline(draft, count->span, "this change of the count is a part of a larger expression");
    }
    if (!draft->obstacle)
        tt_check_borrowable(draft, survey, reference);
}

static void mark_paired(const tt_ownership_survey *survey, const tt_reference *reference)
{
    TT_EACH (node, survey->body->nodes) {
        tt_span span = tt_place_span((*node)->place);
        TT_EACH (count, reference->counts)
            if (!tt_span_compare(span, (*count)->span))
                survey->count_at[(*node)->index] = *count;
    }
}

static void survey_function(tt_fixer *fixer, const tt_function *function)
{
    tt_repair *repair = tt_repair_new(fixer, (tt_span){0}, "Use the borrowed pointer");
    const tt_body *body = function->body;
    tt_ownership_survey survey = {fixer, tt_text_of(fixer->sources, function->extent.file), body,
                                  TT_ARRAY(fixer->arena, const tt_count *, body->nodes.count)};
    if (!survey.text || !body->statements.count)
        return;
    counts all = find_counts(&survey);
    references found = group_counts(fixer, &all);
    TT_EACH (reference, found)
        if (is_acquired(reference))
            mark_paired(&survey, reference);
    tt_statements removed = {0};
    TT_EACH (reference, found) {
        if (!is_acquired(reference))
            continue;
        repair->span = reference->counts.items[0]->span;
        tt_repair *declined = tt_repair_new(fixer, repair->span, NULL);
        check_reference(&declined->draft, &survey, reference);
        if (!declined->draft.obstacle) {
            borrow(&survey, repair, &removed, reference);
            tt_draft_include_doubts(&repair->draft, &declined->draft);
        }
        TT_EACH (count, reference->counts)
            tt_map_set(fixer->arena, &fixer->plan->repairs, tt_span_key(fixer->arena, (*count)->span),
                       declined->draft.obstacle ? declined : repair);
    }
    tt_draft_remove(&repair->draft, body, &removed);
}

tt_repair *tt_repair_reference(tt_fixer *fixer, const tt_site *site)
{
    const tt_function *function = site->caller->function;
    const tt_api *api = site->judged.api;
    if (site->target || api->rule != TT_RULE_REFCOUNT || api->traits & TT_TRAIT_BINDING)
        return NULL;
    tt_span span = site->judged.place.spelled;
    if (site->judged.place.macro &&
        (tt_has_effect(site->node, TT_EFFECT_ACQUIRE) || tt_replacement_find(site->judged.name))) {
        tt_repair *declined = tt_repair_new(fixer, span, NULL);
        tt_draft_decline(&declined->draft, span, "the reference is taken inside a macro");
        return declined;
    }
    if (tt_map_add(fixer->arena, &fixer->plan->surveyed, tt_span_key(fixer->arena, function->extent)))
        survey_function(fixer, function);
    return tt_map_get(&fixer->plan->repairs, tt_span_key(fixer->arena, span));
}
