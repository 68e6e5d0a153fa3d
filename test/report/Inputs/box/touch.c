#include "box.h"

void box_touch(Box *self)
{
    PyObject_Repr(self->item);
}
