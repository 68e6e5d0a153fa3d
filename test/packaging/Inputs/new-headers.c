/* Faulty only with the headers of Python 3.15. */
#include <Python.h>

static int traverse(PyObject *self, visitproc visit, void *arg)
{
#if PY_VERSION_HEX >= 0x030F0000
    Py_INCREF(self);
#endif
    return 0;
}

PyTypeObject type = {.tp_traverse = traverse};
