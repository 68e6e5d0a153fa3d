/* traverse-ignored-result: supposes that a visit gives 1, and then -1, and looks for a path that returns something
 * else. A result that is stored elsewhere, or handed to a function, may still be returned later. */
#include "internal.h"
#include "traverse_tidy/contract_fixes.h"

enum { PATIENCE = 512 };

typedef struct {
    int64_t result;
    bool lost;
} inquiry;

static const tt_fact *carried(const tt_path *path, const tt_node *node)
{
    const tt_fact *fact = tt_path_fact(path, node);
    return fact && fact->kind != TT_FACT_CONSTANT ? fact : NULL;
}

static bool is_held(const tt_path *path)
{
    for (uint32_t i = 0; i < path->count; i++)
        if (path->facts[i].kind != TT_FACT_CONSTANT)
            return true;
    return false;
}

static bool escapes(const tt_path *path, const tt_node *node)
{
    bool takes = node->kind == TT_NODE_ENTRY || node->kind == TT_NODE_THROW || node->kind == TT_NODE_FUNCTION ||
                 node->kind == TT_NODE_OTHER || (node->kind == TT_NODE_UNARY && node->op != TT_OP_NOT) ||
                 (node->kind == TT_NODE_ASSIGN && !tt_names_local(tt_operand(node, 0))) ||
                 (node->kind == TT_NODE_DECLARE && !tt_names_local(node));
    if (node->kind == TT_NODE_CALL)
        takes = !node->function || !tt_function_api(node->function);
    for (size_t i = 0; takes && i < node->operands.count; i++)
        if (carried(path, tt_operand(node, i)))
            return true;
    return false;
}

static bool returns_result(const tt_path *path, const tt_node *value, int64_t result)
{
    const tt_fact *fact = tt_path_fact(path, value);
    if (carried(path, value))
        return fact->value != 0;
    return fact ? fact->value == result : value && value->flags & TT_NODE_KNOWN && value->value == result;
}

/* Only the function's caller knows what a truth value means. */
static bool reports_otherwise(const tt_path *path, const tt_node *value)
{
    return path->decided && value && tt_type_is(value->type, TT_TYPE_BOOL);
}

static bool before(const tt_supposition *supposition, tt_path *path, const tt_node *node)
{
    inquiry *state = supposition->context;
    if (state->lost || (node && escapes(path, node)))
        return false;
    if (tt_node_is(node, TT_NODE_RETURN, TT_OP_NONE)) {
        const tt_node *value = tt_operand(node, 0);
        state->lost = !returns_result(path, value, state->result) && !reports_otherwise(path, value);
        return false;
    }
    state->lost = !node || (!path->decided && !is_held(path));
    return !state->lost;
}

static bool loses(tt_program *program, const tt_reach *reach, const tt_node *call, int64_t result)
{
    inquiry state = {result};
    tt_suppose(&(tt_supposition){program, reach, call, PATIENCE, &state, before},
               &(tt_fact){call, result, TT_FACT_SUPPOSED});
    return state.lost;
}

static void report(tt_check *check, const tt_reach *reach, const tt_node *call)
{
    const tt_node *pointer = tt_storage(call->target);
    const char *name = call->function ? call->function->name : "(function pointer)";
    if (pointer && (pointer->variable || pointer->field))
        name = pointer->field ? pointer->field->name : pointer->variable->name;
    const char *message =
        tt_format(check->arena, "a non-zero result of '%s' is not returned during GC traversal of '{root}'", name);
    tt_fault *fault = tt_complain(check, &(tt_complaint){.rule = TT_RULE_IGNORED_RESULT,
                                                         .place = call->place,
                                                         .callee = name,
                                                         .message = message,
                                                         .reach = reach,
                                                         .node = call});
    if (fault && !fault->finding.fix && fault->node == call && fault->reach == reach)
        tt_fix_ignored_result(check, fault);
}

void tt_check_ignored_result(tt_check *check)
{
    tt_program *program = check->program;
    if (!check->settings->enabled[TT_RULE_IGNORED_RESULT])
        return;
    TT_EACH (reach, program->reaches) {
        const tt_visits *visits = tt_visits_of(program, *reach);
        if (!check->project || tt_is_hidden(check, (*reach)->function))
            continue;
        TT_EACH (call, visits->calls)
            if (tt_type_is((*call)->type, TT_TYPE_INTEGER) &&
                (loses(program, *reach, *call, 1) || loses(program, *reach, *call, -1)))
                report(check, *reach, *call);
    }
}
