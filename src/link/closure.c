/* Decides which bodies are part of the program: all that a root may call, and all that the model asks for. It follows
 * names and pointers, not paths, so it holds whatever the solver may come to. */
#include "internal.h"

typedef struct {
    const tt_body *body;
    int depth;
} task;

struct tt_closure {
    TT_VEC(task) work;
    tt_search *pointers;    /* For all that linked code may call. */
    size_t targets;         /* How many of its values are linked. */
    tt_map pointed;         /* Their identities. */
    tt_functions offenders; /* Those that make an unsafe call, or lead to one. */
    tt_map callees;         /* A list of them: the depth that it is linked to. */
    tt_map seen;            /* Variables and offenders. */
};

static bool is_first(tt_program *program, const void *thing)
{
    bool *seen = tt_attached(program, &program->index->closure->seen, thing, sizeof *seen);
    bool first = !*seen;
    *seen = true;
    return first;
}

static int64_t linked_depth(const tt_program *program, const tt_function *function)
{
    const int64_t *known = tt_map_find(&program->index->linked, (const void *)&function, sizeof(void *));
    return known ? *known - 1 : -1;
}

bool tt_is_linked(const tt_program *program, const tt_function *function)
{
    return linked_depth(program, function) >= 0;
}

bool tt_is_linked_deeply(const tt_program *program, const tt_function *function)
{
    return linked_depth(program, function) == TT_ANY_DEPTH;
}

static void link_body(tt_program *program, const tt_function *function, int depth)
{
    if (!function->body || linked_depth(program, function) >= depth)
        return;
    *(int64_t *)tt_attached(program, &program->index->linked, function, sizeof(int64_t)) = (int64_t)depth + 1;
    TT_PUSH(program->arena, program->index->closure->work, (task){.body = function->body, .depth = depth});
}

static void link_alone(tt_program *program, const tt_function *function, int depth)
{
    if (!function->body && function->flags & TT_FUNCTION_DEFINED)
        tt_ask(program, (tt_need){.kind = TT_NEED_BODY,
                                  .name = function->identifier,
                                  .key = function->key,
                                  .file = function->unit->file,
                                  .shallow = true});
    link_body(program, function, depth);
}

/* `node` is a call or names a function. */
static void link_callees(tt_program *program, const tt_node *node, int depth)
{
    const tt_function *callee = node->function;
    if (depth >= TT_PROJECT_DEPTH)
        tt_review_definition(program, callee);
    if (tt_function_api(callee) || tt_is_allowed(program, callee->name))
        return;
    if (depth == TT_PROJECT_DEPTH && callee->declared == TT_FROM_PYTHON && !(callee->flags & TT_FUNCTION_DEFINED))
        return;
    if (depth < TT_PROJECT_DEPTH) {
        if (depth > 0 && !(node->flags & TT_NODE_VIRTUAL))
            link_alone(program, callee, depth - 1);
        return;
    }
    tt_functions bodies = tt_callees(program, node);
    int *deepest = tt_attached(program, &program->index->closure->callees, (const void *)bodies.items, sizeof *deepest);
    if (!bodies.count || *deepest >= depth)
        return;
    *deepest = depth;
    TT_EACH (function, bodies)
        link_body(program, *function, depth);
}

/* The solver reads constant tables, and runs the initializer of a thread's variable. */
static void link_initializer(tt_program *program, const tt_variable *variable)
{
    bool is_table = variable->flags & TT_VARIABLE_CONST && variable->origin == TT_FROM_PROJECT &&
                    (tt_may_hold_code(variable->type) || !(variable->flags & TT_VARIABLE_EXTERNAL));
    bool runs = variable->flags & TT_VARIABLE_THREAD;
    if (!(variable->flags & TT_VARIABLE_STATIC) || !(is_table || runs) || !is_first(program, variable))
        return;
    const tt_body *initializer = tt_initializer_of(program, variable);
    if (initializer && runs)
        TT_PUSH(program->arena, program->index->closure->work, (task){.body = initializer, .depth = TT_ANY_DEPTH});
}

static void link_pointers(tt_program *program, const tt_node *call)
{
    tt_search *pointers = program->index->closure->pointers;
    tt_search_add(pointers, call->target);
    TT_EACH (argument, call->operands)
        if (tt_is_callable(*argument))
            tt_search_add(pointers, *argument);
    if (call->function)
        tt_search_add_call(pointers, call);
}

static void add_offender(tt_program *program, tt_function *function)
{
    if (function && is_first(program, function))
        TT_PUSH(program->arena, program->index->closure->offenders, function);
}

