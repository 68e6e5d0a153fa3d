/* Which of its faults a gc rule reports: the `variant` of a diagnostic, and what its nodes are. */
#ifndef TRAVERSE_TIDY_GC_VARIANTS_H
#define TRAVERSE_TIDY_GC_VARIANTS_H

/* gc-missing-flag. `node` is the value of the flags, or else the definition; `related` is the slot or the offset. */
enum {
    TT_FLAG_FORGOTTEN = 1,     /* A tp_traverse without the flag, over a plain base. */
    TT_FLAG_NOT_INHERITED,     /* A tp_traverse or a tp_clear without the flag, over a GC base. */
    TT_FLAG_NEEDED_BY_MANAGED, /* A managed dictionary or weak-reference list without the flag. */
    TT_FLAG_WITHOUT_TRAVERSE,
    TT_FLAG_NEEDS_HEAP_TYPE,
    TT_FLAG_WITH_OFFSET,
};

/* gc-never-tracked. `node` is the allocation, or a call that leads to it; `related` hands the object out. */
enum { TT_UNTRACKED_ALWAYS = 1, TT_UNTRACKED_ON_ONE_PATH };

/* gc-tracked-early. For the first three, `related` is the read in the slot's function. */
enum {
    TT_EARLY_TRACK = 1,     /* `node` tracks the object while a field is not set. */
    TT_EARLY_RELEASE,       /* `node` releases it while a field is not set. */
    TT_EARLY_NULL_FIELD,    /* At `node` it can be traversed, and tp_traverse reads through a field that is NULL. */
    TT_EARLY_TWICE,         /* `node` tracks it again. `related` tracked it; it is NULL in a tp_init. */
    TT_EARLY_RESIZE,        /* `node` resizes it, and `related` tracked it. */
    TT_EARLY_UNCONSTRUCTED, /* `node` is the first read of the C++ object in the slot `role`. */
};

/* gc-allocator-mismatch. `node` is the call, or the function as tp_free names it. */
enum {
    TT_MISMATCH_PLAIN_ALLOCATOR = 1, /* For a GC type, as are the next two. */
    TT_MISMATCH_RAW_MEMORY,          /* `node` is the PyObject_Init. */
    TT_MISMATCH_PLAIN_FREE,
    TT_MISMATCH_GC_ALLOCATOR, /* For a type without the flag, as are the next two. */
    TT_MISMATCH_GC_FREE,
    TT_MISMATCH_TRACKING,
    TT_MISMATCH_SUBCLASS_ALLOCATOR, /* In place of tp_alloc. */
    TT_MISMATCH_SUBCLASS_FREE,      /* In place of tp_free. */
};

/* gc-base-chain, in the slot `role` of `owner`. `members` are the bases' that are left out. */
enum {
    TT_CHAIN_NOT_CALLED = 1,
    TT_CHAIN_CLEAR_NOT_INHERITED,
    TT_CHAIN_THROUGH_OWN_TYPE, /* `node` is the call, as for the next. */
    TT_CHAIN_TO_DEFAULT,
    TT_CHAIN_STATIC_TRAVERSE,
};

#endif
