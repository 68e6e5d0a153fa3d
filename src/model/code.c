/* Finds the project's code that allocates instances or writes to members, and puts it in the closure. */
#include "internal.h"

#include <string.h>

/* How many calls above a writer are linked, to see what its parameters are given. */
enum { DEEPEST_CALLER = 3 };

typedef struct {
    tt_node_list writes, releases;
} field_uses;

static const tt_effect *allocation_by(tt_builder *builder, const tt_node *call)
{
    const tt_effect *effects = call->function ? tt_function_effects(call->function) : NULL;
    if (!call->function) {
        const tt_node *target = call->target;
        if (tt_node_is(target, TT_NODE_VARIABLE, TT_OP_NONE) && target->variable->flags & TT_VARIABLE_PARAMETER)
            return NULL;
        target = tt_source_of(builder, target);
        const tt_node *id = tt_calls_one_of(TT_LIST_SLOT_GETTERS, target) ? tt_operand(target, 1) : NULL;
        const char *slot = id && id->place.macro ? id->place.macro->name + strlen("Py_") : NULL;
        slot = target && target->field && target->field->origin == TT_FROM_PYTHON ? target->field->name : slot;
        if (!slot)
            return NULL;
        effects = tt_effects_find(
            &(tt_api_query){.name = tt_format(builder->arena, "_typeobject.%s", slot), .origin = TT_FROM_PYTHON});
    }
    const tt_effect *effect = tt_effect_among(effects, TT_EFFECT_ALLOCATE);
    return effect && !(effect->flags & TT_EFFECT_RAW) ? effect : NULL;
}

/* The struct that a new object is used as: by a cast of the result, or of the local that holds it. */
static const tt_record *record_made_by(tt_builder *builder, const tt_node *call, const tt_effect *effect)
{
    const tt_node *object = effect->flags & TT_EFFECT_IN_PLACE ? tt_operand(call, 0) : call;
    tt_node_list uses = {0};
    TT_PUSH(builder->arena, uses, object);
    const tt_node *holder = object == call && call->parent ? tt_written(call->parent) : object;
    if (holder && holder->variable && !(holder->variable->flags & TT_VARIABLE_STATIC)) {
        tt_nodes later = tt_variable_uses(builder->program, holder->variable);
        TT_EACH (use, later)
            TT_PUSH(builder->arena, uses, *use);
    }
    TT_EACH (use, uses) {
        const tt_record *records[] = {tt_record_of(tt_converted_type(*use)), *use ? tt_record_of((*use)->type) : NULL};
        for (size_t i = 0; i < TT_COUNT(records); i++)
            if (!tt_record_is(records[i], "_object") && !tt_record_is(records[i], "PyVarObject") &&
                tt_classes_with_record(builder->model, records[i]).count)
                return records[i];
    }
    return NULL;
}

static void add_allocation(tt_builder *builder, const tt_map *constructors, const tt_node *call,
                           const tt_effect *effect)
{
    tt_arena *arena = builder->arena;
    const tt_function *function = call->body->function;
    tt_allocation *allocation = TT_NEW(arena, tt_allocation);
    *allocation = (tt_allocation){.call = call, .effect = effect};
    allocation->type = effect->argument >= 0 ? tt_operand(call, (size_t)effect->argument) : NULL;
    const tt_class *named = tt_class_named_by(builder, allocation->type);
    const tt_classes *constructed = tt_map_find(constructors, (const void *)&function, sizeof(void *));
    bool is_given = allocation->type && allocation->type->variable && !tt_parameter_index(allocation->type->variable);
    allocation->exact = named && !named->declared_only;
    if (allocation->exact)
        TT_PUSH(arena, allocation->classes, named);
    else if (constructed && is_given)
        allocation->classes = *constructed;
    else
        allocation->classes = tt_classes_with_record(builder->model, record_made_by(builder, call, effect));
    TT_PUSH(arena, builder->model->allocations, allocation);
    *tt_map_slot(arena, &builder->model->index->allocations, (const void *)&call, sizeof(void *)) = allocation;
    TT_EACH (cls, allocation->classes)
        TT_PUSH(arena, ((tt_class *)*cls)->allocations, allocation);
}

const tt_allocation *tt_allocation_at(const tt_model *model, const tt_node *call)
{
    return tt_map_find(&model->index->allocations, (const void *)&call, sizeof(void *));
}

static bool is_insertion(const tt_effect *effects)
{
    for (; effects->kind != TT_EFFECT_END; effects++)
        if ((effects->kind == TT_EFFECT_KEEP || effects->kind == TT_EFFECT_STEAL) && effects->argument > 0)
            return true;
    return false;
}

