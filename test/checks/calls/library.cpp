// The standard library: reads are quiet, and growth, copies of owners and waits are not. // roots: 3
// RUN: cp %s . && %expect_calls -- %py315_flags -std=c++17
// RUN: %expect_calls --no-plugin -- %py315_flags -std=c++23 -D_GLIBCXX_ASSERTIONS -O2
#include <Python.h>
#include <algorithm>
#include <any>
#include <array>
#include <atomic>
#include <deque>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <numeric>
#include <optional>
#include <set>
#include <shared_mutex>
#include <stdexcept>
#include <string>
#include <unordered_map>
#include <variant>
#include <vector>

struct Ref {
    PyObject *object = nullptr;
    Ref() = default;
    Ref(const Ref &other) : object(other.object) { Py_XINCREF(object); }
    ~Ref() { Py_XDECREF(object); }
};
struct Release { void operator()(PyObject *op) const { Py_DECREF(op); } };
using Owned = std::unique_ptr<PyObject, Release>;

struct Box {
    PyObject_HEAD
    std::vector<Ref> refs;
    std::vector<PyObject *> raw;
    std::array<Ref, 2> array;
    std::deque<Ref> deque;
    std::list<Ref> list;
    std::set<PyObject *> set;
    std::map<std::string, Ref> map;
    std::unordered_map<int, Ref> hashed;
    std::optional<Ref> maybe;
    std::variant<int, Ref> either;
    std::pair<int, Ref> pair;
    std::any any;
    std::string name;
    Owned owned;
    std::unique_ptr<Ref> unique;
    std::shared_ptr<Ref> shared;
    std::weak_ptr<Ref> weak;
    std::atomic<PyObject *> atomic;
    std::function<void()> function;
    std::mutex mutex;
    std::recursive_mutex recursive;
    std::shared_mutex readers;
};

int reads(Box *box, visitproc visit, void *arg)
{
    Py_VISIT(box->refs.at(0).object);
    Py_VISIT(box->refs.empty() ? nullptr : box->refs.back().object);
    Py_VISIT(std::get<0>(box->array).object);
    for (auto each = box->deque.rbegin(); each != box->deque.rend(); ++each)
        Py_VISIT(each->object);
    for (auto &each : box->list)
        Py_VISIT(each.object);
    for (PyObject *each : box->set)
        Py_VISIT(each);
    for (auto &&[key, value] : box->hashed)
        Py_VISIT(value.object);
    if (auto found = box->map.find(box->name); found != box->map.end() && box->hashed.count(1))
        Py_VISIT(found->second.object);
    Py_VISIT(box->hashed.at(1).object);
    Py_VISIT(box->maybe.value().object);
    if (auto *held = std::get_if<Ref>(&box->either))
        Py_VISIT(held->object);
    Py_VISIT(std::get<Ref>(box->either).object);
    if (auto *held = std::any_cast<Ref>(&box->any))
        Py_VISIT(held->object);
    Py_VISIT(box->owned.get());
    Py_VISIT(box->unique->object);
    if (box->shared && box->shared.use_count() == 1 && !box->weak.expired() && box->function)
        Py_VISIT(box->shared->object);
    if (auto alive = box->weak.lock())
        Py_VISIT(alive->object);
    Py_VISIT(box->atomic.load());
    if (box->name == "x" || std::string_view(box->name).substr(1).size() || box->name.find('x') || *box->name.c_str())
        return std::count(box->raw.begin(), box->raw.end(), nullptr) + std::min(1, 2);
    std::vector<PyObject *> &alias = box->raw;
    std::sort(alias.begin(), alias.end());
    if constexpr (sizeof(int) == 1)
        PyErr_Clear();
    return std::accumulate(alias.begin(), alias.end(), 0, [&](int stop, PyObject *op) { return stop ? stop : visit(op, arg); });
}

int changes(Box *box, visitproc visit, void *arg)
{
    auto raw = box->raw;              // expect: native-allocation
    box->raw.push_back(nullptr);      // expect: native-allocation
    box->set.insert(nullptr);         // expect: native-allocation
    std::string name = box->name;     // expect: native-allocation
    box->name += "x";                 // expect: native-allocation
    auto made = std::make_unique<int>(1); // expect: native-allocation
    auto counted = std::make_shared<int>(1); // expect: native-allocation
    auto refs = box->refs;            // expect: refcount
    auto array = box->array;          // expect: refcount
    auto either = box->either;        // expect: refcount
    auto [number, ref] = box->pair;   // expect: refcount
    auto &[same_number, same_ref] = box->pair;
    for (auto [key, value] : box->hashed) // expect: refcount
        Py_VISIT(value.object);
    // The key is const in the map, so this binds to a copy.
    for (const std::pair<int, Ref> &entry : box->hashed) // expect: refcount
        Py_VISIT(entry.second.object);
    Py_VISIT(box->maybe.value_or(box->pair.second).object); // expect: refcount
    box->refs.clear();                // expect: refcount
    box->maybe.reset();               // expect: refcount
    box->unique.reset();              // expect: refcount
    if (number)
        throw std::runtime_error("no"); // expect: exception
    return 0;
}

int locks(Box *box, visitproc visit, void *arg)
{
    { std::lock_guard guard(box->mutex); }      // expect: lock
    { std::unique_lock guard(box->recursive); } // expect: lock
    { std::shared_lock guard(box->readers); }   // expect: lock
    { std::scoped_lock guard(box->mutex, box->recursive); } // expect: lock
    box->mutex.lock();                          // expect: lock
    { std::lock_guard guard(box->mutex, std::adopt_lock); }
    { std::unique_lock guard(box->mutex, std::try_to_lock); }
    { std::shared_lock guard(box->readers, std::try_to_lock); }
    std::unique_lock later(box->mutex, std::defer_lock);
    if (later.try_lock())
        later.unlock();
    later.lock();                               // expect: lock
    if (box->mutex.try_lock())
        box->mutex.unlock();
    return 0;
}

PyType_Slot slots[] = {{Py_tp_traverse, (void *)reads}, {Py_tp_traverse, (void *)changes}, {Py_tp_traverse, (void *)locks}};
