#include <nanobind/nanobind.h>

namespace nb = nanobind;

struct Holder {
    nb::object found, missed;
};

// CHECK: does not visit 'missed', which
static int holder_traverse(PyObject *self, visitproc visit, void *arg)
{
    if (!nb::inst_ready(self))
        return 0;
    nb::object value = nb::find(nb::inst_ptr<Holder>(self)->found);
    Py_VISIT(value.ptr());
    return 0;
}

static PyType_Slot slots[] = {{Py_tp_traverse, (void *)holder_traverse}, {0, nullptr}};

NB_MODULE(m, m)
{
    nb::class_<Holder>(m, "Holder", nb::type_slots(slots)).def_rw("found", &Holder::found).def_rw("missed", &Holder::missed);
}
