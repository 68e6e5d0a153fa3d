/* Reads any bytes as a stored unit. What is accepted must list without a fault, and must be stored and read back
 * as the same bytes. */
#include "traverse_tidy/ir.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    tt_arena *arena = tt_arena_new();
    tt_unit *unit = tt_unit_read(arena, bytes, size);
    if (unit) {
        tt_buffer listing = {.arena = arena};
        tt_buffer first = {.arena = arena};
        tt_buffer second = {.arena = arena};
        tt_unit_dump(&listing, unit);
        tt_unit_write(&first, unit);
        tt_unit *again = tt_unit_read(arena, first.data, first.size);
        if (!again)
            abort();
        tt_unit_write(&second, again);
        if (first.size != second.size || memcmp(first.data, second.data, first.size) != 0)
            abort();
    }
    tt_arena_free(arena);
    return 0;
}
