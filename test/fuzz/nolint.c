/* Reads any bytes as a source file with suppression comments. Text without the word must silence nothing, and each
 * file's errors must be reported once. */
#include "traverse_tidy/nolint.h"

#include <stdlib.h>
#include <string.h>

enum { PROBES = 16 };

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    tt_arena *arena = tt_arena_new();
    tt_sources sources = {.arena = arena};
    tt_sources_overlay(&sources, "/input.c", (const char *)bytes, size);
    tt_errors errors = {0};
    tt_nolint nolint = {.sources = &sources, .errors = &errors};
    bool covered = tt_nolint_covers(&nolint, (tt_span){.file = "/input.c"}, TT_RULE_REFCOUNT);
    size_t first_errors = errors.count;
    for (size_t probe = 1; probe <= PROBES; probe++) {
        tt_span span = {.file = "/input.c", .begin = (uint32_t)(size * probe / PROBES)};
        covered |= tt_nolint_covers(&nolint, span, (tt_rule_id)(probe % TT_RULE_COUNT));
    }
    bool has_word = memmem(bytes, size, "NOLINT", strlen("NOLINT")) != NULL;
    if (errors.count != first_errors || (!has_word && (covered || errors.count)))
        abort();
    tt_arena_free(arena);
    return 0;
}
