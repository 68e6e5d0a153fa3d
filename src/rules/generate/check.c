/* Checks a table against the keys that its kind may have. */
#include "generate.h"

#include <stdarg.h>
#include <stdio.h>

void gen_error(generator *gen, const gen_table *table, const char *key, const char *format, ...)
{
    char message[512];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    tt_toml_position at = key ? tt_toml_key_position(table->toml, table->value, key) : table->position;
    tt_buffer_printf(&gen->errors, "%s:%u:%u: error: %s\n", table->path, at.line, at.column, message);
}

const char *gen_text(const gen_table *table, const char *key)
{
    return json_string_value(json_object_get(table->value, key));
}

bool gen_is_among(const char *const *words, const char *word)
{
    while (*words && !tt_equal(*words, word))
        words++;
    return *words != NULL;
}

static void check_text(generator *gen, const gen_table *table, const gen_key *key, const json_t *value)
{
    if (!json_string_length(value)) {
        gen_error(gen, table, key->name, "'%s' needs text that is not empty", key->name);
        return;
    }
    if (key->choices && !gen_is_among(key->choices, json_string_value(value)))
        gen_error(gen, table, key->name, "'%s' cannot be '%s'", key->name, json_string_value(value));
}

static void check_value(generator *gen, const gen_table *table, const gen_key *key, const json_t *value)
{
    switch (key->type) {
    case GEN_TEXT:
        check_text(gen, table, key, value);
        break;
    case GEN_TEXTS:
        if (!json_array_size(value))
            gen_error(gen, table, key->name, "'%s' needs an array that is not empty", key->name);
        for (size_t i = 0; i < json_array_size(value); i++)
            check_text(gen, table, key, json_array_get(value, i));
        break;
    case GEN_BOOLEAN:
        if (!json_is_boolean(value))
            gen_error(gen, table, key->name, "'%s' needs true or false", key->name);
        break;
    case GEN_INTEGER:
        if (!json_is_integer(value))
            gen_error(gen, table, key->name, "'%s' needs an integer", key->name);
        break;
    }
}

bool gen_check_keys(generator *gen, const gen_table *table, const gen_key *keys)
{
    size_t before = gen->errors.size;
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach (table->value, name, value) {
        const gen_key *key = keys;
        while (key->name && !tt_equal(key->name, name))
            key++;
        if (key->name)
            check_value(gen, table, key, value);
        else
            gen_error(gen, table, name, "unknown key '%s'", name);
    }
    for (const gen_key *key = keys; key->name; key++)
        if (key->required && !json_object_get(table->value, key->name))
            gen_error(gen, table, NULL, "the table has no '%s'", key->name);
    return gen->errors.size == before;
}

void gen_claim(generator *gen, tt_map *seen, const gen_table *table, const char *name, const char *identity)
{
    const gen_table *first = tt_map_get(seen, identity);
    if (first)
        gen_error(gen, table, NULL, "'%s' is already in the table at %s:%u", name, first->path, first->position.line);
    else
        tt_map_set(gen->arena, seen, identity, table);
}
