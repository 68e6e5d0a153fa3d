// What a C++ compiler writes is reported once, at the code that causes it. // roots: 1
// RUN: cp %s . && %expect_calls -- %py315_flags -std=c++11
// RUN: %expect_calls --no-plugin -- %py315_flags -std=c++17
// RUN: %expect_calls --no-plugin -- %py315_flags -std=c++23
#include <Python.h>
#include <new>
#include <typeinfo>
#include <utility>

class Ref {
  public:
    Ref() : object(nullptr) {}
    Ref(PyObject *op) : object(op) { Py_XINCREF(op); }
    Ref(const Ref &other) : object(other.object) { Py_XINCREF(object); }
    Ref(Ref &&other) noexcept : object(other.object) { other.object = nullptr; }
    Ref &operator=(const Ref &other) { Py_XSETREF(object, Py_XNewRef(other.object)); return *this; }
    ~Ref() { Py_XDECREF(object); }
    PyObject *get() const { return object; }
    explicit operator bool() const { return object; }

  private:
    PyObject *object;
};
struct Pair { Ref first, second; };
struct Derived : Pair { int extra; };
struct Inherits : Ref { using Ref::Ref; };
struct Initialized { PyObject *list = PyList_New(0); };
struct Plain { PyObject *item; int count = 0; };
struct Converts { operator long() const { return PyObject_Hash(Py_None); } }; // expect: python-call
struct Destroyed { virtual ~Destroyed() {} };
struct Releases : Destroyed { PyObject *item; ~Releases() override { Py_DECREF(item); } };
template <class F> struct Finally { F act; ~Finally() { act(); } };

struct Box {
    PyObject_HEAD
    Ref ref, array[2];
    Pair pair;
    Derived derived;
    Plain plain;
    Converts converts;
    Destroyed *pointer;
    Ref copy() const { return ref; } // expect: refcount
    const Ref &view() const { return ref; }
};

void by_value(Ref) {}
void by_reference(const Ref &) {}
void defaulted(PyObject * = PyList_New(0)) {}
void fails(PyObject *op) { if (Py_SIZE(op)) throw 1; } // expect: exception
[[noreturn]] void always_fails() { PyErr_NoMemory(); throw 1; } // expect: exception exception

int walk(PyObject *op, visitproc visit, void *arg)
{
    Box *box = reinterpret_cast<Box *>(op);
    Ref copy = box->ref;          // expect: refcount
    Ref braced{box->ref};         // expect: refcount
    Ref converted = op;           // expect: refcount
    Pair pair = box->pair;        // expect: refcount
    Derived derived(box->derived); // expect: refcount
    Pair listed = {box->ref, box->ref}; // expect: refcount refcount
    Inherits inherits(op);        // expect: refcount
    Ref moved = std::move(box->ref); // expect: refcount
    const Ref &extended = Ref(op); // expect: refcount
    Ref chosen = arg ? box->ref : Ref(op); // expect: refcount refcount
    const Ref &reference = box->view();
    auto &&forwarded = box->pair;
    Plain plain = box->plain, fresh;
    Initialized initialized;      // expect: allocation
    box->ref = reference;         // expect: refcount
    box->pair = forwarded;        // expect: refcount
    box->plain = plain;
    by_value(box->ref);           // expect: refcount
    by_reference(box->ref);
    by_reference(op);             // expect: refcount
    defaulted();                  // expect: allocation
    defaulted(op);
    Py_VISIT(Ref(op).get());      // expect: refcount
    Py_VISIT(box->copy().get());  // expect: refcount
    if (box->ref)
        Py_VISIT(box->view().get());
    long number = box->converts;
    for (Ref each : box->array)   // expect: refcount
        Py_VISIT(each.get());
    for (const Ref &each : box->array)
        Py_VISIT(each.get());
    auto captures = [reference] { return reference.get(); }; // expect: refcount
    auto borrows = [&reference] { return reference.get(); };
    auto release = [op] { Py_DECREF(op); };
    Finally<decltype(release)> finally{release}; // expect: refcount

    int *numbers = new int[4];    // expect: native-allocation
    delete[] numbers;             // expect: native-allocation
    new (&fresh) Plain();
    delete box->pointer;          // expect: refcount
    box->ref.~Ref();              // expect: refcount

    number += sizeof(Ref(op)) + noexcept(Ref(op)) + (typeid(Ref(op)) == typeid(int));
    decltype(Ref(op).get()) typed = dynamic_cast<Releases *>(box->pointer)->item;
    try {
        fails(op);
        if (number)
            always_fails();
    } catch (const Ref &) {
        PyErr_Clear(); // expect: exception
    } catch (...) {
        throw; // expect: exception
    }
    return 0;
}
void set_up(PyTypeObject *type) { type->tp_traverse = walk; }
