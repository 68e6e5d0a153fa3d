// Suppression comments mean what they mean to clang-tidy. Each line that is reported says so.
// RUN: cp %s . && not %tt -- %sys_flags > out 2> err
// RUN: diff <(grep -n '; .*/[/] reported' nolint.c | cut -d: -f1) <(grep ': error:' out | cut -d: -f2)
// RUN: grep '; 12 suppressed by' err && not grep 'error:' err
#include <Python.h>

static int walk(PyObject *op, visitproc visit, void *arg)
{
    Py_INCREF(op); // NOLINT
    Py_INCREF(op); /* NOLINT(traverse-refcount): measured */
    Py_INCREF(op); // NOLINT( bugprone-other ,	traverse-ref* )
    Py_INCREF(op); // NOLINT(*)
    Py_INCREF(op); // NOLINT (traverse-lock) has no list, because of the blank
    Py_INCREF(op); // NOLINT(traverse-lock) NOLINT(traverse-refcount)
    Py_INCREF(op); // NOLINT(traverse-*,-traverse-refcount) ignores the negative glob
    Py_INCREF(op); // NOLINT(traverse-lock) // reported
    Py_INCREF(op); // NOLINT(refcount) // reported
    Py_INCREF(op); // NOLINT() // reported
    Py_INCREF(op); // NOLINTED // reported
    Py_INCREF(op); // nolint // reported
    Py_INCREF(op), (void)"// NOLINT"; // reported
    int NOLINT_1 = (Py_INCREF(op), sizeof "NOLINTNEXTLINE"); // reported
    Py_INCREF(op); // reported

    Py_INCREF(op); // NOLINTNEXTLINE(traverse-refcount) // reported
    Py_INCREF(op);
    Py_INCREF(op); // reported
    // NOLINTNEXTLINE

    Py_INCREF(op); // reported

    // NOLINTBEGIN(traverse-refcount, traverse-lock)
    Py_INCREF(op);
    // NOLINTBEGIN(traverse-allocation)
    Py_INCREF(op);
    PyList_New(0);
    // NOLINTEND(traverse-allocation)
    PyList_New(0); // reported
    // NOLINTBEGIN(bugprone-other) is never closed, which is not our concern.
    Py_INCREF(op);
    // NOLINTEND(traverse-refcount,traverse-lock)
    Py_INCREF(op); // reported
    // NOLINTEND(misc-other)
    return 0;
}

PyTypeObject Type = {PyVarObject_HEAD_INIT(NULL, 0) .tp_traverse = walk};
