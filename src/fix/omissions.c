/* Finds what else runs a root that lacks a visit. A second visit is worse than none, so every doubt counts against the
 * fix. */
#include "omissions.h"

#include "events.h"
#include "internal.h"

typedef struct {
    tt_draft *draft;
    tt_check *check;
    tt_rule_id rule;
    bool shared;
    tt_watch watch;
} weighing;

static void doubt(const weighing *self, tt_span span, const char *why)
{
    tt_draft_doubt(self->draft, span, tt_format(self->check->arena, "the visit could be a second one, as %s", why));
}

/* Whether some root makes the visit, and also calls a traverse function that could be any. */
static bool any_root_calls_blindly(const weighing *self)
{
    tt_check *check = self->check;
    enum {
        UNASKED,
        NO,
        YES
    } *answer =
        tt_map_object(check->arena, &self->draft->fixer->blind_calls, &self->rule, sizeof self->rule, sizeof *answer);
    for (size_t i = 0; *answer == UNASKED && i < check->program->registrations.count; i++) {
        const tt_registration *other = &check->program->registrations.items[i];
        const tt_context *context = tt_root_context(check->flow, other);
        if (context && tt_requires_visit(check, self->rule, other) == TT_YES &&
            tt_makes_visit(check, self->rule, context) &&
            (tt_visits_of(check->flow, context)->hands_over || tt_visits_of(check->flow, context)->own_base))
            *answer = YES;
    }
    *answer = *answer == YES ? YES : NO;
    return *answer == YES;
}

static bool may_have_subtypes(const tt_check *check, const tt_registration *registration)
{
    tt_classes classes = tt_classes_of(check->model, registration);
    TT_EACH (cls, classes)
        if (!(*cls)->own_flags.complete || (*cls)->own_flags.some & TT_FLAG_BASE_TYPE)
            return true;
    return !classes.count;
}

/* Whether a word that this build leaves out hands the visitor on, or visits a variable, which may hold the type. */
static bool may_visit_unseen(const weighing *self, const tt_word *word)
{
    const tt_text *text = word->text;
    if (tt_equal(word->name, "visit") && !tt_token_is(text, word->token + 1, "(")) {
        const tt_token *end = word->token;
        while (end->kind && !tt_token_is(text, end, ")"))
            end++;
        const tt_token *opening = tt_token_partner(text, end);
        return !opening || !TT_TOKEN_IN(text, opening - 1, "PyObject_VisitManagedDict", "_PyObject_VisitManagedDict");
    }
    tt_span call = tt_call_span(text, word->span);
    bool visits = call.file && TT_TOKEN_IN(text, word->token, "Py_VISIT", "visit");
    return tt_glob("*raverse*", word->name) || (visits && self->rule == TT_RULE_MISSING_TYPE_VISIT &&
                                                !tt_token_find(text, call, "->") && !tt_token_find(text, call, "."));
}

static void see_left_out(tt_watch *watch, const tt_event *event, tt_span span)
{
    (void)span;
    const weighing *self = watch->data;
    tt_words words = tt_entered(event) ? tt_words_after(self->draft->fixer, tt_entered(event), 0) : (tt_words){0};
    TT_EACH (word, words) {
        if (!word->left_out || !word->name || tt_token_is_asserted(word->text, word->token))
            continue;
        bool names_it =
            self->rule == TT_RULE_MISSING_TYPE_VISIT
                ? tt_list_has(TT_LIST_TYPE_GETTERS, word->name) || tt_equal(word->name, "ob_type")
                : tt_list_has(TT_LIST_MANAGED_DICT_GETTERS, word->name) || tt_ends_with(word->name, "VisitManagedDict");
        if (names_it && event->callee->visits)
            tt_draft_decline(self->draft, word->span,
                             "the function may make the visit in code that this build leaves out");
        else if (names_it || may_visit_unseen(self, word))
            doubt(self, word->span, "other builds run this code");
    }
}

