// nanobind tracks an instance before its C++ object is constructed.
// RUN: cp %s . && %expect --checks=-*,gc-tracked-early,gc-missing-flag -- -std=c++17 %py315_flags
#include <nanobind/nanobind.h>
namespace nb = nanobind;

#define CLASS(T) struct T { nb::object item; }; \
    static int T##_traverse(PyObject *self, visitproc visit, void *arg); \
    static PyType_Slot T##_slots[] = {{Py_tp_traverse, (void *)T##_traverse}, {0, nullptr}}; \
    static int T##_traverse(PyObject *self, visitproc visit, void *arg)
#define VISIT(T) Py_VISIT(nb::inst_ptr<T>(self)->item.ptr())

CLASS(Blind) { Py_VISIT(Py_TYPE(self)); VISIT(Blind); return 0; } // expect: gc-tracked-early
CLASS(Inverted) { if (nb::inst_ready(self)) return 0; VISIT(Inverted); return 0; } // expect: gc-tracked-early
CLASS(Careful) { if (!nb::inst_ready(self)) return 0; VISIT(Careful); return 0; }
CLASS(PointerFirst) { auto *box = nb::inst_ptr<PointerFirst>(self); if (nb::inst_ready(self)) Py_VISIT(box->item.ptr()); return 0; }
CLASS(ByState) { if (nb::inst_state(self).first) VISIT(ByState); return 0; }

NB_MODULE(example, m)
{
    nb::class_<Blind>(m, "Blind", nb::type_slots(Blind_slots));
    nb::class_<Inverted>(m, "Inverted", nb::type_slots(Inverted_slots));
    nb::class_<Careful>(m, "Careful", nb::type_slots(Careful_slots));
    nb::class_<PointerFirst>(m, "PointerFirst", nb::type_slots(PointerFirst_slots));
    nb::class_<ByState>(m, "ByState", nb::type_slots(ByState_slots));
}
