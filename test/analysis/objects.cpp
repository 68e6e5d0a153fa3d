// What is known of a C++ object decides its branches and its virtual calls.
// RUN: cp %s . && %expect_calls -- %py315_flags -std=c++17
#include <Python.h>
#include <functional>
#include <optional>

struct Node { virtual int mark(PyObject *) { return 0; } virtual ~Node() = default; };
struct Quiet : Node { int mark(PyObject *) override { return 0; } };
struct Loud : Node { int mark(PyObject *op) override { Py_INCREF(op); return 0; } };
struct Base { Base() { hook(); } virtual void hook() {} };
struct Hooked : Base { void hook() override { PyErr_Clear(); } };
struct Other { virtual void run() {} };
struct Raises : Other { void run() override { PyErr_Clear(); } }; // expect: exception
struct Box { PyObject_HEAD PyObject *a; Quiet member; Other *other; int kind; };
#define ROOT(name) \
    static int name(Box *s, visitproc visit, void *arg); \
    PyType_Slot name##_slots[] = {{Py_tp_traverse, (void *)name}, {0, nullptr}}; \
    static int name(Box *s, visitproc visit, void *arg)

static int mark(Node &node, PyObject *op) { return node.mark(op); }
ROOT(local) { Quiet node; Node *pointer = &node; return mark(node, s->a) + pointer->mark(s->a); }
ROOT(member) { return mark(s->member, s->a); }
ROOT(constructed) { Hooked hooked; return 0; }
ROOT(unknown) { s->other->run(); return 0; }

class Ptr {
  public:
    Ptr(PyObject *op, bool own) : object(op), own(own) { if (own) Py_XINCREF(op); }
    Ptr(Ptr &&other) : object(other.object), own(other.own) { other.own = false; }
    ~Ptr() { if (own) Py_XDECREF(object); }
    static Ptr borrow(PyObject *op) { return Ptr(op, false); }
    void adopt() { own = true; }
    PyObject *object;

  private:
    bool own;
};
struct Held { Ptr inner; explicit Held(PyObject *op) : inner(op, false) {} };
ROOT(borrowed) { Ptr p(s->a, false); Py_VISIT(p.object); return 0; }
ROOT(made) { auto p = Ptr::borrow(s->a); Ptr q(std::move(p)); Py_VISIT(q.object); return 0; }
ROOT(passing) { return visit(Ptr::borrow(s->a).object, arg); }
ROOT(nested) { Held held(s->a); Py_VISIT(held.inner.object); return 0; }
ROOT(adopted) { Ptr p(s->a, false); p.adopt(); return 0; } // expect: refcount

ROOT(captured) { bool own = false; auto f = [&] { if (own) Py_INCREF(s->a); }; f(); return 0; }
ROOT(changed) { bool own = false; auto f = [&] { own = true; }; f(); if (own) Py_INCREF(s->a); return 0; } // expect: refcount
ROOT(by_value) { bool own = true; auto f = [=] { if (own) Py_INCREF(s->a); }; own = false; f(); return 0; } // expect: refcount
static void set(bool &flag) { flag = true; }
ROOT(referred) { bool own = false; set(own); if (own) Py_INCREF(s->a); return 0; } // expect: refcount
ROOT(optional) { std::optional<int> n; if (s->kind) n = 1; if (n) Py_INCREF(s->a); return 0; } // expect: refcount
void risky();
ROOT(caught) { bool own = false; try { own = true; risky(); own = false; } catch (...) {} if (own) Py_INCREF(s->a); return 0; } // expect: unresolved-call refcount

struct Owner { PyObject *object; ~Owner() { Py_XDECREF(object); } void release() { object = nullptr; } };
ROOT(given_up) { Owner owner{s->a}; owner.release(); return 0; }
ROOT(owned) { Owner owner{s->a}; return 0; } // expect: refcount

using Hook = void (*)(PyObject *);
static void fine(PyObject *) {}
static void keep(PyObject *item) { Py_INCREF(item); } // expect: refcount
static struct Hooks { Hook first = fine, second = fine; } bound;
void bind_hook() { auto &[first, second] = bound; second = keep; }
ROOT(decomposed) { bound.second(s->a); return 0; }
static struct Chosen { Hook hook = fine; } chosen;
void choose_hook(Hook Chosen::*which, Hook hook) { chosen.*which = hook; }
ROOT(by_member) { chosen.hook(s->a); return 0; } // expect: unresolved-call
