/* The fixes of gc-base-chain, and the call of a base's function that they and new functions make. */
#include "gc.h"
#include "omissions.h"
#include "returning.h"

#include <string.h>

static bool is_declared_before(tt_span declaration, const tt_unit *unit, const tt_class *cls, tt_span place)
{
    return unit == cls->unit && declaration.file &&
           (!tt_equal(declaration.file, place.file) || declaration.begin < place.begin);
}

static bool is_visible(const tt_function *function, const tt_class *cls, tt_span place)
{
    bool visible = is_declared_before(function->extent, function->unit, cls, place);
    TT_EACH (prototype, function->prototypes)
        visible |= is_declared_before(*prototype, function->unit, cls, place);
    return visible && function->body && function->body->parameters.count && !(function->flags & TT_FUNCTION_LAMBDA);
}

static const char *call_by_name(tt_draft *draft, const tt_class *cls, const tt_function *function, const char *object)
{
    const tt_record *taken = tt_record_of(function->body->parameters.items[0]->type);
    if (taken && !tt_list_has(TT_LIST_OBJECT_RECORDS, taken->name))
        object = tt_pointer_cast(draft, cls, tt_record_spelling(draft, cls->base ? cls->base : cls, taken),
                                 *object == '(' ? strchr(object, ')') + 1 : object);
    return tt_format(draft->fixer->arena, "%s(%s", function->name, object);
}

const char *tt_clear_call(const tt_survey *dealloc)
{
    const tt_function *clear = dealloc->cls->slots[TT_SLOT_CLEAR].function;
    if (!clear || !is_visible(clear, dealloc->cls, dealloc->function->extent))
        return NULL;
    const tt_variable *own = dealloc->function->body->parameters.items[0];
    if (tt_record_of(own->type) == tt_record_of(clear->body->parameters.items[0]->type) && *own->name)
        return tt_format(dealloc->arena, "%s(%s);", clear->name, own->name);
    return tt_format(dealloc->arena, "%s);", call_by_name(dealloc->draft, dealloc->cls, clear, tt_spell_self(dealloc)));
}

static bool builtin_has(const tt_builtin *builtin, tt_slot_role role)
{
    if (role == TT_SLOT_DEALLOC)
        return !builtin->is_object;
    return role == TT_SLOT_CLEAR ? builtin->clears : builtin->gc == TT_YES;
}

const char *tt_base_call(tt_draft *draft, const tt_class *cls, tt_slot_role role, const char *object, tt_span place)
{
    tt_arena *arena = draft->fixer->arena;
    const tt_builtin *builtin = tt_class_builtin(cls);
    const tt_class *provider = cls->base ? tt_slot_provider(cls->base, role) : NULL;
    const tt_function *function = provider ? provider->slots[role].function : NULL;
    const char *slot = tt_slot_name(cls, role);
    const char *call = NULL;
    if (cls->kind == TT_CLASS_MODULE)
        return NULL;
    if (function && is_visible(function, cls, place))
        call = call_by_name(draft, cls, function, object);
    else if (provider && provider->kind == TT_CLASS_STATIC && provider->variable)
        call = tt_format(arena, "%s.%s(%s", provider->variable->name, slot, object);
    else if (provider || !builtin || builtin->gc == TT_MAYBE)
        tt_draft_decline(draft, TT_NOWHERE, tt_format(arena, "the %s of the base cannot be named here", slot));
    else if (builtin_has(builtin, role))
        call = tt_format(arena, tt_starts_with(builtin->name, "PyExc_") ? "((PyTypeObject *)%s)->%s(%s" : "%s.%s(%s",
                         builtin->name, slot, object);
    return call ? tt_format(arena, "%s%s)", call, role == TT_SLOT_TRAVERSE ? ", visit, arg" : "") : NULL;
}

bool tt_base_handles_type(const tt_class *cls, tt_slot_role role)
{
    const tt_class *provider = cls->base ? tt_slot_provider(cls->base, role) : NULL;
    return provider && provider->kind == TT_CLASS_HEAP;
}

