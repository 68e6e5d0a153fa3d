/* What the command says about itself: --help, --version, --list-checks and --explain. */
#include "command.h"

#include <string.h>

enum { PAGE_WIDTH = 80, OPTION_WIDTH = 22, RULE_WIDTH = 29 };

#define RULE_PREFIX "traverse-"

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

static void explain_function(tt_buffer *out, const char *name, const tt_api *api)
{
    tt_buffer_printf(out, "%s\n", name);
    write_field(out, "Verdict:", verdict_of(out->arena, api));
    if (api->verdict == TT_API_UNSAFE)
        write_field(out, "Harm:", api->harm);
    if (api->traits & TT_TRAIT_DURING_GC)
        write_field(out, "Limit:", "for use during traversal only");
    const tt_replacement *better = tt_replacement_find(name);
    if (better)
        write_field(out, "Use instead:",
                    tt_format(out->arena, "%s%s", better->replacement,
                              better->borrows ? ", whose result is borrowed and must not be released" : ""));
    write_field(out, "Source:", api->source);
    if (api->verdict == TT_API_UNSAFE)
        write_paragraph(out, tt_rules[api->rule].advice);
}

/* A name alone does not say who declares it, so each origin is tried. */
static const tt_api *find_function(const char *name)
{
    const tt_api *api = tt_api_find(&(tt_api_query){.name = name, .origin = TT_FROM_PYTHON});
    return api ? api : tt_api_find(&(tt_api_query){.name = name, .origin = TT_FROM_LIBRARY});
}

static const char *unknown_name_message(tt_arena *arena, const char *name, const char *as_rule)
{
    tt_strings names = {0};
    for (tt_rule_id id = 0; id < TT_RULE_COUNT; id++)
        TT_PUSH(arena, names, tt_rules[id].name + strlen(RULE_PREFIX));
    const char *nearest = tt_nearest(arena, as_rule + strlen(RULE_PREFIX), &names);
    if (nearest)
        return tt_format(arena, "unknown rule '%s'; did you mean '" RULE_PREFIX "%s'?", name, nearest);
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
    const char *as_rule = tt_starts_with(name, RULE_PREFIX) ? name : tt_format(arena, RULE_PREFIX "%s", name);
    tt_rule_id rule = tt_rule_find(as_rule);
    const tt_api *api = find_function(name);
    tt_buffer out = {.arena = arena};
    if (rule != TT_RULE_COUNT)
        explain_rule(&out, rule);
    else if (api)
        explain_function(&out, name, api);
    else
        return tt_command_fail(command, NULL, unknown_name_message(arena, name, as_rule));
    return tt_command_deliver(command, &out, TT_EXIT_CLEAN);
}
