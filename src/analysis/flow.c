/* How values move inside one body: which node uses which, and which writes a read of a local can see. */
#include "facts.h"

#include <string.h>

/* A search for the writes to a variable gives up after this many blocks. */
enum { LONGEST_SEARCH = 256 };

typedef struct {
    TT_VEC(const tt_node *) writes; /* In the order of nodes. */
    bool aliased;
} local;

typedef struct {
    const tt_node **parents;
    tt_map locals; /* tt_variable *: local */
    size_t *marks; /* For each block, the last search that entered it. */
    size_t searches;
} body_facts;

struct tt_facts *tt_facts_of(tt_program *program)
{
    if (!program->walk->facts)
        program->walk->facts = TT_NEW(program->arena, struct tt_facts);
    return program->walk->facts;
}

static local *local_of(tt_program *program, body_facts *facts, const tt_node *node)
{
    bool names = tt_node_is(node, TT_NODE_VARIABLE, TT_OP_NONE) || tt_node_is(node, TT_NODE_DECLARE, TT_OP_NONE);
    return names ? tt_attached(program, &facts->locals, node->variable, sizeof(local)) : NULL;
}

/* Whether a callee or a lambda may keep a C++ reference to its operands. */
static bool binds_references(const tt_node *node)
{
    for (size_t i = 0; node->kind == TT_NODE_CALL && node->function && i < node->operands.count; i++)
        if (tt_type_is(tt_parameter_type(node, i), TT_TYPE_REFERENCE) && tt_type_lets_write(tt_parameter_type(node, i)))
            return true;
    return false;
}

static void note_writes(tt_program *program, body_facts *facts, const tt_node *node)
{
    bool steps = tt_node_is(node, TT_NODE_UNARY, TT_OP_INCREMENT) || tt_node_is(node, TT_NODE_UNARY, TT_OP_DECREMENT);
    local *written = node->kind == TT_NODE_DECLARE ? local_of(program, facts, node) : NULL;
    if (node->kind == TT_NODE_ASSIGN || steps)
        written = local_of(program, facts, tt_operand(node, 0));
    if (written)
        TT_PUSH(program->arena, written->writes, node);
    if (!tt_node_is(node, TT_NODE_UNARY, TT_OP_ADDRESS) && !binds_references(node))
        return;
    TT_EACH (operand, node->operands) {
        local *shared = local_of(program, facts, *operand);
        if (shared && !tt_returned_operand(node))
            shared->aliased = true;
    }
}

static body_facts *facts_of(tt_program *program, const tt_body *body)
{
    body_facts *facts = tt_attached(program, &tt_facts_of(program)->bodies, body, sizeof *facts);
    if (facts->parents)
        return facts;
    facts->parents = TT_ARRAY(program->arena, const tt_node *, body->nodes.count);
    facts->marks = TT_ARRAY(program->arena, size_t, body->blocks.count);
    TT_EACH (node, body->nodes) {
        TT_EACH (operand, (*node)->operands)
            if (*operand && !((*node)->flags & TT_NODE_CLEANUP))
                facts->parents[(*operand)->index] = *node;
        if ((*node)->target)
            facts->parents[(*node)->target->index] = *node;
        note_writes(program, facts, *node);
    }
    return facts;
}

const tt_node *tt_parent(tt_program *program, const tt_node *node)
{
    return facts_of(program, node->body)->parents[node->index];
}