static const char *base_call_in(const tt_survey *slot, tt_slot_role role)
{
    const char *call = tt_base_call(slot->draft, slot->cls, role, tt_spell_self(slot), slot->function->extent);
    if (!call) {
        tt_draft_decline(slot->draft, TT_NOWHERE, "the base has no such function");
        return "";
    }
    if (role != TT_SLOT_TRAVERSE)
        return call;
    return tt_format(slot->arena, "%.*s%s, %s)", (int)(strlen(call) - strlen("visit, arg)")), call,
                     tt_spell_parameter(slot->draft, slot->function, 1),
                     tt_spell_parameter(slot->draft, slot->function, 2));
}

/* What the base's function does from then on, this one must no longer do. */
static tt_statements left_to_base(const tt_survey *slot, tt_slot_role role)
{
    tt_statements statements = {0};
    TT_EACH (event, slot->context->events) {
        bool handles =
            role == TT_SLOT_TRAVERSE ? (*event)->kind == TT_EVENT_VISIT : tt_event_does(*event, TT_EFFECT_RELEASE);
        if (!handles || !tt_term_is_own_type((*event)->object) || !tt_base_handles_type(slot->cls, role))
            continue;
        if (tt_written_statement((*event)->node))
            TT_PUSH(slot->arena, statements, tt_written_statement((*event)->node));
    }
    if (!statements.count && tt_base_handles_type(slot->cls, role) &&
        tt_first_doing(slot, TT_VISITS_TYPE | TT_RELEASES_TYPE))
        tt_draft_decline(slot->draft, TT_NOWHERE, "a helper handles the type, which the base would do again");
    return statements;
}

static void chain_dealloc(const tt_survey *dealloc)
{
    tt_draft *draft = dealloc->draft;
    const tt_builtin *builtin = dealloc->cls->builtin;
    const char *code = tt_format(dealloc->arena, "%s;", base_call_in(dealloc, TT_SLOT_DEALLOC));
    if (builtin && builtin->dealloc_tracked && tt_first_doing(dealloc, TT_UNTRACKS))
        code = tt_format(dealloc->arena, "PyObject_GC_Track(%s);\n%s", tt_spell_self(dealloc), code);
    tt_statements gone = left_to_base(dealloc, TT_SLOT_DEALLOC);
    const tt_node *call = NULL;
    TT_EACH (event, dealloc->context->events)
        call = tt_event_does(*event, TT_EFFECT_FREE) && (*event)->object == dealloc->object ? (*event)->node : call;
    if (!tt_first_doing(dealloc, TT_FREES | TT_HANDS_OUT | TT_RELEASES_TYPE) && dealloc->top.count &&
        !tt_leaves_after(dealloc->function->body, dealloc->top.items[0])) {
        tt_put_after(draft, dealloc->top.items[dealloc->top.count - 1], code);
        return;
    }
    const tt_statement *end = tt_sole_statement(call);
    if (!call || !end || tt_all_doing(dealloc, TT_FREES).count != 1) {
        tt_draft_decline(draft, TT_NOWHERE, "the function does not free the object in one statement of its own");
        return;
    }
    /* The free goes as the rest does, so that the variables which only it used go too. */
    TT_PUSH(dealloc->arena, gone, end);
    const tt_statement *before = NULL;
    TT_EACH (statement, dealloc->top)
        if ((*statement)->index < end->index && (*statement)->parent == end->parent &&
            ((*statement)->kind != TT_STATEMENT_DECLARATION || tt_does(dealloc, *statement, TT_ACTS)))
            before = *statement;
    const tt_text *text = tt_draft_text(draft, end->extent);
    const tt_node *type = call->target ? tt_operand(call->target, 0) : NULL;
    if (text && before && tt_branch_at(text, before->extent.begin) == tt_branch_at(text, end->extent.begin) &&
        (gone.count > 1 || (type && type->variable))) {
        tt_draft_remove(draft, dealloc->function->body, &gone);
        tt_put_after(draft, before, code);
        return;
    }
    gone.count--;
    tt_draft_remove(draft, dealloc->function->body, &gone);
    tt_put_instead(draft, end, code);
}

