/* Spells the tables' values as C expressions. */
#include "generate.h"

#include <ctype.h>
#include <string.h>

const char *gen_string(tt_arena *arena, const char *text)
{
    if (!text)
        return "NULL";
    tt_buffer literal = {.arena = arena};
    tt_buffer_puts(&literal, "\"");
    for (; *text; text++) {
        /* Two question marks could start a trigraph. */
        if (isprint((unsigned char)*text) && !strchr("\"\\?", *text))
            tt_buffer_add(&literal, text, 1);
        else
            tt_buffer_printf(&literal, "\\%03o", (unsigned char)*text);
    }
    tt_buffer_puts(&literal, "\"");
    return literal.data;
}

const char *gen_strings(tt_arena *arena, const json_t *array)
{
    if (!array)
        return "NULL";
    tt_buffer literal = {.arena = arena};
    tt_buffer_puts(&literal, "(const char *const[]){");
    for (size_t i = 0; i < json_array_size(array); i++)
        tt_buffer_printf(&literal, "%s, ", gen_string(arena, json_string_value(json_array_get(array, i))));
    tt_buffer_puts(&literal, "NULL}");
    return literal.data;
}

const char *gen_constant(tt_arena *arena, const char *prefix, const char *word)
{
    char *constant = tt_format(arena, "%s%s", prefix, word);
    for (char *at = constant; *at; at++)
        *at = (char)(*at == '-' ? '_' : toupper((unsigned char)*at));
    return constant;
}

const char *gen_rule_id(tt_arena *arena, const char *rule)
{
    static const char family[] = "traverse-";
    return gen_constant(arena, "TT_RULE_", tt_starts_with(rule, family) ? rule + strlen(family) : rule);
}
