// Only what the object owns may be visited.
// RUN: cp %s . && %expect --checks='-*,gc-unowned-visit' -- %py315_flags
#include <Python.h>
#include <stddef.h>

typedef struct { PyObject_HEAD PyObject *item, *last, *dict; } Box;
typedef struct { PyObject_HEAD Box *box; } View;
#define S ((Box *)op)
#define TRAVERSE(name) static int name(PyObject *op, visitproc visit, void *arg)
#define TYPE(name, Struct, flags, ...) PyTypeObject name##_type = {PyVarObject_HEAD_INIT(NULL, 0).tp_name = #name, \
    .tp_basicsize = sizeof(Struct), .tp_flags = Py_TPFLAGS_HAVE_GC | flags, .tp_traverse = name, __VA_ARGS__}

static PyObject *put(PyObject *op, PyObject *item) { Py_XSETREF(S->item, Py_NewRef(item)); S->last = item; Py_RETURN_NONE; }
static PyMethodDef methods[] = {{"put", put, METH_O}, {0}};
static void dealloc(PyObject *op) { Py_XDECREF(S->item); PyObject_GC_Del(op); }
static int see(PyObject *o, visitproc visit, void *arg) { Py_VISIT(o); return 0; }
TRAVERSE(owned) { return see(S->item, visit, arg); }
TYPE(owned, Box, 0, .tp_methods = methods, .tp_dealloc = dealloc);
TRAVERSE(borrowed) { return see(S->last, visit, arg); } // expect: gc-unowned-visit
TYPE(borrowed, Box, 0, .tp_methods = methods, .tp_dealloc = dealloc);

static PyObject *registry;
TRAVERSE(global) { Py_VISIT(registry); return 0; } // expect: gc-unowned-visit
TYPE(global, Box, 0);
TRAVERSE(of_module) { Py_VISIT(registry); return 0; }
PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_size = -1, .m_traverse = of_module};

TRAVERSE(through) { if (((View *)op)->box) Py_VISIT(((View *)op)->box->item); return 0; } // expect: gc-unowned-visit
TYPE(through, View, 0);
TRAVERSE(direct) { Py_VISIT(((View *)op)->box); return 0; }
TYPE(direct, View, 0);

TRAVERSE(open_static) { if (Py_TYPE(op)->tp_flags & Py_TPFLAGS_HEAPTYPE) Py_VISIT(Py_TYPE(op)); return 0; } // expect: gc-unowned-visit
TYPE(open_static, Box, Py_TPFLAGS_BASETYPE);
TRAVERSE(final_static) { Py_VISIT(Py_TYPE(op)); return 0; }
TYPE(final_static, Box, 0);

TRAVERSE(managed) { return PyObject_VisitManagedDict(op, visit, arg); } // expect: gc-unowned-visit
TYPE(managed, Box, Py_TPFLAGS_BASETYPE);
TRAVERSE(own_managed) { Py_VISIT(Py_TYPE(op)); return PyObject_VisitManagedDict(op, visit, arg); }
PyType_Spec spec = {"Managed", sizeof(Box), 0, Py_TPFLAGS_HAVE_GC | Py_TPFLAGS_BASETYPE | Py_TPFLAGS_MANAGED_DICT,
                    (PyType_Slot[]){{Py_tp_traverse, own_managed}, {0}}};
#define DICT (*(PyObject **)((char *)op + Py_TYPE(op)->tp_dictoffset))
TRAVERSE(by_offset) { if (Py_TYPE(op)->tp_dictoffset) Py_VISIT(DICT); return 0; } // expect: gc-unowned-visit
TYPE(by_offset, Box, Py_TPFLAGS_BASETYPE);
TRAVERSE(own_offset) { Py_VISIT(DICT); return 0; }
TYPE(own_offset, Box, Py_TPFLAGS_BASETYPE, .tp_dictoffset = offsetof(Box, dict));

// A copy of a struct takes no reference, unless one is taken for it.
typedef struct { PyObject *key; } Row;
typedef struct { PyObject_HEAD Row recent, kept; } Rows;
PyObject *copy_rows(Rows *self, Rows *other) { self->recent = other->kept; Py_RETURN_NONE; }
void forget_row(Rows *self) { self->recent = (Row){NULL}; }
PyObject *keep_row(Rows *self, Row *row) { self->kept = *row; Py_INCREF(self->kept.key); Py_RETURN_NONE; }
TRAVERSE(copied) { Py_VISIT(((Rows *)op)->recent.key); return 0; } // expect: gc-unowned-visit
TYPE(copied, Rows, 0);
TRAVERSE(copied_and_owned) { Py_VISIT(((Rows *)op)->kept.key); return 0; }
TYPE(copied_and_owned, Rows, 0);

// A global that tp_clear takes away belongs to the only instance.
static PyObject *registry;
TRAVERSE(singleton) { Py_VISIT(registry); return 0; }
static int drop_registry(PyObject *op) { registry = NULL; return 0; }
TYPE(singleton, Box, 0, .tp_clear = drop_registry);

// A draft that is its original has no reference of its own.
typedef struct { PyObject_HEAD PyObject *original, *draft; } Editor;
#define E ((Editor *)op)
static void end_shared(PyObject *op) { if (E->draft != E->original) Py_DECREF(E->draft); Py_DECREF(E->original); PyObject_GC_Del(op); }
static void end_each(PyObject *op) { if (E->draft != E->original) puts("changed"); Py_DECREF(E->draft); Py_DECREF(E->original); PyObject_GC_Del(op); }
TRAVERSE(both) { Py_VISIT(E->original); Py_VISIT(E->draft); return 0; } // expect: gc-unowned-visit
TYPE(both, Editor, 0, .tp_dealloc = end_shared);
TRAVERSE(if_distinct) { Py_VISIT(E->original); if (E->original != E->draft) Py_VISIT(E->draft); return 0; }
TYPE(if_distinct, Editor, 0, .tp_dealloc = end_shared);
TRAVERSE(each) { Py_VISIT(E->original); Py_VISIT(E->draft); return 0; }
TYPE(each, Editor, 0, .tp_dealloc = end_each);
