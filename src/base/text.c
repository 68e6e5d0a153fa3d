/* Strings and text buffers. */
#include "traverse_tidy/base.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

char *tt_strndup(tt_arena *arena, const char *text, size_t length)
{
    char *copy = tt_alloc(arena, length + 1);
    if (length)
        memcpy(copy, text, length);
    return copy;
}

char *tt_strdup(tt_arena *arena, const char *text)
{
    return tt_strndup(arena, text, strlen(text));
}

bool tt_starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool tt_ends_with(const char *text, const char *suffix)
{
    size_t length = strlen(text);
    size_t wanted = strlen(suffix);
    return length >= wanted && strcmp(text + length - wanted, suffix) == 0;
}

bool tt_glob(const char *pattern, const char *text)
{
    const char *after_star = NULL;
    const char *retry = NULL;
    while (*text) {
        if (*pattern == '*') {
            after_star = ++pattern;
            retry = text;
        } else if (*pattern == *text) {
            pattern++;
            text++;
        } else if (after_star) {
            pattern = after_star;
            text = ++retry;
        } else {
            return false;
        }
    }
    return pattern[strspn(pattern, "*")] == '\0';
}

bool tt_strings_contain(const tt_strings *strings, const char *text)
{
    TT_EACH (item, *strings)
        if (tt_equal(*item, text))
            return true;
    return false;
}

static int compare_strings(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

void tt_strings_sort(tt_strings *strings)
{
    TT_SORT_UNIQUE(*strings, compare_strings);
}

/* Makes room for `size` more bytes and a NUL, and returns where they go. */
static char *extend(tt_buffer *buffer, size_t size)
{
    if (!buffer->data || buffer->size + size >= buffer->capacity) {
        buffer->capacity = (buffer->size * 2) + size + 1;
        char *grown = tt_alloc(buffer->arena, buffer->capacity);
        if (buffer->data)
            memcpy(grown, buffer->data, buffer->size);
        buffer->data = grown;
    }
    buffer->size += size;
    buffer->data[buffer->size] = '\0';
    return buffer->data + buffer->size - size;
}

void tt_buffer_add(tt_buffer *buffer, const void *bytes, size_t size)
{
    char *place = extend(buffer, size);
    if (size)
        memcpy(place, bytes, size);
}

void tt_buffer_puts(tt_buffer *buffer, const char *text)
{
    tt_buffer_add(buffer, text, strlen(text));
}

__attribute__((format(printf, 2, 0))) static void add_formatted(tt_buffer *buffer, const char *format, va_list values)
{
    va_list again;
    va_copy(again, values);
    int length = vsnprintf(NULL, 0, format, again);
    va_end(again);
    size_t size = length > 0 ? (size_t)length : 0;
    (void)vsnprintf(extend(buffer, size), size + 1, format, values);
}

void tt_buffer_printf(tt_buffer *buffer, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    add_formatted(buffer, format, values);
    va_end(values);
}

char *tt_vformat(tt_arena *arena, const char *format, va_list values)
{
    tt_buffer buffer = {.arena = arena};
    add_formatted(&buffer, format, values);
    return buffer.data;
}

char *tt_format(tt_arena *arena, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    char *text = tt_vformat(arena, format, values);
    va_end(values);
    return text;
}

const char *tt_buffer_text(const tt_buffer *buffer)
{
    return buffer->data ? buffer->data : "";
}
