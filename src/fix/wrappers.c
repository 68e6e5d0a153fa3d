/* Replaces a fallback that wraps the ordinary function, and so has its side effects, by one that has none. */
#include "internal.h"
#include "layout.h"

#include <string.h>

/* The text that has the wrapper's tokens, starting at `first`. It has no file if they differ. */
static tt_span match_wrapper(tt_arena *arena, const tt_text *text, const tt_token *first, const char *wrapper)
{
    tt_sources scratch = {.arena = arena};
    tt_sources_overlay(&scratch, "wrapper", wrapper, strlen(wrapper));
    const tt_text *wanted = tt_text_of(&scratch, "wrapper");
    const tt_token *token = first;
    for (const tt_token *own = wanted->tokens.items + 1; own->kind; own++, token++)
        if (!tt_token_is(text, token, tt_token_text(arena, wanted, own)))
            return (tt_span){0};
    bool ends = tt_directive_at(text, token[-1].begin)->span.end == token[-1].end;
    return ends ? (tt_span){text->source->path, first->begin, token[-1].end} : (tt_span){0};
}

static void replace_wrapper(tt_draft *draft, const tt_text *text, const tt_replacement *replacement, tt_span span)
{
    tt_fixer *fixer = draft->fixer;
    const tt_token *first = tt_token_at(text, span.begin);
    const char *code = tt_fallback_definitions(fixer, replacement, span.file, false);
    /* A macro may be defined again in another header, but a function may not. */
    if (first->in_directive)
        code = tt_format(fixer->arena, "#ifndef %s\n%s\n#endif", replacement->replacement, code);
    if (first->depth)
        tt_draft_decline(draft, span, "no function can be defined here");
    if (replacement->full_api && replacement->since > fixer->check->settings->min_python)
        tt_draft_doubt(draft, span, "the new fallback does not compile on the oldest supported Python");
    tt_draft_replace(draft, span, tt_styled_code(fixer->arena, text, span.begin, "", code));
}

tt_repair *tt_repair_fallback(tt_fixer *fixer, const tt_site *site)
{
    tt_span definition;
    const char *variant = tt_enclosing_fallback(&definition, site->node);
    if (!variant)
        return NULL;
    tt_repair *repair = tt_repair_new(fixer, definition, "Use a fallback without side effects");
    repair->anywhere = true;
    const tt_text *text = tt_draft_text(&repair->draft, definition);
    if (!text)
        return repair;
    const tt_directive *define = tt_directive_at(text, definition.begin);
    const tt_token *name = tt_token_at(text, definition.begin);
    const tt_token *start = define ? tt_token_at(text, define->span.begin) : tt_item_start(text, name);
    const tt_token *first = start;
    if (tt_token_is(text, first, "Py_GCC_ATTRIBUTE"))
        first = tt_token_at(text, tt_call_span(text, tt_token_span(text, first)).end);
    /* Where it is one of two forms, it is there for the builds that cannot have the other. */
    const tt_directive *branch = tt_branch_at(text, definition.begin);
    bool chosen = branch && branch->next && branch->next->kind == TT_DIRECTIVE_ELSE &&
                  tt_token_find(text, tt_branch_span(text, branch->next), variant);
    for (size_t i = 0; !chosen && i < tt_replacement_count; i++) {
        const tt_replacement *replacement = &tt_replacements[i];
        tt_span span =
            replacement->wrapper ? match_wrapper(fixer->arena, text, first, replacement->wrapper) : (tt_span){0};
        if (span.file) {
            replace_wrapper(&repair->draft, text, replacement, (tt_span){span.file, start->begin, span.end});
            return repair;
        }
    }
    tt_draft_decline(&repair->draft, definition,
                     tt_format(fixer->arena,
                               chosen ? "the API of this build has no way to define '%s' without a side effect"
                                      : "the project's own definition of '%s' is not rewritten",
                               variant));
    return repair;
}