static void scan(tt_program *program, task next)
{
    TT_EACH (each, next.body->nodes) {
        const tt_node *node = *each;
        tt_judgement judged = node->function ? tt_judge(node) : (tt_judgement){0};
        if (judged.api && judged.api->verdict == TT_API_UNSAFE && next.depth == TT_ANY_DEPTH)
            add_offender(program, next.body->function);
        if (node->function && (next.depth >= TT_PROJECT_DEPTH || node->kind == TT_NODE_CALL) && !judged.macro)
            link_callees(program, node, next.depth);
        if (node->kind == TT_NODE_CALL && next.depth == TT_ANY_DEPTH)
            link_pointers(program, node);
        else if (node->kind == TT_NODE_VARIABLE && !(node->flags & TT_NODE_KNOWN) && next.depth >= TT_PROJECT_DEPTH)
            link_initializer(program, node->variable);
    }
}

static void link_target(tt_program *program, const tt_node *named)
{
    tt_map_add(program->arena, &program->index->closure->pointed, tt_function_identity(program, named->function));
    link_callees(program, named, TT_ANY_DEPTH);
}

bool tt_is_pointer_target(tt_program *program, const tt_function *function)
{
    return tt_map_get(&program->index->closure->pointed, tt_function_identity(program, function)) != NULL;
}

static void finish(tt_program *program)
{
    struct tt_closure *closure = program->index->closure;
    while (closure->work.count) {
        while (closure->work.count)
            scan(program, closure->work.items[--closure->work.count]);
        tt_values targets = tt_search_run(closure->pointers);
        for (; closure->targets < targets.count; closure->targets++)
            if (targets.items[closure->targets].kind == TT_VALUE_FUNCTION)
                link_target(program, targets.items[closure->targets].node);
    }
}

tt_functions tt_link_function(tt_program *program, const tt_function *function, int depth)
{
    tt_functions found = {0};
    if (program->index->sealed)
        return tt_definitions(program, function);
    if (depth >= TT_PROJECT_DEPTH || !(function->flags & TT_FUNCTION_DEFINED))
        found = tt_definitions(program, function);
    else if (function->body)
        TT_PUSH(program->arena, found, function->body->function);
    else
        link_alone(program, function, depth);
    TT_EACH (each, found)
        link_body(program, *each, depth);
    finish(program);
    return found;
}

/* Whether the function's address goes into one of Python's structs, which makes it a way in from outside. */
static bool is_published(const tt_node *use)
{
    const tt_node *store = tt_node_is(use->parent, TT_NODE_UNARY, TT_OP_ADDRESS) ? use->parent->parent : use->parent;
    const tt_node *written = tt_node_is(store, TT_NODE_ASSIGN, TT_OP_NONE) ? tt_operand(store, 0) : store;
    return use->kind == TT_NODE_FUNCTION && written && written->field && written->field->origin == TT_FROM_PYTHON;
}

static void add_users(tt_program *program, tt_functions *users, tt_map *seen, tt_nodes uses)
{
    TT_EACH (use, uses) {
        tt_function *user = (*use)->body->function;
        if (user)
            link_body(program, user, 0);
        if (user && tt_map_add(program->arena, seen, tt_function_identity(program, user)))
            TT_PUSH(program->arena, *users, user);
    }
}

/* The users of the functions that are for traversal only, and their callers up to a root or a way in. */
static void link_duringgc_users(tt_program *program)
{
    tt_functions users = {0};
    tt_map seen = {0};
    TT_EACH (registration, program->registrations)
        tt_map_add(program->arena, &seen, tt_function_identity(program, registration->function));
    for (size_t i = 0; i < tt_replacement_count; i++)
        if (tt_ends_with(tt_replacements[i].replacement, "_DuringGC"))
            add_users(program, &users, &seen, tt_name_uses(program, tt_replacements[i].replacement));
    for (size_t i = 0; i < users.count; i++) {
        const tt_function *user = users.items[i];
        tt_nodes uses = tt_function_api(user) ? (tt_nodes){0} : tt_function_uses(program, user);
        bool is_way_in = false;
        TT_EACH (use, uses)
            is_way_in |= is_published(*use);
        if (!is_way_in || tt_takes_visitproc(user) || tt_ends_with(user->name, "_DuringGC"))
            add_users(program, &users, &seen, uses);
    }
}

/* A fix that changes a helper must know all its callers, and the text does not show those that paste its name. */
static void ask_for_pasted_uses(tt_program *program)
{
    const tt_functions *offenders = &program->index->closure->offenders;
    for (size_t i = 0; i < offenders->count; i++) {
        const tt_function *function = offenders->items[i];
        if (function->origin == TT_FROM_PROJECT && !(function->flags & TT_FUNCTION_LAMBDA))
            tt_pasted_uses(&(tt_nodes){0}, program, function);
        tt_nodes uses = tt_linked_uses(program, function);
        TT_EACH (use, uses)
            add_offender(program, (*use)->body->function);
    }
}

void tt_link_traversal(tt_program *program)
{
    program->index->closure = TT_NEW(program->arena, struct tt_closure);
    program->index->closure->pointers = tt_search_new(program);
    TT_EACH (registration, program->registrations) {
        link_body(program, registration->function, TT_ANY_DEPTH);
        tt_function_uses(program, registration->function);
    }
    link_duringgc_users(program);
    finish(program);
    ask_for_pasted_uses(program);
}
