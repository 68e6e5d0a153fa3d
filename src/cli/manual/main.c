/* A build tool: writes the man page and the completions for bash, zsh and fish to the four paths that it is given. */
#include "manual.h"
#include "traverse_tidy/os.h"

#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    static void (*const writers[])(tt_buffer *) = {tt_write_man_page, tt_write_bash_completion, tt_write_zsh_completion,
                                                   tt_write_fish_completion};
    if (argc != 1 + TT_COUNT(writers)) {
        (void)fputs("usage: tt-generate-manual MAN-PAGE BASH-FILE ZSH-FILE FISH-FILE\n", stderr);
        return EXIT_FAILURE;
    }
    tt_arena *arena = tt_arena_new();
    bool written = true;
    for (size_t index = 0; written && index < TT_COUNT(writers); index++) {
        const char *path = argv[index + 1];
        tt_buffer out = {.arena = arena};
        writers[index](&out);
        written = tt_make_folders(tt_path_parent(arena, path)) && tt_file_replace(path, out.data, out.size);
        if (!written)
            perror(path);
    }
    tt_arena_free(arena);
    return written ? EXIT_SUCCESS : EXIT_FAILURE;
}
