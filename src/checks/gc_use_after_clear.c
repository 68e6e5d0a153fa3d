/* gc-use-after-clear: a deallocator, a traverse function or tp_clear itself relies on a member that tp_clear has
 * emptied, or a deallocator or tp_clear on a type that may have been cleared, or a deallocator on the object that it
 * has freed. */
#include "gc_cleared.h"
#include "gc_dealloc.h"

static const char *harm_of(const tt_event *event, const tt_term *value)
{
    if (event->kind == TT_EVENT_LOAD || event->kind == TT_EVENT_STORE)
        return tt_term_pointer(event->location) == value ? "is dereferenced" : NULL;
    const tt_function *callee = event->kind == TT_EVENT_CALL ? event->function : NULL;
    if (!callee || callee->declared != TT_FROM_PYTHON || !event->arguments.count ||
        tt_list_has(TT_LIST_ACCEPTS_NULL, callee->name))
        return NULL;
    const tt_effect *release = tt_effect_among(tt_function_effects(callee), TT_EFFECT_RELEASE);
    size_t position = release && release->argument == TT_LAST_ARGUMENT ? event->arguments.count - 1 : 0;
    /* A constant NULL in the call is no member. */
    const tt_node *operand = tt_operand(event->node, position);
    if (event->arguments.items[position] != value || !operand || operand->flags & TT_NODE_KNOWN)
        return NULL;
    if (release)
        return "is released with no NULL test";
    return tt_list_matches(TT_LIST_REJECTS_NULL, callee->name) ? "is used with no NULL test" : NULL;
}

/* A type is garbage together with its instance only if the instance reports its reference. */
static bool type_may_be_cleared(tt_check *check, const tt_class *cls)
{
    const tt_context *traverse = tt_slot_context(check->flow, cls, TT_SLOT_TRAVERSE);
    return cls->kind == TT_CLASS_HEAP && tt_class_has(cls, TT_FLAG_GC) == TT_YES && traverse &&
           tt_visits_of(check->flow, traverse)->type;
}

/* The type, which is in the header, is left to gc-type-reference. */
static tt_state step_after_free(const tt_dealloc *dealloc, tt_state freed, const tt_event *event, const tt_path *path)
{
    tt_act act = tt_act_of(dealloc, event);
    /* A later test may repeat the one that led to the free, where paths have joined. */
    if (freed && event->kind == TT_EVENT_ASSUME)
        return TT_STOP;
    bool touches = freed && (event->kind == TT_EVENT_LOAD || event->kind == TT_EVENT_STORE) &&
                   tt_term_pointer(event->location) == dealloc->self;
    const tt_field *field = touches ? tt_term_field(event->location) : NULL;
    if (!field || field->origin != TT_FROM_PROJECT)
        return freed || act == TT_ACT_FREE;
    tt_diagnostic diagnostic = {
        .variant = TT_USED_AFTER_FREE, .callee = field->name, .related = tt_last_change(dealloc, path)};
    diagnostic.message =
        tt_format(dealloc->check->arena, "'%s' is used after the '%s' is freed", field->name, dealloc->cls->name);
    tt_add_note(dealloc->check, &diagnostic.notes, diagnostic.related, "the object is freed here");
    tt_report_dealloc(dealloc, path, diagnostic);
    return TT_STOP;
}

static void check_freed(tt_dealloc *dealloc)
{
    tt_follow_dealloc(dealloc, step_after_free);
}

void tt_check_gc_use_after_clear(tt_check *check)
{
    static const tt_slot_role roles[] = {TT_SLOT_DEALLOC, TT_SLOT_TRAVERSE, TT_SLOT_CLEAR};
    tt_each_dealloc((tt_dealloc){.check = check, .rule = TT_RULE_GC_USE_AFTER_CLEAR}, check_freed);
    TT_EACH (cls, check->model->classes) {
        for (size_t i = 0; i < TT_COUNT(roles) && tt_class_is_checkable(*cls); i++) {
            tt_diagnostic diagnostic = {.rule = TT_RULE_GC_USE_AFTER_CLEAR, .owner = *cls, .role = roles[i]};
            if (tt_can_be_cleared(check, *cls))
                tt_report_cleared_uses(check, diagnostic, harm_of);
            if (roles[i] != TT_SLOT_TRAVERSE && type_may_be_cleared(check, *cls))
                tt_report_cleared_lookups(check, diagnostic);
        }
    }
}
