/* Checks and writes the [[api]] tables, with their names and patterns in the order that lookup relies on. */
#include "generate.h"

#include <string.h>

static const gen_key api_keys[] = {
    {"source", GEN_TEXT, true},
    {"scope", GEN_TEXT, true, (const char *const[]){"python", "library", "anywhere", NULL}},
    {"verdict", GEN_TEXT, false, (const char *const[]){"allowed", "tolerated", "quiet", "fatal", NULL}},
    {"rule", GEN_TEXT},
    {"harm", GEN_TEXT},
    {"traits", GEN_TEXTS, false,
     (const char *const[]){"acquires", "releases", "returns-arg", "during-gc", "calls-back", "binding", NULL}},
    {"when", GEN_TEXT, false, (const char *const[]){"bodiless", NULL}},
    {"returns", GEN_TEXTS},
    {"parameters", GEN_TEXTS},
    {"names", GEN_TEXTS},
    {"patterns", GEN_TEXTS},
    {NULL},
};

typedef struct {
    const char *text;
    size_t table;
    int conditions; /* How many of `when`, `returns` and `parameters` the table has. */
} entry;

typedef struct {
    TT_VEC(entry) entries;
    tt_map seen;
} entry_index;

static bool has(const gen_table *table, const char *key)
{
    return json_object_get(table->value, key) != NULL;
}

static bool rule_exists(const generator *gen, const char *name)
{
    TT_EACH (rule, gen->rules)
        if (tt_equal(gen_text(rule, "name"), name))
            return true;
    return false;
}

static void check_table(generator *gen, const gen_table *table)
{
    const char *rule = gen_text(table, "rule");
    if (has(table, "rule") == has(table, "verdict"))
        gen_error(gen, table, NULL, "the table needs either 'verdict' or 'rule'");
    if (rule && !rule_exists(gen, rule))
        gen_error(gen, table, "rule", "unknown rule '%s'", rule);
    if ((rule || tt_equal(gen_text(table, "verdict"), "tolerated")) && !has(table, "harm"))
        gen_error(gen, table, NULL, "the table can be reported, so it needs 'harm'");
    if (!has(table, "names") && !has(table, "patterns"))
        gen_error(gen, table, NULL, "the table has neither 'names' nor 'patterns'");
}

static void write_table(tt_arena *arena, const gen_table *table, tt_buffer *code)
{
    const char *verdict = gen_text(table, "verdict");
    const char *rule = gen_text(table, "rule");
    /* Under --strict a tolerated name is reported as unlisted. */
    const char *no_rule = tt_equal(verdict, "tolerated") ? "TT_RULE_UNLISTED_API" : "TT_RULE_COUNT";
    tt_buffer_printf(code, "    {{%s, %s, 0", gen_constant(arena, "TT_API_", verdict ? verdict : "unsafe"),
                     rule ? gen_rule_id(arena, rule) : no_rule);
    const json_t *traits = json_object_get(table->value, "traits");
    for (size_t i = 0; i < json_array_size(traits); i++)
        tt_buffer_printf(code, " | %s", gen_constant(arena, "TT_TRAIT_", json_string_value(json_array_get(traits, i))));
    tt_buffer_printf(code, ", %s, %s}, %s, %d, %s, %s},\n", gen_string(arena, gen_text(table, "harm")),
                     gen_string(arena, gen_text(table, "source")),
                     gen_constant(arena, "TT_SCOPE_", gen_text(table, "scope")), has(table, "when"),
                     gen_strings(arena, json_object_get(table->value, "returns")),
                     gen_strings(arena, json_object_get(table->value, "parameters")));
}

/* Two tables may share a name only when their conditions differ, as for the overloads of a C++ function. */
static void collect(generator *gen, entry_index *index, const gen_table *table, const char *key)
{
    const char *conditions = tt_format(gen->arena, "%d %s %s", has(table, "when"),
                                       gen_strings(gen->arena, json_object_get(table->value, "returns")),
                                       gen_strings(gen->arena, json_object_get(table->value, "parameters")));
    const json_t *texts = json_object_get(table->value, key);
    for (size_t i = 0; i < json_array_size(texts); i++) {
        const char *text = json_string_value(json_array_get(texts, i));
        gen_claim(gen, &index->seen, table, text, tt_format(gen->arena, "%s %s", text, conditions));
        TT_PUSH(gen->arena, index->entries,
                (entry){text, (size_t)(table - gen->apis.items),
                        has(table, "when") + has(table, "returns") + has(table, "parameters")});
    }
}

static int compare_tables(const entry *left, const entry *right)
{
    if (left->conditions != right->conditions)
        return right->conditions - left->conditions;
    return (left->table > right->table) - (left->table < right->table);
}

static int compare_names(const void *left, const void *right)
{
    int order = strcmp(((const entry *)left)->text, ((const entry *)right)->text);
    return order ? order : compare_tables(left, right);
}

/* How many characters a pattern fixes. A bracket expression counts as one. */
static int specificity(const char *pattern)
{
    int count = 0;
    for (const char *at = pattern; *at; at++) {
        count += *at != '*';
        const char *close = *at == '[' ? strchr(at, ']') : NULL;
        if (close)
            at = close;
    }
    return count;
}

static int compare_patterns(const void *left, const void *right)
{
    int order = specificity(((const entry *)right)->text) - specificity(((const entry *)left)->text);
    if (!order)
        order = compare_tables(left, right);
    return order ? order : compare_names(left, right);
}

static void write_index(tt_arena *arena, const entry_index *index, const char *kind, tt_buffer *code)
{
    tt_buffer_printf(code, "const tt_api_entry tt_api_%ss[] = {\n", kind);
    TT_EACH (item, index->entries)
        tt_buffer_printf(code, "    {%s, %zu, %zu},\n", gen_string(arena, item->text), item->table,
                         strcspn(item->text, "*?[\\"));
    tt_buffer_printf(code, "    {0},\n};\nconst size_t tt_api_%s_count = %zu;\n\n", kind, index->entries.count);
}

void gen_apis(generator *gen, tt_buffer *code)
{
    entry_index names = {0};
    entry_index patterns = {0};
    tt_buffer_puts(code, "const tt_api_table tt_api_tables[] = {\n");
    TT_EACH (table, gen->apis) {
        if (!gen_check_keys(gen, table, api_keys))
            continue;
        check_table(gen, table);
        write_table(gen->arena, table, code);
        collect(gen, &names, table, "names");
        collect(gen, &patterns, table, "patterns");
    }
    tt_buffer_puts(code, "};\n\n");
    TT_SORT(names.entries, compare_names);
    TT_SORT(patterns.entries, compare_patterns);
    write_index(gen->arena, &names, "name", code);
    write_index(gen->arena, &patterns, "pattern", code);
}
