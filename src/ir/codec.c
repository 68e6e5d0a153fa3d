/* The primitives of the binary form: LEB128 numbers, and strings that are stored once. */
#include "traverse_tidy/codec.h"

#include <string.h>

/* A string is coded as one of these, or as FIRST_REPEAT plus the position of an earlier string. */
enum { NO_STRING, NEW_STRING, FIRST_REPEAT };

tt_codec tt_codec_writer(tt_buffer *out)
{
    return (tt_codec){.arena = out->arena, .out = out};
}

tt_codec tt_codec_reader(tt_arena *arena, const void *bytes, size_t size)
{
    return (tt_codec){.arena = arena, .at = bytes, .end = (const unsigned char *)bytes + size};
}

static void write_number(tt_buffer *out, uint64_t value)
{
    unsigned char bytes[10];
    size_t size = 0;
    for (; value > 0x7F; value >>= 7)
        bytes[size++] = (unsigned char)(value | 0x80);
    bytes[size++] = (unsigned char)value;
    tt_buffer_add(out, bytes, size);
}

uint64_t tt_codec_number(tt_codec *codec, uint64_t value, uint64_t most)
{
    if (codec->out) {
        write_number(codec->out, value);
        return value;
    }
    value = 0;
    for (unsigned shift = 0; !codec->failed && codec->at < codec->end && shift < 64; shift += 7) {
        unsigned char byte = *codec->at++;
        value |= (uint64_t)(byte & 0x7F) << shift;
        if (value > most)
            break;
        if (byte <= 0x7F)
            return value;
    }
    codec->failed = true;
    return 0;
}

void tt_codec_store(const tt_codec *codec, void *integer, size_t size, uint64_t value)
{
    if (codec->out)
        return;
    uint8_t narrow = (uint8_t)value;
    uint16_t half = (uint16_t)value;
    uint32_t middle = (uint32_t)value;
    if (size == sizeof narrow)
        memcpy(integer, &narrow, size);
    else if (size == sizeof half)
        memcpy(integer, &half, size);
    else if (size == sizeof middle)
        memcpy(integer, &middle, size);
    else
        memcpy(integer, &value, sizeof value);
}

/* A count of things that follow, which cannot exceed the bytes that are left. */
static size_t code_count(tt_codec *codec, size_t count)
{
    count = tt_codec_number(codec, count, UINT32_MAX);
    if (codec->out || count <= (size_t)(codec->end - codec->at))
        return count;
    codec->failed = true;
    return 0;
}

void tt_codec_bytes(tt_codec *codec, const char **bytes, size_t *size)
{
    *size = code_count(codec, *size);
    if (codec->out) {
        tt_buffer_add(codec->out, *bytes, *size);
        return;
    }
    *bytes = (const char *)codec->at;
    codec->at += *size;
}

static void write_string(tt_codec *codec, const char *text)
{
    if (!text) {
        write_number(codec->out, NO_STRING);
        return;
    }
    size_t size = strlen(text);
    size_t **number = (size_t **)tt_map_slot(codec->arena, &codec->numbers, text, size);
    if (*number) {
        write_number(codec->out, **number);
        return;
    }
    *number = TT_NEW(codec->arena, size_t);
    **number = FIRST_REPEAT + codec->strings.count;
    TT_PUSH(codec->arena, codec->strings, text);
    write_number(codec->out, NEW_STRING);
    tt_codec_bytes(codec, &text, &size);
}

static const char *read_string(tt_codec *codec)
{
    uint64_t number = tt_codec_number(codec, 0, NEW_STRING + codec->strings.count);
    if (number == NO_STRING)
        return NULL;
    if (number != NEW_STRING)
        return codec->strings.items[number - FIRST_REPEAT];
    const char *bytes = NULL;
    size_t size = 0;
    tt_codec_bytes(codec, &bytes, &size);
    const char *text = tt_strndup(codec->arena, bytes, size);
    TT_PUSH(codec->arena, codec->strings, text);
    return text;
}

void tt_codec_optional(tt_codec *codec, const char **text)
{
    if (codec->out)
        write_string(codec, *text);
    else
        *text = read_string(codec);
}

void tt_codec_string(tt_codec *codec, const char **text)
{
    tt_codec_optional(codec, text);
    if (!*text) {
        codec->failed = true;
        *text = "";
    }
}

void *tt_codec_vec(tt_codec *codec, void *items, uint32_t *count, uint32_t *capacity, size_t size)
{
    *count = (uint32_t)code_count(codec, *count);
    if (codec->out)
        return items;
    *capacity = *count;
    return *count ? tt_alloc(codec->arena, *count * size) : NULL;
}

void tt_codec_strings(tt_codec *codec, tt_strings *strings)
{
    TT_CODE_VEC(codec, *strings);
    TT_EACH (text, *strings)
        tt_codec_string(codec, text);
}

void tt_codec_needs(tt_codec *codec, tt_needs *needs)
{
    TT_CODE_VEC(codec, *needs);
    TT_EACH (need, *needs) {
        TT_CODE(codec, need->kind, TT_NEED_KIND_COUNT - 1);
        tt_codec_string(codec, &need->name);
        tt_codec_optional(codec, &need->key);
        tt_codec_optional(codec, &need->file);
        TT_CODE(codec, need->shallow, 1);
    }
}
