/* Adds the visits, clears and releases of members to a class's functions. The best model for one is the statement that
 * handles its neighbour: that has the file's macro, loop and way to the object. */
#include "gc.h"

#include <string.h>

typedef struct {
    tt_draft *draft;
    tt_arena *arena;
    const tt_class *cls;
    tt_slot_role role;
    const tt_members *missing;
    tt_survey slot;
    tt_events events;
    tt_members done;
} adding;

/* The members that a statement handles, in all the contexts of its function. */
static tt_members handled_by(const adding *self, const tt_body *body, const tt_statement *statement)
{
    tt_members members = {0};
    TT_EACH (event, self->events) {
        const tt_node *node = (*event)->node;
        if (!node || node->body != body || !tt_statement_within(node->statement, statement))
            continue;
        tt_events below = tt_with_callees(self->draft->fixer, *event);
        TT_EACH (each, below) {
            const tt_member *member = tt_handled_member(self->cls, *each, self->role);
            if (member && !tt_members_have(&members, member))
                TT_PUSH(self->arena, members, member);
        }
    }
    return members;
}

static bool is_alike(const tt_type *left, const tt_type *right)
{
    return left == right || (left->kind == TT_TYPE_POINTER && right->kind == TT_TYPE_POINTER &&
                             tt_is_object_record(left->target->record) && tt_is_object_record(right->target->record));
}

/* The missing member whose path is that of `model`, with `to` in place of `from`. NULL if there is none. */
static const tt_member *counterpart(const adding *self, const tt_member *model, const tt_field *from,
                                    const tt_field *to)
{
    TT_EACH (each, *self->missing) {
        bool same = (*each)->path.count == model->path.count;
        for (size_t i = 0; same && i < model->path.count; i++)
            same = tt_equal((*each)->path.items[i]->key,
                            (tt_equal(model->path.items[i]->key, from->key) ? to : model->path.items[i])->key);
        if (same && !tt_members_have(&self->done, *each))
            return *each;
    }
    return NULL;
}

/* Whether a statement runs for every object, and in every build of its function. A loop or a test may lie around the
 * part of an array, of other memory or of a bound object, unless it is about the statement's own field. */
static bool is_general(const adding *self, const tt_node *field, const tt_statement *statement, const tt_member *member)
{
    const tt_text *text = tt_text_of(self->draft->fixer->sources, statement->extent.file);
    const tt_statement *outer = tt_outermost(statement);
    if (!text ||
        tt_branch_at(text, statement->extent.begin) != tt_branch_at(text, field->body->function->extent.begin) ||
        (statement->kind != TT_STATEMENT_EXPRESSION && !statement->place.macro) ||
        (outer != statement && !member->many && !member->indirect && !tt_class_is_bound(self->cls)))
        return false;
    TT_EACH (other, field->body->nodes)
        if ((*other)->field == field->field && tt_statement_within((*other)->statement, outer) &&
            tt_span_compare((*other)->place.spelled, field->place.spelled) &&
            tt_statement_within(statement, (*other)->statement))
            return false;
    return true;
}

static void doubt_helper(const adding *self, const tt_function *function)
{
    if (function != self->slot.function)
        tt_draft_doubt(self->draft, tt_place_span(function->place), "other code may call this function");
}

/* Where the statement may need what the missing members keep alive: it reads one, reaches through the object to other
 * memory, or calls a library. Else NULL. */
static const tt_node *need_in(const adding *self, const tt_statement *statement)
{
    TT_EACH (event, self->slot.context->events) {
        if (!(*event)->node || !tt_statement_within((*event)->node->statement, statement))
            continue;
        TT_EACH (each, tt_with_callees(self->draft->fixer, *event)) {
            const tt_event *step = *each;
            const tt_field *through = tt_term_field(tt_term_pointer(step->location));
            bool foreign = step->kind == TT_EVENT_CALL && !step->slot &&
                           (!step->function || step->function->declared != TT_FROM_PYTHON);
            if (step->context->function->origin == TT_FROM_PROJECT &&
                (foreign || tt_members_have(self->missing, tt_member_of(self->cls, step->location)) ||
                 (through && through->origin == TT_FROM_PROJECT && !tt_member_of(self->cls, step->location))))
                return (*event)->node;
        }
    }
    return NULL;
}

