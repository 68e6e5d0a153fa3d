/* A unit's binary form. Pointers are stored as indexes, and the reader checks each: operands, parent statements
 * and enclosing macros must come earlier, so that no input can make a cycle. */
#include "traverse_tidy/codec.h"

/* Codes `pointer`, which is NULL or one of the first `limit` items of `vec`. */
#define CODE_LINK(codec, pointer, vec, limit)                                                   \
    do {                                                                                        \
        uint64_t number_ = tt_codec_number(codec, (pointer) ? (pointer)->index + 1 : 0, limit); \
        (pointer) = number_ ? (vec).items[number_ - 1] : NULL;                                  \
    } while (0)
#define CODE_ANY(codec, pointer, vec) CODE_LINK(codec, pointer, vec, (vec).count)

/* Codes a vector of such pointers, of which none is NULL. */
#define CODE_ALL(codec, links, vec, limit)        \
    do {                                          \
        TT_CODE_VEC(codec, links);                \
        TT_EACH (link_, links) {                  \
            CODE_LINK(codec, *link_, vec, limit); \
            (codec)->failed |= !*link_;           \
        }                                         \
    } while (0)

/* Codes the length of a vector of pointers. A reader makes the objects, so that links to them can follow. */
#define CODE_OBJECTS(codec, vec)                                                 \
    do {                                                                         \
        TT_CODE_VEC(codec, vec);                                                 \
        for (uint32_t i_ = 0; !(codec)->out && i_ < (vec).count; i_++) {         \
            (vec).items[i_] = TT_NEW((codec)->arena, __typeof__(**(vec).items)); \
            (vec).items[i_]->index = i_;                                         \
        }                                                                        \
    } while (0)

static void code_span(tt_codec *codec, tt_span *span)
{
    tt_codec_optional(codec, &span->file);
    if (!span->file)
        return;
    TT_CODE(codec, span->begin, INT32_MAX);
    span->end = span->begin + (uint32_t)tt_codec_number(codec, span->end - span->begin, INT32_MAX);
}

static void code_place(tt_codec *codec, tt_unit *unit, tt_place *place)
{
    code_span(codec, &place->spelled);
    CODE_ANY(codec, place->macro, unit->macros);
}

static void code_macro(tt_codec *codec, tt_unit *unit, tt_macro *macro)
{
    tt_codec_string(codec, &macro->name);
    TT_CODE(codec, macro->origin, TT_FROM_LIBRARY);
    code_span(codec, &macro->place.spelled);
    CODE_LINK(codec, macro->place.macro, unit->macros, macro->index);
    code_span(codec, &macro->replacement);
    code_span(codec, &macro->extent);
}

static void code_type(tt_codec *codec, tt_unit *unit, tt_type *type)
{
    TT_CODE(codec, type->kind, TT_TYPE_KIND_COUNT - 1);
    TT_CODE(codec, type->flags, UINT32_MAX);
    TT_CODE(codec, type->size, UINT32_MAX);
    CODE_LINK(codec, type->target, unit->types, type->index);
    CODE_ALL(codec, type->parameters, unit->types, type->index);
    CODE_ANY(codec, type->record, unit->records);
    codec->failed |= (type->kind == TT_TYPE_RECORD) != (type->record != NULL);
}

static void code_record(tt_codec *codec, tt_unit *unit, tt_record *record)
{
    tt_codec_string(codec, &record->name);
    tt_codec_string(codec, &record->key);
    TT_CODE(codec, record->flags, UINT32_MAX);
    TT_CODE(codec, record->size, UINT32_MAX);
    TT_CODE(codec, record->origin, TT_FROM_LIBRARY);
    code_place(codec, unit, &record->place);
    code_span(codec, &record->extent);
    CODE_ALL(codec, record->bases, unit->fields, unit->fields.count);
    CODE_ALL(codec, record->fields, unit->fields, unit->fields.count);
    CODE_ALL(codec, record->arguments, unit->types, unit->types.count);
}

static void code_field(tt_codec *codec, tt_unit *unit, tt_field *field)
{
    tt_codec_string(codec, &field->name);
    tt_codec_string(codec, &field->key);
    tt_codec_optional(codec, &field->spelling);
    CODE_ANY(codec, field->record, unit->records);
    CODE_ANY(codec, field->type, unit->types);
    codec->failed |= !field->record || !field->type;
    TT_CODE(codec, field->flags, UINT32_MAX);
    TT_CODE(codec, field->offset, UINT32_MAX);
    TT_CODE(codec, field->bits, 64);
    TT_CODE(codec, field->origin, TT_FROM_LIBRARY);
    code_place(codec, unit, &field->place);
}

