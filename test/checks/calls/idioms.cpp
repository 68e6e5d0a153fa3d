// Wrappers, visitors and loops as C++ extensions write them. // roots: 1
// RUN: cp %s . && %expect_calls --no-plugin -- %py315_flags -std=c++20
#include <Python.h>
#include <algorithm>
#include <functional>
#include <iostream>
#include <map>
#include <ranges>
#include <vector>

struct Ref {
    PyObject *object;
    explicit Ref(PyObject *op) : object(op) { Py_XINCREF(op); }
    Ref(const Ref &other) : Ref(other.object) {}
    ~Ref() { reset(); }
    void reset() { Py_CLEAR(object); }
    operator PyObject *() const { return object; }
};
template <bool Owns> struct Handle {
    Handle(PyObject *op) { if (Owns) Py_INCREF(op); }
};
struct Borrows {
    Borrows(PyObject *op, bool owns = false) { if (owns) Py_INCREF(op); }
};
struct Gil {
    PyGILState_STATE state = PyGILState_Ensure();
    ~Gil() { PyGILState_Release(state); }
};
struct Visitor {
    visitproc visit;
    void *arg;
    int operator()(PyObject *op) const { Py_VISIT(op); return 0; }
};
template <class Derived> struct Base { void run() { static_cast<Derived *>(this)->step(); } };
struct Concrete : Base<Concrete> { void step() { PyErr_Clear(); } }; // expect: exception
struct Iterator {
    PyObject *object;
    Ref operator*() const { return Ref(object); } // expect: refcount
    void operator++() {}
    bool operator!=(const Iterator &) const { return object; }
};
struct Range { PyObject *first; Iterator begin() const { return {first}; } Iterator end() const { return {}; } };
struct Pooled { static void *operator new(size_t size) { return PyMem_Malloc(size); } }; // expect: allocation

struct Box {
    PyObject_HEAD
    Ref ref;
    std::vector<Ref> refs;
    std::map<int, Ref> map;
    Concrete concrete;
    Range range;
    std::function<int(visitproc, void *)> extra;
};
void set_extra(Box *box)
{
    box->extra = [box](visitproc visit, void *arg) { return visit(Py_NewRef(box->ref), arg); }; // expect: refcount
}
PyObject *cache() { static PyObject *list = PyList_New(0); return list; } // expect: allocation
template <class... Members> int visit_all(Visitor visitor, const Members &...members) { return (visitor(members) || ...); }
template <class Member> int visit_copy(Visitor visitor, Member member) { return visitor(member); }

int walk(PyObject *op, visitproc visit, void *arg) noexcept
{
    auto *box = reinterpret_cast<Box *>(op);
    Visitor visitor{visit, arg};
    Handle<false> borrowed(op);
    Handle<true> owned(op);  // expect: refcount
    Borrows by_default(op);
    Borrows told(op, true);  // expect: refcount
    Gil gil;                 // expect: lock
    box->concrete.run();
    new Pooled;
    for (auto &&each : box->range) // expect: refcount
        Py_VISIT(each);
    for (auto &each : box->refs | std::views::filter([](PyObject *item) { return item; }) | std::views::reverse)
        Py_VISIT(each);
    for (auto &each : box->map | std::views::values)
        Py_VISIT(each);
    for (const Ref *each : {&box->ref})
        Py_VISIT(*each);
    for (const Ref &each : {box->ref}) // expect: refcount
        Py_VISIT(each);
    std::ranges::for_each(box->refs, visitor);
    std::ranges::for_each(box->refs, [&](Ref each) { visitor(each); }); // expect: refcount
    auto tied = std::tie(box->ref, op);
    auto paired = std::make_pair(1, box->ref); // expect: refcount
    std::cerr << "visiting " << op << std::endl;
    Py_VISIT(cache());
    visit_all(visitor, box->ref, op);
    visit_copy(visitor, op);
    visit_copy(visitor, box->ref); // expect: refcount
    return box->extra(visit, arg);
}
PyTypeObject Type = {.tp_traverse = walk};