/* The same for all of a deallocator that follows the statement. */
static const tt_node *need_after(const adding *self, const tt_statement *statement)
{
    TT_EACH (later, self->slot.top) {
        const tt_node *need = statement && (*later)->index > statement->index ? need_in(self, *later) : NULL;
        if (need)
            return need;
    }
    return NULL;
}

/* Repeats the statement around the field's node with `to` in its place, if that handles nothing but missing members. */
static void repeat(adding *self, const tt_node *field, const tt_field *to)
{
    const tt_statement *statement = tt_written_statement(field);
    if (!statement || !tt_span_within(field->place.spelled, statement->extent) ||
        !is_alike(field->field->type, to->type))
        return;
    tt_members models = handled_by(self, field->body, statement);
    tt_members gained = {0};
    TT_EACH (model, models) {
        const tt_member *member = counterpart(self, *model, field->field, to);
        if (!member || !is_general(self, field, statement, member))
            return;
        TT_PUSH(self->arena, gained, member);
    }
    if (!gained.count || (self->role == TT_SLOT_DEALLOC && field->body->function == self->slot.function &&
                          tt_is_plain_member(gained.items[0]) && need_after(self, statement)))
        return;
    const tt_text *text = tt_text_of(self->draft->fixer->sources, statement->extent.file);
    tt_span span = tt_statement_span(text, statement);
    const char *before = tt_span_text(self->draft, (tt_span){span.file, span.begin, field->place.spelled.begin});
    const char *after = tt_span_text(self->draft, (tt_span){span.file, field->place.spelled.end, span.end});
    if (strchr(before, '\n') || strchr(after, '\n') || strstr(after, field->field->name))
        return;
    /* The member may be NULL where its neighbour never is. */
    if (tt_starts_with(before, "Py_DECREF"))
        before = tt_format(self->arena, "Py_X%s", before + strlen("Py_"));
    else if (!tt_starts_with(before, "Py_") || !tt_is_plain_member(gained.items[0]))
        tt_draft_doubt(self->draft, span, "it repeats this statement, which may not suit the other member");
    doubt_helper(self, field->body->function);
    const char *code = tt_format(self->arena, "%s%s%s", before, to->name, after);
    (field->field->offset < to->offset ? tt_put_after : tt_put_before)(
        self->draft, statement, tt_under_conditions(self->draft, gained.items[0], code));
    TT_EACH (member, gained)
        TT_PUSH(self->arena, self->done, *member);
}

static int compare_fields(const void *left_pointer, const void *right_pointer)
{
    const tt_node *left = *(const tt_node *const *)left_pointer;
    const tt_node *right = *(const tt_node *const *)right_pointer;
    return tt_span_compare(right->place.spelled, left->place.spelled);
}

/* The places that name a field in the slot's function and its helpers, the last first. */
static tt_node_list written_fields(const adding *self)
{
    tt_node_list fields = {0};
    tt_map seen = {0};
    TT_EACH (event, self->events) {
        const tt_function *function = (*event)->context->function;
        if (function->origin != TT_FROM_PROJECT || !function->body || !tt_map_add(self->arena, &seen, function->key))
            continue;
        TT_EACH (node, function->body->nodes)
            if ((*node)->kind == TT_NODE_FIELD && !(*node)->place.macro && (*node)->place.spelled.file)
                TT_PUSH(self->arena, fields, *node);
    }
    TT_SORT_UNIQUE(fields, compare_fields);
    return fields;
}

/* A member in the object itself is released in dealloc, where no other code is affected. */
static bool may_hold(const adding *self, const tt_function *function, const tt_member *member)
{
    return function == self->slot.function || self->role != TT_SLOT_DEALLOC || member->indirect ||
           self->cls->kind == TT_CLASS_MODULE;
}

static void repeat_for(adding *self, const tt_member *member, const tt_node *field, bool earlier)
{
    if (!may_hold(self, field->body->function, member) ||
        (member->owning && self->role == TT_SLOT_DEALLOC && member->path.count > 1))
        return;
    TT_EACH (to, member->path)
        if (!tt_members_have(&self->done, member) && tt_equal(field->field->record->key, (*to)->record->key) &&
            !tt_equal(field->field->key, (*to)->key) && (field->field->offset < (*to)->offset) == earlier)
            repeat(self, field, *to);
}

