#include <Python.h>

typedef struct {
    PyObject_HEAD
    PyObject *item;
} Box;

void box_touch(Box *self);
