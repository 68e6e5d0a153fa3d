/* Reads the limits from the environment. */
#include "bounds.h"

#include <stdlib.h>

static long limit_from(tt_errors *errors, tt_arena *arena, const char *variable, long usual)
{
    const char *text = getenv(variable);
    if (!text || !*text)
        return usual;
    char *end = NULL;
    long limit = strtol(text, &end, 10);
    if (!*end && limit > 0 && limit <= INT32_MAX)
        return limit;
    TT_PUSH(arena, *errors,
            (tt_error){NULL, tt_format(arena, "%s is '%s', not a positive whole number", variable, text)});
    return 0;
}

bool tt_limits_read(tt_limits *limits, tt_errors *errors, tt_arena *arena)
{
    limits->seconds = limit_from(errors, arena, TT_TIME_VARIABLE, 120);
    limits->mebibytes = limit_from(errors, arena, TT_MEMORY_VARIABLE, 4096);
    limits->cache_mebibytes = limit_from(errors, arena, TT_CACHE_VARIABLE, 256);
    return limits->seconds && limits->mebibytes && limits->cache_mebibytes;
}
