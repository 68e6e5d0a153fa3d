/* The files that --fix changes, held in memory until every fix is made and checked. */
#ifndef TRAVERSE_TIDY_CHANGE_H
#define TRAVERSE_TIDY_CHANGE_H

#include "traverse_tidy/project.h"

TT_BEGIN_DECLS

#define TT_ADDED_BYTE UINT32_MAX

typedef struct {
    const tt_source *original;
    tt_buffer text;
    const uint32_t *origins; /* For each byte of `text`, its offset in the original, or TT_ADDED_BYTE. */
} tt_changed_file;

/* Start with `{.arena = arena}`. */
typedef struct {
    tt_arena *arena;
    TT_VEC(tt_changed_file) files; /* Sorted by path. */
} tt_change;

/* The change with merged edits on top, whose offsets are in `sources`. Those must hold the change so far. */
tt_change tt_change_edit(const tt_change *before, tt_sources *sources, const tt_edits *edits);
void tt_change_overlay(const tt_change *change, tt_sources *sources);
/* A unified diff whose paths start from `folder`. */
void tt_change_diff(tt_buffer *out, const tt_change *change, const char *folder);
/* Why the file cannot be replaced, or NULL. */
const char *tt_write_obstacle(tt_arena *arena, const char *path);
/* Writes all files or none. */
bool tt_change_write(tt_errors *errors, const tt_change *change, const char *root);
/* Finishes a change that was killed while it was written, and removes its temporary files. True if there was one. */
bool tt_change_resume(tt_errors *errors, tt_project *project);

TT_END_DECLS

#endif