/* Whether the use of a field neither replaces the object that it holds nor puts another into that. */
static bool is_read(const tt_node *node)
{
    while (tt_operand(node->parent, 0) == node && !tt_is_object_record(tt_record_of(node->type)) &&
           (node->parent->kind == TT_NODE_INDEX || tt_node_is(node->parent, TT_NODE_UNARY, TT_OP_DEREFERENCE)))
        node = node->parent;
    const tt_function *method = tt_operand(node->parent, 0) == node ? node->parent->function : NULL;
    if (method && method->declared == TT_FROM_PYTHON && is_insertion(tt_function_effects(method)))
        return false;
    if (method && method->flags & TT_FUNCTION_METHOD)
        return method->flags & (TT_FUNCTION_CONST | TT_FUNCTION_DESTRUCTOR) || tt_equal(method->identifier, "ptr");
    return node->flags & TT_NODE_LOADED && !(node->type && tt_type_is(node->type->target, TT_TYPE_POINTER));
}

/* Asks for the uses of a field. Where CPython is the project, every file reads the headers that declare its structs, so
 * only the class's own unit counts. */
static void watch(tt_builder *builder, tt_map *writes, const tt_class *cls, const tt_field *field)
{
    if (field->origin == TT_FROM_PYTHON)
        tt_program_need(builder->program, TT_NEED_USES, field->name, cls->unit);
    else
        tt_need_field_uses(builder->program, field);
    tt_map_object(builder->arena, writes, field->key, strlen(field->key), sizeof(field_uses));
}

static tt_node_list within_reach(tt_builder *builder, const tt_class *cls, const tt_field *field, tt_node_list all)
{
    tt_node_list uses = {0};
    TT_EACH (use, all)
        if (field->origin != TT_FROM_PYTHON || (*use)->body->unit == cls->unit)
            TT_PUSH(builder->arena, uses, *use);
    return uses;
}

static field_uses watched_uses(tt_builder *builder, const tt_map *writes, const tt_class *cls, const tt_field *field)
{
    const field_uses *all = tt_map_get(writes, field->key);
    if (!all)
        return (field_uses){0};
    return (field_uses){.writes = within_reach(builder, cls, field, all->writes),
                        .releases = within_reach(builder, cls, field, all->releases)};
}

/* A struct that holds the member may be assigned as a whole. */
static void add_copies(tt_builder *builder, const tt_class *cls, tt_member *member, const tt_map *writes)
{
    tt_node_list all = {0};
    TT_EACH (field, member->path) {
        tt_node_list uses =
            *field == member->field ? (tt_node_list){0} : watched_uses(builder, writes, cls, *field).writes;
        TT_EACH (use, uses)
            if ((*use)->parent && tt_written((*use)->parent) == *use)
                TT_PUSH(builder->arena, all, *use);
    }
    if (!all.count)
        return;
    TT_EACH (write, member->writes)
        TT_PUSH(builder->arena, all, *write);
    member->writes = all;
}

static void watch_member(tt_builder *builder, tt_map *writes, const tt_class *cls, const tt_member *member)
{
    TT_EACH (field, member->path)
        if ((*field)->origin == cls->record->origin && *field != member->field &&
            tt_type_is((*field)->type, TT_TYPE_RECORD))
            watch(builder, writes, cls, *field);
    if (member->field->origin == cls->record->origin)
        watch(builder, writes, cls, member->field);
}

static void add_writes(tt_builder *builder, tt_class *cls, const tt_map *writes)
{
    tt_map seen = {0};
    TT_EACH (each, cls->members) {
        tt_member *member = (tt_member *)*each;
        if (member->field->origin == cls->record->origin) {
            field_uses uses = watched_uses(builder, writes, cls, member->field);
            member->writes = uses.writes;
            member->releases = uses.releases;
        }
        if (!member->indirect && !member->many)
            add_copies(builder, cls, member, writes);
        TT_EACH (write, member->writes) {
            const tt_function *function = (*write)->body->function;
            bool *listed = tt_attached(builder->program, &seen, function, sizeof *listed);
            if (!*listed)
                TT_PUSH(builder->arena, cls->writers, function);
            *listed = true;
            tt_link_upwards(builder, function, tt_macro_named((*write)->parent, "Py_CLEAR") ? 1 : DEEPEST_CALLER + 1,
                            false);
        }
    }
}

static void add_property(tt_builder *builder, const tt_node *call)
{
    const tt_field *field = tt_storage(tt_operand(call, 2)) ? tt_storage(tt_operand(call, 2))->field : NULL;
    TT_EACH (cls, builder->model->classes) {
        tt_member *member = field && tt_class_is_bound(*cls) ? (tt_member *)tt_class_member(*cls, field) : NULL;
        if (member) {
            member->descriptor = call;
            member->writable = true;
        }
    }
}

static void scan_function(tt_builder *builder, const tt_map *constructors, const tt_map *writes, const tt_body *body)
{
    bool makes = false;
    TT_EACH (each, body->nodes) {
        const tt_node *node = *each;
        const tt_effect *effect = node->kind == TT_NODE_CALL ? allocation_by(builder, node) : NULL;
        field_uses *list = node->kind == TT_NODE_FIELD ? tt_map_get(writes, node->field->key) : NULL;
        makes |= effect || tt_call_has_effect(node, TT_EFFECT_TRACK) || tt_call_has_effect(node, TT_EFFECT_RESIZE);
        if (effect)
            add_allocation(builder, constructors, node, effect);
        else if (list && !is_read(node))
            TT_PUSH(builder->arena, list->writes, node);
        else if (list && node->parent && tt_call_has_effect(node->parent, TT_EFFECT_RELEASE))
            TT_PUSH(builder->arena, list->releases, node);
        else if (body->unit->cxx && tt_calls_one_of(TT_LIST_BINDING_WRITABLE, node))
            add_property(builder, node);
    }
    if (makes) {
        TT_PUSH(builder->arena, builder->model->makers, body->function);
        tt_link_function(builder->program, body->function, TT_ENTRY_DEPTH);
    }
}

