/* Gives a class a new traverse, clear or dealloc, with the name, the place and the layout of a function that it has. */
#include "gc.h"
#include "internal.h"
#include "layout.h"

#include <ctype.h>
#include <string.h>

/* The initializer or the function that will name the new functions. */
static tt_span registration_of(const tt_class *cls)
{
    const tt_node *node = cls->nodes.slots && cls->form != TT_FORM_STRUCT ? cls->nodes.slots : cls->nodes.definition;
    const tt_node *flags = cls->nodes.flags;
    if (flags && flags->body->function && (cls->form == TT_FORM_STRUCT || cls->form == TT_FORM_ASSIGNED))
        node = flags;
    for (tt_slot_role role = 0; role < TT_SLOT_COUNT; role++)
        if (tt_node_is(cls->slots[role].store, TT_NODE_ASSIGN, TT_OP_NONE) && !cls->nodes.slots)
            node = cls->slots[role].store;
    return node ? tt_place_span(node->place) : TT_NOWHERE;
}

static bool is_model(const tt_writing *self, const tt_function *function)
{
    return function && function->body && !function->place.macro && !function->record && !function->parent &&
           tt_equal(function->extent.file, self->place.file) && function->body->statements.count &&
           function->body->parameters.count;
}

static void choose_model(tt_writing *self)
{
    static const tt_slot_role roles[] = {TT_SLOT_DEALLOC, TT_SLOT_TRAVERSE, TT_SLOT_CLEAR, TT_SLOT_INIT, TT_SLOT_NEW};
    for (size_t i = 0; i < TT_COUNT(roles) && !self->model; i++)
        self->model = is_model(self, self->cls->slots[roles[i]].function) ? self->cls->slots[roles[i]].function : NULL;
    TT_EACH (writer, self->cls->writers)
        self->model = !self->model && is_model(self, *writer) ? *writer : self->model;
}

/* "Box_dealloc" gives "Box_traverse", and "BoxDealloc" gives "BoxTraverse". Spelled out, it is "Box_tp_traverse". */
static const char *name_for(const tt_writing *self, tt_slot_role role, bool spelled_out)
{
    const tt_class *cls = self->cls;
    bool has_slots = cls->kind != TT_CLASS_MODULE || cls->slots[TT_SLOT_TRAVERSE].function;
    const char *stem = tt_unqualified(self->model && has_slots ? self->model->identifier : cls->identifier);
    if (!self->model && cls->kind != TT_CLASS_MODULE && cls->record && tt_equal(stem, "spec"))
        stem = tt_format(self->arena, "%s_", tt_unqualified(cls->record->name));
    if (!has_slots && !strchr(stem, '_'))
        stem = "module";
    const char *word = strchr(tt_slot_name(cls, role), '_') + 1;
    size_t length = strlen(stem);
    while (length && stem[length - 1] != '_' && !isupper((unsigned char)stem[length - 1]))
        length--;
    if (!length && self->model && has_slots)
        return spelled_out ? tt_slot_name(cls, role) : word;
    bool camel = length > 1 && !strchr(stem, '_');
    if (strchr(stem, '_'))
        length = (size_t)(strrchr(stem, '_') - stem);
    else
        length = camel ? length - 1 : strlen(stem);
    if (spelled_out)
        return tt_format(self->arena, "%.*s_%s", (int)length, stem, tt_slot_name(cls, role));
    return tt_format(self->arena, "%.*s%s%c%s", (int)length, stem, camel ? "" : "_", camel ? toupper(*word) : *word,
                     word + 1);
}

static const char *free_name_for(const tt_writing *self, tt_slot_role role)
{
    const tt_strings *files = tt_files_near(self->draft->fixer, self->place.file);
    const char *name = name_for(self, role, false);
    if (tt_mentions_among(self->draft->fixer, files, name).count)
        name = name_for(self, role, true);
    while (tt_mentions_among(self->draft->fixer, files, name).count)
        name = tt_format(self->arena, "%s_", name);
    return name;
}

/* A function that has the name and the signature of the one to write, and that no slot has. NULL if there is none. */
static const char *unregistered(const tt_writing *self, tt_slot_role role, tt_span registration)
{
    tt_fixer *fixer = self->draft->fixer;
    const char *name = name_for(self, role, false);
    TT_EACH (other, fixer->check->model->classes) {
        const tt_function *theirs = (*other)->slots[role].function;
        if (theirs && tt_equal(theirs->identifier, name) && tt_equal(theirs->extent.file, registration.file))
            return NULL;
    }
    tt_mentions mentions = tt_mentions_in(fixer, registration.file, name);
    TT_EACH (mention, mentions) {
        tt_span at = tt_token_span(mention->text, mention->token);
        if (mention->kind != TT_MENTION_DEFINITION || at.begin > registration.begin ||
            !tt_branch_within(tt_branch_at(mention->text, registration.begin), tt_branch_at(mention->text, at.begin)) ||
            !tt_mention_says(mention, role == TT_SLOT_DEALLOC ? "void" : "int"))
            continue;
        const char *second = tt_argument_text(self->draft, at, 1);
        bool typed = !tt_starts_with(tt_argument_text(self->draft, at, 0), "PyObject");
        if (typed == self->change.typed && (role == TT_SLOT_TRAVERSE ? tt_starts_with(second, "visitproc") : !*second))
            return name;
    }
    return NULL;
}

