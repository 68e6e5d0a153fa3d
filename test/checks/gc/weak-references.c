// RUN: cp %s %S/Inputs/dealloc.h . && %expect --checks='-*,gc-weak-references' -- %py315_flags
// RUN: %expect --checks='-*,gc-weak-references' -- %sys_flags
// RUN: not %tt --checks='-*,gc-weak-references' --strict -- %py315_flags | FileCheck %s
#include "dealloc.h"

#define WEAK .tp_weaklistoffset = offsetof(Box, weak)

static void right(PyObject *self)
{
    PyObject_GC_UnTrack(self);
    if (BOX(self)->weak != NULL)
        PyObject_ClearWeakRefs(self);
    box_clear(self);
    Py_TYPE(self)->tp_free(self);
}
STATIC_TYPE(right, GC | Py_TPFLAGS_BASETYPE, WEAK);

static void omitted(PyObject *self) // expect: gc-weak-references
{
    box_clear(self);
    Py_TYPE(self)->tp_free(self);
}
STATIC_TYPE(omitted, 0, WEAK);

static void unsupported(PyObject *self)
{
    Py_TYPE(self)->tp_free(self);
}
STATIC_TYPE(unsupported, 0);

static void inverted(PyObject *self) // expect: gc-weak-references
{
    if (!BOX(self)->weak)
        PyObject_ClearWeakRefs(self);
    Py_TYPE(self)->tp_free(self);
}
STATIC_TYPE(inverted, 0, WEAK);

static void wrong_test(PyObject *self) // expect: gc-weak-references
{
    if (BOX(self)->item)
        PyObject_ClearWeakRefs(self);
    Py_TYPE(self)->tp_free(self);
}
STATIC_TYPE(wrong_test, 0, WEAK);

static void released_instead(PyObject *self) // expect: gc-weak-references
{
    Py_CLEAR(BOX(self)->weak);
    Py_TYPE(self)->tp_free(self);
}
STATIC_TYPE(released_instead, 0, WEAK);

static void chained(PyObject *self)
{
    right_type.tp_dealloc(self);
}
STATIC_TYPE(chained, GC, .tp_base = &right_type);

static void members_first(PyObject *self)
{
    PyObject_GC_UnTrack(self);
    // CHECK: :[[@LINE+1]]:5: error: a member of 'members_first' is released before the weak references
    Py_CLEAR(BOX(self)->item);
    right_type.tp_dealloc(self);
}
STATIC_TYPE(members_first, GC, .tp_base = &right_type);

static void not_chained(PyObject *self) // expect: gc-weak-references
{
    PyObject_GC_UnTrack(self);
    box_clear(self);
    Py_TYPE(self)->tp_free(self);
}
STATIC_TYPE(not_chained, GC, .tp_base = &right_type);

static void over_object(PyObject *self) // expect: gc-weak-references
{
    PyBaseObject_Type.tp_dealloc(self);
}
STATIC_TYPE(over_object, 0, WEAK);

void elsewhere(PyObject *self);
static void out_of_sight(PyObject *self)
{
    elsewhere(self);
    Py_TYPE(self)->tp_free(self);
}
STATIC_TYPE(out_of_sight, 0, WEAK);

static void announce(PyObject *self)
{
    Py_XDECREF(PyObject_CallOneArg(BOX(self)->item, self));
}
static void before_finalizer(PyObject *self)
{
    PyObject_ClearWeakRefs(self);
    if (PyObject_CallFinalizerFromDealloc(self) < 0) // expect: gc-weak-references
        return;
    Py_TYPE(self)->tp_free(self);
}
STATIC_TYPE(before_finalizer, 0, WEAK, .tp_finalize = announce);

static void close_quietly(PyObject *self)
{
    BOX(self)->flag = 0;
}
static void before_quiet_finalizer(PyObject *self)
{
    PyObject_ClearWeakRefs(self);
    if (PyObject_CallFinalizerFromDealloc(self) < 0)
        return;
    Py_TYPE(self)->tp_free(self);
}
STATIC_TYPE(before_quiet_finalizer, 0, WEAK, .tp_finalize = close_quietly);

static int clear_always(PyObject *self)
{
    PyObject_ClearWeakRefs(self); // expect: gc-weak-references
    return 0;
}
static void in_clear(PyObject *self)
{
    clear_always(self);
    PyObject_GC_Del(self);
}
STATIC_TYPE(in_clear, GC, WEAK, .tp_clear = clear_always);

static int clear_if_any(PyObject *self)
{
    if (BOX(self)->weak)
        PyObject_ClearWeakRefs(self);
    return 0;
}
static void in_clear_if_any(PyObject *self)
{
    clear_if_any(self);
    PyObject_GC_Del(self);
}
STATIC_TYPE(in_clear_if_any, GC, WEAK, .tp_clear = clear_if_any);

PyTypeObject no_dealloc = { // expect: gc-weak-references
    PyVarObject_HEAD_INIT(NULL, 0).tp_name = "no_dealloc", .tp_basicsize = sizeof(Box), WEAK};

static PyMemberDef offsets[] = {{"__weaklistoffset__", T_PYSSIZET, offsetof(Box, weak), READONLY}, {NULL}};
static PyType_Slot plain_slots[] = {{Py_tp_members, offsets}, {0, NULL}};
PyType_Spec default_plain = {"default_plain", sizeof(Box), 0, 0, plain_slots}; // expect: gc-weak-references
static PyType_Slot gc_slots[] = {{Py_tp_members, offsets}, {Py_tp_traverse, box_traverse}, {0, NULL}};
PyType_Spec default_gc = {"default_gc", sizeof(Box), 0, GC, gc_slots};

// Only a constructor that fails leaves this member NULL, and then nothing refers to the object.
typedef struct { PyObject_HEAD PyObject *source, *weak; } View;
static PyObject *view_new(PyTypeObject *type, PyObject *arguments, PyObject *keywords)
{
    View *self = (View *)type->tp_alloc(type, 0);
    if (self)
        self->source = Py_NewRef(arguments);
    return (PyObject *)self;
}
static void view_end(View *self)
{
    if (self->source) {
        Py_DECREF(self->source);
        PyObject_ClearWeakRefs((PyObject *)self);
    }
    PyObject_Free(self);
}
PyTypeObject view = {PyVarObject_HEAD_INIT(NULL, 0) "view", sizeof(View), .tp_new = view_new,
                     .tp_dealloc = (destructor)view_end, .tp_weaklistoffset = offsetof(View, weak)};
