/* What the command and its workers say to each other. A message is its size in four bytes, and then its content.
 * Before its response a worker sends an empty one when Clang has finished and our own code takes over. */
#ifndef TRAVERSE_TIDY_RUN_PROTOCOL_H
#define TRAVERSE_TIDY_RUN_PROTOCOL_H

#include "traverse_tidy/codec.h"
#include "traverse_tidy/front.h"
#include "traverse_tidy/project.h"

typedef struct {
    const char *path, *text;
    size_t size;
} tt_overlay;

typedef TT_VEC(tt_file) tt_unit_files;

typedef struct {
    const char *folder;
    tt_strings arguments; /* The driver's whole command line. */
    tt_ownership ownership;
    tt_strings roots, allow; /* These two and `types` are as in tt_link_options. */
    bool types;
    TT_VEC(tt_overlay) overlays;
    tt_needs needs;
    bool lazy, whole_main_file, tolerant; /* As in tt_parse. */
    bool everything;                      /* As for tt_extract. */
    tt_parse_preamble preamble;
    const char *directives;       /* Of a preamble that is to be made. They are in an overlay too. */
    tt_unit_files preamble_files; /* The project's files in one that is used. */
    tt_bytes preamble_dependencies;
    tt_strings absent; /* Paths where a file would have kept it from being used. */
    bool resumes;      /* The worker holds the parse of a request with the same key. */
} tt_request;

/* The lists and the unit are in their stored forms, as most are only passed on. */
typedef struct {
    tt_parse_outcome outcome; /* Without its dependencies. */
    tt_bytes dependencies;
    tt_bytes shared_dependencies; /* The preamble's. */
    tt_bytes unit;                /* In the cache, it may be a preamble. */
    tt_unit_files files;          /* The project's files in a preamble that was made. */
    bool is_held;                 /* The worker could resume. */
} tt_response;

/* Equal for requests that ask for the same parse, whatever their needs, buffers and preambles. */
tt_buffer tt_request_key(tt_arena *arena, const tt_request *request);
void tt_code_request(tt_codec *codec, tt_request *request);
void tt_code_response(tt_codec *codec, tt_response *response);
void tt_code_dependencies(tt_codec *codec, tt_dependencies *dependencies);
void tt_code_outline(tt_codec *codec, tt_outline *outline);

/* Both block, and return false when the other side is gone. */
bool tt_message_send(int socket, const tt_buffer *content);
bool tt_message_receive(tt_buffer *content, int socket);

#endif
