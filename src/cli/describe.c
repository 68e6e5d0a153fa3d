/* What the command says about itself: --help, --version, --list-checks and --explain. */
#include "command.h"

#include <string.h>

enum { PAGE_WIDTH = 80, OPTION_WIDTH = 22, RULE_WIDTH = 29 };

tt_exit_status tt_command_help(const tt_command *command)
{
    tt_arena *arena = command->arena;
    tt_buffer out = {.arena = arena};
    tt_buffer_printf(&out, "Usage: " TT_PROGRAM " " TT_SYNOPSIS "\n\n%s\n", tt_command_description);
    for (const tt_option *option = tt_option_table; option < tt_option_table + TT_OPTION_COUNT; option++) {
        if (option->heading)
            tt_buffer_printf(&out, "\n%s:\n", option->heading);
        tt_buffer_printf(&out, "  %-*s %s\n", OPTION_WIDTH, tt_option_usage(arena, option), option->help);
        if (option->choices)
            tt_buffer_printf(&out, "  %*s (%s)\n", OPTION_WIDTH, "", tt_option_choices(arena, option, ", "));
    }
    tt_buffer_puts(&out, "\nExit status:\n");
    for (int status = 0; status < TT_EXIT_COUNT; status++)
        tt_buffer_printf(&out, "  %d  %s\n", status, tt_exit_meanings[status]);
    return tt_command_deliver(command, &out, TT_EXIT_CLEAN);
}

tt_exit_status tt_command_version(const tt_command *command)
{
    tt_buffer out = {.arena = command->arena};
    tt_buffer_printf(&out, TT_PROGRAM " " TT_VERSION " (LLVM %d)\n", TT_LLVM_VERSION);
    return tt_command_deliver(command, &out, TT_EXIT_CLEAN);
}

tt_exit_status tt_command_list_checks(const tt_command *command)
{
    tt_sources sources = {.arena = command->arena};
    tt_result result = {0};
    const tt_project *project = tt_project_open(&result.errors, command->arena, &command->options, &sources);
    if (!project) {
        tt_command_tell(command, tt_report_errors, &result);
        return TT_EXIT_TROUBLE;
    }
    tt_buffer out = {.arena = command->arena};
    for (tt_rule_id id = 0; id < TT_RULE_COUNT; id++) {
        const tt_rule *rule = &tt_rules[id];
        tt_buffer_printf(&out, "%-*s  %-7s  %-3s  %s\n", RULE_WIDTH, rule->name, tt_severity_name(rule->severity),
                         project->settings.enabled[id] ? "on" : "off", rule->summary);
    }
    return tt_command_deliver(command, &out, TT_EXIT_CLEAN);
}

/* Appends a blank line, then `text` filled to the page. */
static void write_paragraph(tt_buffer *out, const char *text)
{
    size_t column = 0;
    tt_buffer_puts(out, "\n");
    while (*text) {
        size_t length = strcspn(text, " \n");
        if (column) {
            bool fits = column + 1 + length <= PAGE_WIDTH;
            tt_buffer_puts(out, fits ? " " : "\n");
            column = fits ? column + 1 : 0;
        }
        tt_buffer_add(out, text, length);
        column += length;
        text += length + strspn(text + length, " \n");
    }
    tt_buffer_puts(out, "\n");
}

static void explain_rule(tt_buffer *out, tt_rule_id id)
{
    const tt_rule *rule = &tt_rules[id];
    tt_buffer_printf(out, "%s (%s, %s by default)\n", rule->name, tt_severity_name(rule->severity),
                     rule->on_by_default ? "on" : "off");
    write_paragraph(out, rule->summary);
    write_paragraph(out, rule->description);
    write_paragraph(out, rule->advice);
    const char *page = tt_rule_page(out->arena, id);
    if (page)
        tt_buffer_printf(out, "\nExamples: %s\n", page);
}

