/* Opens the main file's project, and lays clang-tidy's checks and options over its settings. */
#include "../project/state.h"
#include "tidy.h"
#include "traverse_tidy/os.h"

#include <string.h>
#include <strings.h>

enum { STRICT, ALLOW, ROOTS, MIN_PYTHON, UNSAFE_FIXES, OPTION_COUNT };

const char *const tt_tidy_option_names[OPTION_COUNT + 1] = {
    [STRICT] = "Strict",
    [ALLOW] = "Allow",
    [ROOTS] = "Roots",
    [MIN_PYTHON] = "MinPython",
    [UNSAFE_FIXES] = "UnsafeFixes",
};

static void add_words(tt_strings *words, tt_arena *arena, const char *text, const char *separators)
{
    for (text += strspn(text, separators); *text; text += strspn(text, separators)) {
        size_t length = strcspn(text, separators);
        TT_PUSH(arena, *words, tt_strndup(arena, text, length));
        text += length;
    }
}

static const char *set_flag(bool *flag, tt_arena *arena, const char *text)
{
    static const char *const spellings[] = {"false", "true", "0", "1", "no", "yes", "off", "on"};
    for (size_t i = 0; i < TT_COUNT(spellings); i++) {
        if (strcasecmp(text, spellings[i]) == 0) {
            *flag = i % 2;
            return NULL;
        }
    }
    return tt_format(arena, "'%s' is not true or false", text);
}

/* Returns what is wrong with the value, or NULL. */
static const char *set_option(tt_tidy_setup *setup, size_t option, const char *text)
{
    tt_arena *arena = setup->project->arena;
    tt_settings *settings = &setup->project->settings;
    if (option == STRICT || option == UNSAFE_FIXES)
        return set_flag(option == STRICT ? &settings->strict : &setup->unsafe_fixes, arena, text);
    if (option == ALLOW || option == ROOTS) {
        add_words(option == ALLOW ? &settings->allow : &settings->roots, arena, text, ";, \t\r\n");
        return NULL;
    }
    settings->min_python = tt_version_parse(text);
    return settings->min_python < 0 ? tt_format(arena, "'%s' is not a version of Python 3, such as '3.10'", text)
                                    : NULL;
}

/* An empty value, which is what --dump-config writes for an absent one, leaves the setting as it is. */
static const char *apply_option(tt_tidy_setup *setup, const tt_tidy_option *given)
{
    tt_arena *arena = setup->project->arena;
    tt_buffer all = {.arena = arena};
    for (size_t option = 0; option < OPTION_COUNT; option++) {
        const char *key = tt_format(arena, TT_TIDY_SECTION ".%s", tt_tidy_option_names[option]);
        if (tt_equal(key, given->key))
            return *given->value ? set_option(setup, option, given->value) : NULL;
        tt_buffer_printf(&all, "%s%s", option ? ", " : "", key);
    }
    return tt_format(arena, "there is no such option; the options are %s", all.data);
}

/* A glob that covers every traverse rule, such as * or traverse-*, stands for the project's choice of rules. Any other,
 * such as gc-*, turns its rules on whatever that is. */
static void select_rules(tt_settings *settings, tt_arena *arena, const tt_tidy_request *request)
{
    bool named[TT_RULE_COUNT] = {0};
    tt_strings globs = {0};
    add_words(&globs, arena, request->checks, ", \t\r\n");
    TT_EACH (glob, globs) {
        bool on = **glob != '-';
        bool matches[TT_RULE_COUNT];
        bool narrow = false;
        for (size_t rule = 0; rule < TT_RULE_COUNT; rule++) {
            matches[rule] = tt_glob(*glob + !on, tt_rules[rule].name);
            narrow |= !matches[rule] && tt_starts_with(tt_rules[rule].name, "traverse-");
        }
        for (size_t rule = 0; rule < TT_RULE_COUNT; rule++)
            if (matches[rule] && (narrow || !on))
                named[rule] = on;
    }
    for (size_t rule = 0; rule < TT_RULE_COUNT; rule++)
        settings->enabled[rule] =
            tt_strings_contain(&request->enabled, tt_rules[rule].name) && (settings->enabled[rule] || named[rule]);
}

/* Editors start clang-tidy from anywhere, so its folder counts only for a file that lies in no project. */
static const char *root_of(tt_arena *arena, const tt_tidy_request *request)
{
    const char *folder = tt_path_real(arena, tt_path_parent(arena, request->file));
    const char *root = tt_find_root(arena, folder);
    if (root)
        return root;
    const char *start = request->start_folder;
    return tt_path_within(folder, start) && !tt_equal(start, "/") ? start : folder;
}

tt_tidy_setup tt_tidy_open(tt_errors *errors, const tt_tidy_request *request, tt_sources *sources)
{
    tt_arena *arena = sources->arena;
    tt_options *options = TT_NEW(arena, tt_options);
    options->folder = root_of(arena, request);
    tt_tidy_setup setup = {tt_project_open(errors, arena, options, sources)};
    if (!setup.project)
        return setup;
    const char *file = tt_path_real(arena, request->file);
    tt_project_follow(setup.project, options->folder, file);
    tt_project_adopt(setup.project, file);
    select_rules(&setup.project->settings, arena, request);
    TT_EACH (option, request->options) {
        const char *problem = tt_starts_with(option->key, "traverse") ? apply_option(&setup, option) : NULL;
        if (problem)
            TT_PUSH(arena, *errors, (tt_error){NULL, tt_format(arena, "CheckOptions: %s: %s", option->key, problem)});
    }
    return errors->count ? (tt_tidy_setup){0} : setup;
}
