/* Compilation databases and response files, read by Clang's tooling. */
#ifndef TRAVERSE_TIDY_DATABASE_H
#define TRAVERSE_TIDY_DATABASE_H

#include "traverse_tidy/base.h"

TT_BEGIN_DECLS

/* An entry as it is written; its paths may be relative. */
typedef struct {
    const char *folder, *file;
    tt_strings words; /* The compiler comes first. */
} tt_database_entry;
typedef TT_VEC(tt_database_entry) tt_database_entries;

bool tt_database_parse(tt_database_entries *entries, const char **error, tt_arena *arena, const char *json);
/* Replaces each "@FILE" with the words of that file. One that does not exist stays as it is. */
bool tt_expand_response_files(tt_strings *words, const char **error, tt_arena *arena, const char *folder);

TT_END_DECLS

#endif
