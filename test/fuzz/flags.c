/* Cleans arbitrary command lines, one word a line. Whatever goes in, only flags that can neither write nor load come
 * out, and cleaning them again changes nothing. */
#include "project/flags.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static bool harmless(const char *argument)
{
    static const char *const with_any_value[] = {"-I",        "-D",         "-U",
                                                 "-isystem",  "-iquote",    "-imacros",
                                                 "-isysroot", "-idirafter", "--gcc-toolchain=",
                                                 "--target=", "--sysroot="};
    static const char *const forbidden[] = {"-o*", "-M*", "-B*", "-X*", "-Wp*", "--*", "*plugin*", "*/*", "-mllvm*"};
    for (size_t i = 0; i < TT_COUNT(with_any_value); i++)
        if (tt_starts_with(argument, with_any_value[i]))
            return !tt_equal(argument, with_any_value[i]); /* Alone, it would swallow the next word. */
    for (size_t i = 0; i < TT_COUNT(forbidden); i++)
        if (tt_glob(forbidden[i], argument))
            return false;
    return *argument == '-';
}

static tt_strings clean(tt_arena *arena, const tt_strings *words, tt_language language)
{
    tt_flags flags = {0};
    tt_flags_add_command(&flags, arena, words, "/nonexistent");
    TT_EACH (argument, flags.arguments)
        if (!harmless(*argument))
            abort();
    TT_EACH (file, flags.forced)
        if (!**file || **file == '@' || **file == '-')
            abort();
    return tt_flags_render(arena, &flags, language);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    tt_arena *arena = tt_arena_new();
    tt_strings words = {0};
    for (char *rest = tt_strndup(arena, (const char *)data, size); rest;)
        TT_PUSH(arena, words, strsep(&rest, "\n"));
    tt_language language = size % 2 ? TT_LANGUAGE_C : TT_LANGUAGE_CXX;
    tt_strings once = clean(arena, &words, language);
    tt_strings twice = clean(arena, &once, language);
    if (once.count != twice.count)
        abort();
    for (size_t i = 0; i < once.count; i++)
        if (!tt_equal(once.items[i], twice.items[i]))
            abort();
    tt_arena_free(arena);
    return 0;
}
