// The weak-reference list must not be visited, and what tp_clear releases must be.
// RUN: cp %s . && %expect --checks traverse-missing-member -- %py315_flags && %expect --checks traverse-missing-member -- %sys_flags
// RUN: not %tt -- %py315_flags | FileCheck %s --implicit-check-not=missing-member
// CHECK: error: the weak-reference list 'watchers' is visited during GC traversal of 'by_member'
#include <Python.h>
#include <stddef.h>
#include <structmember.h>

typedef struct { PyObject_HEAD PyObject *watchers; } A;
typedef struct { A base; PyObject *watchers; } B;
typedef struct { PyObject_HEAD PyObject *watchers; } C;
typedef struct { PyObject_HEAD PyObject *a, *b, *items[2]; } Box;

#define ROOT(name) static int name(PyObject *op, visitproc visit, void *arg)
#define TYPE(name, ...) PyTypeObject name##_type = {PyVarObject_HEAD_INIT(NULL, 0).tp_traverse = name, __VA_ARGS__}
#define S ((Box *)op)
static int see(PyObject *o, visitproc visit, void *arg) { Py_VISIT(o); return 0; }

ROOT(by_member) { Py_VISIT(Py_TYPE(op)); Py_VISIT(((A *)op)->watchers); return 0; } // expect: weaklist-visit
static PyMemberDef members[] = {{"__weaklistoffset__", T_PYSSIZET, offsetof(A, watchers), READONLY}, {0}};
PyType_Slot slots[] = {{Py_tp_members, members}, {Py_tp_traverse, by_member}, {0}};

ROOT(same_name) { Py_VISIT(((B *)op)->watchers); return 0; }
TYPE(same_name, .tp_dictoffset = offsetof(B, watchers));
ROOT(inherited) { Py_VISIT(((B *)op)->base.watchers); return 0; } // expect: weaklist-visit
TYPE(inherited);
ROOT(assigned) { return see(((C *)op)->watchers, visit, arg); } // expect: weaklist-visit
TYPE(assigned);
void set_up(void) { assigned_type.tp_weaklistoffset = offsetof(C, watchers); }

static int clear(PyObject *op) { Py_CLEAR(S->a); Py_CLEAR(S->b); return 0; }
ROOT(complete) { Py_VISIT(S->a); return see(S->b, visit, arg); }
TYPE(complete, .tp_clear = clear);
ROOT(only_tests) { if (S->b) Py_VISIT(S->a); return 0; } // expect: missing-member
TYPE(only_tests, .tp_clear = clear);
ROOT(through_base) { return complete_type.tp_traverse(op, visit, arg); }
TYPE(through_base, .tp_clear = clear);
ROOT(unknown_base) { return Py_TYPE(op)->tp_base->tp_traverse(op, visit, arg); } // expect: unchecked-code
TYPE(unknown_base, .tp_clear = clear);
ROOT(by_pointer) { for (PyObject **p = &S->a; p <= &S->b; p++) Py_VISIT(*p); return 0; } // expect: unchecked-code
TYPE(by_pointer, .tp_clear = clear);

static void drop(PyObject **place) { PyObject *old = *place; *place = NULL; Py_XDECREF(old); }
static int clear_by_hand(PyObject *op) { for (int i = 0; i < 2; i++) drop(&S->items[i]); return 0; }
ROOT(no_items) { Py_VISIT(S->a); return 0; } // expect: missing-member
TYPE(no_items, .tp_clear = clear_by_hand);
ROOT(items) { for (int i = 0; i < 2; i++) Py_VISIT(S->items[i]); return 0; }
TYPE(items, .tp_clear = clear_by_hand);

static int clear_error(PyObject *op) { Py_CLEAR(((PyBaseExceptionObject *)op)->args); return 0; }
ROOT(builtin_base) { return ((PyTypeObject *)PyExc_Exception)->tp_traverse(op, visit, arg); }
TYPE(builtin_base, .tp_clear = clear_error);

static Box shared;
static int clear_other(PyObject *op) { Py_CLEAR(shared.a); return 0; }
ROOT(not_its_own) { return 0; }
TYPE(not_its_own, .tp_clear = clear_other);
