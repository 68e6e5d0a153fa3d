// An owning copy becomes a reference or a handle, unless it is changed or must outlive the original.
// RUN: cp %s . && not %tt --fix -- %py315_flags > %t && FileCheck %s --check-prefix=LEFT < %t
// RUN: grep -v // copies.cpp | FileCheck %s
#include <map>
#include <pybind11/pybind11.h>
#include <vector>

namespace py = pybind11;

struct Ref {
    PyObject *pointer;
    Ref(const Ref &other) : pointer(other.pointer) { Py_XINCREF(pointer); }
    ~Ref() { Py_XDECREF(pointer); }
    PyObject *get() { return pointer; }
};

struct Bag {
    PyObject_HEAD
    py::object label, spare;
    PyObject *raw;
    Ref ref;
    std::vector<py::object> items;
    std::map<int, py::object> named;
};

static int visit_copies(Bag *self, visitproc visit, void *arg)
{
    // CHECK: const py::object &label = self->label;
    py::object label = self->label;
    Py_VISIT(label.ptr());
    // CHECK: for (const auto &item : self->items)
    for (auto item : self->items)
        Py_VISIT(item.ptr());
    // CHECK: for (const auto &[key, value] : self->named)
    for (auto [key, value] : self->named)
        Py_VISIT(value.ptr());
    // CHECK: for (const auto &entry : self->named)
    for (std::pair<int, py::object> entry : self->named)
        if (entry.first < 0)
            return -1;
    // CHECK: py::handle wrapped = self->raw;
    auto wrapped = py::reinterpret_borrow<py::object>(self->raw);
    Py_VISIT(wrapped.ptr());
    // CHECK: {{^ *}}Ref &ref(self->ref);
    Ref ref(self->ref);
    Py_VISIT(ref.get());
    return 0;
}

static void forget(Bag *self) { self->raw = nullptr; } // LEFT-DAG: :[[@LINE]]:{{.*}} note: no fix: the original may change

static int visit_then_changed(Bag *self, visitproc visit, void *arg)
{
    // CHECK: {{^ *}}Ref raw = *
    Ref raw = *reinterpret_cast<Ref *>(&self->raw);
    forget(self);
    Py_VISIT(raw.get());
    return visit_copies(self, visit, arg);
}

struct Defaulted {
    PyObject *held;
    Defaulted(const Defaulted &other)
        : held(other.held ? other.held : Py_None) // LEFT-DAG: :[[@LINE]]:{{.*}} note: the fix is unsafe: the copy does more
    {
        Py_INCREF(held);
    }
    ~Defaulted() { Py_DECREF(held); }
};

struct Counting {
    Ref ref;
    mutable int uses;
    void use() const { uses++; } // LEFT-DAG: :[[@LINE]]:{{.*}} note: no fix: the copy is changed here
    virtual int kind() const { return 0; }
};
struct Special : Counting {
    int kind() const override { return 1; }
};

static int visit_odd_copies(Defaulted *first, Counting *second, Special *third, visitproc visit, void *arg)
{
    // CHECK: {{^ *}}Defaulted defaulted = *first;
    Defaulted defaulted = *first;
    // CHECK: {{^ *}}Counting counting = *second;
    Counting counting = *second;
    counting.use();
    // CHECK: {{^ *}}Counting sliced = *third;
    Counting sliced = *third;
    // LEFT-DAG: note: no fix: the copy is only a base of this object
    return sliced.kind() ? 0 : visit(defaulted.held, arg);
}

static int odd_traverse(PyObject *op, visitproc visit, void *arg)
{
    return visit_odd_copies((Defaulted *)(op + 1), (Counting *)(op + 2), (Special *)(op + 4), visit, arg);
}

static int bag_traverse(PyObject *op, visitproc visit, void *arg)
{
    auto *self = reinterpret_cast<Bag *>(op);
    // CHECK: {{^ *}}py::object changed = self->spare;
    py::object changed = self->spare;
    // LEFT-DAG: note: no fix: this use of 'changed' may need an object of its own
    Py_VISIT(changed.release().ptr());
    return visit_then_changed(self, visit, arg);
}

void set_up(PyTypeObject *type)
{
    type->tp_traverse = bag_traverse;
    type[1].tp_traverse = odd_traverse;
}
