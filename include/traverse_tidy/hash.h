/* The one hash function. */
#ifndef TRAVERSE_TIDY_HASH_H
#define TRAVERSE_TIDY_HASH_H

#include "traverse_tidy/base.h"

TT_BEGIN_DECLS

/* XXH3: what tells two contents apart, the same in every run. */
uint64_t tt_hash(const void *bytes, size_t size);

TT_END_DECLS

#endif
