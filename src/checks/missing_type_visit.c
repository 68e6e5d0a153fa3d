/* traverse-missing-type-visit: an instance of a heap type owns a reference to that type, and must visit it. */
#include "omissions.h"

static bool is_heap_type(tt_program *program, const tt_registration *registration)
{
    return tt_type_kind_of(program, registration) == TT_TYPE_HEAP;
}

static bool visits_type(const tt_visit *visit, const tt_function *root)
{
    return visit->kind == TT_VISIT_OBJECT && visit->object->kind == TT_OBJECT_TYPE &&
           tt_may_be_self(visit->object->base, root);
}

void tt_check_missing_type_visit(tt_check *check)
{
    static const tt_duty duty = {TT_RULE_MISSING_TYPE_VISIT,
                                 "'{root}' traverses a heap type, but does not visit the type of its object",
                                 is_heap_type, visits_type, tt_fix_type_visit};
    tt_check_duty(check, &duty);
}
