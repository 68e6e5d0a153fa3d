/* Users' bytes as text. Everything that we write is UTF-8, whatever the locale. */
#ifndef TRAVERSE_TIDY_UNICODE_H
#define TRAVERSE_TIDY_UNICODE_H

#include "traverse_tidy/base.h"

TT_BEGIN_DECLS

/* A character, or one byte that is not UTF-8. */
typedef struct {
    bool valid;
    uint32_t code; /* The byte itself when it is not valid. */
    unsigned size; /* In bytes. */
} tt_character;

/* The first character of `text`; `size` is at least 1. */
tt_character tt_character_at(const char *text, size_t size);
bool tt_is_utf8(const char *text);
/* A copy with U+FFFD for each byte that is not UTF-8. */
const char *tt_as_utf8(tt_arena *arena, const char *text);
/* A byte that is not UTF-8 counts as one. */
uint32_t tt_utf16_length(const char *text, size_t size);

/* Whether the character would complete "##[", which a CI runner obeys anywhere in a line of its log. */
bool tt_opens_log_command(const tt_buffer *buffer, char next);
/* Adds bytes in a form that a terminal or a CI log prints and does not obey: <U+001B> for a control character, <E9>
 * for a byte that is not UTF-8. Returns the width in columns. */
size_t tt_buffer_show(tt_buffer *buffer, const char *text, size_t size);
/* The same for the start of a line, where "::" is a command too. */
void tt_buffer_show_first(tt_buffer *buffer, const char *text, size_t size);
const char *tt_shown(tt_arena *arena, const char *text);

TT_END_DECLS

#endif
