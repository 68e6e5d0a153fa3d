/* Converts between our places, real paths and byte offsets, and the client's URIs and positions. */
#include "server.h"

#include "traverse_tidy/os.h"
#include "traverse_tidy/report.h"
#include "traverse_tidy/unicode.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { HEXADECIMAL = 16 };

static const char *after_prefix(const char *text, const char *prefix)
{
    return tt_starts_with(text, prefix) ? text + strlen(prefix) : text;
}

const char *tt_lsp_uri_path(tt_arena *arena, const char *uri)
{
    if (!uri || !tt_starts_with(uri, "file:"))
        return NULL;
    const char *at = after_prefix(uri, "file:");
    if (tt_starts_with(at, "//"))
        at = after_prefix(at + strlen("//"), "localhost");
    tt_buffer path = {.arena = arena};
    for (; *at; at++) {
        char byte = *at;
        if (byte == '%' && isxdigit((unsigned char)at[1]) && isxdigit((unsigned char)at[2])) {
            byte = (char)strtol((const char[]){at[1], at[2], '\0'}, NULL, HEXADECIMAL);
            at += 2;
        }
        tt_buffer_add(&path, &byte, 1);
    }
    return path.size && path.data[0] == '/' ? path.data : NULL;
}

const char *tt_lsp_uri(const tt_server *server, const char *path)
{
    tt_arena *arena = server->scratch;
    const tt_document *document = tt_lsp_document_at(server, path);
    if (document)
        return document->uri;
    TT_EACH (workspace, server->workspaces) {
        if (tt_path_within(path, workspace->path)) {
            path = tt_path_join(arena, workspace->spelling, tt_path_relative(arena, path, workspace->path));
            break;
        }
    }
    return tt_format(arena, "file://%s", tt_percent_encoded(arena, path));
}

/* An editor hides the BOM of a file that it loads, but one in a buffer's text is a character like any other. */
static tt_span line_of(tt_source *source, uint32_t line)
{
    tt_span span = tt_source_line(source, line);
    if (line == 1 && source->overlay)
        span.begin = 0;
    return span;
}

static uint32_t length_in_columns(const tt_server *server, const char *text, uint32_t size)
{
    return server->client.utf8 ? size : tt_utf16_length(text, size);
}

static json_t *position_json(const tt_server *server, tt_source *source, uint32_t offset)
{
    if (!source || offset > source->size)
        return json_pack("{si si}", "line", 0, "character", 0);
    uint32_t line = tt_source_position(source, offset).line;
    uint32_t start = line_of(source, line).begin;
    uint32_t column = offset > start ? length_in_columns(server, source->text + start, offset - start) : 0;
    return json_pack("{si si}", "line", (int)line - 1, "character", (int)column);
}

json_t *tt_lsp_range(const tt_server *server, tt_span span)
{
    tt_source *source = tt_sources_get(&server->snapshot->sources, span.file);
    return json_pack("{so so}", "start", position_json(server, source, span.begin), "end",
                     position_json(server, source, span.end > span.begin ? span.end : span.begin));
}

/* A position past the end of its line, or of the text, means that end. */
static bool read_position(uint32_t *offset, const tt_server *server, tt_source *source, json_t *position)
{
    json_int_t line = 0;
    json_int_t column = 0;
    if (json_unpack(position, "{sI sI}", "line", &line, "character", &column) != 0 || line < 0 || column < 0)
        return false;
    tt_span text = line_of(source, line < INT32_MAX ? (uint32_t)line + 1 : INT32_MAX);
    for (*offset = text.begin; *offset < text.end && column > 0;) {
        unsigned size = tt_character_at(source->text + *offset, text.end - *offset).size;
        column -= length_in_columns(server, source->text + *offset, size);
        *offset += size;
    }
    return true;
}

bool tt_lsp_span(tt_span *span, const tt_server *server, tt_source *source, json_t *range)
{
    span->file = source->path;
    return read_position(&span->begin, server, source, json_object_get(range, "start")) &&
           read_position(&span->end, server, source, json_object_get(range, "end")) && span->begin <= span->end;
}
