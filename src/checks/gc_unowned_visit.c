/* gc-unowned-visit: a traverse function reports a reference that its object does not own, so that the collector counts
 * it once too often. */
#include "gc_members.h"

typedef struct {
    tt_check *check;
    const tt_class *cls;
} search;

static bool has_dictionary(const tt_class *cls)
{
    for (; cls; cls = cls->base)
        if (tt_class_adds_dict(cls) == TT_YES || cls->unknown_base || (cls->builtin && cls->builtin->has_dict))
            return true;
    return false;
}

static bool is_own_dict_offset(tt_check *check, const tt_term *value)
{
    const tt_field *offset = tt_term_field(value);
    return offset && tt_term_is_own_type(tt_term_pointer(tt_term_source(value))) &&
           tt_list_has(TT_LIST_DICT_OFFSET_FIELDS, tt_field_name(check->arena, offset));
}

/* Whether the object is read at the tp_dictoffset of the instance's actual type, which may be a subclass. */
static bool is_dictionary_of_subclass(tt_check *check, const tt_term *object)
{
    const tt_term *place = tt_term_source(object);
    if (!tt_term_is(place, TT_TERM_ELEMENT))
        return false;
    const tt_function *getter = place->base->kind == TT_TERM_RESULT ? place->base->node->function : NULL;
    if (getter)
        return tt_term_is(place->base->base, TT_TERM_SELF) && tt_list_has(TT_LIST_MANAGED_DICT_GETTERS, getter->name);
    return place->base->kind == TT_TERM_SELF && is_own_dict_offset(check, place->index);
}

/* What Python's own traverse function visits for a subclass. */
static const char *visited_for_subclasses(const search *self, tt_diagnostic *diagnostic, const tt_event *event)
{
    const tt_class *cls = self->cls;
    bool managed = event->kind == TT_EVENT_EFFECT && tt_term_is(event->object, TT_TERM_SELF);
    const char *what = NULL;
    if (cls->kind == TT_CLASS_STATIC && event->kind == TT_EVENT_VISIT && tt_term_is_own_type(event->object)) {
        diagnostic->variant = TT_UNOWNED_TYPE;
        what = "is static, but visits the type of its object";
    } else if (!has_dictionary(cls) && (managed ? tt_class_has(cls, TT_FLAG_MANAGED_DICT) == TT_NO
                                                : is_dictionary_of_subclass(self->check, event->object))) {
        diagnostic->variant = TT_UNOWNED_DICTIONARY;
        what = "visits a dictionary that only its subclasses have";
    }
    if (!what || !(cls->flags.some & TT_FLAG_BASE_TYPE))
        return NULL;
    tt_add_note(self->check, &diagnostic->notes, cls->nodes.flags,
                "'%s' can be subclassed, and Python makes that visit for a subclass", cls->name);
    return what;
}

/* Whether the object lies in another of the project's objects, which visits it itself. */
static const tt_class *other_owner(const search *self, const tt_term *object)
{
    const tt_term *holder = tt_term_pointer(tt_term_source(object));
    const tt_field *field = tt_term_field(object);
    if (!field || !tt_member_of(self->cls, holder) || !tt_term_source(holder))
        return NULL;
    TT_EACH (other, tt_classes_with_record(self->check->model, field->record)) {
        const tt_member *member = tt_class_member(*other, field);
        if (member && tt_is_object_record(field->record) && tt_class_has(*other, TT_FLAG_GC) == TT_YES &&
            tt_member_visited(self->check->flow, *other, member).done == TT_YES)
            return *other;
    }
    return NULL;
}

/* Whether clear or dealloc drops the object, or takes it from its place. */
static bool is_released(const search *self, const tt_term *object)
{
    bool released = false;
    for (tt_slot_role role = TT_SLOT_CLEAR; role <= TT_SLOT_DEALLOC; role++)
        TT_EACH (event, tt_events_below(self->check->flow, tt_slot_context(self->check->flow, self->cls, role)))
            released |=
                (*event)->kind == TT_EVENT_STORE
                    ? (*event)->old == object
                    : (*event)->effect && (*event)->effect->kind == TT_EFFECT_RELEASE && (*event)->object == object;
    return released;
}

