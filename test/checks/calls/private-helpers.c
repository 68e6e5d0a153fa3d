// CPython's private visiting helpers, which greenlet calls, are tolerated. // roots: 1
// RUN: cp %s . && %expect_calls -- %py315_flags
#define Py_BUILD_CORE_MODULE
#include <Python.h>
#include <internal/pycore_gc.h>

static int walk(PyObject *op, visitproc visit, void *arg)
{
    _PyGC_GetObjects(NULL, 0); // expect: unlisted-api
    return _PyGC_VisitFrameStack((struct _PyInterpreterFrame *)op, visit, arg);
}
PyTypeObject Type = {.tp_traverse = walk};
