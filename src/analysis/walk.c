/* Walks from the roots through every call, and judges each by the tables or goes on into its bodies. */
#include "facts.h"

/* Beyond these counts a function's further reaches lose their constants, and then all their bindings. */
enum { MOST_WITH_CONSTANTS = 32, MOST_WITH_BINDINGS = 4096 };

static const tt_api unlisted = {TT_API_UNSAFE, TT_RULE_UNLISTED_API, 0, "is not known to be safe"};
static const tt_api bodiless = {TT_API_UNSAFE, TT_RULE_UNRESOLVED_CALL, 0,
                                "has no body or summary to check, and is called"};
static const tt_api untraced = {TT_API_UNSAFE, TT_RULE_UNRESOLVED_CALL, 0,
                                "has no known target to check, and is called"};
static const tt_api thrown = {TT_API_UNSAFE, TT_RULE_EXCEPTION, 0, "raises a C++ exception"};
static const tt_api other_slot = {TT_API_UNSAFE, TT_RULE_PYTHON_CALL, 0,
                                  "calls a type slot, which may run Python code,"};
static const tt_api recounted = {TT_API_UNSAFE, TT_RULE_REFCOUNT, 0, "is written to"};
static const tt_api harmless = {TT_API_QUIET, TT_RULE_COUNT};

static tt_reach *reach_of(tt_program *program, const tt_function *function, tt_values *bindings)
{
    tt_buffer key = {.arena = program->arena};
    tt_buffer_add(&key, (const void *)&function, sizeof(void *));
    for (size_t i = 0; i < function->body->parameters.count; i++) {
        TT_EACH (value, bindings[i]) {
            uint64_t entry[] = {i, value->kind, (uintptr_t)value->node};
            if (value->kind == TT_VALUE_CONSTANT)
                entry[2] = (uint64_t)value->node->value;
            else if (value->kind == TT_VALUE_FUNCTION)
                entry[2] = (uintptr_t)value->node->function;
            tt_buffer_add(&key, entry, sizeof entry);
        }
    }
    tt_reach **known = (tt_reach **)tt_map_slot(program->arena, &program->walk->instances, key.data, key.size);
    if (!*known) {
        *known = TT_NEW(program->arena, tt_reach);
        **known = (tt_reach){.index = program->reaches.count, .function = function, .bindings = bindings};
        TT_PUSH(program->arena, program->reaches, *known);
        tt_reaches *siblings = tt_attached(program, &program->walk->reaches, function, sizeof *siblings);
        TT_PUSH(program->arena, *siblings, *known);
    }
    return *known;
}

static bool is_bound(const tt_reach *reach, const tt_node *node)
{
    int position = tt_node_is(node, TT_NODE_VARIABLE, TT_OP_NONE) && node->variable->function == reach->function
                       ? tt_parameter_index(node->variable)
                       : -1;
    return position >= 0 && reach->bindings[position].count;
}

static tt_values binding_of(tt_program *program, const tt_reach *caller, const tt_node *argument)
{
    tt_values values = {0};
    if (tt_is_callable(argument)) {
        values = tt_resolve_in(program, caller, argument);
        if (!values.count)
            TT_PUSH(program->arena, values, (tt_value){TT_VALUE_UNKNOWN});
    } else if (tt_type_has(argument->type, TT_TYPE_TABLE) || is_bound(caller, argument)) {
        values = tt_resolve_nearby_in(program, caller, argument);
        TT_EACH (value, values)
            if (value->kind == TT_VALUE_UNKNOWN)
                return (tt_values){0};
    }
    return values;
}

/* `first` is the operand that the callee's first parameter takes. */
static tt_reach *enter(tt_program *program, const tt_site *site, const tt_function *callee, size_t first)
{
    const tt_body *body = callee->body;
    size_t earlier = tt_reaches_of(program, callee).count;
    tt_values *bindings = TT_ARRAY(program->arena, tt_values, body->parameters.count);
    for (size_t i = 0; i < body->parameters.count && earlier < MOST_WITH_BINDINGS; i++) {
        const tt_node *argument = tt_operand(site->node, first + i);
        const tt_node *constant = tt_constant_of(site->caller, argument);
        if (constant && earlier < MOST_WITH_CONSTANTS && tt_parameter_is_fixed(program, body->parameters.items[i]))
            TT_PUSH(program->arena, bindings[i], (tt_value){TT_VALUE_CONSTANT, constant});
        else if (argument && !constant)
            bindings[i] = binding_of(program, site->caller, argument);
    }
    return reach_of(program, callee, bindings);
}

