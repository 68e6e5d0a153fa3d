/* What goes to standard error after a run: what could not be checked, the remarks, and the counts. */
#include "common.h"
#include "traverse_tidy/os.h"
#include "traverse_tidy/unicode.h"

#include <string.h>

#define PROGRAM "traverse-tidy: "

/* Later lines of a message are indented, so that none can pass for a diagnostic of its own. */
static void write_message(tt_buffer *out, const char *message)
{
    while (*message) {
        size_t length = strcspn(message, "\n");
        tt_buffer_show_first(out, message, length);
        message += length + strspn(message + length, "\n");
        if (*message)
            tt_buffer_puts(out, "\n  ");
    }
    tt_buffer_puts(out, "\n");
}

void tt_report_errors(tt_buffer *out, const tt_report_data *report)
{
    tt_arena *arena = report->arena;
    TT_EACH (error, report->result->errors) {
        tt_buffer_puts(out, PROGRAM);
        tt_styled(out, report, tt_severity_style(TT_ERROR), "error: ");
        if (error->file)
            tt_buffer_printf(out, "%s: ", tt_shown(arena, tt_path_relative(arena, error->file, report->folder)));
        write_message(out, error->message);
    }
}

static void write_coverage(tt_buffer *out, const tt_report_data *report)
{
    const tt_result *result = report->result;
    tt_buffer_printf(out, "%s (%zu parsed", tt_counted(report->arena, result->files, "file"), result->parsed);
    if (result->cached)
        tt_buffer_printf(out, ", %zu cached", result->cached);
    tt_buffer_puts(out, ")");
    if (result->builds.count > 1)
        tt_buffer_printf(out, " in %u builds (%s)", result->builds.count,
                         tt_shown(report->arena, tt_joined(report->arena, &result->builds)));
    tt_buffer_printf(out, ", %s", tt_counted(report->arena, result->roots.count, "root"));
}

static void write_findings(tt_buffer *out, const tt_report_data *report)
{
    tt_arena *arena = report->arena;
    const tt_findings *findings = &report->result->findings;
    if (!findings->count) {
        tt_buffer_puts(out, ", no findings");
        return;
    }
    size_t counts[TT_ERROR + 1] = {0};
    TT_EACH (finding, *findings)
        counts[tt_rules[finding->rule].severity]++;
    tt_strings parts = {0};
    for (int severity = TT_ERROR; severity >= TT_NOTE; severity--)
        if (counts[severity])
            TT_PUSH(arena, parts, tt_counted(arena, counts[severity], tt_severity_name((tt_severity)severity)));
    tt_buffer_printf(out, ", %s (%s)", tt_counted(arena, findings->count, "finding"), tt_joined(arena, &parts));
}

static void write_count(tt_buffer *out, size_t count, const char *what)
{
    if (count)
        tt_buffer_printf(out, "; %zu %s", count, what);
}

static size_t count_fixes(const tt_result *result, bool safe)
{
    size_t count = 0;
    TT_EACH (finding, result->findings)
        count += finding->fix && finding->fix->safe == safe;
    return count;
}

void tt_report_summary(tt_buffer *out, const tt_report_data *report)
{
    const tt_result *result = report->result;
    TT_EACH (remark, result->remarks) {
        tt_buffer_puts(out, PROGRAM);
        write_message(out, *remark);
    }
    if (!result->roots.count && !result->errors.count)
        tt_buffer_puts(out, PROGRAM "no roots found: nothing here registers a traverse function\n");
    if (result->suggests_gc_rules)
        tt_buffer_puts(out, PROGRAM "add --checks 'gc-*' to check the whole life cycle of this project's types\n");
    tt_buffer_puts(out, PROGRAM);
    write_coverage(out, report);
    write_findings(out, report);
    write_count(out, count_fixes(result, true), "fixable with --fix");
    write_count(out, count_fixes(result, false), "fixable with --fix --unsafe-fixes");
    write_count(out, result->suppressed, "suppressed by NOLINT");
    write_count(out, result->baselined, "suppressed by the baseline");
    if (result->errors.count)
        tt_buffer_printf(out, "; incomplete because of the %s above",
                         tt_counted(report->arena, result->errors.count, "problem"));
    tt_buffer_puts(out, "\n");
}
