/* Gives a class's definition a slot or the GC flag, in the way in which it has its others: by position, by designator,
 * by assignment or in an array of slots. */
#include "gc.h"
#include "layout.h"

#include <string.h>

/* The fields that can be written by position, after the header and up to the last that is set here. */
/* clang-format off */
static const char *const type_fields[] = {
    "tp_name", "tp_basicsize", "tp_itemsize", "tp_dealloc", "tp_vectorcall_offset", "tp_getattr", "tp_setattr",
    "tp_as_async", "tp_repr", "tp_as_number", "tp_as_sequence", "tp_as_mapping", "tp_hash", "tp_call", "tp_str",
    "tp_getattro", "tp_setattro", "tp_as_buffer", "tp_flags", "tp_doc", "tp_traverse", "tp_clear", "tp_richcompare",
    "tp_weaklistoffset", "tp_iter", "tp_iternext", "tp_methods", "tp_members", "tp_getset", "tp_base", "tp_dict",
    "tp_descr_get", "tp_descr_set", "tp_dictoffset", "tp_init", "tp_alloc", "tp_new", "tp_free", "tp_is_gc", "tp_bases",
    "tp_mro", "tp_cache", "tp_subclasses", "tp_weaklist", "tp_del", "tp_version_tag", "tp_finalize", NULL,
};
/* clang-format on */
static const char *const module_fields[] = {"m_name",     "m_doc",   "m_size", "m_methods", "m_slots",
                                            "m_traverse", "m_clear", "m_free", NULL};
static const char *const spec_fields[] = {"name", "basicsize", "itemsize", "flags", "slots", NULL};

typedef struct {
    const char *field, *value;
} setting;

typedef struct {
    tt_draft *draft;
    tt_arena *arena;
    const tt_class *cls;
    const tt_slot_value *model; /* One of its own slots that has a function of the project's, or NULL. */
    TT_VEC(setting) fields;     /* In the order of the struct. */
} definition;

static const tt_slot_value *model_of(const tt_class *cls)
{
    static const tt_slot_role roles[] = {TT_SLOT_TRAVERSE, TT_SLOT_DEALLOC, TT_SLOT_CLEAR, TT_SLOT_NEW, TT_SLOT_INIT};
    for (size_t i = 0; i < TT_COUNT(roles); i++)
        if (cls->slots[roles[i]].store && cls->slots[roles[i]].named)
            return &cls->slots[roles[i]];
    return NULL;
}

static const char *function_type(const tt_class *cls, tt_slot_role role)
{
    if (role == TT_SLOT_TRAVERSE || role == TT_SLOT_CLEAR)
        return role == TT_SLOT_CLEAR ? "inquiry" : "traverseproc";
    return cls->kind == TT_CLASS_MODULE ? "freefunc" : "destructor";
}

/* The function with the cast that it needs, or that the model has. */
static const char *slot_value(const definition *self, const tt_slot_change *change, tt_slot_role role, bool in_array)
{
    const char *name = change->functions[role];
    const tt_node *named = self->model ? self->model->named : NULL;
    named = named && tt_node_is(named->parent, TT_NODE_UNARY, TT_OP_ADDRESS) ? named->parent : named;
    tt_span span = named ? tt_written_span(named) : TT_NOWHERE;
    const char *written = span.file ? tt_span_text(self->draft, span) : "";
    if (in_array && tt_starts_with(written, "reinterpret_cast"))
        return tt_format(self->arena, "reinterpret_cast<void *>(%s)", name);
    if (in_array && (self->cls->unit->cxx || tt_starts_with(written, "(void")))
        return tt_format(self->arena, "(void *)%s", name);
    if (*written != '(' && (in_array || !change->typed))
        return name;
    return tt_format(self->arena, "(%s)%s%s", function_type(self->cls, role), strstr(written, ") ") ? " " : "", name);
}

/* The first token of the initializer that holds the token, among those of one pair of braces. */
static const tt_token *item_start(const tt_text *text, const tt_token *token)
{
    while (token[-1].kind && !token[-1].in_directive && !TT_TOKEN_IN(text, token - 1, ",", "{") &&
           !tt_token_is(text, token, "."))
        token--;
    return token;
}

static const char *gap_before(const definition *self, const tt_text *text, uint32_t offset)
{
    return tt_starts_line(text, offset)
               ? tt_format(self->arena, "%s%s", text->newline, tt_indentation(self->arena, text, offset))
               : " ";
}

