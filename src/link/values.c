/* Finds what a pointer to a function may be. The search runs backwards from the use through expressions, results and
 * storage, and ignores the order of stores. It tells objects apart where it finds their initializers or variables,
 * and otherwise takes every store into the field. */
#include "search.h"

/* Past this many calls in one search, a callee's parameters stand for the arguments of all its callers. */
enum { FRAME_BUDGET = 4096 };

static bool is_new(tt_search *search, const void *key, size_t size)
{
    void **seen = tt_map_slot(search->scratch, &search->seen, key, size);
    bool fresh = !*seen;
    *seen = search;
    return fresh;
}

void tt_search_visit(tt_search *search, tt_lead next)
{
    bool is_memory = next.field || (next.variable && next.variable->flags & TT_VARIABLE_STATIC);
    if (is_memory) {
        next.field = tt_first_field(search->program, next.field);
        next.variable = tt_first_variable(search->program, next.variable);
        next.frame = NULL;
        next.linked = false;
    }
    if (!is_new(search, &next, sizeof next))
        return;
    if (is_memory || (next.variable && next.variable->flags & TT_VARIABLE_PARAMETER && !next.frame))
        TT_PUSH(search->scratch, search->shared, next);
    else
        TT_PUSH(search->scratch, search->work, next);
}

void tt_search_node(tt_search *search, tt_lead at, const tt_node *node)
{
    if (node)
        tt_search_visit(search, (tt_lead){.node = node,
                                          .path = at.path,
                                          .frame = at.frame && at.frame->body == node->body ? at.frame : NULL,
                                          .element = at.element,
                                          .linked = at.linked});
}

/* The roots are told apart by where they are named. Afterwards only the function matters. */
static const void *identity_of(const tt_search *search, tt_value value)
{
    bool plain = value.kind == TT_VALUE_FUNCTION && !(value.node->flags & TT_NODE_VIRTUAL);
    return plain && search->program->index->sealed ? (const void *)value.node->function : value.node;
}

void tt_search_yield(tt_search *search, tt_value_kind kind, const tt_node *node)
{
    tt_value value = {.kind = kind, .node = node};
    const uintptr_t key[] = {kind, (uintptr_t)identity_of(search, value)};
    if (is_new(search, key, sizeof key))
        TT_PUSH(search->program->arena, search->found, value);
}

static void visit_field(tt_search *search, const tt_field *field, const tt_access *path)
{
    if (search->nearby)
        tt_search_yield(search, TT_VALUE_UNKNOWN, NULL);
    else
        tt_search_visit(search, (tt_lead){.field = field, .path = path, .element = TT_ANY_ELEMENT});
}

void tt_search_give_up(tt_search *search, tt_lead at)
{
    const tt_access *path = at.path;
    while (path->field && path->rest->field)
        path = path->rest;
    if (path->field)
        visit_field(search, path->field, path->rest);
    else
        tt_search_yield(search, TT_VALUE_UNKNOWN, NULL);
}

static tt_lead through_pointer(tt_search *search, tt_lead at)
{
    at.path = tt_access_indirect(search->program, at.path);
    at.element = TT_ANY_ELEMENT;
    return at;
}

static bool has_step(const tt_access *path, const tt_field *field)
{
    while (path->field && !tt_equal(path->field->key, field->key))
        path = path->rest;
    return path->field != NULL;
}

/* A path goes on to the object only until it has passed one pointer. So it is short, also in a linked list. */
static void follow_member(tt_search *search, tt_lead at)
{
    const tt_field *field = at.node->field;
    const tt_node *object = tt_operand(at.node, 0);
    bool arrow = at.node->flags & TT_NODE_ARROW;
    if (field->origin == TT_FROM_PYTHON) {
        if (at.path->field)
            tt_search_give_up(search, at);
        else
            tt_search_yield(search, TT_VALUE_SLOT, at.node);
    } else if (tt_is_container(field->record)) {
        tt_search_node(search, through_pointer(search, at), object);
    } else if (!object || has_step(at.path, field) || tt_type_is(field->type, TT_TYPE_REFERENCE) ||
               (!search->nearby && (at.path->indirect || (arrow && tt_is_python_object(field->record))))) {
        visit_field(search, field, at.path);
    } else {
        at.path = tt_access_new(search->program, field, at.path, arrow);
        at.element = TT_ANY_ELEMENT;
        tt_search_node(search, at, object);
    }
}

