/* Copies shared functions and macros as NAME_DuringGC, with their repairs, and points traversal at the copies. */
#include "internal.h"
#include "layout.h"

#include <string.h>

typedef struct {
    tt_fixer *fixer;
    tt_draft *draft;
    tt_edits copied; /* What differs in the twins, as edits of the originals. */
} twinning;

static const char *twin_name(tt_fixer *fixer, const tt_symbol *symbol)
{
    return tt_format(fixer->arena, "%s" TT_TWIN_SUFFIX, symbol->name);
}

static bool stays_on_original(const tt_mention *mention)
{
    return mention->kind == TT_MENTION_USE && (!mention->holder || mention->holder->shared);
}

static void add_copied(twinning *state, const tt_draft *edits)
{
    if (edits->doubt)
        tt_draft_doubt(state->draft, edits->doubt_span, edits->doubt);
    if (edits->obstacle)
        tt_draft_decline(state->draft, edits->obstacle_span, edits->obstacle);
    else if (!tt_fix_merge(&state->copied, state->fixer->arena, &(tt_fix){.edits = edits->edits}))
        tt_draft_decline(state->draft, (tt_span){0}, "the changes in its twin overlap");
}

static void rename_mentions(twinning *state, const tt_symbol *symbol)
{
    const char *name = twin_name(state->fixer, symbol);
    tt_draft in_twins = {.fixer = state->fixer};
    TT_EACH (mention, symbol->mentions) {
        bool declares = mention->kind == TT_MENTION_DEFINITION || mention->kind == TT_MENTION_DECLARATION;
        if (!mention->token && tt_moves_to_twin(mention))
            tt_decline_twin(state->draft, symbol, mention->extent, "traversal pastes its name together here");
        else if (declares || (tt_moves_to_twin(mention) && mention->holder && mention->holder->twinned))
            tt_draft_rename(&in_twins, tt_mention_span(mention), name);
        else if (tt_moves_to_twin(mention))
            tt_draft_rename(state->draft, tt_mention_span(mention), name);
    }
    add_copied(state, &in_twins);
}

/* Whether the use is compiled wherever the definition is. */
static bool is_certain(const tt_symbol *symbol, const tt_mention *definition, const tt_mention *use)
{
    if (!use->token)
        return true;
    if (use->text != definition->text || use->holder == symbol || tt_token_is_asserted(use->text, use->token))
        return false;
    /* A macro's first mention is its definition. */
    if (use->token->in_directive && use->holder && use->holder->mentions.count < 2)
        return false;
    const tt_directive *branch = tt_branch_at(use->text, use->token->begin);
    const tt_directive *own = tt_branch_at(use->text, definition->token->begin);
    return tt_branch_within(own, branch) || tt_same_condition(use->text, branch, own);
}

/* Whether a compiler could warn of an unused function, once only the mentions that pass `counts` use it. */
static bool may_be_unused(const tt_symbol *symbol, const tt_mention *definition, bool (*counts)(const tt_mention *))
{
    bool in_header = !symbol->function || !tt_equal(definition->extent.file, symbol->function->unit->file);
    if (definition->kind != TT_MENTION_DEFINITION || !tt_mention_says(definition, "static") ||
        tt_mention_says(definition, "unused") ||
        (in_header && (tt_mention_says(definition, "inline") || tt_mention_says(definition, "Py_LOCAL_INLINE"))))
        return false;
    TT_EACH (mention, symbol->mentions)
        if (counts(mention) && is_certain(symbol, definition, mention))
            return false;
    return true;
}

static const char *twin_text(twinning *state, const tt_mention *original)
{
    tt_buffer copy = tt_edits_apply(state->fixer->arena, &state->copied, original->text->source, original->extent);
    return tt_buffer_text(&copy);
}

