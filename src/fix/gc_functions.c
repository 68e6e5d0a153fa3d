/* Writes a class's traverse, clear or dealloc anew, with the names and the layout of a function that it has. */
#include "gc.h"
#include "internal.h"
#include "layout.h"

#include <ctype.h>
#include <string.h>

typedef struct {
    tt_draft *draft;
    tt_arena *arena;
    const tt_class *cls;
    const tt_function *model; /* A function in the definition's file, or NULL. */
    tt_span place;            /* The new ones go above this. */
    tt_slot_change change;
    /* Their first parameter, that as a `PyObject *`, and the variable that has the members. */
    const char *parameter, *object, *variable;
} writing;

const char *tt_clear_dict_code(tt_fixer *fixer, const char *object)
{
    const char *call = tt_format(fixer->arena, "PyObject_ClearManagedDict(%s);", object);
    if (fixer->check->settings->min_python >= 13)
        return call;
    return tt_format(fixer->arena,
                     "#if PY_VERSION_HEX >= 0x030D0000\n%s\n#elif PY_VERSION_HEX >= 0x030C0000\n_%s\n#endif", call,
                     call);
}

/* What is set once, at creation, closes no cycle, and the deallocator may need it. */
tt_members tt_members_for(tt_fixer *fixer, const tt_class *cls, tt_slot_role role)
{
    tt_flow *flow = fixer->check->flow;
    tt_members members = {0};
    TT_EACH (each, cls->members) {
        const tt_member *member = *each;
        const tt_member_facts *facts = tt_facts_of_member(flow, cls, member);
        bool inherited = member->introducer != cls && cls->base && tt_slot_provider(cls->base, role);
        if (inherited || (facts->ownership != TT_OWNED && !member->is_dict))
            continue;
        bool any = role == TT_SLOT_DEALLOC || (role == TT_SLOT_CLEAR && cls->kind == TT_CLASS_MODULE);
        if (any || member->is_dict ||
            (facts->holds != TT_HOLDS_INERT && (role == TT_SLOT_TRAVERSE || facts->set_again)))
            TT_PUSH(fixer->arena, members, member);
    }
    return members;
}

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

static bool is_model(const writing *self, const tt_function *function)
{
    return function && function->body && !function->place.macro && !function->record && !function->parent &&
           tt_equal(function->extent.file, self->place.file) && function->body->statements.count &&
           function->body->parameters.count;
}

static void choose_model(writing *self)
{
    static const tt_slot_role roles[] = {TT_SLOT_DEALLOC, TT_SLOT_TRAVERSE, TT_SLOT_CLEAR, TT_SLOT_INIT, TT_SLOT_NEW};
    for (size_t i = 0; i < TT_COUNT(roles) && !self->model; i++)
        self->model = is_model(self, self->cls->slots[roles[i]].function) ? self->cls->slots[roles[i]].function : NULL;
    TT_EACH (writer, self->cls->writers)
        self->model = !self->model && is_model(self, *writer) ? *writer : self->model;
}

/* "Box_dealloc" gives "Box_traverse", and "BoxDealloc" gives "BoxTraverse". */
static const char *name_for(const writing *self, tt_slot_role role)
{
    const tt_class *cls = self->cls;
    bool has_slots = cls->kind != TT_CLASS_MODULE || cls->slots[TT_SLOT_TRAVERSE].function;
    const char *stem = tt_unqualified(self->model && has_slots ? self->model->identifier : cls->identifier);
    const char *word = strchr(tt_slot_name(cls, role), '_') + 1;
    size_t length = strlen(stem);
    while (length && stem[length - 1] != '_' && !isupper((unsigned char)stem[length - 1]))
        length--;
    bool camel = length > 1 && !strchr(stem, '_');
    if (strchr(stem, '_'))
        length = (size_t)(strrchr(stem, '_') - stem);
    else
        length = camel ? length - 1 : strlen(stem);
    const char *name = tt_format(self->arena, "%.*s%s%c%s", (int)length, stem, camel ? "" : "_",
                                 camel ? toupper(*word) : *word, word + 1);
    const tt_strings *files = tt_files_near(self->draft->fixer, self->place.file);
    if (tt_mentions_among(self->draft->fixer, files, name).count)
        name = tt_format(self->arena, "%.*s_%s", (int)length, stem, tt_slot_name(cls, role));
    while (tt_mentions_among(self->draft->fixer, files, name).count)
        name = tt_format(self->arena, "%s_", name);
    return name;
}

