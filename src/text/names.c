/* Lists the names in a file with the roles that each may have. It follows only brackets and semicolons, and where
 * those differ between the branches of an #if, every name has every role. */
#include "names.h"

#include "traverse_tidy/hash.h"

#include <string.h>

/* The brackets that are open. */
typedef struct {
    long braces;
    long scopes; /* The braces of a namespace or of extern "C", which hold declarations as the file does. */
    long parentheses;
} nesting;

typedef struct {
    nesting before;
    nesting after; /* As the last branch that opened or closed any has left them. */
} conditional;

typedef struct {
    tt_arena *arena, *scratch;
    const tt_text *text;
    tt_outline *outline;
    tt_mentioned_name *table; /* Open addressing, with more slots than the file has words. */
    size_t slots, count;
    nesting open;
    TT_VEC(conditional) conditionals;
    bool uneven;
    /* The names outside braces since the last definition. Those from `statement` on are of the current statement. */
    tt_mentioned_names pending;
    size_t statement;
    bool defines, opens_scope; /* About the current statement. */
} reader;

/* The character of a token that is one punctuation mark, or a NUL. */
static char mark_of(const tt_text *text, const tt_token *token)
{
    if (token->kind != TT_TOKEN_PUNCTUATION || token->end - token->begin != 1)
        return '\0';
    return text->source->text[token->begin];
}

static uint32_t hash_of(const tt_text *text, const tt_token *token)
{
    return (uint32_t)tt_hash(text->source->text + token->begin, token->end - token->begin);
}

static void add_roles(reader *self, uint32_t hash, uint32_t roles)
{
    size_t slot = hash & (self->slots - 1);
    while (self->table[slot].roles && self->table[slot].hash != hash)
        slot = (slot + 1) & (self->slots - 1);
    self->count += !self->table[slot].roles;
    self->table[slot] = (tt_mentioned_name){.hash = hash, .roles = self->table[slot].roles | roles};
}

typedef TT_VEC(const tt_token *) token_list;

/* Lists the first token of each value of "NAME = {...}", as far as the text shows them. False if it has more. */
static bool list_values(token_list *values, const reader *self, const tt_token *name)
{
    const tt_text *text = self->text;
    if (name->kind != TT_TOKEN_WORD || mark_of(text, name + 1) != '=' || mark_of(text, name + 2) != '{')
        return false;
    const tt_directive *define = name->in_directive ? tt_directive_at(text, name->begin) : NULL;
    TT_PUSH(self->scratch, *values, name + 3);
    for (const tt_token *token = name + 3; token->kind != TT_TOKEN_END; token++) {
        char mark = mark_of(text, token);
        if (define ? token->end > define->span.end : token->in_directive)
            return false;
        if (mark == '}')
            return true;
        if (mark == ',' && mark_of(text, token + 1) != '}')
            TT_PUSH(self->scratch, *values, token + 1);
        else if (mark == '{' || mark == '(')
            token = tt_token_partner(text, token);
        if (!token || mark == ';' || mark == '<')
            return false;
    }
    return false;
}

/* Whether a type or a module that is filled by position gets 0 or NULL for its traverse function. Its head may stand
 * for one value more, so the position after that must be empty too. A slot has fewer values than either. */
static bool has_no_traverse(const tt_text *text, const token_list *values)
{
    enum { FEWEST = 5, OF_MODULE = 6, OF_TYPE = 20 };
    static const size_t positions[] = {OF_MODULE, OF_MODULE + 1, OF_TYPE, OF_TYPE + 1};
    for (size_t i = 0; i < TT_COUNT(positions) && positions[i] < values->count; i++) {
        const tt_token *value = values->items[positions[i]];
        if (!TT_TOKEN_IN(text, value, "0", "NULL", "nullptr") || !TT_TOKEN_IN(text, value + 1, ",", "}"))
            return false;
    }
    return values->count >= FEWEST;
}

