/* The fixes of gc-late-untrack and gc-weak-references: what a deallocator does before it releases anything. */
#include "gc.h"

#include <string.h>

static bool has_flag(const tt_class *cls)
{
    return tt_class_has(cls, TT_FLAG_GC) == TT_YES;
}

/* The last statement that the object may outlive, or NULL. A test of a result that a variable holds is a part of it. */
static const tt_statement *last_chance(const tt_survey *dealloc)
{
    const tt_statement *last = tt_last_doing(dealloc, TT_FINALIZES | TT_REVIVES);
    const tt_statement *next = last ? tt_next_statement(dealloc->function->body, last) : NULL;
    return next && next->kind == TT_STATEMENT_IF && !tt_does(dealloc, next, TT_ACTS) ? next : last;
}

static void put_after_finalizer(const tt_survey *dealloc, const char *code)
{
    const tt_statement *last = last_chance(dealloc);
    if (last && (tt_does(dealloc, last, TT_FREES) ||
                 tt_first_doing(dealloc, TT_ACTS) != tt_first_doing(dealloc, TT_FINALIZES | TT_REVIVES)))
        tt_draft_decline(dealloc->draft, last->extent, "the object may be resurrected here, and must be tracked then");
    if (last && tt_first_doing(dealloc, TT_REVIVES))
        tt_draft_doubt(dealloc->draft, last->extent, "the object may be resurrected in a way of its own");
    if (last)
        tt_put_after(dealloc->draft, last, code);
    else
        tt_put_first(dealloc, code);
}

static const char *untracking_code(const tt_survey *dealloc)
{
    const char *self = tt_spell_self(dealloc);
    return tt_format(dealloc->arena, "PyObject_GC_UnTrack(%s);", *self == '(' ? strchr(self, ')') + 1 : self);
}

/* Some of Python's deallocators expect a tracked object. */
static void track_for_base(const tt_survey *dealloc)
{
    const tt_builtin *builtin = tt_class_builtin(dealloc->cls);
    if (!builtin)
        tt_draft_doubt(dealloc->draft, TT_NOWHERE, "the base's deallocator may expect a tracked object");
    if (!builtin || !builtin->dealloc_tracked || tt_first_doing(dealloc, TT_TRACKS))
        return;
    tt_statements ends = tt_all_doing(dealloc, TT_FREES);
    TT_EACH (end, ends)
        tt_put_before(dealloc->draft, *end,
                      tt_format(dealloc->arena, "PyObject_GC_Track(%s);", tt_spell_self(dealloc)));
}

void tt_untrack_first(const tt_survey *dealloc)
{
    const tt_statement *end = tt_first_doing(dealloc, TT_FREES);
    TT_EACH (statement, dealloc->function->body->statements)
        if ((*statement)->kind == TT_STATEMENT_RETURN && end && (*statement)->index < end->index &&
            !tt_statement_within(*statement, last_chance(dealloc)))
            tt_draft_doubt(dealloc->draft, (*statement)->extent, "the object may live on after this return");
    put_after_finalizer(dealloc, untracking_code(dealloc));
    track_for_base(dealloc);
}

void tt_untrack_before(const tt_survey *dealloc, const tt_statement *statement)
{
    const tt_statement *untrack = tt_first_doing(dealloc, TT_UNTRACKS);
    if (!statement || !has_flag(dealloc->cls) || (untrack && untrack->index < statement->index))
        return;
    tt_require_of_all(dealloc->draft, dealloc->function, has_flag, "lacks Py_TPFLAGS_HAVE_GC");
    tt_untrack_first(dealloc);
}

const tt_statement *tt_end_of_life(const tt_survey *dealloc, unsigned deeds)
{
    const tt_statement *end = tt_first_doing(dealloc, TT_FREES | deeds);
    TT_EACH (statement, dealloc->function->body->statements) {
        const tt_statement *outer = tt_outermost(*statement);
        bool leaves = (*statement)->kind == TT_STATEMENT_RETURN || (*statement)->kind == TT_STATEMENT_JUMP;
        if (leaves && tt_does(dealloc, outer, TT_HANDS_OUT) && !tt_does(dealloc, outer, TT_FINALIZES | TT_REVIVES) &&
            (!end || outer->index < end->index))
            return outer;
    }
    return end;
}

