// Code that cannot run, or runs only on the way to an abort, is quiet. // roots: 1
// RUN: cp %s . && %expect_calls -- %py315_flags
// RUN: %expect_calls -- %py315_flags -DNDEBUG -O2 -D_FORTIFY_SOURCE=2
// RUN: %expect_calls -- %sys_flags
#include <Python.h>

enum { TRACING = 0 };
static const int verbose = 0;
int flag, broken;

static _Noreturn void die(PyObject *op) { PyObject_Print(op, stderr, 0); abort(); }
static void die_unmarked(PyObject *op) { PyObject_Print(op, stderr, 0); exit(1); }
static void die_deeper(PyObject *op) { die_unmarked(op); }
static void die_deepest(PyObject *op) { die_deeper(op); }
static void check(PyObject *op) { if (broken) { PyErr_Print(); Py_FatalError("broken"); } }

static void maybe_own(PyObject *op, int own) { if (own) Py_INCREF(op); }
static void pass_on(PyObject *op, int own) { maybe_own(op, own); }
static void must_own(PyObject *op, int own) { if (own) Py_INCREF(op); } // expect: refcount
static void changes_mind(PyObject *op, int own) { own = flag; if (own) Py_INCREF(op); } // expect: refcount
static PyObject *get(PyObject *op, int own) { return own ? Py_NewRef(op) : op; }
static void fill(PyObject *op, PyObject **out) { if (out != NULL) *out = Py_NewRef(op); }
static void by_flags(PyObject *op, unsigned flags)
{
    if (flags & 2 || (flags & 4) != 0 || __builtin_expect(!(flags & 1), 0))
        Py_INCREF(op);
    if ((flags & 1) == 1)
        PyErr_Clear(); // expect: exception
}
static void by_mode(PyObject *op, int mode)
{
    switch (mode) {
    case 1: Py_INCREF(op); break;
    case 2: PyErr_Clear(); break; // expect: exception
    default: break;
    }
}
static void by_default(PyObject *op, int mode)
{
    switch (mode) {
    case 1: Py_INCREF(op); break;
    default: PyErr_Clear(); // expect: exception
    }
}
// One function for tp_traverse and tp_clear, as some projects write it.
static int visit_or_clear(PyObject **member, visitproc visit, void *arg)
{
    if (visit)
        Py_VISIT(*member);
    else
        Py_CLEAR(*member);
    return 0;
}

static void release(PyObject **op) { Py_XDECREF(*op); } // expect: refcount
static void release_elsewhere(PyObject **op) { Py_XDECREF(*op); }
static void forget(PyObject **op) { *op = NULL; }
void elsewhere(void) { __attribute__((cleanup(release_elsewhere))) PyObject *held = NULL; }

static int walk(PyObject *op, visitproc visit, void *arg)
{
    size_t size = sizeof(PyObject_Repr(op)) + _Alignof(__typeof__(PyList_New(0)));
    __typeof__(PyList_New(0)) typed = _Generic(PyList_New(0), PyObject *: op, default: PyList_New(0));
    size += __builtin_constant_p(PyList_New(0)) + __builtin_choose_expr(1, 0, PyList_New(0));
    if (0) Py_INCREF(op);
    if (TRACING || verbose) Py_INCREF(op);
    if (TRACING && flag) Py_INCREF(op);
    if (PY_VERSION_HEX < 0x03000000) Py_INCREF(op);
    if (__builtin_expect(TRACING, 0)) Py_INCREF(op);
    while (0) Py_INCREF(op);
    (void)(1 || PyList_New(0));
    (void)(1 ? op : PyList_New(0));
    (void)(flag || PyList_New(0)); // expect: allocation
    do Py_INCREF(op); while (0);   // expect: refcount
    if (TRACING || flag) Py_INCREF(op); // expect: refcount

    assert(PyTuple_Check(op) && Py_SIZE(op) > 0);
    if (flag == 1) { PyObject_Print(op, stderr, 0); abort(); }
    if (flag == 2) { PyErr_Print(); die(op); }
    if (flag == 3) { PyErr_Print(); die_unmarked(op); }
    if (flag == 4) { PyErr_Print(); Py_UNREACHABLE(); }
    if (flag == 5) { PyErr_Print(); __builtin_trap(); }
    if (flag == 6) { PyErr_Print(); die_deepest(op); }
    if (flag == 7) { PyErr_Print(); if (Py_SIZE(op) > (Py_ssize_t)size) abort(); } // expect: exception
    check(op);

    maybe_own(op, 0);
    pass_on(op, 0);
    must_own(op, 0);
    must_own(op, 1);
    changes_mind(op, 0);
    get(op, 0);
    fill(op, NULL);
    by_flags(op, 1);
    by_mode(op, 2);
    by_default(op, 3);
    visit_or_clear(&typed, visit, arg);

    __attribute__((cleanup(release))) PyObject *owned = NULL;
    __attribute__((cleanup(forget))) PyObject *borrowed = op;
    __attribute__((cleanup(free))) char byte; // expect: native-allocation
    goto done;
    Py_INCREF(op);
done:
    return 0;
    Py_INCREF(op);
}
PyTypeObject Type = {.tp_traverse = walk};
