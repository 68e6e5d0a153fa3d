/* Adds the visit of a heap type at the start of a root. */
#include "fixes.h"
#include "omissions.h"
#include "returning.h"

#include <string.h>

const char *tt_spell_parameter(tt_draft *draft, const tt_function *function, size_t position)
{
    const tt_body *body = function->body;
    const tt_variable *parameter = position < body->parameters.count ? body->parameters.items[position] : NULL;
    if (!parameter || !*parameter->name || parameter->place.macro || function->flags & TT_FUNCTION_METHOD) {
        tt_draft_decline(draft, tt_place_span(function->place), "the function does not name its parameters");
        return "";
    }
    /* The limited API's macros do not cast. */
    const tt_record *record = tt_record_of(parameter->type);
    bool plain = position || (record && tt_list_has(TT_LIST_OBJECT_RECORDS, record->name));
    return tt_format(draft->fixer->arena, "%s%s", plain ? "" : "(PyObject *)", parameter->name);
}

/* The limited API's Py_TYPE does not cast, so the cast is left out only where the file does so itself. */
const char *tt_spell_type(tt_draft *draft, const tt_function *function)
{
    const char *self = tt_spell_parameter(draft, function, 0);
    const char *bare = tt_format(draft->fixer->arena, "Py_TYPE(%s)", *self == '(' ? strchr(self, ')') + 1 : self);
    const tt_text *text = tt_text_of(draft->fixer->sources, function->extent.file);
    return text && !strstr(text->source->text, "Py_LIMITED_API") && strstr(text->source->text, bare)
               ? bare
               : tt_format(draft->fixer->arena, "Py_TYPE(%s)", self);
}

void tt_insert_first_visit(tt_draft *draft, const tt_registration *registration, const char *code)
{
    const tt_node *first = NULL;
    TT_EACH (event, tt_root_context(draft->fixer->check->flow, registration)->events)
        if (tt_gives_status(*event) && (!first || (*event)->node->index < first->index))
            first = (*event)->node;
    tt_draft_insert_at_start(draft, registration->function, first ? first->statement : NULL, code);
}

void tt_fix_type_visit(tt_draft *draft, const tt_diagnostic *diagnostic)
{
    tt_arena *arena = draft->fixer->arena;
    const tt_function *root = diagnostic->registration->function;
    draft->title = "Visit the type";
    bool shared = tt_weigh_omission(draft, diagnostic);
    const char *type = tt_spell_type(draft, root);
    const char *visit = tt_spell_parameter(draft, root, 1);
    const char *arg = tt_spell_parameter(draft, root, 2);
    const char *test = tt_format(arena, "if (PyType_HasFeature(%s, Py_TPFLAGS_HEAPTYPE))", type);
    const char *code = tt_format(arena, "Py_VISIT(%s);", type);
    if (!tt_equal(visit, "visit") || !tt_equal(arg, "arg")) {
        const char *call = tt_format(arena, "%s((PyObject *)%s, %s)", visit, type, arg);
        code = tt_returning_code(draft->fixer, root, "type_result", call, shared ? test : "");
    } else if (shared) {
        code = tt_format(arena, "%s\n\t%s", test, code);
    }
    /* Until 3.9 Python itself visited the type. */
    if (draft->fixer->check->settings->min_python < 9)
        code = tt_format(arena, "#if PY_VERSION_HEX >= 0x03090000\n%s\n#endif", code);
    tt_insert_first_visit(draft, diagnostic->registration, code);
}
