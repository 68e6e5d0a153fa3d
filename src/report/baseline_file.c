/* The format of a baseline file: JSON with a version, sorted so that it changes little. */
#include "traverse_tidy/baseline.h"

#include "common.h"

#include <stdlib.h>
#include <string.h>

enum { FORMAT_VERSION = 1 };

static int compare_entries(const void *left_entry, const void *right_entry)
{
    const tt_baseline_entry *left = left_entry;
    const tt_baseline_entry *right = right_entry;
    int order = strcmp(left->file, right->file);
    order = order ? order : strcmp(left->function, right->function);
    order = order ? order : strcmp(left->rule, right->rule);
    return order ? order : strcmp(left->callee, right->callee);
}

/* Stops at the largest count that the file can hold. */
static size_t sum(size_t left, size_t right)
{
    return left + right < INT64_MAX ? left + right : INT64_MAX;
}

void tt_baseline_normalize(tt_baseline *baseline)
{
    TT_SORT(*baseline, compare_entries);
    size_t kept = 0;
    TT_EACH (entry, *baseline) {
        if (kept && compare_entries(entry, &baseline->items[kept - 1]) == 0)
            baseline->items[kept - 1].count = sum(baseline->items[kept - 1].count, entry->count);
        else
            baseline->items[kept++] = *entry;
    }
    baseline->count = kept;
}

tt_baseline_entry *tt_baseline_find(const tt_baseline *baseline, const tt_baseline_entry *key)
{
    return baseline->count ? bsearch(key, baseline->items, baseline->count, sizeof *key, compare_entries) : NULL;
}

/* 0 for anything else. Some tools that rewrite JSON spell 1 as 1.0. */
static json_int_t whole_number(const json_t *value)
{
    double real = json_real_value(value);
    return real >= 1 && real <= INT32_MAX && real == (int)real ? (int)real : json_integer_value(value);
}

/* Returns the problem, or NULL. */
static const char *read_entry(tt_baseline *baseline, tt_arena *arena, json_t *object)
{
    static const char *const keys[] = {"rule", "file", "function", "callee"};
    const char *names[TT_COUNT(keys)];
    for (size_t index = 0; index < TT_COUNT(keys); index++) {
        const char *name = json_string_value(json_object_get(object, keys[index]));
        if (!name)
            return tt_format(arena, "\"%s\" must be a string", keys[index]);
        names[index] = tt_strdup(arena, name);
    }
    json_int_t count = whole_number(json_object_get(object, "count"));
    if (count < 1)
        return "\"count\" must be a positive whole number";
    TT_PUSH(arena, *baseline, (tt_baseline_entry){names[0], names[1], names[2], names[3], (size_t)count});
    return NULL;
}

static const char *read_document(tt_baseline *baseline, tt_arena *arena, json_t *document)
{
    json_int_t version = whole_number(json_object_get(document, "version"));
    if (version > FORMAT_VERSION)
        return tt_format(arena,
                         "the baseline has format version %" JSON_INTEGER_FORMAT
                         ", but this traverse-tidy reads only version %d; upgrade traverse-tidy",
                         version, FORMAT_VERSION);
    json_t *entries = json_object_get(document, "baseline");
    if (version != FORMAT_VERSION || !json_is_array(entries))
        return "not a baseline: it needs the \"version\" number and the \"baseline\" array that --write-baseline "
               "writes";
    for (size_t index = 0; index < json_array_size(entries); index++) {
        const char *problem = read_entry(baseline, arena, json_array_get(entries, index));
        if (problem)
            return tt_format(arena, "entry %zu of the baseline: %s", index + 1, problem);
    }
    tt_baseline_normalize(baseline);
    return NULL;
}

bool tt_baseline_parse(tt_baseline *baseline, const char **problem, tt_arena *arena, const char *text, size_t size)
{
    static const char bom[] = "\xEF\xBB\xBF";
    size_t skipped = size >= strlen(bom) && memcmp(text, bom, strlen(bom)) == 0 ? strlen(bom) : 0;
    json_error_t error;
    json_t *document = json_loadb(text + skipped, size - skipped, JSON_REJECT_DUPLICATES, &error);
    *baseline = (tt_baseline){0};
    *problem = document ? read_document(baseline, arena, document)
                        : tt_format(arena, "line %d, column %d: the baseline is not JSON in UTF-8: %s", error.line,
                                    error.column, error.text);
    json_decref(document);
    return !*problem;
}

void tt_baseline_print(tt_buffer *out, const tt_baseline *baseline)
{
    json_t *entries = json_array();
    TT_EACH (entry, *baseline)
        json_array_append_new(entries,
                              json_pack("{ss ss ss ss sI}", "file", entry->file, "function", entry->function, "rule",
                                        entry->rule, "callee", entry->callee, "count", (json_int_t)entry->count));
    tt_json_write(out, json_pack("{si so}", "version", FORMAT_VERSION, "baseline", entries));
}
