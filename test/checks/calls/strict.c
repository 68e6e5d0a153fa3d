// --strict adds the tolerated accessors, and nothing that the manual guarantees. // roots: 1
// RUN: cp %s . && %expect_calls --strict -- %py315_flags
// RUN: %tt --checks=-*,traverse-unlisted-api -- %py315_flags | count 0
#include <Python.h>

static int walk(PyObject *op, visitproc visit, void *arg)
{
    PyTypeObject *type = Py_TYPE(op);
    Py_VISIT(PyTuple_GET_ITEM(op, 0));          // expect: unlisted-api
    if (Py_REFCNT(op))                          // expect: unlisted-api
        return Py_IS_TYPE(op, type);            // expect: unlisted-api
    if (PyType_GetFlags(type))                  // expect: unlisted-api
        return !PyType_GetSlot(type, Py_tp_base); // expect: unlisted-api
    if (Py_SIZE(op) || PyTuple_CheckExact(op) || PyType_HasFeature(type, 1) || strlen(type->tp_name))
        return PyObject_VisitManagedDict(op, visit, arg);
    if (PyType_GetModuleState_DuringGC(type) || PyObject_GetTypeData_DuringGC(op, type))
        return type->tp_base->tp_traverse(op, visit, arg);
    return 0;
}
PyTypeObject Type = {.tp_traverse = walk};
