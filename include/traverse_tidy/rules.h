/* The tables of rules/, embedded at build time: the rules, and what is known about functions and macros. */
#ifndef TRAVERSE_TIDY_RULES_H
#define TRAVERSE_TIDY_RULES_H

#include "traverse_tidy/source.h"
/* Generated from rules/. In tt_rule_id, which ends in TT_RULE_COUNT, traverse-refcount is TT_RULE_REFCOUNT and
 * gc-late-untrack is TT_RULE_GC_LATE_UNTRACK. In tt_list_id, [lists.type-flags] is TT_LIST_TYPE_FLAGS. */
#include "traverse_tidy/rule_ids.h"

TT_BEGIN_DECLS

typedef enum { TT_NOTE, TT_WARNING, TT_ERROR } tt_severity;

typedef struct {
    const char *name; /* "traverse-refcount" */
    tt_severity severity;
    bool on_by_default;
    const char *summary;     /* One line. */
    const char *description; /* A paragraph: what it reports and why that matters. */
    const char *advice;      /* What to do instead. */
} tt_rule;

extern const tt_rule tt_rules[TT_RULE_COUNT];

/* TT_RULE_COUNT for an unknown name. */
tt_rule_id tt_rule_find(const char *name);
/* Without its family: "refcount". */
const char *tt_rule_short_name(tt_rule_id rule);
/* The name of the rule that `word`, with or without a family, most likely misspells. NULL when none is close. */
const char *tt_rule_nearest(tt_arena *arena, const char *word);
const char *tt_severity_name(tt_severity severity);

typedef enum {
    TT_API_ALLOWED,   /* The manual guarantees it. */
    TT_API_TOLERATED, /* A plain accessor that the manual omits; traverse-unlisted-api under --strict. */
    TT_API_QUIET,     /* No effect that matters: pure libc, unlocks, throws inside the standard library. */
    TT_API_FATAL,     /* Ends the process, so the path that leads only there is quiet too. */
    TT_API_UNSAFE,    /* Reported under `rule`. */
} tt_verdict;

/* Further facts about a name. rules/ spells them in lower case with dashes. */
enum {
    TT_TRAIT_DURING_GC = 1 << 0,     /* For use in traversal only. */
    TT_TRAIT_CALLS_BACK = 1 << 1,    /* Calls the functions that it is given, as qsort does. */
    TT_TRAIT_BINDING = 1 << 2,       /* Creates or destroys a binding library's owning wrapper. */
    TT_TRAIT_RAISES_ON_3_9 = 1 << 3, /* A tolerated call that is traverse-exception where 3.9 is supported. */
};

typedef struct {
    tt_verdict verdict;
    tt_rule_id rule;
    unsigned traits;
    const char *harm;   /* Completes "'NAME' ... during GC traversal": "takes a new reference". */
    const char *source; /* Where the table's facts come from. */
} tt_api;

typedef enum { TT_PASS_NOTHING, TT_PASS_VALUE, TT_PASS_POINTER, TT_PASS_REFERENCE, TT_PASS_RVALUE } tt_passing;

/* As much of a type as tells overloads apart. */
typedef struct {
    tt_passing passing;
    const char *target; /* What is passed so: a record's name, "void", "pointer" or "other". */
} tt_api_type;

enum { TT_API_RETURNS, TT_API_FIRST, TT_API_SECOND, TT_API_TYPE_COUNT };

/* Facts that a table can ask for with `when`. */
enum {
    TT_WHEN_BODILESS = 1 << 0,      /* A function with no body to walk. */
    TT_WHEN_CHANGES_OUTER = 1 << 1, /* A call that may change an object which is no local variable or temporary. */
    TT_WHEN_STATIC_OBJECT = 1 << 2, /* Argument 0 is the address of a static variable, or one of Python's globals. */
};

/* A function or macro to look up. C++ names are qualified, without template arguments or inline namespaces:
 * "std::mutex::lock", "pybind11::object::~object", "pybind11::object::operator=", "operator new". */
typedef struct {
    const char *name;
    tt_origin origin;
    tt_api_type types[TT_API_TYPE_COUNT]; /* The result and the parameters, without `this`. A macro has none. */
    unsigned when;
} tt_api_query;

/* NULL when no table covers it. */
const tt_api *tt_api_find(const tt_api_query *query);

