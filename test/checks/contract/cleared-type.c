// What is looked up through a type may be NULL.
// RUN: cp %s . && %expect -- %py315_flags && %expect -- %py315_flags -DNDEBUG
#include <Python.h>

typedef struct { PyObject *kept; int flag; } State;
static char token;

#define STATIC(name) PyTypeObject name##_type = {PyVarObject_HEAD_INIT(NULL, 0).tp_traverse = name}
#define ROOT(name) static int name(PyObject *op, visitproc visit, void *arg); STATIC(name); static int name(PyObject *op, visitproc visit, void *arg)
#define TYPE Py_TYPE(op)
#define STATE ((State *)PyType_GetModuleState_DuringGC(TYPE))

ROOT(direct) { return STATE->flag; } // expect: cleared-type
ROOT(first_only)
{
    State *s = STATE, *copy = s;
    Py_VISIT(copy->kept); // expect: cleared-type
    return s->flag;
}
ROOT(asserted) { State *s = STATE; assert(s != NULL); return s->flag; }      // expect: cleared-type
ROOT(too_late) { State *s = STATE; int f = s->flag; return s ? f : 0; }      // expect: cleared-type
ROOT(rejoined) { State *s = STATE; if (s) Py_VISIT(s->kept); return s->flag; } // expect: cleared-type
ROOT(inverted) { State *s = STATE; return !s && s->flag; }                   // expect: cleared-type
ROOT(tested) { State *s = STATE; if (NULL == s) return 0; return s->flag; }
ROOT(in_condition) { State *s; if ((s = STATE) && s->flag) Py_VISIT(s->kept); return 0; }
ROOT(chosen) { State *s = STATE; return s ? s->flag : 0; }
ROOT(remembered) { State *s = STATE; int ok = s != NULL; if (ok) Py_VISIT(s->kept); return 0; }
ROOT(aborts) { State *s = STATE; if (!s) Py_FatalError("gone"); return s->flag; }
ROOT(asked_again) { return STATE ? STATE->flag : 0; }
static State fallback;
ROOT(replaced) { State *s = STATE; if (!s) s = &fallback; return s->flag; }

ROOT(module) { return PyModule_GetState_DuringGC(PyType_GetModule_DuringGC(TYPE)) != NULL; } // expect: cleared-type
static State *state_of(PyObject *op)
{
    PyObject *module = TYPE->tp_mro ? PyType_GetModuleByToken_DuringGC(TYPE, &token) : NULL;
    return module ? PyModule_GetState_DuringGC(module) : NULL;
}
ROOT(crashes) { return PyType_GetModuleByToken_DuringGC(TYPE, &token) != NULL; } // expect: cleared-type
static State *wrapped(PyObject *op) { return state_of(op); }
ROOT(returned) { return wrapped(op)->flag; } // expect: cleared-type
ROOT(returned_tested) { State *s = wrapped(op); return s && s->flag; }

static int trusting(State *s) { return s->flag; }
static int careful(State *s) { return s && s->flag; }
ROOT(passed) { return trusting(STATE); } // expect: cleared-type
ROOT(passed_safely) { return careful(STATE); }

#define FIND PyType_GetBaseByToken_DuringGC(TYPE, &token, &base)
ROOT(base_errors_only) { PyTypeObject *base; if (FIND < 0) return 0; return base->tp_itemsize > 0; }
ROOT(base_by_result) { PyTypeObject *base; if (FIND <= 0) return 0; return base->tp_itemsize > 0; }
ROOT(base_by_status) { PyTypeObject *base; int found = FIND; return found == 1 && base->tp_itemsize; }
ROOT(base_by_value) { PyTypeObject *base; FIND; return base && PyObject_GetTypeData_DuringGC(op, base); }

ROOT(mro) { return PyTuple_GET_ITEM(TYPE->tp_mro, 0) == op; } // expect: cleared-type
ROOT(mro_tested) { return TYPE->tp_mro && PyTuple_GET_SIZE(TYPE->tp_mro); }
ROOT(other_mro) { return TYPE->tp_mro && PyTuple_GET_SIZE(TYPE->tp_base->tp_mro); } // expect: cleared-type
static int depth(PyTypeObject *type) { return PyTuple_GET_SIZE(type->tp_mro) > 2; }
ROOT(caller_tested) { return TYPE->tp_mro ? depth(TYPE) : 0; }
ROOT(dict) { return visit(TYPE->tp_dict, arg); } // expect: cleared-type
ROOT(dict_by_macro) { Py_VISIT(((PyTypeObject *)op)->tp_dict); return 0; }
ROOT(subclasses) { PyObject *all = TYPE->tp_subclasses; if (all) Py_VISIT(all); return 0; } // expect: cleared-type
ROOT(has_subclasses) { return TYPE->tp_subclasses != NULL; }

static int of_module(PyObject *module, visitproc visit, void *arg)
{
    Py_VISIT(((State *)PyModule_GetState_DuringGC(module))->kept);
    return 0;
}
PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_traverse = of_module};

// A helper may make the test.
static int has_mro(PyTypeObject *type) { return type->tp_mro != NULL; }
static int is_missing(void *pointer) { if (pointer) return 0; return 1; }
static int is_named(PyTypeObject *type) { return type->tp_name != NULL; }
ROOT(asked) { return has_mro(TYPE) && PyTuple_GET_SIZE(TYPE->tp_mro); }
ROOT(asked_of_value) { State *s = STATE; return is_missing(s) ? 0 : s->flag; }
ROOT(misread) { State *s = STATE; return is_missing(s) ? s->flag : 0; }         // expect: cleared-type
ROOT(asked_amiss) { return is_named(TYPE) && PyTuple_GET_SIZE(TYPE->tp_mro); } // expect: cleared-type

// A local that stays zero unless the test passes stands for the test.
ROOT(flagged)
{
    int found = 0;
    Py_VISIT(op);
    State *s = STATE;
    if (s && s->flag)
        found = 1;
    return found ? s->flag : 0;
}
ROOT(counted) { int n = 0; State *s = STATE; if (s) n = s->flag; for (int i = 0; i < n; i++) Py_VISIT(s[i].kept); return 0; }
ROOT(flagged_amiss) { int found = 0; State *s = STATE; if (arg) found = 1; return found ? s->flag : 0; } // expect: cleared-type
