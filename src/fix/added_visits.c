/* Adds the visit of a heap type, or of a managed dictionary, at the start of a root. */
#include "contract.h"
#include "layout.h"
#include "returning.h"

#include <assert.h>
#include <string.h>

/* A root's parameters, as the new code spells them. */
typedef struct {
    const char *self, *visit, *arg;
} spelling;

static spelling spell_parameters(tt_draft *draft, const tt_function *root)
{
    const tt_body *body = root->body;
    bool named = body->parameters.count == 3 && !(root->flags & TT_FUNCTION_METHOD);
    TT_EACH (parameter, body->parameters)
        named &= *(*parameter)->name && !(*parameter)->place.macro;
    if (!named) {
        tt_draft_decline(draft, (tt_span){0}, "the function does not name its three parameters");
        return (spelling){"", "", ""};
    }
    const tt_variable *self = body->parameters.items[0];
    /* The limited API's macros do not cast. */
    const char *cast = tt_record_of(self->type) && tt_list_has(TT_LIST_OBJECT_RECORDS, tt_record_of(self->type)->name)
                           ? ""
                           : "(PyObject *)";
    return (spelling){tt_format(draft->check->arena, "%s%s", cast, self->name), body->parameters.items[1]->name,
                      body->parameters.items[2]->name};
}

static bool visits_in(const tt_context *root, const tt_statement *statement)
{
    TT_EACH (event, root->events)
        if (tt_gives_status(*event) && (*event)->node->statement == statement)
            return true;
    return false;
}

/* The first statement that is more than a declaration. */
static const tt_statement *first_action(const tt_context *root)
{
    const tt_body *body = root->function->body;
    TT_EACH (each, body->statements) {
        const tt_statement *statement = *each;
        if (statement->parent == body->statements.items[0] &&
            (statement->kind != TT_STATEMENT_DECLARATION || visits_in(root, statement)))
            return statement;
    }
    return NULL;
}

static void insert_at_start(tt_draft *draft, const tt_context *root, const char *code)
{
    tt_arena *arena = draft->check->arena;
    const tt_body *body = root->function->body;
    const tt_statement *whole = body->statements.count ? body->statements.items[0] : NULL;
    bool written = whole && whole->kind == TT_STATEMENT_BLOCK && !whole->place.macro && !root->function->place.macro;
    const tt_text *text = tt_draft_text(draft, written ? whole->extent : (tt_span){0});
    if (!text)
        return;
    assert(written);
    const tt_token *brace = tt_token_at(text, whole->extent.begin);
    const tt_statement *first = first_action(root);
    if (first && first->extent.file && tt_branch_at(text, first->extent.begin) == tt_branch_at(text, brace->begin)) {
        tt_draft_insert_before(draft, first, code);
        return;
    }
    const tt_token *next = brace + 1;
    while (next->in_directive)
        next++;
    uint32_t end = tt_past_comments(text, brace->end);
    if (!tt_ends_line(text, end))
        tt_draft_decline(draft, whole->extent, "no statement can be added here");
    const char *indentation = tt_indentation(arena, text, next->begin);
    tt_draft_replace(draft, (tt_span){whole->extent.file, end, end},
                     tt_format(arena, "%s%s%s", text->newline, *code == '#' ? "" : indentation,
                               tt_styled_code(arena, text, next->begin, indentation, code)));
}

static bool is_seen(tt_program *program, const tt_function *root, tt_span span)
{
    tt_nodes uses = tt_function_uses(program, root);
    TT_EACH (use, uses)
        if (tt_span_within(span, (*use)->place.spelled))
            return true;
    TT_EACH (prototype, root->prototypes)
        if (tt_span_within(span, *prototype))
            return true;
    return tt_span_within(span, root->place.spelled);
}

/* Looks for the root's name in the branches that this build leaves out. There it may serve another type. */
static void weigh_other_builds(tt_omission *omission, tt_check *check, const char *file)
{
    const tt_function *root = omission->registration->function;
    const tt_text *text = file ? tt_text_of(check->project->sources, file) : NULL;
    if (!text || !text->directives.count)
        return;
    tt_span whole = {file, 0, (uint32_t)text->source->size};
    tt_span rest = whole;
    for (const tt_token *token; (token = tt_token_find(text, rest, root->identifier)); rest.begin = token->end) {
        if (!tt_branch_at(text, token->begin) || is_seen(check->program, root, tt_token_span(text, token)))
            continue;
        omission->shared = true;
        omission->doubtful |= tt_token_is(text, token + 1, "(") || tt_token_find(text, whole, "Py_TPFLAGS_BASETYPE");
    }
}

