/* The part of an outline that is about names. */
#ifndef TRAVERSE_TIDY_TEXT_NAMES_H
#define TRAVERSE_TIDY_TEXT_NAMES_H

#include "traverse_tidy/outline.h"

/* The roles of a text's names so far. */
typedef struct {
    const tt_text *text;
    tt_mentioned_name *table; /* Open addressing, with more slots than the file has words. */
    size_t slots, count;
    tt_map rootless; /* The offsets of the lists that fill an object of a known layout, and no root in it. */
} tt_name_roles;

/* The character of a token that is one punctuation mark, or a NUL. */
static inline char tt_mark_of(const tt_text *text, const tt_token *token)
{
    if (token->kind != TT_TOKEN_PUNCTUATION || token->end - token->begin != 1)
        return '\0';
    return text->source->text[token->begin];
}

/* names.c */
/* Fills all but the hash and the includes. Only `arena` has to outlive the outline. */
void tt_outline_names(tt_outline *outline, tt_arena *arena, const tt_text *text);
void tt_add_word_roles(tt_name_roles *names, const tt_token *word, uint32_t roles);

/* initializers.c */
/* What object there may be if the tokens from `first` to `last` name a type: one of the roles for objects, or none. */
uint32_t tt_object_role(tt_name_roles *names, const tt_token *first, const tt_token *last);
/* Whether the word is a macro for the start of an object, such as PyVarObject_HEAD_INIT. */
bool tt_is_head(const tt_text *text, const tt_token *word);
/* Gives the names in lists TT_ROLE_ELEMENT. Returns whether a list is long enough to give a type its root. */
bool tt_read_lists(tt_name_roles *names);

#endif
