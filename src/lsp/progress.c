/* Shows the progress of a long check, in clients that can. */
#include "server.h"

#include "traverse_tidy/os.h"

enum { FIRST_REPORT_MS = 2000, REPORT_MS = 500 };

static void send_progress(tt_server *server, json_t *value)
{
    tt_rpc_notify(&server->connection, "$/progress",
                  json_pack("{si so}", "token", server->progress.token, "value", value));
}

void tt_lsp_start_progress(tt_server *server)
{
    server->progress.next_report = tt_milliseconds() + FIRST_REPORT_MS;
}

void tt_lsp_note_progress(void *context, size_t done, size_t total, const char *file)
{
    (void)file;
    tt_server *server = context;
    server->progress.done = done;
    server->progress.total = total;
    tt_lsp_show_progress(server);
}

void tt_lsp_show_progress(tt_server *server)
{
    if (!server->client.shows_progress || tt_milliseconds() < server->progress.next_report)
        return;
    if (!server->progress.begun) {
        tt_rpc_request(&server->connection, "window/workDoneProgress/create",
                       json_pack("{si}", "token", ++server->progress.token));
        send_progress(server, json_pack("{ss ss}", "kind", "begin", "title", "traverse-tidy"));
    }
    json_t *counts = json_sprintf("%zu/%zu", server->progress.done, server->progress.total);
    send_progress(server, json_pack("{ss so}", "kind", "report", "message", counts));
    server->progress.begun = true;
    server->progress.next_report = tt_milliseconds() + REPORT_MS;
}

void tt_lsp_end_progress(tt_server *server)
{
    if (server->progress.begun)
        send_progress(server, json_pack("{ss}", "kind", "end"));
    server->progress.begun = false;
}