static void chain_walk(const tt_survey *slot, tt_slot_role role)
{
    tt_draft *draft = slot->draft;
    const char *call = base_call_in(slot, role);
    const tt_statement *last = tt_final_return(draft->fixer, slot->function);
    tt_statements gone = left_to_base(slot, role);
    tt_draft_remove(draft, slot->function->body, &gone);
    if (last)
        tt_put_instead(draft, last, tt_format(slot->arena, "return %s;", call));
    else
        tt_put_first(slot, tt_returning_code(draft->fixer, slot->function, "base_result", call, NULL));
}

/* A variable that only held the way to the base would be left unused. */
static void name_base(const tt_survey *slot, tt_slot_role role, const tt_node *call)
{
    const tt_node *way = call->target;
    while (tt_node_is(way, TT_NODE_FIELD, TT_OP_NONE))
        way = tt_operand(way, 0);
    const tt_variable *local =
        way && way->variable && !(way->variable->flags & TT_VARIABLE_PARAMETER) ? way->variable : NULL;
    const tt_node *declaration = NULL;
    size_t uses = 0;
    TT_EACH (node, slot->function->body->nodes) {
        declaration = local && (*node)->variable == local && (*node)->kind == TT_NODE_DECLARE ? *node : declaration;
        uses += (*node)->variable == local && (*node)->kind == TT_NODE_VARIABLE;
    }
    if (declaration && uses == 1)
        tt_move_out(slot->draft, declaration->statement);
    tt_draft_replace(slot->draft, call->extent, base_call_in(slot, role));
}

static void track_again(tt_draft *draft, const tt_diagnostic *diagnostic)
{
    tt_survey dealloc;
    draft->title = "Track the object again";
    tt_draft_doubt(draft, TT_NOWHERE, "the collector can then see the object until the base untracks it");
    if (!tt_survey_slot(&dealloc, draft, diagnostic->owner, TT_SLOT_DEALLOC))
        return;
    const tt_node *call = diagnostic->node;
    const tt_statement *statement = call && call->body == dealloc.function->body ? tt_sole_statement(call) : NULL;
    if (statement)
        tt_put_before(draft, statement, tt_format(dealloc.arena, "PyObject_GC_Track(%s);", tt_spell_self(&dealloc)));
    else
        tt_draft_decline(draft, TT_NOWHERE, "the call is no statement of the deallocator itself");
}

void tt_fix_base_chain(tt_draft *draft, const tt_diagnostic *diagnostic)
{
    const tt_class *cls = diagnostic->owner;
    tt_survey slot;
    if (diagnostic->variant == TT_CHAIN_UNTRACKED) {
        track_again(draft, diagnostic);
        return;
    }
    draft->title = "Call the base's function";
    tt_draft_doubt(draft, TT_NOWHERE, "the base's code then runs for these objects");
    if (diagnostic->variant == TT_CHAIN_CLEAR_NOT_INHERITED || diagnostic->variant == TT_CHAIN_STATIC_TRAVERSE) {
        tt_write_slots(draft, cls,
                       (tt_new_slots){.wanted = {[TT_SLOT_TRAVERSE] = true, [TT_SLOT_CLEAR] = true}, .gc = true});
        return;
    }
    if (!tt_survey_slot(&slot, draft, cls, diagnostic->role))
        return;
    tt_classes runners = tt_classes_running(draft->fixer, slot.function);
    TT_EACH (other, runners)
        if (!tt_class_derives(*other, cls) && ((*other)->base != cls->base || (*other)->builtin != cls->builtin))
            tt_draft_decline(draft, tt_place_span((*other)->place), "a type with another base runs this function too");
    const tt_node *call = diagnostic->node;
    if (diagnostic->variant == TT_CHAIN_NOT_CALLED && diagnostic->role == TT_SLOT_DEALLOC)
        chain_dealloc(&slot);
    else if (diagnostic->variant == TT_CHAIN_NOT_CALLED)
        chain_walk(&slot, diagnostic->role);
    else if (diagnostic->variant == TT_CHAIN_THROUGH_OWN_TYPE && call->body == slot.function->body)
        name_base(&slot, diagnostic->role, call);
    else
        tt_draft_decline(draft, TT_NOWHERE, "only the author knows which function is meant");
}
