/* Finds the build scripts above a source, and turns what they say into its flags. */
#include "scripts.h"
#include "plan.h"
#include "roles.h"
#include "script.h"
#include "state.h"
#include "traverse_tidy/os.h"

#include <ctype.h>
#include <string.h>

typedef TT_VEC(tt_script *) scripts;

static const struct {
    const char *name;
    void (*read)(tt_script *script, const char *path);
    const char *database_command;
} systems[] = {
    [TT_SCRIPT_PYTHON] = {"setup.py", tt_script_read_calls, "bear -- python -m pip install --no-build-isolation -e ."},
    [TT_SCRIPT_MESON] = {"meson.build", tt_script_read_calls, "meson setup build"},
    [TT_SCRIPT_CMAKE] = {"CMakeLists.txt", tt_script_read_cmake, "cmake -B build -DCMAKE_EXPORT_COMPILE_COMMANDS=ON"},
    [TT_SCRIPT_AUTOCONF] = {"configure.ac", tt_script_read_autoconf, "./configure && bear -- make"},
};

static bool looks_like_macro(const char *text)
{
    return isupper((unsigned char)*text) && strchr(text, '_') &&
           !text[strspn(text, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_")];
}

void tt_script_note_word(tt_script *script, const tt_script_token *token)
{
    tt_arena *arena = script->arena;
    tt_map_add(arena, &script->words, tt_strndup(arena, token->text, strcspn(token->text, " <>=")));
    if (token->kind == TT_SCRIPT_STRING && looks_like_macro(token->text) && !tt_map_get(&script->macros, token->text))
        tt_map_set(arena, &script->macros, token->text, tt_format(arena, "-D%s=" TT_COMPUTED, token->text));
}

/* A script that computes its macros still has their names as strings, or its helper script has.
 * NOLINTNEXTLINE(misc-no-recursion): once, into a helper script */
static void note_words(tt_script *script, const char *path, tt_script_language language, bool follow)
{
    tt_arena *arena = script->arena;
    const tt_script_token *token = tt_script_lex(script, path, language);
    for (; token && token->kind != TT_SCRIPT_END; token++) {
        bool imported = tt_script_is(token, "from") || tt_script_is(token, "import");
        const char *helper = imported ? tt_format(arena, "%s.py", token[1].text) : token->text;
        if (follow && tt_ends_with(helper, ".py"))
            note_words(script, tt_path_join(arena, script->folder, helper), TT_SCRIPT_PYTHON, false);
        if (token->kind == TT_SCRIPT_STRING)
            tt_script_note_word(script, token);
    }
}

void tt_script_enter(tt_script *script, const char *folder)
{
    tt_arena *arena = script->arena;
    folder = tt_path_real(arena, folder);
    const char *path = tt_path_join(arena, folder, systems[script->language].name);
    if (!tt_script_guard(script) || !tt_map_add(arena, &script->project->state->read_scripts, path))
        return;
    const char *outer = script->folder;
    script->folder = folder;
    if (script->language == TT_SCRIPT_PYTHON || script->language == TT_SCRIPT_MESON)
        note_words(script, path, script->language, true);
    if (script->language == TT_SCRIPT_PYTHON) {
        tt_script_read_setup_cfg(script, tt_path_join(arena, folder, "setup.cfg"));
        tt_script_read_pyproject(script, tt_path_join(arena, folder, "pyproject.toml"));
    }
    if (!outer && (script->language == TT_SCRIPT_MESON || script->language == TT_SCRIPT_CMAKE))
        tt_script_read_backend_options(script);
    if (script->language == TT_SCRIPT_MESON) {
        tt_script_read_meson_options(script, tt_path_join(arena, folder, "meson_options.txt"));
        tt_script_read_meson_options(script, tt_path_join(arena, folder, "meson.options"));
    }
    systems[script->language].read(script, path);
    script->folder = outer;
}

static bool has_script(tt_project *project, const char *folder, tt_script_language language)
{
    return tt_plan_has(project, folder, systems[language].name) ||
           (language == TT_SCRIPT_PYTHON &&
            (tt_plan_has(project, folder, "pyproject.toml") || tt_plan_has(project, folder, "setup.cfg")));
}

/* The top scripts of a folder and of those above it, nearest first.
 * NOLINTNEXTLINE(misc-no-recursion): up to the root */
static const scripts *scripts_of(tt_project *project, const char *folder)
{
    tt_arena *arena = project->arena;
    if (!tt_path_within(folder, project->root) && !tt_project_owns(project, folder))
        folder = project->root;
    scripts *found = tt_map_get(&project->state->scripts, folder);
    if (found)
        return found;
    found = TT_NEW(arena, scripts);
    tt_map_set(arena, &project->state->scripts, folder, found);
    /* An outer script is read first, since it may bring in the inner ones. */
    const scripts *outer = tt_equal(folder, project->root) || strlen(folder) <= 1
                               ? NULL
                               : scripts_of(project, tt_path_parent(arena, folder));
    for (tt_script_language language = 0; language < TT_COUNT(systems); language++) {
        const char *path = tt_path_join(arena, folder, systems[language].name);
        if (!has_script(project, folder, language) || tt_map_get(&project->state->read_scripts, path))
            continue;
        tt_script *script = TT_NEW(arena, tt_script);
        *script = (tt_script){.project = project, .arena = arena, .path = path, .language = language};
        for (size_t i = 0; outer && language != TT_SCRIPT_PYTHON && i < outer->count; i++)
            script->is_stray |= outer->items[i]->language == language;
        tt_script_enter(script, folder);
        TT_PUSH(arena, *found, script);
    }
    for (size_t i = 0; outer && i < outer->count; i++)
        TT_PUSH(arena, *found, outer->items[i]);
    return found;
}

static const scripts *scripts_above(tt_project *project, const char *source)
{
    return scripts_of(project, tt_path_parent(project->arena, source));
}

/* A forced header that cannot be had would fail every source. */
static bool forces_unknown_header(const tt_script *script, const char *flag)
{
    if (!tt_starts_with(flag, "-include") || tt_starts_with(flag, "-include/"))
        return false;
    TT_EACH (output, script->outputs)
        if (tt_equal(tt_path_name(output->path), flag + strlen("-include")))
            return false;
    return true;
}

/* Adds the flags that are sure to hold wherever `guard` does. */
static void add_flags(tt_strings *words, tt_script *script, const tt_script_values *flags, const char *guard,
                      const char *source)
{
    bool common = flags == &script->common;
    TT_EACH (flag, *flags) {
        if (!flag->taken || !tt_starts_with(guard, flag->guard) || forces_unknown_header(script, flag->text))
            continue;
        bool at_top = tt_equal(flag->folder, tt_path_parent(script->arena, script->path));
        if (common && (*flag->taken || !(at_top || tt_path_within(source, flag->folder))))
            continue;
        const char *word = tt_with_placeholder(script->project, flag->text);
        if (word && !tt_strings_contain(words, word))
            TT_PUSH(script->arena, *words, word);
    }
}

/* The macros that the script may define, that the source's roots depend on, and that the flags lack. */
static tt_strings missing_switches(tt_script *script, const tt_strings *flags, const char *source)
{
    tt_strings missing = {0};
    TT_EACH (name, script->macros.entries ? tt_root_switches(script->project, source) : (tt_strings){0}) {
        const char *flag = tt_map_get(&script->macros, *name);
        bool wanted = flag && !strstr(flag, TT_COMPUTED) && !tt_starts_with(*name, "Py_");
        TT_EACH (given, *flags)
            wanted &= !tt_starts_with(*given + 2, *name) || !strchr("=", (*given)[2 + strlen(*name)]);
        if (wanted && !tt_strings_contain(&missing, flag))
            TT_PUSH(script->arena, missing, flag);
    }
    return missing;
}

static void add_variant(tt_scripted_source *found, tt_script *script, const tt_script_target *target,
                        const char *source)
{
    tt_strings words = {0};
    add_flags(&words, script, &script->common, target ? target->guard : "", source);
    if (target)
        add_flags(&words, script, &target->flags, target->guard, source);
    tt_flags flags = {0};
    tt_flags_add(&flags, script->arena, &words, script->project->root);
    TT_PUSH(script->arena, found->variants, flags);
    /* Roots that an undecided switch may turn on are checked with it too. */
    tt_strings switches = missing_switches(script, &words, source);
    if (!switches.count)
        return;
    tt_flags switched = {0};
    tt_flags_merge(&switched, script->arena, &flags);
    tt_flags_add(&switched, script->arena, &switches, script->project->root);
    TT_PUSH(script->arena, found->variants, switched);
}

/* A target that may not be built counts only for a source that no other has. */
static bool describe_listed(tt_scripted_source *found, tt_script *script, const char *source)
{
    for (int optional = 0; optional < 2 && !found->listed; optional++) {
        TT_EACH (each, script->targets) {
            const tt_script_target *target = *each;
            if (target->is_test || (*target->guard && !optional))
                continue;
            found->omitted |= target->sources.count > 0;
            if (tt_strings_contain(&target->sources, source)) {
                add_variant(found, script, target, source);
                found->listed = true;
                found->optional = optional || script->is_stray;
            }
        }
    }
    found->omitted &= !found->listed;
    return found->listed;
}

/* The target that a source of no list most likely belongs to, as lists are often computed: the only one that there
 * is, or the only one with no known source. Else NULL. */
static const tt_script_target *open_target(const tt_script *script)
{
    const tt_script_target *found = NULL;
    TT_EACH (target, script->targets) {
        if ((*target)->is_test || ((*target)->sources.count && script->targets.count > 1))
            continue;
        if (found)
            return NULL;
        found = *target;
    }
    return found;
}

tt_scripted_source tt_scripts_describe(tt_project *project, const char *source)
{
    tt_scripted_source found = {0};
    const scripts *all = scripts_above(project, source);
    TT_EACH (script, *all)
        if (describe_listed(&found, *script, source))
            return found;
    TT_EACH (script, *all) {
        if (!(*script)->targets.count && !(*script)->common.count)
            continue;
        const tt_script_target *target = open_target(*script);
        add_variant(&found, *script, target, source);
        found.omitted &= !target || target->sources.count;
        return found;
    }
    TT_PUSH(project->arena, found.variants, (tt_flags){0});
    return found;
}

static void add_folders(tt_strings *paths, tt_arena *arena, const tt_script_values *flags)
{
    TT_EACH (flag, *flags)
        if (flag->taken && tt_starts_with(flag->text, "-I"))
            TT_PUSH(arena, *paths, flag->text + 2);
}

tt_strings tt_scripts_paths(tt_project *project)
{
    tt_strings paths = {0};
    TT_EACH (script, *scripts_of(project, project->root)) {
        add_folders(&paths, project->arena, &(*script)->common);
        TT_EACH (target, (*script)->targets) {
            add_folders(&paths, project->arena, &(*target)->flags);
            TT_EACH (source, (*target)->sources)
                TT_PUSH(project->arena, paths, *source);
        }
    }
    return paths;
}

bool tt_scripts_name(tt_project *project, const char *source, const char *package)
{
    TT_EACH (script, *scripts_above(project, source))
        if (tt_map_get(&(*script)->words, package))
            return true;
    return false;
}

tt_script_outputs tt_scripts_outputs(tt_project *project, const char *source)
{
    tt_script_outputs outputs = {0};
    TT_EACH (script, *scripts_above(project, source))
        TT_EACH (output, (*script)->outputs)
            TT_PUSH(project->arena, outputs, *output);
    return outputs;
}

const char *tt_scripts_macro(tt_project *project, const char *source, const char *name)
{
    const char *flag = NULL;
    TT_EACH (script, *scripts_above(project, source))
        flag = flag ? flag : tt_map_get(&(*script)->macros, name);
    return flag;
}

const char *tt_project_database_command(tt_project *project, const char *source)
{
    if (project->state->has_database)
        return NULL;
    /* A setup.py with no extension mostly runs the script beside it. */
    const tt_script *chosen = NULL;
    TT_EACH (script, *scripts_above(project, source))
        if ((tt_is_file((*script)->path) || (*script)->targets.count) && (!chosen || !chosen->targets.count))
            chosen = *script;
    return chosen ? systems[chosen->language].database_command : NULL;
}
