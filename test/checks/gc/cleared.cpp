// A wrapper's release() gives the reference up without dropping it.
// RUN: cp %s . && %expect --checks='-*,gc-unsafe-clear,gc-use-after-clear,gc-null-visit' -- %py315_flags -std=c++17
#include <nanobind/nanobind.h>
namespace nb = nanobind;

#define CLASS(Name, body)                                                                                 \
    struct Name { nb::object item; };                                                                     \
    static int Name##_traverse(PyObject *op, visitproc visit, void *arg)                                  \
    { Py_VISIT(Py_TYPE(op)); if (nb::inst_ready(op)) Py_VISIT(nb::inst_ptr<Name>(op)->item.ptr()); return 0; } \
    static int Name##_clear(PyObject *op) { Name *self = nb::inst_ptr<Name>(op); body; return 0; }        \
    PyType_Slot Name##_slots[] = {{Py_tp_traverse, (void *)Name##_traverse}, {Py_tp_clear, (void *)Name##_clear}, {0, 0}}
CLASS(Leaks, self->item.release());   // expect: gc-unsafe-clear
CLASS(Dangles, self->item.dec_ref()); // expect: gc-unsafe-clear
CLASS(Drops, self->item.release().dec_ref());
CLASS(Resets, self->item.reset());
CLASS(Assigns, self->item = nb::object());
CLASS(Moves, nb::object old = std::move(self->item));

#define BIND(Name) nb::class_<Name>(m, #Name, nb::type_slots(Name##_slots)).def_rw("item", &Name::item)
NB_MODULE(m, m) { BIND(Leaks); BIND(Dangles); BIND(Drops); BIND(Resets); BIND(Assigns); BIND(Moves); }

// `delete` tests its pointer.
struct Part { PyObject *item; ~Part() { Py_XDECREF(item); } };
struct Whole { PyObject_HEAD Part *part; };
static int whole_traverse(Whole *self, visitproc visit, void *arg) { if (self->part) Py_VISIT(self->part->item); return 0; }
static int whole_clear(Whole *self) { Part *part = self->part; self->part = nullptr; delete part; return 0; }
static PyType_Slot whole_slots[] = {{Py_tp_traverse, (void *)whole_traverse}, {Py_tp_clear, (void *)whole_clear}, {0, 0}};
PyType_Spec whole_spec = {"Whole", sizeof(Whole), 0, Py_TPFLAGS_HAVE_GC, whole_slots};

// A cleared vector has no elements, whatever their destructors store.
#include <vector>
struct Held { PyObject *item; ~Held() { PyObject *old = item; item = nullptr; Py_XDECREF(old); } };
struct Pool { PyObject_HEAD std::vector<Held> all; };
static int pool_traverse(Pool *self, visitproc visit, void *arg)
{
    for (auto each = self->all.begin(); each != self->all.end(); ++each)
        if (int stop = visit(each->item, arg)) return stop;
    return 0;
}
static int pool_clear(Pool *self) { self->all.clear(); return 0; }
static PyType_Slot pool_slots[] = {{Py_tp_traverse, (void *)pool_traverse}, {Py_tp_clear, (void *)pool_clear}, {0, 0}};
PyType_Spec pool_spec = {"Pool", sizeof(Pool), 0, Py_TPFLAGS_HAVE_GC, pool_slots};
