#include <Python.h>

#define SETTER(name, type, member) \
    PyObject *name(type *self, PyObject *value) { Py_XSETREF(self->member, Py_NewRef(value)); Py_RETURN_NONE; } \
    static PyMethodDef name##_methods[] = {{#name, (PyCFunction)name, METH_O, NULL}, {NULL, NULL, 0, NULL}};

typedef struct {
    PyObject_HEAD
    PyObject **items;
    Py_ssize_t count;
} Stack;
SETTER(stack_put, Stack, items[0])

static int stack_traverse(Stack *self, visitproc visit, void *arg)
{
    for (Py_ssize_t i = 0; i < self->count; i++)
        Py_VISIT(self->items[i]);
    return 0;
}

// CHECK: [gc-uncleared-member]
// CHECK: no fix: the finding would remain
static int stack_clear(Stack *self)
{
    if (PY_MAJOR_VERSION >= 3)
        return 0;
    return 0;
}

static void stack_dealloc(Stack *self)
{
    PyObject_GC_UnTrack(self);
    for (Py_ssize_t i = 0; i < self->count; i++)
        Py_XDECREF(self->items[i]);
    Py_TYPE(self)->tp_free(self);
}

PyTypeObject StackType = {
    .tp_name = "m.Stack", .tp_basicsize = sizeof(Stack), .tp_flags = Py_TPFLAGS_HAVE_GC, .tp_methods = stack_put_methods,
    .tp_traverse = (traverseproc)stack_traverse, .tp_clear = (inquiry)stack_clear,
    .tp_dealloc = (destructor)stack_dealloc, .tp_new = PyType_GenericNew};

typedef struct {
    PyObject_HEAD
    PyObject *stack;
} Entry;
SETTER(entry_put, Entry, stack)

static int entry_traverse(Entry *self, visitproc visit, void *arg)
{
    Py_VISIT(self->stack);
    return 0;
}

static void entry_dealloc(Entry *self)
{
    PyObject_GC_UnTrack(self);
    if (self->stack)
        ((Stack *)self->stack)->count--;
    Py_XDECREF(self->stack);
    Py_TYPE(self)->tp_free(self);
}

// CHECK: [gc-uncleared-member]
// CHECK: no fix: the deallocator still needs 'stack' here
PyTypeObject EntryType = {
    .tp_name = "m.Entry", .tp_basicsize = sizeof(Entry), .tp_flags = Py_TPFLAGS_HAVE_GC, .tp_methods = entry_put_methods,
    .tp_traverse = (traverseproc)entry_traverse, .tp_dealloc = (destructor)entry_dealloc, .tp_new = PyType_GenericNew};
