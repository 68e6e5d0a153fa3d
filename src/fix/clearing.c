/* Finds the faults that a new visit would expose. A cycle that used to leak is collected from then on, so tp_clear runs
 * before tp_dealloc, and the type and its module may be cleared before either. */
#include "events.h"

typedef struct {
    tt_slot_role role;
    bool type_too;
    tt_map emptied; /* The keys of the fields that tp_clear stores into. */
    TT_VEC(const tt_event *) releases;
} life;

static bool is_lookup(tt_arena *arena, const char *name)
{
    return tt_list_has(TT_LIST_CLEARED_LOOKUPS, name) ||
           tt_list_has(TT_LIST_CLEARED_LOOKUPS, tt_format(arena, "_typeobject.%s", name)) ||
           tt_list_has(TT_LIST_CLEARED_LOOKUPS, tt_format(arena, "_heaptypeobject.%s", name));
}

/* traverse-cleared-type says whether traversal's lookups are tested. */
static bool may_misuse_lookup(const tt_check *check, const tt_function *function)
{
    TT_EACH (diagnostic, check->diagnostics)
        if ((*diagnostic)->rule == TT_RULE_CLEARED_TYPE && tt_equal((*diagnostic)->finding.function, function->name))
            return true;
    return false;
}

static void see_function(tt_draft *draft, tt_slot_role role, const tt_function *function)
{
    tt_fixer *fixer = draft->fixer;
    bool tested = role == TT_SLOT_TRAVERSE && fixer->check->settings->enabled[TT_RULE_CLEARED_TYPE];
    if (tested && may_misuse_lookup(fixer->check, function))
        tt_draft_doubt(draft, tt_place_span(function->place),
                       "the type can then be cleared before its instances, and this function is not ready for that");
    tt_words words = tt_words_after(fixer, function, 0);
    TT_EACH (word, words)
        if (word->name && (!tested || word->acts) &&
            (tt_list_has(TT_LIST_CLEARED_CRASHES, word->name) || is_lookup(fixer->arena, word->name)))
            tt_draft_doubt(draft, word->span,
                           tt_format(fixer->arena,
                                     "the type can then be cleared before its instances, and '%s' fails "
                                     "for a cleared type",
                                     word->name));
}

static bool is_module_state(const tt_model *model, const tt_field *field)
{
    tt_classes classes = tt_classes_with_record(model, field ? field->record : NULL);
    return classes.count && classes.items[0]->kind == TT_CLASS_MODULE;
}

static void see_type(tt_draft *draft, tt_slot_role role, const tt_event *event, tt_span span)
{
    if (tt_entered(event))
        see_function(draft, role, tt_entered(event));
    if (role == TT_SLOT_TRAVERSE)
        return;
    if (event->location && is_module_state(draft->fixer->check->model, tt_term_field(event->location)))
        tt_draft_doubt(draft, span, "the module can then be freed before the instances, and this uses its state");
    bool looks_up = event->function && tt_list_matches(TT_LIST_ATTRIBUTE_LOOKUPS, event->function->name);
    TT_EACH (argument, event->arguments)
        if ((looks_up || (tt_is_unknown_call(event) && !event->slot)) &&
            (tt_term_is(*argument, TT_TERM_SELF) || tt_term_is_own_type(*argument)))
            tt_draft_doubt(draft, span, "the type can then be cleared before its instances, and this call may need it");
}

static void see(tt_watch *watch, const tt_event *event, tt_span span)
{
    life *state = watch->data;
    tt_arena *arena = watch->draft->fixer->arena;
    if (state->type_too)
        see_type(watch->draft, state->role, event, span);
    const tt_field *stored = event->kind == TT_EVENT_STORE ? tt_term_field(event->location) : NULL;
    if (stored && state->role == TT_SLOT_CLEAR)
        tt_map_set(arena, &state->emptied, stored->key, tt_term_is_zero(event->object) ? "NULL" : "");
    const tt_term *source = tt_term_source(event->object);
    if (event->kind != TT_EVENT_EFFECT || event->effect->kind != TT_EFFECT_RELEASE || !source || !source->field ||
        !tt_term_is(tt_term_pointer(source), TT_TERM_SELF))
        return;
    if (state->role == TT_SLOT_CLEAR)
        TT_PUSH(arena, state->releases, event);
    else if (event->nullness != TT_NOT_ZERO && tt_equal(tt_map_get(&state->emptied, source->field->key), "NULL") &&
             event->function->declared == TT_FROM_PYTHON && !tt_list_has(TT_LIST_ACCEPTS_NULL, event->function->name))
        tt_draft_doubt(watch->draft, span, "tp_clear can then run first, and this release does not allow for NULL");
}

/* In a deallocator that runs after tp_clear. */
static void see_cleared(tt_watch *watch, const tt_event *event, tt_span span)
{
    const tt_node *operand = event->kind == TT_EVENT_CALL && event->arguments.count ? tt_operand(event->node, 0) : NULL;
    bool rejected = operand && !(operand->flags & TT_NODE_KNOWN) && tt_term_is_zero(event->arguments.items[0]) &&
                    event->function && tt_list_matches(TT_LIST_REJECTS_NULL, event->function->name);
    if (rejected || tt_term_is_zero(tt_term_pointer(event->location)))
        tt_draft_doubt(watch->draft, span, "tp_clear can then run first, and this does not allow for NULL");
}

static void doubt_class(tt_draft *draft, const tt_class *cls, bool type_too)
{
    life state = {.type_too = type_too};
    static const tt_slot_role roles[] = {TT_SLOT_TRAVERSE, TT_SLOT_CLEAR, TT_SLOT_DEALLOC, TT_SLOT_FREE};
    for (size_t i = 0; i < TT_COUNT(roles); i++) {
        state.role = roles[i];
        tt_slot_value slot = tt_class_slot(cls, state.role);
        const tt_context *context = tt_slot_context(draft->fixer->check->flow, cls, state.role);
        if (slot.unknown || (slot.function && slot.function->declared == TT_FROM_PROJECT && !context))
            tt_draft_doubt(draft, (tt_span){0},
                           tt_format(draft->fixer->arena, "more is then collected, and %s of '%s' cannot be read",
                                     tt_slot_name(cls, state.role), cls->name));
        /* Code that is too large to follow is a doubt here, and no obstacle. */
        tt_draft trial = {.fixer = draft->fixer};
        tt_watch_context(&(tt_watch){.draft = &trial, .see = see, .data = &state}, context);
        if (state.role == TT_SLOT_DEALLOC && state.emptied.entries)
            tt_watch_context(&(tt_watch){.draft = &trial, .see = see_cleared},
                             tt_cleared_context(draft->fixer->check->flow, cls, state.role));
        tt_draft_include_doubts(draft, &trial);
    }
    TT_EACH (release, state.releases)
        if (!tt_map_get(&state.emptied, tt_term_source((*release)->object)->field->key))
            tt_draft_doubt(draft, tt_place_span((*release)->node->place),
                           "tp_clear can then run before tp_dealloc, and keeps the pointer that it releases here");
}

void tt_doubt_clearing(tt_draft *draft, const tt_class *cls, bool type_too)
{
    tt_classes family = {0};
    TT_PUSH(draft->fixer->arena, family, cls);
    for (size_t i = 0; i < family.count && !draft->doubt; i++) {
        doubt_class(draft, family.items[i], type_too);
        TT_EACH (subclass, family.items[i]->subclasses)
            TT_PUSH(draft->fixer->arena, family, *subclass);
    }
}
