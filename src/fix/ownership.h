/* The references that one function takes and drops, and whether it could do with borrowed ones. */
#ifndef TRAVERSE_TIDY_FIX_OWNERSHIP_H
#define TRAVERSE_TIDY_FIX_OWNERSHIP_H

#include "internal.h"

typedef enum {
    TT_COUNT_TAKE,    /* Py_INCREF(x); */
    TT_COUNT_NEW,     /* Py_NewRef(x) as a value. */
    TT_COUNT_LOOK_UP, /* A function that has a borrowing replacement. */
    TT_COUNT_DROP,    /* Py_DECREF(x); */
    TT_COUNT_CLEAR,   /* Py_CLEAR(x); */
} tt_count_kind;

/* One change of a reference count. */
typedef struct {
    tt_count_kind kind;
    const char *name;
    tt_span span, call;            /* The name, and the whole call. */
    const tt_node *node;           /* For a macro, the first of its nodes. */
    const tt_node *argument;       /* The object, or the pointer that receives it. NULL if there is none. */
    const tt_node *moment;         /* Where the subject gains or loses the reference. */
    const tt_statement *statement; /* NULL unless the call is all of it. */
} tt_count;

/* The changes of the count of one variable or expression. */
typedef struct {
    const tt_node *subject; /* A variable's node or declaration, an expression, or a call whose result is not kept. */
    TT_VEC(const tt_count *) counts;
} tt_reference;

typedef struct {
    tt_fixer *fixer;
    const tt_text *text;
    const tt_body *body;
    const tt_count **count_at; /* For each node, the change that it is a part of, if the function took the reference. */
} tt_ownership_survey;

bool tt_count_acquires(const tt_count *count);
bool tt_same_subject(const tt_node *left, const tt_node *right);
/* Gives `draft` an obstacle unless every change of the reference's count can go. */
void tt_check_borrowable(tt_draft *draft, const tt_ownership_survey *survey, const tt_reference *reference);

#endif
