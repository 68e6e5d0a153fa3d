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
    tt_name_roles names;
    nesting open;
    TT_VEC(conditional) conditionals;
    bool uneven;
    /* The names outside braces since the last definition. Those from `statement` on are of the current statement. */
    tt_mentioned_names pending;
    size_t statement;
    bool defines, opens_scope; /* About the current statement. */
} reader;

static uint32_t hash_of(const tt_text *text, const tt_token *token)
{
    return (uint32_t)tt_hash(text->source->text + token->begin, token->end - token->begin);
}

static void add_roles(tt_name_roles *self, uint32_t hash, uint32_t roles)
{
    size_t slot = hash & (self->slots - 1);
    while (self->table[slot].roles && self->table[slot].hash != hash)
        slot = (slot + 1) & (self->slots - 1);
    self->count += !self->table[slot].roles;
    self->table[slot] = (tt_mentioned_name){.hash = hash, .roles = self->table[slot].roles | roles};
}

void tt_add_word_roles(tt_name_roles *names, const tt_token *word, uint32_t roles)
{
    add_roles(names, hash_of(names->text, word), roles);
}

/* Whether `word` is followed by its arguments or parameters, and then by what no body can follow. */
static bool has_no_body(const tt_text *text, const tt_token *word)
{
    int depth = 0;
    for (const tt_token *token = word + 1; token->kind != TT_TOKEN_END && !token->in_directive; token++) {
        char mark = tt_mark_of(text, token);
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
    uint32_t object = tt_object_role(&self->names, word, word);
    bool is_bare = object == TT_ROLE_OBJECT && word[1].kind == TT_TOKEN_WORD && tt_mark_of(text, word + 2) == ';';
    uint32_t roles = TT_ROLE_USED | (is_bare ? TT_ROLE_UNFILLED_OBJECT : object);
    if (self->open.parentheses)
        roles |= TT_ROLE_ARGUMENT;
    char next = tt_mark_of(text, word + 1);
    if (next == '<' || (next == ')' && tt_mark_of(text, word + 2) == '('))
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
        tt_add_word_roles(&self->names, word, roles_in_braces(self, word));
        return;
    }
    bool declares =
        !self->open.parentheses && tt_mark_of(text, word + 1) == '(' && self->pending.count > self->statement;
    uint32_t roles = declares ? TT_ROLE_PROTOTYPE : TT_ROLE_DECLARED;
    uint32_t object = tt_object_role(&self->names, word, word);
    roles |= object == TT_ROLE_OBJECT ? TT_ROLE_DECLARED_OBJECT : object;
    TT_PUSH(self->scratch, self->pending, (tt_mentioned_name){.hash = hash_of(text, word), .roles = roles});
    self->defines |= tt_token_is(text, word, "typedef");
    self->opens_scope |= tt_token_is(text, word, "namespace");
}

