/* The full list as Markdown for the page of a GitHub job, whose annotations stop at ten of each severity. */
#include "common.h"
#include "traverse_tidy/os.h"
#include "traverse_tidy/unicode.h"

#include <string.h>

/* GitHub drops a step's whole summary above 1 MiB. The rest is for the line that counts what did not fit. */
enum { LARGEST_SUMMARY = (1024 * 1024) - 256 };

/* Only in a code span is no character markup. Its fence is longer than any run of backticks in the text. */
static const char *as_code(tt_arena *arena, const char *text)
{
    tt_buffer fence = {.arena = arena};
    do
        tt_buffer_puts(&fence, "`");
    while (strstr(text, fence.data));
    const char *padding = fence.size > 1 ? " " : "";
    return tt_format(arena, "%s%s%s%s%s", fence.data, padding, tt_shown(arena, text), padding, fence.data);
}

static const char *finding_item(const tt_report_data *report, const tt_finding *finding)
{
    tt_arena *arena = report->arena;
    const tt_rule *rule = &tt_rules[finding->rule];
    tt_place place = tt_place_in_bytes(report, finding->span);
    return tt_format(arena, "- **%s** %s %s: %s\n", tt_severity_name(rule->severity), rule->name,
                     as_code(arena, tt_format(arena, "%s:%u:%u", place.path, place.begin.line, place.begin.column)),
                     as_code(arena, tt_finding_message(arena, finding)));
}

static const char *error_item(const tt_report_data *report, const tt_error *error)
{
    tt_arena *arena = report->arena;
    const char *file = error->file ? as_code(arena, tt_path_relative(arena, error->file, report->folder)) : "";
    return tt_format(arena, "- **not checked** %s: %s\n", file, as_code(arena, error->message));
}

void tt_report_job_summary(tt_buffer *out, const tt_report_data *report, size_t used)
{
    tt_arena *arena = report->arena;
    const tt_result *result = report->result;
    tt_report_data checkout = tt_report_from_checkout(report);
    tt_strings items = {0};
    TT_EACH (error, result->errors)
        TT_PUSH(arena, items, error_item(&checkout, error));
    for (int severity = TT_ERROR; severity >= TT_NOTE; severity--)
        TT_EACH (finding, result->findings)
            if (tt_rules[finding->rule].severity == (tt_severity)severity)
                TT_PUSH(arena, items, finding_item(&checkout, finding));
    if (used >= LARGEST_SUMMARY)
        return;
    tt_buffer_printf(out, "\n### traverse-tidy: %s, %s\n\n", tt_counted(arena, result->roots.count, "root"),
                     tt_counted(arena, result->findings.count, "finding"));
    size_t listed = 0;
    while (listed < items.count && used + out->size + strlen(items.items[listed]) <= LARGEST_SUMMARY)
        tt_buffer_puts(out, items.items[listed++]);
    if (listed < items.count)
        tt_buffer_printf(out, "\n%zu more did not fit here. The log has them all.\n", items.count - listed);
}
