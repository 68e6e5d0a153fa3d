/* Reads the expressions of setup.py and meson.build, which both describe their targets by calls with keyword
 * arguments. An expression is reduced to the flat list of the strings in it. */
#include "roles.h"
#include "script_reader.h"
#include "traverse_tidy/os.h"

#include <ctype.h>
#include <string.h>

enum { DEEPEST_NESTING = 100, LONGEST_TEXT = 4096 };

static const char *text_of(const expression *value)
{
    return !value->is_list && value->values.count == 1 ? value->values.items[0].text : TT_COMPUTED;
}

static expression scalar(reader *self, const char *text)
{
    return (expression){.values = tt_script_text(self->script, strlen(text) < LONGEST_TEXT ? text : TT_COMPUTED)};
}

/* What stands for the field between the two marks: a variable's one text, as in f"{name}". Else it is computed. */
static const char *field_text(const reader *self, const char *begin, const char *end)
{
    tt_script *script = self->script;
    const char *name = tt_strndup(script->arena, begin + 1, (size_t)(end - begin - 1));
    const tt_script_values *values = *begin == '%' ? NULL : tt_script_variable(script, name);
    bool is_list = tt_script_variable(script, tt_format(script->arena, "[%s", name));
    const char *guard = tt_script_guard(script);
    return values && values->count == 1 && !is_list && guard && tt_starts_with(guard, values->items[0].guard)
               ? values->items[0].text
               : TT_COMPUTED;
}

/* Fills in the fields of "%s", "{}" and "@0@". */
static expression read_string(reader *self)
{
    tt_buffer text = {.arena = self->script->arena};
    for (; self->at->kind == TT_SCRIPT_STRING; self->at++) {
        for (const char *at = self->at->text; *at; at++) {
            const char *closers = *at == '{' ? "}" : "@";
            closers = *at == '%' ? "sdirx" : closers;
            const char *end = strchr("%{@", *at) ? strpbrk(at + 1, closers) : NULL;
            if (end && text.size < LONGEST_TEXT)
                tt_buffer_puts(&text, field_text(self, at, end));
            else
                tt_buffer_add(&text, at, 1);
            at = end ? end : at;
        }
    }
    return scalar(self, tt_buffer_text(&text));
}

/* The values become flags if the key is one that takes flags. */
static bool convert(expression *value, tt_script *script, const char *key)
{
    const char *prefix = NULL;
    if (MATCHES(key, "include_dirs", "include_directories", "add_include_dir"))
        prefix = "-I";
    else if (MATCHES(key, "undef_macros"))
        prefix = "-U";
    else if (MATCHES(key, "macros", "define_macro*", "*compile_args", "c_args", "cpp_args", "add_project_arguments",
                     "add_global_arguments", "default_options", "override_options"))
        prefix = "";
    if (prefix)
        *value = (expression){.values = tt_script_flags(script, prefix, &value->values), .is_list = true};
    return prefix;
}

void tt_script_store(reader *self, const char *key, expression *value)
{
    if (convert(value, self->script, key) && self->script->language == TT_SCRIPT_PYTHON)
        tt_script_append(&self->script->common, self->script, &value->values);
}

static bool is_macro_name(const char *text)
{
    const char *end = text;
    while (isalnum((unsigned char)*end) || *end == '_')
        end++;
    return end > text && !*end && !isdigit((unsigned char)*text);
}

/* A value of Meson's configuration data becomes a variable, and the data a list of the lines that define them. */
static tt_script_values configuration_value(tt_script *script, const char *name, const char *text)
{
    tt_script_values value = tt_script_text(script, text);
    tt_script_assign(script, name, &value, false);
    return tt_script_text(script, tt_format(script->arena, "#mesondefine %s", name));
}

typedef struct {
    expression all;
    const char *joined; /* The positional arguments as parts of a path. */
    const char *first, *second;
    const char *input, *output, *command; /* Keyword arguments. */
    size_t count;
} group;

