#include <Python.h>
#include <stddef.h>

#define DEFINE(name) \
    static PyObject *name##_put(name *self, PyObject *value) \
    { \
        Py_XSETREF(self->first, Py_NewRef(value)); \
        Py_XSETREF(self->second, Py_NewRef(value)); \
        Py_RETURN_NONE; \
    } \
    static PyMethodDef name##_methods[] = {{"put", (PyCFunction)name##_put, METH_O, NULL}, {NULL, NULL, 0, NULL}}; \
    PyTypeObject name##Type = {.tp_name = #name, .tp_basicsize = sizeof(name), .tp_flags = Py_TPFLAGS_HAVE_GC, \
                               .tp_traverse = (traverseproc)name##_traverse, .tp_clear = (inquiry)name##_clear, \
                               .tp_dealloc = (destructor)name##_dealloc, .tp_methods = name##_methods, \
                               .tp_new = PyType_GenericNew};

/* A flag says whether it is owned. */
typedef struct {
    PyObject_HEAD
    PyObject *first;
    PyObject *second;
    int borrows;
} Flagged;

// CHECK: [gc-unvisited-member]
// CHECK: the fix is unsafe: the other slots treat this member as owned only at times
static int Flagged_traverse(Flagged *self, visitproc visit, void *arg)
{
    Py_VISIT(self->first);
    return 0;
}

static int Flagged_clear(Flagged *self)
{
    Py_CLEAR(self->first);
    if (!self->borrows)
        Py_CLEAR(self->second);
    return 0;
}

static void Flagged_dealloc(Flagged *self)
{
    PyObject_GC_UnTrack(self);
    Py_XDECREF(self->first);
    if (!self->borrows)
        Py_CLEAR(self->second);
    Py_TYPE(self)->tp_free(self);
}
DEFINE(Flagged)

/* Older Pythons borrow it. */
#if PY_VERSION_HEX >= 0x030D0000
#define SEE(o) Py_VISIT(o)
#define DROP(o) Py_CLEAR(o)
#else
#define SEE(o)
#define DROP(o)
#endif
typedef struct {
    PyObject_HEAD
    PyObject *first;
    PyObject *second;
} Held;

static int Held_traverse(Held *self, visitproc visit, void *arg)
{
    Py_VISIT(self->first);
    SEE(self->second);
    return 0;
}

static int Held_clear(Held *self)
{
    Py_CLEAR(self->first);
    DROP(self->second);
    return 0;
}

// CHECK: [gc-unreleased-member]
// CHECK: the fix is unsafe: in other builds the member may be borrowed, or missing
static void Held_dealloc(Held *self)
{
    PyObject_GC_UnTrack(self);
    Py_XDECREF(self->first);
    Py_TYPE(self)->tp_free(self);
}
DEFINE(Held)

/* Another build releases it. */
typedef struct {
    PyObject_HEAD
    PyObject *first;
    PyObject *second;
} Twice;

static int Twice_traverse(Twice *self, visitproc visit, void *arg)
{
    Py_VISIT(self->first);
    Py_VISIT(self->second);
    return 0;
}

static int Twice_clear(Twice *self)
{
    Py_CLEAR(self->first);
    Py_CLEAR(self->second);
    return 0;
}

// CHECK: [gc-unreleased-member]
// CHECK: no fix: other builds release it here, and would do so twice
static void Twice_dealloc(Twice *self)
{
    PyObject_GC_UnTrack(self);
    Py_XDECREF(self->first);
#ifdef Py_GIL_DISABLED
    Py_XDECREF(self->second);
#endif
    Py_TYPE(self)->tp_free(self);
}
DEFINE(Twice)

/* Another build visits it. */
typedef struct {
    PyObject_HEAD
    PyObject *first;
    PyObject *second;
} Seen;

// CHECK: [gc-unvisited-member]
// CHECK: no fix: other builds visit it here, and would do so twice
static int Seen_traverse(Seen *self, visitproc visit, void *arg)
{
    Py_VISIT(self->first);
#ifdef Py_GIL_DISABLED
    Py_VISIT(self->second);
#endif
    return 0;
}

static int Seen_clear(Seen *self)
{
    Py_CLEAR(self->first);
    Py_CLEAR(self->second);
    return 0;
}

static void Seen_dealloc(Seen *self)
{
    PyObject_GC_UnTrack(self);
    Py_XDECREF(self->first);
    Py_XDECREF(self->second);
    Py_TYPE(self)->tp_free(self);
}
DEFINE(Seen)

/* It is kept for later. */
PyObject *pending;
typedef struct {
    PyObject_HEAD
    PyObject *first;
    PyObject *second;
} Stored;

static int Stored_traverse(Stored *self, visitproc visit, void *arg)
{
    Py_VISIT(self->first);
    Py_VISIT(self->second);
    return 0;
}

