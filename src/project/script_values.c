/* The state of a build script while it is read: its branches, variables and targets. */
#include "flags.h"
#include "roles.h"
#include "script.h"
#include "traverse_tidy/os.h"

#include <string.h>
#include <strings.h>

/* A list that is added to itself again and again stops growing here. */
enum { MOST_VALUES = 5000 };
enum { DEEPEST_GLOB = 5 };

const char *tt_script_guard(const tt_script *script)
{
    return script->branches.count ? script->branches.items[script->branches.count - 1].guard : "";
}

static bool is_among(const char *text, const char *const *words)
{
    while (*words && strcasecmp(text, *words) != 0)
        words++;
    return *words;
}
#define IS_AMONG(text, ...) is_among(text, (const char *const[]){__VA_ARGS__, NULL})

tt_certainty tt_script_truth(const char *text)
{
    if (IS_AMONG(text, "on", "true", "yes", "1"))
        return TT_ALWAYS;
    return IS_AMONG(text, "off", "false", "no", "0") ? TT_NEVER : TT_MAYBE;
}

static tt_certainty judge_switch(const tt_script *script, const char *name)
{
    const tt_script_values *values = tt_script_variable(script, name);
    return tt_script_truth(values && values->count == 1 && !*values->items[0].guard ? values->items[0].text : name);
}

/* A part of a condition with no `and` or `or`. */
static tt_certainty judge_test(const tt_script *script, const tt_script_token *begin, const tt_script_token *end)
{
    bool negated = false;
    bool here = false;
    bool elsewhere = false;
    size_t operands = 0;
    const char *last = "";
    for (const tt_script_token *token = begin; token < end; token++) {
        if (IS_AMONG(token->text, "not", "!=")) {
            negated = !negated;
        } else if (token->kind != TT_SCRIPT_MARK && !tt_script_is(token, "get_option")) {
            here |= tt_has_word(token->text, TT_LIST_THIS_PLATFORM) || tt_equal(token->text, "__main__");
            elsewhere |= tt_has_word(token->text, TT_LIST_OTHER_PLATFORMS);
            last = token->text;
            operands++;
        }
    }
    tt_certainty answer = operands == 1 ? judge_switch(script, last) : TT_MAYBE;
    if (answer == TT_MAYBE && (here || elsewhere))
        answer = here ? TT_ALWAYS : TT_NEVER;
    return negated ? TT_ALWAYS - answer : answer;
}

static tt_certainty both(tt_certainty left, tt_certainty right)
{
    if (left < right)
        return left;
    return right;
}

static tt_certainty either(tt_certainty left, tt_certainty right)
{
    if (left > right)
        return left;
    return right;
}

tt_certainty tt_script_condition(tt_script *script, const tt_script_token *begin, const tt_script_token *end)
{
    tt_certainty any = TT_NEVER;
    tt_certainty all = TT_ALWAYS;
    bool grouped = false;
    for (const tt_script_token *token = begin; token <= end; token++) {
        if (token < end && (token->kind != TT_SCRIPT_WORD || !IS_AMONG(token->text, "and", "or")))
            continue;
        /* Brackets are not followed, so a condition that groups its parts is never sure to hold. */
        grouped |= token < end &&
                   (tt_script_is(token + 1, "(") || (IS_AMONG(begin->text, "not") && tt_script_is(begin + 1, "(")));
        all = both(all, judge_test(script, begin, token));
        if (token == end || IS_AMONG(token->text, "or")) {
            any = either(any, all);
            all = TT_ALWAYS;
        }
        begin = token + 1;
    }
    return grouped && any == TT_ALWAYS ? TT_MAYBE : any;
}

tt_script_branch *tt_script_if(tt_script *script, tt_certainty condition)
{
    const char *guard = condition == TT_NEVER ? NULL : tt_script_guard(script);
    if (guard && condition == TT_MAYBE)
        guard = tt_format(script->arena, "%s%u/", guard, ++script->guards);
    TT_PUSH(script->arena, script->branches, (tt_script_branch){.guard = guard, .earlier = condition});
    return &script->branches.items[script->branches.count - 1];
}

