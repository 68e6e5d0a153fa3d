// RUN: cp %s %S/Inputs/dealloc.h . && %expect --checks='-*,gc-type-reference' -- %py315_flags
// RUN: %expect --checks='-*,gc-type-reference' -- %sys_flags
#include "dealloc.h"

static void right(PyObject *self)
{
    PyTypeObject *type = Py_TYPE(self);
    ((freefunc)PyType_GetSlot(type, Py_tp_free))(self);
    Py_DECREF(type);
}
HEAP_TYPE(right, 0);

static void omitted(PyObject *self) // expect: gc-type-reference
{
    Py_TYPE(self)->tp_free(self);
}
HEAP_TYPE(omitted, 0);

static void right_static(PyObject *self)
{
    Py_TYPE(self)->tp_free(self);
}
STATIC_TYPE(right_static, Py_TPFLAGS_BASETYPE);

static void early(PyObject *self)
{
    Py_DECREF(Py_TYPE(self)); // expect: gc-type-reference
    Py_TYPE(self)->tp_free(self);
}
HEAP_TYPE(early, 0);

static void from_freed(PyObject *self)
{
    PyObject_Free(self);
    Py_DECREF(Py_TYPE(self)); // expect: gc-type-reference
}
HEAP_TYPE(from_freed, 0);

static void twice(PyObject *self)
{
    PyTypeObject *type = Py_TYPE(self);
    right(self);
    Py_DECREF(type); // expect: gc-type-reference
}
HEAP_TYPE(twice, 0);

static void by_heap_base(PyObject *self)
{
    right(self);
}
HEAP_TYPE(by_heap_base, 0);

static void over_static_base(PyObject *self) // expect: gc-type-reference
{
    PyList_Type.tp_dealloc(self);
}
HEAP_TYPE(over_static_base, 0, {Py_tp_base, &PyList_Type}, );

static void after_static_base(PyObject *self)
{
    PyTypeObject *type = Py_TYPE(self);
    PyList_Type.tp_dealloc(self);
    Py_CLEAR(type);
}
HEAP_TYPE(after_static_base, 0, {Py_tp_base, &PyList_Type}, );

static void one_branch(PyObject *self) // expect: gc-type-reference
{
    PyTypeObject *type = Py_TYPE(self);
    if (!BOX(self)->item) {
        type->tp_free(self);
        return;
    }
    type->tp_free(self);
    Py_DECREF(type);
}
HEAP_TYPE(one_branch, 0);

static void resurrected(PyObject *self)
{
    PyTypeObject *type = Py_TYPE(self);
    if (PyObject_CallFinalizerFromDealloc(self) < 0)
        return;
    type->tp_free(self);
    Py_XDECREF(type);
}
HEAP_TYPE(resurrected, 0);

static void of_static(PyObject *self)
{
    PyTypeObject *type = Py_TYPE(self);
    type->tp_free(self);
    Py_DECREF(type); // expect: gc-type-reference
}
STATIC_TYPE(of_static, 0);

static void either(PyObject *self)
{
    PyTypeObject *type = Py_TYPE(self);
    type->tp_free(self);
    if (type->tp_flags & Py_TPFLAGS_HEAPTYPE)
        Py_DECREF(type);
}
HEAP_TYPE(either, 0);
STATIC_TYPE(either, 0);

/* Python releases the type of a subclass itself. */
static void either_with_subclasses(PyObject *self)
{
    PyTypeObject *type = Py_TYPE(self);
    type->tp_free(self);
    if (PyType_HasFeature(type, Py_TPFLAGS_HEAPTYPE))
        Py_DECREF(type); // expect: gc-type-reference
}
STATIC_TYPE(either_with_subclasses, Py_TPFLAGS_BASETYPE);

static PyObject *spare;
static void recycled(PyObject *self)
{
    if (spare)
        right(self);
    else
        spare = self;
}
HEAP_TYPE(recycled, 0);

static Box *pool;
PyObject *pooled_new(PyTypeObject *type, PyObject *args, PyObject *keywords)
{
    return pool ? PyObject_Init((PyObject *)pool, type) : type->tp_alloc(type, 0);
}
static void pooled(PyObject *self) // expect: gc-type-reference
{
    if (pool)
        right(self);
    else
        pool = BOX(self);
}
HEAP_TYPE(pooled, 0, {Py_tp_new, pooled_new}, );

static void pooled_and_released(PyObject *self)
{
    pool = BOX(self);
    Py_DECREF(Py_TYPE(self));
}
HEAP_TYPE(pooled_and_released, 0, {Py_tp_new, pooled_new}, );

void release_later(PyTypeObject *type);
static void out_of_sight(PyObject *self)
{
    PyTypeObject *type = Py_TYPE(self);
    type->tp_free(self);
    release_later(type);
}
HEAP_TYPE(out_of_sight, 0);
