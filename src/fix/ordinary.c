/* Turns a _DuringGC call that only ordinary code makes back into the ordinary function. */
#include "fixes.h"

/* The first entry for a variant is the function that it was made from. */
static const tt_replacement *original_of(const char *variant)
{
    const tt_replacement *each = tt_replacements;
    while (!tt_equal(each->replacement, variant))
        each++;
    return each;
}

void tt_fix_duringgc_misuse(tt_draft *draft, const tt_diagnostic *diagnostic)
{
    const tt_check *check = draft->fixer->check;
    const tt_node *call = diagnostic->node;
    const tt_function *holder = call->body->function;
    const tt_replacement *original = original_of(call->function->name);
    /* Another unit may traverse through a function that it can name, or through its own copy of a header's. */
    bool visible = (holder->flags & TT_FUNCTION_EXTERNAL && !tt_starts_with(holder->name, "PyInit_")) ||
                   !tt_equal(holder->extent.file, holder->unit->file);
    if (visible && !check->whole_program)
        tt_draft_doubt(draft, (tt_span){0}, "another file may run this function during traversal");
    TT_EACH (context, tt_traversed_contexts(check->flow))
        if (!tt_span_compare(tt_place_span((*context)->function->place), tt_place_span(holder->place)))
            tt_draft_decline(draft, (tt_span){0},
                             tt_format(check->arena, "traversal calls '%s' too, so it needs a twin", holder->name));
    if (original->borrows)
        tt_draft_decline(
            draft, (tt_span){0},
            tt_format(check->arena, "'%s' gives a strong reference, which must be released", original->name));
    tt_draft_replace(draft, call->place.macro ? (tt_span){0} : call->place.spelled, original->name);
    draft->title = tt_format(check->arena, "Use '%s'", original->name);
}
