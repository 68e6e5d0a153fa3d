/* Decodes and measures UTF-8 through the C library. */
#include "traverse_tidy/unicode.h"

#include <locale.h>
#include <pthread.h>
#include <string.h>
#include <wchar.h>

enum { FIRST_NON_ASCII = 0x80, FIRST_SURROGATE_PAIR = 0x10000, LAST_CHARACTER = 0x10FFFF };

static locale_t utf8_locale;

static void open_locale(void)
{
    utf8_locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
}

/* Returns the locale to go back to. The process's own locale belongs to the host. */
static locale_t use_utf8(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, open_locale);
    return uselocale(utf8_locale);
}

tt_character tt_character_at(const char *text, size_t size)
{
    unsigned char first = (unsigned char)text[0];
    if (first < FIRST_NON_ASCII)
        return (tt_character){true, first, 1};
    wchar_t code = 0;
    locale_t before = use_utf8();
    size_t taken = mbrtowc(&code, text, size, &(mbstate_t){0});
    uselocale(before);
    if (taken > size || code > LAST_CHARACTER)
        return (tt_character){false, first, 1};
    return (tt_character){true, (uint32_t)code, (unsigned)taken};
}

bool tt_is_utf8(const char *text)
{
    for (const char *end = text + strlen(text); text < end;) {
        tt_character character = tt_character_at(text, (size_t)(end - text));
        if (!character.valid)
            return false;
        text += character.size;
    }
    return true;
}

const char *tt_as_utf8(tt_arena *arena, const char *text)
{
    if (tt_is_utf8(text))
        return text;
    tt_buffer copy = {.arena = arena};
    for (const char *end = text + strlen(text); text < end;) {
        tt_character character = tt_character_at(text, (size_t)(end - text));
        if (character.valid)
            tt_buffer_add(&copy, text, character.size);
        else
            tt_buffer_puts(&copy, "\xEF\xBF\xBD");
        text += character.size;
    }
    return tt_buffer_text(&copy);
}

uint32_t tt_utf16_length(const char *text, size_t size)
{
    uint32_t length = 0;
    for (size_t at = 0; at < size;) {
        tt_character character = tt_character_at(text + at, size - at);
        length += character.code >= FIRST_SURROGATE_PAIR ? 2 : 1;
        at += character.size;
    }
    return length;
}

/* Negative for what must not reach a terminal, which includes the characters that reorder the rest of a line. */
static int width_of(uint32_t code)
{
    enum { FIRST_EMBEDDING = 0x202A, LAST_EMBEDDING = 0x202E, FIRST_ISOLATE = 0x2066, LAST_ISOLATE = 0x2069 };
    if (!code || (code >= FIRST_EMBEDDING && code <= LAST_EMBEDDING) || (code >= FIRST_ISOLATE && code <= LAST_ISOLATE))
        return -1;
    locale_t before = use_utf8();
    int width = wcwidth((wchar_t)code);
    uselocale(before);
    return width;
}

bool tt_opens_log_command(const tt_buffer *buffer, char next)
{
    static const char *const prefixes[] = {"##", "##vso"};
    for (size_t i = 0; next == '[' && i < TT_COUNT(prefixes); i++) {
        size_t length = strlen(prefixes[i]);
        if (buffer->size >= length && memcmp(buffer->data + buffer->size - length, prefixes[i], length) == 0)
            return true;
    }
    return false;
}

size_t tt_buffer_show(tt_buffer *buffer, const char *text, size_t size)
{
    size_t columns = 0;
    for (size_t at = 0; at < size;) {
        tt_character character = tt_character_at(text + at, size - at);
        int width = character.valid && !tt_opens_log_command(buffer, text[at]) ? width_of(character.code) : -1;
        if (width >= 0) {
            tt_buffer_add(buffer, text + at, character.size);
            columns += (size_t)width;
        } else {
            size_t before = buffer->size;
            tt_buffer_printf(buffer, character.valid ? "<U+%04X>" : "<%02X>", character.code);
            columns += buffer->size - before;
        }
        at += character.size;
    }
    return columns;
}

void tt_buffer_show_first(tt_buffer *buffer, const char *text, size_t size)
{
    const char *colons = memmem(text, size, "::", 2);
    bool leads = colons != NULL;
    /* The runner skips white space of any script. */
    for (const char *at = text; leads && at < colons; at++)
        leads = *at == ' ' || (unsigned char)*at >= FIRST_NON_ASCII;
    size_t shown = 0;
    if (leads) {
        tt_buffer_show(buffer, text, (size_t)(colons - text));
        tt_buffer_puts(buffer, "<U+003A>");
        shown = (size_t)(colons - text) + 1;
    }
    tt_buffer_show(buffer, text + shown, size - shown);
}

const char *tt_shown(tt_arena *arena, const char *text)
{
    tt_buffer shown = {.arena = arena};
    tt_buffer_show(&shown, text, strlen(text));
    return tt_buffer_text(&shown);
}