/* An argument of Meson's configure_file, or an entry of a dictionary that may be its data. */
static void note_keyword(group *found, tt_script *script, const char *key, const expression *element)
{
    if (tt_equal(key, "input") && element->values.count) {
        found->input = element->values.items[0].text;
    } else if (tt_equal(key, "output")) {
        found->output = text_of(element);
    } else if (tt_equal(key, "command")) {
        found->command = text_of(element);
    } else if (MATCHES(key, "c_std", "cpp_std")) {
        tt_script_values option = tt_script_text(script, tt_format(script->arena, "%s=%s", key, text_of(element)));
        tt_script_append(&found->all.values, script, &option);
    } else if (isupper((unsigned char)*key) && is_macro_name(key)) {
        tt_script_values line = configuration_value(script, key, text_of(element));
        tt_script_append(&found->all.values, script, &line);
    }
}

static expression macro_pair(reader *self, const char *name, const char *value)
{
    expression pair =
        scalar(self, tt_format(self->script->arena, "-D%s=%s", name, tt_equal(value, "None") ? "1" : value));
    pair.values.items[0].is_pair = pair.is_list = true;
    return pair;
}

/* An entry of a Python dictionary may be a macro, as a pair may. */
static void note_entry(group *found, reader *self, const tt_script_token *key, const expression *element)
{
    if (self->script->language == TT_SCRIPT_MESON) {
        note_keyword(found, self->script, key->text, element);
    } else if (key->kind == TT_SCRIPT_STRING && !element->is_list && isupper((unsigned char)*key->text) &&
               is_macro_name(key->text)) {
        expression pair = macro_pair(self, key->text, text_of(element));
        tt_script_append(&found->all.values, self->script, &pair.values);
    }
}

/* NOLINTBEGIN(misc-no-recursion): bounded by DEEPEST_NESTING */
/* Reads what follows an opening bracket. */
static group read_group(reader *self)
{
    tt_arena *arena = self->script->arena;
    group found = {.all = {.is_list = true}, .joined = ""};
    while (!at_line_end(self) && !take(self, ")") && !take(self, "]") && !take(self, "}")) {
        if (take(self, ","))
            continue;
        const char *key = tt_script_is(self->at + 1, "=") || tt_script_is(self->at + 1, ":") ? self->at->text : NULL;
        const tt_script_token *first = self->at;
        self->at += key ? 2 : 0;
        expression element = tt_script_expression(self);
        tt_script_store(self, key, &element);
        if (!MATCHES(key, "depends", "depend_files", "link_with", "link_whole"))
            tt_script_append(&found.all.values, self->script, &element.values);
        const char *text = text_of(&element);
        if (key)
            note_entry(&found, self, first, &element);
        if (strlen(found.joined) < LONGEST_TEXT)
            found.joined = tt_format(arena, "%s%s%s", found.joined, found.count ? "/" : "", text);
        if (found.count < 2)
            *(found.count ? &found.second : &found.first) = text;
        found.count++;
        found.all.is_list = found.count > 1 || element.is_list || tt_script_is(self->at, ",");
    }
    return found;
}

/* ("NAME", "value") may be a macro. */
static expression as_pair(reader *self, const group *found)
{
    if (found->count != 2 || !is_macro_name(found->first) || self->script->language != TT_SCRIPT_PYTHON)
        return found->all;
    return macro_pair(self, found->first, found->second);
}

static void set_configuration(tt_script *script, const expression *callee, const group *arguments)
{
    const char *text = arguments->second;
    if (!callee->owner || !text || !is_macro_name(arguments->first))
        return;
    if (tt_equal(callee->name, "set_quoted"))
        text = tt_format(script->arena, "\"%s\"", text);
    else if (tt_equal(callee->name, "set10") && tt_script_truth(text) != TT_MAYBE)
        text = tt_script_truth(text) == TT_ALWAYS ? "1" : "0";
    tt_script_values line = configuration_value(script, arguments->first, text);
    tt_script_assign(script, callee->owner, &line, true);
}

