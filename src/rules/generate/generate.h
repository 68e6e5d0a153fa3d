/* The build-time program that checks rules/ and turns it into C. */
#ifndef TRAVERSE_TIDY_RULES_GENERATE_H
#define TRAVERSE_TIDY_RULES_GENERATE_H

#include "traverse_tidy/toml.h"

/* A table in one of the input files. */
typedef struct {
    const char *path;
    const tt_toml *toml;
    json_t *value;
    const char *key; /* The NAME of [lists.NAME]. */
    tt_toml_position position;
} gen_table;

typedef TT_VEC(gen_table) gen_tables;

typedef struct {
    tt_arena *arena;
    gen_tables rules, apis, effects, replacements, lists;
    tt_buffer errors; /* One a line. */
} generator;

typedef enum { GEN_TEXT, GEN_TEXTS, GEN_BOOLEAN, GEN_INTEGER } gen_type;

/* A key that a table may have. Arrays of these end in a key without a name. */
typedef struct {
    const char *name;
    gen_type type;
    bool required;
    const char *const *choices; /* The valid strings, ending in NULL. NULL when any is valid. */
} gen_key;

/* check.c */
TT_PRINTF(4) void gen_error(generator *gen, const gen_table *table, const char *key, const char *format, ...);
/* Reports unknown, missing and ill-typed keys. True when there was none. */
bool gen_check_keys(generator *gen, const gen_table *table, const gen_key *keys);
/* Reports `name` when another table has claimed the same `identity` in `seen`. */
void gen_claim(generator *gen, tt_map *seen, const gen_table *table, const char *name, const char *identity);
const char *gen_text(const gen_table *table, const char *key);
bool gen_is_among(const char *const *words, const char *word);

/* phrases.c: the initializers of a table's conditions, and of its effects, each followed by a comma. */
const char *gen_conditions(generator *gen, const gen_table *table);
const char *gen_effects(generator *gen, const gen_table *table);

/* spell.c: C expressions. */
const char *gen_string(tt_arena *arena, const char *text);
const char *gen_strings(tt_arena *arena, const json_t *array);
const char *gen_constant(tt_arena *arena, const char *prefix, const char *word);
const char *gen_rule_id(tt_arena *arena, const char *rule);

/* tables.c and api.c: each checks one kind of table and writes its C. */
void gen_rules(generator *gen, tt_buffer *header, tt_buffer *code);
void gen_replacements(generator *gen, tt_buffer *code);
void gen_lists(generator *gen, tt_buffer *header, tt_buffer *code);
void gen_apis(generator *gen, tt_buffer *code);

#endif
