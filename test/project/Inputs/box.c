#include <Python.h>
static int box_traverse(PyObject *self, visitproc visit, void *arg)
{
#if !defined(BUG) || BUG
    Py_INCREF(self);
#endif
    return 0;
}
static PyTypeObject Box;
__attribute__((used)) static void box_setup(void)
{
    Box.tp_traverse = box_traverse;
}
