/* Short ways to write a type with a struct of its own. */
#include <Python.h>
#include <stddef.h>
#include <structmember.h>

#define GC Py_TPFLAGS_HAVE_GC
#define STRUCT(T, ...) typedef struct { PyObject_HEAD __VA_ARGS__; } T
#define TRAVERSE(T) static int T##_traverse(T *self, visitproc visit, void *arg)
#define CLEAR(T) static int T##_clear(T *self)
#define PUT(T) static PyObject *T##_put(T *self, PyObject *item); \
    static PyMethodDef T##_methods[] = {{"put", (PyCFunction)T##_put, METH_O}, {NULL}}; \
    static PyObject *T##_put(T *self, PyObject *item)
#define SET(place, value) do { PyObject *old = (PyObject *)(place); Py_INCREF(value); (place) = (void *)(value); Py_XDECREF(old); } while (0)
#define TYPE(T, ...) static PyTypeObject T##_Type = {PyVarObject_HEAD_INIT(NULL, 0) "m." #T, sizeof(T), __VA_ARGS__}
#define GC_TYPE(T, ...) TYPE(T, .tp_flags = GC, .tp_traverse = (traverseproc)T##_traverse, __VA_ARGS__)
#define CLEARED(T) .tp_clear = (inquiry)T##_clear
