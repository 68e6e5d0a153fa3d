/* The stated limits, which environment variables can change. */
#ifndef TRAVERSE_TIDY_RUN_BOUNDS_H
#define TRAVERSE_TIDY_RUN_BOUNDS_H

#include "traverse_tidy/result.h"

#define TT_TIME_VARIABLE "TRAVERSE_TIDY_TIME_LIMIT"
#define TT_MEMORY_VARIABLE "TRAVERSE_TIDY_MEMORY_LIMIT"
#define TT_CACHE_VARIABLE "TRAVERSE_TIDY_CACHE_LIMIT"

typedef struct {
    long seconds, mebibytes; /* For the parse of one file. */
    long cache_mebibytes;
} tt_limits;

/* False after a bad value, which is added to `errors`. */
bool tt_limits_read(tt_limits *limits, tt_errors *errors, tt_arena *arena);

#endif
