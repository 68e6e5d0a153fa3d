/* Reads any bytes as a source file whose names are wanted. Text with a NUL must be doubted, and a definition that
 * follows sound text must be seen. */
#include "run/digest.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    tt_arena *arena = tt_arena_new();
    tt_buffer text = {.arena = arena};
    tt_buffer_add(&text, bytes, size);
    tt_digest_of(arena, tt_strndup(arena, text.data, size), size);
    tt_buffer_puts(&text, "\n\n;int probe(void) { }\n");
    tt_digest *digest = tt_digest_of(arena, text.data, text.size);
    tt_hashes_sort(&digest->code);
    if (!digest->doubtful && (memchr(bytes, 0, size) || !tt_hashes_have(&digest->code, tt_name_hash("probe"))))
        abort();
    tt_arena_free(arena);
    return 0;
}
