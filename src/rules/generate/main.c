/* Reads the files of rules/ and writes the header of ids and the C tables, or nothing when a table is wrong. */
#include "generate.h"
#include "traverse_tidy/os.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

static void add_table(generator *gen, gen_tables *tables, gen_table table)
{
    if (json_is_object(table.value))
        TT_PUSH(gen->arena, *tables, table);
    else
        gen_error(gen, &table, NULL, "expected a table");
}

static void add_array(generator *gen, gen_tables *tables, const gen_table *file, const char *key)
{
    const json_t *array = json_object_get(file->value, key);
    if (!json_is_array(array))
        gen_error(gen, file, key, "write '%s' as [[%s]]", key, key);
    for (size_t i = 0; i < json_array_size(array); i++)
        add_table(gen, tables,
                  (gen_table){file->path, file->toml, json_array_get(array, i), NULL,
                              tt_toml_element_position(file->toml, array, i)});
}

/* At the top of a file, these stand for every [[api]] and [[effect]] table that does not have its own. */
static const char *const inherited_keys[] = {"source", "scope", NULL};

static void add_inheriting(generator *gen, gen_tables *tables, const gen_table *file, const char *key)
{
    size_t first = tables->count;
    add_array(gen, tables, file, key);
    for (size_t i = first; i < tables->count; i++)
        for (const char *const *name = inherited_keys; *name; name++)
            if (!json_object_get(tables->items[i].value, *name))
                (void)json_object_set(tables->items[i].value, *name, json_object_get(file->value, *name));
}

static void add_lists(generator *gen, const gen_table *file, json_t *lists)
{
    if (!json_is_object(lists))
        gen_error(gen, file, "lists", "write 'lists' as [lists.NAME]");
    const char *name = NULL;
    json_t *list = NULL;
    json_object_foreach (lists, name, list) {
        if (!json_object_get(list, "source"))
            (void)json_object_set(list, "source", json_object_get(file->value, "source"));
        add_table(gen, &gen->lists,
                  (gen_table){file->path, file->toml, list, name, tt_toml_key_position(file->toml, lists, name)});
    }
}

static void read_file(generator *gen, tt_toml *toml, const char *path)
{
    size_t size = 0;
    const char *text = tt_file_read(&size, gen->arena, path);
    if (!text) {
        tt_buffer_printf(&gen->errors, "%s: error: %s\n", path, strerror(errno));
        return;
    }
    if (!tt_toml_parse(toml, gen->arena, text, size)) {
        gen_error(gen, &(gen_table){.path = path, .position = toml->error_position}, NULL, "%s", toml->error);
        return;
    }
    const gen_table file = {path, toml, toml->root};
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach (toml->root, key, value) {
        if (tt_equal(key, "rule"))
            add_array(gen, &gen->rules, &file, key);
        else if (tt_equal(key, "api"))
            add_inheriting(gen, &gen->apis, &file, key);
        else if (tt_equal(key, "effect"))
            add_inheriting(gen, &gen->effects, &file, key);
        else if (tt_equal(key, "replacement"))
            add_array(gen, &gen->replacements, &file, key);
        else if (tt_equal(key, "lists"))
            add_lists(gen, &file, value);
        else if (!gen_is_among(inherited_keys, key))
            gen_error(gen, &file, key, "unknown key '%s'", key);
    }
}

/* An output that would not change keeps its time stamp, so editing a table does not rebuild all that includes the
 * header. */
static void write_file(generator *gen, const char *path, const tt_buffer *text)
{
    size_t size = 0;
    if (tt_equal(tt_file_read(&size, gen->arena, path), text->data))
        return;
    if (!tt_make_folders(tt_path_parent(gen->arena, path)) || !tt_file_replace(path, text->data, text->size))
        tt_buffer_printf(&gen->errors, "%s: error: %s\n", path, strerror(errno));
}

static void generate(generator *gen, const char *header_path, const char *code_path)
{
    tt_buffer header = {.arena = gen->arena};
    tt_buffer code = {.arena = gen->arena};
    tt_buffer_puts(
        &header,
        "/* Generated from rules/. */\n#ifndef TRAVERSE_TIDY_RULE_IDS_H\n#define TRAVERSE_TIDY_RULE_IDS_H\n\n");
    tt_buffer_puts(&code, "/* Generated from rules/. */\n#include \"tables.h\"\n\n");
    gen_rules(gen, &header, &code);
    gen_apis(gen, &code);
    gen_replacements(gen, &code);
    gen_lists(gen, &header, &code);
    tt_buffer_puts(&header, "#endif\n");
    if (gen->errors.size)
        return;
    write_file(gen, header_path, &header);
    write_file(gen, code_path, &code);
}

int main(int argc, char **argv)
{
    enum { FIRST_INPUT = 3 };
    if (argc <= FIRST_INPUT) {
        (void)fputs("usage: tt-generate-rules OUTPUT.h OUTPUT.c TABLES.toml...\n", stderr);
        return 2;
    }
    tt_arena *arena = tt_arena_new();
    generator gen = {.arena = arena, .errors = {.arena = arena}};
    tt_toml *files = TT_ARRAY(arena, tt_toml, (size_t)argc);
    for (int i = FIRST_INPUT; i < argc; i++)
        read_file(&gen, &files[i], argv[i]);
    generate(&gen, argv[1], argv[2]);
    (void)fputs(tt_buffer_text(&gen.errors), stderr);
    for (int i = FIRST_INPUT; i < argc; i++)
        json_decref(files[i].root);
    tt_arena_free(arena);
    return gen.errors.size ? 1 : 0;
}