static bool has_its_subject(const tt_node *node)
{
    switch (node->kind) {
    case TT_NODE_VARIABLE:
    case TT_NODE_DECLARE:
        return node->variable != NULL;
    case TT_NODE_FIELD:
    case TT_NODE_OFFSET:
        return node->field != NULL;
    case TT_NODE_FUNCTION:
        return node->function != NULL;
    default:
        return true;
    }
}

static void code_cast(tt_codec *codec, tt_unit *unit, tt_cast *cast)
{
    CODE_ANY(codec, cast->type, unit->types);
    CODE_ANY(codec, cast->base, unit->fields);
    TT_CODE(codec, cast->down, 1);
    TT_CODE(codec, cast->written, 1);
    code_span(codec, &cast->extent);
}

static void code_node(tt_codec *codec, tt_body *body, tt_node *node)
{
    tt_unit *unit = body->unit;
    node->body = body;
    TT_CODE(codec, node->kind, TT_NODE_KIND_COUNT - 1);
    TT_CODE(codec, node->flags, UINT16_MAX);
    TT_CODE(codec, node->value, UINT64_MAX);
    tt_codec_optional(codec, &node->text);
    TT_CODE(codec, node->op, TT_OP_COUNT - 1);
    CODE_ANY(codec, node->type, unit->types);
    CODE_ANY(codec, node->subject, unit->types);
    TT_CODE_VEC(codec, node->casts);
    TT_EACH (cast, node->casts)
        code_cast(codec, unit, cast);
    CODE_ANY(codec, node->variable, unit->variables);
    CODE_ANY(codec, node->field, unit->fields);
    CODE_ANY(codec, node->function, unit->functions);
    CODE_LINK(codec, node->target, body->nodes, node->index);
    TT_CODE_VEC(codec, node->operands);
    TT_EACH (operand, node->operands)
        CODE_LINK(codec, *operand, body->nodes, node->index);
    code_place(codec, unit, &node->place);
    code_span(codec, &node->extent);
    CODE_ANY(codec, node->statement, body->statements);
    CODE_ANY(codec, node->block, body->blocks);
    CODE_ANY(codec, node->handler, body->blocks);
    if (!node->block || !has_its_subject(node))
        codec->failed = true;
    else if (!codec->out)
        node->block->nodes.capacity++;
}

/* The blocks' lists are not stored. Reading the nodes has left the length of each in its capacity. */
static void fill_blocks(tt_arena *arena, tt_body *body)
{
    TT_EACH (block, body->blocks)
        (*block)->nodes.items = TT_ARRAY(arena, tt_node *, (*block)->nodes.capacity);
    TT_EACH (node, body->nodes)
        TT_PUSH(arena, (*node)->block->nodes, *node);
}

static void code_statement(tt_codec *codec, tt_body *body, tt_statement *statement)
{
    TT_CODE(codec, statement->kind, TT_STATEMENT_KIND_COUNT - 1);
    TT_CODE(codec, statement->role, TT_ROLE_COUNT - 1);
    CODE_LINK(codec, statement->parent, body->statements, statement->index);
    code_place(codec, body->unit, &statement->place);
    code_span(codec, &statement->extent);
}

static void code_block(tt_codec *codec, tt_body *body, tt_block *block)
{
    TT_CODE(codec, block->flags, UINT32_MAX);
    CODE_ANY(codec, block->condition, body->nodes);
    CODE_ANY(codec, block->subject, body->nodes);
    CODE_ANY(codec, block->label, body->nodes);
    TT_CODE_VEC(codec, block->successors);
    TT_EACH (successor, block->successors)
        CODE_ANY(codec, *successor, body->blocks);
    codec->failed |= block->condition && block->successors.count != 2;
}

static tt_body *code_body(tt_codec *codec, tt_unit *unit, tt_function *function, tt_body *body)
{
    if (!tt_codec_number(codec, body != NULL, 1))
        return NULL;
    if (!body) {
        body = TT_NEW(codec->arena, tt_body);
        *body = (tt_body){.unit = unit, .function = function};
    }
    CODE_OBJECTS(codec, body->statements);
    CODE_OBJECTS(codec, body->blocks);
    CODE_OBJECTS(codec, body->nodes);
    CODE_ALL(codec, body->parameters, unit->variables, unit->variables.count);
    CODE_ANY(codec, body->exit, body->blocks);
    TT_EACH (statement, body->statements)
        code_statement(codec, body, *statement);
    TT_EACH (block, body->blocks)
        code_block(codec, body, *block);
    TT_EACH (node, body->nodes)
        code_node(codec, body, *node);
    codec->failed |= !body->blocks.count;
    if (!codec->out && !codec->failed) {
        fill_blocks(codec->arena, body);
        tt_body_link(body);
    }
    return body;
}

