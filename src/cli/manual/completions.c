/* Writes the shell completions. Help texts go inside single quotes and brackets, so they must hold neither. */
#include "manual.h"
#include "traverse_tidy/rules.h"

/* The fixed words that the option's value can be, or "". */
static const char *words_for(tt_arena *arena, const tt_option *option)
{
    if (option->offer != TT_OFFER_RULES)
        return tt_option_choices(arena, option, " ");
    tt_buffer names = {.arena = arena};
    for (const tt_rule *rule = tt_rules; rule < tt_rules + TT_RULE_COUNT; rule++)
        tt_buffer_printf(&names, "%s%s", names.size ? " " : "", rule->name);
    return names.data;
}

static void write_bash_case(tt_buffer *out, const tt_option *option)
{
    static const char *const actions[TT_OFFER_COUNT] = {
        [TT_OFFER_FILES] = "-f", [TT_OFFER_FOLDERS] = "-d", [TT_OFFER_PROGRAMS] = "-c"};
    const char *action = actions[option->offer];
    if (!action)
        action = tt_format(out->arena, "-W '%s'", words_for(out->arena, option));
    tt_buffer_printf(out, "    %s%s%s) offer=(%s) ;;\n", option->name, option->alias ? "|" : "",
                     option->alias ? option->alias : "", action);
}

void tt_write_bash_completion(tt_buffer *out)
{
    tt_buffer names = {.arena = out->arena};
    tt_buffer_puts(out, "# shellcheck shell=bash\n"
                        "_traverse_tidy() {\n"
                        "    local word=${COMP_WORDS[COMP_CWORD]} option=${COMP_WORDS[COMP_CWORD - 1]} offer=(-f)\n"
                        "    [[ $word == = ]] && word=\n"
                        "    [[ $option == = ]] && option=${COMP_WORDS[COMP_CWORD - 2]}\n"
                        "    case $option in\n");
    for (const tt_option *option = tt_option_table; option < tt_option_table + TT_OPTION_COUNT; option++) {
        tt_buffer_printf(&names, "%s%s", names.size ? " " : "", option->name);
        if (option->value)
            write_bash_case(out, option);
    }
    tt_buffer_printf(
        out,
        "    *) [[ $word == -* && \" ${COMP_WORDS[*]:0:COMP_CWORD} \" != *' -- '* ]] && offer=(-W '%s') ;;\n"
        "    esac\n"
        "    mapfile -t COMPREPLY < <(compgen \"${offer[@]}\" -- \"$word\")\n"
        "}\n"
        "complete -o filenames -F _traverse_tidy " TT_PROGRAM "\n",
        names.data);
}

static void write_zsh_option(tt_buffer *out, const tt_option *option, const char *name)
{
    static const char *const actions[TT_OFFER_COUNT] = {
        [TT_OFFER_FILES] = "_files", [TT_OFFER_FOLDERS] = "_files -/", [TT_OFFER_PROGRAMS] = "_command_names -e"};
    if (!option->value) {
        tt_buffer_printf(out, "    '%s[%s]' \\\n", name, option->help);
        return;
    }
    const char *words = words_for(out->arena, option);
    const char *action = *words ? tt_format(out->arena, "(%s)", words) : actions[option->offer];
    tt_buffer_printf(out, "    '*%s%s[%s]:%s:%s' \\\n", name, tt_starts_with(name, "--") ? "=" : "+", option->help,
                     option->value, action ? action : " ");
}

void tt_write_zsh_completion(tt_buffer *out)
{
    tt_buffer_puts(out, "#compdef " TT_PROGRAM "\n_arguments -S \\\n");
    for (const tt_option *option = tt_option_table; option < tt_option_table + TT_OPTION_COUNT; option++) {
        write_zsh_option(out, option, option->name);
        if (option->alias)
            write_zsh_option(out, option, option->alias);
    }
    tt_buffer_puts(out, "    '*:PATH:_files'\n");
}

static void write_fish_name(tt_buffer *out, const char *name)
{
    if (name)
        tt_buffer_printf(out, " %s",
                         tt_starts_with(name, "--") ? tt_format(out->arena, "-l %s", name + 2)
                                                    : tt_format(out->arena, "-s %s", name + 1));
}

void tt_write_fish_completion(tt_buffer *out)
{
    static const char *const actions[TT_OFFER_COUNT] = {[TT_OFFER_FILES] = "-r -F",
                                                        [TT_OFFER_FOLDERS] = "-x -a '(__fish_complete_directories)'",
                                                        [TT_OFFER_PROGRAMS] = "-r -a '(__fish_complete_command)'"};
    for (const tt_option *option = tt_option_table; option < tt_option_table + TT_OPTION_COUNT; option++) {
        tt_buffer_puts(out, "complete -c " TT_PROGRAM);
        write_fish_name(out, option->name);
        write_fish_name(out, option->alias);
        if (actions[option->offer])
            tt_buffer_printf(out, " %s", actions[option->offer]);
        else if (option->value)
            tt_buffer_printf(out, " -x -a '%s'", words_for(out->arena, option));
        tt_buffer_printf(out, " -d '%s'\n", option->help);
    }
}