static void add_site(tt_program *program, tt_site site)
{
    tt_site *added = TT_NEW(program->arena, tt_site);
    *added = site;
    TT_PUSH(program->arena, site.caller->sites, added);
}

static void add_verdict(tt_program *program, tt_site site, const tt_api *api)
{
    site.judged.api = api;
    add_site(program, site);
}

static void add_bodies(tt_program *program, tt_site site, const tt_function *callee, tt_functions bodies, size_t first)
{
    if (!bodies.count)
        add_verdict(program, site, callee->declared == TT_FROM_PYTHON ? &unlisted : &bodiless);
    TT_EACH (function, bodies) {
        site.judged.name = (*function)->name;
        site.target = tt_is_allowed(program, site.judged.name) ? NULL : enter(program, &site, *function, first);
        add_verdict(program, site, site.target ? NULL : &harmless);
    }
}

static void add_slot(tt_program *program, tt_site site, const tt_node *slot)
{
    const tt_api *api = tt_calls_traverseproc(site.node) ? &harmless : &other_slot;
    if (slot->field) {
        site.judged.name = slot->field->name;
        api =
            tt_api_find(&(tt_api_query){.name = tt_field_name(program->arena, slot->field), .origin = TT_FROM_PYTHON});
        if (!api && !((tt_calls_visitproc(site.node) || tt_calls_traverseproc(site.node))))
            api = &unlisted;
    } else if (tt_macro_named(tt_operand(slot, 1), "Py_")) {
        site.judged.name = tt_macro_named(tt_operand(slot, 1), "Py_");
        api = tt_list_has(TT_LIST_TP_TRAVERSE, site.judged.name) ? &harmless : api;
    }
    if (api && api->verdict == TT_API_UNSAFE)
        add_verdict(program, site, api);
}

/* Follows what `pointer` may be. Returns whether that is all known. */
static bool add_targets(tt_program *program, tt_site site, const tt_node *pointer, size_t first)
{
    tt_values values = tt_resolve_in(program, site.caller, pointer);
    bool known = values.count > 0 || tt_constant_of(site.caller, pointer);
    TT_EACH (value, values) {
        known &= value->kind != TT_VALUE_UNKNOWN && value->kind != TT_VALUE_OBJECT;
        if (value->kind == TT_VALUE_SLOT)
            add_slot(program, site, value->node);
        if (value->kind != TT_VALUE_FUNCTION)
            continue;
        const tt_function *callee = value->node->function;
        tt_site one = site;
        one.judged.name = callee->name;
        const tt_api *api = tt_is_allowed(program, callee->name) ? &harmless : tt_function_api(callee);
        if (api)
            add_verdict(program, one, api);
        else /* A wrapper stands for the object of the call operator that it holds. */
            add_bodies(program, one, callee, tt_callees(program, value->node),
                       first == 1 && callee->flags & TT_FUNCTION_METHOD && tt_ends_with(callee->name, "()") ? 0
                                                                                                            : first);
    }
    return known;
}

/* Code that cannot be read is taken to call the functions that it is given. */
static void add_callbacks(tt_program *program, tt_site site)
{
    TT_EACH (argument, site.node->operands)
        if (*argument && tt_is_callable((*argument)))
            add_targets(program, site, *argument, site.node->operands.count);
}

static bool was_walked(const tt_site *site)
{
    const tt_sites *sites = &site->caller->sites;
    const tt_site *last = sites->count ? sites->items[sites->count - 1] : NULL;
    return last && last->node == site->node && (last->target || last->judged.api == &harmless);
}

static void add_indirect(tt_program *program, tt_site site, const tt_node *pointer, size_t first)
{
    const tt_node *storage = tt_storage(pointer);
    site.judged = (tt_judgement){.name = "(function pointer)", .place = site.node->place};
    if (storage && (storage->variable || storage->field))
        site.judged.name = storage->field ? storage->field->name : storage->variable->name;
    if (tt_is_allowed(program, site.judged.name))
        add_verdict(program, site, &harmless);
    else if (!add_targets(program, site, pointer, first) &&
             !((tt_calls_visitproc(site.node) || tt_calls_traverseproc(site.node))))
        add_verdict(program, site, &untraced);
    if (tt_calls_traverseproc(site.node) && !was_walked(&site))
        add_callbacks(program, site);
}

