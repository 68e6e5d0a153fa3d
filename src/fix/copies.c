/* Makes a C++ local that owns a copy of an object refer to the original, or hold it in a handle. */
#include "events.h"
#include "internal.h"

typedef struct {
    tt_fixer *fixer;
    tt_draft *draft;
    const tt_text *text;
    const tt_node *declaration, *creation;
    const tt_node *source;
    bool as_handle;
    bool needs_mutable; /* It calls a getter that is not declared const. */
} copy;

/* Also one that converts, as from `pair<const K, V>` to `pair<K, V>`. */
static bool is_copy_constructor(const tt_node *creation)
{
    const tt_function *function = creation->function;
    const tt_type *original = tt_parameter_type(creation, 1);
    return function->flags & TT_FUNCTION_CONSTRUCTOR && function->record && function->type->parameters.count == 1 &&
           tt_type_is(original, TT_TYPE_REFERENCE) && !tt_type_lets_write(original) && tt_record_of(original) &&
           tt_equal(tt_record_of(original)->name, function->record->name);
}

static bool passes_mutable_reference(const tt_node *call, const tt_node *argument)
{
    for (size_t i = 0; i < call->operands.count; i++) {
        const tt_type *parameter = tt_parameter_type(call, i);
        if (tt_operand(call, i) == argument && tt_type_is(parameter, TT_TYPE_REFERENCE))
            return tt_type_lets_write(parameter);
    }
    return false;
}

static bool is_getter(const copy *state, const tt_function *method)
{
    tt_functions bodies = tt_definitions(state->fixer->check->program, method);
    if (bodies.count != 1 || !tt_type_is(method->type->target, TT_TYPE_POINTER))
        return false;
    TT_EACH (node, bodies.items[0]->body->nodes)
        if ((*node)->kind != TT_NODE_VARIABLE && (*node)->kind != TT_NODE_FIELD && (*node)->kind != TT_NODE_RETURN)
            return false;
    return true;
}

static bool reads_operand(const tt_node *parent, const tt_node *operand)
{
    switch (parent->kind) {
    case TT_NODE_CALL:
        return !passes_mutable_reference(parent, operand);
    case TT_NODE_DECLARE:
        return !(parent->variable->flags & TT_VARIABLE_REFERENCE) ||
               parent->variable->flags & (TT_VARIABLE_IMPLICIT | TT_VARIABLE_CONST);
    case TT_NODE_ASSIGN:
        return tt_operand(parent, 0) != operand;
    case TT_NODE_UNARY:
        return parent->op != TT_OP_ADDRESS && !tt_written(parent);
    default:
        return true;
    }
}

/* Whether the object at `node` is only read there. */
static bool is_read(copy *state, const tt_node *node)
{
    for (const tt_node *parent; (parent = node->parent); node = parent) {
        const tt_function *callee = parent->kind == TT_NODE_CALL ? parent->function : NULL;
        bool is_object = tt_operand(parent, 0) == node;
        if (callee && is_object && callee->flags & TT_FUNCTION_METHOD) {
            if (callee->flags & TT_FUNCTION_CONST)
                return true;
            if (callee->declared == TT_FROM_PROJECT) {
                state->needs_mutable = true;
                return is_getter(state, callee) && !tt_type_has(state->source->type, TT_TYPE_CONST);
            }
            if (!tt_list_has(TT_LIST_CONST_OVERLOADS, callee->identifier))
                return false;
            if (!tt_type_is(callee->type->target, TT_TYPE_REFERENCE))
                return true;
        } else if (parent->kind != TT_NODE_FIELD || parent->flags & TT_NODE_ARROW) {
            return reads_operand(parent, node);
        }
    }
    return true;
}

static bool suits_handle(const tt_node *use)
{
    return !use->parent || (use->parent->function && tt_list_has(TT_LIST_HANDLE_METHODS, use->parent->function->name));
}

static void check_uses(copy *state, const tt_variable *variable)
{
    tt_nodes uses = tt_variable_uses(state->fixer->check->program, variable);
    TT_EACH (use, uses)
        if (state->as_handle ? !suits_handle(*use) : !is_read(state, *use))
            tt_draft_decline(
                state->draft, tt_place_span((*use)->place),
                tt_format(state->fixer->arena, "this use of '%s' may need an object of its own", variable->name));
}

static bool lies_in(const tt_statement *statement, const tt_statement *scope)
{
    while (statement && statement != scope)
        statement = statement->parent;
    return statement != NULL;
}

