// A name decides as it was written, and a finding in a macro lies where the macro is used. // roots: 1
// RUN: cp %s . && %expect_calls -- %py315_flags
// RUN: %expect_calls -- %py314t_flags
#include <Python.h>

#define HOLD(op) Py_INCREF(op)
#define HOLD_TWICE(op) do { HOLD(op); HOLD(op); } while (0)
#define HOLD_AND_FAIL(op) (Py_INCREF(op), PyErr_NoMemory())
#define IGNORE(op) ((void)0)
#define APPLY(function, op) function(op)
#define PASTE(name, op) Py_##name(op)
#define ALIAS Py_DECREF
#define MY_VISIT(op) do { if (op) { int stop = visit((PyObject *)(op), arg); if (stop) return stop; } } while (0)
#define STATEMENTS(op) ({ PyObject *held = Py_NewRef(op); held; })

// A pattern such as Py*_Check is for Python's own names only.
static int PyMine_Check(PyObject *op) { return PyObject_IsTrue(op); } // expect: python-call
#define PyMine_CheckExact(op) PyObject_IsTrue(op)
#define PyPlain_Check(op) PyObject_TypeCheck(op, &PyList_Type)

static int ping(PyObject *op, int depth);
static int pong(PyObject *op, int depth) { Py_INCREF(op); return ping(op, depth - 1); } // expect: refcount
static int ping(PyObject *op, int depth) { return depth ? pong(op, depth) : ping(op, 3); }

static int walk(PyObject *op, visitproc visit, void *arg)
{
    HOLD(op);            // expect: refcount
    HOLD_TWICE(op);      // expect: refcount
    HOLD_AND_FAIL(op);   // expect: refcount exception
    IGNORE(Py_NewRef(op));
    APPLY(Py_INCREF, op); // expect: refcount
    APPLY(Py_TYPE, op);
    PASTE(INCREF, op);   // expect: refcount
    PASTE(TYPE, op);
    ALIAS(op);           // expect: refcount
    (Py_INCREF)(op);     // expect: refcount
    STATEMENTS(op);      // expect: refcount
    MY_VISIT(op);
    MY_VISIT(PyList_New(0));          // expect: allocation
    Py_VISIT(PyObject_Repr(op));      // expect: python-call
    Py_VISIT(Py_TYPE(PyList_New(0))); // expect: allocation
    Py_DECREF(PyList_New(0));         // expect: refcount allocation
    Py_INCREF(op); Py_INCREF(op);     // expect: refcount refcount
    Py_SETREF(op, NULL);              // expect: refcount
    Py_CLEAR(op);                     // expect: refcount
    Py_VISIT(
        PyList_New(0));               // expect: allocation
    Py_BEGIN_CRITICAL_SECTION(op);    // expect: lock
    Py_VISIT(op);
    Py_END_CRITICAL_SECTION();
    Py_BEGIN_ALLOW_THREADS            // expect: lock
    Py_END_ALLOW_THREADS
    if (PyMine_Check(op) || PyPlain_Check(op) || PyList_Check(op) || PyDict_CheckExact(op))
        return PyMine_CheckExact(op); // expect: python-call
    return ping(op, (int)Py_SIZE(op));
}
PyTypeObject Type = {.tp_traverse = walk};
