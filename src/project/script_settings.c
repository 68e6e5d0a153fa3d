/* Reads the extensions and flags that setup.cfg and pyproject.toml declare, Meson's options, and Autoconf's
 * headers. */
#include "script.h"
#include "traverse_tidy/os.h"
#include "traverse_tidy/toml.h"

#include <string.h>
#include <strings.h>

static void add_flags(tt_script_values *flags, tt_script *script, const char *prefix, const char *text)
{
    tt_script_values value = tt_script_text(script, text);
    value = tt_script_flags(script, prefix, &value);
    tt_script_append(flags, script, &value);
}

static const char *prefix_of_option(const char *key)
{
    if (strcasecmp(key, "define") == 0)
        return "-D";
    if (strcasecmp(key, "undef") == 0)
        return "-U";
    return strcasecmp(key, "include_dirs") == 0 || strcasecmp(key, "include-dirs") == 0 ? "-I" : NULL;
}

void tt_script_read_setup_cfg(tt_script *script, const char *path)
{
    tt_source *source = tt_sources_get(script->project->sources, path);
    bool in_section = false;
    const char *prefix = NULL;
    for (uint32_t number = 1; source && number <= tt_source_line_count(source); number++) {
        tt_span span = tt_source_line(source, number);
        char *rest = tt_strndup(script->arena, source->text + span.begin, span.end - span.begin);
        rest[strcspn(rest, "#")] = '\0';
        if (*rest == '[')
            in_section = tt_starts_with(rest, "[build_ext]");
        if (*rest && !strchr(" \t", *rest))
            prefix = prefix_of_option(strsep(&rest, " \t=:"));
        while (in_section && prefix && rest) {
            const char *word = strsep(&rest, " \t=:,");
            if (*word)
                add_flags(&script->common, script, prefix, word);
        }
    }
}

/* An element of `define-macros` is a list of a name and perhaps a value. */
static const char *text_of(tt_arena *arena, json_t *element)
{
    if (!json_is_array(element))
        return json_string_value(element);
    const char *name = json_string_value(json_array_get(element, 0));
    const char *value = json_string_value(json_array_get(element, 1));
    return name && value ? tt_format(arena, "%s=%s", name, value) : name;
}

static void read_extension(tt_script *script, json_t *extension)
{
    static const struct {
        const char *key, *prefix;
    } keys[] = {{"sources", NULL},
                {"define-macros", "-D"},
                {"undef-macros", "-U"},
                {"include-dirs", "-I"},
                {"extra-compile-args", ""}};
    tt_script_target *target = tt_script_new_target(script);
    for (size_t i = 0; i < TT_COUNT(keys); i++) {
        size_t index = 0;
        json_t *element = NULL;
        json_array_foreach (json_object_get(extension, keys[i].key), index, element) {
            const char *text = text_of(script->arena, element);
            tt_script_values value = tt_script_text(script, tt_strdup(script->arena, text ? text : ""));
            if (keys[i].prefix)
                value = tt_script_flags(script, keys[i].prefix, &value);
            tt_script_give(target, script, &value);
        }
    }
}

void tt_script_read_pyproject(tt_script *script, const char *path)
{
    const tt_source *source = tt_sources_get(script->project->sources, path);
    tt_toml toml = {0};
    if (!source || !strstr(source->text, "ext-modules") ||
        !tt_toml_parse(&toml, script->arena, source->text, source->size))
        return;
    json_t *setuptools = json_object_get(json_object_get(toml.root, "tool"), "setuptools");
    size_t index = 0;
    json_t *extension = NULL;
    json_array_foreach (json_object_get(setuptools, "ext-modules"), index, extension)
        read_extension(script, extension);
    json_decref(toml.root);
}

const char *tt_script_option(const tt_script *script, const char *name)
{
    const char *value = tt_map_get(&script->options, name);
    return value ? value : TT_COMPUTED;
}

