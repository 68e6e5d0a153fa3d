/* Writes the code that visits, clears or releases one member: the way to it, its loop, and its #if. */
#include "gc.h"

#include <string.h>

typedef struct {
    tt_draft *draft;
    tt_arena *arena;
    const tt_class *cls;
    const tt_member *member;
    tt_slot_role role;
} access;

bool tt_is_plain_member(const tt_member *member)
{
    return member->kind == TT_MEMBER_POINTER && !member->many && !member->indirect && !member->in_union;
}

bool tt_members_have(const tt_members *members, const tt_member *member)
{
    TT_EACH (each, *members)
        if (member && tt_equal((*each)->name, member->name))
            return true;
    return false;
}

const tt_member *tt_handled_member(const tt_class *cls, const tt_event *event, tt_slot_role role)
{
    if (role == TT_SLOT_TRAVERSE)
        return event->kind == TT_EVENT_VISIT ? tt_member_of(cls, event->object) : NULL;
    return tt_event_does(event, TT_EFFECT_RELEASE) ? tt_member_of(cls, event->object) : NULL;
}

static const char *decline(const access *self, const char *why)
{
    tt_draft_decline(self->draft, tt_place_span(self->member->field->place),
                     tt_format(self->arena, "'%s' %s", self->member->name, why));
    return "";
}

/* Whether the event tests a loop that lies around the handling of something in the array. */
static bool loops_over(const access *self, const tt_events *events, tt_slot_role role, const tt_event *test,
                       const tt_field *array)
{
    const tt_statement *loop =
        test->kind == TT_EVENT_ASSUME && !(test->node->flags & TT_NODE_KNOWN) ? test->node->statement : NULL;
    for (size_t i = 0; loop && loop->kind == TT_STATEMENT_LOOP && i < events->count; i++) {
        const tt_event *event = events->items[i];
        tt_events below = event->node && tt_statement_within(event->node->statement, loop)
                              ? tt_with_callees(self->draft->fixer, event)
                              : (tt_events){0};
        TT_EACH (each, below)
            if (tt_handled_member(self->cls, *each, role) && tt_term_passes((*each)->object, array))
                return true;
    }
    return false;
}

/* The one integer beside an array that the loops over it stop at, as the class's slots have them. `*looped` says
 * whether they loop at all. */
static const tt_field *count_of(const access *self, const tt_field *array, bool *looped)
{
    const tt_field *count = NULL;
    for (tt_slot_role role = TT_SLOT_TRAVERSE; role <= TT_SLOT_DEALLOC; role++) {
        tt_events events = tt_slot_events(self->draft->fixer, self->cls, role);
        TT_EACH (test, events) {
            if (!loops_over(self, &events, role, *test, array))
                continue;
            *looped = true;
            TT_EACH (load, events) {
                const tt_field *field = (*load)->kind == TT_EVENT_LOAD ? tt_term_field((*load)->location) : NULL;
                if (!field || !tt_type_is(field->type, TT_TYPE_INTEGER) ||
                    !tt_equal(field->record->key, array->record->key) ||
                    !tt_term_mentions((*test)->object, (*load)->location))
                    continue;
                if ((count && count != field) || (*test)->node->op == TT_OP_LESS_EQUAL)
                    return NULL;
                count = field;
            }
        }
    }
    return count;
}

const tt_field *tt_count_field(tt_draft *draft, const tt_class *cls, const tt_field *array)
{
    bool looped = false;
    return count_of(&(access){.draft = draft, .arena = draft->fixer->arena, .cls = cls}, array, &looped);
}