void tt_script_else_if(tt_script *script, tt_certainty condition)
{
    if (!script->branches.count)
        return;
    tt_script_branch before = script->branches.items[--script->branches.count];
    tt_script_branch *branch = tt_script_if(script, both(condition, TT_ALWAYS - before.earlier));
    branch->earlier = either(condition, before.earlier);
    branch->indent = before.indent;
}

void tt_script_end_if(tt_script *script)
{
    script->branches.count -= script->branches.count > 0;
}

tt_script_values tt_script_text(tt_script *script, const char *text)
{
    tt_script_values values = {0};
    TT_PUSH(script->arena, values, (tt_script_value){.text = text, .folder = script->folder, .guard = ""});
    return values;
}

void tt_script_append(tt_script_values *values, tt_script *script, const tt_script_values *more)
{
    const char *guard = tt_script_guard(script);
    for (size_t i = 0, count = more->count; guard && i < count && values->count < MOST_VALUES; i++) {
        tt_script_value value = more->items[i];
        if (tt_starts_with(guard, value.guard))
            value.guard = guard;
        TT_PUSH(script->arena, *values, value);
    }
}

tt_script_values *tt_script_variable(const tt_script *script, const char *name)
{
    return tt_map_get(&script->variables, name);
}

void tt_script_assign(tt_script *script, const char *name, const tt_script_values *values, bool append)
{
    const char *guard = tt_script_guard(script);
    if (!guard)
        return;
    tt_script_values *variable = tt_map_object(script->arena, &script->variables, name, strlen(name), sizeof *variable);
    tt_script_values kept = {0};
    /* What was set outside a branch that may not be taken still stands. */
    for (size_t i = 0; !append && i < variable->count; i++)
        if (!tt_starts_with(variable->items[i].guard, guard))
            TT_PUSH(script->arena, kept, variable->items[i]);
    tt_script_append(append ? variable : &kept, script, values);
    if (!append)
        *variable = kept;
}

/* A computed start is taken for the script's own folder. */
static const char *path_of(tt_script *script, const char *folder, const char *text)
{
    return tt_path_join(script->arena, folder, tt_starts_with(text, TT_COMPUTED "/") ? text + 2 : text);
}

/* CMake hands its flags to a shell, so a string in one is often quoted twice. */
static const char *without_shell_quotes(tt_arena *arena, const char *text)
{
    tt_buffer result = {.arena = arena};
    for (const char *at = text; *at; at++) {
        bool wraps_string = *at == '\'' && (at[1] == '"' || (at > text && at[-1] == '"'));
        if (!wraps_string && !(*at == '\\' && at[1] == '"'))
            tt_buffer_add(&result, at, 1);
    }
    return tt_buffer_text(&result);
}

/* Whether it is a flag whose value is the next argument. */
static bool takes_next(const char *text)
{
    return tt_equal(text, "-include") || tt_equal(text, "-D") || tt_equal(text, "-U") || tt_equal(text, "-I");
}

static void add_flag(tt_script_values *flags, tt_script *script, tt_script_value value)
{
    /* Others choose a target or a library that may not be installed. */
    static const char *const kept[] = {"-D", "-U", "-I", "-std=", "-f", "-O", "-msse", "-mavx", "-include"};
    tt_arena *arena = script->arena;
    if (takes_next(value.text))
        return;
    if (tt_starts_with(value.text, "c_std=") || tt_starts_with(value.text, "cpp_std=")) { /* Meson's options. */
        const char *standards = strchr(value.text, '=') + 1;
        value.text = tt_format(arena, "-std=%.*s", (int)strcspn(standards, ","), standards);
    }
    if (tt_starts_with(value.text, "-I"))
        value.text = tt_format(arena, "-I%s", tt_path_real(arena, path_of(script, value.folder, value.text + 2)));
    if (tt_starts_with(value.text, "-include")) {
        const char *name = value.text + strlen("-include");
        const char *path = path_of(script, value.folder, name + strspn(name, " "));
        value.text = tt_format(arena, "-include%s", tt_is_file(path) ? path : tt_path_name(path));
    }
    bool defines = tt_starts_with(value.text, "-D");
    if (defines && script->language == TT_SCRIPT_CMAKE)
        value.text = without_shell_quotes(arena, value.text);
    const char *name = tt_strndup(arena, value.text, defines ? strcspn(value.text, "=") : strlen(value.text));
    if (strstr(name, TT_COMPUTED) || strlen(name) <= 2 || (name[1] == 'I' && !tt_is_folder(name + 2)))
        return;
    if (defines && tt_script_guard(script))
        tt_map_set(arena, &script->macros, name + 2, value.text);
    value.is_pair = false;
    value.taken = TT_NEW(arena, bool);
    for (size_t i = 0; i < TT_COUNT(kept); i++)
        if (tt_starts_with(value.text, kept[i]))
            TT_PUSH(arena, *flags, value);
}

