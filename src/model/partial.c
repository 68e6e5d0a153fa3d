/* Decides whether the errors in a project's code can touch a class. */
#include "internal.h"

bool tt_is_unread(const tt_model *model, const char *name)
{
    uint32_t hash = tt_name_hash(name);
    TT_EACH (unit, model->program->units)
        if (tt_hashes_have(&(*unit)->unread, hash))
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

/* Whether a function that did not parse may add to the definition. It may also hand the class to a helper that does. */
static bool may_be_set_unread(const tt_model *model, const tt_class *cls)
{
    const tt_hashes *own = &cls->unit->unread;
    if (!cls->variable)
        return own->count;
    bool is_external = cls->variable->flags & TT_VARIABLE_EXTERNAL;
    if (is_external ? !tt_is_unread(model, cls->identifier) : !tt_hashes_have(own, tt_name_hash(cls->identifier)))
        return false;
    for (const char *const *name = tt_list(TT_LIST_SET_UP_MENTIONS); *name; name++)
        if (tt_is_unread(model, *name))
            return true;
    return cls->kind != TT_CLASS_STATIC;
}

bool tt_is_partial(const tt_model *model, const tt_class_draft *draft)
{
    const tt_link_options *options = &model->program->options;
    const tt_class *cls = &draft->cls;
    if (options->doubted && ((cls->variable && options->doubted(options->context, cls->identifier, (tt_span){0})) ||
                             (cls->record && cls->record->origin == TT_FROM_PROJECT &&
                              options->doubted(options->context, cls->record->name, cls->record->extent))))
        return true;
    return has_faulty_definition(draft) || may_be_set_unread(model, cls) ||
           (tt_class_is_bound(cls) && cls->unit->partial);
}