/* An element of the array whose last is `end`. */
static const char *slot_text(const definition *self, const tt_slot_change *change, tt_slot_role role,
                             const tt_node *end, bool spaced)
{
    const char *name = tt_slot_name(self->cls, role);
    const char *id = self->cls->kind == TT_CLASS_MODULE ? tt_format(self->arena, "Py_mod_state_%s", name + 2)
                                                        : tt_format(self->arena, "Py_%s", name);
    if (tt_record_of(end->type) && tt_equal(tt_record_of(end->type)->name, "PySlot"))
        return tt_format(self->arena, "PySlot_FUNC(%s, %s),", id, change->functions[role]);
    return tt_format(self->arena, spaced ? "{ %s, %s }," : "{%s, %s},", id, slot_value(self, change, role, true));
}

static void add_to_array(const definition *self, const tt_slot_change *change)
{
    const tt_node *array = self->cls->nodes.slots;
    const tt_node *end =
        array && array->operands.count ? tt_operand(array->operands.items[array->operands.count - 1], 0) : NULL;
    const tt_text *text = tt_draft_text(self->draft, end ? array->extent : TT_NOWHERE);
    if (self->cls->nodes.shared_slots)
        tt_draft_decline(self->draft, array ? array->extent : TT_NOWHERE, "another type has the same array of slots");
    if (!text || !end)
        return;
    const tt_token *brace = tt_token_at(text, array->extent.begin);
    if (tt_token_is(text, brace - 2, "]") && !tt_token_is(text, brace - 3, "["))
        tt_draft_decline(self->draft, array->extent, "the array of slots has a fixed length");
    /* Code that fills a slot later counts on its position. */
    bool indexed = false;
    for (tt_slot_role role = 0; role < TT_SLOT_COUNT; role++)
        indexed |= tt_node_is(self->cls->slots[role].store, TT_NODE_ASSIGN, TT_OP_NONE);
    tt_span at = tt_written_span(end);
    tt_span model = self->model && !indexed ? tt_written_span(self->model->store) : TT_NOWHERE;
    bool beside = tt_span_within(model, array->extent) &&
                  tt_branch_at(text, model.begin) == tt_branch_at(text, brace->begin) &&
                  tt_token_is(text, tt_token_at(text, model.end), ",");
    if (!tt_draft_text(self->draft, at))
        return;
    bool spaced = model.file && text->source->text[model.begin + 1] == ' ';
    const char *gap = gap_before(self, text, beside ? model.begin : at.begin);
    uint32_t offset = beside ? tt_past_comments(text, tt_token_at(text, model.end)->end) : at.begin;
    for (tt_slot_role role = 0; role < TT_SLOT_COUNT; role++) {
        if (!change->functions[role])
            continue;
        const char *slot = slot_text(self, change, role, end, spaced);
        tt_draft_replace(self->draft, (tt_span){at.file, offset, offset},
                         tt_format(self->arena, "%s%s", beside ? gap : slot, beside ? slot : gap));
    }
}

static void add_assignments(const definition *self, const tt_node *store)
{
    const tt_node *field = tt_operand(store, 0);
    const tt_statement *statement = tt_written_statement(store);
    tt_span object = statement && !field->place.macro
                         ? (tt_span){statement->extent.file, statement->extent.begin, field->place.spelled.begin}
                         : TT_NOWHERE;
    const char *code = "";
    TT_EACH (each, self->fields)
        code =
            tt_lines(self->arena, code,
                     tt_format(self->arena, "%s%s = %s;", tt_span_text(self->draft, object), each->field, each->value));
    tt_put_after(self->draft, statement, code);
}

static size_t position_of(const char *const *order, const char *field)
{
    size_t position = 0;
    while (order[position] && !tt_equal(order[position], field))
        position++;
    return position;
}

/* Keeps a comment that follows the value in its column. */
static void replace_value(const definition *self, const tt_text *text, tt_span span, const char *value)
{
    const char *bytes = text->source->text;
    size_t blanks = bytes[span.end] == ',' ? strspn(bytes + span.end + 1, " ") : 0;
    size_t length = span.end - span.begin;
    if (blanks > 1 && bytes[span.end + 1 + blanks] == '/' && strlen(value) > length) {
        size_t growth = strlen(value) - length;
        span.end += 1 + (uint32_t)(growth < blanks ? growth : blanks - 1);
        value = tt_format(self->arena, "%s,", value);
    }
    tt_draft_replace(self->draft, span, value);
}

