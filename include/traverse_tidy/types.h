/* The types of the IR. They are canonical, so a typedef leaves no trace, and one unit has one object for each. */
#ifndef TRAVERSE_TIDY_TYPES_H
#define TRAVERSE_TIDY_TYPES_H

#include "traverse_tidy/source.h"

TT_BEGIN_DECLS

typedef struct tt_macro tt_macro;
typedef struct tt_type tt_type;
typedef struct tt_record tt_record;

/* Where a token was written. A macro's argument is written where the macro is used, not inside it. */
typedef struct {
    tt_span spelled; /* In code or in a #define. It has no file when the token was pasted. */
    tt_macro *macro; /* The expansion whose #define holds the token, or NULL. */
} tt_place;

typedef enum {
    TT_TYPE_OTHER,
    TT_TYPE_VOID,
    TT_TYPE_BOOL,
    TT_TYPE_INTEGER, /* Also an enumeration. */
    TT_TYPE_POINTER, /* Also one to a member. */
    TT_TYPE_REFERENCE,
    TT_TYPE_ARRAY,
    TT_TYPE_FUNCTION,
    TT_TYPE_RECORD,
    TT_TYPE_KIND_COUNT
} tt_type_kind;

enum {
    TT_TYPE_CONST = 1 << 0,
    TT_TYPE_SIGNED = 1 << 1,
    TT_TYPE_RVALUE = 1 << 2,   /* A reference with `&&`. */
    TT_TYPE_CALLABLE = 1 << 3, /* Under its pointers and arrays lies a function, or a class with operator(). */
    TT_TYPE_TABLE = 1 << 4,    /* Under them lies a record that holds such things, or leads to one that does. */
    TT_TYPE_ENUM = 1 << 5,
};

struct tt_type {
    uint32_t index; /* Above those of its target and parameters. */
    tt_type_kind kind;
    unsigned flags;
    uint32_t size;                /* The bits of an integer; the elements of an array, or zero if that is open. */
    tt_type *target;              /* What it points to, holds or returns. */
    TT_VEC(tt_type *) parameters; /* Of a function, without `this`. */
    tt_record *record;
};

enum {
    TT_FIELD_BASE = 1 << 0,    /* A base class, under the name of that class. */
    TT_FIELD_VIRTUAL = 1 << 1, /* A virtual base. It has no offset. */
    TT_FIELD_SHARED = 1 << 2,  /* It lies in a union. */
    TT_FIELD_PRIVATE = 1 << 3, /* It is not public. */
};

typedef struct {
    uint32_t index;
    const char *name;
    const char *key;      /* Equal for the same field in every unit, and in every instance of a template. */
    const char *spelling; /* Its type as written, for display. NULL outside the project. */
    tt_record *record;    /* Anonymous members belong to their parent. */
    tt_type *type;
    unsigned flags;
    uint32_t offset; /* In bytes. */
    uint32_t bits;   /* The width of a bit-field, or zero. */
    tt_origin origin;
    tt_place place;
} tt_field;

enum {
    TT_RECORD_UNION = 1 << 0,
    /* `fields` lists them all. So it is for the project's records, and for one of Python's that a `sizeof` measures
     * or that a listed record embeds. */
    TT_RECORD_LISTED = 1 << 1,
    TT_RECORD_DESTRUCTOR = 1 << 2, /* Destroying it runs code. */
    TT_RECORD_POLYMORPHIC = 1 << 3,
    TT_RECORD_FINAL = 1 << 4,
    TT_RECORD_INCOMPLETE = 1 << 15, /* It has a fault, so members may be missing or of a wrong type. */
};

struct tt_record {
    uint32_t index;
    const char *name; /* Its tag, or else its typedef name. Qualified, and without template arguments. */
    const char *key;  /* Equal for the same definition in every unit. */
    unsigned flags;
    uint32_t size; /* In bytes, where it is listed. */
    tt_origin origin;
    tt_place place; /* Its name. Only in the project, as is the extent. */
    tt_span extent;
    TT_VEC(tt_field *) bases, fields; /* In the order of the source. */
    TT_VEC(tt_type *) arguments;      /* The types among its template arguments. */
};

/* Each of these accepts NULL. The inline ones let the static analyzer see that a match is not NULL. */
static inline bool tt_type_is(const tt_type *type, tt_type_kind kind)
{
    return type && type->kind == kind;
}
static inline bool tt_type_has(const tt_type *type, unsigned flags)
{
    return type && type->flags & flags;
}
/* The record that the type is, or that it points or refers to. Else NULL. */
const tt_record *tt_record_of(const tt_type *type);
/* The type under all pointers, references and arrays. */
const tt_type *tt_innermost_type(const tt_type *type);
/* Whether `record` is `base` or derives from it. They may be of different units. */
bool tt_record_derives(const tt_record *record, const tt_record *base);
/* Whether it is a pointer or a reference through which its target can be changed. */
bool tt_type_lets_write(const tt_type *type);
/* Whether the type has the shape of `visitproc`, and that of `traverseproc`. */
bool tt_is_visitproc(const tt_type *type);
bool tt_is_traverseproc(const tt_type *type);
/* An integer after its conversion to the type. */
int64_t tt_convert(int64_t value, const tt_type *type);

TT_END_DECLS

#endif