/* The name of a method without parameters in the text of the project's own wrapper, whose body starts with `start`. */
static const char *method_that(const access *self, const tt_record *wrapper, const char *start)
{
    const tt_text *text = tt_text_of(self->draft->fixer->sources, wrapper->extent.file);
    const char *held = wrapper->fields.count ? wrapper->fields.items[0]->name : "";
    for (const tt_token *name = text ? tt_token_at(text, wrapper->extent.begin) : NULL;
         name && name->kind && name->end < wrapper->extent.end; name++) {
        if (name->kind != TT_TOKEN_WORD || !tt_token_is(text, name + 1, "(") || !tt_token_is(text, name + 2, ")") ||
            TT_TOKEN_IN(text, name - 1, "~", "operator"))
            continue;
        const tt_token *body = name + 3;
        while (TT_TOKEN_IN(text, body, "const", "noexcept"))
            body++;
        if (tt_token_is(text, body, "{") && tt_token_is(text, body + 1, start) &&
            ((tt_token_is(text, body + 2, held) && tt_token_is(text, body + 3, ";")) ||
             (tt_token_is(text, body + 2, "(") && tt_token_is(text, body + 3, held))))
            return tt_token_text(self->arena, text, name);
    }
    return NULL;
}

static const char *visit_code(const access *self, const tt_type *type, const char *value)
{
    const tt_record *wrapper = type->record;
    const char *getter = wrapper && tt_starts_with(wrapper->name, "std::") ? "get" : "ptr";
    if (wrapper && wrapper->origin == TT_FROM_PROJECT && !(wrapper->bases.count && !wrapper->fields.count))
        getter = method_that(self, wrapper, "return");
    if (!wrapper)
        return tt_format(self->arena, "Py_VISIT(%s);", value);
    if (getter)
        return tt_format(self->arena, "Py_VISIT(%s.%s());", value, getter);
    if (wrapper->fields.count && !(wrapper->fields.items[0]->flags & TT_FIELD_PRIVATE))
        return tt_format(self->arena, "Py_VISIT(%s.%s);", value, wrapper->fields.items[0]->name);
    return decline(self, "is a wrapper with no plain getter");
}

static const char *clear_code(const access *self, const tt_type *type, const char *value)
{
    const tt_record *wrapper = type->record;
    if (!wrapper)
        return tt_format(self->arena, "Py_CLEAR(%s);", value);
    if (wrapper->origin != TT_FROM_PROJECT)
        return tt_format(self->arena,
                         tt_starts_with(wrapper->name, "std::") ? "%s.reset();" : "%s.release().dec_ref();", value);
    const char *method = method_that(self, wrapper, "Py_CLEAR");
    return method ? tt_format(self->arena, "%s.%s();", value, method) : tt_format(self->arena, "%s = {};", value);
}

static const char *container_code(const access *self, const tt_record *container, const char *value)
{
    if (self->role != TT_SLOT_TRAVERSE && self->member->owning)
        return tt_format(self->arena, "decltype(%s)().swap(%s);", value, value);
    bool is_map = tt_ends_with(container->name, "map");
    const char *code = "";
    for (size_t i = 0; i < container->arguments.count && i <= is_map; i++) {
        const tt_type *type = container->arguments.items[i];
        static const char *const parts[] = {"item.first", "item.second"};
        const char *item = is_map ? parts[i] : "item";
        const tt_record *record = tt_record_of(type);
        if (record && tt_equal(record->key, self->member->field->record->key))
            code = tt_lines(self->arena, code,
                            visit_code(self, self->member->field->type,
                                       tt_format(self->arena, "%s.%s", item, self->member->field->name)));
        else if (record && (tt_is_object_record(record) || tt_equal(record->key, self->member->target->key)))
            code = tt_lines(self->arena, code, visit_code(self, type, item));
    }
    if (!*code || self->role != TT_SLOT_TRAVERSE || tt_ends_with(container->name, "optional"))
        return decline(self, "lies in a container that only the author can walk");
    return tt_under(self->draft, self->cls, tt_format(self->arena, "for (const auto &item : %s)", value), code);
}

static bool links_to_own_kind(const tt_record *record)
{
    for (size_t i = 0; record && i < record->fields.count; i++)
        if (tt_innermost_type(record->fields.items[i]->type)->record == record)
            return true;
    return false;
}

/* NOLINTBEGIN(misc-no-recursion): as deep as the member's path */

