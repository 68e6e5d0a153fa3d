"""Deep, wide and cyclic call graphs give the same findings as small ones."""

# RUN: %python %s > large.c && %expect --no-plugin -- %sys_flags

SIZE = 1500
SIGNATURE = "(Box *self, visitproc visit, void *arg)"


def root(name, body, rule=None):
    print(f"static int {name}{SIGNATURE} {{ {body} }}" + (f" // expect: {rule}" if rule else ""))
    print(f"PyType_Slot {name}_slots[] = {{{{Py_tp_traverse, {name}}}, {{0}}}};")


print("#include <Python.h>")
print(
    "typedef struct Box { PyObject_HEAD struct Box *next; PyObject",
    ", ".join(f"*m{i}" for i in range(SIZE)),
    "; } Box;",
)
for chain, end in ("careful", "Py_VISIT(Py_TYPE(self)); return 0;"), ("careless", "return 0;"):
    print(f"static int {chain}{SIZE}{SIGNATURE} {{ {end} }}")
    for i in reversed(range(SIZE)):
        print(f"static int {chain}{i}{SIGNATURE} {{ Py_VISIT(self->m{i}); return {chain}{i + 1}(self, visit, arg); }}")
root("deep", "return careful0(self, visit, arg);")
root("deep_without", "return careless0(self, visit, arg);", "missing-type-visit")
root("deep_twice", "Py_VISIT(Py_TYPE(self)); return careful0(self, visit, arg);", "duplicate-visit")

every = " ".join(f"Py_VISIT(self->m{i});" for i in range(SIZE))
root("wide", f"Py_VISIT(Py_TYPE(self)); {every} return 0;")
root("wide_twice", f"Py_VISIT(Py_TYPE(self)); {every} Py_VISIT(self->m0); return 0;", "duplicate-visit")

print(f"static int ring0{SIGNATURE};")
for i in reversed(range(SIZE)):
    step = f"ring{(i + 1) % SIZE}(self->next, visit, arg)"
    print(f"static int ring{i}{SIGNATURE} {{ Py_VISIT(self->m0); return self->next ? {step} : 0; }}")
root("cyclic", "return ring0(self, visit, arg);", "missing-type-visit")