static void choose_parameter(writing *self)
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

static const char *declaration_of_variable(const writing *self)
{
    const tt_class *cls = self->cls;
    if (self->change.typed || !cls->record)
        return "";
    const char *type = tt_record_spelling(self->draft, cls, cls->record);
    const char *value = tt_pointer_cast(self->draft, cls, type, self->object);
    const tt_text *text = tt_text_of(self->draft->fixer->sources, self->place.file);
    const char *space = strstr(text->source->text, "nb::") ? "nb" : "nanobind";
    if (cls->kind == TT_CLASS_MODULE)
        value = tt_pointer_cast(self->draft, cls, type, "PyModule_GetState(module)");
    else if (cls->form == TT_FORM_NANOBIND)
        return tt_format(self->arena, "if (!%s::inst_ready(%s))\n\treturn 0;\n%s *%s = %s::inst_ptr<%s>(%s);", space,
                         self->object, type, self->variable, space, type, self->object);
    else if (cls->relative)
        tt_draft_decline(self->draft, TT_NOWHERE, "the instance's data can be found only through its type");
    return tt_format(self->arena, "%s *%s = %s;", type, self->variable, value);
}

/* A deallocator may have a helper that drops the object's borrowed pointers into what it owns. They would dangle after
 * a tp_clear that did not call it too. */
static const char *unlinking_code(const writing *self, const tt_members *cleared)
{
    tt_fixer *fixer = self->draft->fixer;
    const tt_context *dealloc =
        self->change.typed ? tt_slot_context(fixer->check->flow, self->cls, TT_SLOT_DEALLOC) : NULL;
    for (size_t i = 0; dealloc && dealloc->function == self->model && i < dealloc->events.count; i++) {
        const tt_event *call = dealloc->events.items[i];
        if (call->kind != TT_EVENT_ENTER || call->arguments.count != 1 || !tt_sole_statement(call->node))
            continue;
        bool unlinks = false;
        bool ends = false;
        const tt_member *needed = NULL;
        tt_events events = tt_with_callees(fixer, call);
        TT_EACH (event, events) {
            const tt_member *member = tt_member_of(self->cls, (*event)->location);
            unlinks |= member && (*event)->kind == TT_EVENT_STORE &&
                       tt_facts_of_member(fixer->check->flow, self->cls, member)->ownership != TT_OWNED;
            ends |= (*event)->kind == TT_EVENT_EFFECT && tt_term_is((*event)->object, TT_TERM_SELF);
            needed = (*event)->kind == TT_EVENT_LOAD && tt_members_have(cleared, member) && tt_is_plain_member(member)
                         ? member
                         : needed;
        }
        if (!unlinks || ends)
            continue;
        const char *code = tt_format(self->arena, "%s;", tt_span_text(self->draft, call->node->extent));
        return needed ? tt_under(self->draft, self->cls,
                                 tt_format(self->arena, "if (%s->%s)", self->variable, needed->name), code)
                      : code;
    }
    return "";
}

