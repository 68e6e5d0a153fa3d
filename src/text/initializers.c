/* Tells from the text of an initializer whether it could fill a traverse field by position. */
#include "names.h"

#include <string.h>

/* The positions of the traverse function, where the head counts as one value in a module and as none in a type. A slot
 * has fewer values than the fewest that either has. */
enum { FEWEST_VALUES = 5, IN_MODULE = 6, IN_TYPE = 20 };

typedef TT_VEC(const tt_token *) token_list;

static bool is_null(const tt_text *text, const tt_token *value)
{
    return TT_TOKEN_IN(text, value, "0", "NULL", "nullptr", "_Py_NULL") && TT_TOKEN_IN(text, value + 1, ",", "}");
}

/* The brace of "NAME = {", where the name may be qualified, or NULL. */
static const tt_token *initializer_of(const tt_text *text, const tt_token *name)
{
    if (name->kind == TT_TOKEN_WORD && tt_mark_of(text, name + 1) == '<' && name[2].kind == TT_TOKEN_WORD &&
        tt_mark_of(text, name + 3) == '>' && tt_token_is(text, name + 4, "::"))
        name += 5;
    while (name->kind == TT_TOKEN_WORD && tt_token_is(text, name + 1, "::"))
        name += 2;
    bool found = name->kind == TT_TOKEN_WORD && tt_mark_of(text, name + 1) == '=' && tt_mark_of(text, name + 2) == '{';
    return found ? name + 2 : NULL;
}

/* Lists the first token of each value in the braces. False if the text does not show all that could be a root. */
static bool list_values(token_list *values, const tt_text *text, const tt_token *brace)
{
    tt_arena *scratch = text->source->arena;
    const tt_directive *define = brace->in_directive ? tt_directive_at(text, brace->begin) : NULL;
    TT_PUSH(scratch, *values, brace + 1);
    bool has_branches = false;
    for (const tt_token *token = brace + 1; token->kind != TT_TOKEN_END; token++) {
        char mark = tt_mark_of(text, token);
        /* Past the last position of a root, only a designator could lead back to one. */
        has_branches |= !define && token->in_directive;
        if ((define && token->end > define->span.end) ||
            (has_branches && (values->count <= IN_TYPE + 2 || mark == '.' || tt_token_is(text, token, "include"))))
            return false;
        if (mark == '}')
            return true;
        if (mark == ',' && tt_mark_of(text, token + 1) != '}')
            TT_PUSH(scratch, *values, token + 1);
        else if (mark == '{' || mark == '(')
            token = tt_token_partner(text, token);
        if (!token || mark == ';' || mark == '<' || tt_token_is(text, token, "..."))
            return false;
    }
    return false;
}

/* Python's head may stand for one value more, so the position after the root's must be empty too. Another may stand for
 * any number. */
static bool has_no_traverse(const tt_text *text, const token_list *values, bool has_head)
{
    for (size_t i = FEWEST_VALUES; i < values->count; i++) {
        bool may_be_root = !has_head || i == IN_MODULE || i == IN_MODULE + 1 || i == IN_TYPE || i == IN_TYPE + 1;
        if (may_be_root && !is_null(text, values->items[i]))
            return false;
    }
    return true;
}

/* The roles of the type of an object that this list fills: TT_ROLE_OBJECT, unless the text shows that it fills no
 * traverse field by position if its macros are single values. Unless it `is_long_kind`, a short one may be a slot. */
static uint32_t role_by_list(tt_name_roles *names, const tt_token *brace, bool is_long_kind)
{
    const tt_text *text = names->text;
    token_list values = {0};
    if (!brace || !list_values(&values, text, brace))
        return TT_ROLE_OBJECT;
    bool has_head = tt_mark_of(text, brace + 1) == '.' || tt_starts_with(text->source->text + brace[1].begin, "Py");
    bool is_designated = tt_mark_of(text, values.items[values.count - 1]) == '.';
    while (values.count > 1 && tt_mark_of(text, values.items[values.count - 1]) == '.')
        values.count--;
    if (values.count == 1 && has_head && (tt_mark_of(text, brace + 1) == '.' || is_designated))
        return TT_ROLE_NAMED_OBJECT;
    if (!is_long_kind && !tt_is_head(text, brace + 1) && values.count < (size_t)FEWEST_VALUES + !has_head &&
        !(has_head && values.count == 1))
        return TT_ROLE_OBJECT;
    TT_EACH (value, values)
        if (tt_mark_of(text, *value) == '.')
            return TT_ROLE_OBJECT;
    const tt_token *end = tt_token_partner(text, brace);
    if (!end || !has_no_traverse(text, &values, has_head))
        return TT_ROLE_OBJECT;
    for (const tt_token *token = brace + 1 + has_head; token < end; token++) {
        if (tt_starts_with(text->source->text + token->begin, "__VA_"))
            return TT_ROLE_OBJECT;
        if (token->kind == TT_TOKEN_WORD && !brace->in_directive)
            tt_add_word_roles(names, token, TT_ROLE_VALUE);
    }
    *tt_map_slot(text->source->arena, &names->rootless, &brace->begin, sizeof brace->begin) = has_head ? names : NULL;
    return TT_ROLE_NAMED_OBJECT | TT_ROLE_MOVABLE_OBJECT;
}

/* Whether `name` starts "NAME[] = {{Py_..., VALUE}, ..., {0, ...}}" or the same after a compound literal's type, where
 * each slot's id is written as a name. */