static const char *code_from(const access *self, const char *prefix, size_t step, char index);

/* `value` is the field at `step` of the path, or an element of it, and has this type. */
static const char *code_for(const access *self, const char *prefix, const char *value, const tt_type *type, size_t step,
                            char index)
{
    const tt_field *field = self->member->path.items[step];
    bool last = step + 1 == self->member->path.count;
    bool points = type->kind == TT_TYPE_POINTER && (!last || !tt_is_object_record(type->target->record));
    if (type->record && tt_list_has(TT_LIST_BUFFER_STRUCTS, type->record->name))
        return tt_format(self->arena, self->role == TT_SLOT_TRAVERSE ? "Py_VISIT(%s.obj);" : "PyBuffer_Release(&%s);",
                         value);
    if (type->record && type->record->origin != TT_FROM_PROJECT && self->member->kind == TT_MEMBER_CONTAINER)
        return container_code(self, type->record, value);
    if (type->kind != TT_TYPE_ARRAY && !points && last)
        return (self->role == TT_SLOT_TRAVERSE ? visit_code : clear_code)(self, type, value);
    if (type->kind != TT_TYPE_ARRAY && !points && type->record && type->record->origin == TT_FROM_PROJECT)
        return code_from(self, tt_format(self->arena, "%s.", value), step + 1, index);

    if (points && links_to_own_kind(type->target->record))
        return decline(self, "lies in a list or a tree");
    bool looped = false;
    const tt_field *count = count_of(self, field, &looped);
    const char *head = NULL;
    if (count && type == field->type)
        head = tt_format(self->arena, "for (%s %c = 0; %c < %s%s; %c++)", count->spelling, index, index, prefix,
                         count->name, index);
    else if (type->kind == TT_TYPE_ARRAY && self->member->variable_size && !step && tt_ends_with(prefix, "->"))
        head = tt_format(self->arena, "for (Py_ssize_t %c = 0; %c < Py_SIZE(%.*s); %c++)", index, index,
                         (int)strlen(prefix) - 2, prefix, index);
    else if (type->kind == TT_TYPE_ARRAY && type->size > 1)
        head =
            tt_format(self->arena, "for (size_t %c = 0; %c < Py_ARRAY_LENGTH(%s); %c++)", index, index, value, index);
    else if (type->kind == TT_TYPE_ARRAY || looped || last)
        return decline(self, "is an array whose length is not known");
    const char *code = head ? code_for(self, prefix, tt_format(self->arena, "%s[%c]", value, index), type->target, step,
                                       (char)(index + 1))
                            : code_from(self, tt_format(self->arena, "%s->", value), step + 1, index);
    code = head ? tt_under(self->draft, self->cls, head, code) : code;
    return type->kind == TT_TYPE_ARRAY
               ? code
               : tt_under(self->draft, self->cls, tt_format(self->arena, "if (%s)", value), code);
}

static const char *code_from(const access *self, const char *prefix, size_t step, char index)
{
    const tt_field *field = self->member->path.items[step];
    const char *value = tt_format(self->arena, "%s%s", prefix, field->name);
    const tt_record *record = field->type->record;
    if (field->flags & TT_FIELD_SHARED)
        return decline(self, "lies in a union");
    if (self->role == TT_SLOT_DEALLOC && self->cls->kind != TT_CLASS_MODULE && record &&
        record->flags & TT_RECORD_DESTRUCTOR) {
        bool whole = true;
        TT_EACH (other, self->cls->members)
            whole &= (*other)->path.count <= step || (*other)->path.items[step] != field ||
                     tt_member_released(self->draft->fixer->check->flow, self->cls, *other).done == TT_NO;
        if (whole && self->member->owning)
            return tt_format(self->arena, "%s.~%s();", value, tt_unqualified(record->name));
    }
    return code_for(self, prefix, value, field->type, step, index);
}

/* NOLINTEND(misc-no-recursion) */

