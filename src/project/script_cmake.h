/* One command of a CMake script. */
#ifndef TRAVERSE_TIDY_PROJECT_SCRIPT_CMAKE_H
#define TRAVERSE_TIDY_PROJECT_SCRIPT_CMAKE_H

#include "script.h"

typedef struct {
    tt_script *script;
    const char *name;                   /* In lower case. */
    const tt_script_token *begin, *end; /* What follows its opening bracket. */
    tt_script_values arguments;
} command;

static inline const char *argument(const command *self, size_t index)
{
    return index < self->arguments.count ? self->arguments.items[index].text : "";
}

/* The arguments that the tokens stand for. */
tt_script_values tt_cmake_expand(tt_script *script, const tt_script_token *begin, const tt_script_token *end);
/* Follows a command that sets a variable, or describes a target or a generated header. */
void tt_cmake_run(const command *self);

#endif
