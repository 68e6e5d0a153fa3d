/* Frames messages with Content-Length headers. After anything malformed, reading goes on at the next header. */
#include "connection.h"

#include "traverse_tidy/unicode.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

enum { CHUNK = 64 * 1024, LARGEST_MESSAGE = 256 * 1024 * 1024, DECIMAL = 10, ESCAPE_LENGTH = 6 };

static const char LENGTH_HEADER[] = "Content-Length:";

bool tt_connection_open(tt_connection *connection, tt_arena *arena)
{
    int input = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    int output = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    if (input < 0 || output < 0)
        return false;
    *connection = (tt_connection){.input = input, .output = fdopen(output, "w"), .received = {.arena = arena}};
    return connection->output && freopen("/dev/null", "r", stdin) && freopen("/dev/null", "w", stdout);
}

void tt_connection_close(tt_connection *connection)
{
    close(connection->input);
    (void)fclose(connection->output);
}

bool tt_connection_read(tt_connection *connection, int timeout_ms)
{
    if (connection->closed || poll(&(struct pollfd){.fd = connection->input, .events = POLLIN}, 1, timeout_ms) <= 0)
        return false;
    char chunk[CHUNK];
    ssize_t size = read(connection->input, chunk, sizeof chunk);
    if (size <= 0) {
        connection->closed = size == 0 || (errno != EINTR && errno != EAGAIN);
        return false;
    }
    tt_buffer *received = &connection->received;
    if (connection->taken) {
        received->size -= connection->taken;
        memmove(received->data, received->data + connection->taken, received->size);
        connection->taken = 0;
    }
    tt_buffer_add(received, chunk, (size_t)size);
    return true;
}

/* Where the body starts, or NULL while the headers are incomplete. `length` is 0 when they give none. The header
 * is looked for anywhere, since the tail of a message with a wrong length stands before it. */
static const char *read_headers(unsigned long *length, const char *at, const char *end)
{
    *length = 0;
    for (; at < end; at++) {
        if (strncasecmp(at, LENGTH_HEADER, strlen(LENGTH_HEADER)) == 0)
            *length = strtoul(at + strlen(LENGTH_HEADER), NULL, DECIMAL);
        if (tt_starts_with(at, "\n\r\n") || tt_starts_with(at, "\n\n"))
            return strchr(at + 1, '\n') + 1;
    }
    return NULL;
}

/* 1 for the escape of a high surrogate, 2 for that of a low one, and 0 for anything else. */
static int surrogate_half(const char *at, const char *end)
{
    if (end - at < ESCAPE_LENGTH || strncasecmp(at, "\\ud", 3) != 0 || at[1] != 'u')
        return 0;
    if (strchr("89abAB", at[3]))
        return 1;
    return strchr("cdefCDEF", at[3]) ? 2 : 0;
}

/* An editor's buffer can hold what Unicode forbids, and Jansson then refuses the whole message. Each stand-in is as
 * long as what it replaces, in bytes and in UTF-16, so that positions stay right. */
static void mend_text(char *at, const char *end)
{
    enum { SURROGATE_LEAD = 0xED, SURROGATE_SIZE = 3, TOP_BITS = 0xC0, CONTINUATION = 0x80 };
    while (at < end) {
        tt_character character = tt_character_at(at, (size_t)(end - at));
        size_t size = *at == '\\' ? 2 : character.size;
        if (surrogate_half(at, end) == 1 && surrogate_half(at + ESCAPE_LENGTH, end) == 2) {
            size = (size_t)2 * ESCAPE_LENGTH;
        } else if (surrogate_half(at, end)) {
            memcpy(at, (const char[]){'\\', 'u', 'F', 'F', 'F', 'D'}, ESCAPE_LENGTH);
        } else if (!character.valid && character.code == SURROGATE_LEAD && end - at >= SURROGATE_SIZE &&
                   (at[1] & TOP_BITS) == CONTINUATION && (at[2] & TOP_BITS) == CONTINUATION) {
            size = SURROGATE_SIZE;
            memcpy(at, TT_LOST_SURROGATE, size);
        } else if (!character.valid) {
            *at = *TT_LOST_BYTE;
        }
        at += size;
    }
}

json_t *tt_connection_next(tt_connection *connection)
{
    const char *start = tt_buffer_text(&connection->received);
    const char *end = start + connection->received.size;
    for (;;) {
        unsigned long length = 0;
        const char *body = read_headers(&length, start + connection->taken, end);
        if (length > LARGEST_MESSAGE)
            length = 0;
        if (!body || length > (size_t)(end - body))
            return NULL;
        connection->taken = (size_t)(body - start) + length;
        mend_text(connection->received.data + (body - start), body + length);
        json_t *message = json_loadb(body, length, JSON_ALLOW_NUL | JSON_DECODE_ANY, NULL);
        if (message)
            return message;
        tt_rpc_refuse(connection, NULL, TT_RPC_PARSE_ERROR,
                      length ? "the message is not JSON" : "the message needs a Content-Length of 1 byte to 256 MiB");
    }
}

static void send_message(tt_connection *connection, json_t *message)
{
    json_object_set_new(message, "jsonrpc", json_string("2.0"));
    char *text = json_dumps(message, JSON_COMPACT);
    if (!text || fprintf(connection->output, "%s %zu\r\n\r\n%s", LENGTH_HEADER, strlen(text), text) < 0 ||
        fflush(connection->output) != 0)
        connection->closed = true;
    free(text);
    json_decref(message);
}

void tt_rpc_notify(tt_connection *connection, const char *method, json_t *params)
{
    send_message(connection, json_pack("{ss so}", "method", method, "params", params));
}

void tt_rpc_request(tt_connection *connection, const char *method, json_t *params)
{
    send_message(connection, json_pack("{so ss so}", "id", json_sprintf("%s/%zu", method, ++connection->requests),
                                       "method", method, "params", params));
}

void tt_rpc_reply(tt_connection *connection, json_t *id, json_t *result)
{
    send_message(connection, json_pack("{sO so}", "id", id, "result", result));
}

void tt_rpc_refuse(tt_connection *connection, json_t *id, tt_rpc_error code, const char *message)
{
    send_message(connection, json_pack("{sO? s{si ss}}", "id", id, "error", "code", code, "message", message));
}