/* The directives that open a branch. Those before it in its conditional have nothing under them. */
static const char *opening_of(tt_draft *draft, const tt_directive *branch)
{
    tt_arena *arena = draft->fixer->arena;
    const char *first = tt_span_text(draft, branch->first->span);
    if (branch->first->next == branch && tt_equal(tt_span_text(draft, branch->span), "#else") &&
        tt_starts_with(first, "#ifdef"))
        return tt_format(arena, "#ifndef%s", first + strlen("#ifdef"));
    tt_buffer lines = {.arena = arena};
    for (const tt_directive *each = branch->first; each != branch->next; each = each->next)
        for (const char *at = tt_format(arena, "%s\n", tt_span_text(draft, each->span)); *at; at++)
            tt_buffer_add(&lines, at, *at != '\r');
    return tt_strndup(arena, lines.data, lines.size - 1);
}

const char *tt_under_branches(tt_draft *draft, tt_span at, tt_span whole, const char *code)
{
    const tt_text *text = tt_equal(at.file, whole.file) ? tt_text_of(draft->fixer->sources, at.file) : NULL;
    const tt_directive *outer = text ? tt_branch_at(text, whole.begin) : NULL;
    for (const tt_directive *branch = text ? tt_branch_at(text, at.begin) : NULL;
         branch && branch != outer && !branch->include_guard; branch = branch->parent)
        code = tt_format(draft->fixer->arena, "%s\n%s\n#endif", opening_of(draft, branch), code);
    return code;
}

const char *tt_under_conditions(tt_draft *draft, const tt_member *member, const char *code)
{
    for (size_t i = member->path.count; i--;) {
        const tt_field *field = member->path.items[i];
        code = tt_under_branches(draft, tt_place_span(field->place), field->record->extent, code);
        for (const tt_macro *macro = field->place.macro; macro; macro = macro->place.macro)
            if (macro->origin == TT_FROM_PROJECT)
                code = tt_under_branches(draft, macro->replacement,
                                         tt_equal(macro->replacement.file, field->record->extent.file)
                                             ? field->record->extent
                                             : (tt_span){.file = macro->replacement.file},
                                         code);
    }
    return code;
}

/* The length of the lines that open a loop or a test, before the innermost statement. */
static size_t head_length(const char *code)
{
    const char *end = strstr(code, ";\n");
    end = end ? end : code + strlen(code);
    while (end > code && end[-1] != '\n')
        end--;
    return (size_t)(end - code);
}

const char *tt_join_member_code(tt_arena *arena, const char *code, const char *more)
{
    size_t head = head_length(more);
    const char *same = head && *more != '#' ? strstr(code, tt_strndup(arena, more, head)) : NULL;
    if (strstr(code, more) || !same || (same > code && same[-1] != '\n'))
        return strstr(code, more) ? code : tt_lines(arena, code, more);
    const char *old = same + head;
    size_t depth = strspn(old, "\t");
    const char *end = old;
    while (strspn(end, "\t") == depth)
        end += strcspn(end, "\n") + (strchr(end, '\n') != NULL);
    bool braced = old[-2] == '{';
    end -= end[-1] == '\n';
    const char *added = tt_strndup(arena, more + head, strcspn(more + head, "\n"));
    const char *closing = braced ? "" : tt_format(arena, "\n%.*s}", (int)depth - 1, old);
    return tt_format(arena, "%.*s%s\n%.*s\n%s%s%s", (int)(old - 1 - code), code, braced ? "" : " {", (int)(end - old),
                     old, added, closing, end);
}

const char *tt_member_code(tt_draft *draft, const tt_class *cls, const tt_member *member, tt_slot_role role,
                           const char *prefix)
{
    access self = {.draft = draft, .arena = draft->fixer->arena, .cls = cls, .member = member, .role = role};
    if (!tt_is_plain_member(member))
        tt_draft_doubt(draft, tt_place_span(member->field->place),
                       tt_format(self.arena, "it takes all of '%s' to be set up whenever this runs", member->name));
    return tt_under_conditions(draft, member, code_from(&self, prefix, 0, 'i'));
}
