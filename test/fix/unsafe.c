// A fix that could change behaviour, in this build or another, is unsafe or declined, and a note says why.
// RUN: cp %s . && not %tt --fix -- %py315_flags > %t
// RUN: cmp %s unsafe.c && FileCheck %s < %t
//
// What one build only doubts, another may rule out.
// RUN: not %tt --python %py315 --python %sys_python | FileCheck %s --check-prefix=BOTH
// BOTH: note: no fix: 'Py_CLEAR' may free the object
#include <Python.h>

typedef struct {
    PyObject_HEAD
    PyObject *item;
    int busy;
} Box;
extern PyModuleDef def;
void release(Box *box);

#define OLD (PY_VERSION_HEX < 0x030D0000)
#define STATIC(name) PyTypeObject name##_type = {.tp_traverse = (traverseproc)name}
#define HEAP(name, ...) PyType_Slot name##_slots[] = {{Py_tp_traverse, name}, __VA_ARGS__ {0}}

// Borrowing.

static int taken_in_some_builds(Box *self, visitproc visit, void *arg)
{
#if !OLD
    Py_INCREF(self->item);
#endif
    int result = visit(self->item, arg);
    Py_DECREF(self->item); // CHECK-DAG: :[[@LINE]]:5: note: the fix is unsafe: some builds have only a part
    return result;
}
STATIC(taken_in_some_builds);

static void flush(Box *self)
{
    if (OLD)
        release(self); // CHECK-DAG: :[[@LINE]]:9: note: the fix is unsafe: other builds run this code
}

static int dead_code_meanwhile(Box *self, visitproc visit, void *arg)
{
    PyObject *item = Py_NewRef(self->item);
    flush(self);
    int result = visit(item, arg);
    Py_DECREF(item);
    return result;
}
STATIC(dead_code_meanwhile);

#if OLD
static void reset(Box *self) { Py_CLEAR(self->item); } // CHECK-DAG: :[[@LINE]]:32: note: the fix is unsafe: other builds
#else
static void reset(Box *self) {}
#endif

static int other_definition_meanwhile(Box *self, visitproc visit, void *arg)
{
    PyObject *item = Py_NewRef(self->item);
    reset(self);
    int result = visit(item, arg);
    Py_DECREF(item);
    return result;
}
STATIC(other_definition_meanwhile);

static int asserts_count(Box *self, visitproc visit, void *arg)
{
    Py_INCREF(self->item);
    assert(Py_REFCNT(self->item) > 1); // CHECK-DAG: :[[@LINE]]:12: note: no fix: this reads a reference count
    Py_DECREF(self->item);
    return 0;
}
STATIC(asserts_count);

static int is_shared(PyObject *object)
{
    return object->ob_refcnt > 1; // CHECK-DAG: :[[@LINE]]:20: note: no fix: this reads a reference count
}

static int helper_reads_count(Box *self, visitproc visit, void *arg)
{
    Py_INCREF(self->item);
    int result = is_shared(self->item) ? visit(self->item, arg) : 0;
    Py_DECREF(self->item);
    return result;
}
STATIC(helper_reads_count);

// Early returns.

static Box *leave(Box *self)
{
    self->busy--; // CHECK-DAG: :[[@LINE]]:{{.*}} note: the fix is unsafe: the new return skips this
    return self;
}

static int accessor_writes(Box *self, visitproc visit, void *arg)
{
    visit(self->item, arg);
    self = leave(self);
    return 0;
}
STATIC(accessor_writes);

#if OLD
#define LEAVE(box) (box)->busy = 0 // CHECK-DAG: :[[@LINE]]:32: note: the fix is unsafe: other builds run this code
#else
#define LEAVE(box)
#endif

static int macro_cleans_up(Box *self, visitproc visit, void *arg)
{
    visit(self->item, arg);
    LEAVE(self);
    return 0;
}
STATIC(macro_cleans_up);

static int never_failed(Box *self, visitproc visit, void *arg)
{
    visit(self->item, arg);
    return 0;
}

static int caller_cleans_up(Box *self, visitproc visit, void *arg)
{
    int result = never_failed(self, visit, arg);
    if (result)
        return result;
    self->busy = 0; // CHECK-DAG: :[[@LINE]]:{{.*}} note: the fix is unsafe: the new return skips this
    return 0;
}
STATIC(caller_cleans_up);

static int walk(Box *self, visitproc visit, void *arg)
{
    if (visit(self->item, arg) < 0) // CHECK-DAG: :[[@LINE]]:9: note: the fix is unsafe: code outside traversal may pass
        return -1;
    return 0;
}

