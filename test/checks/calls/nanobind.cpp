// nanobind: the traverse of its manual, and what people make of it. // roots: 3
// RUN: cp %s . && %expect_calls -- %py315_flags -std=c++17
#include <nanobind/nanobind.h>
#include <nanobind/stl/function.h>
#include <nanobind/stl/shared_ptr.h>
#include <vector>

namespace nb = nanobind;

struct Wrapper {
    std::shared_ptr<Wrapper> next;
    std::function<void()> function;
    nb::object value;
    nb::callable callback;
    std::vector<nb::object> items;
};

static int documented(PyObject *op, visitproc visit, void *arg)
{
    Py_VISIT(Py_TYPE(op));
    if (!nb::inst_ready(op))
        return 0;
    Wrapper *self = nb::inst_ptr<Wrapper>(op);
    nb::handle next = nb::find(self->next);         // expect: temporary-reference
    Py_VISIT(next.ptr());
    nb::handle function = nb::find(self->function); // expect: temporary-reference
    Py_VISIT(function.ptr());
    PyObject *raw = nb::find(self->next).ptr();     // expect: temporary-reference
    Py_VISIT(raw);
    return 0;
}

static int correct(PyObject *op, visitproc visit, void *arg)
{
    Wrapper *self = nb::inst_ptr<Wrapper>(op);
    if (self->value.is_valid() && !self->value.is_none() && nb::isinstance<nb::list>(self->value))
        Py_VISIT(self->value.ptr());
    for (nb::handle item : self->items)
        Py_VISIT(item.ptr());
    Py_VISIT(nb::handle(op).type().ptr());
    if (auto *deleter = std::get_deleter<nb::detail::py_deleter>(self->next))
        Py_VISIT(deleter->o);
    return 0;
}

static int wrong(PyObject *op, visitproc visit, void *arg)
{
    Wrapper *self = nb::cast<Wrapper *>(nb::handle(op)); // expect: lock
    auto next = nb::find(self->next);             // expect: refcount
    Py_VISIT(next.ptr());
    Py_VISIT(nb::find(self->next).ptr());         // expect: refcount
    const nb::handle &kept = nb::find(self->next); // expect: refcount
    Py_VISIT(kept.ptr());
    nb::object held = nb::borrow(op);             // expect: refcount
    nb::object made = nb::cast(self->next);       // expect: refcount
    for (nb::object item : self->items)           // expect: refcount
        Py_VISIT(item.ptr());
    nb::gil_scoped_acquire gil;                   // expect: lock
    Py_VISIT(self->value.attr("x").ptr());        // expect: python-call
    self->callback();                             // expect: python-call
    nb::list fresh;                               // expect: allocation
    self->value.reset();                          // expect: refcount
    if (!self->next)
        throw nb::value_error("no");              // expect: exception
    return 0;
}

PyType_Slot slots[] = {
    {Py_tp_traverse, (void *)documented}, {Py_tp_traverse, (void *)correct}, {Py_tp_traverse, (void *)wrong}, {}};
NB_MODULE(example, m) { nb::class_<Wrapper>(m, "Wrapper", nb::type_slots(slots)); }
