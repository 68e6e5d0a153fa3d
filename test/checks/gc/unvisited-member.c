// RUN: cp %s %S/Inputs/members.h . && %expect --checks='-*,gc-unvisited-member' -- %py315_flags
// RUN: %expect --checks='-*,gc-unvisited-member' -- %sys_flags
// RUN: not %tt --checks='-*,gc-unvisited-member,traverse-missing-member' -- %py315_flags | FileCheck %s
#include "members.h"

STRUCT(Pair, PyObject *left, *right);
PUT(Pair) { SET(self->left, item); SET(self->right, item); Py_RETURN_NONE; }
CLEAR(Pair) { Py_CLEAR(self->left); Py_CLEAR(self->right); return 0; }
// CHECK:     warning: 'Pair_traverse' does not visit 'right', which 'm.Pair' owns [gc-unvisited-member]
// CHECK-DAG: :[[@LINE-3]]:{{.*}} note: 'right' can be given any object here
// CHECK-DAG: :[[@LINE-3]]:{{.*}} note: 'right' is released here
// CHECK-NOT: traverse-missing-member
TRAVERSE(Pair) { Py_VISIT(self->left); return 0; } // expect: gc-unvisited-member
GC_TYPE(Pair, CLEARED(Pair));

// CHECK: does not visit 'inner.slots[]', 'table->value' or 'items[]', which
STRUCT(Deep, struct { PyObject *slots[2]; } inner; struct entry { PyObject *key, *value; } *table; PyObject **items; int n);
PUT(Deep) { SET(self->inner.slots[1], item); SET(self->table[self->n].value, item); SET(self->items[self->n], item); Py_RETURN_NONE; }
CLEAR(Deep)
{
    for (int i = 0; i < self->n; i++) {
        Py_CLEAR(self->inner.slots[i]);
        Py_CLEAR(self->table[i].key);
        Py_CLEAR(self->table[i].value);
        Py_CLEAR(self->items[i]);
    }
    return 0;
}
TRAVERSE(Deep) { for (struct entry *each = self->table; each < self->table + self->n; each++) Py_VISIT(each->key); return 0; } // expect: gc-unvisited-member
GC_TYPE(Deep, CLEARED(Deep));

// A check for a subclass of str is no proof, and a store is evidence enough of ownership.
// CHECK: does not visit 'name', which
// CHECK: note: 'name' can be given an instance of a subclass of str here
STRUCT(Named, PyObject *name);
PUT(Named) { if (!PyUnicode_Check(item)) return NULL; SET(self->name, item); Py_RETURN_NONE; }
TRAVERSE(Named) { return 0; } // expect: gc-unvisited-member
GC_TYPE(Named);

// CHECK: warning: 'Inverted_traverse' returns when a visit succeeds, and so skips 'second'
STRUCT(Inverted, PyObject *first, *second);
PUT(Inverted) { SET(self->first, item); SET(self->second, item); Py_RETURN_NONE; }
TRAVERSE(Inverted)
{
    if (self->first) {
        int status = visit(self->first, arg);
        if (status == 0) // expect: gc-unvisited-member
            return status;
    }
    Py_VISIT(self->second);
    return 0;
}
GC_TYPE(Inverted);

// None of these needs a visit. Only the older rule, which does not ask what they hold, names them.
// CHECK: does not visit 'text', 'number' or 'marker', which tp_clear releases [traverse-missing-member]
STRUCT(Plain, PyObject *text, *number, *marker, *parent, *weak);
PUT(Plain)
{
    if (!PyUnicode_CheckExact(item))
        return NULL;
    SET(self->text, item);
    self->number = PyLong_FromLong(1);
    Py_DECREF(Py_NewRef(self->number));
    SET(self->marker, Py_None);
    self->parent = item;
    Py_RETURN_NONE;
}
CLEAR(Plain) { Py_CLEAR(self->text); Py_CLEAR(self->number); Py_CLEAR(self->marker); return 0; }
TRAVERSE(Plain) { return 0; }
GC_TYPE(Plain, CLEARED(Plain), .tp_weaklistoffset = offsetof(Plain, weak));

STRUCT(Tagged, int tag; PyObject *one, *other, *far);
PUT(Tagged) { self->tag = 1; SET(self->one, item); SET(self->other, item); SET(self->far, item); Py_RETURN_NONE; }
int elsewhere(PyObject **place, visitproc visit, void *arg);
TRAVERSE(Tagged)
{
    int status = elsewhere(&self->far, visit, arg);
    if (status)
        return status;
    if (self->tag)
        Py_VISIT(self->one);
    else
        Py_VISIT(self->other);
    return 0;
}
GC_TYPE(Tagged);

