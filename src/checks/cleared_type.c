/* traverse-cleared-type: supposes that a lookup through a type gives NULL, and reports the first use of that value on
 * each path that is still open. A helper that then returns NULL is such a lookup for its callers. */
#include "internal.h"
#include "traverse_tidy/contract.h"

enum { DEEPEST_HELPER = 8, MOST_LOOKUPS = 32, PATHS_PER_BLOCK = 24 };

typedef struct {
    const char *name;      /* The function or field that gives the value. */
    const tt_object *type; /* What it is asked of; NULL when that cannot be traced. */
    const tt_node *node;
    bool no_object; /* The value need not be NULL to do harm. */
} lookup;

typedef struct {
    tt_check *check;
    bool *returns_null; /* For each reach. */
    tt_map helpers;     /* A reach and what is supposed in it: trial */
} survey;

/* One run through one function. */
typedef struct {
    survey *survey;
    lookup supposed;     /* No name for a parameter. */
    const tt_node *goal; /* In place of uses, whether this node is reached. */
    int depth;
    tt_nodes uses;
    bool returns_null, reached;
    tt_fact result; /* What it returns, unless that `varies`. */
    bool varies;
    tt_fact answer; /* The result of the call that is being evaluated, if its helper tests the value. */
} trial;

static bool is_listed(tt_program *program, tt_list_id list, const tt_node *node)
{
    if (node->kind == TT_NODE_CALL)
        return node->function && tt_list_has(list, node->function->name);
    return node->kind == TT_NODE_FIELD && tt_field_is_in(program, list, node->field);
}

/* Its name is NULL when the node is no lookup. */
static lookup lookup_at(const survey *state, const tt_reach *reach, const tt_node *node)
{
    tt_program *program = state->check->program;
    lookup found = {.node = node, .no_object = is_listed(program, TT_LIST_NOT_OBJECTS, node)};
    if (found.no_object || is_listed(program, TT_LIST_CLEARED_LOOKUPS, node))
        found.name = node->field ? node->field->name : node->function->name;
    tt_reaches targets = found.name ? (tt_reaches){0} : tt_targets(program, reach, node);
    TT_EACH (target, targets)
        if (state->returns_null[(*target)->index])
            found.name = (*target)->function->name;
    const tt_object *type = found.name ? tt_object_of(program, tt_operand(node, 0)) : NULL;
    found.type = type && tt_object_origin(type)->kind != TT_OBJECT_UNTRACED ? type : NULL;
    /* The project's own static types are never cleared. */
    const tt_object *named = type && type->kind == TT_OBJECT_ADDRESS ? type->base : type;
    if (named && named->kind == TT_OBJECT_GLOBAL && named->variable->origin == TT_FROM_PROJECT &&
        (named != type || (node->field && !(node->flags & TT_NODE_ARROW))))
        found.name = NULL;
    return found;
}

static bool is_alike(lookup left, lookup right)
{
    return left.name && tt_equal(left.name, right.name) && (!left.type || !right.type || left.type == right.type);
}

/* The local that a lookup stores its value in, where it does not return it. */
static const tt_node *output_of(bool *has_output, const tt_node *call)
{
    for (size_t i = 0; call->function && i < tt_replacement_count; i++) {
        const tt_replacement *each = &tt_replacements[i];
        if (each->result_argument >= 0 &&
            (tt_equal(each->name, call->function->name) || tt_equal(each->replacement, call->function->name))) {
            const tt_node *output = tt_operand(call, (size_t)each->result_argument);
            *has_output = true;
            return tt_node_is(output, TT_NODE_UNARY, TT_OP_ADDRESS) && tt_names_local(tt_operand(output, 0))
                       ? tt_operand(output, 0)
                       : NULL;
        }
    }
    return NULL;
}

static void after(const tt_supposition *supposition, tt_path *path, const tt_node *node)
{
    const trial *run = supposition->context;
    if (run->answer.holder == node)
        tt_path_set(path, run->answer);
    if (!run->supposed.name || (node->kind != TT_NODE_CALL && node->kind != TT_NODE_FIELD) ||
        !is_alike(lookup_at(run->survey, supposition->reach, node), run->supposed))
        return;
    bool has_output = false;
    const tt_node *output = output_of(&has_output, node);
    if (output)
        tt_path_set(path, (tt_fact){output->variable, 0, TT_FACT_SUPPOSED});
    tt_path_set(path, (tt_fact){node, run->supposed.no_object, has_output ? TT_FACT_COMPUTED : TT_FACT_SUPPOSED});
}

