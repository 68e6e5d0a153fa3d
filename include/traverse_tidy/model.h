/* The types and modules that the project defines, found from their definitions. A "class" is either, so that the word
 * "type" is left to the IR. In the traversal scope there are only the classes that have a root, and what is marked
 * "types scope" is empty. */
#ifndef TRAVERSE_TIDY_MODEL_H
#define TRAVERSE_TIDY_MODEL_H

#include "traverse_tidy/link.h"

TT_BEGIN_DECLS

typedef struct tt_class tt_class;
typedef TT_VEC(const tt_class *) tt_classes;
typedef TT_VEC(const tt_field *) tt_fields;
typedef TT_VEC(const tt_node *) tt_node_list;
typedef TT_VEC(const tt_function *) tt_function_list;

typedef enum { TT_MAYBE, TT_NO, TT_YES } tt_answer;

typedef enum {
    TT_CLASS_STATIC,
    TT_CLASS_HEAP,
    TT_CLASS_EITHER /* It cannot be told. */,
    TT_CLASS_MODULE
} tt_class_kind;

/* How it is written. */
typedef enum {
    TT_FORM_STRUCT,   /* A PyTypeObject or a PyModuleDef with an initializer, which assignments may add to. */
    TT_FORM_SPEC,     /* A PyType_Spec. */
    TT_FORM_SLOTS,    /* An array of slots with no specification in sight, as PySlot's are. */
    TT_FORM_ASSIGNED, /* Assignments to the fields of a type object. */
    /* For these two the library allocates, tracks and frees the instance, and destroys its C++ object. */
    TT_FORM_PYBIND11,
    TT_FORM_NANOBIND,
} tt_class_form;

/* A module's m_traverse, m_clear and m_free have the first three roles. */
typedef enum {
    TT_SLOT_TRAVERSE,
    TT_SLOT_CLEAR,
    TT_SLOT_DEALLOC,
    TT_SLOT_FINALIZE,
    TT_SLOT_DEL,
    TT_SLOT_FREE,
    TT_SLOT_ALLOC,
    TT_SLOT_NEW,
    TT_SLOT_INIT,
    TT_SLOT_IS_GC,
    TT_SLOT_COUNT
} tt_slot_role;

/* What a class itself puts in a slot. All zeroes if it leaves the slot empty. */
typedef struct {
    const tt_node *store, *named; /* As in tt_registration. */
    const tt_function *function;  /* With a body if the project has one; else Python's, such as PyObject_GC_Del. */
    bool unknown;                 /* It is filled, but with what is not known, or with one of several. */
    tt_function_list candidates;  /* Every function that it is seen to be filled with. */
} tt_slot_value;

/* The bits of tp_flags that matter here. They are part of the ABI. */
enum {
    TT_FLAG_MANAGED_WEAKREF = 1 << 3,
    TT_FLAG_MANAGED_DICT = 1 << 4,
    TT_FLAG_NO_INSTANTIATION = 1 << 7,
    TT_FLAG_IMMUTABLE_TYPE = 1 << 8,
    TT_FLAG_HEAP_TYPE = 1 << 9,
    TT_FLAG_BASE_TYPE = 1 << 10,
    TT_FLAG_GC = 1 << 14,
};

typedef struct {
    uint64_t some, every; /* The bits that it is seen to have on some path, and on every one. */
    bool complete;        /* It has no other bits. */
} tt_flags;

/* One of Python's own types, as a base. The facts are the lists "builtin-*" of rules/model.toml. */
typedef struct {
    const char *name; /* "PyList_Type", "PyExc_ValueError"; "PyBaseObject_Type" where no base is given. */
    bool is_object;
    tt_answer gc; /* It has the flag, and with it a tp_traverse. TT_MAYBE for a type that the lists lack. */
    bool clears;  /* It has a tp_clear. */
    bool has_dict, has_weak_list;
    bool dealloc_tracked; /* Its tp_dealloc expects a tracked object. */
} tt_builtin;

typedef enum {
    TT_MEMBER_POINTER,   /* To PyObject, or to a struct that starts with one. */
    TT_MEMBER_WRAPPER,   /* A C++ object that owns one reference, as py::object does. */
    TT_MEMBER_HANDLE,    /* One that only points, as py::handle does. */
    TT_MEMBER_CONTAINER, /* A library's container of any of these, or of structs that have them. */
} tt_member_kind;

