/* clang-tidy's NOLINT, NOLINTNEXTLINE, NOLINTBEGIN and NOLINTEND comments. */
#ifndef TRAVERSE_TIDY_NOLINT_H
#define TRAVERSE_TIDY_NOLINT_H

#include "traverse_tidy/result.h"

TT_BEGIN_DECLS

/* Start with `{.sources = sources, .errors = errors}`. Each file is read for comments on first use. */
typedef struct {
    tt_sources *sources;
    tt_errors *errors; /* Receives a NOLINTBEGIN or NOLINTEND without its partner, once. */
    tt_map files;
} tt_nolint;

/* Whether a comment silences `rule` at the start of `span`. */
bool tt_nolint_covers(tt_nolint *nolint, tt_span span, tt_rule_id rule);

TT_END_DECLS

#endif
