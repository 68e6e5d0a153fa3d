// What tp_clear does, and what the other slots meet afterwards.
// RUN: cp %s . && %expect --checks='-*,gc-unsafe-clear,gc-use-after-clear,gc-null-visit' -- %py315_flags -DNDEBUG
// RUN: %expect --no-plugin --checks='-*,gc-unsafe-clear,gc-use-after-clear,gc-null-visit' -- %sys_flags
#include <Python.h>

typedef struct { PyObject_HEAD PyObject *a, *name, *fixed, **items; Py_ssize_t count; char *buffer; int live; } Box;
#define S ((Box *)op)
#define TRAVERSE(name) static int name(PyObject *op, visitproc visit, void *arg)
#define CLEAR(name) static int name(PyObject *op)
#define DEALLOC(name) static void name(PyObject *op)
#define TYPE(name, traverse, clear, dealloc) PyTypeObject name = {PyVarObject_HEAD_INIT(NULL, 0).tp_name = #name, \
    .tp_basicsize = sizeof(Box), .tp_flags = Py_TPFLAGS_HAVE_GC, .tp_traverse = traverse, .tp_clear = clear, \
    .tp_dealloc = dealloc, .tp_methods = methods}
#define FREE Py_TYPE(op)->tp_free(op)

static PyObject *put(PyObject *op, PyObject *item)
{
    Py_INCREF(item);
    Py_XSETREF(S->a, item);
    Py_XSETREF(S->name, PyUnicode_FromString("box"));
    Py_RETURN_NONE;
}
static PyMethodDef methods[] = {{"put", put, METH_O}, {0}};
TRAVERSE(traverse) { Py_VISIT(S->a); return 0; }
CLEAR(clear) { Py_CLEAR(S->a); return 0; }
DEALLOC(dealloc) { Py_XDECREF(S->a); Py_XDECREF(S->name); FREE; }
TYPE(Right, traverse, clear, dealloc);

CLEAR(keeps) { Py_XDECREF(S->a); return 0; } // expect: gc-unsafe-clear
TYPE(Keeps, traverse, keeps, dealloc);
CLEAR(late) { Py_XDECREF(S->a); S->a = NULL; return 0; } // expect: gc-unsafe-clear
TYPE(Late, traverse, late, dealloc);
CLEAR(inert) { Py_XDECREF(S->name); S->name = NULL; return 0; }
TYPE(Inert, traverse, inert, dealloc);
CLEAR(forgets) { S->a = NULL; return 0; } // expect: gc-unsafe-clear
TYPE(Forgets, traverse, forgets, dealloc);
CLEAR(swaps) { PyObject *old = S->a; S->a = NULL; Py_XDECREF(old); return 0; }
TYPE(Swaps, traverse, swaps, dealloc);
CLEAR(to_none) { Py_INCREF(Py_None); Py_XSETREF(S->a, Py_None); return 0; }
DEALLOC(trusts_none) { Py_DECREF(S->a); FREE; }
TYPE(ToNone, traverse, to_none, trusts_none);
CLEAR(frees) { Py_CLEAR(S->a); PyMem_Free(S->buffer); return 0; } // expect: gc-unsafe-clear
TYPE(Frees, traverse, frees, dealloc);
CLEAR(once) { if (S->live) { S->live = 0; PyMem_Free(S->buffer); } return 0; }
TYPE(Once, traverse, once, dealloc);
CLEAR(ends) { Py_CLEAR(S->a); Py_DECREF(Py_TYPE(op)); return 0; } // expect: gc-unsafe-clear
TYPE(Ends, traverse, ends, dealloc);

