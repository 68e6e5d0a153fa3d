#include "box.h"

static int is_full(Box *self)
{
    return self->item != NULL;
}

static int box_traverse(PyObject *op, visitproc visit, void *arg)
{
    Box *self = (Box *)op;
    box_touch(self);
    free(self);
    if (is_full(self))
        Py_VISIT(self->item);
    return 0;
}

PyTypeObject BoxType = {PyVarObject_HEAD_INIT(NULL, 0) .tp_traverse = box_traverse};