/* An access path in an instance or a module's state that can hold Python objects. The weak-reference list is none. */
typedef struct {
    const char *name;      /* As C spells it after `self->`: "registry.handlers[]", "table[].key", "impl->callback". */
    tt_fields path;        /* Its named fields, from the outside in. The header and a base are no step. */
    const tt_field *field; /* The last of them. Compare fields by `key`. */
    tt_member_kind kind;
    bool owning;                /* It is a wrapper, or a container of wrappers, so its destructor releases it. */
    bool many;                  /* An array or a container lies on the way. */
    bool indirect;              /* A pointer to other memory lies on the way, which may be shared with other objects. */
    bool variable_size;         /* The array is the items of a variable-size object. */
    bool in_union;              /* Something on the way shares its storage. */
    bool is_dict;               /* It is at tp_dictoffset. */
    const tt_record *target;    /* The struct that a pointer points to, or the class of a wrapper. */
    const tt_class *introducer; /* The class itself, or the furthest of the project's bases that has it too. */
    const tt_node *descriptor;  /* The aggregate of its PyMemberDef, or a binding's def_readwrite or def_rw; or NULL. */
    bool writable;              /* That descriptor lets Python code store any object. */
    bool object_ex;             /* It is T_OBJECT_EX, which the default dealloc releases if it is writable. */
    tt_node_list writes;   /* The TT_NODE_FIELDs of `field` that are not merely read. Their functions are linked. */
    tt_node_list releases; /* Those that are given to Py_DECREF or its like. */
    const tt_node *telling_use; /* A call that takes it for a callable, an iterator or a mutable container, or NULL. */
} tt_member;
typedef TT_VEC(const tt_member *) tt_members;

/* A call that makes an instance: one with TT_EFFECT_ALLOCATE that is not TT_EFFECT_RAW. */
typedef struct {
    const tt_node *call; /* Its function is call->body->function. */
    const tt_effect *effect;
    const tt_node *type; /* The argument that gives the type, or NULL. */
    /* The class that `type` names, and then `exact` is set. Else those in whose tp_new or tp_alloc it lies, or else
     * all whose struct the result is cast to; the instance may then be of a subclass. It may be empty. */
    tt_classes classes;
    bool exact;
} tt_allocation;
typedef TT_VEC(const tt_allocation *) tt_allocations;

/* The nodes that a fix would edit. Each may be NULL. A slot's own is tt_slot_value.store. */
typedef struct {
    const tt_node *definition; /* The aggregate of the PyTypeObject, PyModuleDef or PyType_Spec, or the class_ call. */
    const tt_node *slots;      /* The aggregate of its outermost array of slots. */
    const tt_node *flags;      /* The value that sets its flags. */
    const tt_node *size;       /* The value of its basicsize or m_size. */
    const tt_node *base;       /* The value that names its base. */
    const tt_node *weak_list, *dict; /* The offsets that give these. */
    bool shared_slots;               /* Another class has that array too. */
} tt_class_nodes;

struct tt_class {
    size_t index; /* In the model. */
    tt_class_kind kind;
    tt_class_form form;
    const char *name;       /* As Python knows it, "memo.Cache"; else that of its variable, struct or function. */
    const char *identifier; /* Its variable, "Cache_Type" or "cache_spec"; else `name`. */
    tt_place place;         /* Of that variable, or else of the definition. */
    const tt_unit *unit;
    const tt_variable *variable; /* The PyTypeObject, PyModuleDef, PyType_Spec or array of slots, or NULL. */
    tt_class_nodes nodes;
    /* No gc rule reports on a class that has any of these three: see tt_class_is_checkable. */
    bool generated;     /* Cython wrote it. */
    bool partial;       /* Its definition, or the function in a slot, did not parse. */
    bool open;          /* Code that the model cannot read may fill its slots, so an empty one proves nothing. */
    bool declared_only; /* A static type that is only seen as a base. It is open too. */

    tt_slot_value slots[TT_SLOT_COUNT];
    tt_flags own_flags; /* As it is written, with what a binding library adds. */
    tt_flags flags;     /* With what it inherits, and TT_FLAG_HEAP_TYPE. See tt_class_has. */

    /* A type has exactly one of these three, and a module none. A bound class with no base has `object`. */
    const tt_class *base; /* One of the project's, or NULL. */
    const tt_builtin *builtin;
    bool unknown_base;     /* Also for several bases. */
    tt_classes subclasses; /* The project's, direct. */

    const tt_record *record; /* The instance's struct, a module's state or the bound C++ class. NULL if not known. */
    bool relative;           /* The basicsize is negative: PyObject_GetTypeData gives the struct. */
    bool variable_size;      /* It has an itemsize. */
    bool is_metaclass;
    const tt_field *weak_list, *dict;      /* At its own tp_weaklistoffset and tp_dictoffset, or NULL. */
    bool has_weak_offset, has_dict_offset; /* It sets that offset, even if the field is not known. */

    /* Types scope. Where the rule traverse-missing-member is on, the hosts use that scope too. */
    tt_members members;         /* In the order of the struct, with those of the project's bases. */
    tt_allocations allocations; /* Those that list it. */
    tt_function_list writers;   /* The functions that assign to a member, or take its address or a reference to it. */
};

