/* The fixes of gc-never-tracked and gc-tracked-early: a new object is filled, then tracked, then handed out. */
#include "gc.h"
#include "omissions.h"

/* A new object in the function that makes it. */
typedef struct {
    tt_survey survey;
    const tt_statement *made;
    const tt_variable *variable;
} new_object;

static const tt_event *allocation_below(tt_fixer *fixer, const tt_context *context, const tt_node *call)
{
    TT_EACH (event, context->events) {
        tt_events events = !call || (*event)->node == call ? tt_with_callees(fixer, *event) : (tt_events){0};
        TT_EACH (each, events)
            if (tt_event_does(*each, TT_EFFECT_ALLOCATE) && !((*each)->effect->flags & TT_EFFECT_RAW))
                return *each;
    }
    return NULL;
}

static bool find_object(new_object *self, tt_draft *draft, const tt_class *cls, const tt_node *call)
{
    const tt_context *context = tt_entry_context(draft->fixer->check->flow, call->body->function);
    const tt_event *made = context ? allocation_below(draft->fixer, context, call) : NULL;
    const tt_term *object = NULL;
    if (made)
        object = made->effect->flags & TT_EFFECT_IN_PLACE ? made->arguments.items[0] : made->result;
    *self = (new_object){.made = tt_written_statement(call)};
    if (!tt_survey_object(&self->survey, draft, object ? context : NULL, object) || !context)
        return false;
    self->survey.cls = cls;
    TT_EACH (event, context->events)
        if ((*event)->kind == TT_EVENT_ASSIGN && (*event)->object == object &&
            (*event)->location->kind == TT_TERM_VARIABLE && !(*event)->location->variable->place.macro &&
            (!self->variable || (*event)->location->variable->index < self->variable->index))
            self->variable = (*event)->location->variable;
    if (!self->variable || !self->made)
        tt_draft_decline(draft, tt_place_span(call->place), "no variable holds the new object");
    return !draft->obstacle;
}

/* The first statement in the function's text that stores into the member, or NULL. */
static const tt_statement *first_store(const new_object *self, const tt_member *member)
{
    const tt_statement *first = NULL;
    TT_EACH (event, self->survey.context->events) {
        const tt_statement *statement = (*event)->node ? (*event)->node->statement : NULL;
        tt_events events = statement && (!first || statement->index < first->index)
                               ? tt_with_callees(self->survey.draft->fixer, *event)
                               : (tt_events){0};
        TT_EACH (each, events) {
            const tt_term *target = (*each)->kind == TT_EVENT_STORE ? (*each)->location : NULL;
            TT_EACH (argument, (*each)->arguments)
                target = (*each)->kind != TT_EVENT_ENTER && tt_term_is(*argument, TT_TERM_ADDRESS) ? (*argument)->base
                                                                                                   : target;
            bool wipes =
                tt_event_does(*each, TT_EFFECT_ZERO_MEMORY) && tt_term_derives((*each)->object, self->survey.object);
            if (wipes || (tt_term_derives(target, self->survey.object) &&
                          (tt_term_passes(target, member->field) || tt_term_field(target) == member->path.items[0])))
                first = statement;
        }
    }
    return first;
}

/* Sets to NULL each member that nothing stores into before the statement, or with `through` in it. */
static const char *emptying_code(const new_object *self, const tt_statement *at, bool through)
{
    const tt_survey *survey = &self->survey;
    const char *code = "";
    TT_EACH (each, survey->cls->members) {
        const tt_member *member = *each;
        const tt_statement *store = first_store(self, member);
        if ((store && (store->index < at->index || (through && tt_statement_within(store, at)))) ||
            !tt_is_plain_member(member))
            continue;
        const tt_field *first = member->path.items[0];
        const char *prefix = tt_variable_prefix(
            survey, first,
            tt_next_statement(survey->function->body, at) ? tt_next_statement(survey->function->body, at) : at);
        if (!prefix && tt_record_derives(tt_record_of(self->variable->type), first->record))
            prefix = tt_format(survey->arena, "%s->", self->variable->name);
        else if (!prefix)
            prefix = tt_format(survey->arena, "(%s)->",
                               tt_pointer_cast(survey->draft, survey->cls,
                                               tt_record_spelling(survey->draft, survey->cls, first->record),
                                               self->variable->name));
        code = tt_lines(
            survey->arena, code,
            tt_under_conditions(survey->draft, member, tt_format(survey->arena, "%s%s = NULL;", prefix, member->name)));
    }
    return code;
}

