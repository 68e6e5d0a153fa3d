/* Reads any bytes as a source file. Text with a NUL must be doubted, and a definition that follows sound text must be
 * seen as one. */
#include "traverse_tidy/outline.h"
#include "traverse_tidy/ir.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static const tt_outline *outline_of(const tt_buffer *text)
{
    tt_sources sources = {.arena = text->arena};
    tt_outlines outlines = {.arena = text->arena};
    tt_sources_overlay(&sources, "/input.c", tt_buffer_text(text), text->size);
    tt_text_of(&sources, "/input.c");
    return tt_outline_of(&outlines, tt_sources_get(&sources, "/input.c"));
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    tt_buffer text = {.arena = tt_arena_new()};
    tt_buffer_add(&text, bytes, size);
    outline_of(&text);
    tt_buffer_puts(&text, "\n\n;int probe(void) { }\n");
    const tt_outline *outline = outline_of(&text);
    bool seen = false;
    TT_EACH (name, outline->names)
        seen |= name->hash == tt_name_hash("probe") && name->roles & TT_ROLE_DEFINED;
    if (!outline->doubtful && (memchr(bytes, 0, size) || !seen))
        abort();
    tt_arena_free(text.arena);
    return 0;
}
