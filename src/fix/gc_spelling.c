/* Spells objects, types and casts as the user's code does. */
#include "gc.h"
#include "internal.h"
#include "layout.h"
#include "omissions.h"

#include <string.h>

const char *tt_span_text(tt_draft *draft, tt_span span)
{
    const tt_text *text = tt_text_of(draft->fixer->sources, span.file);
    if (text && span.end <= text->source->size)
        return tt_strndup(draft->fixer->arena, text->source->text + span.begin, span.end - span.begin);
    tt_draft_decline(draft, TT_NOWHERE, "the code to change is written by a macro");
    return "";
}

static const tt_macro *outermost_macro(tt_place place)
{
    const tt_macro *macro = place.macro;
    while (macro && macro->place.macro)
        macro = macro->place.macro;
    return macro;
}

tt_span tt_written_span(const tt_node *node)
{
    tt_span span = node->extent;
    TT_EACH (cast, node->casts)
        span = cast->written && cast->extent.file ? cast->extent : span;
    const tt_macro *macro = outermost_macro(node->place);
    if (span.file || !macro)
        return span;
    const tt_node *user = tt_node_is(node->parent, TT_NODE_ENTRY, TT_OP_NONE) ? node->parent->parent : node->parent;
    if (!user || outermost_macro(user->place) == macro)
        return TT_NOWHERE;
    TT_EACH (each, user->operands) {
        const tt_node *other = tt_node_is(*each, TT_NODE_ENTRY, TT_OP_NONE) ? tt_operand(*each, 0) : *each;
        if (other && other != node && outermost_macro(other->place) == macro)
            return TT_NOWHERE;
    }
    return macro->extent;
}

tt_span tt_callee_span(const tt_node *node)
{
    const tt_macro *macro = outermost_macro(node->place);
    return macro && macro->origin == TT_FROM_PROJECT ? TT_NOWHERE : tt_place_span(node->place);
}

tt_span tt_local_callee_span(const tt_node *node)
{
    tt_place place = node->place;
    while (place.macro && place.macro->origin != TT_FROM_PROJECT)
        place = place.macro->place;
    bool local = node->body->function && tt_span_within(place.spelled, node->body->function->extent);
    return local ? place.spelled : TT_NOWHERE;
}

const char *tt_argument_text(tt_draft *draft, tt_span name, size_t position)
{
    const tt_text *text = tt_draft_text(draft, name);
    tt_span call = text ? tt_call_span(text, name) : TT_NOWHERE;
    if (!call.file) {
        tt_draft_decline(draft, name, "the code to change is written by a macro");
        return "";
    }
    const tt_token *first = tt_token_at(text, name.end) + 1;
    for (const tt_token *token = first; token && token->end <= call.end; token++) {
        if (tt_token_is(text, token, ",") || token->end == call.end) {
            if (!position--)
                return token == first ? "" : tt_span_text(draft, (tt_span){name.file, first->begin, token[-1].end});
            first = token + 1;
        } else if (TT_TOKEN_IN(text, token, "(", "[", "{") && tt_token_partner(text, token)) {
            token = tt_token_partner(text, token);
        }
    }
    return "";
}

const char *tt_unqualified(const char *name)
{
    const char *colon = strrchr(name, ':');
    return colon ? colon + 1 : name;
}

const char *tt_record_spelling(tt_draft *draft, const tt_class *cls, const tt_record *record)
{
    const tt_node *size = cls->nodes.size;
    if (tt_node_is(size, TT_NODE_SIZE, TT_OP_NONE) && size->text && tt_record_of(size->subject) &&
        tt_equal(tt_record_of(size->subject)->key, record->key) && !strpbrk(size->text, "*("))
        return size->text;
    const tt_text *text = cls->unit->cxx ? NULL : tt_text_of(draft->fixer->sources, record->extent.file);
    if (!text)
        return record->name;
    const tt_token *after = tt_token_at(text, record->extent.end);
    if (tt_token_is(text, tt_token_at(text, record->extent.begin) - 1, "typedef") && after->kind == TT_TOKEN_WORD)
        return tt_token_text(draft->fixer->arena, text, after);
    return tt_format(draft->fixer->arena, "struct %s", record->name);
}

static const tt_text *text_of_class(tt_draft *draft, const tt_class *cls)
{
    return tt_text_of(draft->fixer->sources, tt_place_span(cls->place).file);
}

const char *tt_pointer_cast(tt_draft *draft, const tt_class *cls, const char *type, const char *value)
{
    const tt_text *text = cls->unit->cxx ? text_of_class(draft, cls) : NULL;
    bool named = text && strstr(text->source->text, "reinterpret_cast");
    return tt_format(draft->fixer->arena, named ? "reinterpret_cast<%s *>(%s)" : "(%s *)%s", type, value);
}

const char *tt_free_name(tt_fixer *fixer, const tt_function *function, const char *wanted)
{
    const tt_text *text = tt_text_of(fixer->sources, function->extent.file);
    while (text && tt_token_find(text, function->extent, wanted))
        wanted = tt_format(fixer->arena, "%s_", wanted);
    return wanted;
}

const char *tt_lines(tt_arena *arena, const char *first, const char *second)
{
    return tt_format(arena, "%s%s%s", first, *first && *second ? "\n" : "", second);
}