static const tt_statement *first_child(const tt_body *body, const tt_statement *statement)
{
    const tt_statement *next =
        statement->index + 1 < body->statements.count ? body->statements.items[statement->index + 1] : NULL;
    return next && next->parent == statement ? next : NULL;
}

/* The first statement of the branch that fills the object, where an `if` tests it for NULL. Else NULL. */
static const tt_statement *filling_branch(const tt_survey *survey, const tt_statement *test)
{
    const tt_body *body = survey->function->body;
    TT_EACH (each, body->statements)
        if ((*each)->parent == test && survey->own[test->index] & TT_TESTS && tt_does(survey, *each, TT_FILLS))
            return (*each)->kind == TT_STATEMENT_BLOCK ? first_child(body, *each) : *each;
    return NULL;
}

/* The statement that runs after this one, out of the branch that may have made the object. */
static const tt_statement *following(const new_object *self, const tt_statement *statement, bool leave)
{
    const tt_body *body = self->survey.function->body;
    while (leave && !tt_next_statement(body, statement) && statement->parent &&
           statement->parent->kind != TT_STATEMENT_LOOP)
        statement = statement->parent;
    return tt_next_statement(body, statement);
}

static bool first_fills(const new_object *self, const tt_statement *statement)
{
    bool any = false;
    TT_EACH (member, self->survey.cls->members) {
        const tt_statement *store = first_store(self, *member);
        if (tt_statement_within(store, statement))
            return true;
        any |= !tt_is_plain_member(*member);
    }
    return any && tt_does(&self->survey, statement, TT_FILLS);
}

/* Where the object is complete: after `filled`, and at the latest before `handed`, which may be NULL. */
typedef struct {
    const tt_statement *start; /* The first at which it is not NULL, if there is one. */
    const tt_statement *filled, *handed;
} completion;

static completion completion_of(const new_object *self)
{
    const tt_survey *survey = &self->survey;
    completion found = {.filled = self->made};
    bool tested = false;
    for (const tt_statement *at = self->made; at && at->kind != TT_STATEMENT_LABEL;) {
        const tt_statement *branch = tested ? NULL : filling_branch(survey, at);
        bool tests = survey->own[at->index] & TT_TESTS && !tested;
        found.start =
            !found.start && !tests && at != self->made && (tested || tt_does(survey, at, TT_FILLS)) ? at : found.start;
        tested |= tests || found.start;
        if (!branch && (tests || first_fills(self, at)))
            found = (completion){.start = found.start, .filled = at};
        else if (!branch && !found.handed && at != self->made && tt_does(survey, at, TT_HANDS_OUT))
            found.handed = at;
        if (at->kind == TT_STATEMENT_RETURN || at->kind == TT_STATEMENT_JUMP)
            break;
        at = branch ? branch : following(self, at, !found.start && !found.handed);
    }
    return found;
}

/* The last statement of the branch that takes the object from a free list, where another branch gets a tracked one. */
static const tt_statement *end_of_reuse(const new_object *self)
{
    bool tracked = false;
    TT_EACH (allocation, self->survey.cls->allocations)
        tracked |= (*allocation)->call->body == self->survey.function->body &&
                   (*allocation)->effect->flags & TT_EFFECT_TRACKED;
    const tt_statement *last = self->made;
    while (tt_next_statement(self->survey.function->body, last))
        last = tt_next_statement(self->survey.function->body, last);
    return tracked && tt_outermost(last) != last && last->kind != TT_STATEMENT_RETURN && last->kind != TT_STATEMENT_JUMP
               ? last
               : NULL;
}

