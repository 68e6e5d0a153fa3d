// Which roots owe a visit of the type, and all the ways to make it.
// RUN: cp %s . && %expect -- %py315_flags && %expect -- %py314t_flags
#include <Python.h>

typedef struct {
    PyObject_HEAD
    PyObject *item;
    PyTypeObject *other_type;
    traverseproc inherited;
} Box;

#define HEAP(name) PyType_Slot name##_slots[] = {{Py_tp_traverse, name}, {0}}
#define STATIC(name) PyTypeObject name##_type = {PyVarObject_HEAD_INIT(NULL, 0).tp_traverse = name}
#define ROOT(name) static int name(PyObject *op, visitproc visit, void *arg)
#define SELF ((Box *)op)

ROOT(plain) { Py_VISIT(SELF->item); return 0; } // expect: missing-type-visit
HEAP(plain);
ROOT(in_static) { Py_VISIT(SELF->item); return 0; }
STATIC(in_static);
ROOT(in_both) { return 0; } // expect: missing-type-visit
HEAP(in_both);
STATIC(in_both);

ROOT(member_type) { Py_VISIT(SELF->other_type); Py_VISIT(Py_TYPE(SELF->item)); return 0; } // expect: missing-type-visit
HEAP(member_type);
ROOT(only_reads) { return Py_TYPE(op)->tp_itemsize ? visit(SELF->item, arg) : 0; } // expect: missing-type-visit
HEAP(only_reads);
ROOT(through_field) { Py_VISIT(SELF->ob_base.ob_type); return 0; }
HEAP(through_field);

ROOT(versioned)
{
#if PY_VERSION_HEX >= 0x03090000
    Py_VISIT(Py_TYPE(op));
#endif
    return 0;
}
HEAP(versioned);

ROOT(tested)
{
    if (Py_TYPE(op)->tp_flags & Py_TPFLAGS_HEAPTYPE)
        Py_VISIT(Py_TYPE(op));
    return 0;
}
HEAP(tested);
STATIC(tested);

#define SEE(x) do { int e = (*v)((PyObject *)(x), a); if (e) return e; } while (0)
static int own_macro(Box *o, visitproc v, void *a) { SEE(Py_TYPE(o)); return 0; }
HEAP(own_macro);

static int see(void *object, visitproc v, void *a) { return object ? v(object, a) : 0; }
static PyTypeObject *type_of(Box *box) { return Py_TYPE(&box->ob_base); }
ROOT(by_helper) { return see(type_of(SELF), visit, arg); }
HEAP(by_helper);
ROOT(helper_for_member) { return see(SELF->item, visit, arg); } // expect: missing-type-visit
HEAP(helper_for_member);

ROOT(from_table)
{
    PyObject *all[] = {SELF->item, (PyObject *)Py_TYPE(op)};
    for (int i = 0; i < 2; i++)
        Py_VISIT(all[i]);
    return 0;
}
HEAP(from_table);

typedef struct { PyObject *self; visitproc visit; void *arg; } Walk;
static int walk_type(Walk *walk) { return walk->visit((PyObject *)Py_TYPE(walk->self), walk->arg); }
ROOT(in_context) { Walk walk = {op, visit, arg}; return walk_type(&walk); }
HEAP(in_context);

static int count(PyObject *object, void *total) { return ++*(int *)total, 0; }
ROOT(own_visitor) { int total = 0; return see(Py_TYPE(op), count, &total); } // expect: missing-type-visit
HEAP(own_visitor);

// The base is the one to report.
ROOT(derived) { return plain(op, visit, arg); }
HEAP(derived);
ROOT(calls_static) { return in_static(op, visit, arg); } // expect: missing-type-visit
HEAP(calls_static);
ROOT(static_slot) { return in_static_type.tp_traverse(op, visit, arg); } // expect: missing-type-visit
HEAP(static_slot);
ROOT(careful_static_slot) { return tested_type.tp_traverse(op, visit, arg); }
HEAP(careful_static_slot);
ROOT(builtin) { return ((traverseproc)PyType_GetSlot(&PyDict_Type, Py_tp_traverse))(op, visit, arg); } // expect: missing-type-visit
HEAP(builtin);
ROOT(exception) { return ((PyTypeObject *)PyExc_Exception)->tp_traverse(op, visit, arg); } // expect: missing-type-visit
HEAP(exception);
ROOT(unknown_type) { return SELF->other_type->tp_traverse(op, visit, arg); }
HEAP(unknown_type);
ROOT(unknown_pointer) { return SELF->inherited(op, visit, arg); }
HEAP(unknown_pointer);
ROOT(of_member) { return Py_TYPE(SELF->item)->tp_traverse(SELF->item, visit, arg); } // expect: missing-type-visit
HEAP(of_member);
int elsewhere(PyObject *, visitproc, void *);
ROOT(bodiless) { return elsewhere(op, visit, arg); } // expect: unresolved-call
HEAP(bodiless);

ROOT(base_unknown) { return Py_TYPE(op)->tp_base->tp_traverse(op, visit, arg); }
HEAP(base_unknown);
ROOT(base_in_slot) { return Py_TYPE(op)->tp_base->tp_traverse(op, visit, arg); } // expect: missing-type-visit
PyType_Slot based_slots[] = {{Py_tp_base, &PyList_Type}, {Py_tp_traverse, base_in_slot}, {0}};
ROOT(base_in_call) { return Py_TYPE(op)->tp_base->tp_traverse(op, visit, arg); } // expect: missing-type-visit
HEAP(base_in_call);
ROOT(heap_base) { return Py_TYPE(op)->tp_base->tp_traverse(op, visit, arg); }
HEAP(heap_base);
static PyType_Spec on_list = {.slots = base_in_call_slots}, on_heap = {.slots = heap_base_slots};

ROOT(set_on_heap) { return 0; } // expect: missing-type-visit
ROOT(set_on_made) { return 0; } // expect: missing-type-visit
ROOT(set_on_static) { return 0; }
ROOT(set_on_unknown) { return 0; }
static PyTypeObject late;

void set_up(PyObject *module, PyHeapTypeObject *heap, PyTypeObject *unknown)
{
    PyObject *bases = PyTuple_Pack(1, &PyList_Type);
    PyObject *made = PyType_FromModuleAndSpec(module, &on_list, bases);
    PyType_FromSpecWithBases(&on_heap, made);
    ((PyTypeObject *)made)->tp_traverse = set_on_made;
    PyTypeObject *type = &heap->ht_type;
    type->tp_traverse = set_on_heap;
    late.tp_traverse = set_on_static;
    unknown->tp_traverse = set_on_unknown;
}

ROOT(of_module) { return 0; }
PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_traverse = of_module};

// A slot that is set through its address does not make the type a heap type.
static int by_address(PyObject *self, visitproc visit, void *arg) { return 0; }
PyTypeObject ByAddress;
void set_by_address(void) { traverseproc *slot = &ByAddress.tp_traverse; *slot = by_address; }