static int Stored_clear(Stored *self)
{
    Py_CLEAR(self->first);
    Py_CLEAR(self->second);
    return 0;
}

static void Stored_dealloc(Stored *self)
{
    PyObject_GC_UnTrack(self);
    Py_XDECREF(self->first);
    pending = self->second;
    Py_TYPE(self)->tp_free(self);
}
DEFINE(Stored)

/* A callback releases it. */
int release_later(void *object);
typedef struct {
    PyObject_HEAD
    PyObject *first;
    PyObject *second;
} Deferred;

static int Deferred_traverse(Deferred *self, visitproc visit, void *arg)
{
    Py_VISIT(self->first);
    Py_VISIT(self->second);
    return 0;
}

static int Deferred_clear(Deferred *self)
{
    Py_CLEAR(self->first);
    Py_CLEAR(self->second);
    return 0;
}

static void Deferred_dealloc(Deferred *self)
{
    PyObject_GC_UnTrack(self);
    Py_XDECREF(self->first);
    Py_AddPendingCall(release_later, self->second);
    Py_TYPE(self)->tp_free(self);
}
DEFINE(Deferred)

/* A tuple takes it over. */
typedef struct {
    PyObject_HEAD
    PyObject *first;
    PyObject *second;
} Built;

static int Built_traverse(Built *self, visitproc visit, void *arg)
{
    Py_VISIT(self->first);
    Py_VISIT(self->second);
    return 0;
}

static int Built_clear(Built *self)
{
    Py_CLEAR(self->first);
    Py_CLEAR(self->second);
    return 0;
}

static void Built_dealloc(Built *self)
{
    PyObject_GC_UnTrack(self);
    Py_XDECREF(self->first);
    Py_XDECREF(Py_BuildValue("(N)", self->second));
    Py_TYPE(self)->tp_free(self);
}
DEFINE(Built)

/* This tuple does not. */
typedef struct {
    PyObject_HEAD
    PyObject *first;
    PyObject *second;
} Lent;

static int Lent_traverse(Lent *self, visitproc visit, void *arg)
{
    Py_VISIT(self->first);
    Py_VISIT(self->second);
    return 0;
}

static int Lent_clear(Lent *self)
{
    Py_CLEAR(self->first);
    Py_CLEAR(self->second);
    return 0;
}

// CHECK: [gc-unreleased-member]
// CHECK: the fix is unsafe: other builds run this code
static void Lent_dealloc(Lent *self)
{
    PyObject_GC_UnTrack(self);
    Py_XDECREF(self->first);
    Py_XDECREF(Py_BuildValue("(O)", self->second));
#ifdef TRACE
    puts("freed");
#endif
    Py_TYPE(self)->tp_free(self);
}
DEFINE(Lent)

// CHECK: [gc-type-reference]
// CHECK: no fix: other builds release it here, and would do so twice
static void heap_dealloc(PyObject *self)
{
    PyTypeObject *tp = Py_TYPE(self);
    tp->tp_free(self);
#if PY_VERSION_HEX < 0x030C0000
    Py_DECREF(tp);
#endif
}
static PyType_Slot heap_slots[] = {{Py_tp_dealloc, heap_dealloc}, {0, NULL}};
PyType_Spec heap_spec = {"m.Heap", sizeof(PyObject), 0, Py_TPFLAGS_DEFAULT, heap_slots};

/* Its instances do not own the type. */
static PyObject *light_new(PyTypeObject *type, PyObject *args, PyObject *keywords)
{
    PyObject *self = type->tp_alloc(type, 0);
    if (self)
        Py_DECREF(type);
    return self;
}
static void light_dealloc(PyObject *self) { Py_TYPE(self)->tp_free(self); }
static PyType_Slot light_slots[] = {{Py_tp_new, light_new}, {Py_tp_dealloc, light_dealloc}, {0, NULL}};
PyType_Spec light_spec = {"m.Light", sizeof(PyObject), 0, Py_TPFLAGS_DEFAULT, light_slots};

typedef struct {
    PyObject_HEAD
    PyObject *weak;
} Raw;
static PyObject *raw_new(PyTypeObject *type, PyObject *args, PyObject *keywords) { return (PyObject *)PyObject_New(Raw, type); }

// CHECK: [gc-weak-references]
// CHECK: the fix is unsafe: this allocation may leave the list of weak references unset
static void raw_dealloc(PyObject *self) { PyObject_Free(self); }
PyTypeObject RawType = {.tp_name = "Raw", .tp_basicsize = sizeof(Raw), .tp_new = raw_new, .tp_dealloc = raw_dealloc,
                        .tp_weaklistoffset = offsetof(Raw, weak)};