static void code_variable(tt_codec *codec, tt_unit *unit, tt_variable *variable)
{
    variable->unit = unit;
    tt_codec_string(codec, &variable->name);
    tt_codec_string(codec, &variable->key);
    tt_codec_optional(codec, &variable->spelling);
    CODE_ANY(codec, variable->type, unit->types);
    TT_CODE(codec, variable->flags, UINT32_MAX);
    TT_CODE(codec, variable->origin, TT_FROM_LIBRARY);
    code_place(codec, unit, &variable->place);
    code_span(codec, &variable->extent);
    CODE_ANY(codec, variable->function, unit->functions);
    variable->initializer = code_body(codec, unit, NULL, variable->initializer);
}

static void code_function(tt_codec *codec, tt_unit *unit, tt_function *function)
{
    function->unit = unit;
    tt_codec_string(codec, &function->name);
    tt_codec_string(codec, &function->identifier);
    tt_codec_string(codec, &function->key);
    TT_CODE(codec, function->flags, UINT32_MAX);
    TT_CODE(codec, function->origin, TT_FROM_LIBRARY);
    TT_CODE(codec, function->declared, TT_FROM_LIBRARY);
    code_place(codec, unit, &function->place);
    code_span(codec, &function->extent);
    TT_CODE_VEC(codec, function->prototypes);
    TT_EACH (prototype, function->prototypes)
        code_span(codec, prototype);
    tt_codec_strings(codec, &function->overrides);
    CODE_ANY(codec, function->type, unit->types);
    CODE_ANY(codec, function->record, unit->records);
    codec->failed |= !function->type;
    CODE_LINK(codec, function->parent, unit->functions, function->index);
    function->body = code_body(codec, unit, function, function->body);
}

static void code_hashes(tt_codec *codec, tt_hashes *hashes)
{
    TT_CODE_VEC(codec, *hashes);
    uint32_t previous = 0;
    TT_EACH (hash, *hashes) {
        *hash = previous + (uint32_t)tt_codec_number(codec, *hash - previous, UINT32_MAX - previous);
        previous = *hash;
    }
}

static void code_unit(tt_codec *codec, tt_unit *unit)
{
    tt_codec_string(codec, &unit->file);
    TT_CODE(codec, unit->cxx, 1);
    TT_CODE(codec, unit->partial, 1);
    code_hashes(codec, &unit->unread);
    TT_CODE_VEC(codec, unit->files);
    TT_EACH (file, unit->files) {
        tt_codec_string(codec, &file->path);
        TT_CODE(codec, file->hash, UINT64_MAX);
    }
    CODE_OBJECTS(codec, unit->macros);
    CODE_OBJECTS(codec, unit->types);
    CODE_OBJECTS(codec, unit->records);
    CODE_OBJECTS(codec, unit->fields);
    CODE_OBJECTS(codec, unit->variables);
    CODE_OBJECTS(codec, unit->functions);
    TT_EACH (macro, unit->macros)
        code_macro(codec, unit, *macro);
    TT_EACH (type, unit->types)
        code_type(codec, unit, *type);
    TT_EACH (record, unit->records)
        code_record(codec, unit, *record);
    TT_EACH (field, unit->fields)
        code_field(codec, unit, *field);
    TT_EACH (variable, unit->variables)
        code_variable(codec, unit, *variable);
    TT_EACH (function, unit->functions)
        code_function(codec, unit, *function);
    for (int kind = 0; kind < TT_NEED_KIND_COUNT; kind++)
        code_hashes(codec, &unit->pending[kind]);
    tt_codec_needs(codec, &unit->answered);
}

void tt_unit_write(tt_buffer *out, tt_unit *unit)
{
    tt_codec codec = tt_codec_writer(out);
    code_unit(&codec, unit);
}

tt_unit *tt_unit_read(tt_arena *arena, const void *bytes, size_t size)
{
    tt_codec codec = tt_codec_reader(arena, bytes, size);
    tt_unit *unit = TT_NEW(arena, tt_unit);
    code_unit(&codec, unit);
    return codec.failed || codec.at != codec.end ? NULL : unit;
}
