/* gc-base-chain: a subtype's traverse, clear or dealloc leaves out its base's, or calls it in a way that recurses. */
#include "gc_dealloc.h"
#include "instances.h"

static tt_handling handling_of(tt_check *check, const tt_class *cls, const tt_member *member, tt_slot_role role)
{
    if (role == TT_SLOT_TRAVERSE)
        return tt_member_visited(check->flow, cls, member);
    return (role == TT_SLOT_CLEAR ? tt_member_cleared : tt_member_released)(check->flow, cls, member);
}

static bool passes_self(const tt_event *event)
{
    TT_EACH (argument, event->arguments)
        if ((*argument)->kind == TT_TERM_SELF)
            return true;
    return false;
}

/* Whether the event may do the work of Python's base type: a call through its slot, or a use of its fields. */
static bool serves_builtin(const tt_class *cls, const tt_event *event, tt_slot_role role)
{
    if (event->kind == TT_EVENT_VISIT)
        return !tt_term_is(event->object, TT_TERM_TYPE) && !tt_member_of(cls, event->object);
    if (event->kind == TT_EVENT_LOAD && event->location->origin->kind == TT_TERM_SELF) {
        const tt_field *field = tt_term_field(event->location);
        return field && field->origin == TT_FROM_PYTHON && !tt_equal(field->record->name, "_object") &&
               !tt_equal(field->record->name, "_typeobject") && !tt_class_member(cls, field) &&
               !(cls->weak_list && tt_equal(cls->weak_list->key, field->key));
    }
    if (event->kind != TT_EVENT_CALL || !passes_self(event))
        return false;
    if (event->slot)
        return tt_slot_role_named(event->slot) <= role;
    return event->opaque || (role != TT_SLOT_TRAVERSE && event->function &&
                             tt_list_matches(TT_LIST_CONTAINER_CLEARS, event->function->name));
}

/* What the class's slot leaves undone of the work of its bases. */
typedef struct {
    tt_members members; /* Of the project's bases. */
    bool builtin;       /* The references of Python's base type. */
} omission;

static bool matters(tt_check *check, const tt_class *cls, const tt_member *member, tt_slot_role role)
{
    const tt_member_facts *facts = tt_facts_of_member(check->flow, cls, member);
    if (role == TT_SLOT_CLEAR)
        return facts->cyclic && facts->set_again;
    return role == TT_SLOT_DEALLOC || facts->holds > TT_HOLDS_INERT || member->is_dict;
}

static bool owes_builtin(tt_check *check, const tt_class *cls, tt_slot_role role)
{
    const tt_builtin *builtin = tt_class_builtin(cls);
    if (!builtin || builtin->gc != TT_YES || (role == TT_SLOT_CLEAR && !builtin->clears))
        return false;
    tt_events events = tt_events_below(check->flow, tt_slot_context(check->flow, cls, role));
    TT_EACH (event, events)
        if (serves_builtin(cls, *event, role))
            return false;
    return true;
}

static omission omission_of(tt_check *check, const tt_class *cls, tt_slot_role role)
{
    const tt_context *context = tt_slot_context(check->flow, cls, role);
    /* A tp_traverse of its own keeps a type from inheriting tp_clear. */
    bool owed = cls->slots[role].store ? context && !context->incomplete
                                       : role == TT_SLOT_CLEAR && cls->slots[TT_SLOT_TRAVERSE].store;
    if (!owed || !tt_class_is_checkable(cls) || tt_class_is_bound(cls) || cls->kind == TT_CLASS_MODULE ||
        (role != TT_SLOT_DEALLOC && tt_class_has(cls, TT_FLAG_GC) != TT_YES))
        return (omission){0};
    const tt_class *base = cls->base;
    const tt_function *inherited = base ? tt_class_slot(base, role).function : NULL;
    tt_events events = tt_events_below(check->flow, context);
    TT_EACH (event, events)
        if (inherited && (*event)->context->function == inherited)
            return (omission){0};
    omission found = {.builtin = owes_builtin(check, cls, role)};
    if (!base)
        return found;
    bool partly = false;
    TT_EACH (theirs, base->members) {
        const tt_member *member = tt_class_member(cls, (*theirs)->field);
        if (!member || handling_of(check, base, *theirs, role).done != TT_YES)
            continue;
        tt_answer done = handling_of(check, cls, member, role).done;
        partly |= done != TT_NO;
        if (done == TT_NO && matters(check, cls, member, role))
            TT_PUSH(check->arena, found.members, member);
    }
    /* A function that does its base's work itself, and misses a member, is for the rules about members. */
    found.members.count = partly ? 0 : found.members.count;
    return found;
}

bool tt_breaks_chain(tt_check *check, const tt_class *cls, tt_slot_role role)
{
    return check->settings->enabled[TT_RULE_GC_BASE_CHAIN] && cls->base && omission_of(check, cls, role).members.count;
}

