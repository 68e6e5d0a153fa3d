/* Finds what a pointer to a function, or to a table of them, may be. The search runs backwards from the use through
 * variables, fields, arguments and results. It ignores the order of stores. It tells objects apart where their
 * initializers are in sight, and otherwise takes every store into the field. */
#include "internal.h"

enum { DEEPEST_CALL = 4, DEEPEST_TABLE = 4, ANY_ELEMENT = -1 };

/* A call whose result is being looked for inside the callee. NULL stands for no known caller. */
typedef struct frame {
    const tt_body *body;
    const tt_node *call; /* NULL for the reach that the search started in. */
    const struct frame *caller;
    intptr_t depth;
} frame;

typedef struct {
    const tt_node *node;
    const frame *frame;
    int64_t element;
} item;

typedef struct {
    tt_program *program;
    tt_arena *scratch;
    const tt_reach *reach;
    bool nearby;
    int depth; /* Of searches for the object that a field is read from. */
    TT_VEC(item) work;
    tt_map seen, frames;
    tt_values found;
} search;

static tt_values run(search outer, item start);

static void visit(search *state, const tt_node *node, const frame *within, int64_t element)
{
    if (!node)
        return;
    item next = {node, within && within->body == node->body ? within : NULL, element};
    void **seen = tt_map_slot(state->scratch, &state->seen, &next, sizeof next);
    if (!*seen)
        TT_PUSH(state->scratch, state->work, next);
    *seen = state;
}

static void yield(search *state, tt_value_kind kind, const tt_node *node)
{
    tt_value value = {kind, kind == TT_VALUE_UNKNOWN ? NULL : node};
    uintptr_t key[] = {kind, (uintptr_t)value.node};
    void **seen = tt_map_slot(state->scratch, &state->seen, key, sizeof key);
    if (!*seen)
        TT_PUSH(state->program->arena, state->found, value);
    *seen = state;
}

/* True when the frame knows the argument. */
static bool follow_argument(search *state, item at, int position)
{
    if (!at.frame || at.frame->body->function != at.node->variable->function)
        return false;
    if (at.frame->call) {
        visit(state, tt_operand(at.frame->call, (size_t)position), at.frame->caller, at.element);
        return true;
    }
    const tt_values *bound = &state->reach->bindings[position];
    TT_EACH (value, *bound)
        if (value->kind != TT_VALUE_CONSTANT)
            yield(state, value->kind, value->node);
    return bound->count > 0;
}

static void follow_linked(search *state, const tt_node *node)
{
    while (tt_node_is(node->parent, TT_NODE_INDEX, TT_OP_NONE) && tt_operand(node->parent, 0) == node)
        node = node->parent;
    tt_values values = tt_resolve(state->program, node);
    TT_EACH (value, values)
        yield(state, value->kind, value->node);
}

static void follow_variable(search *state, item at)
{
    const tt_variable *variable = at.node->variable;
    if (variable->origin != TT_FROM_PROJECT && variable->flags & TT_VARIABLE_STATIC) {
        yield(state, TT_VALUE_UNKNOWN, NULL);
        return;
    }
    /* A lambda's captures are initialized in the function around it. */
    const tt_function *user = at.node->body->function;
    if (user && user->parent && !user->parent->body && !(variable->flags & TT_VARIABLE_PARAMETER))
        tt_definitions(state->program, user->parent);
    tt_nodes stores = tt_variable_stores(state->program, variable);
    TT_EACH (store, stores)
        if (state->nearby || (variable->flags & (TT_VARIABLE_STATIC | TT_VARIABLE_CONST)) != TT_VARIABLE_STATIC)
            visit(state, tt_stored_value(*store), at.frame, at.element);
    int position = tt_parameter_index(variable);
    if (position >= 0 && follow_argument(state, at, position))
        return;
    if (!(variable->flags & TT_VARIABLE_PARAMETER)) {
        if (!state->nearby && !(variable->flags & TT_VARIABLE_CONST) &&
            (variable->flags & TT_VARIABLE_STATIC || !stores.count))
            follow_linked(state, at.node);
        else if (!stores.count)
            yield(state, TT_VALUE_UNKNOWN, NULL);
        return;
    }
    if (state->nearby || !variable->function || variable->function->origin != TT_FROM_PROJECT) {
        yield(state, TT_VALUE_UNKNOWN, NULL);
        return;
    }
    tt_nodes uses = tt_function_uses(state->program, variable->function);
    TT_EACH (use, uses)
        if ((*use)->kind == TT_NODE_CALL && position >= 0)
            visit(state, tt_operand(*use, (size_t)position), NULL, at.element);
}

