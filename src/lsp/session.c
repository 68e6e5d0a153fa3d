/* The start and the end of a session: what the client can do, what it asks for, and which folders it works in. */
#include "server.h"

#include "traverse_tidy/os.h"

#include <string.h>

#define WATCHED_FILES "**/*.{c,h,cc,hh,cpp,hpp,cxx,hxx,inc,inl,def,toml,json}"
#define BUILD_SCRIPTS "**/{setup.py,setup.cfg,meson.build,CMakeLists.txt}"

static void add_workspace(tt_server *server, const char *spelling)
{
    if (!spelling || !tt_is_folder(spelling))
        return;
    tt_workspace added = {tt_path_real(server->arena, spelling), tt_strdup(server->arena, spelling)};
    TT_EACH (known, server->workspaces)
        if (tt_equal(known->path, added.path))
            return;
    TT_PUSH(server->arena, server->workspaces, added);
}

static void read_workspaces(tt_server *server, json_t *params)
{
    json_t *folders = json_object_get(params, "workspaceFolders");
    for (size_t index = 0; index < json_array_size(folders); index++) {
        const char *uri = json_string_value(json_object_get(json_array_get(folders, index), "uri"));
        add_workspace(server, tt_lsp_uri_path(server->scratch, uri));
    }
    if (!server->workspaces.count)
        add_workspace(server, tt_lsp_uri_path(server->scratch, json_string_value(json_object_get(params, "rootUri"))));
    server->client.named_workspaces = server->workspaces.count > 0;
}

static bool is_header(const char *path)
{
    const char *suffix = strrchr(tt_path_name(path), '.');
    return !suffix || suffix[1] == 'h';
}

void tt_lsp_adopt_project(tt_server *server, const char *path)
{
    /* A header that is opened later is usually a library's, reached by going to a definition. */
    if (server->client.named_workspaces || (server->workspaces.count && is_header(path)))
        return;
    tt_arena *arena = server->scratch;
    tt_options options = {.folder = tt_path_parent(arena, path)};
    const tt_project *project = tt_project_open(&(tt_errors){0}, arena, &options, &(tt_sources){.arena = arena});
    add_workspace(server, project ? project->root : options.folder);
}

/* Takes one string or an array of them. */
static bool read_strings(tt_strings *strings, tt_arena *arena, json_t *value)
{
    size_t count = json_is_array(value) ? json_array_size(value) : 1;
    for (size_t index = 0; index < count; index++) {
        const char *text = json_string_value(json_is_array(value) ? json_array_get(value, index) : value);
        if (!text)
            return false;
        TT_PUSH(arena, *strings, tt_strdup(arena, text));
    }
    return true;
}

static void read_options(tt_server *server, json_t *options)
{
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach (options, key, value) {
        bool is_python = tt_equal(key, "python");
        const char *problem = NULL;
        if (!is_python && !tt_equal(key, "flags"))
            problem = "is unknown; there are 'python' and 'flags'";
        else if (!json_is_null(value) &&
                 !read_strings(is_python ? &server->options.pythons : &server->options.flags, server->arena, value))
            problem = "must be a string or an array of strings";
        if (problem)
            tt_lsp_tell(server, "window/showMessage", TT_LSP_WARNING,
                        tt_format(server->scratch, "the initialization option '%s' %s", key, problem));
    }
}

static void read_capabilities(tt_server *server, json_t *capabilities)
{
    json_t *encodings = json_object_get(json_object_get(capabilities, "general"), "positionEncodings");
    for (size_t index = 0; index < json_array_size(encodings); index++)
        server->client.utf8 |= tt_equal(json_string_value(json_array_get(encodings, index)), "utf-8");
    json_t *workspace = json_object_get(capabilities, "workspace");
    json_t *actions = json_object_get(json_object_get(capabilities, "textDocument"), "codeAction");
    server->client.action_literals = json_is_object(json_object_get(actions, "codeActionLiteralSupport"));
    server->client.applies_edits = json_is_true(json_object_get(workspace, "applyEdit"));
    server->client.versioned_edits =
        json_is_true(json_object_get(json_object_get(workspace, "workspaceEdit"), "documentChanges"));
    server->client.shows_progress =
        json_is_true(json_object_get(json_object_get(capabilities, "window"), "workDoneProgress"));
    server->client.watches_files =
        json_is_true(json_object_get(json_object_get(workspace, "didChangeWatchedFiles"), "dynamicRegistration"));
}

void tt_lsp_initialize(tt_server *server, json_t *id, json_t *params)
{
    /* With the whole text in each change, a message that was lost does no lasting harm. */
    enum { SYNC_FULL = 1 };
    read_capabilities(server, json_object_get(params, "capabilities"));
    read_workspaces(server, params);
    /* The protocol allows options here only for a client that takes literals. */
    json_t *actions = server->client.action_literals
                          ? json_pack("{s[ss]}", "codeActionKinds", "quickfix", "source.fixAll")
                          : json_boolean(server->client.applies_edits);
    json_t *capabilities = json_pack("{ss s{sb si sb} so}", "positionEncoding",
                                     server->client.utf8 ? "utf-8" : "utf-16", "textDocumentSync", "openClose", true,
                                     "change", SYNC_FULL, "save", true, "codeActionProvider", actions);
    if (json_is_true(actions))
        json_object_set_new(capabilities, "executeCommandProvider",
                            json_pack("{s[s]}", "commands", TT_LSP_FIX_COMMAND));
    tt_rpc_reply(&server->connection, id,
                 json_pack("{so s{ss ss}}", "capabilities", capabilities, "serverInfo", "name", "traverse-tidy",
                           "version", TT_VERSION));
    read_options(server, json_object_get(params, "initializationOptions"));
    server->phase = TT_LSP_SERVING;
}

void tt_lsp_initialized(tt_server *server, json_t *id, json_t *params)
{
    (void)id;
    (void)params;
    if (server->client.watches_files)
        tt_rpc_request(&server->connection, "client/registerCapability",
                       json_pack("{s[{ss ss s{s[{ss} {ss}]}}]}", "registrations", "id", "watch", "method",
                                 "workspace/didChangeWatchedFiles", "registerOptions", "watchers", "globPattern",
                                 WATCHED_FILES, "globPattern", BUILD_SCRIPTS));
}

void tt_lsp_shutdown(tt_server *server, json_t *id, json_t *params)
{
    (void)params;
    tt_lsp_invalidate(server);
    tt_lsp_answer_waiting(server);
    server->phase = TT_LSP_SHUT_DOWN;
    tt_rpc_reply(&server->connection, id, json_null());
}

void tt_lsp_exit(tt_server *server, json_t *id, json_t *params)
{
    (void)id;
    (void)params;
    server->exiting = true;
}