/* Adds initializers after the one whose value is `last`. `again` says that some were added there before. */
static void add_after(const definition *self, const tt_text *text, const tt_node *last, const tt_strings *items,
                      bool again)
{
    tt_span span = tt_written_span(last);
    if (!items->count || !tt_draft_text(self->draft, span))
        return;
    const tt_token *next = tt_token_at(text, span.end);
    while (tt_token_is(text, next, ")"))
        next++;
    bool has_comma = tt_token_is(text, next, ",");
    if (tt_branch_at(text, span.begin) != tt_branch_at(text, self->cls->nodes.definition->extent.begin) ||
        (!has_comma && !tt_token_is(text, next, "}")))
        tt_draft_decline(self->draft, span, "the definition differs between builds here");
    uint32_t end = has_comma ? next->end : next[-1].end;
    if (!has_comma && !again)
        tt_draft_replace(self->draft, (tt_span){span.file, end, end}, ",");
    end = tt_past_comments(text, end);
    const char *gap = gap_before(self, text, item_start(text, tt_token_at(text, span.begin))->begin);
    TT_EACH (item, *items)
        tt_draft_replace(self->draft, (tt_span){span.file, end, end}, tt_format(self->arena, "%s%s", gap, *item));
}

/* An initializer by position, with its field's name in the column of the comment after `model`. */
static const char *commented(const definition *self, const tt_text *text, const tt_node *model, const char *value,
                             const char *field)
{
    tt_span span = tt_written_span(model);
    const char *comment = text->source->text + span.end + strspn(text->source->text + span.end, ", ");
    int width = span.file && *comment == '/' ? (int)(comment - text->source->text - span.begin) - 1 : 0;
    return tt_format(self->arena, "%-*s /* %s */", width, tt_format(self->arena, "%s,", value), field);
}

static bool is_designated(const tt_text *text, const tt_node *value)
{
    tt_span span = tt_written_span(value);
    return span.file && tt_token_is(text, item_start(text, tt_token_at(text, span.begin)), ".");
}

/* Of the first `count` fields, since designators may come in any order. */
static const tt_node *last_written(const tt_node *aggregate, const char *const *order, size_t count)
{
    const tt_node *last = NULL;
    for (size_t i = 0; i < count; i++) {
        const tt_node *value = tt_aggregate_field(aggregate, order[i]);
        last = value && (!last || tt_written_span(value).begin > tt_written_span(last).begin) ? value : last;
    }
    return last;
}

/* An initializer by designator, with its `=` in the column of that of `model` if the definition aligns them. */
static const char *designated(const definition *self, const tt_text *text, const tt_node *model, const setting *added)
{
    const tt_token *dot = item_start(text, tt_token_at(text, tt_written_span(model).begin));
    bool aligned = strstr(tt_span_text(self->draft, self->cls->nodes.definition->extent), "  = ");
    int width = aligned && tt_token_is(text, dot + 2, "=") ? (int)(dot[2].begin - dot[1].begin) - 1 : 0;
    return tt_format(self->arena, ".%-*s = %s,", width, added->field, added->value);
}

static void add_to_initializer(const definition *self, const char *const *order)
{
    const tt_node *aggregate = self->cls->nodes.definition;
    const tt_text *text = tt_draft_text(self->draft, aggregate ? aggregate->extent : TT_NOWHERE);
    if (!text || !aggregate)
        return;
    const tt_node *extended = NULL;
    size_t written = 0; /* The fields before this position have their initializers. */
    TT_EACH (each, self->fields) {
        size_t position = position_of(order, each->field);
        const tt_node *before = NULL;
        size_t next = position + 1;
        while (next && !(before = tt_aggregate_field(aggregate, order[next - 1])))
            next--;
        tt_strings items = {0};
        if (!before) {
            tt_draft_decline(self->draft, aggregate->extent, "the definition is filled elsewhere");
        } else if (next == position + 1) {
            replace_value(self, text,
                          tt_draft_text(self->draft, tt_written_span(before)) ? tt_written_span(before)
                                                                              : aggregate->extent,
                          each->value);
        } else if (is_designated(text, before)) {
            before = last_written(aggregate, order, next);
            TT_PUSH(self->arena, items, designated(self, text, before, each));
        } else {
            for (size_t i = written > next ? written : next; i <= position; i++)
                TT_PUSH(self->arena, items, commented(self, text, before, i == position ? each->value : "0", order[i]));
            written = position + 1;
        }
        add_after(self, text, before ? before : aggregate, &items, before == extended);
        extended = items.count ? before : extended;
    }
}