DEALLOC(trusts) { Py_DECREF(S->a); FREE; } // expect: gc-use-after-clear
TYPE(Trusts, traverse, clear, trusts);
DEALLOC(never_cleared) { Py_DECREF(S->a); FREE; }
TYPE(NeverCleared, traverse, NULL, never_cleared);
static int total;
static void measure(PyObject *tuple) { total += ((PyTupleObject *)tuple)->ob_item[0] != NULL; } // expect: gc-use-after-clear
DEALLOC(measures) { measure(S->a); Py_XDECREF(S->a); FREE; }
TYPE(Measures, traverse, clear, measures);
DEALLOC(tests) { if (S->a) Py_DECREF(S->a); FREE; }
TYPE(Tests, traverse, clear, tests);
CLEAR(flags) { S->live = 0; Py_CLEAR(S->a); return 0; }
DEALLOC(by_flag) { if (S->live) Py_DECREF(S->a); FREE; }
TRAVERSE(visits_by_flag) { return S->live ? visit(S->a, arg) : 0; }
TYPE(ByFlag, visits_by_flag, flags, by_flag);

#define EACH for (Py_ssize_t i = 0; i < S->count; i++)
TRAVERSE(visits_items) { EACH Py_VISIT(S->items[i]); return 0; }
CLEAR(empties_items) { EACH Py_CLEAR(S->items[i]); return 0; }
CLEAR(drops_items) { EACH Py_CLEAR(S->items[i]); S->count = 0; return 0; }
DEALLOC(trusts_items) { EACH Py_DECREF(S->items[i]); FREE; } // expect: gc-use-after-clear
DEALLOC(counts_items) { EACH Py_DECREF(S->items[i]); FREE; }
TYPE(TrustsItems, visits_items, empties_items, trusts_items);
TYPE(CountsItems, visits_items, drops_items, counts_items);

TRAVERSE(bare) { return visit(S->a, arg); } // expect: gc-null-visit
TYPE(Bare, bare, clear, dealloc);
TRAVERSE(tested) { return S->a ? visit(S->a, arg) : 0; }
TYPE(Tested, tested, clear, dealloc);
TRAVERSE(fresh) { return visit(S->a, arg); } // expect: gc-null-visit
PyTypeObject Fresh = {PyVarObject_HEAD_INIT(NULL, 0).tp_basicsize = sizeof(Box), .tp_flags = Py_TPFLAGS_HAVE_GC,
                      .tp_traverse = fresh, .tp_new = PyType_GenericNew};
TRAVERSE(always_set) { return visit(S->fixed, arg); }
TYPE(AlwaysSet, always_set, NULL, dealloc);

// Only an instance that visits its type can outlive the clearing of that type.
static PyModuleDef definition;
TRAVERSE(with_type) { Py_VISIT(Py_TYPE(op)); return 0; }
DEALLOC(by_state) { ++*(int *)PyType_GetModuleState(Py_TYPE(op)); } // expect: gc-use-after-clear
DEALLOC(by_def) { if (PyType_GetModuleByDef(Py_TYPE(op), &definition)) total++; } // expect: gc-use-after-clear
DEALLOC(careful) { if (Py_TYPE(op)->tp_mro && PyType_GetModuleByDef(Py_TYPE(op), &definition)) total++; }
DEALLOC(held) { ++*(int *)PyType_GetModuleState(Py_TYPE(op)); }
#define HEAP(name, traverse) PyType_Spec name##_spec = {#name, sizeof(Box), 0, Py_TPFLAGS_HAVE_GC, \
    (PyType_Slot[]){{Py_tp_traverse, traverse}, {Py_tp_dealloc, name}, {0}}}
HEAP(by_state, with_type);
HEAP(by_def, with_type);
HEAP(careful, with_type);
HEAP(held, traverse);

// A tag that is reset first does what NULL does.
typedef struct { PyObject_HEAD int is_object; union { long number; PyObject *object; } as; } Tagged;
#define G ((Tagged *)op)
void put_tagged(Tagged *self, PyObject *value) { self->as.object = Py_NewRef(value); self->is_object = 1; }
TRAVERSE(by_tag) { if (G->is_object) Py_VISIT(G->as.object); return 0; }
CLEAR(tag_first) { if (G->is_object) { G->is_object = 0; Py_DECREF(G->as.object); } return 0; }
#define TAGGED(name, clear) PyTypeObject name = {PyVarObject_HEAD_INIT(NULL, 0).tp_basicsize = sizeof(Tagged), \
    .tp_flags = Py_TPFLAGS_HAVE_GC, .tp_traverse = by_tag, .tp_clear = clear}
