/* The text of users' files and its lines. */
#include "traverse_tidy/source.h"

#include "traverse_tidy/os.h"

#include <string.h>

static tt_source *remember(tt_sources *sources, const char *path, const char *text, size_t size)
{
    tt_source *source = TT_NEW(sources->arena, tt_source);
    *source = (tt_source){.path = tt_strdup(sources->arena, path), .text = text, .size = size, .arena = sources->arena};
    tt_map_set(sources->arena, &sources->files, path, source);
    return source;
}

tt_source *tt_sources_get(tt_sources *sources, const char *path)
{
    tt_source *source = tt_map_get(&sources->files, path);
    if (source)
        return source;
    size_t size = 0;
    const char *text = tt_file_read(&size, sources->arena, path);
    return text ? remember(sources, path, text, size) : NULL;
}

void tt_sources_overlay(tt_sources *sources, const char *path, const char *text, size_t size)
{
    tt_source *source = remember(sources, path, tt_strndup(sources->arena, text, size), size);
    source->overlay = true;
    TT_EACH (earlier, sources->overlays) {
        if (tt_equal((*earlier)->path, path)) {
            *earlier = source;
            return;
        }
    }
    TT_PUSH(sources->arena, sources->overlays, source);
}

uint32_t tt_source_line_count(tt_source *source)
{
    if (!source->lines.count) {
        const char *text = source->text;
        TT_PUSH(source->arena, source->lines, tt_starts_with(text, "\xEF\xBB\xBF") ? 3 : 0);
        for (uint32_t at = 0; at < source->size; at++)
            if (text[at] == '\n' || (text[at] == '\r' && text[at + 1] != '\n'))
                TT_PUSH(source->arena, source->lines, at + 1);
    }
    return source->lines.count;
}

tt_position tt_source_position(tt_source *source, uint32_t offset)
{
    uint32_t low = 0;
    uint32_t high = tt_source_line_count(source);
    while (high - low > 1) {
        uint32_t middle = low + ((high - low) / 2);
        if (source->lines.items[middle] <= offset)
            low = middle;
        else
            high = middle;
    }
    uint32_t start = source->lines.items[low];
    return (tt_position){low + 1, offset > start ? offset - start + 1 : 1};
}

tt_span tt_source_line(tt_source *source, uint32_t line)
{
    uint32_t count = tt_source_line_count(source);
    tt_span span = {source->path, (uint32_t)source->size, (uint32_t)source->size};
    if (line < 1 || line > count)
        return span;
    span.begin = source->lines.items[line - 1];
    if (line < count)
        span.end = source->lines.items[line];
    while (span.end > span.begin && (source->text[span.end - 1] == '\n' || source->text[span.end - 1] == '\r'))
        span.end--;
    return span;
}

int tt_span_compare(tt_span left, tt_span right)
{
    int order = strcmp(left.file ? left.file : "", right.file ? right.file : "");
    return order ? order : (left.begin > right.begin) - (left.begin < right.begin);
}
