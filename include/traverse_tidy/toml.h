/* TOML, read by toml++ and handed over as Jansson values. */
#ifndef TRAVERSE_TIDY_TOML_H
#define TRAVERSE_TIDY_TOML_H

#include "traverse_tidy/base.h"

#include <jansson.h>

TT_BEGIN_DECLS

/* Both count from 1, and columns count characters. Zero when unknown. */
typedef struct {
    unsigned line, column;
} tt_toml_position;

typedef struct {
    json_t *root; /* An object, which the caller releases with json_decref. Dates and times become null. */
    tt_map positions;
    const char *error; /* After a failure: the cause, and where it is. */
    tt_toml_position error_position;
} tt_toml;

/* Everything but `root` lives in the arena. */
bool tt_toml_parse(tt_toml *toml, tt_arena *arena, const char *text, size_t size);
/* Where a value under `root` is written: the key of a table's member, or an array's element itself. Jansson shares
 * its booleans, so a value is named by its container. */
tt_toml_position tt_toml_key_position(const tt_toml *toml, const json_t *table, const char *key);
tt_toml_position tt_toml_element_position(const tt_toml *toml, const json_t *array, size_t index);

TT_END_DECLS

#endif
