/* GitHub Actions workflow commands, which annotate a pull request. */
#include "common.h"
#include "traverse_tidy/os.h"
#include "traverse_tidy/unicode.h"

#include <string.h>

/* The bytes that the runner decodes from percent signs. */
static const char IN_MESSAGE[] = "%\r\n";
static const char IN_PROPERTY[] = "%\r\n:,";

static void write_escaped(tt_buffer *out, const char *text, const char *special)
{
    while (*text) {
        size_t plain = strcspn(text, special);
        tt_buffer_show(out, text, plain);
        text += plain;
        if (*text)
            tt_buffer_printf(out, "%%%02X", *text++);
    }
}

static void write_message(tt_buffer *out, const char *message)
{
    tt_buffer_puts(out, "::");
    write_escaped(out, message, IN_MESSAGE);
    tt_buffer_puts(out, "\n");
}

static void write_finding(tt_buffer *out, const tt_report_data *report, const tt_finding *finding)
{
    static const char *const commands[] = {[TT_NOTE] = "notice", [TT_WARNING] = "warning", [TT_ERROR] = "error"};
    const tt_rule *rule = &tt_rules[finding->rule];
    tt_place place = tt_place_in_utf16(report, finding->span);
    tt_buffer_printf(out, "::%s file=", commands[rule->severity]);
    write_escaped(out, place.path, IN_PROPERTY);
    tt_buffer_printf(out, ",line=%u,col=%u", place.begin.line, place.begin.column);
    /* GitHub drops the columns of an annotation that has several lines. */
    if (place.end.line == place.begin.line)
        tt_buffer_printf(out, ",endLine=%u,endColumn=%u", place.end.line, place.end.column);
    tt_buffer_printf(out, ",title=%s", rule->name);
    write_message(out, tt_finding_story(report, finding));
}

static void write_error(tt_buffer *out, const tt_report_data *report, const tt_error *error)
{
    tt_buffer_puts(out, "::error ");
    if (error->file) {
        tt_buffer_puts(out, "file=");
        write_escaped(out, tt_path_relative(report->arena, error->file, report->folder), IN_PROPERTY);
        tt_buffer_puts(out, ",");
    }
    tt_buffer_puts(out, "title=traverse-tidy");
    write_message(out, error->message);
}

void tt_report_github(tt_buffer *out, const tt_report_data *report)
{
    tt_report_data checkout = tt_report_from_checkout(report);
    TT_EACH (error, report->result->errors)
        write_error(out, &checkout, error);
    TT_EACH (finding, report->result->findings)
        write_finding(out, &checkout, finding);
}
