/* What a file's text mentions, found without preprocessing it. Names are tt_name_hash values, with repeats. */
#ifndef TRAVERSE_TIDY_RUN_DIGEST_H
#define TRAVERSE_TIDY_RUN_DIGEST_H

#include "traverse_tidy/codec.h"

typedef struct {
    const char *name;
    tt_hashes mentions;
    tt_strings pastes; /* A glob for each name that it pastes together. */
    bool defines;      /* It has a brace or an `=`, so what looks like a declaration may be a definition. */
} tt_digest_macro;

typedef struct {
    tt_hashes code;     /* All of the definitions. A type of root-types counts only if it may be filled by position. */
    tt_hashes heads;    /* The part of them that lies outside braces. */
    tt_hashes declared; /* What looks like a mere declaration. */
    TT_VEC(tt_digest_macro) macros;
    bool doubtful; /* The text is damaged, or beyond this reader. */
} tt_digest;

/* `text` ends in a NUL. */
tt_digest *tt_digest_of(tt_arena *arena, const char *text, size_t size);

#endif
