/* Reads traverse-tidy.toml or pyproject.toml, and lays the options over it. */
#include "state.h"
#include "traverse_tidy/os.h"
#include "traverse_tidy/toml.h"

#include <errno.h>
#include <string.h>

enum { DEFAULT_MIN_PYTHON = 10 };

typedef struct {
    tt_project *project;
    tt_errors *errors;
    const char *file; /* NULL for the options. */
    tt_toml toml;
} reader;

/* Each takes one string for a setting, and returns what is wrong with it or NULL. */
typedef const char *setter(tt_project *project, const char *text);

static const char *set_checks(tt_project *project, const char *text)
{
    return tt_select_checks(project->settings.enabled, project->arena, text);
}

static const char *add_exclude(tt_project *project, const char *text)
{
    tt_arena *arena = project->arena;
    if (!*text)
        return "an empty path would exclude everything";
    if (*text == '!')
        return "a pattern cannot be negated with '!'";
    /* As in .gitignore, a leading slash may stand for the root. */
    const char *path = tt_path_real(arena, tt_path_join(arena, project->root, text));
    if (*text == '/' && !tt_path_within(path, project->root))
        path = tt_path_real(arena, tt_format(arena, "%s%s", project->root, text));
    const char *relative = tt_path_relative(arena, path, project->root);
    TT_PUSH(arena, project->settings.exclude, tt_equal(relative, ".") ? "*" : relative);
    return NULL;
}

static const char *add_flag(tt_project *project, const char *text)
{
    /* A space is in order within a value, as in -Imy dir and -DNAME="a -b". */
    static const char *const several[] = {"-I *", "-D *", "-U *", "-x *", "-include *", "-isystem *", "-iquote *"};
    bool wrong = tt_glob("-* -*", text) && !tt_glob("-D*=\"*\"", text) && !tt_glob("-I* - *", text);
    for (size_t i = 0; i < TT_COUNT(several); i++)
        wrong = wrong || tt_glob(several[i], text);
    if (wrong)
        return tt_format(project->arena, "'%s' holds several arguments; give each a string of its own", text);
    TT_PUSH(project->arena, project->settings.flags, text);
    return NULL;
}

static const char *add_allow(tt_project *project, const char *text)
{
    TT_PUSH(project->arena, project->settings.allow, text);
    return NULL;
}

static const char *add_root(tt_project *project, const char *text)
{
    TT_PUSH(project->arena, project->settings.roots, text);
    return NULL;
}

static const char *set_min_python(tt_project *project, const char *text)
{
    project->settings.min_python = tt_version_parse(text);
    if (project->settings.min_python < 0)
        return tt_format(project->arena, "'%s' is not a version of Python 3, such as '3.10'", text);
    return NULL;
}

static const char *set_fail_on(tt_project *project, const char *text)
{
    for (tt_severity severity = TT_NOTE; severity <= TT_ERROR; severity++) {
        if (tt_equal(text, tt_severity_name(severity))) {
            project->settings.fail_on = severity;
            return NULL;
        }
    }
    return tt_format(project->arena, "'%s' is not 'error', 'warning' or 'note'", text);
}

static const char *set_baseline(tt_project *project, const char *text)
{
    project->settings.baseline = tt_path_join(project->arena, project->root, text);
    return *text ? NULL : "the path is empty";
}

enum { STRING = 1, ARRAY = 2, BOOLEAN = 4 };

typedef struct {
    const char *name;
    unsigned types;
    const char *expected;
    setter *set;
} setting;

static const setting keys[] = {
    {"checks", STRING | ARRAY, "a string or an array of strings", set_checks},
    {"exclude", ARRAY, "an array of strings", add_exclude},
    {"flags", ARRAY, "an array of strings", add_flag},
    {"allow", ARRAY, "an array of strings", add_allow},
    {"roots", ARRAY, "an array of strings", add_root},
    {"min-python", STRING, "a string in quotes, such as \"3.10\"", set_min_python},
    {"strict", BOOLEAN, "true or false", NULL},
    {"fail-on", STRING, "a string", set_fail_on},
    {"baseline", STRING, "a string", set_baseline},
};

static void report(reader *self, tt_toml_position position, const char *cause)
{
    tt_arena *arena = self->project->arena;
    if (position.line)
        cause = tt_format(arena, "line %u, column %u: %s", position.line, position.column, cause);
    TT_PUSH(arena, *self->errors, (tt_error){self->file, cause});
}

static void apply(reader *self, tt_toml_position position, const char *name, setter *set, const char *text)
{
    tt_arena *arena = self->project->arena;
    const char *cause = set(self->project, tt_strdup(arena, text));
    if (cause)
        report(self, position, tt_format(arena, "%s: %s", name, cause));
}

static void report_type(reader *self, tt_toml_position position, const setting *key)
{
    report(self, position, tt_format(self->project->arena, "'%s' must be %s", key->name, key->expected));
}

static void read_value(reader *self, tt_toml_position position, const setting *key, const json_t *value)
{
    if (json_is_boolean(value) && (key->types & BOOLEAN)) {
        self->project->settings.strict = json_is_true(value);
    } else if (json_is_string(value) && (key->types & STRING)) {
        apply(self, position, key->name, key->set, json_string_value(value));
    } else if (json_is_array(value) && (key->types & ARRAY)) {
        for (size_t i = 0; i < json_array_size(value); i++) {
            const char *text = json_string_value(json_array_get(value, i));
            position = tt_toml_element_position(&self->toml, value, i);
            if (text)
                apply(self, position, key->name, key->set, text);
            else
                report_type(self, position, key);
        }
    } else {
        report_type(self, position, key);
    }
}

