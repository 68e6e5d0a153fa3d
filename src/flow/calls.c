/* Evaluates a call: for each of its targets a site, and then the callee's summary, a visit, or the tables' effects. */
#include "internal.h"

static const tt_effect no_effects[] = {{TT_EFFECT_END}};

static const tt_term *argument_of(tt_solver *solver, tt_store *store, const tt_node *call, size_t position)
{
    tt_flow *flow = solver->flow;
    const tt_node *operand = tt_operand(call, position);
    const tt_function *callee = call->function;
    bool is_object = !position && (callee ? callee->flags & TT_FUNCTION_METHOD
                                          : operand && tt_type_is(operand->type, TT_TYPE_RECORD) &&
                                                operand->flags & TT_NODE_LVALUE && !(operand->flags & TT_NODE_LOADED));
    if (is_object && callee && callee->flags & TT_FUNCTION_CONSTRUCTOR && !operand)
        return tt_address(flow, tt_temporary(flow, call));
    if (call->flags & TT_NODE_TEMPORARY && operand)
        return tt_address(flow, tt_temporary(flow, operand));
    const tt_type *parameter = tt_parameter_type(call, position);
    bool by_address =
        (tt_type_is(parameter, TT_TYPE_REFERENCE) && !tt_type_is(parameter->target, TT_TYPE_FUNCTION)) ||
        (is_object ? !tt_type_is(tt_converted_type(operand), TT_TYPE_POINTER) : call->flags & TT_NODE_CLEANUP);
    return by_address ? tt_address(flow, tt_location_of(solver, store, operand)) : tt_value_of(solver, store, operand);
}

const tt_term *tt_passed_value(const tt_call *call, size_t position)
{
    const tt_node *operand = tt_operand(call->node, position + call->skipped);
    const tt_term *argument = call->arguments.items[position];
    if (!tt_is_passed_by_address(call, position))
        return argument;
    return tt_load(call->solver, call->store, operand, tt_pointee(call->solver->flow, argument),
                   operand ? operand->type : NULL);
}

bool tt_is_passed_by_address(const tt_call *call, size_t position)
{
    position += call->skipped;
    const tt_type *parameter = tt_parameter_type(call->node, position);
    if (!position && call->node->function && call->node->function->flags & TT_FUNCTION_METHOD)
        return true;
    return tt_type_is(parameter, TT_TYPE_REFERENCE) && !tt_type_is(parameter->target, TT_TYPE_FUNCTION);
}

/* A function of the tables reads no global, but may be given a lambda that does. */
static void note_what_is_passed(tt_call *call)
{
    tt_flow *flow = call->solver->flow;
    bool shared = !call->node->function || !tt_function_api(call->node->function);
    TT_EACH (operand, call->node->operands)
        shared |= tt_is_callable(*operand) && tt_type_is((*operand)->type, TT_TYPE_RECORD);
    uint64_t mark = tt_mark_reachable(flow, call->store, &call->arguments, shared && !call->silent);
    call->event.with_visitor = tt_is_marked(flow->visitor, mark);
    TT_EACH (argument, call->arguments)
        call->event.with_self |= (*argument)->kind == TT_TERM_SELF;
    TT_EACH (binding, call->store->bindings)
        call->event.with_self |= binding->value->kind == TT_TERM_SELF && tt_is_marked(binding->location, mark);
}

