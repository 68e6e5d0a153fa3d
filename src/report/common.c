/* Places, fingerprints and small pieces of text that the reporters share. */
#include "common.h"

#include "traverse_tidy/os.h"
#include "traverse_tidy/unicode.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

static tt_position position_in_utf16(tt_source *source, uint32_t offset)
{
    tt_position position = tt_source_position(source, offset < source->size ? offset : (uint32_t)source->size);
    const char *line = source->text + tt_source_line(source, position.line).begin;
    position.column = tt_utf16_length(line, position.column - 1) + 1;
    return position;
}

static tt_place place_of(const tt_report_data *report, tt_span span, tt_position (*position)(tt_source *, uint32_t))
{
    tt_place place = {.path = "", .begin = {1, 1}, .end = {1, 1}};
    if (!span.file)
        return place;
    place.path = tt_path_relative(report->arena, span.file, report->folder);
    tt_source *source = tt_sources_get(report->sources, span.file);
    if (source) {
        place.begin = position(source, span.begin);
        place.end = position(source, span.end > span.begin ? span.end : span.begin);
    }
    return place;
}

tt_place tt_place_in_bytes(const tt_report_data *report, tt_span span)
{
    return place_of(report, span, tt_source_position);
}

tt_place tt_place_in_utf16(const tt_report_data *report, tt_span span)
{
    return place_of(report, span, position_in_utf16);
}

tt_report_data tt_report_from_checkout(const tt_report_data *report)
{
    tt_report_data moved = *report;
    for (const char *folder = report->folder; strlen(folder) > 1; folder = tt_path_parent(report->arena, folder)) {
        if (access(tt_path_join(report->arena, folder, ".git"), F_OK) == 0) {
            moved.folder = folder;
            break;
        }
    }
    return moved;
}

/* FNV-1a. Code hosts store these, so the function must not change. */
static uint64_t hash_of(const char *text)
{
    static const uint64_t basis = 0xCBF29CE484222325;
    static const uint64_t prime = 0x100000001B3;
    uint64_t hash = basis;
    for (; *text; text++)
        hash = (hash ^ (unsigned char)*text) * prime;
    return hash;
}

const char *tt_fingerprint(tt_map *seen, const tt_report_data *report, const tt_finding *finding)
{
    tt_arena *arena = report->arena;
    const char *key =
        tt_format(arena, "%s\n%s\n%s\n%s", tt_rules[finding->rule].name, tt_place_in_bytes(report, finding->span).path,
                  finding->function ? finding->function : "", finding->callee ? finding->callee : "");
    size_t *count = tt_map_get(seen, key);
    if (!count) {
        count = TT_NEW(arena, size_t);
        tt_map_set(arena, seen, key, count);
    }
    return tt_format(arena, "%016" PRIx64, hash_of(tt_format(arena, "%zu\n%s", ++*count, key)));
}

const char *tt_joined(tt_arena *arena, const tt_strings *strings)
{
    tt_buffer joined = {.arena = arena};
    TT_EACH (each, *strings)
        tt_buffer_printf(&joined, "%s%s", joined.size ? ", " : "", *each);
    return tt_buffer_text(&joined);
}

const char *tt_counted(tt_arena *arena, size_t count, const char *noun)
{
    return tt_format(arena, "%zu %s%s", count, noun, count == 1 ? "" : "s");
}

const char *tt_finding_message(tt_arena *arena, const tt_finding *finding)
{
    if (!finding->builds.count)
        return finding->message;
    return tt_format(arena, "%s (in %s)", finding->message, tt_joined(arena, &finding->builds));
}

static void tell_steps(tt_buffer *story, const tt_report_data *report, const tt_steps *steps)
{
    TT_EACH (step, *steps) {
        tt_buffer_puts(story, "\n");
        if (step->span.file) {
            tt_place place = tt_place_in_bytes(report, step->span);
            tt_buffer_printf(story, "%s:%u: ", tt_shown(report->arena, place.path), place.begin.line);
        }
        tt_buffer_puts(story, tt_shown(report->arena, step->message));
    }
}

const char *tt_finding_story(const tt_report_data *report, const tt_finding *finding)
{
    tt_buffer story = {.arena = report->arena};
    tt_buffer_puts(&story, tt_shown(report->arena, tt_finding_message(report->arena, finding)));
    tell_steps(&story, report, &finding->chain);
    tell_steps(&story, report, &finding->notes);
    return story.data;
}

const char *tt_rule_page(tt_arena *arena, tt_rule_id rule)
{
    const char *bin = tt_path_parent(arena, tt_path_real(arena, "/proc/self/exe"));
    const char *page = tt_format(arena, "%s/../share/doc/traverse-tidy/rules/%s.md", bin, tt_rules[rule].name);
    return tt_is_file(page) ? tt_path_real(arena, page) : NULL;
}

const char *tt_percent_encoded(tt_arena *arena, const char *path)
{
    tt_buffer encoded = {.arena = arena};
    for (; *path; path++) {
        unsigned char byte = (unsigned char)*path;
        tt_buffer_printf(&encoded, (isascii(byte) && isalnum(byte)) || strchr("/-._~", byte) ? "%c" : "%%%02X", byte);
    }
    return tt_buffer_text(&encoded);
}

json_t *tt_json_text(tt_arena *arena, const char *text)
{
    return text ? json_string(tt_as_utf8(arena, text)) : json_null();
}

static int append(const char *bytes, size_t size, void *out)
{
    /* A '#' can stand only in a string, where an escape changes nothing for a reader of JSON. */
    for (size_t i = 0; i < size; i++) {
        if (tt_opens_log_command(out, bytes[i]))
            tt_buffer_puts(out, "\\u005B");
        else
            tt_buffer_add(out, bytes + i, 1);
    }
    return 0;
}

void tt_json_write(tt_buffer *out, json_t *value)
{
    json_dump_callback(value, append, out, JSON_INDENT(2));
    tt_buffer_puts(out, "\n");
    json_decref(value);
}

const char *tt_severity_style(tt_severity severity)
{
    static const char *const styles[] = {[TT_NOTE] = "1;36", [TT_WARNING] = "1;35", [TT_ERROR] = "1;31"};
    return styles[severity];
}

void tt_styled(tt_buffer *out, const tt_report_data *report, const char *style, const char *text)
{
    if (report->color)
        tt_buffer_printf(out, "\033[%sm%s\033[0m", style, text);
    else
        tt_buffer_puts(out, text);
}
