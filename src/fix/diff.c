/* Prints a change as a unified diff. Each byte knows where it came from, so no lines need to be matched up. */
#include "traverse_tidy/change.h"
#include "traverse_tidy/os.h"

#include <string.h>

enum { CONTEXT_LINES = 3 };

typedef struct {
    char mark; /* ' ', '-' or '+' */
    const char *text;
    size_t size;
} line;
typedef TT_VEC(line) lines;

/* With its line feed. For a patch, a carriage return is a byte like any other. */
static size_t line_size(const char *text, size_t begin, size_t size)
{
    const char *feed = memchr(text + begin, '\n', size - begin);
    return feed ? (size_t)(feed + 1 - text) - begin : size - begin;
}

static void add_lines(tt_arena *arena, lines *all, char mark, const char *text, size_t begin, size_t end)
{
    for (size_t size; begin < end; begin += size) {
        size = line_size(text, begin, end);
        TT_PUSH(arena, *all, (line){mark, text + begin, size});
    }
}

static lines compare(tt_arena *arena, const tt_changed_file *file)
{
    const tt_source *old = file->original;
    const char *text = tt_buffer_text(&file->text);
    lines all = {0};
    size_t old_done = 0;
    size_t new_done = 0;
    for (size_t at = 0, size; at < file->text.size; at += size) {
        size = line_size(text, at, file->text.size);
        uint32_t origin = file->origins[at];
        if (origin == TT_ADDED_BYTE || (origin && old->text[origin - 1] != '\n') ||
            line_size(old->text, origin, old->size) != size || memcmp(old->text + origin, text + at, size) != 0)
            continue;
        add_lines(arena, &all, '-', old->text, old_done, origin);
        add_lines(arena, &all, '+', text, new_done, at);
        add_lines(arena, &all, ' ', text, at, at + size);
        old_done = origin + size;
        new_done = at + size;
    }
    add_lines(arena, &all, '-', old->text, old_done, old->size);
    add_lines(arena, &all, '+', text, new_done, file->text.size);
    return all;
}

/* As Git does it: in C's quotes if need be, and with a tab after a name that has a space. */
static void write_name(tt_buffer *out, const char *lead, const char *side, const char *path)
{
    tt_buffer name = {.arena = out->arena};
    for (const char *at = path; *at; at++) {
        if ((unsigned char)*at < ' ' || *at == '\x7F')
            tt_buffer_printf(&name, "\\%03o", (unsigned char)*at);
        else
            tt_buffer_printf(&name, "%s%c", strchr("\"\\", *at) ? "\\" : "", *at);
    }
    const char *quote = name.size == strlen(path) ? "" : "\"";
    tt_buffer_printf(out, "%s %s%s/%s%s%s\n", lead, quote, side, name.data, quote, strchr(path, ' ') ? "\t" : "");
}

static size_t count_without(const lines *all, size_t begin, size_t end, char mark)
{
    size_t count = 0;
    for (size_t i = begin; i < end; i++)
        count += all->items[i].mark != mark;
    return count;
}

static void write_hunks(tt_buffer *out, const lines *all)
{
    size_t old_line = 1;
    size_t new_line = 1;
    for (size_t done = 0, first = 0; first < all->count; first++) {
        if (first < done || all->items[first].mark == ' ')
            continue;
        size_t last = first;
        for (size_t i = first; i < all->count && i <= last + (2 * (size_t)CONTEXT_LINES) + 1; i++)
            last = all->items[i].mark == ' ' ? last : i;
        size_t begin = first > CONTEXT_LINES ? first - CONTEXT_LINES : 0;
        size_t end = last + CONTEXT_LINES < all->count ? last + CONTEXT_LINES + 1 : all->count;
        size_t old_count = count_without(all, begin, end, '+');
        size_t new_count = count_without(all, begin, end, '-');
        tt_buffer_printf(out, "@@ -%zu,%zu +%zu,%zu @@\n", old_line + begin - done, old_count, new_line + begin - done,
                         new_count);
        for (const line *each = all->items + begin; each < all->items + end; each++) {
            tt_buffer_add(out, &each->mark, 1);
            tt_buffer_add(out, each->text, each->size);
            if (each->text[each->size - 1] != '\n')
                tt_buffer_puts(out, "\n\\ No newline at end of file\n");
        }
        old_line += begin - done + old_count;
        new_line += begin - done + new_count;
        done = end;
    }
}

void tt_change_diff(tt_buffer *out, const tt_change *change, const char *folder)
{
    TT_EACH (file, change->files) {
        const char *path = tt_path_relative(change->arena, file->original->path, folder);
        lines all = compare(change->arena, file);
        if (!count_without(&all, 0, all.count, ' '))
            continue;
        write_name(out, "---", "a", path);
        write_name(out, "+++", "b", path);
        write_hunks(out, &all);
    }
}
