/* The fingerprint by which GitHub code scanning follows an alert. It must equal what the upload-sarif action computes,
 * which warns of a difference and has given earlier uploads theirs. */
#include "common.h"
#include "traverse_tidy/unicode.h"

#include <inttypes.h>

enum { WINDOW = 100, BASE = 37, END_OF_FILE = 0xFFFF, REPLACEMENT = 0xFFFD };
enum { FIRST_PAIR = 0x10000, HIGH_SURROGATE = 0xD800, LOW_SURROGATE = 0xDC00, SURROGATE_BITS = 10 };

typedef TT_VEC(uint16_t) code_units;

/* Node.js gives one U+FFFD for the whole start of a character that breaks off. */
static tt_character next_character(const char *text, size_t size)
{
    enum { FIRST_OF_THREE = 0xE0, LAST_OF_FOUR = 0xF4, TOP_BITS = 0xC0, CONTINUATION = 0x80 };
    tt_character character = tt_character_at(text, size);
    if (character.valid)
        return character;
    bool starts = character.code >= FIRST_OF_THREE && character.code <= LAST_OF_FOUR;
    while (starts && character.size < size && ((unsigned char)text[character.size] & TOP_BITS) == CONTINUATION)
        character.size++;
    character.code = REPLACEMENT;
    return character;
}

/* The text in UTF-16, without spaces and tabs, with LF for each line end, and with a mark at its end. */
static code_units significant_units(tt_arena *arena, const tt_source *source)
{
    code_units units = {0};
    for (size_t at = 0; at < source->size;) {
        tt_character character = next_character(source->text + at, source->size - at);
        uint32_t code = character.code;
        at += character.size;
        if (code >= FIRST_PAIR) {
            TT_PUSH(arena, units, (uint16_t)(HIGH_SURROGATE + ((code - FIRST_PAIR) >> SURROGATE_BITS)));
            code = LOW_SURROGATE + (code % (1U << SURROGATE_BITS));
        }
        if (code != ' ' && code != '\t' && !(code == '\r' && source->text[at] == '\n'))
            TT_PUSH(arena, units, (uint16_t)(code == '\r' ? '\n' : code));
    }
    TT_PUSH(arena, units, END_OF_FILE);
    return units;
}

/* For each line, a polynomial hash of the units from its start on, and its rank among the lines with that hash. */
static void hash_lines(tt_strings *hashes, tt_arena *arena, const tt_source *source)
{
    tt_arena *scratch = tt_arena_new();
    tt_map counts = {0};
    code_units units = significant_units(scratch, source);
    for (size_t start = 0; start < units.count; start++) {
        if (start && units.items[start - 1] != '\n')
            continue;
        uint64_t hash = 0;
        for (size_t at = start; at < start + WINDOW; at++)
            hash = (hash * BASE) + (at < units.count ? units.items[at] : 0);
        size_t *count = tt_map_object(scratch, &counts, &hash, sizeof hash, sizeof *count);
        TT_PUSH(arena, *hashes, tt_format(arena, "%" PRIx64 ":%zu", hash, ++*count));
    }
    tt_arena_free(scratch);
}

const char *tt_line_hash(tt_map *files, const tt_report_data *report, tt_span span)
{
    tt_source *source = span.file ? tt_sources_get(report->sources, span.file) : NULL;
    if (!source)
        return NULL;
    tt_strings *hashes = tt_map_object(report->arena, files, (const void *)&source, sizeof(void *), sizeof *hashes);
    if (!hashes->count)
        hash_lines(hashes, report->arena, source);
    uint32_t line = tt_source_position(source, span.begin).line;
    return line <= hashes->count ? hashes->items[line - 1] : NULL;
}