static const tt_call_frame *enter(tt_search *search, tt_lead at, const tt_body *body)
{
    for (const tt_call_frame *outer = at.frame; outer; outer = outer->caller)
        if (outer->body == body)
            return NULL;
    const tt_call_frame wanted = {.body = body, .call = at.node, .caller = at.frame};
    tt_call_frame *frame = tt_map_object(search->scratch, &search->frames, &wanted, sizeof wanted, sizeof wanted);
    if (!frame->body && search->frame_count++ >= FRAME_BUDGET)
        return NULL;
    *frame = wanted;
    return frame;
}

/* True when the tables or the nature of a container tell what the call gives. */
static bool follow_known_result(tt_search *search, tt_lead at)
{
    const tt_node *call = at.node;
    const tt_effect *effects = tt_function_effects(call->function);
    const tt_effect *same = tt_effect_among(effects, TT_EFFECT_ALIAS);
    const tt_effect *allocation = tt_effect_among(effects, TT_EFFECT_ALLOCATE);
    same = same ? same : tt_effect_among(effects, TT_EFFECT_RESIZE);
    if (tt_list_has(TT_LIST_SLOT_GETTERS, call->function->name) && !at.path->field) {
        tt_search_yield(search, TT_VALUE_SLOT, call);
    } else if (same && same->argument >= 0) {
        tt_search_node(search, at, tt_operand(call, (size_t)same->argument));
    } else if (allocation && allocation->flags & TT_EFFECT_RAW && !at.path->field) {
        return true; /* New memory holds only what is stored there. */
    } else if (call->function->flags & TT_FUNCTION_CONSTRUCTOR && tt_is_container(call->function->record)) {
        TT_EACH (argument, call->operands)
            if (*argument && tt_may_hold_code((*argument)->type))
                tt_search_node(search, at, *argument);
        if (at.path->field)
            tt_search_give_up(search, at);
    } else if (tt_is_container_call(call) && !tt_list_has(TT_LIST_WRAPPER_CALLS, call->function->name)) {
        at = through_pointer(search, at);
        /* A container makes its elements from any arguments. */
        if (at.path->field)
            tt_search_give_up(search, at);
        else
            tt_search_node(search, at, tt_operand(call, 0));
    } else {
        return false;
    }
    return true;
}

/* Whether a function with no body gives a struct that other code has filled. Most give back the project's own. */
static bool gives_foreign_table(tt_lead at)
{
    const tt_function *callee = at.node->function;
    const tt_record *record = tt_record_of(at.node->type);
    if (record && !tt_is_python_object(record))
        return !(callee->flags & (TT_FUNCTION_DEFINED | TT_FUNCTION_CONSTRUCTOR));
    return !at.linked && tt_list_has(TT_LIST_IMPORTERS, callee->name);
}

static void follow_result(tt_search *search, tt_lead at)
{
    const tt_function *callee = at.node->function;
    if (callee && follow_known_result(search, at))
        return;
    bool opens = callee && !tt_function_api(callee) && !(callee->flags & TT_FUNCTION_CONSTRUCTOR) &&
                 !(at.path->field && callee->declared != TT_FROM_PROJECT);
    tt_functions bodies = opens ? tt_callees(search->program, at.node) : (tt_functions){0};
    if (!bodies.count)
        tt_search_give_up(search, at);
    if (!bodies.count && callee && gives_foreign_table(at))
        tt_search_yield(search, TT_VALUE_UNKNOWN, NULL);
    TT_EACH (function, bodies) {
        tt_lead inside = at;
        inside.frame = enter(search, at, (*function)->body);
        TT_EACH (node, (*function)->body->nodes)
            if ((*node)->kind == TT_NODE_RETURN)
                tt_search_node(search, inside, tt_operand(*node, 0));
    }
}

