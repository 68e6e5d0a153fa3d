/* Turns phrases into C: an effect, "KIND [ARGUMENT] [FLAG...] [type=NAME]", and a type, "PASSING TARGET". */
#include "../words.h"
#include "generate.h"

#include <ctype.h>
#include <string.h>

static const char *argument_of(const char *word)
{
    if (tt_equal(word, "result"))
        return "TT_RESULT";
    if (tt_equal(word, "last"))
        return "TT_LAST_ARGUMENT";
    return isdigit((unsigned char)word[0]) && !word[1] ? word : NULL;
}

static void write_effect(generator *gen, const gen_table *table, const char *text, tt_buffer *code)
{
    static const char type_key[] = "type=";
    char *rest = tt_strdup(gen->arena, text);
    const char *kind = strsep(&rest, " ");
    const char *argument = NULL;
    const char *type = NULL;
    const char *flags = "0";
    if (!gen_is_among(effect_kinds, kind))
        gen_error(gen, table, "effects", "unknown effect '%s'", kind);
    while (rest) {
        const char *word = strsep(&rest, " ");
        if (!argument && argument_of(word))
            argument = argument_of(word);
        else if (tt_starts_with(word, type_key))
            type = word + strlen(type_key);
        else if (gen_is_among(effect_flags, word))
            flags = tt_format(gen->arena, "%s | %s", flags, gen_constant(gen->arena, "TT_EFFECT_", word));
        else
            gen_error(gen, table, "effects", "unknown word '%s' in the effect '%s'", word, text);
    }
    tt_buffer_printf(code, "{%s, %s, %s, %s}, ", gen_constant(gen->arena, "TT_EFFECT_", kind),
                     argument ? argument : "TT_NO_ARGUMENT", flags, gen_string(gen->arena, type));
}

const char *gen_effects(generator *gen, const gen_table *table)
{
    tt_buffer code = {.arena = gen->arena};
    const json_t *effects = json_object_get(table->value, "effects");
    for (size_t i = 0; i < json_array_size(effects); i++)
        write_effect(gen, table, json_string_value(json_array_get(effects, i)), &code);
    return tt_buffer_text(&code);
}

static const char *type_choices(generator *gen, const gen_table *table, const char *key)
{
    static const char *const passings[] = {"value", "pointer", "reference", "rvalue", NULL};
    const json_t *choices = json_object_get(table->value, key);
    if (!choices)
        return "NULL";
    tt_buffer code = {.arena = gen->arena};
    for (size_t i = 0; i < json_array_size(choices); i++) {
        char *target = tt_strdup(gen->arena, json_string_value(json_array_get(choices, i)));
        const char *passing = strsep(&target, " ");
        if (!target || !gen_is_among(passings, passing))
            gen_error(gen, table, key, "a type is 'value', 'pointer', 'reference' or 'rvalue', and then a name");
        tt_buffer_printf(&code, "{%s, %s}, ", gen_constant(gen->arena, "TT_PASS_", passing),
                         gen_string(gen->arena, target));
    }
    return tt_format(gen->arena, "(const tt_api_type[]){%s{TT_PASS_NOTHING}}", tt_buffer_text(&code));
}

const char *gen_conditions(generator *gen, const gen_table *table)
{
    const char *when = gen_text(table, "when");
    return tt_format(gen->arena, "%s, {%s, %s, %s}", when ? gen_constant(gen->arena, "TT_WHEN_", when) : "0",
                     type_choices(gen, table, "returns"), type_choices(gen, table, "first"),
                     type_choices(gen, table, "second"));
}
