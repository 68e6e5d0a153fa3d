// A subtype's traverse, clear and dealloc must do their base's work, and must find that base by name.
// RUN: cp %s . && %expect --checks=-*,gc-base-chain -- %py315_flags && %expect --checks=-*,gc-base-chain -- %sys_flags
// RUN: not %tt --checks=-*,gc-base-chain --diff --unsafe-fixes -- %sys_flags | FileCheck %s
// CHECK: +static void meta_untracked{{.*}} PyObject_GC_UnTrack(op); PyObject_GC_Track(op); PyType_Type.tp_dealloc(op);
#include <Python.h>
#include <stddef.h>
#include <structmember.h>

typedef struct { PyObject_HEAD PyObject *item; } Base;
typedef struct { Base base; PyObject *own; } Sub;
#define TYPE(name, T, ...) PyTypeObject name##_type = {PyVarObject_HEAD_INIT(NULL, 0) #name, sizeof(T), .tp_new = PyType_GenericNew, __VA_ARGS__}
#define GC .tp_flags = Py_TPFLAGS_HAVE_GC | Py_TPFLAGS_BASETYPE
#define FINAL .tp_flags = Py_TPFLAGS_HAVE_GC
#define ITEM (((Base *)op)->item)
#define OWN (((Sub *)op)->own)
static int traverse(PyObject *op, visitproc visit, void *arg) { Py_VISIT(ITEM); return 0; }
static int clear(PyObject *op) { Py_CLEAR(ITEM); return 0; }
static void dealloc(PyObject *op) { PyObject_GC_UnTrack(op); clear(op); Py_TYPE(op)->tp_free(op); }
static PyMemberDef members[] = {{"item", T_OBJECT, offsetof(Base, item)}, {0}};
TYPE(base, Base, GC, .tp_traverse = traverse, .tp_clear = clear, .tp_dealloc = dealloc, .tp_members = members);

#define SUB(name, ...) TYPE(name, Sub, .tp_base = &base_type, __VA_ARGS__)
#define TRAVERSE(name, flags) static int name(PyObject *op, visitproc visit, void *arg); SUB(name, flags, .tp_traverse = name, .tp_clear = clear); static int name(PyObject *op, visitproc visit, void *arg)
#define CLEAR(name) static int name(PyObject *op); SUB(name, GC, .tp_traverse = traverse, .tp_clear = name); static int name(PyObject *op)
#define DEALLOC(name) static void name(PyObject *op); SUB(name, .tp_dealloc = name); static void name(PyObject *op)
int elsewhere(PyObject *op, visitproc visit, void *arg);

TRAVERSE(alone, GC) { Py_VISIT(OWN); return 0; } // expect: gc-base-chain
TRAVERSE(direct, GC) { Py_VISIT(OWN); return traverse(op, visit, arg); }
TRAVERSE(by_slot, GC) { return base_type.tp_traverse(op, visit, arg); }
TRAVERSE(by_hand, GC) { Py_VISIT(ITEM); return 0; }
TRAVERSE(opaque, GC) { return elsewhere(op, visit, arg); }
TRAVERSE(recursive, GC) { return Py_TYPE(op)->tp_base->tp_traverse(op, visit, arg); } // expect: gc-base-chain
TRAVERSE(final, FINAL) { return Py_TYPE(op)->tp_base->tp_traverse(op, visit, arg); }
TRAVERSE(skips, GC)
{
    PyTypeObject *type = Py_TYPE(op);
    while (type->tp_traverse != skips)
        type = type->tp_base;
    return type->tp_base->tp_traverse(op, visit, arg);
}
CLEAR(clears_alone) { Py_CLEAR(OWN); return 0; } // expect: gc-base-chain
CLEAR(clears_both) { Py_CLEAR(OWN); return clear(op); }
SUB(no_clear, GC, .tp_traverse = traverse); // expect: gc-base-chain
SUB(inherits_all);
DEALLOC(frees_alone) { PyObject_GC_UnTrack(op); Py_CLEAR(OWN); Py_TYPE(op)->tp_free(op); } // expect: gc-base-chain
DEALLOC(frees_by_base) { PyObject_GC_UnTrack(op); Py_CLEAR(OWN); base_type.tp_dealloc(op); }
DEALLOC(frees_by_clear) { PyObject_GC_UnTrack(op); clear(op); Py_TYPE(op)->tp_free(op); }

