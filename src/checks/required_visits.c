/* traverse-missing-type-visit and traverse-missing-managed-dict: an instance of a heap type owns a reference to that
 * type, and one with Py_TPFLAGS_MANAGED_DICT to that dictionary. A second visit is worse than none, so every doubt
 * counts against the finding. */
#include "internal.h"

tt_answer tt_requires_visit(tt_check *check, tt_rule_id rule, const tt_registration *registration)
{
    tt_classes classes = tt_classes_of(check->model, registration);
    tt_answer answer =
        classes.count || tt_equal(registration->slot, "capsule") || tt_equal(registration->slot, "m_traverse")
            ? TT_NO
            : TT_MAYBE;
    TT_EACH (each, classes) {
        const tt_class *cls = *each;
        bool type = rule == TT_RULE_MISSING_TYPE_VISIT;
        if (cls->kind != TT_CLASS_MODULE &&
            (type ? cls->kind == TT_CLASS_HEAP : cls->own_flags.some & TT_FLAG_MANAGED_DICT))
            return TT_YES;
        answer = cls->kind == TT_CLASS_EITHER ? TT_MAYBE : answer;
    }
    return answer;
}

bool tt_makes_visit(tt_check *check, tt_rule_id rule, const tt_context *context)
{
    const tt_visits *visits = tt_visits_of(check->flow, context);
    return rule == TT_RULE_MISSING_TYPE_VISIT ? visits->type : visits->dict;
}

static bool has_static_base(tt_check *check, const tt_registration *registration)
{
    tt_classes classes = tt_classes_of(check->model, registration);
    TT_EACH (cls, classes)
        if ((*cls)->base ? (*cls)->base->kind != TT_CLASS_STATIC : !(*cls)->builtin || (*cls)->builtin->is_object)
            return false;
    return true;
}

/* A root that it calls, and that must make the visit too, is the one to report. */
static bool leaves_it_to_others(tt_check *check, tt_rule_id rule, const tt_registration *registration)
{
    const tt_visits *visits = tt_visits_of(check->flow, tt_root_context(check->flow, registration));
    TT_EACH (call, visits->roots)
        TT_EACH (other, tt_registrations_of(check->flow, (*call)->callee->function))
            if (tt_requires_visit(check, rule, *other) != TT_NO)
                return true;
    return visits->hands_over || (visits->own_base && !has_static_base(check, registration));
}

static void check_roots(tt_check *check, tt_rule_id rule, const char *message)
{
    TT_EACH (registration, check->program->registrations) {
        const tt_function *root = registration->function;
        const tt_context *context = tt_root_context(check->flow, registration);
        if (!context || tt_list_matches(TT_LIST_GENERATED_ROOTS, root->name) ||
            tt_requires_visit(check, rule, registration) != TT_YES || tt_makes_visit(check, rule, context) ||
            leaves_it_to_others(check, rule, registration))
            continue;
        /* Some Pythons lack the function, so a root that calls it under an #if has done what it can. */
        if (rule == TT_RULE_MISSING_MANAGED_DICT && tt_has_conditional_word(check, root, "*VisitManagedDict"))
            continue;
        tt_report(check, &(tt_diagnostic){.rule = rule,
                                          .message = message,
                                          .callee = root->name,
                                          .place = root->place,
                                          .registration = registration});
    }
}

void tt_check_missing_type_visit(tt_check *check)
{
    check_roots(check, TT_RULE_MISSING_TYPE_VISIT,
                "'{root}' traverses a heap type, but does not visit the type of its object");
}

void tt_check_missing_managed_dict(tt_check *check)
{
    check_roots(check, TT_RULE_MISSING_MANAGED_DICT,
                "'{root}' traverses a type with Py_TPFLAGS_MANAGED_DICT, but does not call PyObject_VisitManagedDict");
}
