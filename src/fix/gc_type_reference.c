/* The fixes of gc-type-reference: a heap type is read before its instance is freed, and released once after that. */
#include "gc.h"
#include "omissions.h"

/* A variable that holds the object's type from before the statement on. It is declared if need be. */
static const char *type_variable(const tt_survey *dealloc, const tt_statement *at)
{
    TT_EACH (each, dealloc->context->events) {
        const tt_event *event = *each;
        const tt_statement *store = event->kind == TT_EVENT_ASSIGN ? event->node->statement : NULL;
        if (store && at && tt_term_is_own_type(event->object) && event->location->kind == TT_TERM_VARIABLE &&
            !store->place.macro && store->index < at->index && store->role == TT_ROLE_ITEM &&
            tt_statement_within(at, store->parent))
            return event->location->variable->name;
    }
    const char *name = tt_free_name(dealloc->draft->fixer, dealloc->function, "tp");
    tt_declare_first(dealloc, tt_format(dealloc->arena, "PyTypeObject *%s = %s;", name,
                                        tt_spell_type(dealloc->draft, dealloc->function)));
    return name;
}

static void release_type(const tt_survey *dealloc, const tt_statement *end, const char *variable)
{
    if (end && end->kind != TT_STATEMENT_EXPRESSION && !end->place.macro)
        tt_draft_decline(dealloc->draft, end->extent, "no statement can follow the one that frees the object");
    const char *code = tt_format(dealloc->arena, "Py_DECREF(%s);", variable);
    tt_span branch = end ? tt_conditional_span(dealloc->draft->fixer, end->place, dealloc->function) : TT_NOWHERE;
    bool in_branch = branch.file && tt_span_within(branch, dealloc->function->extent);
    /* Each branch of an #if frees in its own way. */
    if (in_branch && end == dealloc->top.items[dealloc->top.count - 1]) {
        tt_put_last(dealloc, code);
        return;
    }
    if (in_branch)
        tt_draft_doubt(dealloc->draft, branch, "other builds free the object elsewhere, and still keep the type");
    tt_put_after(dealloc->draft, end, code);
}

/* A subclass's deallocator that releases the type would do so a second time. */
static void require_type_owed(const tt_survey *dealloc)
{
    tt_fixer *fixer = dealloc->draft->fixer;
    tt_classes runners = tt_classes_running(fixer, dealloc->function);
    TT_EACH (cls, runners) {
        tt_survey theirs;
        if ((*cls)->kind != TT_CLASS_HEAP ||
            (tt_survey_slot(&theirs, dealloc->draft, *cls, TT_SLOT_DEALLOC) && theirs.function != dealloc->function &&
             tt_first_doing(&theirs, TT_RELEASES_TYPE)))
            tt_draft_decline(
                dealloc->draft, tt_place_span((*cls)->place),
                tt_format(dealloc->arena, "'%s' runs this function too, and needs no such release", (*cls)->name));
        TT_EACH (allocation, (*cls)->allocations)
            if ((*allocation)->effect->flags & TT_EFFECT_IN_PLACE)
                tt_draft_doubt(dealloc->draft, tt_place_span((*allocation)->call->place),
                               "this instance may not own its type");
    }
    tt_doubt_clearing(dealloc->draft, dealloc->cls, true);
}

static void add_type_release(const tt_survey *dealloc, const tt_diagnostic *diagnostic)
{
    tt_statements ends = tt_all_doing(dealloc, TT_FREES);
    if (ends.count && !tt_first_doing(dealloc, TT_RELEASES_TYPE)) {
        const char *variable = type_variable(dealloc, tt_outermost(ends.items[0]));
        TT_EACH (end, ends)
            release_type(dealloc, *end, variable);
        return;
    }
    const tt_node *end = diagnostic->related;
    const tt_statement *statement = end && end->body == dealloc->function->body ? tt_written_statement(end) : NULL;
    tt_draft_doubt(dealloc->draft, TT_NOWHERE, "other paths release the type already");
    release_type(dealloc, statement, type_variable(dealloc, statement));
}

/* The survey of the deallocator, or of the helper of it that holds the node. */
static bool survey_at(tt_survey *survey, const tt_node *node)
{
    const tt_class *cls = survey->cls;
    tt_events events = tt_slot_events(survey->draft->fixer, cls, TT_SLOT_DEALLOC);
    TT_EACH (event, events) {
        const tt_context *context = (*event)->context;
        if (node && context->function == node->body->function && context->arguments.count &&
            context->arguments.items[0] == survey->object) {
            bool done = tt_survey_object(survey, survey->draft, context, survey->object);
            survey->cls = cls;
            return done;
        }
    }
    tt_draft_decline(survey->draft, TT_NOWHERE, "the code to change lies in a function that is not given the object");
    return false;
}

static void move_type_release(const tt_survey *dealloc, const tt_node *release)
{
    const tt_statement *statement = tt_sole_statement(release);
    const tt_statement *end = tt_last_doing(dealloc, TT_FREES);
    if (!end || !statement || tt_outermost(statement) != statement ||
        tt_leaves_after(dealloc->function->body, statement))
        tt_draft_decline(dealloc->draft, TT_NOWHERE, "the release and the free lie on different paths");
    const char *released = tt_argument_text(dealloc->draft, tt_callee_span(release), 0);
    bool is_variable = tt_node_is(tt_operand(release, 0), TT_NODE_VARIABLE, TT_OP_NONE);
    tt_move_out(dealloc->draft, statement);
    tt_put_after(dealloc->draft, end,
                 tt_format(dealloc->arena, "Py_DECREF(%s);", is_variable ? released : type_variable(dealloc, end)));
}

void tt_fix_type_reference(tt_draft *draft, const tt_diagnostic *diagnostic)
{
    tt_survey dealloc;
    const tt_node *node = diagnostic->node;
    draft->title = "Release the type once, after the free";
    if (!tt_survey_slot(&dealloc, draft, diagnostic->owner, TT_SLOT_DEALLOC))
        return;
    tt_doubt_other_builds(draft, dealloc.cls, dealloc.function);
    if (diagnostic->variant == TT_TYPE_NOT_RELEASED) {
        require_type_owed(&dealloc);
        tt_veto_repetition(draft, dealloc.cls, TT_SLOT_DEALLOC, NULL);
        add_type_release(&dealloc, diagnostic);
    } else if (diagnostic->variant == TT_TYPE_RELEASED_EARLY && survey_at(&dealloc, node)) {
        move_type_release(&dealloc, node);
    } else if (diagnostic->variant == TT_TYPE_READ_LATE && survey_at(&dealloc, node)) {
        const tt_statement *end = tt_first_doing(&dealloc, TT_FREES);
        if (!end)
            tt_draft_decline(draft, TT_NOWHERE, "the object is freed before this function is called");
        tt_draft_replace(draft, tt_written_span(node), type_variable(&dealloc, end));
    } else if (!draft->obstacle) {
        node = node->body != dealloc.function->body && diagnostic->variant == TT_TYPE_RELEASED_TWICE
                   ? diagnostic->related
                   : node;
        draft->title = "Remove the release of the type";
        tt_draft_doubt(draft, TT_NOWHERE, "other code may take a reference to the type that this is meant for");
        if (node && node->body == dealloc.function->body &&
            tt_classes_running(draft->fixer, dealloc.function).count <= tt_family_of(dealloc.arena, dealloc.cls).count)
            tt_take_out(draft, node->body, tt_sole_statement(node));
        else
            tt_draft_decline(draft, TT_NOWHERE, "other types may need this release");
    }
}
