/* An extension that remembers a function's results. It works, but it has faults that only the collector brings out.
 *
 *     >>> import memo
 *     >>> square = memo.Memo(lambda n: n * n)
 *     >>> square(4)
 *     16
 */
#include <Python.h>

typedef struct {
    PyObject *type;
} memo_state;

typedef struct {
    PyObject_HEAD
    PyObject *function;
    PyObject *results; /* A dict from argument tuples to results. */
} Memo;

static memo_state *get_state(PyObject *module)
{
    return PyModule_GetState(module);
}

static PyObject *memo_new(PyTypeObject *type, PyObject *args, PyObject *kwargs)
{
    static char *names[] = {"function", NULL};
    PyObject *function;
    if (!PyArg_ParseTupleAndKeywords(args, kwargs, "O:Memo", names, &function))
        return NULL;
    Memo *self = (Memo *)type->tp_alloc(type, 0);
    if (self == NULL)
        return NULL;
    self->function = Py_NewRef(function);
    self->results = PyDict_New();
    if (self->results == NULL)
        Py_CLEAR(self);
    return (PyObject *)self;
}

static PyObject *memo_call(PyObject *op, PyObject *args, PyObject *kwargs)
{
    Memo *self = (Memo *)op;
    if (kwargs != NULL)
        return PyObject_Call(self->function, args, kwargs);
    PyObject *result = PyDict_GetItemWithError(self->results, args);
    if (result != NULL || PyErr_Occurred())
        return Py_XNewRef(result);
    result = PyObject_Call(self->function, args, NULL);
    if (result != NULL && PyDict_SetItem(self->results, args, result) < 0)
        Py_CLEAR(result);
    return result;
}

static int visit_results(Memo *self, visitproc visit, void *arg)
{
    PyObject *results = self->results;
    Py_XINCREF(results);
    Py_VISIT(results);
    Py_XDECREF(results);
    return 0;
}

static int memo_traverse(PyObject *op, visitproc visit, void *arg)
{
    Memo *self = (Memo *)op;
    Py_VISIT(self->function);
    return visit_results(self, visit, arg);
}

static int memo_clear(PyObject *op)
{
    Memo *self = (Memo *)op;
    Py_CLEAR(self->function);
    Py_CLEAR(self->results);
    return 0;
}

static void memo_dealloc(PyObject *op)
{
    PyTypeObject *type = Py_TYPE(op);
    memo_clear(op);
    type->tp_free(op);
    Py_DECREF(type);
}

static PyType_Slot memo_slots[] = {
    {Py_tp_new, memo_new},
    {Py_tp_call, memo_call},
    {Py_tp_traverse, memo_traverse},
    {Py_tp_clear, memo_clear},
    {Py_tp_dealloc, memo_dealloc},
    {0, NULL},
};

static PyType_Spec memo_spec = {
    .name = "memo.Memo",
    .basicsize = sizeof(Memo),
    .flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_GC,
    .slots = memo_slots,
};

static int module_exec(PyObject *module)
{
    memo_state *state = get_state(module);
    state->type = PyType_FromModuleAndSpec(module, &memo_spec, NULL);
    return PyModule_AddObjectRef(module, "Memo", state->type);
}

static int module_traverse(PyObject *module, visitproc visit, void *arg)
{
    memo_state *state = get_state(module);
    Py_VISIT(state->type);
    return 0;
}

static int module_clear(PyObject *module)
{
    Py_CLEAR(get_state(module)->type);
    return 0;
}

static PyModuleDef_Slot module_slots[] = {
    {Py_mod_exec, module_exec},
    {0, NULL},
};

static PyModuleDef module_def = {
    PyModuleDef_HEAD_INIT,
    .m_name = "memo",
    .m_size = sizeof(memo_state),
    .m_slots = module_slots,
    .m_traverse = module_traverse,
    .m_clear = module_clear,
};

PyMODINIT_FUNC PyInit_memo(void)
{
    return PyModuleDef_Init(&module_def);
}