/* A declaration of several names is not copied: the twin's prototype is made from the head of its definition. */
static const tt_mention *model_of(twinning *state, const tt_symbol *symbol, const tt_mention *original)
{
    const tt_text *text = original->text;
    bool several = false;
    for (const tt_token *token = tt_token_at(text, original->extent.begin);
         original->kind == TT_MENTION_DECLARATION && token && token->kind && token->end < original->extent.end;) {
        several |= tt_token_is(text, token, ",");
        token = tt_token_is(text, token, "(") ? tt_token_partner(text, token) : token + 1;
    }
    TT_EACH (mention, symbol->mentions) {
        if (!several || mention->kind != TT_MENTION_DEFINITION || mention->token->in_directive)
            continue;
        tt_mention *head = TT_NEW(state->fixer->arena, tt_mention);
        *head = *mention;
        head->extent.end = tt_token_find(mention->text, mention->extent, "{")[-1].end;
        return head;
    }
    return original;
}

/* The edit replaces the line end, so that two builds' different twins of one function count as overlapping. */
static void add_twin(twinning *state, const tt_symbol *symbol, const tt_mention *original)
{
    tt_arena *arena = state->fixer->arena;
    const tt_text *text = original->text;
    const char *newline = text->newline;
    const char *indentation = tt_indentation(arena, text, original->extent.begin);
    uint32_t end = tt_past_comments(text, original->extent.end);
    tt_buffer added = {.arena = arena};
    if (original->kind == TT_MENTION_DEFINITION && !original->token->in_directive)
        tt_buffer_printf(&added, "%s%s%s/* Like %s(), but only for use during GC traversal. */", newline, newline,
                         indentation, symbol->name);
    tt_buffer_printf(&added, "%s%s", newline, indentation);
    if (may_be_unused(symbol, original, tt_moves_to_twin))
        tt_buffer_printf(&added, TT_MAYBE_UNUSED "%s%s", newline, indentation);
    const tt_mention *model = model_of(state, symbol, original);
    tt_buffer_printf(&added, "%s%s%s", twin_text(state, model), model == original ? "" : ";",
                     end < text->source->size ? newline : "");
    uint32_t next = tt_ends_line(text, end) ? tt_next_line(text, end) : end;
    tt_draft_replace(state->draft, (tt_span){original->extent.file, end, next}, added.data);
    if (may_be_unused(symbol, original, stays_on_original))
        tt_draft_replace(state->draft, (tt_span){original->extent.file, original->extent.begin, original->extent.begin},
                         tt_format(arena, TT_MAYBE_UNUSED "%s%s", newline, indentation));
}

typedef enum { UNLIKE, SAME_SIGNATURE, SAME } likeness;

static likeness compare_twin(twinning *state, const tt_mention *original, const tt_mention *existing)
{
    tt_sources scratch = {.arena = state->fixer->arena};
    const char *wanted = twin_text(state, original);
    tt_sources_overlay(&scratch, "twin", wanted, strlen(wanted));
    const tt_text *text = tt_text_of(&scratch, "twin");
    const tt_token *other = tt_token_at(existing->text, existing->extent.begin);
    if (tt_token_is(existing->text, other, "Py_GCC_ATTRIBUTE") && !tt_starts_with(wanted, "Py_GCC_ATTRIBUTE"))
        other = tt_token_at(existing->text, tt_call_span(existing->text, tt_token_span(existing->text, other)).end);
    likeness found = UNLIKE;
    for (const tt_token *token = text->tokens.items + 1; token->kind; token++, other++) {
        if (!tt_token_is(existing->text, other, tt_token_text(scratch.arena, text, token)))
            return found;
        found = tt_token_is(text, token, "{") && !token->in_directive ? SAME_SIGNATURE : found;
    }
    return other[-1].end == existing->extent.end ? SAME : found;
}