static const char *advice_for(tt_arena *arena, const char *unknown)
{
    if (tt_equal(unknown, "tool") || tt_equal(unknown, "traverse-tidy"))
        return "traverse-tidy.toml holds its settings at the top, with no [table] heading";
    tt_strings names = {0};
    tt_buffer all = {.arena = arena};
    for (size_t i = 0; i < TT_COUNT(keys); i++) {
        TT_PUSH(arena, names, keys[i].name);
        tt_buffer_printf(&all, "%s%s", i ? ", " : "the settings are ", keys[i].name);
    }
    const char *nearest = tt_nearest(arena, unknown, &names);
    return nearest ? tt_format(arena, "did you mean '%s'?", nearest) : tt_buffer_text(&all);
}

static void read_key(reader *self, const json_t *table, const char *name)
{
    tt_arena *arena = self->project->arena;
    tt_toml_position position = tt_toml_key_position(&self->toml, table, name);
    for (size_t i = 0; i < TT_COUNT(keys); i++) {
        if (tt_equal(name, keys[i].name)) {
            read_value(self, position, &keys[i], json_object_get(table, name));
            return;
        }
    }
    report(self, position, tt_format(arena, "unknown setting '%s'; %s", name, advice_for(arena, name)));
}

static void read_table(reader *self, json_t *table)
{
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach (table, name, value)
        read_key(self, table, name);
}

static void read_tool_table(reader *self)
{
    json_t *tools = json_object_get(self->toml.root, "tool");
    const char *name = NULL;
    json_t *table = NULL;
    json_object_foreach (tools, name, table) {
        tt_toml_position position = tt_toml_key_position(&self->toml, tools, name);
        if (tt_equal(name, "traverse-tidy") && json_is_object(table))
            read_table(self, table);
        else if (tt_equal(name, "traverse-tidy"))
            report(self, position, "'tool.traverse-tidy' must be a table");
        else if (tt_glob("traverse*tidy", name))
            report(
                self, position,
                tt_format(self->project->arena, "unknown table 'tool.%s'; did you mean 'tool.traverse-tidy'?", name));
    }
}

/* Leaves `toml.root` NULL when the file is absent or broken. */
static reader load(tt_errors *errors, tt_project *project, const char *name)
{
    tt_arena *arena = project->arena;
    reader self = {project, errors, tt_path_real(arena, tt_path_join(arena, project->root, name))};
    size_t size = 0;
    const char *text = tt_file_read(&size, arena, self.file);
    if (!text && errno != ENOENT)
        report(&self, (tt_toml_position){0}, tt_format(arena, "cannot be read: %s", strerror(errno)));
    else if (text && memchr(text, '\0', size))
        report(&self, (tt_toml_position){0}, "it holds NUL bytes, as UTF-16 does; TOML must be saved as UTF-8");
    else if (text && !tt_toml_parse(&self.toml, arena, text, size))
        report(&self, self.toml.error_position, self.toml.error);
    return self;
}

static int declared_min_python(const tt_project *project, const json_t *pyproject)
{
    const json_t *poetry = json_object_get(json_object_get(pyproject, "tool"), "poetry");
    const json_t *specifier = json_object_get(json_object_get(pyproject, "project"), "requires-python");
    if (!specifier)
        specifier = json_object_get(json_object_get(poetry, "dependencies"), "python");
    int oldest = json_is_string(specifier) ? tt_version_oldest(json_string_value(specifier))
                                           : tt_version_from_setup(project->arena, project->root);
    return oldest < 0 ? DEFAULT_MIN_PYTHON : oldest;
}

static void apply_options(tt_errors *errors, tt_project *project)
{
    const tt_options *options = project->options;
    reader self = {project, errors};
    const tt_toml_position nowhere = {0};
    TT_EACH (globs, options->checks)
        apply(&self, nowhere, "--checks", set_checks, *globs);
    if (options->fail_on)
        apply(&self, nowhere, "--fail-on", set_fail_on, options->fail_on);
    if (options->min_python)
        apply(&self, nowhere, "--min-python", set_min_python, options->min_python);
    if (options->baseline)
        project->settings.baseline = tt_path_join(project->arena, options->folder, options->baseline);
    project->settings.strict |= options->strict;
    project->settings.show_types = options->show_types;
}

bool tt_settings_read(tt_errors *errors, tt_project *project)
{
    size_t errors_before = errors->count;
    tt_settings *settings = &project->settings;
    settings->fail_on = TT_WARNING;
    for (size_t rule = 0; rule < TT_RULE_COUNT; rule++)
        settings->enabled[rule] = tt_rules[rule].on_by_default;

    reader own = load(errors, project, "traverse-tidy.toml");
    reader pyproject = load(errors, project, "pyproject.toml");
    settings->min_python = declared_min_python(project, pyproject.toml.root);
    if (own.toml.root)
        read_table(&own, own.toml.root);
    else
        read_tool_table(&pyproject);
    json_decref(own.toml.root);
    json_decref(pyproject.toml.root);

    apply_options(errors, project);
    return errors->count == errors_before;
}

bool tt_settings_need_types(const tt_settings *settings)
{
    for (int rule = 0; rule < TT_RULE_COUNT; rule++)
        if (settings->enabled[rule] && (rule == TT_RULE_MISSING_MEMBER || tt_starts_with(tt_rules[rule].name, "gc-")))
            return true;
    return settings->show_types;
}