/* Python's own traverse function for a subclass makes the visit where the base type need not. */
static void weigh_root(weighing *self, const tt_registration *registration)
{
    tt_check *check = self->check;
    const tt_context *context = tt_root_context(check->flow, registration);
    tt_span name = tt_place_span(registration->function->place);
    tt_answer required = tt_requires_visit(check, self->rule, registration);
    self->shared |= required != TT_YES;
    if (required == TT_MAYBE || (required == TT_NO && may_have_subtypes(check, registration)))
        doubt(self, name, "Python makes it for the subclasses of another type that runs this function");
    if (required == TT_YES && any_root_calls_blindly(self) && may_have_subtypes(check, registration))
        doubt(self, name, "a subtype that makes it may call this function");
    if (tt_makes_visit(check, self->rule, context))
        tt_draft_decline(self->draft, name,
                         tt_format(check->arena,
                                   "'%s' calls this function and makes the visit itself; move it from there",
                                   registration->function->name));
    const tt_events *roots = &tt_visits_of(check->flow, context)->roots;
    TT_EACH (call, *roots)
        if ((*call)->context == roots->items[0]->context && (*call)->node != roots->items[0]->node)
            doubt(self, name, "this function calls several traverse functions");
    tt_watch_context(&self->watch, context);
}

/* A direct call is harmless when traversal makes it for its own object. */
static bool has_odd_caller(const tt_check *check, const tt_function *root)
{
    tt_nodes uses = tt_function_uses(check->program, root);
    TT_EACH (use, uses) {
        const tt_function *caller = (*use)->body->function;
        if ((*use)->kind == TT_NODE_CALL && (!caller || !tt_contexts_of(check->flow, caller).count))
            return true;
    }
    TT_EACH (context, tt_contexts_of(check->flow, root))
        if ((*context)->arguments.count && (*context)->arguments.items[0]->kind != TT_TERM_SELF)
            return true;
    return false;
}

static bool is_seen(tt_program *program, const tt_function *root, tt_span span)
{
    tt_nodes uses = tt_function_uses(program, root);
    TT_EACH (use, uses)
        if (tt_span_within(span, (*use)->place.spelled))
            return true;
    return false;
}

/* Looks for the root's name in the branches that this build leaves out. There it may serve another type. */
static void weigh_other_builds(weighing *self, const tt_function *root, const char *file)
{
    tt_mentions mentions = file ? tt_mentions_in(self->draft->fixer, file, root->identifier) : (tt_mentions){0};
    TT_EACH (mention, mentions) {
        const tt_text *text = mention->text;
        tt_span span = tt_token_span(text, mention->token);
        if (mention->kind != TT_MENTION_USE || !tt_branch_at(text, span.begin) ||
            !tt_span_compare(span, root->place.spelled) || is_seen(self->check->program, root, span))
            continue;
        self->shared = true;
        if (tt_token_is(text, mention->token + 1, "(") ||
            tt_token_find(text, (tt_span){file, 0, (uint32_t)text->source->size}, "Py_TPFLAGS_BASETYPE"))
            doubt(self, span, "other builds use the function here");
    }
}

bool tt_weigh_omission(tt_draft *draft, const tt_diagnostic *diagnostic)
{
    tt_check *check = draft->fixer->check;
    const tt_registration *registration = diagnostic->registration;
    const tt_function *root = registration->function;
    weighing self = {.draft = draft, .check = check, .rule = diagnostic->rule};
    self.watch = (tt_watch){.draft = draft, .see = see_left_out, .data = &self};
    if ((!check->whole_program && root->flags & TT_FUNCTION_EXTERNAL) || has_odd_caller(check, root))
        doubt(&self, (tt_span){0}, "other code may call this function");
    if (tt_visits_of(check->flow, tt_root_context(check->flow, registration))->own_base)
        doubt(&self, (tt_span){0}, "the function calls the slot of tp_base");
    weigh_other_builds(&self, root, tt_place_span(root->place).file);
    weigh_other_builds(&self, root, tt_place_span(registration->named->place).file);
    tt_contexts work = {0};
    tt_map seen = {0};
    TT_EACH (context, tt_contexts_of(check->flow, root))
        TT_PUSH(check->arena, work, *context);
    for (size_t i = 0; i < work.count; i++) {
        const tt_context *context = work.items[i];
        void **mark = tt_map_slot(check->arena, &seen, &context->index, sizeof context->index);
        if (*mark)
            continue;
        *mark = check;
        TT_EACH (each, tt_registrations_of(check->flow, context->function))
            weigh_root(&self, *each);
        TT_EACH (caller, tt_callers(context))
            TT_PUSH(check->arena, work, *caller);
    }
    tt_classes classes = tt_classes_of(check->model, registration);
    TT_EACH (cls, classes)
        tt_doubt_clearing(draft, *cls, self.rule == TT_RULE_MISSING_TYPE_VISIT);
    return self.shared;
}
