// A library's header has a parameter named `module`. That is no use of this helper, so it needs no twin.
// RUN: mkdir %t.library && echo 'static inline int next(int module) { return module + 1; }' > %t.library/library.h
// RUN: cp %s . && %tt --fix --min-python 3.15 -- %py315_flags -I%t.library
// RUN: grep -v // namesakes.c | FileCheck %s --implicit-check-not=module_DuringGC
#include <Python.h>
#include <library.h>

static PyObject **module(PyObject *op)
{
    // CHECK: return PyModule_GetState_DuringGC(op);
    return PyModule_GetState(op);
}

static int traverse(PyObject *op, visitproc visit, void *arg)
{
    Py_VISIT(*module(op));
    return 0;
}

PyModuleDef definition = {.m_traverse = traverse};