/* Returns the statement that the call is put beside. */
static const tt_statement *track_when_complete(const new_object *self)
{
    const tt_survey *survey = &self->survey;
    const tt_statement *reused = end_of_reuse(self);
    completion found = reused ? (completion){.start = reused, .filled = reused} : completion_of(self);
    const tt_statement *at = found.handed ? found.handed : found.filled;
    const char *code = tt_lines(survey->arena, emptying_code(self, at, !found.handed),
                                tt_format(survey->arena, "PyObject_GC_Track(%s);", self->variable->name));
    if (!found.start && found.filled == self->made && !(survey->own[self->made->index] & TT_TESTS))
        code = tt_under(survey->draft, survey->cls, tt_format(survey->arena, "if (%s != NULL)", self->variable->name),
                        code);
    if (!found.handed && found.filled->kind == TT_STATEMENT_RETURN)
        tt_draft_decline(survey->draft, found.filled->extent, "the object is filled by the statement that returns it");
    (found.handed ? tt_put_before : tt_put_after)(survey->draft, at, code);
    return at;
}

void tt_track_new_object(tt_draft *draft, const tt_class *cls, const tt_node *call)
{
    new_object self;
    if (find_object(&self, draft, cls, call) && !tt_first_doing(&self.survey, TT_TRACKS))
        track_when_complete(&self);
}

/* Other branches that go on to the statement would track the object twice. */
static void remove_other_tracks(const new_object *self, const tt_statement *at)
{
    const tt_body *body = self->survey.function->body;
    TT_EACH (event, self->survey.context->events) {
        const tt_statement *track = tt_event_does(*event, TT_EFFECT_TRACK) ? tt_sole_statement((*event)->node) : NULL;
        if (!at || !track || track->index > at->index || !tt_statement_within(track, at->parent) ||
            tt_operand((*event)->node, 0)->variable != self->variable)
            continue;
        const tt_statement *last = track;
        while (tt_next_statement(body, last))
            last = tt_next_statement(body, last);
        if (last->kind != TT_STATEMENT_RETURN && last->kind != TT_STATEMENT_JUMP)
            tt_take_out(self->survey.draft, body, track);
    }
}

void tt_fix_never_tracked(tt_draft *draft, const tt_diagnostic *diagnostic)
{
    new_object self;
    draft->title = "Track the object once it is filled";
    tt_draft_doubt(draft, TT_NOWHERE,
                   "the collector then traverses the object, and other code may expect it to be untracked");
    if (!find_object(&self, draft, diagnostic->owner, diagnostic->node))
        return;
    const tt_node *handed = diagnostic->related;
    if (diagnostic->variant == TT_UNTRACKED_ALWAYS) {
        remove_other_tracks(&self, track_when_complete(&self));
    } else {
        const tt_statement *at = handed && handed->body == diagnostic->node->body ? tt_written_statement(handed) : NULL;
        tt_put_before(draft, at, tt_format(draft->fixer->arena, "PyObject_GC_Track(%s);", self.variable->name));
        remove_other_tracks(&self, at);
    }
}

/* The last call before the node, in its function, that makes an object. */
static const tt_node *allocation_before(tt_fixer *fixer, const tt_node *node)
{
    const tt_context *context = tt_entry_context(fixer->check->flow, node->body->function);
    const tt_node *found = NULL;
    for (size_t i = 0; context && i < context->events.count; i++) {
        const tt_event *use = context->events.items[i];
        for (size_t j = 0; use->node == node && use->kind == TT_EVENT_EFFECT && j < context->events.count; j++) {
            const tt_event *event = context->events.items[j];
            const tt_event *made = event->node && (event->kind == TT_EVENT_ENTER || event->kind == TT_EVENT_EFFECT)
                                       ? allocation_below(fixer, context, event->node)
                                       : NULL;
            found = made && made->result == use->object ? event->node : found;
        }
    }
    return found;
}

