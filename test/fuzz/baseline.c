/* Reads any bytes as a baseline. Each entry of one that is accepted must be found, and writing it must lose nothing. */
#include "traverse_tidy/baseline.h"

#include <stdlib.h>

static bool survives_writing(tt_arena *arena, const tt_baseline *baseline)
{
    tt_buffer text = {.arena = arena};
    tt_baseline_print(&text, baseline);
    tt_baseline again = {0};
    const char *problem = NULL;
    if (!tt_baseline_parse(&again, &problem, arena, text.data, text.size) || again.count != baseline->count)
        return false;
    TT_EACH (entry, *baseline) {
        const tt_baseline_entry *found = tt_baseline_find(&again, entry);
        if (!found || found->count != entry->count)
            return false;
    }
    return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    tt_arena *arena = tt_arena_new();
    tt_baseline baseline = {0};
    const char *problem = NULL;
    bool accepted = tt_baseline_parse(&baseline, &problem, arena, (const char *)bytes, size);
    if (accepted ? !survives_writing(arena, &baseline) : !problem)
        abort();
    tt_arena_free(arena);
    return 0;
}