/* What a function does, each to its `argument`. rules/ spells kinds and flags in lower case with dashes. */
typedef enum {
    TT_EFFECT_END,
    TT_EFFECT_ACQUIRE,            /* Adds a reference, which the caller owns. */
    TT_EFFECT_RELEASE,            /* Drops one. That may run Python code, which no TT_EFFECT_RUN_PYTHON repeats. */
    TT_EFFECT_STEAL,              /* Takes over the caller's reference. */
    TT_EFFECT_KEEP,               /* Stores a reference of its own, as PyList_Append does. */
    TT_EFFECT_NEW_REFERENCE,      /* In the result, or where the argument points. `type` is exact: "str", "dict". */
    TT_EFFECT_BORROWED_REFERENCE, /* The same, but the caller does not own it. */
    TT_EFFECT_ALIAS,              /* The result is the argument. */
    TT_EFFECT_EMPTY,              /* The argument, a C++ wrapper or Py_CLEAR's operand, becomes NULL. */
    TT_EFFECT_ASSIGN,             /* The wrapper that is argument 0 takes the value of the argument. */
    TT_EFFECT_TYPE_OF,            /* The result is the argument's type. */
    TT_EFFECT_ALLOCATE,           /* The result is a new instance of the type in the argument, if there is one. */
    TT_EFFECT_RESIZE,             /* The result replaces the argument. */
    TT_EFFECT_FREE,
    TT_EFFECT_TRACK,
    TT_EFFECT_UNTRACK,
    TT_EFFECT_IS_TRACKED,
    TT_EFFECT_CLEAR_WEAKREFS,
    TT_EFFECT_FINALIZE,
    TT_EFFECT_VISIT_DICT, /* The managed dictionary. */
    TT_EFFECT_CLEAR_DICT,
    TT_EFFECT_TRASHCAN_BEGIN, /* A result that is not zero says that the object was put aside. */
    TT_EFFECT_TRASHCAN_END,
    TT_EFFECT_RUN_PYTHON,  /* May run Python code, allocate a GC object or detach the thread. */
    TT_EFFECT_TEST_TYPE,   /* The type is the next argument, or else is in the function's name. */
    TT_EFFECT_IS_READY,    /* The result says whether the instance's C++ object is constructed. */
    TT_EFFECT_PURE,        /* Equal arguments give equal results, also among the functions of one `type`. */
    TT_EFFECT_COPY_MEMORY, /* To where the argument points, from where the next does. */
    TT_EFFECT_ZERO_MEMORY, /* Where the argument points, unless a fill byte follows that is not zero. */
    TT_EFFECT_PARSE,       /* The argument is a PyArg_Parse format, and pointers to its results follow. */
    TT_EFFECT_UNPACK,      /* This and all later arguments point to where borrowed references are put. */
} tt_effect_kind;

enum {
    /* Which objects an allocation or a free suits. */
    TT_EFFECT_GC = 1 << 0,
    TT_EFFECT_PLAIN = 1 << 1,
    TT_EFFECT_BY_TYPE = 1 << 2,        /* Either, by the type's own flag. */
    TT_EFFECT_RAW = 1 << 3,            /* Memory, not yet an object. `type` is the allocator: "malloc", "PyMem". */
    TT_EFFECT_IN_PLACE = 1 << 4,       /* The memory in argument 0 becomes the object. */
    TT_EFFECT_ZEROED = 1 << 5,         /* All but the object's header. */
    TT_EFFECT_TRACKED = 1 << 6,        /* If the type has the GC flag. */
    TT_EFFECT_BY_CONSTRUCTOR = 1 << 7, /* A base's tp_new, which goes on to fill that base's members. */
    TT_EFFECT_NO_GC = 1 << 8,          /* A reference to what the collector ignores. */
    TT_EFFECT_EXACT = 1 << 9,          /* A type test that subclasses fail. */
    TT_EFFECT_ON_SUCCESS = 1 << 10,    /* Steals only if the result is zero. */
    TT_EFFECT_BY_ALLOCATION = 1 << 11, /* Only the collection that an allocation starts, up to 3.11, runs code. */
    TT_EFFECT_NO_CALLBACKS = 1 << 12,  /* Weak references are cleared without them. */
    TT_EFFECT_FROM_DEALLOC = 1 << 13,  /* A result that is not zero says that the finalizer resurrected the object. */
    TT_EFFECT_DEPOSITS = 1 << 14,      /* The trashcan puts the object aside whenever this is called. */
    TT_EFFECT_KEYWORDS = 1 << 15,      /* A list of keywords stands between the format and the results. */
};

enum { TT_RESULT = -1, TT_LAST_ARGUMENT = -2, TT_NO_ARGUMENT = -3 };

typedef struct {
    tt_effect_kind kind;
    int argument; /* From 0, or one of the above. A method's object is 0; a constructor's object is its result. */
    unsigned flags;
    const char *type;
} tt_effect;

/* Never NULL, and ends in TT_EFFECT_END. The effects happen in this order, to the values that the arguments had before
 * the call. A call through a slot is looked up as the field: "_typeobject.tp_free". */
const tt_effect *tt_effects_find(const tt_api_query *query);
/* The first of that kind, or NULL. */
const tt_effect *tt_effect_among(const tt_effect *effects, tt_effect_kind kind);
/* As rules/ spells it: "allocate 0 gc zeroed". */
const char *tt_effect_text(tt_arena *arena, const tt_effect *effect);

/* An ordinary function and what traversal calls in its place. */
typedef struct {
    const char *name;
    const char *replacement;
    bool borrows;         /* The ordinary one gives a strong reference and the replacement does not. */
    int result_argument;  /* The index of the argument that receives the reference, or -1 for the return value. */
    const char *fallback; /* C source that defines the replacement where Python lacks it; NULL if none is needed. */
    int since;            /* The minor version that added what a fallback with a body needs. */
    bool unstable;        /* No version of the limited API has the replacement. */
    const char *wrapper;  /* A fallback with the side effects of the ordinary function, or NULL. */
    bool full_api;        /* In the limited API only the wrapper compiles. */
} tt_replacement;

extern const tt_replacement tt_replacements[];
extern const size_t tt_replacement_count;

const tt_replacement *tt_replacement_find(const char *name);

/* The strings of a [lists.NAME] table in rules/, ending in NULL. */
const char *const *tt_list(tt_list_id list);
const char *tt_list_name(tt_list_id list);
/* False for a NULL name. */
bool tt_list_has(tt_list_id list, const char *name);
/* The same for a list of globs. */
bool tt_list_matches(tt_list_id list, const char *name);

TT_END_DECLS

#endif
