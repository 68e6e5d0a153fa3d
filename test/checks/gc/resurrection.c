// RUN: cp %s %S/Inputs/dealloc.h . && %expect --checks='-*,gc-resurrection' -- %py315_flags
// RUN: %expect --checks='-*,gc-resurrection' -- %sys_flags
#include "dealloc.h"

#define SAVE PyObject *type, *value, *traceback; PyErr_Fetch(&type, &value, &traceback)
#define RESTORE PyErr_Restore(type, value, traceback)

static void announce(PyObject *self)
{
    SAVE;
    Py_XDECREF(PyObject_CallOneArg(BOX(self)->item, self));
    RESTORE;
}

static void right(PyObject *self)
{
    if (PyObject_CallFinalizerFromDealloc(self) < 0)
        return;
    PyObject_GC_UnTrack(self);
    PyObject_GC_Del(self);
}
STATIC_TYPE(right, GC, .tp_finalize = announce);

static void passed(PyObject *self)
{
    SAVE;
    Py_XDECREF(PyObject_CallMethod(self, "close", NULL)); // expect: gc-resurrection
    RESTORE;
    PyObject_Free(self);
}
STATIC_TYPE(passed, 0);

static void member_passed(PyObject *self)
{
    SAVE;
    Py_XDECREF(PyObject_CallMethod(BOX(self)->item, "close", NULL));
    PyErr_WarnFormat(PyExc_ResourceWarning, 1, "unclosed box at %p", self);
    Py_XDECREF(PyObject_CallFunction(BOX(self)->item, "n", (Py_ssize_t)self));
    PyErr_WriteUnraisable(NULL);
    RESTORE;
    PyObject_Free(self);
}
STATIC_TYPE(member_passed, 0);

static void printed(PyObject *self)
{
    if (PyErr_Occurred())
        PyErr_WriteUnraisable(self); // expect: gc-resurrection
    PyObject_Free(self);
}
STATIC_TYPE(printed, 0);

static void listed(PyObject *self)
{
    PyList_Append(BOX(self)->item, self); // expect: gc-resurrection
    PyObject_Free(self);
}
STATIC_TYPE(listed, 0);

static void revived(PyObject *self)
{
    Py_SET_REFCNT(self, 1);
    announce(self);
    Py_SET_REFCNT(self, Py_REFCNT(self) - 1);
    if (!Py_REFCNT(self))
        PyObject_Free(self);
}
STATIC_TYPE(revived, 0);

static void counted(PyObject *self)
{
    Py_INCREF(self);
    announce(self);
    Py_DECREF(self); // expect: gc-resurrection
    PyObject_Free(self);
}
STATIC_TYPE(counted, 0);

static void in_two_calls(PyObject *self)
{
    if (BOX(self)->flag) {
        BOX(self)->flag = 0;
        Py_INCREF(self);
        announce(self);
        Py_DECREF(self);
        return;
    }
    PyObject_Free(self);
}
STATIC_TYPE(in_two_calls, 0);

static void wrong_call(PyObject *self)
{
    PyObject_CallFinalizer(self); // expect: gc-resurrection
    PyObject_Free(self);
}
STATIC_TYPE(wrong_call, 0, .tp_finalize = announce);

static void ignored(PyObject *self)
{
    PyObject_CallFinalizerFromDealloc(self); // expect: gc-resurrection
    PyObject_GC_UnTrack(self);
    Py_CLEAR(BOX(self)->item);
    PyObject_GC_Del(self);
}
STATIC_TYPE(ignored, GC, .tp_finalize = announce);

static void wrong_sign(PyObject *self)
{
    if (PyObject_CallFinalizerFromDealloc(self) == 0) // expect: gc-resurrection
        return;
    PyObject_Free(self);
}
STATIC_TYPE(wrong_sign, 0, .tp_finalize = announce);

static int survives(PyObject *self)
{
    return PyObject_CallFinalizerFromDealloc(self) == -1;
}
static void by_helper(PyObject *self)
{
    if (!survives(self))
        PyObject_Free(self);
}
STATIC_TYPE(by_helper, 0, .tp_finalize = announce);

static void untracked(PyObject *self)
{
    PyObject_GC_UnTrack(self);
    if (PyObject_CallFinalizerFromDealloc(self)) // expect: gc-resurrection
        return;
    PyObject_GC_Del(self);
}
STATIC_TYPE(untracked, GC, .tp_finalize = announce);

static void tracked_again(PyObject *self)
{
    PyObject_GC_UnTrack(self);
    PyObject_GC_Track(self);
    if (PyObject_CallFinalizerFromDealloc(self))
        return;
    PyObject_GC_UnTrack(self);
    PyObject_GC_Del(self);
}
STATIC_TYPE(tracked_again, GC, .tp_finalize = announce);

static void never_finalized(PyObject *self) // expect: gc-resurrection
{
    PyObject_Free(self);
}
STATIC_TYPE(never_finalized, 0, .tp_finalize = announce);

static void close_box(PyObject *self)
{
    BOX(self)->flag = 0;
}
static void called_directly(PyObject *self)
{
    close_box(self);
    PyObject_Free(self);
}
STATIC_TYPE(called_directly, 0, .tp_finalize = close_box);

static void careless(PyObject *self)
{
    Py_XDECREF(PyObject_CallNoArgs(BOX(self)->item)); // expect: gc-resurrection
}
static void careless_finalizer(PyObject *self)
{
    right(self);
}
STATIC_TYPE(careless_finalizer, GC, .tp_finalize = careless);

static void unsaved(PyObject *self)
{
    Py_XDECREF(PyObject_CallMethod(BOX(self)->item, "close", NULL)); // expect: gc-resurrection
    PyObject_Free(self);
}
STATIC_TYPE(unsaved, 0);
