/* Asks another program a question. */
#ifndef TRAVERSE_TIDY_PROJECT_PROCESS_H
#define TRAVERSE_TIDY_PROJECT_PROCESS_H

#include "traverse_tidy/base.h"

/* Runs a command, which ends in NULL, and adds the NUL-terminated strings that it prints to `answers`. */
bool tt_process_ask(tt_strings *answers, const char **error, tt_arena *arena, const char *const *command);

#endif
