/* Prints the stored unit that a cache entry holds, as a first input for the fuzz target. */
#include "run/protocol.h"
#include "traverse_tidy/os.h"

#include <stdio.h>

int main(int count, char **arguments)
{
    const size_t checksum = sizeof(uint64_t);
    tt_arena *arena = tt_arena_new();
    tt_response response = {0};
    size_t size = 0;
    const char *entry = count == 2 ? tt_file_read(&size, arena, arguments[1]) : NULL;
    if (entry && size > checksum) {
        tt_codec reader = tt_codec_reader(arena, entry + checksum, size - checksum);
        tt_code_response(&reader, &response);
    }
    bool found = response.unit.size && tt_unit_read(arena, response.unit.data, response.unit.size);
    if (found)
        fwrite(response.unit.data, 1, response.unit.size, stdout);
    tt_arena_free(arena);
    return !found;
}
