/* How rules/ spells effects: each word is its constant in rules.h, in lower case with dashes. */
#ifndef TRAVERSE_TIDY_RULES_WORDS_H
#define TRAVERSE_TIDY_RULES_WORDS_H

#include <stddef.h>

/* In the order of tt_effect_kind, after TT_EFFECT_END. */
static const char *const effect_kinds[] = {
    "acquire",    "release",    "steal",          "keep",         "new-reference",  "borrowed-reference",
    "alias",      "empty",      "assign",         "type-of",      "allocate",       "resize",
    "free",       "track",      "untrack",        "is-tracked",   "clear-weakrefs", "finalize",
    "visit-dict", "clear-dict", "trashcan-begin", "trashcan-end", "run-python",     "test-type",
    "is-ready",   "pure",       "copy-memory",    "zero-memory",  "parse",          "unpack",
    NULL,
};

/* From the lowest bit up. */
static const char *const effect_flags[] = {
    "gc",           "plain",          "by-type",  "raw",      "in-place",   "zeroed",
    "tracked",      "by-constructor", "no-gc",    "exact",    "on-success", "by-allocation",
    "no-callbacks", "from-dealloc",   "deposits", "keywords", NULL,
};

#endif