/* Whether the text shows that "NAME = {...}" fills no traverse field by position, if its macros are single values. */
static bool fills_no_root(reader *self, const tt_token *name)
{
    const tt_text *text = self->text;
    token_list values = {0};
    if (!list_values(&values, self, name))
        return false;
    /* A head other than Python's may hold any number of values. */
    if (mark_of(text, name + 3) != '.' && !tt_starts_with(text->source->text + name[3].begin, "Py"))
        return false;
    while (values.count > 1 && mark_of(text, values.items[values.count - 1]) == '.')
        values.count--;
    if (values.count == 1)
        return true;
    TT_EACH (value, values)
        if (mark_of(text, *value) == '.')
            return false;
    if (name->in_directive || !has_no_traverse(text, &values))
        return false;
    for (const tt_token *token = name + 4, *end = tt_token_partner(text, name + 2); end && token < end; token++)
        if (token->kind == TT_TOKEN_WORD)
            add_roles(self, hash_of(text, token), TT_ROLE_VALUE);
    return true;
}

/* Whether `name` starts "NAME[] = {{Py_..., VALUE}, ..., {0, ...}}", where each slot's id is written as a name. */
static bool names_all_slots(const tt_text *text, const tt_token *name)
{
    static const char *const start[] = {"[", "]", "=", "{"};
    const tt_token *token = name;
    for (size_t i = 0; i < TT_COUNT(start); i++)
        if (name->kind != TT_TOKEN_WORD || !tt_token_is(text, ++token, start[i]))
            return false;
    for (token++; mark_of(text, token) != '}'; token++) {
        if (mark_of(text, token) == ',' || (token->in_directive && !tt_token_is(text, token, "include")))
            continue;
        const tt_token *closing = mark_of(text, token) == '{' ? tt_token_partner(text, token) : NULL;
        bool is_last = closing && tt_token_is(text, token + 1, "0") && closing - token <= 4;
        if (!is_last && !(closing && tt_starts_with(text->source->text + token[1].begin, "Py_")))
            return false;
        token = closing;
    }
    return true;
}

static uint32_t object_role(reader *self, const tt_token *word)
{
    const tt_text *text = self->text;
    const tt_token *next = word + 1 + tt_token_is(text, word + 1, "const");
    char mark = mark_of(text, next);
    if (mark == '*' || mark == '&' ||
        (mark_of(text, word - 1) == '(' && TT_TOKEN_IN(text, word - 2, "sizeof", "offsetof")))
        return 0;
    return fills_no_root(self, next) || names_all_slots(text, next) ? TT_ROLE_NAMED_OBJECT : TT_ROLE_OBJECT;
}

/* Whether `word` is followed by its arguments or parameters, and then by what no body can follow. */
static bool has_no_body(const tt_text *text, const tt_token *word)
{
    int depth = 0;
    for (const tt_token *token = word + 1; token->kind != TT_TOKEN_END && !token->in_directive; token++) {
        char mark = mark_of(text, token);
        depth += (mark == '(') - (mark == ')');
        if (mark == '{' || mark == ';')
            return false;
        if (depth > 0)
            continue;
        do
            token++;
        while (TT_TOKEN_IN(text, token, "const", "noexcept", "override", "final"));
        return TT_TOKEN_IN(text, token, ";", ",", ".", "==", "!=", "?", "}");
    }
    return false;
}

static uint32_t roles_in_braces(reader *self, const tt_token *word)
{
    const tt_text *text = self->text;
    uint32_t roles = TT_ROLE_USED | object_role(self, word);
    if (self->open.parentheses)
        roles |= TT_ROLE_ARGUMENT;
    char next = mark_of(text, word + 1);
    if (next == '<' || (next == ')' && mark_of(text, word + 2) == '('))
        return roles | TT_ROLE_MEMBER;
    if (next != '(' || TT_TOKEN_IN(text, word - 1, ".", "->", "=", "!", "return"))
        return roles;
    if (self->open.parentheses && TT_TOKEN_IN(text, word - 1, "(", ","))
        return roles;
    if (!has_no_body(text, word))
        return roles | TT_ROLE_MEMBER;
    bool declares = !self->open.parentheses && TT_TOKEN_IN(text, word - 1, "void", "int", "bool");
    return declares ? TT_ROLE_PROTOTYPE : roles;
}

