/* Findings as a compiler prints them: the place and the message, the source line, the fix, and the chain as notes. */
#include "common.h"
#include "snippet.h"
#include "traverse_tidy/unicode.h"

#include <ctype.h>
#include <string.h>

enum { MOST_EDITS_LISTED = 6, LONGEST_EDIT_QUOTED = 80 };

/* Writes "file:line:column: severity: message". */
static void write_heading(tt_buffer *out, const tt_report_data *report, tt_span span, tt_severity severity,
                          const char *message)
{
    tt_arena *arena = report->arena;
    if (span.file) {
        tt_place place = tt_place_in_bytes(report, span);
        tt_buffer where = {.arena = arena};
        tt_buffer_show_first(&where, place.path, strlen(place.path));
        tt_buffer_printf(&where, ":%u:%u: ", place.begin.line, place.begin.column);
        tt_styled(out, report, TT_STYLE_BOLD, where.data);
    }
    tt_styled(out, report, tt_severity_style(severity), tt_format(arena, "%s: ", tt_severity_name(severity)));
    tt_buffer_printf(out, "%s\n", tt_shown(arena, message));
}

/* A line of explanation below the snippet. */
static void write_aside(tt_buffer *out, const tt_report_data *report, const tt_finding *finding, const char *text)
{
    int gutter = tt_snippet_gutter(tt_place_in_bytes(report, finding->span).begin.line);
    tt_buffer_printf(out, "%*s = %s\n", gutter, "", tt_shown(report->arena, text));
}

/* The edit that can stand below the caret: new text for the bytes where the finding starts. */
static const tt_edit *suggestion_of(const tt_report_data *report, const tt_finding *finding)
{
    if (!finding->fix)
        return NULL;
    TT_EACH (edit, finding->fix->edits) {
        tt_place place = tt_place_in_bytes(report, edit->span);
        if (tt_equal(edit->span.file, finding->span.file) && edit->span.begin <= finding->span.end &&
            edit->span.end >= finding->span.begin && *edit->text && !strpbrk(edit->text, "\r\n") &&
            place.begin.line == place.end.line &&
            place.begin.line == tt_place_in_bytes(report, finding->span).begin.line)
            return edit;
    }
    return NULL;
}

/* "'Py_DECREF(base);'" for a short piece of code, "12 lines" for a long one, and NULL for blanks. */
static const char *describe_code(tt_arena *arena, const char *begin, const char *end)
{
    while (begin < end && isspace((unsigned char)*begin))
        begin++;
    while (begin < end && isspace((unsigned char)end[-1]))
        end--;
    if (begin == end)
        return NULL;
    size_t lines = 1;
    for (const char *at = begin; at < end; at++)
        lines += *at == '\n';
    if (lines > 1)
        return tt_counted(arena, lines, "line");
    if (end - begin > LONGEST_EDIT_QUOTED)
        return tt_counted(arena, (size_t)(end - begin), "byte");
    return tt_format(arena, "'%.*s'", (int)(end - begin), begin);
}

/* NULL for an edit that changes only blanks. */
static const char *describe_edit(const tt_report_data *report, const tt_edit *edit)
{
    tt_arena *arena = report->arena;
    const tt_source *source = tt_sources_get(report->sources, edit->span.file);
    if (!source || edit->span.end > source->size)
        return NULL;
    const char *old = source->text + edit->span.begin;
    const char *removed = describe_code(arena, old, source->text + edit->span.end);
    const char *added = describe_code(arena, edit->text, edit->text + strlen(edit->text));
    tt_span visible = edit->span;
    if (removed)
        visible.begin += (uint32_t)strspn(old, " \t\r\n");
    tt_place place = tt_place_in_bytes(report, visible);
    const char *where = tt_format(arena, "line %u of %s", place.begin.line, place.path);
    if (removed && added)
        return tt_format(arena, "  replace %s with %s at %s", removed, added, where);
    if (removed || added)
        return tt_format(arena, "  %s %s at %s", added ? "add" : "remove", added ? added : removed, where);
    return NULL;
}

/* Says whatever the suggestion below the caret leaves out. */
static void write_fix(tt_buffer *out, const tt_report_data *report, const tt_finding *finding,
                      const tt_edit *suggestion)
{
    const tt_fix *fix = finding->fix;
    if (!fix || (fix->safe && suggestion && fix->edits.count == 1))
        return;
    write_aside(out, report, finding, tt_format(report->arena, "%s: %s", fix->safe ? "fix" : "unsafe fix", fix->title));
    size_t count = 0;
    TT_EACH (edit, fix->edits) {
        const char *description = edit == suggestion ? NULL : describe_edit(report, edit);
        if (description && ++count <= MOST_EDITS_LISTED)
            write_aside(out, report, finding, description);
    }
    if (count > MOST_EDITS_LISTED)
        write_aside(out, report, finding,
                    tt_format(report->arena, "  and %s, which --diff shows",
                              tt_counted(report->arena, count - MOST_EDITS_LISTED, "more edit")));
}

static void write_builds(tt_buffer *out, const tt_report_data *report, const tt_finding *finding)
{
    if (!finding->builds.count)
        return;
    tt_arena *arena = report->arena;
    tt_strings others = {0};
    TT_EACH (build, report->result->builds)
        if (!tt_strings_contain(&finding->builds, *build))
            TT_PUSH(arena, others, *build);
    write_aside(out, report, finding,
                tt_format(arena, "in %s%s%s", tt_joined(arena, &finding->builds), others.count ? "; not in " : "",
                          tt_joined(arena, &others)));
}

static void write_notes(tt_buffer *out, const tt_report_data *report, const tt_steps *steps)
{
    TT_EACH (step, *steps)
        write_heading(out, report, step->span, TT_NOTE, step->message);
}

void tt_report_text(tt_buffer *out, const tt_report_data *report)
{
    TT_EACH (finding, report->result->findings) {
        const tt_rule *rule = &tt_rules[finding->rule];
        const tt_edit *suggestion = suggestion_of(report, finding);
        write_heading(out, report, finding->span, rule->severity,
                      tt_format(report->arena, "%s [%s]", finding->message, rule->name));
        tt_snippet_write(out, report, finding->span, suggestion);
        write_fix(out, report, finding, suggestion);
        write_builds(out, report, finding);
        write_notes(out, report, &finding->chain);
        write_notes(out, report, &finding->notes);
    }
}