static const char *members_code(const writing *self, tt_slot_role role)
{
    const tt_class *cls = self->cls;
    tt_members members = tt_members_for(self->draft->fixer, cls, role);
    const char *code = role == TT_SLOT_CLEAR && members.count ? unlinking_code(self, &members) : "";
    TT_EACH (member, members) {
        const tt_record *record = (*member)->path.items[0]->record;
        const char *prefix = tt_format(self->arena, "%s->", self->variable);
        if (!tt_record_derives(cls->record, record))
            prefix = tt_format(
                self->arena, "(%s)->",
                tt_pointer_cast(self->draft, cls, tt_record_spelling(self->draft, cls, record), self->variable));
        const char *more = tt_member_code(self->draft, cls, *member, role, prefix);
        code = tt_join_member_code(self->arena, code, more);
    }
    if (role == TT_SLOT_CLEAR)
        tt_allow_null(self->draft, cls, &members);
    return code;
}

static bool has_managed_dict(const tt_class *cls)
{
    return cls->own_flags.some & TT_FLAG_MANAGED_DICT && tt_class_adds_dict(cls) == TT_YES;
}

/* NULL if there is nothing to clear. */
static const char *walking_body(const writing *self, tt_slot_role role)
{
    const tt_class *cls = self->cls;
    const char *base = tt_base_call(self->draft, cls, role, self->object, self->place);
    const char *members = members_code(self, role);
    const char *declaration = *members ? declaration_of_variable(self) : "";
    const char *type = "";
    if (role == TT_SLOT_TRAVERSE && cls->kind == TT_CLASS_HEAP && !tt_base_handles_type(cls, role))
        type = tt_format(self->arena, "Py_VISIT(Py_TYPE(%s));", self->object);
    if (role == TT_SLOT_CLEAR && has_managed_dict(cls))
        members = tt_lines(self->arena, members, tt_clear_dict_code(self->draft->fixer, self->object));
    if (role == TT_SLOT_CLEAR && !*members && !base)
        return NULL;
    const char *code =
        tt_class_is_bound(cls) ? tt_lines(self->arena, type, declaration) : tt_lines(self->arena, declaration, type);
    const char *last = tt_format(self->arena, "return %s;", base ? base : "0");
    if (role == TT_SLOT_TRAVERSE && has_managed_dict(cls) && !base) {
        const char *call = tt_format(self->arena, "PyObject_VisitManagedDict(%s, visit, arg);", self->object);
        last = self->draft->fixer->check->settings->min_python >= 13
                   ? tt_format(self->arena, "return %s", call)
                   : tt_format(self->arena,
                               "#if PY_VERSION_HEX >= 0x030D0000\nreturn %s\n#elif PY_VERSION_HEX >= "
                               "0x030C0000\nreturn _%s\n#else\nreturn 0;\n#endif",
                               call, call);
    }
    return tt_lines(self->arena, tt_lines(self->arena, code, members), last);
}

/* The m_clear that does all the work of an m_free, or NULL. */
static const char *whole_clear(const writing *self)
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

