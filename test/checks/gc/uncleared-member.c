// RUN: cp %s %S/Inputs/members.h . && %expect --checks='-*,gc-uncleared-member' -- %py315_flags
// RUN: %expect --checks='-*,gc-uncleared-member' -- %sys_flags
// RUN: not %tt --checks='-*,gc-uncleared-member' -- %py315_flags | FileCheck %s
#include "members.h"

// CHECK: warning: 'm.Again' has no tp_clear, so a cycle through 'item' is never broken
// CHECK: note: 'item' can be given any object here, after the object is made
STRUCT(Again, PyObject *item);
static int again_init(Again *self, PyObject *args, PyObject *keywords)
{
    PyObject *item;
    if (!PyArg_ParseTuple(args, "O", &item))
        return -1;
    SET(self->item, item);
    return 0;
}
TRAVERSE(Again) { Py_VISIT(self->item); return 0; }
GC_TYPE(Again, .tp_init = (initproc)again_init); // expect: gc-uncleared-member

// CHECK: warning: the tp_clear of 'm.Half' does not clear 'right', which can close a cycle
STRUCT(Half, PyObject *left, *right, *list, *name, *dict);
PUT(Half)
{
    SET(self->left, item);
    SET(self->right, item);
    self->list = PyList_New(0);
    PyList_Append(self->list, item);
    if (PyUnicode_Check(item))
        SET(self->name, item);
    Py_RETURN_NONE;
}
TRAVERSE(Half) { Py_VISIT(self->left); Py_VISIT(self->right); Py_VISIT(self->list); Py_VISIT(self->name); Py_VISIT(self->dict); return 0; }
CLEAR(Half) { Py_CLEAR(self->left); return 0; } // expect: gc-uncleared-member
GC_TYPE(Half, CLEARED(Half), .tp_dictoffset = offsetof(Half, dict));

// It is set once, to an older object.
STRUCT(Frozen, PyObject *item);
static void fill(Frozen *self, PyObject *item) { Py_INCREF(item); self->item = item; }
static PyObject *frozen_new(PyTypeObject *type, PyObject *args, PyObject *keywords)
{
    Frozen *self = (Frozen *)type->tp_alloc(type, 0);
    if (self)
        fill(self, PyTuple_GET_ITEM(args, 0));
    return (PyObject *)self;
}
TRAVERSE(Frozen) { Py_VISIT(self->item); return 0; }
GC_TYPE(Frozen, .tp_new = frozen_new);

// CHECK: 'm.Parent' has no tp_clear, so a cycle through 'child' is
STRUCT(Parent, Frozen *child);
PUT(Parent) { if (!PyObject_TypeCheck(item, &Frozen_Type)) return NULL; SET(self->child, item); Py_RETURN_NONE; }
TRAVERSE(Parent) { Py_VISIT(self->child); return 0; }
GC_TYPE(Parent); // expect: gc-uncleared-member

STRUCT(Whole, PyObject *item);
PUT(Whole) { SET(self->item, item); Py_RETURN_NONE; }
TRAVERSE(Whole) { Py_VISIT(self->item); return 0; }
CLEAR(Whole) { SET(self->item, Py_None); return 0; }
GC_TYPE(Whole, CLEARED(Whole));

// A cycle through a private node passes through its tree, which cuts it.
STRUCT(Leaf, PyObject *item);
TRAVERSE(Leaf) { Py_VISIT(self->item); return 0; }
static void Leaf_dealloc(Leaf *self) { PyObject_GC_UnTrack(self); Py_XDECREF(self->item); PyObject_GC_Del(self); }
GC_TYPE(Leaf, .tp_dealloc = (destructor)Leaf_dealloc);
STRUCT(Tree, Leaf *root);
PUT(Tree) { SET(self->root->item, item); Py_RETURN_NONE; }
TRAVERSE(Tree) { Py_VISIT(self->root); return 0; }
CLEAR(Tree) { Py_CLEAR(self->root); return 0; }
GC_TYPE(Tree, CLEARED(Tree));

#if PY_VERSION_HEX >= 0x030D0000
static int dict_traverse(PyObject *self, visitproc visit, void *arg) { return PyObject_VisitManagedDict(self, visit, arg); }
static int dict_clear(PyObject *self) { PyObject_ClearManagedDict(self); return 0; }
static PyType_Slot dict_slots[] = {{Py_tp_traverse, dict_traverse}, {Py_tp_clear, dict_clear}, {0}};
PyType_Spec dict_spec = {"m.Dict", sizeof(PyObject), 0, GC | Py_TPFLAGS_MANAGED_DICT, dict_slots};
#endif
