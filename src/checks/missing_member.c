/* traverse-missing-member: a member that the type's clear function releases, and that its root never visits. */
#include "internal.h"
#include "traverse_tidy/contract.h"

/* Helpers of a clear function are followed this far. */
enum { MOST_HELPERS = 64 };

/* A function that the clear function calls, directly or not. */
typedef struct helper {
    const tt_function *function;
    const tt_node *call; /* NULL for the clear function. */
    const struct helper *caller;
} helper;

typedef struct {
    tt_check *check;
    TT_VEC(const helper *) helpers;
    tt_map members;    /* The keys of those that are visited or already listed. */
    bool builtin_base; /* It visits the members of Python's own structs. */
    tt_strings missing;
    tt_steps notes;
} search;

static const tt_object *in_clear_function(tt_program *program, const helper *at, const tt_node *node)
{
    const tt_object *object = tt_object_of(program, node);
    for (; at->call; at = at->caller)
        object = tt_object_in_caller(program, object, at->function, at->call);
    return object;
}

static bool is_own(const search *state, const tt_object *object)
{
    return tt_object_is_self(tt_object_origin(object), state->helpers.items[0]->function);
}

static void note_release(search *state, const helper *at, const tt_node *call)
{
    tt_arena *arena = state->check->arena;
    /* Debug builds pass a file and a line first. */
    const tt_object *object = in_clear_function(state->check->program, at, tt_operand(call, call->operands.count - 1));
    const tt_field *member = tt_object_member(object);
    if (!member || member->origin == TT_FROM_LIBRARY || (member->origin == TT_FROM_PYTHON && state->builtin_base) ||
        !is_own(state, object) || !tt_map_add(arena, &state->members, member->key))
        return;
    TT_PUSH(arena, state->missing, member->name);
    if (at->function->origin == TT_FROM_PROJECT)
        TT_PUSH(arena, state->notes,
                (tt_step){at->function->name, tt_place_span(call->place),
                          tt_format(arena, "'%s' releases '%s' here", at->function->name, member->name)});
}

static void follow_call(search *state, const helper *at, const tt_node *call)
{
    tt_program *program = state->check->program;
    bool given = false;
    TT_EACH (argument, call->operands)
        given |= *argument && is_own(state, in_clear_function(program, at, *argument));
    tt_functions bodies = given && state->helpers.count < MOST_HELPERS ? tt_callees(program, call) : (tt_functions){0};
    TT_EACH (body, bodies) {
        helper *next = TT_NEW(state->check->arena, helper);
        *next = (helper){*body, call, at};
        TT_PUSH(state->check->arena, state->helpers, next);
    }
}

static void find_releases(search *state, const tt_function *clear)
{
    helper first = {clear};
    state->helpers.count = 0;
    TT_PUSH(state->check->arena, state->helpers, &first);
    for (size_t i = 0; i < state->helpers.count; i++) {
        const helper *at = state->helpers.items[i];
        TT_EACH (node, at->function->body->nodes) {
            if ((*node)->kind != TT_NODE_CALL || !(*node)->function)
                continue;
            const tt_api *api = tt_function_api((*node)->function);
            if (api && api->traits & TT_TRAIT_RELEASES)
                note_release(state, at, *node);
            else if (!tt_judge(*node).api)
                follow_call(state, at, *node);
        }
    }
    state->helpers.count = 0;
}

/* Notes the members on the way to each visit. False when the root may visit others. */
static bool note_visits(search *state, const tt_registration *registration)
{
    const tt_visits *visits = tt_visits_of(state->check->program, registration->reach);
    TT_EACH (visit, visits->all) {
        bool unseen = visit->kind == TT_VISIT_UNKNOWN || visit->kind == TT_VISIT_OWN_BASE;
        if (unseen && (visit->object->kind != TT_OBJECT_MEMBER || !(tt_calls_traverseproc(visit->node))))
            return false;
        state->builtin_base |= visit->kind == TT_VISIT_STATIC_BASE;
        for (const tt_object *part = visit->object; part; part = part->base)
            if (part->field)
                tt_map_add(state->check->arena, &state->members, part->field->key);
    }
    return !visits->partial;
}

static void report(const search *state, const tt_registration *registration)
{
    tt_buffer message = {.arena = state->check->arena};
    tt_buffer_puts(&message, "'{root}' does not visit ");
    for (size_t i = 0; i < state->missing.count; i++) {
        const char *joint = i + 1 < state->missing.count ? ", " : " or ";
        tt_buffer_printf(&message, "%s'%s'", i ? joint : "", state->missing.items[i]);
    }
    tt_buffer_printf(&message, ", which %s releases",
                     tt_equal(registration->slot, "m_traverse") ? "m_clear" : "tp_clear");
    tt_complain(state->check, &(tt_complaint){.rule = TT_RULE_MISSING_MEMBER,
                                              .place = registration->function->place,
                                              .callee = state->missing.items[0],
                                              .message = message.data,
                                              .registration = registration,
                                              .notes = state->notes});
}

void tt_check_missing_member(tt_check *check)
{
    TT_EACH (registration, check->program->registrations) {
        search state = {check};
        if (!check->settings->enabled[TT_RULE_MISSING_MEMBER] || !registration->reach ||
            !note_visits(&state, registration))
            continue;
        tt_fields weak_lists = tt_type_weak_lists(check->program, registration);
        TT_EACH (field, weak_lists)
            tt_map_add(check->arena, &state.members, (*field)->key);
        tt_functions clears = tt_type_clear(check->program, registration);
        TT_EACH (clear, clears)
            find_releases(&state, *clear);
        if (state.missing.count)
            report(&state, registration);
    }
}
