/* Finds what is stored in a variable or field through a pointer or reference to it, as by `choose(&callback)`. */
#include "internal.h"

#include <string.h>

enum { LONGEST_CHAIN = 4 };

/* An expression that stands for the storage, or for its address. */
typedef struct alias {
    const tt_node *node;
    bool address;
    const tt_node *call; /* The call that led into the node's function from `from`, or NULL. */
    const struct alias *from;
    int length;
} alias;

typedef struct {
    tt_program *program;
    TT_VEC(const alias *) work;
    tt_map seen;
    tt_writes found;
} search;

static const tt_node *user_of(size_t *position, const tt_node *node)
{
    const tt_nodes *nodes = &node->body->nodes;
    for (size_t i = node->index + 1; i < nodes->count; i++) {
        for (*position = 0; *position < nodes->items[i]->operands.count; ++*position)
            if (nodes->items[i]->operands.items[*position] == node)
                return nodes->items[i];
        if (nodes->items[i]->target == node)
            break;
    }
    return NULL;
}

/* A helper that stores its argument stores that of the call which gave it the address, and no other's. */
static void add_write(search *state, const tt_node *store, const alias *through)
{
    tt_write write = {store, tt_stored_value(store)};
    for (; through && write.value; through = through->from) {
        if (!through->call)
            continue;
        write.store = through->call;
        const tt_variable *variable = write.value->kind == TT_NODE_VARIABLE ? write.value->variable : NULL;
        int position = variable ? tt_parameter_index(variable) : -1;
        if (position >= 0 && variable->function == through->node->body->function)
            write.value = tt_operand(through->call, (size_t)position);
    }
    if (write.value)
        TT_PUSH(state->program->arena, state->found, write);
}

static void bind(search *state, const alias *from, bool address, const tt_variable *variable, const tt_node *call)
{
    tt_arena *arena = state->program->arena;
    const void *key[] = {variable, call};
    void **seen = tt_map_slot(arena, &state->seen, (const void *)key, sizeof key);
    if (*seen || !(address || variable->flags & TT_VARIABLE_REFERENCE) || from->length == LONGEST_CHAIN)
        return;
    *seen = state;
    tt_nodes uses = tt_variable_uses(state->program, variable);
    TT_EACH (use, uses) {
        alias *next = TT_NEW(arena, alias);
        *next = (alias){*use, address, call, from, from->length + 1};
        TT_PUSH(arena, state->work, next);
    }
}

static void bind_argument(search *state, const alias *from, bool address, const tt_node *call, size_t position)
{
    const tt_function *callee = call->function;
    if (!callee || callee->declared != TT_FROM_PROJECT ||
        !(address || (callee->parameters && strchr(callee->parameters, '&'))))
        return;
    tt_functions bodies = tt_callees(state->program, call);
    TT_EACH (function, bodies)
        if (position < (*function)->body->parameters.count)
            bind(state, from, address, (*function)->body->parameters.items[position], call);
}

static void follow(search *state, const alias *at)
{
    size_t position = 0;
    bool address = at->address;
    const tt_node *user = user_of(&position, at->node);
    if (tt_node_is(user, TT_NODE_UNARY, address ? TT_OP_DEREFERENCE : TT_OP_ADDRESS)) {
        address = !address;
        user = user_of(&position, user);
    }
    if (tt_node_is(user, TT_NODE_DECLARE, TT_OP_NONE))
        bind(state, at, address, user->variable, NULL);
    else if (tt_node_is(user, TT_NODE_CALL, TT_OP_NONE))
        bind_argument(state, at, address, user, position);
    else if (!tt_node_is(user, TT_NODE_ASSIGN, TT_OP_ASSIGN))
        return;
    else if (position == 0 && !address && at->from)
        add_write(state, user, at);
    else if (position == 1 && address && tt_node_is(tt_operand(user, 0), TT_NODE_VARIABLE, TT_OP_NONE))
        bind(state, at, true, tt_operand(user, 0)->variable, NULL);
}

tt_writes tt_writes_through(tt_program *program, const tt_node *storage)
{
    search state = {program};
    alias *start = TT_NEW(program->arena, alias);
    start->node = storage;
    follow(&state, start);
    for (size_t i = 0; i < state.work.count; i++)
        follow(&state, state.work.items[i]);
    return state.found;
}
