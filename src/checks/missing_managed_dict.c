/* traverse-missing-managed-dict: a type with Py_TPFLAGS_MANAGED_DICT must have Python visit that dictionary. */
#include "omissions.h"

static bool has_managed_dict(tt_program *program, const tt_registration *registration)
{
    return tt_type_kind_of(program, registration) != TT_TYPE_NONE &&
           tt_type_flags_of(program, registration).some & TT_FLAG_MANAGED_DICT;
}

static bool visits_dict(const tt_visit *visit, const tt_function *root)
{
    return visit->kind == TT_VISIT_DICT && tt_may_be_self(visit->object, root);
}

void tt_check_missing_managed_dict(tt_check *check)
{
    static const tt_duty duty = {
        TT_RULE_MISSING_MANAGED_DICT,
        "'{root}' traverses a type with Py_TPFLAGS_MANAGED_DICT, but does not call PyObject_VisitManagedDict",
        has_managed_dict,
        visits_dict,
        tt_fix_managed_dict,
        "*VisitManagedDict"};
    tt_check_duty(check, &duty);
}