static bool is_constant_table(const tt_node *aggregate)
{
    const tt_nodes *nodes = &aggregate->body->nodes;
    const tt_node *last = nodes->items[nodes->count - 1];
    return !aggregate->body->function && last->variable && last->variable->flags & TT_VARIABLE_CONST;
}

/* NOLINTBEGIN(misc-no-recursion): bounded by DEEPEST_TABLE */

static void follow_field(search *state, item at)
{
    const tt_field *field = at.node->field;
    if (field->origin == TT_FROM_PYTHON) {
        yield(state, TT_VALUE_SLOT, at.node);
        return;
    }
    search inner = {.program = state->program, .reach = state->reach, .nearby = true, .depth = state->depth + 1};
    tt_values objects = {0};
    if (inner.depth <= DEEPEST_TABLE)
        objects = run(inner, (item){tt_operand(at.node, 0), at.frame, ANY_ELEMENT});
    bool known = objects.count > 0;
    bool constant = true;
    TT_EACH (object, objects) {
        known &= object->kind == TT_VALUE_OBJECT;
        if (object->kind == TT_VALUE_OBJECT) {
            visit(state, tt_aggregate_field(object->node, field->name), at.frame, at.element);
            constant &= is_constant_table(object->node);
        }
    }
    if (known && constant)
        return;
    if (state->nearby) {
        yield(state, TT_VALUE_UNKNOWN, NULL);
        return;
    }
    const tt_node *holder = tt_storage(tt_operand(at.node, 0));
    if (!known || !holder->variable || !(holder->variable->flags & TT_VARIABLE_PARAMETER))
        follow_linked(state, at.node);
}

static const frame *enter(search *state, item at, const tt_body *body)
{
    frame wanted = {body, at.node, at.frame, at.frame ? at.frame->depth + 1 : 1};
    if (wanted.depth > DEEPEST_CALL)
        return NULL;
    frame **known = (frame **)tt_map_slot(state->scratch, &state->frames, &wanted, sizeof wanted);
    if (!*known) {
        *known = TT_NEW(state->scratch, frame);
        **known = wanted;
    }
    return *known;
}

static void follow_result(search *state, item at)
{
    const tt_function *callee = at.node->function;
    const tt_api *api = callee ? tt_function_api(callee) : NULL;
    if (callee && tt_list_has(TT_LIST_SLOT_GETTERS, callee->name)) {
        yield(state, TT_VALUE_SLOT, at.node);
    } else if (callee && tt_list_has(TT_LIST_WRAPPER_CONSTRUCTORS, callee->name)) {
        visit(state, tt_operand(at.node, 1), at.frame, at.element);
    } else if (callee && !state->nearby && callee->origin == TT_FROM_LIBRARY && callee->flags & TT_FUNCTION_METHOD) {
        follow_linked(state, at.node);
    } else if (api && api->traits & TT_TRAIT_RETURNS_ARG) {
        visit(state, tt_operand(at.node, callee->flags & TT_FUNCTION_CONSTRUCTOR ? 1 : 0), at.frame, at.element);
    } else {
        bool opens = callee && !api && !(callee->flags & TT_FUNCTION_CONSTRUCTOR);
        tt_functions bodies = opens ? tt_callees(state->program, at.node) : (tt_functions){0};
        if (!bodies.count)
            yield(state, TT_VALUE_UNKNOWN, NULL);
        TT_EACH (function, bodies)
            TT_EACH (node, (*function)->body->nodes)
                if ((*node)->kind == TT_NODE_RETURN)
                    visit(state, tt_operand(*node, 0), enter(state, at, (*function)->body), at.element);
    }
}

