/* Prints the stored unit that a cache entry holds, as a first input for the fuzz target. */
#include "run/protocol.h"
#include "traverse_tidy/os.h"

#include <stdio.h>
#include <string.h>

int main(int count, char **arguments)
{
    tt_arena *arena = tt_arena_new();
    tt_response response = {0};
    size_t size = 0;
    const char *entry = count == 2 ? tt_file_read(&size, arena, arguments[1]) : NULL;
    if (entry && size > sizeof(uint64_t)) {
        tt_codec key = tt_codec_reader(arena, entry + sizeof(uint64_t), size - sizeof(uint64_t));
        tt_code_request(&key, &(tt_request){0});
        const char *tool = (const char *)key.at;
        const char *start = tool + strlen(tool) + 1;
        tt_codec value = tt_codec_reader(arena, start, size - (size_t)(start - entry));
        tt_code_response(&value, &response);
    }
    bool found = response.unit.size && tt_unit_read(arena, response.unit.data, response.unit.size);
    if (found)
        fwrite(response.unit.data, 1, response.unit.size, stdout);
    tt_arena_free(arena);
    return !found;
}
