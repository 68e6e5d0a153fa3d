// Roots that are registered while the program runs. // roots: 33
// RUN: cp %s . && %expect_calls -- %py315_flags
#include <Python.h>
#include <stddef.h>

#define UNSAFE(name) \
    static int name(PyObject *self, visitproc visit, void *arg) { Py_INCREF(self); return 0; }

UNSAFE(counted) // expect: refcount
UNSAFE(counted_clear)
void fill_counted(PyType_Slot *slots)
{
    int n = 0;
    slots[n].slot = Py_tp_clear;
    slots[n++].pfunc = counted_clear;
    slots[n].slot = Py_tp_traverse;
    slots[n++].pfunc = counted;
}

UNSAFE(value_first) // expect: refcount
UNSAFE(value_first_repr)
void fill_backwards(PyType_Slot *next)
{
    next->pfunc = value_first;
    next->slot = Py_tp_traverse;
    next++;
    next->pfunc = value_first_repr;
    next->slot = Py_tp_repr;
}

UNSAFE(patched) // expect: refcount
UNSAFE(patched_repr)
static PyType_Slot blank[] = {{Py_tp_repr, NULL}, {Py_tp_traverse, NULL}, {0}};
void patch(void)
{
    blank[0].pfunc = patched_repr;
    blank[1].pfunc = patched;
}

UNSAFE(searched) // expect: refcount
UNSAFE(switched) // expect: refcount
UNSAFE(switched_clear)
UNSAFE(after_continue) // expect: refcount
void search(PyType_Slot *slots)
{
    for (PyType_Slot *s = slots; s->slot; s++)
        if (s->slot == Py_tp_traverse)
            s->pfunc = searched;
    for (PyType_Slot *s = slots; s->slot; s++) {
        switch (s->slot) {
        case Py_tp_traverse: s->pfunc = switched; break;
        case Py_tp_clear: s->pfunc = switched_clear; break;
        }
    }
    for (PyType_Slot *s = slots; s->slot; s++) {
        if (s->slot != Py_tp_traverse)
            continue;
        s->pfunc = after_continue;
    }
}

UNSAFE(added) // expect: refcount
UNSAFE(added_clear)
UNSAFE(added_reversed) // expect: refcount
UNSAFE(added_reversed_clear)
UNSAFE(added_by_variable) // expect: refcount
static void add(PyType_Slot **next, int id, void *value) { *(*next)++ = (PyType_Slot){id, value}; }
static void put(void *value, PyType_Slot *slot, int id) { slot->slot = id; slot->pfunc = value; }
void fill_by_helper(PyType_Slot *next)
{
    add(&next, Py_tp_traverse, added);
    add(&next, Py_tp_clear, added_clear);
    put(added_reversed, next++, Py_tp_traverse);
    put(added_reversed_clear, next++, Py_tp_clear);
    int id = Py_tp_traverse;
    *next = (PyType_Slot){id, added_by_variable};
}

UNSAFE(two_deep) // expect: refcount
UNSAFE(two_deep_clear)
static void set(PyTypeObject *type, traverseproc walk, void *clear) { type->tp_traverse = walk; type->tp_clear = clear; }
static void make(PyTypeObject *type, void *clear, traverseproc walk) { set(type, walk, clear); }

UNSAFE(described) // expect: refcount
UNSAFE(described_too) // expect: refcount
UNSAFE(described_clear)
static const struct kind { const char *name; traverseproc walk; void *clear; } kinds[] = {
    {"a", described, described_clear}, {"b", described_too}};

UNSAFE(returned) // expect: refcount
static traverseproc pick(void) { return returned; }

UNSAFE(if_set) // expect: refcount
UNSAFE(if_unset) // expect: refcount
UNSAFE(through_local) // expect: refcount
UNSAFE(chained) // expect: refcount
UNSAFE(through_pointer) // expect: refcount
UNSAFE(through_out) // expect: refcount
UNSAFE(in_dead_code)
UNSAFE(only_compared)
UNSAFE(of_module) // expect: refcount
UNSAFE(put_there) // expect: refcount
UNSAFE(put_elsewhere)
static void store(void *where, void *what) { *(void **)where = what; }
static void choose(traverseproc *out) { *out = through_out; }