static void choose_parameter(tt_writing *self)
{
    const tt_class *cls = self->cls;
    const tt_variable *first = self->model ? self->model->body->parameters.items[0] : NULL;
    const tt_record *record = first ? tt_record_of(first->type) : NULL;
    bool named = record && *first->name && !first->place.macro && self->model != cls->slots[TT_SLOT_NEW].function;
    self->change.typed = named && cls->record && tt_equal(record->key, cls->record->key) && tt_is_object_record(record);
    self->object = named && tt_list_has(TT_LIST_OBJECT_RECORDS, record->name) ? first->name : "op";
    self->variable = tt_equal(self->object, "self") ? "obj" : "self";
    if (cls->kind == TT_CLASS_MODULE) {
        self->object = "module";
        self->variable = "state";
    }
    self->parameter = tt_format(self->arena, "PyObject *%s", self->object);
    if (self->change.typed) {
        self->parameter = tt_span_text(self->draft, first->extent);
        self->variable = first->name;
        self->object = tt_pointer_cast(self->draft, cls, "PyObject", first->name);
    }
}

static const char *whole_clear(const tt_writing *self)
{
    tt_fixer *fixer = self->draft->fixer;
    const tt_function *clear = self->cls->slots[TT_SLOT_CLEAR].function;
    const tt_text *text = tt_text_of(fixer->sources, self->place.file);
    if (!is_model(self, clear) || clear->extent.begin > self->place.begin ||
        !tt_branch_within(tt_branch_at(text, self->place.begin), tt_branch_at(text, clear->extent.begin)))
        return self->change.functions[TT_SLOT_CLEAR];
    tt_members members = tt_members_for(fixer, self->cls, TT_SLOT_DEALLOC);
    TT_EACH (member, members)
        if (tt_member_cleared(fixer->check->flow, self->cls, *member).done != TT_YES)
            return NULL;
    return clear->name;
}

static const char *function_code(const tt_writing *self, tt_slot_role role, const char *body)
{
    const tt_text *text = tt_text_of(self->draft->fixer->sources, self->place.file);
    bool name_apart = self->model && tt_starts_line(text, self->model->place.spelled.begin);
    bool brace_apart = !self->model || tt_starts_line(text, self->model->body->statements.items[0]->extent.begin);
    const char *parameter = self->parameter;
    if (role == TT_SLOT_DEALLOC && self->cls->kind == TT_CLASS_MODULE)
        parameter = self->whole_clear ? "void *module" : "void *op";
    return tt_format(self->arena, "static %s%s%s(%s%s)%s{\n%s\n}", role == TT_SLOT_DEALLOC ? "void" : "int",
                     name_apart ? "\n" : " ", self->change.functions[role], parameter,
                     role == TT_SLOT_TRAVERSE ? ", visitproc visit, void *arg" : "", brace_apart ? "\n" : " ",
                     tt_indented(self->arena, body));
}

/* Beside the class's deallocator, if that is sure to see all that the new functions need. */
static tt_span place_for(const tt_writing *self)
{
    const tt_function *dealloc = self->cls->slots[TT_SLOT_DEALLOC].function;
    const tt_text *text = tt_text_of(self->draft->fixer->sources, self->place.file);
    const tt_builtin *builtin = self->cls->builtin;
    if (!dealloc || dealloc != self->model || !builtin || dealloc->extent.begin > self->place.begin ||
        tt_branch_at(text, dealloc->extent.begin) != tt_branch_at(text, self->place.begin) ||
        tt_token_at(text, dealloc->extent.begin)->depth >
            tt_token_at(text, tt_above_definition(text, self->place.begin, true))->depth)
        return self->place;
    tt_span record = self->cls->record ? self->cls->record->extent : TT_NOWHERE;
    return tt_equal(record.file, self->place.file) && record.begin > dealloc->extent.begin ? self->place
                                                                                           : dealloc->extent;
}

void tt_write_slots(tt_draft *draft, const tt_class *cls, tt_new_slots slots)
{
    tt_writing self = {
        .draft = draft, .arena = draft->fixer->arena, .cls = cls, .place = registration_of(cls), .change.gc = slots.gc};
    if (cls->form == TT_FORM_PYBIND11 || (tt_class_is_bound(cls) && !cls->nodes.slots))
        tt_draft_decline(draft, TT_NOWHERE, "the slots of a bound class are set through its library");
    tt_draft_doubt(draft, TT_NOWHERE, "the new functions handle only the members that this build shows to be owned");
    if (!tt_draft_text(draft, self.place) || draft->obstacle)
        return;
    choose_model(&self);
    choose_parameter(&self);
    self.place = place_for(&self);
    const char *code = NULL;
    for (tt_slot_role role = TT_SLOT_TRAVERSE; role <= TT_SLOT_DEALLOC; role++) {
        if (!slots.wanted[role] || cls->slots[role].store)
            continue;
        self.change.functions[role] = unregistered(&self, role, registration_of(cls));
        if (self.change.functions[role])
            continue;
        self.whole_clear = role == TT_SLOT_DEALLOC && cls->kind == TT_CLASS_MODULE ? whole_clear(&self) : NULL;
        const char *body = tt_slot_body(&self, role);
        if (!body)
            continue;
        self.change.functions[role] = free_name_for(&self, role);
        code = tt_format(self.arena, "%s%s%s", code ? code : "", code ? "\n\n" : "", function_code(&self, role, body));
    }
    if (code)
        tt_draft_add_above(draft, self.place, code);
    tt_change_slots(draft, cls, &self.change);
}
