/* Finds what is stored into a variable or a field. The search runs forwards from each use, through every pointer and
 * reference that is made of it, and says so when it meets a use that it does not understand. */
#include "internal.h"

/* A call that the search has entered. */
typedef struct frame {
    const tt_node *call;
    const tt_function *callee;
    const struct frame *caller;
} frame;

typedef struct {
    const tt_node *node;
    const tt_access *path;
    const frame *frame;
    intptr_t in_place; /* The node is the memory itself. Else it is a pointer or an iterator that leads there. */
} alias;

typedef struct {
    tt_program *program;
    tt_arena *scratch;
    TT_VEC(alias) work;
    tt_map seen, bound;
    tt_writes *found;
} search;

static void add_alias(search *state, alias next)
{
    void **seen = tt_map_slot(state->scratch, &state->seen, &next, sizeof next);
    if (!*seen && next.node)
        TT_PUSH(state->scratch, state->work, next);
    *seen = state;
}

static void pass_to(search *state, alias at, const tt_node *node, bool in_place)
{
    add_alias(state, (alias){.node = node, .path = at.path, .frame = at.frame, .in_place = in_place});
}

static void escape(search *state, alias at)
{
    state->found->escape = state->found->escape ? state->found->escape : at.node;
}

/* A struct's field can still be written only under its name, but a bare pointer can be written by anyone. */
static void lose(search *state, alias at)
{
    if (at.path->field)
        state->found->lost = true;
    else
        escape(state, at);
}

/* A helper that stores its argument stores that of the call which gave it the address, and no other's. */
static void add_write(search *state, alias at, const tt_node *store, const tt_node *value)
{
    for (const frame *within = at.frame; within && value; within = within->caller) {
        store = within->call;
        const tt_variable *variable = value->kind == TT_NODE_VARIABLE ? value->variable : NULL;
        if (variable && variable->function == within->callee && tt_parameter_index(variable) >= 0 &&
            !tt_variable_stores(state->program, variable).count)
            value = tt_operand(within->call, (size_t)tt_parameter_index(variable));
    }
    if (value)
        TT_PUSH(state->program->arena, state->found->writes,
                (tt_write){.store = store, .value = value, .path = at.path});
}

/* Whether the node's value still gives access to the memory, and is not merely a copy of what lay there. */
static bool gives_access(alias at)
{
    const tt_type *type = at.node->type;
    if (!at.in_place || !(at.node->flags & TT_NODE_LOADED))
        return true;
    return at.path->indirect && tt_type_is(type, TT_TYPE_POINTER) && !tt_type_is(type->target, TT_TYPE_FUNCTION);
}

/* Whether what receives the alias, with this type, may write through it. */
static bool may_write(alias at, const tt_type *type)
{
    if (tt_type_is(type, TT_TYPE_POINTER) || tt_type_is(type, TT_TYPE_REFERENCE))
        return !tt_type_is(type->target, TT_TYPE_FUNCTION) &&
               (tt_type_lets_write(type) || (at.path->indirect && tt_type_is(type->target, TT_TYPE_POINTER)));
    return !type || tt_type_is(type, TT_TYPE_ARRAY) || !at.in_place;
}

/* The alias goes into a variable or a field, whose uses these are. */
static void bind(search *state, alias at, const void *holder, const tt_type *type, tt_nodes uses)
{
    const void *key[] = {holder, at.path, at.frame};
    void **seen = tt_map_slot(state->scratch, &state->bound, (const void *)key, sizeof key);
    if (!*seen)
        TT_EACH (use, uses)
            pass_to(state, at, *use, at.in_place && tt_type_is(type, TT_TYPE_REFERENCE));
    *seen = state;
}

static void bind_variable(search *state, alias at, const tt_variable *variable)
{
    if (!may_write(at, variable->type))
        return;
    if (variable->flags & TT_VARIABLE_STATIC)
        at.frame = NULL;
    /* A structured binding has no name, and only a struct's parts are named through it. */
    if (variable->origin != TT_FROM_PROJECT || !*variable->name)
        lose(state, at);
    if (variable->origin == TT_FROM_PROJECT)
        bind(state, at, variable, variable->type, tt_variable_uses(state->program, variable));
}

static void bind_field(search *state, alias at, const tt_field *field)
{
    at.frame = NULL;
    if (field && !may_write(at, field->type))
        return;
    if (field && field->origin == TT_FROM_PROJECT)
        bind(state, at, field, field->type, tt_field_uses(state->program, field));
    else
        lose(state, at);
}

static void bind_destination(search *state, alias at, const tt_node *destination)
{
    const tt_node *storage = tt_storage(destination);
    bool direct = storage == destination || (storage && tt_type_is(storage->type, TT_TYPE_ARRAY));
    if (direct && tt_node_is(storage, TT_NODE_VARIABLE, TT_OP_NONE))
        bind_variable(state, at, storage->variable);
    else if (direct && tt_node_is(storage, TT_NODE_FIELD, TT_OP_NONE))
        bind_field(state, at, storage->field);
    else if (may_write(at, destination->type))
        lose(state, at);
}

