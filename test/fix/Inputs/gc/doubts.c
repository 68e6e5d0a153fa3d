#include <Python.h>

#define SETTER(name, type, member) \
    PyObject *name(type *self, PyObject *value) { Py_XSETREF(self->member, Py_NewRef(value)); Py_RETURN_NONE; } \
    static PyMethodDef name##_methods[] = {{#name, (PyCFunction)name, METH_O, NULL}, {NULL, NULL, 0, NULL}};
#define TYPE(name, ...) \
    PyTypeObject name##Type = {PyVarObject_HEAD_INIT(NULL, 0) .tp_name = #name, .tp_basicsize = sizeof(name), __VA_ARGS__}

typedef struct {
    PyObject_HEAD
    PyObject *item;
} Maybe;
SETTER(maybe_put, Maybe, item)

static int maybe_traverse(PyObject *op, visitproc visit, void *arg) { Py_VISIT(((Maybe *)op)->item); return 0; }
static int maybe_clear(PyObject *op) { Py_CLEAR(((Maybe *)op)->item); return 0; }

// CHECK: [gc-late-untrack]
// CHECK: the fix is unsafe: other builds may define the type in another way
static void maybe_dealloc(PyObject *op)
{
    Py_CLEAR(((Maybe *)op)->item);
    Py_TYPE(op)->tp_free(op);
}

#ifndef WITHOUT_GC
#define MAYBE_GC Py_TPFLAGS_HAVE_GC
#else
#define MAYBE_GC 0
#endif
TYPE(Maybe, .tp_flags = Py_TPFLAGS_DEFAULT | MAYBE_GC, .tp_traverse = maybe_traverse, .tp_clear = maybe_clear,
     .tp_dealloc = maybe_dealloc, .tp_methods = maybe_put_methods, .tp_new = PyType_GenericNew);

typedef struct {
    PyObject_HEAD
    PyObject *item;
} Rare;
SETTER(rare_put, Rare, item)

static void rare_dealloc(PyObject *op)
{
    Py_CLEAR(((Rare *)op)->item);
    Py_TYPE(op)->tp_free(op);
}

// CHECK: [gc-no-support]
// CHECK: no fix: this allocation is not a part of the build that was checked
PyTypeObject RareType = {
    PyVarObject_HEAD_INIT(NULL, 0)
    .tp_name = "Rare",
    .tp_basicsize = sizeof(Rare),
    .tp_dealloc = rare_dealloc,
    .tp_methods = rare_put_methods,
    .tp_new = PyType_GenericNew,
};

#ifdef WITH_SHORTCUT
Rare *make_rare(void) { return PyObject_New(Rare, &RareType); }
#endif

struct link {
    struct link *next;
    PyObject *item;
};
typedef struct {
    PyObject_HEAD
    struct link *head;
} Chain;
SETTER(chain_put, Chain, head->item)

// CHECK: [gc-unvisited-member]
// CHECK: no fix: 'head->item' lies in a list or a tree
static int chain_traverse(PyObject *op, visitproc visit, void *arg)
{
    return 0;
}

static void chain_dealloc(PyObject *op)
{
    PyObject_GC_UnTrack(op);
    for (struct link *link = ((Chain *)op)->head; link; link = link->next)
        Py_XDECREF(link->item);
    Py_TYPE(op)->tp_free(op);
}

TYPE(Chain, .tp_flags = Py_TPFLAGS_HAVE_GC, .tp_traverse = chain_traverse, .tp_dealloc = chain_dealloc,
     .tp_methods = chain_put_methods, .tp_new = PyType_GenericNew);

typedef struct {
    PyObject *hook;
} State;

static PyObject *set_hook(PyObject *module, PyObject *hook)
{
    Py_XSETREF(((State *)PyModule_GetState(module))->hook, Py_NewRef(hook));
    Py_RETURN_NONE;
}
static PyMethodDef functions[] = {{"set_hook", set_hook, METH_O, NULL}, {NULL, NULL, 0, NULL}};

// CHECK: [gc-no-support]
// CHECK: no fix: the definition differs between builds here
PyModuleDef module = {
    PyModuleDef_HEAD_INIT,
    .m_name = "m",
#if PY_VERSION_HEX >= 0x030D0000
    .m_size = sizeof(State),
#else
    .m_size = -1,
#endif
    .m_methods = functions,
};
