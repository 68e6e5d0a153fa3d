/* Decides whether the errors in a project's code can touch a class. */
#include "internal.h"

static bool has_unread(const tt_unit *unit, const char *name)
{
    return tt_hashes_have(&unit->unread, tt_name_hash(name));
}

static bool sees_struct(const tt_unit *unit, const tt_class *cls)
{
    const char *header = cls->record ? tt_place_span(cls->record->place).file : NULL;
    TT_EACH (file, unit->files)
        if (tt_equal(file->path, header))
            return true;
    return unit == cls->unit;
}

bool tt_is_unread(const tt_model *model, const tt_class *cls, const char *name)
{
    TT_EACH (unit, model->program->units)
        if ((*unit)->unread.count && has_unread(*unit, name) && sees_struct(*unit, cls))
            return true;
    return false;
}

static bool is_faulty(const tt_node *node)
{
    const tt_body *body = node->body;
    if (body->function)
        return body->function->flags & TT_FUNCTION_INVALID;
    const tt_variable *variable = body->nodes.items[body->nodes.count - 1]->variable;
    return !variable || variable->flags & TT_VARIABLE_INCOMPLETE;
}

static bool has_faulty_definition(const tt_class_draft *draft)
{
    const tt_class *cls = &draft->cls;
    bool faulty = is_faulty(draft->origin) || (cls->record && cls->record->flags & TT_RECORD_INCOMPLETE);
    for (tt_property property = 0; property < TT_PROPERTY_COUNT; property++) {
        TT_EACH (setting, draft->settings[property]) {
            const tt_node *table = tt_storage(setting->value);
            faulty |= is_faulty(setting->store) ||
                      (table && table->variable && table->variable->flags & TT_VARIABLE_INCOMPLETE);
        }
    }
    TT_EACH (member, cls->members)
        TT_EACH (field, (*member)->path)
            faulty |= (*field)->record->flags & TT_RECORD_INCOMPLETE;
    for (tt_slot_role role = 0; role < TT_SLOT_COUNT; role++)
        TT_EACH (function, cls->slots[role].candidates)
            faulty |= (*function)->flags & TT_FUNCTION_INVALID;
    return faulty;
}

static bool names_class(const tt_unit *unit, const tt_class *cls)
{
    bool is_shared = cls->variable->flags & TT_VARIABLE_EXTERNAL && cls->variable->origin == TT_FROM_PROJECT;
    return unit->unread.count && (unit == cls->unit || is_shared) && has_unread(unit, cls->identifier);
}

bool tt_may_be_set_unread(const tt_builder *builder, const tt_class *cls, const char *field)
{
    TT_EACH (unit, builder->program->units)
        if (cls->variable && names_class(*unit, cls) &&
            (has_unread(*unit, tt_format(builder->arena, ".%s", field)) ||
             has_unread(*unit, tt_format(builder->arena, "%s.%s", cls->identifier, field))))
            return true;
    return false;
}

/* Whether a helper of the unit's sets the slots of a type that it is not seen to be given. */
static bool has_set_up_helper(const tt_builder *builder, const tt_unit *unit)
{
    TT_EACH (draft, builder->drafts)
        if ((*draft)->cls.form == TT_FORM_ASSIGNED && (*draft)->cls.open && (*draft)->cls.unit == unit)
            return true;
    return false;
}

/* Whether a function that did not parse may add to the definition. */
static bool may_be_finished_unread(const tt_builder *builder, const tt_class *cls)
{
    if (!cls->variable)
        return cls->unit->unread.count;
    TT_EACH (unit, builder->program->units)
        if (names_class(*unit, cls) && (cls->kind != TT_CLASS_STATIC || has_set_up_helper(builder, *unit)))
            return true;
    for (const char *const *field = tt_list(TT_LIST_DECISIVE_FIELDS); *field; field++)
        if (tt_may_be_set_unread(builder, cls, *field))
            return true;
    return false;
}

bool tt_is_partial(const tt_builder *builder, const tt_class_draft *draft)
{
    const tt_link_options *options = &builder->program->options;
    const tt_class *cls = &draft->cls;
    if (options->doubted && ((cls->variable && options->doubted(options->context, cls->identifier, (tt_span){0})) ||
                             (cls->record && cls->record->origin == TT_FROM_PROJECT &&
                              options->doubted(options->context, cls->record->name, cls->record->extent))))
        return true;
    return has_faulty_definition(draft) || may_be_finished_unread(builder, cls) ||
           (tt_class_is_bound(cls) && cls->unit->partial);
}
