/* Checks and writes the [[rule]], [[replacement]] and [lists.NAME] tables. */
#include "generate.h"

static const gen_key rule_keys[] = {
    {"name", GEN_TEXT, true},
    {"severity", GEN_TEXT, true, (const char *const[]){"note", "warning", "error", NULL}},
    {"default", GEN_BOOLEAN},
    {"summary", GEN_TEXT, true},
    {"description", GEN_TEXT, true},
    {"advice", GEN_TEXT, true},
    {NULL},
};

static const gen_key replacement_keys[] = {
    {"source", GEN_TEXT, true},
    {"name", GEN_TEXT, true},
    {"replacement", GEN_TEXT, true},
    {"borrows", GEN_BOOLEAN},
    {"result_argument", GEN_INTEGER},
    {"fallback", GEN_TEXT},
    {"since", GEN_INTEGER},
    {"unstable", GEN_BOOLEAN},
    {"wrapper", GEN_TEXT},
    {"full_api", GEN_BOOLEAN},
    {NULL},
};

static const gen_key list_keys[] = {{"source", GEN_TEXT, true}, {"names", GEN_TEXTS, true}, {NULL}};

static const char *quoted(generator *gen, const gen_table *table, const char *key)
{
    return gen_string(gen->arena, gen_text(table, key));
}

void gen_rules(generator *gen, tt_buffer *header, tt_buffer *code)
{
    tt_map seen = {0};
    tt_buffer_puts(header, "typedef enum {\n");
    tt_buffer_puts(code, "const tt_rule tt_rules[TT_RULE_COUNT] = {\n");
    TT_EACH (rule, gen->rules) {
        if (!gen_check_keys(gen, rule, rule_keys))
            continue;
        const char *name = gen_text(rule, "name");
        bool gc = tt_starts_with(name, "gc-");
        const json_t *on = json_object_get(rule->value, "default");
        if (!gc && !tt_starts_with(name, "traverse-"))
            gen_error(gen, rule, "name", "a rule's name starts with 'traverse-' or 'gc-'");
        gen_claim(gen, &seen, rule, name, name);
        tt_buffer_printf(header, "    %s,\n", gen_rule_id(gen->arena, name));
        tt_buffer_printf(code, "    {%s, %s, %d, %s, %s, %s},\n", quoted(gen, rule, "name"),
                         gen_constant(gen->arena, "TT_", gen_text(rule, "severity")), on ? json_is_true(on) : !gc,
                         quoted(gen, rule, "summary"), quoted(gen, rule, "description"), quoted(gen, rule, "advice"));
    }
    tt_buffer_puts(header, "    TT_RULE_COUNT\n} tt_rule_id;\n\n");
    tt_buffer_puts(code, "};\n\n");
}

void gen_replacements(generator *gen, tt_buffer *code)
{
    tt_map seen = {0};
    tt_buffer_puts(code, "const tt_replacement tt_replacements[] = {\n");
    TT_EACH (table, gen->replacements) {
        if (!gen_check_keys(gen, table, replacement_keys))
            continue;
        gen_claim(gen, &seen, table, gen_text(table, "name"), gen_text(table, "name"));
        const json_t *result = json_object_get(table->value, "result_argument");
        tt_buffer_printf(code, "    {%s, %s, %d, %d, %s, %d, %d, %s, %d},\n", quoted(gen, table, "name"),
                         quoted(gen, table, "replacement"), json_is_true(json_object_get(table->value, "borrows")),
                         result ? (int)json_integer_value(result) : -1, quoted(gen, table, "fallback"),
                         (int)json_integer_value(json_object_get(table->value, "since")),
                         json_is_true(json_object_get(table->value, "unstable")), quoted(gen, table, "wrapper"),
                         json_is_true(json_object_get(table->value, "full_api")));
    }
    tt_buffer_printf(code, "    {0},\n};\nconst size_t tt_replacement_count = %u;\n\n", gen->replacements.count);
}

void gen_lists(generator *gen, tt_buffer *header, tt_buffer *code)
{
    tt_map seen = {0};
    tt_buffer_puts(header, "typedef enum {\n");
    tt_buffer_puts(code, "const tt_named_list tt_lists[] = {\n");
    TT_EACH (list, gen->lists) {
        if (!gen_check_keys(gen, list, list_keys))
            continue;
        gen_claim(gen, &seen, list, list->key, list->key);
        tt_buffer_printf(header, "    %s,\n", gen_constant(gen->arena, "TT_LIST_", list->key));
        tt_buffer_printf(code, "    {%s, %s},\n", gen_string(gen->arena, list->key),
                         gen_strings(gen->arena, json_object_get(list->value, "names")));
    }
    tt_buffer_puts(header, "} tt_list_id;\n\n");
    tt_buffer_puts(code, "};\n\n");
}