static bool names_all_slots(const tt_text *text, const tt_token *name)
{
    bool is_literal = name->kind != TT_TOKEN_WORD;
    const char *const start[] = {"[", "]", is_literal ? ")" : "=", "{"};
    const tt_token *token = name - is_literal;
    for (size_t i = 0; i < TT_COUNT(start); i++)
        if (!tt_token_is(text, ++token, start[i]))
            return false;
    for (token++; tt_mark_of(text, token) != '}'; token++) {
        if (tt_mark_of(text, token) == ',' || (token->in_directive && !tt_token_is(text, token, "include")))
            continue;
        const tt_token *closing = tt_mark_of(text, token) == '{' ? tt_token_partner(text, token) : NULL;
        bool is_last = closing && tt_token_is(text, token + 1, "0") && closing - token <= 4;
        if (!is_last && !(closing && tt_starts_with(text->source->text + token[1].begin, "Py_")))
            return false;
        if (!is_last && tt_mark_of(text, token + 2) != ',')
            return false;
        token = closing;
    }
    return true;
}

bool tt_is_head(const tt_text *text, const tt_token *word)
{
    static const char ending[] = "HEAD_INIT";
    size_t length = strlen(ending);
    return word->end - word->begin > length && memcmp(text->source->text + word->end - length, ending, length) == 0;
}

/* A head shows that its list, or one that starts with that list, fills an object, whatever names the type. */
static uint32_t role_of_head(tt_name_roles *names, const tt_token *head)
{
    const tt_text *text = names->text;
    if (tt_mark_of(text, head - 1) != '{')
        return tt_mark_of(text, head - 1) == '=' ? 0 : TT_ROLE_OBJECT;
    uint32_t roles = 0;
    for (const tt_token *brace = head - 1; tt_mark_of(text, brace) == '{'; brace--)
        roles |= role_by_list(names, brace, true);
    return roles & TT_ROLE_OBJECT ? TT_ROLE_OBJECT : roles;
}

uint32_t tt_object_role(tt_name_roles *names, const tt_token *first, const tt_token *last)
{
    const tt_text *text = names->text;
    if (tt_is_head(text, last))
        return role_of_head(names, first);
    const tt_token *next = last + 1 + tt_token_is(text, last + 1, "const");
    char mark = tt_mark_of(text, next);
    char before = tt_mark_of(text, first - 1);
    if (mark == '*' || mark == '&' || (before == '(' && TT_TOKEN_IN(text, first - 2, "sizeof", "offsetof")))
        return 0;
    if (mark == '>' || (mark == ',' && before == '<'))
        return TT_ROLE_UNFILLED_OBJECT;
    return names_all_slots(text, next) ? TT_ROLE_NAMED_OBJECT : role_by_list(names, initializer_of(text, next), false);
}

/* An open bracket. Braces are a list unless they hold a semicolon. */
typedef struct {
    size_t words; /* How many of those that wait lie before it. */
    size_t commas;
    bool is_list, is_long, has_designator;
} bracket;

/* The code has one of these, and the directives another. */
typedef struct {
    TT_VEC(bracket) open;
    token_list words;
    bool has_long;
} list_reader;

static bool opens_list(const tt_name_roles *names, const tt_token *token)
{
    const tt_text *text = names->text;
    return tt_mark_of(text, token) == '{' && !tt_token_is(text, token - 1, "enum") &&
           !(token[-1].kind == TT_TOKEN_WORD && TT_TOKEN_IN(text, token - 2, "enum", "namespace")) &&
           !tt_map_find(&names->rootless, &token->begin, sizeof token->begin);
}

static void close_bracket(list_reader *self, tt_name_roles *names)
{
    bracket closed = self->open.items[--self->open.count];
    self->has_long |= closed.is_list && closed.is_long;
    for (size_t i = closed.words; closed.is_list && i < self->words.count; i++)
        tt_add_word_roles(names, self->words.items[i], TT_ROLE_ELEMENT);
    self->words.count = closed.words;
}

static void read_token(list_reader *self, tt_name_roles *names, const tt_token *token)
{
    const tt_text *text = names->text;
    char mark = tt_mark_of(text, token);
    if ((mark == '}' || mark == ')') && self->open.count)
        close_bracket(self, names);
    bracket *inner = self->open.count ? &self->open.items[self->open.count - 1] : NULL;
    if (inner && inner->is_list) {
        bool is_word = token->kind == TT_TOKEN_WORD;
        if (is_word)
            TT_PUSH(text->source->arena, self->words, token);
        bool starts_value = mark != '}' && TT_TOKEN_IN(text, token - 1, "{", ",");
        inner->is_long |= starts_value && inner->has_designator && mark != '.'; /* It goes on from anywhere. */
        inner->has_designator |= starts_value && mark == '.';
        inner->commas += mark == ',';
        inner->is_long |= inner->commas >= IN_TYPE && (mark == ')' || (is_word && !is_null(text, token)));
        inner->is_long |= is_word && tt_starts_with(text->source->text + token->begin, "__VA_");
        inner->is_list = mark != ';';
    }
    if (mark == '{' || mark == '(')
        TT_PUSH(text->source->arena, self->open,
                (bracket){.words = self->words.count, .is_list = opens_list(names, token)});
}

bool tt_read_lists(tt_name_roles *names)
{
    list_reader code = {0};
    list_reader directives = {0};
    TT_EACH (token, names->text->tokens)
        read_token(token->in_directive ? &directives : &code, names, token);
    return code.has_long || directives.has_long || directives.open.count;
}
