/* The front end: a parsed translation unit that lowers what it is asked for. It decides nothing. */
#ifndef TRAVERSE_TIDY_FRONT_H
#define TRAVERSE_TIDY_FRONT_H

#include "traverse_tidy/ir.h"

TT_BEGIN_DECLS

typedef struct tt_front tt_front;

/* Tells the front end whose a file is, given its real path. */
typedef struct {
    void *context;
    tt_origin (*origin)(void *context, const char *path);
} tt_classifier;

/* The unit so far, which starts empty. */
tt_unit *tt_front_unit(tt_front *front);
/* Adds the project's functions that such a need is about to `found`, and lowers the initializers that it is about.
 * A NULL name means all. */
void tt_front_find(tt_functions *found, tt_front *front, tt_need_kind kind, const char *name);
/* Gives a TT_FUNCTION_DEFINED function its body, or else takes that flag away. */
void tt_front_lower(tt_front *front, tt_function *function);
/* Fills the unit's `pending` lists, unsorted. */
void tt_front_list_pending(tt_front *front);

/* The name under which a preamble's directives are parsed, beside the files that start with them. */
#define TT_PREAMBLE_SOURCE ".traverse-tidy-preamble.h"

typedef struct {
    const char *data;
    size_t size;
} tt_bytes;

/* The precompiled start of a main file. Clang does not validate it. */
typedef struct {
    const char *path; /* NULL when there is none. */
    uint32_t skipped; /* The bytes of the main file that it stands for. */
    bool to_make;     /* The parse writes it, from the whole main file. */
    /* After those bytes it includes Python.h and more, which a user is only expected to include. */
    bool speculative;
    tt_bytes survey; /* What its making said about those. */
} tt_parse_preamble;

typedef struct tt_parse_outcome tt_parse_outcome;

/* One run of Clang's parser. */
typedef struct {
    const char *folder;
    tt_strings arguments; /* The driver's whole command line. */
    const tt_sources *overlays;
    tt_classifier classifier;
    /* Bodies in C are parsed and templates are instantiated only when they are lowered. */
    bool lazy;
    bool whole_main_file;       /* The main file's bodies are parsed even so. */
    tt_parse_preamble preamble; /* For a lazy parse, or a tolerant one of C. */
    /* It goes on after errors, and gives a partial unit. It is not lazy. */
    bool tolerant;
    /* Fields and macros, ending in NULL. A faulty function that stores to one or expands one keeps its body. */
    const char *const *registering;
    const char *const *settled; /* Globs of the macros that no missing header would define, ending in NULL. */
    /* Unless the parse fails, these are called in turn until `reply` gives false. The unit lives in the arena. */
    void (*parsed)(void *context, tt_front *front);
    bool (*reply)(void *context, const tt_parse_outcome *outcome);
    void *context;
} tt_parse;

typedef enum { TT_DEPENDS_ON_ABSENCE, TT_DEPENDS_ON_PRESENCE, TT_DEPENDS_ON_CONTENT } tt_dependency_kind;

/* A path that the parser read or looked for. */
typedef struct {
    const char *path;
    tt_dependency_kind kind;
    uint64_t hash; /* Of the content. */
} tt_dependency;
typedef TT_VEC(tt_dependency) tt_dependencies;

typedef struct {
    const char *message;
    const char *file; /* A real path, or NULL. */
    tt_position position;
    const char *missing_header; /* As the #include spells it. */
    const char *name;           /* Of what is not declared. */
} tt_parse_error;

struct tt_parse_outcome {
    const char *error;             /* The first. NULL after success. */
    TT_VEC(tt_parse_error) errors; /* Those of the code: the first few, and each missing header. */
    tt_dependencies dependencies;
    tt_bytes survey; /* Of a speculative preamble that was made. */
    bool misfit;     /* The parse failed because such a preamble does not fit the file. */
};

/* The first missing header, which would explain the rest, or else the first error. Never NULL. */
static inline const tt_parse_error *tt_parse_cause(const tt_parse_outcome *outcome)
{
    static const tt_parse_error none = {NULL};
    for (size_t i = 0; i < outcome->errors.count; i++)
        if (outcome->errors.items[i].missing_header)
            return &outcome->errors.items[i];
    return outcome->errors.count ? outcome->errors.items : &none;
}

void tt_front_parse(tt_parse_outcome *outcome, tt_arena *arena, const tt_parse *parse);

TT_END_DECLS

#endif
