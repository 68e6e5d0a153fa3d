/* Reduces a GCC or Clang command line to what changes how a source is parsed. */
#ifndef TRAVERSE_TIDY_PROJECT_FLAGS_H
#define TRAVERSE_TIDY_PROJECT_FLAGS_H

#include "traverse_tidy/base.h"

typedef enum { TT_LANGUAGE_UNSET, TT_LANGUAGE_C, TT_LANGUAGE_CXX, TT_LANGUAGE_OTHER } tt_language;

/* All zeroes is empty. */
typedef struct {
    tt_strings arguments; /* Each is one word with its value joined, and its path absolute. */
    tt_strings forced;    /* The files of -include. */
    const char *c_standard, *cxx_standard;
    tt_language language; /* From -x. */
    bool cxx_driver;
} tt_flags;

/* Adds what matters of `words`, whose relative paths start at `folder`. */
void tt_flags_add(tt_flags *flags, tt_arena *arena, const tt_strings *words, const char *folder);
/* The same for a whole command, which starts with the compiler. */
void tt_flags_add_command(tt_flags *flags, tt_arena *arena, const tt_strings *words, const char *folder);
/* Adds `later`, which wins where they disagree. */
void tt_flags_merge(tt_flags *flags, tt_arena *arena, const tt_flags *later);
/* The arguments for Clang's driver. */
tt_strings tt_flags_render(tt_arena *arena, const tt_flags *flags, tt_language language);
/* The folder that a cleaned argument adds to the include path, or NULL. */
const char *tt_flag_include_folder(const char *argument);

/* By the file's suffix. Headers are TT_LANGUAGE_UNSET. */
tt_language tt_language_of(const char *path);

#endif
