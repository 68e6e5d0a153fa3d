/* Quotes a source line with a caret below it, lined up in the columns that a terminal uses. */
#include "snippet.h"

#include "common.h"
#include "traverse_tidy/unicode.h"

#include <stdio.h>
#include <string.h>

enum { TAB_WIDTH = 8, NARROWEST_GUTTER = 5 };
/* Of a longer line, so many bytes are quoted, starting a little before the caret. */
enum { LONGEST_QUOTE = 200, LEAD_IN = 40 };

static const char ELLIPSIS[] = "...";

/* The part of a line that is quoted. */
typedef struct {
    const char *text;
    uint32_t begin, end;
    bool cut_before, cut_after;
} window;

/* Moves back to the first byte of a character. */
static uint32_t character_start(const char *text, uint32_t offset, uint32_t lowest)
{
    enum { TOP_BITS = 0xC0, CONTINUATION = 0x80, MOST_CONTINUATIONS = 3 };
    for (int step = 0; step < MOST_CONTINUATIONS && offset > lowest; step++, offset--)
        if (((unsigned char)text[offset] & TOP_BITS) != CONTINUATION)
            break;
    return offset;
}

static window window_around(const tt_source *source, tt_span line, uint32_t caret)
{
    window view = {source->text, line.begin, line.end};
    if (line.end - line.begin <= LONGEST_QUOTE)
        return view;
    view.cut_before = caret > line.begin + LEAD_IN && caret <= line.end;
    if (view.cut_before)
        view.begin = character_start(source->text, caret - LEAD_IN, line.begin);
    view.cut_after = line.end - view.begin > LONGEST_QUOTE;
    if (view.cut_after)
        view.end = character_start(source->text, view.begin + LONGEST_QUOTE, view.begin);
    return view;
}

/* Appends the window's text up to `offset`, and returns its width. */
static size_t quote(tt_buffer *out, const window *view, uint32_t offset)
{
    size_t columns = view->cut_before ? tt_buffer_show(out, ELLIPSIS, strlen(ELLIPSIS)) : 0;
    uint32_t end = offset < view->end ? offset : view->end;
    for (uint32_t at = view->begin; at < end;) {
        unsigned size = tt_character_at(view->text + at, view->end - at).size;
        if (view->text[at] == '\t') {
            size_t blanks = TAB_WIDTH - (columns % TAB_WIDTH);
            tt_buffer_printf(out, "%*s", (int)blanks, "");
            columns += blanks;
        } else {
            columns += tt_buffer_show(out, view->text + at, size);
        }
        at += size;
    }
    return columns;
}

static int column_of(tt_arena *arena, const window *view, uint32_t offset)
{
    return (int)quote(&(tt_buffer){.arena = arena}, view, offset);
}

static void write_below(tt_buffer *out, const tt_report_data *report, int gutter, int column, const char *text)
{
    tt_buffer_printf(out, "%*s | %*s", gutter, "", column, "");
    tt_styled(out, report, TT_STYLE_GREEN, text);
    tt_buffer_puts(out, "\n");
}

int tt_snippet_gutter(uint32_t line)
{
    int digits = snprintf(NULL, 0, "%u", line);
    return digits < NARROWEST_GUTTER ? NARROWEST_GUTTER : digits + 1;
}

void tt_snippet_write(tt_buffer *out, const tt_report_data *report, tt_span span, const tt_edit *suggestion)
{
    tt_arena *arena = report->arena;
    tt_source *source = span.file ? tt_sources_get(report->sources, span.file) : NULL;
    if (!source)
        return;
    uint32_t line = tt_source_position(source, span.begin).line;
    int gutter = tt_snippet_gutter(line);
    window view = window_around(source, tt_source_line(source, line), span.begin);
    tt_buffer_printf(out, "%*u | ", gutter, line);
    quote(out, &view, view.end);
    tt_buffer_printf(out, "%s\n", view.cut_after ? ELLIPSIS : "");

    int first = column_of(arena, &view, span.begin);
    int last = column_of(arena, &view, span.end);
    tt_buffer caret = {.arena = arena};
    tt_buffer_puts(&caret, "^");
    for (int column = first + 1; column < last; column++)
        tt_buffer_puts(&caret, "~");
    write_below(out, report, gutter, first, caret.data);
    if (suggestion)
        write_below(out, report, gutter, column_of(arena, &view, suggestion->span.begin),
                    tt_shown(arena, suggestion->text));
}
