/* Reads the names in a source file, under every branch of every #if. It errs only towards more mentions. */
#include "digest.h"

#include <string.h>

enum { RECENT = 2048, MOST_TYPES = 16 };

/* A list that drops most repeats. */
typedef struct {
    tt_hashes *hashes;
    uint32_t recent[RECENT];
} sieve;

typedef struct {
    tt_arena *arena;
    tt_digest *digest;
    uint32_t types[MOST_TYPES];
    size_t type_count;
    uint32_t typedef_word, namespace_word;
    sieve code, heads, declared;
    tt_hashes statement;       /* The names of the file-scope statement so far. */
    bool defines, opens_scope; /* That statement is a definition; its brace only opens a namespace. */
    long braces, scopes, parentheses;
} reader;

static bool is_word(unsigned char c)
{
    return (unsigned)((c | 0x20) - 'a') < 26 || (unsigned)(c - '0') < 10 || c == '_' || c == '$' || c >= 0x80;
}

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static void sift(tt_arena *arena, sieve *list, uint32_t hash)
{
    if (list->recent[hash % RECENT] != hash)
        TT_PUSH(arena, *list->hashes, hash);
    list->recent[hash % RECENT] = hash;
}

/* Returns `at` itself if no comment or line splice starts there. */
static const char *skip_comment(const char *at)
{
    if (at[0] == '\\' && (at[1] == '\n' || at[1] == '\r'))
        return at + (at[1] == '\r' && at[2] == '\n' ? 3 : 2);
    if (at[0] == '/' && at[1] == '/')
        return at + strcspn(at, "\r\n");
    const char *end = at[0] == '/' && at[1] == '*' ? strstr(at + 2, "*/") : NULL;
    return end ? end + 2 : at;
}

static const char *skip_space(const char *at, const char *blanks)
{
    for (const char *before = NULL; at != before; at = skip_comment(at + strspn(at, blanks)))
        before = at;
    return at;
}

/* A literal that is not closed ends with its line, as an apostrophe in disabled text does. */
static const char *skip_literal(const char *at)
{
    char quote = *at++;
    for (; *at && *at != quote && *at != '\n' && *at != '\r'; at++)
        if (at[0] == '\\' && at[1])
            at += at[1] == '\r' && at[2] == '\n' ? 2 : 1;
    return at + (*at == quote);
}

static const char *skip_word(const char *at)
{
    bool number = is_digit(*at);
    while (is_word((unsigned char)*at) || (number && *at == '\'' && is_word((unsigned char)at[1])))
        at++;
    return at;
}

/* Whether `at` is "NAME = {FIRST, .field = ..., .field = ...}", where no value after the first lacks its field. */
static bool names_all_fields(const char *at)
{
    static const char blanks[] = " \t\r\n";
    at = skip_space(skip_word(at), blanks);
    if (*at != '=')
        return false;
    at = skip_space(at + 1, blanks);
    if (*at != '{')
        return false;
    at = skip_space(at + 1, blanks);
    if (!tt_starts_with(at, "Py") && !tt_starts_with(at, ".")) /* Another macro may hold any number of values. */
        return false;
    for (int depth = 1; depth > 0;) {
        at = skip_space(at, blanks);
        if (!*at || *at == '#')
            return false;
        depth += (*at == '{' || *at == '(') - (*at == '}' || *at == ')');
        bool comma = *at == ',' && depth == 1;
        at = *at == '"' || *at == '\'' ? skip_literal(at) : at + 1;
        if (comma && *skip_space(at, blanks) != '.' && *skip_space(at, blanks) != '}')
            return false;
    }
    return true;
}

static const char *skip_raw_string(reader *self, const char *quote)
{
    size_t length = strcspn(quote + 1, "()\\ \"\r\n");
    if (quote[1 + length] != '(')
        return skip_literal(quote);
    const char *ending = tt_format(self->arena, ")%.*s\"", (int)length, quote + 1);
    const char *end = strstr(quote, ending);
    self->digest->doubtful |= !end;
    return end ? end + strlen(ending) : quote + strlen(quote);
}

/* Reads a name. `hash` is zero for a number, and for a type of root-types where it can register nothing. */
static const char *read_word(uint32_t *hash, reader *self, const char *at)
{
    const char *end = skip_word(at);
    *hash = is_digit(*at) ? 0 : tt_name_hash_of(at, (size_t)(end - at));
    if (*end == '"' && end[-1] == 'R')
        return skip_raw_string(self, end);
    self->digest->doubtful |=
        *end == '\\' && is_word((unsigned char)*skip_comment(end)); /* It goes on in the next line. */
    for (size_t i = 0; i < self->type_count; i++) {
        const char *next = *hash == self->types[i] ? skip_space(end, " \t\r\n") : NULL;
        if (next && (*next == '*' || names_all_fields(next)))
            *hash = 0;
    }
    return end;
}

/* Whether a name is one of the words in a macro's parameter list. */
static bool is_parameter(const char *list, const char *name, size_t length)
{
    if (tt_starts_with(name, "__VA_"))
        return true;
    for (const char *at = list; list && *at && *at != ')'; at = is_word((unsigned char)*at) ? skip_word(at) : at + 1)
        if ((size_t)(skip_word(at) - at) == length && strncmp(at, name, length) == 0)
            return true;
    return false;
}

