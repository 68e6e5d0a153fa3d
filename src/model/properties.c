/* Turns the settings of a class into its name, struct, flags, offsets and slots. */
#include "internal.h"

/* A variable may have many stores, so it counts as several levels of an expression. */
enum { DEEPEST_EXPRESSION = 16, VARIABLE_DEPTH = 6 };

static const tt_node *last_value(const tt_class_draft *draft, tt_property property)
{
    const tt_setting_list *settings = &draft->settings[property];
    return settings->count ? settings->items[settings->count - 1].value : NULL;
}

/* NOLINTBEGIN(misc-no-recursion): bounded by DEEPEST_EXPRESSION */

/* The leftmost sizeof or offsetof of a struct in an expression. */
static const tt_node *measure_in(tt_builder *builder, const tt_node *node, int depth)
{
    node = tt_node_is(node, TT_NODE_VARIABLE, TT_OP_NONE) ? tt_source_of(builder, node) : node;
    if (!node || depth >= DEEPEST_EXPRESSION)
        return NULL;
    if (node->kind == TT_NODE_SIZE || node->kind == TT_NODE_OFFSET)
        return node->subject && node->subject->record ? node : NULL;
    TT_EACH (operand, node->operands) {
        const tt_node *found = measure_in(builder, *operand, depth + 1);
        if (found)
            return found;
    }
    return NULL;
}

static tt_flags bits_of(tt_builder *builder, const tt_node *node, int depth)
{
    if (node && node->flags & TT_NODE_KNOWN)
        return (tt_flags){.some = (uint64_t)node->value, .every = (uint64_t)node->value, .complete = true};
    tt_flags flags = {0};
    if (!node || depth >= DEEPEST_EXPRESSION)
        return flags;
    bool choice = node->kind == TT_NODE_CHOICE;
    if (choice || tt_node_is(node, TT_NODE_BINARY, TT_OP_OR)) {
        tt_flags left = bits_of(builder, tt_operand(node, choice), depth + 1);
        tt_flags right = bits_of(builder, tt_operand(node, choice + 1), depth + 1);
        return (tt_flags){.some = left.some | right.some,
                          .every = choice ? left.every & right.every : left.every | right.every,
                          .complete = left.complete && right.complete};
    }
    if (node->kind != TT_NODE_VARIABLE || node->variable->flags & TT_VARIABLE_STATIC)
        return flags;
    tt_nodes stores = tt_variable_stores(builder->program, node->variable);
    flags.complete = !(node->variable->flags & TT_VARIABLE_PARAMETER);
    bool only_added = flags.complete;
    TT_EACH (store, stores) {
        tt_flags stored = bits_of(builder, tt_stored_value(*store), depth + VARIABLE_DEPTH);
        only_added &= store == stores.items || (*store)->op == TT_OP_OR;
        flags.some |= (*store)->op == TT_OP_AND ? 0 : stored.some;
        flags.every |= tt_is_conditional(*store) ? 0 : stored.every;
        flags.complete &= stored.complete;
    }
    flags.every = only_added ? flags.every : 0;
    return flags;
}

/* NOLINTEND(misc-no-recursion) */

static void read_flags(tt_builder *builder, tt_class_draft *draft)
{
    tt_flags flags = {.complete = !draft->cls.open};
    uint64_t added = draft->bound_flags;
    uint64_t removed = 0;
    bool set = false;
    TT_EACH (setting, draft->settings[TT_PROPERTY_FLAGS]) {
        tt_flags bits = bits_of(builder, setting->value, 0);
        tt_operator op = setting->store->kind == TT_NODE_ASSIGN ? setting->store->op : TT_OP_ASSIGN;
        flags.complete &= bits.complete || op == TT_OP_AND;
        flags.some |= op == TT_OP_AND ? 0 : bits.some;
        if (op == TT_OP_OR)
            added |= tt_is_conditional(setting->store) ? 0 : bits.every;
        else if (op == TT_OP_ASSIGN)
            flags.every = set ? flags.every & bits.every : bits.every;
        else
            removed |= op == TT_OP_AND ? ~bits.every : bits.some;
        set |= op == TT_OP_ASSIGN;
    }
    if (draft->cls.form == TT_FORM_NANOBIND && draft->settings[TT_SLOT_TRAVERSE].count)
        added |= TT_FLAG_GC;
    flags.some |= added;
    flags.every = (flags.every | added) & ~removed;
    draft->cls.own_flags = flags;
}

