/* The table of --show-types: a line for each type or module, and a row for each of its members. */
#include "common.h"
#include "traverse_tidy/unicode.h"

#include <string.h>

enum { COLUMNS = 5 };
typedef struct {
    const char *cells[COLUMNS];
} row;

static const char *with_place(const tt_report_data *report, const char *text, tt_span span)
{
    if (!span.file)
        return tt_shown(report->arena, text);
    __auto_type place = tt_place_in_bytes(report, span);
    return tt_shown(report->arena,
                    tt_format(report->arena, "%s (%s:%u)", text, place.path, (unsigned)place.begin.line));
}

static const char *cell_of(const char *answer)
{
    if (tt_equal(answer, "no"))
        return "NO";
    if (tt_equal(answer, "unknown"))
        return "?";
    return tt_equal(answer, "yes") ? answer : "-";
}

static void write_heading(tt_buffer *out, const tt_report_data *report, const tt_type_summary *type)
{
    tt_buffer_printf(out, "%s   %s", with_place(report, type->name, type->span),
                     tt_equal(type->kind, "unknown") ? "static or heap" : type->kind);
    if (tt_equal(type->gc, "unknown"))
        tt_buffer_puts(out, ", GC unknown");
    else
        tt_buffer_puts(out, tt_equal(type->gc, "yes") ? ", GC" : ", no GC");
    if (tt_equal(type->subclassable, "yes"))
        tt_buffer_puts(out, ", subclassable");
    if (type->base)
        tt_buffer_printf(out, ", base %s", tt_shown(report->arena, type->base));
    if (type->unchecked)
        tt_buffer_printf(out, "; not checked: %s", type->unchecked);
    tt_buffer_puts(out, "\n");
}

static void write_members(tt_buffer *out, const tt_report_data *report, const tt_type_summary *type)
{
    TT_VEC(row) rows = {0};
    TT_PUSH(report->arena, rows, (row){{"member", "holds", "visited", "cleared", "released"}});
    TT_EACH (member, type->members)
        TT_PUSH(report->arena, rows,
                (row){{tt_shown(report->arena, member->name), with_place(report, member->holds, member->evidence),
                       cell_of(member->visited), cell_of(member->cleared), cell_of(member->released)}});
    size_t widths[COLUMNS] = {0};
    TT_EACH (each, rows)
        for (size_t i = 0; i + 1 < COLUMNS; i++)
            widths[i] = strlen(each->cells[i]) > widths[i] ? strlen(each->cells[i]) : widths[i];
    TT_EACH (each, rows) {
        for (size_t i = 0; i < COLUMNS; i++)
            tt_buffer_printf(out, "  %-*s", (int)widths[i], each->cells[i]);
        tt_buffer_puts(out, "\n");
    }
}

void tt_report_types(tt_buffer *out, const tt_report_data *report)
{
    TT_EACH (type, report->result->types) {
        write_heading(out, report, type);
        if (type->members.count)
            write_members(out, report, type);
        tt_buffer_puts(out, "\n");
    }
}
