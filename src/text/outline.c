/* Makes each file's outline once. */
#include "names.h"
#include "traverse_tidy/hash.h"

static void list_includes(tt_outline *outline, tt_arena *arena, const tt_text *text)
{
    TT_EACH (each, text->directives) {
        const tt_directive *directive = *each;
        if (directive->kind != TT_DIRECTIVE_INCLUDE)
            continue;
        tt_outline_include include = {.header = tt_directive_header(arena, text, directive),
                                      .conditional = directive->parent && !directive->parent->include_guard};
        if (include.header.name)
            TT_PUSH(arena, outline->includes, include);
        else
            TT_PUSH(arena, outline->computed_includes,
                    tt_token_text(arena, text, tt_token_at(text, directive->span.begin) + 2));
    }
}

static tt_outline *make(tt_arena *arena, const tt_source *source, uint64_t hash)
{
    tt_outline *outline = TT_NEW(arena, tt_outline);
    outline->hash = hash;
    tt_source passing = {.path = source->path, .text = source->text, .size = source->size, .arena = tt_arena_new()};
    const tt_text *text = tt_text_lex(&passing);
    list_includes(outline, arena, text);
    tt_outline_names(outline, arena, text);
    tt_arena_free(passing.arena);
    return outline;
}

void tt_outlines_add(tt_outlines *outlines, tt_outline *outline)
{
    *tt_map_slot(outlines->arena, &outlines->by_hash, &outline->hash, sizeof outline->hash) = outline;
}

const tt_outline *tt_outline_of(tt_outlines *outlines, tt_source *source)
{
    void **known = tt_map_slot(outlines->arena, &outlines->by_source, (const void *)&source, sizeof(void *));
    if (*known)
        return *known;
    uint64_t hash = tt_hash(source->text, source->size);
    tt_outline *outline = tt_map_find(&outlines->by_hash, &hash, sizeof hash);
    if (!outline) {
        outline = make(outlines->arena, source, hash);
        tt_outlines_add(outlines, outline);
        outlines->grew = true;
    }
    TT_PUSH(outlines->arena, outlines->used, outline);
    *known = outline;
    return outline;
}
