// A base's traverse is quiet however it is fetched; any other slot may run Python code. // roots: 1
// RUN: cp %s . && %expect_calls -- %py315_flags
// RUN: %expect_calls -- %sys_flags
#include <Python.h>

static traverseproc saved;
static inquiry saved_clear;
struct state { traverseproc base_traverse; visitproc visit; void *arg; } state;
void init(void) { saved = PyDict_Type.tp_traverse; saved_clear = PyDict_Type.tp_clear; }

static int walk(PyObject *op, visitproc visit, void *arg)
{
    PyTypeObject *type = Py_TYPE(op);
    int result = type->tp_base->tp_traverse(op, visit, arg);
    result |= (*PyList_Type.tp_traverse)(op, visit, arg);
    result |= saved(op, visit, arg);
    result |= state.base_traverse(op, visit, arg);
    result |= ((traverseproc)PyType_GetSlot(type, Py_tp_traverse))(op, visit, arg);
    struct state local = {NULL, visit, arg};
    result |= local.visit(op, local.arg);

    type->tp_clear(op);                                // expect: python-call
    saved_clear(op);                                   // expect: python-call
    type->tp_as_sequence->sq_length(op);               // expect: python-call
    ((reprfunc)PyType_GetSlot(type, Py_tp_repr))(op);  // expect: python-call
    return result;
}
PyTypeObject Type = {.tp_traverse = walk};
