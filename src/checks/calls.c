/* The rules that judge calls, from traverse-refcount to traverse-unresolved-call. The tables say which rule a call
 * breaks; this file decides where that is reported, so that one operation of the user's is one finding. */
#include "internal.h"

#include <string.h>

/* Hidden code often has several effects. It is reported for the first of these that it has. */
static const tt_rule_id gravest_first[] = {
    TT_RULE_PYTHON_CALL,  TT_RULE_ALLOCATION,          TT_RULE_REFCOUNT,          TT_RULE_EXCEPTION,
    TT_RULE_LOCK,         TT_RULE_TEMPORARY_REFERENCE, TT_RULE_NATIVE_ALLOCATION, TT_RULE_PREFER_DURINGGC,
    TT_RULE_UNLISTED_API, TT_RULE_UNRESOLVED_CALL,
};

typedef struct {
    tt_site *site;
    const tt_site *cause; /* The site itself, or one in the hidden code behind it. */
    tt_rule_id rule;
} violation;

/* One function's violations. */
typedef struct {
    tt_check *check;
    tt_arena *scratch;
    const tt_body *body;
    TT_VEC(violation *) all;
    tt_map tokens;
    violation **of_node;
    const tt_node **cleanup_of; /* For each node that makes a temporary, the call that destroys it. */
    bool *kept;                 /* For each node: a longer-lived object takes its value over. */
} function_check;

static size_t rank(tt_rule_id rule)
{
    size_t position = 0;
    while (position < TT_COUNT(gravest_first) && gravest_first[position] != rule)
        position++;
    return position;
}

static violation judge(tt_check *check, tt_site *site)
{
    if (!site->target)
        return (violation){site, site, tt_site_rule(check, site)};
    if (tt_is_hidden(check, site->target->function)) {
        const tt_hidden *hidden = tt_behind(check, site->target);
        for (size_t i = 0; i < TT_COUNT(gravest_first); i++)
            if (hidden->effects[gravest_first[i]])
                return (violation){site, hidden->effects[gravest_first[i]], gravest_first[i]};
    }
    return (violation){.rule = TT_RULE_COUNT};
}

static bool takes_over(const tt_node *node)
{
    const tt_function *callee = node->kind == TT_NODE_CALL ? node->function : NULL;
    if (callee)
        return callee->flags & (TT_FUNCTION_CONSTRUCTOR | TT_FUNCTION_ASSIGNMENT) &&
               tt_type_has(tt_parameter_type(node, 1), TT_TYPE_RVALUE);
    return node->kind == TT_NODE_DECLARE && node->variable->flags & TT_VARIABLE_CLEANUP;
}

static void study_temporaries(function_check *state)
{
    TT_EACH (node, state->body->nodes) {
        if ((*node)->flags & TT_NODE_TEMPORARY && tt_operand(*node, 0))
            state->cleanup_of[tt_operand(*node, 0)->index] = *node;
        for (size_t i = 0; takes_over(*node) && i < (*node)->operands.count; i++)
            if (tt_operand(*node, i))
                state->kept[tt_operand(*node, i)->index] = true;
    }
}

static bool may_visit(const tt_node *node)
{
    return node->kind == TT_NODE_CALL &&
           ((tt_calls_visitproc(node) || tt_calls_traverseproc(node)) ||
            (node->function && (tt_takes_visitproc(node->function) || node->function->flags & TT_FUNCTION_LAMBDA)));
}

/* Whether the reference belongs to a binding library's temporary that is gone before anything is visited. */
static bool is_passing(const function_check *state, const violation *found)
{
    const tt_node *node = found->site->node;
    const tt_node *made = node->flags & TT_NODE_TEMPORARY ? tt_operand(node, 0) : node;
    const tt_node *cleanup = made ? state->cleanup_of[made->index] : NULL;
    if (found->rule != TT_RULE_REFCOUNT || !(found->cause->judged.api->traits & TT_TRAIT_BINDING) || !cleanup ||
        state->kept[made->index])
        return false;
    for (size_t i = made->index + 1; i < cleanup->index; i++)
        if (may_visit(state->body->nodes.items[i]))
            return false;
    return true;
}

/* Whether the making of an object, or of a part of it or of what it is moved from, has a finding at least as grave. */
static bool was_reported(const function_check *state, const tt_node *made, tt_severity severity)
{
    TT_VEC(const tt_node *) work = {0};
    TT_PUSH(state->scratch, work, made);
    while (work.count) {
        const tt_node *node = work.items[--work.count];
        const violation *creation = state->of_node[node->index];
        if (creation && tt_rules[creation->rule].severity >= severity)
            return true;
        bool has_parts = node->kind == TT_NODE_CALL ? takes_over(node) : node->kind != TT_NODE_FIELD;
        for (size_t i = node->kind == TT_NODE_CHOICE; has_parts && i < node->operands.count; i++)
            if (tt_operand(node, i))
                TT_PUSH(state->scratch, work, tt_operand(node, i));
    }
    return false;
}

