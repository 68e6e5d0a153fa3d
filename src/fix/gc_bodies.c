/* Writes the statements of a class's new traverse, clear or dealloc. */
#include "gc.h"

#include <string.h>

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
        bool wanted = role == TT_SLOT_TRAVERSE || (facts->set_again && !tt_needed_by_dealloc(fixer, cls, member));
        if (any || member->is_dict || (facts->holds != TT_HOLDS_INERT && wanted))
            TT_PUSH(fixer->arena, members, member);
    }
    return members;
}

static const char *declaration_of_variable(const tt_writing *self)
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
static const char *unlinking_code(const tt_writing *self, const tt_members *cleared)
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

static bool has_managed_dict(const tt_class *cls)
{
    return cls->own_flags.some & TT_FLAG_MANAGED_DICT && tt_class_adds_dict(cls) == TT_YES;
}

/* The field in `RELEASE(pointer->field);` or with a cast, if only other builds have it. Else NULL. */
static const char *released_elsewhere(const tt_writing *self, const tt_word *word)
{
    const tt_token *end =
        tt_token_is(word->text, word->token + 1, "(") ? tt_token_partner(word->text, word->token + 1) : NULL;
    if (!end || !TT_TOKEN_IN(word->text, word->token, "Py_CLEAR", "Py_XDECREF") ||
        !tt_token_is(word->text, end - 2, "->"))
        return NULL;
    const tt_record *record = self->cls->record;
    const char *name = tt_token_text(self->arena, word->text, end - 1);
    TT_EACH (field, record->fields)
        if (tt_equal((*field)->name, name))
            return NULL;
    const tt_text *text = tt_text_of(self->draft->fixer->sources, record->extent.file);
    const tt_token *declared = text ? tt_token_find(text, record->extent, name) : NULL;
    return declared && tt_token_is(text, declared - 1, "*") ? name : NULL;
}

/* What the deallocator releases under an #if that is off is owned in those builds. */
static const char *other_builds_code(const tt_writing *self, tt_slot_role role)
{
    const tt_function *dealloc = self->cls->slots[TT_SLOT_DEALLOC].function;
    tt_words words = dealloc && self->cls->record ? tt_words_after(self->draft->fixer, dealloc, 0) : (tt_words){0};
    const char *code = "";
    TT_EACH (word, words) {
        if (!word->acts || !word->name || !tt_span_within(word->span, dealloc->extent))
            continue;
        const char *field = released_elsewhere(self, word);
        const char *line = field ? tt_format(self->arena, "%s(%s->%s);",
                                             role == TT_SLOT_CLEAR ? "Py_CLEAR" : "Py_VISIT", self->variable, field)
                                 : NULL;
        if (role == TT_SLOT_CLEAR && tt_ends_with(word->name, "PyObject_ClearManagedDict") &&
            !has_managed_dict(self->cls))
            line = tt_format(self->arena, "%s(%s);", word->name, self->object);
        if (line)
            code = tt_join_member_code(self->arena, code,
                                       tt_under_branches(self->draft, word->span, dealloc->extent, line));
    }
    return code;
}

static const char *members_code(const tt_writing *self, tt_slot_role role)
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

static const char *walking_body(const tt_writing *self, tt_slot_role role)
{
    const tt_class *cls = self->cls;
    const char *base = tt_base_call(self->draft, cls, role, self->object, self->place);
    const char *members = members_code(self, role);
    const char *declaration = *members ? declaration_of_variable(self) : "";
    if (*members)
        members = tt_lines(self->arena, members, other_builds_code(self, role));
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

static const char *freeing_body(const tt_writing *self)
{
    const tt_class *cls = self->cls;
    tt_arena *arena = self->arena;
    const char *clear = self->whole_clear;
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

const char *tt_slot_body(const tt_writing *self, tt_slot_role role)
{
    return role == TT_SLOT_DEALLOC ? freeing_body(self) : walking_body(self, role);
}
