/* Reads the definitions of macros that paste through a joiner. */
#include "joiners.h"

#include "traverse_tidy/rules.h"

#include <string.h>

typedef struct {
    const tt_token *parameters; /* The token after the name. */
    const tt_token *body, *end;
} definition;
typedef TT_VEC(definition) definitions;

static definitions definitions_of(tt_arena *arena, const tt_text *text, const char *macro)
{
    definitions found = {0};
    TT_EACH (directive, text->directives) {
        const tt_token *hash = tt_token_at(text, (*directive)->span.begin);
        const tt_token *end = tt_token_at(text, (*directive)->span.end);
        if ((*directive)->kind != TT_DIRECTIVE_DEFINE || end - hash < 3 || !tt_token_is(text, hash + 2, macro))
            continue;
        const tt_token *body = hash + 3;
        if (text->source->text[hash[2].end] == '(') {
            const tt_token *close = tt_token_find(text, (*directive)->span, ")");
            body = close ? close + 1 : end;
        }
        TT_PUSH(arena, found, (definition){.parameters = hash + 3, .body = body, .end = end});
    }
    return found;
}

/* Whether the tokens from `first` up to `end` are the parameters, with the separator between them. */
static bool lists_parameters(tt_arena *arena, const tt_text *text, const definition *macro, const tt_token *first,
                             const tt_token *end, const char *separator)
{
    bool same = end - first >= 3 && end - first == macro->body - macro->parameters - 2;
    for (long i = 0; same && i < end - first; i++)
        same = tt_token_is(text, first + i, i % 2 ? separator : tt_token_text(arena, text, macro->parameters + 1 + i));
    return same;
}

bool tt_is_joiner(tt_arena *arena, const tt_text *text, const char *macro, const tt_map *joiners)
{
    TT_EACH (each, definitions_of(arena, text, macro)) {
        bool forwards = each->end - each->body > 3 && tt_map_get(joiners, tt_token_text(arena, text, each->body)) &&
                        tt_token_is(text, each->body + 1, "(") && tt_token_is(text, each->end - 1, ")") &&
                        lists_parameters(arena, text, each, each->body + 2, each->end - 1, ",");
        if (!forwards && !lists_parameters(arena, text, each, each->body, each->end, "##"))
            return false;
    }
    return true;
}

/* Whether a header that is not searched may define the word. Few macros have a lower-case letter or end in `_`. */
static bool may_be_systems(const char *word)
{
    return tt_list_matches(TT_LIST_LOWER_CASE_MACROS, word) ||
           !(strpbrk(word, "abcdefghijklmnopqrstuvwxyz") || tt_ends_with(word, "_"));
}

/* The word if it stands for itself, and else a star. */
static const char *glob_of(tt_arena *arena, const tt_text *text, const definition *macro, const tt_token *word,
                           const tt_map *macros)
{
    const char *name = tt_token_text(arena, text, word);
    bool is_plain = word->kind == TT_TOKEN_WORD && !may_be_systems(name) && !tt_map_get(macros, name) &&
                    TT_TOKEN_IN(text, word - 1, "(", ",") && TT_TOKEN_IN(text, word + 1, ",", ")");
    for (const tt_token *parameter = macro->parameters; is_plain && parameter < macro->body; parameter++)
        is_plain = !tt_token_is(text, parameter, name);
    return is_plain ? name : "*";
}

tt_strings tt_joined_names(tt_arena *arena, const tt_text *text, const char *macro, const char *joiner,
                           const tt_map *macros)
{
    tt_strings globs = {0};
    TT_EACH (each, definitions_of(arena, text, macro)) {
        for (const tt_token *token = each->body; token < each->end; token++) {
            if (!tt_token_is(text, token, joiner))
                continue;
            const tt_token *closing = tt_token_is(text, token + 1, "(") ? tt_token_partner(text, token + 1) : NULL;
            /* Two stars, since a joiner may have further arguments between these. */
            TT_PUSH(arena, globs,
                    closing && closing < each->end
                        ? tt_format(arena, "%s**%s", glob_of(arena, text, each, token + 2, macros),
                                    glob_of(arena, text, each, closing - 1, macros))
                        : "**");
        }
    }
    return globs;
}
