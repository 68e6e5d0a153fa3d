// The contract in C++: pybind11's set-up of a heap type, lambdas, members and containers.
// RUN: cp %s . && %expect -- %py315_flags
#include <pybind11/pybind11.h>
#include <vector>

namespace py = pybind11;

struct Bag {
    py::object first, second;
    std::vector<py::object> items;

    int traverse(visitproc visit, void *arg) const
    {
        Py_VISIT(first.ptr());
        for (const auto &item : items)
            Py_VISIT(item.ptr());
        return 0;
    }
};

static Bag &bag_of(PyObject *self) { return *reinterpret_cast<Bag *>(self + 1); }

void forgets(PyHeapTypeObject *heap)
{
    auto *type = &heap->ht_type;
    type->tp_traverse = [](PyObject *self, visitproc visit, void *arg) { // expect: missing-type-visit
        return bag_of(self).traverse(visit, arg);
    };
}

void repeats(PyHeapTypeObject *heap)
{
    heap->ht_type.tp_traverse = [](PyObject *self, visitproc visit, void *arg) {
        Py_VISIT(Py_TYPE(self));
        Bag &bag = bag_of(self);
        Py_VISIT(bag.first.ptr());
        Py_VISIT(bag.second.ptr());
        return bag.traverse(visit, arg); // expect: duplicate-visit
    };
}

void captures(PyHeapTypeObject *heap)
{
    heap->ht_type.tp_traverse = [](PyObject *self, visitproc visit, void *arg) {
        auto see = [&](py::handle object) { return object ? visit(object.ptr(), arg) : 0; };
        if (int result = see((PyObject *)Py_TYPE(self)))
            return result;
        auto at = bag_of(self).items.begin();
        Py_VISIT(at->ptr());
        ++at;
        Py_VISIT(at->ptr());
        see(bag_of(self).first); // expect: ignored-result
        return 0;
    };
}
