// A non-zero result must be returned, by whatever way.
// RUN: cp %s . && %expect -- %py315_flags
#include <Python.h>

typedef struct {
    PyObject_HEAD
    PyObject *a, *b, *items[4];
    int flag, error;
} Box;

#define STATIC(name) PyTypeObject name##_type = {PyVarObject_HEAD_INIT(NULL, 0).tp_traverse = (traverseproc)name}
#define ROOT(name) static int name(Box *s, visitproc v, void *x); STATIC(name); static int name(Box *s, visitproc v, void *x)

ROOT(returned) { return v(s->a, x); }
ROOT(tested) { int r = v(s->a, x); if (r) return r; if ((r = (*v)(s->b, x)) != 0) return r; return 0; }
ROOT(jumps) { int r = v(s->a, x); if (r) goto done; r = v(s->b, x); done: return r; }
ROOT(chained) { int r; (void)((r = v(s->a, x)) || (r = v(s->b, x))); return r; }
ROOT(chosen) { int r = s->a ? v(s->a, x) : 0; return r ? r : v(s->b, x); }
ROOT(elvis) { return v(s->a, x) ?: v(s->b, x); }
ROOT(either) { return v(s->a, x) || v(s->b, x); }
ROOT(gathered) { int r = 0; r |= v(s->a, x); r |= v(s->b, x); return r; }
ROOT(unless) { int r = v(s->a, x); if (!r) r = v(s->b, x); return r; }
ROOT(by_sign) { int r = v(s->a, x); if (r < 0) return r; if (r > 0) return r; return 0; }
ROOT(unlikely) { int r = v(s->a, x); if (__builtin_expect(!!(r), 0)) return r; return 0; }
ROOT(loops) { int r = 0; for (int i = 0; i < 4 && !r; i++) r = v(s->items[i], x); return r; }
ROOT(breaks) { int r = 0; for (int i = 0; i < 4; i++) if ((r = v(s->items[i], x))) break; return r; }
ROOT(flagged) { int stop = 0, r = v(s->a, x); if (r) stop = 1; if (stop) return r; return 0; }
ROOT(exclusive) { int r = 0; if (s->flag) r = v(s->a, x); if (!s->flag) r = v(s->b, x); return r; }
ROOT(stored) { s->error = v(s->a, x); return s->error; }

ROOT(dropped) { v(s->a, x); return 0; }                                      // expect: ignored-result
ROOT(cast) { (void)v(s->a, x); return 0; }                                   // expect: ignored-result
ROOT(negative) { int r = v(s->a, x); if (r < 0) return r; return 0; }        // expect: ignored-result
ROOT(positive) { int r = v(s->a, x); if (r > 0) return r; return 0; }        // expect: ignored-result
ROOT(replaced) { int r = v(s->a, x); return r ? -1 : 0; }                    // expect: ignored-result
ROOT(swallowed) { if (v(s->a, x)) return 0; return v(s->b, x); }             // expect: ignored-result
ROOT(overwritten) { int r = v(s->a, x); r = v(s->b, x); return r; }          // expect: ignored-result
ROOT(last_only) { int r = 0; for (int i = 0; i < 4; i++) r = v(s->items[i], x); return r; } // expect: ignored-result
ROOT(asserted) { int r = v(s->a, x); assert(r == 0); return 0; }             // expect: ignored-result
ROOT(base) { returned(s, v, x); return 0; }                                  // expect: ignored-result
ROOT(builtin) { PyList_Type.tp_traverse((PyObject *)s, v, x); return 0; }    // expect: ignored-result

#define CHECKED(o) do { int e = v(o, x); if (e) return e; } while (0)
#define UNCHECKED(o) do { if (o) v(o, x); } while (0)
ROOT(macros)
{
    CHECKED(s->a);
    UNCHECKED(s->b); // expect: ignored-result
    return 0;
}

static void see(PyObject *o, visitproc v, void *x) { v(o, x); } // expect: ignored-result
ROOT(void_helper) { see(s->a, v, x); return 0; }

static int nothing(Box *s, visitproc v, void *x) { return 0; }
ROOT(idle_helper) { nothing(s, v, x); return 0; }

static int count(PyObject *o, void *total) { return ++*(int *)total, 0; }
static int each(Box *s, visitproc v, void *x) { v(s->a, x); return 0; }
ROOT(own_visitor) { int total = 0; each(s, count, &total); PyList_Type.tp_traverse(s->b, count, &total); return 0; }
