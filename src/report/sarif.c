/* SARIF 2.1.0, with what GitHub code scanning needs beyond the schema. */
#include "common.h"
#include "traverse_tidy/os.h"
#include "traverse_tidy/unicode.h"

#include <string.h>

#define SCHEMA "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"

static json_t *plain_text(const tt_report_data *report, const char *text)
{
    return json_pack("{so}", "text", tt_json_text(report->arena, text));
}

/* In a message, "[text](target)" is a link and "{0}" a placeholder, so users' brackets are escaped. */
static json_t *message_json(const tt_report_data *report, const char *text)
{
    tt_buffer escaped = {.arena = report->arena};
    bool looks_like_link = strstr(text, "](");
    for (; *text; text++) {
        if (*text == '{' || *text == '}')
            tt_buffer_add(&escaped, text, 1);
        else if (looks_like_link && strchr("[]", *text))
            tt_buffer_puts(&escaped, "\\");
        tt_buffer_add(&escaped, text, 1);
    }
    return plain_text(report, tt_buffer_text(&escaped));
}

static json_t *help_json(const tt_report_data *report, tt_rule_id id)
{
    const tt_rule *rule = &tt_rules[id];
    json_t *help = plain_text(report, tt_format(report->arena, "%s\n\n%s", rule->description, rule->advice));
    const char *page = tt_rule_page(report->arena, id);
    size_t size = 0;
    const char *markdown = page ? tt_file_read(&size, report->arena, page) : NULL;
    if (markdown)
        json_object_set_new(help, "markdown", tt_json_text(report->arena, markdown));
    return help;
}

static json_t *driver_json(const tt_report_data *report)
{
    json_t *rules = json_array();
    for (tt_rule_id id = 0; id < TT_RULE_COUNT; id++) {
        const tt_rule *rule = &tt_rules[id];
        json_array_append_new(rules,
                              json_pack("{ss ss so so so s{ss sb} s{s[s]}}", "id", rule->name, "name", rule->name,
                                        "shortDescription", plain_text(report, rule->summary), "fullDescription",
                                        plain_text(report, rule->description), "help", help_json(report, id),
                                        "defaultConfiguration", "level", tt_severity_name(rule->severity), "enabled",
                                        rule->on_by_default, "properties", "tags", "correctness"));
    }
    return json_pack("{ss ss ss so}", "name", "traverse-tidy", "version", TT_VERSION, "semanticVersion", TT_VERSION,
                     "rules", rules);
}

static json_t *artifact_json(const tt_report_data *report, const char *file)
{
    const char *path = tt_path_relative(report->arena, file, report->folder);
    return json_pack("{ss ss}", "uri", tt_percent_encoded(report->arena, path), "uriBaseId", "%SRCROOT%");
}

static json_t *region_json(const tt_report_data *report, tt_span span)
{
    tt_place place = tt_place_in_utf16(report, span);
    return json_pack("{si si si si}", "startLine", (int)place.begin.line, "startColumn", (int)place.begin.column,
                     "endLine", (int)place.end.line, "endColumn", (int)place.end.column);
}

/* `message` may be NULL. */
static json_t *location_json(const tt_report_data *report, tt_span span, const char *message)
{
    json_t *location = json_object();
    if (span.file)
        json_object_set_new(location, "physicalLocation",
                            json_pack("{so so}", "artifactLocation", artifact_json(report, span.file), "region",
                                      region_json(report, span)));
    if (message)
        json_object_set_new(location, "message", message_json(report, message));
    return location;
}

/* The chain in the order of execution: the registration, each call, and the finding. */
static json_t *flows_json(const tt_report_data *report, const tt_finding *finding)
{
    json_t *steps = json_array();
    for (size_t index = finding->chain.count; index-- > 0;) {
        const tt_step *step = &finding->chain.items[index];
        if (step->span.file)
            json_array_append_new(steps,
                                  json_pack("{so}", "location", location_json(report, step->span, step->message)));
    }
    json_array_append_new(steps, json_pack("{so}", "location", location_json(report, finding->span, finding->message)));
    return json_pack("[{s[{so}]}]", "threadFlows", "locations", steps);
}

