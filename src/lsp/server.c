/* The language server's loop: hands each message to its handler, and checks when the client pauses. */
#include "server.h"

#include "traverse_tidy/lsp.h"
#include "traverse_tidy/os.h"
#include "traverse_tidy/unicode.h"

/* Longer than the gap between two keys of someone who is typing. */
enum { PAUSE_MS = 200 };

void tt_lsp_invalidate(tt_server *server)
{
    server->stale = true;
    server->changes++;
    server->check_at = tt_milliseconds() + PAUSE_MS;
}

void tt_lsp_tell(tt_server *server, const char *method, tt_lsp_level level, const char *message)
{
    const char *text = tt_format(server->scratch, "traverse-tidy: %s", tt_as_utf8(server->scratch, message));
    tt_rpc_notify(&server->connection, method, json_pack("{si ss}", "type", level, "message", text));
}

static void on_disk_change(tt_server *server, json_t *id, json_t *params)
{
    (void)id;
    (void)params;
    tt_lsp_invalidate(server);
}

/* NULL for a method that is unknown, or that is not of the kind in which it came. */
static tt_lsp_handler *handler_for(const char *method, bool request)
{
    static const struct {
        const char *method;
        tt_lsp_handler *handler;
        bool request;
    } handlers[] = {
        {"initialize", tt_lsp_initialize, true},
        {"shutdown", tt_lsp_shutdown, true},
        {"textDocument/codeAction", tt_lsp_code_action, true},
        {"workspace/executeCommand", tt_lsp_execute_command, true},
        {"initialized", tt_lsp_initialized, false},
        {"exit", tt_lsp_exit, false},
        {"$/cancelRequest", tt_lsp_cancel, false},
        {"textDocument/didOpen", tt_lsp_did_open, false},
        {"textDocument/didChange", tt_lsp_did_change, false},
        {"textDocument/didClose", tt_lsp_did_close, false},
        {"textDocument/didSave", on_disk_change, false},
        {"workspace/didChangeWatchedFiles", on_disk_change, false},
    };
    for (size_t index = 0; index < TT_COUNT(handlers); index++)
        if (tt_equal(handlers[index].method, method) && handlers[index].request == request)
            return handlers[index].handler;
    return NULL;
}

static void handle_request(tt_server *server, const char *method, json_t *id, json_t *params)
{
    tt_connection *connection = &server->connection;
    tt_lsp_handler *handler = handler_for(method, true);
    bool starts = handler == tt_lsp_initialize;
    if (server->phase == TT_LSP_STARTING && !starts)
        tt_rpc_refuse(connection, id, TT_RPC_NOT_INITIALIZED, "'initialize' must come first");
    else if (server->phase == TT_LSP_SHUT_DOWN)
        tt_rpc_refuse(connection, id, TT_RPC_INVALID_REQUEST, "the server was shut down");
    else if (server->phase == TT_LSP_SERVING && starts)
        tt_rpc_refuse(connection, id, TT_RPC_INVALID_REQUEST, "the server is already initialized");
    else if (!handler)
        tt_rpc_refuse(connection, id, TT_RPC_METHOD_NOT_FOUND, tt_format(server->scratch, "no method '%s'", method));
    else
        handler(server, id, params);
}

static void handle_message(tt_server *server, json_t *message)
{
    const char *method = json_string_value(json_object_get(message, "method"));
    json_t *id = json_object_get(message, "id");
    json_t *params = json_object_get(message, "params");
    if (!method) {
        bool is_answer = json_object_get(message, "result") || json_object_get(message, "error");
        if (!is_answer)
            tt_rpc_refuse(&server->connection, id, TT_RPC_INVALID_REQUEST, "the message has no method");
    } else if (id && !json_is_null(id)) {
        handle_request(server, method, id, params);
    } else {
        tt_lsp_handler *handler = handler_for(method, false);
        if (handler && (server->phase == TT_LSP_SERVING || handler == tt_lsp_exit))
            handler(server, NULL, params);
    }
}

static void clear_scratch(tt_server *server)
{
    tt_arena_free(server->scratch);
    server->scratch = tt_arena_new();
}

void tt_lsp_handle_input(tt_server *server, int timeout_ms)
{
    for (; !server->exiting && tt_connection_read(&server->connection, timeout_ms); timeout_ms = 0) {
        while (!server->exiting) {
            json_t *message = tt_connection_next(&server->connection);
            if (!message)
                break;
            handle_message(server, message);
            json_decref(message);
            clear_scratch(server);
        }
    }
    server->exiting |= server->connection.closed;
}

/* Negative when no check is wanted. The first one waits for a document, since most clients open one at once. */
static int milliseconds_to_check(const tt_server *server)
{
    if (!server->stale || server->phase != TT_LSP_SERVING || !(server->documents.count || server->snapshot))
        return -1;
    int64_t left = server->check_at - tt_milliseconds();
    return left > 0 && !json_array_size(server->waiting) ? (int)left : 0;
}

static void serve(tt_server *server)
{
    while (!server->exiting) {
        int wait = milliseconds_to_check(server);
        if (wait != 0) {
            tt_lsp_handle_input(server, wait);
        } else if (tt_lsp_check(server)) {
            tt_lsp_publish(server);
            tt_lsp_answer_waiting(server);
            clear_scratch(server);
        }
    }
}

bool tt_lsp_serve(const tt_options *options)
{
    tt_server server = {.arena = tt_arena_new(),
                        .scratch = tt_arena_new(),
                        .options = *options,
                        .published = json_object(),
                        .told = json_object(),
                        .waiting = json_array()};
    if (tt_connection_open(&server.connection, server.arena)) {
        serve(&server);
        tt_connection_close(&server.connection);
    }
    TT_EACH (document, server.documents)
        tt_arena_free(document->arena);
    tt_snapshot_free(server.snapshot);
    json_decref(server.published);
    json_decref(server.told);
    json_decref(server.waiting);
    tt_arena_free(server.scratch);
    tt_arena_free(server.arena);
    return server.phase == TT_LSP_SHUT_DOWN;
}
