/* Reads the commands of a CMake script that set variables and describe targets. */
#include "script_cmake.h"
#include "roles.h"
#include "traverse_tidy/os.h"

#include <ctype.h>
#include <string.h>

enum { LONGEST_TEXT = 4096 };

static const tt_script_values *lookup(tt_script *script, const char *name)
{
    const tt_script_values *values = tt_script_variable(script, name);
    tt_script_values *folder = TT_NEW(script->arena, tt_script_values);
    if (tt_equal(name, "CMAKE_CURRENT_SOURCE_DIR"))
        *folder = tt_script_text(script, script->folder);
    else if (tt_equal(name, "CMAKE_SOURCE_DIR") || (tt_equal(name, "PROJECT_SOURCE_DIR") && !(values && values->count)))
        *folder = tt_script_text(script, tt_path_parent(script->arena, script->path));
    else if (tt_ends_with(name, "_BINARY_DIR"))
        *folder = tt_script_text(script, TT_COMPUTED TT_COMPUTED);
    return folder->count ? folder : values;
}

/* Replaces each ${NAME} that has one value. One with none or several is computed, as is a generator expression. */
static const char *substitute(tt_script *script, const char *text)
{
    tt_buffer result = {.arena = script->arena};
    for (const char *at = text; *at && result.size < LONGEST_TEXT; at++) {
        const char *end = tt_starts_with(at, "${") ? strchr(at, '}') : NULL;
        const tt_script_values *values =
            end ? lookup(script, tt_strndup(script->arena, at + 2, (size_t)(end - at - 2))) : NULL;
        if (tt_starts_with(at, "$<") || tt_starts_with(at, "$ENV{")) {
            tt_buffer_puts(&result, TT_COMPUTED TT_COMPUTED);
            break;
        }
        if (!end)
            tt_buffer_add(&result, at, 1);
        else
            tt_buffer_puts(&result, values && values->count == 1 ? values->items[0].text : TT_COMPUTED);
        at = end ? end : at;
    }
    return tt_buffer_text(&result);
}

/* A generator expression that tests a platform or a switch, as $<NOT:$<PLATFORM_ID:Windows>> does. */
static tt_certainty judge_expression(tt_script *script, char *text)
{
    TT_VEC(tt_script_token) words = {0};
    while (text) {
        const char *word = strsep(&text, "$<>{}:,");
        if (tt_equal(word, "AND") || tt_equal(word, "OR"))
            return TT_MAYBE;
        if (*word && !tt_equal(word, "BOOL"))
            TT_PUSH(script->arena, words, (tt_script_token){.kind = TT_SCRIPT_WORD, .text = word});
    }
    return words.count ? tt_script_condition(script, words.items, words.items + words.count) : TT_MAYBE;
}

/* The colon in "$<CONDITION:VALUE>" where the condition is an expression too. NULL for any other text. */
static const char *after_condition(const char *text)
{
    if (!tt_starts_with(text, "$<$<") || !tt_ends_with(text, ">"))
        return NULL;
    size_t depth = 0;
    for (text += 3; *text && (depth += (*text == '<') - (*text == '>'));)
        text++;
    return tt_starts_with(text, ">:") ? text + 1 : NULL;
}

static void add_plain_argument(tt_script_values *arguments, tt_script *script, const char *text)
{
    static const char build_interface[] = "$<BUILD_INTERFACE:";
    if (tt_starts_with(text, build_interface) && tt_ends_with(text, ">"))
        text = tt_strndup(script->arena, text + strlen(build_interface), strlen(text) - strlen(build_interface) - 1);
    const char *end = tt_starts_with(text, "${") ? strchr(text, '}') : NULL;
    const tt_script_values *list =
        end && !end[1] ? lookup(script, tt_strndup(script->arena, text + 2, strlen(text) - 3)) : NULL;
    if (list) {
        tt_script_append(arguments, script, list);
        return;
    }
    for (char *rest = tt_strdup(script->arena, substitute(script, text)); rest;) {
        tt_script_values part = tt_script_text(script, strsep(&rest, ";"));
        tt_script_append(arguments, script, &part);
    }
}

static void add_argument(tt_script_values *arguments, tt_script *script, const char *text)
{
    const char *colon = after_condition(text);
    if (!colon) {
        add_plain_argument(arguments, script, text);
        return;
    }
    tt_script_if(script, judge_expression(script, tt_strndup(script->arena, text, (size_t)(colon - text))));
    add_plain_argument(arguments, script, tt_strndup(script->arena, colon + 1, strlen(colon) - 2));
    tt_script_end_if(script);
}

tt_script_values tt_cmake_expand(tt_script *script, const tt_script_token *begin, const tt_script_token *end)
{
    tt_script_values arguments = {0};
    for (const tt_script_token *token = begin; token < end; token++)
        if (token->kind != TT_SCRIPT_MARK)
            add_argument(&arguments, script, token->text);
    return arguments;
}

