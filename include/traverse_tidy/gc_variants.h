/* Which of its faults a gc rule reports: the `variant` of a diagnostic, and what its nodes are. */
#ifndef TRAVERSE_TIDY_GC_VARIANTS_H
#define TRAVERSE_TIDY_GC_VARIANTS_H

/* gc-unvisited-member. For the second, `node` is the inverted test. The third has Python's tp_traverse. For the
 * last, `node` is a test that skips the visit. */
enum { TT_UNVISITED_MISSING, TT_UNVISITED_SKIPPED, TT_UNVISITED_INHERITED, TT_UNVISITED_CONDITIONAL };

/* gc-uncleared-member */
enum { TT_UNCLEARED_MEMBERS, TT_UNCLEARED_DICT /* The managed dictionary, and no `members`. */ };

/* gc-no-support. */
enum { TT_UNSUPPORTED_OPEN, TT_UNSUPPORTED_OWN_CYCLE };

/* gc-unowned-visit. `node` is the visit, or the call that hands the object to a helper. */
enum { TT_UNOWNED_BORROWED, TT_UNOWNED_SHARED, TT_UNOWNED_ALIAS, TT_UNOWNED_TYPE, TT_UNOWNED_DICTIONARY };

/* gc-use-after-clear */
enum { TT_USED_AFTER_CLEAR, TT_USED_AFTER_FREE };

/* gc-unsafe-clear */
enum {
    TT_CLEAR_DANGLING,    /* `node` releases or frees it, and `related` meets it again. */
    TT_CLEAR_ORDER,       /* `node` releases it before it is emptied. */
    TT_CLEAR_FORGOTTEN,   /* `node` empties it. */
    TT_CLEAR_ENDS_OBJECT, /* `node` frees the object or releases its type. */
};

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
    TT_CHAIN_NOT_FREED,
    TT_CHAIN_UNTRACKED, /* `node` is the call of the base's tp_dealloc. */
};

/* gc-late-untrack. `node` is the first thing that comes too early. */
typedef enum {
    TT_UNTRACK_MISSING,
    TT_UNTRACK_LATE,   /* `related` is the call that untracks, later or on another path. */
    TT_UNTRACK_UNDONE, /* `related` tracks the object again, as for a finalizer. */
} tt_untrack_variant;

/* gc-weak-references */
typedef enum {
    TT_WEAK_NOT_CLEARED,     /* `related` frees the object. */
    TT_WEAK_NO_DEALLOC,      /* The type has no deallocator of its own. */
    TT_WEAK_LATE,            /* `node` releases a member, and `related` clears them later. */
    TT_WEAK_AFTER_FINALIZER, /* `node` calls the finalizer after `related` has cleared them. */
    TT_WEAK_IN_CLEAR,        /* `node` clears them in tp_clear. */
} tt_weak_variant;

/* gc-type-reference */
typedef enum {
    TT_TYPE_NOT_RELEASED,    /* `related` frees the object, or calls a static base's deallocator. */
    TT_TYPE_RELEASED_EARLY,  /* `node` releases it, and `related` frees the object later. */
    TT_TYPE_RELEASED_TWICE,  /* By `related`, and then by `node`. */
    TT_TYPE_RELEASED_STATIC, /* By `node`. */
    TT_TYPE_READ_LATE,       /* `node` reads it from the object that `related` has freed. */
} tt_type_reference_variant;

/* gc-unreleased-member. For a type with a deallocator, `related` frees the object. */
typedef enum {
    TT_UNRELEASED_MEMBERS,
    TT_UNRELEASED_NO_DEALLOC, /* `members` too, but there is no tp_dealloc or m_free to release them in. */
    TT_UNRELEASED_DICT,       /* The managed dictionary. */
    TT_UNRELEASED_SKIPPED,    /* `node` is a test that skips the release. */
} tt_unreleased_variant;

/* gc-resurrection */
typedef enum {
    TT_RESURRECTION_EXPOSED,   /* `node` hands the object to Python. */
    TT_RESURRECTION_RELEASED,  /* `node` drops the reference that `related` took. */
    TT_RESURRECTION_EXCEPTION, /* `node` spoils a pending exception, in the diagnostic's `role`. */
    TT_FINALIZER_NOT_CALLED,
    TT_FINALIZER_IGNORED,   /* The result of `node` does not stop `related`, which frees the object. */
    TT_FINALIZER_UNTRACKED, /* `node` calls it after `related` has untracked the object. */
} tt_resurrection_variant;

/* gc-trashcan */
typedef enum {
    TT_TRASHCAN_MISSING,
    TT_TRASHCAN_NOT_GC,
    TT_TRASHCAN_TRACKED, /* It begins before the object is untracked. */
    TT_TRASHCAN_WRONG_NAME,
    TT_TRASHCAN_BEFORE, /* `node` releases something before it begins. */
    TT_TRASHCAN_RETURN, /* `node` returns from inside it. */
    TT_TRASHCAN_AFTER,  /* `node` goes on with the object after it ends. */
} tt_trashcan_variant;

#endif
