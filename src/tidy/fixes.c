/* Fits fixes to clang-tidy, which drops two fixes that replace the same bytes and makes a shared insertion twice.
 * Fixes that share or touch an edit become one, on the first of their findings, so each is still right alone. */
#include "tidy.h"
#include "traverse_tidy/fix.h"
#include "traverse_tidy/os.h"

typedef struct {
    tt_edit edit;
    tt_finding *owner;
} claim;

typedef struct {
    tt_arena *arena;
    tt_tidy_ledger *ledger;
    tt_findings *findings;
    tt_edits accepted; /* Of this unit and the earlier ones. */
    TT_VEC(claim) claims;
    tt_finding **owners; /* For each finding, the one that carries its edits, or NULL. */
} arrangement;

static bool same(const tt_edit *left, const tt_edit *right)
{
    return !tt_span_compare(left->span, right->span) && left->span.end == right->span.end &&
           tt_equal(left->text, right->text);
}

/* A byte apart is near enough, since a removal takes in a neighbouring byte. */
static bool touch(tt_span left, tt_span right)
{
    return tt_equal(left.file, right.file) && left.begin <= right.end + 1 && right.begin <= left.end + 1;
}

static void unite(arrangement *state, tt_finding *left, tt_finding *right)
{
    tt_finding *first = left < right ? left : right;
    const tt_finding *second = left < right ? right : left;
    TT_EACH (each, state->claims)
        if (each->owner == second)
            each->owner = first;
    for (size_t i = 0; i < state->findings->count; i++)
        if (state->owners[i] == second)
            state->owners[i] = first;
}

static void claim_edit(arrangement *state, size_t finding, const tt_edit *edit)
{
    TT_EACH (earlier, state->ledger->edits)
        if (same(edit, earlier))
            return;
    bool claimed = false;
    TT_EACH (earlier, state->claims) {
        if (earlier->owner != state->owners[finding] && touch(edit->span, earlier->edit.span))
            unite(state, earlier->owner, state->owners[finding]);
        claimed |= same(edit, &earlier->edit);
    }
    if (!claimed)
        TT_PUSH(state->arena, state->claims, (claim){*edit, state->owners[finding]});
}

static void add_note(tt_arena *arena, tt_finding *finding, tt_span span, const char *message)
{
    TT_PUSH(arena, finding->notes, (tt_step){finding->function, span, message});
}

static void claim_fix(arrangement *state, size_t index, bool unsafe_fixes)
{
    tt_finding *finding = &state->findings->items[index];
    const tt_fix *fix = finding->fix;
    if (!fix->safe && !unsafe_fixes) {
        add_note(state->arena, finding, finding->span,
                 tt_format(state->arena, "the option " TT_TIDY_SECTION ".UnsafeFixes enables a fix: %s", fix->title));
    } else if (!tt_fix_merge(&state->accepted, state->arena, fix)) {
        add_note(state->arena, finding, finding->span, "its fix overlaps another; apply that one and run again");
    } else {
        state->owners[index] = finding;
        TT_EACH (edit, fix->edits)
            claim_edit(state, index, edit);
    }
}

/* Clang takes a space along with a bare removal, which would spoil the next line's indentation. */
static void widen_removal(tt_edit *edit, tt_arena *arena, const tt_source *source)
{
    enum { ASCII = 128 };
    if (edit->span.begin && (unsigned char)source->text[edit->span.begin - 1] < ASCII)
        edit->text = tt_strndup(arena, source->text + --edit->span.begin, 1);
    else if (edit->span.end < source->size && (unsigned char)source->text[edit->span.end] < ASCII)
        edit->text = tt_strndup(arena, source->text + edit->span.end++, 1);
}

static tt_edits joined(tt_edits edits, tt_sources *sources)
{
    tt_arena *arena = sources->arena;
    tt_edits result = {0};
    TT_EACH (edit, edits) {
        tt_edit *last = result.count ? &result.items[result.count - 1] : NULL;
        if (!last || !touch(last->span, edit->span)) {
            TT_PUSH(arena, result, *edit);
            continue;
        }
        const char *between = tt_sources_get(sources, edit->span.file)->text + last->span.end;
        last->text =
            tt_format(arena, "%s%.*s%s", last->text, (int)(edit->span.begin - last->span.end), between, edit->text);
        last->span.end = edit->span.end;
    }
    TT_EACH (edit, result)
        if (!*edit->text)
            widen_removal(edit, arena, tt_sources_get(sources, edit->span.file));
    return result;
}

/* NULL when earlier units have made all the edits. */
static tt_fix *hand_over(arrangement *state, const tt_finding *owner, tt_sources *sources)
{
    tt_tidy_ledger *ledger = state->ledger;
    tt_edits edits = {0};
    TT_EACH (each, state->claims) {
        if (each->owner != owner)
            continue;
        tt_edit edit = each->edit;
        edit.span.file = tt_strdup(ledger->arena, edit.span.file);
        edit.text = tt_strdup(ledger->arena, edit.text);
        const tt_fix alone = {.edits = {&edit, 1}};
        tt_fix_merge(&edits, state->arena, &alone);
        tt_fix_merge(&ledger->edits, ledger->arena, &alone);
    }
    if (!edits.count)
        return NULL;
    tt_fix *fix = TT_NEW(state->arena, tt_fix);
    *fix = (tt_fix){owner->fix->safe, owner->fix->title, joined(edits, sources)};
    return fix;
}

void tt_tidy_arrange_fixes(tt_findings *findings, tt_tidy_ledger *ledger, const tt_tidy_setup *setup, const char *unit)
{
    tt_arena *arena = setup->project->arena;
    arrangement state = {arena, ledger, findings, .owners = TT_ARRAY(arena, tt_finding *, findings->count)};
    TT_EACH (edit, ledger->edits)
        TT_PUSH(arena, state.accepted, *edit);
    for (size_t i = 0; i < findings->count; i++)
        if (findings->items[i].fix)
            claim_fix(&state, i, setup->unsafe_fixes);
    TT_EACH (finding, *findings) {
        const tt_finding *owner = state.owners[finding - findings->items];
        finding->fix = owner == finding ? hand_over(&state, owner, setup->project->sources) : NULL;
        if (owner && owner != finding && owner->fix)
            add_note(arena, finding, owner->span, "the fix of the finding here mends this one too");
        /* clang-tidy drops a diagnostic that repeats another, and with it the edits that only this unit has. */
        const char *key = tt_format(arena, "%s:%u:%s", finding->span.file, finding->span.begin, finding->message);
        if (!tt_map_add(ledger->arena, &ledger->findings, key) && finding->fix)
            finding->message = tt_format(arena, "%s, also in %s", finding->message,
                                         tt_path_relative(arena, unit, setup->project->root));
    }
}
