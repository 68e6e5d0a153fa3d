/* Finds where a function uses one of Python's macros that may expand to nothing, and so leave no trace in the IR. */
#include "internal.h"

#include "traverse_tidy/tokens.h"

#include <string.h>

static void add_wrappers(tt_check *check, tt_strings *names, const char *path, const char *name)
{
    const tt_source *source = tt_sources_get(check->project->sources, path);
    const tt_text *text = source && strstr(source->text, name) ? tt_text_of(check->project->sources, path) : NULL;
    if (!text)
        return;
    TT_EACH (directive, text->directives) {
        if ((*directive)->kind != TT_DIRECTIVE_DEFINE || !tt_token_find(text, (*directive)->span, name))
            continue;
        const char *wrapper = tt_token_text(check->arena, text, tt_token_at(text, (*directive)->span.begin) + 2);
        if (!tt_strings_contain(names, wrapper))
            TT_PUSH(check->arena, *names, wrapper);
    }
}

tt_strings tt_with_wrappers(tt_check *check, tt_list_id macros)
{
    tt_strings names = {0};
    tt_strings paths = {0};
    tt_map seen = {0};
    for (const char *const *name = tt_list(macros); *name; name++)
        TT_PUSH(check->arena, names, *name);
    TT_EACH (unit, check->program->units)
        TT_EACH (file, (*unit)->files)
            if (tt_map_add(check->arena, &seen, file->path))
                TT_PUSH(check->arena, paths, file->path);
    for (size_t i = 0; i < names.count; i++)
        TT_EACH (path, paths)
            add_wrappers(check, &names, *path, names.items[i]);
    return names;
}

tt_macro_use tt_last_macro_use(tt_check *check, const tt_function *function, const tt_strings *names)
{
    tt_macro_use use = {0};
    tt_span extent = function->extent;
    const tt_text *text = extent.file ? tt_text_of(check->project->sources, extent.file) : NULL;
    if (!text)
        return use;
    for (const tt_token *token = tt_token_at(text, extent.begin); token->kind && token->end <= extent.end; token++) {
        if (token->kind != TT_TOKEN_WORD || token->in_directive ||
            !tt_strings_contain(names, tt_token_text(check->arena, text, token)))
            continue;
        const tt_directive *branch = tt_branch_at(text, token->begin);
        if (branch != tt_branch_at(text, extent.begin) &&
            !tt_branch_tests(text, branch, tt_list(TT_LIST_VERSION_MACROS)))
            continue;
        const tt_token *closing = tt_token_is(text, token + 1, "(") ? tt_token_partner(text, token + 1) : NULL;
        use = (tt_macro_use){.name = tt_token_span(text, token), .end = closing ? closing->end : token->end};
        use.last_argument = closing ? tt_token_text(check->arena, text, closing - 1) : NULL;
    }
    return use;
}