static void check_omission(tt_check *check, const tt_class *cls, tt_slot_role role)
{
    static const char *const undone[] = {"visited", "cleared", "released"};
    omission found = omission_of(check, cls, role);
    if (!found.builtin && !found.members.count)
        return;
    const tt_function *function = cls->slots[role].function;
    const char *base = cls->base ? cls->base->name : cls->builtin->name;
    const char *slot = tt_slot_name(cls, role);
    const char *lost =
        found.members.count ? tt_format(check->arena, "'%s'", found.members.items[0]->name) : "what the base holds";
    tt_diagnostic diagnostic = {
        .rule = TT_RULE_GC_BASE_CHAIN,
        .message =
            function
                ? tt_format(check->arena, "'%s' does not call the %s of the base '%s', so %s is never %s",
                            function->name, slot, base, lost, undone[role])
                : tt_format(
                      check->arena,
                      "'%s' sets tp_traverse, so it does not inherit the tp_clear of '%s', and %s is never cleared",
                      cls->name, base, lost),
        .callee = base,
        .place = function ? function->place : cls->slots[TT_SLOT_TRAVERSE].named->place,
        .function = function,
        .owner = cls,
        .role = role,
        .members = found.members,
        .variant = function ? TT_CHAIN_NOT_CALLED : TT_CHAIN_CLEAR_NOT_INHERITED};
    tt_add_note(check, &diagnostic.notes, cls->nodes.base, "'%s' derives from '%s' here", cls->name, base);
    TT_EACH (member, found.members) {
        const tt_node *node = handling_of(check, cls->base, tt_class_member(cls->base, (*member)->field), role).node;
        tt_add_note(check, &diagnostic.notes, node, "'%s' is %s by the base here", (*member)->name, undone[role]);
    }
    tt_report(check, &diagnostic);
}

typedef struct {
    tt_check *check;
    const tt_class *cls;
    tt_slot_role role;
} search;

static tt_state step(void *data, tt_state state, const tt_event *event, const tt_path *path)
{
    const search *self = data;
    tt_check *check = self->check;
    if (tt_tests_type(event))
        return TT_STOP;
    if ((event->kind != TT_EVENT_CALL && event->kind != TT_EVENT_ENTER) || !passes_self(event) ||
        tt_slot_role_named(event->slot) != self->role)
        return state;
    const tt_class *called = tt_class_of_type(check->flow, event->type);
    tt_diagnostic diagnostic = {
        .rule = TT_RULE_GC_BASE_CHAIN, .callee = event->slot, .owner = self->cls, .role = self->role};
    if (tt_term_is(event->type, TT_TERM_SLOT) && tt_term_is_own_type(event->type->base) &&
        (tt_has_subclass_instances(self->cls) || self->cls->subclasses.count)) {
        diagnostic.variant = TT_CHAIN_THROUGH_OWN_TYPE;
        diagnostic.message = tt_format(check->arena,
                                       "the base's %s is found through the object's own type, so it recurses "
                                       "without end for a subclass of '%s'",
                                       event->slot, self->cls->name);
        tt_add_note(check, &diagnostic.notes, self->cls->nodes.flags, "'%s' can have subclasses", self->cls->name);
    } else if (self->role == TT_SLOT_DEALLOC && called && called != self->cls && called->form == TT_FORM_SPEC &&
               tt_class_is_checkable(called) && !called->slots[TT_SLOT_DEALLOC].store) {
        diagnostic.variant = TT_CHAIN_TO_DEFAULT;
        diagnostic.message =
            tt_format(check->arena, "'%s' has Python's default tp_dealloc, which calls that of '%s' again without end",
                      called->name, self->cls->name);
        tt_add_note(check, &diagnostic.notes, called->nodes.slots, "its slots have no Py_tp_dealloc");
    } else {
        return TT_STOP;
    }
    diagnostic.trace = tt_path_trace(check->arena, path);
    tt_report(check, &diagnostic);
    return TT_STOP;
}

/* The first heap type above a static base owes the visit of the type, which that base's function does not make. */
static void check_inherited_traverse(tt_check *check, const tt_class *cls)
{
    bool static_base = cls->base ? cls->base->kind == TT_CLASS_STATIC : cls->builtin && cls->builtin->gc == TT_YES;
    if (cls->kind != TT_CLASS_HEAP || cls->form == TT_FORM_ASSIGNED || tt_class_is_bound(cls) || !static_base ||
        cls->slots[TT_SLOT_TRAVERSE].store || cls->own_flags.some & TT_FLAG_GC ||
        tt_class_has(cls, TT_FLAG_GC) != TT_YES)
        return;
    const char *base = cls->base ? cls->base->name : cls->builtin->name;
    tt_diagnostic diagnostic = {
        .rule = TT_RULE_GC_BASE_CHAIN,
        .message = tt_format(check->arena,
                             "the heap type '%s' inherits the tp_traverse of the static type '%s', which does "
                             "not visit an instance's type",
                             cls->name, base),
        .callee = base,
        .place = cls->place,
        .owner = cls,
        .role = TT_SLOT_COUNT,
        .variant = TT_CHAIN_STATIC_TRAVERSE};
    tt_add_note(check, &diagnostic.notes, cls->nodes.base, "'%s' derives from '%s' here", cls->name, base);
    tt_report(check, &diagnostic);
}

