// The allocator and the free must fit the type's flag, and that of its subclasses.
// RUN: cp %s . && %expect --checks=-*,gc-allocator-mismatch -- %py315_flags && %expect --checks=-*,gc-allocator-mismatch -- %sys_flags
#include <Python.h>

static int traverse(PyObject *op, visitproc visit, void *arg) { return 0; }
typedef struct { PyObject_HEAD int number; } Box;
#define TYPE(name, ...) PyTypeObject name##_type = {PyVarObject_HEAD_INIT(NULL, 0) #name, sizeof(Box), __VA_ARGS__}
#define GC .tp_traverse = traverse, .tp_flags = Py_TPFLAGS_HAVE_GC
#define OPEN .tp_flags = Py_TPFLAGS_BASETYPE
#define DEALLOC(name, ...) static void name(PyObject *op); TYPE(name, .tp_dealloc = name, .tp_new = PyType_GenericNew, __VA_ARGS__); static void name(PyObject *op)
#define NEW(name, ...) static PyObject *name(PyTypeObject *type, PyObject *a, PyObject *k); TYPE(name, .tp_new = name, __VA_ARGS__); static PyObject *name(PyTypeObject *type, PyObject *a, PyObject *k)
TYPE(gc, GC);
TYPE(plain);
TYPE(derived, .tp_base = &gc_type);

Box *plain_for_gc(void) { return PyObject_New(Box, &gc_type); } // expect: gc-allocator-mismatch
Box *plain_for_derived(void) { return PyObject_New(Box, &derived_type); } // expect: gc-allocator-mismatch
Box *plain_for_plain(void) { return PyObject_New(Box, &plain_type); }
Box *gc_for_plain(void) { return PyObject_GC_New(Box, &plain_type); } // expect: gc-allocator-mismatch
Box *gc_for_gc(void) { return PyObject_GC_New(Box, &gc_type); }
PyObject *raw_for_gc(void) { return PyObject_Init(PyObject_Malloc(sizeof(Box)), &gc_type); } // expect: gc-allocator-mismatch
PyObject *raw_for_plain(void) { return PyObject_Init(PyObject_Malloc(sizeof(Box)), &plain_type); }
PyObject *reused(PyObject *spare) { return PyObject_Init(spare, &gc_type); }
static Box *make(PyTypeObject *type) { return PyType_IS_GC(type) ? PyObject_GC_New(Box, type) : PyObject_New(Box, type); }
Box *by_flag(void) { return make(&gc_type); }
void undone(void) { Box *box = PyObject_GC_New(Box, &gc_type); if (box) PyObject_Free(box); } // expect: gc-allocator-mismatch
void undone_well(void) { Box *box = PyObject_GC_New(Box, &gc_type); if (box) PyObject_GC_Del(box); }
void tracks_plain(void) { PyObject_GC_Track(PyType_GenericAlloc(&plain_type, 0)); } // expect: gc-allocator-mismatch

NEW(fixed, OPEN) { return PyObject_New(PyObject, type); } // expect: gc-allocator-mismatch
NEW(unzeroed, GC | Py_TPFLAGS_BASETYPE) { return PyObject_GC_New(PyObject, type); } // expect: gc-allocator-mismatch
static PyObject *spare;
NEW(pooled, OPEN) { return spare ? PyObject_Init(spare, type) : type->tp_alloc(type, 0); } // expect: gc-allocator-mismatch
NEW(pooled_exact, OPEN) { return spare && type == &pooled_exact_type ? PyObject_Init(spare, type) : type->tp_alloc(type, 0); }
NEW(final) { return PyObject_New(PyObject, type); }
NEW(exact, OPEN) { return type == &exact_type ? PyObject_New(PyObject, type) : type->tp_alloc(type, 0); }
NEW(ignores, OPEN) { return PyObject_New(PyObject, &ignores_type); }

DEALLOC(frees_plainly, GC) { PyObject_Del(op); } // expect: gc-allocator-mismatch
DEALLOC(frees_gc, GC | Py_TPFLAGS_BASETYPE) { PyObject_GC_Del(op); }
DEALLOC(frees_as_gc) { PyObject_GC_Del(op); } // expect: gc-allocator-mismatch
DEALLOC(frees_final) { PyObject_Free(op); }
DEALLOC(frees_subclass, OPEN) { PyObject_Free(op); } // expect: gc-allocator-mismatch
DEALLOC(frees_exact, OPEN) { if (Py_IS_TYPE(op, &frees_exact_type)) PyObject_Free(op); else Py_TYPE(op)->tp_free(op); }
DEALLOC(untracks) { PyObject_GC_UnTrack(op); Py_TYPE(op)->tp_free(op); } // expect: gc-allocator-mismatch
DEALLOC(untracks_if_gc, OPEN) { if (PyType_IS_GC(Py_TYPE(op))) PyObject_GC_UnTrack(op); Py_TYPE(op)->tp_free(op); }
DEALLOC(wrong_slot, GC, .tp_free = PyObject_Free) { Py_TYPE(op)->tp_free(op); } // expect: gc-allocator-mismatch
DEALLOC(right_slot, OPEN, .tp_free = PyObject_Free) { Py_TYPE(op)->tp_free(op); }
DEALLOC(base) { PyObject_Free(op); } // expect: gc-allocator-mismatch
TYPE(gc_over_base, GC, .tp_base = &base_type);
