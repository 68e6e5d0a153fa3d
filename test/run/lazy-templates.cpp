// Templates wait until they are reached. One that registers a root, or is used only with a local type, is not lost.
// RUN: cp %s . && %expect -- %sys_flags
// roots: 1
#include <Python.h>
#include <functional>
#include <memory>

template <class T> int walk(PyObject *op, visitproc, void *)
{
    Py_INCREF(op); // expect: refcount
    return 0;
}

template <class T> struct Binder {
    explicit Binder(PyTypeObject *type) { type->tp_traverse = walk<T>; }
};

void set_up(PyTypeObject *type)
{
    std::function<void()> later = [type] { std::make_unique<Binder<int>>(type); };
    later();
}
