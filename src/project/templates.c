/* Fills in the template of a header as Autoconf, CMake and Meson do, with the literals of the build script. The lines
 * keep their numbers. */
#include "templates.h"
#include "installed.h"
#include "state.h"

#include <ctype.h>
#include <string.h>

#define WORD "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_"

typedef struct {
    tt_project *project;
    const tt_script_output *output;
    tt_buffer text;
} filler;

/* The three systems name the test for <sys/time.h> HAVE_SYS_TIME_H. */
static bool names_installed_header(tt_project *project, const char *macro)
{
    if (!tt_glob("HAVE_*_H", macro))
        return false;
    char *header = tt_strdup(project->arena, macro + strlen("HAVE_"));
    for (char *at = header; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    header[strlen(header) - 2] = '.';
    if (tt_is_system_header(project, header))
        return true;
    char *folder_end = strchr(header, '_');
    if (folder_end)
        *folder_end = '/';
    return tt_is_system_header(project, header);
}

/* NULL unless the script surely sets it to a literal, or to a string. */
static const char *value_of(const filler *self, const char *name)
{
    const tt_script *script = self->output->script;
    const tt_script_values *values = script ? tt_script_variable(script, name) : NULL;
    for (size_t i = 0; values && i < values->count; i++) {
        const char *text = values->items[i].text;
        if (!tt_starts_with(self->output->guard, values->items[i].guard) || strpbrk(text, "\r\n"))
            continue;
        if (!strstr(text, TT_COMPUTED))
            return text;
        if (*text == '"')
            return "\"1\"";
    }
    return names_installed_header(self->project, name) ? "1" : NULL;
}

/* A feature that is not known is off, and any other value is 1, which serves as a number and within a string. One
 * that starts a line or a name is left out. */
static const char *guess(const filler *self, const char *name, bool may_be_empty)
{
    const char *value = value_of(self, name);
    if (value || may_be_empty)
        return value ? value : "";
    return tt_list_matches(TT_LIST_FEATURE_MACROS, name) ? "0" : "1";
}

/* Replaces @NAME@ and ${NAME}. */
static void substitute(filler *self, const char *line)
{
    const char *first = line + strspn(line, " \t");
    for (const char *at = line; *at;) {
        const char *name = at + (tt_starts_with(at, "${") ? 2 : 1);
        size_t length = *at == '@' || name == at + 2 ? strspn(name, WORD) : 0;
        if (!length || name[length] != (*at == '@' ? '@' : '}')) {
            tt_buffer_add(&self->text, at++, 1);
            continue;
        }
        bool starts_word = at == first || isspace((unsigned char)at[-1]);
        bool may_be_empty = at == first || (starts_word && isupper((unsigned char)name[length + 1]));
        at = name + length + 1;
        tt_buffer_puts(&self->text, guess(self, tt_strndup(self->text.arena, name, length), may_be_empty));
    }
}

static void define(filler *self, const char *directive, const char *name, const char *rest)
{
    const char *value = value_of(self, name);
    tt_certainty is_on = value ? tt_script_truth(value) : TT_NEVER;
    if (tt_equal(directive, "cmakedefine01")) {
        tt_buffer_printf(&self->text, "#define %s %d", name, is_on != TT_NEVER);
    } else if (!value) {
        tt_map_add(self->project->arena, &self->project->state->undecided_macros, name);
    } else if (tt_equal(directive, "cmakedefine") && is_on != TT_NEVER) {
        tt_buffer_printf(&self->text, "#define %s", name);
        substitute(self, rest);
    } else if (!tt_equal(directive, "cmakedefine") && !tt_equal(value, "false")) {
        tt_buffer_printf(&self->text, "#define %s %s", name, tt_equal(value, "true") ? "1" : value);
    }
}

static void fill_line(filler *self, const char *line)
{
    tt_arena *arena = self->text.arena;
    const char *at = line + strspn(line, " \t");
    at += *at == '#' ? strspn(at, "# \t") : strlen(at);
    const char *directive = tt_strndup(arena, at, strspn(at, WORD));
    at += strlen(directive);
    at += strspn(at, " \t");
    const char *name = tt_strndup(arena, at, strspn(at, WORD));
    if (tt_starts_with(directive, "cmakedefine") || tt_equal(directive, "mesondefine") ||
        (tt_equal(directive, "undef") && self->output->fills_undef))
        define(self, directive, name, at + strlen(name));
    else
        substitute(self, line);
}

const char *tt_template_fill(tt_project *project, const tt_script_output *output, tt_source *template)
{
    filler self = {.project = project, .output = output, .text = {.arena = project->arena}};
    for (uint32_t number = 1; number <= tt_source_line_count(template); number++) {
        tt_span line = tt_source_line(template, number);
        fill_line(&self, tt_strndup(project->arena, template->text + line.begin, line.end - line.begin));
        tt_buffer_puts(&self.text, "\n");
    }
    return tt_buffer_text(&self.text);
}