/* Reads "a ## b ## c" from its first name, or returns `at` if that is pasted to nothing. */
static const char *read_paste(reader *self, tt_digest_macro *macro, const char *parameters, const char *at)
{
    if (!tt_starts_with(skip_space(skip_word(at), " \t"), "##"))
        return at;
    tt_buffer glob = {.arena = self->arena};
    for (;;) {
        const char *end = skip_word(at);
        if (is_parameter(parameters, at, (size_t)(end - at)))
            tt_buffer_puts(&glob, "*");
        else
            tt_buffer_add(&glob, at, (size_t)(end - at));
        at = skip_space(end, " \t");
        if (!tt_starts_with(at, "##"))
            break;
        at = skip_space(at + 2, " \t");
    }
    TT_PUSH(self->arena, macro->pastes, glob.data);
    return at;
}

static const char *read_define(reader *self, const char *name)
{
    const char *at = skip_word(name);
    tt_digest_macro macro = {.name = tt_strndup(self->arena, name, (size_t)(at - name))};
    const char *parameters = *at == '(' ? at : NULL;
    while (*(at = skip_space(at, " \t")) && *at != '\n' && *at != '\r') {
        const char *start = at;
        uint32_t hash = 0;
        macro.defines |= *at == '{' || *at == '=';
        if (*at == '"' || *at == '\'')
            at = skip_literal(at);
        else if (!is_word((unsigned char)*at))
            at++;
        else
            at = read_paste(self, &macro, parameters, at);
        if (at == start)
            at = read_word(&hash, self, at);
        if (hash)
            TT_PUSH(self->arena, macro.mentions, hash);
    }
    TT_PUSH(self->arena, self->digest->macros, macro);
    return at;
}

static const char *read_directive(reader *self, const char *at)
{
    at = skip_space(at, " \t");
    if (tt_starts_with(at, "define"))
        return read_define(self, skip_space(at + strlen("define"), " \t"));
    while (*(at = skip_space(at, " \t")) && *at != '\n' && *at != '\r')
        at = *at == '"' ? skip_literal(at) : at + 1;
    return at;
}

static void end_statement(reader *self, bool defines)
{
    TT_EACH (hash, self->statement) {
        sift(self->arena, defines ? &self->code : &self->declared, *hash);
        if (defines)
            sift(self->arena, &self->heads, *hash);
    }
    self->statement.count = 0;
    self->defines = self->opens_scope = false;
}

static void note_word(reader *self, uint32_t hash)
{
    if (self->braces) {
        sift(self->arena, &self->code, hash);
        return;
    }
    TT_PUSH(self->arena, self->statement, hash);
    self->defines |= hash == self->typedef_word;
    self->opens_scope |= hash == self->namespace_word;
}

static void note_punctuation(reader *self, char mark)
{
    self->parentheses += (mark == '(') - (mark == ')');
    if (mark == '{' && !self->braces) {
        *(self->opens_scope ? &self->scopes : &self->braces) += 1;
        end_statement(self, true);
        self->defines = self->braces; /* As for the name after a struct's closing brace. */
    } else if (mark == '{' || mark == '}') {
        *(self->braces ? &self->braces : &self->scopes) += mark == '{' ? 1 : -1;
    } else if (mark == ';' && !self->braces) {
        end_statement(self, self->defines);
    } else if (!self->braces) {
        self->defines |= mark == '=';
        self->opens_scope &= mark == ':';
    }
}

static const char *read_token(reader *self, const char *at)
{
    uint32_t hash = 0;
    const char *next = NULL;
    switch (*at) {
    case ' ':
    case '\t':
    case '\n':
    case '\r':
    case ',':
        return at + 1;
    case '#':
        return read_directive(self, at + 1);
    case '"':
    case '\'':
        self->opens_scope = !self->braces; /* As in extern "C" { */
        return skip_literal(at);
    case '/':
    case '\\':
        next = skip_comment(at);
        self->digest->doubtful |= next == at && at[0] == '/' && at[1] == '*';
        return next == at ? at + 1 : next;
    default:
        break;
    }
    if (!is_word((unsigned char)*at)) {
        note_punctuation(self, *at);
        return at + 1;
    }
    at = read_word(&hash, self, at);
    if (hash)
        note_word(self, hash);
    return at;
}

tt_digest *tt_digest_of(tt_arena *arena, const char *text, size_t size)
{
    tt_digest *digest = TT_NEW(arena, tt_digest);
    reader self = {.arena = arena,
                   .digest = digest,
                   .typedef_word = tt_name_hash("typedef"),
                   .namespace_word = tt_name_hash("namespace"),
                   .code = {&digest->code},
                   .heads = {&digest->heads},
                   .declared = {&digest->declared}};
    for (const char *const *type = tt_list(TT_LIST_ROOT_TYPES); *type && self.type_count < MOST_TYPES; type++)
        self.types[self.type_count++] = tt_name_hash(*type);
    const char *at = text + (tt_starts_with(text, "\xEF\xBB\xBF") ? 3 : 0);
    while (*at)
        at = read_token(&self, at);
    end_statement(&self, true);
    digest->doubtful |= at != text + size || self.braces || self.scopes || self.parentheses;
    return digest;
}