typedef struct {
    tt_program *program;
    tt_classes classes;         /* By position. */
    tt_allocations allocations; /* Types scope: all of the project's. */
    tt_function_list makers;    /* Types scope: the functions that allocate, track or resize an object. */
    bool has_types;             /* Some type is defined at file scope, even if the scope leaves it out. */
    struct tt_model_index *index;
} tt_model;

tt_model *tt_model_build(tt_program *program);
/* Once the program lacks nothing: seals it, and adds to the model what asks for nothing more. */
void tt_model_seal(tt_model *model);
/* The class that is this variable, or that this pointer variable or field (of a module's state, say) holds. */
const tt_class *tt_class_in_variable(const tt_model *model, const tt_variable *variable);
const tt_class *tt_class_in_field(const tt_model *model, const tt_field *field);
/* The classes that a registration gives their traverse function. */
tt_classes tt_classes_of(const tt_model *model, const tt_registration *registration);
/* Those whose struct this is. `record` may be NULL. */
tt_classes tt_classes_with_record(const tt_model *model, const tt_record *record);
/* The facts about a variable of Python's, such as PyList_Type or PyExc_Exception. NULL for any other variable. */
const tt_builtin *tt_builtin_in_variable(const tt_model *model, const tt_variable *variable);

/* NULL if the call makes no instance. */
const tt_allocation *tt_allocation_at(const tt_model *model, const tt_node *call);
/* The calls of a writer, of a function that leaves a new object untracked, or of a caller of either, whose functions
 * are linked too. False where the callers are not all known: its address is taken, as a method's is, or it lies too
 * far up. */
bool tt_linked_calls(tt_node_list *calls, const tt_model *model, const tt_function *function);
/* Whether Python may call such a function directly, because its address is taken. */
bool tt_is_entry_point(const tt_model *model, const tt_function *function);

/* Whether the function, or one that it calls down to `depth`, tracks an object or calls what is not known. */
bool tt_may_track(const tt_model *model, const tt_function *function, int depth);
/* Whether the function, or with NULL any, tracks an object that it has not made and that may be of the class. */
bool tt_tracks_others(const tt_model *model, const tt_function *function, const tt_class *cls);
/* Whether a function that makes an instance gives its reference to the type back, so that the instance has none. */
bool tt_releases_type_at_birth(const tt_class *cls);
/* Whether a function that did not parse, and that can see the class's struct, has the name. */
bool tt_is_unread(const tt_model *model, const tt_class *cls, const char *name);

/* The class whose own slot is the one that `cls` has after inheritance: itself or one of the project's bases. NULL if
 * it is empty or one of Python's functions fills it. A heap type without a dealloc has Python's default one. */
const tt_class *tt_slot_provider(const tt_class *cls, tt_slot_role role);
/* That slot, or all zeroes. */
tt_slot_value tt_class_slot(const tt_class *cls, tt_slot_role role);
/* The role of "tp_clear" or "Py_tp_clear"; TT_SLOT_COUNT for any other slot. */
tt_slot_role tt_slot_role_named(const char *name);
/* "tp_clear", or "m_clear" for a module. */
const char *tt_slot_name(const tt_class *cls, tt_slot_role role);

bool tt_class_is_checkable(const tt_class *cls);
bool tt_class_is_bound(const tt_class *cls); /* By pybind11 or nanobind. */
/* Whether it, or one of the project's subclasses of it, may have Py_TPFLAGS_HAVE_GC. */
bool tt_family_has_gc(const tt_class *cls);
/* Whether it has the flag, of its own or by inheritance. */
tt_answer tt_class_has(const tt_class *cls, uint64_t flag);
/* The type of Python's under all of the project's bases. NULL if a base is not known, and for a module. */
const tt_builtin *tt_class_builtin(const tt_class *cls);
/* Whether `cls` is `base` or derives from it. */
bool tt_class_derives(const tt_class *cls, const tt_class *base);
/* Whether it adds weak references, or a dictionary, by offset or by flag, where no base has them. */
tt_answer tt_class_adds_weak_list(const tt_class *cls);
tt_answer tt_class_adds_dict(const tt_class *cls);
/* Its first member whose last field this is, or NULL. */
const tt_member *tt_class_member(const tt_class *cls, const tt_field *field);
/* Whether the field is the struct's own, or that of a base or of the object struct that it starts with. */
bool tt_record_has_field(const tt_record *record, const tt_field *field);
/* The project's object struct that a function takes its first argument as, or NULL. `function` may be NULL. */
const tt_record *tt_record_of_self(const tt_function *function);
/* Whether the struct is PyObject or starts with one. `record` may be NULL. */
bool tt_is_object_record(const tt_record *record);

TT_END_DECLS

#endif
