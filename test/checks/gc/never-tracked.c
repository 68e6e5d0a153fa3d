// A new object that can be part of a cycle must be tracked by the time that Python has it.
// RUN: cp %s . && %expect --checks=-*,gc-never-tracked -- %py315_flags && %expect --checks=-*,gc-never-tracked -- %sys_flags
// RUN: not %tt --checks=-*,gc-never-tracked -- %py314t_flags | FileCheck %s
// CHECK: warning: a new 'Box' is handed out untracked, so a cycle through it is never collected
// CHECK: note: it is handed out here
// CHECK: note: tp_traverse visits 'item' here
#include <Python.h>

#define CLASS(T) \
    typedef struct { PyObject_HEAD PyObject *item; } T; \
    static int T##_traverse(PyObject *op, visitproc visit, void *arg) { Py_VISIT(((T *)op)->item); return 0; } \
    static PyTypeObject T##_type = {PyVarObject_HEAD_INIT(NULL, 0) #T, sizeof(T), .tp_flags = Py_TPFLAGS_HAVE_GC, .tp_traverse = T##_traverse}
#define METHOD(name) static PyObject *name(PyObject *module, PyObject *arg); PyCFunction name##_pointer = name; static PyObject *name(PyObject *module, PyObject *arg)
#define NEW(T) T *self = PyObject_GC_New(T, &T##_type); if (!self) return NULL
#define FILL self->item = Py_NewRef(arg)
#define DONE return (PyObject *)self
CLASS(Box);
void elsewhere(Box *box);

METHOD(forgotten) { NEW(Box); FILL; DONE; } // expect: gc-never-tracked
METHOD(tracked) { NEW(Box); FILL; PyObject_GC_Track(self); DONE; }
METHOD(opaque) { NEW(Box); FILL; elsewhere(self); DONE; }
METHOD(generic) { Box *self = (Box *)Box_type.tp_alloc(&Box_type, 0); if (self) FILL; DONE; }
METHOD(dropped) { NEW(Box); FILL; Py_DECREF(self); return NULL; }
METHOD(appended) { NEW(Box); FILL; PyList_Append(arg, (PyObject *)self); Py_DECREF(self); Py_RETURN_NONE; } // expect: gc-never-tracked
METHOD(packed) { NEW(Box); FILL; return Py_BuildValue("(N)", self); } // expect: gc-never-tracked
METHOD(cached_first) { NEW(Box); FILL; PyList_Append(arg, (PyObject *)self); PyObject_GC_Track(self); DONE; }
METHOD(constant) { NEW(Box); FILL; PyModule_AddObject(module, "box", (PyObject *)self); Py_RETURN_NONE; }

static void finish(Box *self) { PyObject_GC_Track(self); }
METHOD(by_helper) { NEW(Box); FILL; finish(self); DONE; }

CLASS(Made);
static Made *make(void) { NEW(Made); self->item = NULL; return self; }
METHOD(caller_tracks) { Made *self = make(); if (self) { FILL; PyObject_GC_Track(self); } DONE; }
METHOD(caller_forgets) { Made *self = make(); if (self) FILL; DONE; } // expect: gc-never-tracked
static Made *make_other(void) { NEW(Made); self->item = NULL; return self; } // expect: gc-never-tracked
METHOD(first_forgets) { Made *self = make_other(); if (self) FILL; DONE; }
METHOD(second_forgets) { Made *self = make_other(); if (self) FILL; DONE; }

CLASS(Path);
METHOD(early_return) { NEW(Path); FILL; if (PyObject_IsTrue(arg)) DONE; PyObject_GC_Track(self); DONE; } // expect: gc-never-tracked
METHOD(if_needed) { NEW(Path); FILL; if (!PyObject_IS_GC(arg)) DONE; PyObject_GC_Track(self); DONE; }
METHOD(by_flag) { NEW(Path); FILL; if (PyObject_IsTrue(arg)) PyObject_GC_Track(self); DONE; }
METHOD(number) { NEW(Path); self->item = PyLong_FromLong(1); DONE; }

static Path *spare[8];
static int spares;
#define REUSE(track) Path *self; \
    if (spares) { self = spare[--spares]; PyObject_Init((PyObject *)self, &Path_type); FILL; track; DONE; } \
    self = (Path *)PyType_GenericAlloc(&Path_type, 0); if (self) FILL; DONE
METHOD(reused) { REUSE(); } // expect: gc-never-tracked
METHOD(reused_well) { REUSE(PyObject_GC_Track(self)); }

#define UNTRACKED Path *self = (Path *)PyType_GenericAlloc(&Path_type, 0); if (!self) return NULL; FILL
METHOD(left_untracked) { UNTRACKED; PyObject_GC_UnTrack(self); DONE; } // expect: gc-never-tracked
METHOD(untracked_if_plain) { UNTRACKED; if (!PyObject_IS_GC(arg)) PyObject_GC_UnTrack(self); DONE; }

CLASS(Lazy);
METHOD(lazy_new) { NEW(Lazy); self->item = NULL; DONE; }
METHOD(lazy_set)
{
    Py_XSETREF(((Lazy *)module)->item, Py_NewRef(arg));
    if (!PyObject_GC_IsTracked(module))
        PyObject_GC_Track(module);
    Py_RETURN_NONE;
}

CLASS(Text);
METHOD(text_new) { NEW(Text); self->item = PyUnicode_FromString("text"); DONE; }

#define OWN_ALLOC(T, track) CLASS(T); \
    static PyObject *T##_alloc(PyTypeObject *type, Py_ssize_t n) { return (PyObject *)PyObject_GC_New(T, type); } \
    static PyObject *T##_new(PyTypeObject *type, PyObject *arg, PyObject *k) { T *self = (T *)type->tp_alloc(type, 0); FILL; track; DONE; } \
    METHOD(T##_set) { Py_SETREF(((T *)module)->item, Py_NewRef(arg)); Py_RETURN_NONE; } \
    void T##_prepare(void) { T##_type.tp_alloc = T##_alloc; T##_type.tp_new = T##_new; }
OWN_ALLOC(Unfinished, ) // expect: gc-never-tracked
OWN_ALLOC(Finished, PyObject_GC_Track(self))

// A caller may be too long for the solver to enter the maker. What it tracks then tells whether it takes on the duty.
#define TEN(code) code code code code code code code code code code
#define LONG(work) TEN(TEN(work work))
#define FAR_MAKER(T) CLASS(T); static PyObject *T##_make(PyObject *arg) { NEW(T); FILL; TEN(TEN(PyObject_Hash(arg);)) DONE; }
#define BUSY LONG(PyObject_Hash(arg); PyObject_Hash(arg); PyObject_Hash(arg); TEN(PyObject_Hash(arg);))
FAR_MAKER(Part) // expect: gc-never-tracked
METHOD(tracks_its_own) { BUSY NEW(Box); self->item = Part_make(arg); PyObject_GC_Track(self); DONE; }
FAR_MAKER(Result)
METHOD(tracks_the_result) { BUSY PyObject *self = Result_make(arg); if (self) PyObject_GC_Track(self); DONE; }
