// The ways in which C++ registers a root. // roots: 20
// RUN: cp %s . && %expect_calls -- %py315_flags -std=c++20
#include <Python.h>
#include <array>
#include <vector>

#define BODY(name) int name(PyObject *self, visitproc, void *) { Py_INCREF(self); return 0; }

struct Box {
    static BODY(member) // expect: refcount
    static BODY(unused_member)
    static int outside(PyObject *, visitproc, void *);
    static PyType_Slot slots[];
};
BODY(Box::outside) // expect: refcount
PyType_Slot Box::slots[] = {{Py_tp_traverse, reinterpret_cast<void *>(&Box::outside)}, {}};

namespace {
BODY(overloaded) // expect: refcount
int overloaded(PyObject *self) { Py_INCREF(self); return 0; }
}

template <class T> int dispatch(PyObject *self, visitproc visit, void *arg) { return reinterpret_cast<T *>(self)->walk(visit, arg); }
struct Used {
    PyObject *item;
    int walk(visitproc, void *) { Py_INCREF(item); return 0; } // expect: refcount
};
struct Unused {
    PyObject *item;
    int walk(visitproc, void *) { Py_INCREF(item); return 0; }
};

template <class T> struct Type {
    static inline PyType_Slot slots[] = {{Py_tp_traverse, (void *)T::walk}, {}};
    static void ready(PyTypeObject *type) { type->tp_traverse = &T::other; }
};
struct Made : Type<Made> {
    static BODY(walk)  // expect: refcount
    static BODY(other) // expect: refcount
};
struct NeverMade : Type<NeverMade> {
    static BODY(walk)
    static BODY(other)
};

BODY(as_argument) // expect: refcount
template <traverseproc Walk> void install(PyTypeObject &type) { type.tp_traverse = Walk; }

struct Method {
    PyObject *item;
    int walk(visitproc, void *) { Py_INCREF(item); return 0; } // expect: refcount
    int other(visitproc, void *) { Py_INCREF(item); return 0; }
};
template <auto M> int thunk(PyObject *self, visitproc visit, void *arg) { return (reinterpret_cast<Method *>(self)->*M)(visit, arg); }

BODY(pushed) // expect: refcount
BODY(pushed_clear)
BODY(emplaced) // expect: refcount
BODY(in_array) // expect: refcount
BODY(by_constexpr) // expect: refcount
BODY(by_constexpr_clear)
BODY(by_template_id) // expect: refcount
BODY(by_template_id_clear)
BODY(by_builder) // expect: refcount
BODY(by_constructor) // expect: refcount
BODY(by_default) // expect: refcount
BODY(by_reference) // expect: refcount
std::array<PyType_Slot, 2> fixed = {{{Py_tp_traverse, (void *)in_array}, {}}};
template <class F> PyType_Slot slot(int id, F *function) { return {id, reinterpret_cast<void *>(function)}; }
template <int Id, class F> PyType_Slot slot_for(F function) { return {Id, reinterpret_cast<void *>(function)}; }
PyType_Slot made[] = {slot(Py_tp_traverse, by_constexpr), slot(Py_tp_clear, by_constexpr_clear),
                      slot_for<Py_tp_traverse>(by_template_id), slot_for<Py_tp_clear>(by_template_id_clear)};

struct Builder {
    PyTypeObject type{};
    traverseproc kept = nullptr;
    Builder &traverse(traverseproc walk) { kept = walk; return *this; }
    void build() { type.tp_traverse = kept; }
};
struct Derived : PyTypeObject {
    explicit Derived(traverseproc walk = by_default) { tp_traverse = walk; }
};
Derived constructed(by_constructor), defaulted;

PyTypeObject immediate = [] {
    PyTypeObject type{};
    type.tp_traverse = [](PyObject *self, visitproc, void *) { Py_INCREF(self); return 0; }; // expect: refcount
    return type;
}();

void set_up(PyTypeObject *types)
{
    types[0].tp_traverse = Box::member;
    types[1].tp_traverse = overloaded;
    types[2].tp_traverse = dispatch<Used>;
    Made::ready(types + 3);
    PyType_Spec spec = {"made", 0, 0, 0, Made::slots};
    install<as_argument>(types[4]);
    types[5].tp_traverse = thunk<&Method::walk>;
    types[6].tp_traverse = [](auto *self, auto, auto) { Py_INCREF(self); return 0; }; // expect: refcount
    auto named = [](PyObject *self, visitproc, void *) -> int { Py_INCREF(self); return 0; }; // expect: refcount
    auto unused = [](PyObject *self, visitproc, void *) -> int { Py_INCREF(self); return 0; };
    std::vector<PyType_Slot> slots{{Py_tp_traverse, (void *)+named}};
    slots.push_back({Py_tp_traverse, (void *)pushed});
    slots.push_back({Py_tp_clear, (void *)pushed_clear});
    slots.emplace_back(Py_tp_traverse, (void *)emplaced);
    Builder().traverse(by_builder).build();
    auto &field = types[7].tp_traverse;
    field = by_reference;
}
