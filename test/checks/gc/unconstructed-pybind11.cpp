// pybind11 tracks an instance before its C++ object is constructed.
// RUN: cp %s . && %expect --checks=-*,gc-tracked-early,gc-missing-flag -- -std=c++17 %py315_flags
#include <pybind11/pybind11.h>
namespace py = pybind11;

template <int> struct Box { py::object item; };

static int blind(PyObject *self, visitproc visit, void *arg)
{
    Py_VISIT(Py_TYPE(self));
    auto &box = py::cast<Box<0> &>(py::handle(self));
    Py_VISIT(box.item.ptr()); // expect: gc-tracked-early
    return 0;
}

static int careful(PyObject *self, visitproc visit, void *arg)
{
    if (py::detail::is_holder_constructed(self))
        Py_VISIT(py::cast<Box<1> &>(py::handle(self)).item.ptr());
    return 0;
}

PYBIND11_MODULE(example, m)
{
    py::class_<Box<0>>(m, "Blind", py::custom_type_setup([](PyHeapTypeObject *heap) {
        heap->ht_type.tp_flags |= Py_TPFLAGS_HAVE_GC;
        heap->ht_type.tp_traverse = blind;
    }));
    py::class_<Box<1>>(m, "Careful", py::custom_type_setup([](PyHeapTypeObject *heap) {
        heap->ht_type.tp_flags |= Py_TPFLAGS_HAVE_GC;
        heap->ht_type.tp_traverse = careful;
    }));
    py::class_<Box<1>>(m, "Unflagged", py::custom_type_setup([](PyHeapTypeObject *heap) { // expect: gc-missing-flag
        heap->ht_type.tp_traverse = careful;
    })).def_readwrite("item", &Box<1>::item);
}