static void follow_aggregate(tt_search *search, tt_lead at)
{
    const tt_record *record = at.node->type->record;
    if (record && !at.path->field && !tt_is_container(record)) {
        tt_search_yield(search, search->nearby ? TT_VALUE_OBJECT : TT_VALUE_UNKNOWN, search->nearby ? at.node : NULL);
        return;
    }
    tt_lead inside = at;
    inside.element = TT_ANY_ELEMENT;
    const tt_node *exact = record || at.element < 0 ? NULL : tt_operand(at.node, (size_t)at.element);
    if (exact && exact->value == at.element) {
        tt_search_node(search, inside, tt_operand(exact, 0));
        return;
    }
    TT_EACH (entry, at.node->operands) {
        inside.path = (*entry)->field ? tt_access_into(search->program, at.path, (*entry)->field) : at.path;
        if (inside.path && (record || at.element == TT_ANY_ELEMENT || at.element == (*entry)->value))
            tt_search_node(search, inside, tt_operand(*entry, 0));
    }
}

static void follow_operator(tt_search *search, tt_lead at)
{
    const tt_node *node = at.node;
    const tt_node *left = tt_operand(node, 0);
    const tt_node *right = tt_operand(node, 1);
    if (node->kind == TT_NODE_INDEX && left && tt_type_is(left->type, TT_TYPE_ARRAY)) {
        at.element = right && right->flags & TT_NODE_KNOWN ? right->value : TT_ANY_ELEMENT;
        tt_search_node(search, at, left);
    } else if (node->kind == TT_NODE_CHOICE) {
        bool known = left && left->flags & TT_NODE_KNOWN;
        tt_search_node(search, at, !known || left->value ? right : NULL);
        tt_search_node(search, at, !known || !left->value ? tt_operand(node, 2) : NULL);
    } else if (node->op == TT_OP_ASSIGN || node->op == TT_OP_COMMA) {
        tt_search_node(search, at, right);
    } else if (node->op == TT_OP_ADDRESS || node->op == TT_OP_PLUS || tt_type_is(node->type, TT_TYPE_FUNCTION)) {
        tt_search_node(search, at, left);
    } else if (node->kind == TT_NODE_INDEX || node->op == TT_OP_DEREFERENCE) {
        tt_search_node(search, through_pointer(search, at), left);
    } else if (tt_type_is(node->type, TT_TYPE_POINTER) && !tt_type_is(node->type->target, TT_TYPE_INTEGER)) {
        at.element = TT_ANY_ELEMENT;
        tt_search_node(search, at,
                       right && !tt_type_is(right->type, TT_TYPE_INTEGER) && node->op == TT_OP_ADD ? right : left);
    } else {
        tt_search_give_up(search, at); /* Arithmetic on bytes or on a number. */
    }
}

static void follow_name(tt_search *search, tt_lead at)
{
    /* A lambda's captures are initialized in the function around it. */
    const tt_function *user = at.node->body->function;
    if (user && user->parent && !(at.node->variable->flags & TT_VARIABLE_PARAMETER))
        tt_definitions(search->program, user->parent);
    at.variable = at.node->variable;
    at.node = NULL;
    tt_search_visit(search, at);
}

static void follow_node(tt_search *search, tt_lead at)
{
    switch (at.node->kind) {
    case TT_NODE_FUNCTION:
        if (!at.path->field)
            tt_search_yield(search, TT_VALUE_FUNCTION, at.node);
        break;
    case TT_NODE_VARIABLE:
        follow_name(search, at);
        break;
    case TT_NODE_FIELD:
        follow_member(search, at);
        break;
    case TT_NODE_CALL:
        follow_result(search, at);
        break;
    case TT_NODE_AGGREGATE:
        follow_aggregate(search, at);
        break;
    case TT_NODE_NEW:
        tt_search_node(search, at, tt_operand(at.node, 1));
        if (at.path->field)
            tt_search_give_up(search, at);
        break;
    case TT_NODE_INDEX:
    case TT_NODE_UNARY:
    case TT_NODE_BINARY:
    case TT_NODE_CHOICE:
    case TT_NODE_ASSIGN:
        follow_operator(search, at);
        break;
    default: /* A trivial constructor leaves its object empty. */
        if (at.path->field || at.node->operands.count || !tt_type_is(at.node->type, TT_TYPE_RECORD))
            tt_search_give_up(search, at);
    }
}

