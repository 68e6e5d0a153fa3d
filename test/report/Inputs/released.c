#include <Python.h>
#include <stddef.h>
typedef struct { PyObject_HEAD PyObject *item, *extra, *weak; } Box;
static int helper(Box *self, visitproc visit, void *arg) { Py_INCREF(self->item); Py_VISIT(self->item); return 0; }
static int traverse(PyObject *op, visitproc visit, void *arg)
{
    Box *self = (Box *)op;
    helper(self, visit, arg);
    Py_VISIT(self->item);
    Py_VISIT(self->weak);
    return *(int *)PyType_GetModuleState(Py_TYPE(op)) ? PyErr_BadArgument() : 0;
}
static int clear(PyObject *op) { Py_CLEAR(((Box *)op)->extra); return 0; }
static PyMemberDef members[] = {{"__weaklistoffset__", Py_T_PYSSIZET, offsetof(Box, weak), Py_READONLY}, {NULL}};
static PyType_Slot slots[] = {{Py_tp_traverse, traverse}, {Py_tp_clear, clear}, {Py_tp_members, members}, {0, NULL}};
PyType_Spec spec = {"m.Box", sizeof(Box), 0, Py_TPFLAGS_HAVE_GC, slots};