static void follow_aggregate(search *state, item at)
{
    if (at.node->type->record) {
        yield(state, TT_VALUE_OBJECT, at.node);
        return;
    }
    TT_EACH (entry, at.node->operands)
        if (*entry && (at.element == ANY_ELEMENT || at.element == (*entry)->value))
            visit(state, tt_operand(*entry, 0), at.frame, ANY_ELEMENT);
}

static void follow_operator(search *state, item at)
{
    const tt_node *left = tt_operand(at.node, 0);
    const tt_node *right = tt_operand(at.node, 1);
    if (at.node->kind == TT_NODE_INDEX) {
        /* Only an array's own name counts from its first element. */
        bool exact = right && right->flags & TT_NODE_KNOWN && left && !(tt_type_is(left->type, TT_TYPE_POINTER));
        visit(state, left, at.frame, exact ? right->value : ANY_ELEMENT);
    } else if (at.node->kind == TT_NODE_CHOICE) {
        const tt_node *condition =
            at.frame && !at.frame->call ? tt_constant_of(state->reach, left) : tt_constant_of(NULL, left);
        visit(state, !condition || condition->value ? right : NULL, at.frame, at.element);
        visit(state, !condition || !condition->value ? tt_operand(at.node, 2) : NULL, at.frame, at.element);
    } else if (at.node->kind == TT_NODE_ASSIGN || at.node->op == TT_OP_COMMA) {
        visit(state, right, at.frame, at.element);
    } else {
        visit(state, left, at.frame, at.element);
    }
}

static void follow(search *state, item at)
{
    if (at.node->flags & TT_NODE_KNOWN)
        return;
    switch (at.node->kind) {
    case TT_NODE_FUNCTION:
        yield(state, TT_VALUE_FUNCTION, at.node);
        break;
    case TT_NODE_VARIABLE:
        follow_variable(state, at);
        break;
    case TT_NODE_FIELD:
        follow_field(state, at);
        break;
    case TT_NODE_CALL:
        follow_result(state, at);
        break;
    case TT_NODE_AGGREGATE:
        follow_aggregate(state, at);
        break;
    case TT_NODE_INDEX:
    case TT_NODE_UNARY:
    case TT_NODE_BINARY:
    case TT_NODE_CHOICE:
    case TT_NODE_ASSIGN:
        follow_operator(state, at);
        break;
    default:
        yield(state, TT_VALUE_UNKNOWN, NULL);
    }
}

static tt_values run(search outer, item start)
{
    outer.scratch = tt_arena_new();
    visit(&outer, start.node, start.frame, start.element);
    for (size_t i = 0; i < outer.work.count; i++)
        follow(&outer, outer.work.items[i]);
    tt_arena_free(outer.scratch);
    return outer.found;
}

/* NOLINTEND(misc-no-recursion) */

static tt_values resolve(tt_program *program, const tt_reach *reach, const tt_node *node, bool nearby)
{
    frame *top = TT_NEW(program->arena, frame);
    top->body = reach ? reach->function->body : NULL;
    return run((search){.program = program, .reach = reach, .nearby = nearby}, (item){node, top, ANY_ELEMENT});
}

tt_values tt_resolve_in(tt_program *program, const tt_reach *reach, const tt_node *node)
{
    return resolve(program, reach, node, false);
}

tt_values tt_resolve_nearby_in(tt_program *program, const tt_reach *reach, const tt_node *node)
{
    return resolve(program, reach, node, true);
}
