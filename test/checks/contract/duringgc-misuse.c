// A variant is misused where code other than traversal can reach it.
// RUN: cp %s . && %expect -- %py315_flags
#include <Python.h>

static void *only_traversed(PyObject *m) { return PyModule_GetState_DuringGC(m); }
static void *deep(PyObject *m) { return PyModule_GetState_DuringGC(m); } // expect: duringgc-misuse
static void *shared(PyObject *m) { return deep(m); }
static void *by_flag(PyObject *m, int gc) { return gc ? PyModule_GetState_DuringGC(m) : PyModule_GetState(m); }
static inline void *unused_DuringGC(PyObject *m) { return PyModule_GetState_DuringGC(m); }
static void *in_table(PyObject *m) { return PyModule_GetState_DuringGC(m); }
static void *(*const getters[])(PyObject *) = {in_table};
static void *recursive(PyObject *m, int n) { return n ? recursive(m, n - 1) : PyModule_GetState_DuringGC(m); }

static int traverse(PyObject *m, visitproc visit, void *arg)
{
    PyObject **state = PyModule_GetState_DuringGC(m);
    if (only_traversed(m) && shared(m) && by_flag(m, 1) && getters[0](m) && recursive(m, 2))
        Py_VISIT(*state);
    return 0;
}

// It is registered in another build.
int spare_traverse(PyObject *m, visitproc visit, void *arg) { return PyModule_GetState_DuringGC(m) != NULL; }

static int count(PyObject *object, void *total) { return ++*(int *)total, 0; }
static PyObject *method(PyObject *m, PyObject *unused)
{
    int total = 0;
    traverse(m, count, &total);
    return PyBool_FromLong(shared(m) && by_flag(m, 0));
}

static int clear(PyObject *m)
{
    Py_CLEAR(*(PyObject **)PyModule_GetState_DuringGC(m)); // expect: duringgc-misuse
    return 0;
}

static PyMethodDef methods[] = {{"method", method, METH_NOARGS}, {0}};
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_methods = methods, .m_traverse = traverse, .m_clear = clear};

PyMODINIT_FUNC PyInit_m(void)
{
    PyObject *m = PyModule_Create(&definition);
    return PyModule_GetState_DuringGC(m) ? m : NULL; // expect: duringgc-misuse
}
