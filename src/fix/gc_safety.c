/* The doubts that the fixes of the gc rules share. */
#include "events.h"
#include "gc.h"
#include "internal.h"

static const char other_builds[] = "other builds may define the type in another way";

/* Whether the span lies under an #if that the function does not. */
static bool is_conditional(tt_fixer *fixer, tt_span span, const tt_function *function)
{
    const tt_text *text = tt_text_of(fixer->sources, span.file);
    const tt_directive *branch = text ? tt_branch_at(text, span.begin) : NULL;
    return branch && !(tt_equal(span.file, function->extent.file) &&
                       tt_branch_within(tt_branch_at(text, function->extent.begin), branch));
}

tt_span tt_conditional_span(tt_fixer *fixer, tt_place place, const tt_function *function)
{
    for (const tt_macro *macro = place.macro; macro; macro = macro->place.macro)
        if (macro->origin == TT_FROM_PROJECT && is_conditional(fixer, macro->replacement, function))
            return macro->replacement;
    return is_conditional(fixer, tt_place_span(place), function) ? tt_place_span(place) : TT_NOWHERE;
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as the expression */
static void doubt_value(tt_draft *draft, const tt_node *value, const tt_function *function)
{
    if (!value)
        return;
    tt_span span = tt_conditional_span(draft->fixer, value->place, function);
    if (span.file)
        tt_draft_doubt(draft, span, other_builds);
    TT_EACH (operand, value->operands)
        doubt_value(draft, *operand, function);
}

static void see_function(tt_watch *watch, const tt_event *event, tt_span span)
{
    (void)span;
    if (tt_entered(event))
        tt_doubt_left_out(watch->draft, tt_entered(event), 0);
}

tt_span tt_conditional_use(tt_fixer *fixer, const tt_function *function)
{
    const char *file = function->flags & TT_FUNCTION_LAMBDA ? NULL : function->extent.file;
    tt_mentions mentions =
        file ? tt_mentions_among(fixer, tt_files_near(fixer, file), function->identifier) : (tt_mentions){0};
    TT_EACH (mention, mentions)
        if (mention->kind == TT_MENTION_USE &&
            is_conditional(fixer, tt_token_span(mention->text, mention->token), function))
            return tt_token_span(mention->text, mention->token);
    return TT_NOWHERE;
}

void tt_doubt_other_builds(tt_draft *draft, const tt_class *cls, const tt_function *function)
{
    tt_fixer *fixer = draft->fixer;
    for (const tt_class *each = cls; each; each = each->base) {
        doubt_value(draft, each->nodes.flags, function);
        doubt_value(draft, each->nodes.base, function);
        doubt_value(draft, each->nodes.weak_list, function);
    }
    if (!fixer->check->whole_program && function->flags & TT_FUNCTION_EXTERNAL)
        tt_draft_doubt(draft, TT_NOWHERE, "other files may use this function");
    if (tt_conditional_use(fixer, function).file)
        tt_draft_doubt(draft, tt_conditional_use(fixer, function), "only some builds use the function here");
    tt_doubt_left_out(draft, function, 0);
    for (tt_slot_role role = TT_SLOT_TRAVERSE; role <= TT_SLOT_DEALLOC; role++) {
        tt_draft trial = {.fixer = fixer};
        if (tt_class_slot(cls, role).function == function)
            tt_watch_context(&(tt_watch){.draft = &trial, .see = see_function},
                             tt_slot_context(fixer->check->flow, cls, role));
        tt_draft_include_doubts(draft, &trial);
    }
}

void tt_doubt_collecting(tt_draft *draft, const tt_class *cls, bool type_too)
{
    tt_check *check = draft->fixer->check;
    TT_EACH (each, check->diagnostics) {
        const tt_class *owner = (*each)->owner;
        if (tt_rules[(*each)->rule].severity == TT_ERROR && owner &&
            (type_too || tt_class_derives(owner, cls) || tt_class_derives(cls, owner)))
            tt_draft_doubt(draft, (*each)->finding.span, "more is then collected, which can expose this fault");
    }
    for (tt_rule_id rule = 0; rule < TT_RULE_COUNT; rule++)
        if (tt_starts_with(tt_rules[rule].name, "gc-") && tt_rules[rule].severity == TT_ERROR &&
            !check->settings->enabled[rule])
            tt_draft_doubt(
                draft, TT_NOWHERE,
                tt_format(check->arena, "more is then collected, and %s is not on to check that", tt_rules[rule].name));
    tt_doubt_clearing(draft, cls, type_too && cls->kind != TT_CLASS_MODULE);
    TT_EACH (other, check->model->classes)
        if (cls->kind == TT_CLASS_MODULE && (*other)->kind == TT_CLASS_HEAP && !draft->doubt)
            tt_doubt_clearing(draft, *other, true);
}

void tt_require_of_all(tt_draft *draft, const tt_function *function, bool (*test)(const tt_class *), const char *lack)
{
    tt_classes runners = tt_classes_running(draft->fixer, function);
    TT_EACH (cls, runners)
        if (!test(*cls))
            tt_draft_decline(draft, tt_place_span((*cls)->place),
                             tt_format(draft->fixer->arena, "'%s' runs this function too, and %s", (*cls)->name, lack));
}