const char *tt_indented(tt_arena *arena, const char *code)
{
    tt_buffer indented = {.arena = arena};
    for (const char *at = code; *at; at++)
        tt_buffer_printf(&indented, "%s%c", (at == code || at[-1] == '\n') && !strchr("#\n", *at) ? "\t" : "", *at);
    return tt_buffer_text(&indented);
}

const char *tt_under(tt_draft *draft, const tt_class *cls, const char *head, const char *code)
{
    /* How the bodies of the file's own `if` statements open. */
    size_t bare = 0;
    size_t attached = 0;
    size_t apart = 0;
    const tt_text *text = text_of_class(draft, cls);
    for (const tt_token *token = text ? text->tokens.items + 1 : NULL; token && token->kind; token++) {
        bool is_test = !token->in_directive && tt_token_is(text, token, "if") && tt_token_is(text, token + 1, "(");
        const tt_token *closing = is_test ? tt_token_partner(text, token + 1) : NULL;
        if (closing && !tt_token_is(text, closing + 1, "{"))
            bare++;
        else if (closing)
            ++*(tt_starts_line(text, closing[1].begin) ? &apart : &attached);
    }
    tt_arena *arena = draft->fixer->arena;
    if (bare * 3 >= attached + apart && !strchr(code, '\n'))
        return tt_format(arena, "%s\n\t%s", head, code);
    return tt_format(arena, "%s%s{\n%s\n}", head, apart > attached ? "\n" : " ", tt_indented(arena, code));
}

/* The way from a variable to the fields of `record`: "->", "." or, through the struct of a base, "->base.". */
static const char *way_to(tt_arena *arena, const tt_variable *variable, const tt_record *record)
{
    const char *way = tt_type_is(variable->type, TT_TYPE_POINTER) ? "->" : ".";
    const tt_record *own = tt_type_is(variable->type, TT_TYPE_RECORD) ? NULL : tt_record_of(variable->type);
    while (own && !tt_record_derives(own, record)) {
        const tt_field *first = own->fields.count && tt_is_object_record(own) ? own->fields.items[0] : NULL;
        way = first ? tt_format(arena, "%s%s.", way, first->name) : NULL;
        own = first ? first->type->record : NULL;
    }
    return own && *variable->name && !variable->place.macro ? tt_format(arena, "%s%s", variable->name, way) : NULL;
}

const char *tt_variable_prefix(const tt_survey *survey, const tt_field *field, const tt_statement *at)
{
    const tt_context *context = survey->context;
    const tt_body *body = survey->function->body;
    /* A module's state and a bound C++ object are not the object itself, and a slot meets only its own. */
    bool any = !tt_is_object_record(field->record);
    const char *found = NULL;
    for (size_t i = 0; !found && i < body->parameters.count && i < context->arguments.count; i++)
        if (any || context->arguments.items[i] == survey->object)
            found = way_to(survey->arena, body->parameters.items[i], field->record);
    TT_EACH (each, context->events) {
        const tt_event *event = *each;
        const tt_statement *store = event->kind == TT_EVENT_ASSIGN ? event->node->statement : NULL;
        if (found || !store || event->location->kind != TT_TERM_VARIABLE || tt_term_is_zero(event->object) ||
            (!any && event->object != survey->object))
            continue;
        if (at && store->index < at->index && tt_statement_within(at, store->parent) && store->role == TT_ROLE_ITEM)
            found = way_to(survey->arena, event->location->variable, field->record);
    }
    return found;
}

const char *tt_field_prefix(const tt_survey *survey, const tt_field *field, const tt_statement *at)
{
    const char *prefix = tt_variable_prefix(survey, field, at);
    const tt_class *cls = survey->cls;
    if (prefix)
        return prefix;
    const char *type = tt_record_spelling(survey->draft, cls, field->record);
    const char *self = tt_spell_self(survey);
    if (cls->form == TT_FORM_NANOBIND)
        return tt_format(survey->arena, "nanobind::inst_ptr<%s>(%s)->", type, self);
    if (cls->relative || tt_class_is_bound(cls))
        tt_draft_decline(survey->draft, TT_NOWHERE, "the function has no variable for the instance's data");
    if (cls->kind == TT_CLASS_MODULE)
        self = tt_format(survey->arena, "PyModule_GetState(%s)", self);
    else if (*self == '(')
        self = strchr(self, ')') + 1;
    const char *cast = tt_pointer_cast(survey->draft, cls, type, self);
    return tt_format(survey->arena, *cast == '(' ? "(%s)->" : "%s->", cast);
}

const char *tt_spell_location(const tt_survey *survey, const tt_term *location, const tt_statement *at)
{
    const char *path = "";
    const tt_field *first = NULL;
    for (; tt_term_is(location, TT_TERM_MEMBER); location = location->base) {
        path = tt_format(survey->arena, "%s%s%s", location->field->name, *path ? "." : "", path);
        first = location->field;
    }
    bool own = first && tt_term_is(location, TT_TERM_ELEMENT) && !tt_term_source(location->base) &&
               location->origin == survey->object;
    if (!own || (!tt_variable_prefix(survey, first, at) &&
                 (!survey->context->arguments.count || survey->context->arguments.items[0] != survey->object)))
        return NULL;
    return tt_format(survey->arena, "%s%s", tt_field_prefix(survey, first, at), path);
}

const char *tt_spell_self(const tt_survey *survey)
{
    return tt_spell_parameter(survey->draft, survey->function, 0);
}
