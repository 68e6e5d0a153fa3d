/* traverse-weaklist-visit: a visit of a member that some type names as its list of weak references. Derived types
 * inherit that member, so it does not matter which root makes the visit. */
#include "internal.h"
#include "traverse_tidy/contract.h"

static const tt_field *weak_list_in(const tt_map *weak_lists, const tt_visit *visit)
{
    const tt_field *field = visit && visit->kind == TT_VISIT_OBJECT ? visit->object->field : NULL;
    return field && tt_map_get(weak_lists, field->key) ? field : NULL;
}

static void check_reach(tt_check *check, const tt_map *weak_lists, const tt_reach *reach)
{
    TT_EACH (visit, tt_visits_of(check->program, reach)->all) {
        /* It is reported in the function that names the member. */
        const tt_field *field = weak_list_in(weak_lists, visit);
        if (!field || weak_list_in(weak_lists, visit->inner))
            continue;
        const char *message = tt_format(
            check->arena, "the weak-reference list '%s' is visited during GC traversal of '{root}'", field->name);
        tt_complain(check, &(tt_complaint){.rule = TT_RULE_WEAKLIST_VISIT,
                                           .place = visit->node->place,
                                           .callee = field->name,
                                           .message = message,
                                           .reach = reach,
                                           .node = visit->node});
    }
}

void tt_check_weaklist_visit(tt_check *check)
{
    if (!check->settings->enabled[TT_RULE_WEAKLIST_VISIT])
        return;
    tt_map weak_lists = {0};
    TT_EACH (registration, check->program->registrations) {
        tt_fields fields = tt_type_weak_lists(check->program, registration);
        TT_EACH (field, fields)
            tt_map_add(check->arena, &weak_lists, (*field)->key);
    }
    TT_EACH (reach, check->program->reaches)
        check_reach(check, &weak_lists, *reach);
}
