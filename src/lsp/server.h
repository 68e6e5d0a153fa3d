/* The language server's state, and what its parts offer each other.
 *
 * There is one thread. A check runs when the client has been quiet for a moment; while it runs, its observer goes on
 * handling messages, and a change among them cancels it. */
#ifndef TRAVERSE_TIDY_LSP_SERVER_H
#define TRAVERSE_TIDY_LSP_SERVER_H

#include "connection.h"
#include "traverse_tidy/run.h"

/* A file that is open in the editor. */
typedef struct {
    tt_arena *arena; /* Holds the members below, and is replaced with each change. */
    const char *uri; /* As the client spells it. */
    const char *path;
    json_int_t version;
    tt_source *source;
} tt_document;

/* A folder that is checked as the command would check it from there. */
typedef struct {
    const char *path;
    const char *spelling; /* The client's path for it, which may lead through symlinks. */
} tt_workspace;

/* The outcome of one check, with the text that it saw. */
typedef struct {
    tt_arena *arena;
    tt_sources sources;
    tt_findings findings;
    tt_errors unchecked; /* Source files that could not be checked. */
    tt_errors problems;  /* What the user must mend in the set-up. */
    tt_strings remarks;
} tt_snapshot;

typedef enum { TT_LSP_STARTING, TT_LSP_SERVING, TT_LSP_SHUT_DOWN } tt_lsp_phase;

typedef struct {
    tt_arena *arena;   /* Lives as long as the server. */
    tt_arena *scratch; /* Lives for one message. */
    tt_connection connection;
    tt_options options;
    tt_lsp_phase phase;
    bool exiting;

    struct {
        bool utf8;            /* Columns count bytes, not UTF-16 code units. */
        bool versioned_edits; /* It takes `documentChanges`. */
        bool action_literals; /* Otherwise a fix is a command, which needs the next. */
        bool applies_edits;
        bool watches_files;
        bool shows_progress;
        bool named_workspaces; /* Otherwise they follow from the files that it opens. */
    } client;
    TT_VEC(tt_workspace) workspaces;
    TT_VEC(tt_document) documents;

    bool stale;         /* Something changed since the last check began. */
    json_int_t changes; /* How often that was so. */
    int64_t check_at;
    bool checking;
    struct {
        int token;
        bool begun;
        size_t done, total;
        int64_t next_report;
    } progress;
    tt_snapshot *snapshot; /* NULL before the first check. */
    json_t *published;     /* The diagnostics that the client has, by URI. */
    json_t *told;          /* The messages about errors that still stand, as a set. */
    json_t *waiting;       /* Requests for code actions that wait for the check. */
} tt_server;

/* Handles one message. `id` is NULL in a notification; both are borrowed. */
typedef void tt_lsp_handler(tt_server *server, json_t *id, json_t *params);

/* server.c */

/* Handles all that the client has sent so far, waiting up to `timeout_ms` for the first of it. */
void tt_lsp_handle_input(tt_server *server, int timeout_ms);
/* Asks for a new check, and gives up the one that is running. */
void tt_lsp_invalidate(tt_server *server);
typedef enum { TT_LSP_ERROR = 1, TT_LSP_WARNING, TT_LSP_INFORMATION } tt_lsp_level;
/* `method` is "window/showMessage" or "window/logMessage". */
void tt_lsp_tell(tt_server *server, const char *method, tt_lsp_level level, const char *message);

/* session.c */

tt_lsp_handler tt_lsp_initialize, tt_lsp_initialized, tt_lsp_shutdown, tt_lsp_exit;
/* Where the client named no workspace, makes the project of a file that it opened one. */
void tt_lsp_adopt_project(tt_server *server, const char *path);

/* documents.c */

tt_lsp_handler tt_lsp_did_open, tt_lsp_did_change, tt_lsp_did_close;
/* The document that a message's `textDocument` names, or NULL. */
tt_document *tt_lsp_document(tt_server *server, json_t *params);
/* The first document with this real path, or NULL. */
const tt_document *tt_lsp_document_at(const tt_server *server, const char *path);

/* places.c */

/* The path that a `file:` URI spells, or NULL. */
const char *tt_lsp_uri_path(tt_arena *arena, const char *uri);
/* The URI by which the client knows a real path. */
const char *tt_lsp_uri(const tt_server *server, const char *path);
/* The range of a span of the snapshot. */
json_t *tt_lsp_range(const tt_server *server, tt_span span);
/* The bytes that a range covers. False when it is malformed. */
bool tt_lsp_span(tt_span *span, const tt_server *server, tt_source *source, json_t *range);

/* check.c */

/* Checks every workspace, and replaces the snapshot. False when a change cancelled it. */
bool tt_lsp_check(tt_server *server);
void tt_snapshot_free(tt_snapshot *snapshot);

/* progress.c */

void tt_lsp_start_progress(tt_server *server);
/* The observer's `progress`; the context is the server. */
void tt_lsp_show_progress(tt_server *server);
void tt_lsp_note_progress(void *context, size_t done, size_t total, const char *file);
void tt_lsp_end_progress(tt_server *server);

/* diagnostics.c */

json_t *tt_lsp_diagnostic(const tt_server *server, const tt_finding *finding);
/* Brings the client up to date with the snapshot. */
void tt_lsp_publish(tt_server *server);

/* actions.c */

#define TT_LSP_FIX_COMMAND "traverse-tidy.applyFix"
tt_lsp_handler tt_lsp_code_action, tt_lsp_execute_command, tt_lsp_cancel;
/* Answers the requests that wait: from the snapshot when it is current, and else with no action. */
void tt_lsp_answer_waiting(tt_server *server);

#endif