/* Only the nearest call is remembered, and none past a recursion, so that there are no more frames than calls. */
static const frame *enter(search *state, alias at, const tt_node *call, const tt_function *callee)
{
    const frame wanted = {.call = call, .callee = callee, .caller = at.frame && !at.frame->caller ? at.frame : NULL};
    frame *entered = tt_map_object(state->scratch, &state->bound, &wanted, sizeof wanted, sizeof wanted);
    *entered = wanted;
    return entered;
}

static void follow_return(search *state, alias at)
{
    const tt_function *function = at.node->body->function;
    if (!may_write(at, function->type->target))
        return;
    bool in_place = at.in_place && tt_type_is(function->type->target, TT_TYPE_REFERENCE);
    const frame *within = at.frame && at.frame->callee == function ? at.frame : NULL;
    at.frame = within ? within->caller : NULL;
    if (within) {
        pass_to(state, at, within->call, in_place);
        return;
    }
    tt_nodes uses = tt_function_uses(state->program, function);
    if (function->overrides.count || (!uses.count && function->flags & TT_FUNCTION_EXTERNAL))
        lose(state, at);
    TT_EACH (use, uses) {
        if ((*use)->kind == TT_NODE_CALL)
            pass_to(state, at, *use, in_place);
        else
            lose(state, at);
    }
}

/* A method of a container may store any of its arguments, and may give access to what it holds. */
static void follow_container_call(search *state, alias at, const tt_node *call)
{
    bool changes =
        !(call->function->flags & TT_FUNCTION_CONST) && !tt_list_has(TT_LIST_WRAPPER_CALLS, call->function->name);
    for (size_t i = 1; changes && i < call->operands.count; i++)
        if (tt_operand(call, i) && tt_may_hold_code(tt_operand(call, i)->type))
            add_write(state, at, call, tt_operand(call, i));
    if (tt_may_hold_code(call->type) && !tt_list_has(TT_LIST_WRAPPER_CALLS, call->function->name))
        pass_to(state, at, call, call->flags & TT_NODE_LVALUE);
}

/* True when the tables tell all that the callee does with the argument. */
static bool follow_effects(search *state, alias at, const tt_node *call, int position)
{
    bool known = false;
    for (const tt_effect *effect = tt_function_effects(call->function); effect->kind; effect++) {
        bool is_subject = effect->argument == position;
        if (effect->kind == TT_EFFECT_COPY_MEMORY && is_subject) {
            alias through = at;
            through.path = tt_access_indirect(state->program, at.path);
            add_write(state, through, call, tt_operand(call, (size_t)position + 1));
        } else if ((effect->kind == TT_EFFECT_ALIAS || effect->kind == TT_EFFECT_RESIZE) && is_subject) {
            pass_to(state, at, call, at.in_place && call->flags & TT_NODE_LVALUE);
        }
        known |= effect->kind == TT_EFFECT_COPY_MEMORY || effect->kind == TT_EFFECT_ZERO_MEMORY ||
                 effect->kind == TT_EFFECT_ALIAS || effect->kind == TT_EFFECT_RESIZE || effect->kind == TT_EFFECT_FREE;
    }
    return known;
}

/* Code that takes a struct as `void *` does not know its fields, unless it is there to publish the struct. */
static void follow_unread_call(search *state, alias at, const tt_node *call, const tt_type *parameter)
{
    bool exports = call->function && tt_list_has(TT_LIST_EXPORTERS, call->function->name);
    bool opaque = !call->function || tt_points_to_void(parameter) || tt_is_python_object(tt_record_of(parameter)) ||
                  call->function->flags & TT_FUNCTION_TEMPLATE;
    if (opaque && !exports)
        lose(state, at);
    else
        escape(state, at);
}

static void follow_argument(search *state, alias at, const tt_node *call, size_t position)
{
    const tt_function *callee = call->function;
    const tt_type *parameter = tt_parameter_type(call, position);
    if (!position && tt_is_container_call(call)) {
        follow_container_call(state, at, call);
        return;
    }
    bool is_this = callee && !position && callee->flags & TT_FUNCTION_METHOD;
    if ((callee && follow_effects(state, at, call, (int)position)) || !may_write(at, parameter) ||
        (is_this && callee->flags & (TT_FUNCTION_CONST | TT_FUNCTION_DESTRUCTOR)))
        return;
    /* A wrapper or a container takes a copy, even by a reference that would let it write. */
    if (callee && at.in_place && !tt_type_is(at.node->type, TT_TYPE_ARRAY) && tt_is_container(callee->record) &&
        !tt_list_matches(TT_LIST_ALIASING_METHODS, callee->name))
        return;
    bool readable = callee && callee->declared == TT_FROM_PROJECT;
    tt_functions bodies = readable ? tt_callees(state->program, call) : (tt_functions){0};
    if (!bodies.count)
        follow_unread_call(state, at, call, parameter);
    TT_EACH (function, bodies) {
        alias inside = at;
        inside.frame = enter(state, at, call, *function);
        inside.in_place &= !is_this;
        if (position < (*function)->body->parameters.count)
            bind_variable(state, inside, (*function)->body->parameters.items[position]);
        else
            lose(state, at);
    }
}

