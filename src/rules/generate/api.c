/* Checks and writes the [[api]] and [[effect]] tables, with their names and patterns in the order that lookup relies
 * on. */
#include "generate.h"

#include <string.h>

/* An [[effect]] table has only the keys after the first few. */
enum { VERDICT_KEYS = 4 };
static const gen_key api_keys[] = {
    {"verdict", GEN_TEXT, false, (const char *const[]){"allowed", "tolerated", "quiet", "fatal", NULL}},
    {"rule", GEN_TEXT},
    {"harm", GEN_TEXT},
    {"traits", GEN_TEXTS, false, (const char *const[]){"during-gc", "calls-back", "binding", "raises-on-3-9", NULL}},
    {"source", GEN_TEXT, true},
    {"scope", GEN_TEXT, true, (const char *const[]){"python", "library", NULL}},
    {"effects", GEN_TEXTS},
    {"when", GEN_TEXT, false, (const char *const[]){"bodiless", "changes-outer", "static-object", NULL}},
    {"returns", GEN_TEXTS},
    {"first", GEN_TEXTS},
    {"second", GEN_TEXTS},
    {"names", GEN_TEXTS},
    {"patterns", GEN_TEXTS},
    {NULL},
};

typedef struct {
    const char *text;
    size_t table;
    int conditions;       /* How many of `when`, `returns`, `first` and `second` the table has. */
    const char *identity; /* The text and the conditions. */
} entry;

typedef struct {
    TT_VEC(entry) entries;
    tt_map seen;    /* By identity, the table that gives the verdict. */
    tt_map effects; /* By identity, those of all tables. */
} entry_index;

/* The parts of a table that all its entries share, as C initializers. */
typedef struct {
    const char *conditions, *effects;
} row;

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

static void check_verdict(generator *gen, const gen_table *table)
{
    const char *rule = gen_text(table, "rule");
    if (has(table, "rule") == has(table, "verdict"))
        gen_error(gen, table, NULL, "the table needs either 'verdict' or 'rule'");
    if (rule && !rule_exists(gen, rule))
        gen_error(gen, table, "rule", "unknown rule '%s'", rule);
    if ((rule || tt_equal(gen_text(table, "verdict"), "tolerated")) && !has(table, "harm"))
        gen_error(gen, table, NULL, "the table can be reported, so it needs 'harm'");
}

static void write_table(tt_arena *arena, const gen_table *table, const char *conditions, tt_buffer *code)
{
    const char *verdict = gen_text(table, "verdict");
    const char *rule = gen_text(table, "rule");
    /* Under --strict a tolerated name is reported as unlisted. */
    const char *no_rule = tt_equal(verdict, "tolerated") ? "TT_RULE_UNLISTED_API" : "TT_RULE_COUNT";
    tt_buffer_printf(code, "    {%d, {%s, %s, 0", verdict || rule,
                     gen_constant(arena, "TT_API_", verdict ? verdict : "unsafe"),
                     rule ? gen_rule_id(arena, rule) : no_rule);
    const json_t *traits = json_object_get(table->value, "traits");
    for (size_t i = 0; i < json_array_size(traits); i++)
        tt_buffer_printf(code, " | %s", gen_constant(arena, "TT_TRAIT_", json_string_value(json_array_get(traits, i))));
    tt_buffer_printf(code, ", %s, %s}, %s, %s},\n", gen_string(arena, gen_text(table, "harm")),
                     gen_string(arena, gen_text(table, "source")),
                     gen_constant(arena, "TT_SCOPE_", gen_text(table, "scope")), conditions);
}

/* Two tables may give a name its verdict only when their conditions differ, as for the overloads of a C++ function.
 * The effects of all tables with the same conditions add up. */
static void collect(generator *gen, entry_index *index, const gen_table *table, const char *key, const row *spelled)
{
    tt_arena *arena = gen->arena;
    const json_t *texts = json_object_get(table->value, key);
    for (size_t i = 0; i < json_array_size(texts); i++) {
        const char *text = json_string_value(json_array_get(texts, i));
        const char *identity = tt_format(arena, "%s %s", text, spelled->conditions);
        if (has(table, "rule") || has(table, "verdict"))
            gen_claim(gen, &index->seen, table, text, identity);
        const char *earlier = tt_map_get(&index->effects, identity);
        tt_map_set(arena, &index->effects, identity,
                   tt_format(arena, "%s%s", earlier ? earlier : "", spelled->effects));
        TT_PUSH(arena, index->entries,
                (entry){.text = text,
                        .table = (size_t)(table - gen->apis.items),
                        .conditions =
                            has(table, "when") + has(table, "returns") + has(table, "first") + has(table, "second"),
                        .identity = identity});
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

/* The name of the array that holds these initializers, which is written to `code` on first use. */
static const char *effect_array(tt_map *arrays, const char *effects, tt_buffer *code)
{
    const char *name = tt_map_get(arrays, effects);
    if (!name) {
        name = tt_format(code->arena, "effects_%zu", code->size);
        tt_map_set(code->arena, arrays, effects, name);
        tt_buffer_printf(code, "static const tt_effect %s[] = {%s{TT_EFFECT_END}};\n", name, effects);
    }
    return name;
}

static void write_index(tt_arena *arena, const entry_index *index, const char *kind, tt_buffer *code)
{
    tt_map arrays = {0};
    tt_buffer rows = {.arena = arena};
    TT_EACH (item, index->entries)
        tt_buffer_printf(&rows, "    {%s, %s, %zu, %zu},\n", gen_string(arena, item->text),
                         effect_array(&arrays, tt_map_get(&index->effects, item->identity), code), item->table,
                         strcspn(item->text, "*?[\\"));
    tt_buffer_printf(code, "const tt_api_entry tt_api_%ss[] = {\n%s    {0},\n};\n", kind, tt_buffer_text(&rows));
    tt_buffer_printf(code, "const size_t tt_api_%s_count = %u;\n\n", kind, index->entries.count);
}

void gen_apis(generator *gen, tt_buffer *code)
{
    entry_index names = {0};
    entry_index patterns = {0};
    const size_t verdicts = gen->apis.count;
    TT_EACH (table, gen->effects)
        TT_PUSH(gen->arena, gen->apis, *table);
    tt_buffer_puts(code, "const tt_api_table tt_api_tables[] = {\n");
    TT_EACH (table, gen->apis) {
        bool judges = table < gen->apis.items + verdicts;
        if (!gen_check_keys(gen, table, judges ? api_keys : api_keys + VERDICT_KEYS))
            continue;
        if (judges)
            check_verdict(gen, table);
        else if (!has(table, "effects"))
            gen_error(gen, table, NULL, "the table has no 'effects'");
        if (!has(table, "names") && !has(table, "patterns"))
            gen_error(gen, table, NULL, "the table has neither 'names' nor 'patterns'");
        const row spelled = {.conditions = gen_conditions(gen, table), .effects = gen_effects(gen, table)};
        write_table(gen->arena, table, spelled.conditions, code);
        collect(gen, &names, table, "names", &spelled);
        collect(gen, &patterns, table, "patterns", &spelled);
    }
    tt_buffer_puts(code, "};\n\n");
    TT_SORT(names.entries, compare_names);
    TT_SORT(patterns.entries, compare_patterns);
    write_index(gen->arena, &names, "name", code);
    write_index(gen->arena, &patterns, "pattern", code);
}
