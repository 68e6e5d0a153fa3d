// The collector must not see an object before it is ready.
// RUN: cp %s . && %expect --checks=-*,gc-tracked-early -- %py315_flags && %expect --checks=-*,gc-tracked-early -- %sys_flags
#include <Python.h>

#define TYPE(T, ...) static PyTypeObject T##_type = {PyVarObject_HEAD_INIT(NULL, 0) #T, sizeof(T), .tp_flags = Py_TPFLAGS_HAVE_GC, .tp_traverse = (traverseproc)T##_traverse, __VA_ARGS__}
#define TRAVERSE(T) static int T##_traverse(T *self, visitproc visit, void *arg)
#define NEW(T) T *self = PyObject_GC_NewVar(T, &T##_type, n); if (!self) return NULL
#define ALLOC(T) T *self = (T *)T##_type.tp_alloc(&T##_type, n); if (!self) return NULL
#define MAKE(name) void *name(PyObject *arg, Py_ssize_t n)
#define TRACK PyObject_GC_Track(self)

typedef struct { PyObject_HEAD PyObject *a, *b, *name; int unread; } Pair;
TRAVERSE(Pair) { Py_VISIT(self->a); Py_VISIT(self->b); return 0; }
static void Pair_dealloc(Pair *self) { PyObject_GC_UnTrack(self); Py_XDECREF(self->a); Py_XDECREF(self->b); Py_XDECREF(self->name); PyObject_GC_Del(self); }
TYPE(Pair, .tp_dealloc = (destructor)Pair_dealloc);
void elsewhere(Pair *pair);
static void fill(Pair *self) { self->a = self->b = NULL; }

MAKE(early) { NEW(Pair); self->a = NULL; TRACK; self->b = NULL; return self; } // expect: gc-tracked-early
MAKE(in_time) { NEW(Pair); self->a = self->b = NULL; TRACK; self->name = NULL; return self; }
MAKE(one_path) { NEW(Pair); self->a = NULL; if (arg) self->b = arg; TRACK; return self; } // expect: gc-tracked-early
MAKE(by_helper) { NEW(Pair); fill(self); TRACK; return self; }
MAKE(opaque) { NEW(Pair); elsewhere(self); TRACK; return self; }
MAKE(wiped) { NEW(Pair); memset((char *)self + sizeof(PyObject), 0, sizeof *self - sizeof(PyObject)); TRACK; return self; }
MAKE(fetched) { NEW(Pair); PyErr_Fetch(&self->a, &self->b, &self->name); TRACK; return self; }
MAKE(released) { NEW(Pair); fill(self); if (!arg) Py_DECREF(self); return NULL; } // expect: gc-tracked-early
MAKE(released_in_time) { NEW(Pair); fill(self); self->name = NULL; if (!arg) Py_DECREF(self); return NULL; }

MAKE(twice) { ALLOC(Pair); TRACK; return self; } // expect: gc-tracked-early
MAKE(again) { ALLOC(Pair); PyObject_GC_UnTrack(self); TRACK; return self; }
MAKE(tested) { ALLOC(Pair); if (!PyObject_GC_IsTracked((PyObject *)self)) TRACK; return self; }
MAKE(caller) { Pair *self = in_time(arg, n); if (self) TRACK; return self; } // expect: gc-tracked-early
MAKE(either) { int own = n > 0; Pair *self = own ? PyObject_GC_New(Pair, &Pair_type) : (Pair *)PyType_GenericAlloc(&Pair_type, 0); fill(self); if (own) TRACK; return self; }

static Pair *spare;
MAKE(reused) { Pair *self = spare; _Py_NewReference((PyObject *)self); TRACK; fill(self); return self; } // expect: gc-tracked-early

typedef struct { PyObject_VAR_HEAD PyObject *items[1]; } Row;
TRAVERSE(Row) { for (Py_ssize_t i = Py_SIZE(self); --i >= 0;) Py_VISIT(self->items[i]); return 0; }
static int Row_init(PyObject *self, PyObject *a, PyObject *k) { TRACK; return 0; } // expect: gc-tracked-early
TYPE(Row, .tp_init = Row_init);
#define ITEMS for (Py_ssize_t i = 0; i < n; i++) self->items[i] = NULL
MAKE(items_late) { NEW(Row); TRACK; ITEMS; return self; } // expect: gc-tracked-early
MAKE(items_first) { NEW(Row); ITEMS; TRACK; return self; }
MAKE(items_hidden) { NEW(Row); Py_SET_SIZE(self, 0); TRACK; return self; }
MAKE(resized) { ALLOC(Row); return PyObject_GC_Resize(Row, self, 9); } // expect: gc-tracked-early
MAKE(resized_untracked) { ALLOC(Row); PyObject_GC_UnTrack(self); return PyObject_GC_Resize(Row, self, 9); }

