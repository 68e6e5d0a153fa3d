// Where a fix could be wrong there is none, and a note says why.
// RUN: cp %s . && not %tt --fix --checks='-*,traverse-refcount,traverse-prefer-duringgc' -- %py315_flags > %t
// RUN: cmp %s declined.c && FileCheck %s < %t
#include <Python.h>

typedef struct {
    PyObject_HEAD
    PyObject *item, *cache;
} Box;
static char token;

static PyTypeObject *returned(PyObject *op)
{
    PyTypeObject *base;
    PyType_GetBaseByToken(Py_TYPE(op), &token, &base);
    return base; // CHECK-DAG: :[[@LINE]]:5: note: no fix: the reference escapes: it is returned here
}

static void keep(Box *self, PyObject *value)
{
    self->cache = value; // CHECK-DAG: :[[@LINE]]:{{.*}} note: no fix: the reference escapes: it is stored here
}

static void stored_by_helper(Box *self)
{
    PyObject *type = PyObject_Type((PyObject *)self);
    keep(self, type);
}

static void cleared_meanwhile(Box *self)
{
    PyObject *old = Py_NewRef(self->item);
    Py_CLEAR(self->item); // CHECK-DAG: :[[@LINE]]:5: note: no fix: 'Py_CLEAR' may free the object
    self->cache = old->ob_type ? Py_None : NULL;
    Py_DECREF(old);
}

static int taken_for_caller(Box *self)
{
    Py_INCREF(self->item);
    if (self->cache)
        return 0; // CHECK-DAG: :[[@LINE]]:9: note: no fix: the reference is not released on every path
    Py_DECREF(self->item);
    return -1;
}

static void released_in_other_build(PyObject *op)
{
    PyObject *type = PyObject_Type(op);
#ifdef OTHER
    Py_DECREF(type); // CHECK-DAG: :[[@LINE]]:15: note: no fix: code that this build leaves out uses 'type'
#else
    Py_XDECREF(type);
#endif
}

static void released_twice(PyObject *op)
{
    Py_INCREF(op);
    Py_DECREF(op);
    Py_DECREF(op); // CHECK-DAG: :[[@LINE]]:5: note: no fix: this may release a reference that other code took
}

static void *counted(PyObject *m)
{
    static int calls; // CHECK-DAG: :[[@LINE]]:5: note: no fix: {{.*}} a twin would not share this static variable
    return calls++ ? PyModule_GetState(m) : NULL;
}

static const void *remembered(PyObject *m)
{
    static const void *last; // CHECK-DAG: :[[@LINE]]:5: note: no fix: {{.*}} a twin would not share this static
    return last ? last : (last = PyModule_GetState(m));
}

#ifdef OTHER
#define COUNT() static const char *last; last = "" // CHECK-DAG: :[[@LINE]]:17: note: no fix: {{.*}} this static
#else
#define COUNT()
#endif
static void *counted_elsewhere(PyObject *m)
{
    COUNT();
    return PyModule_GetState(m);
}

#define SOURCE m
static void *removes_macro(PyObject *m)
{
    return PyModule_GetState(SOURCE);
#undef SOURCE // CHECK-DAG: :[[@LINE]]:1: note: no fix: {{.*}} it removes a macro that a twin would need too
}

static void after_other_head(PyObject *op)
{
    Py_INCREF(op);
#ifdef OTHER
    if (token)
#endif
        Py_DECREF(op); // CHECK-DAG: :[[@LINE]]:9: note: no fix: in other builds this may be only a part of a statement
}

int taken_DuringGC; // CHECK-DAG: :[[@LINE]]:5: note: no fix: {{.*}} the name 'taken_DuringGC' is taken
static void *taken(PyObject *m)
{
    return PyModule_GetState(m);
}

static void *in_table(PyObject *m)
{
    return PyModule_GetState(m); // CHECK-DAG: note: no fix: code outside traversal may use 'in_table'
}
void *(*const getters[])(PyObject *) = {in_table};

static void *expects_exception(PyObject *m)
{
    void *state = PyModule_GetState(m); // CHECK-DAG: = unsafe fix: Use 'PyModule_GetState_DuringGC'
    assert(state || PyErr_Occurred());
    return state;
}

static void released_under_other_name(PyObject *op)
{
    PyObject *type = PyObject_Type(op);
    if (type)
        Py_DECREF(Py_TYPE(op)); // CHECK-DAG: :[[@LINE]]:9: note: no fix: 'Py_DECREF' may free the object
}

static int box_traverse(PyObject *op, visitproc visit, void *arg)
{
    Py_XDECREF(returned(op));
    stored_by_helper((Box *)op);
    cleared_meanwhile((Box *)op);
    taken_for_caller((Box *)op);
    released_in_other_build(op);
    released_twice(op);
    released_under_other_name(op);
    after_other_head(op);
    return remembered(op) && removes_macro(op) && counted_elsewhere(op) && counted(op) && taken(op) && getters[0](op) && expects_exception(op);
}

int other(PyObject *m)
{
    return remembered(m) && removes_macro(m) && counted_elsewhere(m) && counted(m) && taken(m);
}

PyTypeObject BoxType = {.tp_traverse = box_traverse};
