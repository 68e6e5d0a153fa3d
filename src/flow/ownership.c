/* Infers who owns a member and what it holds, from each store into it. A store in a helper is judged in the helper's
 * callers, where the value and the object are known. */
#include "internal.h"
#include "members.h"

typedef struct {
    const tt_variable *parameter;
    const tt_node *store;
} handover;

typedef struct {
    tt_flow *flow;
    const tt_class *cls;
    const tt_member *member;
    tt_member_facts *facts;
    tt_held held;
    tt_function_list functions;  /* Those to read: the writers, and then callers. */
    TT_VEC(handover) handovers;  /* The parameters that helpers store as they are. */
    tt_map stores_read;          /* Of the function that is being read. */
    const tt_node *slot_release; /* With this, no store has to show who owns the member. */
    const tt_node *owning_store, *borrowing_store, *release;
    bool doubtful; /* Some store may or may not own. */
} inference;

enum { MOST_FUNCTIONS = 32 };

static bool is_parameter(const tt_scope *scope, const tt_term *term)
{
    const tt_term *origin = term->origin;
    origin = origin->kind == TT_TERM_MERGED && origin->index ? origin->index : origin;
    return scope->context && origin->variable && origin->variable->flags & TT_VARIABLE_PARAMETER &&
           origin->variable->function == scope->context->function;
}

static bool is_listed(const inference *state, const tt_function *function)
{
    TT_EACH (known, state->functions)
        if (*known == function)
            return true;
    return false;
}

static void add_function(inference *state, const tt_function *function)
{
    if (!is_listed(state, function))
        TT_PUSH(state->flow->arena, state->functions, function);
}

/* False if the function has no callers to judge in. */
static bool add_callers(inference *state, const tt_function *function)
{
    tt_node_list calls;
    if (!tt_linked_calls(&calls, state->flow->model, function) || state->functions.count + calls.count > MOST_FUNCTIONS)
        return false;
    TT_EACH (call, calls)
        add_function(state, (*call)->body->function);
    return calls.count > 0;
}

static void add_held(inference *state, tt_held held, const tt_node *node)
{
    held = tt_held_as_declared(state->flow, state->member, held);
    if (held.holds > state->held.holds ||
        (held.holds == state->held.holds && held.points_back && !state->held.points_back))
        state->facts->holds_node = node;
    if (held.filled && !state->facts->filled)
        state->facts->filled = node;
    state->held = tt_held_either(state->held, held);
}

/* Whether Python can call the function for an object that exists already. */
static bool is_existing(const inference *state, const tt_scope *scope, const tt_term *object)
{
    const tt_function *function = scope->context->function;
    return is_parameter(scope, object) && !(function->flags & TT_FUNCTION_CONSTRUCTOR) &&
           function->declared != TT_FROM_PYTHON && tt_is_entry_point(state->flow->model, function);
}

static void note_handover(inference *state, const tt_scope *scope, const tt_term *value, const tt_node *store)
{
    if (value->kind != TT_TERM_PARAMETER || !is_parameter(scope, value) || tt_is_tested(scope, value))
        return;
    TT_EACH (known, state->handovers)
        if (known->parameter == value->variable)
            return;
    TT_PUSH(state->flow->arena, state->handovers, (handover){value->variable, store});
}

/* Where the budget keeps the solver out of such a helper, the call stands for its store. */
static void read_handovers(inference *state, const tt_scope *scope, const tt_event *call)
{
    for (size_t i = 0; i < state->handovers.count; i++) {
        handover given = state->handovers.items[i];
        size_t position = (size_t)tt_parameter_index(given.parameter);
        if (given.parameter->function != call->callee->function || position >= call->arguments.count)
            continue;
        tt_event store = *call;
        store.object = call->arguments.items[position];
        if (is_parameter(scope, store.object) && add_callers(state, scope->context->function))
            note_handover(state, scope, store.object, given.store);
        else
            add_held(state, tt_trace_store(scope, &store, true).held, given.store);
    }
}