/* The arguments from `first` on, without keywords. */
static tt_script_values rest(const command *self, size_t first)
{
    static const char *keywords[] = {"PUBLIC", "PRIVATE", "INTERFACE", "SYSTEM", "BEFORE", "AFTER", "PARENT_SCOPE"};
    const tt_strings skipped = {.items = keywords, .count = TT_COUNT(keywords)};
    tt_script_values values = {0};
    for (size_t i = first; i < self->arguments.count && !tt_equal(argument(self, i), "CACHE"); i++)
        if (!tt_strings_contain(&skipped, argument(self, i)))
            TT_PUSH(self->script->arena, values, self->arguments.items[i]);
    return values;
}

static const char *after_keyword(const command *self, const char *keyword, const char *otherwise)
{
    for (size_t i = 0; i < self->arguments.count; i++)
        if (tt_equal(argument(self, i), keyword))
            return argument(self, i + 1);
    return otherwise;
}

static tt_script_target **target_named(const command *self)
{
    tt_script *script = self->script;
    const char *key = tt_format(script->arena, "target %s", argument(self, 0));
    return (tt_script_target **)tt_map_slot(script->arena, &script->variables, key, strlen(key));
}

/* What a target passes on to those that link with it is given to all. */
static void add_flags(const command *self, const char *prefix, const tt_script_values *values, bool of_target)
{
    tt_script *script = self->script;
    tt_script_values flags = tt_script_flags(script, prefix, values);
    bool passed_on = tt_equal(argument(self, 1), "PUBLIC") || tt_equal(argument(self, 1), "INTERFACE");
    tt_script_target *target = of_target ? *target_named(self) : NULL;
    if (of_target && !(passed_on && !(target && target->is_test))) {
        if (target)
            tt_script_give(target, script, &flags);
        return;
    }
    TT_EACH (flag, flags)
        flag->folder = of_target ? tt_path_parent(script->arena, script->path) : script->folder;
    tt_script_append(&script->common, script, &flags);
}

/* `name` is that of a variable, or of a property of the command's target. */
static void set_standard(const command *self, const char *name, const char *year, bool of_target)
{
    bool cxx = tt_equal(name, of_target ? "CXX_STANDARD" : "CMAKE_CXX_STANDARD");
    if (!cxx && !tt_equal(name, of_target ? "C_STANDARD" : "CMAKE_C_STANDARD"))
        return;
    tt_script_values value = tt_script_text(self->script, year);
    add_flags(self, cxx ? "-std=gnu++" : "-std=gnu", &value, of_target);
}

static void set_variable(const command *self, size_t index, bool append)
{
    const char *name = argument(self, index);
    tt_script_values values = rest(self, index + 1);
    if (tt_map_get(&self->script->options, name) && *after_keyword(self, "CACHE", ""))
        return;
    TT_EACH (value, tt_equal(argument(self, 0), "GLOB_RECURSE") ? values : (tt_script_values){0}) {
        const char *last = tt_path_name(value->text);
        value->text = tt_format(self->script->arena, "%.*s**/%s", (int)(last - value->text), value->text, last);
    }
    set_standard(self, name, argument(self, index + 1), false);
    if (tt_equal(name, "CMAKE_C_FLAGS") || tt_equal(name, "CMAKE_CXX_FLAGS"))
        add_flags(self, "", &values, false);
    else
        tt_script_assign(self->script, name, &values, append);
}

static bool run_flags_command(const command *self)
{
    static const struct {
        const char *name, *prefix;
    } commands[] = {{"add_definitions", ""},
                    {"*_compile_definitions", "-D"},
                    {"*_compile_options", ""},
                    {"*include_directories", "-I"}};
    bool of_target = tt_starts_with(self->name, "target_");
    for (size_t i = 0; i < TT_COUNT(commands); i++) {
        if (!tt_glob(commands[i].name, self->name))
            continue;
        tt_script_values values = rest(self, of_target);
        add_flags(self, commands[i].prefix, &values, of_target);
        return true;
    }
    return false;
}

/* Sets a property of the target or the source that the command names first. */
static void set_property(const command *self, const char *name, const tt_script_values *values, bool of_source)
{
    static const char *const prefixes[][2] = {
        {"COMPILE_DEFINITIONS", "-D"}, {"COMPILE_FLAGS", ""}, {"COMPILE_OPTIONS", ""}, {"INCLUDE_DIRECTORIES", "-I"}};
    tt_script *script = self->script;
    if (!of_source && values->count)
        set_standard(self, name, values->items[0].text, true);
    for (size_t i = 0; i < TT_COUNT(prefixes); i++) {
        if (!tt_equal(name, prefixes[i][0]))
            continue;
        if (!of_source) {
            add_flags(self, prefixes[i][1], values, true);
            continue;
        }
        tt_script_values flags = tt_script_flags(script, prefixes[i][1], values);
        TT_EACH (flag, flags)
            flag->folder = tt_path_real(script->arena, tt_path_join(script->arena, script->folder, argument(self, 0)));
        tt_script_append(&script->common, script, &flags);
    }
}

/* set_property gives one property all the rest. The other commands give each a single argument, which may be a list.
 */