static void configure_file(tt_script *script, const group *arguments)
{
    if (!arguments->output)
        return;
    tt_buffer text = {.arena = script->arena};
    TT_EACH (value, arguments->all.values)
        if (tt_starts_with(value->text, "#mesondefine"))
            tt_buffer_printf(&text, "%s\n", value->text);
    tt_script_add_output(script, arguments->output, arguments->input, arguments->input ? NULL : tt_buffer_text(&text));
}

static expression read_call(reader *self, const expression *callee, const expression *receiver)
{
    tt_script *script = self->script;
    const char *name = callee->name;
    group arguments = read_group(self);
    expression result = tt_equal(name, "define_macro") ? as_pair(self, &arguments) : arguments.all;
    if (MATCHES(name, "*Extension", "extension_module", "*library", "shared_module", "executable") &&
        !MATCHES(name, "find_*", "has_*")) {
        tt_script_target *target = tt_script_new_target(script);
        target->is_test =
            tt_equal(name, "executable") && tt_is_test_path(script->project, script->folder, arguments.joined);
        tt_script_give(target, script, &result.values);
        return (expression){.is_list = true};
    }
    /* A function of the script's own, whatever its name, gives what it returns. */
    if (callee->is_list && !callee->owner && callee->values.count)
        return (expression){.values = callee->values, .is_list = true};
    if (MATCHES(name, "append", "extend", "insert") && callee->owner) {
        if (receiver->owner)
            tt_script_store(self, callee->owner, &result);
        tt_script_assign(script, callee->owner, &result.values, true);
    } else if (MATCHES(name, "add_*_arguments", "project", "define_macro", "add_include_dir")) {
        convert(&result, script, name);
        TT_EACH (value, result.values)
            value->folder = script->folder;
        tt_script_append(&script->common, script, &result.values);
    } else if (MATCHES(name, "set", "set10", "set_quoted") && script->language == TT_SCRIPT_MESON) {
        set_configuration(script, callee, &arguments);
    } else if (tt_equal(name, "vcs_tag") || (tt_equal(name, "configure_file") && !arguments.command)) {
        configure_file(script, &arguments);
    } else if (tt_equal(name, "subdir")) {
        tt_script_enter(script, tt_path_join(script->arena, script->folder, text_of(&result)));
    } else if (MATCHES(name, "join_paths", "Path") || (tt_equal(name, "join") && !tt_equal(callee->owner, ""))) {
        return scalar(self, arguments.joined);
    } else if (tt_equal(name, "get_option") && arguments.first) {
        return scalar(self, tt_script_option(script, arguments.first));
    } else if (MATCHES(name, "format", "split", "resolve", "as_posix", "items", "to_string")) {
        return *receiver;
    } else if (convert(&result, script, name) || MATCHES(name, "dict", "list", "sorted", "str", "glob", "files",
                                                         "abspath", "declare_dependency", "get_supported_arguments")) {
        return (expression){.values = result.values, .is_list = result.is_list || MATCHES(name, "glob", "files")};
    }
    return callee->is_list ? (expression){.values = callee->values, .is_list = true} : scalar(self, TT_COMPUTED);
}

/* That "[name" is set says that the variable is a list. */
static expression named(reader *self, const char *name, const char *owner)
{
    const tt_script_values *values = tt_script_variable(self->script, name);
    bool literal = !owner && (isdigit((unsigned char)*name) || MATCHES(name, "None", "True", "False", "true", "false"));
    expression result = scalar(self, literal ? name : TT_COMPUTED);
    if (values) {
        result = (expression){.is_list = tt_script_variable(self->script, tt_format(self->script->arena, "[%s", name))};
        tt_script_append(&result.values, self->script, values);
    }
    result.name = name;
    result.owner = owner;
    return result;
}