void set_up(PyTypeObject *types, PyModuleDef *def, int flag)
{
    make(types, two_deep_clear, two_deep);
    for (int i = 0; i < 2; i++)
        types[i].tp_traverse = kinds[i].walk;
    types[2].tp_traverse = pick();
    types[3].tp_traverse = flag ? if_set : if_unset;
    traverseproc local = through_local;
    types[4].tp_traverse = local;
    types[5].tp_traverse = types[6].tp_traverse = chained;
    traverseproc *field = &types[7].tp_traverse;
    *field = through_pointer;
    choose(&types[8].tp_traverse);
    store(&types[8].tp_traverse, put_there);
    store(&types[8].tp_clear, put_elsewhere);
    if (0)
        types[9].tp_traverse = in_dead_code;
    if (types[9].tp_traverse == only_compared)
        types[9].tp_traverse = PyList_Type.tp_traverse;
    def->m_traverse = of_module;
}

UNSAFE(optional) // expect: refcount
UNSAFE(in_its_place)
UNSAFE(by_macro) // expect: refcount
UNSAFE(by_options) // expect: refcount
UNSAFE(by_varargs) // expect: refcount
#define SET(type, slot, value) ((type)->tp_##slot = (value))
struct options { traverseproc walk; };
static void configure(PyTypeObject *type, const struct options *options) { type->tp_traverse = options->walk; }
void build(PyTypeObject *, ...);
void set_up_more(PyTypeObject *type, PyType_Slot *slot, int gc)
{
    *slot = (PyType_Slot){gc ? Py_tp_traverse : Py_tp_clear, gc ? optional : in_its_place};
    SET(type, traverse, by_macro);
    struct options options = {0};
    options.walk = by_options;
    configure(type, &options);
    build(type, Py_tp_traverse, by_varargs, 0);
}

UNSAFE(of_capsule) // expect: refcount
UNSAFE(capsule_clear)
PyAPI_FUNC(int) _PyCapsule_SetTraverse(PyObject *, traverseproc, inquiry);
void set_up_capsule(PyObject *capsule) { _PyCapsule_SetTraverse(capsule, of_capsule, (inquiry)capsule_clear); }

UNSAFE(new_slot) // expect: refcount
UNSAFE(new_slot_clear)
void fill_new(PySlot *slots)
{
    slots[0] = (PySlot)PySlot_FUNC(Py_tp_traverse, new_slot);
    slots[1].sl_id = Py_tp_clear;
    slots[1].sl_func = (void (*)(void))new_slot_clear;
}

UNSAFE(by_offset) // expect: refcount
UNSAFE(by_offset_table) // expect: refcount
UNSAFE(by_offset_clear)
UNSAFE(by_union) // expect: refcount
UNSAFE(in_one_branch) // expect: refcount
UNSAFE(in_other_branch)
UNSAFE(after_branches) // expect: refcount
UNSAFE(by_its_type) // expect: refcount
const struct { size_t offset; void *value; } patches[] = {
    {offsetof(PyTypeObject, tp_traverse), by_offset_table}, {offsetof(PyTypeObject, tp_clear), by_offset_clear}};
int next_id(void);
void set_up_oddly(PyTypeObject *type, PyType_Slot *slot, int gc)
{
    *(void **)((char *)type + offsetof(PyTypeObject, tp_traverse)) = by_offset;
    union { void *raw; traverseproc typed; } pun;
    pun.raw = by_union;
    type->tp_traverse = pun.typed;
    if (gc) {
        slot->slot = Py_tp_traverse;
        slot->pfunc = in_one_branch;
    } else {
        slot->pfunc = in_other_branch;
        slot->slot = Py_tp_repr;
    }
    slot++;
    if (gc)
        slot->slot = Py_tp_traverse;
    else
        slot->slot = Py_tp_clear;
    slot->pfunc = after_branches;
    slot[1] = (PyType_Slot){next_id(), by_its_type};
}