static void read_size(tt_builder *builder, tt_class_draft *draft)
{
    tt_class *cls = &draft->cls;
    const tt_node *extra = last_value(draft, TT_PROPERTY_EXTRA_SIZE);
    const tt_node *size = extra ? extra : last_value(draft, TT_PROPERTY_SIZE);
    const tt_node *measure = measure_in(builder, size, 0);
    cls->nodes.size = size;
    cls->variable_size = draft->settings[TT_PROPERTY_ITEM_SIZE].count > 0;
    cls->relative = cls->kind != TT_CLASS_MODULE && (extra || (size && size->flags & TT_NODE_KNOWN && size->value < 0));
    if (measure && !tt_class_is_bound(cls))
        cls->record = measure->subject->record;
}

static void read_offset(tt_builder *builder, tt_class *cls, tt_property property, const tt_node *value)
{
    const tt_node *measure = measure_in(builder, value, 0);
    const tt_field *field = measure ? measure->field : NULL;
    if (value && property == TT_PROPERTY_WEAK_LIST) {
        cls->has_weak_offset = true;
        cls->nodes.weak_list = value;
        cls->weak_list = field;
    } else if (value) {
        cls->has_dict_offset = true;
        cls->nodes.dict = value;
        cls->dict = field;
    }
}

static void read_descriptors(tt_builder *builder, tt_class_draft *draft, const tt_node *table)
{
    tt_values entries = tt_resolve_nearby(builder->program, table);
    TT_EACH (entry, entries) {
        const tt_node *name = entry->kind == TT_VALUE_OBJECT ? tt_aggregate_field(entry->node, "name") : NULL;
        if (!tt_node_is(name, TT_NODE_STRING, TT_OP_NONE))
            continue;
        const tt_node *offset = tt_aggregate_field(entry->node, "offset");
        if (tt_equal(name->text, "__weaklistoffset__"))
            read_offset(builder, &draft->cls, TT_PROPERTY_WEAK_LIST, offset);
        else if (tt_equal(name->text, "__dictoffset__"))
            read_offset(builder, &draft->cls, TT_PROPERTY_DICT, offset);
        else
            TT_PUSH(builder->arena, draft->descriptors, entry->node);
    }
}

static void read_name(tt_builder *builder, tt_class_draft *draft)
{
    tt_class *cls = &draft->cls;
    const tt_node *name = tt_source_of(builder, last_value(draft, TT_PROPERTY_NAME));
    const tt_function *function = draft->origin->body->function;
    cls->name = function ? function->name : "(unnamed)";
    cls->name = cls->record && cls->record->origin == TT_FROM_PROJECT ? cls->record->name : cls->name;
    cls->name = cls->variable && !cls->variable->function ? cls->variable->name : cls->name;
    cls->name = tt_node_is(name, TT_NODE_STRING, TT_OP_NONE) && name->text ? name->text : cls->name;
    cls->identifier = cls->variable ? cls->variable->name : cls->name;
    const tt_node *declaration = draft->origin->parent;
    if (cls->variable)
        cls->place = tt_node_is(declaration, TT_NODE_DECLARE, TT_OP_NONE) ? declaration->place : cls->variable->place;
    cls->generated = tt_list_matches(TT_LIST_GENERATED_NAMES, cls->identifier);
}

