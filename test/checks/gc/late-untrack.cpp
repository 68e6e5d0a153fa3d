// RUN: cp %s . && %expect --checks='-*,gc-late-untrack' -- %sys_flags
#include <Python.h>
#include <map>

struct Reference {
    PyObject *object;
    ~Reference() { Py_XDECREF(object); }
};
using Table = std::map<void *, Reference>;
struct Object {
    PyObject_HEAD
    Table *own;
    void *data;
    struct Entry { void *name; } *cache;
};
static Table helpers;

static int traverse(PyObject *, visitproc, void *) { return 0; }
#define TYPE(name) \
    PyType_Slot name##_slots[] = {{Py_tp_traverse, (void *)traverse}, {Py_tp_dealloc, (void *)name}, {0, nullptr}}; \
    PyType_Spec name##_spec = {"m." #name, sizeof(Object), 0, Py_TPFLAGS_HAVE_GC, name##_slots}

static void leaves_global_table(PyObject *self)
{
    helpers.erase(self);
    PyObject_GC_UnTrack(self);
    PyObject_GC_Del(self);
}
TYPE(leaves_global_table);

static void drops_own_entry(PyObject *self)
{
    ((Object *)self)->own->erase(self); // expect: gc-late-untrack
    PyObject_GC_UnTrack(self);
    PyObject_GC_Del(self);
}
TYPE(drops_own_entry);

static void drops_cached_name(PyObject *self)
{
    Py_DECREF((PyObject *)((Object *)self)->cache->name);
    PyObject_GC_UnTrack(self);
    PyObject_GC_Del(self);
}
TYPE(drops_cached_name);

static void drops_own_data(PyObject *self)
{
    Py_DECREF((PyObject *)((Object *)self)->data); // expect: gc-late-untrack
    PyObject_GC_UnTrack(self);
    PyObject_GC_Del(self);
}
TYPE(drops_own_data);