/* Whether the event may free the object, keep it for later or revive it. */
static bool may_dispose(const tt_dealloc *dealloc, const tt_event *event)
{
    tt_act act = tt_act_of(dealloc, event);
    if (act != TT_ACT_NONE)
        return act != TT_ACT_UNTRACK && act != TT_ACT_CLEAR_WEAKREFS && act != TT_ACT_CLEAR_DICT;
    if (tt_event_does(event, TT_EFFECT_FREE))
        return !tt_term_source(event->object);
    if (event->kind != TT_EVENT_CALL)
        return event->widened;
    bool pythons = event->function && event->function->declared == TT_FROM_PYTHON && !event->opaque;
    return !pythons && (event->with_self || event->slot || !event->function);
}

/* A deallocator that only raises or aborts is for objects that are meant to live on. One that releases something is
 * not. */
static void check_free(tt_dealloc *dealloc)
{
    const tt_class *cls = dealloc->cls;
    if (!dealloc->self || dealloc->context->incomplete || !cls->slots[TT_SLOT_DEALLOC].store ||
        tt_class_is_bound(cls) || !tt_has_instances(cls))
        return;
    bool tears_down = false;
    TT_EACH (event, tt_events_below(dealloc->check->flow, dealloc->context)) {
        if (may_dispose(dealloc, *event))
            return;
        TT_EACH (argument, (*event)->arguments)
            tears_down |= (*argument)->origin == dealloc->self && tt_term_field(*argument) &&
                          tt_term_field(*argument)->origin == TT_FROM_PROJECT;
    }
    if (!tears_down)
        return;
    const char *message =
        tt_format(dealloc->check->arena, "'%s' neither frees the '%s' nor calls the tp_dealloc of its base",
                  dealloc->context->function->name, cls->name);
    tt_report_dealloc(dealloc, NULL,
                      (tt_diagnostic){.variant = TT_CHAIN_NOT_FREED, .callee = "tp_free", .message = message});
}

/* The state says whether the object has been untracked. */
static tt_state until_chained(const tt_dealloc *dealloc, tt_state untracked, const tt_event *event, const tt_path *path)
{
    tt_act act = tt_act_of(dealloc, event);
    if (act == TT_ACT_TRACK || act == TT_ACT_UNTRACK)
        return act == TT_ACT_UNTRACK;
    if (act == TT_ACT_CHAIN && untracked && tt_chains_to_builtin(dealloc, event)) {
        tt_diagnostic diagnostic = {.variant = TT_CHAIN_UNTRACKED, .callee = "tp_dealloc"};
        diagnostic.message = tt_format(dealloc->check->arena,
                                       "the tp_dealloc of '%s' expects a tracked object, and gets an untracked '%s'",
                                       tt_class_builtin(dealloc->cls)->name, dealloc->cls->name);
        tt_add_note(dealloc->check, &diagnostic.notes, tt_last_change(dealloc, path), "it is untracked here");
        tt_report_dealloc(dealloc, path, diagnostic);
    }
    return act == TT_ACT_CHAIN || act == TT_ACT_ESCAPE || act == TT_ACT_FREE ? TT_STOP : untracked;
}

static void check_dealloc(tt_dealloc *dealloc)
{
    const tt_builtin *builtin = tt_class_builtin(dealloc->cls);
    check_free(dealloc);
    if (builtin && builtin->dealloc_tracked)
        tt_follow_dealloc(dealloc, until_chained);
}

void tt_check_gc_base_chain(tt_check *check)
{
    tt_each_dealloc((tt_dealloc){.check = check, .rule = TT_RULE_GC_BASE_CHAIN}, check_dealloc);
    TT_EACH (cls, check->model->classes) {
        if (!tt_class_is_checkable(*cls) || (*cls)->kind == TT_CLASS_MODULE)
            continue;
        check_inherited_traverse(check, *cls);
        for (tt_slot_role role = TT_SLOT_TRAVERSE; role <= TT_SLOT_DEALLOC; role++) {
            search self = {.check = check, .cls = *cls, .role = role};
            check_omission(check, *cls, role);
            if ((*cls)->slots[role].store)
                tt_follow(tt_slot_context(check->flow, *cls, role), &(tt_automaton){.step = step, .data = &self});
        }
    }
}
