/* The messages between the command and its workers. */
#include "protocol.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>

static void code_files(tt_codec *codec, tt_unit_files *files)
{
    TT_CODE_VEC(codec, *files);
    TT_EACH (file, *files) {
        tt_codec_string(codec, &file->path);
        TT_CODE(codec, file->hash, UINT64_MAX);
    }
}

void tt_code_request(tt_codec *codec, tt_request *request)
{
    tt_codec_string(codec, &request->folder);
    tt_codec_strings(codec, &request->arguments);
    tt_codec_strings(codec, &request->ownership.owned);
    tt_codec_strings(codec, &request->ownership.libraries);
    tt_codec_strings(codec, &request->roots);
    tt_codec_strings(codec, &request->allow);
    TT_CODE(codec, request->types, 1);
    TT_CODE_VEC(codec, request->overlays);
    TT_EACH (overlay, request->overlays) {
        tt_codec_string(codec, &overlay->path);
        tt_codec_bytes(codec, &overlay->text, &overlay->size);
    }
    tt_codec_needs(codec, &request->needs);
    TT_CODE(codec, request->lazy, 1);
    TT_CODE(codec, request->whole_main_file, 1);
    TT_CODE(codec, request->tolerant, 1);
    TT_CODE(codec, request->everything, 1);
    tt_codec_optional(codec, &request->preamble.path);
    TT_CODE(codec, request->preamble.skipped, UINT32_MAX);
    TT_CODE(codec, request->preamble.to_make, 1);
    TT_CODE(codec, request->preamble.speculative, 1);
    tt_codec_bytes(codec, &request->preamble.survey.data, &request->preamble.survey.size);
    tt_codec_optional(codec, &request->directives);
    code_files(codec, &request->preamble_files);
    tt_codec_bytes(codec, &request->preamble_dependencies.data, &request->preamble_dependencies.size);
    tt_codec_strings(codec, &request->absent);
    TT_CODE(codec, request->resumes, 1);
}

tt_buffer tt_request_key(tt_arena *arena, const tt_request *request)
{
    tt_request lasting = *request;
    lasting.needs.count = lasting.overlays.count = lasting.preamble_files.count = lasting.absent.count = 0;
    lasting.preamble = (tt_parse_preamble){0};
    lasting.preamble_dependencies.size = 0;
    lasting.whole_main_file = lasting.resumes = false;
    tt_buffer key = {.arena = arena};
    tt_codec writer = tt_codec_writer(&key);
    tt_code_request(&writer, &lasting);
    return key;
}

void tt_code_dependencies(tt_codec *codec, tt_dependencies *dependencies)
{
    TT_CODE_VEC(codec, *dependencies);
    TT_EACH (dependency, *dependencies) {
        tt_codec_string(codec, &dependency->path);
        TT_CODE(codec, dependency->kind, TT_DEPENDS_ON_CONTENT);
        TT_CODE(codec, dependency->hash, UINT64_MAX);
    }
}

void tt_code_response(tt_codec *codec, tt_response *response)
{
    tt_parse_outcome *outcome = &response->outcome;
    tt_codec_optional(codec, &outcome->error);
    TT_CODE_VEC(codec, outcome->errors);
    TT_EACH (error, outcome->errors) {
        tt_codec_string(codec, &error->message);
        tt_codec_optional(codec, &error->file);
        TT_CODE(codec, error->position.line, UINT32_MAX);
        TT_CODE(codec, error->position.column, UINT32_MAX);
        tt_codec_optional(codec, &error->missing_header);
        tt_codec_optional(codec, &error->name);
    }
    tt_codec_bytes(codec, &outcome->survey.data, &outcome->survey.size);
    TT_CODE(codec, outcome->misfit, 1);
    tt_codec_bytes(codec, &response->dependencies.data, &response->dependencies.size);
    tt_codec_bytes(codec, &response->shared_dependencies.data, &response->shared_dependencies.size);
    tt_codec_bytes(codec, &response->unit.data, &response->unit.size);
    code_files(codec, &response->files);
    TT_CODE(codec, response->is_held, 1);
}

/* There are many, so they are copied as they lie in memory. */
static void code_names(tt_codec *codec, tt_mentioned_names *names)
{
    tt_bytes bytes = {.data = (const char *)names->items, .size = names->count * sizeof *names->items};
    tt_codec_bytes(codec, &bytes.data, &bytes.size);
    if (codec->out)
        return;
    names->items = memcpy(tt_alloc(codec->arena, bytes.size), bytes.data, bytes.size);
    names->count = bytes.size / sizeof *names->items;
}

void tt_code_outline(tt_codec *codec, tt_outline *outline)
{
    TT_CODE(codec, outline->hash, UINT64_MAX);
    TT_CODE_VEC(codec, outline->includes);
    TT_EACH (include, outline->includes) {
        tt_codec_string(codec, &include->header.name);
        TT_CODE(codec, include->header.quoted, 1);
        TT_CODE(codec, include->conditional, 1);
    }
    tt_codec_strings(codec, &outline->computed_includes);
    TT_CODE(codec, outline->has_long_list, 1);
    TT_CODE(codec, outline->includes_fragment, 1);
    TT_CODE(codec, outline->doubtful, 1);
    code_names(codec, &outline->names);
    TT_CODE_VEC(codec, outline->macros);
    TT_EACH (macro, outline->macros) {
        tt_codec_string(codec, &macro->name);
        code_names(codec, &macro->names);
        TT_CODE_VEC(codec, macro->pastes);
        TT_EACH (paste, macro->pastes) {
            tt_codec_string(codec, &paste->glob);
            TT_CODE(codec, paste->roles, TT_ROLE_ANY);
        }
        tt_codec_optional(codec, &macro->header.name);
        TT_CODE(codec, macro->header.quoted, 1);
        TT_CODE(codec, macro->defines, 1);
        TT_CODE(codec, macro->lists, 1);
    }
}

static bool send_all(int socket, const char *bytes, size_t size)
{
    while (size) {
        ssize_t sent = send(socket, bytes, size, MSG_NOSIGNAL);
        if (sent < 0 && errno == EINTR)
            continue;
        if (sent < 0)
            return false;
        bytes += sent;
        size -= (size_t)sent;
    }
    return true;
}

static bool receive_all(char *bytes, size_t size, int socket)
{
    while (size) {
        ssize_t got = recv(socket, bytes, size, 0);
        if (got < 0 && errno == EINTR)
            continue;
        if (got <= 0)
            return false;
        bytes += got;
        size -= (size_t)got;
    }
    return true;
}

bool tt_message_send(int socket, const tt_buffer *content)
{
    uint32_t size = (uint32_t)content->size;
    return send_all(socket, (const char *)&size, sizeof size) && send_all(socket, content->data, size);
}

bool tt_message_receive(tt_buffer *content, int socket)
{
    uint32_t size = 0;
    if (!receive_all((char *)&size, sizeof size, socket))
        return false;
    content->data = tt_alloc(content->arena, (size_t)size + 1);
    content->size = size;
    content->capacity = (size_t)size + 1;
    return receive_all(content->data, size, socket);
}
