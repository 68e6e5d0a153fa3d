/* The state of a points-to search, which values.c takes through expressions and storage.c through memory. */
#ifndef TRAVERSE_TIDY_LINK_SEARCH_H
#define TRAVERSE_TIDY_LINK_SEARCH_H

#include "internal.h"

enum { TT_ANY_ELEMENT = -1 };

/* A call whose result is being looked for inside the callee. */
typedef struct tt_call_frame {
    const tt_body *body;
    const tt_node *call;
    const struct tt_call_frame *caller;
} tt_call_frame;

/* What is left to look into: the value of a node, or the content of a variable, or that of a field of any object. */
typedef struct {
    const tt_node *node;
    const tt_variable *variable;
    const tt_field *field;
    const tt_access *path;
    const tt_call_frame *frame; /* NULL when the caller is not known. */
    int64_t element;
    intptr_t linked; /* No memory lies between here and the use, so that only the closure's calls pass arguments. */
} tt_lead;
typedef TT_VEC(tt_lead) tt_leads;

struct tt_search {
    tt_program *program;
    tt_arena *scratch;
    bool nearby;
    tt_leads work;
    /* Storage that many reads may share. It is looked into last, and stands for the answer in the cache. */
    tt_leads shared;
    tt_map seen, frames;
    tt_map parameters; /* Identity of a function: those of its parameters that were looked into */
    size_t frame_count;
    tt_values found;
};

void tt_search_visit(tt_search *search, tt_lead next);
/* Goes on to the value of a node, which may be NULL, in the same frame and along the same path. */
void tt_search_node(tt_search *search, tt_lead at, const tt_node *node);
void tt_search_yield(tt_search *search, tt_value_kind kind, const tt_node *node);
/* The object is not known. Any store into the path's last field counts, and without one the value is unknown. */
void tt_search_give_up(tt_search *search, tt_lead at);

/* storage.c */
void tt_search_variable(tt_search *search, tt_lead at);
void tt_search_field(tt_search *search, tt_lead at);

#endif
