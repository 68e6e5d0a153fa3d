/* Lists the access paths in a struct that can hold Python objects. */
#include "internal.h"

enum { DEEPEST_PATH = 6, MOST_POINTERS = 2, MOST_MEMBERS = 4096 };
/* Of structmember.h. They are part of the ABI. */
enum { DESCRIPTOR_OBJECT = 6, DESCRIPTOR_OBJECT_EX = 16, DESCRIPTOR_READ_ONLY = 1 };

/* The way to a part of the struct. */
typedef struct step {
    const struct step *outer;
    const tt_field *field;
    const char *name;
    const char *joint; /* What stands before the name of a field of this part. */
    int depth, pointers;
    bool many, in_union, contained, open_array;
} step;

typedef struct {
    tt_builder *builder;
    tt_class_draft *draft;
} listing;

static const tt_field *first_field(const tt_record *record)
{
    if (record->bases.count)
        return record->bases.items[0];
    return record->fields.count ? record->fields.items[0] : NULL;
}

bool tt_is_object_record(const tt_record *record)
{
    while (record) {
        if (record->origin != TT_FROM_PROJECT && tt_list_matches(TT_LIST_OBJECT_STRUCTS, record->name))
            return true;
        record = first_field(record) ? first_field(record)->type->record : NULL;
    }
    return false;
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as a class's bases */
static bool derives_from_one_of(tt_list_id list, const tt_record *record)
{
    if (!record || tt_list_has(list, record->name))
        return record != NULL;
    TT_EACH (base, record->bases)
        if (derives_from_one_of(list, (*base)->type->record))
            return true;
    return false;
}

bool tt_is_library_wrapper(const tt_record *record)
{
    return derives_from_one_of(TT_LIST_WRAPPER_CLASSES, record) || derives_from_one_of(TT_LIST_HANDLE_CLASSES, record);
}

/* A struct that is only declared here is an object's if a class elsewhere has it. */
static bool is_object(const listing *state, const tt_record *record)
{
    if (record && record->origin == TT_FROM_PROJECT && !(record->flags & TT_RECORD_LISTED))
        TT_EACH (other, state->builder->drafts)
            if (tt_record_is((*other)->cls.record, record->name))
                return tt_is_object_record((*other)->cls.record);
    return tt_is_object_record(record);
}

/* Whether the project's own class is nothing but one pointer to an object, with a destructor. */
static bool is_own_wrapper(const listing *state, const tt_record *record)
{
    if (!(record->flags & TT_RECORD_DESTRUCTOR))
        return false;
    while (record && !record->fields.count && record->bases.count == 1)
        record = record->bases.items[0]->type->record;
    const tt_type *held = record && record->fields.count == 1 ? record->fields.items[0]->type : NULL;
    return held && held->kind == TT_TYPE_POINTER && !record->bases.count && is_object(state, held->target->record);
}

static bool is_same_field(const tt_field *left, const tt_field *right)
{
    return left && right && tt_equal(left->key, right->key);
}

static void add_member(listing *state, const step *at, tt_member_kind kind, const tt_record *target)
{
    tt_arena *arena = state->builder->arena;
    tt_class *cls = &state->draft->cls;
    tt_member *previous = cls->members.count ? (tt_member *)cls->members.items[cls->members.count - 1] : NULL;
    if (previous && previous->field == at->field && at->contained && tt_equal(previous->name, at->name)) {
        previous->owning |= kind == TT_MEMBER_WRAPPER;
        return;
    }
    bool is_dict = false;
    for (const tt_class *each = cls; each; each = each->base) {
        if (is_same_field(each->weak_list, at->field))
            return;
        is_dict |= is_same_field(each->dict, at->field);
    }
    tt_member *member = TT_NEW(arena, tt_member);
    *member = (tt_member){.name = at->name,
                          .path = {.items = TT_ARRAY(arena, const tt_field *, at->depth), .count = (size_t)at->depth},
                          .field = at->field,
                          .kind = at->contained ? TT_MEMBER_CONTAINER : kind,
                          .owning = kind == TT_MEMBER_WRAPPER,
                          .many = at->many,
                          .indirect = at->pointers > 0,
                          .variable_size = at->open_array && cls->variable_size,
                          .in_union = at->in_union,
                          .is_dict = is_dict,
                          .target = target,
                          .introducer = cls};
    for (const step *each = at; each->depth; each = each->outer)
        member->path.items[each->depth - 1] = each->field;
    TT_PUSH(arena, cls->members, member);
}

static step elements_of(const listing *state, step at)
{
    at.name = tt_format(state->builder->arena, "%s[]", at.name);
    at.many = true;
    return at;
}

/* Whether a pointer to the struct may lead to memory of the object's own. A list's links and a module's state do not.
 */
static bool may_own(const listing *state, const step *at, const tt_record *record)
{
    bool is_view = record && tt_list_has(TT_LIST_BUFFER_STRUCTS, record->name);
    if (!record || (record->origin != state->draft->cls.record->origin && !is_view) || at->pointers == MOST_POINTERS ||
        tt_classes_with_record(state->builder->model, record).count)
        return false;
    for (; at->depth; at = at->outer)
        if (at->field->record == record)
            return false;
    return true;
}

/* NOLINTBEGIN(misc-no-recursion): bounded by DEEPEST_PATH and the depth of a type */

static void list_fields(listing *state, const step *at, const tt_record *record);
static void list_type(listing *state, step at, const tt_type *type);

static void list_pointer(listing *state, step at, const tt_type *target)
{
    if (is_object(state, target->record)) {
        add_member(state, &at, TT_MEMBER_POINTER, target->record);
    } else if (tt_type_is(target, TT_TYPE_POINTER) || tt_is_library_wrapper(target->record)) {
        at.pointers++;
        list_type(state, elements_of(state, at), target);
    } else if (target->record && tt_list_matches(TT_LIST_CONTAINERS, target->record->name)) {
        at.pointers++;
        list_type(state, at, target);
    } else if (may_own(state, &at, target->record)) {
        at.pointers++;
        at.joint = "->";
        list_fields(state, &at, target->record);
    }
}

static void list_record(listing *state, step at, const tt_record *record)
{
    if (derives_from_one_of(TT_LIST_WRAPPER_CLASSES, record) || is_own_wrapper(state, record)) {
        add_member(state, &at, TT_MEMBER_WRAPPER, record);
    } else if (tt_is_library_wrapper(record)) {
        add_member(state, &at, TT_MEMBER_HANDLE, record);
    } else if (tt_list_has(TT_LIST_OWNING_POINTERS, record->name) && record->arguments.count) {
        if (is_object(state, record->arguments.items[0]->record))
            add_member(state, &at, TT_MEMBER_WRAPPER, record);
        else
            list_pointer(state, at, record->arguments.items[0]);
    } else if (record->origin != TT_FROM_PROJECT && tt_list_matches(TT_LIST_CONTAINERS, record->name)) {
        at.contained = at.many = true;
        at.joint = "[].";
        TT_EACH (argument, record->arguments)
            list_type(state, at, *argument);
    } else {
        list_fields(state, &at, record);
    }
}

static void list_type(listing *state, step at, const tt_type *type)
{
    if (type->kind == TT_TYPE_POINTER) {
        list_pointer(state, at, type->target);
    } else if (type->kind == TT_TYPE_ARRAY) {
        at.open_array |= type->size <= 1 && !at.pointers;
        list_type(state, elements_of(state, at), type->target);
    } else if (type->record) {
        list_record(state, at, type->record);
    }
}

/* The members of one of Python's structs are the business of the type that Python gives it. */
static bool belongs_to_python(const tt_class *cls, const tt_record *record)
{
    if (record->origin == TT_FROM_PROJECT || !tt_is_object_record(record))
        return false;
    const tt_builtin *builtin = tt_class_builtin(cls);
    return cls->record->origin == TT_FROM_PROJECT || !builtin || !builtin->is_object ||
           tt_record_is(record, "_object") || tt_record_is(record, "PyVarObject");
}

static void list_fields(listing *state, const step *at, const tt_record *record)
{
    const tt_class *cls = &state->draft->cls;
    if (at->depth == DEEPEST_PATH || cls->members.count > MOST_MEMBERS || belongs_to_python(cls, record))
        return;
    TT_EACH (base, record->bases)
        if ((*base)->type->record)
            list_fields(state, at, (*base)->type->record);
    TT_EACH (each, record->fields) {
        const tt_field *field = *each;
        if (each == record->fields.items && !record->bases.count && tt_is_object_record(field->type->record)) {
            list_fields(state, at, field->type->record);
            continue;
        }
        step inner = *at;
        inner.outer = at;
        inner.depth++;
        inner.field = field;
        inner.name = tt_format(state->builder->arena, "%s%s%s", at->name, at->joint, field->name);
        inner.joint = ".";
        inner.in_union |= field->flags & TT_FIELD_SHARED;
        list_type(state, inner, field->type);
    }
}

/* NOLINTEND(misc-no-recursion) */

static int64_t number_in(const tt_node *descriptor, const char *field)
{
    const tt_node *value = tt_aggregate_field(descriptor, field);
    return value ? value->value : 0;
}

static void add_descriptor(const tt_class *cls, const tt_node *descriptor)
{
    const tt_node *offset = tt_aggregate_field(descriptor, "offset");
    int64_t type = number_in(descriptor, "type");
    tt_member *member = offset && offset->field ? (tt_member *)tt_class_member(cls, offset->field) : NULL;
    if (!member || member->writable || (type != DESCRIPTOR_OBJECT && type != DESCRIPTOR_OBJECT_EX))
        return;
    member->descriptor = descriptor;
    member->writable = !(number_in(descriptor, "flags") & DESCRIPTOR_READ_ONLY);
    member->object_ex = type == DESCRIPTOR_OBJECT_EX;
}

bool tt_record_has_field(const tt_record *record, const tt_field *field)
{
    while (record && !tt_record_derives(record, field->record))
        record = first_field(record) && tt_is_object_record(record) ? first_field(record)->type->record : NULL;
    return record != NULL;
}

void tt_find_members(tt_builder *builder, tt_class_draft *draft)
{
    const tt_class *cls = &draft->cls;
    if (!cls->record || cls->generated)
        return;
    listing state = {.builder = builder, .draft = draft};
    list_fields(&state, &(step){.name = "", .joint = ""}, cls->record);
    for (const tt_class *each = cls; each; each = each->base) {
        TT_EACH (descriptor, ((const tt_class_draft *)each)->descriptors)
            add_descriptor(cls, *descriptor);
        TT_EACH (member, cls->members)
            if (tt_record_has_field(each->record, (*member)->path.items[0]))
                ((tt_member *)*member)->introducer = each;
    }
}
