/* What a site says about the code that it stands for, where the tables have no entry of their own for it. */
#include "internal.h"

const tt_api tt_harmless = {.verdict = TT_API_QUIET, .rule = TT_RULE_COUNT};
static const tt_api unlisted = {
    .verdict = TT_API_UNSAFE, .rule = TT_RULE_UNLISTED_API, .harm = "is not known to be safe"};
static const tt_api bodiless = {.verdict = TT_API_UNSAFE,
                                .rule = TT_RULE_UNRESOLVED_CALL,
                                .harm = "has no body or summary to check, and is called"};
static const tt_api untraced = {
    .verdict = TT_API_UNSAFE, .rule = TT_RULE_UNRESOLVED_CALL, .harm = "has no known target to check, and is called"};
static const tt_api partly_traced = {.verdict = TT_API_UNSAFE,
                                     .rule = TT_RULE_UNRESOLVED_CALL,
                                     .harm = "may have a target that is not known, and is called"};
static const tt_api initialized = {.verdict = TT_API_UNSAFE,
                                   .rule = TT_RULE_UNRESOLVED_CALL,
                                   .harm = "runs its initializer at a thread's first use, and is used"};
static const tt_api thrown = {.verdict = TT_API_UNSAFE, .rule = TT_RULE_EXCEPTION, .harm = "raises a C++ exception"};
static const tt_api other_slot = {
    .verdict = TT_API_UNSAFE, .rule = TT_RULE_PYTHON_CALL, .harm = "calls a type slot, which may run Python code,"};
static const tt_api recounted = {.verdict = TT_API_UNSAFE, .rule = TT_RULE_REFCOUNT, .harm = "is written to"};

static tt_judgement judge_slot(tt_program *program, const tt_call *call, const tt_term *slot)
{
    tt_judgement judged = call->judged;
    bool traverses = tt_calls_traverseproc(call->node) || tt_slot_role_named(slot->name) == TT_SLOT_TRAVERSE;
    if (slot->field) {
        judged.name = slot->name;
        judged.api =
            tt_api_find(&(tt_api_query){.name = tt_field_name(program->arena, slot->field), .origin = TT_FROM_PYTHON});
        judged.api = judged.api || traverses || tt_calls_visitproc(call->node) ? judged.api : &unlisted;
    } else {
        judged.name = slot->name[0] == '(' ? judged.name : tt_format(program->arena, "Py_%s", slot->name);
        judged.api = traverses ? NULL : &other_slot;
    }
    judged.api = judged.api && judged.api->verdict == TT_API_UNSAFE ? judged.api : NULL;
    return judged;
}

/* The destructor of a wrapper in a local variable runs even after a move or a release(), and then has only NULL to
 * release. */
static bool may_be_idle(const tt_solver *solver, const char *name)
{
    const tt_context *context = solver->context;
    const tt_term *object = context->function->flags & TT_FUNCTION_DESTRUCTOR ? context->arguments.items[0] : NULL;
    return tt_term_is(object, TT_TERM_ADDRESS) && tt_term_is_local(object->base) &&
           object->base->origin->kind == TT_TERM_VARIABLE && tt_list_has(TT_LIST_IDLE_FOR_NULL, name);
}

static bool is_idle(const tt_call *call, const char *name)
{
    return call->arguments.count && may_be_idle(call->solver, name) &&
           tt_nullness_of(tt_range_of(call->store, call->arguments.items[0])) == TT_ZERO;
}

static const tt_api *api_of(tt_program *program, const tt_call *call, const tt_function *function)
{
    bool tries = call->arguments.count > 1 && tt_term_is_zero(call->arguments.items[1]) &&
                 tt_list_has(TT_LIST_WAITS_UNLESS_ZERO, function->name);
    if (tries || is_idle(call, function->name) || tt_is_allowed(program, function->name))
        return &tt_harmless;
    const tt_api *api = function == call->node->function ? tt_judge(call->node).api : tt_function_api(function);
    if (api)
        return api;
    return function->declared == TT_FROM_PYTHON ? &unlisted : &bodiless;
}

tt_judgement tt_judge_target(tt_program *program, const tt_call *call, const tt_target *target)
{
    tt_judgement judged = call->judged;
    if (target->slot)
        judged = judge_slot(program, call, target->slot);
    if (target->function && !judged.api) {
        judged.name = target->function->name;
        judged.api = target->kind == TT_TARGET_NAME ? api_of(program, call, target->function) : NULL;
    }
    /* An unknown visitor is the collector's, and an unknown traverse function is a root of someone's. */
    if (target->kind == TT_TARGET_UNKNOWN && !tt_calls_visitproc(call->node) && !tt_calls_traverseproc(call->node))
        judged.api = call->several ? &partly_traced : &untraced;
    return judged;
}

static bool writes_count(tt_arena *arena, const tt_node *node)
{
    const tt_field *field = tt_written(node) ? tt_written(node)->field : NULL;
    return field && field->origin == TT_FROM_PYTHON && tt_list_has(TT_LIST_COUNT_FIELDS, tt_field_name(arena, field));
}

void tt_judge_macro_call(const tt_call *call)
{
    const tt_judgement *macro = call->solver->shape->judged[call->node->index];
    if (macro && may_be_idle(call->solver, macro->name) && !is_idle(call, macro->name))
        tt_add_site(call->solver, call->store, (tt_site){.node = call->node, .judged = *macro});
}

void tt_judge_node(tt_solver *solver, const tt_store *store, const tt_node *node)
{
    const tt_judgement *macro = solver->shape->judged[node->index];
    tt_site site = {.node = node, .judged.place = node->place};
    if (macro && may_be_idle(solver, macro->name))
        return;
    if (macro) {
        const tt_node *before = solver->position ? node->block->nodes.items[solver->position - 1] : NULL;
        site.judged = before && solver->shape->judged[before->index] == macro ? site.judged : *macro;
    } else if (node->kind == TT_NODE_THROW) {
        site.judged = (tt_judgement){.api = &thrown, .name = "throw", .place = node->place};
    } else if (writes_count(solver->arena, node)) {
        site.judged =
            (tt_judgement){.api = &recounted, .name = tt_written(node)->field->name, .place = tt_written(node)->place};
    } else if (node->kind == TT_NODE_VARIABLE && node->variable->flags & TT_VARIABLE_THREAD &&
               !node->variable->function && !tt_is_allowed(solver->flow->program, node->variable->name)) {
        site.judged = (tt_judgement){.api = &initialized, .name = node->variable->name, .place = node->place};
    }
    if (site.judged.api)
        tt_add_site(solver, store, site);
}
