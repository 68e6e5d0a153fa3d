/* Finds rules, functions, replacements and lists in the generated tables. */
#include "tables.h"

#include <fnmatch.h>
#include <string.h>

tt_rule_id tt_rule_find(const char *name)
{
    for (int rule = 0; rule < TT_RULE_COUNT; rule++)
        if (tt_equal(tt_rules[rule].name, name))
            return (tt_rule_id)rule;
    return TT_RULE_COUNT;
}

const char *tt_severity_name(tt_severity severity)
{
    static const char *const names[] = {[TT_NOTE] = "note", [TT_WARNING] = "warning", [TT_ERROR] = "error"};
    return names[severity];
}

static bool type_matches(const char *const *patterns, const char *type)
{
    if (!patterns)
        return true;
    for (; type && *patterns; patterns++)
        if (fnmatch(*patterns, type, 0) == 0)
            return true;
    return false;
}

static bool table_applies(const tt_api_table *table, const tt_api_query *query)
{
    if (table->scope == TT_SCOPE_LIBRARY && query->origin == TT_FROM_PROJECT)
        return false;
    if (table->only_bodiless && !query->bodiless)
        return false;
    return type_matches(table->returns, query->returns) && type_matches(table->parameters, query->parameters);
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

static const tt_api *find_name(const tt_api_query *query)
{
    for (size_t i = first_entry(query->name); i < tt_api_name_count && tt_equal(tt_api_names[i].text, query->name);
         i++) {
        const tt_api_table *table = &tt_api_tables[tt_api_names[i].table];
        if (table_applies(table, query))
            return &table->api;
    }
    return NULL;
}

static const tt_api *find_pattern(const tt_api_query *query)
{
    for (size_t i = 0; i < tt_api_pattern_count; i++) {
        const tt_api_entry *pattern = &tt_api_patterns[i];
        const tt_api_table *table = &tt_api_tables[pattern->table];
        if (table->scope == TT_SCOPE_PYTHON && query->origin != TT_FROM_PYTHON)
            continue;
        if (strncmp(pattern->text, query->name, pattern->prefix) == 0 && table_applies(table, query) &&
            fnmatch(pattern->text, query->name, 0) == 0)
            return &table->api;
    }
    return NULL;
}

const tt_api *tt_api_find(const tt_api_query *query)
{
    const tt_api *api = find_name(query);
    return api ? api : find_pattern(query);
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
        if (tt_glob(*pattern, name))
            return true;
    return false;
}