/* After the last neighbour that the struct has earlier, or else before the first, so that its order is kept. */
static void repeat_neighbours(adding *self)
{
    tt_node_list fields = written_fields(self);
    TT_EACH (member, *self->missing) {
        TT_EACH (field, fields)
            repeat_for(self, *member, *field, true);
        for (size_t i = fields.count; fields.items && i--;)
            repeat_for(self, *member, fields.items[i], false);
    }
}

static const char *remaining_code(adding *self, const tt_survey *where, const tt_statement *at)
{
    const char *code = "";
    TT_EACH (member, *self->missing) {
        if (tt_members_have(&self->done, *member))
            continue;
        const char *prefix = tt_field_prefix(where, (*member)->path.items[0], at);
        const char *more = tt_member_code(self->draft, self->cls, *member, self->role, prefix);
        code = tt_join_member_code(self->arena, code, more);
    }
    const tt_body *body = where->function->body;
    size_t named = 0;
    TT_EACH (parameter, body->parameters)
        named += tt_equal((*parameter)->name, "visit") || tt_equal((*parameter)->name, "arg");
    if (*code && self->role == TT_SLOT_TRAVERSE && named < 2)
        tt_draft_decline(self->draft, tt_place_span(where->function->place),
                         "Py_VISIT needs parameters called 'visit' and 'arg'");
    return code;
}

/* A function that has no variable for a module's state may hand that to a helper. */
static bool add_to_helper(adding *self)
{
    const tt_field *first = self->missing->items[0]->path.items[0];
    const tt_statement *last = self->slot.top.count ? self->slot.top.items[self->slot.top.count - 1] : NULL;
    if (tt_is_object_record(first->record) || tt_variable_prefix(&self->slot, first, last))
        return false;
    TT_EACH (event, self->slot.context->events) {
        tt_draft trial = {.fixer = self->draft->fixer};
        tt_survey helper;
        if ((*event)->kind != TT_EVENT_ENTER || !tt_survey_object(&helper, &trial, (*event)->callee, self->slot.object))
            continue;
        const tt_statement *at = tt_last_doing(&helper, TT_ACTS);
        if (!at || !tt_variable_prefix(&helper, first, at) ||
            !handled_by(self, helper.function->body, helper.function->body->statements.items[0]).count)
            continue;
        helper.draft = self->draft;
        helper.cls = self->cls;
        doubt_helper(self, helper.function);
        (at->kind == TT_STATEMENT_RETURN ? tt_put_before : tt_put_after)(self->draft, at,
                                                                         remaining_code(self, &helper, at));
        return true;
    }
    return false;
}

/* Whether tp_clear handles all that is missing, which in some build is more than one pointer, and nothing that dealloc
 * does. */
static bool is_left_to_clear(const adding *self)
{
    tt_flow *flow = self->draft->fixer->check->flow;
    TT_EACH (member, self->cls->members)
        if ((tt_member_cleared(flow, self->cls, *member).done == TT_YES) != tt_members_have(self->missing, *member) ||
            (*member)->owning)
            return false;
    tt_draft others = {.fixer = self->draft->fixer};
    if (self->cls->slots[TT_SLOT_CLEAR].function)
        tt_doubt_left_out(&others, self->cls->slots[TT_SLOT_CLEAR].function, 0);
    tt_draft own = {.fixer = self->draft->fixer};
    tt_doubt_left_out(&own, self->slot.function, 0);
    return !own.doubt && !tt_first_doing(&self->slot, TT_FREES_PART) &&
           (others.doubt || self->missing->count > 1 || !tt_is_plain_member(self->missing->items[0]));
}

static const char *releasing_code(adding *self, const tt_statement *at)
{
    const char *call = is_left_to_clear(self) ? tt_clear_call(&self->slot) : NULL;
    if (call)
        tt_draft_doubt(self->draft, TT_NOWHERE, "clearing may do more than release these members");
    return call ? call : remaining_code(self, &self->slot, at);
}

static void add_to_module_free(adding *self)
{
    const tt_statement *last = self->slot.top.count ? self->slot.top.items[self->slot.top.count - 1] : NULL;
    if (last && last->kind == TT_STATEMENT_RETURN)
        tt_put_before(self->draft, last, releasing_code(self, last));
    else
        tt_put_last(&self->slot, releasing_code(self, last));
}

