/* Defines a _DuringGC function for the Pythons that lack it: once, after the includes of the first file that needs it.
 */
#include "internal.h"
#include "layout.h"
#include "traverse_tidy/os.h"

#include <assert.h>
#include <string.h>

enum { VARIANTS_SINCE = 15 };

/* What one file needs of one variant. */
typedef struct {
    const tt_text *text;
    const tt_replacement *replacement;
    tt_variant_uses uses; /* In order. */
} demand;

static int compare_uses(const void *left, const void *right)
{
    return tt_span_compare(((const tt_variant_use *)left)->span, ((const tt_variant_use *)right)->span);
}

/* Where two functions have one variant, the later row of the table is the one that more Pythons have. */
static demand demand_of(tt_fixer *fixer, const char *path, const char *variant)
{
    demand found = {tt_text_of(fixer->sources, path)};
    TT_EACH (use, fixer->plan->variants) {
        if (!tt_equal(use->replacement->replacement, variant) || !tt_equal(use->span.file, path))
            continue;
        TT_PUSH(fixer->arena, found.uses, *use);
        if (!found.replacement || use->replacement > found.replacement)
            found.replacement = use->replacement;
    }
    TT_SORT(found.uses, compare_uses);
    return found;
}

static bool all_within(const demand *needed, const tt_directive *branch)
{
    TT_EACH (use, needed->uses)
        if (!tt_branch_within(tt_branch_at(needed->text, use->span.begin), branch))
            return false;
    return true;
}

/* The start of the line after `end`, or after the conditionals around it that leave out a use. */
static uint32_t line_after(const demand *needed, uint32_t end)
{
    const tt_text *text = needed->text;
    for (const tt_directive *branch; (branch = tt_branch_at(text, end)) && !all_within(needed, branch);) {
        while (branch->next)
            branch = branch->next;
        if (branch->kind != TT_DIRECTIVE_ENDIF)
            return (uint32_t)text->source->size;
        end = branch->span.end;
    }
    return tt_next_line(text, tt_past_comments(text, end));
}

/* After the last #include before the function's first use in any code, which is the same place in every build. A
 * fallback that is a function also follows the project's own definition of what it calls. Zero if there is none. */
static uint32_t place_after_includes(tt_fixer *fixer, const demand *needed)
{
    const tt_text *text = needed->text;
    uint32_t limit = needed->uses.items[0].span.begin;
    uint32_t place = 0;
    tt_mentions mentions = tt_mentions_in(fixer, text->source->path, needed->replacement->name);
    TT_EACH (mention, mentions) {
        if (!needed->replacement->borrows && !mention->token->in_directive && mention->token->begin < limit)
            limit = mention->token->begin;
        if (needed->replacement->borrows && mention->kind == TT_MENTION_DEFINITION &&
            line_after(needed, mention->extent.end) <= limit)
            place = line_after(needed, mention->extent.end);
    }
    TT_EACH (directive, text->directives) {
        uint32_t after = (*directive)->kind == TT_DIRECTIVE_INCLUDE ? line_after(needed, (*directive)->span.end) : 0;
        const tt_token *next = tt_token_at(text, after);
        if (after > place && after <= limit && !next->depth && !tt_token_at(text, (*directive)->span.begin)->depth)
            place = after;
    }
    return place;
}

static uint32_t place_before_uses(const demand *needed)
{
    const tt_text *text = needed->text;
    uint32_t place = tt_above_definition(text, needed->uses.items[0].span.begin, false);
    for (const tt_directive *branch; (branch = tt_branch_at(text, place)) && !all_within(needed, branch);)
        place = tt_above_definition(text, branch->first->span.begin, false);
    return place;
}

static const tt_mention *first_definition(const tt_mentions *mentions)
{
    TT_EACH (mention, *mentions)
        if (mention->kind == TT_MENTION_DEFINITION)
            return mention;
    return NULL;
}

static bool is_always_used(const demand *needed, uint32_t place)
{
    TT_EACH (use, needed->uses)
        if (tt_branch_at(needed->text, use->span.begin) == tt_branch_at(needed->text, place) &&
            !tt_directive_at(needed->text, use->span.begin))
            return true;
    return false;
}

static const char *older_than(tt_arena *arena, int minor, const char *gap)
{
    return tt_format(
        arena, "PY_VERSION_HEX < 0x03%02X0000 || \\\n%s(defined(Py_LIMITED_API) && Py_LIMITED_API+0 < 0x03%02X0000)",
        minor, gap, minor);
}

/* Whether the project brings a function that borrows to the Pythons that lack it. */
static bool has_own(tt_fixer *fixer, const tt_replacement *replacement, const char *path)
{
    tt_mentions mentions = {0};
    if (replacement->borrows)
        mentions = tt_mentions_among(fixer, tt_files_near(fixer, path), replacement->name);
    return first_definition(&mentions);
}