/* With `all`, also the storage that reads may share. */
static void run(tt_search *search, bool all)
{
    struct tt_index *index = search->program->index;
    size_t refusals = index->refusals;
    index->cautious++;
    while (search->work.count || (all && search->shared.count)) {
        tt_lead at = search->work.count ? search->work.items[--search->work.count]
                                        : search->shared.items[--search->shared.count];
        if (at.field)
            tt_search_field(search, at);
        else if (at.variable)
            tt_search_variable(search, at);
        else if (!(at.node->flags & TT_NODE_KNOWN))
            follow_node(search, at);
    }
    index->cautious--;
    if (index->refusals != refusals)
        tt_search_yield(search, TT_VALUE_UNKNOWN, NULL);
}

/* The order of the search depends on that of lowering, and that of the answer must not. */
static int compare_values(const void *left_pointer, const void *right_pointer)
{
    const tt_value *left = left_pointer;
    const tt_value *right = right_pointer;
    if (left->kind != right->kind || !left->node)
        return (int)left->kind - (int)right->kind;
    int order = tt_span_compare(tt_place_span(left->node->place), tt_place_span(right->node->place));
    return order || left->node->body != right->node->body ? order : (int)left->node->index - (int)right->node->index;
}

static tt_values resolve(tt_program *program, tt_lead start, bool nearby)
{
    tt_search search = {.program = program, .scratch = tt_arena_new(), .nearby = nearby};
    start.path = start.path ? start.path : tt_access_new(program, NULL, NULL, false);
    start.element = TT_ANY_ELEMENT;
    if (start.node || start.variable || start.field)
        tt_search_visit(&search, start);
    run(&search, false);
    tt_buffer key = {.arena = search.scratch};
    tt_buffer_printf(&key, "%d %d %u ", nearby, program->index->sealed, search.found.count);
    TT_EACH (value, search.found)
        tt_buffer_printf(&key, "%d %p ", value->kind, identity_of(&search, *value));
    TT_EACH (lead, search.shared)
        tt_buffer_add(&key, lead, sizeof *lead);
    tt_values **known = (tt_values **)tt_map_slot(program->arena, &program->index->resolved, key.data, key.size);
    if (!*known) {
        run(&search, true);
        TT_SORT(search.found, compare_values);
        *known = TT_NEW(program->arena, tt_values);
        **known = search.found;
    }
    tt_arena_free(search.scratch);
    return **known;
}

tt_values tt_resolve(tt_program *program, const tt_node *node)
{
    return resolve(program, (tt_lead){.node = node, .linked = program->index->sealed}, false);
}

tt_values tt_resolve_nearby(tt_program *program, const tt_node *node)
{
    return resolve(program, (tt_lead){.node = node}, true);
}

tt_values tt_resolve_within(tt_program *program, const tt_variable *variable, const tt_field *field)
{
    if (!variable)
        return resolve(program, (tt_lead){.field = field}, false);
    const tt_access *path = tt_access_new(program, NULL, NULL, false);
    if (field && !tt_is_container(field->record))
        path = tt_access_new(program, field, path, false);
    if (tt_type_is(variable->type, TT_TYPE_POINTER) && !tt_type_is(variable->type->target, TT_TYPE_FUNCTION))
        path = tt_access_indirect(program, path);
    return resolve(program, (tt_lead){.variable = variable, .path = path}, false);
}

tt_search *tt_search_new(tt_program *program)
{
    tt_search *search = TT_NEW(program->arena, tt_search);
    *search = (tt_search){.program = program, .scratch = program->arena};
    return search;
}

void tt_search_add(tt_search *search, const tt_node *pointer)
{
    const tt_access *path = tt_access_new(search->program, NULL, NULL, false);
    tt_search_node(search, (tt_lead){.path = path, .element = TT_ANY_ELEMENT, .linked = true}, pointer);
}

tt_values tt_search_run(tt_search *search)
{
    run(search, true);
    return search->found;
}