/* A destructor undoes its object's creation, so it is not reported when that is, at least as gravely. */
static bool repeats_creation(const function_check *state, const violation *found)
{
    const tt_node *node = found->site->node;
    if (!(node->flags & TT_NODE_CLEANUP) || !node->function || !(node->function->flags & TT_FUNCTION_DESTRUCTOR))
        return false;
    const tt_node *made = tt_operand(node, 0);
    if (tt_node_is(made, TT_NODE_VARIABLE, TT_OP_NONE) && !(node->flags & TT_NODE_TEMPORARY)) {
        tt_nodes stores = tt_variable_stores(state->check->program, made->variable);
        made = stores.count && stores.items[0]->kind == TT_NODE_DECLARE ? tt_stored_value(stores.items[0]) : NULL;
    }
    return made && made->body == state->body && was_reported(state, made, tt_rules[found->rule].severity);
}

/* Calls that the compiler derives from one token, and a macro's argument that is evaluated twice, are one finding.
 * Returns the place of the gravest rule at the violation's token. */
static tt_rule_id *gravest_at(function_check *state, violation *found)
{
    tt_place place = found->site->judged.place;
    if (!place.spelled.file || !found->site->node->function)
        return &found->rule;
    uintptr_t key[] = {(uintptr_t)place.macro, (uintptr_t)place.spelled.file, place.spelled.begin};
    tt_rule_id **gravest = (tt_rule_id **)tt_map_slot(state->scratch, &state->tokens, key, sizeof key);
    if (!*gravest || rank(found->rule) < rank(**gravest))
        *gravest = &found->rule;
    return *gravest;
}

/* A name that is reserved to the standard library tells its user nothing. */
static bool is_internal(const tt_site *cause)
{
    const char *name = cause->judged.name;
    return cause->caller->function->origin == TT_FROM_LIBRARY && cause->judged.api->rule != TT_RULE_UNRESOLVED_CALL &&
           (tt_starts_with(name, "__") || strstr(name, "::_"));
}

static void report(tt_check *check, const violation *found)
{
    const tt_site *site = found->site;
    const tt_judgement *cause = &found->cause->judged;
    const char *harm = found->rule == TT_RULE_TEMPORARY_REFERENCE ? "takes and drops a reference" : cause->api->harm;
    const char *subject = tt_format(check->arena, "'%s'", site->judged.name);
    tt_steps notes = {0};
    if (found->cause != site && !is_internal(found->cause) && !tt_equal(cause->name, site->judged.name)) {
        const tt_function *holder = found->cause->caller->function;
        subject = tt_format(check->arena, "%s reaches '%s', which", subject, cause->name);
        if (holder->origin == TT_FROM_PROJECT && tt_place_span(cause->place).file)
            TT_PUSH(check->arena, notes,
                    (tt_step){holder->name, tt_place_span(cause->place),
                              tt_format(check->arena, "'%s' uses '%s' here", holder->name, cause->name)});
    }
    tt_report(check, &(tt_diagnostic){
                         .rule = found->rule,
                         .place = site->judged.place,
                         .callee = site->judged.name,
                         .message = tt_format(check->arena, "%s %s during GC traversal of '{root}'", subject, harm),
                         .context = site->caller,
                         .node = site->node,
                         .sites = {.items = &(tt_site *){found->site}, .count = 1},
                         .notes = notes});
}

static void check_context(tt_check *check, const tt_context *context)
{
    tt_arena *scratch = tt_arena_new();
    size_t count = context->function->body->nodes.count;
    function_check state = {.check = check,
                            .scratch = scratch,
                            .body = context->function->body,
                            .of_node = TT_ARRAY(scratch, violation *, count),
                            .cleanup_of = TT_ARRAY(scratch, const tt_node *, count),
                            .kept = TT_ARRAY(scratch, bool, count)};
    study_temporaries(&state);
    TT_EACH (site, context->sites) {
        violation judged = judge(check, *site);
        if (judged.rule == TT_RULE_COUNT || (judged.rule == TT_RULE_REFCOUNT && tt_is_fallback_lookup(check, *site)))
            continue;
        if (is_passing(&state, &judged))
            judged.rule = TT_RULE_TEMPORARY_REFERENCE;
        if (repeats_creation(&state, &judged))
            continue;
        violation *found = state.of_node[(*site)->node->index] = TT_NEW(scratch, violation);
        *found = judged;
        TT_PUSH(scratch, state.all, found);
        gravest_at(&state, found);
    }
    TT_EACH (found, state.all)
        if (*gravest_at(&state, *found) == (*found)->rule)
            report(check, *found);
    tt_arena_free(scratch);
}

void tt_check_calls(tt_check *check)
{
    TT_EACH (context, tt_traversed_contexts(check->flow))
        if (!tt_is_hidden(check, (*context)->function))
            check_context(check, *context);
}