static bool run_property_command(const command *self)
{
    tt_script *script = self->script;
    bool single = tt_equal(self->name, "set_property");
    const char *kind = single ? argument(self, 0) : self->name;
    bool of_source = tt_equal(kind, "SOURCE") || tt_equal(kind, "set_source_files_properties");
    if (!of_source && !tt_equal(kind, "TARGET") && !tt_equal(kind, "set_target_properties"))
        return false;
    const tt_script_token *first = self->begin;
    while (first < self->end && !tt_starts_with(first->text, "PROPERT"))
        first++;
    TT_EACH (subject, tt_cmake_expand(script, self->begin + single, first)) {
        command one = {.script = script, .arguments = {.items = subject, .count = 1}};
        for (const tt_script_token *name = first + 1; name + 1 < self->end; name = single ? self->end : name + 2) {
            tt_script_values values = tt_cmake_expand(script, name + 1, single ? self->end : name + 2);
            set_property(&one, name->text, &values, of_source);
        }
    }
    return true;
}

static void set_features(const command *self)
{
    TT_EACH (feature, self->arguments) {
        tt_script_values year = tt_script_text(self->script, feature->text + strcspn(feature->text, "0123456789"));
        /* It is a least standard, and the default has the older ones. */
        if (tt_starts_with(feature->text, "cxx_std_2"))
            add_flags(self, "-std=gnu++", &year, true);
    }
}

static bool run_target_command(const command *self)
{
    tt_script *script = self->script;
    bool program = tt_equal(self->name, "add_executable");
    if (program || tt_glob("*add_library", self->name) || tt_glob("*_add_module", self->name)) {
        *target_named(self) = tt_script_new_target(script);
        (*target_named(self))->is_test = program && tt_is_test_path(script->project, script->folder, argument(self, 0));
    } else if (!tt_equal(self->name, "target_sources")) {
        return false;
    }
    if (*target_named(self))
        tt_script_give(*target_named(self), script, &self->arguments);
    return true;
}

static void set_text(tt_script *script, const char *name, const char *text)
{
    tt_script_values value = tt_script_text(script, text);
    tt_script_assign(script, name, &value, false);
}

static void start_project(const command *self)
{
    tt_script *script = self->script;
    set_text(script, "PROJECT_NAME", argument(self, 0));
    set_text(script, "PROJECT_SOURCE_DIR", script->folder);
    set_text(script, tt_format(script->arena, "%s_SOURCE_DIR", argument(self, 0)), script->folder);
    static const char *const parts[] = {"PROJECT_VERSION_MAJOR", "PROJECT_VERSION_MINOR", "PROJECT_VERSION_PATCH"};
    char *version = tt_strdup(script->arena, after_keyword(self, "VERSION", TT_COMPUTED));
    set_text(script, "PROJECT_VERSION", tt_strdup(script->arena, version));
    for (size_t i = 0; i < TT_COUNT(parts); i++)
        set_text(script, parts[i], version ? strsep(&version, ".") : TT_COMPUTED);
}

/* Its macros are attributes, which mean nothing here. */
static void add_export_header(const command *self)
{
    static const char *const kinds[] = {"EXPORT", "NO_EXPORT", "DEPRECATED", "DEPRECATED_EXPORT"};
    tt_arena *arena = self->script->arena;
    char *base = tt_strdup(arena, after_keyword(self, "BASE_NAME", argument(self, 0)));
    char *file = tt_format(arena, "%s_export.h", base);
    for (size_t i = 0; base[i]; i++) {
        file[i] = (char)tolower((unsigned char)base[i]);
        base[i] = (char)(isalnum((unsigned char)base[i]) ? toupper((unsigned char)base[i]) : '_');
    }
    tt_buffer text = {.arena = arena};
    for (size_t i = 0; i < TT_COUNT(kinds); i++)
        tt_buffer_printf(&text, "#define %s\n",
                         after_keyword(self, tt_format(arena, "%s_MACRO_NAME", kinds[i]),
                                       tt_format(arena, "%s_%s", base, kinds[i])));
    tt_script_add_output(self->script, after_keyword(self, "EXPORT_FILE_NAME", file), NULL, text.data);
}

void tt_cmake_run(const command *self)
{
    const char *name = self->name;
    if (run_flags_command(self) || run_target_command(self) || run_property_command(self))
        return;
    if (tt_equal(name, "set"))
        set_variable(self, 0, false);
    else if (tt_equal(argument(self, 0), "APPEND") || tt_starts_with(argument(self, 0), "GLOB"))
        set_variable(self, 1, tt_equal(argument(self, 0), "APPEND"));
    else if (tt_equal(name, "option") && !tt_map_get(&self->script->options, argument(self, 0)))
        set_text(self->script, argument(self, 0), *argument(self, 2) ? argument(self, 2) : "OFF");
    else if (tt_equal(name, "target_compile_features"))
        set_features(self);
    else if (tt_equal(name, "project"))
        start_project(self);
    else if (tt_equal(name, "configure_file"))
        tt_script_add_output(self->script, argument(self, 1), argument(self, 0), NULL);
    else if (tt_equal(name, "generate_export_header"))
        add_export_header(self);
}
