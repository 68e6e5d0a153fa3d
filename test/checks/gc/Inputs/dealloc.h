/* The boilerplate of the tests of deallocators. Each test names a deallocator, and gets a type with it. */
#include <Python.h>
#include <stddef.h>
#include <structmember.h>

typedef struct {
    PyObject_HEAD
    PyObject *item, *name, *weak;
    int flag;
} Box;

#define BOX(op) ((Box *)(op))
#define GC Py_TPFLAGS_HAVE_GC

PyObject *box_put(PyObject *self, PyObject *item)
{
    Py_INCREF(item);
    Py_XSETREF(BOX(self)->item, item);
    Py_XSETREF(BOX(self)->name, PyUnicode_FromString("name"));
    Py_RETURN_NONE;
}

static PyMethodDef box_methods[] = {{"put", box_put, METH_O, NULL}, {NULL, NULL, 0, NULL}};

static int box_traverse(PyObject *self, visitproc visit, void *arg)
{
    Py_VISIT(BOX(self)->item);
    return 0;
}

static int box_clear(PyObject *self)
{
    Py_CLEAR(BOX(self)->item);
    Py_CLEAR(BOX(self)->name);
    return 0;
}

#define STATIC_TYPE(dealloc, flags, ...)                                                                     \
    PyTypeObject dealloc##_type = {PyVarObject_HEAD_INIT(NULL, 0).tp_name = #dealloc,                        \
                                   .tp_basicsize = sizeof(Box),                                              \
                                   .tp_flags = flags,                                                        \
                                   .tp_new = PyType_GenericNew,                                              \
                                   .tp_methods = box_methods,                                                \
                                   .tp_traverse = box_traverse,                                              \
                                   .tp_dealloc = dealloc,                                                    \
                                   __VA_ARGS__}

#define HEAP_TYPE(dealloc, flags, ...)                                                                       \
    static PyType_Slot dealloc##_slots[] = {                                                                 \
        {Py_tp_dealloc, dealloc}, {Py_tp_methods, box_methods}, __VA_ARGS__{0, NULL}};                       \
    PyType_Spec dealloc##_spec = {#dealloc, sizeof(Box), 0, flags, dealloc##_slots}