/* Starts a draft, and adds to the omission what only the text shows. */
static tt_draft start(tt_check *check, tt_omission *omission)
{
    const tt_function *root = omission->registration->function;
    const char *own = tt_place_span(root->place).file;
    const char *other = tt_place_span(omission->registration->named->place).file;
    weigh_other_builds(omission, check, own);
    weigh_other_builds(omission, check, tt_equal(own, other) ? NULL : other);
    tt_draft draft = {.check = check,
                      .unsafe = omission->doubtful || tt_has_conditional_word(check, root, "*raverse*")};
    if (omission->visitor)
        tt_draft_decline(&draft, tt_place_span(omission->visitor->place),
                         tt_format(check->arena,
                                   "'%s' calls this function and makes the visit itself; move it from there",
                                   omission->visitor->name));
    return draft;
}

void tt_fix_type_visit(tt_check *check, tt_diagnostic *diagnostic)
{
    tt_arena *arena = check->arena;
    tt_omission weighed = tt_weigh_omission(check, diagnostic);
    const tt_function *root = diagnostic->registration->function;
    tt_draft draft = start(check, &weighed);
    if (tt_has_conditional_word(check, root, "Py_TYPE"))
        tt_draft_decline(&draft, (tt_span){0},
                         "the function may make the visit under an #if that this build leaves out");
    spelling names = spell_parameters(&draft, root);
    const char *type = tt_format(arena, "Py_TYPE(%s)", names.self);
    const char *test = tt_format(arena, "if (PyType_HasFeature(%s, Py_TPFLAGS_HEAPTYPE))", type);
    const char *code = tt_format(arena, "Py_VISIT(%s);", type);
    if (!tt_equal(names.visit, "visit") || !tt_equal(names.arg, "arg")) {
        const char *call = tt_format(arena, "%s((PyObject *)%s, %s)", names.visit, type, names.arg);
        code = tt_returning_code(check, root, "type_result", call, weighed.shared ? test : "");
    } else if (weighed.shared) {
        code = tt_format(arena, "%s\n\t%s", test, code);
    }
    /* Until 3.9 Python itself visited the type. */
    if (check->settings->min_python < 9)
        code = tt_format(arena, "#if PY_VERSION_HEX >= 0x03090000\n%s\n#endif", code);
    insert_at_start(&draft, tt_root_context(check->flow, diagnostic->registration), code);
    tt_draft_attach(&draft, diagnostic, "Visit the type");
}

void tt_fix_managed_dict(tt_check *check, tt_diagnostic *diagnostic)
{
    tt_arena *arena = check->arena;
    tt_omission weighed = tt_weigh_omission(check, diagnostic);
    const tt_function *root = diagnostic->registration->function;
    tt_draft draft = start(check, &weighed);
    spelling names = spell_parameters(&draft, root);
    const char *call = tt_format(arena, "PyObject_VisitManagedDict(%s, %s, %s)", names.self, names.visit, names.arg);
    const char *code = tt_returning_code(check, root, "dict_result", call, NULL);
    /* 3.12 has the function under a private name. */
    if (check->settings->min_python < 13)
        code = tt_format(arena, "#if PY_VERSION_HEX >= 0x030D0000\n%s\n#elif PY_VERSION_HEX >= 0x030C0000\n%s\n#endif",
                         code, tt_returning_code(check, root, "dict_result", tt_format(arena, "_%s", call), NULL));
    TT_EACH (cls, tt_classes_of(check->model, diagnostic->registration))
        draft.unsafe |= !((*cls)->own_flags.every & TT_FLAG_MANAGED_DICT) && (*cls)->own_flags.some & TT_FLAG_BASE_TYPE;
    insert_at_start(&draft, tt_root_context(check->flow, diagnostic->registration), code);
    tt_draft_attach(&draft, diagnostic, "Visit the managed dictionary");
}
