// A twin is written however its original is declared.
// REQUIRES: git
// RUN: cp %s . && %promises --checks=-traverse-cleared-type -- %py315_flags -- %sys_flags && %tt -- %py315_flags
// RUN: grep -v // heads.cpp | FileCheck %s
#include <Python.h>

// CHECK-DAG: static void *first_DuringGC(PyObject *m);
// CHECK-DAG: static void *second_DuringGC(PyObject *m);
static void *first(PyObject *m), *second(PyObject *m), *unrelated(PyObject *m);

// CHECK:      Like commented()
// CHECK-NEXT: static void *
static void *
/* Never NULL. */
commented(PyObject *m)
{
    static const char *const names[] = {"state"};
    return *names ? PyModule_GetState(m) : nullptr;
}

namespace detail {
void *named(PyObject *m) { return PyModule_GetState(m); }
}
// CHECK: using detail::named_DuringGC;
using detail::named;

static int traverse(PyObject *m, visitproc, void *)
{
    return first(m) && second(m) && commented(m) && named(m);
}

static void *first(PyObject *m) { return PyModule_GetState(m); }
static void *second(PyObject *m) { return PyModule_GetState(m); }
static void *unrelated(PyObject *m) { return first(m) && second(m) && commented(m) ? named(m) : nullptr; }

void set_up(PyModuleDef *def, PyObject *m)
{
    def->m_traverse = traverse;
    unrelated(m);
}