static void add_flag(const definition *self, const tt_node *flags)
{
    static const char flag[] = "Py_TPFLAGS_HAVE_GC";
    TT_EACH (other, self->draft->fixer->check->model->classes)
        if (*other != self->cls && (*other)->nodes.flags == flags)
            tt_draft_decline(self->draft, tt_place_span(flags->place), "other types get their flags here too");
    tt_span span = tt_written_span(flags);
    const tt_text *text = tt_draft_text(self->draft, span);
    if (!text)
        return;
    const char *old = tt_span_text(self->draft, span);
    if (flags->kind == TT_NODE_CHOICE)
        old = tt_format(self->arena, "(%s)", old);
    const char *bar = strchr(old, '|') && !strstr(old, " |") ? "|" : " | ";
    if (tt_equal(old, "0"))
        replace_value(self, text, span, flag);
    else if (strchr(old, '#'))
        tt_draft_replace(self->draft, span, tt_format(self->arena, "%s%s%s", flag, bar, old));
    else
        replace_value(self, text, span, tt_format(self->arena, "%s%s%s", old, bar, flag));
}

/* An assignment that sets the class's flags or one of its slots, or NULL. */
static const tt_node *assignment_of(const definition *self)
{
    const tt_node *flags = self->cls->nodes.flags;
    const tt_node *store = self->model ? self->model->store : NULL;
    if (tt_node_is(store, TT_NODE_ASSIGN, TT_OP_NONE))
        return store;
    return flags && tt_node_is(flags->parent, TT_NODE_ASSIGN, TT_OP_NONE) ? flags->parent : NULL;
}

/* A build with another size or other flags would get the new slots without what they rely on. */
static void require_in_every_build(const definition *self, const tt_node *value)
{
    tt_span span = value ? tt_written_span(value) : TT_NOWHERE;
    const tt_text *text = tt_text_of(self->draft->fixer->sources, span.file);
    const tt_node *aggregate = self->cls->nodes.definition;
    tt_span whole = aggregate ? aggregate->extent : TT_NOWHERE;
    whole = value && value->body->function ? value->body->function->extent : whole;
    if (text && tt_span_within(span, whole) && tt_branch_at(text, span.begin) != tt_branch_at(text, whole.begin))
        tt_draft_decline(self->draft, span, "the definition differs between builds here");
}

void tt_change_slots(tt_draft *draft, const tt_class *cls, const tt_slot_change *change)
{
    static const tt_slot_role type_roles[] = {TT_SLOT_DEALLOC, TT_SLOT_COUNT, TT_SLOT_TRAVERSE, TT_SLOT_CLEAR,
                                              TT_SLOT_FINALIZE};
    static const tt_slot_role module_roles[] = {TT_SLOT_TRAVERSE, TT_SLOT_CLEAR, TT_SLOT_DEALLOC, TT_SLOT_COUNT,
                                                TT_SLOT_FINALIZE};
    definition self = {.draft = draft, .arena = draft->fixer->arena, .cls = cls, .model = model_of(cls)};
    bool is_module = cls->kind == TT_CLASS_MODULE;
    bool in_array = cls->form == TT_FORM_SPEC || cls->form == TT_FORM_SLOTS || cls->form == TT_FORM_NANOBIND;
    bool flagged = !change->gc || is_module || tt_class_is_bound(cls) || cls->own_flags.every & TT_FLAG_GC;
    if (is_module || !flagged)
        require_in_every_build(&self, is_module ? cls->nodes.size : cls->nodes.flags);
    if (!flagged && cls->nodes.flags)
        add_flag(&self, cls->nodes.flags);
    bool any = false;
    /* TT_SLOT_COUNT stands for the flags. */
    for (size_t i = 0; i < TT_COUNT(type_roles); i++) {
        tt_slot_role role = (is_module ? module_roles : type_roles)[i];
        any |= role < TT_SLOT_COUNT && change->functions[role];
        if (role == TT_SLOT_COUNT && !flagged && !cls->nodes.flags)
            TT_PUSH(self.arena, self.fields,
                    (setting){.field = in_array ? "flags" : "tp_flags",
                              .value = "Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_GC"});
        else if (role < TT_SLOT_COUNT && change->functions[role] && !in_array)
            TT_PUSH(self.arena, self.fields,
                    (setting){.field = tt_slot_name(cls, role), .value = slot_value(&self, change, role, false)});
    }
    if (any && in_array)
        add_to_array(&self, change);
    if (self.fields.count && !in_array && assignment_of(&self))
        add_assignments(&self, assignment_of(&self));
    else if (self.fields.count && in_array)
        add_to_initializer(&self, spec_fields);
    else if (self.fields.count)
        add_to_initializer(&self, is_module ? module_fields : type_fields);
}
