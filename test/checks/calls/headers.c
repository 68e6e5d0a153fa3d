// The verdicts are the same under every Python's headers, whatever the macros expand to. // roots: 2
// RUN: cp %s . && %expect_calls -- %sys_flags
// RUN: %expect_calls -- %sys_flags -DPy_LIMITED_API=0x030A0000
// RUN: %expect_calls -- %py314t_flags
// RUN: %expect_calls -- %py315_flags
// RUN: %expect_calls -- %py315_flags -DPy_LIMITED_API=0x030F0000
// RUN: %expect_calls -- %py315_flags -DPy_DEBUG
#include <Python.h>
#include <pthread.h>

static pthread_mutex_t mutex;
static PyThread_type_lock lock;
void elsewhere(void);

static int safe(PyObject *op, visitproc visit, void *arg)
{
    Py_VISIT(Py_TYPE(op));
    if (PyObject_TypeCheck(op, &PyList_Type) || PyType_IsSubtype(Py_TYPE(op), &PyList_Type) || PyLong_Check(op) ||
        PyUnicode_CheckExact(op) || PyType_Check(op) || PyType_HasFeature(Py_TYPE(op), Py_TPFLAGS_HEAPTYPE))
        return Py_SIZE(op) > 0;
    if (op == Py_None || op == Py_True || op == Py_NotImplemented || Py_IsNone(op) || Py_IS_TYPE(op, &PyList_Type))
        return Py_REFCNT(op) > 1;
    if (pthread_mutex_trylock(&mutex) == 0)
        pthread_mutex_unlock(&mutex);
    if (PyThread_acquire_lock(lock, NOWAIT_LOCK))
        PyThread_release_lock(lock);
    return __builtin_popcount(1) + (__atomic_load_n(&op->ob_type, __ATOMIC_RELAXED) == NULL);
}

static int unsafe(PyObject *op, visitproc visit, void *arg)
{
    Py_XINCREF(op);                          // expect: refcount
    Py_XDECREF(op);                          // expect: refcount
    Py_NewRef(op);                           // expect: refcount
    PyTuple_New(1);                          // expect: allocation
    PyObject_GC_UnTrack(op);                 // expect: allocation
    PyMem_Malloc(1);                         // expect: allocation
    PyErr_Format(PyExc_TypeError, "no");     // expect: exception
    PyErr_WarnEx(NULL, "no", 1);             // expect: exception
    PyObject_GetAttrString(op, "x");         // expect: python-call
    PyObject_CallFunction(op, "i", 1);       // expect: python-call
    PyObject_Hash(op);                       // expect: python-call
    PyImport_ImportModule("x");              // expect: python-call
    PyGILState_Ensure();                     // expect: lock
    pthread_mutex_lock(&mutex);              // expect: lock
    PyThread_acquire_lock(lock, WAIT_LOCK);  // expect: lock
    PyModule_GetState(op);                   // expect: prefer-duringgc
    PyType_GetModuleState(Py_TYPE(op));      // expect: prefer-duringgc
    PyCapsule_GetPointer(op, "x");           // expect: unlisted-api
    elsewhere();                             // expect: unresolved-call
    return 0;
}
PyType_Slot slots[] = {{Py_tp_traverse, safe}, {Py_tp_traverse, unsafe}};
