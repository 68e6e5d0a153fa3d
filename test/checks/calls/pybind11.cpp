// pybind11: the traverse of its manual, and what people make of it. // roots: 3
// RUN: cp %s . && %expect_calls -- %py315_flags -std=c++17
#include <pybind11/pybind11.h>
#include <optional>

namespace py = pybind11;

struct Owner {
    py::object value = py::none();
    py::function callback;
    py::dict dict;
    py::tuple tuple;
    std::vector<py::object> items;
    std::optional<py::object> maybe;
    py::object copy() const { return value; } // expect: refcount
    const py::object &view() const { return value; }
};

static int correct(PyObject *op, visitproc visit, void *arg)
{
    Py_VISIT(Py_TYPE(op));
    auto holder = reinterpret_cast<py::detail::instance *>(op)->get_value_and_holder();
    if (!holder.holder_constructed())
        return 0;
    Owner &self = *holder.value_ptr<Owner>();
    if (self.callback && !self.callback.is_none() && !self.value.is(self.callback))
        Py_VISIT(self.callback.ptr());
    for (const auto &item : self.items)
        Py_VISIT(item.ptr());
    for (py::handle item : self.items)
        Py_VISIT(item.ptr());
    if (self.maybe && py::isinstance<py::list>(*self.maybe))
        Py_VISIT(self.maybe->ptr());
    Py_VISIT(self.view().ptr());
    Py_VISIT(py::type::handle_of(op).ptr());
    return 0;
}

static int wrong(PyObject *op, visitproc visit, void *arg)
{
    Owner *self = py::handle(op).cast<Owner *>(); // expect: lock
    py::gil_scoped_acquire gil;                   // expect: lock
    auto held = py::reinterpret_borrow<py::object>(op); // expect: refcount
    for (auto item : self->items)                 // expect: refcount
        Py_VISIT(item.ptr());
    Py_VISIT(self->copy().ptr());                 // expect: refcount
    Py_VISIT(self->value.attr("x").ptr());        // expect: python-call
    Py_VISIT(self->dict["x"].ptr());              // expect: python-call
    py::object result = self->callback();         // expect: python-call
    self->callback(1);                            // expect: python-call
    py::list fresh;                               // expect: allocation
    py::str text("x");                            // expect: allocation
    self->value = py::none();                     // expect: refcount refcount
    self->value.inc_ref();                        // expect: refcount
    py::handle passing = py::object(self->value); // expect: temporary-reference
    if (py::len(self->value))                     // expect: python-call
        throw py::value_error("no");              // expect: exception
    if (self->value.cast<int>())                  // expect: python-call
        throw py::error_already_set();            // expect: exception
    return 0;
}

PYBIND11_MODULE(example, m)
{
    py::class_<Owner>(m, "Owner", py::custom_type_setup([](PyHeapTypeObject *heap_type) {
        auto *type = &heap_type->ht_type;
        type->tp_flags |= Py_TPFLAGS_HAVE_GC;
        type->tp_traverse = [](PyObject *op, visitproc visit, void *arg) {
            Py_VISIT(Py_TYPE(op));
            if (py::detail::is_holder_constructed(op)) {
                auto &self = py::cast<Owner &>(py::handle(op)); // expect: lock
                Py_VISIT(self.value.ptr());
            }
            return 0;
        };
        type->tp_clear = [](PyObject *op) {
            py::cast<Owner &>(py::handle(op)).value = py::none();
            return 0;
        };
    }));
    // The traverse that dynamic_attr installs is the library's, and is no root.
    py::class_<std::vector<int>>(m, "Dynamic", py::dynamic_attr());
}
PyType_Slot slots[] = {{Py_tp_traverse, (void *)correct}, {Py_tp_traverse, (void *)wrong}};
