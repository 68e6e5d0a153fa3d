/* Keeps the text of the files that are open in the editor. */
#include "server.h"

#include "traverse_tidy/os.h"

static json_t *member(json_t *params, const char *key)
{
    return json_object_get(json_object_get(params, "textDocument"), key);
}

tt_document *tt_lsp_document(tt_server *server, json_t *params)
{
    const char *uri = json_string_value(member(params, "uri"));
    TT_EACH (document, server->documents)
        if (tt_equal(document->uri, uri))
            return document;
    return NULL;
}

const tt_document *tt_lsp_document_at(const tt_server *server, const char *path)
{
    TT_EACH (document, server->documents)
        if (tt_equal(document->path, path))
            return document;
    return NULL;
}

static void set_text(tt_document *document, const char *text, size_t size)
{
    tt_arena *arena = tt_arena_new();
    tt_sources sources = {.arena = arena};
    tt_sources_overlay(&sources, document->path, text, size);
    tt_document changed = {.arena = arena,
                           .uri = tt_strdup(arena, document->uri),
                           .path = tt_strdup(arena, document->path),
                           .version = document->version,
                           .source = tt_sources_get(&sources, document->path)};
    tt_arena_free(document->arena);
    *document = changed;
}

/* Requests that wait were made for the text as it was. */
static void text_changed(tt_server *server)
{
    tt_lsp_invalidate(server);
    tt_lsp_answer_waiting(server);
}

void tt_lsp_did_open(tt_server *server, json_t *id, json_t *params)
{
    (void)id;
    const char *uri = json_string_value(member(params, "uri"));
    const char *path = tt_lsp_uri_path(server->scratch, uri);
    json_t *text = member(params, "text");
    if (!path || !json_is_string(text))
        return;
    tt_document *document = tt_lsp_document(server, params);
    if (!document) {
        TT_PUSH(server->arena, server->documents,
                (tt_document){.uri = uri, .path = tt_path_real(server->scratch, path)});
        document = &server->documents.items[server->documents.count - 1];
    }
    document->version = json_integer_value(member(params, "version"));
    set_text(document, json_string_value(text), json_string_length(text));
    tt_lsp_adopt_project(server, document->path);
    tt_lsp_invalidate(server);
}

static void apply_change(tt_server *server, tt_document *document, json_t *change)
{
    const tt_source *old = document->source;
    json_t *text = json_object_get(change, "text");
    json_t *range = json_object_get(change, "range");
    tt_span span = {.end = (uint32_t)old->size};
    if (!json_is_string(text) || (json_is_object(range) && !tt_lsp_span(&span, server, document->source, range)))
        return;
    tt_buffer changed = {.arena = server->scratch};
    tt_buffer_add(&changed, old->text, span.begin);
    tt_buffer_add(&changed, json_string_value(text), json_string_length(text));
    tt_buffer_add(&changed, old->text + span.end, old->size - span.end);
    set_text(document, changed.data, changed.size);
}

void tt_lsp_did_change(tt_server *server, json_t *id, json_t *params)
{
    (void)id;
    tt_document *document = tt_lsp_document(server, params);
    if (!document)
        return;
    json_t *changes = json_object_get(params, "contentChanges");
    for (size_t index = 0; index < json_array_size(changes); index++)
        apply_change(server, document, json_array_get(changes, index));
    document->version = json_integer_value(member(params, "version"));
    text_changed(server);
}

void tt_lsp_did_close(tt_server *server, json_t *id, json_t *params)
{
    (void)id;
    tt_document *document = tt_lsp_document(server, params);
    if (!document)
        return;
    tt_arena_free(document->arena);
    *document = server->documents.items[--server->documents.count];
    text_changed(server);
}
