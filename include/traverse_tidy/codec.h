/* A compact binary form. One function describes a structure for both directions: each call writes the value
 * that it points at, or reads into it. A reader that meets bad bytes sets `failed` and yields zeroes. */
#ifndef TRAVERSE_TIDY_CODEC_H
#define TRAVERSE_TIDY_CODEC_H

#include "traverse_tidy/ir.h"

typedef struct {
    tt_arena *arena;
    tt_buffer *out; /* NULL when reading. */
    const unsigned char *at, *end;
    bool failed;
    tt_map numbers;     /* Writing: the number of each string that was written. */
    tt_strings strings; /* The strings so far, so that a repeat is only a number. */
} tt_codec;

tt_codec tt_codec_writer(tt_buffer *out);
tt_codec tt_codec_reader(tt_arena *arena, const void *bytes, size_t size);

/* Returns the number that was written or read. A reader fails on one above `most`. */
uint64_t tt_codec_number(tt_codec *codec, uint64_t value, uint64_t most);
#define TT_CODE(codec, lvalue, most) \
    tt_codec_store(codec, &(lvalue), sizeof(lvalue), tt_codec_number(codec, (uint64_t)(lvalue), most))
/* Stores into an integer of this size when reading; a writer's data stays untouched. */
void tt_codec_store(const tt_codec *codec, void *integer, size_t size, uint64_t value);

/* The string may be NULL. */
void tt_codec_optional(tt_codec *codec, const char **text);
void tt_codec_string(tt_codec *codec, const char **text);
void tt_codec_strings(tt_codec *codec, tt_strings *strings);
/* Read bytes point into the reader's input. */
void tt_codec_bytes(tt_codec *codec, const char **bytes, size_t *size);
void tt_codec_needs(tt_codec *codec, tt_needs *needs);

/* Codes a vector's length. A reader makes that many zeroed items, each of which must then take at least a byte. */
void *tt_codec_vec(tt_codec *codec, void *items, uint32_t *count, uint32_t *capacity, size_t size);
#define TT_CODE_VEC(codec, vec)                                                                                     \
    ((vec).items = (__typeof__((vec).items))tt_codec_vec(codec, (void *)(vec).items, &(vec).count, &(vec).capacity, \
                                                         sizeof(__typeof__(*(vec).items))))

#endif
