// Calls through pointers reach what the pointer may hold, and nothing else. // roots: 1
// RUN: cp %s . && %expect_calls -- %py315_flags
#include <Python.h>
#include <stdlib.h>

#define UNSAFE(name) static void name(PyObject *op) { Py_INCREF(op); }
typedef void (*action)(PyObject *);
static void safe(PyObject *op) {}

UNSAFE(in_local) // expect: refcount
UNSAFE(assigned_later) // expect: refcount
UNSAFE(any_element) // expect: refcount
UNSAFE(first_element) // expect: refcount
UNSAFE(second_element)
static const action any[] = {safe, any_element}, exact[] = {first_element, second_element};

UNSAFE(passed) // expect: refcount
UNSAFE(passed_elsewhere)
UNSAFE(passed_on) // expect: refcount
UNSAFE(passed_but_not_called)
static void apply(action act, PyObject *op) { act(op); }
static void forward(PyObject *op, action act) { apply(act, op); }
static int is_set(action act) { return act != NULL; }

struct ops { action read, write; };
UNSAFE(own_read) // expect: refcount
UNSAFE(own_write)
UNSAFE(other_read)
static const struct ops own = {own_read, own_write}, other = {other_read, safe};
static void read_with(const struct ops *ops, PyObject *op) { ops->read(op); }

typedef struct { PyObject_HEAD action hook, unset, on_close; const struct table *table; union { action either; long number; }; } Box;
UNSAFE(in_field) // expect: refcount
UNSAFE(in_other_field)
UNSAFE(in_union) // expect: refcount
UNSAFE(in_table) // expect: refcount
UNSAFE(by_setter) // expect: refcount
struct table { struct { action deep; } inner; };
static const struct table table = {{in_table}};
static void set_hook(Box *box, action hook) { box->hook = hook; }

UNSAFE(returned) // expect: refcount
UNSAFE(through_identity) // expect: refcount
UNSAFE(through_identity_elsewhere)
UNSAFE(through_void) // expect: refcount
UNSAFE(through_out) // expect: refcount
UNSAFE(in_context) // expect: refcount
UNSAFE(in_context_elsewhere)
static action pick(int which) { return which ? returned : safe; }
static action identity(action act) { return act; }
static void call_untyped(void *act, PyObject *op) { ((action)act)(op); }
static void fetch(action *out) { *out = through_out; }
struct context { action act; };
static void with_context(struct context *context, PyObject *op) { context->act(op); }

static int compare(const void *left, const void *right) { return PyErr_Clear(), 0; } // expect: exception
static int compare_safely(const void *left, const void *right) { return left != right; }

static int own_visitor(PyObject *op, void *arg) { Py_INCREF(op); return 0; } // expect: refcount
static int visitor_elsewhere(PyObject *op, void *arg) { Py_INCREF(op); return 0; }
static int visitor_for_base(PyObject *op, void *arg) { Py_INCREF(op); return 0; } // expect: refcount
static int each(PyObject *op, visitproc visit, void *arg) { Py_VISIT(op); return 0; }

static int visitor_for_dict(PyObject *op, void *arg) { Py_INCREF(op); return 0; } // expect: refcount
UNSAFE(given_away) // expect: refcount
void library_for_each(action);

UNSAFE(in_grid) // expect: refcount
UNSAFE(in_copy) // expect: refcount
UNSAFE(in_list) // expect: refcount
static action grid[2][2] = {{NULL, in_grid}};
static struct link { struct link *next; action act; } last = {NULL, in_list}, first = {&last, safe};

extern action unknown;
action lookup(void);

void elsewhere(Box *box, PyObject *op)
{
    apply(passed_elsewhere, op);
    read_with(&other, op);
    identity(through_identity_elsewhere)(op);
    box->hook = in_field;
    set_hook(box, by_setter);
    box->on_close = in_other_field;
    box->either = in_union;
    box->table = &table;
    each(op, visitor_elsewhere, NULL);
    struct context context = {in_context_elsewhere};
    with_context(&context, op);
}

static int walk(PyObject *op, visitproc visit, void *arg)
{
    Box *box = (Box *)op;
    action local = in_local, later = NULL, out;
    if (box->number)
        later = assigned_later;
    (*local)(op);
    later(op);
    any[box->number](op);
    exact[0](op);
    apply(passed, op);
    forward(op, passed_on);
    is_set(passed_but_not_called);
    read_with(&own, op);
    box->hook(op);
    box->either(op);
    box->table->inner.deep(op);
    pick(box->number)(op);
    identity(through_identity)(op);
    call_untyped(through_void, op);
    grid[box->number][1](op);
    struct ops original = {in_copy}, copy;
    copy = original;
    copy.read(op);
    for (struct link *link = &first; link; link = link->next)
        link->act(op);
    fetch(&out);
    out(op);
    with_context(&(struct context){in_context}, op);
    bsearch(op, op, 1, 1, compare);
    bsearch(op, op, 1, 1, compare_safely);
    each(op, own_visitor, NULL);
    PyList_Type.tp_traverse(op, visitor_for_base, NULL);

    PyObject_VisitManagedDict(op, visitor_for_dict, NULL);
    library_for_each(given_away); // expect: unresolved-call

    void (*release)(PyObject *) = Py_DecRef;
    release(op);    // expect: refcount
    box->unset(op); // expect: unresolved-call
    unknown(op);    // expect: unresolved-call
    action found = lookup(); // expect: unresolved-call
    found(op);               // expect: unresolved-call
    return each(op, visit, arg);
}
PyTypeObject Type = {.tp_traverse = walk};
