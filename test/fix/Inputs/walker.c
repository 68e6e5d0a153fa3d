/* Calls an object's traverse function as the collector does, and says what the visitor saw. */
#include <Python.h>

typedef struct {
    Py_ssize_t visits, stop_at, highest;
    PyObject *watched;
} walk;

static int count_visit(PyObject *object, void *arg)
{
    walk *state = arg;
    if (Py_TYPE(object) && Py_REFCNT(state->watched) > state->highest)
        state->highest = Py_REFCNT(state->watched);
    return ++state->visits == state->stop_at ? 7 : 0;
}

/* Returns the result, the number of visits, and whether the watched object's count was higher during one. */
static PyObject *run_walk(PyObject *module, PyObject *args)
{
    PyObject *object;
    walk state = {0};
    if (!PyArg_ParseTuple(args, "OnO", &object, &state.stop_at, &state.watched))
        return NULL;
    Py_ssize_t before = Py_REFCNT(state.watched);
    int result = Py_TYPE(object)->tp_traverse ? Py_TYPE(object)->tp_traverse(object, count_visit, &state) : 0;
    return PyErr_Occurred() ? NULL : Py_BuildValue("ini", result, state.visits, state.highest > before);
}

static PyMethodDef methods[] = {{"walk", run_walk, METH_VARARGS}, {NULL}};
static PyModuleDef def = {PyModuleDef_HEAD_INIT, "walker", NULL, 0, methods};

PyMODINIT_FUNC PyInit_walker(void)
{
    return PyModuleDef_Init(&def);
}