const tt_node *tt_needed_by_dealloc(tt_fixer *fixer, const tt_class *cls, const tt_member *member)
{
    tt_events events = tt_slot_events(fixer, cls, TT_SLOT_DEALLOC);
    TT_EACH (event, events) {
        const tt_field *field = tt_term_field((*event)->location);
        if (field && field->origin == TT_FROM_PROJECT && tt_is_plain_member(member) &&
            tt_member_of(cls, tt_term_pointer((*event)->location)) == member)
            return (*event)->node;
    }
    return NULL;
}

/* The first statement of the function that does this and nothing else, or NULL. */
static const tt_statement *sole_statement(const tt_survey *survey, tt_effect_kind kind, const tt_node *node)
{
    TT_EACH (event, survey->context->events)
        if (tt_event_does(*event, kind) && (*event)->node == node)
            return tt_sole_statement(node);
    return NULL;
}

void tt_fix_late_untrack(tt_draft *draft, const tt_diagnostic *diagnostic)
{
    tt_survey dealloc;
    draft->title = "Untrack the object first";
    if (!tt_survey_slot(&dealloc, draft, diagnostic->owner, TT_SLOT_DEALLOC))
        return;
    tt_require_of_all(draft, dealloc.function, has_flag, "lacks Py_TPFLAGS_HAVE_GC");
    tt_doubt_other_builds(draft, dealloc.cls, dealloc.function);
    if (diagnostic->variant == TT_UNTRACK_UNDONE) {
        const tt_statement *last = last_chance(&dealloc);
        tt_draft_doubt(draft, TT_NOWHERE, "the object may have been tracked again for a base's deallocator");
        const tt_statement *track = tt_last_doing(&dealloc, TT_TRACKS);
        if (!last || !track || track->index > last->index)
            tt_draft_decline(draft, TT_NOWHERE, "only the author knows why the object is tracked again");
        tt_put_after(draft, last, untracking_code(&dealloc));
        return;
    }
    tt_untrack_first(&dealloc);
    /* Python's private macro does not allow for an object that is untracked already. */
    tt_events events = tt_slot_events(draft->fixer, dealloc.cls, TT_SLOT_DEALLOC);
    TT_EACH (event, events) {
        if (!tt_event_does(*event, TT_EFFECT_UNTRACK) || (*event)->object != dealloc.object)
            continue;
        const tt_statement *late = sole_statement(&dealloc, TT_EFFECT_UNTRACK, (*event)->node);
        if (late && tt_outermost(late) == late && !tt_first_doing(&dealloc, TT_TRACKS) &&
            !tt_conditional_span(draft->fixer, late->place, dealloc.function).file)
            tt_move_out(draft, late);
        else if ((*event)->function && *(*event)->function->name == '_')
            tt_draft_decline(draft, tt_place_span((*event)->node->place),
                             "this call must not meet an untracked object");
    }
}

static bool has_weak_list(const tt_class *cls)
{
    while (cls && tt_class_adds_weak_list(cls) != TT_YES)
        cls = cls->base;
    return cls != NULL;
}

/* The statement that only clears them, with the `if` that only guards it. NULL if it does more. */
static const tt_statement *weak_clearing(const tt_survey *survey, const tt_node *call)
{
    const tt_statement *statement = call ? sole_statement(survey, TT_EFFECT_CLEAR_WEAKREFS, call) : NULL;
    return tt_with_guard(survey, statement);
}

/* Surveys the helper that the statement hands the object to, if that goes on after it has untracked it. */
static bool survey_teardown(tt_survey *helper, const tt_survey *dealloc, const tt_statement *untrack)
{
    TT_EACH (each, dealloc->context->events) {
        const tt_event *call = *each;
        if (call->kind != TT_EVENT_ENTER || call->node->statement != untrack || !call->arguments.count ||
            call->arguments.items[0] != dealloc->object || tt_does(dealloc, untrack, TT_FREES) ||
            !tt_survey_object(helper, dealloc->draft, call->callee, dealloc->object))
            continue;
        helper->cls = dealloc->cls;
        return tt_first_doing(helper, TT_UNTRACKS) != tt_last_doing(helper, TT_ACTS);
    }
    return false;
}

