/* Lines, indentation and comments, as a file has them. */
#ifndef TRAVERSE_TIDY_FIX_LAYOUT_H
#define TRAVERSE_TIDY_FIX_LAYOUT_H

#include "traverse_tidy/tokens.h"

uint32_t tt_line_start(const tt_text *text, uint32_t offset);
/* The start of the next line, or the end of the file. */
uint32_t tt_next_line(const tt_text *text, uint32_t offset);
bool tt_line_is_blank(const tt_text *text, uint32_t offset);
/* Whether only blanks lie before the offset on its line. */
bool tt_starts_line(const tt_text *text, uint32_t offset);
/* Where the line ends, past any comments that start on it, if no code follows the offset. Else the offset itself. */
uint32_t tt_past_comments(const tt_text *text, uint32_t offset);
/* Whether the offset is at the end of a line. */
bool tt_ends_line(const tt_text *text, uint32_t offset);
/* The start of the token's line, or of the comment right above it. */
uint32_t tt_above_comment(const tt_text *text, const tt_token *token);
/* The start of the paragraph of the definition that holds the offset: at file scope, or else in its namespace. */
uint32_t tt_above_definition(const tt_text *text, uint32_t offset, bool in_namespace);

const char *tt_indentation(tt_arena *arena, const tt_text *text, uint32_t offset);
/* Code as a draft takes it, in the style of the file near `offset`. Lines after the first get `indentation`. */
const char *tt_styled_code(tt_arena *arena, const tt_text *text, uint32_t offset, const char *indentation,
                           const char *code);

#endif
