/* Offers fixes as code actions. They come only from a snapshot of the current text, so a request waits for one. */
#include "server.h"

#include "traverse_tidy/fix.h"
#include "traverse_tidy/os.h"
#include "traverse_tidy/report.h"
#include "traverse_tidy/unicode.h"

#include <string.h>

#define QUICK_FIX "quickfix"
#define FIX_ALL "source.fixAll"

/* A closed file can change without the client telling us. */
static bool is_as_checked(tt_server *server, const char *path)
{
    const tt_source *checked = tt_sources_get(&server->snapshot->sources, path);
    if (checked && checked->overlay)
        return true;
    size_t size = 0;
    const char *text = tt_file_read(&size, server->scratch, path);
    return checked && text && size == checked->size && memcmp(text, checked->text, size) == 0;
}

static bool can_offer(tt_server *server, const tt_fix *fix)
{
    if (!fix)
        return false;
    TT_EACH (edit, fix->edits) {
        if (!is_as_checked(server, edit->span.file)) {
            tt_lsp_invalidate(server);
            return false;
        }
        /* A copy of text that did not arrive as it is would differ from its original. */
        if (!tt_is_utf8(edit->text) || strstr(edit->text, TT_LOST_SURROGATE) || strstr(edit->text, TT_LOST_BYTE))
            return false;
    }
    return true;
}

static json_t *versioned_change(const tt_server *server, const char *path, json_t *edits)
{
    const tt_document *document = tt_lsp_document_at(server, path);
    return json_pack("{s{ss so} sO}", "textDocument", "uri", tt_lsp_uri(server, path), "version",
                     document ? json_integer(document->version) : json_null(), "edits", edits);
}

static json_t *workspace_edit(const tt_server *server, const tt_edits *edits)
{
    json_t *by_uri = json_object();
    json_t *versioned = json_array();
    TT_EACH (edit, *edits) {
        const char *uri = tt_lsp_uri(server, edit->span.file);
        json_t *of_file = json_object_get(by_uri, uri);
        if (!of_file) {
            of_file = json_array();
            json_object_set_new(by_uri, uri, of_file);
            json_array_append_new(versioned, versioned_change(server, edit->span.file, of_file));
        }
        json_array_append_new(of_file,
                              json_pack("{so ss}", "range", tt_lsp_range(server, edit->span), "newText", edit->text));
    }
    json_t *edit = server->client.versioned_edits ? json_pack("{sO}", "documentChanges", versioned)
                                                  : json_pack("{sO}", "changes", by_uri);
    json_decref(by_uri);
    json_decref(versioned);
    return edit;
}

/* `lines` are whole lines, so that the cursor need not stand on the finding. */
static void add_quick_fixes(json_t *actions, tt_server *server, tt_span lines)
{
    TT_EACH (finding, server->snapshot->findings) {
        const tt_fix *fix = finding->fix;
        if (!tt_equal(finding->span.file, lines.file) || finding->span.begin > lines.end ||
            finding->span.end < lines.begin || !can_offer(server, fix))
            continue;
        const char *title = tt_format(server->scratch, "%s%s", fix->title, fix->safe ? "" : " (unsafe)");
        json_array_append_new(actions, json_pack("{ss ss sb s[o] so}", "title", tt_as_utf8(server->scratch, title),
                                                 "kind", QUICK_FIX, "isPreferred", fix->safe, "diagnostics",
                                                 tt_lsp_diagnostic(server, finding), "edit",
                                                 workspace_edit(server, &fix->edits)));
    }
}

static void add_fix_all(json_t *actions, tt_server *server, const char *path)
{
    tt_edits edits = {0};
    size_t count = 0;
    TT_EACH (finding, server->snapshot->findings)
        if (tt_equal(finding->span.file, path) && can_offer(server, finding->fix) && finding->fix->safe)
            count += tt_fix_merge(&edits, server->scratch, finding->fix);
    if (!count)
        return;
    const char *title = tt_format(server->scratch, "Fix all in this file (%s of traverse-tidy)",
                                  tt_counted(server->scratch, count, "finding"));
    json_array_append_new(
        actions, json_pack("{ss ss so}", "title", title, "kind", FIX_ALL, "edit", workspace_edit(server, &edits)));
}

