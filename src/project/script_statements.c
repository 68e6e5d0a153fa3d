/* Reads the statements of setup.py and meson.build. */
#include "script_reader.h"

static void assign(reader *self, const char *name, const expression *value, bool append)
{
    tt_script_assign(self->script, name, &value->values, append);
    if (value->is_list)
        tt_script_assign(self->script, tt_format(self->script->arena, "[%s", name), &(tt_script_values){0}, true);
}

static void read_assignment(reader *self)
{
    const tt_script_token *start = self->at;
    expression left = tt_script_expression(self);
    if (take(self, ":")) /* An annotation. */
        tt_script_expression(self);
    bool append = tt_script_is(self->at, "+=");
    if (!take(self, "=") && !take(self, "+=")) {
        self->at += self->at == start;
        return;
    }
    expression right = tt_script_expression(self);
    if (left.owner)
        tt_script_store(self, left.name, &right);
    if (left.owner && *left.owner && right.is_list && !tt_equal(left.owner, "self"))
        assign(self, left.owner, &right, true);
    if (left.name)
        assign(self, left.name, &right, append);
}

/* A function returns what its own body decides, wherever it is called from. */
static void read_return(reader *self)
{
    tt_script *script = self->script;
    expression value = tt_script_expression(self);
    tt_script_branch *inner = script->branches.count ? &script->branches.items[script->branches.count - 1] : NULL;
    if (!inner || !inner->function || !inner->guard)
        return;
    TT_EACH (each, value.values)
        if (tt_equal(each->guard, inner->guard))
            each->guard = "";
    script->branches.count--;
    value.is_list = true;
    assign(self, inner->function, &value, false);
    script->branches.count++;
}

/* Whether a Python function runs is known only for setuptools' own hooks, and by a platform in its name. */
static tt_certainty read_head(reader *self, const char *keyword)
{
    const tt_script_token *start = self->at;
    while (!at_line_end(self) && !tt_script_is(tt_script_skip_to(self, ":"), ":") && !at_line_end(self))
        self->at++;
    const tt_script_token *end = self->at;
    take(self, ":");
    if (MATCHES(keyword, "if", "elif"))
        return tt_script_condition(self->script, start, end);
    if (tt_equal(keyword, "def") && !MATCHES(start->text, "main", "run", "build_extension*", "*_options", "__init__"))
        return tt_script_condition(self->script, start, start + (start < end));
    return tt_equal(keyword, "except") ? TT_MAYBE : TT_ALWAYS;
}

static void read_statement(reader *self, size_t indent)
{
    tt_script *script = self->script;
    if (AT(self, "elif", "else")) {
        const char *keyword = self->at++->text;
        tt_script_else_if(script, read_head(self, keyword));
    } else if (AT(self, "if", "def", "class", "for", "foreach", "while", "with", "try", "except", "finally")) {
        const char *keyword = self->at++->text;
        const char *function = tt_equal(keyword, "def") ? self->at->text : NULL;
        tt_certainty condition = read_head(self, keyword);
        if (tt_equal(keyword, "foreach"))
            return;
        tt_script_branch *branch = tt_script_if(script, condition);
        branch->indent = indent;
        branch->function = function;
    } else if (take(self, "endif")) {
        tt_script_end_if(script);
    } else if (take(self, "return")) {
        read_return(self);
    } else {
        read_assignment(self);
    }
}

static void dedent(reader *self, size_t indent)
{
    tt_script *script = self->script;
    size_t least = indent + AT(self, "elif", "else");
    while (script->branches.count && script->branches.items[script->branches.count - 1].indent >= least)
        tt_script_end_if(script);
}

void tt_script_read_calls(tt_script *script, const char *path)
{
    reader self = {.script = script, .at = tt_script_lex(script, path, script->language)};
    for (size_t indent = 0; self.at && self.at->kind != TT_SCRIPT_END;) {
        if (self.at->kind != TT_SCRIPT_LINE) {
            read_statement(&self, indent);
            continue;
        }
        indent = self.at++->indent;
        if (script->language == TT_SCRIPT_PYTHON)
            dedent(&self, indent);
    }
}