/* The last write whose index is below `end`, or NULL. */
static const tt_node *write_before(const local *variable, uint32_t end)
{
    size_t low = 0;
    for (size_t high = variable->writes.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (variable->writes.items[middle]->index < end)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? variable->writes.items[low - 1] : NULL;
}

static const tt_node *last_write_in(const local *variable, const tt_block *block)
{
    const tt_node *write =
        block->nodes.count ? write_before(variable, block->nodes.items[block->nodes.count - 1]->index + 1) : NULL;
    return write && write->block == block ? write : NULL;
}

static void search_writes(tt_seen_writes *seen, tt_program *program, const local *variable, const tt_node *use)
{
    body_facts *facts = facts_of(program, use->body);
    const tt_blocks *predecessors = tt_paths_of(program, use->body)->predecessors;
    const tt_block *work[LONGEST_SEARCH] = {use->block};
    size_t count = 1;
    facts->searches++;
    for (size_t i = 0; i < count && !seen->unknown; i++) {
        seen->initial |= work[i]->index == 0;
        TT_EACH (before, predecessors[work[i]->index]) {
            if (facts->marks[(*before)->index] == facts->searches)
                continue;
            facts->marks[(*before)->index] = facts->searches;
            const tt_node *write = last_write_in(variable, *before);
            if (write)
                seen->only = seen->count++ ? NULL : write;
            else if (count < LONGEST_SEARCH)
                work[count++] = *before;
            else
                seen->unknown = true;
        }
    }
}

tt_seen_writes tt_writes_seen(tt_program *program, const tt_node *use)
{
    const tt_function *owner = use->variable->function;
    if (!owner || !owner->body)
        return (tt_seen_writes){.unknown = true};
    const local *variable = local_of(program, facts_of(program, owner->body), use);
    const local *here = local_of(program, facts_of(program, use->body), use);
    bool parameter = use->variable->flags & TT_VARIABLE_PARAMETER || tt_parameter_index(use->variable) >= 0;
    bool captured = variable != here;
    if (variable->aliased || here->aliased || (captured && here->writes.count))
        return (tt_seen_writes){.unknown = true};
    if (!variable->writes.count)
        return (tt_seen_writes){.initial = true};
    if (variable->writes.count == 1 && !parameter)
        return (tt_seen_writes){variable->writes.items[0], variable->writes.items[0], 1};
    tt_seen_writes seen = {.last = write_before(variable, use->index), .unknown = captured};
    if (!captured && seen.last && seen.last->block == use->block)
        return (tt_seen_writes){seen.last, seen.last, 1};
    search_writes(&seen, program, variable, use);
    return seen;
}

const tt_node *tt_written_value(const tt_node *write)
{
    bool plain = tt_node_is(write, TT_NODE_DECLARE, TT_OP_NONE) || tt_node_is(write, TT_NODE_ASSIGN, TT_OP_ASSIGN);
    return plain ? tt_stored_value(write) : NULL;
}

const tt_node *tt_returned_operand(const tt_node *node)
{
    const tt_api *api =
        tt_node_is(node, TT_NODE_CALL, TT_OP_NONE) && node->function ? tt_function_api(node->function) : NULL;
    if (!api || !(api->traits & TT_TRAIT_RETURNS_ARG))
        return NULL;
    return tt_operand(node, node->function->flags & TT_FUNCTION_CONSTRUCTOR ? 1 : 0);
}

static bool is_zero(const tt_node *node)
{
    return node && node->flags & TT_NODE_KNOWN && !node->value;
}

const tt_node *tt_tested(bool *negated, const tt_node *condition)
{
    *negated = false;
    for (;;) {
        const tt_node *inner = tt_returned_operand(condition);
        bool equals = tt_node_is(condition, TT_NODE_BINARY, TT_OP_EQUAL);
        if (tt_node_is(condition, TT_NODE_UNARY, TT_OP_NOT)) {
            inner = tt_operand(condition, 0);
            *negated = !*negated;
        } else if (equals || tt_node_is(condition, TT_NODE_BINARY, TT_OP_NOT_EQUAL)) {
            size_t side = is_zero(tt_operand(condition, 0));
            inner = is_zero(tt_operand(condition, 1 - side)) ? tt_operand(condition, side) : NULL;
            *negated ^= inner && equals;
        }
        if (!inner)
            return condition;
        condition = inner;
    }
}

bool tt_names_local(const tt_node *node)
{
    return (tt_node_is(node, TT_NODE_VARIABLE, TT_OP_NONE) || tt_node_is(node, TT_NODE_DECLARE, TT_OP_NONE)) &&
           node->variable->function == node->body->function &&
           !(node->variable->flags & (TT_VARIABLE_STATIC | TT_VARIABLE_REFERENCE));
}

bool tt_runs_for(tt_program *program, const tt_node *node, const tt_node *call)
{
    const tt_body *body = node->body;
    tt_values *bindings = TT_ARRAY(program->arena, tt_values, body->parameters.count);
    bool bound = false;
    for (size_t i = 0; i < body->parameters.count; i++) {
        const tt_node *constant = tt_constant_of(NULL, tt_operand(call, i));
        if (constant && tt_parameter_is_fixed(program, body->parameters.items[i])) {
            TT_PUSH(program->arena, bindings[i], (tt_value){TT_VALUE_CONSTANT, constant});
            bound = true;
        }
    }
    return !bound ||
           tt_live_blocks(program, &(tt_reach){.function = body->function, .bindings = bindings})[node->block->index];
}
