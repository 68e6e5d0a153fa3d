/* Reads the command line against the option table. */
#include "command.h"
#include "traverse_tidy/os.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum { DECIMAL = 10 };

typedef struct {
    tt_command *command;
    tt_arena *arena;
    char *const *next, *const *end;
    const char *problem;
} parser;

static bool refuse(parser *parse, const char *problem)
{
    parse->problem = problem;
    return false;
}

/* TT_OPTION_COUNT for an unknown name. */
static tt_option_id find_option(const char *name)
{
    tt_option_id id = 0;
    while (id < TT_OPTION_COUNT && !tt_equal(name, tt_option_table[id].name) &&
           !tt_equal(name, tt_option_table[id].alias))
        id++;
    return id;
}

static const char *advice_for(tt_arena *arena, const char *name)
{
    static const char *const compiler_prefixes[] = {"-I", "-D", "-U", "-W", "-std", "-isystem", "-include"};
    for (size_t index = 0; index < TT_COUNT(compiler_prefixes); index++)
        if (tt_starts_with(name, compiler_prefixes[index]))
            return "compiler flags go after '--'";
    const char *bare = name + strspn(name, "-");
    tt_strings names = {0};
    for (const tt_option *option = tt_option_table; option < tt_option_table + TT_OPTION_COUNT; option++) {
        if (!tt_starts_with(option->name, "--"))
            continue;
        if (strlen(bare) > 2 && tt_starts_with(option->name + 2, bare))
            return tt_format(arena, "did you mean '%s'?", option->name);
        TT_PUSH(arena, names, option->name + 2);
    }
    const char *nearest = tt_nearest(arena, bare, &names);
    return nearest ? tt_format(arena, "did you mean '--%s'?", nearest) : "--help lists the options";
}

static bool check_choice(parser *parse, const tt_option *option, const char *value)
{
    for (const char *const *choice = option->choices; *choice; choice++)
        if (tt_equal(*choice, value))
            return true;
    return refuse(parse, tt_format(parse->arena, "%s cannot be '%s'; choose one of: %s", option->name, value,
                                   tt_option_choices(parse->arena, option, ", ")));
}

static bool read_jobs(parser *parse, const char *value)
{
    unsigned long jobs = strtoul(value, NULL, DECIMAL);
    if (value[strspn(value, "0123456789")] || jobs < 1 || jobs > INT_MAX)
        return refuse(parse, tt_format(parse->arena, "-j needs a positive whole number, not '%s'", value));
    parse->command->options.jobs = (unsigned)jobs;
    return true;
}

static bool store(parser *parse, tt_option_id id, const char *value)
{
    tt_command *command = parse->command;
    command->given[id] = value;
    if (id == TT_OPTION_PYTHON)
        TT_PUSH(parse->arena, command->options.pythons, value);
    if (id == TT_OPTION_CHECKS)
        TT_PUSH(parse->arena, command->options.checks, value);
    if (id == TT_OPTION_JOBS)
        return read_jobs(parse, value);
    return !tt_option_table[id].choices || check_choice(parse, &tt_option_table[id], value);
}

/* Splits "--name=value", "-j=4" and "-j4". `value` stays NULL when none is attached. */
static const char *split_option(const char **value, tt_arena *arena, const char *argument)
{
    size_t length = strcspn(argument, "=");
    const char *name = tt_strndup(arena, argument, length);
    if (argument[length])
        *value = argument + length + 1;
    /* clang-tidy takes long options with one dash, so "-python" is a slip and not "-p ython". */
    if (length <= 2 || find_option(tt_format(arena, "-%s", name)) != TT_OPTION_COUNT)
        return name;
    const char *letter = tt_strndup(arena, argument, 2);
    tt_option_id id = find_option(letter);
    if (id == TT_OPTION_COUNT || !tt_option_table[id].value)
        return name;
    *value = argument + 2;
    return letter;
}

