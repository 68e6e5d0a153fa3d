/* Prints the stored unit that one of the cache entries holds, as a first input for the fuzz target. */
#include "run/protocol.h"
#include "traverse_tidy/os.h"

#include <stdio.h>
#include <string.h>

/* Empty for an entry of another kind. */
static tt_bytes unit_in(tt_arena *arena, const char *path)
{
    size_t size = 0;
    const char *entry = tt_file_read(&size, arena, path);
    if (!entry || size <= sizeof(uint64_t))
        return (tt_bytes){0};
    tt_codec key = tt_codec_reader(arena, entry + sizeof(uint64_t), size - sizeof(uint64_t));
    tt_code_request(&key, &(tt_request){0});
    const char *tool_end = key.failed ? NULL : memchr(key.at, '\0', (size_t)(key.end - key.at));
    if (!tool_end)
        return (tt_bytes){0};
    tt_response response = {0};
    tt_codec value = tt_codec_reader(arena, tool_end + 1, size - (size_t)(tool_end + 1 - entry));
    tt_code_response(&value, &response);
    return value.failed ? (tt_bytes){0} : response.unit;
}

int main(int count, char **arguments)
{
    tt_arena *arena = tt_arena_new();
    bool found = false;
    for (int i = 1; i < count && !found; i++) {
        tt_bytes unit = unit_in(arena, arguments[i]);
        found = unit.size && tt_unit_read(arena, unit.data, unit.size);
        if (found)
            fwrite(unit.data, 1, unit.size, stdout);
    }
    tt_arena_free(arena);
    return !found;
}
