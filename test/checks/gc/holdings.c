// What a member holds, where the way from the user's argument is indirect.
// RUN: cp %s %S/Inputs/members.h . && %tt --checks='-*,gc-unvisited-member' --show-types --exit-zero -- %py315_flags | FileCheck %s
#include "members.h"

STRUCT(Box, PyObject *by_format, *by_changed_format, *callable, *untraced, *checked, *first, *second, *copy, *error, *items, *converted, *converted_text, *handed, *handed_text, *name);
PyObject *lookup(void);
int is_valid(PyObject *);

// CHECK: by_format any object
// CHECK: by_changed_format unknown
static PyObject *parse(Box *self, PyObject *args)
{
    static const char *const format = "O";
    const char *changed = "O";
    PyObject *one, *other;
    if (PyTuple_GET_SIZE(args))
        changed = "U";
    if (!PyArg_ParseTuple(args, format, &one) || !PyArg_ParseTuple(args, changed, &other))
        return NULL;
    SET(self->by_format, one);
    SET(self->by_changed_format, other);
    Py_RETURN_NONE;
}

// CHECK: callable any object
// CHECK: untraced unknown
// CHECK: checked any object
static PyObject *test(Box *self, PyObject *item)
{
    PyObject *found = lookup(), *other = lookup();
    if (!PyCallable_Check(found) || is_valid(item) || !PyCallable_Check(item))
        return NULL;
    SET(self->callable, found);
    SET(self->untraced, other);
    SET(self->checked, item);
    Py_RETURN_NONE;
}

// The test of one argument says nothing of another, where paths have joined.
// CHECK: first {{unknown|exact str}}
// CHECK: second any object
// CHECK: copy {{unknown|exact str}}
static PyObject *join(Box *self, PyObject *const *args, Py_ssize_t count)
{
    PyObject *first = NULL, *second = NULL, *copy = NULL;
    for (Py_ssize_t i = 0; i < count; i++) {
        if (is_valid(NULL) && PyUnicode_CheckExact(args[0]))
            first = args[0];
        if (is_valid(NULL))
            second = args[1];
        if (is_valid(NULL))
            copy = first;
    }
    self->first = Py_XNewRef(first);
    self->second = Py_XNewRef(second);
    self->copy = Py_XNewRef(copy);
    // CHECK: error result of Python code
    self->error = PyErr_GetRaisedException();
    // CHECK: items iterator
    self->items = PyObject_GetIter(lookup());
    Py_RETURN_NONE;
}

// CHECK: converted any object
// CHECK: converted_text unknown
static int keep(PyObject *item, void *place) { *(PyObject **)place = Py_NewRef(item); return 1; }
static int keep_text(PyObject *item, void *place)
{
    if (!PyUnicode_CheckExact(item))
        return 0;
    *(PyObject **)place = Py_NewRef(item);
    return 1;
}
static PyObject *convert(Box *self, PyObject *args)
{
    return PyArg_ParseTuple(args, "O&O&", keep, &self->converted, keep_text, &self->converted_text) ? Py_NewRef(self) : NULL;
}

// The budget is spent before the helper is called.
// CHECK: handed any object
// CHECK: handed_text unknown
#define TEN(x) x x x x x x x x x x
static void spend(int count) { TEN(TEN(TEN(TEN(is_valid(NULL);)))) }
static void store(Box *self, PyObject *item, PyObject *text) { TEN(TEN(is_valid(NULL);)) SET(self->handed, item); SET(self->handed_text, text); }
static PyObject *hand(Box *self, PyObject *args)
{
    PyObject *item, *text;
    spend(0);
    if (!PyArg_ParseTuple(args, "OO", &item, &text) || !PyUnicode_CheckExact(text))
        return NULL;
    store(self, item, text);
    Py_RETURN_NONE;
}

// CHECK: name str or a subclass
static PyObject *label(Box *self, PyObject *name)
{
    if (!PyUnicode_AsUTF8(name))
        return NULL;
    SET(self->name, name);
    Py_RETURN_NONE;
}

static PyMethodDef methods[] = {{"label", (PyCFunction)label}, {"convert", (PyCFunction)convert}, {"hand", (PyCFunction)hand},
                                {"parse", (PyCFunction)parse}, {"test", (PyCFunction)test}, {"join", (PyCFunction)join}, {NULL}};
TYPE(Box, .tp_methods = methods);

STRUCT(Parts, PyObject *method, *attribute, *table, *verified, *from_c, *from_python);
// CHECK: method nothing collected
// CHECK: attribute result of Python code
// CHECK: table dict
// CHECK: verified unknown
PUT(Parts)
{
    self->method = PyObject_GetAttrString(PyObject_Type(PyLong_FromLong(0)), "__abs__");
    self->attribute = PyObject_GetAttrString(PyImport_ImportModule("json"), "loads");
    self->table = PyDict_New();
    if (!is_valid(self->table) || !is_valid(item))
        return NULL;
    SET(self->verified, item);
    Py_RETURN_NONE;
}
// CHECK: from_c unknown
// CHECK: from_python any object
static void for_extensions(FILE *file, Parts *self, PyObject *item) { SET(self->from_c, item); }
static void for_python(Parts *self, PyObject *item) { SET(self->from_python, item); }
void *parts_api[] = {for_extensions, for_python};
TYPE(Parts);