static void read_store(inference *state, const tt_scope *scope, const tt_event *store, const tt_term *object)
{
    tt_member_facts *facts = state->facts;
    const tt_node *node = tt_project_node(&scope->events, store);
    if (tt_term_is_zero(store->object) || store->nullness == TT_ZERO) {
        facts->emptied = facts->emptied || !is_parameter(scope, object) ? facts->emptied : node;
        return;
    }
    /* Moving items within the member, or to another object's, adds nothing. */
    if (tt_object_with(state->member, store->object))
        return;
    if ((is_parameter(scope, store->object) || is_parameter(scope, object)) &&
        add_callers(state, scope->context->function) && store->object->kind != TT_TERM_RESULT) {
        note_handover(state, scope, store->object, node);
        return;
    }
    const void *key[] = {store->node, store->object, object};
    void **seen = tt_map_slot(scope->arena, &state->stores_read, (const void *)key, sizeof key);
    if (*seen)
        return;
    *seen = state;
    tt_stored trace = tt_trace_store(scope, store, state->slot_release || state->member->owning);
    facts->complete &= trace.complete;
    add_held(state, trace.held, node);
    /* A helper for an inner struct may serve other holders of it. */
    bool is_whole = tt_member_in(&(const tt_term *){NULL}, state->cls, store->location) == state->member;
    if (trace.owned && !trace.doubtful && !trace.borrowed && !state->owning_store && is_whole)
        state->owning_store = node;
    tt_term_kind kind = store->object->kind;
    bool traced = kind != TT_TERM_MERGED && kind != TT_TERM_UNKNOWN &&
                  (kind != TT_TERM_PARAMETER || tt_is_entry_point(state->flow->model, scope->context->function));
    if (trace.borrowed && !trace.owned && !trace.doubtful && traced)
        state->borrowing_store =
            trace.held.holds > TT_HOLDS_INERT || kind != TT_TERM_ADDRESS ? node : state->borrowing_store;
    else
        state->doubtful = true;
    if (trace.held.holds < TT_HOLDS_UNKNOWN || !is_existing(state, scope, object))
        return;
    facts->set_again = facts->set_again ? facts->set_again : node;
    /* An object that only another one's member leads to may be a private part of that. */
    if (!facts->set_to_any && !tt_term_field(object) &&
        tt_held_as_declared(state->flow, state->member, trace.held).holds == TT_HOLDS_ANY) {
        facts->set_to_any = node;
        facts->setter = scope->context->function;
    }
}

/* A call that puts an object into the member, which is a container or a wrapper. */
static void read_insertion(inference *state, const tt_scope *scope, const tt_event *event)
{
    const tt_node *node = tt_project_node(&scope->events, event);
    for (size_t i = 1; i < event->arguments.count; i++) {
        const tt_term *item = event->kind == TT_EVENT_EFFECT ? event->object : event->arguments.items[i];
        if (!item || (is_parameter(scope, item) && add_callers(state, scope->context->function)))
            continue;
        if (event->kind != TT_EVENT_EFFECT && tt_list_matches(TT_LIST_INSERTING_METHODS, event->function->identifier) &&
            is_parameter(scope, event->arguments.items[0]) &&
            !(scope->context->function->flags & TT_FUNCTION_CONSTRUCTOR))
            state->facts->refilled = node;
        tt_held held = tt_held_in(scope, item);
        if (held.holds != TT_HOLDS_ANY || tt_is_tested(scope, item)) {
            if (event->kind != TT_EVENT_EFFECT && held.holds > TT_HOLDS_INERT)
                add_held(state, (tt_held){.holds = TT_HOLDS_UNKNOWN}, node);
            continue;
        }
        if (event->kind == TT_EVENT_EFFECT) {
            state->facts->filled = state->facts->filled ? state->facts->filled : node;
            continue;
        }
        add_held(state, held, node);
        if (is_existing(state, scope, event->arguments.items[0]))
            state->facts->set_again = state->facts->set_to_any = node;
    }
}