static expression read_operand(reader *self)
{
    if (self->at->kind == TT_SCRIPT_STRING)
        return read_string(self);
    if (self->at->kind == TT_SCRIPT_WORD)
        return named(self, self->at++->text, NULL);
    if (take(self, "(")) {
        group found = read_group(self);
        return as_pair(self, &found);
    }
    if (take(self, "[") || take(self, "{"))
        return (expression){.values = read_group(self).all.values, .is_list = true};
    self->at += !at_line_end(self) && !AT(self, ",", ")", "]", "}");
    return (expression){.is_list = true};
}

static expression read_term(reader *self)
{
    expression term = read_operand(self);
    for (expression receiver = {0};;) {
        expression next;
        if (tt_script_is(self->at, ".") && self->at[1].kind == TT_SCRIPT_WORD) {
            self->at += 2;
            next = named(self, self->at[-1].text, term.name ? term.name : "");
        } else if (take(self, "[")) {
            group key = read_group(self);
            next = named(self, text_of(&key.all), term.name ? term.name : "");
        } else if (take(self, "(")) {
            next = read_call(self, &term, &receiver);
        } else {
            return term;
        }
        receiver = term;
        term = next;
    }
}

const tt_script_token *tt_script_skip_to(reader *self, const char *stop)
{
    for (size_t depth = 0; !at_line_end(self); self->at++) {
        if (!depth && AT(self, stop, ",", ")", "]", "}"))
            break;
        depth += AT(self, "(", "[", "{");
        depth -= AT(self, ")", "]", "}");
    }
    return self->at;
}

static expression choose(reader *self, tt_certainty condition, expression first, expression second)
{
    if (condition != TT_MAYBE)
        return condition == TT_ALWAYS ? first : second;
    expression result = {.is_list = first.is_list || second.is_list};
    tt_script_if(self->script, TT_MAYBE);
    tt_script_append(&result.values, self->script, &first.values);
    tt_script_append(&result.values, self->script, &second.values);
    tt_script_end_if(self->script);
    return result;
}

static expression combine(reader *self, expression left, const char *operation, expression right)
{
    tt_arena *arena = self->script->arena;
    if (tt_equal(operation, "%"))
        return left;
    if (!left.is_list && !right.is_list && MATCHES(operation, "+", "/"))
        return scalar(self, tt_format(arena, "%s%s%s", text_of(&left), *operation == '/' ? "/" : "", text_of(&right)));
    if (!left.is_list && !right.is_list)
        return scalar(self, TT_COMPUTED);
    tt_script_append(&left.values, self->script, &right.values);
    return (expression){.values = left.values, .is_list = true};
}

expression tt_script_expression(reader *self)
{
    const tt_script_token *start = self->at;
    if (self->depth > DEEPEST_NESTING) {
        tt_script_skip_to(self, ",");
        return scalar(self, TT_COMPUTED);
    }
    self->depth++;
    expression result = read_term(self);
    while (!at_line_end(self) && !AT(self, ",", ")", "]", "}", "=", "+=", ":", ";")) {
        if (take(self, "if")) {
            start = self->at;
            tt_certainty condition = tt_script_condition(self->script, start, tt_script_skip_to(self, "else"));
            expression other = take(self, "else") ? tt_script_expression(self) : (expression){.is_list = true};
            result = choose(self, condition, result, other);
        } else if (take(self, "?")) {
            tt_certainty condition = tt_script_condition(self->script, start, self->at - 1);
            expression first = tt_script_expression(self);
            take(self, ":");
            result = choose(self, condition, first, tt_script_expression(self));
        } else {
            const char *operation = AT(self, "+", "/", "%") ? self->at++->text : "";
            result = combine(self, result, operation, read_term(self));
        }
    }
    self->depth--;
    return result;
}
/* NOLINTEND(misc-no-recursion) */
