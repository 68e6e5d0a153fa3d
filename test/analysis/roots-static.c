// Roots in initializers. A function that is not registered has no marker. // roots: 17
// RUN: cp %s . && %expect_calls -- %py315_flags
// RUN: %expect_calls -- %sys_flags
#include <Python.h>

#define UNSAFE(name) \
    static int name(PyObject *self, visitproc visit, void *arg) { Py_INCREF(self); return 0; }
#define HEAD PyVarObject_HEAD_INIT(NULL, 0)

UNSAFE(elided) // expect: refcount
UNSAFE(elided_clear)
struct { int tag; PyModuleDef def; } wrapped = {1, .def.m_name = "m", NULL, 8, NULL, NULL, elided, (inquiry)elided_clear};

UNSAFE(flat_slot) // expect: refcount
UNSAFE(flat_other)
PyType_Slot flat[] = {Py_tp_clear, flat_other, Py_tp_traverse, flat_slot, 0, NULL};

UNSAFE(nested) // expect: refcount
PyHeapTypeObject heap = {.ht_type = {HEAD .tp_traverse = nested}};

UNSAFE(dotted) // expect: refcount
PyHeapTypeObject dotted_heap = {.ht_type.tp_traverse = dotted};

UNSAFE(element) // expect: refcount
PyTypeObject several[3] = {[2].tp_traverse = element};

UNSAFE(overwritten)
UNSAFE(overwriting) // expect: refcount
PyTypeObject twice = {HEAD .tp_traverse = overwritten, .tp_traverse = overwriting};

UNSAFE(by_number) // expect: refcount
UNSAFE(by_next_number)
PyType_Slot numbered[] = {{71, by_number}, {72, by_next_number}, {0}};

UNSAFE(value_first) // expect: refcount
PyType_Slot reversed[] = {{.pfunc = value_first, .slot = Py_tp_traverse}, {0}};

UNSAFE(by_enum) // expect: refcount
enum { WALK = Py_tp_traverse };
PyType_Slot enumerated[] = {{WALK, by_enum}, {0}};

UNSAFE(in_literal) // expect: refcount
PyType_Spec spec = {.name = "s", .slots = (PyType_Slot[]){{Py_tp_traverse, in_literal}, {0}}};

UNSAFE(much_cast) // expect: refcount
PyTypeObject cast = {HEAD .tp_traverse = (traverseproc)(void (*)(void))(uintptr_t)&*(much_cast)};

UNSAFE(chosen) // expect: refcount
UNSAFE(not_chosen)
PyTypeObject choice = {HEAD .tp_traverse = sizeof(int) > 1 ? chosen : not_chosen};

UNSAFE(generic_int) // expect: refcount
UNSAFE(generic_other)
PyTypeObject generic = {HEAD .tp_traverse = _Generic(0, int: generic_int, default: generic_other)};

UNSAFE(x_walk) // expect: refcount
UNSAFE(y_walk) // expect: refcount
#define TYPES(X) X(x) X(y)
#define SLOTS(n) PyType_Slot n##_slots[] = {{Py_tp_##traverse, n##_walk}, {0}};
TYPES(SLOTS)

static int declared_first(PyObject *, visitproc, void *);
PyTypeObject early = {HEAD .tp_traverse = declared_first};
PyTypeObject same_again = {HEAD .tp_traverse = declared_first};
UNSAFE(declared_first) // expect: refcount

UNSAFE(in_static_local) // expect: refcount
PyTypeObject *local_type(void)
{
    static PyTypeObject type = {HEAD .tp_traverse = in_static_local};
    return &type;
}

// A field of the same name in the project's own struct registers nothing.
UNSAFE(own_field)
struct own { traverseproc tp_traverse; } own = {.tp_traverse = own_field};

// Nor does the number 71 outside a slot.
UNSAFE(own_pair)
struct pair { int id; void *value; } pair = {71, own_pair};

PyTypeObject none = {HEAD .tp_traverse = NULL};