// Nothing shows that what it holds can lead back.
STRUCT(Untraced, PyObject *key);
PyObject *make_key(void);
PUT(Untraced) { self->key = make_key(); Py_RETURN_NONE; }
CLEAR(Untraced) { Py_CLEAR(self->key); return 0; }
TRAVERSE(Untraced) { return 0; }
GC_TYPE(Untraced, CLEARED(Untraced));

// The form that `assert` has in strict C and in C++ ends only the path on which it fails.
STRUCT(Asserting, PyObject *item);
PUT(Asserting) { SET(self->item, item); Py_RETURN_NONE; }
TRAVERSE(Asserting) { self->item != Py_None ? (void)0 : abort(); Py_VISIT(self->item); return 0; }
GC_TYPE(Asserting);

// It holds the object that exports it.
STRUCT(Viewer, Py_buffer view);
CLEAR(Viewer) { PyBuffer_Release(&self->view); return 0; }
TRAVERSE(Viewer) { return 0; } // expect: gc-unvisited-member
GC_TYPE(Viewer, CLEARED(Viewer));

// The base's finding covers a subclass that calls it.
typedef struct { Pair base; PyObject *more; } Sub;
PUT(Sub) { SET(self->more, item); Py_RETURN_NONE; }
TRAVERSE(Sub) { Py_VISIT(self->more); return Pair_Type.tp_traverse((PyObject *)self, visit, arg); }
GC_TYPE(Sub, .tp_base = &Pair_Type);

// CHECK: 'state_traverse' does not visit 'error', which 'm' owns
typedef struct { PyObject *error, *label; } State;
static int state_exec(PyObject *module)
{
    State *state = PyModule_GetState(module);
    state->label = PyUnicode_InternFromString("label");
    state->error = PyErr_NewException("m.Error", NULL, NULL);
    return state->error ? 0 : -1;
}
static int state_traverse(PyObject *module, visitproc visit, void *arg) { return 0; } // expect: gc-unvisited-member
static PyModuleDef_Slot slots[] = {{Py_mod_exec, state_exec}, {0}};
PyModuleDef definition = {PyModuleDef_HEAD_INIT, "m", NULL, sizeof(State), NULL, slots, state_traverse};

#if PY_VERSION_HEX >= 0x030D0000
#define VISIT_DICT PyObject_VisitManagedDict((PyObject *)self, visit, arg)
#else
#define VISIT_DICT 0
#endif
STRUCT(OnlyDict, PyObject *item);
PUT(OnlyDict) { SET(self->item, item); Py_RETURN_NONE; }
CLEAR(OnlyDict) { Py_CLEAR(self->item); return 0; }
TRAVERSE(OnlyDict) { return VISIT_DICT; } // expect: gc-unvisited-member
GC_TYPE(OnlyDict, CLEARED(OnlyDict));

// An iterator holds its container, which a method knows as `self`.
STRUCT(Cursor, PyObject *source);
TRAVERSE(Cursor) { return 0; } // expect: gc-unvisited-member
GC_TYPE(Cursor);
static PyObject *pair_iter(PyObject *op)
{
    Cursor *cursor = PyObject_GC_New(Cursor, &Cursor_Type);
    Py_INCREF(op);
    cursor->source = op;
    Py_CLEAR(((Pair *)op)->left);
    return (PyObject *)cursor;
}
getiterfunc pair_iter_slot = pair_iter;

// What Python code gives counts if tp_clear releases it, and the items of an object are seldom all strings.
STRUCT(Imported, PyObject *module);
PUT(Imported) { self->module = PyImport_ImportModule("json"); Py_RETURN_NONE; }
CLEAR(Imported) { Py_CLEAR(self->module); return 0; }
TRAVERSE(Imported) { return 0; } // expect: gc-unvisited-member
GC_TYPE(Imported, CLEARED(Imported));
STRUCT(Marker, PyObject *missing);
PUT(Marker) { self->missing = PyObject_GetAttrString(Py_None, "MISSING"); Py_RETURN_NONE; }
TRAVERSE(Marker) { return 0; }
GC_TYPE(Marker);
STRUCT(Items, int n; PyObject *items[1]);
CLEAR(Items) { for (int i = 0; i < self->n; i++) Py_CLEAR(self->items[i]); return 0; }
TRAVERSE(Items) { return 0; } // expect: gc-unvisited-member
GC_TYPE(Items, CLEARED(Items));

// A weak reference owns only its callback.
STRUCT(Weak, PyObject *bare);
PUT(Weak) { self->bare = PyWeakref_NewRef(item, NULL); Py_RETURN_NONE; }
TRAVERSE(Weak) { return 0; }
GC_TYPE(Weak);
STRUCT(Calling, PyObject *reference);
PUT(Calling) { self->reference = PyWeakref_NewRef(item, item); Py_RETURN_NONE; }
TRAVERSE(Calling) { return 0; } // expect: gc-unvisited-member
GC_TYPE(Calling);

