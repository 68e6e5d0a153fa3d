// Stores through references and containers, and overriders beside a virtual base. // roots: 1
// RUN: cp %s . && %expect_calls -- %py315_flags -std=c++17
#include <Python.h>
#include <algorithm>
#include <array>
#include <functional>
#include <memory>
#include <vector>

#define UNSAFE(name) void name(PyObject *op) { Py_INCREF(op); }
using action = void (*)(PyObject *);
static void safe(PyObject *) {}

UNSAFE(by_reference) // expect: refcount
UNSAFE(by_parameter) // expect: refcount
UNSAFE(by_result) // expect: refcount
UNSAFE(by_subscript) // expect: refcount
UNSAFE(by_fill) // expect: refcount
UNSAFE(by_loop) // expect: refcount
UNSAFE(pushed) // expect: refcount
UNSAFE(wrapped) // expect: refcount
UNSAFE(by_method) // expect: refcount
UNSAFE(by_constructor) // expect: refcount
UNSAFE(forwarded) // expect: refcount
UNSAFE(emplaced) // expect: refcount
UNSAFE(in_element) // expect: refcount
UNSAFE(in_other_container)
static action referred = safe, passed = safe, returned = safe, swapped = safe, spare = safe;
static std::array<action, 2> subscripted = {safe, safe}, filled = {safe, safe}, looped = {safe, safe}, by_algorithm = {safe, safe};
static std::vector<action> list = {safe}, other_list = {in_other_container};
static std::function<void(PyObject *)> wrapper = safe;
struct Hooks { action first = safe; void set(action act) { first = act; } };
struct Made { action second; explicit Made(action act) : second(act) {} };
struct Entry { action third; };
static Hooks hooks;
static Made *made;
static std::vector<Entry> entries;
static void assign(action &to, action act) { to = act; }
static action &place() { return returned; }
static void assign_wrapper(std::function<void(PyObject *)> &to) { to = wrapped; }
void fill()
{
    action &alias = referred;
    alias = by_reference;
    assign(passed, by_parameter);
    place() = by_result;
    subscripted[1] = by_subscript;
    filled.fill(by_fill);
    for (action &each : looped)
        each = by_loop;
    list.push_back(pushed);
    assign_wrapper(wrapper);
    hooks.set(by_method);
    made = new Made(by_constructor);
    entries.push_back({in_element});
    std::swap(swapped, spare);
    std::fill(by_algorithm.begin(), by_algorithm.end(), spare);
}

void make_by_library() { made = std::make_unique<Made>(forwarded).release(); }
void emplace(std::vector<Made> &all) { all.emplace_back(emplaced); }

struct Shared { virtual void mark(PyObject *) {} };
struct Left : virtual Shared {};
struct Right : virtual Shared { UNSAFE(mark) }; // expect: refcount
struct Both : Left, Right {};
struct Plain { virtual void feed(PyObject *) {} };
struct First : Plain {};
struct Second : Plain { UNSAFE(feed) };
struct Box { PyObject_HEAD Left *left; First *first; int kind; };

int walk(PyObject *op, visitproc visit, void *arg)
{
    auto *box = reinterpret_cast<Box *>(op);
    referred(op);
    passed(op);
    returned(op);
    subscripted[box->kind](op);
    filled[box->kind](op);
    looped[box->kind](op);
    list[box->kind](op);
    wrapper(op);
    hooks.first(op);
    made->second(op);
    entries[box->kind].third(op);
    swapped(op);                 // expect: unresolved-call
    by_algorithm[box->kind](op); // expect: unresolved-call
    box->left->mark(op);
    box->first->feed(op);
    return 0;
}
void set_up(PyTypeObject *type) { type->tp_traverse = walk; }