static bool inserts(const inference *state, const tt_event *event)
{
    if (event->kind == TT_EVENT_EFFECT)
        return (event->effect->kind == TT_EFFECT_KEEP || event->effect->kind == TT_EFFECT_STEAL) &&
               event->effect->argument > 0;
    const tt_function *method = event->kind == TT_EVENT_CALL || event->kind == TT_EVENT_ENTER ? event->function : NULL;
    return state->member->kind != TT_MEMBER_POINTER && method && event->context->function->origin == TT_FROM_PROJECT &&
           (method->flags & (TT_FUNCTION_METHOD | TT_FUNCTION_CONST)) == TT_FUNCTION_METHOD;
}

static bool encloses(const tt_member *member, const tt_term *location)
{
    TT_EACH (field, member->path)
        if (*field != member->field && location->field && tt_equal((*field)->key, location->field->key))
            return tt_type_is((*field)->type, TT_TYPE_RECORD);
    return false;
}

static bool is_constant_struct(const tt_node *value)
{
    while (tt_node_is(value, TT_NODE_OTHER, TT_OP_NONE) && value->operands.count == 1)
        value = tt_operand(value, 0);
    bool constant = tt_node_is(value, TT_NODE_AGGREGATE, TT_OP_NONE);
    for (size_t i = 0; constant && i < value->operands.count; i++)
        constant = tt_node_is(tt_operand(tt_operand(value, i), 0), TT_NODE_CONSTANT, TT_OP_NONE);
    return constant;
}

/* A struct that is copied from memory that lives on takes no reference. */
static void read_copy(inference *state, const tt_scope *scope, const tt_event *store)
{
    if (tt_term_is_zero(store->object) || is_constant_struct(tt_operand(store->node, 1)))
        return;
    const tt_node *node = tt_project_node(&scope->events, store);
    const tt_term *source = tt_term_source(store->object);
    add_held(state, (tt_held){.holds = TT_HOLDS_UNKNOWN}, node);
    bool borrows = source && !tt_term_is_local(source);
    TT_EACH (event, scope->events) {
        const tt_term *taken =
            (*event)->effect && (*event)->effect->kind == TT_EFFECT_ACQUIRE ? (*event)->object : NULL;
        borrows &= !taken || !tt_term_source(taken);
    }
    state->borrowing_store = borrows ? node : state->borrowing_store;
    state->doubtful |= !borrows;
}

static void read_function(inference *state, const tt_function *function)
{
    const tt_member *member = state->member;
    tt_arena *scratch = tt_arena_new();
    tt_scope scope = tt_scope_of(scratch, state->flow, function);
    state->facts->complete &= scope.context && !scope.context->incomplete;
    state->stores_read = (tt_map){0};
    if (!scope.context) {
        tt_arena_free(scratch);
        return;
    }
    TT_EACH (each, scope.events) {
        const tt_event *event = *each;
        const tt_term *object = event->kind == TT_EVENT_STORE ? tt_object_with(member, event->location) : NULL;
        if (object)
            read_store(state, &scope, event, object);
        else if (event->kind == TT_EVENT_STORE && encloses(member, event->location))
            read_copy(state, &scope, event);
        else if (inserts(state, event) && event->arguments.count && tt_object_with(member, event->arguments.items[0]))
            read_insertion(state, &scope, event);
        if (event->kind == TT_EVENT_CALL && event->callee)
            read_handovers(state, &scope, event);
        if (tt_event_does(event, TT_EFFECT_RELEASE) && !state->release && tt_object_with(member, event->object))
            state->release = tt_project_node(&scope.events, event);
        /* The budget may keep the solver out of a function that stores. */
        state->facts->complete &=
            !(event->kind == TT_EVENT_CALL && event->callee && is_listed(state, event->callee->function));
        bool escapes = (event->kind == TT_EVENT_CALL && event->opaque) || event->widened;
        TT_EACH (argument, event->arguments)
            state->facts->complete &=
                !(escapes && (*argument)->kind == TT_TERM_ADDRESS && tt_object_with(member, *argument));
    }
    tt_arena_free(scratch);
}