tt_script_values tt_script_flags(tt_script *script, const char *prefix, const tt_script_values *values)
{
    tt_script_values flags = {0};
    TT_EACH (value, *values) {
        tt_script_value flag = *value;
        if (value->taken) {
            TT_PUSH(script->arena, flags, flag);
        } else if (!*prefix && value > values->items && takes_next(value[-1].text)) {
            flag.text = tt_format(script->arena, "%s%s", value[-1].text, value->text);
            add_flag(&flags, script, flag);
        } else if (value->is_pair || *prefix) {
            if (!value->is_pair && !tt_starts_with(value->text, prefix))
                flag.text = tt_format(script->arena, "%s%s", prefix, value->text);
            add_flag(&flags, script, flag);
        } else {
            for (const char *at = value->text; *(at += strspn(at, " "));) {
                const char *next = strstr(at, " -");
                flag.text = tt_strndup(script->arena, at, next ? (size_t)(next - at) : strlen(at));
                at += strlen(flag.text);
                add_flag(&flags, script, flag);
            }
        }
    }
    return flags;
}

void tt_script_add_output(tt_script *script, const char *path, const char *template, const char *text)
{
    tt_script_output output = {.script = script,
                               .guard = tt_script_guard(script),
                               .path = tt_path_join(script->arena, script->folder, path),
                               .text = text,
                               .fills_undef = script->language == TT_SCRIPT_AUTOCONF};
    if (template)
        output.template = tt_path_real(script->arena, path_of(script, script->folder, template));
    if (output.guard && (!template || tt_is_file(output.template)))
        TT_PUSH(script->arena, script->outputs, output);
}

tt_script_target *tt_script_new_target(tt_script *script)
{
    tt_script_target *target = TT_NEW(script->arena, tt_script_target);
    target->guard = tt_script_guard(script);
    if (target->guard)
        TT_PUSH(script->arena, script->targets, target);
    return target;
}

/* A folder of two stars stands for any number of folders, up to DEEPEST_GLOB. */
static void add_matches(tt_script_target *target, tt_arena *arena, const char *pattern)
{
    const char *stars = strstr(pattern, "/**/");
    const char *folder = stars ? tt_strndup(arena, pattern, (size_t)(stars - pattern)) : NULL;
    for (int depth = 0; depth <= (stars ? DEEPEST_GLOB : 0); depth++) {
        TT_EACH (match, tt_paths_matching(arena, stars ? tt_format(arena, "%s%s", folder, stars + 3) : pattern))
            TT_PUSH(arena, target->sources, tt_path_real(arena, *match));
        folder = stars ? tt_format(arena, "%s/*", folder) : NULL;
    }
}

static bool add_sources(tt_script_target *target, tt_script *script, const char *folder, const char *text)
{
    const char *path = path_of(script, folder, text);
    size_t known = target->sources.count;
    if (tt_is_file(path))
        TT_PUSH(script->arena, target->sources, tt_path_real(script->arena, path));
    else if (strchr(text, '*'))
        add_matches(target, script->arena, path);
    return target->sources.count > known;
}

void tt_script_give(tt_script_target *target, tt_script *script, const tt_script_values *values)
{
    tt_script_values given = {0};
    tt_script_append(&given, script, values);
    TT_EACH (value, given) {
        tt_language language = tt_language_of(value->text);
        if (value->taken) {
            *value->taken = true;
            TT_PUSH(script->arena, target->flags, *value);
        } else if ((language == TT_LANGUAGE_C || language == TT_LANGUAGE_CXX) &&
                   !add_sources(target, script, value->folder, value->text)) {
            add_sources(target, script, script->folder, value->text);
        }
    }
}
