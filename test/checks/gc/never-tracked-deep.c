// A helper that lies too deep to be read can track an object only if some function tracks what it is given.
// RUN: cp %s . && not %tt --checks=-*,gc-never-tracked -- %sys_flags | FileCheck %s
// RUN: not %tt --checks=-*,gc-never-tracked -- %sys_flags -DGIVEN=Other | FileCheck %s
// RUN: %tt --checks=-*,gc-never-tracked -- %sys_flags -DGIVEN=Box
// RUN: %tt --checks=-*,gc-never-tracked -- %sys_flags -DGIVEN=PyObject
// CHECK: a new 'Box' is handed out untracked
#include <Python.h>

#define CLASS(T) \
    typedef struct { PyObject_HEAD PyObject *item; } T; \
    static int T##_traverse(PyObject *op, visitproc visit, void *arg) { Py_VISIT(((T *)op)->item); return 0; } \
    PyTypeObject T##_type = {PyVarObject_HEAD_INIT(NULL, 0) #T, sizeof(T), .tp_flags = Py_TPFLAGS_HAVE_GC, .tp_traverse = T##_traverse}
CLASS(Box);
CLASS(Other);

#ifdef GIVEN
static void last(void *object) { GIVEN *given = object; PyObject_GC_Track(given); }
#else
static void last(void *object) {}
#endif
static void fourth(void *object) { last(object); }
static void third(void *object) { fourth(object); }
static void second(void *object) { third(object); }
static void first(void *object) { second(object); }

static PyObject *make(PyObject *module, PyObject *item)
{
    Box *self = PyObject_GC_New(Box, &Box_type);
    if (!self)
        return NULL;
    self->item = Py_NewRef(item);
    first(self);
    return (PyObject *)self;
}
PyCFunction method = make;