static void read_descriptor(inference *state)
{
    const tt_member *member = state->member;
    tt_member_facts *facts = state->facts;
    const tt_node *dict = NULL;
    for (const tt_class *each = state->cls; member->is_dict && each && !dict; each = each->base)
        dict = each->nodes.dict;
    if (dict)
        add_held(state, (tt_held){.holds = TT_HOLDS_CONTAINER, .type = "dict", .filled = true}, dict);
    if (!member->writable)
        return;
    /* PyMember_SetOne does not look at the member's C type. */
    state->held = tt_class_is_bound(state->cls)
                      ? tt_held_as_declared(state->flow, member, (tt_held){.holds = TT_HOLDS_ANY})
                      : (tt_held){.holds = TT_HOLDS_ANY};
    facts->holds_node = facts->set_again = member->descriptor;
    facts->set_to_any = state->held.holds == TT_HOLDS_ANY ? member->descriptor : NULL;
    facts->setter = NULL;
    facts->emptied = tt_class_is_bound(state->cls) ? facts->emptied : member->descriptor;
}

static void set_ownership(tt_member_facts *facts, tt_member_ownership ownership, const tt_node *node,
                          const char *reason)
{
    facts->ownership = ownership;
    facts->ownership_node = node;
    facts->ownership_reason = reason;
}

/* One file alone has all the code of a struct that it declares itself. */
static bool sees_all_code(const inference *state)
{
    if (state->member->field->origin == TT_FROM_PYTHON)
        return false;
    return !state->flow->program->options.one_unit ||
           tt_equal(tt_place_span(state->member->field->place).file, state->cls->unit->file);
}

/* Whether the stores may all be meant for another class: the member lies in the embedded struct of one that is no base,
 * or in a union of a struct that several share. */
static bool is_of_other_class(const inference *state)
{
    if (state->member->in_union && tt_classes_with_record(state->flow->model, state->cls->record).count > 1)
        return true;
    tt_classes owners = tt_classes_with_record(state->flow->model, state->member->field->record);
    TT_EACH (owner, owners)
        if (tt_class_derives(state->cls, *owner))
            return false;
    return owners.count && tt_is_object_record(state->member->field->record);
}

static void decide_by_stores(inference *state)
{
    const tt_member *member = state->member;
    tt_member_facts *facts = state->facts;
    tt_handling visited = tt_member_visited(state->flow, state->cls, member);
    bool in_doubt = state->borrowing_store || member->indirect || !state->owning_store;
    const tt_node *visit = visited.done == TT_YES && in_doubt ? visited.node : NULL;
    if (visit && (state->owning_store || member->field->origin != state->cls->record->origin))
        set_ownership(facts, TT_OWNED, visit, "is visited here, as a reference of the object's own");
    else if (member->indirect && !member->many)
        return; /* The memory may be another object's, which then owns what is in it. */
    else if (state->owning_store && !state->borrowing_store && !member->indirect)
        set_ownership(facts, TT_OWNED, state->owning_store, "is given a reference of its own here");
    else if (state->release && !state->borrowing_store && !member->indirect && state->cls->kind == TT_CLASS_MODULE)
        set_ownership(facts, TT_OWNED, state->release, "is released here");
    else if (state->borrowing_store && !state->doubtful && !state->release && facts->complete && sees_all_code(state) &&
             tt_member_released(state->flow, state->cls, member).done == TT_NO)
        set_ownership(facts, TT_BORROWED, state->borrowing_store, "is stored without a new reference here");
}

static const tt_node *slot_release_of(tt_flow *flow, const tt_class *cls, const tt_member *member)
{
    const tt_node *cleared = tt_release_in_slot(flow, cls, member, TT_SLOT_CLEAR);
    return cleared ? cleared : tt_release_in_slot(flow, cls, member, TT_SLOT_DEALLOC);
}

static void decide_ownership(inference *state)
{
    const tt_member *member = state->member;
    tt_member_facts *facts = state->facts;
    if (member->owning)
        set_ownership(facts, TT_OWNED, NULL, "is an owning wrapper");
    else if (state->slot_release)
        set_ownership(facts, TT_OWNED, state->slot_release, "is released here");
    else if (member->writable && member->kind == TT_MEMBER_POINTER)
        set_ownership(facts, TT_OWNED, member->descriptor, "can be set from Python here");
    else if (member->is_dict)
        set_ownership(facts, TT_OWNED, facts->holds_node, "is the instance's dictionary");
    else if (!is_of_other_class(state))
        decide_by_stores(state);
}

