// A type's slots and flags must agree.
// RUN: cp %s . && %expect --checks=-*,gc-missing-flag,gc-allocator-mismatch -- %py315_flags
#include <Python.h>
#include <stddef.h>
#include <structmember.h>

typedef struct { PyObject_HEAD PyObject *item, *dict, *weak; } Box;
static PyMemberDef members[] = {{"item", T_OBJECT, offsetof(Box, item)}, {0}};
static int traverse(PyObject *op, visitproc visit, void *arg) { Py_VISIT(((Box *)op)->item); return 0; }
static int only_type(PyObject *op, visitproc visit, void *arg) { Py_VISIT(Py_TYPE(op)); return 0; }
static int clear(PyObject *op) { Py_CLEAR(((Box *)op)->item); return 0; }
static void dealloc(PyObject *op) { PyObject_GC_UnTrack(op); PyObject_GC_Del(op); }
#define HEAD(name) PyVarObject_HEAD_INIT(NULL, 0) name, sizeof(Box), .tp_members = members
#define NEW .tp_new = PyType_GenericNew
#define GC Py_TPFLAGS_HAVE_GC

static PyTypeObject right = {HEAD("right"), NEW, .tp_flags = GC, .tp_traverse = traverse};
static PyTypeObject forgotten = {HEAD("forgotten"), NEW, .tp_flags = Py_TPFLAGS_BASETYPE, .tp_traverse = traverse, .tp_dealloc = dealloc}; // expect: gc-missing-flag
static PyTypeObject no_flags = {HEAD("no_flags"), NEW, .tp_traverse = traverse}; // expect: gc-missing-flag
static PyTypeObject only_clears = {HEAD("only_clears"), NEW, .tp_clear = clear};
static PyTypeObject nothing_to_visit = {HEAD("nothing_to_visit"), NEW, .tp_traverse = only_type};

static PyTypeObject inherits = {HEAD("inherits"), .tp_base = &right};
static PyTypeObject loses = {HEAD("loses"), .tp_base = &right, .tp_clear = clear}; // expect: gc-missing-flag
static PyTypeObject list = {PyVarObject_HEAD_INIT(NULL, 0) "list", .tp_base = &PyList_Type, .tp_traverse = only_type}; // expect: gc-missing-flag
static PyTypeObject no_traverse = {HEAD("no_traverse"), .tp_base = &right, .tp_flags = GC}; // expect: gc-missing-flag
static PyTypeObject copies = {HEAD("copies"), .tp_base = &right, .tp_flags = GC};
static PyTypeObject late_flag = {HEAD("late_flag"), NEW, .tp_traverse = traverse};
void prepare(void)
{
    copies.tp_traverse = right.tp_traverse;
    late_flag.tp_flags |= GC;
}

static PyTypeObject static_dict = {HEAD("static_dict"), .tp_flags = GC | Py_TPFLAGS_MANAGED_DICT, .tp_traverse = traverse}; // expect: gc-missing-flag
static PyType_Slot none[] = {{0, NULL}};
static PyType_Slot visiting[] = {{Py_tp_traverse, traverse}, {0}};
static PyMemberDef offsets[] = {{"__weaklistoffset__", T_PYSSIZET, offsetof(Box, weak), READONLY}, {0}};
static PyType_Slot with_offset[] = {{Py_tp_traverse, traverse}, {Py_tp_members, offsets}, {0}};
static PyType_Spec specs_0 = {"managed", sizeof(Box), 0, Py_TPFLAGS_MANAGED_DICT, none}; // expect: gc-missing-flag
static PyType_Spec specs_1 = {"managed_well", sizeof(Box), 0, GC | Py_TPFLAGS_MANAGED_DICT, visiting};
static PyType_Spec specs_2 = {"both", sizeof(Box), 0, GC | Py_TPFLAGS_MANAGED_WEAKREF, with_offset}; // expect: gc-missing-flag
static PyType_Spec specs_3 = {"offset", sizeof(Box), 0, GC | Py_TPFLAGS_MANAGED_DICT, with_offset};
int make(void)
{
    return PyType_FromSpec(&specs_0) && PyType_FromSpec(&specs_1) && PyType_FromSpec(&specs_2) && PyType_FromSpec(&specs_3);
}
void *used[] = {&forgotten, &no_flags, &only_clears, &nothing_to_visit, &inherits, &loses, &list, &no_traverse, &static_dict};