static const char *not_its_own(const search *self, tt_diagnostic *diagnostic, const tt_term *object)
{
    tt_check *check = self->check;
    const tt_member *member = tt_member_of(self->cls, object);
    /* A release settles it, and spares reading the stores. */
    if (member && (member->owning || tt_member_released(check->flow, self->cls, member).done != TT_NO))
        return NULL;
    const tt_member_facts *facts = member ? tt_facts_of_member(check->flow, self->cls, member) : NULL;
    if (facts && facts->ownership == TT_BORROWED && facts->holds != TT_HOLDS_INERT) {
        diagnostic->callee = member->name;
        TT_PUSH(check->arena, diagnostic->members, member);
        tt_add_note(check, &diagnostic->notes, facts->ownership_node, "'%s' %s", member->name, facts->ownership_reason);
        return tt_format(check->arena, "visits '%s', which it only borrows", member->name);
    }
    diagnostic->variant = TT_UNOWNED_SHARED;
    const tt_term *source = tt_term_source(object);
    if (tt_term_is(source, TT_TERM_VARIABLE) && source->variable->origin == TT_FROM_PROJECT &&
        source->variable->flags & TT_VARIABLE_STATIC && self->cls->kind != TT_CLASS_MODULE &&
        !is_released(self, object)) {
        diagnostic->callee = source->variable->name;
        return tt_format(check->arena, "visits the global '%s' once for each instance", diagnostic->callee);
    }
    const tt_class *other = member ? NULL : other_owner(self, object);
    if (!other || is_released(self, object))
        return NULL;
    diagnostic->callee = tt_term_field(object)->name;
    tt_add_note(check, &diagnostic->notes,
                tt_member_visited(check->flow, other, tt_class_member(other, tt_term_field(object))).node,
                "'%s' visits it here", other->name);
    return tt_format(check->arena, "visits '%s', which belongs to a '%s'", diagnostic->callee, other->name);
}

typedef struct {
    const tt_term *left, *right;
    bool releases_left, releases_right; /* On a path where the two are equal. */
} pair;

static bool compares(const tt_event *event, const pair *both)
{
    const tt_term *test = event->kind == TT_EVENT_ASSUME ? event->object : NULL;
    return tt_term_is(test, TT_TERM_OPERATION) && (test->op == TT_OP_EQUAL || test->op == TT_OP_NOT_EQUAL) &&
           ((test->base == both->left && test->index == both->right) ||
            (test->base == both->right && test->index == both->left));
}

static bool finds_unequal(const tt_event *event, const pair *both)
{
    return compares(event, both) && (event->object->op == TT_OP_EQUAL) == (event->nullness == TT_ZERO);
}

static tt_state step_while_equal(void *data, tt_state state, const tt_event *event, const tt_path *path)
{
    (void)path;
    pair *both = data;
    if (tt_event_does(event, TT_EFFECT_RELEASE)) {
        both->releases_left |= event->object == both->left;
        both->releases_right |= event->object == both->right;
    }
    return finds_unequal(event, both) ? TT_STOP : state;
}

static const tt_event *visit_of(const tt_events *events, const tt_term *object)
{
    TT_EACH (event, *events)
        if ((*event)->kind == TT_EVENT_VISIT && (*event)->object == object)
            return *event;
    return NULL;
}

/* Two members of which the deallocator releases only one if they are equal have one reference between them. */
static void check_pair(const search *self, const tt_context *dealloc, const tt_event *test)
{
    tt_check *check = self->check;
    pair both = {.left = test->object->base, .right = test->object->index};
    const tt_member *left = tt_member_of(self->cls, both.left);
    const tt_member *right = tt_member_of(self->cls, both.right);
    if (!left || !right || left == right || !finds_unequal(test, &both) || !is_released(self, both.left) ||
        !is_released(self, both.right))
        return;
    tt_events events = tt_events_below(check->flow, tt_slot_context(check->flow, self->cls, TT_SLOT_TRAVERSE));
    TT_EACH (event, events)
        if (compares(*event, &both))
            return;
    if (!visit_of(&events, both.left) || !visit_of(&events, both.right) ||
        !tt_follow(dealloc, &(tt_automaton){.step = step_while_equal, .data = &both}) ||
        both.releases_left == both.releases_right)
        return;
    const tt_member *shared = both.releases_left ? right : left;
    tt_diagnostic diagnostic = {
        .rule = TT_RULE_GC_UNOWNED_VISIT,
        .message =
            tt_format(check->arena, "'%s' visits both '%s' and '%s', which have one reference when they are equal",
                      self->cls->name, left->name, right->name),
        .callee = shared->name,
        .node = tt_member_visited(check->flow, self->cls, shared).node,
        .owner = self->cls,
        .role = TT_SLOT_TRAVERSE,
        .variant = TT_UNOWNED_ALIAS};
    tt_add_note(check, &diagnostic.notes, test->node, "'%s' is released only if they differ", shared->name);
    tt_report(check, &diagnostic);
}