/* The first value stands. A switch is a variable too, for conditions. */
static void set_option(tt_script *script, const char *name, const char *text)
{
    if (tt_map_get(&script->options, name))
        return;
    tt_script_values value = tt_script_text(script, tt_strdup(script->arena, text));
    tt_map_set(script->arena, &script->options, tt_strdup(script->arena, name), value.items[0].text);
    if (script->language == TT_SCRIPT_CMAKE || tt_equal(text, "true") || tt_equal(text, "false"))
        tt_script_assign(script, name, &value, false);
}

/* Arguments such as "-DNAME=ON" and "-DNAME:BOOL=ON". */
static void set_options(tt_script *script, json_t *arguments)
{
    size_t index = 0;
    json_t *argument = NULL;
    json_array_foreach (arguments, index, argument) {
        const char *text = json_string_value(argument);
        if (text && tt_starts_with(text, "-D") && strchr(text, '='))
            set_option(script, tt_strndup(script->arena, text + 2, strcspn(text + 2, ":=")), strchr(text, '=') + 1);
    }
}

void tt_script_read_backend_options(tt_script *script)
{
    const char *path = tt_path_join(script->arena, script->project->root, "pyproject.toml");
    const tt_source *source = tt_is_file(path) ? tt_sources_get(script->project->sources, path) : NULL;
    const char *backend = script->language == TT_SCRIPT_CMAKE ? "scikit-build" : "meson-python";
    tt_toml toml = {0};
    if (!source || !strstr(source->text, backend) || !tt_toml_parse(&toml, script->arena, source->text, source->size))
        return;
    json_t *settings = json_object_get(json_object_get(toml.root, "tool"), backend);
    json_t *cmake = json_object_get(settings, "cmake");
    set_options(script, json_object_get(json_object_get(settings, "args"), "setup"));
    set_options(script, json_object_get(cmake, "args"));
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach (json_object_get(cmake, "define"), name, value) {
        json_t *given = json_is_object(value) ? json_object_get(value, "default") : value;
        if (json_is_boolean(given))
            set_option(script, name, json_is_true(given) ? "ON" : "OFF");
        else if (json_is_string(given))
            set_option(script, name, json_string_value(given));
    }
    json_decref(toml.root);
}

void tt_script_read_meson_options(tt_script *script, const char *path)
{
    const char *name = NULL;
    const tt_script_token *token = tt_script_lex(script, path, TT_SCRIPT_MESON);
    for (; token && token->kind != TT_SCRIPT_END; token++) {
        if (tt_script_is(token, "option") && tt_script_is(token + 1, "("))
            name = token[2].text;
        if (name && tt_script_is(token, "value") && tt_script_is(token + 1, ":") && token[2].kind != TT_SCRIPT_MARK &&
            *token[2].text)
            set_option(script, name, token[2].text);
    }
}

/* Its macros depend on tests that are not run, so each is defined only if an error asks for it. */
void tt_script_read_autoconf(tt_script *script, const char *path)
{
    static const char *const always[] = {"PACKAGE", "PACKAGE_NAME", "PACKAGE_STRING", "PACKAGE_VERSION", "VERSION"};
    tt_arena *arena = script->arena;
    const tt_source *source = tt_sources_get(script->project->sources, path);
    for (size_t i = 0; i < TT_COUNT(always); i++)
        tt_map_set(arena, &script->macros, always[i], tt_format(arena, "-D%s=\"" TT_COMPUTED "\"", always[i]));
    const char *previous = "";
    for (char *rest = source ? tt_strdup(arena, source->text) : NULL; rest;) {
        const char *word = strsep(&rest, " \t\r\n()[],:");
        if (!*word)
            continue;
        if (tt_glob("A*_CONFIG_HEADER*", previous))
            tt_script_add_output(script, word, NULL, "");
        else if (tt_starts_with(previous, "AC_DEFINE"))
            tt_map_set(arena, &script->macros, word, tt_format(arena, "-D%s=" TT_COMPUTED, word));
        previous = word;
    }
}