void tt_yield_result(const tt_call *call, tt_store *store, const tt_term *result)
{
    tt_solver *solver = call->solver;
    const tt_node *node = call->node;
    const tt_function *callee = call->event.function;
    if (node->block->flags & TT_BLOCK_NO_RETURN && solver->position + 1 == node->block->nodes.count) {
        /* What does not return may throw instead, which is no abort. */
        const tt_api *api = callee ? tt_function_api(callee) : NULL;
        bool throws =
            api ? api->verdict == TT_API_UNSAFE
                : callee && callee->flags & TT_FUNCTION_CXX && !tt_list_matches(TT_LIST_QUIET_THROWERS, callee->name);
        const tt_judgement *macro = solver->shape->judged[node->index];
        throws = macro ? macro->api->verdict == TT_API_UNSAFE : throws;
        (throws ? tt_throw : tt_abort)(solver, store, node);
        return;
    }
    const tt_term *temporary = tt_temporary(solver->flow, node);
    bool constructs = node->function && node->function->flags & TT_FUNCTION_CONSTRUCTOR;
    if (constructs)
        result = tt_read_whole(solver, store, temporary);
    else if (result && node->flags & TT_NODE_LVALUE)
        result = tt_pointee(solver->flow, result);
    else if (result && tt_type_is(node->type, TT_TYPE_RECORD) && tt_term_source(result) != temporary)
        tt_write(solver, store, temporary, result);
    tt_yield(solver, store, node, result);
}

const tt_term *tt_status_of(tt_solver *solver, const tt_node *call)
{
    return tt_intern(solver->flow, (tt_term){.kind = TT_TERM_STATUS, .node = call});
}

static void visit(tt_call *call)
{
    tt_event event = call->event;
    event.kind = TT_EVENT_VISIT;
    event.object = call->arguments.count ? call->arguments.items[0] : call->solver->flow->unknown;
    event.result = tt_status_of(call->solver, call->node);
    TT_KEEP(fact, call->store->facts, fact->term->origin != event.result);
    tt_emit(call->solver, call->store, event);
    tt_yield_result(call, call->store, event.result);
}

static void add_site(const tt_call *call, tt_judgement judged, tt_context *target, const tt_node *named)
{
    if ((target || judged.api) && (!call->silent || target))
        tt_add_site(
            call->solver, call->store,
            (tt_site){.node = call->node, .judged = judged, .target = judged.api ? NULL : target, .named = named});
}

/* `void (*)(void *)` is how a library takes a destructor, which it keeps for later. */
static bool is_destructor(const tt_type *type)
{
    type = tt_innermost_type(type);
    return tt_type_is(type, TT_TYPE_FUNCTION) && tt_type_is(type->target, TT_TYPE_VOID) &&
           type->parameters.count == 1 && tt_type_is(type->parameters.items[0]->target, TT_TYPE_VOID);
}

/* Code that cannot be read is taken to call the functions that it is given. With `surely`, it is known to. */
static void call_back(const tt_call *call, bool surely)
{
    tt_flow *flow = call->solver->flow;
    bool keeps =
        !surely && call->event.function && !tt_list_matches(TT_LIST_CALLS_DESTRUCTORS, call->event.function->name);
    for (size_t i = 0; i < call->arguments.count; i++) {
        const tt_node *operand = tt_operand(call->node, i + call->skipped);
        if (!tt_is_callable(operand) || (keeps && is_destructor(tt_converted_type(operand))))
            continue;
        tt_call inner = {.solver = call->solver, .store = call->store, .node = call->node, .judged = call->judged};
        inner.judged.name = surely ? tt_pointer_name(operand) : call->judged.name;
        tt_targets targets = tt_pointer_targets(&inner, operand, tt_passed_value(call, i));
        if (targets.dispatch)
            add_site(&inner, inner.judged, targets.dispatch, NULL);
        TT_EACH (target, targets.each) {
            bool walked = target->kind == TT_TARGET_BODY;
            if (target->kind != TT_TARGET_VISITOR && (surely || target->kind != TT_TARGET_UNKNOWN))
                add_site(&inner, tt_judge_target(flow->program, &inner, target),
                         walked ? tt_detached_context(flow, target->function, &inner.arguments, call->store) : NULL,
                         target->named);
        }
    }
}