/* Kinds form a tree: "source" asks for "source.fixAll" too. */
static bool is_wanted(const tt_server *server, json_t *params, const char *kind)
{
    json_t *only = json_object_get(json_object_get(params, "context"), "only");
    for (size_t index = 0; index < json_array_size(only); index++) {
        const char *asked = json_string_value(json_array_get(only, index));
        if (asked && (tt_equal(kind, asked) || tt_starts_with(kind, tt_format(server->scratch, "%s.", asked))))
            return true;
    }
    return json_array_size(only) == 0;
}

static tt_span whole_lines(tt_source *source, tt_span span)
{
    span.begin = tt_source_line(source, tt_source_position(source, span.begin).line).begin;
    span.end = tt_source_line(source, tt_source_position(source, span.end).line).end;
    return span;
}

static bool snapshot_is_current(const tt_server *server)
{
    return server->snapshot && !server->stale && !server->checking;
}

/* For a client without literals. A command carries its edit, and the count of changes for which that is right. */
static json_t *as_commands(const tt_server *server, json_t *actions)
{
    json_t *commands = json_array();
    for (size_t index = 0; server->client.applies_edits && index < json_array_size(actions); index++) {
        json_t *title = json_object_get(json_array_get(actions, index), "title");
        json_t *edit = json_object_get(json_array_get(actions, index), "edit");
        json_array_append_new(commands, json_pack("{sO ss s[{sO sO} I]}", "title", title, "command", TT_LSP_FIX_COMMAND,
                                                  "arguments", "label", title, "edit", edit, server->changes));
    }
    json_decref(actions);
    return commands;
}

void tt_lsp_execute_command(tt_server *server, json_t *id, json_t *params)
{
    const char *command = NULL;
    json_t *edit = NULL;
    json_int_t changes = 0;
    if (json_unpack(params, "{ss s[oI]}", "command", &command, "arguments", &edit, &changes) != 0 ||
        !tt_equal(command, TT_LSP_FIX_COMMAND) || !json_is_object(edit)) {
        tt_rpc_refuse(&server->connection, id, TT_RPC_INVALID_PARAMS, "this is no command that was offered");
    } else if (changes != server->changes) {
        tt_rpc_refuse(&server->connection, id, TT_RPC_CONTENT_MODIFIED,
                      "the project changed since the fix was offered");
    } else {
        tt_rpc_request(&server->connection, "workspace/applyEdit", json_incref(edit));
        tt_rpc_reply(&server->connection, id, json_null());
    }
}

static void answer(tt_server *server, json_t *id, json_t *params)
{
    const tt_document *document = tt_lsp_document(server, params);
    tt_span span = {0};
    if (document && !tt_lsp_span(&span, server, document->source, json_object_get(params, "range"))) {
        tt_rpc_refuse(&server->connection, id, TT_RPC_INVALID_PARAMS, "the range is malformed");
        return;
    }
    json_t *actions = json_array();
    if (document && is_wanted(server, params, QUICK_FIX))
        add_quick_fixes(actions, server, whole_lines(document->source, span));
    if (document && is_wanted(server, params, FIX_ALL))
        add_fix_all(actions, server, document->path);
    tt_rpc_reply(&server->connection, id, server->client.action_literals ? actions : as_commands(server, actions));
}

void tt_lsp_code_action(tt_server *server, json_t *id, json_t *params)
{
    if (snapshot_is_current(server) || !tt_lsp_document(server, params))
        answer(server, id, params);
    else
        json_array_append_new(server->waiting, json_pack("{sO sO}", "id", id, "params", params));
}

void tt_lsp_answer_waiting(tt_server *server)
{
    bool current = snapshot_is_current(server);
    for (size_t index = 0; index < json_array_size(server->waiting); index++) {
        json_t *request = json_array_get(server->waiting, index);
        if (current)
            answer(server, json_object_get(request, "id"), json_object_get(request, "params"));
        else
            tt_rpc_reply(&server->connection, json_object_get(request, "id"), json_array());
    }
    json_array_clear(server->waiting);
}

void tt_lsp_cancel(tt_server *server, json_t *id, json_t *params)
{
    (void)id;
    json_t *target = json_object_get(params, "id");
    for (size_t index = 0; index < json_array_size(server->waiting); index++) {
        if (json_equal(target, json_object_get(json_array_get(server->waiting, index), "id"))) {
            tt_rpc_refuse(&server->connection, target, TT_RPC_CANCELLED, "the request was cancelled");
            json_array_remove(server->waiting, index);
            return;
        }
    }
}