static bool read_option(parser *parse, const char *argument)
{
    tt_arena *arena = parse->arena;
    const char *value = NULL;
    const char *name = split_option(&value, arena, argument);
    tt_option_id id = find_option(name);
    if (id == TT_OPTION_COUNT)
        return refuse(parse, tt_format(arena, "unknown option '%s'; %s", name, advice_for(arena, name)));
    const tt_option *option = &tt_option_table[id];
    if (!option->value)
        return value ? refuse(parse, tt_format(arena, "%s takes no value", name)) : store(parse, id, "");
    if (!value && parse->next < parse->end && !tt_starts_with(*parse->next, "--"))
        value = *parse->next++;
    if (!value || (!*value && id != TT_OPTION_CHECKS))
        return refuse(parse, tt_format(arena, "%s needs a value: %s %s", name, name,
                                       option->choices ? tt_option_choices(arena, option, "|") : option->value));
    return store(parse, id, value);
}

static bool read_argument(parser *parse)
{
    tt_options *options = &parse->command->options;
    const char *argument = *parse->next++;
    if (tt_equal(argument, "--")) {
        while (parse->next < parse->end)
            TT_PUSH(parse->arena, options->flags, *parse->next++);
        return true;
    }
    if (tt_equal(argument, "-"))
        return refuse(parse, "source cannot be read from standard input; name a file or a folder");
    if (!*argument)
        return refuse(parse, "a PATH is empty");
    if (argument[0] == '-')
        return read_option(parse, argument);
    TT_PUSH(parse->arena, options->paths, argument);
    return true;
}

static bool check_conflicts(parser *parse)
{
    static const tt_option_id conflicts[][2] = {
        {TT_OPTION_LSP, TT_OPTION_FIX},
        {TT_OPTION_LSP, TT_OPTION_DIFF},
        {TT_OPTION_LSP, TT_OPTION_OUTPUT},
        {TT_OPTION_LSP, TT_OPTION_WRITE_BASELINE},
        {TT_OPTION_DIFF, TT_OPTION_WRITE_BASELINE},
    };
    const char *const *given = parse->command->given;
    for (size_t index = 0; index < TT_COUNT(conflicts); index++) {
        const tt_option_id *pair = conflicts[index];
        if (given[pair[0]] && given[pair[1]])
            return refuse(parse, tt_format(parse->arena, "%s cannot be used with %s", tt_option_table[pair[0]].name,
                                           tt_option_table[pair[1]].name));
    }
    return true;
}

static bool is_source(const char *path)
{
    static const char *const suffixes[] = {".c", ".h", ".cc", ".hh", ".cpp", ".hpp", ".cxx", ".hxx"};
    for (size_t index = 0; index < TT_COUNT(suffixes); index++)
        if (tt_ends_with(path, suffixes[index]))
            return true;
    return false;
}

/* After `--output *.c` with the report's name forgotten, the first source file would be lost. */
static bool check_output(parser *parse)
{
    const char *output = parse->command->given[TT_OPTION_OUTPUT];
    if (!output || !is_source(output) || !tt_is_file(output))
        return true;
    return refuse(parse, tt_format(parse->arena, "--output would overwrite the source file '%s'", output));
}

static void fill_options(tt_options *options, const char *const *given)
{
    options->database_folder = given[TT_OPTION_DATABASE];
    options->free_threaded = given[TT_OPTION_FREE_THREADED] != NULL;
    options->strict = given[TT_OPTION_STRICT] != NULL;
    options->fail_on = given[TT_OPTION_FAIL_ON];
    options->min_python = given[TT_OPTION_MIN_PYTHON];
    options->baseline = given[TT_OPTION_BASELINE];
    options->no_cache = given[TT_OPTION_NO_CACHE] != NULL;
    options->cache_folder = given[TT_OPTION_CACHE_DIR];
    options->call_graph = tt_equal(given[TT_OPTION_FORMAT], "dot");
    options->show_types = given[TT_OPTION_SHOW_TYPES] != NULL;
    options->types_if_known = tt_equal(given[TT_OPTION_FORMAT], "json");
    options->dump_ir = given[TT_OPTION_DUMP_IR] != NULL;
    options->exhaustive = given[TT_OPTION_EXHAUSTIVE] != NULL;
}

bool tt_command_parse(tt_command *command, const char **problem, int argc, char *const *argv)
{
    parser parse = {.command = command, .arena = command->arena, .next = argv + 1, .end = argv + argc};
    bool valid = true;
    while (valid && parse.next < parse.end)
        valid = read_argument(&parse);
    valid = valid && check_conflicts(&parse) && check_output(&parse);
    fill_options(&command->options, command->given);
    *problem = parse.problem;
    return valid;
}
