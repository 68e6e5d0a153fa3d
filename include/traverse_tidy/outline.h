/* What a file includes and which names it has, under every branch of every #if. It is found without preprocessing,
 * and depends on nothing but the file's bytes. */
#ifndef TRAVERSE_TIDY_OUTLINE_H
#define TRAVERSE_TIDY_OUTLINE_H

#include "traverse_tidy/tokens.h"

TT_BEGIN_DECLS

/* What a name may be in some place. A role is left out only where the tokens rule it out. */
enum {
    TT_ROLE_USED = 1 << 0,     /* Part of a definition. */
    TT_ROLE_DEFINED = 1 << 1,  /* A function that is defined outside braces. */
    TT_ROLE_MEMBER = 1 << 2,   /* A function that is defined inside braces, as in C++. */
    TT_ROLE_ARGUMENT = 1 << 3, /* In parentheses, where a macro can make anything of it. */
    TT_ROLE_OBJECT = 1 << 4,   /* In a definition, the type of an object that may be filled by position. */
    TT_ROLE_NAMED_OBJECT =
        1 << 5, /* The type of one whose initializer names its fields or its slots, or has no root. */
    /* The rest are for what looks like a mere declaration. */
    TT_ROLE_PROTOTYPE = 1 << 6, /* The function that it declares. */
    TT_ROLE_DECLARED = 1 << 7,  /* Any other name in it. */
    TT_ROLE_DECLARED_OBJECT = 1 << 8,
    TT_ROLE_VALUE = 1 << 9, /* In an initializer that has no root, unless a macro moves its values along. */
    /* The type of an object with no initializer beside it: a member, a bare local or a template's argument. */
    TT_ROLE_UNFILLED_OBJECT = 1 << 10,
    TT_ROLE_ELEMENT = 1 << 11,        /* Directly in any braced list. */
    TT_ROLE_MOVABLE_OBJECT = 1 << 12, /* The type of an object whose initializer has TT_ROLE_VALUEs. */
    TT_ROLE_ANY = (1 << 13) - 1,
};

typedef struct {
    uint32_t hash; /* tt_name_hash */
    uint32_t roles;
} tt_mentioned_name;
typedef TT_VEC(tt_mentioned_name) tt_mentioned_names;

/* The names that a macro could paste together in one place. */
typedef struct {
    const char *glob;
    uint32_t roles;
} tt_outline_paste;

typedef struct {
    const char *name;
    tt_mentioned_names names;
    TT_VEC(tt_outline_paste) pastes;
    tt_header header; /* The first in it, if it has one. */
    bool defines;     /* It has a brace or an `=`, so what looks like a declaration may be a definition. */
    bool lists;       /* It has a comma outside brackets, so it may stand for several values. */
} tt_outline_macro;

typedef struct {
    tt_header header;
    bool conditional; /* Under an #if other than the file's include guard. */
} tt_outline_include;

typedef struct {
    uint64_t hash; /* Of the file. */
    TT_VEC(tt_outline_include) includes;
    tt_strings computed_includes; /* The macros that name an included file. */
    bool has_long_list;           /* One that could fill tp_traverse by position. */
    bool includes_fragment;       /* A file is included in the middle of a definition. */
    tt_mentioned_names names;     /* Outside directives, each once. */
    TT_VEC(tt_outline_macro) macros;
    bool doubtful; /* The text is damaged, or has a digraph for `#` or a name that runs over two lines. */
} tt_outline;

/* The outlines of a run, so that each is made once. Start with `{.arena = arena}`. */
typedef struct {
    tt_arena *arena;
    tt_map by_hash, by_source;
    TT_VEC(tt_outline *) used;
    bool grew; /* One was made that had not been added. */
} tt_outlines;

const tt_outline *tt_outline_of(tt_outlines *outlines, tt_source *source);
typedef TT_VEC(const tt_source *) tt_source_list;
/* Makes those of several files side by side, for tt_outline_of to find. */
void tt_outlines_prepare(tt_outlines *outlines, const tt_source_list *sources, unsigned threads);
/* Adds one that an earlier run made. */
void tt_outlines_add(tt_outlines *outlines, tt_outline *outline);

TT_END_DECLS

#endif