/* An array or a specification that is filled again for another type mixes the settings of both. */
static bool is_reused(const tt_class_draft *draft)
{
    return draft->cls.kind == TT_CLASS_HEAP && !tt_class_is_bound(&draft->cls) && draft->cls.form != TT_FORM_ASSIGNED &&
           (draft->settings[TT_SLOT_TRAVERSE].count > 1 || draft->settings[TT_PROPERTY_SLOTS].count > 1);
}

void tt_read_properties(tt_builder *builder, tt_class_draft *draft)
{
    tt_class *cls = &draft->cls;
    cls->open |= is_reused(draft) || (draft->settings[TT_PROPERTY_SIZE].count > 1 && cls->form == TT_FORM_SPEC);
    if (!is_reused(draft))
        read_flags(builder, draft);
    if (cls->kind == TT_CLASS_EITHER && cls->own_flags.every & TT_FLAG_HEAP_TYPE)
        cls->kind = TT_CLASS_HEAP;
    read_size(builder, draft);
    read_offset(builder, cls, TT_PROPERTY_WEAK_LIST, last_value(draft, TT_PROPERTY_WEAK_LIST));
    read_offset(builder, cls, TT_PROPERTY_DICT, last_value(draft, TT_PROPERTY_DICT));
    TT_EACH (setting, draft->settings[TT_PROPERTY_MEMBERS])
        read_descriptors(builder, draft, setting->value);
    read_name(builder, draft);
}

/* How far below a slot's function the closure goes. Negative if the function stays out of it. */
static int depth_of(const tt_builder *builder, const tt_class_draft *draft, tt_slot_role role)
{
    if (role == TT_SLOT_TRAVERSE)
        return TT_ANY_DEPTH;
    bool types = builder->program->options.types;
    if (draft->cls.generated || !(types || (draft->has_root && role <= TT_SLOT_DEALLOC)))
        return -1;
    /* The traversal rules do without what a dealloc leads to in other files. */
    return !types || role == TT_SLOT_NEW || role == TT_SLOT_INIT ? TT_ENTRY_DEPTH : TT_PROJECT_DEPTH;
}

static void add_candidate(tt_builder *builder, tt_slot_value *slot, const tt_function *function)
{
    TT_EACH (known, slot->candidates)
        if (tt_equal((*known)->key, function->key))
            return;
    TT_PUSH(builder->arena, slot->candidates, function);
}

static void fill_slot(tt_builder *builder, tt_slot_value *slot, tt_setting setting, int depth)
{
    tt_values values = depth < 0 ? (tt_values){0} : tt_resolve_nearby(builder->program, setting.value);
    slot->store = setting.store;
    slot->named = setting.value;
    slot->unknown |= depth < 0;
    TT_EACH (value, values) {
        slot->unknown |= value->kind != TT_VALUE_FUNCTION;
        if (value->kind != TT_VALUE_FUNCTION)
            continue;
        const tt_function *function = value->node->function;
        bool is_pythons = function->declared == TT_FROM_PYTHON && tt_function_effects(function)->kind != TT_EFFECT_END;
        tt_functions bodies = is_pythons ? (tt_functions){0} : tt_link_function(builder->program, function, depth);
        slot->named = value->node;
        slot->unknown |= bodies.count > 1;
        add_candidate(builder, slot, bodies.count ? bodies.items[0] : function);
    }
}

void tt_read_slots(tt_builder *builder, tt_class_draft *draft)
{
    tt_class *cls = &draft->cls;
    for (tt_slot_role role = 0; role < TT_SLOT_COUNT; role++) {
        tt_slot_value *slot = &cls->slots[role];
        TT_EACH (setting, draft->settings[role])
            fill_slot(builder, slot, *setting, depth_of(builder, draft, role));
        slot->unknown |= slot->store && slot->candidates.count != 1;
        slot->function = slot->store && !slot->unknown ? slot->candidates.items[0] : NULL;
        if (!cls->record && cls->kind != TT_CLASS_MODULE && role <= TT_SLOT_DEALLOC)
            cls->record = tt_record_of_self(slot->function);
    }
}
