/* The text of users' files, read once a run, and the conversion of byte offsets to lines. */
#ifndef TRAVERSE_TIDY_SOURCE_H
#define TRAVERSE_TIDY_SOURCE_H

#include "traverse_tidy/base.h"

TT_BEGIN_DECLS

/* Bytes of a file, which is named by its real path. `file` is NULL where there is no place. */
typedef struct {
    const char *file;
    uint32_t begin, end;
} tt_span;

/* Where a declaration or a macro definition stands. */
typedef enum {
    TT_FROM_PROJECT,
    TT_FROM_PYTHON, /* Python's own headers, also when the project is CPython. */
    TT_FROM_LIBRARY,
} tt_origin;

typedef struct {
    const char *path;
    const char *text; /* The bytes as stored, with any BOM, and a NUL after them. */
    size_t size;
    bool overlay; /* It comes from a buffer, not from the disk. */
    tt_arena *arena;
    TT_VEC(uint32_t) lines; /* Filled on first use. */
    struct tt_text *lexed;  /* The same; see tokens.h. */
} tt_source;

/* Start with `{.arena = arena}`. */
typedef struct {
    tt_arena *arena;
    tt_map files;
    TT_VEC(tt_source *) overlays;
} tt_sources;

/* Both count from 1. The column counts bytes, without a BOM. */
typedef struct {
    uint32_t line, column;
} tt_position;

/* NULL, with errno set, when the file cannot be read. */
tt_source *tt_sources_get(tt_sources *sources, const char *path);
/* Makes a copy of `text` stand for the file, for the parser too. */
void tt_sources_overlay(tt_sources *sources, const char *path, const char *text, size_t size);

/* A line ends in LF, CRLF or a lone CR, as it does for the compiler. */
tt_position tt_source_position(tt_source *source, uint32_t offset);
uint32_t tt_source_line_count(tt_source *source);
/* The line without its ending or a BOM. A line past the last is empty and lies at the end of the file. */
tt_span tt_source_line(tt_source *source, uint32_t line);
/* Orders by file, then by start. */
int tt_span_compare(tt_span left, tt_span right);

TT_END_DECLS

#endif