static void clear_weak_references(const tt_survey *dealloc)
{
    const tt_statement *untrack = tt_first_doing(dealloc, TT_UNTRACKS);
    tt_survey helper;
    if (untrack && !last_chance(dealloc) && survey_teardown(&helper, dealloc, untrack)) {
        tt_require_of_all(helper.draft, helper.function, has_weak_list, "has no weak references");
        tt_draft_doubt(helper.draft, tt_place_span(helper.function->place), "other code may call this function");
        dealloc = &helper;
        untrack = tt_first_doing(dealloc, TT_UNTRACKS);
    }
    const char *code = tt_format(dealloc->arena, "PyObject_ClearWeakRefs(%s);", tt_spell_self(dealloc));
    const tt_statement *last = last_chance(dealloc);
    if (untrack && !tt_does(dealloc, untrack, TT_FREES)) {
        untrack = last && last->index > untrack->index ? tt_last_doing(dealloc, TT_UNTRACKS) : untrack;
        if (last && (last->index > untrack->index || tt_does(dealloc, untrack, TT_FREES)))
            tt_draft_decline(dealloc->draft, last->extent, "the object may be resurrected here, after it is untracked");
        tt_put_after(dealloc->draft, untrack, code);
        return;
    }
    tt_untrack_before(dealloc, tt_first_doing(dealloc, TT_FREES));
    put_after_finalizer(dealloc, code);
}

/* The call reads the head of the list, which an allocator that does not zero leaves to its caller. */
static void doubt_unset_list(tt_draft *draft, const tt_class *cls)
{
    const tt_class *owner = cls;
    while (owner && !owner->weak_list)
        owner = owner->base;
    TT_EACH (each, owner ? tt_family_of(draft->fixer->arena, cls) : (tt_classes){0})
        TT_EACH (allocation, (*each)->allocations) {
            bool set = (*allocation)->effect->flags & TT_EFFECT_ZEROED;
            TT_EACH (node, (*allocation)->call->body->nodes) {
                const tt_node *target = tt_written(*node);
                set |= target && target->field && tt_equal(target->field->key, owner->weak_list->key);
            }
            if (!set)
                tt_draft_doubt(draft, tt_place_span((*allocation)->call->place),
                               "this allocation may leave the list of weak references unset");
        }
}

void tt_fix_weak_references(tt_draft *draft, const tt_diagnostic *diagnostic)
{
    const tt_class *cls = diagnostic->owner;
    tt_survey dealloc;
    draft->title = "Clear the weak references in tp_dealloc";
    if (diagnostic->variant == TT_WEAK_NO_DEALLOC) {
        tt_write_slots(draft, cls, (tt_new_slots){.wanted[TT_SLOT_DEALLOC] = true});
        return;
    }
    if (!tt_survey_slot(&dealloc, draft, cls, TT_SLOT_DEALLOC))
        return;
    tt_require_of_all(draft, dealloc.function, has_weak_list, "has no weak references");
    tt_doubt_other_builds(draft, cls, dealloc.function);
    doubt_unset_list(draft, cls);
    if (diagnostic->variant != TT_WEAK_NOT_CLEARED)
        tt_draft_doubt(draft, TT_NOWHERE, "their callbacks then run at another time");
    if (diagnostic->variant == TT_WEAK_IN_CLEAR) {
        tt_take_out(draft, diagnostic->node->body, tt_sole_statement(diagnostic->node));
        TT_EACH (event, dealloc.context->events)
            if (tt_event_does(*event, TT_EFFECT_CLEAR_WEAKREFS))
                return;
    } else if (diagnostic->variant == TT_WEAK_LATE && weak_clearing(&dealloc, diagnostic->related)) {
        tt_take_out(draft, dealloc.function->body, weak_clearing(&dealloc, diagnostic->related));
    }
    clear_weak_references(&dealloc);
}