static void add_to_dealloc(adding *self)
{
    bool indirect = false;
    TT_EACH (member, *self->missing)
        indirect |= (*member)->indirect;
    const tt_statement *end = tt_end_of_life(&self->slot, indirect ? TT_FREES_PART : 0);
    if (end != tt_last_doing(&self->slot, TT_FREES) || tt_does(&self->slot, end, TT_FINALIZES | TT_REVIVES))
        tt_draft_doubt(self->draft, end ? end->extent : TT_NOWHERE, "the object may outlive this statement");
    const tt_node *need = need_after(self, end);
    if (need)
        tt_draft_doubt(self->draft, tt_place_span(need->place), "this code may need what the members keep alive");
    tt_untrack_before(&self->slot, end);
    tt_put_before(self->draft, end, releasing_code(self, end));
}

/* Code after a failed visit must not run, so a result that a variable holds is left to the end. */
static void add_before_return(adding *self)
{
    const tt_survey *slot = &self->slot;
    const tt_statement *at = slot->top.count ? slot->top.items[slot->top.count - 1] : NULL;
    bool direct = at && at->kind == TT_STATEMENT_RETURN;
    TT_EACH (node, slot->function->body->nodes)
        if ((*node)->statement == at && (*node)->kind == TT_NODE_RETURN)
            direct &= tt_node_is(tt_operand(*node, 0), TT_NODE_CONSTANT, TT_OP_NONE) ||
                      tt_node_is(tt_operand(*node, 0), TT_NODE_CALL, TT_OP_NONE);
    at = direct || !tt_first_doing(slot, TT_ACTS) ? at : tt_first_doing(slot, TT_ACTS);
    tt_put_before(self->draft, at, remaining_code(self, slot, at));
}

static const tt_member *same_member(const tt_class *cls, const tt_member *member)
{
    TT_EACH (each, cls->members)
        if (tt_equal((*each)->name, member->name) && tt_equal((*each)->field->key, member->field->key))
            return *each;
    return NULL;
}

void tt_add_members(tt_draft *draft, const tt_class *cls, tt_slot_role role, const tt_members *members)
{
    tt_flow *flow = draft->fixer->check->flow;
    adding self = {.draft = draft, .arena = draft->fixer->arena, .cls = cls, .role = role, .missing = members};
    if (!members->count || !tt_survey_slot(&self.slot, draft, cls, role))
        return;
    tt_classes runners = tt_classes_running(draft->fixer, self.slot.function);
    TT_EACH (other, runners)
        TT_EACH (member, *members) {
            const tt_member *theirs = same_member(*other, *member);
            if (!theirs || (role == TT_SLOT_TRAVERSE && tt_member_visited(flow, *other, theirs).done != TT_NO) ||
                (role == TT_SLOT_DEALLOC && tt_member_released(flow, *other, theirs).done != TT_NO))
                tt_draft_decline(
                    draft, tt_place_span((*other)->place),
                    tt_format(self.arena, "'%s' runs this function too, and needs no such change", (*other)->name));
        }
    tt_doubt_other_builds(draft, cls, self.slot.function);
    self.events = tt_slot_events(draft->fixer, cls, role);
    repeat_neighbours(&self);
    if (self.done.count == members->count || add_to_helper(&self))
        return;
    if (role == TT_SLOT_DEALLOC && cls->kind == TT_CLASS_MODULE)
        add_to_module_free(&self);
    else if (role == TT_SLOT_DEALLOC)
        add_to_dealloc(&self);
    else
        add_before_return(&self);
}

void tt_allow_null(tt_draft *draft, const tt_class *cls, const tt_members *members)
{
    tt_events events = tt_slot_events(draft->fixer, cls, TT_SLOT_DEALLOC);
    TT_EACH (event, events) {
        if (!tt_members_have(members, tt_handled_member(cls, *event, TT_SLOT_DEALLOC)) ||
            (*event)->nullness == TT_NOT_ZERO)
            continue;
        tt_span name = tt_local_callee_span((*event)->node);
        if (name.file && tt_equal(tt_span_text(draft, name), "Py_DECREF"))
            tt_draft_replace(draft, name, "Py_XDECREF");
    }
}