// A value that cannot be traced is no member that the function never names.
STRUCT(Listed, PyObject *a, *b, *c);
PUT(Listed) { SET(self->a, item); SET(self->b, item); SET(self->c, item); Py_RETURN_NONE; }
TRAVERSE(Listed) { PyObject *all[] = {self->a, self->b}; for (int i = 0; i < 2; i++) Py_VISIT(all[i]); return 0; } // expect: gc-unvisited-member
GC_TYPE(Listed);

// Both ends of a list lead to the same blocks, and a cache may visit its dictionary's values in its place.
STRUCT(Deque, struct block { struct block *next; PyObject *item; } *first, *last);
PUT(Deque) { SET(self->last->item, item); Py_RETURN_NONE; }
CLEAR(Deque) { Py_CLEAR(self->last->item); return 0; }
TRAVERSE(Deque) { for (struct block *each = self->first; each; each = each->next) Py_VISIT(each->item); return 0; }
GC_TYPE(Deque, CLEARED(Deque));
STRUCT(Cache, PyObject *data);
PUT(Cache) { self->data = PyDict_New(); PyDict_SetItem(self->data, item, item); Py_RETURN_NONE; }
TRAVERSE(Cache) { PyObject *value; for (Py_ssize_t at = 0; PyDict_Next(self->data, &at, NULL, &value);) Py_VISIT(value); return 0; }
GC_TYPE(Cache);

// A field that the setter leaves at zero cannot say whether the member is set.
STRUCT(Closed, PyObject *item; int open);
PUT(Closed) { SET(self->item, item); Py_RETURN_NONE; }
TRAVERSE(Closed)
{
    if (!self->open) // expect: gc-unvisited-member
        return 0;
    Py_VISIT(self->item);
    return 0;
}
GC_TYPE(Closed, .tp_new = PyType_GenericNew);
STRUCT(Opened, PyObject *item; int open);
PUT(Opened) { SET(self->item, item); self->open = 1; Py_RETURN_NONE; }
TRAVERSE(Opened) { if (self->open) Py_VISIT(self->item); return 0; }
GC_TYPE(Opened, .tp_new = PyType_GenericNew);

// The traverse function of one of Python's types knows nothing of a subclass's members.
typedef struct { PyListObject list; PyObject *extra; } Extended;
PUT(Extended) { SET(self->extra, item); Py_RETURN_NONE; }
TYPE(Extended, .tp_base = &PyList_Type); // expect: gc-unvisited-member

// So many optional arguments make paths join, and the tests of their types are then not tied to the stores.
STRUCT(Limits, PyObject *a, *b, *c, *d, *e);
PUT(Limits)
{
    PyObject *a, *b, *c, *d, *e;
    if (!PyArg_ParseTuple(item, "OOOOO", &a, &b, &c, &d, &e))
        return NULL;
#define EACH(step) step(a) step(b) step(c) step(d) step(e)
#define OPTIONAL(x) if (x == Py_None) x = NULL;
#define TEST(x) if (x && !PyLong_CheckExact(x)) return NULL;
#define KEEP(x) Py_XINCREF(x); self->x = x;
    EACH(OPTIONAL) EACH(TEST) EACH(KEEP)
    Py_RETURN_NONE;
}
TRAVERSE(Limits) { return 0; }
GC_TYPE(Limits);

// What cannot be traced is no string if it is called, or used or declared as a dict.
// CHECK: does not visit 'hook', 'spare', 'table' or 'typed', which
// CHECK: note: 'hook' is given to 'PyObject_CallOneArg' here, so it is no string or number
STRUCT(Used, PyObject *hook, *spare, *table, *key, *replaced; PyDictObject *typed);
PUT(Used)
{
    PyObject *chosen = item ? self->spare : NULL;
    PyObject *other = self->replaced;
    other = PyObject_GetAttr(item, other);
    self->hook = make_key(), self->spare = make_key(), self->table = make_key(), self->key = make_key();
    self->replaced = make_key(), self->typed = (PyDictObject *)make_key();
    PyObject_CallNoArgs(chosen), PyObject_CallNoArgs(other), PyDict_DelItem(self->table, self->key);
    return PyObject_CallOneArg(self->hook, self->key);
}
CLEAR(Used)
{
    Py_CLEAR(self->hook); Py_CLEAR(self->spare); Py_CLEAR(self->table);
    Py_CLEAR(self->key); Py_CLEAR(self->replaced); Py_CLEAR(self->typed);
    return 0;
}
TRAVERSE(Used) { return 0; } // expect: gc-unvisited-member
GC_TYPE(Used, CLEARED(Used));

