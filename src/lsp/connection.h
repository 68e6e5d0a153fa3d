/* JSON-RPC messages over standard input and output. Whatever takes a json_t * here takes over its reference. */
#ifndef TRAVERSE_TIDY_LSP_CONNECTION_H
#define TRAVERSE_TIDY_LSP_CONNECTION_H

#include "traverse_tidy/base.h"

#include <jansson.h>
#include <stdio.h>

/* What stands in a message for a lone surrogate, and for any other byte that is not UTF-8. */
#define TT_LOST_SURROGATE "\xEF\xBF\xBD"
#define TT_LOST_BYTE "\x7F"

typedef enum {
    TT_RPC_PARSE_ERROR = -32700,
    TT_RPC_INVALID_REQUEST = -32600,
    TT_RPC_METHOD_NOT_FOUND = -32601,
    TT_RPC_INVALID_PARAMS = -32602,
    TT_RPC_NOT_INITIALIZED = -32002,
    TT_RPC_CANCELLED = -32800,
    TT_RPC_CONTENT_MODIFIED = -32801,
} tt_rpc_error;

typedef struct {
    int input;
    FILE *output;
    tt_buffer received;
    size_t taken;    /* Bytes of `received` that were dealt with. */
    size_t requests; /* How many we sent, which makes their ids. */
    bool closed;     /* The client is gone. */
} tt_connection;

/* Takes standard input and output for itself, so that no child process can read or write a message. */
bool tt_connection_open(tt_connection *connection, tt_arena *arena);
void tt_connection_close(tt_connection *connection);
/* Reads what the client has sent, waiting up to `timeout_ms` for it, or for ever if that is negative. */
bool tt_connection_read(tt_connection *connection, int timeout_ms);
/* The next whole message that was read, or NULL. One that is not JSON is answered here. The caller releases it. */
json_t *tt_connection_next(tt_connection *connection);

void tt_rpc_notify(tt_connection *connection, const char *method, json_t *params);
/* Sends a request whose answer does not matter. */
void tt_rpc_request(tt_connection *connection, const char *method, json_t *params);
/* `id` is only borrowed, and may be NULL in tt_rpc_refuse. */
void tt_rpc_reply(tt_connection *connection, json_t *id, json_t *result);
void tt_rpc_refuse(tt_connection *connection, json_t *id, tt_rpc_error code, const char *message);

#endif