/* Other copies come and go meanwhile, which frees nothing. */
static bool makes_or_destroys(const tt_watch *watch, const tt_event *event)
{
    (void)watch;
    const tt_node *node = event->node;
    return node &&
           (node->flags & TT_NODE_CLEANUP || (node->function && node->function->flags & TT_FUNCTION_CONSTRUCTOR));
}

static bool destroys_copy(const tt_watch *watch, const tt_event *event)
{
    const copy *state = watch->data;
    const tt_node *object = event->node && event->node->flags & TT_NODE_CLEANUP ? tt_operand(event->node, 0) : NULL;
    return object && object->variable == state->declaration->variable;
}

/* In the constructor and the destructor, which no longer run. */
static void see_copying(tt_watch *watch, const tt_event *event, tt_span span)
{
    if (tt_entered(event))
        tt_doubt_left_out(watch->draft, tt_entered(event), 0);
    const tt_node *field = tt_node_is(event->node, TT_NODE_ASSIGN, TT_OP_NONE) ? tt_operand(event->node, 0) : NULL;
    const tt_node *value = field && field->field && !field->place.macro ? tt_operand(event->node, 1) : NULL;
    bool differs = value && event->context->function->flags & TT_FUNCTION_COPY && value->field != field->field &&
                   value->kind != TT_NODE_CALL && !(value->flags & TT_NODE_KNOWN && !value->value);
    if (event->context->function->origin == TT_FROM_PROJECT && (differs || event->kind == TT_EVENT_STORE))
        tt_draft_doubt(watch->draft, span, "the copy does more than hold a reference");
}

static void check_copying(copy *state)
{
    const tt_record *original = tt_record_of(state->source->type);
    if (original && original->flags & TT_RECORD_POLYMORPHIC &&
        !tt_equal(original->key, state->creation->function->record->key))
        tt_draft_decline(state->draft, state->source->extent, "the copy is only a base of this object");
    tt_draft trial = {.fixer = state->fixer};
    tt_watch watch = {.draft = &trial, .see = see_copying, .data = state};
    tt_contexts contexts = tt_contexts_of(state->fixer->check->flow, state->declaration->body->function);
    TT_EACH (context, contexts)
        TT_EACH (event, (*context)->events)
            if (tt_entered(*event) && ((*event)->node == state->creation || destroys_copy(&watch, *event)))
                tt_watch_event(&watch, *event);
    tt_draft_include_doubts(state->draft, &trial);
}

static void see_meanwhile(tt_watch *watch, const tt_event *event, tt_span span)
{
    const copy *state = watch->data;
    tt_arena *arena = state->fixer->arena;
    if (tt_entered(event))
        tt_vet_while_held(watch->draft, tt_entered(event), 0);
    if (tt_may_free(event))
        tt_draft_decline(
            watch->draft, span,
            tt_format(arena, "%s may free the object while the copy is in use", tt_quoted_callee(arena, event)));
    const tt_field *field = event->kind == TT_EVENT_STORE ? tt_term_field(event->location) : NULL;
    bool is_part = field && state->source && tt_record_of(state->source->type) &&
                   tt_record_derives(tt_record_of(state->source->type), field->record);
    if (event->kind == TT_EVENT_ASSIGN && event->location->field &&
        event->location->origin->variable == state->declaration->variable)
        tt_draft_decline(watch->draft, span, "the copy is changed here");
    if (!state->as_handle && (tt_stores_pointer(event) || is_part))
        tt_draft_decline(watch->draft, span, "the original may change here");
}

/* The copy keeps the object alive, which matters if the original may go first. */
static void check_lifetime(copy *state)
{
    const tt_node *declaration = state->declaration;
    const tt_body *body = declaration->body;
    bool is_loop = declaration->variable->flags & TT_VARIABLE_LOOP;
    TT_EACH (each, body->nodes) {
        const tt_node *node = *each;
        bool same_statement = node->statement == declaration->statement;
        if (same_statement && node->flags & TT_NODE_TEMPORARY && !is_loop)
            tt_draft_decline(state->draft, tt_place_span(node->place), "the original may be a part of this temporary");
        if (same_statement && node->kind == TT_NODE_DECLARE && node != declaration && *declaration->variable->name)
            tt_draft_decline(state->draft, tt_place_span(node->place), "the declaration has several variables");
        if (node->index <= declaration->index || !lies_in(node->statement, declaration->statement->parent))
            continue;
        /* The names of a structured binding. */
        if (same_statement && node->kind == TT_NODE_DECLARE)
            check_uses(state, node->variable);
        if (!state->as_handle && tt_node_same(node, state->source) && !is_read(state, node))
            tt_draft_decline(state->draft, tt_place_span(node->place), "the original may change here");
    }
    tt_vet_while_held(state->draft, body->function, declaration->variable->place.spelled.begin);
    tt_watch_after(&(tt_watch){.draft = state->draft,
                               .see = see_meanwhile,
                               .data = state,
                               .skips = makes_or_destroys,
                               .ends = destroys_copy},
                   declaration);
}