static void read_word(reader *self, const tt_token *word)
{
    const tt_text *text = self->text;
    if (self->open.braces) {
        add_roles(self, hash_of(text, word), roles_in_braces(self, word));
        return;
    }
    bool declares = !self->open.parentheses && mark_of(text, word + 1) == '(' && self->pending.count > self->statement;
    uint32_t roles = declares ? TT_ROLE_PROTOTYPE : TT_ROLE_DECLARED;
    uint32_t object = object_role(self, word);
    roles |= object == TT_ROLE_OBJECT ? TT_ROLE_DECLARED_OBJECT : object;
    TT_PUSH(self->scratch, self->pending, (tt_mentioned_name){.hash = hash_of(text, word), .roles = roles});
    self->defines |= tt_token_is(text, word, "typedef");
    self->opens_scope |= tt_token_is(text, word, "namespace");
}

static void end_statement(reader *self, bool defines)
{
    for (size_t i = self->statement; i < self->pending.count; i++) {
        tt_mentioned_name name = self->pending.items[i];
        uint32_t object = name.roles & TT_ROLE_DECLARED_OBJECT ? TT_ROLE_OBJECT : name.roles & TT_ROLE_NAMED_OBJECT;
        add_roles(self, name.hash, defines ? TT_ROLE_USED | TT_ROLE_DEFINED | object : name.roles);
    }
    if (defines)
        self->pending.count = 0;
    self->statement = self->pending.count;
    self->defines = self->opens_scope = false;
}

static void open_outermost_brace(reader *self)
{
    /* A body that follows a semicolon is that of an old-style definition, whose name is in an earlier statement. */
    if (self->statement == self->pending.count && !self->opens_scope)
        self->statement = 0;
    if (self->opens_scope)
        self->open.scopes++;
    else
        self->open.braces++;
    bool goes_on = self->defines; /* After an initializer or the struct of a typedef. */
    end_statement(self, true);
    self->defines = goes_on;
}

static void read_mark(reader *self, const tt_token *token)
{
    char mark = mark_of(self->text, token);
    nesting *open = &self->open;
    open->parentheses += (mark == '(') - (mark == ')');
    if (open->braces) {
        open->braces += (mark == '{') - (mark == '}');
    } else if (mark == '{') {
        open_outermost_brace(self);
    } else if (mark == '}') {
        open->scopes--;
        self->uneven |= open->scopes < 0;
    } else if (mark == ';') {
        end_statement(self, self->defines);
    } else {
        self->defines |= mark == '=';
        self->opens_scope &= tt_token_is(self->text, token, "::");
    }
}

static bool is_parameter(const tt_text *text, const tt_token *macro, const tt_token *word)
{
    const char *bytes = text->source->text;
    if (tt_starts_with(bytes + word->begin, "__VA_"))
        return true;
    if (bytes[macro->end] != '(')
        return false;
    for (const tt_token *token = macro + 2; token < word && mark_of(text, token) != ')'; token++)
        if (hash_of(text, token) == hash_of(text, word))
            return true;
    return false;
}

/* The glob of "a ## b ## c", given its first token. */
static const char *paste_glob(reader *self, const tt_token *macro, const tt_token *part, const tt_token *end)
{
    const tt_text *text = self->text;
    tt_buffer glob = {.arena = self->arena};
    for (;; part += 2) {
        if (mark_of(text, part) == ')' || is_parameter(text, macro, part))
            tt_buffer_puts(&glob, "*");
        else
            tt_buffer_add(&glob, text->source->text + part->begin, part->end - part->begin);
        if (end - part <= 2 || !tt_token_is(text, part + 1, "##"))
            return glob.data;
    }
}