static const char *freeing_body(const writing *self)
{
    const tt_class *cls = self->cls;
    tt_arena *arena = self->arena;
    const char *clear = cls->kind == TT_CLASS_MODULE ? whole_clear(self) : NULL;
    if (clear)
        return tt_format(arena, "(void)%s(%s);", clear, tt_pointer_cast(self->draft, cls, "PyObject", "module"));
    const char *members = members_code(self, TT_SLOT_DEALLOC);
    const char *code = *members ? declaration_of_variable(self) : "";
    if (cls->kind == TT_CLASS_MODULE)
        return tt_format(arena, "PyObject *module = %s;\n%s", tt_pointer_cast(self->draft, cls, "PyObject", "op"),
                         tt_lines(arena, code, members));
    if (tt_class_slot(cls, TT_SLOT_FINALIZE).store || tt_class_slot(cls, TT_SLOT_DEL).store ||
        cls->kind == TT_CLASS_EITHER)
        tt_draft_decline(self->draft, TT_NOWHERE,
                         "a new deallocator would have to do the work of Python's default one");
    const char *base = tt_base_call(self->draft, cls, TT_SLOT_DEALLOC, self->object, self->place);
    bool owns_type = cls->kind == TT_CLASS_HEAP && !tt_base_handles_type(cls, TT_SLOT_DEALLOC);
    bool gc = self->change.gc || tt_class_has(cls, TT_FLAG_GC) == TT_YES;
    const tt_builtin *builtin = tt_class_builtin(cls);
    const struct {
        bool wanted;
        const char *code;
    } lines[] = {
        {owns_type, tt_format(arena, "PyTypeObject *tp = Py_TYPE(%s);", self->object)},
        {gc, tt_format(arena, "PyObject_GC_UnTrack(%s);", self->object)},
        {tt_class_adds_weak_list(cls) == TT_YES, tt_format(arena, "PyObject_ClearWeakRefs(%s);", self->object)},
        {true, members},
        {has_managed_dict(cls), tt_clear_dict_code(self->draft->fixer, self->object)},
        {builtin && builtin->dealloc_tracked, tt_format(arena, "PyObject_GC_Track(%s);", self->object)},
        {base != NULL, tt_format(arena, "%s;", base ? base : "")},
        {!base && owns_type, tt_format(arena, "((freefunc)PyType_GetSlot(tp, Py_tp_free))(%s);", self->object)},
        {!base && !owns_type, tt_format(arena, "Py_TYPE(%s)->tp_free(%s);", self->object, self->object)},
        {owns_type, "Py_DECREF(tp);"},
    };
    for (size_t i = 0; i < TT_COUNT(lines); i++)
        code = lines[i].wanted ? tt_lines(arena, code, lines[i].code) : code;
    return code;
}

static const char *function_code(const writing *self, tt_slot_role role, const char *body)
{
    const tt_text *text = tt_text_of(self->draft->fixer->sources, self->place.file);
    bool name_apart = self->model && tt_starts_line(text, self->model->place.spelled.begin);
    bool brace_apart = !self->model || tt_starts_line(text, self->model->body->statements.items[0]->extent.begin);
    const char *parameter = self->parameter;
    if (role == TT_SLOT_DEALLOC && self->cls->kind == TT_CLASS_MODULE)
        parameter = whole_clear(self) ? "void *module" : "void *op";
    return tt_format(self->arena, "static %s%s%s(%s%s)%s{\n%s\n}", role == TT_SLOT_DEALLOC ? "void" : "int",
                     name_apart ? "\n" : " ", self->change.functions[role], parameter,
                     role == TT_SLOT_TRAVERSE ? ", visitproc visit, void *arg" : "", brace_apart ? "\n" : " ",
                     tt_indented(self->arena, body));
}

/* Beside the class's deallocator, if that is sure to see all that the new functions need. */
static tt_span place_for(const writing *self)
{
    const tt_function *dealloc = self->cls->slots[TT_SLOT_DEALLOC].function;
    const tt_text *text = tt_text_of(self->draft->fixer->sources, self->place.file);
    const tt_builtin *builtin = self->cls->builtin;
    if (!dealloc || dealloc != self->model || !builtin || dealloc->extent.begin > self->place.begin ||
        tt_branch_at(text, dealloc->extent.begin) != tt_branch_at(text, self->place.begin) ||
        tt_token_at(text, dealloc->extent.begin)->depth)
        return self->place;
    tt_span record = self->cls->record ? self->cls->record->extent : TT_NOWHERE;
    return tt_equal(record.file, self->place.file) && record.begin > dealloc->extent.begin ? self->place
                                                                                           : dealloc->extent;
}

void tt_write_slots(tt_draft *draft, const tt_class *cls, tt_new_slots slots)
{
    writing self = {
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
        const char *body = role == TT_SLOT_DEALLOC ? freeing_body(&self) : walking_body(&self, role);
        if (!body)
            continue;
        self.change.functions[role] = name_for(&self, role);
        code = tt_format(self.arena, "%s%s%s", code ? code : "", code ? "\n\n" : "", function_code(&self, role, body));
    }
    if (code)
        tt_draft_add_above(draft, self.place, code);
    tt_change_slots(draft, cls, &self.change);
}
