// RUN: cp %s %S/Inputs/dealloc.h . && %expect --checks='-*,gc-late-untrack' -- %py315_flags
// RUN: %expect --checks='-*,gc-late-untrack' -- %sys_flags
// RUN: %expect --checks='-*,gc-late-untrack' -- %py314t_flags
// RUN: not %tt --checks='-*,gc-late-untrack' -- %py315_flags | FileCheck %s
#include "dealloc.h"

static void right(PyObject *self)
{
    PyObject_GC_UnTrack(self);
    box_clear(self);
    Py_TYPE(self)->tp_free(self);
}
STATIC_TYPE(right, GC | Py_TPFLAGS_BASETYPE);

static void late(PyObject *self)
{
    // CHECK: :[[@LINE+1]]:5: error: 'Py_XDECREF' releases a reference while the dying 'late' is still tracked
    Py_XDECREF(BOX(self)->item); // expect: gc-late-untrack
    // CHECK: :[[@LINE+1]]:5: note: it is untracked only here
    PyObject_GC_UnTrack(self);
    // CHECK: note: 'item' gets its object here
    PyObject_GC_Del(self);
}
STATIC_TYPE(late, GC);

static void plain(PyObject *self)
{
    Py_XDECREF(BOX(self)->item);
    Py_TYPE(self)->tp_free(self);
}
STATIC_TYPE(plain, 0);

static void only_a_string(PyObject *self)
{
    Py_XDECREF(BOX(self)->name);
    PyObject_GC_Del(self);
}
STATIC_TYPE(only_a_string, GC);

static void drop(PyObject **place)
{
    Py_CLEAR(*place);
}
static void before_base(PyObject *self)
{
    // CHECK: :[[@LINE+2]]:5: error: 'drop' releases a reference while the dying 'before_base' is still tracked
    // CHECK: :[[@LINE-5]]:5: note: 'Py_CLEAR' releases a reference here
    drop(&BOX(self)->item); // expect: gc-late-untrack
    Py_CLEAR(BOX(self)->weak);
    right_type.tp_dealloc(self);
}
STATIC_TYPE(before_base, GC, .tp_base = &right_type);

static void only_base(PyObject *self)
{
    BOX(self)->flag = 0;
    right_type.tp_dealloc(self);
}
STATIC_TYPE(only_base, GC, .tp_base = &right_type);

static void plain_base(PyObject *self)
{
    Py_CLEAR(BOX(self)->item);
    Py_TYPE(self)->tp_free(self);
}
STATIC_TYPE(plain_base, Py_TPFLAGS_BASETYPE);
static void over_plain_base(PyObject *self)
{
    plain_base_type.tp_dealloc(self); // expect: gc-late-untrack
}
STATIC_TYPE(over_plain_base, GC, .tp_base = &plain_base_type);

static void begin(void *object)
{
    PyObject_GC_UnTrack(object);
}
static void by_helper(PyObject *self)
{
    begin(self);
    box_clear(self);
    PyObject_GC_Del(self);
}
STATIC_TYPE(by_helper, GC);

static void another_object(PyObject *self)
{
    begin(BOX(self)->item);
    Py_CLEAR(BOX(self)->item); // expect: gc-late-untrack
    PyObject_GC_Del(self);
}
STATIC_TYPE(another_object, GC);

static void one_branch(PyObject *self)
{
    if (BOX(self)->weak) {
        PyObject_GC_UnTrack(self);
        PyObject_ClearWeakRefs(self);
    }
    Py_CLEAR(BOX(self)->item); // expect: gc-late-untrack
    PyObject_GC_Del(self);
}
STATIC_TYPE(one_branch, GC);

static void if_tracked(PyObject *self)
{
    if (PyObject_GC_IsTracked(self))
        PyObject_GC_UnTrack(self);
    box_clear(self);
    PyObject_GC_Del(self);
}
STATIC_TYPE(if_tracked, GC);

static void if_gc(PyObject *self)
{
    if (PyType_IS_GC(Py_TYPE(self))) {
        BOX(self)->flag = 0;
        PyObject_GC_UnTrack(self);
    }
    box_clear(self);
    Py_TYPE(self)->tp_free(self);
}
STATIC_TYPE(if_gc, GC);

