// RUN: cp %s %S/Inputs/dealloc.h . && %expect --checks='-*,gc-trashcan' -- %py315_flags
// RUN: %expect --checks='-*,gc-trashcan' -- %sys_flags
// RUN: %tt --checks='-*,gc-trashcan' --min-python=3.14 -- %py315_flags
// RUN: not %tt --checks='-*,gc-trashcan' --strict -- %py315_flags | grep 'has no trashcan, so' | FileCheck %s --implicit-check-not=trashcan.c:
#include "dealloc.h"

static void right(PyObject *self)
{
    PyObject_GC_UnTrack(self);
    if (BOX(self)->flag)
        return;
    Py_CLEAR(BOX(self)->name);
    Py_TRASHCAN_BEGIN(self, right)
    box_clear(self);
    PyObject_GC_Del(self);
    Py_TRASHCAN_END
}
STATIC_TYPE(right, GC | Py_TPFLAGS_BASETYPE);

static void tracked(PyObject *self)
{
    Py_TRASHCAN_BEGIN(self, tracked) // expect: gc-trashcan
    PyObject_GC_UnTrack(self);
    box_clear(self);
    PyObject_GC_Del(self);
    Py_TRASHCAN_END
}
STATIC_TYPE(tracked, GC);

static void plain(PyObject *self)
{
    Py_TRASHCAN_BEGIN(self, plain) // expect: gc-trashcan
    box_clear(self);
    PyObject_Free(self);
    Py_TRASHCAN_END
}
STATIC_TYPE(plain, 0);

static void copied(PyObject *self)
{
    PyObject_GC_UnTrack(self);
    Py_TRASHCAN_BEGIN(self, right) // expect: gc-trashcan
    box_clear(self);
    PyObject_GC_Del(self);
    Py_TRASHCAN_END
}
STATIC_TYPE(copied, GC);

static void names_clear(PyObject *self)
{
    PyObject_GC_UnTrack(self);
    Py_TRASHCAN_BEGIN(self, box_clear) // expect: gc-trashcan
    box_clear(self);
    PyObject_GC_Del(self);
    Py_TRASHCAN_END
}
STATIC_TYPE(names_clear, GC);

static void before(PyObject *self)
{
    PyObject_GC_UnTrack(self);
    Py_XDECREF(BOX(self)->name); // expect: gc-trashcan
    Py_TRASHCAN_BEGIN(self, before)
    Py_XDECREF(BOX(self)->item);
    PyObject_GC_Del(self);
    Py_TRASHCAN_END
}
STATIC_TYPE(before, GC);

static void returns(PyObject *self)
{
    PyObject_GC_UnTrack(self);
    Py_TRASHCAN_BEGIN(self, returns)
    if (BOX(self)->flag)
        return; // expect: gc-trashcan
    PyObject_GC_Del(self);
    Py_TRASHCAN_END
}
STATIC_TYPE(returns, GC);

static void jumps(PyObject *self)
{
    PyObject_GC_UnTrack(self);
    Py_TRASHCAN_BEGIN(self, jumps)
    if (BOX(self)->flag)
        goto done;
    PyObject_GC_Del(self);
done:;
    Py_TRASHCAN_END
    return;
}
STATIC_TYPE(jumps, GC);

#define TEARDOWN_BEGIN(op, function) PyObject_GC_UnTrack(op); Py_TRASHCAN_BEGIN(op, function)
#define TEARDOWN_END Py_TRASHCAN_END

static void freed_after(PyObject *self)
{
    TEARDOWN_BEGIN(self, freed_after)
    box_clear(self);
    TEARDOWN_END
    PyObject_GC_Del(self); // expect: gc-trashcan
}
STATIC_TYPE(freed_after, GC);

static void type_after(PyObject *self)
{
    PyTypeObject *type = Py_TYPE(self);
    TEARDOWN_BEGIN(self, type_after)
    box_clear(self);
    type->tp_free(self);
    TEARDOWN_END
    Py_DECREF(type); // expect: gc-trashcan
}
HEAP_TYPE(type_after, GC, {Py_tp_traverse, box_traverse}, );

static void type_inside(PyObject *self)
{
    PyTypeObject *type = Py_TYPE(self);
    TEARDOWN_BEGIN(self, type_inside)
    box_clear(self);
    type->tp_free(self);
    Py_DECREF(type);
    TEARDOWN_END
}
HEAP_TYPE(type_inside, GC, {Py_tp_traverse, box_traverse}, );

// CHECK: trashcan.c:[[@LINE+1]]:13: error: 'only_in_base' has no trashcan
static void only_in_base(PyObject *self)
{
    PyObject_GC_UnTrack(self);
    box_clear(self);
    right_type.tp_dealloc(self);
}
STATIC_TYPE(only_in_base, GC, .tp_base = &right_type);

static void holds_nothing(PyObject *self)
{
    PyObject_GC_UnTrack(self);
    PyObject_GC_Del(self);
}
STATIC_TYPE(holds_nothing, GC);

static void chosen(PyObject *self)
{
    Py_TRASHCAN_BEGIN(self, chosen) // expect: gc-trashcan
    Py_TYPE(self)->tp_free(self);
    Py_TRASHCAN_END
}

PyObject *metaclass_new(PyTypeObject *metaclass, PyObject *args, PyObject *keywords)
{
    PyTypeObject *made = (PyTypeObject *)PyType_Type.tp_new(metaclass, args, NULL);
    if (keywords) {
        made->tp_flags &= ~GC;
        made->tp_dealloc = chosen;
    } else {
        made->tp_flags |= GC;
        made->tp_dealloc = right_type.tp_dealloc;
    }
    return (PyObject *)made;
}