static void call_by_name(tt_call *call, const tt_target *target, const tt_api *api)
{
    tt_program *program = call->solver->flow->program;
    const tt_function *function = target->function;
    const tt_effect *effects = function ? tt_function_effects(function) : no_effects;
    if (target->slot)
        effects = tt_effects_find(&(tt_api_query){
            .name = tt_format(call->solver->arena, "_typeobject.%s", target->slot->name), .origin = TT_FROM_PYTHON});
    const tt_api *own = function ? tt_function_api(function) : NULL;
    if (own && own->verdict == TT_API_FATAL) {
        tt_abort(call->solver, call->store, call->node);
        return;
    }
    call->event.opaque = !own && !effects->kind && !call->silent && !call->judged.api;
    bool allowed = api == &tt_harmless && !(function && !tt_is_allowed(program, function->name));
    if (own && own->traits & TT_TRAIT_CALLS_BACK && !allowed)
        call_back(call, true);
    else if (!call->silent && !allowed && !(function && tt_list_matches(TT_LIST_REGISTERS_CALLBACKS, function->name)) &&
             (own ? own->verdict == TT_API_ALLOWED : function || tt_calls_traverseproc(call->node)))
        call_back(call, false);
    tt_apply_effects(call, effects);
}

/* A lambda is called without its object, and a wrapper stands for the object of the call operator that it holds. */
static tt_call call_for(const tt_call *shared, const tt_target *target)
{
    tt_call call = *shared;
    const tt_function *function = target->function;
    if (call.skipped && function && function->flags & TT_FUNCTION_METHOD && tt_ends_with(function->name, "()")) {
        call.arguments = (tt_terms){0};
        TT_PUSH(call.solver->arena, call.arguments, call.solver->flow->unknown);
        TT_EACH (argument, shared->arguments)
            TT_PUSH(call.solver->arena, call.arguments, *argument);
    }
    call.event.function = function;
    call.event.slot = target->slot ? target->slot->name : NULL;
    call.event.type = target->slot ? target->slot->base : NULL;
    return call;
}

/* A library's body is walked for its sites, but where the tables have its effects, those say it better. */
static bool is_summarized(const tt_target *target)
{
    return target->kind == TT_TARGET_BODY && target->function->origin != TT_FROM_PROJECT &&
           tt_function_effects(target->function)->kind;
}

static void call_target(const tt_call *shared, const tt_target *target, tt_context *callee, bool widened)
{
    tt_call call = call_for(shared, target);
    call.store = shared->several ? tt_store_copy(call.solver->arena, shared->store) : shared->store;
    call.store->vertex = shared->several ? tt_add_vertex(call.solver, call.store->vertex) : call.store->vertex;
    call.event.widened = widened;
    tt_judgement judged = tt_judge_target(call.solver->flow->program, &call, target);
    add_site(&call, judged, callee, target->named);
    if (target->kind == TT_TARGET_VISITOR || (target->kind == TT_TARGET_UNKNOWN && tt_calls_visitproc(call.node))) {
        visit(&call);
    } else if (is_summarized(target)) {
        tt_apply_effects(&call, tt_function_effects(target->function));
    } else if (callee && callee->summary->stage == TT_SOLVED && !callee->incomplete) {
        tt_enter(&call, callee);
    } else if (callee) {
        call.event.callee = callee;
        call.event.opaque = true;
        tt_apply_effects(&call, no_effects);
    } else {
        call_by_name(&call, target, judged.api);
    }
}

const char *tt_pointer_name(const tt_node *pointer)
{
    const tt_node *storage = tt_storage(pointer);
    if (storage && storage->field)
        return storage->field->name;
    return storage && storage->variable ? storage->variable->name : "(function pointer)";
}

static tt_targets wrapped_targets(tt_call *call)
{
    const tt_term *wrapped = tt_passed_value(call, 0);
    tt_terms passed = {0};
    for (size_t i = 1; i < call->arguments.count; i++)
        TT_PUSH(call->solver->flow->arena, passed, call->arguments.items[i]);
    call->arguments = call->event.arguments = passed;
    call->skipped = 1;
    return tt_pointer_targets(call, tt_operand(call->node, 0), wrapped);
}