const char *tt_fallback_definitions(tt_fixer *fixer, const tt_replacement *replacement, const char *path, bool used)
{
    tt_arena *arena = fixer->arena;
    const char *attribute = used ? "" : TT_MAYBE_UNUSED "\n";
    const char *fallback = tt_format(arena, "%s%s", attribute, replacement->fallback);
    if (replacement->full_api)
        return tt_format(arena,
                         "#ifdef Py_LIMITED_API /* It has only this form, which can set an exception. */\n"
                         "%s\n#else\n%s\n#endif",
                         replacement->wrapper, fallback);
    if (replacement->wrapper && has_own(fixer, replacement, path))
        return tt_format(arena, "#if %s\n%s%s\n#else\n%s\n#endif", older_than(arena, replacement->since, "    "),
                         attribute, replacement->wrapper, fallback);
    return fallback;
}

/* An alias may be repeated and costs nothing. A function must be defined once, be used, and call what exists.
 * NULL when no Python needs the fallback. */
static const char *fallback_code(tt_fixer *fixer, const demand *needed, uint32_t place)
{
    tt_arena *arena = fixer->arena;
    const tt_replacement *replacement = needed->replacement;
    bool is_alias = !strchr(replacement->fallback, '(');
    const char *condition = replacement->unstable ? "PY_VERSION_HEX < 0x030F0000 || defined(Py_LIMITED_API)"
                                                  : older_than(arena, VARIANTS_SINCE, is_alias ? "    " : "     ");
    if (is_alias)
        return tt_format(arena, "#if %s\n%s\n#endif", condition, replacement->fallback);
    condition = tt_format(arena, "!defined(%s) && \\\n    (%s)", replacement->replacement, condition);
    const char *path = needed->text->source->path;
    bool own = has_own(fixer, replacement, path);
    bool always = is_always_used(needed, place);
    if (!always && !own && replacement->since >= VARIANTS_SINCE)
        return NULL;
    if (!always && !own && (replacement->borrows || replacement->since > fixer->check->settings->min_python))
        condition = tt_format(arena, "%s && \\\n    !(%s)", condition, older_than(arena, replacement->since, "      "));
    return tt_format(arena, "#if %s\n%s\n#endif", condition, tt_fallback_definitions(fixer, replacement, path, always));
}

/* The innermost branch around a definition that is not about the version or the name itself. */
static const tt_directive *outside_guards(tt_fixer *fixer, const tt_mention *definition)
{
    const tt_text *text = definition->text;
    const char *name = tt_token_text(fixer->arena, text, definition->token);
    const tt_directive *branch = tt_branch_at(text, definition->token->begin);
    while (branch && (tt_branch_tests(text, branch, tt_list(TT_LIST_VERSION_MACROS)) ||
                      tt_token_find(text, branch->first->span, name)))
        branch = branch->parent;
    return branch;
}

static bool precedes(tt_fixer *fixer, const tt_mention *definition, tt_span span)
{
    const tt_directive *outer = outside_guards(fixer, definition);
    if (tt_equal(definition->extent.file, span.file))
        return definition->token->begin < span.begin &&
               tt_branch_within(tt_branch_at(definition->text, span.begin), outer);
    tt_strings before = tt_files_before(fixer, span);
    return tt_strings_contain(&before, definition->extent.file);
}

typedef TT_VEC(tt_span) spans;

/* Returns whether any file includes this one. */
static bool add_includers(tt_fixer *fixer, spans *places, const char *included)
{
    size_t known = places->count;
    TT_EACH (path, *tt_files_near(fixer, included)) {
        const tt_source *source = tt_sources_get(fixer->sources, *path);
        if (!source || !strstr(source->text, tt_path_name(included)))
            continue;
        const tt_text *text = tt_text_of(fixer->sources, *path);
        TT_EACH (directive, text->directives)
            if (tt_equal(tt_included_file(fixer, text, *directive), included))
                TT_PUSH(fixer->arena, *places, (*directive)->span);
    }
    return places->count > known;
}

/* Whether a definition comes before the place, or else before each #include that leads to it. */
static bool is_defined_at(tt_fixer *fixer, const tt_mentions *mentions, tt_span span)
{
    spans places = {0};
    tt_map climbed = {0};
    bool ever = false;
    TT_PUSH(fixer->arena, places, span);
    while (places.count) {
        tt_span place = places.items[--places.count];
        bool defined = false;
        TT_EACH (mention, *mentions)
            defined = defined || (mention->kind == TT_MENTION_DEFINITION && precedes(fixer, mention, place));
        if (!defined && tt_map_add(fixer->arena, &climbed, place.file) && !add_includers(fixer, &places, place.file))
            return false;
        ever |= defined;
    }
    return ever;
}