static void fill_in_time(tt_draft *draft, const tt_diagnostic *diagnostic)
{
    new_object self;
    const tt_node *call = allocation_before(draft->fixer, diagnostic->node);
    if (!call)
        tt_draft_decline(draft, TT_NOWHERE, "the object is made in another function");
    if (!call || !find_object(&self, draft, diagnostic->owner, call))
        return;
    const tt_statement *statement = tt_sole_statement(diagnostic->node);
    completion found = completion_of(&self);
    if (diagnostic->variant == TT_EARLY_TRACK && statement && found.filled->index > statement->index) {
        draft->title = "Track the object once it is filled";
        tt_draft_doubt(draft, TT_NOWHERE, "the code in between may expect the object to be tracked");
        tt_move_out(draft, statement);
        track_when_complete(&self);
        return;
    }
    /* Only what runs on every path from the allocation on counts as set. */
    const tt_statement *at = found.start;
    const tt_statement *next = at;
    while (next && next->kind == TT_STATEMENT_EXPRESSION && next != statement && !next->place.macro)
        next = tt_next_statement(self.survey.function->body, at = next);
    const char *code = at ? emptying_code(&self, next ? next : at, !next) : "";
    draft->title = "Set the members to NULL first";
    tt_doubt_left_out(draft, self.survey.function, 0);
    if (!*code)
        tt_draft_decline(draft, TT_NOWHERE, "only the author knows the value that the field must start with");
    tt_put_before(draft, found.start, code);
}

/* An instance holds its type before its C++ object is constructed. */
static void test_readiness(tt_draft *draft, const tt_diagnostic *diagnostic)
{
    tt_survey slot;
    const tt_class *cls = diagnostic->owner;
    draft->title = "Return early while the C++ object is not constructed";
    if (!tt_survey_slot(&slot, draft, cls, diagnostic->role))
        return;
    bool is_nanobind = cls->form == TT_FORM_NANOBIND;
    const tt_text *text = tt_draft_text(draft, slot.function->extent);
    const char *space = is_nanobind ? "nb" : "py";
    if (!text || !tt_token_find(text, slot.function->extent, space))
        space = is_nanobind ? "nanobind" : "pybind11";
    if (!is_nanobind)
        tt_draft_doubt(draft, TT_NOWHERE, "is_holder_constructed needs pybind11 3.0");
    const char *test = tt_format(slot.arena, "if (!%s::%s(%s))", space,
                                 is_nanobind ? "inst_ready" : "detail::is_holder_constructed", tt_spell_self(&slot));
    const tt_statement *type = tt_first_doing(&slot, TT_VISITS_TYPE);
    bool owes_type = type != NULL;
    TT_EACH (other, draft->fixer->check->diagnostics)
        owes_type |= (*other)->rule == TT_RULE_MISSING_TYPE_VISIT && (*other)->registration->function == slot.function;
    if (type && type == slot.top.items[0])
        tt_put_after(draft, type, tt_under(draft, cls, test, "return 0;"));
    else
        tt_put_before(
            draft, slot.top.items[0],
            tt_under(draft, cls, test,
                     owes_type ? tt_format(slot.arena, "Py_VISIT(%s);\nreturn 0;", tt_spell_type(draft, slot.function))
                               : "return 0;"));
}

void tt_fix_tracked_early(tt_draft *draft, const tt_diagnostic *diagnostic)
{
    if (diagnostic->variant == TT_EARLY_TRACK || diagnostic->variant == TT_EARLY_RELEASE) {
        fill_in_time(draft, diagnostic);
    } else if (diagnostic->variant == TT_EARLY_UNCONSTRUCTED) {
        test_readiness(draft, diagnostic);
    } else if (diagnostic->variant == TT_EARLY_NULL_FIELD && diagnostic->related) {
        tt_guard_use(draft, diagnostic, TT_SLOT_TRAVERSE, diagnostic->related);
    } else if (diagnostic->variant == TT_EARLY_TWICE && diagnostic->related) {
        draft->title = "Track the object only once";
        tt_draft_doubt(draft, TT_NOWHERE, "other paths may get here with an untracked object");
        tt_take_out(draft, diagnostic->node->body, tt_sole_statement(diagnostic->node));
    } else if (diagnostic->variant == TT_EARLY_TWICE) {
        const char *object = tt_argument_text(draft, tt_callee_span(diagnostic->node), 0);
        draft->title = "Untrack the object before it is tracked again";
        tt_put_before(draft, tt_sole_statement(diagnostic->node),
                      tt_format(draft->fixer->arena, "PyObject_GC_UnTrack(%s);", object));
    } else {
        tt_draft_decline(draft, TT_NOWHERE, "only the author knows when the object is complete again");
    }
}