static void callbacks(PyObject *self)
{
    PyObject_ClearWeakRefs(self); // expect: gc-late-untrack
    PyObject_GC_UnTrack(self);
    PyObject_GC_Del(self);
}
STATIC_TYPE(callbacks, GC);

static void other_threads(PyObject *self)
{
    Py_BEGIN_ALLOW_THREADS // expect: gc-late-untrack
    Py_END_ALLOW_THREADS
    PyObject_GC_Del(self);
}
STATIC_TYPE(other_threads, GC);

static void only_raises(PyObject *self)
{
    if (BOX(self)->flag)
        PyErr_SetString(PyExc_SystemError, "still open");
    right(self);
}
STATIC_TYPE(only_raises, GC);

static void finalized(PyObject *self)
{
    PyObject *type, *value, *traceback;
    if (PyObject_CallFinalizerFromDealloc(self) < 0)
        return;
    PyErr_Fetch(&type, &value, &traceback);
    PyObject_GC_UnTrack(self);
    box_clear(self);
    PyErr_Restore(type, value, traceback);
    PyObject_GC_Del(self);
}
STATIC_TYPE(finalized, GC);

static void tracked_again(PyObject *self)
{
    PyObject_GC_UnTrack(self);
    PyObject_GC_Track(self);
    if (PyObject_CallFinalizerFromDealloc(self) < 0)
        return;
    Py_CLEAR(BOX(self)->item); // expect: gc-late-untrack
    PyObject_GC_Del(self);
}
STATIC_TYPE(tracked_again, GC);

static void revived(PyObject *self)
{
    Py_SET_REFCNT(self, 1);
    Py_XDECREF(PyObject_CallMethod(self, "close", NULL));
    Py_SET_REFCNT(self, 0);
    PyObject_GC_UnTrack(self);
    PyObject_GC_Del(self);
}
STATIC_TYPE(revived, GC);

static PyObject *spare;
static void recycled(PyObject *self)
{
    spare = self; // expect: gc-late-untrack
}
STATIC_TYPE(recycled, GC);

void elsewhere(PyObject *self);
static void out_of_sight(PyObject *self)
{
    elsewhere(self);
    box_clear(self);
    PyObject_GC_Del(self);
}
STATIC_TYPE(out_of_sight, GC);

static void trashcan(PyObject *self)
{
    PyObject_GC_UnTrack(self);
    Py_TRASHCAN_BEGIN(self, trashcan)
    box_clear(self);
    PyObject_GC_Del(self);
    Py_TRASHCAN_END
}
STATIC_TYPE(trashcan, GC);

#define ITERATOR(name)                                                                          \
    PyTypeObject name##_type = {PyVarObject_HEAD_INIT(NULL, 0).tp_name = #name, .tp_flags = GC, \
                                .tp_basicsize = sizeof(name), .tp_traverse = box_traverse, .tp_dealloc = name##_dealloc}

typedef struct {
    PyObject_HEAD
    PyObject *over;
} Hidden;
static void Hidden_dealloc(PyObject *self)
{
    Py_DECREF(((Hidden *)self)->over);
    PyObject_GC_Del(self);
}
ITERATOR(Hidden);
PyObject *never_tracked(PyObject *over)
{
    Hidden *made = PyObject_GC_New(Hidden, &Hidden_type);
    if (made)
        made->over = PyObject_GetIter(over);
    return (PyObject *)made;
}

typedef struct {
    PyObject_HEAD
    PyObject *over;
} Seen;
static void Seen_dealloc(PyObject *self)
{
    Py_DECREF(((Seen *)self)->over); // expect: gc-late-untrack
    PyObject_GC_Del(self);
}
ITERATOR(Seen);
PyObject *tracked_by_hand(PyObject *over)
{
    Seen *made = PyObject_GC_New(Seen, &Seen_type);
    if (made) {
        made->over = PyObject_GetIter(over);
        PyObject_GC_Track(made);
    }
    return (PyObject *)made;
}
