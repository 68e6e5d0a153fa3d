// A branch that constants and earlier tests rule out is quiet, and one that they only seem to rule out is not.
// RUN: cp %s . && %expect_calls -- %py315_flags && %expect_calls -- %sys_flags
#include <Python.h>
#include <stdbool.h>
#include <string.h>

typedef struct Box { PyObject_HEAD PyObject *a, *items[4]; struct Box *peer; int kind, ready; unsigned flags; } Box;
#define ROOT(name) \
    static int name(Box *s, visitproc visit, void *arg); \
    PyTypeObject name##_type = {PyVarObject_HEAD_INIT(NULL, 0).tp_traverse = (traverseproc)name}; \
    static int name(Box *s, visitproc visit, void *arg)
#define BAD Py_INCREF(s)

static void own(Box *s, bool take) { if (take) BAD; }
static void peek(Box *s, bool only) { own(s, !only); }
static void by_mask(Box *s, int mode) { own(s, (mode >> 1) & 1); }
static int never(void) { return 0; }
enum mode { BORROW, TAKE };
typedef struct { enum mode mode; PyObject *cache; } Options;
static void with(Box *s, const Options *options) { if (options->mode == TAKE || options->cache) BAD; }
static void with_copy(Box *s, Options options) { with(s, &options); }
ROOT(constants)
{
    int off = 0, copy = off;
    peek(s, true);
    by_mask(s, 5);
    own(s, copy);
    own(s, never());
    own(s, sizeof(int) > 64 ? 1 : off);
    Options zeroed = {0}, filled;
    memset(&filled, 0, sizeof filled);
    with(s, &zeroed);
    with(s, &filled);
    with(s, &(Options){.mode = BORROW});
    with_copy(s, zeroed);
    for (int i = 0; i < off; i++)
        BAD;
    return 0;
}

static PyObject *lazy(Box *s) { if (!s->a) s->a = PyDict_New(); return s->a; }
static PyObject *outer(Box *s) { return lazy(s); }
static bool has(const Box *s) { return s->a != NULL; }
static void ensure(Box *s) { if (s->kind != 2) PyErr_Clear(); }
static PyObject *cache;
static PyObject *cached(void) { return cache ? cache : (cache = PyList_New(0)); }
ROOT(tested) { if (s->a) Py_VISIT(outer(s)); return 0; }
ROOT(returned) { if (s->a == NULL) return 0; Py_VISIT(lazy(s)); return 0; }
ROOT(asked) { return has(s) ? visit(lazy(s), arg) : 0; }
ROOT(copied) { PyObject *a = s->a; if (a) Py_VISIT(lazy(s)); return 0; }
ROOT(switched) { switch (s->kind) { case 2: ensure(s); break; default: break; } return 0; }
ROOT(ranged) { if (s->kind > 1 && s->kind < 3) ensure(s); return 0; }
ROOT(global) { if (cache) Py_VISIT(cached()); return 0; }
ROOT(masked) { if (s->flags & 4) return 0; if (s->flags & 4) BAD; return 0; }
ROOT(typed) { if (!PyTuple_Check(s->a)) return 0; if (!PyTuple_Check(s->a)) BAD; return 0; }

void change(Box *), fill(int *);
static void reset(Box *s) { s->ready = 0; }
static void narrow(Box *s, int flags) { if ((unsigned char)flags == 0) BAD; }  // expect: refcount
static void wraps(Box *s, int count) { if ((unsigned)count > 5) BAD; }         // expect: refcount
ROOT(converted) { narrow(s, 0x100); wraps(s, -1); return 0; }
ROOT(written) { if (!s->ready) return 0; reset(s); if (!s->ready) BAD; return 0; } // expect: refcount
ROOT(aliased) { if (!s->ready) return 0; s->peer->ready = 0; if (!s->ready) BAD; return 0; } // expect: refcount
ROOT(unseen) { if (!s->ready) return 0; change(s); if (!s->ready) BAD; return 0; } // expect: unresolved-call refcount
ROOT(output) { int n = 0; fill(&n); if (n) BAD; return 0; }                    // expect: unresolved-call refcount
ROOT(pointed) { int n = 0, *p = &n; *p = s->kind; if (n) BAD; return 0; }      // expect: refcount
ROOT(later) { int seen = 0; for (int i = 0; i < 4; i++) { if (seen) BAD; seen = 1; } return 0; } // expect: refcount
ROOT(counted) { for (int i = 0; i < 100; i++) if (i == 50) BAD; return 0; }    // expect: refcount
ROOT(indexed) { int on[2] = {0}; on[s->kind] = 1; if (on[1]) BAD; return 0; }  // expect: refcount
ROOT(punned) { union { int i; char c; } u; u.i = 0; u.c = 1; if (u.i) BAD; return 0; } // expect: refcount
ROOT(remembered) { static int calls; if (calls++) BAD; return 0; }             // expect: refcount
ROOT(scanned) { int n = 0; sscanf("1", "%d", &n); if (n) BAD; return 0; }      // expect: refcount
static void descend(Box *s, int depth) { if (depth == 3) BAD; else descend(s, depth + 1); } // expect: refcount
ROOT(recursive) { descend(s, 0); return 0; }
ROOT(asserted) { assert(s->a); if (!s->a) BAD; return 0; }                     // expect: refcount
ROOT(released) { if (s->kind) { PyErr_Clear(); assert(0); return -1; } return 0; } // expect: exception

// A callback belongs to the call that was given it.
typedef struct { visitproc each; void *data; } Walk;
static int step(Walk *walk, PyObject *item) { return walk->each(item, walk->data); }
static Walk walk_of(visitproc each, void *data) { return (Walk){each, data}; }
static int each(Box *s, visitproc f, void *data) { Walk walk = walk_of(f, data); return step(&walk, s->a); }
static int append(PyObject *item, void *list) { return PyList_Append(list, item); }
static int drop(PyObject *item, void *unused) { Py_DECREF(item); return 0; } // expect: refcount
int as_list(Box *s, PyObject *list) { return each(s, append, list); }
ROOT(walked) { return each(s, visit, arg) || each(s, drop, NULL); }

// A flag keeps its value through a recursion, and a bit-field only the bits that fit.
static int tree(Box *s, int clear) { if (!s) return 0; if (clear) BAD; return tree(s->peer, clear); }
static int pong(Box *s, int clear);
static int ping(Box *s, int clear) { if (clear) BAD; return s->peer ? pong(s->peer, clear) : 0; }
static int pong(Box *s, int clear) { return ping(s, clear); }
static int flip(Box *s, int clear) { if (clear) BAD; return s->peer ? flip(s->peer, !clear) : 0; } // expect: refcount
ROOT(flagged) { return tree(s, 0) || pong(s, 0) || flip(s, 0); }
static void packed(Box *s, int value) { struct { unsigned on : 1; } bits; bits.on = value; if (!bits.on) BAD; } // expect: refcount
ROOT(truncated) { packed(s, 2); return 0; }