/* The fallbacks of the table can stand beside each other. Each has a #define with the same words. */
static bool is_from_table(tt_fixer *fixer, const tt_mentions *mentions, const tt_mention *definition)
{
    TT_EACH (mention, *mentions) {
        if (mention->text != definition->text || mention->kind != TT_MENTION_DEFINITION ||
            !mention->token->in_directive)
            continue;
        const char *line = tt_strndup(fixer->arena, mention->text->source->text + mention->extent.begin,
                                      strcspn(mention->text->source->text + mention->extent.begin, "\r\n"));
        for (size_t i = 0; i < tt_replacement_count; i++)
            if ((tt_replacements[i].fallback && strstr(tt_replacements[i].fallback, line)) ||
                (tt_replacements[i].wrapper && strstr(tt_replacements[i].wrapper, line)))
                return true;
    }
    return false;
}

static uint32_t place_of(tt_fixer *fixer, const demand *needed)
{
    uint32_t place = place_after_includes(fixer, needed);
    return place ? place : place_before_uses(needed);
}

/* The file itself, or the innermost header before the use that gets the same fallback. */
static demand home_of(tt_fixer *fixer, const tt_variant_use *use)
{
    const char *variant = use->replacement->replacement;
    demand home = demand_of(fixer, use->span.file, variant);
    assert(home.uses.items); /* `use` is one of them. */
    tt_strings before = {0};
    TT_EACH (other, fixer->plan->variants) {
        if (tt_equal(other->replacement->replacement, variant) && !tt_equal(other->span.file, use->span.file) &&
            tt_strings_contain(tt_files_near(fixer, use->span.file), other->span.file)) {
            before = tt_files_before(fixer, home.uses.items[0].span);
            break;
        }
    }
    for (size_t next = 0; next < before.count;) {
        demand header = demand_of(fixer, before.items[next++], variant);
        if (header.uses.count && header.replacement >= home.replacement &&
            !tt_branch_at(header.text, place_of(fixer, &header))) {
            home = header;
            before = tt_files_before(fixer, home.uses.items[0].span);
            next = 0;
        }
    }
    return home;
}

static void draft_fallback(tt_fixer *fixer, tt_draft *draft, const tt_variant_use *use)
{
    const char *variant = use->replacement->replacement;
    tt_mentions existing = tt_mentions_among(fixer, tt_files_near(fixer, use->span.file), variant);
    if (first_definition(&existing) && is_defined_at(fixer, &existing, use->span))
        return;
    TT_EACH (mention, existing)
        if (mention->kind == TT_MENTION_DEFINITION && !is_from_table(fixer, &existing, mention))
            tt_draft_decline(draft, tt_token_span(mention->text, mention->token),
                             tt_format(fixer->arena, "this definition of '%s' does not come before the call", variant));
    demand home = home_of(fixer, use);
    uint32_t place = place_of(fixer, &home);
    const char *code = fallback_code(fixer, &home, place);
    if (!code)
        return;
    bool follows_includes = place == place_after_includes(fixer, &home) && place;
    code = tt_format(fixer->arena, follows_includes ? "\n%s\n" : "%s\n\n", code);
    if (!tt_starts_line(home.text, place))
        code = tt_format(fixer->arena, "\n%s", code);
    tt_draft_replace(draft, (tt_span){home.text->source->path, place, place},
                     tt_styled_code(fixer->arena, home.text, home.uses.items[0].span.begin, "", code));
}

void tt_add_fallback(tt_draft *draft, const tt_variant_use *use)
{
    tt_fixer *fixer = draft->fixer;
    if (fixer->check->settings->min_python >= VARIANTS_SINCE || !use->replacement->fallback)
        return;
    const tt_source *source = tt_sources_get(fixer->sources, use->span.file);
    /* Where the file has no word of the variant, all its uses have the same answer. */
    tt_span key_span = {use->span.file, strstr(source->text, use->replacement->replacement) ? use->span.begin : 0};
    const char *key = tt_format(fixer->arena, "%s %s", use->replacement->name, tt_span_key(fixer->arena, key_span));
    tt_draft *fallback = tt_map_get(&fixer->plan->fallbacks, key);
    if (!fallback) {
        fallback = TT_NEW(fixer->arena, tt_draft);
        fallback->fixer = fixer;
        draft_fallback(fixer, fallback, use);
        tt_map_set(fixer->arena, &fixer->plan->fallbacks, key, fallback);
    }
    tt_draft_include(draft, fallback);
}
