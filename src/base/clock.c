/* The clock for time limits and delays. */
#include "traverse_tidy/os.h"

#include <time.h>

enum { MS_PER_SECOND = 1000, NS_PER_MS = 1000000 };

int64_t tt_milliseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return ((int64_t)now.tv_sec * MS_PER_SECOND) + (now.tv_nsec / NS_PER_MS);
}
