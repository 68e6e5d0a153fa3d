/* Reads clang-tidy's suppression comments as clang-tidy does, with an optional list of globs directly after the
 * word. Unlike there, the word counts only in a comment. Those that cover none of our rules are not our business. */
#include "traverse_tidy/nolint.h"

#include "traverse_tidy/lexer.h"

#include <assert.h>
#include <ctype.h>
#include <string.h>

static const char WORD[] = "NOLINT";

typedef uint64_t rule_set;
static_assert(TT_RULE_COUNT <= 64, "a rule_set has one bit for each rule");

typedef enum { THIS_LINE, NEXT_LINE, BEGIN, END, UNKNOWN } directive_kind;
static const char *const SUFFIXES[] = {[THIS_LINE] = "", [NEXT_LINE] = "NEXTLINE", [BEGIN] = "BEGIN", [END] = "END"};

typedef struct {
    directive_kind kind;
    uint32_t offset;
    const char *list; /* "(a,b)" without blanks, or "" when there is none. Partners have equal lists. */
    rule_set rules;
} directive;

/* Bytes of a file in which `rules` are silent. */
typedef struct {
    uint32_t begin, end;
    rule_set rules;
} silence;
typedef TT_VEC(silence) silences;

typedef struct {
    tt_source *source;
    tt_arena *arena;
    tt_lexer *lexer;
    tt_lexeme lexeme; /* The last that was read. */
    const char *at, *end;
    const char *list_end; /* The last bracket or line end found, so that no byte is searched twice. */
} scanner;

static rule_set rules_matching(const char *glob)
{
    rule_set rules = 0;
    for (unsigned rule = 0; rule < TT_RULE_COUNT; rule++)
        if (tt_glob(glob, tt_rules[rule].name))
            rules |= (rule_set)1 << rule;
    return rules;
}

static const char *trimmed(tt_arena *arena, const char *begin, const char *end)
{
    while (begin < end && isspace((unsigned char)*begin))
        begin++;
    while (begin < end && isspace((unsigned char)end[-1]))
        end--;
    return tt_strndup(arena, begin, (size_t)(end - begin));
}

/* A bracket that its line does not close starts no list. A negative glob matches no name, so it is ignored. */
static void read_list(directive *found, scanner *scan)
{
    found->list = "";
    /* To clang-tidy a list in square brackets is none. Its author means other checks, so it hides no gc rule. */
    found->rules = *scan->at == '[' ? rules_matching("traverse-*") : ~(rule_set)0;
    if (*scan->at != '(')
        return;
    if (scan->list_end < scan->at)
        scan->list_end = scan->at + strcspn(scan->at, ")\r\n");
    if (*scan->list_end != ')')
        return;
    tt_buffer list = {.arena = scan->arena};
    found->rules = 0;
    while (scan->at < scan->list_end) {
        const char *begin = scan->at + 1;
        scan->at = begin + strcspn(begin, ",)");
        const char *glob = trimmed(scan->arena, begin, scan->at);
        tt_buffer_printf(&list, "%c%s", begin[-1], glob);
        found->rules |= rules_matching(glob);
    }
    tt_buffer_puts(&list, ")");
    found->list = list.data;
}

static directive_kind read_kind(scanner *scan)
{
    const char *suffix = scan->at;
    while (isalpha((unsigned char)*scan->at))
        scan->at++;
    size_t length = (size_t)(scan->at - suffix);
    for (directive_kind kind = THIS_LINE; kind < UNKNOWN; kind++)
        if (strlen(SUFFIXES[kind]) == length && memcmp(suffix, SUFFIXES[kind], length) == 0)
            return kind;
    return UNKNOWN;
}

/* Offsets must not go back. */
static bool is_in_comment(scanner *scan, uint32_t offset)
{
    while (scan->lexeme.end <= offset && tt_lexer_next(&scan->lexeme, scan->lexer))
        continue;
    return scan->lexeme.kind == TT_TOKEN_COMMENT;
}

/* Finds the next directive that covers one of our rules. */
static bool next_directive(directive *found, scanner *scan)
{
    for (;;) {
        const char *word = memmem(scan->at, (size_t)(scan->end - scan->at), WORD, strlen(WORD));
        if (!word)
            return false;
        scan->at = word + strlen(WORD);
        found->offset = (uint32_t)(word - scan->source->text);
        found->kind = read_kind(scan);
        if (found->kind == UNKNOWN || !is_in_comment(scan, found->offset))
            continue;
        read_list(found, scan);
        if (found->rules)
            return true;
    }
}

static void report_unmatched(tt_nolint *nolint, tt_source *source, const directive *lone)
{
    tt_arena *arena = nolint->sources->arena;
    bool opens = lone->kind == BEGIN;
    const char *message = tt_format(
        arena, "line %u: '%s%s%s' has no matching '%s%s%s' %s it", tt_source_position(source, lone->offset).line, WORD,
        SUFFIXES[lone->kind], lone->list, WORD, SUFFIXES[opens ? END : BEGIN], lone->list, opens ? "after" : "before");
    TT_PUSH(arena, *nolint->errors, (tt_error){.file = source->path, .message = message});
}

static silence silent_line(tt_source *source, const directive *found)
{
    uint32_t line = tt_source_position(source, found->offset).line + (found->kind == NEXT_LINE);
    tt_span span = tt_source_line(source, line);
    return (silence){span.begin, span.end, found->rules};
}

static silences *read_silences(tt_nolint *nolint, tt_source *source)
{
    tt_arena *arena = nolint->sources->arena;
    silences *all = TT_NEW(arena, silences);
    scanner scan = {.source = source,
                    .arena = arena,
                    .lexer = tt_lexer_new(source->text, source->size),
                    .at = source->text,
                    .end = source->text + source->size,
                    .list_end = source->text};
    TT_VEC(directive) open = {0};
    for (directive found; next_directive(&found, &scan);) {
        if (found.kind == BEGIN)
            TT_PUSH(arena, open, found);
        else if (found.kind != END)
            TT_PUSH(arena, *all, silent_line(source, &found));
        else if (open.count && tt_equal(open.items[open.count - 1].list, found.list))
            TT_PUSH(arena, *all, (silence){open.items[--open.count].offset, found.offset, found.rules});
        else
            report_unmatched(nolint, source, &found);
    }
    tt_lexer_free(scan.lexer);
    TT_EACH (lone, open)
        report_unmatched(nolint, source, lone);
    return all;
}

bool tt_nolint_covers(tt_nolint *nolint, tt_span span, tt_rule_id rule)
{
    if (!span.file)
        return false;
    silences *all = tt_map_get(&nolint->files, span.file);
    if (!all) {
        tt_source *source = tt_sources_get(nolint->sources, span.file);
        if (!source)
            return false;
        all = read_silences(nolint, source);
        tt_map_set(nolint->sources->arena, &nolint->files, span.file, all);
    }
    TT_EACH (each, *all)
        if (each->begin <= span.begin && span.begin < each->end && (each->rules & ((rule_set)1 << rule)))
            return true;
    return false;
}
