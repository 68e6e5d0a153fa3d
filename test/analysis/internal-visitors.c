// Python's private functions that take a `visitproc` are made for traversal; its other private functions are not.
// RUN: cp %s . && %expect -- %py315_flags
#define Py_BUILD_CORE
#include <Python.h>
#include <internal/pycore_gc.h>

static _PyInterpreterFrame *frame;

static int walk(PyObject *op, visitproc visit, void *arg)
{
    _PyGC_ClearAllFreeLists(NULL); // expect: unlisted-api
    return _PyGC_VisitFrameStack(frame, visit, arg);
}

PyTypeObject Type = {PyVarObject_HEAD_INIT(NULL, 0) .tp_traverse = walk};
