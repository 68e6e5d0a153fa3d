/* Visits a managed dictionary, and clears it too: Python may keep the attributes in the instance itself, where no
 * dictionary's own tp_clear reaches them. */
#include "events.h"
#include "fixes.h"
#include "internal.h"
#include "layout.h"
#include "omissions.h"
#include "returning.h"

#include <string.h>

/* 3.12 has the functions under private names. */
enum { PRIVATE_SINCE = 12, PUBLIC_SINCE = 13 };

typedef struct {
    tt_draft *draft;
    tt_check *check;
    tt_arena *arena;
    int since; /* The first version on which the type has the flag and Python has the functions. */
} dictionary;

/* The code for each of the Pythons. `older` is for those without the functions, and may be NULL. */
static const char *by_version(const dictionary *self, const char *public, const char *private, const char *older)
{
    int oldest = self->check->settings->min_python;
    if (oldest >= PUBLIC_SINCE)
        return public;
    tt_buffer code = {.arena = self->arena};
    tt_buffer_printf(&code, "#if PY_VERSION_HEX >= 0x030D0000\n%s\n", public);
    if (self->since == PRIVATE_SINCE)
        tt_buffer_printf(&code, "#elif PY_VERSION_HEX >= 0x030C0000\n%s\n", private);
    if (older)
        tt_buffer_printf(&code, "#else\n%s\n", older);
    tt_buffer_puts(&code, "#endif");
    return code.data;
}

/* The flag may be under an #if. A build without it would visit the dictionary of a subclass, as Python does too. */
static void read_flag_conditions(dictionary *self, const tt_class *cls, const tt_function *root)
{
    static const char flag[] = "Py_TPFLAGS_MANAGED_DICT";
    const char *file = tt_place_span(cls->place).file;
    tt_fixer *fixer = self->draft->fixer;
    tt_mentions mentions = file ? tt_mentions_among(fixer, tt_files_near(fixer, file), flag) : (tt_mentions){0};
    TT_EACH (mention, mentions) {
        const tt_text *text = mention->text;
        const tt_directive *branch = tt_branch_at(text, mention->token->begin);
        bool own = tt_equal(text->source->path, file);
        if (mention->kind != TT_MENTION_USE || !branch || (!own && !mention->token->in_directive) ||
            (tt_equal(file, root->extent.file) && own &&
             tt_branch_within(tt_branch_at(text, root->extent.begin), branch)))
            continue;
        const tt_token *test = tt_token_at(text, branch->span.begin) + 2;
        bool by_version = tt_token_is(text, test, "PY_VERSION_HEX") && tt_token_is(text, test + 1, ">=") &&
                          test[2].end == branch->span.end;
        const char *version = by_version ? tt_token_text(self->arena, text, test + 2) : "";
        if (tt_glob("0x030D*", version) || tt_glob("0x030d*", version))
            self->since = PUBLIC_SINCE;
        else if (!tt_glob("0x030B*", version) && !tt_glob("0x030b*", version) && !tt_glob("0x030C*", version) &&
                 !tt_glob("0x030c*", version))
            tt_draft_doubt(self->draft, branch->span, "some builds that have the function may lack the flag");
    }
}

static bool has_one_return(tt_fixer *fixer, const tt_function *root)
{
    size_t returns = 0;
    tt_words words = tt_words_after(fixer, root, root->extent.begin + 1);
    TT_EACH (word, words)
        returns += tt_equal(word->name, "return");
    return returns == 1;
}

static void add_visit(const dictionary *self, const tt_registration *registration)
{
    tt_draft *draft = self->draft;
    const tt_function *root = registration->function;
    const char *call =
        tt_format(self->arena, "PyObject_VisitManagedDict(%s, %s, %s)", tt_spell_parameter(draft, root, 0),
                  tt_spell_parameter(draft, root, 1), tt_spell_parameter(draft, root, 2));
    const tt_statement *last = tt_final_return(draft->fixer, root);
    if (last && has_one_return(draft->fixer, root)) {
        tt_draft_replace_statement(draft, last,
                                   by_version(self, tt_format(self->arena, "return %s;", call),
                                              tt_format(self->arena, "return _%s;", call), "return 0;"));
        return;
    }
    const char *private = tt_format(self->arena, "_%s", call);
    tt_insert_first_visit(draft, registration,
                          by_version(self, tt_returning_code(draft->fixer, root, "dict_result", call, NULL),
                                     tt_returning_code(draft->fixer, root, "dict_result", private, NULL), NULL));
}