/* Whether the function's parameters are written `T* name`. */
static bool binds_to_type(const copy *state)
{
    const tt_token *star = tt_token_find(state->text, state->declaration->body->function->extent, "*");
    return star && star[-1].end == star->begin;
}

/* Whether it makes a `pair<K, V>` of a map's `pair<const K, V>`. A reference of that type would bind to a copy too. */
static bool converts(const copy *state)
{
    return !(state->creation->function->flags & TT_FUNCTION_COPY);
}

static void make_reference(const copy *state, tt_span type, const tt_token *name)
{
    if (converts(state))
        tt_draft_replace(state->draft, type, state->needs_mutable ? "auto" : "const auto");
    else if (!state->needs_mutable && !tt_token_find(state->text, type, "const"))
        tt_draft_replace(state->draft, (tt_span){type.file, type.begin, type.begin}, "const ");
    tt_draft_replace(state->draft, (tt_span){type.file, type.end, name->begin}, binds_to_type(state) ? "& " : " &");
}

/* `auto x = py::reinterpret_borrow<T>(p)` becomes `py::handle x = p`. */
static void make_handle(const copy *state, tt_span type)
{
    tt_span call = state->creation->extent;
    const tt_token *closing = tt_token_at(state->text, call.end - 1);
    const tt_token *opening = call.file ? tt_token_partner(state->text, closing) : NULL;
    if (!opening || state->creation->place.macro) {
        tt_draft_decline(state->draft, call, "the code to change is written by a macro");
        return;
    }
    tt_draft_replace(state->draft, type,
                     tt_format(state->fixer->arena, "%.*shandle",
                               (int)(state->creation->place.spelled.begin - call.begin),
                               state->text->source->text + call.begin));
    tt_draft_replace(state->draft, (tt_span){call.file, call.begin, opening[1].begin}, "");
    tt_draft_replace(state->draft, (tt_span){call.file, closing[-1].end, call.end}, "");
}

tt_repair *tt_repair_copy(tt_fixer *fixer, const tt_site *site)
{
    const tt_node *creation = site->node;
    const tt_node *declaration = creation->parent;
    bool finds = creation->function && tt_finds_object(creation);
    tt_repair *pointer = finds ? tt_repair_finder(fixer, creation) : NULL;
    if (pointer)
        return pointer;
    if (!creation->function || !tt_node_is(declaration, TT_NODE_DECLARE, TT_OP_NONE) || !declaration->statement)
        return NULL;
    const tt_variable *variable = declaration->variable;
    copy state = {fixer, .declaration = declaration, .creation = creation, .source = tt_operand(creation, 1),
                  .as_handle = finds || tt_list_has(TT_LIST_BORROWING_WRAPPERS, creation->function->name)};
    bool is_copy = is_copy_constructor(creation) && tt_is_lvalue(state.source) &&
                   !tt_span_compare(creation->place.spelled, variable->place.spelled);
    if ((!is_copy && !state.as_handle) || variable->flags & (TT_VARIABLE_STATIC | TT_VARIABLE_REFERENCE))
        return NULL;
    tt_span span = variable->place.macro ? (tt_span){0} : variable->place.spelled;
    tt_repair *repair = tt_repair_new(fixer, span, is_copy ? "Use a reference" : "Use a handle");
    state.draft = &repair->draft;
    state.text = tt_draft_text(state.draft, variable->extent.file ? span : variable->extent);
    if (!state.text)
        return repair;
    if (*variable->name)
        check_uses(&state, variable);
    check_lifetime(&state);
    if (is_copy)
        check_copying(&state);
    const tt_token *name = tt_token_at(state.text, span.begin);
    tt_span type = {span.file, variable->extent.begin, name[-1].end};
    if (is_copy)
        make_reference(&state, type, name);
    else
        make_handle(&state, type);
    return repair;
}