static void end_statement(reader *self, bool defines)
{
    for (size_t i = self->statement; i < self->pending.count; i++) {
        tt_mentioned_name name = self->pending.items[i];
        uint32_t object = name.roles & TT_ROLE_DECLARED_OBJECT
                              ? TT_ROLE_OBJECT
                              : name.roles & (TT_ROLE_NAMED_OBJECT | TT_ROLE_UNFILLED_OBJECT);
        add_roles(&self->names, name.hash, defines ? TT_ROLE_USED | TT_ROLE_DEFINED | object : name.roles);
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
    char mark = tt_mark_of(self->text, token);
    nesting *open = &self->open;
    self->outline->doubtful |= tt_starts_with(self->text->source->text + token->begin, "%:");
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
    for (const tt_token *token = macro + 2; token <= word && tt_mark_of(text, token) != ')'; token++)
        if (hash_of(text, token) == hash_of(text, word))
            return true;
    return false;
}

/* Whatever follows a macro's use may make an object of a type that it ends with. */
static uint32_t role_in_macro(reader *self, const tt_token *macro, const tt_token *first, const tt_token *last,
                              const tt_token *end)
{
    if (tt_is_head(self->text, macro) && tt_is_head(self->text, last) &&
        tt_starts_with(self->text->source->text + macro->begin, "Py"))
        return TT_ROLE_USED; /* A fallback for an old Python. */
    return TT_ROLE_USED | (last + 1 < end ? tt_object_role(&self->names, first, last) : TT_ROLE_OBJECT);
}

/* The glob of "a ## b ## c", given its first token. */
static tt_outline_paste read_paste(reader *self, const tt_token *macro, const tt_token *first, const tt_token *end)
{
    const tt_text *text = self->text;
    tt_buffer glob = {.arena = self->arena};
    for (const tt_token *part = first;; part += 2) {
        if (tt_mark_of(text, part) == ')' || is_parameter(text, macro, part))
            tt_buffer_puts(&glob, "*");
        else
            tt_buffer_add(&glob, text->source->text + part->begin, part->end - part->begin);
        if (end - part <= 2 || !tt_token_is(text, part + 1, "##"))
            return (tt_outline_paste){.glob = glob.data, .roles = role_in_macro(self, macro, first, part, end)};
    }
}

/* The header that starts at this token of a macro: "name.h" or <name.h>. */
static tt_header header_at(const reader *self, const tt_token *token, const tt_token *end)
{
    const char *opening = self->text->source->text + token->begin;
    if (*opening != '"' && *opening != '<')
        return (tt_header){0};
    size_t length = strcspn(opening + 1, "\"> \t\r\n,");
    if (opening[1 + length] != (*opening == '"' ? '"' : '>') || token->begin + length >= end[-1].end ||
        !memchr(opening, '.', length))
        return (tt_header){0};
    return (tt_header){.name = tt_strndup(self->arena, opening + 1, length), .quoted = *opening == '"'};
}

static void read_define(reader *self, const tt_token *name, const tt_token *end)
{
    const tt_text *text = self->text;
    tt_outline_macro macro = {.name = tt_token_text(self->arena, text, name)};
    long depth = 0;
    for (const tt_token *token = name + 1; token < end; token++) {
        char mark = tt_mark_of(text, token);
        depth += (mark == '(' || mark == '{') - (mark == ')' || mark == '}');
        macro.lists |= depth <= 0 &&
                       (mark == ',' || (tt_token_is(text, token, "__VA_ARGS__") && tt_mark_of(text, token - 1) != '#'));
        macro.header = macro.header.name ? macro.header : header_at(self, token, end);
        macro.defines |= mark == '{' || mark == '=';
        if ((token->kind == TT_TOKEN_WORD || mark == ')') && tt_token_is(text, token + 1, "##") &&
            !tt_token_is(text, token - 1, "##"))
            TT_PUSH(self->arena, macro.pastes, read_paste(self, name, token, end));
        else if (token->kind == TT_TOKEN_WORD && !is_parameter(text, name, token))
            TT_PUSH(self->arena, macro.names,
                    (tt_mentioned_name){.hash = hash_of(text, token),
                                        .roles = role_in_macro(self, name, token, token, end)});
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
        self->outline->doubtful |=
            (end->kind == TT_TOKEN_WORD && end->spliced) || tt_starts_with(self->text->source->text + end->begin, "%:");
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
    reader self = {.arena = arena, .scratch = text->source->arena, .text = text, .outline = outline};
    tt_name_roles *names = &self.names;
    *names = (tt_name_roles){.text = text, .slots = 1};
    size_t words = 0;
    TT_EACH (token, text->tokens)
        words += token->kind == TT_TOKEN_WORD;
    while (names->slots <= words * 5 / 4)
        names->slots *= 2;
    names->table = TT_ARRAY(self.scratch, tt_mentioned_name, names->slots);
    read_file(&self);
    outline->has_long_list = tt_read_lists(names);
    outline->doubtful |= text->damaged || self.open.braces || self.open.scopes || self.open.parentheses;
    outline->names = (tt_mentioned_names){.items = TT_ARRAY(arena, tt_mentioned_name, names->count)};
    for (const tt_mentioned_name *name = names->table; name < names->table + names->slots; name++)
        if (name->roles)
            outline->names.items[outline->names.count++] =
                (tt_mentioned_name){.hash = name->hash, .roles = self.uneven ? TT_ROLE_ANY : name->roles};
}
