// C++20 and C++23. // roots: 2
// RUN: cp %s . && %expect_calls -- %py315_flags -std=c++23
#include <Python.h>
#include <compare>
#include <span>
#include <tuple>

struct Ref {
    PyObject *object;
    Ref(const Ref &other) : object(other.object) { Py_XINCREF(object); }
    ~Ref() { Py_XDECREF(object); }
    PyObject *peek(this const Ref &self) { return self.object; }
    PyObject *take(this Ref self) { return self.object; }
    bool operator==(const Ref &other) const { return PyObject_RichCompareBool(object, other.object, Py_EQ); } // expect: python-call
};
struct Holder { Ref ref; };
struct Halves {
    PyObject *object;
    template <size_t I> PyObject *get() const { return Py_NewRef(object); } // expect: refcount
};
template <> struct std::tuple_size<Halves> : std::integral_constant<size_t, 1> {};
template <size_t I> struct std::tuple_element<I, Halves> { using type = PyObject *; };

struct Box { PyObject_HEAD Ref ref; std::span<Ref> span; Halves halves; };

constexpr int at_run_time()
{
    if consteval {
        delete new int;
    }
    if (std::is_constant_evaluated())
        delete new int;
    return 0;
}
constexpr int allocates() { int *number = new int(1); int value = *number; delete number; return value; }
consteval int immediate() { return allocates(); }
template <class T> concept Printable = requires(T op) { PyObject_Repr(op); };

int walk(PyObject *op, visitproc visit, void *arg)
{
    auto *box = reinterpret_cast<Box *>(op);
    Py_VISIT(box->ref.peek());
    Py_VISIT(box->ref.take());        // expect: refcount
    Py_VISIT(auto(box->ref).object);  // expect: refcount
    Holder designated{.ref = box->ref}; // expect: refcount
    Holder parenthesized(box->ref);   // expect: refcount
    auto moved = [held = box->ref] {}; // expect: refcount
    auto &[half] = box->halves;
    for (auto rest = box->span.subspan(1); const Ref &each : rest)
        Py_VISIT(each.object);
    auto again = [&](this auto &self, int depth) -> void { depth ? self(depth - 1) : PyErr_Clear(); }; // expect: exception
    again(Py_SIZE(op));
    constexpr int constant = allocates();
    if constexpr (allocates())
        Py_VISIT(op);
    static_assert(allocates());
    [[assume(PyObject_IsTrue(op))]];
    return box->ref != box->span[0] || Printable<PyObject *> || requires { PyList_New(0); } || at_run_time() + immediate() + constant;
}
PyTypeObject Type = {.tp_traverse = walk};
PyTypeObject Other = {.tp_traverse = [](PyObject *op, visitproc, void *) static { Py_INCREF(op); return 0; }}; // expect: refcount
