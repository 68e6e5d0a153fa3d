/* Lists a unit as text, for people who write rules. */
#include "traverse_tidy/ir.h"

#include <inttypes.h>

static const char *const kind_names[TT_NODE_KIND_COUNT] = {
    "constant", "string", "variable", "function", "field",  "index",       "offset",
    "size",     "unary",  "binary",   "choice",   "assign", "declare",     "aggregate",
    "entry",    "call",   "new",      "return",   "throw",  "macro-brace", "other",
};

static const char *const operator_names[TT_OP_COUNT] = {
    "",   "=",  "*", "&", "!", "+",  "-",  "~", "++", "--", "+",  "-",  "*",  "/", "%",
    "<<", ">>", "&", "|", "^", "==", "!=", "<", "<=", ">",  ">=", "&&", "||", ",", "?",
};

static void dump_type(tt_buffer *out, const char *label, const tt_type *type)
{
    static const char *const names[TT_TYPE_KIND_COUNT] = {"other", "void", "bool", "int", "*", "&", "[]", "function"};
    tt_buffer_puts(out, type ? label : "");
    for (; type; type = type->kind == TT_TYPE_FUNCTION ? NULL : type->target)
        tt_buffer_puts(out, type->record ? type->record->name : names[type->kind]);
}

static void dump_link(tt_buffer *out, const char *label, const tt_node *node)
{
    if (node)
        tt_buffer_printf(out, " %s%%%u", label, node->index);
}

static void dump_node(tt_buffer *out, const tt_node *node)
{
    tt_buffer_printf(out, "    %%%u = %s", node->index, kind_names[node->kind]);
    if (node->function)
        tt_buffer_printf(out, " %s", node->function->name);
    if (node->variable)
        tt_buffer_printf(out, " %s", node->variable->name);
    if (node->field)
        tt_buffer_printf(out, " %s.%s", node->field->record->name, node->field->name);
    if (node->op)
        tt_buffer_printf(out, " '%s'", operator_names[node->op]);
    dump_type(out, " of ", node->subject);
    dump_link(out, "through ", node->target);
    TT_EACH (operand, node->operands) {
        tt_buffer_puts(out, *operand ? "" : " -");
        dump_link(out, "", *operand);
    }
    if (node->flags & TT_NODE_KNOWN)
        tt_buffer_printf(out, " (%" PRId64 ")", node->value);
    dump_type(out, " : ", node->type);
    if (node->flags & TT_NODE_LOADED)
        tt_buffer_puts(out, " loaded");
    TT_EACH (cast, node->casts)
        dump_type(out, " as ", cast->type);
    if (node->flags & TT_NODE_CLEANUP)
        tt_buffer_puts(out, " cleanup");
    for (const tt_macro *macro = node->place.macro; macro; macro = macro->place.macro)
        tt_buffer_printf(out, " in %s", macro->name);
    tt_buffer_printf(out, " @%u\n", tt_place_span(node->place).begin);
}

static void dump_body(tt_buffer *out, const tt_body *body)
{
    TT_EACH (each, body->blocks) {
        const tt_block *block = *each;
        tt_buffer_printf(out, "  B%u%s\n", block->index, block == body->exit ? " exit" : "");
        TT_EACH (node, block->nodes)
            dump_node(out, *node);
        tt_buffer_puts(out, "    ->");
        dump_link(out, "if ", block->condition);
        dump_link(out, "switch ", block->subject);
        TT_EACH (successor, block->successors)
            tt_buffer_puts(out, *successor ? tt_format(out->arena, " B%u", (*successor)->index) : " -");
        tt_buffer_puts(out, "\n");
    }
}

void tt_unit_dump(tt_buffer *out, const tt_unit *unit)
{
    tt_buffer_printf(out, "unit %s\n", unit->file);
    TT_EACH (need, unit->answered)
        tt_buffer_printf(out, "  asked for the %s of %s\n", need->kind == TT_NEED_BODY ? "body" : "uses", need->name);
    TT_EACH (variable, unit->variables) {
        if ((*variable)->initializer) {
            tt_buffer_printf(out, "initializer %s\n", (*variable)->name);
            dump_body(out, (*variable)->initializer);
        }
    }
    TT_EACH (function, unit->functions) {
        if ((*function)->body) {
            tt_buffer_printf(out, "function %s\n", (*function)->name);
            dump_body(out, (*function)->body);
        }
    }
}
