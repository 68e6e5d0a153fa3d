// Wherever a type's flags are given, they are found, and those of its neighbours are not.
// RUN: cp %s . && %expect -- %py315_flags
#include <Python.h>

#define ROOT(name) static int name(PyObject *op, visitproc visit, void *arg)
#define BARE { Py_VISIT(Py_TYPE(op)); return 0; }
#define GC Py_TPFLAGS_HAVE_GC
#define DICT (Py_TPFLAGS_HAVE_GC | Py_TPFLAGS_MANAGED_DICT)

ROOT(first) BARE // expect: missing-managed-dict
ROOT(second) BARE
static PyType_Slot first_slots[] = {{Py_tp_traverse, first}, {0}}, second_slots[] = {{Py_tp_traverse, second}, {0}};
PyType_Spec specs[] = {{.flags = DICT, .slots = first_slots}, {.flags = GC, .slots = second_slots}};

ROOT(literal) BARE // expect: missing-managed-dict
PyType_Spec literal_spec = {.flags = DICT, .slots = (PyType_Slot[]){{Py_tp_traverse, literal}, {0}}};

static int rest(PyObject *self, visitproc v, void *a) { return PyObject_VisitManagedDict(self, v, a); }
ROOT(by_helper) { Py_VISIT(Py_TYPE(op)); return rest(op, visit, arg); }
PyType_Spec helper_spec = {.flags = DICT, .slots = (PyType_Slot[]){{Py_tp_traverse, by_helper}, {0}}};

ROOT(derived) { return second(op, visit, arg); } // expect: missing-managed-dict
PyType_Spec derived_spec = {.flags = DICT, .slots = (PyType_Slot[]){{Py_tp_traverse, derived}, {0}}};

ROOT(modern) BARE // expect: missing-managed-dict
PySlot modern_slots[] = {PySlot_UINT64(Py_tp_flags, DICT), PySlot_FUNC(Py_tp_traverse, modern), PySlot_END};
ROOT(modern_plain) BARE
PySlot plain_slots[] = {PySlot_UINT64(Py_tp_flags, GC), PySlot_FUNC(Py_tp_traverse, modern_plain), PySlot_END};

ROOT(inner) BARE // expect: missing-managed-dict
static PyType_Slot inner_slots[] = {{Py_tp_traverse, inner}, {0}};
PySlot outer_slots[] = {PySlot_DATA(Py_tp_flags, DICT), PySlot_DATA(Py_tp_slots, inner_slots), PySlot_END};
ROOT(outer) BARE // expect: missing-managed-dict
static PySlot flag_slots[] = {PySlot_UINT64(Py_tp_flags, DICT), PySlot_END};
PySlot including_slots[] = {PySlot_DATA(Py_slot_subslots, flag_slots), PySlot_FUNC(Py_tp_traverse, outer), PySlot_END};

ROOT(filled) BARE // expect: missing-managed-dict
PyObject *fill(void)
{
    PyType_Slot slots[2] = {{0}};
    slots[0].slot = Py_tp_traverse;
    slots[0].pfunc = filled;
    PyType_Spec spec = {"m.Filled", 0, 0, GC, slots};
    spec.flags |= Py_TPFLAGS_MANAGED_DICT;
    return PyType_FromSpec(&spec);
}

ROOT(without) BARE
ROOT(with) { Py_VISIT(Py_TYPE(op)); return PyObject_VisitManagedDict(op, visit, arg); }
PyObject *reuse(void)
{
    PyType_Slot one[] = {{Py_tp_traverse, without}, {0}}, two[] = {{Py_tp_traverse, with}, {0}};
    PyType_Spec spec = {"m.Reused", 0, 0, GC, one};
    PyType_FromSpec(&spec);
    spec.slots = two;
    spec.flags = DICT;
    return PyType_FromSpec(&spec);
}

ROOT(assigned) BARE // expect: missing-managed-dict
ROOT(neighbour) BARE
void set_up(PyHeapTypeObject *heap, PyHeapTypeObject *other)
{
    heap->ht_type.tp_flags |= DICT;
    heap->ht_type.tp_traverse = assigned;
    other->ht_type.tp_traverse = neighbour;
}
