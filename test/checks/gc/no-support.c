// RUN: cp %s %S/Inputs/members.h . && %expect --checks='-*,gc-no-support' -- %py315_flags
// RUN: %expect --checks='-*,gc-no-support' -- %sys_flags
// RUN: not %tt --checks='-*,gc-no-support' -- %py315_flags | FileCheck %s
#include "members.h"

// CHECK: warning: 'm.Holder' has no GC support, so a cycle through 'callback' is never collected
// CHECK: note: 'callback' can be given any object here
STRUCT(Holder, PyObject *callback, *label, *parent);
static void store(Holder *self, PyObject *callback) { SET(self->callback, callback); }
static int holder_init(Holder *self, PyObject *args, PyObject *keywords)
{
    PyObject *label, *callback;
    const char *text;
    Py_ssize_t size;
    if (!PyArg_ParseTuple(args, "Us#O", &label, &text, &size, &callback))
        return -1;
    SET(self->label, label);
    store(self, callback);
    self->parent = args;
    return 0;
}
TYPE(Holder, .tp_init = (initproc)holder_init); // expect: gc-no-support

// CHECK: through 'attribute' is
STRUCT(Open, PyObject *attribute, *fixed);
static PyMemberDef open_members[] = {
    {"attribute", T_OBJECT_EX, offsetof(Open, attribute)}, {"fixed", T_OBJECT_EX, offsetof(Open, fixed), READONLY}, {NULL}};
TYPE(Open, .tp_members = open_members, .tp_flags = Py_TPFLAGS_BASETYPE); // expect: gc-no-support

// It adds nothing to its base.
typedef Open Heir;
TYPE(Heir, .tp_base = &Open_Type);

// CHECK: through 'filled' is
// CHECK: note: any object can be put into 'filled' through this
STRUCT(Lists, PyObject *filled, *numbers);
int lists_fill(Lists *self) { self->filled = PyList_New(0); self->numbers = PyList_New(0); return 1; }
PUT(Lists) { PyList_Append(self->filled, item); PyList_Append(self->numbers, PyLong_FromLong(1)); Py_RETURN_NONE; }
TYPE(Lists); // expect: gc-no-support

// CHECK: through 'source' is
// CHECK: note: 'source' is given a 'm.Open' here
STRUCT(Cursor, Open *source);
PUT(Cursor) { if (!PyObject_TypeCheck(item, &Open_Type)) return NULL; SET(self->source, item); Py_RETURN_NONE; }
TYPE(Cursor); // expect: gc-no-support

STRUCT(Leaf, int number);
TYPE(Leaf);
STRUCT(Harmless, PyObject *leaf, *text, *own);
static void keep_own(Harmless *self, PyObject *value) { SET(self->own, value); }
PUT(Harmless)
{
    if (PyObject_TypeCheck(item, &Leaf_Type))
        SET(self->leaf, item);
    self->text = PyObject_Str(item);
    keep_own(self, Py_True);
    Py_RETURN_NONE;
}
TYPE(Harmless);

// It inherits its support.
typedef struct { PyListObject list; PyObject *extra; } List;
PUT(List) { SET(self->extra, item); Py_RETURN_NONE; }
TYPE(List, .tp_base = &PyList_Type);

// CHECK: warning: 'm' has no m_traverse, so a cycle through 'type' is never collected
typedef struct { PyObject *type, *label; } State;
static PyType_Slot no_slots[] = {{0}};
static PyType_Spec spec = {"m.Made", 0, 0, 0, no_slots};
static int state_exec(PyObject *module)
{
    State *state = PyModule_GetState(module);
    state->label = PyUnicode_FromString("label");
    state->type = PyType_FromModuleAndSpec(module, &spec, NULL);
    return state->type ? 0 : -1;
}
static PyModuleDef_Slot slots[] = {{Py_mod_exec, state_exec}, {0}};
PyModuleDef definition = {PyModuleDef_HEAD_INIT, "m", NULL, sizeof(State), NULL, slots}; // expect: gc-no-support

// Only a subclass of a plain type could lead back.
STRUCT(Bits, int bits);
TYPE(Bits, .tp_flags = Py_TPFLAGS_BASETYPE);
STRUCT(Complement, Bits *bits);
PUT(Complement) { if (!PyObject_TypeCheck(item, &Bits_Type)) return NULL; SET(self->bits, item); Py_RETURN_NONE; }
TYPE(Complement);

// A tp_clear alone is no support.
STRUCT(OnlyClear, PyObject *item);
PUT(OnlyClear) { SET(self->item, item); Py_RETURN_NONE; }
CLEAR(OnlyClear) { Py_CLEAR(self->item); return 0; }
TYPE(OnlyClear, CLEARED(OnlyClear)); // expect: gc-no-support

// A container may visit what its private nodes hold.
STRUCT(Link, PyObject *item);
PUT(Link) { SET(self->item, item); Py_RETURN_NONE; }
TYPE(Link);
STRUCT(Chain, Link *link);
TRAVERSE(Chain) { Py_VISIT(self->link->item); return 0; }
GC_TYPE(Chain);

// A parent that caches its child makes the cycle by itself, unless it lets go again or the child only borrows it.
#define FAMILY(Parent, Child, take, drop) \
    static PyTypeObject Child##_Type; \
    STRUCT(Parent, PyObject *child); \
    STRUCT(Child, Parent *parent); \
    static void Parent##_end(Parent *self) { Py_XDECREF(self->child); PyObject_Free(self); } \
    static void Child##_end(Child *self) { drop(self->parent); PyObject_Free(self); } \
    PUT(Parent) { if (item == Py_None) { Py_INCREF(Py_None); self->child = Py_None; Py_RETURN_NONE; } \
        Child *child = PyObject_New(Child, &Child##_Type); if (!child) return NULL; \
        take(self); child->parent = self; self->child = (PyObject *)child; return Py_NewRef(child); }
#define ENDS(T) .tp_dealloc = (destructor)T##_end
FAMILY(Store, Index, Py_INCREF, Py_DECREF)
TYPE(Store, ENDS(Store), .tp_methods = Store_methods); // expect: gc-no-support
TYPE(Index, ENDS(Index)); // expect: gc-no-support
FAMILY(Lender, Borrower, (void), (void))
TYPE(Lender, ENDS(Lender), .tp_methods = Lender_methods);
TYPE(Borrower, ENDS(Borrower));
FAMILY(Session, Query, Py_INCREF, Py_DECREF)
void finish(Session *self) { Py_CLEAR(self->child); }
TYPE(Session, ENDS(Session), .tp_methods = Session_methods);
TYPE(Query, ENDS(Query));

STRUCT(Scope, PyObject *inner);
static void Scope_end(Scope *self) { Py_XDECREF(self->inner); PyObject_Free(self); }
struct parser { Scope *current; };
void nest(struct parser *parser, void (*enter)(void)) { Scope *outer = parser->current; enter(); outer->inner = Py_NewRef(parser->current); }
TYPE(Scope, ENDS(Scope));
