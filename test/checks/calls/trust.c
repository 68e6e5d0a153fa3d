// A name in the tables does not vouch for the project's own definition, nor for a Python in which it raises.
// RUN: cp %s . && %expect_calls -- %sys_flags
// RUN: not %tt --min-python 3.9 -- %sys_flags | FileCheck %s --implicit-check-not=PyType_GetSlot"'"
// CHECK-COUNT-2: error: 'PyType_GetSlot' sets an exception for a static type on Python 3.9
#include <Python.h>

static PyObject *Py_GetConstantBorrowed(unsigned constant)
{
    return PyLong_FromLong(constant); // expect: allocation
}

#undef PyTuple_GET_SIZE
#define PyTuple_GET_SIZE(op) PyObject_Length(op)

static int PyUnstable_IsImmortal(PyObject *op) { return op == Py_None; }
static PyTypeObject *heap_base;

static int box_traverse(PyObject *op, visitproc visit, void *arg)
{
    if (op == Py_GetConstantBorrowed(0) || PyTuple_GET_SIZE(op) || PyUnstable_IsImmortal(op)) // expect: python-call
        return 0;
    return !PyType_GetSlot(&PyList_Type, Py_tp_traverse) ||
           !PyType_GetSlot((PyTypeObject *)PyExc_ValueError, Py_tp_traverse) ||
           !PyType_GetSlot(heap_base, Py_tp_traverse);
}

PyTypeObject BoxType = {PyVarObject_HEAD_INIT(NULL, 0).tp_traverse = box_traverse};