// A view may lie in memory of its own.
STRUCT(FarViewer, Py_buffer *view);
CLEAR(FarViewer) { PyBuffer_Release(self->view); return 0; }
TRAVERSE(FarViewer) { return 0; } // expect: gc-unvisited-member
GC_TYPE(FarViewer, CLEARED(FarViewer));
STRUCT(Onlooker, Py_buffer *view);
TRAVERSE(Onlooker) { return 0; }
GC_TYPE(Onlooker);

// To show the collector a dict whose values are not counted would free them too early.
#define EACH_VALUE(step) PyObject *value; for (Py_ssize_t at = 0; PyDict_Next(self->data, &at, NULL, &value);) step(value)
STRUCT(Uncounted, PyObject *data);
PUT(Uncounted) { self->data = PyDict_New(); PyDict_SetItem(self->data, item, item); Py_DECREF(item); Py_RETURN_NONE; }
CLEAR(Uncounted) { EACH_VALUE(Py_INCREF); Py_CLEAR(self->data); return 0; }
TRAVERSE(Uncounted) { return 0; }
GC_TYPE(Uncounted, CLEARED(Uncounted));
STRUCT(Counted, PyObject *data);
PUT(Counted) { self->data = PyDict_New(); PyDict_SetItem(self->data, item, item); Py_RETURN_NONE; }
CLEAR(Counted) { EACH_VALUE(PyList_Sort); Py_CLEAR(self->data); return 0; }
TRAVERSE(Counted) { return 0; } // expect: gc-unvisited-member
GC_TYPE(Counted, CLEARED(Counted));

// A visit may stand for one of another arm of a union, but not for one of its own arm.
STRUCT(Arms, union { struct { PyObject *first, *second; } in; struct { PyObject *only; } out; } u);
PUT(Arms) { SET(self->u.in.first, item); SET(self->u.in.second, item); Py_RETURN_NONE; }
CLEAR(Arms) { Py_CLEAR(self->u.in.first); Py_CLEAR(self->u.in.second); return 0; }
TRAVERSE(Arms) { Py_VISIT(self->u.in.first); return 0; } // expect: gc-unvisited-member
GC_TYPE(Arms, CLEARED(Arms));
STRUCT(Overlaid, union { struct { PyObject *first; } in; struct { PyObject *only; } out; } u);
PUT(Overlaid) { SET(self->u.in.first, item); Py_RETURN_NONE; }
CLEAR(Overlaid) { Py_CLEAR(self->u.in.first); return 0; }
TRAVERSE(Overlaid) { Py_VISIT(self->u.out.only); return 0; }
GC_TYPE(Overlaid, CLEARED(Overlaid));

// One member being set says that the other is not, unless they are set together.
#define EITHER(T) TRAVERSE(T) { if (self->first) return visit(self->first, arg); Py_VISIT(self->second); return 0; }
STRUCT(Both, PyObject *first, *second);
PUT(Both) { SET(self->first, item); SET(self->second, item); Py_RETURN_NONE; }
EITHER(Both) // expect: gc-unvisited-member
GC_TYPE(Both);
STRUCT(Either, PyObject *first, *second);
PUT(Either) { if (PyList_Check(item)) { SET(self->first, item); Py_CLEAR(self->second); } else { Py_CLEAR(self->first); SET(self->second, item); } Py_RETURN_NONE; }
EITHER(Either)
GC_TYPE(Either);

// A state that is no excuse, a flag that says who owns, and one that says what is held.
#define UNLESS(T) TRAVERSE(T) { if (!self->state) Py_VISIT(self->item); return 0; }
#define FREES(T, release) static void T##_free(T *self) { PyObject_GC_UnTrack(self); release; Py_TYPE(self)->tp_free(self); }
STRUCT(Started, PyObject *item; int state);
PUT(Started) { SET(self->item, item); self->state = 1; Py_RETURN_NONE; }
UNLESS(Started) // expect: gc-unvisited-member
FREES(Started, Py_CLEAR(self->item))
GC_TYPE(Started, .tp_dealloc = (destructor)Started_free);
STRUCT(Lent, PyObject *item; int state);
PUT(Lent) { if (self->item) Py_RETURN_NONE; if (item == Py_None) { self->item = item; self->state = 1; } else SET(self->item, item); Py_RETURN_NONE; }
UNLESS(Lent)
FREES(Lent, if (!self->state) Py_CLEAR(self->item))
GC_TYPE(Lent, .tp_dealloc = (destructor)Lent_free);
STRUCT(Texty, PyObject *item; int state);
PUT(Texty) { SET(self->item, item); if (PyUnicode_CheckExact(item)) self->state = 1; else self->state = 0; Py_RETURN_NONE; }
UNLESS(Texty)
FREES(Texty, Py_CLEAR(self->item))
GC_TYPE(Texty, .tp_dealloc = (destructor)Texty_free);
