/* traverse-duplicate-visit: two visits of one object, of which one happens whenever the other does. */
#include "internal.h"
#include "traverse_tidy/contract.h"

/* A visit is compared with this many earlier ones of its object. More arise only in the arms of a long switch. */
enum { MOST_RIVALS = 8 };

typedef TT_VEC(const tt_visit *) visit_list;

static const char *name_of(tt_arena *arena, const tt_visit *visit)
{
    const tt_object *object = visit->object;
    const tt_field *member = tt_object_member(object);
    const tt_variable *variable = tt_object_origin(object)->variable;
    if (visit->kind == TT_VISIT_DICT)
        return "the managed dictionary";
    if (object->kind == TT_OBJECT_TYPE)
        return "the object's type";
    if (!member && !variable)
        return "one object";
    return tt_format(arena, "%s'%s'", object->kind == TT_OBJECT_ELEMENT ? "an element of " : "",
                     member ? member->name : variable->name);
}

/* The note stands at the visit itself, not at the call that leads to it. */
static void add_note(tt_arena *arena, tt_steps *notes, const tt_visit *visit, const char *message)
{
    while (visit->inner)
        visit = visit->inner;
    const tt_function *function = visit->node->body->function;
    if (function->origin == TT_FROM_PROJECT && tt_place_span(visit->node->place).file)
        TT_PUSH(arena, *notes, (tt_step){function->name, tt_place_span(visit->node->place), message});
}

static void report(tt_check *check, const tt_reach *reach, const tt_visit *first, const tt_visit *second)
{
    const char *name = name_of(check->arena, second);
    const tt_field *member = tt_object_member(second->object);
    tt_steps notes = {0};
    add_note(check->arena, &notes, first, "the first visit is here");
    if (second->inner)
        add_note(check->arena, &notes, second, "the second visit is here");
    tt_complain(check, &(tt_complaint){.rule = TT_RULE_DUPLICATE_VISIT,
                                       .place = second->node->place,
                                       .callee = member ? member->name : name,
                                       .message = tt_format(
                                           check->arena, "%s is visited twice during GC traversal of '{root}'", name),
                                       .reach = reach,
                                       .node = second->node,
                                       .notes = notes});
}

static void check_reach(tt_check *check, const tt_reach *reach, const tt_visits *visits)
{
    tt_arena *scratch = tt_arena_new();
    tt_map earlier = {0};
    TT_EACH (visit, visits->all) {
        if (!visit->certain)
            continue;
        uintptr_t key[] = {visit->kind, (uintptr_t)visit->object};
        visit_list **rivals = (visit_list **)tt_map_slot(scratch, &earlier, key, sizeof key);
        *rivals = *rivals ? *rivals : TT_NEW(scratch, visit_list);
        for (size_t i = 1; i <= (*rivals)->count && i <= MOST_RIVALS; i++) {
            const tt_visit *rival = (*rivals)->items[(*rivals)->count - i];
            if (tt_visits_coincide(check->program, reach, rival, visit) &&
                !tt_object_may_change(check->program, visit->object)) {
                report(check, reach, rival, visit);
                break;
            }
        }
        TT_PUSH(scratch, **rivals, visit);
    }
    tt_arena_free(scratch);
}

void tt_check_duplicate_visit(tt_check *check)
{
    if (!check->settings->enabled[TT_RULE_DUPLICATE_VISIT])
        return;
    TT_EACH (reach, check->program->reaches) {
        const tt_visits *visits = tt_visits_of(check->program, *reach);
        if (check->project && !tt_is_hidden(check, (*reach)->function))
            check_reach(check, *reach, visits);
    }
}
