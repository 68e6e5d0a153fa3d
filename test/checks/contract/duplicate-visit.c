// One object twice on one path, and what only looks like that.
// RUN: cp %s . && %expect -- %py315_flags
#include <Python.h>

typedef struct Node { struct Node *next; PyObject *value; } Node;
typedef struct { PyObject *value; } Cell;
typedef struct {
    PyObject_HEAD
    PyObject *a, *b, *items[4];
    Cell left, right;
    Node *head, *cursor;
    int kind;
} Box;

#define STATIC(name) PyTypeObject name##_type = {PyVarObject_HEAD_INIT(NULL, 0).tp_traverse = (traverseproc)name}
#define ROOT(name) static int name(Box *s, visitproc visit, void *arg); STATIC(name); static int name(Box *s, visitproc visit, void *arg)
#define V Py_VISIT

ROOT(twice) { V(s->a); V(s->b); V(s->a); return 0; }                         // expect: duplicate-visit
ROOT(aliased) { Box *t = s; PyObject *a = s->a; V(a); V(t->a); return 0; }   // expect: duplicate-visit
ROOT(then_maybe) { V(s->a); if (s->kind) V(s->a); return 0; }                // expect: duplicate-visit
ROOT(maybe_then) { if (s->kind) V(s->a); V(s->a); return 0; }                // expect: duplicate-visit
ROOT(null_tested) { if (s->a != NULL) V(s->a); if (s->a) V(s->a); return 0; } // expect: duplicate-visit
ROOT(element) { V(s->items[1]); V(s->items[2]); V(s->items[1]); return 0; }  // expect: duplicate-visit
ROOT(in_loop) { for (int i = 0; i < 4; i++) { V(s->items[i]); V(s->items[i]); } return 0; } // expect: duplicate-visit
ROOT(type) { V(Py_TYPE(s)); PyTypeObject *t = s->ob_base.ob_type; V(t); return 0; } // expect: duplicate-visit

ROOT(branches) { if (s->kind) V(s->a); else V(s->a); return 0; }
ROOT(opposite) { if (s->kind) V(s->a); if (!s->kind) V(s->a); return 0; }
ROOT(kinds) { if (s->kind == 1) V(s->a); if (s->kind == 2) V(s->a); return 0; }
ROOT(early) { if (s->kind) { V(s->a); return 0; } V(s->a); return 0; }
ROOT(cases) { switch (s->kind) { case 1: V(s->a); break; case 2: V(s->a); } return 0; }
ROOT(falls) { switch (s->kind) { case 1: V(s->a); case 2: V(s->a); } return 0; } // expect: duplicate-visit
ROOT(cells) { V(s->left.value); V(s->right.value); V(s->head->value); V(s->head->next->value); return 0; }
ROOT(stepped) { int i = 0; V(s->items[i]); i++; V(s->items[i]); return 0; }
ROOT(pairs) { for (int i = 0; i < 4; i++) { V(s->items[i]); if (s->kind) i++; else continue; V(s->items[i]); } return 0; }
ROOT(two_loops) { int i; for (i = 0; i < 2; i++) V(s->items[i]); for (; i < 4; i++) V(s->items[i]); return 0; }
ROOT(moved) { Node *n = s->head; V(n->value); n = n->next; V(n->value); return 0; }
ROOT(last) { Node *n = s->head; for (; n->next; n = n->next) V(n->value); V(n->value); return 0; }
ROOT(reused) { PyObject *t = s->a; V(t); t = s->b; V(t); return 0; }
static void advance(Box *s) { s->cursor = s->cursor->next; }
ROOT(advanced) { V(s->cursor->value); advance(s); V(s->cursor->value); return 0; }
static void fetch(Box *s, int i, PyObject **out) { *out = s->items[i]; }
ROOT(fetched) { PyObject *t; fetch(s, 0, &t); V(t); fetch(s, 1, &t); V(t); return 0; }
ROOT(buffered) { PyObject *t[1]; fetch(s, 0, t); V(t[0]); fetch(s, 1, t); V(t[0]); return 0; }

static int cell(Cell *c, visitproc visit, void *arg) { V(c->value); return 0; }
ROOT(two_cells) { int r = cell(&s->left, visit, arg); return r ? r : cell(&s->right, visit, arg); }
ROOT(one_cell) { V(s->left.value); return cell(&s->left, visit, arg); }      // expect: duplicate-visit
ROOT(base) { V(Py_TYPE(s)); V(s->a); return 0; }
ROOT(derived) { int r = base(s, visit, arg); if (r) return r; V(s->b); V(s->a); return 0; } // expect: duplicate-visit
ROOT(by_slot) { V(Py_TYPE(s)); return base_type.tp_traverse((PyObject *)s, visit, arg); } // expect: duplicate-visit
ROOT(other_object) { V(s->a); return base((Box *)s->b, visit, arg); }
static int unless_kind(Box *s, visitproc visit, void *arg) { if (!s->kind) V(s->a); return 0; }
ROOT(shared_out) { if (s->kind) V(s->a); return unless_kind(s, visit, arg); }
static int chain(Node *n, visitproc visit, void *arg) { V(n->value); return n->next ? chain(n->next, visit, arg) : 0; }
ROOT(recursive) { return chain(s->head, visit, arg); }

static Cell *state_of(PyObject *module) { return PyModule_GetState_DuringGC(module); }
static int of_module(PyObject *m, visitproc visit, void *arg)
{
    V(state_of(m)->value);
    V(state_of(m)->value); // expect: duplicate-visit
    return 0;
}
PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_traverse = of_module};