TAGGED(TagFirst, tag_first);
CLEAR(tag_last) { if (G->is_object) { Py_DECREF(G->as.object); G->is_object = 0; } return 0; } // expect: gc-unsafe-clear
TAGGED(TagLast, tag_last);

// A table that is swapped for a shared empty one is gone.
typedef struct { Py_ssize_t count; struct { PyObject *key; } entries[1]; } Keys;
typedef struct { PyObject_HEAD Keys *keys; } Table;
static Keys no_keys;
CLEAR(to_shared)
{
    Table *self = (Table *)op;
    if (!self->keys || self->keys == &no_keys) return 0;
    for (Py_ssize_t i = 0; i < self->keys->count; i++) Py_CLEAR(self->keys->entries[i].key);
    if (self->keys != &no_keys) { PyMem_Free(self->keys); self->keys = &no_keys; }
    return 0;
}
DEALLOC(shared_end) { to_shared(op); FREE; }
PyTypeObject Shared = {PyVarObject_HEAD_INIT(NULL, 0).tp_basicsize = sizeof(Table), .tp_flags = Py_TPFLAGS_HAVE_GC,
                      .tp_clear = to_shared, .tp_dealloc = shared_end};

// Emptying one member of a union empties the other.
typedef struct { PyObject_HEAD union { PyObject *set; PyObject *nodes[1]; } u; } Either;
CLEAR(either_clear) { Either *self = (Either *)op; PyObject *old = self->u.nodes[0]; self->u.set = NULL; Py_XDECREF(old); return 0; }
DEALLOC(either_end) { either_clear(op); FREE; }
PyTypeObject EitherType = {PyVarObject_HEAD_INIT(NULL, 0).tp_basicsize = sizeof(Either), .tp_flags = Py_TPFLAGS_HAVE_GC,
                           .tp_clear = either_clear, .tp_dealloc = either_end};

// Nothing is left of a freed object.
TRAVERSE(see_nothing) { return 0; }
DEALLOC(free_first) { FREE; Py_XDECREF(S->a); } // expect: gc-use-after-clear
TYPE(freed_first, see_nothing, NULL, free_first);
DEALLOC(read_first) { PyObject *a = S->a; FREE; Py_XDECREF(a); }
TYPE(freed_last, see_nothing, NULL, read_first);

// A table that is taken away first is out of the object's reach, unless it had nothing in it.
typedef struct { PyObject_HEAD struct entry { PyObject *key; } *table; int fill, used; } Set;
#define SET ((Set *)op)
static PyObject *add(PyObject *op, PyObject *item) { SET->table[SET->used++].key = Py_NewRef(item); Py_RETURN_NONE; }
static PyMethodDef set_methods[] = {{"add", add, METH_O}, {0}};
#define SET_TYPE(clear) PyTypeObject clear##_type = {PyVarObject_HEAD_INIT(NULL, 0).tp_name = #clear, .tp_basicsize = sizeof(Set), \
    .tp_flags = Py_TPFLAGS_HAVE_GC, .tp_traverse = see_nothing, .tp_clear = clear, .tp_methods = set_methods}
#define TAKE struct entry *table = SET->table; int used = SET->used
#define DROP for (int i = 0; i < used; i++) Py_DECREF(table[i].key)
CLEAR(detached) { TAKE; if (SET->fill) { SET->table = NULL; SET->used = 0; } DROP; return 0; }
SET_TYPE(detached);
CLEAR(in_place) { TAKE; DROP; SET->table = NULL; SET->used = 0; return 0; } // expect: gc-unsafe-clear
SET_TYPE(in_place);
