#include <Python.h>
#include <stddef.h>
#include <structmember.h>

typedef struct {
    PyObject_HEAD
    PyObject *item;
} Box;

static PyObject *box_put(PyObject *self, PyObject *item)
{
    Py_XSETREF(((Box *)self)->item, Py_NewRef(item));
    Py_RETURN_NONE;
}

static int box_traverse(PyObject *self, visitproc visit, void *arg)
{
    Py_VISIT(Py_TYPE(self));
    Py_VISIT(((Box *)self)->item);
    return 0;
}

static int box_clear(PyObject *self)
{
    Py_CLEAR(((Box *)self)->item);
    return 0;
}

static void box_dealloc(PyObject *self)
{
    PyTypeObject *type = Py_TYPE(self);
    PyObject_GC_UnTrack(self);
    Py_CLEAR(((Box *)self)->item);
    type->tp_free(self);
    Py_DECREF(type);
}

static PyMethodDef box_methods[] = {{"put", box_put, METH_O, NULL}, {NULL, NULL, 0, NULL}};

static PyType_Slot box_slots[] = {
    {Py_tp_new, (void *)box_new}, // optional
    {Py_tp_init, (void *)box_init}, // optional
    {Py_tp_finalize, (void *)box_finalize}, // optional
    {Py_tp_members, box_members}, // optional
    {Py_tp_methods, box_methods},
    {Py_tp_traverse, (void *)box_traverse},
    {Py_tp_clear, (void *)box_clear},
    {Py_tp_dealloc, (void *)box_dealloc},
    {0, NULL},
};

static PyType_Spec box_spec = {"example.Box", sizeof(Box), 0, Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_GC, box_slots};

static int module_exec(PyObject *module)
{
    PyObject *type = PyType_FromModuleAndSpec(module, &box_spec, NULL);
    int status = type ? PyModule_AddType(module, (PyTypeObject *)type) : -1;
    Py_XDECREF(type);
    return status;
}

static PyModuleDef_Slot module_slots[] = {{Py_mod_exec, (void *)module_exec}, {0, NULL}};

static PyModuleDef module_def = {PyModuleDef_HEAD_INIT, "example", NULL, 0, NULL, module_slots, NULL, NULL, NULL};

PyMODINIT_FUNC PyInit_example(void)
{
    return PyModuleDef_Init(&module_def);
}