/* A function that leaves a GC object untracked may leave that to its callers. */
static void link_trackers(tt_builder *builder, const tt_allocation *allocation)
{
    const tt_function *function = allocation->call->body->function;
    bool gc = allocation->effect->flags & TT_EFFECT_GC;
    TT_EACH (cls, allocation->classes)
        gc |= tt_class_has(*cls, TT_FLAG_GC) == TT_YES;
    bool untracked =
        !(allocation->effect->flags & TT_EFFECT_TRACKED) || tt_calls_with_effect(function, TT_EFFECT_UNTRACK);
    if (gc && untracked && !tt_calls_with_effect(function, TT_EFFECT_TRACK))
        tt_link_upwards(builder, function, DEEPEST_CALLER + 1, true);
}

/* A unit that is modelled alone does not know the others' classes. What was asked of it shows which of its
 * functions the whole program will link, and linking them now saves a parse for each step from them. */
static void link_expected(tt_builder *builder, const tt_function_list *functions, const tt_map *writes)
{
    tt_map asked = {0};
    tt_map bodies = {0};
    TT_EACH (need, *builder->program->options.asked)
        if (need->kind == TT_NEED_BODY && need->shallow)
            tt_map_add(builder->arena, &bodies, need->name);
        else if (need->kind == TT_NEED_USES && !need->shallow && !tt_list_has(TT_LIST_ALLOCATOR_MENTIONS, need->name) &&
                 !tt_list_has(TT_LIST_TYPE_MENTIONS, need->name))
            tt_map_add(builder->arena, &asked, need->name);
    TT_EACH (function, *functions) {
        if (tt_map_get(&bodies, (*function)->identifier))
            tt_link_function(builder->program, *function, 1);
        TT_EACH (node, (*function)->body->nodes) {
            const tt_field *field = (*node)->kind == TT_NODE_FIELD ? (*node)->field : NULL;
            const tt_function *callee = (*node)->kind == TT_NODE_CALL ? (*node)->function : NULL;
            if (field && field->origin == TT_FROM_PROJECT && tt_map_get(&asked, field->name) &&
                !tt_map_get(writes, field->key) && !is_read(*node))
                tt_link_upwards(builder, *function, DEEPEST_CALLER + 1, false);
            else if (callee && callee->declared != TT_FROM_LIBRARY && callee->flags & TT_FUNCTION_EXTERNAL &&
                     tt_map_get(&asked, callee->identifier))
                tt_link_upwards(builder, *function, DEEPEST_CALLER, false);
        }
    }
}

/* A unit lists its functions in the order in which they were asked for, which must not affect a result. */
static int compare_functions(const void *left_pointer, const void *right_pointer)
{
    const tt_function *left = *(const tt_function *const *)left_pointer;
    const tt_function *right = *(const tt_function *const *)right_pointer;
    int order = tt_span_compare(tt_place_span(left->place), tt_place_span(right->place));
    return order ? order : strcmp(left->key, right->key);
}

void tt_find_code(tt_builder *builder)
{
    for (const char *const *name = tt_list(TT_LIST_ALLOCATOR_MENTIONS); *name; name++)
        tt_program_need(builder->program, TT_NEED_USES, *name, NULL);
    tt_map constructors = {0};
    tt_map writes = {0};
    TT_EACH (cls, builder->model->classes) {
        TT_EACH (member, (*cls)->members)
            watch_member(builder, &writes, *cls, *member);
        for (tt_slot_role role = TT_SLOT_ALLOC; role <= TT_SLOT_NEW; role++) {
            tt_classes *same = tt_attached(builder->program, &constructors, (*cls)->slots[role].function, sizeof *same);
            TT_PUSH(builder->arena, *same, *cls);
        }
    }
    /* What the compiler writes only copies or destroys, and is lowered or not by chance. */
    tt_function_list functions = {0};
    TT_EACH (body, builder->bodies)
        if ((*body)->function && !((*body)->function->flags & TT_FUNCTION_IMPLICIT) &&
            !tt_list_matches(TT_LIST_GENERATED_NAMES, (*body)->function->name))
            TT_PUSH(builder->arena, functions, (*body)->function);
    TT_SORT(functions, compare_functions);
    TT_EACH (function, functions)
        scan_function(builder, &constructors, &writes, (*function)->body);
    TT_EACH (cls, builder->model->classes)
        add_writes(builder, (tt_class *)*cls, &writes);
    TT_EACH (allocation, builder->model->allocations)
        link_trackers(builder, *allocation);
    if (builder->program->options.asked)
        link_expected(builder, &functions, &writes);
}
