/* Finds rules, functions, effects, replacements and lists in the generated tables. */
#include "tables.h"
#include "words.h"

#include <fnmatch.h>
#include <string.h>

tt_rule_id tt_rule_find(const char *name)
{
    for (int rule = 0; rule < TT_RULE_COUNT; rule++)
        if (tt_equal(tt_rules[rule].name, name))
            return (tt_rule_id)rule;
    return TT_RULE_COUNT;
}

const char *tt_rule_short_name(tt_rule_id rule)
{
    return strchr(tt_rules[rule].name, '-') + 1;
}

const char *tt_rule_nearest(tt_arena *arena, const char *word)
{
    tt_strings names = {0};
    tt_strings short_names = {0};
    for (tt_rule_id rule = 0; rule < TT_RULE_COUNT; rule++) {
        TT_PUSH(arena, names, tt_rules[rule].name);
        TT_PUSH(arena, short_names, tt_rule_short_name(rule));
    }
    const char *nearest = tt_nearest(arena, word, &names);
    if (nearest)
        return nearest;
    /* The family may be missing, or be the other one. */
    bool has_family = tt_starts_with(word, "traverse-") || tt_starts_with(word, "gc-");
    nearest = tt_nearest(arena, has_family ? strchr(word, '-') + 1 : word, &short_names);
    for (tt_rule_id rule = 0; rule < TT_RULE_COUNT; rule++)
        if (short_names.items[rule] == nearest)
            return tt_rules[rule].name;
    return NULL;
}

const char *tt_severity_name(tt_severity severity)
{
    static const char *const names[] = {[TT_NOTE] = "note", [TT_WARNING] = "warning", [TT_ERROR] = "error"};
    return names[severity];
}

static bool type_matches(const tt_api_type *choices, tt_api_type type)
{
    for (const tt_api_type *choice = choices; choice && choice->passing; choice++)
        if (choice->passing == type.passing && tt_glob(choice->target, type.target))
            return true;
    return !choices;
}

static bool table_applies(const tt_api_table *table, const tt_api_query *query)
{
    if ((table->scope == TT_SCOPE_LIBRARY && query->origin == TT_FROM_PROJECT) || table->when & ~query->when)
        return false;
    for (size_t i = 0; i < TT_API_TYPE_COUNT; i++)
        if (!type_matches(table->types[i], query->types[i]))
            return false;
    return true;
}

/* The index of the first entry that does not sort before `name`. */
static size_t first_entry(const char *name)
{
    size_t low = 0;
    size_t high = tt_api_name_count;
    while (low < high) {
        size_t middle = low + ((high - low) / 2);
        if (strcmp(tt_api_names[middle].text, name) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool entry_applies(const tt_api_entry *entry, const tt_api_query *query, bool needs_verdict)
{
    const tt_api_table *table = &tt_api_tables[entry->table];
    return (table->has_verdict || !needs_verdict) && table_applies(table, query);
}

static const tt_api_entry *find_entry(const tt_api_query *query, bool needs_verdict)
{
    for (const tt_api_entry *name = &tt_api_names[first_entry(query->name)]; tt_equal(name->text, query->name); name++)
        if (entry_applies(name, query, needs_verdict))
            return name;
    for (const tt_api_entry *pattern = tt_api_patterns; pattern < tt_api_patterns + tt_api_pattern_count; pattern++) {
        if (tt_api_tables[pattern->table].scope == TT_SCOPE_PYTHON && query->origin != TT_FROM_PYTHON)
            continue;
        if (strncmp(pattern->text, query->name, pattern->prefix) == 0 && entry_applies(pattern, query, needs_verdict) &&
            fnmatch(pattern->text, query->name, 0) == 0)
            return pattern;
    }
    return NULL;
}

const tt_api *tt_api_find(const tt_api_query *query)
{
    const tt_api_entry *entry = find_entry(query, true);
    const tt_api *api = entry ? &tt_api_tables[entry->table].api : NULL;
    /* A polyfill stands for Python's function in newer builds, so it shares that one's faults. It may add its own. */
    return api && (query->origin != TT_FROM_PROJECT || api->verdict == TT_API_UNSAFE) ? api : NULL;
}

const tt_effect *tt_effects_find(const tt_api_query *query)
{
    static const tt_effect none = {.kind = TT_EFFECT_END};
    const tt_api_entry *entry = find_entry(query, false);
    return entry ? entry->effects : &none;
}

const tt_effect *tt_effect_among(const tt_effect *effects, tt_effect_kind kind)
{
    for (; effects->kind != TT_EFFECT_END; effects++)
        if (effects->kind == kind)
            return effects;
    return NULL;
}

const char *tt_effect_text(tt_arena *arena, const tt_effect *effect)
{
    tt_buffer text = {.arena = arena};
    tt_buffer_puts(&text, effect_kinds[effect->kind - 1]);
    if (effect->argument >= 0)
        tt_buffer_printf(&text, " %d", effect->argument);
    else if (effect->argument != TT_NO_ARGUMENT)
        tt_buffer_puts(&text, effect->argument == TT_RESULT ? " result" : " last");
    for (unsigned bit = 0; effect_flags[bit]; bit++)
        if (effect->flags & (1U << bit))
            tt_buffer_printf(&text, " %s", effect_flags[bit]);
    if (effect->type)
        tt_buffer_printf(&text, " type=%s", effect->type);
    return text.data;
}

const tt_replacement *tt_replacement_find(const char *name)
{
    for (size_t i = 0; i < tt_replacement_count; i++)
        if (tt_equal(tt_replacements[i].name, name))
            return &tt_replacements[i];
    return NULL;
}

const char *const *tt_list(tt_list_id list)
{
    return tt_lists[list].names;
}

const char *tt_list_name(tt_list_id list)
{
    return tt_lists[list].name;
}

bool tt_list_has(tt_list_id list, const char *name)
{
    for (const char *const *item = tt_list(list); name && *item; item++)
        if (**item == *name && tt_equal(*item, name))
            return true;
    return false;
}

bool tt_list_matches(tt_list_id list, const char *name)
{
    for (const char *const *pattern = tt_list(list); name && *pattern; pattern++)
        if ((**pattern == *name || **pattern == '*') && tt_glob(*pattern, name))
            return true;
    return false;
}