/* A twin that an earlier fix or the maintainer wrote is used if it is what would be written now. */
static void reuse_twin(twinning *state, const tt_symbol *symbol, const tt_mentions *existing)
{
    likeness worst = SAME;
    TT_EACH (mention, symbol->mentions) {
        likeness best = mention->kind == TT_MENTION_DEFINITION ? UNLIKE : SAME;
        const tt_mention *first = NULL;
        TT_EACH (other, *existing) {
            if (other->text != mention->text || !tt_branch_within(tt_branch_at(other->text, mention->token->begin),
                                                                  tt_branch_at(other->text, other->token->begin)))
                continue;
            first = first ? first : other;
            likeness like = best != SAME && other->kind == mention->kind ? compare_twin(state, mention, other) : UNLIKE;
            best = like > best ? like : best;
        }
        bool declared_later = first && tt_moves_to_twin(mention) && first->kind != TT_MENTION_USE &&
                              first->token > mention->token && !(mention->holder && mention->holder->twinned);
        if (declared_later || (mention->kind == TT_MENTION_DECLARATION && !first))
            best = UNLIKE;
        worst = best < worst ? best : worst;
    }
    if (worst == SAME_SIGNATURE)
        tt_draft_doubt(state->draft, tt_mention_span(existing->items),
                       "this twin has another body than the fix would write");
    if (worst == UNLIKE)
        tt_decline_twin(state->draft, symbol, tt_mention_span(existing->items),
                        tt_format(state->fixer->arena, "the name '%s' is taken", twin_name(state->fixer, symbol)));
}

static void write_twins(twinning *state, tt_family *family, const tt_symbol *symbol)
{
    tt_fixer *fixer = state->fixer;
    bool external = symbol->function && symbol->function->flags & TT_FUNCTION_EXTERNAL;
    tt_mentions existing =
        tt_mentions_among(fixer, tt_files_near(fixer, external ? NULL : symbol->file), twin_name(fixer, symbol));
    if (existing.count) {
        reuse_twin(state, symbol, &existing);
        return;
    }
    TT_EACH (mention, symbol->mentions)
        if (mention->kind == TT_MENTION_DEFINITION || mention->kind == TT_MENTION_DECLARATION)
            add_twin(state, symbol, mention);
    TT_EACH (repair, symbol->repairs)
        TT_EACH (use, (*repair)->variants)
            TT_PUSH(fixer->arena, family->variants, *use);
}

static void draft_family(tt_fixer *fixer, tt_family *family)
{
    twinning state = {fixer, &family->draft};
    TT_EACH (member, family->members) {
        tt_vet_twin(&family->draft, *member);
        rename_mentions(&state, *member);
        TT_EACH (repair, (*member)->repairs)
            add_copied(&state, &(*repair)->draft);
    }
    TT_EACH (member, family->members)
        if (!family->draft.obstacle)
            write_twins(&state, family, *member);
}

static void join(tt_fixer *fixer, tt_family *family, tt_symbol *symbol)
{
    if (!symbol || !symbol->twinned || symbol->family)
        return;
    symbol->family = family;
    TT_PUSH(fixer->arena, family->members, symbol);
}

/* A shared symbol needs a twin when it has a repair, or when traversal goes through it to another twin. */
static void mark_twinned(tt_fixer *fixer)
{
    tt_symbols work = {0};
    TT_EACH (symbol, fixer->plan->symbols)
        if ((*symbol)->shared && (*symbol)->repairs.count)
            TT_PUSH(fixer->arena, work, *symbol);
    while (work.count) {
        tt_symbol *symbol = work.items[--work.count];
        if (symbol->twinned)
            continue;
        symbol->twinned = true;
        TT_EACH (mention, symbol->mentions)
            if (mention->holder && mention->holder->shared && mention->holder->traversed)
                TT_PUSH(fixer->arena, work, mention->holder);
    }
}

void tt_plan_twins(tt_fixer *fixer)
{
    mark_twinned(fixer);
    TT_EACH (symbol, fixer->plan->symbols) {
        if (!(*symbol)->twinned || (*symbol)->family)
            continue;
        tt_family *family = TT_NEW(fixer->arena, tt_family);
        family->draft.fixer = fixer;
        join(fixer, family, *symbol);
        for (size_t i = 0; i < family->members.count; i++) {
            const tt_symbol *member = family->members.items[i];
            TT_EACH (used, member->used)
                join(fixer, family, *used);
            TT_EACH (mention, member->mentions)
                join(fixer, family, mention->holder);
        }
        draft_family(fixer, family);
    }
}