/* The call asserts the flag, so a function that other types share must test it. */
static const char *clearing_code(const dictionary *self, const char *object, bool shared)
{
    const char *test =
        shared ? tt_format(self->arena, "if (PyType_HasFeature(Py_TYPE(%s), Py_TPFLAGS_MANAGED_DICT))\n\t", object)
               : "";
    return by_version(self, tt_format(self->arena, "%sPyObject_ClearManagedDict(%s);", test, object),
                      tt_format(self->arena, "%s_PyObject_ClearManagedDict(%s);", test, object), NULL);
}

/* What a slot's function does, itself or in what it calls. */
typedef struct {
    const tt_function *clear;
    bool clears, calls_clear, untracks;
    const tt_statement *at;
    tt_statements frees; /* Its own statements that end the object. */
} doings;

static void see(tt_watch *watch, const tt_event *event, tt_span span)
{
    (void)span;
    doings *found = watch->data;
    tt_effect_kind effect = event->kind == TT_EVENT_EFFECT ? event->effect->kind : TT_EFFECT_END;
    bool of_self = event->arguments.count && tt_term_is(event->arguments.items[0], TT_TERM_SELF);
    found->calls_clear |= of_self && found->clear && tt_entered(event) == found->clear;
    found->untracks |= of_self && effect == TT_EFFECT_UNTRACK;
    tt_words words = tt_entered(event) ? tt_words_after(watch->draft->fixer, tt_entered(event), 0) : (tt_words){0};
    TT_EACH (word, words)
        found->clears |= word->name && tt_ends_with(word->name, "PyObject_ClearManagedDict");
    bool ends = of_self && (effect == TT_EFFECT_FREE || tt_equal(event->slot, "tp_dealloc"));
    if (ends && found->at && (!found->frees.count || found->frees.items[found->frees.count - 1] != found->at))
        TT_PUSH(watch->draft->fixer->arena, found->frees, found->at);
}

static doings doings_of(const dictionary *self, const tt_class *cls, tt_slot_role role)
{
    doings found = {.clear = tt_class_slot(cls, TT_SLOT_CLEAR).function};
    const tt_context *context = tt_slot_context(self->check->flow, cls, role);
    tt_watch watch = {.draft = self->draft, .see = see, .data = &found};
    for (size_t i = 0; context && i < context->events.count; i++) {
        const tt_event *event = context->events.items[i];
        found.at = event->node ? event->node->statement : NULL;
        tt_watch_event(&watch, event);
    }
    found.at = NULL;
    tt_watch_context(&watch, context);
    return found;
}

/* Whether anything but the class's own slot and dealloc names the function.
 * NOLINTNEXTLINE(misc-no-recursion): from clear to dealloc, once */
static bool is_shared(const dictionary *self, const tt_class *cls, tt_slot_role role)
{
    const tt_function *function = cls->slots[role].function;
    const tt_function *dealloc = cls->slots[TT_SLOT_DEALLOC].function;
    tt_fixer *fixer = self->draft->fixer;
    if (function->flags & TT_FUNCTION_EXTERNAL || cls->nodes.shared_slots || !function->extent.file)
        return true;
    size_t uses = 0;
    tt_mentions mentions = tt_mentions_among(fixer, tt_files_near(fixer, function->extent.file), function->identifier);
    TT_EACH (mention, mentions)
        uses += mention->kind == TT_MENTION_USE &&
                !(dealloc && tt_span_within(tt_token_span(mention->text, mention->token), dealloc->extent));
    return uses > 1 || (role == TT_SLOT_CLEAR && dealloc && dealloc->body && is_shared(self, cls, TT_SLOT_DEALLOC));
}

