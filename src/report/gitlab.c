/* A GitLab Code Quality report. */
#include "common.h"

static json_t *issue_json(tt_map *seen, const tt_report_data *report, const tt_finding *finding)
{
    static const char *const severities[] = {[TT_NOTE] = "info", [TT_WARNING] = "minor", [TT_ERROR] = "major"};
    tt_arena *arena = report->arena;
    const tt_rule *rule = &tt_rules[finding->rule];
    tt_place place = tt_place_in_bytes(report, finding->span);
    json_t *location = json_pack("{so s{si si}}", "path", tt_json_text(arena, place.path), "lines", "begin",
                                 (int)place.begin.line, "end", (int)place.end.line);
    return json_pack("{so ss ss ss so}", "description", tt_json_text(arena, tt_finding_message(arena, finding)),
                     "check_name", rule->name, "fingerprint", tt_fingerprint(seen, report, finding), "severity",
                     severities[rule->severity], "location", location);
}

void tt_report_gitlab(tt_buffer *out, const tt_report_data *report)
{
    tt_report_data checkout = tt_report_from_checkout(report);
    tt_map seen = {0};
    json_t *issues = json_array();
    TT_EACH (finding, report->result->findings)
        json_array_append_new(issues, issue_json(&seen, &checkout, finding));
    tt_json_write(out, issues);
}