typedef struct { PyObject_HEAD int count, ready; PyObject *extra, *items[4]; } Stack;
TRAVERSE(Stack) { for (int i = 0; i < self->count; i++) Py_VISIT(self->items[i]); if (self->ready) Py_VISIT(self->extra); return 0; }
static int Stack_init(Stack *self, PyObject *a, PyObject *k) { if (!self->ready) TRACK; return 0; }
TYPE(Stack, .tp_init = (initproc)Stack_init);
MAKE(empty) { NEW(Stack); self->count = self->ready = 0; TRACK; return self; }
MAKE(counted) { NEW(Stack); self->count = 2; self->ready = 0; TRACK; return self; } // expect: gc-tracked-early
MAKE(no_count) { NEW(Stack); self->ready = 0; TRACK; return self; } // expect: gc-tracked-early

typedef struct { PyObject *callback; } Impl;
typedef struct { PyObject_HEAD Impl *impl; } Outer;
TRAVERSE(Outer) { Py_VISIT(self->impl->callback); return 0; }
TYPE(Outer, .tp_new = PyType_GenericNew); // expect: gc-tracked-early
MAKE(calls_first) { ALLOC(Outer); PyObject_CallNoArgs(arg); self->impl = calloc(1, sizeof(Impl)); return self; } // expect: gc-tracked-early
MAKE(calls_later) { ALLOC(Outer); self->impl = calloc(1, sizeof(Impl)); PyObject_CallNoArgs(arg); return self; }
typedef struct { PyObject_HEAD Impl *impl; } Careful;
TRAVERSE(Careful) { if (self->impl) Py_VISIT(self->impl->callback); return 0; }
TYPE(Careful, .tp_new = PyType_GenericNew);
MAKE(careful) { ALLOC(Careful); PyObject_CallNoArgs(arg); return self; }
typedef struct { PyObject_HEAD unsigned bits; PyObject **slots; } Packed;
TRAVERSE(Packed) { for (unsigned i = 0; i < (self->bits & 255); i++) Py_VISIT(self->slots[i]); return 0; }
TYPE(Packed);
MAKE(flagged) { ALLOC(Packed); self->bits |= 256; PyObject_CallNoArgs(arg); return self; }

// The items are read whichever way the test of `kind` goes, unless one way leaves.
typedef struct { PyObject_VAR_HEAD size_t kind; PyObject *items[1]; } Typed, Gated;
#define VISIT_ITEMS for (Py_ssize_t i = 0; i < Py_SIZE(self); i++) Py_VISIT(self->items[i])
TRAVERSE(Typed) { if (!(self->kind & 2)) Py_VISIT((PyObject *)(self->kind & ~1)); VISIT_ITEMS; return 0; }
TRAVERSE(Gated) { if (self->kind & 2) return 0; VISIT_ITEMS; return 0; }
TYPE(Typed);
TYPE(Gated);
MAKE(typed) { NEW(Typed); self->kind = (size_t)arg; TRACK; return self; } // expect: gc-tracked-early
MAKE(typed_in_time) { NEW(Typed); self->kind = (size_t)arg; for (Py_ssize_t i = 0; i < n; i++) self->items[i] = NULL; TRACK; return self; }
MAKE(gated) { NEW(Gated); self->kind = (size_t)arg; TRACK; return self; }

// The deallocator of a type without GC support reads its fields too.
typedef struct { PyObject_HEAD PyObject *item; } Plain;
static void Plain_dealloc(Plain *self) { Py_XDECREF(self->item); PyObject_Free(self); }
static PyTypeObject Plain_type = {PyVarObject_HEAD_INIT(NULL, 0) "Plain", sizeof(Plain), .tp_dealloc = (destructor)Plain_dealloc};
#define NEW_PLAIN Plain *self = PyObject_New(Plain, &Plain_type); if (!self) return NULL
MAKE(plain) { NEW_PLAIN; if (!arg) Py_DECREF(self); return NULL; } // expect: gc-tracked-early
MAKE(plain_in_time) { NEW_PLAIN; self->item = NULL; if (!arg) Py_DECREF(self); return NULL; }