static void follow_operator(search *state, alias at, const tt_node *user, size_t position)
{
    bool adds = user->op == TT_OP_ADD || user->op == TT_OP_SUBTRACT || user->op == TT_OP_AND || user->op == TT_OP_OR;
    bool steps = user->op == TT_OP_INCREMENT || user->op == TT_OP_DECREMENT;
    bool is_difference = user->op == TT_OP_SUBTRACT && position == 1;
    if (user->op == TT_OP_DEREFERENCE || (user->kind == TT_NODE_INDEX && !position)) {
        if (!tt_type_is(user->type, TT_TYPE_FUNCTION))
            pass_to(state, at, user, true);
    } else if (user->op == TT_OP_ADDRESS) {
        pass_to(state, at, user, false);
    } else if (steps || (adds && !is_difference)) {
        /* Arithmetic on the bytes of a struct may lead to any of its fields. */
        if (at.path->field && !tt_record_of(user->type))
            escape(state, at);
        else if (!tt_type_is(user->type, TT_TYPE_POINTER) || !tt_type_is(user->type->target, TT_TYPE_FUNCTION))
            pass_to(state, at, user, false);
    } else if (user->op == TT_OP_OTHER && !position && at.path->field && user->parent &&
               tt_written(user->parent) == user) {
        escape(state, at); /* A store through a pointer to a member. */
    } else if (position && (user->kind == TT_NODE_CHOICE || user->op == TT_OP_COMMA)) {
        pass_to(state, at, user, at.in_place && !(at.node->flags & TT_NODE_LOADED));
    }
}

static void follow_assignment(search *state, alias at, const tt_node *store, size_t position)
{
    if (position) {
        bind_destination(state, at, tt_operand(store, 0));
        pass_to(state, at, store, false);
    } else if (at.in_place && (store->op == TT_OP_ASSIGN || !tt_type_is(store->type, TT_TYPE_POINTER))) {
        add_write(state, at, store, tt_operand(store, 1));
    }
}

static size_t position_of(const tt_node *node)
{
    size_t position = 0;
    while (position < node->parent->operands.count && node->parent->operands.items[position] != node)
        position++;
    return position;
}

static void follow(search *state, alias at)
{
    const tt_node *user = at.node->parent;
    if (!user || user->target == at.node || !gives_access(at) || tt_type_is(tt_converted_type(at.node), TT_TYPE_BOOL))
        return;
    size_t position = position_of(at.node);
    at.in_place &= !(at.node->flags & TT_NODE_LOADED);
    switch (user->kind) {
    case TT_NODE_FIELD:
        at.path = tt_access_into(state->program, at.path, user->field);
        pass_to(state, at, at.path ? user : NULL, true);
        break;
    case TT_NODE_ASSIGN:
        follow_assignment(state, at, user, position);
        break;
    case TT_NODE_DECLARE:
        bind_variable(state, at, user->variable);
        break;
    case TT_NODE_ENTRY:
        if (may_write(at, tt_converted_type(at.node)) || (user->field && may_write(at, user->field->type)))
            bind_field(state, at, user->field);
        break;
    case TT_NODE_CALL:
        follow_argument(state, at, user, position);
        break;
    case TT_NODE_RETURN:
        follow_return(state, at);
        break;
    case TT_NODE_NEW:
        if (!position)
            add_write(state, at, user, tt_operand(user, 1));
        break;
    case TT_NODE_FUNCTION: /* A lambda's body names the captured variable itself. */
        break;
    case TT_NODE_OTHER:
    case TT_NODE_THROW:
        lose(state, at);
        break;
    default:
        follow_operator(state, at, user, position);
    }
}

void tt_find_writes(tt_writes *found, tt_program *program, tt_nodes uses, const tt_access *path)
{
    search state = {.program = program, .scratch = tt_arena_new(), .found = found};
    TT_EACH (use, uses)
        add_alias(&state, (alias){.node = *use, .path = path, .in_place = ((*use)->flags & TT_NODE_LVALUE) != 0});
    for (size_t i = 0; i < state.work.count; i++)
        follow(&state, state.work.items[i]);
    tt_arena_free(state.scratch);
}
