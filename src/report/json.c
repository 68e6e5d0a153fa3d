/* The JSON report. docs/output.md describes its keys, which are a contract: add some, but change none. */
#include "common.h"
#include "traverse_tidy/os.h"
#include "traverse_tidy/unicode.h"

enum { FORMAT_VERSION = 1 };

static void set_text(json_t *object, const tt_report_data *report, const char *key, const char *text)
{
    json_object_set_new(object, key, tt_json_text(report->arena, text));
}

static void set_number(json_t *object, const char *key, size_t number)
{
    json_object_set_new(object, key, json_integer((json_int_t)number));
}

static void set_file(json_t *object, const tt_report_data *report, const char *file)
{
    set_text(object, report, "file", file ? tt_path_relative(report->arena, file, report->folder) : NULL);
}

static void set_place(json_t *object, const tt_report_data *report, tt_span span)
{
    if (!span.file)
        return;
    tt_place place = tt_place_in_bytes(report, span);
    set_text(object, report, "file", place.path);
    set_number(object, "line", place.begin.line);
    set_number(object, "column", place.begin.column);
}

static json_t *strings_json(const tt_report_data *report, const tt_strings *strings)
{
    json_t *array = json_array();
    TT_EACH (each, *strings)
        json_array_append_new(array, tt_json_text(report->arena, *each));
    return array;
}

static json_t *root_json(const tt_report_data *report, const tt_root *root)
{
    json_t *object = json_object();
    set_text(object, report, "function", root->function);
    set_text(object, report, "slot", root->slot);
    set_place(object, report, root->span);
    return object;
}

static json_t *step_json(const tt_report_data *report, const tt_step *step)
{
    json_t *object = json_object();
    set_text(object, report, "function", step->function);
    set_place(object, report, step->span);
    set_text(object, report, "message", step->message);
    return object;
}

static json_t *edit_json(const tt_report_data *report, const tt_edit *edit)
{
    json_t *object = json_object();
    set_file(object, report, edit->span.file);
    set_number(object, "offset", edit->span.begin);
    set_number(object, "length", edit->span.end - edit->span.begin);
    set_text(object, report, "text", edit->text);
    if (!tt_is_utf8(edit->text)) {
        tt_buffer hex = {.arena = report->arena};
        for (const char *byte = edit->text; *byte; byte++)
            tt_buffer_printf(&hex, "%02x", (unsigned char)*byte);
        set_text(object, report, "text_hex", hex.data);
    }
    return object;
}

static json_t *fix_json(const tt_report_data *report, const tt_fix *fix)
{
    if (!fix)
        return json_null();
    json_t *edits = json_array();
    TT_EACH (edit, fix->edits)
        json_array_append_new(edits, edit_json(report, edit));
    return json_pack("{ss so so}", "applicability", fix->safe ? "safe" : "unsafe", "title",
                     tt_json_text(report->arena, fix->title), "edits", edits);
}

static void set_steps(json_t *object, const tt_report_data *report, const tt_finding *finding)
{
    json_t *chain = json_array();
    json_object_set_new(object, "chain", chain);
    json_object_set_new(object, "registration", json_null());
    TT_EACH (step, finding->chain) {
        if (step->registration)
            json_object_set_new(object, "registration", step_json(report, step));
        else
            json_array_append_new(chain, step_json(report, step));
    }
    json_t *notes = json_array();
    TT_EACH (note, finding->notes)
        json_array_append_new(notes, step_json(report, note));
    json_object_set_new(object, "notes", notes);
}

static json_t *finding_json(const tt_report_data *report, const tt_finding *finding)
{
    const tt_rule *rule = &tt_rules[finding->rule];
    json_t *object = json_pack("{ss ss}", "rule", rule->name, "severity", tt_severity_name(rule->severity));
    set_text(object, report, "message", finding->message);
    set_text(object, report, "callee", finding->callee);
    set_text(object, report, "function", finding->function);
    set_text(object, report, "root", finding->root);
    set_place(object, report, finding->span);
    tt_position end = tt_place_in_bytes(report, finding->span).end;
    set_number(object, "end_line", end.line);
    set_number(object, "end_column", end.column);
    set_steps(object, report, finding);
    json_object_set_new(object, "builds",
                        strings_json(report, finding->builds.count ? &finding->builds : &report->result->builds));
    json_object_set_new(object, "fix", fix_json(report, finding->fix));
    return object;
}

static json_t *error_json(const tt_report_data *report, const tt_error *error)
{
    json_t *object = json_object();
    set_file(object, report, error->file);
    set_text(object, report, "message", error->message);
    tt_strings files = {0};
    TT_EACH (file, error->files)
        TT_PUSH(report->arena, files, tt_path_relative(report->arena, *file, report->folder));
    if (files.count)
        json_object_set_new(object, "files", strings_json(report, &files));
    return object;
}

static json_t *left_out_json(const tt_report_data *report)
{
    json_t *array = json_array();
    TT_EACH (entry, report->result->left_out) {
        json_t *object = json_object();
        set_file(object, report, entry->file);
        set_text(object, report, "reason", entry->message);
        json_array_append_new(array, object);
    }
    return array;
}

static json_t *member_json(const tt_report_data *report, const tt_member_summary *member)
{
    json_t *object = json_object();
    set_text(object, report, "name", member->name);
    set_place(object, report, member->span);
    set_text(object, report, "ownership", member->ownership);
    set_text(object, report, "holds", member->holds);
    json_t *evidence = member->evidence.file ? json_object() : json_null();
    set_place(evidence, report, member->evidence);
    json_object_set_new(object, "evidence", evidence);
    set_text(object, report, "visited", member->visited);
    set_text(object, report, "cleared", member->cleared);
    set_text(object, report, "released", member->released);
    return object;
}

static json_t *types_json(const tt_report_data *report)
{
    json_t *types = json_array();
    TT_EACH (type, report->result->types) {
        json_t *object = json_object();
        set_text(object, report, "name", type->name);
        set_text(object, report, "kind", type->kind);
        set_place(object, report, type->span);
        set_text(object, report, "struct", type->record);
        set_text(object, report, "base", type->base);
        set_text(object, report, "gc", type->gc);
        set_text(object, report, "subclassable", type->subclassable);
        set_text(object, report, "unchecked", type->unchecked);
        json_t *members = json_array();
        TT_EACH (member, type->members)
            json_array_append_new(members, member_json(report, member));
        json_object_set_new(object, "members", members);
        json_array_append_new(types, object);
    }
    return types;
}

static json_t *summary_json(const tt_report_data *report)
{
    const tt_result *result = report->result;
    json_t *object = json_object();
    set_number(object, "files", result->files);
    set_number(object, "suppressed", result->suppressed);
    set_number(object, "baselined", result->baselined);
    json_object_set_new(object, "builds", strings_json(report, &result->builds));
    return object;
}

void tt_report_json(tt_buffer *out, const tt_report_data *report)
{
    json_t *roots = json_array();
    TT_EACH (root, report->result->roots)
        json_array_append_new(roots, root_json(report, root));
    json_t *findings = json_array();
    TT_EACH (finding, report->result->findings)
        json_array_append_new(findings, finding_json(report, finding));
    json_t *errors = json_array();
    TT_EACH (error, report->result->errors)
        json_array_append_new(errors, error_json(report, error));
    json_t *document = json_pack("{si so so so so so}", "version", FORMAT_VERSION, "roots", roots, "findings", findings,
                                 "errors", errors, "left_out", left_out_json(report), "summary", summary_json(report));
    if (report->result->lists_types)
        json_object_set_new(document, "types", types_json(report));
    tt_json_write(out, document);
}
