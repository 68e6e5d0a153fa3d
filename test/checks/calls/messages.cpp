// Each message names the callee, the harm and the root, and notes lead back to the registration.
// RUN: cp %s . && not %tt -- %sys_flags | grep '^messages' | FileCheck %s --implicit-check-not=messages.cpp
#include <Python.h>
#include <vector>

#define FAIL() PyErr_NoMemory()
struct Ref {
    explicit Ref(PyObject *op) { Py_INCREF(op); }
};

static void helper(PyObject *op, std::vector<int> &numbers)
{
    FAIL();
    // CHECK: messages.cpp:[[#@LINE-1]]:5: error: 'PyErr_NoMemory' sets an exception during GC traversal of 'walk' [traverse-exception]
    // CHECK-DAG: messages.cpp:6:16: note: expanded from the macro 'FAIL'
    // CHECK-DAG: messages.cpp:[[#@LINE+14]]:5: note: 'helper' is called from 'walk' here
    // CHECK-DAG: messages.cpp:[[#@LINE+20]]:55: note: 'walk' is registered as tp_traverse here
}

static int walk(PyObject *op, visitproc, void *)
{
    Ref ref(op);
    // CHECK: messages.cpp:[[#@LINE-1]]:9: error: 'Ref::Ref' reaches 'Py_INCREF', which takes a new reference during GC traversal of 'walk'
    // CHECK-DAG: messages.cpp:8:34: note: 'Ref::Ref' uses 'Py_INCREF' here
    // CHECK-DAG: messages.cpp:{{.*}} note: 'walk' is registered
    std::vector<int> numbers(3);
    // CHECK: messages.cpp:[[#@LINE-1]]:22: warning: 'std::vector::vector' {{(reaches 'operator new', which )?}}allocates native memory
    // CHECK-NEXT: messages.cpp:{{.*}} note: 'walk' is registered

    helper(op, numbers);
    op->ob_refcnt++;
    // CHECK: messages.cpp:[[#@LINE-1]]:9: error: 'ob_refcnt' is written to during GC traversal of 'walk' [traverse-refcount]
    // CHECK-NEXT: messages.cpp:{{.*}} note: 'walk' is registered
    // CHECK-NEXT: messages.cpp:{{.*}} note: no fix:
    return op->ob_refcnt == 0;
}
void set_up(PyTypeObject *type) { type->tp_traverse = walk; }
