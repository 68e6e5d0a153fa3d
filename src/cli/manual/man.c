/* Writes the man page. */
#include "manual.h"
#include "traverse_tidy/rules.h"

/* Appends plain text as lines of roff. */
static void write_text(tt_buffer *out, const char *text)
{
    for (bool starts_line = true; *text; starts_line = *text++ == '\n') {
        if (starts_line && (*text == '.' || *text == '\''))
            tt_buffer_puts(out, "\\&");
        if (*text == '\\')
            tt_buffer_puts(out, "\\e");
        else
            tt_buffer_printf(out, "%s%c", *text == '-' ? "\\" : "", *text);
    }
    tt_buffer_puts(out, "\n");
}

static void write_item(tt_buffer *out, const char *term, const char *meaning)
{
    tt_buffer_puts(out, ".TP\n.B ");
    write_text(out, term);
    write_text(out, meaning);
}

static void write_options(tt_buffer *out)
{
    tt_arena *arena = out->arena;
    tt_buffer_puts(out, ".SH OPTIONS\n");
    for (const tt_option *option = tt_option_table; option < tt_option_table + TT_OPTION_COUNT; option++) {
        if (option->heading)
            tt_buffer_printf(out, ".SS %s\n", option->heading);
        write_item(out, tt_option_usage(arena, option), tt_format(arena, "%s.", option->help));
        if (option->choices)
            write_text(out, tt_format(arena, "One of: %s.", tt_option_choices(arena, option, ", ")));
    }
}

void tt_write_man_page(tt_buffer *out)
{
    tt_arena *arena = out->arena;
    tt_buffer_puts(out, ".TH TRAVERSE-TIDY 1 \"\" \"" TT_PROGRAM " " TT_VERSION "\"\n.nh\n.ad l\n.SH NAME\n" TT_PROGRAM
                        " \\- check the traverse functions of CPython extensions\n.SH SYNOPSIS\n.B ");
    write_text(out, TT_PROGRAM "\n" TT_SYNOPSIS);
    tt_buffer_puts(out, ".SH DESCRIPTION\n");
    write_text(out, tt_command_description);
    write_options(out);
    tt_buffer_puts(out, ".SH RULES\n");
    for (const tt_rule *rule = tt_rules; rule < tt_rules + TT_RULE_COUNT; rule++)
        write_item(out,
                   tt_format(arena, "%s (%s%s)", rule->name, tt_severity_name(rule->severity),
                             rule->on_by_default ? "" : ", off by default"),
                   rule->summary);
    tt_buffer_puts(out, ".SH EXIT STATUS\n");
    for (int status = 0; status < TT_EXIT_COUNT; status++)
        write_item(out, tt_format(arena, "%d", status), tt_format(arena, "%s.", tt_exit_meanings[status]));
    tt_buffer_puts(out, ".SH ENVIRONMENT\n");
    write_item(out, "NO_COLOR", "When set and not empty, --color auto gives no colour.");
    tt_buffer_puts(out, ".SH FILES\n");
    write_item(out, "traverse-tidy.toml, pyproject.toml",
               "The project's settings; in pyproject.toml they are under [tool.traverse-tidy].");
    tt_buffer_puts(out, ".SH SEE ALSO\n");
    write_text(out, "clang-tidy(1). Each rule has a page with examples; --explain RULE says where.");
}
