/* Reads the constructor call of a pybind11 or nanobind class_. */
#include "internal.h"

#include <string.h>

static const tt_record *bound_record(const tt_record *binding)
{
    return binding && binding->arguments.count ? binding->arguments.items[0]->record : NULL;
}

/* The constructor call that makes an option, past copies, variables and a function that only returns it. */
static const tt_node *construction_of(tt_builder *builder, const tt_node *option)
{
    for (int steps = 0; option && steps < 8; steps++) {
        const tt_function *callee = option->kind == TT_NODE_CALL ? option->function : NULL;
        if (callee && callee->flags & (TT_FUNCTION_COPY | TT_FUNCTION_MOVE)) {
            option = tt_operand(option, 1);
        } else if (callee && callee->flags & TT_FUNCTION_CONSTRUCTOR) {
            return option;
        } else if (callee) {
            tt_functions bodies = tt_link_function(builder->program, callee, 0);
            option = NULL;
            if (bodies.count == 1)
                TT_EACH (node, bodies.items[0]->body->nodes)
                    option = (*node)->kind == TT_NODE_RETURN ? tt_operand(*node, 0) : option;
        } else {
            tt_nodes stores = option->variable ? tt_variable_stores(builder->program, option->variable) : (tt_nodes){0};
            option = stores.count == 1 ? tt_stored_value(stores.items[0]) : NULL;
        }
    }
    return NULL;
}

/* The parameter of a custom_type_setup function is the class's type object. */
static void add_setup(tt_builder *builder, tt_class_draft *draft, const tt_node *value)
{
    tt_values setups = value ? tt_resolve_nearby(builder->program, value) : (tt_values){0};
    tt_functions bodies = {0};
    if (setups.count == 1 && setups.items[0].kind == TT_VALUE_FUNCTION)
        bodies = tt_link_function(builder->program, setups.items[0].node->function, 1);
    if (bodies.count != 1 || bodies.items[0]->body->parameters.count != 1) {
        draft->cls.open = true;
        return;
    }
    const tt_node parameter = {.variable = bodies.items[0]->body->parameters.items[0]};
    tt_add_holder(builder, &parameter, draft);
}

static void read_option(tt_builder *builder, tt_class_draft *draft, const tt_node *option)
{
    const tt_record *record = option ? tt_record_of(option->type) : NULL;
    const char *colon = record ? strrchr(record->name, ':') : NULL;
    const char *name = colon ? colon + 1 : "";
    bool nanobind = draft->cls.form == TT_FORM_NANOBIND;
    if (tt_equal(name, "dynamic_attr")) {
        draft->bound_flags |= TT_FLAG_GC | (nanobind ? 0 : TT_FLAG_MANAGED_DICT);
        draft->cls.has_dict_offset = nanobind;
    } else if (tt_equal(name, "is_weak_referenceable")) {
        draft->cls.has_weak_offset = true;
    } else if (tt_equal(name, "is_final")) {
        draft->bound_flags &= ~(uint64_t)TT_FLAG_BASE_TYPE;
    } else if (tt_equal(name, "class_")) {
        draft->bound_base = bound_record(record);
    } else if (tt_equal(name, "custom_type_setup")) {
        add_setup(builder, draft, tt_operand(construction_of(builder, option), 1));
    } else if (tt_equal(name, "type_slots")) {
        const tt_node *slots = tt_operand(construction_of(builder, option), 1);
        tt_add_setting(builder, draft, TT_PROPERTY_SLOTS, (tt_setting){.store = option, .value = slots});
        draft->cls.open |= !slots;
    } else if (tt_equal(name, "type_slots_callback") || tt_is_library_wrapper(record)) {
        draft->cls.open = true;
    }
}

void tt_add_bound_class(tt_builder *builder, const tt_node *call)
{
    const tt_record *binding = call->function->record;
    const tt_node *name = tt_operand(call, 2);
    if (!bound_record(binding) || !name || !name->type || name->type->record)
        return;
    tt_class_form form = tt_starts_with(binding->name, "nanobind") ? TT_FORM_NANOBIND : TT_FORM_PYBIND11;
    tt_class_draft *draft = tt_add_class(builder, TT_CLASS_HEAP, form, call);
    draft->cls.nodes.definition = call;
    draft->cls.record = bound_record(binding);
    draft->bound_flags = TT_FLAG_BASE_TYPE;
    tt_add_holder(builder, call, draft);
    tt_add_setting(builder, draft, TT_PROPERTY_NAME, (tt_setting){.store = call, .value = name});
    for (size_t i = 1; i < binding->arguments.count; i++) {
        const tt_record *other = binding->arguments.items[i]->record;
        if (!other || !tt_record_derives(draft->cls.record, other))
            continue;
        draft->cls.unknown_base = draft->bound_base != NULL;
        draft->bound_base = other;
    }
    for (size_t i = 3; i < call->operands.count; i++)
        read_option(builder, draft, tt_operand(call, i));
}