static void read_define(reader *self, const tt_token *name, const tt_token *end)
{
    const tt_text *text = self->text;
    tt_outline_macro macro = {.name = tt_token_text(self->arena, text, name)};
    long depth = 0;
    for (const tt_token *token = name + 1; token < end; token++) {
        char mark = mark_of(text, token);
        depth += (mark == '(' || mark == '{') - (mark == ')' || mark == '}');
        macro.lists |= depth <= 0 && (mark == ',' || tt_token_is(text, token, "__VA_ARGS__"));
        macro.defines |= mark == '{' || mark == '=';
        if ((token->kind == TT_TOKEN_WORD || mark == ')') && tt_token_is(text, token + 1, "##") &&
            !tt_token_is(text, token - 1, "##"))
            TT_PUSH(self->arena, macro.pastes, paste_glob(self, name, token, end));
        else if (token->kind == TT_TOKEN_WORD && !is_parameter(text, name, token))
            TT_PUSH(
                self->arena, macro.names,
                (tt_mentioned_name){.hash = hash_of(text, token), .roles = TT_ROLE_USED | object_role(self, token)});
    }
    TT_PUSH(self->arena, self->outline->macros, macro);
}

/* Each branch of a conditional starts in the brackets that the first one did. */
static void read_conditional(reader *self, tt_directive_kind kind)
{
    if (kind == TT_DIRECTIVE_IF) {
        TT_PUSH(self->scratch, self->conditionals, (conditional){.before = self->open, .after = self->open});
        return;
    }
    if (!self->conditionals.count)
        return;
    conditional *innermost = &self->conditionals.items[self->conditionals.count - 1];
    self->uneven |= innermost->before.braces != self->open.braces;
    if (memcmp(&innermost->before, &self->open, sizeof self->open) != 0)
        innermost->after = self->open;
    self->open = kind == TT_DIRECTIVE_ELSE ? innermost->before : innermost->after;
    self->conditionals.count -= kind == TT_DIRECTIVE_ENDIF;
}

/* Returns the token after the directive. */
static const tt_token *read_directive(reader *self, const tt_directive *directive, const tt_token *hash)
{
    const tt_token *end = hash;
    for (; end->kind != TT_TOKEN_END && end->end <= directive->span.end; end++)
        self->outline->doubtful |= end->kind == TT_TOKEN_WORD && end->spliced;
    if (directive->kind == TT_DIRECTIVE_DEFINE && end - hash > 2)
        read_define(self, hash + 2, end);
    else if (directive->kind == TT_DIRECTIVE_INCLUDE)
        self->outline->includes_fragment |= self->open.braces || self->pending.count > self->statement;
    else if (directive->kind <= TT_DIRECTIVE_ENDIF)
        read_conditional(self, directive->kind);
    return end;
}

static void read_file(reader *self)
{
    const tt_text *text = self->text;
    size_t directives = 0;
    for (const tt_token *token = text->tokens.items + 1; token->kind != TT_TOKEN_END;) {
        if (token->in_directive) {
            token = read_directive(self, text->directives.items[directives++], token);
            continue;
        }
        self->outline->doubtful |= token->kind == TT_TOKEN_WORD && token->spliced;
        if (token->kind == TT_TOKEN_WORD)
            read_word(self, token);
        else if (token->kind == TT_TOKEN_PUNCTUATION)
            read_mark(self, token);
        else
            self->opens_scope = tt_token_is(text, token - 1, "extern");
        token++;
    }
    end_statement(self, true);
}

void tt_outline_names(tt_outline *outline, tt_arena *arena, const tt_text *text)
{
    reader self = {.arena = arena, .scratch = text->source->arena, .text = text, .outline = outline, .slots = 1};
    while (self.slots < text->tokens.count)
        self.slots *= 2;
    self.table = TT_ARRAY(self.scratch, tt_mentioned_name, self.slots);
    read_file(&self);
    outline->doubtful |= text->damaged || self.open.braces || self.open.scopes || self.open.parentheses;
    outline->names = (tt_mentioned_names){.items = TT_ARRAY(arena, tt_mentioned_name, self.count)};
    for (const tt_mentioned_name *name = self.table; name < self.table + self.slots; name++)
        if (name->roles)
            outline->names.items[outline->names.count++] =
                (tt_mentioned_name){.hash = name->hash, .roles = self.uneven ? TT_ROLE_ANY : name->roles};
}