static void try_out(trial *run, const tt_reach *reach, const tt_fact *known);

/* NOLINTBEGIN(misc-no-recursion): bounded by DEEPEST_HELPER */

/* Runs a helper with the supposed value in a parameter or, with none, as the result of its own lookups. */
static const trial *try_helper(const trial *run, const tt_reach *helper, const tt_variable *parameter)
{
    tt_arena *arena = run->survey->check->arena;
    lookup supposed = {parameter ? NULL : run->supposed.name, .no_object = run->supposed.no_object};
    uintptr_t key[] = {helper->index, (uintptr_t)parameter, (uintptr_t)supposed.name, supposed.no_object};
    trial **slot = (trial **)tt_map_slot(arena, &run->survey->helpers, key, sizeof key);
    if (*slot)
        return *slot;
    trial *inner = *slot = TT_NEW(arena, trial);
    *inner = (trial){run->survey, supposed, .depth = run->depth + 1};
    try_out(inner, helper, parameter ? &(tt_fact){parameter, supposed.no_object, TT_FACT_SUPPOSED} : NULL);
    return inner;
}

static bool harms_helper(const trial *run, const tt_reach *helper, size_t position)
{
    const tt_body *body = helper->function->body;
    return position < body->parameters.count && run->depth < DEEPEST_HELPER &&
           try_helper(run, helper, body->parameters.items[position])->uses.count > 0;
}

/* What a helper that tests the value answers, as `is_cleared(type)` does. `holder` is NULL for any other node. */
static tt_fact answer_of(const tt_supposition *supposition, const tt_path *path, const tt_node *call)
{
    const trial *run = supposition->context;
    bool asks = tt_node_is(call, TT_NODE_CALL, TT_OP_NONE) && !(tt_type_is(call->type, TT_TYPE_POINTER)) &&
                run->depth < DEEPEST_HELPER;
    tt_reaches targets = asks ? tt_targets(supposition->program, supposition->reach, call) : (tt_reaches){0};
    if (targets.count != 1)
        return (tt_fact){0};
    const tt_body *body = targets.items[0]->function->body;
    const tt_variable *parameter = NULL;
    for (size_t i = 0; i < body->parameters.count; i++) {
        const tt_fact *fact = tt_path_fact(path, tt_operand(call, i));
        if (fact && fact->kind == TT_FACT_SUPPOSED)
            parameter = body->parameters.items[i];
    }
    const trial *inner = parameter || run->supposed.name ? try_helper(run, targets.items[0], parameter) : NULL;
    bool tests = inner && !inner->varies && inner->result.kind == TT_FACT_COMPUTED;
    return tests ? (tt_fact){call, inner->result.value, TT_FACT_COMPUTED} : (tt_fact){0};
}

static void note_result(trial *run, const tt_path *path, const tt_node *value)
{
    const tt_fact *fact = tt_path_fact(path, value);
    int64_t result = fact ? fact->value : value->value;
    run->varies |= (!fact && !(value->flags & TT_NODE_KNOWN)) || (run->result.holder && run->result.value != result);
    run->result.holder = value;
    run->result.value = result;
    if (path->decided || (fact && fact->kind != TT_FACT_CONSTANT))
        run->result.kind = TT_FACT_COMPUTED;
}

static bool is_use(const tt_supposition *supposition, const tt_node *node, size_t position)
{
    const trial *run = supposition->context;
    if (node->kind != TT_NODE_CALL)
        return !position && (node->flags & TT_NODE_ARROW || node->kind == TT_NODE_INDEX ||
                             tt_node_is(node, TT_NODE_UNARY, TT_OP_DEREFERENCE));
    if (tt_calls_visitproc(node))
        return !position;
    tt_reaches targets = tt_targets(supposition->program, supposition->reach, node);
    if (!targets.count && node->function && node->function->declared == TT_FROM_PYTHON)
        return run->supposed.no_object || !tt_list_has(TT_LIST_ACCEPTS_NULL, node->function->name);
    TT_EACH (target, targets)
        if (harms_helper(run, *target, position))
            return true;
    return false;
}