static tt_targets targets_of(tt_call *call)
{
    const tt_node *node = call->node;
    bool wrapped = node->function && tt_list_has(TT_LIST_WRAPPER_CALLS, node->function->name);
    const tt_node *pointer = wrapped ? tt_operand(node, 0) : node->target;
    call->judged = (tt_judgement){.name = node->function && !wrapped ? node->function->name : tt_pointer_name(pointer),
                                  .place = node->place};
    tt_targets targets = {0};
    bool allowed = pointer && tt_is_allowed(call->solver->flow->program, call->judged.name);
    /* Py_VISIT calls whatever `visit` is, and that may be the project's own visitor. */
    if (allowed || (call->silent && node->function)) {
        call->silent = true;
        TT_PUSH(call->solver->arena, targets.each,
                (tt_target){.kind = node->function ? TT_TARGET_NAME : TT_TARGET_UNKNOWN, .function = node->function});
        return targets;
    }
    if (!node->function && !call->silent && tt_judge(node).api) {
        call->judged = tt_judge(node);
        TT_PUSH(call->solver->arena, targets.each, (tt_target){.kind = TT_TARGET_NAME});
        return targets;
    }
    if (wrapped)
        return wrapped_targets(call);
    return node->function ? tt_direct_targets(call)
                          : tt_pointer_targets(call, pointer, tt_value_of(call->solver, call->store, pointer));
}

typedef struct {
    tt_context *context;
    bool widened;
} callee;

/* False when one must be solved first. */
static bool find_callees(callee *found, const tt_call *call, const tt_targets *targets)
{
    for (size_t i = 0; i < targets->each.count; i++) {
        const tt_target *target = &targets->each.items[i];
        if (target->kind != TT_TARGET_BODY)
            continue;
        tt_call own = call_for(call, target);
        found[i].context = tt_context_for(&found[i].widened, &own, target->function);
        const tt_flow *flow = call->solver->flow;
        bool small = target->function->body->nodes.count <= TT_BUDGET_SMALL_BODY;
        bool affordable = flow->spare_steps > (small ? -flow->allowed_steps : 0);
        if (found[i].context->summary->stage == TT_UNSOLVED && affordable) {
            call->solver->wanted = found[i].context;
            return false;
        }
    }
    return true;
}

void tt_evaluate_call(tt_solver *solver, tt_store *store, const tt_node *node)
{
    tt_call call = {.solver = solver, .store = store, .node = node, .silent = solver->shape->judged[node->index]};
    for (size_t i = 0; i < node->operands.count; i++)
        TT_PUSH(solver->flow->arena, call.arguments, argument_of(solver, store, node, i));
    call.event = (tt_event){.node = node, .arguments = call.arguments};
    /* `delete` tests its pointer. */
    if (node->function && node->function->flags & TT_FUNCTION_DESTRUCTOR && call.arguments.count &&
        tt_term_is_zero(call.arguments.items[0])) {
        tt_yield(solver, store, node, NULL);
        return;
    }
    tt_judge_macro_call(&call);
    tt_targets targets = targets_of(&call);
    callee *callees = TT_ARRAY(solver->arena, callee, targets.each.count);
    if (!find_callees(callees, &call, &targets))
        return;
    note_what_is_passed(&call);
    call.several = targets.each.count > 1;
    if (node->handler && solver->context->function->origin == TT_FROM_PROJECT)
        tt_throw(solver, tt_store_copy(solver->arena, store), node);
    for (size_t i = 0; i < targets.each.count; i++)
        call_target(&call, &targets.each.items[i], callees[i].context, callees[i].widened);
    if (targets.each.count)
        return;
    if (targets.dispatch)
        add_site(&call, call.judged, targets.dispatch, NULL);
    call.event.opaque = true;
    tt_apply_effects(&call, no_effects);
}
