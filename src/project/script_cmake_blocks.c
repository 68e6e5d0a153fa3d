/* Follows the control flow of a CMake script: its branches, loops, functions and included files. */
#include "script_cmake.h"
#include "traverse_tidy/os.h"

#include <ctype.h>
#include <string.h>

/* A script that calls itself without end is cut short here. */
enum { DEEPEST_CALLS = 30, MOST_COMMANDS = 100000 };

typedef struct {
    tt_script_values head;              /* The arguments of the command that opens it. */
    const tt_script_token *begin, *end; /* Its body. */
} block;

static void run_block(tt_script *script, const block *body);

/* The first command from `token` on, without its arguments. Its name is NULL if there is none before `end`. */
static command next_command(tt_script *script, const tt_script_token *token, const tt_script_token *end)
{
    while (token < end &&
           (token->kind != TT_SCRIPT_LINE || token[1].kind != TT_SCRIPT_WORD || !tt_script_is(token + 2, "(")))
        token++;
    if (token >= end || ++script->commands > MOST_COMMANDS)
        return (command){.end = end};
    char *name = tt_strdup(script->arena, token[1].text);
    for (char *at = name; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    command found = {.script = script, .name = name, .begin = token + 3, .end = token + 3};
    while (found.end < end && found.end->kind != TT_SCRIPT_LINE)
        found.end++;
    return found;
}

static block block_after(const command *opening, const tt_script_token *end)
{
    block found = {.head = opening->arguments, .begin = opening->end, .end = opening->end};
    for (size_t depth = 1; depth && found.end < end;) {
        command inner = next_command(opening->script, found.end, end);
        depth += tt_equal(inner.name, opening->name);
        depth -= inner.name && tt_starts_with(inner.name, "end") && tt_equal(inner.name + 3, opening->name);
        found.end = inner.end;
    }
    return found;
}

static tt_script_values slice(const tt_script_values *values, size_t first, size_t count)
{
    if (first >= values->count)
        return (tt_script_values){0};
    size_t left = values->count - first;
    return (tt_script_values){.items = values->items + first, .count = count < left ? count : left};
}

/* Sets a variable whatever it held in any branch, and returns what that was. */
static tt_script_values rebind(tt_script *script, const char *name, tt_script_values values)
{
    tt_script_values *variable = tt_map_object(script->arena, &script->variables, name, strlen(name), sizeof *variable);
    tt_script_values before = *variable;
    *variable = (tt_script_values){0};
    TT_EACH (value, values)
        TT_PUSH(script->arena, *variable, *value);
    return before;
}

static block **function_named(tt_script *script, const char *name)
{
    char *key = tt_format(script->arena, "function %s", name);
    for (char *at = key; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    return (block **)tt_map_slot(script->arena, &script->variables, key, strlen(key));
}

/* Each keyword gets the values up to the next, and counts as a switch if it has none. */
static void parse_arguments(const command *self)
{
    tt_script *script = self->script;
    bool of_call = tt_equal(argument(self, 0), "PARSE_ARGV");
    size_t first = of_call ? 3 : 1;
    const tt_script_values *call = tt_script_variable(script, "ARGN");
    if (self->begin + first + 3 > self->end || (of_call && !call))
        return;
    const char *prefix = argument(self, first - 1);
    const char *name = tt_format(script->arena, "%s_UNPARSED_ARGUMENTS", prefix);
    rebind(script, name, (tt_script_values){0});
    tt_strings keywords = {0};
    TT_EACH (keyword, tt_cmake_expand(script, self->begin + first, self->begin + first + 3)) {
        TT_PUSH(script->arena, keywords, keyword->text);
        rebind(script, tt_format(script->arena, "%s_%s", prefix, keyword->text), (tt_script_values){0});
    }
    TT_EACH (value, of_call ? *call : tt_cmake_expand(script, self->begin + first + 3, self->end)) {
        if (tt_strings_contain(&keywords, value->text))
            name = tt_format(script->arena, "%s_%s", prefix, value->text);
        else
            tt_script_assign(script, name, &(tt_script_values){.items = value, .count = 1}, true);
    }
}

/* NOLINTBEGIN(misc-no-recursion): bounded by DEEPEST_CALLS */
static void call(const command *self, const block *function)
{
    tt_script *script = self->script;
    for (size_t i = 1; i < function->head.count; i++)
        rebind(script, function->head.items[i].text, slice(&self->arguments, i - 1, 1));
    tt_script_values all = rebind(script, "ARGV", self->arguments);
    tt_script_values rest = rebind(script, "ARGN", slice(&self->arguments, function->head.count - 1, SIZE_MAX));
    run_block(script, function);
    rebind(script, "ARGV", all);
    rebind(script, "ARGN", rest);
}

static void loop(const command *self, const block *body)
{
    tt_script *script = self->script;
    bool has_keywords = tt_equal(argument(self, 1), "IN");
    bool of_lists = tt_equal(argument(self, 2), "LISTS");
    tt_script_values items = {0};
    TT_EACH (each, slice(&self->arguments, has_keywords ? 3 : 1, SIZE_MAX)) {
        const tt_script_values *list = of_lists ? tt_script_variable(script, each->text) : NULL;
        tt_script_append(&items, script, list ? list : &(tt_script_values){.items = each, .count = 1});
    }
    if (!items.count || tt_equal(argument(self, 1), "RANGE"))
        items = tt_script_text(script, TT_COMPUTED);
    for (size_t i = 0; i < items.count && script->commands < MOST_COMMANDS; i++) {
        rebind(script, argument(self, 0), slice(&items, i, 1));
        run_block(script, body);
    }
}

static void include(const command *self)
{
    tt_script *script = self->script;
    const char *path = tt_path_join(script->arena, script->folder, argument(self, 0));
    const tt_script_values *folders = tt_script_variable(script, "CMAKE_MODULE_PATH");
    for (size_t i = 0; folders && i < folders->count && !tt_is_file(path); i++)
        path = tt_path_join(script->arena, script->folder,
                            tt_format(script->arena, "%s/%s.cmake", folders->items[i].text, argument(self, 0)));
    if (tt_is_file(path))
        tt_script_read_cmake(script, tt_path_real(script->arena, path));
}

/* A project that is nested in another leaves the outer one's name and folder alone. */
static void add_subdirectory(const command *self)
{
    static const char *const names[] = {"PROJECT_NAME", "PROJECT_SOURCE_DIR"};
    tt_script *script = self->script;
    tt_script_values outer[TT_COUNT(names)];
    for (size_t i = 0; i < TT_COUNT(names); i++) {
        outer[i] = rebind(script, names[i], (tt_script_values){0});
        rebind(script, names[i], outer[i]);
    }
    tt_script_enter(script, tt_path_join(script->arena, script->folder, argument(self, 0)));
    for (size_t i = 0; i < TT_COUNT(names); i++)
        rebind(script, names[i], outer[i]);
}

static void run_simple(const command *self)
{
    const block *function = *function_named(self->script, self->name);
    if (function)
        call(self, function);
    else if (tt_equal(self->name, "include"))
        include(self);
    else if (tt_equal(self->name, "add_subdirectory"))
        add_subdirectory(self);
    else if (tt_equal(self->name, "cmake_parse_arguments"))
        parse_arguments(self);
    else
        tt_cmake_run(self);
}

/* Returns where the script goes on. */
static const tt_script_token *run(command *self, const tt_script_token *end)
{
    tt_script *script = self->script;
    const char *name = self->name;
    if (tt_equal(name, "if")) {
        tt_script_if(script, tt_script_condition(script, self->begin, self->end));
    } else if (tt_equal(name, "elseif")) {
        tt_script_else_if(script, tt_script_condition(script, self->begin, self->end));
    } else if (tt_equal(name, "else")) {
        tt_script_else_if(script, TT_ALWAYS);
    } else if (tt_equal(name, "endif")) {
        tt_script_end_if(script);
    } else if (tt_script_guard(script)) {
        self->arguments = tt_cmake_expand(script, self->begin, self->end);
        if (!tt_equal(name, "foreach") && !tt_equal(name, "function") && !tt_equal(name, "macro")) {
            run_simple(self);
            return self->end;
        }
        block *body = TT_NEW(script->arena, block);
        *body = block_after(self, end);
        if (tt_equal(name, "foreach"))
            loop(self, body);
        else if (body->head.count)
            *function_named(script, argument(self, 0)) = body;
        return body->end;
    }
    return self->end;
}

static void run_block(tt_script *script, const block *body)
{
    if (script->depth == DEEPEST_CALLS)
        return;
    script->depth++;
    command each = next_command(script, body->begin, body->end);
    while (each.name)
        each = next_command(script, run(&each, body->end), body->end);
    script->depth--;
}

void tt_script_read_cmake(tt_script *script, const char *path)
{
    block file = {.begin = tt_script_lex(script, path, TT_SCRIPT_CMAKE)};
    if (!file.begin)
        return;
    for (file.end = file.begin; file.end->kind != TT_SCRIPT_END; file.end++)
        tt_script_note_word(script, file.end);
    tt_script_values outer =
        rebind(script, "CMAKE_CURRENT_LIST_DIR", tt_script_text(script, tt_path_parent(script->arena, path)));
    run_block(script, &file);
    rebind(script, "CMAKE_CURRENT_LIST_DIR", outer);
}
/* NOLINTEND(misc-no-recursion) */
