/* Shows the snapshot in the editor: findings as diagnostics, and errors as quietly as each kind allows. */
#include "server.h"

#include "traverse_tidy/report.h"
#include "traverse_tidy/unicode.h"

static json_t *new_diagnostic(const tt_server *server, tt_span span, tt_lsp_level level, const char *message)
{
    return json_pack("{so si ss ss}", "range", tt_lsp_range(server, span), "severity", level, "source", "traverse-tidy",
                     "message", tt_as_utf8(server->scratch, message));
}

static void add_related(json_t *related, const tt_server *server, const tt_finding *finding, const tt_steps *steps)
{
    TT_EACH (step, *steps) {
        tt_span span = step->span.file ? step->span : finding->span;
        json_array_append_new(related, json_pack("{s{ss so} ss}", "location", "uri", tt_lsp_uri(server, span.file),
                                                 "range", tt_lsp_range(server, span), "message",
                                                 tt_as_utf8(server->scratch, step->message)));
    }
}

json_t *tt_lsp_diagnostic(const tt_server *server, const tt_finding *finding)
{
    static const tt_lsp_level levels[] = {
        [TT_NOTE] = TT_LSP_INFORMATION, [TT_WARNING] = TT_LSP_WARNING, [TT_ERROR] = TT_LSP_ERROR};
    const tt_rule *rule = &tt_rules[finding->rule];
    json_t *diagnostic =
        new_diagnostic(server, finding->span, levels[rule->severity], tt_finding_message(server->scratch, finding));
    json_object_set_new(diagnostic, "code", json_string(rule->name));
    const char *page = tt_rule_page(server->scratch, finding->rule);
    if (page)
        json_object_set_new(diagnostic, "codeDescription", json_pack("{ss}", "href", tt_lsp_uri(server, page)));
    json_t *related = json_array();
    add_related(related, server, finding, &finding->chain);
    add_related(related, server, finding, &finding->notes);
    json_object_set_new(diagnostic, "relatedInformation", related);
    return diagnostic;
}

static void add_diagnostic(json_t *by_uri, const tt_server *server, const char *file, json_t *diagnostic)
{
    const char *uri = tt_lsp_uri(server, file);
    if (!json_object_get(by_uri, uri))
        json_object_set_new(by_uri, uri, json_array());
    json_array_append_new(json_object_get(by_uri, uri), diagnostic);
}

/* Says it only if the last check did not. */
static void tell_once(json_t *told, tt_server *server, const tt_error *error, const char *method, tt_lsp_level level)
{
    tt_arena *arena = server->scratch;
    const char *message = error->file ? tt_format(arena, "%s: %s", error->file, error->message) : error->message;
    message = tt_as_utf8(arena, message);
    if (!json_object_get(server->told, message) && !json_object_get(told, message))
        tt_lsp_tell(server, method, level, message);
    json_object_set_new(told, message, json_true());
}

/* A broken set-up gets a message box. A file that does not parse is the compiler's to point out: it gets a mild
 * diagnostic if it is open, and else a line in the log. */
static void show_errors(json_t *by_uri, tt_server *server)
{
    json_t *told = json_object();
    TT_EACH (error, server->snapshot->problems)
        tell_once(told, server, error, "window/showMessage", TT_LSP_ERROR);
    TT_EACH (error, server->snapshot->unchecked) {
        const char *message = tt_format(server->scratch, "not fully checked: %s", error->message);
        if (tt_lsp_document_at(server, error->file))
            add_diagnostic(by_uri, server, error->file,
                           new_diagnostic(server, (tt_span){error->file}, TT_LSP_INFORMATION, message));
        else if (!error->files.count || tt_equal(error->file, error->files.items[0]))
            tell_once(told, server, error, "window/logMessage", TT_LSP_WARNING);
    }
    TT_EACH (remark, server->snapshot->remarks)
        tell_once(told, server, &(tt_error){.message = *remark}, "window/logMessage", TT_LSP_INFORMATION);
    json_decref(server->told);
    server->told = told;
}

/* An open document gets its diagnostics after every check, with its version and under its own URI. */
static void publish_documents(json_t *by_uri, tt_server *server)
{
    TT_EACH (document, server->documents) {
        json_t *found = json_object_get(by_uri, tt_lsp_uri(server, document->path));
        json_t *diagnostics = found ? json_incref(found) : json_array();
        tt_rpc_notify(
            &server->connection, "textDocument/publishDiagnostics",
            json_pack("{ss sI sO}", "uri", document->uri, "version", document->version, "diagnostics", diagnostics));
        json_object_set(server->published, document->uri, diagnostics);
        json_object_set_new(by_uri, document->uri, diagnostics);
    }
}

/* Any other file gets them only when they differ from what the client has. */
static void publish_changes(json_t *by_uri, tt_server *server)
{
    const char *uri = NULL;
    json_t *diagnostics = NULL;
    json_object_foreach (server->published, uri, diagnostics)
        if (json_array_size(diagnostics) && !json_object_get(by_uri, uri))
            json_object_set_new(by_uri, uri, json_array());
    json_object_foreach (by_uri, uri, diagnostics)
        if (!json_equal(diagnostics, json_object_get(server->published, uri)))
            tt_rpc_notify(&server->connection, "textDocument/publishDiagnostics",
                          json_pack("{ss sO}", "uri", uri, "diagnostics", diagnostics));
}

void tt_lsp_publish(tt_server *server)
{
    json_t *by_uri = json_object();
    TT_EACH (finding, server->snapshot->findings)
        add_diagnostic(by_uri, server, finding->span.file, tt_lsp_diagnostic(server, finding));
    show_errors(by_uri, server);
    publish_documents(by_uri, server);
    publish_changes(by_uri, server);
    json_decref(server->published);
    server->published = by_uri;
}
