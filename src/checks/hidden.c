/* Looks through the code in which no finding is placed, for what it does and whom it calls back. */
#include "internal.h"

enum { SPECIAL_MEMBER = TT_FUNCTION_CONSTRUCTOR | TT_FUNCTION_DESTRUCTOR | TT_FUNCTION_ASSIGNMENT };

bool tt_is_hidden(tt_check *check, const tt_function *function)
{
    const char *file = tt_place_span(function->place).file;
    return function->origin != TT_FROM_PROJECT || function->flags & SPECIAL_MEMBER || !file ||
           tt_project_excludes(check->project, file);
}

/* By what the project declares, or by the headers that declare `function`. */
static bool supports_3_9(tt_check *check, const tt_function *function)
{
    enum { MINOR = 9 };
    const char *header = function->place.spelled.file;
    return check->settings->min_python <= MINOR || (header && tt_version_of_header(check->arena, header) == MINOR);
}

tt_rule_id tt_site_rule(tt_check *check, const tt_site *site)
{
    const tt_api *api = site->judged.api;
    if (api && api->traits & TT_TRAIT_RAISES_ON_3_9 && check->settings->enabled[TT_RULE_EXCEPTION] &&
        supports_3_9(check, site->node->function))
        return TT_RULE_EXCEPTION;
    bool unsafe =
        api && (api->verdict == TT_API_UNSAFE || (api->verdict == TT_API_TOLERATED && check->settings->strict));
    return unsafe && check->settings->enabled[api->rule] && !tt_is_version_guarded(check, site->node) ? api->rule
                                                                                                      : TT_RULE_COUNT;
}

/* All that a special member calls is part of it, even the project's ordinary functions. */
typedef struct {
    tt_context *context;
    uintptr_t in_special;
} state;

typedef TT_VEC(state) states;

static void visit(tt_arena *scratch, states *work, tt_map *seen, state next)
{
    next.in_special |= (next.context->function->flags & SPECIAL_MEMBER) != 0;
    void **slot = tt_map_slot(scratch, seen, &next, sizeof next);
    if (!*slot)
        TT_PUSH(scratch, *work, next);
    *slot = work;
}

const tt_hidden *tt_behind(tt_check *check, tt_context *entry)
{
    tt_hidden **known = (tt_hidden **)tt_map_slot(check->arena, &check->hidden, &entry->index, sizeof entry->index);
    if (*known)
        return *known;
    tt_hidden *hidden = *known = TT_NEW(check->arena, tt_hidden);
    tt_arena *scratch = tt_arena_new();
    states work = {0};
    tt_map seen = {0};
    visit(scratch, &work, &seen, (state){entry, false});
    for (size_t i = 0; i < work.count; i++) {
        state at = work.items[i];
        const char *file = tt_place_span(at.context->function->place).file;
        if (!at.in_special && !tt_is_hidden(check, at.context->function)) {
            TT_PUSH(check->arena, hidden->callbacks, at.context);
            continue;
        }
        if (file && !tt_strings_contain(&hidden->files, file))
            TT_PUSH(check->arena, hidden->files, file);
        TT_EACH (each, at.context->sites) {
            const tt_site *site = *each;
            tt_rule_id rule = tt_site_rule(check, site);
            if (rule != TT_RULE_COUNT && !hidden->effects[rule] &&
                !(file && tt_nolint_covers(check->nolint, tt_place_span(site->judged.place), rule)))
                hidden->effects[rule] = site;
            if (site->target)
                visit(scratch, &work, &seen, (state){site->target, at.in_special});
        }
    }
    tt_arena_free(scratch);
    return hidden;
}
