// A borrowed wrapper becomes a handle, unless it is what keeps a temporary's object alive.
// RUN: cp %s . && not %tt --fix -- %py315_flags > %t && FileCheck %s --check-prefix=LEFT < %t
// RUN: grep -v // handles.cpp | FileCheck %s
#include <nanobind/nanobind.h>

namespace nb = nanobind;

struct Box {
    nb::object item, second, third, fourth;
    nb::object make() const;
};

static int visit_made(const Box *box, visitproc visit, void *arg)
{
    // CHECK: nb::object made = nb::borrow(box->make());
    nb::object made = nb::borrow(box->make());
    // LEFT: note: no fix: the original may be a part of this temporary
    Py_VISIT(made.ptr());
    return 0;
}

static int box_traverse(PyObject *self, visitproc visit, void *arg)
{
    const Box *box = nb::inst_ptr<Box>(self);
    if (int result = visit_made(box, visit, arg))
        return result;
    // CHECK: nb::handle item = box->item;
    nb::object item = nb::borrow(box->item);
    if (item.is_valid() && !item.is_none())
        Py_VISIT(item.ptr());
    // CHECK: Py_VISIT(box->second.ptr());
    Py_VISIT(nb::find(box->second).ptr());
    // CHECK: nb::handle third = box->third.ptr();
    nb::handle third = nb::find(box->third);
    Py_VISIT(third.ptr());
    // CHECK: nb::handle fourth = box->fourth;
    auto fourth = nb::find(box->fourth);
    Py_VISIT(fourth.ptr());
    return 0;
}

void set_up(PyTypeObject *type)
{
    type->tp_traverse = box_traverse;
}