bool tt_may_own(tt_flow *flow, const tt_class *cls, const tt_member *member)
{
    return !member->indirect || member->owning || member->writable || member->is_dict ||
           slot_release_of(flow, cls, member) || tt_member_visited(flow, cls, member).done == TT_YES;
}

/* Whether a user can make an instance refer to any object.
 * NOLINTNEXTLINE(misc-no-recursion): bounded by the members that are being inferred */
static bool can_lead_on(tt_flow *flow, const tt_class *cls)
{
    if (tt_class_has(cls, TT_FLAG_BASE_TYPE) == TT_YES || tt_class_has(cls, TT_FLAG_MANAGED_DICT) == TT_YES)
        return true;
    TT_EACH (member, cls->members)
        if (tt_may_own(flow, cls, *member) && tt_facts_of_member(flow, cls, *member)->cyclic &&
            tt_facts_of_member(flow, cls, *member)->ownership == TT_OWNED)
            return true;
    return false;
}

/* NOLINTNEXTLINE(misc-no-recursion): each member is inferred once */
const tt_member_facts *tt_facts_of_member(tt_flow *flow, const tt_class *cls, const tt_member *member)
{
    tt_member_facts **known = tt_kept(flow, &flow->members, member, sizeof *known);
    if (*known)
        return *known;
    /* A member whose value comes from itself sees this. */
    static tt_member_facts unfinished = {.holds = TT_HOLDS_UNKNOWN};
    *known = &unfinished;
    tt_member_facts *facts = TT_NEW(flow->arena, tt_member_facts);
    facts->complete = !tt_is_unread(flow->model, cls, member->field->name);
    inference state = {.flow = flow, .cls = cls, .member = member, .facts = facts};
    state.slot_release = slot_release_of(flow, cls, member);
    TT_EACH (write, member->writes)
        add_function(&state, (*write)->body->function);
    for (size_t i = 0; i < state.functions.count; i++) {
        size_t in_use = flow->in_use.count;
        read_function(&state, state.functions.items[i]);
        tt_release_entries(flow, in_use);
    }
    read_descriptor(&state);
    /* Python fills a Py_buffer with the object that exports it. */
    if (!facts->complete || member->field->origin != cls->record->origin)
        add_held(&state, (tt_held){.holds = TT_HOLDS_UNKNOWN}, member->writes.count ? member->writes.items[0] : NULL);
    decide_ownership(&state);

    facts->holds = state.held.holds;
    facts->type = state.held.type;
    facts->instance = state.held.instance;
    if (facts->holds == TT_HOLDS_CONTAINER && !facts->filled && member->descriptor &&
        tt_list_has(TT_LIST_MUTABLE_TYPES, facts->type))
        facts->filled = member->descriptor;
    facts->filled = facts->holds == TT_HOLDS_CONTAINER ? facts->filled : NULL;
    bool open = facts->holds >= TT_HOLDS_SUBCLASS || (state.held.points_back && cls->kind == TT_CLASS_MODULE) ||
                (facts->holds == TT_HOLDS_INSTANCE && can_lead_on(flow, facts->instance));
    facts->cyclic = open ? facts->holds_node : facts->filled;
    *known = facts;
    return facts;
}

const char *tt_holding_text(tt_arena *arena, const tt_member_facts *facts)
{
    if (facts->ownership == TT_BORROWED)
        return "borrowed";
    switch (facts->holds) {
    case TT_HOLDS_NOTHING:
        return "nothing seen";
    case TT_HOLDS_INERT:
        return facts->type ? tt_format(arena, "exact %s", facts->type) : "nothing collected";
    case TT_HOLDS_RESULT:
        return "result of Python code";
    case TT_HOLDS_CONTAINER:
        return facts->type ? facts->type : "a container";
    case TT_HOLDS_INSTANCE:
        return facts->instance->name;
    case TT_HOLDS_SUBCLASS:
        return tt_format(arena, "%s or a subclass", facts->type ? facts->type : "a plain type");
    case TT_HOLDS_ANY:
        return "any object";
    default:
        return "unknown";
    }
}