static json_t *notes_json(const tt_report_data *report, const tt_finding *finding)
{
    json_t *notes = json_array();
    TT_EACH (note, finding->notes) {
        json_t *location = location_json(report, note->span.file ? note->span : finding->span, note->message);
        json_object_set_new(location, "id", json_integer((json_int_t)json_array_size(notes) + 1));
        json_array_append_new(notes, location);
    }
    return notes;
}

static bool inserts_only_text(const tt_fix *fix)
{
    TT_EACH (edit, fix->edits)
        if (!tt_is_utf8(edit->text))
            return false;
    return true;
}

static json_t *fixes_json(const tt_report_data *report, const tt_fix *fix)
{
    json_t *changes = json_array();
    tt_map by_file = {0};
    TT_EACH (edit, fix->edits) {
        json_t *replacements = tt_map_get(&by_file, edit->span.file);
        if (!replacements) {
            replacements = json_array();
            tt_map_set(report->arena, &by_file, edit->span.file, replacements);
            json_array_append_new(changes,
                                  json_pack("{so so}", "artifactLocation", artifact_json(report, edit->span.file),
                                            "replacements", replacements));
        }
        json_array_append_new(replacements, json_pack("{so so}", "deletedRegion", region_json(report, edit->span),
                                                      "insertedContent", plain_text(report, edit->text)));
    }
    return json_pack("[{so so s{ss}}]", "description", message_json(report, fix->title), "artifactChanges", changes,
                     "properties", "applicability", fix->safe ? "safe" : "unsafe");
}

typedef struct {
    tt_map findings, files;
} fingerprints;

static json_t *fingerprints_json(fingerprints *seen, const tt_report_data *report, const tt_finding *finding)
{
    return json_pack("{ss ss*}", "traverseTidy/v1", tt_fingerprint(&seen->findings, report, finding),
                     "primaryLocationLineHash", tt_line_hash(&seen->files, report, finding->span));
}

static json_t *result_json(fingerprints *seen, const tt_report_data *report, const tt_finding *finding)
{
    const tt_rule *rule = &tt_rules[finding->rule];
    json_t *result = json_pack("{ss si ss so s[o] so so}", "ruleId", rule->name, "ruleIndex", (int)finding->rule,
                               "level", tt_severity_name(rule->severity), "message",
                               message_json(report, tt_finding_message(report->arena, finding)), "locations",
                               location_json(report, finding->span, NULL), "codeFlows", flows_json(report, finding),
                               "partialFingerprints", fingerprints_json(seen, report, finding));
    if (finding->notes.count)
        json_object_set_new(result, "relatedLocations", notes_json(report, finding));
    if (finding->fix && inserts_only_text(finding->fix))
        json_object_set_new(result, "fixes", fixes_json(report, finding->fix));
    return result;
}

static json_t *invocation_json(const tt_report_data *report)
{
    json_t *notifications = json_array();
    TT_EACH (error, report->result->errors) {
        json_t *notification = json_pack("{ss so}", "level", "error", "message", message_json(report, error->message));
        if (error->file)
            json_object_set_new(
                notification, "locations",
                json_pack("[{s{so}}]", "physicalLocation", "artifactLocation", artifact_json(report, error->file)));
        json_array_append_new(notifications, notification);
    }
    return json_pack("{sb so}", "executionSuccessful", report->result->errors.count == 0, "toolExecutionNotifications",
                     notifications);
}

void tt_report_sarif(tt_buffer *out, const tt_report_data *report)
{
    tt_report_data checkout = tt_report_from_checkout(report);
    fingerprints seen = {0};
    json_t *results = json_array();
    TT_EACH (finding, report->result->findings)
        json_array_append_new(results, result_json(&seen, &checkout, finding));
    json_t *run = json_pack("{s{so} s[o] ss so}", "tool", "driver", driver_json(&checkout), "invocations",
                            invocation_json(&checkout), "columnKind", "utf16CodeUnits", "results", results);
    tt_json_write(out, json_pack("{ss ss s[o]}", "$schema", SCHEMA, "version", "2.1.0", "runs", run));
}