static bool before(const tt_supposition *supposition, tt_path *path, const tt_node *node)
{
    trial *run = supposition->context;
    run->reached |= node && node == run->goal;
    for (size_t i = 0; node && !run->goal && i < node->operands.count; i++) {
        tt_node *operand = tt_operand(node, i);
        const tt_fact *fact = tt_path_fact(path, operand);
        bool supposed = fact && fact->kind == TT_FACT_SUPPOSED;
        if (supposed && is_use(supposition, node, i)) {
            TT_PUSH(run->survey->check->arena, run->uses, operand);
            return false;
        }
        bool zero = fact ? !fact->value : operand && operand->flags & TT_NODE_KNOWN && !operand->value;
        if (node->kind == TT_NODE_RETURN && zero && (supposed || path->decided))
            run->returns_null = true;
    }
    if (tt_node_is(node, TT_NODE_RETURN, TT_OP_NONE) && tt_operand(node, 0))
        note_result(run, path, tt_operand(node, 0));
    run->answer = answer_of(supposition, path, node);
    return true;
}

static void try_out(trial *run, const tt_reach *reach, const tt_fact *known)
{
    size_t patience = PATHS_PER_BLOCK * reach->function->body->blocks.count;
    tt_suppose(&(tt_supposition){run->survey->check->program, reach, NULL, patience, run, before, after}, known);
}

/* NOLINTEND(misc-no-recursion) */

/* Whether every caller has made the same lookup and tested it. */
static bool callers_have_tested(survey *state, const tt_reach *reach, lookup supposed)
{
    tt_program *program = state->check->program;
    tt_reaches callers = tt_callers(program, reach);
    supposed.type = NULL;
    TT_EACH (caller, callers) {
        TT_EACH (site, (*caller)->sites) {
            trial run = {state, supposed, (*site)->node};
            if ((*site)->target == reach)
                try_out(&run, *caller, NULL);
            if (run.reached)
                return false;
        }
    }
    return callers.count && !tt_registrations_of(program, reach->function).count;
}

static void report(tt_check *check, const tt_reach *reach, lookup supposed, const tt_node *use)
{
    tt_arena *arena = check->arena;
    const char *message =
        supposed.no_object
            ? tt_format(arena, "'%s' is used as an object during GC traversal of '{root}', but may hold an index",
                        supposed.name)
            : tt_format(
                  arena,
                  "%s'%s' is used with no NULL test during GC traversal of '{root}', when the type may be cleared",
                  supposed.node->field ? "" : "the result of ", supposed.name);
    tt_steps notes = {0};
    if (use->kind == TT_NODE_VARIABLE)
        TT_PUSH(arena, notes,
                (tt_step){reach->function->name, tt_place_span(supposed.node->place),
                          tt_format(arena, "'%s' gives the value here", supposed.name)});
    tt_complain(check, &(tt_complaint){.rule = TT_RULE_CLEARED_TYPE,
                                       .place = use->place,
                                       .callee = supposed.name,
                                       .message = message,
                                       .reach = reach,
                                       .node = use,
                                       .notes = notes});
}

static bool returns_pointer(const tt_body *body)
{
    TT_EACH (node, body->nodes)
        if ((*node)->kind == TT_NODE_RETURN && tt_operand(*node, 0) &&
            tt_type_is(tt_operand(*node, 0)->type, TT_TYPE_POINTER))
            return true;
    return false;
}

static void check_lookup(survey *state, const tt_reach *reach, lookup supposed)
{
    trial run = {state, supposed};
    try_out(&run, reach, NULL);
    run.returns_null = run.returns_null && !supposed.no_object && returns_pointer(reach->function->body);
    if ((!run.uses.count && !run.returns_null) || (!supposed.no_object && callers_have_tested(state, reach, supposed)))
        return;
    state->returns_null[reach->index] |= run.returns_null;
    TT_EACH (use, run.uses)
        report(state->check, reach, supposed, *use);
}

static void check_reach(survey *state, const tt_reach *reach)
{
    lookup tried[MOST_LOOKUPS];
    size_t count = 0;
    TT_EACH (node, reach->function->body->nodes) {
        lookup found = lookup_at(state, reach, *node);
        for (size_t i = 0; found.name && i < count; i++)
            found.name = tt_equal(tried[i].name, found.name) && tried[i].type == found.type ? NULL : found.name;
        if (found.name && count < MOST_LOOKUPS && reach->live[(*node)->block->index]) {
            tried[count++] = found;
            check_lookup(state, reach, found);
        }
    }
}

void tt_check_cleared_type(tt_check *check)
{
    if (!check->settings->enabled[TT_RULE_CLEARED_TYPE])
        return;
    survey state = {check, TT_ARRAY(check->arena, bool, check->program->reaches.count)};
    tt_reaches order = tt_callees_first(check->program);
    /* A project's own definition of a lookup stands in for Python's. */
    TT_EACH (reach, order)
        if (!tt_list_has(TT_LIST_CLEARED_LOOKUPS, (*reach)->function->name))
            check_reach(&state, *reach);
}