static int count_one(PyObject *item, void *count) { return ++*(int *)count; }
int count_items(Box *self, int *count) { return walk(self, count_one, count); }
static int shares_its_walk(Box *self, visitproc visit, void *arg) { return walk(self, visit, arg); }
STATIC(shares_its_walk);

#if OLD
#define WHEN_BUSY if (self->busy)
#else
#define WHEN_BUSY
#endif

static int follows_a_head(Box *self, visitproc visit, void *arg)
{
    WHEN_BUSY
    visit(self->item, arg); // CHECK-DAG: :[[@LINE]]:5: note: no fix: in other builds this may be only a part
    return 0;
}
STATIC(follows_a_head);

// Variants.

#if !OLD
static void *state_of(PyObject *module) { return PyModule_GetState(module); }
#else // CHECK-DAG: :[[@LINE]]:1: note: the fix is unsafe: this branch defines the name in a way that gets no twin
static void *(*state_of)(PyObject *) = PyModule_GetState;
#endif

void *shared_state(PyObject *module) { return state_of(module); }
static int pointer_elsewhere(PyObject *module, visitproc visit, void *arg) { return !state_of(module); }
STATIC(pointer_elsewhere);

#define FAILED() (PyErr_Occurred() != NULL) // CHECK-DAG: :[[@LINE]]:19: note: the fix is unsafe: this expects an exception
static int failed(void) { return FAILED(); }

static int helper_reads_exception(PyObject *self, visitproc visit, void *arg)
{
    void *state = PyType_GetModuleState(Py_TYPE(self));
    return failed() ? 0 : !state;
}
STATIC(helper_reads_exception);

// New visits.

static int visit_old(PyObject *type, visitproc visit, void *arg)
{
#if OLD
    Py_VISIT(type); // CHECK-DAG: :[[@LINE]]:5: note: the fix is unsafe: the visit could be a second one
#endif
    return 0;
}

static int helper_visits_type(PyObject *self, visitproc visit, void *arg)
{
    return visit_old((PyObject *)Py_TYPE(self), visit, arg);
}
HEAP(helper_visits_type);

static void count_end(PyObject *self)
{
    --*(long *)PyType_GetModuleState(Py_TYPE(self)); // CHECK-DAG: :[[@LINE]]:16: note: the fix is unsafe: the type can then be cleared
}

static void counting_dealloc(PyObject *self) { count_end(self); }
static int dealloc_needs_module(PyObject *self, visitproc visit, void *arg) { return 0; }
HEAP(dealloc_needs_module, {Py_tp_dealloc, counting_dealloc},);

static int emptying_clear(Box *self)
{
    Py_CLEAR(self->item);
    return 0;
}

static void careless_dealloc(Box *self)
{
    Py_DECREF(self->item); // CHECK-DAG: :[[@LINE]]:5: note: the fix is unsafe: tp_clear can then run first
}

static int dealloc_needs_member(PyObject *self, visitproc visit, void *arg) { return 0; }
HEAP(dealloc_needs_member, {Py_tp_clear, emptying_clear}, {Py_tp_dealloc, careless_dealloc},);

static void reading_dealloc(Box *self)
{
    self->busy = ((Box *)self->item)->busy; // CHECK-DAG: :[[@LINE]]:{{.*}} note: the fix is unsafe: tp_clear can then run first
}

static int dealloc_reads_member(PyObject *self, visitproc visit, void *arg) { return 0; }
HEAP(dealloc_reads_member, {Py_tp_clear, emptying_clear}, {Py_tp_dealloc, reading_dealloc},);

static void registered_dealloc(PyObject *self)
{
    PyObject_GetAttrString((PyObject *)Py_TYPE(self), "registry"); // CHECK-DAG: :[[@LINE]]:5: note: the fix is unsafe: the type can then be cleared
}

static int dealloc_needs_attribute(PyObject *self, visitproc visit, void *arg) { return 0; }
HEAP(dealloc_needs_attribute, {Py_tp_dealloc, registered_dealloc},);

static void counting_free(void *self) { count_end(self); }
static int free_needs_module(PyObject *self, visitproc visit, void *arg) { return 0; } // CHECK-DAG: :[[@LINE]]:{{.*}} note: the fix is unsafe: more is then collected, and tp_free
HEAP(free_needs_module, {Py_tp_free, counting_free},);

// With --fix, the rules that have no fixes say so too.

static int allocates(PyObject *self, visitproc visit, void *arg)
{
    return !PyList_New(0); // CHECK-DAG: :[[@LINE]]:13: note: no fix: traversal must be written so that it needs no new
}
STATIC(allocates);