static void check_pairs(const search *self)
{
    const tt_context *dealloc = tt_slot_context(self->check->flow, self->cls, TT_SLOT_DEALLOC);
    TT_EACH (event, tt_events_below(self->check->flow, dealloc))
        if ((*event)->kind == TT_EVENT_ASSUME && tt_term_is((*event)->object, TT_TERM_OPERATION))
            check_pair(self, dealloc, *event);
}

static tt_state step(void *data, tt_state state, const tt_event *event, const tt_path *path)
{
    const search *self = data;
    if (!tt_is_visit(event))
        return state;
    tt_diagnostic diagnostic = {.rule = TT_RULE_GC_UNOWNED_VISIT,
                                .callee = self->cls->identifier,
                                .owner = self->cls,
                                .role = TT_SLOT_TRAVERSE};
    const char *fault = visited_for_subclasses(self, &diagnostic, event);
    fault = fault || event->kind != TT_EVENT_VISIT ? fault : not_its_own(self, &diagnostic, event->object);
    if (!fault)
        return state;
    diagnostic.message = tt_format(self->check->arena, "'%s' %s", self->cls->name, fault);
    diagnostic.trace = tt_path_trace(self->check->arena, path);
    diagnostic.node = tt_visible_node(
        self->check, tt_frame_naming(diagnostic.trace.items[diagnostic.trace.count - 1], event->object));
    tt_report(self->check, &diagnostic);
    return state;
}

/* For a class that is put together at run time. A test of the offset, which is the state, shows that the function
 * serves types with no dictionary too. */
static tt_state step_in_open_class(void *data, tt_state test, const tt_event *event, const tt_path *path)
{
    const search *self = data;
    tt_check *check = self->check;
    if (event->kind == TT_EVENT_ASSUME && is_own_dict_offset(check, event->object))
        return tt_event_state(event);
    if (!test || event->kind != TT_EVENT_VISIT || !is_dictionary_of_subclass(check, event->object))
        return test;
    tt_diagnostic diagnostic = {
        .rule = TT_RULE_GC_UNOWNED_VISIT,
        .message = tt_format(check->arena, "'%s' visits a dictionary that a subclass may have added", self->cls->name),
        .callee = self->cls->identifier,
        .trace = tt_path_trace(check->arena, path),
        .owner = self->cls,
        .role = TT_SLOT_TRAVERSE,
        .variant = TT_UNOWNED_DICTIONARY};
    tt_add_note(check, &diagnostic.notes, tt_state_event(test)->node,
                "this is the offset of the object's actual type, and Python visits a subclass's dictionary itself");
    tt_report(check, &diagnostic);
    return TT_STOP;
}

static void check_open_classes(tt_check *check, const tt_registration *registration)
{
    TT_EACH (cls, tt_classes_of(check->model, registration)) {
        search self = {check, *cls};
        if ((*cls)->open && !(*cls)->generated && !(*cls)->partial && tt_class_has(*cls, TT_FLAG_BASE_TYPE) != TT_NO)
            tt_follow(tt_root_context(check->flow, registration),
                      &(tt_automaton){.step = step_in_open_class, .data = &self});
    }
}

void tt_check_gc_unowned_visit(tt_check *check)
{
    TT_EACH (registration, check->program->registrations)
        check_open_classes(check, registration);
    TT_EACH (cls, check->model->classes) {
        search self = {check, *cls};
        if (!tt_class_is_checkable(*cls) || !(*cls)->slots[TT_SLOT_TRAVERSE].function)
            continue;
        tt_follow(tt_slot_context(check->flow, *cls, TT_SLOT_TRAVERSE), &(tt_automaton){.step = step, .data = &self});
        check_pairs(&self);
    }
}
