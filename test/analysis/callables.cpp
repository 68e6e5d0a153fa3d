// Virtual calls, lambdas, function objects and pointers to members. // roots: 1
// RUN: cp %s . && %expect_calls -- %py315_flags -std=c++17
#include <Python.h>
#include <algorithm>
#include <array>
#include <functional>
#include <map>
#include <memory>
#include <tuple>
#include <variant>
#include <vector>

#define UNSAFE(name) void name(PyObject *op) { Py_INCREF(op); }

struct Base { virtual void touch(PyObject *) {} virtual void pure(PyObject *) = 0; virtual void unused(PyObject *) {} };
struct Child : Base {
    UNSAFE(touch) // expect: refcount
    UNSAFE(unused)
};
struct GrandChild : Child { UNSAFE(pure) }; // expect: refcount
template <class T> struct Generic : Base { void pure(PyObject *op) override { T::run(op); } };
struct Policy { static UNSAFE(run) }; // expect: refcount
struct UnusedPolicy { static UNSAFE(run) };
Generic<Policy> generic;

struct Animal { virtual void feed(PyObject *) {} };
struct Cat : Animal { void feed(PyObject *) override {} };
struct Dog : Animal { UNSAFE(feed) };
struct Abstract { virtual void nobody(PyObject *) = 0; };

struct Methods {
    UNSAFE(pointed) // expect: refcount
    UNSAFE(not_pointed)
    UNSAFE(invoked) // expect: refcount
    virtual void dynamic(PyObject *) {}
};
struct MoreMethods : Methods { UNSAFE(dynamic) }; // expect: refcount
struct Functor { UNSAFE(operator()) }; // expect: refcount
struct StoredFunctor { UNSAFE(operator()) }; // expect: refcount
struct IdleFunctor { UNSAFE(operator()) };
UNSAFE(stored) // expect: refcount
UNSAFE(stored_elsewhere)
UNSAFE(in_algorithm) // expect: refcount
UNSAFE(in_algorithm_elsewhere)
UNSAFE(in_array) // expect: refcount
UNSAFE(in_member_array) // expect: refcount
UNSAFE(in_other_array)
const std::array<void (*)(PyObject *), 2> table = {nullptr, in_array}, other_table = {in_other_array};

struct Box {
    PyObject_HEAD
    Base *base;
    std::unique_ptr<Base> owned;
    Cat *cat;
    Animal animal;
    Dog *dog;
    Abstract *abstract;
    Methods *methods;
    std::function<void(PyObject *)> hook, second_hook, other_hook, unset;
    std::vector<void (*)(PyObject *)> hooks;
    void (*table[1])(PyObject *) = {in_member_array};
    std::vector<PyObject *> items;
    std::variant<PyObject *, int> either;
    std::tuple<PyObject *, PyObject *> both;
};

template <class F> void each(Box *box, F &&act) { for (PyObject *item : box->items) act(item); }
void each_erased(Box *box, const std::function<void(PyObject *)> &act) { for (PyObject *item : box->items) act(item); }

void elsewhere()
{
    Box *box = new Box;
    box->hook = stored;
    box->second_hook = StoredFunctor();
    box->other_hook = stored_elsewhere;
    std::for_each(box->items.begin(), box->items.end(), in_algorithm_elsewhere);
    each(box, [](PyObject *op) { Py_INCREF(op); });
    each_erased(box, [](PyObject *op) { Py_INCREF(op); });
    each_erased(box, IdleFunctor());
}

int walk(PyObject *op, visitproc visit, void *arg)
{
    auto *box = reinterpret_cast<Box *>(op);
    box->base->touch(op);
    box->owned->pure(op);
    box->cat->feed(op);
    box->animal.feed(op);
    box->dog->Animal::feed(op);
    box->abstract->nobody(op); // expect: unresolved-call

    auto member = &Methods::pointed;
    (box->methods->*member)(op);
    auto dynamic = &Methods::dynamic;
    (box->methods->*dynamic)(op);
    std::invoke(&Methods::invoked, box->methods, op);
    box->table[Py_SIZE(op)](op);
    table.at(1)(op);

    box->hook(op);
    box->second_hook(op);
    box->unset(op); // expect: unresolved-call
    for (auto hook : box->hooks)
        hook(op); // expect: unresolved-call
    std::for_each(box->items.begin(), box->items.end(), in_algorithm);
    std::for_each(box->items.begin(), box->items.end(), Functor());
    std::for_each(box->items.begin(), box->items.end(), [&](PyObject *item) { visit(item, arg); });
    each(box, [](PyObject *item) { Py_INCREF(item); }); // expect: refcount
    each(box, [](auto *item) { Py_INCREF(item); });     // expect: refcount
    each_erased(box, [](PyObject *item) { Py_INCREF(item); }); // expect: refcount
    each_erased(box, [](auto *item) { Py_INCREF(item); });     // expect: refcount
    each_erased(box, [&](PyObject *item) { visit(item, arg); });
    std::visit([](auto &&) { PyErr_Clear(); }, box->either); // expect: exception
    std::visit([](auto &&) {}, box->either);
    std::apply([&](auto *...items) { (visit(items, arg), ...); }, box->both);
    auto never = [op] { Py_INCREF(op); };
    [op] { Py_INCREF(op); }(); // expect: refcount
    return 0;
}
void set_up(PyTypeObject *type) { type->tp_traverse = walk; }