static const char *verdict_of(tt_arena *arena, const tt_api *api)
{
    static const char *const verdicts[] = {
        [TT_API_ALLOWED] = "allowed: the C API manual guarantees that it is safe during traversal",
        [TT_API_TOLERATED] = "tolerated: harmless, but the manual does not guarantee it, so --strict reports it",
        [TT_API_QUIET] = "quiet: it has no effect that matters during traversal",
        [TT_API_FATAL] = "quiet: it ends the process, so the path that leads to it is not checked",
    };
    if (api->verdict != TT_API_UNSAFE)
        return verdicts[api->verdict];
    const tt_rule *rule = &tt_rules[api->rule];
    return tt_format(arena, "reported as %s (%s)", rule->name, tt_severity_name(rule->severity));
}

static void write_field(tt_buffer *out, const char *label, const char *text)
{
    if (text && *text)
        tt_buffer_printf(out, "  %-12s %s\n", label, text);
}

static void explain_function(tt_buffer *out, const tt_api_query *query)
{
    const tt_api *api = tt_api_find(query);
    bool unsafe = api && api->verdict == TT_API_UNSAFE;
    tt_buffer_printf(out, "%s\n", query->name);
    write_field(out, "Verdict:", api ? verdict_of(out->arena, api) : "none: a call is followed into its body");
    if (unsafe)
        write_field(out, "Harm:", api->harm);
    if (api && api->traits & TT_TRAIT_DURING_GC)
        write_field(out, "Limit:", "for use during traversal only");
    const tt_api *for_static =
        tt_api_find(&(tt_api_query){.name = query->name, .origin = query->origin, .when = TT_WHEN_STATIC_OBJECT});
    if (for_static != api)
        write_field(out, "Limit:", for_static->harm);
    const tt_replacement *better = tt_replacement_find(query->name);
    if (better)
        write_field(out, "Use instead:",
                    tt_format(out->arena, "%s%s", better->replacement,
                              better->borrows ? ", whose result is borrowed and must not be released" : ""));
    write_field(out, "Source:", api ? api->source : NULL);
    const tt_effect *effects = tt_effects_find(query);
    for (const tt_effect *effect = effects; effect->kind != TT_EFFECT_END; effect++)
        write_field(out, effect == effects ? "Effects:" : "", tt_effect_text(out->arena, effect));
    if (unsafe)
        write_paragraph(out, tt_rules[api->rule].advice);
}

/* A name alone does not say who declares it, so each origin is tried. */
static bool find_function(tt_api_query *query, const char *name)
{
    static const tt_origin origins[] = {TT_FROM_PYTHON, TT_FROM_LIBRARY};
    for (size_t i = 0; i < TT_COUNT(origins); i++) {
        *query = (tt_api_query){.name = name, .origin = origins[i]};
        if (tt_api_find(query) || tt_effects_find(query)->kind != TT_EFFECT_END)
            return true;
    }
    return false;
}

static const char *unknown_name_message(tt_arena *arena, const char *name)
{
    const char *nearest = tt_rule_nearest(arena, name);
    if (nearest)
        return tt_format(arena, "unknown rule '%s'; did you mean '%s'?", name, nearest);
    return tt_format(arena,
                     "'%s' is neither a rule nor a function that the tables list\n"
                     "A call to such a function is followed into its body. Without a body it is reported\n"
                     "as %s if Python declares it, and else as %s.",
                     name, tt_rules[TT_RULE_UNLISTED_API].name, tt_rules[TT_RULE_UNRESOLVED_CALL].name);
}

tt_exit_status tt_command_explain(const tt_command *command)
{
    tt_arena *arena = command->arena;
    const char *name = command->given[TT_OPTION_EXPLAIN];
    if (tt_ends_with(name, "()") && !tt_ends_with(name, "operator()"))
        name = tt_strndup(arena, name, strlen(name) - strlen("()"));
    tt_api_query function;
    tt_buffer out = {.arena = arena};
    for (tt_rule_id id = 0; id < TT_RULE_COUNT; id++)
        if (tt_equal(name, tt_rules[id].name) || tt_equal(name, tt_rule_short_name(id)))
            explain_rule(&out, id);
    if (!out.size && find_function(&function, name))
        explain_function(&out, &function);
    if (!out.size)
        return tt_command_fail(command, NULL, unknown_name_message(arena, name));
    return tt_command_deliver(command, &out, TT_EXIT_CLEAN);
}
