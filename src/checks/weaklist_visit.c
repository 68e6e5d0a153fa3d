/* traverse-weaklist-visit: a visit of a member that some type names as its list of weak references. Derived types
 * inherit that member, so it does not matter which root makes the visit. */
#include "internal.h"

static bool is_argument(const tt_context *context, const tt_term *object)
{
    TT_EACH (argument, context->arguments)
        if (*argument == object)
            return true;
    return false;
}

/* It is reported in the function that names the member.
 * NOLINTNEXTLINE(misc-no-recursion): up the calls */
static void report(tt_check *check, const tt_event *event, const tt_term *object)
{
    const tt_context *context = event->context;
    if (is_argument(context, object) || tt_is_hidden(check, context->function)) {
        TT_EACH (caller, tt_callers(context))
            TT_EACH (call, (*caller)->events)
                if ((*call)->kind == TT_EVENT_ENTER && (*call)->callee == context)
                    report(check, *call, object);
        return;
    }
    const char *name = object->base->field->name;
    tt_report(check,
              &(tt_diagnostic){
                  .rule = TT_RULE_WEAKLIST_VISIT,
                  .message = tt_format(check->arena,
                                       "the weak-reference list '%s' is visited during GC traversal of '{root}'", name),
                  .callee = name,
                  .place = event->node->place,
                  .node = event->node,
                  .context = context});
}

void tt_check_weaklist_visit(tt_check *check)
{
    tt_map weak_lists = {0};
    TT_EACH (cls, check->model->classes)
        if ((*cls)->weak_list)
            tt_map_add(check->arena, &weak_lists, (*cls)->weak_list->key);
    TT_EACH (context, tt_traversed_contexts(check->flow)) {
        TT_EACH (event, (*context)->events) {
            const tt_term *source = (*event)->kind == TT_EVENT_VISIT ? tt_term_source((*event)->object) : NULL;
            if (source && source->field && tt_map_get(&weak_lists, source->field->key))
                report(check, *event, (*event)->object);
        }
    }
}