/* A call or macro that the tables decide. */
static void add_known(tt_program *program, tt_site site)
{
    const tt_node *wait = tt_constant_of(site.caller, tt_operand(site.node, 1));
    bool tries = wait && !wait->value && tt_list_has(TT_LIST_WAITS_UNLESS_ZERO, site.judged.name);
    add_verdict(program, site, tries ? &harmless : site.judged.api);
    if (site.judged.api->verdict == TT_API_ALLOWED && !site.judged.macro)
        add_callbacks(program, site);
    if (site.judged.api->traits & TT_TRAIT_CALLS_BACK)
        TT_EACH (argument, site.node->operands)
            if (*argument && tt_is_callable((*argument)))
                add_indirect(program, site, *argument, site.node->operands.count);
}

static void apply_allow_setting(const tt_program *program, tt_judgement *judged)
{
    if (tt_is_allowed(program, judged->name))
        judged->api = &harmless;
    for (const tt_macro *macro = judged->place.macro; macro; macro = macro->place.macro)
        if (tt_is_allowed(program, macro->name))
            *judged = (tt_judgement){&harmless, macro->name, macro, macro->place};
}

static bool writes_count(tt_arena *arena, const tt_node *node)
{
    bool writes = node->kind == TT_NODE_ASSIGN || tt_node_is(node, TT_NODE_UNARY, TT_OP_INCREMENT) ||
                  tt_node_is(node, TT_NODE_UNARY, TT_OP_DECREMENT);
    const tt_field *field = writes && tt_operand(node, 0) ? tt_operand(node, 0)->field : NULL;
    return field && field->origin == TT_FROM_PYTHON && tt_list_has(TT_LIST_COUNT_FIELDS, tt_field_name(arena, field));
}

static void walk_node(tt_program *program, tt_reach *reach, const tt_node *node, tt_map *macros)
{
    tt_site site = {reach, node, tt_judge(node)};
    apply_allow_setting(program, &site.judged);
    if (site.judged.macro) {
        bool *seen = tt_attached(program, macros, site.judged.macro, sizeof *seen);
        if (!*seen)
            add_known(program, site);
        *seen = true;
        /* Py_VISIT calls whatever `visit` is, and that may be the project's own visitor. */
        if (tt_calls_visitproc(node))
            add_targets(program, site, node->target, 0);
    } else if (node->kind == TT_NODE_THROW) {
        site.judged.name = "throw";
        add_verdict(program, site, &thrown);
    } else if (writes_count(program->arena, node)) {
        site.judged = (tt_judgement){.name = tt_operand(node, 0)->field->name, .place = tt_operand(node, 0)->place};
        add_verdict(program, site, &recounted);
    } else if (node->kind != TT_NODE_CALL) {
        return;
    } else if (!node->function && !site.judged.api) {
        add_indirect(program, site, node->target, 0);
    } else if (node->function && tt_list_has(TT_LIST_WRAPPER_CALLS, node->function->name)) {
        add_indirect(program, site, tt_operand(node, 0), 1);
    } else if (site.judged.api) {
        add_known(program, site);
    } else {
        add_bodies(program, site, node->function, tt_callees(program, node), 0);
        if (!was_walked(&site) && !tt_list_matches(TT_LIST_REGISTERS_CALLBACKS, node->function->name))
            add_callbacks(program, site);
    }
}

static tt_reach *enter_root(tt_program *program, const tt_function *root)
{
    size_t count = root->body->parameters.count;
    tt_values *bindings = TT_ARRAY(program->arena, tt_values, count);
    if (count > 1)
        TT_PUSH(program->arena, bindings[1], (tt_value){TT_VALUE_VISIT});
    return reach_of(program, root, bindings);
}

static void walk(tt_program *program)
{
    TT_EACH (registration, program->registrations)
        if (registration->function->body)
            registration->reach = enter_root(program, registration->function);
    for (size_t i = 0; i < program->reaches.count; i++) {
        tt_reach *reach = program->reaches.items[i];
        tt_map macros = {0};
        reach->live = tt_live_blocks(program, reach);
        TT_EACH (node, reach->function->body->nodes)
            if (reach->live[(*node)->block->index])
                walk_node(program, reach, *node, &macros);
    }
}

tt_reaches tt_reaches_of(const tt_program *program, const tt_function *function)
{
    const tt_reaches *reaches = tt_map_find(&program->walk->reaches, (const void *)&function, sizeof(void *));
    return reaches ? *reaches : (tt_reaches){0};
}

tt_program *tt_analyse(const tt_model *model)
{
    tt_program *program = model->program;
    program->walk = TT_NEW(program->arena, struct tt_walk);
    tt_facts_of(program)->model = (tt_model *)model;
    walk(program);
    return program;
}