typedef struct { PyListObject list; PyObject *own; } List;
#define LIST(name, ...) TYPE(name, List, GC, .tp_base = &PyList_Type, __VA_ARGS__)
static int list_alone(PyObject *op, visitproc visit, void *arg) { Py_VISIT(((List *)op)->own); return 0; } // expect: gc-base-chain
static int list_traverse(PyObject *op, visitproc visit, void *arg) { return PyList_Type.tp_traverse(op, visit, arg); }
static int list_clear(PyObject *op) { return PyList_Type.tp_clear(op); }
static void list_leaks(PyObject *op) { Py_TYPE(op)->tp_free(op); } // expect: gc-base-chain
static void list_dealloc(PyObject *op) { PyList_Type.tp_dealloc(op); }
LIST(bad_list, .tp_traverse = list_alone, .tp_clear = list_clear, .tp_dealloc = list_leaks);
LIST(good_list, .tp_traverse = list_traverse, .tp_clear = list_clear, .tp_dealloc = list_dealloc);
LIST(uncleared_list, .tp_traverse = list_traverse); // expect: gc-base-chain
static int tuple_traverse(PyObject *op, visitproc visit, void *arg) { return PyTuple_Type.tp_traverse(op, visit, arg); }
TYPE(tuple, PyTupleObject, GC, .tp_base = &PyTuple_Type, .tp_traverse = tuple_traverse);

static PyObject *plain_type;
static void over_default(PyObject *op) { ((PyTypeObject *)plain_type)->tp_dealloc(op); } // expect: gc-base-chain
static PyType_Slot none[] = {{0, NULL}};
static PyType_Slot over_slots[] = {{Py_tp_dealloc, over_default}, {0}};
static PyType_Spec plain_spec = {"plain", 0, 0, Py_TPFLAGS_BASETYPE, none};
static PyType_Spec over_spec = {"over", 0, 0, 0, over_slots};
static PyType_Spec heap_list = {"heap_list", 0, 0, 0, none}; // expect: gc-base-chain
static PyType_Spec heap_int = {"heap_int", 0, 0, 0, none};
int make(void)
{
    plain_type = PyType_FromSpec(&plain_spec);
    return PyType_FromSpecWithBases(&over_spec, plain_type) && PyType_FromSpecWithBases(&heap_list, (PyObject *)&PyList_Type) &&
           PyType_FromSpecWithBases(&heap_int, (PyObject *)&PyLong_Type);
}

// The end of the chain is the free.
static Base *spare;
void recycle(PyObject *op);
#define PLAIN(name) static void name(PyObject *op); TYPE(name, Base, .tp_dealloc = name); static void name(PyObject *op)
PLAIN(never_freed) { Py_XDECREF(ITEM); } // expect: gc-base-chain
PLAIN(freed) { Py_XDECREF(ITEM); PyObject_Free(op); }
PLAIN(freed_raw) { Py_XDECREF(ITEM); free(op); }
PLAIN(freed_with_prefix) { Py_XDECREF(ITEM); PyMem_Free((char *)op - 16); }
PLAIN(kept) { Py_XDECREF(ITEM); spare = (Base *)op; }
PLAIN(handed_on) { Py_XDECREF(ITEM); recycle(op); }
PLAIN(immortal) { Py_FatalError("deallocating a singleton"); }
PLAIN(constant) {}

// Unlike that of `list`, the deallocator of `type` does not ask whether the object is tracked.
static void meta_untracked(PyObject *op) { PyObject_GC_UnTrack(op); PyType_Type.tp_dealloc(op); } // expect: gc-base-chain
static void meta_tracked(PyObject *op) { PyObject_GC_UnTrack(op); PyObject_GC_Track(op); PyType_Type.tp_dealloc(op); }
static void list_untracked(PyObject *op) { PyObject_GC_UnTrack(op); PyList_Type.tp_dealloc(op); }
TYPE(bad_meta, PyHeapTypeObject, .tp_base = &PyType_Type, .tp_dealloc = meta_untracked);
TYPE(good_meta, PyHeapTypeObject, .tp_base = &PyType_Type, .tp_dealloc = meta_tracked);
TYPE(untracked_list, PyListObject, .tp_base = &PyList_Type, .tp_dealloc = list_untracked);