/* Writes the function, and a slot that is spelled as the one for traverse. */
static void add_clear(const dictionary *self, const tt_class *cls, const tt_function *root)
{
    tt_draft *draft = self->draft;
    const tt_node *slot = cls->slots[TT_SLOT_TRAVERSE].store;
    const tt_text *text =
        tt_node_is(slot, TT_NODE_AGGREGATE, TT_OP_NONE) ? tt_text_of(draft->fixer->sources, slot->extent.file) : NULL;
    const tt_token *id = text ? tt_token_find(text, slot->extent, "Py_tp_traverse") : NULL;
    const tt_token *named = id ? tt_token_find(text, slot->extent, root->identifier) : NULL;
    if (!named || cls->slots[TT_SLOT_CLEAR].unknown || tt_token_is(text, named - 1, "::")) {
        tt_draft_doubt(draft, (tt_span){0},
                       "cycles through attributes still leak until tp_clear calls PyObject_ClearManagedDict");
        return;
    }
    const char *name = root->identifier;
    int stem = (int)(strlen(name) - (tt_ends_with(name, "_traverse") ? strlen("_traverse") : 0));
    name = tt_equal(name, "traverse") ? "clear" : tt_format(self->arena, "%.*s_clear", stem, name);
    while (tt_mentions_among(draft->fixer, tt_files_near(draft->fixer, slot->extent.file), name).count)
        name = tt_format(self->arena, "%s_dict", name);
    tt_edits changes = {0};
    TT_PUSH(self->arena, changes, (tt_edit){tt_token_span(text, id), "Py_tp_clear"});
    const tt_token *cast = tt_token_find(text, slot->extent, "traverseproc");
    if (cast)
        TT_PUSH(self->arena, changes, (tt_edit){tt_token_span(text, cast), "inquiry"});
    TT_PUSH(self->arena, changes, (tt_edit){tt_token_span(text, named), name});
    bool own_line = tt_starts_line(text, slot->extent.begin);
    tt_draft_replace(draft, (tt_span){slot->extent.file, slot->extent.end, slot->extent.end},
                     tt_format(self->arena, ",%s%s%s", own_line ? text->newline : "",
                               own_line ? tt_indentation(self->arena, text, slot->extent.begin) : " ",
                               tt_edits_apply(self->arena, &changes, text->source, slot->extent).data));
    tt_buffer body = {.arena = self->arena};
    const char *code = tt_format(self->arena, "\n%s", clearing_code(self, "self", cls->nodes.shared_slots));
    for (; *code; code++)
        tt_buffer_printf(&body, *code == '\n' && code[1] != '#' ? "%c\t" : "%c", *code);
    tt_draft_add_above(draft, slot->extent,
                       tt_format(self->arena, "static int\n%s(PyObject *self)\n{%s\n\treturn 0;\n}", name, body.data));
}

static void add_clearing(const dictionary *self, const tt_class *cls, const tt_function *root)
{
    const tt_function *clear = cls->slots[TT_SLOT_CLEAR].function;
    bool cleared = doings_of(self, cls, TT_SLOT_CLEAR).clears;
    if (!cleared && clear && clear->body)
        tt_draft_insert_at_start(
            self->draft, clear, NULL,
            clearing_code(self, tt_spell_parameter(self->draft, clear, 0), is_shared(self, cls, TT_SLOT_CLEAR)));
    else if (!cleared && !clear)
        add_clear(self, cls, root);
    /* Python's default dealloc releases the dictionary, and a class's own must. */
    const tt_function *dealloc = cls->slots[TT_SLOT_DEALLOC].function;
    doings found = dealloc && dealloc->body ? doings_of(self, cls, TT_SLOT_DEALLOC) : (doings){0};
    if (!found.clears && !found.calls_clear && found.untracks && found.frees.count == 1)
        tt_draft_insert_before(
            self->draft, found.frees.items[0],
            clearing_code(self, tt_spell_parameter(self->draft, dealloc, 0), is_shared(self, cls, TT_SLOT_DEALLOC)));
}

void tt_fix_managed_dict(tt_draft *draft, const tt_diagnostic *diagnostic)
{
    tt_check *check = draft->fixer->check;
    dictionary self = {.draft = draft, .check = check, .arena = check->arena, .since = PRIVATE_SINCE};
    const tt_function *root = diagnostic->registration->function;
    draft->title = "Visit and clear the managed dictionary";
    tt_weigh_omission(draft, diagnostic);
    tt_classes classes = tt_classes_of(check->model, diagnostic->registration);
    TT_EACH (cls, classes) {
        read_flag_conditions(&self, *cls, root);
        if (!((*cls)->own_flags.every & TT_FLAG_MANAGED_DICT) && (*cls)->own_flags.some & TT_FLAG_BASE_TYPE)
            tt_draft_doubt(draft, tt_place_span((*cls)->place),
                           "this type may lack the flag, and Python visits the dictionary of its subclasses");
    }
    add_visit(&self, diagnostic->registration);
    TT_EACH (cls, classes)
        if ((*cls)->own_flags.some & TT_FLAG_MANAGED_DICT)
            add_clearing(&self, *cls, root);
}
